use bs_model::{Columns, Overrides};
use bs_physics::{Column, Quantity};

use crate::build;

const PAIR: &str = "chain = [{ name = 'b', count = 2, mass = 1, k = 1, right = 'free' }]
    spring = [{ from = 'b1', to = 'b2', c = 1 }, { name = 'tie', from = 'ground', to = 'b2', k = 1 }]";

fn columns(model: &str, patterns: &str) -> Columns {
    let columns = Some(patterns.split(',').map(String::from).collect());
    build(model).columns(&Overrides { columns, ..Overrides::default() }).unwrap()
}

#[test]
fn patterns_expand_in_the_models_order_without_repeats() {
    let names = |patterns| columns(PAIR, patterns).names.join(" ");
    assert_eq!(names("t,b2.u,*.u,ground.a"), "b2.u b1.u ground.a");
    assert_eq!(names("b1.*"), "b1.u b1.v b1.a b1.a_abs b1.heat");
    assert_eq!(names("*.force"), "ground-b1.force b1-b2#1.force b1-b2#2.force tie.force");
    assert_eq!(
        names("energy.*"),
        "energy.kinetic energy.potential energy.total energy.input energy.dissipated"
    );
    assert_eq!(names("mode*.energy"), "mode1.energy mode2.energy");
}

#[test]
fn local_energies_come_only_from_patterns_that_match_nothing_else() {
    let names = |patterns| columns(PAIR, patterns).names.join(" ");
    assert_eq!(names("b*.kinetic,tie.energy,tie.flux"), "b1.kinetic b2.kinetic tie.energy tie.flux");
    assert_eq!(names("tie.*,tie.f*,tie.fl*"), "tie.force tie.stretch tie.flux");
    assert_eq!(names("*.kinetic,*.kin*"), "energy.kinetic b1.kinetic b2.kinetic");
    assert_eq!(names("*.energy"), "mode1.energy mode2.energy");
    assert_eq!(names("*-*.energy"), "ground-b1.energy b1-b2#1.energy b1-b2#2.energy ground-b2.energy");
    for (pattern, cure) in [("*.energy", "*-*.energy"), ("*.kinetic", ".kin*")] {
        let mut model = build(PAIR);
        model.columns(&Overrides { columns: Some(vec![pattern.into()]), ..Overrides::default() }).unwrap();
        assert!(model.notes.iter().any(|note| note.cure.contains(cure)), "{pattern}");
    }
}

#[test]
fn a_comma_in_braces_does_not_end_a_pattern() {
    let model = format!("parameters.N = 7\noutput.columns = 'b{{min(N, 2)}}.u, b1.v'\n{PAIR}");
    assert_eq!(build(&model).columns(&Overrides::default()).unwrap().names, ["b2.u", "b1.v"]);
    assert_eq!(columns(&model, "b{min(N,2)}.v,b{N-6}.kinetic").names, ["b2.v", "b1.kinetic"]);
}

#[test]
fn a_spring_is_found_by_its_name_or_its_ends() {
    let found = columns(PAIR, "tie.stretch,ground-b2.force,b1-b2#2.force").columns;
    assert_eq!(
        found,
        [Column::Stretch { spring: 3 }, Column::Force { spring: 3 }, Column::Force { spring: 2 }]
    );
}

#[test]
fn quantities_name_their_axis_in_the_plane() {
    let model = "dimensions = 2\nbody = [{ name = 'top end', mass = 1 }]";
    assert_eq!(build(model).columns(&Overrides::default()).unwrap().names, ["top end.ux", "top end.uy"]);
    let wanted = Column::Body { body: 0, axis: 1, quantity: Quantity::AbsoluteAcceleration };
    assert_eq!(columns(model, "top end.ay_abs,top end.a_absy").columns, [wanted; 2]);
}

#[test]
fn a_long_chain_is_sampled_evenly_and_says_so() {
    let mut model = build("chain = [{ name = 'b', count = 991, mass = 1, k = 1 }]");
    let names = model.columns(&Overrides::default()).unwrap().names;
    assert_eq!(names, Vec::from_iter((0..100).map(|n| format!("b{}.u", 10 * n + 1))));
    assert!(model.notes[0].cause.contains("sample of 100"));
}
