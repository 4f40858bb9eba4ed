"""Puts a tree that holds `specification/` at azure-rest-specs/checkout."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scripts.specs import CHECKOUT, PIN, Refused

UPSTREAM = "https://github.com/Azure/azure-rest-api-specs.git"
ARCHIVES = ("arm-specs.tar.xz", "arm-put-examples.tar.xz")
SPARSE_PATTERNS = (
    "/specification/common-types/",
    "/specification/**/resource-manager/**",
    "!/specification/**/examples/**",
)
_STAMP = ".source"


def update() -> None:
    """Makes the checkout match AZURE_REST_SPECS or the pin, and does nothing if it already does."""
    commit = PIN.read_text().strip()
    stamp = CHECKOUT / _STAMP
    if CHECKOUT.is_symlink() or not stamp.exists() or stamp.read_text() != _identity(commit):
        with staged(commit) as tree:
            adopt(tree)


@contextmanager
def staged(commit: str) -> Iterator[Path]:
    """The specs in a temporary place beside the checkout, which stays as it is until `adopt`."""
    with tempfile.TemporaryDirectory(prefix=".checkout-", dir=CHECKOUT.parent) as temporary:
        tree = Path(temporary, "tree")
        source = local_source()
        if source and (source / "specification").is_dir():
            if source.is_relative_to(CHECKOUT):
                raise Refused("AZURE_REST_SPECS names the checkout itself; move it elsewhere first")
            tree.symlink_to(source, target_is_directory=True)
        else:
            tree.mkdir()
            if source:
                tree = _unpack(_archives(source), tree)
            else:
                _fetch(commit, tree)
            (tree / _STAMP).write_text(_identity(commit))
        yield tree


def adopt(tree: Path) -> None:
    # The old checkout is removed with the temporary folder.
    if os.path.lexists(CHECKOUT):
        CHECKOUT.rename(tree.with_name("previous"))
    tree.rename(CHECKOUT)


def local_source() -> Path | None:
    if not (named := os.environ.get("AZURE_REST_SPECS")):
        return None
    if not Path(named).exists():
        raise Refused(f"AZURE_REST_SPECS names {named}, which does not exist")
    return Path(named).resolve()


def upstream_head() -> str:
    return _git("ls-remote", "--exit-code", _remote(), "HEAD").split()[0]


def require_commit(commit: str) -> str:
    if not re.fullmatch("[0-9a-f]{40}", commit):
        raise Refused(f"{commit!r} is not a commit; give all 40 hex digits")
    return commit


def _remote() -> str:
    return os.environ.get("AZURE_REST_SPECS_REMOTE") or UPSTREAM


def _identity(commit: str) -> str:
    source = local_source()
    if source is None:
        return " ".join([commit, *SPARSE_PATTERNS])
    if (source / "specification").is_dir():
        return str(source)
    return "\n".join(f"{a} {a.stat().st_size} {a.stat().st_mtime_ns}" for a in _archives(source))


def _archives(source: Path) -> list[Path]:
    if source.is_file():
        return [source]
    if not (source / ARCHIVES[0]).is_file():
        raise Refused(f"AZURE_REST_SPECS: {source} holds neither specification/ nor {ARCHIVES[0]}")
    return [source / name for name in ARCHIVES if (source / name).is_file()]


def _unpack(archives: list[Path], folder: Path) -> Path:
    for archive in archives:
        print(f"Unpacking {archive}", file=sys.stderr)
        if zipfile.is_zipfile(archive):
            shutil.unpack_archive(archive, folder, "zip")
        elif subprocess.run(["tar", "-xf", archive, "-C", folder], check=False).returncode != 0:
            raise Refused(f"AZURE_REST_SPECS: {archive} is not a readable tar or zip archive")
    # GitHub's archives wrap the repository in one folder.
    for found in (*folder.glob("specification"), *folder.glob("*/specification")):
        return found.parent
    raise Refused(f"AZURE_REST_SPECS: {archives[0]} holds no specification/ folder")


def _fetch(commit: str, folder: Path) -> None:
    print(f"Fetching {require_commit(commit)} from {_remote()}", file=sys.stderr)
    git = ("-C", str(folder))
    _git(*git, "init", "--quiet")
    _git(*git, "remote", "add", "origin", _remote())
    _git(*git, "sparse-checkout", "set", "--no-cone", *SPARSE_PATTERNS)
    _git(*git, "fetch", "--quiet", "--depth=1", "--filter=blob:none", "origin", commit)
    _git(*git, "checkout", "--quiet", "--detach", commit)


def _git(*arguments: str) -> str:
    result = subprocess.run(["git", *arguments], capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise Refused(
            f"cannot get the specs from {_remote()}: {result.stderr.strip()}\n"
            "To use a local copy, set AZURE_REST_SPECS to its folder or archive."
        )
    return result.stdout
