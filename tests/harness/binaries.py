"""The two binaries under test, and the SDKs that they generate."""

import fcntl
import hashlib
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from scripts.toolchains import ROOT
from tests.harness.process import Env, run


@dataclass(frozen=True)
class Binaries:
    folder: Path

    @classmethod
    def find(cls) -> "Binaries":
        """The binaries in AZNATIVE_BIN, or else in `target/release`."""
        binaries = cls((ROOT / (os.environ.get("AZNATIVE_BIN") or "target/release")).resolve())
        if not binaries.cli.exists():
            raise FileNotFoundError(f"no {binaries.cli}: run `make build` or set AZNATIVE_BIN")
        return binaries

    @property
    def cli(self) -> Path:
        return self.folder / "aznative"

    @property
    def provider(self) -> Path:
        return self.folder / "pulumi-resource-azure-native"

    def aznative(
        self, *arguments: str | Path, env: Env | None = None, check: bool = True
    ) -> subprocess.CompletedProcess[str]:
        return run(self.cli, *arguments, env=env, check=check)


@dataclass(frozen=True)
class SdkCache:
    """Generates each SDK once, however many test processes ask. Treat the folders as read-only."""

    binaries: Binaries
    folder: Path

    def __call__(self, language: str, *selection: str) -> Path:
        key = hashlib.sha256(" ".join(selection).encode()).hexdigest()[:12]
        sdk = self.folder / f"{language}-{key}"
        self.folder.mkdir(exist_ok=True)
        with sdk.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not sdk.exists():
                unfinished = sdk.with_suffix(".part")
                shutil.rmtree(unfinished, ignore_errors=True)
                self.binaries.aznative("sdk", language, *selection, "--out", unfinished)
                unfinished.rename(sdk)
        return sdk
