//! `run --frames`: other programs read them, and they are the same however the run went.

mod common;

use std::collections::BTreeMap;
use std::fs;

use common::{CLIENT, Scratch, Signal, assert_same, has_python, until};

const FORMATS: [&str; 3] = ["npy", "pvd", "xyz"];

/// A standing wave, u = cos(q i) cos(w t) with w = 2 sin(q/2), on a torus of 8 by 3 bodies.
const WAVE: &str = r#"time = { step = 0.001, stop = 2.2 }
    output = { start = 1, every = 0.1 }
    grid = [{ name = "g", count = [8, 3], mass = 1, k = 1, periodic = true, u0 = "cos(2*pi*i/8)" }]"#;

/// The second body flies off, and its spring breaks at t = pi/6. The third has none.
const SNAP: &str = r#"title = "<b> & \"Δt\" ]]>"
    dimensions = 2
    time = { step = 0.001, stop = 1 }
    body = [
        { name = "Höhe 1", fixed = true, at = [0, 1] },
        { name = "007", mass = 1, at = [2, 1], v0 = [1, 0] },
        { name = "1e5", mass = 1, at = [3, 4], v0 = [0, 2] },
        { name = "Höhe_1", mass = 1, at = [0, 0] },
    ]
    spring = [{ from = "Höhe 1", to = "Höhe_1", k = 1 }, { from = "Höhe 1", to = "007", k = 1, break = 0.5 }]"#;

/// Its springs break one after another, in a bath.
const SHEET: &str = r#"dimensions = 2
    time = { step = 0.05, stop = 6 }
    output = { every = 0.15, columns = ["n1_1.ux", "energy.total"] }
    [[lattice]]
    name = "n"
    cell = [[1, 0], [0.5, "sqrt(3)/2"]]
    count = [5, 4]
    periodic = true
    within = 1.01
    mass = 1
    k = 4
    break = 0.25
    friction = 0.5
    temperature = 0.1"#;

fn words(text: &str) -> Vec<&str> {
    text.split_whitespace().collect()
}

#[track_caller]
fn python(scratch: &Scratch, program: &str) {
    scratch.start("python3", &["-c", program]).finish().expect(0);
}

/// The files `a.*` and those in `a_frames`, by name.
fn written(scratch: &Scratch) -> BTreeMap<String, Vec<u8>> {
    let names = |folder: &'static str| {
        let entries = fs::read_dir(scratch.path(folder)).into_iter().flatten().flatten();
        entries.map(move |entry| format!("{folder}{}", entry.file_name().display()))
    };
    let names = names("").filter(|name| name.starts_with("a.")).chain(names("a_frames/"));
    names.map(|name| (name.clone(), scratch.bytes(&name))).collect()
}

/// What a plain run on one worker writes.
fn unbroken(model: &str, options: &str) -> BTreeMap<String, Vec<u8>> {
    let scratch = Scratch::new();
    scratch.run(model, &words(&format!("{options} --workers 1")));
    written(&scratch)
}

#[track_caller]
fn assert_written(scratch: &Scratch, expected: &BTreeMap<String, Vec<u8>>) {
    let got = written(scratch);
    assert_eq!(Vec::from_iter(got.keys()), Vec::from_iter(expected.keys()));
    expected.iter().for_each(|(name, bytes)| assert!(got[name] == *bytes, "{name} differs"));
}

#[test]
fn numpy_finds_a_standing_wave_from_the_start() {
    if !has_python("numpy") {
        return;
    }
    let scratch = Scratch::new();
    scratch.run(WAVE, &words("--frames wave.npy --frames-every 1/2 --workers 2"));
    scratch.run(WAVE, &words("--frames as_rows.npy --workers 1"));
    scratch.run(SNAP, &words("--frames snap.npy --frames-every 0.5 --final last.npy --workers 1"));
    python(
        &scratch,
        r#"
import numpy as np
t, shape, w = np.arange(5) / 2, np.tile(np.cos(np.pi / 4 * np.arange(1, 9)), 3), 2 * np.sin(np.pi / 8)
exact = np.stack([np.outer(np.cos(w * t), shape), np.outer(-w * np.sin(w * t), shape)], axis=2)
np.testing.assert_allclose(np.load("wave.npy"), exact, atol=1e-6, rtol=0, strict=True)
np.testing.assert_array_equal(np.load("as_rows.npy", mmap_mode="r")[::5], np.load("wave.npy"))
assert np.load("snap.npy")[0].tolist() == [[0, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 2], [0, 0, 0, 0]]
np.testing.assert_array_equal(np.load("snap.npy")[2], np.load("last.npy"))
"#,
    );
}

