"""Interrupts, progress, warnings, display, threads, forks and deaths."""

import concurrent.futures
import contextlib
import multiprocessing
import os
import pty
import signal
import subprocess
import warnings
from pathlib import Path

import bodyspring as bs
import pytest
from support import CHAIN, children, client, descendants, is_alive, name_of, saved, script, until

# It takes minutes, in a solve that nothing can cancel.
LONG_SOLVE = "bs.modes({'grid': [{'name': 'g', 'count': [300, 300], 'mass': 1, 'k': 1}]}, count=300)"


def is_under_way(python, processes):
    """An engine, a server and a worker make three."""
    return len(descendants(python.pid)) >= processes


def last_of_b1(k):
    return bs.run(CHAIN, set={"k": k})["b1.u"][-1]


@pytest.mark.parametrize(
    ("work", "processes"),
    [("bs.run(ENDLESS)", 3), ("bs.sweep(ENDLESS, vary={'k': [1, 2]})", 3), (LONG_SOLVE, 1)],
)
def test_ctrl_c_ends_the_work_and_the_next_call_succeeds(work, processes):
    with script(f"try: {work}\nexcept KeyboardInterrupt: print(len(bs.run(CHAIN)))") as python:
        until(lambda: is_under_way(python, processes))
        first = descendants(python.pid)
        os.killpg(python.pid, signal.SIGINT)
        assert python.stdout.read() == "22\n"
        until(lambda: not any(map(is_alive, first)))


@pytest.mark.parametrize("send", [os.kill, os.killpg])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_saves_its_checkpoint(send, number):
    with script("bs.run(ENDLESS, checkpoint='run.ckpt', out='a.csv')", stderr=subprocess.DEVNULL) as python:
        until(lambda: Path("a.csv").exists() and Path("a.csv").read_text().count("\n") > 3)
        ours = descendants(python.pid)
        send(python.pid, number)
        until(lambda: not any(map(is_alive, ours)))
    assert Path("run.ckpt").read_bytes().startswith(b"bodyspring checkpoint")


def test_ctrl_c_reaches_the_runs_of_other_threads():
    code = """from concurrent.futures import ThreadPoolExecutor
try:
    with ThreadPoolExecutor(2) as threads: list(threads.map(bs.run, [ENDLESS] * 2))
except KeyboardInterrupt: print(len(bs.run(CHAIN)))"""
    with script(code) as python:
        until(lambda: is_under_way(python, 6))
        os.killpg(python.pid, signal.SIGINT)
        assert python.stdout.read() == "22\n"


def test_ctrl_c_between_calls_leaves_a_simulation_alone():
    code = """import os, signal, time
with bs.Simulation(CHAIN) as simulation:
    for _ in range(3):
        try: os.killpg(0, signal.SIGINT); time.sleep(100)
        except KeyboardInterrupt: print(simulation.advance(1)["t"])"""
    with script(code) as python:
        assert python.stdout.read() == "1.0\n2.0\n3.0\n"


def test_a_simulation_goes_on_after_ctrl_c_and_shows_progress_on_a_terminal():
    code = """with bs.Simulation(ENDLESS) as simulation:
    try: simulation.advance(1e12)
    except KeyboardInterrupt: t = simulation.time
    print(0 < t < 1e12, round(simulation.advance(1)["t"] - t, 3))"""
    screen, terminal = pty.openpty()
    with open(screen, "rb", buffering=0) as shown, script(code, stderr=terminal) as python:
        os.close(terminal)
        text = b""
        while b"of 20,000,000,000,000 steps" not in text:
            text += shown.read(1000)
        os.killpg(python.pid, signal.SIGINT)
        assert python.stdout.read() == "True 1.0\n"


FORKED = """import os, time
bs.run(CHAIN)
if os.fork() == 0:
    os.setsid(); print(os.getpid()); time.sleep(1000)
bs.run(ENDLESS)"""


@pytest.mark.parametrize(
    ("code", "processes"),
    [("bs.run(ENDLESS)", 3), (LONG_SOLVE, 1), ("s = bs.Simulation(CHAIN); s.advance(); input()", 3), (FORKED, 4)],
)
def test_no_process_outlives_a_killed_python(code, processes):
    with script(code, stdin=subprocess.PIPE) as python, contextlib.ExitStack() as cleanup:
        forked = {int(python.stdout.readline())} if code == FORKED else set()
        for pid in forked:
            cleanup.callback(os.kill, pid, signal.SIGKILL)
        until(lambda: is_under_way(python, processes))
        ours = set(descendants(python.pid)) - forked
        python.kill()
        until(lambda: not any(map(is_alive, ours)))


