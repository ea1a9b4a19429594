"""The Python package, which must be installed beside openseespy: a warm call, and one step of a Simulation."""

import contextlib
import io
import multiprocessing
import runpy
import socket
import timeit
from collections.abc import Callable, Iterator

import small
from harness import PEERS, Figure, best_in_turn, check_agreement

CALLS = 5000
PUSHED = {
    "time": {"step": 0.01},
    "chain": [{"name": "b", "count": 3, "mass": 1, "k": 1, "u0": 1}],
    "force": [{"on": "b1", "value": {"input": "push"}}],
}


def seconds_each(call: Callable[[], object], number: int = 1) -> Callable[[], float]:
    return lambda: timeit.timeit(call, number=number) / number


def warm_call() -> Figure:
    import bodyspring as bs

    small.write_building()
    peer = runpy.run_path(str(PEERS / "building.py"))

    def mine() -> float:
        return float(abs(bs.run("building.toml")["floor10.u"]).max())

    def theirs() -> float:
        peer["opensees"].wipe()
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            peer["main"]("quake.txt", small.SAMPLES)
        return float(printed.getvalue())

    check_agreement(mine(), theirs(), 0.003)
    ours, peers = best_in_turn(seconds_each(mine), seconds_each(theirs), repeats=10)
    return f"ten storeys, a warm call ({ours * 1e3:.1f} ms) against OpenSeesPy", peers / ours, "at least 10x"


def echo(connection: socket.socket) -> None:
    while message := connection.recv(64):
        connection.send(message)


@contextlib.contextmanager
def bare_round_trip() -> Iterator[Callable[[], object]]:
    """A few bytes to another Python and back, over TCP."""
    with socket.create_server(("127.0.0.1", 0)) as listener, socket.create_connection(listener.getsockname()) as near:
        with listener.accept()[0] as far:
            for end in (near, far):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            process = multiprocessing.Process(target=echo, args=[far])
            process.start()
        try:
            yield lambda: (near.send(b"TIME"), near.recv(64))
        finally:
            process.kill()


def advance() -> Iterator[Figure]:
    import bodyspring as bs

    with bare_round_trip() as trip, bs.Simulation(PUSHED) as simulation:

        def controlled() -> None:
            simulation.set("push", -0.1 * simulation.advance(0.01)["b1.u"])

        calls = (seconds_each(call, CALLS) for call in (lambda: simulation.advance(0.01), controlled, trip))
        plain, with_input, bare = best_in_turn(*calls, repeats=5)
    for what, ours in (("advance", plain), ("set and advance", with_input)):
        yield f"{what} ({ours * 1e6:.0f} us) in bare round trips ({bare * 1e6:.0f} us)", ours / bare, "under 10"


def measure() -> Iterator[Figure]:
    yield warm_call()
    yield from advance()
