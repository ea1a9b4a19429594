//! The springs of polymers and lattices: `fene`, `potential`, and those that a wildcard puts on every site.

use libm::{cos, log, sin};

use crate::common::{Scratch, Table, assert_near, assert_same};
use crate::laws::cycled;
use crate::{run, words};

const KREMER_GREST: &str = "law = 'fene', k = 30, max_length = 1.5, epsilon = 1";

/// Four beads in space. Values for them are from LAMMPS (29 Sep 2021) at the same step.
pub fn beads(keys: &str) -> Table {
    let model = format!(
        "dimensions = 3
        body = [{{ name = 'b1', mass = 2, at = [0, 0, 0], v0 = [0.3, 0.2, 0] }},
                {{ name = 'b2', mass = 2, at = [1, 0, 0], v0 = [-0.4, 0, 0.1] }},
                {{ name = 'b3', mass = 2, at = [1.8, 0.6, 0], v0 = [0, -0.3, 0.2] }},
                {{ name = 'b4', mass = 2, at = [2.4, 0.9, 0.7], v0 = [0.1, 0.1, -0.3] }}]
        spring = [{{ from = 'b{{i}}', to = 'b{{i+1}}', count = 3, {keys} }}]"
    );
    run(&model, "--step 0.002 --stop 2 --every 0.1 --columns b4.u*,energy.*")
}

#[track_caller]
pub fn assert_ends_with(table: &Table, expected: [f64; 4]) {
    for (column, expected) in ["b4.ux", "b4.uy", "b4.uz", "energy.potential"].into_iter().zip(expected) {
        assert_near(table.last(column), expected, 1e-9);
    }
}

fn report(model: &str, line: &str) -> Table {
    let scratch = Scratch::new();
    scratch.write("model.toml", model);
    Table::parse(&scratch.client(&words(line)).expect(0).stdout)
}

#[test]
fn fene_bonds_move_beads_as_in_lammps_whatever_their_length() {
    for length in ["", ", length = 0", ", length = 7"] {
        let table =
            beads(&format!("law = 'fene', k = 30, max_length = 1.5, epsilon = 1.2, sigma = 0.95{length}"));
        assert_ends_with(&table, [0.054289461776, -0.337834663590, -0.801092303329, 56.247037084769]);
    }
    let without_core = beads("law = 'fene', k = 3, max_length = 1.5");
    assert_ends_with(&without_core, [-1.848414078222, -1.083692280758, -0.827910843006, 2.504559851713]);
}

#[test]
fn in_one_dimension_a_fene_bond_is_odd_in_its_stretch() {
    let table = cycled("law = 'fene', k = 3, max_length = 2.5");
    let room = |t: f64| 1.0 - 0.64 * sin(t) * sin(t);
    table.follows("s.force", |t| 6.0 * sin(t) / room(t), 1e-12);
    table.follows("energy.potential", |t| -1.5 * 6.25 * log(room(t)), 1e-12);
}

#[test]
fn a_table_gives_fene_bonds_however_it_spells_their_limit() {
    let scratch = Scratch::new();
    let model = "spring_table = 's.csv'\nbody = [{ name = 'b', mass = 1, u0 = 1 }]";
    for heading in ["max_length", "Max length"] {
        scratch.write("s.csv", format!("from,to,law,k,{heading}\nground,b,fene,3,2\n"));
        let table = scratch.table(model, &words("--step 0.01 --stop 0.01 --columns *.force"));
        assert_near(table.at("ground-b.force", 0.0), 4.0, 1e-14);
    }
}

#[test]
fn the_ends_of_a_fene_bond_without_a_core_may_coincide_and_cross() {
    let model = |place: f64| {
        format!(
            "dimensions = 2\nspring = [{{ from = 'a', to = 'b', law = 'fene', k = 1, max_length = 1e4 }}]
            body = [{{ name = 'a', fixed = true }}, {{ name = 'b', mass = 1, at = [{place}, 0], v0 = [1, 0] }}]"
        )
    };
    for place in [0.0, 1.0] {
        let table = run(&model(place), "--step 0.001 --stop 7 --every 0.1 --columns b.ux");
        table.follows("b.ux", |t| sin(t) + place * (cos(t) - 1.0), 1e-6);
    }
}

#[test]
fn a_pulled_fene_chain_settles_and_vibrates_by_its_formula() {
    // k r/(1 - r²/R²) is 900 at r = 1.2, where the slope is k (1 + 0.64)/0.36².
    let model = "settle = true\nforce = [{ on = 'b1', value = 900 }]
        chain = [{ name = 'b', count = 1, mass = 1, right = 'free', law = 'fene', k = 270, max_length = 1.5 }]";
    assert_near(report(model, "settle model.toml").last("u"), 1.2, 1e-10);
    assert_near(report(model, "modes model.toml").last("omega"), (270.0 * 1.64f64).sqrt() / 0.36, 1e-7);
    let pushed = report(model, "pushover model.toml --control b1 --to 1.4 --steps 4");
    assert_near(pushed.last("factor"), 270.0 * 1.4 / (1.0 - 1.96 / 2.25) / 900.0, 1e-7);
    // Kremer and Grest's bond is slack at 0.9609.
    let free = format!(
        "dimensions = 2\nsettle = true\nbody = [{{ name = 'a', fixed = true }}, {{ name = 'b', mass = 1, at = [1.4, 0] }}]
        spring = [{{ from = 'a', to = 'b', {KREMER_GREST} }}]"
    );
    assert_near(1.4 + run(&free, "--stop 0.1 --columns b.ux").last("b.ux"), 0.960897199, 1e-8);
}

