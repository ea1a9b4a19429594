"""A ten-storey yielding building in OpenSeesPy. Each record is a column in m/s2, with a sample every 0.01 s.

With one record, prints the peak displacement of the roof. With a count of levels and several records, it is an
incremental dynamic analysis on all cores, and prints three percentiles of the peak drift for each level.
"""

import math
import multiprocessing
import os
import statistics
import sys
from pathlib import Path

from openseespy import opensees

STOREYS = range(1, 11)
HEIGHT = 3.5
INTERVAL = 0.01
STEP = 0.005
PERIOD = 1.2


def build(samples: list[float], scale: float) -> None:
    opensees.wipe()
    opensees.model("basic", "-ndm", 1)
    opensees.node(0, 0.0)
    opensees.fix(0, 1)
    for storey in STOREYS:
        taper = 1 - 0.06 * (storey - 1)
        opensees.node(storey, 0.0, "-mass", 2e5)
        opensees.uniaxialMaterial("Steel01", storey, 3e6 * taper, 3e8 * taper, 0.05)
        opensees.element("zeroLength", storey, storey - 1, storey, "-mat", storey, "-dir", 1, "-doRayleigh", 1)
    opensees.rayleigh(0.3, 0.0, 0.002, 0.0)
    opensees.timeSeries("Path", 1, "-dt", INTERVAL, "-values", *samples, "-factor", scale)
    opensees.pattern("UniformExcitation", 1, 1, "-accel", 1)
    opensees.system("ProfileSPD")
    opensees.numberer("Plain")
    opensees.constraints("Plain")


def peak(samples: list[float], recorder: str, *what: object) -> float:
    """The largest size that an envelope recorder sees, so that the whole record takes one call."""
    envelope = Path(f"envelope{os.getpid()}.txt")
    opensees.recorder(recorder, "-file", str(envelope), *what)
    opensees.analysis("Transient")
    if opensees.analyze(round((len(samples) - 1) * INTERVAL / STEP), STEP) != 0:
        raise RuntimeError("a step failed")
    opensees.wipe()
    return max(map(float, envelope.read_text().split()))


def roof(samples: list[float]) -> float:
    build(samples, 1.0)
    opensees.integrator("Newmark", 0.5, 0.25)
    opensees.algorithm("Newton")
    # Quicker than NormDispIncr, which needs one more iteration in each step.
    opensees.test("NormUnbalance", 1.0, 20)
    return peak(samples, "EnvelopeNode", "-node", STOREYS[-1], "-dof", 1, "disp")


def drift(samples: list[float], scale: float) -> float:
    """Explicit, as bodyspring's default is. That takes about 60% of Newmark's time."""
    build(samples, scale)
    opensees.integrator("CentralDifference")
    opensees.algorithm("Linear", "-factorOnce")
    return peak(samples, "EnvelopeElement", "-ele", *STOREYS, "deformation") / HEIGHT


def read(record: str) -> list[float]:
    return [float(word) for word in Path(record).read_text().split()]


def drifts(record: str, levels: list[float]) -> list[float]:
    samples, stiffness = read(record), (2 * math.pi / PERIOD) ** 2
    psa = stiffness * opensees.sdfResponse(1.0, 0.05, stiffness, 1e16, 0.0, INTERVAL, record, STEP)[0]
    return [drift(samples, level / psa) for level in levels]


def ida(count: int, records: list[str]) -> None:
    levels = [0.5 * level for level in range(1, count + 1)]
    with multiprocessing.Pool(len(os.sched_getaffinity(0))) as pool:
        curves = pool.starmap(drifts, [(record, levels) for record in records], chunksize=1)
    for stripe in zip(*curves, strict=True):
        percentiles = statistics.quantiles(stripe, n=100, method="inclusive")
        print(*(percentiles[rank - 1] for rank in (16, 50, 84)))


if __name__ == "__main__":
    if len(sys.argv) == 2:
        print(roof(read(sys.argv[1])))
    else:
        ida(int(sys.argv[1]), sys.argv[2:])
