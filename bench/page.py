"""What an open page costs a run of a million bodies. A stand-in for the browser fetches every frame, and draws none.

Two runs differ by more than the cost, so one run is watched and left alone in turn.
"""

import http.client
import statistics
import time
from collections.abc import Iterator
from contextlib import closing
from urllib.parse import urlsplit

from harness import Figure, Job, Server, background, chain, server, until

TURNS = 15
SECONDS = 1.5
MEMBRANE = (
    'output.columns = ["g500_500.u"]\n'
    'grid = [{ name = "g", count = [1000, 1000], mass = 1, k = 1, u0 = "0.05*cos(0.7*i + 0.3*j)" }]'
)


def browse(address: str) -> int:
    """As the page does: each event brings a frame and the curves. Returns the number of frames."""
    parts, frames, end = urlsplit(address), 0, time.monotonic() + SECONDS
    events, fetcher = (http.client.HTTPConnection(parts.netloc) for _ in range(2))
    with closing(events), closing(fetcher):
        events.request("GET", parts.path + "events")
        with events.getresponse() as stream:
            while time.monotonic() < end:
                if (line := stream.readline()) in (b"event: frame\n", b"event: state\n"):
                    frames += line == b"event: frame\n"
                    for path in ("frame", "curves"):
                        fetcher.request("GET", parts.path + path)
                        fetcher.getresponse().read()
    return frames


def next_round(host: Server) -> tuple[int, float]:
    """The step at which the round in hand ends, and the time then, less that of all snapshots."""
    last = host.first_run()["step"]
    run = until(lambda: (run := host.first_run())["step"] > last and run)
    return run["step"], time.monotonic() - run["snapshot_seconds"]


def cost(what: str, model: str) -> Iterator[Figure]:
    with server() as host:
        job = Job(model, options=("--server", host.address, "--out", "rows.csv", "--view", "--no-open"), every=1000)
        with background(*job.command(10**9)) as client:
            assert client.stdout is not None
            address, frames, seconds_a_step = client.stdout.readline().strip(), 0, []
            until(lambda: host.first_run()["snapshot_seconds"] > 0, interval=0.1)
            step, moment = next_round(host)
            for turn in range(2 * TURNS + 1):
                if turn % 2:
                    frames += browse(address)
                else:
                    time.sleep(SECONDS)
                (first, began), (step, moment) = (step, moment), next_round(host)
                seconds_a_step.append((moment - began) / (step - first))
    alone, watched = seconds_a_step[::2], seconds_a_step[1::2]
    ratios = [2 * seconds / (alone[turn] + alone[turn + 1]) for turn, seconds in enumerate(watched)]
    yield f"share by which an open page slows {what}", statistics.median(ratios) - 1, "at most 0.05"
    yield "frames that it gets in a second", frames / (TURNS * SECONDS), ""


def measure() -> Iterator[Figure]:
    yield from cost("a chain of a million bodies", chain(10**6))
    yield from cost("a membrane of a million bodies", MEMBRANE)
