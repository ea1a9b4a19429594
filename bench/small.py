"""Small models, where messages, start-up and output are the cost."""

import math
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness import CLIENT, PEERS, ROOT, Figure, Job, best_in_turn, check_agreement, run

SAMPLES = 1500
BUILDING = f"""time = {{ step = 0.002, stop = {(SAMPLES - 1) * 0.02:.2f} }}
output = {{ every = 0.02, columns = ["floor10.u"] }}
chain = [{{ name = "floor", count = 10, mass = 2e5, k = 3e8, right = "free" }}]
damping = {{ alpha = 0.4, beta = 0.004 }}
ground.acceleration = {{ file = "quake.txt", dt = 0.02, unit = "m/s2" }}"""
STOREYS = """time = { step = 0.01, stop = 30 }
output.every = 30
chain = [{ name = "floor", count = 10, mass = 1, law = "bilinear", k = 600, yield = 12, right = "free" }]
ground.acceleration = "sin(3*t)"
"""


def hub_per_round(bodies: int) -> float:
    return float(run("./hub", bodies, 10_000).output)


def per_body() -> Iterator[Figure]:
    run("gcc", "-O2", "-fopenmp", PEERS / "hub.c", "-o", "hub")
    for bodies in (3, 10):
        model = f'chain = [{{ name = "b", count = {bodies}, mass = 1, k = 1, u0 = "i" }}]'
        job = Job(model, options=("--workers", "per-body"))
        ours, theirs = best_in_turn(partial(job.per_step, 10_000), partial(hub_per_round, bodies))
        yield f"{bodies} processes ({ours * 1e6:.0f} us a round) against a C hub", theirs / ours, "at least 0.7x"


def write_building() -> None:
    times = (0.02 * sample for sample in range(SAMPLES))
    Path("quake.txt").write_text("".join(f"{t * math.exp(-t / 4) * math.sin(t * (3 + t)):.6f}\n" for t in times))
    Path("building.toml").write_text(BUILDING)


def building() -> Figure:
    write_building()
    mine = partial(run, CLIENT, "run", "building.toml")
    peer = partial(run, sys.executable, PEERS / "building.py", "quake.txt", SAMPLES)
    roof = max(abs(float(row.split(",")[1])) for row in mine().output.splitlines()[1:])
    check_agreement(roof, float(peer().output.split()[0]), 0.003)
    ours, theirs = best_in_turn(lambda: mine().seconds, lambda: peer().seconds)
    return f"ten storeys, whole process ({ours * 1e3:.0f} ms) against OpenSeesPy", theirs / ours, "at least 3x"


def defaults() -> Iterator[Figure]:
    Path("storeys.toml").write_text(STOREYS)
    default = partial(run, CLIENT, "run", "storeys.toml")
    one = partial(default, "--workers", 1)
    if default().output != one().output:
        raise RuntimeError("the results differ between the default and one worker")
    # A run this short needs more turns than most.
    ours, theirs = best_in_turn(lambda: default().seconds, lambda: one().seconds, repeats=10)
    yield f"ten storeys with no --workers ({ours * 1e3:.0f} ms) against one worker", theirs / ours, "at least 0.8x"


def measure() -> Iterator[Figure]:
    yield from per_body()
    yield building()
    rows = partial(run, CLIENT, "run", ROOT / "examples" / "three-bodies.toml", "--stop", 20_000, "--out", "rows.csv")
    yield "seconds for a million CSV rows of three bodies", best_in_turn(lambda: rows().seconds)[0], "about 1"
