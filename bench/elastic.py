"""What an elastic run of a million bodies makes of a host that joins in mid-run. It needs Linux, and two cores."""

import contextlib
import os
import sys
import time
from collections.abc import Iterator
from functools import partial

from harness import BINARIES, Figure, Job, Server, background, best_in_turn, chain, server, until

SECONDS = 20


@contextlib.contextmanager
def host(of: Server, core: int, slowdown: int = 1) -> Iterator[None]:
    """A host with one core. It is slowed by busy loops, each of which takes as much of that core as its worker."""
    pinned = ("taskset", "--cpu-list", core)
    with contextlib.ExitStack() as processes:
        for _ in range(slowdown - 1):
            processes.enter_context(background(*pinned, sys.executable, "-c", "while True: pass"))
        join = (BINARIES / "bs-worker", "--join", of.address, "--name", f"core{core}", "--slots", 1)
        processes.enter_context(background(*pinned, *join))
        yield


def seconds_a_step(slowdown: int | None) -> float:
    """From the moment at which the second host starts, if there is one, so that the pauses for splitting count."""
    first, *_, second = sorted(os.sched_getaffinity(0))
    with server("--launch", "none") as shared, host(shared, first):
        job = Job(chain(10**6), options=("--workers", "elastic", "--server", shared.address))
        with background(*job.command(10**9)):
            until(lambda: shared.first_run()["snapshot_seconds"] > 0, interval=0.1)
            step, began = shared.first_run()["step"], time.monotonic()
            with host(shared, second, slowdown) if slowdown else contextlib.nullcontext():
                time.sleep(SECONDS)
                return (time.monotonic() - began) / float(shared.first_run()["step"] - step)


def measure() -> Iterator[Figure]:
    if len(os.sched_getaffinity(0)) < 2:
        raise RuntimeError("two hosts need two cores")
    alone, equal, slow = best_in_turn(*(partial(seconds_a_step, slowdown) for slowdown in (None, 1, 5)))
    yield "elastic run, once an equal host joins, against one host", alone / equal, "at least 1.6x"
    yield "speed kept when a host five times slower joins", alone / slow, "at least 0.9"
