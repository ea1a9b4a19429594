//! Results reach other programs intact, and a failed write says why.

mod common;

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use common::{CLIENT, Scratch, has_python};

const CHAIN: &str = r#"
time = { step = 0.1, stop = 2 }
chain = [{ name = "b", count = 3, mass = 1, k = 1, u0 = [1, 0, 0] }]"#;

const FRAME: &str = r#"
title = "<b> & \"Δt\" ]]>"
dimensions = 2
time = { step = 0.1, stop = 2 }
body = [
    { name = "Höhe 1", fixed = true, at = [0, 1] },
    { name = "007", mass = 1, at = [2, 1], v0 = [0.5, 0.25] },
    { name = "loose", mass = 1, at = [3, 4], v0 = [1, 0] },
]
spring = [{ from = "Höhe 1", to = "007", k = 1 }]"#;

#[track_caller]
fn python(scratch: &Scratch, program: &str) {
    scratch.start("python3", &["-c", program]).finish().expect(0);
}

#[test]
fn numpy_finds_the_same_numbers_in_npy_as_in_csv() {
    if !has_python("numpy") {
        return;
    }
    let scratch = Scratch::new();
    for format in ["csv", "npy"] {
        let [rows, state, modes] = ["rows", "state", "modes"].map(|name| format!("{name}.{format}"));
        scratch.run(FRAME, &["--out", &rows, "--final", &state]);
        scratch.client(&["modes", "model.toml", "--out", &modes]).expect(0);
    }
    python(
        &scratch,
        r#"
import numpy as np
for name, first, shape in [("rows", 0, (21, 7)), ("state", 1, (3, 4)), ("modes", 0, (4, 6))]:
    text = np.genfromtxt(name + ".csv", delimiter=",", skip_header=1, encoding="utf-8")[:, first:]
    binary = np.load(name + ".npy")
    assert binary.shape[0] == shape[0] and binary.shape[1] >= shape[1], (name, binary.shape)
    np.testing.assert_array_equal(binary, text)
"#,
    );
}

#[test]
fn what_numpy_saves_is_read_as_a_record() {
    if !has_python("numpy") {
        return;
    }
    let scratch = Scratch::new();
    python(
        &scratch,
        r#"
import numpy as np
record = np.array([[0, 1, 2], [0.5, -2, 0.25]]).T
np.save("ground.npy", record)
np.savetxt("ground.txt", record, header="time acceleration")
"#,
    );
    for file in ["ground.npy", "ground.txt"] {
        let model = format!("ground.acceleration = {{ file = '{file}', unit = 'm/s2' }}{CHAIN}");
        let table = scratch.table(&model, &["--columns", "ground.a", "--every", "1"]);
        assert_eq!(table.column("ground.a"), [0.5, -2.0, 0.25], "{file}");
    }
}

#[test]
fn a_spring_to_a_periodic_image_is_no_line() {
    let scratch = Scratch::new();
    let model =
        "dimensions = 2\nchain = [{ name = 'b', count = 4, mass = 1, k = 1, spacing = 1, periodic = true }]";
    scratch.run(model, &["--stop", "1", "--final", "chain.vtu"]);
    assert!(scratch.read("chain.vtu").contains(r#"NumberOfPoints="4" NumberOfCells="3""#));
}

#[test]
fn meshio_finds_bodies_as_points_and_springs_as_lines() {
    if !has_python("meshio") {
        return;
    }
    let scratch = Scratch::new();
    scratch.run(CHAIN, &["--final", "chain.vtu"]);
    scratch.run(FRAME, &["--final", "frame.vtu"]);
    scratch.run(FRAME, &["--final", "frame.npy"]);
    python(
        &scratch,
        r#"
from xml.etree import ElementTree
import meshio
import numpy as np
chain, frame = meshio.read("chain.vtu"), meshio.read("frame.vtu")
assert chain.points.tolist() == [[0, 0, 0], [1, 0, 0], [2, 0, 0]]
assert chain.cells_dict["line"].tolist() == [[0, 1], [1, 2]]
assert frame.points.tolist() == [[0, 1, 0], [2, 1, 0], [3, 4, 0]]
assert {kind: cells.tolist() for kind, cells in frame.cells_dict.items()} == {"line": [[0, 1]], "vertex": [[2]]}
state = np.hstack([frame.point_data[name][:, :2] for name in ("displacement", "velocity")])
np.testing.assert_array_equal(state, np.load("frame.npy"))
root = ElementTree.parse("frame.vtu").getroot()
assert root.get("title") == '<b> & "\u0394t" ]]>'
assert [name.text for name in root.iter("Name")] == ["H\u00f6he 1", "007", "loose"]
"#,
    );
}

#[test]
fn a_final_state_names_its_bodies_and_axes() {
    let scratch = Scratch::new();
    scratch.run(FRAME, &["--final", "state.csv", "--step", "0.25"]);
    let state = scratch.read("state.csv");
    assert!(state.starts_with("body,ux,uy,vx,vy\nHöhe 1,0,0,0,0\n007,"), "{state}");
    assert!(state.ends_with("\nloose,2,0,1,0\n"), "{state}");
}

#[test]
fn a_reader_that_has_seen_enough_ends_the_run_quietly() {
    let scratch = Scratch::new();
    scratch.write("model.toml", CHAIN);
    let mut command = scratch.command(CLIENT, &["run", "model.toml", "--stop", "1e9", "--workers", "1"]);
    let mut client = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let header = BufReader::new(client.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let done = client.wait_with_output().unwrap();
    let errors = String::from_utf8_lossy(&done.stderr);
    assert_eq!((header.as_str(), done.status.code()), ("t,b1.u,b2.u,b3.u", Some(0)), "{errors}");
    assert!(!errors.contains("error"), "{errors}");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_fails_the_run_by_name() {
    for option in ["--out", "--final"] {
        Scratch::new()
            .attempt(CHAIN, &[option, "/dev/full"])
            .expect(1)
            .says(&["/dev/full", "free some space"]);
    }
}

#[test]
fn a_bad_target_is_refused_before_another_is_touched() {
    let scratch = Scratch::new();
    scratch.write("old.csv", "kept");
    for (target, cause) in
        [("state.xlsx", ".vtu"), ("none/state.csv", "no folder"), ("./old.csv", "same file")]
    {
        scratch.attempt(CHAIN, &["--out", "old.csv", "--final", target]).expect(2).says(&[target, cause]);
        assert_eq!(scratch.read("old.csv"), "kept");
    }
}
