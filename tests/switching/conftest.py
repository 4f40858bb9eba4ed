import os

import pytest

from devkit.toolchains import Unavailable, peer
from tests.conftest import missing


@pytest.fixture(scope="session")
def peer_sdk():
    """`peer_sdk("python", "2.83.0")` is the folder of that SDK of pulumi-azure-native."""

    def get(registry, version):
        try:
            return {"python": peer.python_sdk, "npm": peer.npm_sdk}[registry](version)
        except Unavailable as error:
            return missing(f"pulumi-azure-native {version} is not available: {error}")

    return get


@pytest.fixture
def serving(start_provider):
    """`serving(version="3.28.0", preflight="true")` is a provider with those settings."""

    def start(**settings):
        provider = start_provider()
        provider.configure(**settings)
        return provider

    return start


@pytest.fixture
def installed_stack(new_stack, binaries):
    """Like `new_stack`, but the engine finds the provider where `aznative install` puts it."""

    def create(language, program, sdk, *, for_sdk=None, engine="old"):
        env = {"PULUMI_DISABLE_REGISTRY_RESOLVE": "true"}
        stack = new_stack(language, program, sdk, engine=engine, env=env)
        path = stack.env["PATH"].split(os.pathsep)
        stack.env["PATH"] = os.pathsep.join(part for part in path if part != str(binaries.folder))
        flags = ("--for-sdk", for_sdk) if for_sdk else ()
        binaries.aznative("install", *flags, env=stack.env)
        return stack

    return create
