"""Runs the programs of Linux and of one other system, in a folder of their own."""

import contextlib
import json
import os
import signal
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")
# Only a check that has already failed waits this many seconds.
PATIENCE = 300


@dataclass(frozen=True)
class System:
    folder: Path

    @property
    def is_windows(self) -> bool:
        return (self.folder / "bs-client.exe").exists()

    def path(self, program: str) -> str:
        """As this system's programs spell it."""
        path = str(self.folder / program)
        return "Z:" + path.replace("/", "\\") + ".exe" if self.is_windows else path

    def command(self, line: str, *more: str) -> list[str]:
        program, *arguments = line.split()
        return [*(["wine"] if self.is_windows else []), self.path(program), *arguments, *more]


LINUX = System(Path(os.environ["NATIVE_PROGRAMS"]))
FOREIGN = System(Path(os.environ["FOREIGN_PROGRAMS"]))


def wait_for(what: str, probe: Callable[[], T | None]) -> T:
    deadline = time.monotonic() + PATIENCE
    while not (found := probe()):
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting for {what}")
        time.sleep(0.05)
    return found


class Scratch(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.addCleanup(self.kill_all)

    def processes(self) -> dict[int, str]:
        """The command lines of our programs that live in this folder, by their ids."""
        found = {}
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if (process / "cwd").readlink() == self.folder:
                    found[int(process.name)] = (process / "cmdline").read_text().replace("\0", " ")
        return {pid: line for pid, line in found.items() if "bs-" in line}

    def workers(self) -> list[int]:
        return [pid for pid, line in self.processes().items() if "--bodyspring-worker" in line]

    def kill_all(self) -> None:
        for pid in self.processes():
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)

    def start(self, command: list[str], **options: Any) -> "subprocess.Popen[bytes]":
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        process = self.enterContext(subprocess.Popen(command, cwd=self.folder, **options))
        self.addCleanup(process.kill)
        return process

    def finish(self, process: "subprocess.Popen[bytes]", status: int = 0) -> tuple[bytes, str]:
        output, errors = process.communicate(timeout=PATIENCE)
        self.assertEqual(process.returncode, status, f"{process.args!r}: {errors!r}")
        return output, (errors or b"").decode()

    def output(self, system: System, line: str) -> bytes:
        return self.finish(self.start(system.command(line)))[0]

    def refusal(self, system: System, line: str, status: int = 2) -> str:
        return self.finish(self.start(system.command(line)), status)[1]

    def serve(self, system: System, options: str, *more: str) -> tuple["subprocess.Popen[bytes]", str]:
        """A server, and its address."""
        server = self.start(system.command(f"bs-server --listen 127.0.0.1:0 {options}", *more))
        assert server.stdout
        line = server.stdout.readline().decode()
        self.assertIn("listening on", line)
        return server, line.split()[-1]

    def status(self, server_options: str) -> Any:
        return json.loads(self.output(LINUX, f"bs-client status --json {server_options}"))

    def read(self, name: str) -> bytes:
        path = self.folder / name
        return path.read_bytes() if path.exists() else b""

    def assert_same(self, ours: bytes, theirs: bytes) -> None:
        self.assertGreater(len(ours), 0)
        self.assertTrue(ours == theirs, f"these differ:\n{ours[-300:]!r}\n{theirs[-300:]!r}")
