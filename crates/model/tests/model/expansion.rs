use bs_model::Model;
use bs_physics::{Field, Signal};

use crate::{build, numbers, oscillator};

fn springs(model: &Model) -> String {
    let ends = &model.network.springs.ends;
    Vec::from_iter((0..ends.len()).map(|spring| model.names.spring(spring, ends))).join(" ")
}

#[test]
fn a_chain_has_the_springs_that_its_ends_ask_for() {
    let chain =
        |keys| build(&format!("chain = [{{ name = 'b', count = 3, mass = 1, k = '10*n+i', {keys} }}]"));
    assert_eq!(springs(&chain("")), "ground-b1 b1-b2 b2-b3 b3-ground");
    assert_eq!(springs(&chain("right = 'free'")), "ground-b1 b1-b2 b2-b3");
    assert_eq!(springs(&chain("periodic = true")), "b1-b2 b2-b3 b3-b1");
    assert_eq!(numbers(&chain("left = 'free'").network.springs.laws.stiffness()), [31.0, 32.0, 33.0]);
}

#[test]
fn a_uniform_chain_of_the_largest_size_takes_no_room() {
    let model = build("chain = [{ name = 'b', count = 1e8, mass = 2, k = 3, c = 0.1 }]\ndamping.beta = 0.5");
    assert_eq!(model.network.springs.ends.runs().len(), 3);
    assert_eq!(model.network.springs.dashpot, Field::same(1.6, 100_000_001));
    assert_eq!(model.names.find_body("b100000000"), Ok(99_999_999));
}

#[test]
fn a_long_chain_gets_each_bodys_own_value() {
    let model = build("chain = [{ name = 'b', count = 300000, mass = 'i', k = 1 }]");
    assert!(model.network.bodies.mass.iter().eq((1..=300_000).map(f64::from)));
}

#[test]
fn a_chain_in_the_plane_is_pinned_at_its_fixed_ends() {
    let model = build(
        "dimensions = 2\nchain = [{ name = 'p', count = 3, mass = 1, k = 1, at = [1, 0], spacing = [3, -4], right = 'free' }]",
    );
    assert_eq!((numbers(&model.at[0]), numbers(&model.at[1])), (vec![1.0, 4.0, 7.0], vec![0.0, -4.0, -8.0]));
    assert_eq!(model.network.springs.length, Field::same(5.0, 2));
    assert_eq!(
        Vec::from_iter(model.network.held.iter().map(|held| (held.body, held.axis))),
        [(0, 0), (0, 1)]
    );
    assert_eq!(numbers(&model.network.bodies.mass), [0.0, 1.0, 1.0]);
}

#[test]
fn the_closing_spring_of_a_spaced_chain_is_like_the_others() {
    let chain = |keys| {
        build(&format!(
            "dimensions = 3\nchain = [{{ name = 'p', mass = 1, k = 1, periodic = true, {keys} }}]"
        ))
    };
    for count in [2, 7, 1000] {
        let springs = chain(format!("count = {count}, spacing = [0.1, 0, -0.7]")).network.springs;
        assert_eq!(springs.span, [0.1, 0.0, -0.7].map(|span| Field::same(span, count)));
    }
    let zigzag = chain("count = 4, spacing = 3, at = [0, '4*(i % 2)', 0]".into());
    assert_eq!(zigzag.network.springs.length, Field::same(5.0, 4));
    let ring = chain("count = 3, at = [[0, 3, 3], [0, 0, 4], 0]".into());
    assert_eq!(numbers(&ring.network.springs.length), [3.0, 4.0, 5.0]);
}

