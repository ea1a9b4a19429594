"""The examples and the manual's code, against SciPy's solutions."""

import re
import subprocess
import sys

import numpy as np
import pytest
from scipy.linalg import expm
from support import PROGRAMS, ROOT

EXAMPLES = ROOT / "examples" / "python"


def printed(*words):
    done = subprocess.run([sys.executable, *words], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def figures(*words):
    return {name: float(value) for name, value in map(str.split, printed(*words).splitlines())}


def test_the_fit_finds_the_building_that_made_the_measurement():
    assert figures(EXAMPLES / "fit.py") == pytest.approx({"lower": 3.0e7, "upper": 1.8e7, "c": 5e4}, rel=0.01)


def test_the_controller_follows_the_exact_sampled_loop():
    hold = expm(0.05 * np.array([[0, 1, 0], [-25, -0.2, 0.5], [0, 0, 0]]))
    u, v, integral, exact = 0, 0, 0, []
    for _ in range(100):
        integral += (0.1 - u) * 0.05
        u, v, _ = hold @ [u, v, np.clip(60 * (0.1 - u) + 200 * integral - 20 * v, -8, 8)]
        exact.append(u)
    expected = {"0.5": exact[9], "1": exact[19], "5": exact[99]}
    assert figures(EXAMPLES / "controller.py") == pytest.approx(expected, rel=1e-4)
    assert exact[-1] == pytest.approx(0.1, rel=1e-3)


def test_the_cosimulation_follows_the_whole_system():
    subprocess.run([PROGRAMS / "pythonfmu", "build", "-f", EXAMPLES / "absorber.py"], check=True)
    mass, link = np.array([[1], [0.05]]), np.array([[1, -1], [-1, 1]])
    stiffness = 1.8 * link + np.diag([40, 0])
    dynamics = np.block([[np.zeros((2, 2)), np.eye(2)], [-stiffness / mass, -0.08 * link / mass]])
    expected = {str(t): (expm(t * dynamics) @ [0, 0, 1, 0])[0] for t in range(1, 6)}
    # The coupling is of first order: the exchange times omega is 0.6%, of a swing that starts at 0.16.
    assert figures(EXAMPLES / "cosimulation.py", "Absorber.fmu") == pytest.approx(expected, abs=0.006 * 0.16 / 2)


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_manuals_code_runs_and_prints_what_it_says(page):
    code = "\n".join(re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL))
    promised = re.findall(r"^ *print\(.*  # (.*)$", code, re.MULTILINE)
    assert printed("-c", code).splitlines() == promised != []
