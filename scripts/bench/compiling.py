"""Compiling: the specs beside only parsing them, and the size of the result."""

import os
from collections.abc import Iterator

from devkit.toolchains import ROOT, Unavailable
from scripts.bench.measure import Cost, best, whole
from scripts.bench.table import MB, Row, megabytes
from scripts.bench.workbench import Workbench
from scripts.specs import CHECKOUT

DATA = ROOT / "crates" / "data" / "catalog"


def specs(bench: Workbench) -> Iterator[Row]:
    """Compiling all specs."""
    parser = bench.binaries.folder / "examples" / "parse_specs"
    if not (CHECKOUT / "specification").is_dir():
        raise Unavailable("the specs are not at hand: run `make specs`")
    if not parser.exists():
        raise Unavailable("no parse_specs: run `cargo build --release --example parse_specs`")
    threads = str(len(os.sched_getaffinity(0)))

    def compile_with(*flags: str) -> Cost:
        command = (bench.binaries.cli, "catalog", "--specs", CHECKOUT)
        env = {"RAYON_NUM_THREADS": threads}
        return best(lambda: whole(*command, *flags, "--out", bench.new_folder(), env=env), runs=3)

    parsing = best(lambda: whole(parser, CHECKOUT, threads), runs=3)
    for kind, flags in (("without", ["--no-descriptions"]), ("with", [])):
        ours = compile_with(*flags)
        yield Row(
            f"Compiling all specs, {kind} descriptions",
            f"{ours}: {ours.wall / parsing.wall:.2f} times its time",
            f"Only parsing them: {parsing}",
            "twice its time, and 2 GB",
            ours.wall <= 2 * parsing.wall and ours.memory <= 2_000 * MB,
        )


def catalog(_: Workbench) -> Iterator[Row]:
    """The size of the committed catalog."""
    size = sum(file.stat().st_size for file in (*DATA.glob("*.bin"), *DATA.glob("services/*")))
    yield Row("The committed catalog", megabytes(size), "", "6 MB", size <= 6 * MB)
