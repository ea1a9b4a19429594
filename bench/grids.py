"""Scalar lattices against C."""

import math
from collections.abc import Iterator

from harness import Figure
from race import compiled, on_one_worker, race


def against_c(what: str, counts: list[int], least: float, seconds: float) -> Figure:
    probe, distance = ("g2_2", "i+j-2") if len(counts) == 2 else ("g2_2_1", "i+j+l-3")
    model = (
        f'output.columns = ["{probe}.u"]\n'
        f'grid = [{{ name = "g", count = {counts}, mass = 1, k = 1, u0 = "0.5*cos(0.7*({distance}))" }}]'
    )
    # The C lays its rows along the longest side, whichever way round the model has it.
    peer = compiled("grid", *sorted([*counts, 1], reverse=True)[:3])
    return race(what, math.prod(counts), on_one_worker(model), peer, least, seconds)


def measure() -> Iterator[Figure]:
    yield against_c("a scalar membrane", [1000, 1000], 1.2, seconds=1)
    yield against_c("a scalar block", [100, 100, 100], 1.2, seconds=1)
    yield against_c("a strip four bodies wide", [4, 2500], 0.7, seconds=0.5)
