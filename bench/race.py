"""One worker against one thread of C, on work whose speed is not known beforehand."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from harness import PEERS, Figure, Job, best_in_turn, check_agreement, run

STEP = 0.05
ONE_WORKER = ("--workers", 1)
# Few enough that chaos has not yet magnified the differences in rounding.
COMPARED_STEPS = 200
CUBIC = 'law = "polynomial", k = 1, k3 = 1'
YIELDING = 'law = "bilinear", k = 1800, yield = 12, hardening = 0.05, right = "free"'
YIELDING_STEP = 0.005


class Peer(NamedTuple):
    """A compiled program of `peers/`, with the arguments that come before its number of steps."""

    words: tuple[object, ...]

    def numbers(self, steps: int, *more: object) -> list[float]:
        """The seconds that a step takes, and then the values to compare."""
        return [float(word) for word in run(*self.words, steps, *more).output.split()]

    def per_step(self, steps: int, *more: object) -> float:
        return self.numbers(steps, *more)[0]


def compiled(name: str, *sizes: int, variant: str = "PLAIN") -> Peer:
    program = f"./{name}-{variant}"
    run("gcc", "-O3", "-march=native", "-fopenmp", f"-D{variant}", PEERS / f"{name}.c", "-o", program, "-lm")
    return Peer((program, *sizes))


def chain_model(bodies: int, keys: str, more: str = "", amplitude: str = "0.5", columns: str = '"b10.u"') -> str:
    """Starts as `displaced` in peers/common.h does."""
    return (
        f"output.columns = [{columns}]\n{more}\n"
        f'chain = [{{ name = "b", count = {bodies}, mass = 1, {keys}, u0 = "{amplitude}*cos(0.7*i)" }}]'
    )


def on_one_worker(model: str, step: float = STEP) -> Job:
    return Job(model, step, ONE_WORKER)


def steps_lasting(seconds: float, per_step: Callable[[int], float]) -> int:
    steps = 50
    # The lesser of two, since one slow start would pass for a long run.
    while (taken := steps * min(per_step(steps), per_step(steps))) < seconds / 8:
        steps *= 4
    return max(50, round(steps * seconds / taken))


def compare(job: Job, peer: Peer, *more: object) -> None:
    check_agreement(job.result(COMPARED_STEPS), peer.numbers(COMPARED_STEPS, *more)[1], 1e-8)


def time_both(what: str, bodies: int, job: Job, peer: Peer, least: float, seconds: float = 0.5) -> Figure:
    """`seconds` is the length of each of our runs, which must dwarf the noise in their set-up."""
    ours, theirs = best_in_turn(
        partial(job.per_step, steps_lasting(seconds, job.per_step)),
        partial(peer.per_step, steps_lasting(0.15, peer.per_step)),
    )
    rate = f"{bodies / ours / 1e9:.2g}e9 body-steps/s"
    return f"{what}, {bodies:,} bodies ({rate}) against C", theirs / ours, f"at least {least}x"


def race(what: str, bodies: int, job: Job, peer: Peer, least: float, seconds: float = 0.5) -> Figure:
    compare(job, peer)
    return time_both(what, bodies, job, peer, least, seconds)
