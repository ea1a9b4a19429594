"""One request to an engine, and all that it answers."""

from __future__ import annotations

import os
import signal
import sys
import threading
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from . import _process, _wire
from ._errors import Error, ModelError, Note, RunError, message
from ._progress import Progress
from ._table import Column, Table

OWN_TABLE = "table"


@dataclass(frozen=True)
class Call:
    """A command with its arguments, as they were when it was made."""

    header: _wire.Header
    payload: bytes | bytearray

    @staticmethod
    def of(function: str, keywords: Mapping[str, object], result: Table | None = None, **arguments: object) -> Call:
        packer = _wire.Packer()
        header = {
            "function": function,
            "arguments": packer.pack_all(arguments),
            "keywords": packer.pack_all(keywords),
            "result": None if result is None else result._pack(packer),
            "folder": os.getcwd(),
        }
        return Call(header, packer.payload)

    def with_keywords(self, keywords: Mapping[str, object]) -> Call:
        packer = _wire.Packer()
        packer.place(bytes(self.payload))
        header = self.header | {"keywords": self.header["keywords"] | packer.pack_all(keywords)}
        return replace(self, header=header, payload=packer.payload)


@dataclass
class Answer:
    is_quiet: bool = False
    has_begun: bool = False
    notes: list[str] = field(default_factory=list)
    tables: dict[str, dict[str, Column]] = field(default_factory=dict)
    values: dict[str, Any] = field(default_factory=dict)
    # Of a run, whose rows come a few at a time.
    header: list[str] = field(default_factory=list)
    rows: bytearray = field(default_factory=bytearray)
    # The row that a simulation has reached.
    row: bytes = b""

    def own_table(self) -> dict[str, Column]:
        return columns_of_rows(self.header, self.rows) if self.header else self.tables.get(OWN_TABLE, {})


def columns_of_rows(header: list[str], rows: bytearray) -> dict[str, Column]:
    return dict(zip(header, np.frombuffer(rows, _wire.NUMBER).reshape(-1, len(header)).T, strict=True))


def call(request: Call, is_quiet: bool = False) -> Answer:
    engine, answer = call_and_keep(request, is_quiet)
    _process.release(engine)
    return answer


def call_and_keep(request: Call, is_quiet: bool = False) -> tuple[_process.Engine, Answer]:
    """Returns the engine too, which the caller must release."""
    frame = _wire.frame(_wire.spelt({"call": request.header}), request.payload)
    while True:
        idle = _process.idle_engine()
        engine, answer = idle or _process.new_engine(), Answer(is_quiet)
        try:
            exchange(engine, frame, answer)
            return engine, answer
        except Error:
            has_died_while_idle = idle and not engine.is_open and not answer.has_begun
            _process.release(engine)
            if not has_died_while_idle:
                raise
        except BaseException:
            # It may hold a simulation that had just started.
            engine.close()
            raise


def exchange(engine: _process.Engine, frame: bytes, answer: Answer) -> None:
    progress = Progress()
    try:
        engine.send(frame)
        failure = _listen(engine, answer, progress)
    except EOFError:
        if not engine.is_open:
            # Python is exiting, and has closed the engine of a daemon thread.
            raise SystemExit from None
        cause = f"bs-client ended in mid-work, with status {engine.close()}"
        failure = RunError(*message(None, cause, "call again; if the system killed it, free some memory first"))
    except BaseException:
        engine.interrupt()
        raise
    finally:
        progress.clear()
    if failure:
        partial = Table(answer.own_table())
        failure.result = partial if len(partial) else None
        raise failure


def _listen(engine: _process.Engine, answer: Answer, progress: Progress) -> Error | None:
    while True:
        event, payload = engine.receive()
        answer.has_begun = True
        match event["event"]:
            case "done":
                answer.row = payload
                return None
            case "failed":
                kind = ModelError if event["is_bad_input"] else RunError
                return kind(event["message"], event["place"], event["cause"], event["cure"])
            case "rows":
                answer.rows += payload
            case "header":
                answer.header = event["columns"]
            case "table":
                answer.tables[event["name"]] = {it["name"]: _column(it, payload) for it in event["columns"]}
            case "value":
                answer.values[event["name"]] = event["value"]
            case "progress":
                progress.show(event["done"], event["total"], event["unit"])
            case "ctrl_c" if _hears_no_ctrl_c():
                raise KeyboardInterrupt
            case "trace":
                progress.clear()
                print(*event["lines"], sep="\n", file=sys.stderr)
            case "note" if not answer.is_quiet:
                answer.notes.append(event["message"])
                if event["is_warning"]:
                    progress.clear()
                    _warn(event["message"])


def _hears_no_ctrl_c() -> bool:
    """Python interrupts only its main thread, which may then wait for this one. A program's own handler decides."""
    is_main = threading.current_thread() is threading.main_thread()
    return not is_main and signal.getsignal(signal.SIGINT) is signal.default_int_handler


def _column(described: _wire.Header, payload: bytes) -> Column:
    data = memoryview(payload)[described["place"]["start"] : described["place"]["end"]]
    return bytes(data) if described["is_text"] else np.frombuffer(data, _wire.NUMBER).copy()


def _warn(note: str) -> None:
    """At the line that called the package."""
    level, caller = 1, sys._getframe()
    while caller.f_back and caller.f_globals.get("__package__") == __package__:
        level, caller = level + 1, caller.f_back
    warnings.warn(note, Note, stacklevel=level)
