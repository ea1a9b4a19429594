"""A run whose time the caller drives."""

from __future__ import annotations

import contextlib
import functools
import math
import os
import struct
import threading
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, SupportsFloat

import numpy as np

from . import _process, _wire
from ._commands import Model
from ._errors import ModelError, RunError, message
from ._exchange import Answer, Call, call_and_keep, columns_of_rows, exchange
from ._results import PathLike, Result
from ._table import Table


class Simulation:
    """A run that stands still between calls, and goes on past the model's stop.

    It takes the keywords of `run` that say what to compute and where, and `resume`. Close it, or use `with`.
    """

    def __init__(self, model: Model, **options: object) -> None:
        engine, answer = call_and_keep(Call.of("Simulation", options, model=model))
        self._engine: _process.Engine | None = engine
        self._lock = threading.RLock()
        self._columns: list[str] = answer.values["columns"]
        self._step: float = answer.values["step"]
        self.notes = answer.notes
        self.stopped_at: float | None = None
        """The time at which the model's `stop_when` held, once it has."""
        self._title: str = answer.values["title"]
        self._inputs: dict[str, float] = dict(answer.values["inputs"])
        # They go with the next request, which saves a round trip.
        self._unsent: dict[str, float] = {}
        self._row_format = struct.Struct(f"<{len(self.columns)}d")
        self._rows = bytearray()

    @property
    def columns(self) -> list[str]:
        return list(self._columns)

    @property
    def step(self) -> float:
        return self._step

    @property
    def inputs(self) -> Mapping[str, float]:
        """The value of each input. Only `set` changes one."""
        return MappingProxyType(dict(self._inputs))

    @property
    def time(self) -> float:
        return self.advance(0)["t"]

    def set(self, name: str, value: SupportsFloat) -> None:
        """Gives an input of the model, `{"input": name}`, the value that it has from now on."""
        number = _number(f"input {name!r}", value)
        with self._lock:
            if name not in self._inputs or not math.isfinite(number) or not self._engine:
                self._refuse(str(name), number)
            self._inputs[name] = self._unsent[name] = number

    def advance(self, duration: SupportsFloat | None = None) -> dict[str, float]:
        """Goes on by a whole number of steps, or by one, and returns the row there."""
        times = [] if duration is None else [_number("the time to advance by", duration)]
        return self._row(self._act("advance_by", times))

    def advance_to(self, time: SupportsFloat) -> dict[str, float]:
        """Goes on to the first step at or after that time, and returns the row there."""
        return self._row(self._act("advance_to", [_number("the time to advance to", time)]))

    def look(self) -> Table:
        """Every body's displacement and velocity now."""
        return Table(self._act("look", []).own_table())

    def checkpoint(self, path: PathLike) -> None:
        """Saves the run with its inputs, for `resume=`."""
        self._act("checkpoint", [], os.path.abspath(path))

    @property
    def result(self) -> Result:
        """The rows so far, one for each of the model's `every`. They remain when it is closed."""
        with self._lock:
            if self._engine:
                self._rows += self._act("take_rows", []).rows
            return Result(columns_of_rows(self.columns, self._rows.copy()), list(self.notes), self._title)

    def close(self) -> None:
        with self._lock:
            if not (engine := self._engine):
                return
            try:
                # An engine that has died has nothing left to close.
                with contextlib.suppress(RunError):
                    self._rows += self._act("close", []).rows
            finally:
                self._engine = None
            _process.release(engine)

    def __enter__(self) -> Simulation:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _row(self, answer: Answer) -> dict[str, float]:
        self.stopped_at = answer.values.get("stopped_at")
        return dict(zip(self._columns, self._row_format.unpack(answer.row), strict=True))

    def _refuse(self, name: str, value: float) -> None:
        """The engine has the words for it."""
        exchange(self._open_engine(), _wire.frame(_header("nothing", (name,)), struct.pack("<d", value)), Answer())

    def _open_engine(self) -> _process.Engine:
        if self._engine and self._engine.is_open:
            return self._engine
        cause = (
            "the simulation's process has ended, or is another Python's" if self._engine else "the simulation is closed"
        )
        raise RunError(*message(None, cause, "start another; resume= goes on from a checkpoint"))

    def _act(self, action: str, times: list[float], path: str | None = None) -> Answer:
        with self._lock:
            numbers, answer = [*self._unsent.values(), *times], Answer(notes=self.notes)
            header = _header(action, tuple(self._unsent), path)
            exchange(self._open_engine(), _wire.frame(header, struct.pack(f"<{len(numbers)}d", *numbers)), answer)
            self._unsent.clear()
            return answer


@functools.lru_cache(maxsize=16)
def _header(action: str, inputs: tuple[str, ...], path: str | None = None) -> bytes:
    return _wire.spelt({"act": {"set": inputs, "action": action if path is None else {action: path}}})


def _number(subject: str, value: Any) -> float:
    if isinstance(value, float):
        return float(value)
    with contextlib.suppress(TypeError, ValueError, OverflowError):
        if isinstance(value, int) or not (isinstance(value, (str, bytes)) or np.iscomplexobj(value)):
            return float(value)
    raise ModelError(*message(None, f"{subject} cannot be {value!r:.60}", "give one real number"))