#[test]
fn a_grids_springs_go_row_by_row_and_diagonals_inherit_keys() {
    let model = build(
        "dimensions = 2\ngrid = [{ name = 'g', count = [2, 2], spacing = [3, 4], mass = 1, k = '10*i+j', c = 7, diagonals = { k = 'i' } }]",
    );
    assert_eq!(springs(&model), "g1_1-g2_1 g1_1-g1_2 g2_1-g2_2 g1_1-g2_2 g2_1-g1_2 g1_2-g2_2");
    assert_eq!(numbers(&model.network.springs.laws.stiffness()), [11.0, 11.0, 21.0, 1.0, 2.0, 12.0]);
    assert_eq!(numbers(&model.network.springs.length), [3.0, 4.0, 4.0, 5.0, 5.0, 3.0]);
    assert_eq!(model.network.springs.dashpot, Field::same(7.0, 6));
}

#[test]
fn a_block_joins_exactly_the_bodies_across_an_edge_or_a_face() {
    let model = build(
        "dimensions = 3\ngrid = [{ name = 'g', count = [4, 3, 2], spacing = 0.1, mass = 1, k = 1, diagonals = true }]",
    );
    let distance = |a: u32, b: u32| {
        model.at.iter().map(|at| at.get(a as usize) - at.get(b as usize)).map(|x| x * x).sum::<f64>().sqrt()
    };
    let pairs = (0..24).flat_map(|a| (a + 1..24).map(move |b| [a, b]));
    let mut ends = Vec::from_iter(model.network.springs.ends.iter());
    ends.sort_unstable();
    assert_eq!(ends, Vec::from_iter(pairs.filter(|&[a, b]| distance(a, b) < 0.15)));
    assert_eq!(model.names.body(23), "g4_3_2");
    let spans = &model.network.springs.span;
    assert!(
        model.network.springs.ends.runs().iter().take(4).all(|run| spans[0].common(run.springs()).is_some())
    );
}

#[test]
fn single_entries_change_what_was_generated() {
    let model = build(
        "chain = [{ name = 'f', count = 3, mass = 2, k = 10, right = 'free' }]
         body = [{ name = 'f*', u0 = 1 }, { name = 'f3', mass = 4, rayleigh = false }]
         spring = [{ name = 'ground-f1', law = 'bilinear', yield = 3, rayleigh = false }, { name = 'f1-f2', c = 1 }]
         damping = { alpha = 0.5, beta = 0.25 }",
    );
    assert_eq!(first_law(&model), ("bilinear", vec![10.0, 3.0, 0.0]));
    assert_eq!(numbers(&model.network.springs.dashpot), [0.0, 3.5, 2.5]);
    assert_eq!(numbers(&model.network.bodies.friction), [1.0, 1.0, 0.0]);
    assert_eq!(
        (numbers(&model.network.bodies.mass), numbers(&model.initial.u[0])),
        (vec![2.0, 2.0, 4.0], vec![1.0; 3])
    );
}

#[test]
fn repeats_count_through_their_names() {
    let model = build(
        "parameters = { cells = 'half*2', half = 1.5 }
         body = [{ name = 'a{i}', count = 'cells', mass = 'i' }, { name = 'a2', fixed = true, u0 = 5 }]
         spring = [{ from = 'a{i}', to = 'a{i+1}', count = 'cells-1', k = [7, 8] }]
         force = [{ on = 'a{2*i-1}', count = 2, value = 'i*t', start = 'i' }, { on = 'a*', value = 1 }]",
    );
    assert_eq!(springs(&model), "a1-a2 a2-a3");
    assert_eq!(model.network.held[0].displacement, Signal::Constant(5.0));
    let forces = model
        .network
        .forces
        .iter()
        .map(|force| (Vec::from_iter(force.bodies.iter()), force.value.at(10.0), force.start));
    assert_eq!(
        Vec::from_iter(forces),
        [(vec![0], 10.0, 1.0), (vec![2], 20.0, 2.0), (vec![0, 2], 1.0, f64::NEG_INFINITY)]
    );
}

