"""Named columns, and how they show."""

from __future__ import annotations

import html
import json
import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pandas

    from ._wire import Header, Packer

# Text stays a list in JSON until it is asked for, since a model may have millions of names.
Column = NDArray[Any] | bytes

_MOST_SHOWN_ROWS = 10
_MOST_SHOWN_COLUMNS = 8
_GAP = "..."


class Table:
    """NumPy arrays by name, in the order of the command line's columns. A blank number is NaN."""

    def __init__(self, columns: dict[str, Column]) -> None:
        self._columns = columns

    @property
    def columns(self) -> list[str]:
        return list(self._columns)

    def keys(self) -> list[str]:
        return self.columns

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self._columns:
            raise KeyError(f"there is no column {name!r}; the columns are {', '.join(_abridged(self.columns, 32))}")
        column = self._columns[name]
        if isinstance(column, bytes):
            column = self._columns[name] = np.array(json.loads(column), dtype=object)
        return column

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __contains__(self, name: object) -> bool:
        return name in self._columns

    def __len__(self) -> int:
        """The number of rows."""
        return len(self[next(reversed(self._columns))]) if self._columns else 0

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        """A row for each of its rows."""
        return np.asarray(np.column_stack([self[name] for name in self]), dtype)

    def to_pandas(self) -> pandas.DataFrame:
        try:
            import pandas
        except ImportError as error:
            raise ImportError("to_pandas needs pandas: pip install pandas") from error
        return pandas.DataFrame({name: self[name] for name in self})

    def _pack(self, packer: Packer) -> list[Header]:
        def describe(name: str) -> Header:
            is_text = self[name].dtype == object
            data = json.dumps(self[name].tolist()).encode() if is_text else self[name].tobytes()
            return {"name": name, "is_text": is_text, "place": packer.place(data)}

        return [describe(name) for name in self]

    def _shown(self) -> list[list[str]]:
        """The header and the rows, without the middle of either if there are many."""
        names = _ends(len(self._columns), _MOST_SHOWN_COLUMNS)
        rows, all_names = _ends(len(self), _MOST_SHOWN_ROWS), self.columns

        def cells(name: str) -> list[str]:
            return [name, *(_GAP if row is None else _spelt(self[name][row]) for row in rows)]

        columns = [[_GAP] * (len(rows) + 1) if place is None else cells(all_names[place]) for place in names]
        return [list(row) for row in zip(*columns, strict=True)]

    def _size(self) -> str:
        return f"{len(self):,} x {len(self._columns):,} (rows x columns)"

    def __repr__(self) -> str:
        rows = [[cell if cell.isprintable() else repr(cell) for cell in row] for row in self._shown()]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join([*("  ".join(map(str.rjust, row, widths)) for row in rows), self._size()])

    def _repr_html_(self) -> str:
        def line(tag: str, cells: list[str]) -> str:
            return "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells) + "</tr>"

        header, *rows = self._shown() or [[]]
        body = "".join(line("td", row) for row in rows)
        # The classes keep a notebook from reading text between dollar signs as mathematics.
        return (
            '<table class="dataframe tex2jax_ignore mathjax_ignore">'
            f"<thead>{line('th', header)}</thead><tbody>{body}</tbody></table><p>{self._size()}</p>"
        )


def _ends(count: int, most: int) -> list[int | None]:
    """The places to show among so many, with None for those left out."""
    if count <= most + most // 2:
        return list(range(count))
    return [*range(most // 2), None, *range(count - most // 2, count)]


def _abridged(names: list[str], most: int) -> list[str]:
    return [_GAP if place is None else names[place] for place in _ends(len(names), most)]


def _spelt(cell: str | float) -> str:
    if isinstance(cell, str):
        return cell
    return "" if math.isnan(cell) else f"{cell:.6g}"
