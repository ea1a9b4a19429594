"""Benchmarks of the four programs in examples/. The comparison with Golly needs `bgolly`."""

import resource
import shutil
from collections.abc import Iterator
from pathlib import Path

from harness import BINARIES, REPEATS, ROOT, Figure, run

PROGRAMS = BINARIES / "examples"
BOARDS = 200
MIDDLEGAME = "r1bq1rk1/pp2bppp/2n1pn2/3p4/2PP4/2N2N2/PP2BPPP/R2QKB1R w KQ - 0 8"


def life_against_golly(life: Path) -> Iterator[Figure]:
    """Both read the same RLE file and use one core."""
    what = "life against bgolly's QuickLife, 4096 x 4096 torus"
    if shutil.which("bgolly") is None:
        yield f"{what} (bgolly is not installed)", float("nan"), "at least 2x"
        return
    soup, generations = "soup.rle", 400
    run(life, "--size", 4096, "--generations", 0, "--out", soup)
    ours = run(life, soup, "--generations", generations, "--workers", 1)
    # Golly is timed in silence, since it would count the population at every generation.
    golly = run("bgolly", "-q", "-q", "-a", "QuickLife", "-m", generations, "-o", "golly.rle", soup)
    counted = run("bgolly", "-m", 0, "golly.rle").output
    population = int(counted.split()[-1].replace(",", ""))
    if f" {population} cells " not in ours.output:
        raise RuntimeError(f"Golly has {population} cells, but life says: {ours.output}")
    yield what, golly.seconds / ours.seconds, "at least 2x"


def two_workers_against_one(program: Path, *arguments: object) -> Figure:
    pairs = [[run(program, *arguments, "--workers", workers) for workers in (1, 2)] for _ in range(REPEATS)]
    if len({each.output for pair in pairs for each in pair}) != 1:
        raise RuntimeError(f"the output of {program.name} depends on its workers")
    one, two = (min(runs).seconds for runs in zip(*pairs, strict=True))
    return f"{program.name}, two workers against one", one / two, "at least 1.6x"


def processor_seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def reverse_life_error(program: Path) -> Iterator[Figure]:
    puzzles, starts = "puzzles.csv", "starts.csv"
    run(program, "generate", "--boards", BOARDS, "--out", puzzles)
    before = processor_seconds_of_children()
    run(program, "solve", puzzles, "--out", starts)
    spent = processor_seconds_of_children() - before
    error = float(run(program, "score", puzzles, starts).output.split()[-1])
    yield f"reverse-life, mean absolute error on {BOARDS} boards", error, "at most 0.03"
    yield "reverse-life, processor-seconds a board", spent / BOARDS, "at most 1"


def measure() -> Iterator[Figure]:
    run("cargo", "build", "--quiet", "--release", "--examples", "--manifest-path", ROOT / "Cargo.toml")
    life, reverse_life = PROGRAMS / "life", PROGRAMS / "reverse-life"
    yield from life_against_golly(life)
    yield two_workers_against_one(life, "--size", 4096, "--generations", 12_000)
    run(reverse_life, "generate", "--boards", 60, "--out", "few.csv")
    yield two_workers_against_one(reverse_life, "solve", "few.csv", "--sweeps", 1000)
    yield two_workers_against_one(PROGRAMS / "chess", "search", MIDDLEGAME, "--depth", 7)
    yield two_workers_against_one(PROGRAMS / "multiverse", "play", "--turns", 30)
    yield from reverse_life_error(reverse_life)