#[test]
fn a_roller_holds_one_axis_and_directions_are_unit_vectors() {
    let model = build(
        "dimensions = 2
         body = [{ name = 'a', mass = 1, fixed = [false, true], v0 = [2, 3] }, { name = 'm', at = [1, 0], motion = ['1+t', 0] }]
         force = [{ on = 'a', value = 1, direction = [3, 4] }]",
    );
    assert_eq!(
        Vec::from_iter(model.network.held.iter().map(|held| (held.body, held.axis))),
        [(0, 1), (1, 0), (1, 1)]
    );
    assert_eq!(
        (model.initial.v[0].get(0), model.initial.v[1].get(0), model.initial.u[0].get(1)),
        (2.0, 0.0, 1.0)
    );
    assert_eq!(model.network.forces[0].direction, [0.6, 0.8, 0.0]);
}

#[test]
fn laws_have_their_defaults_and_their_limiting_cases() {
    let law = |keys| first_law(&build(&oscillator("", "mass = 1", keys, "")));
    assert_eq!(law("law = 'contact', k = 2"), ("contact", vec![2.0, 0.0, 1.5]));
    assert_eq!(law("law = 'polynomial', k3 = 2"), ("polynomial", vec![0.0, 0.0, 2.0]));
    assert_eq!(law("law = 'toda', k = 2, b = 0"), ("linear", vec![2.0, 0.0]));
    assert_eq!(law("law = 'bilinear', k = 2, yield = 0, hardening = 0.25"), ("linear", vec![0.5, 0.0]));
    assert_eq!(law("c = 1"), ("linear", vec![0.0, 0.0]));
}

#[test]
fn springs_share_a_tension_unless_it_depends_on_their_number() {
    let chain = |tension| {
        build(&format!(
            "chain = [{{ name = 'b', count = 9, mass = 1, law = 'expression', tension = '{tension}' }}]"
        ))
    };
    assert_eq!(chain("d + rate*t").network.springs.laws.tables.programs.len(), 1);
    let network = chain("i*d").network;
    assert_eq!(network.springs.laws.get(6).static_tension(2.0), 14.0);
}

#[test]
fn a_ratio_gives_the_damping_of_the_textbook_oscillator() {
    let network = build(&oscillator("", "mass = 2", "k = 8", "damping.ratio = 0.05")).network;
    let critical = 2.0 * (8.0f64 * 2.0).sqrt();
    assert!(
        (network.bodies.friction.get(0) + network.springs.dashpot.get(0) - 0.05 * critical).abs() < 1e-12
    );
}

#[test]
fn a_settled_model_starts_where_its_weight_is_carried() {
    let model = build(&oscillator("", "mass = 2, v0 = 1", "k = 8", "gravity = -10\nsettle = true"));
    assert!((model.initial.u[0].get(0) + 2.5).abs() < 1e-12);
    assert_eq!(model.initial.v[0].get(0), 1.0);
}

#[test]
fn each_match_of_a_star_draws_its_own_random_numbers() {
    let model = build(
        "chain = [{ name = 'b', count = 400, mass = 1, k = 1 }]
        body = [{ name = 'b*', u0 = 'rand()', mass = 2 }]
        spring = [{ name = '*', k = 'rand()' }]
        force = [{ on = 'b*', value = 'rand()' }, { on = 'b*', value = 'sin(t)' }]",
    );
    let forces = &model.network.forces;
    assert_eq!((forces.len(), forces[400].bodies.len()), (401, 400));
    let values = forces[..400].iter().map(|force| force.value.at(0.0)).collect();
    for draws in [numbers(&model.initial.u[0]), numbers(&model.network.springs.laws.stiffness()), values] {
        // Uniform numbers have the variance 1/12.
        let variance = draws.iter().map(|x| (x - 0.5) * (x - 0.5)).sum::<f64>() / draws.len() as f64;
        assert!((variance - 1.0 / 12.0).abs() < 0.015 && draws[0] != draws[1], "{variance}");
    }
    assert_eq!(numbers(&model.network.bodies.mass), [2.0; 400]);
}

/// Its name, and the values of its keys.
fn first_law(model: &Model) -> (&'static str, Vec<f64>) {
    let law = model.network.springs.laws.get(0);
    (law.name(), law.numbers().map(|(_, value)| value).collect())
}