#[test]
fn meshio_finds_the_motion_the_crack_and_no_line_across_a_period() {
    if !has_python("meshio") {
        return;
    }
    let scratch = Scratch::new();
    for (model, name) in [(SNAP, "snap & <co>"), (WAVE, "wave"), (SHEET, "sheet")] {
        for format in ["pvd", "npy"] {
            let options = words("--frames-every 0.5 --workers 1 --final last.vtu --frames");
            scratch.run(model, &[&options[..], &[&format!("{name}.{format}")]].concat());
        }
    }
    python(
        &scratch,
        r#"
from xml.etree import ElementTree
import meshio
import numpy as np

def read(name):
    sets = ElementTree.parse(name + ".pvd").findall("Collection/DataSet")
    frames, states = [meshio.read(it.get("file")) for it in sets], np.load(name + ".npy")
    assert [float(it.get("timestep")) for it in sets] == [n / 2 for n in range(len(states))]
    for frame, state in zip(frames, states):
        axes = state.shape[1] // 2
        got = [frame.point_data[key][:, :axes] for key in ("displacement", "velocity")]
        np.testing.assert_array_equal(np.hstack(got), state)
    return frames

def lengths(frame):
    return np.linalg.norm(np.diff(frame.points[frame.cells_dict["line"]], axis=1)[:, 0], axis=1)

snap, wave, sheet = read("snap & <co>"), read("wave"), read("sheet")
assert snap[2].points.tolist() == [[0, 1, 0], [2, 1, 0], [3, 4, 0], [0, 0, 0]]
assert {kind: cells.tolist() for kind, cells in snap[2].cells_dict.items()} == {"line": [[0, 3], [0, 1]], "vertex": [[2]]}
assert [frame.cell_data_dict["broken"]["line"].tolist() for frame in snap] == [[0, 0], [0, 0], [0, 1]]
first = ElementTree.parse("snap & <co>_frames/frame000000.vtu").getroot()
assert first.get("title") == '<b> & "\u0394t" ]]>'
assert [name.text for name in first.iter("Name")] == ["H\u00f6he 1", "007", "1e5", "H\u00f6he_1"]
assert {array.get("format") for array in first.iter("DataArray")} == {"binary"}

assert wave[0].points.tolist() == [[x, y, 0] for y in range(3) for x in range(8)] and not wave[0].cell_data
np.testing.assert_allclose(lengths(wave[0]), np.ones(7 * 3 + 8 * 2))
np.testing.assert_allclose(lengths(sheet[0]), np.ones(4 * 4 + 5 * 3 + 4 * 3))
cracks = [frame.cell_data["broken"][0] for frame in (sheet[0], sheet[-1], meshio.read("last.vtu"))]
assert not cracks[0].any() and cracks[1].any() and cracks[1].tolist() == cracks[2].tolist()
"#,
    );
}

