"""Couples a structure to an FMU through FMPy: the FMU gets the motion, and the structure gets the force.

pip install fmpy pythonfmu
pythonfmu build -f absorber.py
python cosimulation.py Absorber.fmu
"""

import sys
import tempfile

import bodyspring as bs
import fmpy
import numpy as np

EXCHANGE = 0.001
MODEL = {
    "time": {"step": EXCHANGE},
    "output": {"every": 0.02, "columns": ["deck.u", "deck.v"]},
    "body": [{"name": "deck", "mass": 1, "v0": 1}],
    "spring": [{"from": "ground", "to": "deck", "k": 40}],
    "force": [{"on": "deck", "value": {"input": "absorber"}}],
}


def cosimulate(path: str, seconds: float) -> bs.Result:
    description = fmpy.read_model_description(path)
    port = {variable.name: variable.valueReference for variable in description.modelVariables}
    with tempfile.TemporaryDirectory() as folder, bs.Simulation(MODEL) as structure:
        fmu = fmpy.instantiate_fmu(fmpy.extract(path, folder), description, fmi_type="CoSimulation")
        fmu.setupExperiment(startTime=0)
        fmu.enterInitializationMode()
        fmu.exitInitializationMode()
        row = structure.advance(0)
        for _ in range(round(seconds / EXCHANGE)):
            fmu.setReal([port["support_u"], port["support_v"]], [row["deck.u"], row["deck.v"]])
            fmu.doStep(row["t"], EXCHANGE)
            structure.set("absorber", fmu.getReal([port["force"]])[0])
            row = structure.advance(EXCHANGE)
        fmu.terminate()
        fmu.freeInstance()
    return structure.result


if __name__ == "__main__":
    result = cosimulate(sys.argv[1], 5)
    result.plot("cosimulation.png", columns=["deck.u"], title="An FMU's tuned mass calms the deck")
    for time in (1, 2, 3, 4, 5):
        print(f"{time} {np.interp(time, result['t'], result['deck.u']):.6f}")
