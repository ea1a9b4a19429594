"""More bodies, more workers, and a slower network."""

import contextlib
import queue
import re
import socket
import threading
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from chains import LAWS
from harness import BINARIES, Figure, Job, background, best_in_turn, chain, run, server, until

DELAY = 0.001


def pass_on_late(source: socket.socket, sink: socket.socket) -> None:
    parcels: queue.SimpleQueue[tuple[float, bytes]] = queue.SimpleQueue()

    def deliver() -> None:
        with contextlib.suppress(OSError):
            while (parcel := parcels.get())[1]:
                time.sleep(max(0, parcel[0] - time.monotonic()))
                sink.sendall(parcel[1])
            sink.shutdown(socket.SHUT_WR)

    sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    threading.Thread(target=deliver, daemon=True).start()
    with contextlib.suppress(OSError):
        while data := source.recv(1 << 20):
            parcels.put((time.monotonic() + DELAY, data))
    parcels.put((0, b""))


def delaying_relay(target: str) -> str:
    """Returns the address at which `target` is a millisecond further away, each way."""
    door = socket.create_server(("127.0.0.1", 0))

    def admit() -> None:
        while True:
            near, far = door.accept()[0], socket.create_connection(("127.0.0.1", int(target.split(":")[1])))
            for ends in ((near, far), (far, near)):
                threading.Thread(target=pass_on_late, args=ends, daemon=True).start()

    threading.Thread(target=admit, daemon=True).start()
    return f"127.0.0.1:{door.getsockname()[1]}"


def workers() -> Iterator[Figure]:
    for bodies, target in ((10**4, ""), (3 * 10**4, ""), (10**5, ""), (10**6, "at least 1.7x")):
        jobs = (Job(chain(bodies), options=("--workers", count)) for count in (1, 2))
        one, two = best_in_turn(*(partial(job.per_step, 10**10 // bodies) for job in jobs))
        yield f"two workers against one, on {bodies:,} bodies", one / two, target
    with server("--launch", "none") as far, background(BINARIES / "bs-worker", "--join", delaying_relay(far.address)):
        jobs = (Job(chain(10**6), options=("--workers", 2, *more)) for more in ((), ("--server", far.address)))
        direct, delayed = best_in_turn(*(partial(job.per_step, 20_000) for job in jobs))
        yield "speed kept with 1 ms of delay each way", direct / delayed, "at least 0.8"


def peak_bytes(pid: int) -> int:
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0])


def bytes_of_all_processes(job: Job) -> int:
    """The sum of each process's own peak, once the run has taken a snapshot."""
    with server() as host:
        command = [*job.command(10**9), "--server", host.address]
        with background(*command) as client:
            until(lambda: host.first_run()["step"] > 0)
            pids = [worker["pid"] for worker in host.first_run()["workers"]]
            until(lambda: host.first_run()["snapshot_seconds"] > 0, interval=0.2)
            return sum(map(peak_bytes, [host.pid, client.pid, *pids]))


def first_step(bodies: int, law: str) -> float:
    return run(*Job(chain(bodies, LAWS[law])).command(1)).seconds


def measure() -> Iterator[Figure]:
    yield from workers()
    for bodies in (10**5, 10**6, 10**7):
        is_judged = bodies == 10**7
        seconds = best_in_turn(partial(first_step, bodies, "disordered"))[0]
        yield f"seconds for one step of {bodies:,} disordered bodies, whole process", seconds, "at most 2" * is_judged
        yield (
            f"bytes a body at {bodies:,}, all processes",
            bytes_of_all_processes(Job(chain(bodies, LAWS["disordered"]), options=("--workers", 2))) / bodies,
            "at most 160" * is_judged,
        )
