//! Models from OBJ files.

use crate::common::{Scratch, Table, assert_near, assert_same};
use crate::words;

/// A regular tetrahedron, as Blender saves two objects that share vertices, on Windows.
const TETRAHEDRON: &str = "\u{feff}# Blender 4.2\r\nmtllib lost.mtl\r\no A\r\nv 1 1 1\r\nv 1 -1 -1\r\nv -1 1 -1\r\n\
    v -1 -1 1\r\nvn 0 0 1\r\nvt 0 0\r\nusemtl a\r\nf 4/1/1 2/1/1 3/1/1\r\nf 1/1/1 2/1/1 3/1/1\r\no B\r\nf -4 -1 -2\r\n";

/// A grid of unit squares in Blender's ground plane, whose y is the file's -z.
fn sheet([nx, ny]: [usize; 2]) -> String {
    let vertices = (0..nx * ny).map(|body| format!("v {} 0 -{}\n", body % nx, body / nx));
    let corners = (1..nx * (ny - 1)).filter(|first| first % nx != 0);
    let faces = corners.map(|first| format!("f {first} {} {} {}\n", first + 1, first + nx + 1, first + nx));
    vertices.chain(faces).collect()
}

fn with_mesh(file: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("m.obj", file);
    scratch
}

/// Herzberg's X4 molecule with central forces: omega^2 m/k is 1 twice, 2 three times, and 4.
#[test]
fn a_tetrahedron_has_the_modes_of_its_molecule() {
    let scratch = with_mesh(TETRAHEDRON);
    scratch.write("model.toml", "dimensions = 3\nmesh = [{ name = 'c', file = 'm.obj', mass = 1, k = 1 }]");
    let omega = Table::parse(&scratch.client(&["modes", "model.toml"]).expect(0).stdout).column("omega");
    assert_eq!(omega.len(), 12);
    for (omega, square) in omega.iter().zip([0, 0, 0, 0, 0, 0, 1, 1, 2, 2, 2, 4]) {
        assert_near(omega * omega, square.into(), 1e-9);
    }
}

#[test]
fn a_flat_mesh_moves_as_its_grid_does_on_any_split() {
    let scratch = with_mesh(&sheet([5, 4]));
    for (top, spacing, by_index, by_place, last) in [
        ("dimensions = 2", "spacing = 1,", "['0.01*i*j', 0]", "['0.01*(x + 1)*(y + 1)', 0]", "uy"),
        ("", "", "'i*j'", "'(x + 1)*(y + 1)'", "u"),
    ] {
        let model =
            |entry: String| format!("{top}\ntime = {{ step = 0.1, stop = 5 }}\n{entry}, mass = 1, k = 1 }}]");
        let grid = model(format!(
            "grid = [{{ name = 'g', count = [5, 4], {spacing} u0 = {by_index}, fixed = 'j == 1'"
        ));
        let mesh =
            model(format!("mesh = [{{ name = 'c', file = 'm.obj', u0 = {by_place}, fixed = 'y < 0.5'"));
        let expected = scratch.table(&grid, &["--workers", "1"]).column(&format!("g4_3.{last}"));
        let whole = scratch.attempt(&mesh, &["--workers", "1"]).expect(0).says(&["its x and -z"]).stdout;
        let got = Table::parse(&whole).column(&format!("c14.{last}"));
        assert!(expected[50].abs() > 1e-5);
        got.iter().zip(expected).for_each(|(&got, expected)| assert_near(got, expected, 1e-12));
        assert_same(&scratch.run(&mesh, &["--workers", "3"]), &whole);
    }
}

#[test]
fn a_resumed_run_needs_the_same_mesh_under_any_name() {
    let scratch = with_mesh(TETRAHEDRON);
    let model = "dimensions = 3\ntime = { step = 0.1, stop = 2 }
        mesh = [{ name = 'c', file = 'm.obj', mass = 1, k = '2 + z', v0 = ['x', 0, 0] }]";
    let whole = scratch.run(model, &[]);
    scratch.run(model, &words("--stop 1 --out rows.csv --checkpoint saved"));
    scratch.write("copy.obj", TETRAHEDRON);
    scratch.write("m.obj", TETRAHEDRON.replace("v 1 1 1", "v 1 1 2"));
    scratch.attempt(model, &words("--resume saved --out rows.csv")).expect(2).says(&["m.obj"]);
    scratch.run(&model.replace("m.obj", "copy.obj"), &words("--resume saved --out rows.csv"));
    assert_same(&scratch.read("rows.csv"), &whole);
}

#[test]
fn a_sweep_takes_each_case_its_own_mesh() {
    let scratch = Scratch::new();
    (2..4).for_each(|side| scratch.write(&format!("m{side}.obj"), sheet([side; 2])));
    let model = "parameters.side = 2\ntime = { step = 0.1, stop = 1 }\noutput.columns = ['energy.total']
        mesh = [{ name = 'c', file = 'm{side}.obj', mass = 2, k = 1, v0 = 1 }]";
    scratch.write("model.toml", model);
    let cases = scratch.client(&words("sweep model.toml --vary side=2,3,2 --keep last")).expect(0).stdout;
    assert_eq!(Vec::from_iter(cases.lines().skip(1)), ["2,4,", "3,9,", "2,4,"]);
}

#[test]
fn what_makes_no_model_is_refused() {
    let model = "dimensions = 2\ntime.stop = 1\nmesh = [{ name = 'c', file = 'm.obj', mass = 1, k = 1 }]";
    with_mesh(TETRAHEDRON).refused(model, &["not flat", "dimensions = 3"]);
    with_mesh("v 0 0 0\nv 1 0 0\nv 1 0 0\nf 1 2 3")
        .refused(model, &["vertices 2 and 3", "Merge by Distance"]);
    with_mesh("v 0 0 0\nl 1 2").refused(model, &["m.obj:2", "no vertex \"2\""]);
    Scratch::new().refused(model, &["cannot read", "m.obj"]);
    Scratch::new().refused(&model.replace("file = 'm.obj',", ""), &["mesh", "file"]);
}

#[test]
fn a_file_that_is_cut_after_a_line_gets_a_note() {
    let cut = String::from_iter(sheet([5, 4]).split_inclusive('\n').take(21));
    let model = "dimensions = 3\nmesh = [{ name = 'c', file = 'm.obj', mass = 1, k = 1 }]";
    with_mesh(&cut).attempt(model, &["--stop", "0.1"]).expect(0).says(&["reaches 16 of its 20 vertices"]);
}
