"""Reports on large models, whose time should grow in proportion to their size."""

import math
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness import CLIENT, Figure, best_in_turn, check_agreement, run


def seconds_for_modes(bodies: int) -> float:
    Path("chain.toml").write_text(f'chain = [{{ name = "b", count = {bodies}, mass = 1, k = 1 }}]')
    done = run(CLIENT, "modes", "chain.toml", "--count", 10)
    tenth = float(done.output.splitlines()[10].split(",")[1])
    check_agreement(tenth, 2 * math.sin(5 * math.pi / (bodies + 1)), 1e-9)
    return done.seconds


def measure() -> Iterator[Figure]:
    short, long = best_in_turn(partial(seconds_for_modes, 250_000), partial(seconds_for_modes, 1_000_000))
    yield f"ten modes of a chain of 10^6 ({long:.1f} s) against one a quarter as long", long / short, "at most 6x"
