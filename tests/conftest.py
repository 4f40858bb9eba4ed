"""Fixtures that all end-to-end tests share. docs/contributing/README.md describes them."""

import itertools
import os
import warnings
from contextlib import ExitStack
from pathlib import Path

import pytest

from devkit.harness import Binaries, Emulator, Engine, Provider, SdkCache, Stack
from devkit.toolchains import TOOLCHAINS, Unavailable

pytest.register_assert_rewrite("tests.services.scene")

LANGUAGE_TOOLCHAINS = {"python": "venv", "typescript": "node-modules", "go": "go"}
NO_PLUGINS = Path(__file__).parent / "programs" / "no_plugins"
ENGINE_TOOLCHAINS = {"old": "pulumi", "current": "pulumi-current"}


def missing(reason):
    """Skips a test loudly, except in CI, where nothing may be missing."""
    if os.environ.get("CI") == "true":
        pytest.fail(reason, pytrace=False)
    warnings.warn(f"NOT TESTED: {reason}", stacklevel=2)
    pytest.skip(f"NOT TESTED: {reason}")


@pytest.fixture(scope="session")
def binaries():
    return Binaries.find()


@pytest.fixture(scope="session")
def toolchain():
    """`toolchain("dotnet")` sets up a tool of `devkit.toolchains` and returns its path."""
    failures = {}

    def get(name):
        if name not in failures:
            try:
                return TOOLCHAINS[name]()
            except Unavailable as error:
                failures[name] = error
        return missing(f"{name} is not available: {failures[name]}")

    return get


@pytest.fixture(scope="session")
def azure_data():
    """`azure_data("arm-errors.jsonl.xz")` is that file in the folder AZURE_REST_SPECS."""

    def get(name):
        folder = os.environ.get("AZURE_REST_SPECS")
        if not folder or not Path(folder, name).exists():
            missing(f"AZURE_REST_SPECS does not name a folder that holds {name}")
        return Path(folder, name).resolve()

    return get


@pytest.fixture(scope="session")
def session_folder(tmp_path_factory):
    """A temporary folder that the workers of one run share."""
    base = tmp_path_factory.getbasetemp()
    return base.parent if "PYTEST_XDIST_WORKER" in os.environ else base


@pytest.fixture(scope="session")
def sdk(binaries, session_folder):
    """`sdk("python", "app", "network@default")` is the folder of that generated SDK."""
    return SdkCache(binaries, session_folder / "sdks")


@pytest.fixture
def cleanup():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def start_emulator(binaries, tmp_path, cleanup):
    """`start_emulator("--state", folder, env={...})`."""

    def start(*flags, env=None):
        emulator = Emulator(binaries, *flags, env=env, log=tmp_path / "emulator.log")
        cleanup.callback(emulator.kill)
        return emulator

    return start


@pytest.fixture
def emulator(start_emulator):
    return start_emulator()


@pytest.fixture
def start_provider(binaries, emulator, tmp_path, cleanup):
    """Starts a provider that points at `emulator` and is not configured yet."""

    def start(env=None, edition=None):
        cwd = edition and binaries.project(tmp_path / f"in-{edition}", edition)
        log = tmp_path / "provider.log"
        home = {"PULUMI_HOME": str(tmp_path / "provider-home")}
        provider = Provider(binaries, env={**emulator.env, **home, **(env or {})}, log=log, cwd=cwd)
        cleanup.callback(provider.kill)
        return provider

    return start


@pytest.fixture
def provider(start_provider):
    provider = start_provider()
    provider.configure()
    return provider


@pytest.fixture
def consenting(start_provider):
    """A provider that may replace stores, for the tests of what a replacement does."""
    provider = start_provider()
    provider.configure(allowDataLoss=["*"])
    return provider


@pytest.fixture
def new_stack(binaries, emulator, toolchain, tmp_path):
    """`new_stack("python", program, sdk_folder, engine="old")` deploys to `emulator`."""
    numbers = itertools.count()

    def create(language, program, sdk, *, engine="old", env=None):
        for name in ("pulumi", ENGINE_TOOLCHAINS[engine], LANGUAGE_TOOLCHAINS[language]):
            toolchain(name)
        # Without bytecode, every run compiles the SDK again.
        quick = {"PYTHONDONTWRITEBYTECODE": ""}
        # The real pip takes a third of each run, and finds a plugin only in an installed SDK.
        if not any(sdk.glob("*-info")):
            quick["PYTHONPATH"] = f"{sdk}{os.pathsep}{NO_PLUGINS}"
        return Stack(
            tmp_path / f"stack{next(numbers)}",
            language=language,
            program=program,
            sdk=sdk,
            engine=Engine.named(engine),
            binaries=binaries,
            env={**emulator.env, **quick, **(env or {})},
        )

    return create


@pytest.fixture(scope="session")
def example_sdk(sdk):
    """`example_sdk("go")` serves the examples and tests/programs, so each package compiles once."""
    services = ("apimanagement", "datafactory", "network", "operationalinsights", "resources")
    selection = [f"{service}@default" for service in services]
    selection.append("app@default,2022-10-01,2024-03-01")
    return lambda language, **options: sdk(language, *selection, **options)
