use super::*;
use crate::loaded::LoadedSpring;

fn loaded_spring(law: Law, load: f64) -> Rig {
    let mut rig = Rig::row(1, 1, law);
    rig.spring(GROUND, 0, law);
    rig.push(0, load, X);
    rig
}

#[test]
fn every_law_carries_its_load() {
    for (law, load, stretch) in [
        (("linear", [4.0, 3.0, 0.0, 0.0]), -2.0, -3.5),
        (("polynomial", [0.0, 0.0, 2.0, 0.0]), 54.0, 3.0),
        (("polynomial", [1.0, 0.0, -1.0, 0.0]), 0.375, 0.5),
        (("toda", [1.0, 1.0, 0.0, 0.0]), -1e6, -libm::log(1e6 + 1.0)),
        (("contact", [1e9, 0.5, 1.5, 0.0]), -1.0, -0.500001),
        (("contact", [1.0, 0.0, 0.5, 0.0]), -3.0, -9.0),
        (("cable", [1e-3, 100.0, 0.0, 0.0]), 1e-6, 100.001),
        (("bilinear", [10.0, 5.0, 0.1, 0.0]), 7.0, 2.5),
    ] {
        assert_near(loaded_spring(law, load).settle().unwrap()[0].get(0), stretch, 1e-12);
    }
}

#[test]
fn a_load_that_cannot_be_carried_names_its_body() {
    for (law, load) in [
        (linear(-1.0), 0.0),
        (linear(0.0), 1.0),
        (("polynomial", [1.0, 0.0, -1.0, 0.0]), 0.39),
        (("toda", [1.0, 1.0, 0.0, 0.0]), 1.01),
        (("contact", [1e9, 0.0, 1.5, 0.0]), 1.0),
        (("cable", [1.0, 0.0, 0.0, 0.0]), -1.0),
        (("bilinear", [10.0, 5.0, 0.0, 0.0]), 5.01),
    ] {
        let mut rig = loaded_spring(law, load);
        let cause = rig.settle().unwrap_err().cause;
        assert!(cause.contains("no stable equilibrium: body \"b1\""), "{law:?}: {cause}");
        rig.body([0.0; 3]);
        rig.spring(0, 1, linear(1e9));
        assert!(rig.settle().unwrap_err().cause.contains("equilibrium"), "{law:?}");
    }
}

#[test]
fn a_long_chain_sags_by_the_sum_of_its_weights() {
    let mut rig = Rig::row(1, 20_000, linear(3.0));
    rig.spring(GROUND, 0, linear(3.0));
    rig.network.gravity[0] = -1.0;
    assert_near(rig.settle().unwrap()[0].get(19_999), -20_000.0 * 20_001.0 / 6.0, 1e-11);
}

#[test]
fn a_stack_of_beads_closes_its_gaps() {
    let law = ("contact", [1e6, 0.1, 1.5, 0.0]);
    let mut rig = Rig::row(1, 300, law);
    rig.spring(GROUND, 0, law);
    rig.network.gravity[0] = -1.0;
    let drop: f64 = (1..=300).map(|above| 0.1 + libm::pow(f64::from(above) / 1e6, 2.0 / 3.0)).sum();
    assert_near(rig.settle().unwrap()[0].get(299), -drop, 1e-11);
}

#[test]
fn a_squeezed_chain_of_exponential_springs_shortens_evenly() {
    for (law, end) in [(("morse", [2.0, 1.5, 0.0, 0.0]), -30.0), (("toda", [9.0, 3.0, 0.0, 0.0]), -60.0)] {
        let mut rig = Rig::row(1, 300, law);
        rig.spring(GROUND, 0, law);
        rig.network.held.push(Held { body: 299, axis: 0, displacement: Signal::Constant(end) });
        assert_near(rig.settle().unwrap()[0].get(149), end / 2.0, 1e-11);
    }
}

/// For an even number of links between supports at one height, by the balance of each link.
fn rope_sag(links: u32, k: f64, length: f64) -> f64 {
    let extent = |pull: f64, axis: usize| -> f64 {
        let forces = (0..links / 2).map(|link| [pull, f64::from(link) + 0.5]);
        forces.map(|force| force[axis] * (length / libm::hypot(force[0], force[1]) + 1.0 / k)).sum()
    };
    extent(root(|pull| extent(pull, 0) - f64::from(links / 2), 0.0, 1e12), 1)
}

#[test]
fn ropes_hang_from_a_straight_slack_or_squeezed_start() {
    for (links, k, length) in
        [(10, 1.0, 1.0), (10, 1e9, 1.0), (10, 1e9, 1.5), (200, 1e4, 1.2), (200, 1e9, 2.0), (600, 1e7, 1.3)]
    {
        for (dimensions, law) in [(2, linear(k)), (3, linear(k)), (2, ("cable", [k, 0.0, 0.0, 0.0]))] {
            let mut rig = Rig::row(dimensions, links + 1, law);
            rig.set_lengths(length);
            rig.hold(0, 0..dimensions);
            rig.hold(links as usize, 0..dimensions);
            rig.network.gravity[1] = -1.0;
            assert_near(rig.settle().unwrap()[1].get(links as usize / 2), -rope_sag(links, k, length), 1e-8);
        }
    }
}

