"""What an open page costs a run of a million bodies. A stand-in for the browser fetches every frame, and draws none."""

import http.client
import threading
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from urllib.parse import urlsplit

from harness import Figure, Job, Server, background, best_in_turn, chain, server, until

SECONDS = 6
MEMBRANE = (
    'output.columns = ["g500_500.u"]\n'
    'grid = [{ name = "g", count = [1000, 1000], mass = 1, k = 1, u0 = "0.05*cos(0.7*i + 0.3*j)" }]'
)


def browse(address: str, frames: list[float]) -> None:
    """As the page does: each event brings a frame and the curves. It ends with the run."""
    parts = urlsplit(address)
    events, fetcher = (http.client.HTTPConnection(parts.netloc) for _ in range(2))
    with closing(events), closing(fetcher), suppress(OSError, http.client.HTTPException):
        events.request("GET", parts.path + "events")
        for line in events.getresponse():
            if line in (b"event: frame\n", b"event: state\n"):
                frames.append(time.monotonic())
                for path in ("frame", "curves"):
                    fetcher.request("GET", parts.path + path)
                    fetcher.getresponse().read()


def next_round(host: Server) -> tuple[int, float]:
    """The step and the time at which the round in hand ends."""
    last = host.first_run()["step"]
    return until(lambda: (step := host.first_run()["step"]) > last and step), time.monotonic()


def seconds_a_step(model: str, frames: list[float] | None) -> float:
    """With a page open, if there is a list for the times of its frames."""
    with server() as host:
        page = () if frames is None else ("--view", "--no-open")
        job = Job(model, options=("--server", host.address, "--out", "rows.csv", *page), every=1000)
        with background(*job.command(10**9)) as client:
            if frames is not None and client.stdout is not None:
                threading.Thread(target=browse, args=(client.stdout.readline().strip(), frames), daemon=True).start()
            until(lambda: host.first_run()["snapshot_seconds"] > 0, interval=0.1)
            first, began = next_round(host)
            time.sleep(SECONDS)
            last, ended = next_round(host)
            if frames is not None:
                frames[:] = [moment for moment in frames if began <= moment < began + SECONDS]
            return (ended - began) / (last - first)


def cost(what: str, model: str) -> Iterator[Figure]:
    frames: list[float] = []
    plain, watched = best_in_turn(lambda: seconds_a_step(model, None), lambda: seconds_a_step(model, frames))
    yield f"share by which an open page slows {what}", watched / plain - 1, "at most 0.05"
    yield "frames that it gets in a second", len(frames) / SECONDS, ""


def measure() -> Iterator[Figure]:
    yield from cost("a chain of a million bodies", chain(10**6))
    yield from cost("a membrane of a million bodies", MEMBRANE)