#[test]
fn reaching_max_length_fails_alike_on_any_split_and_under_any_method() {
    let scratch = Scratch::new();
    let pulled = "chain = [{ name = 'b', count = 90, mass = 1, law = 'fene', k = 1, max_length = 1 }]
        body = [{ name = 'b70', motion = 0 }, { name = 'b71', motion = '1.3*t' }, { name = 'b72', motion = '0.7*t' }]";
    let thrown = format!(
        "dimensions = 3\nbody = [{{ name = 'b70', v0 = [-90, 9, 0] }}, {{ name = 'b80', v0 = [-90, 9, 0] }}]
        chain = [{{ name = 'b', count = 90, spacing = 0.97, mass = 1, {KREMER_GREST} }}]"
    );
    let cases =
        ["verlet", "yoshida4", "rk4", "euler", "newmark"].map(|method| (pulled, method, "at step 77 "));
    for (model, method, step) in cases.into_iter().chain([(thrown.as_str(), "verlet", "at step 1 ")]) {
        let failure = |workers: &str| {
            let options = format!("--step 0.01 --stop 2 --every 2 --method {method} --workers {workers}");
            let done = scratch.attempt(model, &words(&options)).expect(1);
            let said = done.says(&["\"b70-b71\" has reached its max_length", step, "smaller step"]).stderr;
            said[said.find("error").unwrap()..].to_owned()
        };
        let first = failure("1");
        if method != "newmark" {
            assert_same(&failure("4"), &first);
        }
    }
}

#[test]
fn the_automatic_step_follows_a_fene_bond_close_to_its_limit() {
    // The speed leaves 1% of the room.
    let fast = "chain = [{ name = 'b', count = 1, mass = 1, right = 'free', law = 'fene', k = 1, max_length = 1, \
                v0 = 'sqrt(ln(100))' }]";
    let table = run(fast, "--stop 10 --columns b1.u,energy.total");
    table.follows("energy.total", |_| 0.5 * log(100.0), 1e-3);
    assert!(table.peak("b1.u") > 0.99);
    let squeezed = format!(
        "dimensions = 2\nchain = [{{ name = 'b', count = 3, spacing = 0.8, mass = 1, left = 'free', right = 'free', {KREMER_GREST} }}]"
    );
    run(&squeezed, "--stop 2 --columns energy.*").balances(2e-3);
    // A long load would give a free body any energy, and this one next to none.
    let loaded = "force = [{ on = 'b1', value = 4 }]
        chain = [{ name = 'b', count = 1, mass = 1, friction = 1, right = 'free', law = 'fene', k = 6, max_length = 1 }]";
    assert_near(run(loaded, "--stop 40").last("b1.u"), 0.5, 1e-6);
}

#[test]
fn dumbbells_in_a_bath_have_boltzmanns_bond_length_at_the_usual_step() {
    let model = format!(
        "dimensions = 3\noutput = {{ start = 10, columns = ['r'], define.r = 'mean([*.stretch])' }}
        body = [{{ name = 'b{{i}}', count = 200, at = ['0.97*i', 0, 0], mass = 1, friction = 0.5, temperature = 1 }}]
        spring = [{{ from = 'b{{2*i - 1}}', to = 'b{{2*i}}', count = 100, length = 0, {KREMER_GREST} }}]"
    );
    let lengths = run(&model, "--step 0.01 --stop 60 --every 0.25").column("r");
    // The mean of r with the weight r² exp(-energy), by quadrature.
    assert_near(lengths.iter().sum::<f64>() / lengths.len() as f64, 0.97012, 7e-4);
}

#[test]
fn a_potential_pulls_with_its_slope_and_stores_its_value() {
    let table = cycled("law = 'expression', potential = '5 + d^4/4 - cos(3*d) + max(d, 0)^2', c = 0.3");
    let d = |t: f64| 2.0 * sin(t);
    let tension = |d: f64| d * d * d + 3.0 * sin(3.0 * d) + 2.0 * d.max(0.0);
    let energy = |d: f64| 5.0 + d * d * d * d / 4.0 - cos(3.0 * d) + d * d.max(0.0);
    table.follows("s.force", |t| tension(d(t)) + 0.6 * cos(t), 1e-6);
    table.follows("energy.potential", |t| energy(d(t)), 1e-12);
    table.follows("energy.dissipated", |t| 0.6 * t + 0.3 * sin(2.0 * t), 1e-5);
    table.balances(1e-5);
}

