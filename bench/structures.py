"""A yielding building and its incremental dynamic analysis against OpenSeesPy, and `newmark` on long chains."""

import csv
import json
import math
import random
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from chains import LAWS
from harness import CLIENT, PEERS, REPEATS, Figure, Job, Run, best_in_turn, chain, check_agreement, run
from scaling import bytes_of_all_processes

PEER = (sys.executable, PEERS / "storeys.py")
TOLERANCE = 0.01
INTERVAL = 0.01
RECORDS = 20
LEVELS = 20
PERCENTILES = ("p16", "p50", "p84")
STOREYS = f"""damping = {{ alpha = 0.3, beta = 0.002 }}
ground.acceleration.dt = {INTERVAL}
ground.acceleration.unit = "m/s2"
[[chain]]
name = "floor"
count = 10
right = "free"
mass = 2e5
law = "bilinear"
k = "3e8*(1 - 0.06*(i - 1))"
yield = "3e6*(1 - 0.06*(i - 1))"
hardening = 0.05
"""
BUILDING = f"""time = {{ step = 0.005, method = "newmark" }}
output = {{ every = 0.02, columns = ["floor10.u"] }}
ground.acceleration.file = "quake.txt"
{STOREYS}"""
IDA = f"""parameters = {{ record = "quake.txt", level = 1 }}
time.step = 0.005
output = {{ every = 0.02, columns = ["drift"], define.drift = "max(abs([*.stretch]))/3.5" }}
ground.acceleration.file = "{{record}}"
ground.acceleration.scale_to = {{ psa = "level", period = 1.2 }}
{STOREYS}"""


def write_record(name: str, seconds: float, seed: int) -> str:
    """White noise through a layer of soil (the Kanai-Tajimi filter), which swells to 0.4 g and fades."""
    draw = random.Random(seed)
    omega, ratio = draw.uniform(8, 20), draw.uniform(0.3, 0.6)
    u = v = 0.0
    samples = []
    for sample in range(round(seconds / INTERVAL) + 1):
        surface = -2 * ratio * omega * v - omega**2 * u
        v += INTERVAL * (surface - draw.gauss(0, 1))
        u += INTERVAL * v
        age = 5 * sample * INTERVAL / seconds
        samples.append(age**2 * math.exp(-2 * age) * surface)
    scale = 0.4 * 9.81 / max(map(abs, samples))
    Path(name).write_text("".join(f"{scale * sample:.6e}\n" for sample in samples))
    return name


def whole_processes(
    mine: Callable[[], Run], peer: Callable[[], Run], results: Callable[[str], list[float]], repeats: int
) -> tuple[float, float]:
    """The best seconds of each. `results` takes from our output the numbers that the peer prints."""
    rounds = []
    for _ in range(repeats):
        ours, theirs = mine(), peer()
        for value, word in zip(results(ours.output), theirs.output.split(), strict=True):
            check_agreement(value, float(word), TOLERANCE)
        rounds.append((ours.seconds, theirs.seconds))
    return min(ours for ours, _ in rounds), min(theirs for _, theirs in rounds)


def building() -> Figure:
    def roof(_: str) -> list[float]:
        return [abs(json.loads(Path("summary.json").read_text())["columns"]["floor10.u"]["peak"])]

    Path("building.toml").write_text(BUILDING)
    mine = partial(run, CLIENT, "run", "building.toml", "--summary", "summary.json")
    # A run this short needs more turns than most.
    ours, theirs = whole_processes(mine, partial(run, *PEER, write_record("quake.txt", 40, 0)), roof, repeats=10)
    what = f"ten yielding storeys by newmark, whole process ({ours * 1e3:.0f} ms) against OpenSeesPy"
    return what, theirs / ours, "at least 5x"


def ida() -> Figure:
    def percentiles(table: str) -> list[float]:
        return [float(row[f"drift.peak.{name}"]) for row in csv.DictReader(table.splitlines()) for name in PERCENTILES]

    # From 20 to 58 s, in no order.
    records = [write_record(f"quake{n}.txt", 20 + 2 * (7 * n % RECORDS), n) for n in range(RECORDS)]
    Path("ida.toml").write_text(IDA)
    cases = ("--vary", f"record={','.join(records)}", "--vary", f"level=0.5:{0.5 * LEVELS}:0.5")
    figures = ("--keep", "peak", "--average", "record", "--statistics", ",".join(PERCENTILES))
    mine = partial(run, CLIENT, "sweep", "ida.toml", *cases, *figures)
    ours, theirs = whole_processes(mine, partial(run, *PEER, LEVELS, *records), percentiles, REPEATS)
    what = f"their IDA of {RECORDS} records at {LEVELS} scales, whole process ({ours:.2f} s) against OpenSeesPy"
    return what, theirs / ours, "at least 50x"


def long_chains() -> Iterator[Figure]:
    """The springs are cubic, so Newton's iteration has work to do at every step."""
    costs = []
    for bodies in (10**4, 10**5, 10**6):
        model = chain(bodies, LAWS["cubic"])
        job = Job(model, options=("--method", "newmark"))
        check_agreement(job.result(10), Job(model, step=0.01).result(100), TOLERANCE)
        seconds = best_in_turn(partial(job.per_step, 2 * 10**7 // bodies))[0]
        nanoseconds, memory = 1e9 * seconds / bodies, bytes_of_all_processes(job) / bodies
        yield f"newmark on a chain of {bodies:,}: ns a body-step", nanoseconds, ""
        yield f"newmark on a chain of {bodies:,}: bytes a body, all processes", memory, ""
        costs.append((nanoseconds, memory))
    for what, shorter, longest in zip(("time", "memory"), costs[-2], costs[-1], strict=True):
        yield f"newmark's {what} a body at 10^6 against that at 10^5", longest / shorter, "at most 1.5x"


def measure() -> Iterator[Figure]:
    yield building()
    yield ida()
    yield from long_chains()
