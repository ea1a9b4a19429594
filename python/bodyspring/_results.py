"""What runs, sweeps and reports return, and their pictures."""

from __future__ import annotations

import hashlib
import os
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ._errors import ModelError, message
from ._exchange import Answer, Call, call
from ._table import Column, Table

PathLike = str | os.PathLike[str]

# A report that is made again for its picture leaves the files of these options alone.
_FILES = ("out", "shapes", "springs")


@dataclass(frozen=True)
class Picture:
    """A PNG or an SVG, which a notebook shows."""

    data: bytes = field(repr=False)
    path: Path | None

    def _is_svg(self) -> bool:
        return self.path is not None and self.path.suffix.lower() == ".svg"

    def _repr_png_(self) -> bytes | None:
        return None if self._is_svg() else self.data

    def _repr_svg_(self) -> str | None:
        return self.data.decode() if self._is_svg() else None


class Result(Table):
    """A table with the `notes` that came with it."""

    def __init__(self, columns: dict[str, Column], notes: list[str], title: str | None = None) -> None:
        super().__init__(columns)
        self.notes = notes
        self._title = title

    def plot(self, path: PathLike | None = None, **options: object) -> Picture:
        """Draws it, with the options of `bs-client plot`, and saves that as .png or .svg if there is a path."""
        with tempfile.TemporaryDirectory() as scratch:
            target = Path(scratch, "plot.png") if path is None else Path(path).absolute()
            self._draw(target, options)
            return Picture(target.read_bytes(), None if path is None else target)

    def _draw(self, target: Path, options: dict[str, object]) -> None:
        call(Call.of("plot", {"title": self._title} | options | {"out": target}, result=self))


class Summary(dict[str, Any]):
    """What `--summary` writes. A column's name is short for its entry under "columns"."""

    def __missing__(self, name: str) -> Any:
        return self["columns"][name]


class RunResult(Result):
    """A run's rows, its `summary`, and every body's `final` state."""

    def __init__(self, answer: Answer) -> None:
        super().__init__(answer.own_table(), answer.notes, answer.values["title"])
        self.summary = Summary(answer.values["summary"])
        self.final = Table(answer.tables["final"])


class Report(Result):
    """Its picture needs the model, so the report is made again to draw it."""

    def __init__(self, request: Call) -> None:
        answer = call(request)
        super().__init__(answer.own_table(), answer.notes)
        self._request = request
        self._digest = _digest(answer.own_table())
        self._parts = answer.tables

    def _draw(self, target: Path, options: dict[str, object]) -> None:
        # These choose among the columns, as only `bs-client plot` does.
        if options.keys() & {"x", "columns", "points", "fourier", "chart"}:
            return super()._draw(target, options)
        with tempfile.TemporaryDirectory() as scratch:
            draft = Path(scratch, target.name)
            files = {option: None for option, value in self._request.header["keywords"].items() if option in _FILES}
            again = call(self._request.with_keywords(files | options | {"plot": draft}), is_quiet=True)
            if _digest(again.own_table()) != self._digest:
                cause = "this result is no longer that of its model, so it cannot be drawn"
                raise ModelError(*message(None, cause, "make the report again"))
            try:
                target.write_bytes(draft.read_bytes())
            except OSError as error:
                cure = "check that its folder exists and that you may write there"
                raise ModelError(*message(None, f"cannot write {target}: {error.strerror}", cure)) from error


def _digest(columns: dict[str, Column]) -> bytes:
    return hashlib.sha256(b"".join(bytes(column) for column in columns.values())).digest()


class Modes(Report):
    @property
    def shapes(self) -> Table:
        """A row for each body, as `--shapes` writes them."""
        if "shapes" not in self._parts:
            raise ModelError(*message(None, "damped modes have no shapes here", "leave out damped=True"))
        return Table(self._parts["shapes"])


class Equilibrium(Report):
    @property
    def springs(self) -> Table:
        """Each spring's stretch and force, as `--springs` writes them."""
        return Table(self._parts["springs"])
