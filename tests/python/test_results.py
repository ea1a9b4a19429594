"""Each function gives the command line's bits, from a file or from a dict."""

import json
import os
import pickle
from pathlib import Path

import bodyspring as bs
import numpy as np
import pandas
import pytest
from support import CHAIN, ROOT, assert_same, client, saved

pytestmark = pytest.mark.filterwarnings("ignore::bodyspring.Note")

QUAKE = np.sin(np.arange(300) ** 1.3 / 9) / 3


def test_a_run_has_the_rows_the_summary_the_last_state_and_the_picture():
    options = ["--set", "k=3", "--stop", 7.05, "--seed", 4, "--columns", "b*.v,b1-b2.force", "--workers", 2]
    files = ["--summary", "summary.json", "--final", "final.csv", "--plot", "theirs.png"]
    rows = client("run", saved(CHAIN), *options, *files).stdout
    for model in ("model.json", Path("model.json"), CHAIN):
        keywords = {"set": {"k": 3}, "stop": 7.05, "seed": 4.0, "columns": ["b*.v", "b1-b2.force"], "workers": 2}
        result = bs.run(model, **keywords, plot="ours.png", out="ours.csv")
        assert_same(result, rows)
        assert_same(result.final, Path("final.csv").read_text())
        assert result.summary == json.loads(Path("summary.json").read_text())
        assert result.summary["b1.v"]["last"] == result["b1.v"][-1]
        assert Path("ours.csv").read_text() == rows
        assert Path("ours.png").read_bytes() == Path("theirs.png").read_bytes()


@pytest.mark.parametrize(
    ("function", "keywords", "words"),
    [
        (bs.modes, {"count": 2}, "--count 2"),
        (bs.modes, {"damped": True}, "--damped"),
        (bs.settle, {"set": {"k": 5}}, "--set k=5"),
        (bs.response, {"force": "b1", "frequencies": np.array([0.1, 1 / 3])}, f"--force b1 --frequencies 0.1,{1 / 3}"),
        (bs.response, {"motion": None, "ground": True, "frequencies": "0.1:1:0.1"}, "--ground --frequencies 0.1:1:0.1"),
        (bs.pushover, {"control": "b3", "to": (0.5, -1), "steps": 4}, "--control b3 --to 0.5,-1 --steps 4"),
        (bs.sweep, {"vary": {"k": np.arange(1, 4), "seed": range(2)}}, "--vary k=1,2,3 --vary seed=0,1"),
        (
            bs.sweep,
            {"vary": {"k": [1, 2], "seed": "1:5:1"}, "average": "seed", "statistics": ["p84"], "keep": ["mean"]},
            "--vary k=1,2 --vary seed=1:5:1 --average seed --statistics p84 --keep mean",
        ),
    ],
)
def test_a_report_or_a_sweep(function, keywords, words):
    model = CHAIN | {"output": {"columns": ["b*.u"]}}
    assert_same(function(model, **keywords), client(function.__name__, saved(model), *words.split()).stdout)


def test_shapes_springs_and_bands():
    client("modes", saved(CHAIN), "--shapes", "shapes.csv", "--plot", "modes.svg")
    modes = bs.modes(CHAIN)
    assert_same(modes.shapes, Path("shapes.csv").read_text())
    assert modes.plot("ours.svg").data == Path("modes.svg").read_bytes()
    client("settle", "model.json", "--springs", "springs.csv")
    assert_same(bs.settle(CHAIN).springs, Path("springs.csv").read_text())
    theirs = client("bands", ROOT / "examples/honeycomb.toml", "--path", "0,0;0.5,0", "--points", 3).stdout
    assert_same(bs.bands(bs.example("honeycomb"), path=np.array([[0, 0], [0.5, 0]]), points=3), theirs)


def test_every_built_in_example_is_the_same_model_as_a_dict():
    assert len(bs.example()) == len(list(ROOT.glob("examples/*.toml")))
    for name in bs.example():
        ours, theirs = bs.check(bs.example(name)), bs.check(ROOT / "examples" / f"{name}.toml")
        assert list(ours["value"]) == list(theirs["value"])


