//! Each spring law: its tension along a prescribed stretch, and the motion that it gives a mass.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use libm::{cos, exp, pow, sin};

use crate::common::{Table, assert_near};
use crate::reference::{released, solve};
use crate::run;

/// Stretches a spring by 2 sin t.
pub fn cycled(keys: &str) -> Table {
    let model = format!(
        "body = [{{ name = 'grip', motion = '2*sin(t)' }}, {{ name = 'idle', mass = 1 }}]
        spring = [{{ name = 's', from = 'ground', to = 'grip', {keys} }}]"
    );
    run(&model, "--step 0.001 --stop 10 --every 0.05 --columns s.force,s.stretch,energy.*")
}

/// `tension` takes the stretch, its rate and the time.
#[track_caller]
fn assert_tension(keys: &str, tension: impl Fn(f64, f64, f64) -> f64) {
    let table = cycled(keys);
    table.follows("s.stretch", |t| 2.0 * sin(t), 1e-14);
    table.follows("s.force", |t| tension(2.0 * sin(t), 2.0 * cos(t), t), 1e-6);
}

fn unit_mass_on(keys: &str, start: &str, options: &str) -> Table {
    let model = format!(
        "body = [{{ name = 'b', mass = 1, {start} }}]\nspring = [{{ from = 'ground', to = 'b', {keys} }}]"
    );
    run(&model, options)
}

#[test]
fn a_linear_spring_takes_up_its_slack_either_way() {
    assert_tension("k = -3, c = 0.5", |d, rate, _| -3.0 * d + 0.5 * rate);
    assert_tension("k = 3, gap = 0.5", |d, _, _| 3.0 * (d.abs() - 0.5).max(0.0) * d.signum());
}

#[test]
fn a_rattle_coasts_through_its_gap() {
    let table = unit_mass_on("k = 1, gap = 0.5", "v0 = 1", "--step 0.001 --stop 4.5 --every 0.1");
    let expected = |t: f64| match t - 0.5 {
        late if late < 0.0 => t,
        late if late < PI => 0.5 + sin(late),
        late => 0.5 - (late - PI),
    };
    table.follows("b.u", expected, 1e-6);
}

#[test]
fn polynomial_and_toda_springs_have_their_tensions() {
    assert_tension("law = 'polynomial', k = 2, k2 = -0.3, k3 = 0.7", |d, _, _| {
        2.0 * d - 0.3 * d * d + 0.7 * d * d * d
    });
    assert_tension("law = 'toda', k = 2, b = 0.7", |d, _, _| 2.0 / 0.7 * (1.0 - exp(-0.7 * d)));
    assert_tension("law = 'toda', k = 2, b = -1.5", |d, _, _| 2.0 / 1.5 * (exp(1.5 * d) - 1.0));
}

#[test]
fn duffings_oscillator_has_the_period_of_its_elliptic_integral() {
    // For u'' + u + u^3 = 0 from u = 1, the period is 4 K(1/4)/sqrt 2, and K follows from a mean of Gauss.
    let mean = (0..6).fold((1.0, 0.75_f64.sqrt()), |(a, b), _| ((a + b) / 2.0, (a * b).sqrt())).0;
    let quarter = FRAC_PI_2 / mean / 2f64.sqrt();
    let options = format!("--method yoshida4 --step {} --stop {}", quarter / 250.0, quarter * 9.0);
    assert_near(unit_mass_on("law = 'polynomial', k = 1, k3 = 1", "u0 = 1", &options).last("b.u"), 0.0, 1e-7);
}

#[test]
fn a_morse_bond_has_its_period_below_its_depth_and_lets_go_above() {
    let bond = "law = 'morse', depth = 2, b = 1.5";
    assert_tension("law = 'morse', depth = 2, b = 0.5", |d, _, _| 2.0 * (exp(-0.5 * d) - exp(-d)));
    // With the energy E, omega = b sqrt(2 (depth - E) / m). A speed of 1 gives E = 0.5.
    let period = TAU / (1.5 * 3f64.sqrt());
    let options = format!("--method yoshida4 --step {} --stop {}", period / 1000.0, 3.0 * period);
    let bound = unit_mass_on(bond, "v0 = 1", &(options + " --columns b.u,b.v,energy.total"));
    assert_near(bound.last("b.u"), 0.0, 1e-7);
    assert_near(bound.last("b.v"), 1.0, 1e-7);
    bound.follows("energy.total", |_| 0.5, 1e-7);
    let escaped = unit_mass_on(bond, "v0 = 3", "--step 0.001 --stop 10 --columns b.v");
    assert_near(escaped.last("b.v"), 5f64.sqrt(), 1e-5);
}

