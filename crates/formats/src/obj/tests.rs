use proptest::prelude::*;

use super::*;

const SQUARE: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n";

fn parsed(text: &str) -> Result<Mesh, String> {
    parse(Path::new("m.obj"), text).map_err(|error| error.to_string())
}

#[test]
fn vertices_keep_their_numbers_across_objects_materials_and_seams() {
    let mesh = parsed(
        "# Blender\nmtllib lost.mtl\no First\nv 9 9 9\nv 0 0 0 1 0 0\nv 1 0 0\nv 0.1 1 0 1\nvt 0 0\nvt 1\nvn 0 0 1\n\
         usemtl red\ns off\nf 4/1/1 3/2/1 2/1/1\no Second\ng side\nv 1 1 0 0.5 0.5 0.5 1\nusemtl blue\nf -1//1 -3//1 4/2 # seam\n",
    )
    .unwrap();
    assert_eq!(mesh.vertices, [[9.0; 3], [0.0; 3], [1.0, 0.0, 0.0], [0.1, 1.0, 0.0], [1.0, 1.0, 0.0]]);
    assert_eq!(mesh.edges, [[1, 2], [1, 3], [2, 3], [2, 4], [3, 4]]);
    assert_eq!(mesh.triangles, [[3, 2, 1], [4, 2, 3]]);
}

#[test]
fn a_polygon_gives_its_sides_and_a_line_stays_open() {
    let edges = |elements: &str| parsed(&format!("{SQUARE}{elements}")).unwrap().edges;
    assert_eq!(edges("f 1 2 \\\n 3 4"), [[0, 1], [0, 3], [1, 2], [2, 3]]);
    assert_eq!(edges("l 1 2 3 4\nl 2 1\np 4"), [[0, 1], [1, 2], [2, 3]]);
    assert_eq!(edges("f 1 1 3"), [[0, 2]]);
    assert!(edges("").is_empty());
    let three = parsed("v 0 0 0\nv 1 0 0\nv 2 0 0\nl 3 1 2").unwrap();
    assert_eq!((three.edges, three.triangles), (vec![[0, 1], [0, 2]], vec![]));
}

#[test]
fn a_fault_is_named_with_its_line() {
    for (last, message) in [
        ("f 1 2 5", "there is no vertex \"5\""),
        ("f 0 1 2", "there is no vertex \"0\""),
        ("f -5 1 2\nv 3 3 3", "there is no vertex \"-5\""),
        ("f 1 2", "\"f 1 2\" has too few vertices"),
        ("f 1 2 x", "\"f 1 2 x\" is no face or line"),
        ("v 1,5 0 0", "\"v 1,5 0 0\" is no vertex"),
        ("v 1 2", "\"v 1 2\" is no vertex"),
        ("v 1 2 3 v 4 5 6", "\"v 1 2 3 v 4 5 6\" is no vertex"),
        ("v 1 nan 0", "this vertex is not at a finite place"),
        ("cstype bspline", "\"cstype bspline\" belongs to a free-form curve"),
        ("solid cube", "\"solid cube\" is no statement of an OBJ file"),
    ] {
        let error = parsed(&format!("o A\n\n{SQUARE}{last}\nf 1 2 3\n")).unwrap_err();
        assert!(error.starts_with(&format!("m.obj:7: {message}")), "{error}");
    }
    assert!(parsed("# nothing\n").unwrap_err().contains("no vertices"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_text_is_refused_or_joins_only_its_own_vertices(text in "((v 1 2 3|[vfl]( -?[0-4]/?){0,5}\\\\?)\n){0,9}") {
        if let Ok(mesh) = parsed(&text) {
            prop_assert!(mesh.edges.iter().all(|&[from, to]| from < to && (to as usize) < mesh.vertices.len()));
        }
    }
}
