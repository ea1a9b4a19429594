"""A mass-spring simulator that gives the same bits on any number of machines.

    import bodyspring as bs

    result = bs.run({"chain": [{"name": "b", "count": 3, "mass": 1, "k": 1, "u0": 1}]}, step=0.01, stop=10)
    result["b1.u"], result.plot("chain.png")

A model is a path, or a dict of the file's shape. Keywords are the options of `bs-client`, with `_` for `-`.
"""

import importlib.metadata

from ._commands import (
    bands,
    cancel,
    check,
    drain,
    example,
    modes,
    move,
    pushover,
    response,
    run,
    schema,
    settle,
    spectrum,
    status,
    sweep,
)
from ._errors import Error, ModelError, Note, RunError
from ._results import Equilibrium, Modes, Picture, Report, Result, RunResult
from ._simulation import Simulation
from ._table import Table

__version__ = importlib.metadata.version("bodyspring")

__all__ = [
    "Equilibrium",
    "Error",
    "ModelError",
    "Modes",
    "Note",
    "Picture",
    "Report",
    "Result",
    "RunError",
    "RunResult",
    "Simulation",
    "Table",
    "bands",
    "cancel",
    "check",
    "drain",
    "example",
    "modes",
    "move",
    "pushover",
    "response",
    "run",
    "schema",
    "settle",
    "spectrum",
    "status",
    "sweep",
]
