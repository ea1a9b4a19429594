//! The bodies and springs that lattices, periodic grids and `among` make.

use std::collections::HashSet;

use bs_model::{Model, memory_needed};

use crate::{build, numbers, source};

const TRIANGULAR: &str = "cell = [[1, 0], [0.5, 'sqrt(3)/2']]";

fn text(dimensions: usize, keys: &str) -> String {
    format!("dimensions = {dimensions}\nlattice = [{{ name = 'n', {keys} }}]\n")
}

fn lattice(dimensions: usize, keys: &str) -> Model {
    build(&text(dimensions, &format!("mass = 1, k = 1, {keys}")))
}

#[test]
fn each_body_has_the_neighbours_that_crystallography_gives() {
    let fcc = "cell = 2, basis = [[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]], count = [3, 3, 3]";
    let bcc = "cell = [[-1, 1, 1], [1, -1, 1], [1, 1, -1]], count = [4, 4, 4]";
    let kagome = format!("{TRIANGULAR}, basis = [[0, 0], [0.5, 0], [0.25, 'sqrt(3)/4']], count = [3, 3]");
    let triangular = format!("{TRIANGULAR}, count = [6, 5]");
    for (dimensions, keys, within, neighbours) in [
        (3, fcc, 1.5, 12),
        (3, fcc, 2.0, 18),
        (3, bcc, 1.8, 8),
        (3, bcc, 2.0, 14),
        (2, &kagome, 0.5, 4),
        (2, &triangular, 1.0, 6),
        (1, &triangular, 2.0, 18),
    ] {
        let network = lattice(dimensions, &format!("{keys}, within = {within}, periodic = true")).network;
        let mut met = vec![0; network.body_count()];
        network.springs.ends.iter().flatten().for_each(|body| met[body as usize] += 1);
        assert!(met.iter().all(|&count| count == neighbours), "{keys}, {within}: {met:?}");
        assert!(network.springs.length.iter().all(|length| length < within + 1e-9));
    }
}

#[test]
fn bodies_are_named_and_placed_cell_by_cell() {
    let model = build(&text(
        2,
        "cell = [2, 3], basis = [[0, 0], [1, 1]], count = [2, 1], at = [10, 0], mass = [5, 'x']",
    ));
    let names = Vec::from_iter((0..4).map(|body| model.names.body(body)));
    assert_eq!(names, ["n1_1_1", "n2_1_1", "n1_1_2", "n2_1_2"]);
    assert_eq!(numbers(&model.at[0]), [10.0, 12.0, 11.0, 13.0]);
    assert_eq!(numbers(&model.network.bodies.mass), [5.0, 5.0, 11.0, 13.0]);
}

#[test]
fn only_periodic_counts_are_closed() {
    for (periodic, springs) in [("false", 16 + 15 + 12), ("[true, false]", 20 + 15 + 15), ("true", 60)] {
        let keys = format!("{TRIANGULAR}, count = [5, 4], within = 1.1, periodic = {periodic}");
        assert_eq!(lattice(2, &keys).network.spring_count(), springs, "{periodic}");
    }
}

#[test]
fn a_larger_share_keeps_all_that_a_smaller_one_did() {
    let kept = |keep: &str, seed: u64| -> HashSet<[u32; 2]> {
        let keys = format!("{TRIANGULAR}, count = [40, 25], periodic = true, within = 1.1, mass = 1, k = 1");
        let model = build(&format!("seed = {seed}\n{}", text(2, &format!("{keys}, keep = {keep}"))));
        model.network.springs.ends.iter().collect()
    };
    let (few, many) = (kept("0.3", 1), kept("0.7", 1));
    // Four standard deviations of the binomial distribution.
    assert!(few.len().abs_diff(900) < 100 && many.len().abs_diff(2100) < 100);
    assert!(few.is_subset(&many) && few != kept("0.3", 2));
    assert_eq!(kept("'abs(y - 0.43) > 0.1'", 1).len(), 3000 - 80, "a cut between the first two rows");
}

#[test]
fn a_lattice_is_stored_by_the_row_and_counted_before_it_is_made() {
    let sheet =
        |count: usize| format!("{TRIANGULAR}, count = [{count}, {count}], periodic = true, within = 1.1");
    let model = lattice(2, &sheet(100));
    assert!(model.network.springs.ends.runs().len() < 5 * 100 && model.images.len() < 4 * 100);
    let need = |count| memory_needed(&source(&text(2, &sheet(count))).unwrap()).unwrap().server as f64;
    assert!((need(10_000) / need(1000) - 100.0).abs() < 1.0);
}
