"""A digital controller in the loop: it reads a lightly damped oscillator 20 times a second, and sets a force."""

import bodyspring as bs
import numpy as np

MODEL = {
    "time": {"step": 0.001},
    "output": {"every": 0.01, "columns": ["cart.u", "cart.v"]},
    "body": [{"name": "cart", "mass": 2}],
    "spring": [{"from": "ground", "to": "cart", "k": 50, "c": 0.4}],
    "force": [{"on": "cart", "value": {"input": "motor"}}],
}
PERIOD = 0.05
TARGET = 0.1
STRONGEST = 8.0
PROPORTIONAL, INTEGRAL, DERIVATIVE = 60.0, 200.0, 20.0


def control(seconds: float) -> bs.Result:
    with bs.Simulation(MODEL) as simulation:
        row, integral = simulation.advance(0), 0.0
        for _ in range(round(seconds / PERIOD)):
            error = TARGET - row["cart.u"]
            integral += error * PERIOD
            wanted = PROPORTIONAL * error + INTEGRAL * integral - DERIVATIVE * row["cart.v"]
            simulation.set("motor", np.clip(wanted, -STRONGEST, STRONGEST))
            row = simulation.advance(PERIOD)
    return simulation.result


if __name__ == "__main__":
    result = control(5)
    result.plot("controller.png", title="A PID controller moves the cart to 0.1")
    for time in (0.5, 1, 5):
        print(f"{time} {np.interp(time, result['t'], result['cart.u']):.12g}")