#[test]
fn a_contact_only_pushes_and_by_its_exponent() {
    let overlap = |d: f64| (-d - 0.4).max(0.0);
    assert_tension("law = 'contact', k = 3, gap = 0.4", |d, _, _| -3.0 * pow(overlap(d), 1.5));
    for exponent in [1.0, 2.0, 2.7] {
        assert_tension(
            &format!("law = 'contact', k = 3, gap = 0.4, c = 1, exponent = {exponent}"),
            |d, rate, _| {
                if overlap(d) > 0.0 { (rate - 3.0 * pow(overlap(d), exponent)).min(0.0) } else { 0.0 }
            },
        );
    }
}

#[test]
fn an_impact_has_hertzs_depth_and_duration() {
    let table = unit_mass_on("law = 'contact', k = 1", "v0 = -1", "--step 0.001 --stop 5");
    let depth = pow(1.25, 0.4);
    let duration = 0.8 * PI.sqrt() * libm::tgamma(0.4) / libm::tgamma(0.9) * depth;
    assert_near(table.column("b.u").into_iter().fold(0.0, f64::min), -depth, 1e-6);
    assert_near(table.last("b.u"), 5.0 - duration, 1e-6);
}

#[test]
fn a_cable_only_pulls() {
    assert_tension("law = 'cable', k = 3", |d, _, _| 3.0 * d.max(0.0));
    assert_tension("law = 'cable', k = 3, gap = 0.4, c = 1", |d, rate, _| {
        if d > 0.4 { (3.0 * (d - 0.4) + rate).max(0.0) } else { 0.0 }
    });
}

#[test]
fn a_bilinear_spring_hardens_kinematically() {
    for hardening in [0.0, 0.2] {
        let table = cycled(&format!("law = 'bilinear', k = 4, yield = 2, hardening = {hardening}"));
        // From rest it yields at a stretch of 0.5; after each turn, at twice that (Masing's rule).
        let backbone = |d: f64| 4.0 * d.min(0.5) + hardening * 4.0 * (d - 0.5).max(0.0);
        let force = |t: f64| {
            let (d, side) = (2.0 * sin(t), -cos(t).signum());
            let since_turn = backbone(2.0) - 2.0 * backbone((2.0 - side * d) / 2.0);
            if t < FRAC_PI_2 { backbone(d) } else { side * since_turn }
        };
        table.follows("s.force", force, 1e-5);
        let area_of_loop = 4.0 * (1.0 - hardening) * 2.0 * 1.5;
        // Both of these times fall where the spring is elastic, one cycle apart.
        let lost = table.at("energy.dissipated", (20.0 * (2.0 + TAU)).round() / 20.0)
            - table.at("energy.dissipated", 2.0);
        assert_near(lost, area_of_loop, 1e-4);
    }
}

#[test]
fn a_mass_that_yields_its_spring_keeps_a_permanent_set() {
    // Of the energy 2, the spring stores 1/2 and loses the rest over a stretch of 3/2.
    for method in ["verlet", "rk4"] {
        let options = format!("--method {method} --step 0.001 --stop 12 --every 0.5");
        let table = unit_mass_on("law = 'bilinear', k = 1, yield = 1", "v0 = 2", &options);
        let turn = PI / 6.0 + 3f64.sqrt();
        assert_near(table.last("b.u"), 1.5 + cos(12.0 - turn), 1e-5);
    }
}

#[test]
fn an_expression_sees_the_stretch_its_rate_and_the_time() {
    assert_tension("law = 'expression', tension = 'tanh(d)*(1 + t) + 0.1*rate^3', c = 0.2", |d, rate, t| {
        libm::tanh(d) * (1.0 + t) + 0.1 * rate * rate * rate + 0.2 * rate
    });
    let options = "--step 0.001 --stop 10 --every 1";
    unit_mass_on("law = 'expression', tension = '4*d + 0.3*rate'", "u0 = 1", options).follows(
        "b.u",
        |t| released(4.0, 0.3, t)[0],
        1e-5,
    );
    let van_der_pol = |t| solve(|_, [u, v]| [v, (1.0 - u * u) * v - u], [0.5, 0.0], t)[0];
    unit_mass_on("law = 'expression', tension = 'd - (1 - d^2)*rate'", "u0 = 0.5", options).follows(
        "b.u",
        van_der_pol,
        2e-5,
    );
}

#[test]
fn a_stiff_bilinear_spring_is_dry_friction_that_sticks() {
    // Coulomb's oscillator loses 2F/k in each half period: from 2.4 to -1.4, and to 0.4, where F = 0.5 holds it.
    let model = "body = [{ name = 'b', mass = 1, u0 = 2.4 }]
        spring = [{ from = 'ground', to = 'b', k = 1 }, { from = 'ground', to = 'b', law = 'bilinear', k = 1e4, yield = 0.5 }]";
    let table = run(model, "--step 0.001 --stop 200 --every 10");
    let stuck = &table.column("b.u")[1..];
    stuck.iter().for_each(|&u| assert_near(u, 0.4, 1e-3));
    // It only rings, within the yield/k that it gives.
    stuck.iter().for_each(|&u| assert_near(u, stuck[0], 1e-4));
}