#[test]
fn angles_and_obstacles_are_no_lines() {
    let model = "dimensions = 2
        chain = [{ name = 'b', count = 4, spacing = 1, mass = 1, k = 1, bending = 1, left = 'free', right = 'free' }]
        obstacle = [{ on = 'b*', point = [0, -1], normal = [0, 1], k = 1 }]";
    let scratch = Scratch::new();
    scratch.run(model, &words("--step 0.1 --stop 0.1 --frames a.pvd"));
    assert!(scratch.read("a_frames/frame000001.vtu").contains(r#"NumberOfPoints="4" NumberOfCells="3""#));
}

#[test]
fn the_parts_of_a_model_in_one_dimension_lie_side_by_side() {
    let model = "chain = [{ name = 'b', count = 2, mass = 1, k = 1 }]
        mesh = [{ name = 'm', file = 'drum.obj', mass = 1, k = 1 }]
        body = [{ name = 'loose', mass = 1, u0 = 0.25 }]";
    let scratch = Scratch::new();
    scratch.write("drum.obj", "v -1 0 0\nv 2 0 0\nv 0 5 0\nf 1 2 3\n");
    scratch.run(model, &words("--step 0.1 --stop 0.1 --frames a.xyz --frames-every 1"));
    let places =
        Vec::from_iter(scratch.read("a.xyz").lines().skip(2).map(|line| words(line)[1..3].join(" ")));
    assert_eq!(places, ["0 0", "1 0", "2 0", "5 0", "3 5", "6.25 0"]);
}

#[test]
fn ase_finds_the_places_the_names_and_the_cell() {
    if !has_python("ase") {
        return;
    }
    let scratch = Scratch::new();
    let strip = SHEET.replace("periodic = true", "periodic = [false, true]");
    let block = "dimensions = 3\ntime = { step = 0.1, stop = 1 }
        grid = [{ name = 'g', count = [3, 4, 5], spacing = 2, mass = 1, k = 1, periodic = true }]";
    for (model, name) in
        [(SNAP, "snap"), (SHEET, "sheet"), (&strip, "strip"), (block, "block"), (WAVE, "wave")]
    {
        scratch.run(model, &words(&format!("--frames {name}.xyz --frames-every 0.5 --workers 1")));
    }
    scratch.run(SNAP, &words("--frames snap.npy --frames-every 0.5 --workers 1"));
    python(
        &scratch,
        r#"
import ase.io
import numpy as np
snap = ase.io.read("snap.xyz", ":")
assert [frame.info["Time"] for frame in snap] == [0, 0.5, 1] and not snap[0].pbc.any()
for frame, state in zip(snap, np.load("snap.npy"), strict=True):
    np.testing.assert_array_equal(np.hstack([frame.arrays[key][:, :2] for key in ("disp", "velo")]), state)
    np.testing.assert_array_equal(frame.positions[:, :2], state[:, :2] + [[0, 1], [2, 1], [3, 4], [0, 0]])
    assert frame.arrays["name"].tolist() == ["H\u00f6he-1", "007", "1e5", "H\u00f6he_1"]
assert [frame.arrays["broken"].tolist() for frame in snap] == [[0, 0, 0, 0], [0, 0, 0, 0], [1, 1, 0, 0]]

sheet, strip, block, wave = (ase.io.read(name + ".xyz", 0) for name in ("sheet", "strip", "block", "wave"))
np.testing.assert_allclose(sheet.cell[:2], [[5, 0, 0], [2, 2 * 3**0.5, 0]])
np.testing.assert_allclose(strip.cell[1], sheet.cell[1])
np.testing.assert_array_equal(block.cell, np.diag([6, 8, 10]))
for frame, periodic, spacing, neighbours in [
    (sheet, [1, 1, 0], 1, 20 * 6), (strip, [0, 1, 0], 1, 20 * 6 - 4 * 4), (block, [1, 1, 1], 2, 60 * 6)
]:
    assert frame.pbc.tolist() == periodic and frame.cell.volume > 1
    assert np.isclose(frame.get_all_distances(mic=True), spacing).sum() == neighbours
assert wave.cell[:2].tolist() == [[8, 0, 0], [0, 3, 0]] and wave.pbc.tolist() == [1, 1, 0]
"#,
    );
}

#[test]
fn they_change_no_row_and_are_the_same_on_any_split() {
    let options = "--out a.csv --final a.vtu";
    let plain = unbroken(SHEET, options);
    for (format, workers) in FORMATS.into_iter().zip(["3", "per-body", "2 --animate film.gif"]) {
        let options = format!("{options} --frames a.{format} --frames-every 0.35");
        let (scratch, expected) = (Scratch::new(), unbroken(SHEET, &options));
        assert!(plain.iter().all(|(name, bytes)| expected[name] == *bytes));
        scratch.run(SHEET, &words(&format!("{options} --workers {workers}")));
        assert_written(&scratch, &expected);
    }
    let (scratch, automatic) = (Scratch::new(), "--step auto --workers 1");
    let with_frames = scratch.run(SHEET, &words(&format!("{automatic} --frames a.npy --frames-every 0.3")));
    assert_same(&with_frames, &scratch.run(SHEET, &words(automatic)));
}

fn times(xyz: &str) -> Vec<&str> {
    xyz.lines().filter_map(|line| Some(line.split_once("Time=")?.1)).collect()
}

#[test]
fn they_follow_rows_by_decade_and_end_with_stop_when() {
    let scratch = Scratch::new();
    let model = "time = { step = 0.1, stop = 1e12, stop_when = '[b.u] > 500' }
        output.every = { per_decade = 1 }
        body = [{ name = 'b', mass = 1, v0 = 1 }]";
    scratch.run(model, &words("--frames a.xyz --stop 50 --checkpoint run.ckpt"));
    scratch.run(model, &words("--frames a.xyz --resume run.ckpt"));
    assert_eq!(times(&scratch.read("a.xyz")), ["0", "0.1", "1", "10", "100", "1000"]);
    // Until its stop, these would fill any disk.
    let model = model.replace("1e12", "1e14").replace("500", "0.5");
    scratch
        .attempt(&model, &words("--frames a.xyz --frames-every 0.4"))
        .expect(0)
        .says(&["unless stop_when"]);
    assert_eq!(times(&scratch.read("a.xyz")), ["0", "0.4", "0.8"]);
}

#[test]
fn a_resumed_run_continues_them() {
    for format in FORMATS {
        let options = format!("--out a.csv --frames a.{format}");
        let expected = |stop: &str| unbroken(SHEET, &format!("{options} --frames-every 0.5 --stop {stop}"));
        let scratch = Scratch::new();
        let run = |more: &str| scratch.run(SHEET, &words(&format!("{options} --workers 2 {more}")));
        run("--frames-every 0.5 --stop 1.5 --checkpoint on.ckpt");
        run("--stop 2.2 --resume on.ckpt --checkpoint off.ckpt");
        run("--resume off.ckpt");
        assert_written(&scratch, &expected("6"));
        // The frames past the checkpoint go, though none takes their place.
        run("--resume on.ckpt --stop 1.8");
        assert_written(&scratch, &expected("1.8"));
    }
}

#[test]
fn a_killed_or_interrupted_run_continues_them() {
    for (format, signal) in FORMATS.into_iter().flat_map(|it| [(it, Signal::KILL), (it, Signal::INT)]) {
        let (scratch, options) =
            (Scratch::new(), format!("--out a.csv --frames a.{format} --frames-every 0.1"));
        scratch.write("model.toml", SHEET);
        let command = format!(
            "run model.toml {options} --stop 1e4 --workers 2 --checkpoint run.ckpt --checkpoint-every 0.05"
        );
        let mut client = scratch.start(CLIENT, &words(&command));
        until("there is a checkpoint", || {
            assert!(client.is_running(), "{}", client.stderr());
            scratch.path("run.ckpt").exists().then_some(())
        });
        let length = || scratch.path(&format!("a.{format}")).metadata().unwrap().len();
        let at_checkpoint = length();
        until("frames follow it", || (length() > at_checkpoint).then_some(()));
        client.signal(signal);
        client.finish();

        let checkpoint = String::from_utf8_lossy(&scratch.bytes("run.ckpt")).into_owned();
        let steps = checkpoint.split_once("\"steps\":").unwrap().1.split_once(',').unwrap().0;
        let options = format!("{options} --stop 0.05*({steps}+9)");
        scratch.run(SHEET, &words(&format!("{options} --resume run.ckpt --workers 3")));
        assert_written(&scratch, &unbroken(SHEET, &options));
    }
}

#[test]
fn frames_that_cannot_be_continued_are_refused_and_left_alone() {
    for (format, changed) in FORMATS.into_iter().zip(["a.npy", "a_frames/frame000001.vtu", "a.xyz"]) {
        let scratch = Scratch::new();
        let options = format!("--out a.csv --workers 1 --frames a.{format}");
        scratch.run(SHEET, &words(&format!("{options} --frames-every 0.5 --stop 1 --checkpoint run.ckpt")));
        let refused = |options: &str, causes: &[&str]| {
            let before = written(&scratch);
            scratch.attempt(SHEET, &words(&format!("{options} --resume run.ckpt"))).expect(2).says(causes);
            assert_written(&scratch, &before);
        };
        refused(&format!("{options} --frames-every 1"), &["--frames-every was 0.5, and is now 1"]);
        refused(&format!("--frames a.other.{format}"), &["cannot continue", "give --frames the file"]);
        let mut bytes = scratch.bytes(changed);
        bytes[400] ^= 1;
        scratch.write(changed, bytes);
        refused(&options, &["changed since the checkpoint"]);
    }
}

#[test]
fn a_part_of_a_run_without_frames_is_told() {
    let scratch = Scratch::new();
    let run = |options: &str| {
        scratch.attempt(SHEET, &words(&format!("--workers 1 --checkpoint run.ckpt {options}")))
    };
    run("--stop 1.2").expect(0);
    scratch.write("old.xyz", "kept");
    run("--resume run.ckpt --frames old.xyz").expect(2).says(&["had no --frames", "name a new file"]);
    run("--resume run.ckpt --stop 2 --frames a.xyz --frames-every 0.5").expect(0).says(&["from t = 0 until"]);
    run("--resume run.ckpt --stop 3.2").expect(0).says(&["repeat --frames"]);
    run("--resume run.ckpt --stop 4 --frames a.xyz").expect(0).says(&["from t = 2.5 until before t = 3.5"]);
    assert_eq!(times(&scratch.read("a.xyz")), ["1.5", "2", "3.5", "4"]);
}

#[test]
fn bad_frames_are_refused_before_any_file_is_touched() {
    let scratch = Scratch::new();
    fs::create_dir(scratch.path("a_frames")).unwrap();
    scratch.write("a_frames/frame000002.vtu", SHEET);
    ["a.csv", "a.npy", "a.pvd", "a.xyz", "b_frames"].iter().for_each(|name| scratch.write(name, "kept"));
    std::os::unix::fs::symlink("model.toml", scratch.path("link.xyz")).unwrap();
    std::os::unix::fs::symlink("/dev/null", scratch.path("null.xyz")).unwrap();
    let before = written(&scratch);
    let too_many = ["frames would take about", "the disk has space for", "longer --frames-every"];
    for (options, causes) in [
        ("--frames a.npy --stop 1e13", &too_many[..]),
        ("--frames a.pvd --stop 1e13", &too_many),
        ("--frames a.xyz --stop 1e13", &too_many),
        ("--frames a.gif", &[".npy or .pvd or .xyz"]),
        ("--frames-every 1", &["--frames <FILE>"]),
        ("--frames a.npy --frames-every 0.07", &["whole number of steps", "--frames-every 0.1"]),
        ("--frames a.npy --frames-every -1", &["--frames-every"]),
        ("--frames a.npy --frames-every nan", &["--frames-every"]),
        ("--frames a.npy --final a.npy", &["same file"]),
        ("--frames link.xyz", &["overwrite an input"]),
        ("--frames null.xyz", &["real file"]),
        ("--frames b.pvd", &["b_frames", "is a file"]),
        ("--frames c.pvd --checkpoint c_frames", &["c_frames", "is a file"]),
        ("--frames a.pvd --final a_frames/frame000009.vtu", &["would overwrite", "frame000009.vtu"]),
    ] {
        scratch.attempt(SHEET, &words(&format!("--out a.csv --workers 1 {options}"))).expect(2).says(causes);
    }
    scratch
        .client(&words("run a_frames/frame000002.vtu --frames a.pvd"))
        .expect(2)
        .says(&["would overwrite"]);
    assert_written(&scratch, &before);
}

#[test]
fn a_new_series_replaces_the_old_frames_and_nothing_else() {
    let scratch = Scratch::new();
    scratch.run(SHEET, &words("--frames a.pvd --workers 1"));
    scratch.write("a_frames/frame7.vtu", "kept");
    let options = "--frames a.pvd --frames-every 3";
    let mut expected = unbroken(SHEET, options);
    expected.insert("a_frames/frame7.vtu".into(), "kept".into());
    scratch.run(SHEET, &words(options));
    assert_written(&scratch, &expected);
}

#[test]
fn a_failed_write_leaves_whole_frames() {
    for format in FORMATS {
        let (scratch, options) = (Scratch::new(), format!("--frames a.{format} --frames-every 0.05"));
        scratch.write("model.toml", SHEET);
        let command =
            format!("ulimit -f 20; exec \"$0\" run model.toml {options} --stop 50 --every 50 --workers 1");
        scratch
            .start("sh", &["-c", &command, CLIENT])
            .finish()
            .expect(1)
            .says(&["cannot write", "free some space"]);
        let frames = match format {
            "npy" => (scratch.bytes("a.npy").len() - 128) / (20 * 4 * 8),
            "pvd" => scratch.read("a.pvd").matches("<DataSet").count(),
            _ => times(&scratch.read("a.xyz")).len(),
        };
        assert_written(&scratch, &unbroken(SHEET, &format!("{options} --stop 0.05*{}", frames - 1)));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn memory_does_not_grow_with_their_number() {
    let scratch = Scratch::new();
    scratch.write("model.toml", "chain = [{ name = 'b', count = 20000, mass = 1, k = 1, u0 = 'randn()' }]");
    let command =
        "run model.toml --step 0.1 --stop 200 --columns b1.u --out a.csv --frames a.npy --workers 1";
    let mut client = scratch.start(CLIENT, &words(command));
    let [early, late] = [5, 45].map(|megabytes| {
        until("that much is written", || {
            assert!(client.is_running(), "{}", client.stderr());
            scratch.path("a.npy").metadata().ok().filter(|file| file.len() > megabytes << 20)
        });
        let status = fs::read_to_string(format!("/proc/{}/status", client.pid())).unwrap();
        words(status.split_once("VmHWM:").unwrap().1)[0].parse::<u64>().unwrap()
    });
    client.signal(Signal::INT);
    client.finish().expect(130);
    assert!(late < early + 10_000, "from {early} to {late} kB");
}
