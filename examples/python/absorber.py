"""A tuned mass as an FMU, in place of one from Modelica or Simulink. Build it with: pythonfmu build -f absorber.py"""

from typing import Any

from pythonfmu import Fmi2Causality, Fmi2Slave, Real

MASS, STIFFNESS, DAMPING = 0.05, 1.8, 0.08


class Absorber(Fmi2Slave):  # type: ignore[misc]
    """It is given the motion of its support, and returns the force on that."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.support_u = self.support_v = self.force = 0.0
        self.u = self.v = 0.0
        self.register_variable(Real("support_u", causality=Fmi2Causality.input))
        self.register_variable(Real("support_v", causality=Fmi2Causality.input))
        self.register_variable(Real("force", causality=Fmi2Causality.output))

    def do_step(self, current_time: float, step_size: float) -> bool:
        """`force` is the mean over the step, taken at its middle."""
        half = step_size / 2
        stretch = self.u + half * self.v - (self.support_u + half * self.support_v)
        self.force = STIFFNESS * stretch + DAMPING * (self.v - self.support_v)
        gain = -self.force / MASS * step_size
        self.u += (self.v + gain / 2) * step_size
        self.v += gain
        return True