def test_a_record_from_an_array_is_the_one_from_a_file():
    np.savetxt("quake.txt", QUAKE, fmt="%.17g")
    stated = {"dt": 0.02, "unit": "g", "scale_to": {"peak": 2}}

    def shaken(record):
        return CHAIN | {"time": {"step": 0.01}, "ground": {"acceleration": record | stated}}

    rows = client("run", saved(shaken({"file": "quake.txt"}))).stdout
    for values in (QUAKE, QUAKE.tolist(), pandas.Series(QUAKE), QUAKE.astype(">f8"), np.repeat(QUAKE, 2)[::2]):
        assert_same(bs.run(shaken({"values": values})), rows)
    assert_same(bs.run(shaken({"values": QUAKE, "times": np.arange(300) / 50})), rows)

    theirs = client(
        "spectrum", "quake.txt", "--dt", 0.02, "--unit", "g", "--damping", 0.05, "--periods", "0.5,1"
    ).stdout
    wanted = {"damping": 0.05, "periods": [0.5, 1]}
    assert_same(bs.spectrum({"values": QUAKE, "dt": 0.02, "unit": "g"}, **wanted), theirs)
    assert_same(bs.spectrum(QUAKE, dt=0.02, unit="g", **wanted), theirs)
    suite = bs.spectrum(["quake.txt", {"values": 2 * QUAKE}], dt=0.02, unit="g", **wanted)
    assert list(suite["record"]) == ["quake.txt"] * 2 + ["records[1]"] * 2
    assert list(suite["sd"][2:]) == list(2 * suite["sd"][:2])


def test_a_record_that_has_changed_is_read_again():
    def peak(samples):
        Path("quake.txt").write_text(samples)
        os.utime("quake.txt", (0, 0))
        return bs.spectrum("quake.txt", dt=0.02, unit="m/s2", damping=0.05, periods=0)["psa"][0]

    assert [peak("0\n1\n0\n"), peak("0\n2\n0\n"), peak("0\n1\n0\n")] == [1, 2, 1]


def test_tables_from_dicts_and_dataframes_are_those_from_files():
    Path("bodies.csv").write_text("name,mass,u0,fixed\n007,1,0.1,\n2,2.5,,\nwall,,,true\n")
    Path("springs.csv").write_text('from,to,k\n007,2,"max(k,1)"\n2,wall,-k + 5\n')
    Path("cases.csv").write_text("k,seed\n1.5,1\n2.5,2\n")
    model = {"parameters": {"k": 2}, "time": {"step": 0.1, "stop": 2}}
    saved(model | {"body_table": "bodies.csv", "spring_table": "springs.csv"})
    frames = {
        "body_table": pandas.read_csv("bodies.csv", index_col="name"),
        "spring_table": pandas.read_csv("springs.csv", dtype=str),
    }
    dicts = {
        "body_table": {"name": ["007", 2, "wall"], "mass": [1, 2.5, None], "u0": [0.1, None, None]}
        | {"fixed": np.array([False, False, True])},
        "spring_table": {"from": np.array(["007", "2"]), "to": [2, "wall"], "k": ["max(k,1)", "-k + 5"]},
    }
    by_row = dicts | {"spring_table": frames["spring_table"].to_dict("records")}
    rows, swept = client("run", "model.json").stdout, client("sweep", "model.json", "--cases", "cases.csv").stdout
    for tables, cases in [
        (frames, pandas.read_csv("cases.csv")),
        (dicts, {"k": [1.5, 2.5], "seed": [1, 2]}),
        (by_row, [{"k": 1.5, "seed": 1}, {"seed": 2, "k": 2.5}]),
    ]:
        assert_same(bs.run(model | tables), rows)
        assert_same(bs.sweep(model | tables, cases=cases), swept)


def test_points_are_pairs_or_a_table():
    def curved(points):
        return CHAIN | {"chain": [{"name": "b", "count": 3, "mass": 1, "u0": 1, "law": "curve", "points": points}]}

    pairs = [[-2, -3], [0, 0], [0.5, 1], [2, 1.5]]
    rows = client("run", saved(curved(pairs))).stdout
    assert_same(bs.run(curved(np.array(pairs))), rows)
    assert_same(bs.run(curved(pandas.DataFrame(pairs, columns=["d", "force"]))), rows)
    springs = pandas.DataFrame({"from": ["ground"], "to": ["b2"], "law": ["curve"], "points": [pairs]})
    entries = {"spring": [{"from": "ground", "to": "b2", "law": "curve", "points": pairs}]}
    assert_same(bs.run(CHAIN | {"spring_table": springs}), client("run", saved(CHAIN | entries)).stdout)


def test_a_run_resumes_from_the_command_lines_checkpoint():
    whole = client("run", saved(CHAIN)).stdout
    client("run", "model.json", "--stop", 4, "--out", "rows.csv", "--checkpoint", "run.ckpt")
    assert bs.run(CHAIN, resume="run.ckpt", out="rows.csv")["t"][0] == 4.5
    assert Path("rows.csv").read_text() == whole


def test_a_result_goes_to_pandas_and_through_pickle():
    result = bs.sweep(CHAIN, vary={"k": [1, 2]})
    frame = pickle.loads(pickle.dumps(result)).to_pandas()
    assert list(frame.columns) == result.columns
    assert list(frame["k"]) == list(np.array(result)[:, 0]) == [1, 2]
    assert list(frame["error"]) == ["", ""]
    assert pickle.loads(pickle.dumps(bs.run(CHAIN))).summary["steps"] == 202
