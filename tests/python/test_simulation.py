"""Time and inputs driven from Python, with the same bits through splits, recoveries, moves and checkpoints."""

import math
import os
import signal

import bodyspring as bs
import pytest
from support import CHAIN, PROGRAMS, assert_same, client, saved, started, until

DRIVEN = {
    "time": {"step": 0.01},
    "output": {"every": 0.05, "columns": ["b*.u", "b4.a", "energy.input"]},
    "chain": [{"name": "b", "count": 8, "mass": 1, "k": 30, "c": 0.2}],
    "body": [{"name": "b1", "motion": {"input": "hand"}}, {"name": "b8", "acceleration": {"input": "push"}}],
    "force": [{"count": 2, "on": "b{i + 3}", "value": {"input": "push", "scale": "i"}}],
    "ground": {"acceleration": {"input": "quake"}},
}


def drive(simulation, turns, between=lambda turn: None):
    rows = []
    for turn in turns:
        simulation.set(["hand", "push", "quake"][turn % 3], math.sin(turn))
        between(turn)
        rows.append(simulation.advance(0.01 * (1 + turn % 7)))
    return rows


@pytest.fixture(scope="module")
def undisturbed():
    with bs.Simulation(DRIVEN) as simulation:
        return drive(simulation, range(40))


def test_it_has_the_rows_of_a_run_and_goes_on_past_the_stop():
    with bs.Simulation(CHAIN) as simulation:
        assert simulation.advance(0)["t"] == 0
        assert [simulation.advance()["t"], simulation.advance(0.3)["t"], simulation.time] == [0.05, 0.35, 0.35]
        row = simulation.advance_to(19.99)
        assert simulation.look()["u"].tolist() == [row[f"b{n}.u"] for n in (1, 2, 3)]
    assert_same(simulation.result, client("run", saved(CHAIN), "--stop", 20).stdout)
    with pytest.raises(bs.RunError, match="closed"):
        simulation.advance()


def test_rows_that_start_late_still_give_the_present_one():
    with bs.Simulation(CHAIN | {"output": {"start": 20, "every": 1, "columns": ["b1.u"]}}) as simulation:
        assert [simulation.time, simulation.advance(1)["t"], simulation.advance(20)["t"]] == [0, 1, 21]
        assert simulation.result["t"].tolist() == [20, 21]


def test_a_value_that_is_replaced_before_a_step_leaves_no_trace(undisturbed):
    with bs.Simulation(DRIVEN, workers="per-body") as simulation:

        def dither(turn):
            held = simulation.inputs["push"]
            simulation.set("push", 1e9)
            simulation.look()
            simulation.advance(0)
            simulation.set("push", held)

        assert drive(simulation, range(40), dither) == undisturbed


@pytest.mark.parametrize("turn", [0, 1, 13, 14, 15])
def test_a_checkpoint_keeps_the_inputs(undisturbed, turn):
    with bs.Simulation(DRIVEN) as simulation:
        drive(simulation, range(turn + 1), lambda now: now == turn and simulation.checkpoint("run.ckpt"))
        inputs = simulation.inputs
    with bs.Simulation(DRIVEN, resume="run.ckpt", workers=3) as resumed:
        assert resumed.inputs == inputs
        assert resumed.time == (undisturbed[turn - 1]["t"] if turn else 0)
        assert [resumed.advance(0.01 * (1 + turn % 7)), *drive(resumed, range(turn + 1, 40))] == undisturbed[turn:]


@pytest.mark.filterwarnings("ignore::bodyspring.Note")
def test_recoveries_and_moves_keep_the_inputs(undisturbed):
    with started(PROGRAMS / "bs-server", "--listen", "127.0.0.1:0") as server:
        at = {"server": server.stdout.readline().split()[-1]}
        with started(PROGRAMS / "bs-worker", "--join", at["server"], "--name", "spare"):
            until(lambda: len(bs.status(**at)["hosts"]) == 2)
            with bs.Simulation(DRIVEN, workers=3, **at) as simulation:

                def disturb(turn):
                    if turn % 5 == 4:
                        worker = bs.status(**at)["runs"][0]["workers"][turn % 3]
                        if turn % 2:
                            bs.move(worker["id"], "local" if worker["host"] == "spare" else "spare", **at)
                        else:
                            os.kill(worker["pid"], signal.SIGKILL)
                    if turn == 39:
                        bs.drain("spare", **at)

                assert drive(simulation, range(40), disturb) == undisturbed
                assert bs.status(**at)["runs"][0]["recoveries"] == 4


def test_what_is_refused_changes_nothing(undisturbed):
    with bs.Simulation(DRIVEN) as simulation:

        def blunder(turn):
            for attempt, words in [
                (lambda: simulation.set("psuh", 1), 'did you mean "push"'),
                (lambda: simulation.set("push", math.nan), '"push" cannot be NaN'),
                (lambda: simulation.set("push", "2"), "real number"),
                (lambda: simulation.set("push", [1, 2]), "real number"),
                (lambda: simulation.advance(0.015), "whole number of steps"),
                (lambda: simulation.advance(-1), "advance by"),
                (lambda: simulation.advance(math.nan), "advance by"),
                (lambda: simulation.advance(1e300), "limit"),
                (lambda: simulation.advance_to(-1), "later time"),
            ]:
                with pytest.raises(bs.ModelError, match=words):
                    attempt()

        assert drive(simulation, range(3), blunder) == undisturbed[:3]


def test_stop_when_ends_it():
    model = {
        "time": {"step": 0.01, "stop_when": "[b.v] > 0.995"},
        "output": {"columns": ["b.v"]},
        "body": [{"name": "b", "mass": 1}],
        "force": [{"on": "b", "value": {"input": "push"}}],
    }
    with bs.Simulation(model) as simulation:
        simulation.advance(1)
        assert simulation.stopped_at is None
        simulation.set("push", 2)
        assert simulation.advance(5) == pytest.approx({"t": 1.5, "b.v": 1})
        assert simulation.stopped_at == 1.5
        with pytest.raises(bs.RunError, match="stop_when"):
            simulation.advance()


def test_a_run_says_that_nothing_sets_its_inputs():
    with pytest.warns(bs.Note, match="nothing sets the inputs"):
        assert not bs.run(DRIVEN, stop=1)["b4.u"].any()
