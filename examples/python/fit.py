"""Finds a building's storey stiffnesses and damping from an accelerometer on its roof, with SciPy.

    python fit.py [MEASURED.csv]

The file has a header, and columns of time in s, and of the ground's and the roof's acceleration in m/s2.
Without one, the measurement is made up: an exact solution, with noise.
"""

import sys
from typing import Any

import bodyspring as bs
import numpy as np
from numpy.typing import NDArray
from scipy import optimize, signal

Array = NDArray[np.float64]
MASS = 2e4


def made_up(lower: float = 3.0e7, upper: float = 1.8e7, c: float = 5e4) -> tuple[Array, Array, Array]:
    random = np.random.default_rng(1)
    t = np.arange(1001) / 100
    ground = random.normal(size=t.size) * t * np.exp(-t / 2)
    stiffness = np.array([[lower + upper, -upper], [-upper, upper]])
    damping = c * np.array([[2, -1], [-1, 1]])
    dynamics = np.block([[np.zeros((2, 2)), np.eye(2)], [-stiffness / MASS, -damping / MASS]])
    building: Any = (dynamics, [[0], [0], [-1], [-1]], dynamics[3:], [[0]])
    roof = signal.lsim(building, ground, t)[1]
    return t, ground, roof + random.normal(scale=0.02 * roof.std(), size=t.size)


def fit(t: Array, ground: Array, roof: Array) -> dict[str, float]:
    guess = {"lower": 2.8e7, "upper": 2e7, "c": 1e5}
    interval = t[1] - t[0]
    model = {
        "parameters": guess,
        "time": {"step": interval / 20},
        "output": {"every": interval, "columns": ["floor2.a_abs"]},
        "chain": [{"name": "floor", "count": 2, "mass": MASS, "k": ["lower", "upper"], "c": "c", "right": "free"}],
        "ground": {"acceleration": {"values": ground, "dt": interval, "unit": "m/s2"}},
    }

    # Logarithms keep the unknowns positive, and of one size.
    def values(logarithms: Array) -> dict[str, float]:
        return dict(zip(guess, np.exp(logarithms).tolist(), strict=True))

    def misfit(logarithms: Array) -> Array:
        return np.asarray((bs.run(model, set=values(logarithms))["floor2.a_abs"] - roof) / roof.std())

    return values(optimize.least_squares(misfit, np.log(list(guess.values()))).x)


if __name__ == "__main__":
    measured = np.loadtxt(sys.argv[1], delimiter=",", skiprows=1, unpack=True) if sys.argv[1:] else made_up()
    for name, value in fit(*measured).items():
        print(f"{name} {value:.4g}")
