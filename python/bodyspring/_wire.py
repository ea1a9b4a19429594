"""Frames to and from the engine, whose end is `bs-client/src/cli/engine/`.

A frame is two lengths, a header in JSON, and bytes. Arrays travel in the bytes.
"""

from __future__ import annotations

import json
import math
import numbers
import os
import struct
import sys
from collections.abc import Iterable, Mapping
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from ._errors import ModelError, message
from ._table import Table

Header = dict[str, Any]

NUMBER = np.dtype("<f8")
_LENGTHS = struct.Struct("<QQ")
_DEEPEST = 50
# Each step of a simulation ends with it, and is spared the parser.
_SPELT_DONE = b'{"event":"done"}'
_DONE = json.loads(_SPELT_DONE)


def spelt(header: Header) -> bytes:
    return json.dumps(header).encode()


def frame(header: bytes, payload: bytes | bytearray = b"") -> bytes:
    return b"".join([_LENGTHS.pack(len(header), len(payload)), header, payload])


def read(stream: IO[bytes]) -> tuple[Header, bytes]:
    """Raises EOFError if the engine has ended."""
    header_length, payload_length = _LENGTHS.unpack(_exactly(stream, _LENGTHS.size))
    data = _exactly(stream, header_length)
    return _DONE if data == _SPELT_DONE else json.loads(data), _exactly(stream, payload_length)


def _exactly(stream: IO[bytes], length: int) -> bytes:
    data = stream.read(length)
    if len(data) < length:
        raise EOFError
    return data


class Packer:
    """Turns arguments into what JSON can spell, and gathers their arrays in `payload`."""

    def __init__(self) -> None:
        self.payload = bytearray()

    def place(self, data: bytes) -> dict[str, int]:
        self.payload += data
        return {"start": len(self.payload) - len(data), "end": len(self.payload)}

    def pack_all(self, arguments: Mapping[str, object]) -> dict[str, object]:
        return {name: self._pack(value, (name,)) for name, value in arguments.items()}

    def _pack(self, value: object, path: tuple[object, ...]) -> object:
        if value is None or isinstance(value, (str, int)):
            return value
        if isinstance(value, float):
            # JSON has no NaN. The engine refuses one in an array, by its place.
            return value if math.isfinite(value) else self._pack_array(np.asarray(value), path)
        if len(path) > _DEEPEST:
            raise _refusal(path[:2], "it is nested too deeply", "check that no dict or list holds itself")
        if isinstance(value, os.PathLike):
            return os.fsdecode(value)
        if isinstance(value, (Mapping, Table)):
            return {str(key): self._pack(value[key], (*path, key)) for key in value}
        # A caller who has a DataFrame has imported pandas.
        pandas = sys.modules.get("pandas")
        if pandas and isinstance(value, pandas.DataFrame):
            return self._pack(_columns_of(value, path), path)
        if hasattr(value, "__array__"):
            return self._pack_array(np.asanyarray(value), path)
        if hasattr(value, "keys") and hasattr(value, "__getitem__"):
            return self._pack({key: value[key] for key in value.keys()}, path)
        if isinstance(value, numbers.Real):
            return self._pack(float(value), path)
        # A set has no order, and bytes would pass for numbers.
        if isinstance(value, Iterable) and not isinstance(value, (bytes, bytearray, set, frozenset)):
            return [self._pack(item, (*path, index)) for index, item in enumerate(value)]
        raise _wrong_type(path, type(value).__name__)

    def _pack_array(self, array: NDArray[Any], path: tuple[object, ...]) -> object:
        kind = array.dtype.kind
        # A mask's gaps become None, and whole numbers past 63 bits stay exact.
        if kind in "bUOT" or array.dtype == np.uint64 or np.ma.is_masked(array):
            return self._pack(array.tolist(), path)
        if kind not in "fiu":
            raise _wrong_type(path, str(array.dtype))
        is_whole = kind != "f"
        place = self.place(np.asarray(array, "<i8" if is_whole else NUMBER).tobytes())
        return {"$array": {"shape": array.shape, "is_whole": is_whole, "place": place}}


def _columns_of(table: Any, path: tuple[object, ...]) -> dict[object, object]:
    """What pandas counts as missing is a blank cell, as in the file that it may have come from."""
    if any(name is not None for name in table.index.names):
        table = table.reset_index(allow_duplicates=True)
    if table.columns.has_duplicates:
        raise _refusal(path, "two columns have the same name", "rename one, or drop it")
    return {
        name: column.astype(object).where(column.notna(), None) if column.hasnans else column
        for name, column in table.items()
    }


def _wrong_type(path: tuple[object, ...], name: str) -> ModelError:
    cure = "give real numbers, text, lists, arrays or dicts; a function becomes an expression in quotes"
    return _refusal(path, f"a value of type {name} cannot stand here", cure)


def _refusal(path: tuple[object, ...], cause: str, cure: str) -> ModelError:
    return ModelError(*message(f"{path[0]}" + "".join(f"[{key!r}]" for key in path[1:]), cause, cure))