def test_calls_share_one_child_which_is_started_again_if_it_or_its_server_dies():
    with script("while True: input(); print(bs.run(CHAIN)['b1.u'][-1])", stdin=subprocess.PIPE) as python:

        def call():
            print(file=python.stdin, flush=True)
            assert float(python.stdout.readline()) == last_of_b1(2)
            [engine] = children(python.pid)
            [server] = children(engine)
            return engine, server

        engine, server = call()
        assert call() == (engine, server)
        [spare] = until(lambda: [pid for pid in children(server) if name_of(pid) == "bs-spare"])
        os.kill(spare, signal.SIGKILL)
        until(lambda: not is_alive(spare))
        assert call() == (engine, server)
        left = children(server)
        os.kill(server, signal.SIGKILL)
        until(lambda: not any(map(is_alive, left)))
        until(lambda: not is_alive(server))
        assert call()[0] == engine
        os.kill(engine, signal.SIGKILL)
        assert call()[0] != engine


def test_a_child_that_dies_in_mid_work_fails_that_call_alone():
    code = "try: bs.run(ENDLESS)\nexcept bs.RunError as error: print(error.cause, len(bs.run(CHAIN)))"
    with script(code) as python:
        until(lambda: is_under_way(python, 3))
        os.kill(*children(python.pid), signal.SIGKILL)
        assert python.stdout.read() == "bs-client ended in mid-work, with status -9 22\n"


def test_threads_and_processes_get_the_numbers_of_one_call_after_another():
    stiffnesses = list(range(1, 13))
    expected = list(map(last_of_b1, stiffnesses))
    with concurrent.futures.ThreadPoolExecutor(4) as threads:
        assert list(threads.map(last_of_b1, stiffnesses)) == expected
    with bs.Simulation(CHAIN) as simulation:
        for method in ("fork", "spawn"):
            with multiprocessing.get_context(method).Pool(2) as pool:
                assert pool.map(last_of_b1, stiffnesses) == expected
        assert simulation.advance_to(10.1)["b1.u"] == expected[1]


def test_notes_are_warnings_at_the_callers_line():
    with pytest.warns(bs.Note) as caught:
        result = bs.run(CHAIN, step="auto")
    assert [str(warning.message) for warning in caught] == [note for note in result.notes if "worker" not in note]
    assert {warning.filename for warning in caught} == {__file__}
    assert f"note: {caught[0].message}\n" in client("run", saved(CHAIN), "--step", "auto").stderr
    with warnings.catch_warnings(), pytest.raises(bs.Note):
        warnings.simplefilter("error")
        bs.run(CHAIN, step="auto")
    assert len(bs.run(CHAIN)) == 22


def test_a_result_shows_as_a_table_whose_text_stays_text():
    model = CHAIN | {"parameters": {"k": 2, "label": "x"}}
    result = bs.sweep(model, vary={"label": ["<script>", "b"]}, columns=["b1.u"], keep=["last"])
    assert "<td>&lt;script&gt;</td>" in result._repr_html_()
    assert repr(result).splitlines()[1].split() == ["<script>", f"{last_of_b1(2):.6g}"]
    assert len(repr(bs.run(CHAIN, every=0.05)).splitlines()) == 13


def test_a_plot_shows_as_a_picture_and_is_the_command_lines():
    result = bs.run(CHAIN, out="rows.csv")
    client("plot", "rows.csv", "--x", "b1.u", "--columns", "b2.u", "--title", "Three masses", "--out", "theirs.png")
    assert result.plot(x="b1.u", columns=["b2.u"])._repr_png_() == Path("theirs.png").read_bytes()
    assert "Three masses" in result.plot("a.svg", size=(600, 400))._repr_svg_()
    assert Path("a.svg").exists()
    assert "sweep" in bs.sweep(CHAIN, vary={"k": [1, 2]}).plot("b.svg")._repr_svg_()


@pytest.mark.filterwarnings("ignore::bodyspring.Note")
def test_a_server_with_host_options_ends_with_its_run():
    result = bs.run(CHAIN, listen="127.0.0.1:0", key_file="lab.key", timeout=5)
    assert result["b1.u"][-1] == last_of_b1(2)
    with pytest.raises(bs.Error, match="cannot reach"):
        bs.status(server=result.notes[0].split()[-1], key_file="lab.key")
