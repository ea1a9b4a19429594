"""A line that shows how far long work has got, on a terminal or in a notebook."""

from __future__ import annotations

import sys
import time

_BAR_WIDTH = 24


class Progress:
    _first: tuple[float, int] | None = None
    _width = 0

    def show(self, done: int, total: int, unit: str) -> None:
        if not (sys.stderr and (sys.stderr.isatty() or "ipykernel" in sys.modules)):
            return
        now = time.monotonic()
        self._first = began, done_then = self._first or (now, done)
        filled = _BAR_WIDTH * done // total
        line = f"[{'#' * filled:{_BAR_WIDTH}}] {100 * done // total:3}%  {done:,} of {total:,} {unit}"
        if done > done_then:
            line += f", {(now - began) * (total - done) / (done - done_then):,.0f} s left"
        print(f"\r{line:{self._width}}", end="", file=sys.stderr, flush=True)
        self._width = len(line)

    def clear(self) -> None:
        if self._width:
            print(f"\r{'':{self._width}}\r", end="", file=sys.stderr, flush=True)
            self._width = 0
