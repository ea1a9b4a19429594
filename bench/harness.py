"""What the benchmarks share: running the binaries, and timing them fairly."""

import contextlib
import json
import os
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

ROOT = Path(__file__).resolve().parent.parent
PEERS = ROOT / "bench" / "peers"
BINARIES = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")).resolve() / "release"
CLIENT = BINARIES / "bs-client"
REPEATS = 3

T = TypeVar("T")
# What was measured, the figure, and its target.
Figure = tuple[str, float, str]


class Run(NamedTuple):
    seconds: float
    output: str


def run(*command: object, **environment: str) -> Run:
    words = [str(word) for word in command]
    began = time.perf_counter()
    done = subprocess.run(words, capture_output=True, text=True, check=False, env=os.environ | environment)
    if done.returncode != 0:
        raise RuntimeError(f"{words[0]} failed: {done.stderr[-500:]}")
    return Run(time.perf_counter() - began, done.stdout)


def best_in_turn(*contestants: Callable[[], float], repeats: int = REPEATS) -> list[float]:
    """Taking turns gives each the same share of whatever else the machine does."""
    rounds = [[contestant() for contestant in contestants] for _ in range(repeats)]
    return [min(times) for times in zip(*rounds, strict=True)]


class Job(NamedTuple):
    """A model whose last column is the one that is compared with a peer's."""

    model: str
    step: float = 0.1
    options: tuple[object, ...] = ()
    # The steps between rows; by default, the whole run.
    every: int | None = None

    def command(self, steps: int) -> list[str]:
        Path("model.toml").write_text(self.model)
        stop, every = (f"{self.step * count:.12g}" for count in (steps, self.every or steps))
        words = (CLIENT, "run", "model.toml", "--step", self.step, "--stop", stop, "--every", every)
        return [str(word) for word in words + self.options]

    def result(self, steps: int) -> float:
        return float(run(*self.command(steps)).output.rsplit(",", 1)[1])

    def per_step(self, steps: int) -> float:
        """Seconds, through all the processes, less those of a run of one step."""
        return (run(*self.command(steps)).seconds - run(*self.command(1)).seconds) / (steps - 1)


def chain(bodies: int, keys: str = "mass = 1, k = 1", more: str = "") -> str:
    return (
        f'output.columns = ["b500.u"]\n{more}\n'
        f'chain = [{{ name = "b", count = {bodies}, {keys}, u0 = "0.05*cos(0.7*i)" }}]'
    )


def check_agreement(ours: float, theirs: float, tolerance: float) -> None:
    if abs(ours - theirs) > tolerance * abs(theirs):
        raise RuntimeError(f"the results differ: {ours} here, and {theirs} in the peer")


@contextlib.contextmanager
def background(*command: object) -> Iterator["subprocess.Popen[str]"]:
    words = [str(word) for word in command]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


class Server(NamedTuple):
    address: str
    pid: int

    def status(self) -> Any:
        return json.loads(run(CLIENT, "status", "--json", "--server", self.address).output)

    def first_run(self) -> Any:
        return next(iter(self.status()["runs"]), {"step": 0, "snapshot_seconds": 0, "workers": []})


@contextlib.contextmanager
def server(*options: object) -> Iterator[Server]:
    with background(BINARIES / "bs-server", "--listen", "127.0.0.1:0", *options) as process:
        assert process.stdout is not None
        yield Server(process.stdout.readline().split()[-1], process.pid)


def until(attempt: Callable[[], T | None], interval: float = 0.005) -> T:
    deadline = time.monotonic() + 600
    while not (outcome := attempt()):
        if time.monotonic() > deadline:
            raise TimeoutError("the run did not get there")
        time.sleep(interval)
    return outcome