#[test]
fn a_rope_held_at_one_end_swings_down_even_from_upright() {
    for (links, k) in [(1, 1e10), (30, 1e3), (300, 1e9)] {
        for gravity in [[0.0, -1.0, 0.0], [-1.0, 0.0, 0.0]] {
            let mut rig = Rig::row(2, links + 1, linear(k));
            rig.hold(0, 0..2);
            rig.network.gravity = gravity;
            let (u, n) = (rig.settle().unwrap(), f64::from(links));
            let depth = gravity[0] * (n + u[0].get(links as usize)) + gravity[1] * u[1].get(links as usize);
            assert_near(depth, n + n * (n + 1.0) / (2.0 * k), 1e-10);
        }
    }
}

#[test]
fn a_shallow_arch_snaps_through_only_past_its_limit() {
    let carried = |height: f64| 2000.0 * height * (libm::hypot(1.0, 0.1) / libm::hypot(1.0, height) - 1.0);
    for (load, low, high) in [(0.37, 0.06, 0.1), (0.4, -1.0, -0.1)] {
        let mut rig = Rig::new(2);
        [[-1.0, 0.0, 0.0], [0.0, 0.1, 0.0], [1.0, 0.0, 0.0]].into_iter().for_each(|at| rig.body(at));
        for foot in [0, 2] {
            rig.spring(foot, 1, linear(1000.0));
            rig.hold(foot as usize, 0..2);
        }
        rig.push(1, load, [0.0, -1.0, 0.0]);
        assert_near(
            0.1 + rig.settle().unwrap()[1].get(1),
            root(|height| load - carried(height), low, high),
            1e-9,
        );
    }
}

#[test]
fn bodies_on_hilltops_roll_into_wells() {
    let mut rig = Rig::row(1, 50, linear(0.0));
    for body in 0..50 {
        rig.spring(GROUND, body, ("polynomial", [-f64::from(body + 1), 0.0, 1.0, 0.0]));
    }
    for (body, u) in rig.settle().unwrap()[0].iter().enumerate() {
        assert_near(u * u, body as f64 + 1.0, 1e-12);
    }
}

#[test]
fn a_body_stays_in_the_well_where_it_starts() {
    let rig = loaded_spring(("expression", [0.0, 0.0, 0.0, 0.0]), 0.1);
    for start in (-32..30).map(|tenths| f64::from(tenths) / 10.0) {
        let u = crate::settle(&rig.finished(), &[Field::same(start, 1)], &name).unwrap();
        assert_near(u[0].get(0), libm::asin(0.1), 1e-12);
    }
}

#[test]
fn a_floating_bar_keeps_its_centre_if_its_loads_balance() {
    for dimensions in 1..=3 {
        let mut rig = Rig::row(dimensions, 5, linear(8.0));
        rig.push(4, 2.0, X);
        assert!(rig.settle().unwrap_err().cause.contains("nothing holds body \"b1\""));
        rig.push(0, -2.0, X);
        let u = rig.settle().unwrap();
        assert_near(u[0].get(0), -0.5, 1e-12);
        assert_near(u[0].get(4), 0.5, 1e-12);
    }
}

/// Ten bodies square, level, under gravity.
fn cloth(law: Law, diagonals: bool) -> Rig {
    let mut rig = Rig::sheet(3, [10, 10], law);
    for body in (0..90).filter(|body| diagonals && body % 10 > 0) {
        rig.spring(body, body + 9, law);
        rig.spring(body - 1, body + 10, law);
    }
    rig.network.gravity[2] = -1.0;
    rig
}

#[test]
fn a_cloth_hangs_its_whole_weight_on_its_corners() {
    for (law, diagonals) in
        [(linear(1e3), false), (linear(1e6), true), (("cable", [1e5, 0.0, 0.0, 0.0]), true)]
    {
        for corners in [&[0][..], &[0, 9], &[0, 9, 90, 99]] {
            let mut rig = cloth(law, diagonals);
            corners.iter().for_each(|&corner| rig.hold(corner, 0..3));
            let u = rig.settle().unwrap();
            let (network, mut carried) = (rig.finished(), 0.0);
            for spring in LoadedSpring::all(&network, &u) {
                spring.stiffness.gradient(spring.tension, |body, axis, force| {
                    if axis == 2 && corners.contains(&body) {
                        carried += force;
                    }
                });
            }
            assert_near(carried, (100 - corners.len()) as f64, 1e-8);
            assert!(rig.modes(&u, Some(1))[0].omega >= 0.0);
        }
    }
}
