"""Bad input names its key, a failure keeps its rows, and neither spoils the next call."""

import math
import pickle
import re
from pathlib import Path

import bodyspring as bs
import numpy as np
import pytest
from support import CHAIN, client, saved


def chain(**keys):
    return CHAIN | {"chain": [CHAIN["chain"][0] | keys]}


def shaken(**record):
    return CHAIN | {"ground": {"acceleration": {"dt": 0.1, "unit": "g"} | record}}


CYCLE = {}
CYCLE["time"] = CYCLE
NAMES = {"name": ["a", "c"]}


@pytest.mark.parametrize(
    ("model", "place", "words"),
    [
        (CHAIN | {"gravty": 1}, "model['gravty']", "gravity"),
        (chain(mass=np.array([1, math.nan, 3])), "model['chain'][0]['mass'][1]", "NaN"),
        (chain(mass=[1, 2, math.inf]), "model['chain'][0]['mass'][2]", "inf"),
        (chain(mass=np.ones(2)), "model['chain'][0]['mass']", "3"),
        (chain(mass=np.ones((3, 2))), "model['chain'][0]['mass']", "mass"),
        (chain(mass=np.ones(0)), "model['chain'][0]['mass']", "mass"),
        (chain(mass=np.ma.masked_equal([1, 0, 3], 0)), "model['chain'][0]['mass'][1]", "mass"),
        (chain(mass=np.ones(3) * 1j), "model['chain'][0]['mass']", "complex"),
        (chain(mass={1, 2, 3}), "model['chain'][0]['mass']", "set"),
        (chain(u0=math.sin), "model['chain'][0]['u0']", "expression"),
        (chain(mass={"$array": {"shape": [9]}}), "model['chain'][0]['mass']", "unknown key"),
        (CYCLE, "model['time']", "nested"),
        (shaken(values=np.ones((5, 2))), "model['ground']['acceleration']['values']", "flat"),
        (shaken(values=[1, math.nan]), "model['ground']['acceleration']['values'][1]", "NaN"),
        (shaken(values=[1, None]), "model['ground']['acceleration']['values'][1]", "no number"),
        (shaken(values=[1, 2], time=[0, 1]), "model['ground']['acceleration']['time']", '"times"'),
        (CHAIN | {"ground": {"acceleration": np.ones(5)}}, "model['ground']['acceleration']", '"values"'),
        (CHAIN | {"body": NAMES}, "model['body']", "body_table"),
        (shaken(values=[1]), "model['ground']['acceleration']", "two samples"),
        (shaken(value=[1, 2]), "model['ground']['acceleration']", '"values"'),
        (shaken(values=[1, 2], unit="furlong"), "model['ground']['acceleration']", "furlong"),
        (shaken(values=[1, 2], times=[1, 0]), "model['ground']['acceleration']", "rise"),
        (CHAIN | {"body_table": NAMES | {"mass": [1]}}, "model['body_table']['mass']", "same length"),
        (CHAIN | {"body_table": NAMES | {"mass": [1, -1]}}, "model['body_table'], row 1", "mass"),
        (CHAIN | {"body_table": NAMES | {"mas": [1, 1]}}, "model['body_table']", "mass"),
        (CHAIN | {"body_table": {}}, "model['body_table']", "no rows"),
    ],
)
def test_a_bad_value_is_named_by_its_key(model, place, words):
    with pytest.raises(bs.ModelError, match=re.escape(words)) as raised:
        bs.run(model)
    assert raised.value.place.startswith(place)
    assert str(raised.value) == f"{raised.value.place}: {raised.value.cause}\n  help: {raised.value.cure}"
    assert len(bs.run(CHAIN)) == 22


