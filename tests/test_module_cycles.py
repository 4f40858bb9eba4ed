"""In each crate and in each of its folders, no module leads back to itself through its siblings."""

import re
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
CRATES = sorted(path.parent for pattern in ("*/src", "crates/*/src") for path in ROOT.glob(pattern))
PATH = re.compile(r"\b(?:\w+::)+\w+")
GROUP = re.compile(r"((?:\w+::)+)\{([^{}]*)\}")


def spelt_out(source):
    """The code without its comments and tests, and with `a::{b, c}` as `a::b, a::c`."""
    code, groups = re.sub(r"//.*", "", source.split("#[cfg(test)]\nmod tests {")[0]), 1
    while groups:
        code, groups = GROUP.subn(
            lambda it: ", ".join(it[1] + part.strip() for part in it[2].split(",")), code
        )
    return code


def modules_of(folder):
    def name(file):
        steps = file.relative_to(folder).with_suffix("").parts
        return steps[:-1] if steps[-1] in ("lib", "main", "mod") else steps

    files = [
        file
        for file in folder.rglob("*.rs")
        if not {"tests", "bin"} & set(file.relative_to(folder).parts)
    ]
    return {name(file): spelt_out(file.read_text()) for file in files}


def home_of(modules, module, path):
    """The module that defines what `path` names, behind any imports. None for another crate's."""
    steps = path.split("::")
    if steps[0] not in ("crate", "super", "self") and (*module, steps[0]) not in modules:
        return None
    for step in steps:
        inner = {"crate": (), "super": module[:-1], "self": module}.get(step, (*module, step))
        if inner not in modules:
            imports = [
                path
                for line in re.findall(r"\buse [^;]*;", modules[module])
                for path in PATH.findall(line)
            ]
            imported = next((path for path in imports if path.endswith(f"::{step}")), None)
            return home_of(modules, module, imported) if imported else module
        module = inner
    return module


def cycle_in(modules):
    uses = defaultdict(set)
    for module, code in modules.items():
        for home in filter(
            None, (home_of(modules, module, path) for path in set(PATH.findall(code)))
        ):
            fork = next(
                (
                    at
                    for at, (mine, its) in enumerate(zip(module, home, strict=False))
                    if mine != its
                ),
                None,
            )
            if fork is not None:
                uses["::".join(module[: fork + 1])].add("::".join(home[: fork + 1]))
    try:
        TopologicalSorter(uses).prepare()
    except CycleError as error:
        return error.args[1][::-1]
    return None


@pytest.mark.parametrize("crate", CRATES, ids=lambda crate: crate.name)
def test_modules_form_no_cycle(crate):
    cycle = cycle_in(modules_of(crate / "src"))
    assert not cycle, " uses ".join(cycle)


def test_a_cycle_is_found_behind_a_group_a_folder_and_an_export():
    sources = {
        (): "pub use a::A;",
        ("a",): "",
        ("a", "inner"): "use crate::{b::{B, C}};",
        ("b",): "use crate::A;",
    }
    assert set(cycle_in({name: spelt_out(source) for name, source in sources.items()})) == {
        "a",
        "b",
    }
