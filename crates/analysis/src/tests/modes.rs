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
