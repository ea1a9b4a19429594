"""The engine's process. It ends when its standard input closes, so it cannot outlive this Python."""

from __future__ import annotations

import contextlib
import functools
import importlib.metadata
import io
import os
import secrets
import subprocess
import sys
import threading
import weakref
from typing import cast

from . import _wire
from ._errors import RunError, message

_EXIT_SECONDS = 5


@functools.cache
def _executable() -> str:
    """The package's own, whatever PATH holds."""
    for file in importlib.metadata.files("bodyspring") or []:
        if file.name in ("bs-client", "bs-client.exe"):
            return os.path.abspath(str(file.locate()))
    raise RunError(*message(None, "the package lacks its program bs-client", "install bodyspring with pip"))


class Engine:
    """Takes one request at a time."""

    def __init__(self) -> None:
        try:
            self._process = subprocess.Popen(
                [_executable(), "--bodyspring-engine"],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                # On Windows it then misses Ctrl-C. Elsewhere it only reports one, and Python decides.
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as error:
            raise RunError(*message(None, f"cannot start bs-client: {error}", "install bodyspring again")) from error
        # Only the reader has a buffer, so that a forked child has nothing to flush, and no lock to wait for.
        self._requests = cast(io.FileIO, self._process.stdin)
        self._raw_answers = cast(io.FileIO, self._process.stdout)
        self._answers = io.BufferedReader(self._raw_answers, 1 << 16)
        self._is_in_mid_frame = False
        self._ending = weakref.finalize(self, _end, self._process)
        _engines.add(self)

    @property
    def is_open(self) -> bool:
        return self._ending.alive

    def send(self, frame: bytes) -> None:
        """Raises EOFError if the engine has ended."""
        self._is_in_mid_frame = True
        rest = memoryview(frame)
        try:
            while rest:
                rest = rest[self._requests.write(rest) :]
        except (OSError, ValueError):
            raise EOFError from None
        self._is_in_mid_frame = False

    def receive(self) -> tuple[_wire.Header, bytes]:
        try:
            return _wire.read(self._answers)
        except (OSError, ValueError):
            if self.is_open:
                raise
            raise EOFError from None

    def interrupt(self) -> None:
        """Returns when the work in hand has stopped, and saved what it should. A second Ctrl-C insists."""
        marker, seen = secrets.token_hex(16).encode(), b""
        try:
            if not self._is_in_mid_frame:
                self.send(_wire.frame(_wire.spelt({"interrupt": {"marker": marker.decode()}})))
                while not seen.endswith(marker) and (more := self._answers.read1()):
                    seen = seen[-len(marker) :] + more
        except EOFError:
            pass
        finally:
            if not seen.endswith(marker):
                self._process.kill()
                self.close()

    def close(self) -> int | None:
        """Returns the exit status."""
        self._ending()
        return self._process.returncode

    def disown(self) -> None:
        """In a forked child, whose copy of the pipe would keep the engine alive."""
        self._ending.detach()
        self._process.returncode = 0
        self._requests.close()
        self._raw_answers.close()


def _end(process: subprocess.Popen[bytes]) -> None:
    for pipe in filter(None, [process.stdin, process.stdout]):
        pipe.close()
    try:
        process.wait(_EXIT_SECONDS)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


_engines: weakref.WeakSet[Engine] = weakref.WeakSet()
_idle: list[Engine] = []
# A fork must not come between the making of an engine's pipes and its entry in `_engines`.
_starting = threading.RLock()


def idle_engine() -> Engine | None:
    with contextlib.suppress(IndexError):
        return _idle.pop()
    return None


def new_engine() -> Engine:
    with _starting:
        return Engine()


def release(engine: Engine) -> None:
    """Keeps it for the next call. Threads that call at the same time each have their own."""
    if engine.is_open and len(_idle) < (os.cpu_count() or 1):
        _idle.append(engine)
    else:
        engine.close()


def _after_fork() -> None:
    for engine in list(_engines):
        engine.disown()
    _idle.clear()
    _starting.release()


if sys.platform != "win32":
    os.register_at_fork(before=_starting.acquire, after_in_parent=_starting.release, after_in_child=_after_fork)
