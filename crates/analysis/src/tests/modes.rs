use std::f64::consts::PI;

use super::*;

fn assert_omegas(modes: &[NormalMode], mut expected: Vec<f64>) {
    expected.sort_by(f64::total_cmp);
    modes.iter().zip(expected).for_each(|(mode, omega)| assert_near(mode.omega, omega, 1e-10));
}

/// Of a row of unit masses and springs with free ends.
fn free_omega(mode: u32, bodies: u32) -> f64 {
    2.0 * libm::sin(f64::from(mode) * PI / f64::from(2 * bodies))
}

#[test]
fn a_free_chain_has_one_rigid_mode_at_any_size() {
    for bodies in [1, 2, 40, 30_000] {
        let rig = Rig::row(1, bodies, linear(1.0));
        let modes = rig.modes(&rig.rest(), Some(4));
        assert_eq!(modes.len(), 4.min(bodies as usize));
        assert_omegas(&modes, (0..4.min(bodies)).map(|mode| free_omega(mode, bodies)).collect());
        assert_near(modes[0].mass_fraction(X), 1.0, 1e-10);
    }
}

#[test]
fn a_square_sheet_has_every_repeated_mode() {
    let rig = Rig::sheet(1, [40, 40], linear(1.0));
    let all = (0..1600).map(|n| libm::hypot(free_omega(n % 40, 40), free_omega(n / 40, 40)));
    assert_omegas(&rig.modes(&rig.rest(), Some(30)), all.collect());
}

#[test]
fn a_chain_on_a_foundation_parts_its_crowded_modes_above_a_lone_one() {
    let mut rig = Rig::row(1, 5000, linear(1.0));
    (0..5000).for_each(|body| rig.spring(GROUND, body, linear(1.0)));
    rig.body([0.0; 3]);
    rig.spring(GROUND, 5000, linear(0.25));
    let modes = rig.modes(&rig.rest(), Some(5));
    assert_near(modes[0].omega, 0.5, 1e-12);
    for mode in 1..4 {
        assert_near((modes[mode + 1].omega_squared - 1.0).sqrt(), free_omega(mode as u32, 5000), 1e-6);
    }
}

#[test]
fn a_sheet_without_diagonals_has_a_loose_mode_for_each_row_and_column() {
    let rig = Rig::sheet(2, [20, 20], linear(1.0));
    assert!(rig.modes(&rig.rest(), Some(5)).iter().all(|mode| mode.omega == 0.0));
    assert_omegas(&rig.modes(&rig.rest(), Some(40)), vec![0.0; 40]);
    let all = rig.modes(&rig.rest(), None);
    assert_omegas(&all, (0..800).map(|n| free_omega(n / 40, 20)).collect());
    assert_near(all[0].mass_fraction(X), 1.0, 1e-10);
    assert_near(all[1].mass_fraction([0.0, 1.0, 0.0]), 1.0, 1e-10);
}

#[test]
fn the_first_rigid_mode_carries_all_the_mass_however_few_are_asked_for() {
    let mut rig = Rig::sheet(2, [30, 30], linear(1.0));
    (0..30 * 29).filter(|body| body % 30 > 0).for_each(|body| rig.spring(body, body + 29, linear(1.0)));
    assert_near(rig.modes(&rig.rest(), Some(1))[0].mass_fraction(X), 1.0, 1e-10);
}

#[test]
fn a_flat_braced_sheet_is_loose_out_of_its_plane() {
    let mut rig = Rig::sheet(3, [40, 40], linear(1.0));
    (0..40 * 39).filter(|body| body % 40 > 0).for_each(|body| rig.spring(body, body + 39, linear(1.0)));
    assert_omegas(&rig.modes(&rig.rest(), Some(10)), vec![0.0; 10]);
}

#[test]
fn tension_gives_a_string_its_pitch_and_compression_makes_it_unstable() {
    for bodies in [12, 1000] {
        for tension in [0.01, -0.01] {
            let mut rig = Rig::row(3, bodies + 1, linear(1.0));
            rig.set_lengths(1.0 - tension);
            rig.hold(0, 0..3);
            rig.hold(bodies as usize, 0..3);
            let sideways = (2..2 * bodies).map(|n| 0.1f64.copysign(tension) * free_omega(n / 2, bodies));
            assert_omegas(&rig.modes(&rig.rest(), Some(6)), sideways.collect());
        }
    }
}

