"""Whole sweeps of small cases on one worker, against C that takes them in turn."""

import csv
import math
from collections.abc import Iterator
from pathlib import Path

from harness import CLIENT, Figure, Run, best_in_turn, check_agreement, run
from race import COMPARED_STEPS, CUBIC, ONE_WORKER, STEP, YIELDING, YIELDING_STEP, Peer, chain_model, compiled

CASES = 4000
SAMPLES = 6000


def sweep(step: float, steps: int) -> Run:
    stop = f"{step * steps:.12g}"
    times = ("--step", step, "--stop", stop, "--every", stop)
    return run(CLIENT, "sweep", "cases.toml", "--vary", f"case=1:{CASES}:1", *times, *ONE_WORKER)


def against_c(what: str, model: str, step: float, steps: int, peer: Peer) -> Figure:
    Path("cases.toml").write_text(f"parameters.case = 1\n{model}")
    *_, last = csv.DictReader(sweep(step, COMPARED_STEPS).output.splitlines())
    check_agreement(float(last["b10.u.last"]), peer.numbers(COMPARED_STEPS, CASES)[1], 1e-8)
    ours, theirs = best_in_turn(lambda: sweep(step, steps).seconds, lambda: steps * peer.per_step(steps, CASES))
    return f"{CASES:,} cases of {what} ({CASES / ours:,.0f} a second) against C", theirs / ours, "at least 1.5x"


def measure() -> Iterator[Figure]:
    Path("shake.txt").write_text("".join(f"{3 * math.sin(3 * YIELDING_STEP * n)!r}\n" for n in range(SAMPLES + 1)))
    record = f'file = "shake.txt", dt = {YIELDING_STEP}, unit = "m/s2", scale = "case/{CASES}"'
    storeys = chain_model(10, YIELDING, f"damping.alpha = 0.5\nground.acceleration = {{ {record} }}", "0")
    yield against_c("ten yielding storeys", storeys, YIELDING_STEP, SAMPLES, compiled("yielding", 10))
    chain = chain_model(32, CUBIC, amplitude=f"0.5*case/{CASES}")
    yield against_c("a cubic chain of 32", chain, STEP, 20_000, compiled("patterns", 32, variant="CUBIC"))