#[test]
fn a_potential_moves_beads_as_in_lammps_and_its_offset_trips_no_guard() {
    let expanded = "-30/2*1.5^2*ln(1 - (d/1.5)^2) + max(2/d^6 - 1, 0)^2";
    let table = beads(&format!("law = 'expression', length = 0.1, potential = '{expanded}'"));
    assert_ends_with(&table, [0.173297235067, -0.492126559777, -0.827948156732, 67.019408090785]);
    assert_eq!(table.peak("energy.dissipated"), 0.0);
    let table = beads("law = 'expression', length = 1.1, potential = '1000 + 30*d^2'");
    assert_ends_with(&table, [0.213936063657, 0.062414650269, -0.523447335259, 3000.120506277512]);
}

#[test]
fn tensions_and_potentials_replace_each_other_and_stand_in_tables() {
    let scratch = Scratch::new();
    scratch.write(
        "s.csv",
        "name,from,to,law,tension,potential\nt,ground,b1,expression,8*d,\np,ground,b1,expression,,8*d^2\n",
    );
    let model = "spring_table = 's.csv'
        chain = [{ name = 'b', count = 3, mass = 1, u0 = 'i', law = 'expression', potential = 'i*d^2' }]
        spring = [{ name = 'b1-b2', tension = '7*d' }, { name = 't', potential = '32*d^2' }]";
    let table = scratch
        .table(model, &words("--step 0.01 --stop 0.01 --columns b1-b2.force,b2-b3.force,energy.potential"));
    let first = ["b1-b2.force", "b2-b3.force", "energy.potential"].map(|column| table.at(column, 0.0));
    assert_eq!(first, [7.0, 6.0, 1.0 + 3.0 + 36.0 + 32.0 + 8.0]);
    let own = scratch.attempt(model, &words("--step 0.01 --stop 0.01 --columns p.energy")).expect(0);
    assert_eq!(Table::parse(&own.stdout).at("p.energy", 0.0), 8.0);
    assert!(!own.stderr.contains("is 0"), "{}", own.stderr);
    // The note on uncounted energy passes over the potential before it.
    let total = scratch.attempt(model, &words("--step 0.01 --stop 0.01 --columns energy.total"));
    total.expect(0).says(&["leaves out the energy stored in spring \"b1-b2\""]);
    let grid = "grid = [{ name = 'g', count = [2, 2], mass = 1, u0 = 'i', law = 'expression', tension = 'd', \
                diagonals.potential = '3*d^2' }]";
    assert_eq!(
        run(grid, "--step 0.01 --stop 0.01 --columns energy.potential").at("energy.potential", 0.0),
        6.0
    );
}

#[test]
fn a_wildcard_gives_the_springs_of_a_repeat() {
    let model = |ends: &str| {
        format!(
            "chain = [{{ name = 'b', count = 80, mass = 1, k = 1, u0 = 'randn()' }}]\nbody = [{{ name = 'other', mass = 1, u0 = 1 }}]
            spring = [{{ {ends}, law = 'expression', potential = '1 - cos(d) + d^3/50' }}]"
        )
    };
    let (scratch, options) =
        (Scratch::new(), words("--step 0.02 --stop 4 --columns *.force,*b7*.energy,other.u,energy.total"));
    for ends in ["from = 'ground', to = 'bX'", "from = 'bX', to = 'ground'"] {
        let repeated = scratch.run(&model(&format!("{}, count = 80", ends.replace('X', "{i}"))), &options);
        assert_same(&scratch.run(&model(&ends.replace('X', "*")), &options), &repeated);
        let total = Table::parse(&repeated).column("energy.total");
        assert_near(total[total.len() - 1], total[0], 1e-3 * total[0]);
    }
}

#[test]
fn on_site_springs_open_a_gap_and_each_draws_its_own_numbers() {
    let ring = "chain = [{ name = 'b', count = 4, mass = 1, k = 1, periodic = true }]
        spring = [{ from = 'ground', to = 'b*', law = 'expression', potential = '3*(1 - cos(d))' }]";
    for (omega, square) in
        report(ring, "modes model.toml").column("omega").into_iter().zip([3.0, 5.0, 5.0, 7.0])
    {
        assert_near(omega * omega, square, 1e-9);
    }
    let sheet = "dimensions = 2\nbody = [{ name = 'b{i}', count = 2, mass = 1, u0 = [1, 1] }]
        spring = [{ from = 'ground', to = 'b*', direction = [0, 1], k = 'rand()' }]";
    let table = run(sheet, "--step 0.01 --stop 1 --columns *.force,b1.ux");
    assert_ne!(table.at("ground-b1.force", 0.0), table.at("ground-b2.force", 0.0));
    assert_eq!(table.last("b1.ux"), 1.0);
}
