//! Chains, grids, repeats and tables, in one to three dimensions.

use std::f64::consts::{PI, TAU};

use libm::{cos, hypot, sin};

use crate::common::{Scratch, assert_near};
use crate::reference::solve;
use crate::{run, run_in};

const FINE: &str = "--method yoshida4 --step 0.005 --stop 5 --every 0.5";

#[test]
fn a_wave_travels_round_a_periodic_chain() {
    for count in [3, 8, 3000] {
        let model = format!(
            "parameters = {{ q = '2*pi*ceil({count}/4)/{count}', omega = '2*sqrt(3/2)*sin(q/2)' }}
            [[chain]]
            name = 'b'\ncount = {count}\nperiodic = true\nmass = 2\nk = 3
            u0 = 'cos(q*i)'\nv0 = 'omega*sin(q*i)'"
        );
        let q = TAU * (f64::from(count) / 4.0).ceil() / f64::from(count);
        let table = run(&model, &format!("--step 0.002 --stop 5 --every 1 --columns b1.u,b{count}.u"));
        let omega = 6f64.sqrt() * sin(q / 2.0);
        table.follows("b1.u", |t| cos(q - omega * t), 2e-5);
        table.follows(&format!("b{count}.u"), |t| cos(omega * t), 2e-5);
    }
}

#[test]
fn a_sideways_wave_travels_round_a_taut_periodic_chain() {
    // The tension 0.1 over the spacing 1 is the sideways stiffness.
    let model = "dimensions = 2\nparameters = { q = 'pi/4', omega = '2*sqrt(0.1)*sin(q/2)' }
        [[chain]]
        name = 'b'\ncount = 8\nperiodic = true\nmass = 1\nk = 1\nspacing = 1\nlength = 0.9
        u0 = [0, '1e-5*cos(q*i)']\nv0 = [0, '1e-5*omega*sin(q*i)']";
    let table = run(model, &format!("{FINE} --columns b8.uy,b8-b1.force"));
    table.follows("b8-b1.force", |_| 0.1, 1e-9);
    table.follows("b8.uy", |t| 1e-5 * cos(2.0 * 0.1_f64.sqrt() * sin(PI / 8.0) * t), 1e-12);
}

#[test]
fn a_mode_of_a_chain_keeps_its_energy_to_itself() {
    let model = r#"[[chain]]
        name = "b"
        count = 7
        mass = 2
        k = 2
        u0 = "sin(2*pi*i/(n + 1))"
        v0 = "3*sin(5*pi*i/(n + 1))""#;
    let table = run(model, &format!("{FINE} --columns mode1.energy,mode2.energy,mode5.energy,energy.total"));
    // Each shape has the modal mass 2*(7 + 1)/2.
    let omega = 2.0 * sin(2.0 * PI / 16.0);
    table.follows("mode1.energy", |_| 0.0, 1e-20);
    table.follows("mode2.energy", |_| 4.0 * omega * omega, 1e-8);
    table.follows("mode5.energy", |_| 36.0, 1e-6);
    table.follows("energy.total", |_| 36.0 + 4.0 * omega * omega, 1e-6);
}

#[test]
fn repeats_tables_and_changes_all_build_the_same_chain() {
    let slope = |_, [a, b, c, va, vb, vc]: [f64; 6]| {
        let (first, second) = (2.0 * (b - a), 4.0 * (c - b) + 0.5 * (vc - vb));
        [va, vb, vc, first, (second - first) / 2.0, -second / 3.0]
    };
    let scratch = Scratch::new();
    scratch.write("bodies.csv", "name,mass,u0\nb1,1,1\nb2,2,\nb3,1+2,\n");
    scratch.write("springs.csv", "from,to,k,c\nb1,b2,2,\nb3,b2,4,0.5\n");
    let models = [
        "body_table = 'bodies.csv'\nspring_table = 'springs.csv'",
        "body = [{ name = 'b{i}', count = 3, mass = 'i', u0 = 'i == 1' }]
        spring = [{ from = 'b{i}', to = 'b{i+1}', count = 2, k = '2*i', c = '0.5*(i == n)' }]",
        "chain = [{ name = 'b', count = 3, mass = [1, 2, 9], k = 2, left = 'free', right = 'free' }]
        body = [{ name = 'b1', u0 = 1 }, { name = 'b3', mass = 3 }]
        spring = [{ name = 'b2-b3', k = 4, c = 0.5 }]",
    ];
    for model in models {
        let table = run_in(&scratch, model, "--method rk4 --step 0.005 --stop 5 --every 1");
        table.follows("b3.u", |t| solve(slope, [1.0, 0.0, 0.0, 0.0, 0.0, 0.0], t)[2], 1e-8);
    }
}

