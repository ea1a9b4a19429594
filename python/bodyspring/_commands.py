"""The commands of `bs-client` as functions. Their keywords are its options, with `_` for `-`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, overload

from ._exchange import Call, call
from ._results import Equilibrium, Modes, PathLike, Report, Result, RunResult

Model = PathLike | Mapping[str, Any]


def run(model: Model, **options: object) -> RunResult:
    """Simulates a model: `run("chain.toml", set={"k": 2}, stop=10, columns=["b*.u"])`."""
    return RunResult(call(Call.of("run", options, model=model)))


def sweep(model: Model, **options: object) -> Result:
    """Gives a row for each case: `sweep(model, vary={"k": [1, 2, 3]})`. One that fails says why under "error"."""
    answer = call(Call.of("sweep", options, model=model))
    return Result(answer.own_table(), answer.notes, answer.values["title"])


def check(model: Model, **options: object) -> Report:
    """Checks a model, and lists its counts, its stable step and its records. Its plot shows the model."""
    return Report(Call.of("check", options, model=model))


def modes(model: Model, **options: object) -> Modes:
    """Lists the natural frequencies, lowest first: `modes(model, count=3)["period"]`."""
    return Modes(Call.of("modes", options, model=model))


def bands(model: Model, **options: object) -> Report:
    """Lists a periodic model's frequencies along a path: `bands(model, path=[[0, 0], [0.5, 0]], points=20)`."""
    return Report(Call.of("bands", options, model=model))


def response(model: Model, **options: object) -> Report:
    """Finds the steady answer to a harmonic input: `response(model, force="b1", frequencies=[0.1, 0.2])`."""
    return Report(Call.of("response", options, model=model))


def pushover(model: Model, **options: object) -> Report:
    """Scales the forces to move one body: `pushover(model, control="f5", to=0.3, steps=300)`."""
    return Report(Call.of("pushover", options, model=model))


def settle(model: Model, **options: object) -> Equilibrium:
    """Finds where a model comes to rest under its loads."""
    return Equilibrium(Call.of("settle", options, model=model))


def spectrum(records: object, **options: object) -> Report:
    """Computes response spectra: `spectrum("quake.at2", damping=0.05, periods=[0.5, 1])`.

    A record is a path, or `{"values": array, "dt": 0.01, "unit": "g"}`. Several go in a list.
    """
    return Report(Call.of("spectrum", options, records=records))


@overload
def example() -> list[str]: ...
@overload
def example(name: str) -> dict[str, Any]: ...
def example(name: str | None = None) -> Any:
    """Gives a built-in model as a dict, or lists their names."""
    if name is None:
        return call(Call.of("example", {})).values["names"]
    return call(Call.of("example", {}, name=name)).values["model"]


def schema() -> dict[str, Any]:
    """Gives every key of a model with its meaning, as a JSON Schema."""
    return dict(call(Call.of("schema", {})).values["schema"])


def status(**options: object) -> dict[str, Any]:
    """Lists a server's hosts, runs and workers: `status(server="lab1:5678", key_file="lab.key")`."""
    return dict(call(Call.of("status", options)).values["status"])


def drain(host: str, **options: object) -> None:
    """Moves all work off a host, and lets it exit."""
    call(Call.of("drain", options, host=host))


def move(worker: int, host: str, **options: object) -> None:
    """Moves one worker to another host."""
    call(Call.of("move", options, worker=worker, host=host))


def cancel(run: int, **options: object) -> None:
    """Ends a run or a sweep on a server."""
    call(Call.of("cancel", options, run=run))