#[test]
fn a_soft_mode_beside_a_very_stiff_spring_is_not_taken_for_rigid() {
    let mut rig = Rig::row(1, 2, linear(1e14));
    rig.spring(GROUND, 0, linear(2.0));
    assert_near(rig.modes(&rig.rest(), None)[0].omega, 1.0, 1e-10);
}

/// Unit masses and springs from the ground up. Each mass is two halves on a `link`, with a `dummy` mass between.
fn linked_storeys(storeys: u32, link: f64, dummy: f64) -> Rig {
    let mut rig = Rig::new(1);
    for body in 0..3 * storeys {
        rig.body([0.0; 3]);
        rig.network.bodies.mass.set(body as usize, if body % 3 == 1 { dummy } else { 0.5 });
        rig.spring(
            body.checked_sub(1).unwrap_or(GROUND),
            body,
            linear(if body % 3 == 0 { 1.0 } else { link }),
        );
    }
    rig
}

#[test]
fn low_modes_keep_their_digits_beside_dummy_masses_and_rigid_links() {
    // These sizes take the dense solver, subspace iteration and Lanczos's method.
    for (storeys, count) in [(5, None), (400, Some(5)), (7000, Some(5))] {
        for (link, dummy) in [(1e13, 1e-13), (1e18, 1e-12), (1e15, 1e-40)] {
            let rig = linked_storeys(storeys, link, dummy);
            let expected = (0..5).map(|mode| free_omega(2 * mode + 1, 2 * storeys + 1));
            assert_omegas(&rig.modes(&rig.rest(), count), expected.collect());
        }
    }
}

#[test]
fn modes_far_apart_are_each_accurate() {
    for bodies in [4, 500] {
        // A chain of tiny masses, beside a free pair and a very slow oscillator.
        let mut rig = Rig::row(1, bodies, linear(1.0));
        rig.network.bodies.mass = Field::same(1e-30, bodies as usize);
        (0..3).for_each(|_| rig.body([0.0; 3]));
        rig.spring(bodies, bodies + 1, linear(2.0));
        rig.spring(GROUND, bodies + 2, linear(1e-12));
        let fast = [1, 2].map(|mode| 1e15 * free_omega(mode, bodies));
        assert_omegas(&rig.modes(&rig.rest(), Some(6)), [&[0.0, 0.0, 1e-6, 2.0][..], &fast].concat());
    }
}

#[test]
fn a_violently_unstable_mode_does_not_blur_the_slow_ones() {
    for mass in [1e-9, 1e-15] {
        let mut rig = Rig::row(1, 600, linear(1.0));
        rig.body([0.0; 3]);
        rig.network.bodies.mass.set(600, mass);
        rig.spring(GROUND, 600, linear(-1.0));
        let expected = vec![-mass.sqrt().recip(), 0.0, free_omega(1, 600), free_omega(2, 600)];
        assert_omegas(&rig.modes(&rig.rest(), Some(4)), expected);
    }
}

#[test]
fn a_rigid_bar_at_a_slant_turns_on_a_soft_spring() {
    let mut rig = Rig::new(2);
    [[0.0, 0.0, 0.0], [3.0, 4.0, 0.0], [7.0, 1.0, 0.0]].into_iter().for_each(|at| rig.body(at));
    rig.hold(0, 0..2);
    rig.hold(2, 0..2);
    rig.spring(0, 1, linear(1e20));
    rig.spring(1, 2, linear(9.0));
    assert_omegas(&rig.modes(&rig.rest(), None), vec![3.0, 1e10]);
}

#[test]
fn a_mode_that_rounding_hides_is_marked() {
    let mut rig = Rig::row(1, 2, linear(1e40));
    rig.spring(GROUND, 0, linear(2.0));
    assert!(rig.modes(&rig.rest(), None)[0].is_uncertain);
}

#[test]
fn a_long_chain_of_no_length_has_each_of_rouses_modes_three_times() {
    let mut rig = Rig::row(3, 7000, linear(1.0));
    rig.set_lengths(0.0);
    assert_omegas(&rig.modes(&rig.rest(), Some(9)), (0..9).map(|mode| free_omega(mode / 3, 7000)).collect());
}