#[test]
fn a_damped_elastic_pendulum_from_tables_swings_in_space() {
    let scratch = Scratch::new();
    scratch.write("bodies.csv", "name,mass,x,y,z,fixed,v0_y\npivot,,1,1,1,true,\nbob,2,1.6,1,0.2,,1.5\n");
    scratch.write("springs.csv", "from,to,k,c,length\npivot,bob,80,1,0.9\n");
    let model =
        "dimensions = 3\ngravity = [0, 0, -10]\nbody_table = 'bodies.csv'\nspring_table = 'springs.csv'";
    let table = run_in(&scratch, model, "--step 0.0002 --stop 3 --every 0.5 --columns bob.*,pivot-bob.force");
    let length = |s: [f64; 6]| hypot(hypot(s[0], s[1]), s[2]);
    let tension =
        |s: [f64; 6]| 80.0 * (length(s) - 0.9) + (s[0] * s[3] + s[1] * s[4] + s[2] * s[5]) / length(s);
    let slope = |_, s: [f64; 6]| {
        let pull = -tension(s) / length(s) / 2.0;
        [s[3], s[4], s[5], pull * s[0], pull * s[1], pull * s[2] - 10.0]
    };
    let state = |t| solve(slope, [0.6, 0.0, -0.8, 0.0, 1.5, 0.0], t);
    table.follows("bob.ux", |t| state(t)[0] - 0.6, 1e-5);
    table.follows("bob.vy", |t| state(t)[4], 1e-5);
    table.follows("bob.az", |t| slope(t, state(t))[5], 1e-4);
    table.follows("pivot-bob.force", |t| tension(state(t)), 1e-4);
}

#[test]
fn a_roller_moves_along_its_free_axis_alone() {
    // The other end of the spring rises as it is told, and is free to slide too.
    let model = r#"dimensions = 2
        gravity = [0, -10]
        body = [{ name = "roller", mass = 2, at = [0, 0], fixed = [false, true] },
                { name = "lift", mass = 1, at = [4, 3], motion = ["free", "sin(t)"] }]
        spring = [{ from = "roller", to = "lift", k = 6 }]"#;
    let table = run(model, &format!("{FINE} --columns *.ux,*.uy"));
    let slope = |t: f64, [a, b, va, vb]: [f64; 4]| {
        let across = 4.0 + b - a;
        let pull = 6.0 * (1.0 - 5.0 / hypot(across, 3.0 + sin(t))) * across;
        [va, vb, pull / 2.0, -pull]
    };
    table.follows("roller.ux", |t| solve(slope, [0.0; 4], t)[0], 1e-7);
    table.follows("lift.ux", |t| solve(slope, [0.0; 4], t)[1], 1e-7);
    table.follows("roller.uy", |_| 0.0, 0.0);
    table.follows("lift.uy", sin, 1e-15);
}

#[test]
fn a_taut_string_of_beads_has_its_transverse_frequency() {
    let model = r#"dimensions = 2
        [[chain]]
        name = "p"
        count = 9
        at = ["2*(i - 1)", 0]
        mass = 0.5
        k = 4
        length = 1.5
        u0 = [0, "1e-5*sin(pi*(i - 1)/8)"]"#;
    let omega = 2.0 * (4.0 * 0.5 / (0.5 * 2.0_f64)).sqrt() * sin(PI / 16.0);
    run(model, &format!("{FINE} --columns p5.uy")).follows("p5.uy", |t| 1e-5 * cos(omega * t), 1e-13);
}

#[test]
fn a_square_and_a_cube_breathe_with_their_diagonals() {
    // A spring of length l adds k l^2 to the stiffness against swelling, and a body m r^2 to the inertia.
    let shapes = [
        (
            "dimensions = 2",
            "[2, 2]",
            "['0.2*(i - 1.5)', '0.2*(j - 1.5)']",
            "g2_2.ux",
            (4.0 * 3.0 + 2.0 * 2.0 * 5.0) / 2.0,
        ),
        (
            "dimensions = 3",
            "[2, 2, 2]",
            "['0.2*(i - 1.5)', '0.2*(j - 1.5)', '0.2*(l - 1.5)']",
            "g2_1_2.uz",
            (12.0 * 3.0 + 12.0 * 2.0 * 5.0) / 6.0_f64,
        ),
    ];
    for (top, count, u0, column, omega_squared) in shapes {
        let keys = "name = 'g', spacing = 2, mass = 1, k = 3, diagonals = { k = 5 }";
        let model = format!("{top}\ngrid = [{{ {keys}, count = {count}, u0 = {u0} }}]");
        let table = run(&model, &format!("{FINE} --columns {column}"));
        table.follows(column, |t| 0.1 * cos(omega_squared.sqrt() * t), 1e-6);
    }
}

#[test]
fn a_grid_lies_where_at_and_spacing_put_it() {
    let model = r#"dimensions = 2
        grid = [{ name = "g", count = [3, 2], spacing = [2, 5], at = [-1, 7], mass = 1, k = 1 }]
        body = [{ name = "post", fixed = true, at = [0, 8] }]
        spring = [{ name = "tape", from = "post", to = "g3_2", k = 0, length = 1 }]"#;
    assert_near(run(model, "--step 0.1 --stop 1 --columns tape.stretch").last("tape.stretch"), 4.0, 1e-14);
}