@pytest.mark.parametrize(
    ("function", "keywords", "words"),
    [
        (bs.run, {"stpo": 1}, 'did you mean "stop"'),
        (bs.run, {"help": True}, "no keyword"),
        (bs.run, {"stop": math.nan}, "stop: NaN"),
        (bs.run, {"stop": [1, 2]}, "stop: there is a list"),
        (bs.run, {"stop": True}, "no switch"),
        (bs.run, {"trace": "no"}, "True or False"),
        (bs.run, {"method": "verlett"}, "verlet"),
        (bs.run, {"set": {"kk": 1}}, 'did you mean "k"'),
        (bs.run, {"set": {"k": [1, 2]}}, "set['k']"),
        (bs.run, {"columns": []}, "empty"),
        (bs.run, {"hosts": ["a"]}, "launcher"),
        (bs.sweep, {"vary": {"k": ["1,5"]}}, "comma"),
        (bs.sweep, {"vary": {"k": np.ones((2, 2))}}, "vary['k']"),
        (bs.sweep, {"cases": {"z": [1]}}, "parameter"),
        (bs.sweep, {}, "--vary"),
        (bs.Simulation, {"plot": "a.png"}, "no keyword"),
    ],
)
def test_a_bad_keyword(function, keywords, words):
    with pytest.raises(bs.ModelError, match=re.escape(words)):
        function(CHAIN, **keywords)


@pytest.mark.parametrize(
    ("records", "keywords", "words"),
    [
        (np.ones((9, 2)), {"dt": 0.1, "unit": "g"}, "two columns apart"),
        ({"values": [0, 1], "dt": 0.1, "unit": "g"}, {"unit": "gal"}, "keyword unit disagree"),
        ({"values": [0, 1], "dt": 0.1, "unit": "g"}, {"dt": 0.2}, "keyword dt disagree"),
    ],
)
def test_a_spectrum_guesses_nothing(records, keywords, words):
    with pytest.raises(bs.ModelError, match=words):
        bs.spectrum(records, damping=0.05, periods=1, **keywords)


def test_a_blank_case_keeps_its_row_and_a_label_its_digits():
    with pytest.warns(bs.Note, match="k has no value"):
        result = bs.sweep(CHAIN, cases={"k": [1, None, 3]})
    np.testing.assert_array_equal(result["k"], [1, math.nan, 3])
    result = bs.sweep(CHAIN | {"parameters": {"k": 1, "site": "a"}}, vary={"site": ["090", "90"], "seed": [2**60 + 1]})
    assert [*result["site"], int(result["seed"][0])] == ["090", "90", 2**60 + 1]


def test_a_file_gets_the_command_lines_message():
    message = client("run", saved(CHAIN), "--step", 2, "--every", 2, status=2).stderr
    with pytest.raises(bs.Error) as raised:
        bs.run("model.json", step=2, every=2)
    assert f"error: {raised.value}\n" == message
    assert pickle.loads(pickle.dumps(raised.value)).cure == raised.value.cure != ""


def test_a_failed_run_keeps_its_rows():
    model = CHAIN | {"force": [{"on": "b1", "value": "sqrt(3.01 - t)"}]}
    done = client("run", saved(model), status=1)
    with pytest.raises(bs.RunError) as raised, pytest.warns(bs.Note, match="too long"):
        bs.run(model)
    assert done.stderr.endswith(f"error: {raised.value}\n")
    assert raised.value.result["t"][-1] == 3


def test_a_failed_case_is_a_warning_beside_good_ones():
    with pytest.warns(bs.Note, match="1 of 2 cases failed"):
        result = bs.sweep(CHAIN, vary={"k": [1, 1e6]})
    assert list(np.isnan(result["b1.u.peak"])) == [False, True]
    assert "unstable" in result["error"][1]


def test_a_report_is_not_drawn_from_a_model_that_has_changed():
    modes = bs.modes(saved(CHAIN))
    Path("old.png").write_text("an earlier picture")
    saved(chain(mass=7))
    with pytest.raises(bs.ModelError, match="no longer"):
        modes.plot("old.png")
    assert Path("old.png").read_text() == "an earlier picture"
