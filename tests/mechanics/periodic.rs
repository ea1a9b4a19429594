//! Lattices, periodic boundaries, and springs among neighbours.

use std::f64::consts::TAU;

use crate::common::{Scratch, Table, assert_near, assert_same};
use crate::{run, words};

const TRIANGULAR: &str = "cell = [[1, 0], [0.5, 'sqrt(3)/2']]";

fn lattice(dimensions: usize, keys: &str) -> String {
    format!("dimensions = {dimensions}\nlattice = [{{ name = 'n', {keys} }}]\n")
}

#[test]
fn a_plane_wave_goes_round_a_torus() {
    let (phase, omega) = ("2*pi*(i/6 + 2*j/5)", (4.0 - 1.0 - 2.0 * libm::cos(0.4 * TAU)).sqrt());
    let torus = format!(
        "grid = [{{ name = 'g', count = [6, 5], periodic = true, mass = 1, k = 1, \
         u0 = 'cos({phase})', v0 = '{omega}*sin({phase})' }}]"
    );
    let table = run(&torus, "--method yoshida4 --step 0.01 --stop 10 --every 1 --columns g6_5.u");
    table.follows("g6_5.u", |t| libm::cos(omega * t), 1e-6);
}

/// The values are from LAMMPS (29 Sep 2021), in a triclinic box with `bond_style morse` and `fix nve`.
#[test]
fn a_sheet_drifts_through_its_sheared_box_as_in_lammps() {
    let moving = "count = [5, 4], mass = 1, v0 = ['0.3*sin(i*(j + 1)) + 0.5', '0.3*cos(3*i + j^2)']";
    let morse = "within = 1.1, law = 'morse', depth = 2, b = 1.5, length = 0.95";
    let in_box = "box = [[5, 0], [2, '2*sqrt(3)']]\n";
    for model in [
        lattice(2, &format!("{TRIANGULAR}, {moving}, {morse}, periodic = true")),
        lattice(2, &format!("{TRIANGULAR}, {moving}, {morse}")) + in_box,
        lattice(2, &format!("{TRIANGULAR}, {moving}"))
            + in_box
            + &format!("spring = [{{ among = 'n*', {morse} }}]"),
    ] {
        let table = run(&model, "--step 0.01 --stop 5 --every 5 --columns n5_4.u*,energy.potential");
        assert_near(table.last("n5_4.ux"), 2.547_772_537_575, 1e-10);
        assert_near(table.last("n5_4.uy"), 0.151_314_894_159, 1e-10);
        assert_near(table.last("energy.potential"), 1.093_308_751_624, 1e-10);
    }
}

#[test]
fn a_spring_and_an_angle_join_the_nearest_images() {
    let beads = |places: &str, top: &str| {
        format!(
            "dimensions = 2\n{top}\n\
             body = [{{ name = 'b{{i}}', count = 3, mass = 1, at = [{places}, [0, 0.5, 0.25]], v0 = ['i', 'i^2/4'] }}]\n\
             spring = [{{ from = 'b{{i}}', to = 'b{{i+1}}', count = 2, k = 9, length = 1 }}]\n\
             angle = [{{ bodies = ['b1', 'b2', 'b3'], k = 2, angle = 2 }}]"
        )
    };
    let options = "--step 0.01 --stop 3 --every 3";
    let (wrapped, whole) = (beads("[7.5, 0.5, 17.5]", "box = [8, 6]"), beads("[-0.5, 0.5, 1.5]", ""));
    assert_eq!(run(&wrapped, options).rows, run(&whole, options).rows);
}

#[test]
fn check_shows_the_periods() {
    let scratch = Scratch::new();
    let keys =
        "cell = [[2, 0], [1, 3]], count = [4, 5], periodic = [false, true], within = 2, mass = 1, k = 1";
    scratch.write("model.toml", lattice(2, keys));
    assert!(scratch.client(&["check", "model.toml"]).expect(0).stdout.contains("periods      [[5, 15]]\n"));
}

#[test]
fn a_couple_cannot_turn_a_torus() {
    let keys = "count = [4, 4], periodic = true, within = 1.1, keep = 0.9, mass = 1, k = 1, length = 0.9";
    let model = lattice(2, &format!("{TRIANGULAR}, {keys}"))
        + "settle = true\nforce = [{ on = 'n1_1', value = 0.1, direction = [1, 0] }, \
                                  { on = 'n3_3', value = -0.1, direction = [1, 0] }]";
    let table = run(&model, "--step 0.1 --stop 20 --columns n1_1.ux,energy.kinetic");
    assert!(table.peak("n1_1.ux") > 0.01 && table.peak("energy.kinetic") < 1e-18);
}

#[test]
fn any_split_and_a_resume_give_the_same_bytes_across_faces() {
    let stirred = "mass = '1 + rand()', k = 1, v0 = ['0.2*randn()', '0.2*randn()']";
    let honeycomb = format!("{TRIANGULAR}, basis = [[0, 0], [0.5, 'sqrt(3)/6']], within = 0.6, length = 0.4");
    let models = [
        lattice(
            2,
            &format!("{TRIANGULAR}, count = [20, 9], periodic = true, within = 1.1, break = 0.25, {stirred}"),
        ),
        lattice(2, &format!("{honeycomb}, count = [7, 5], periodic = [true, false], keep = 0.9, {stirred}")),
        lattice(
            3,
            "cell = [[0, 1, 1], [1, 0, 1], [1, 1, 0]], count = [4, 3, 2], periodic = true, within = 1.5, mass = 1, \
             k = 1, c = 0.1, friction = 0.1, temperature = 0.01",
        ),
        "grid = [{ name = 'g', count = [17, 4, 3], periodic = true, mass = 1, k = 1, u0 = 'randn()' }]"
            .into(),
        format!(
            "dimensions = 2\ngrid = [{{ name = 'g', count = [6, 5], spacing = 1, periodic = [false, true], \
             diagonals = true, bending = 0.1, {stirred} }}]"
        ),
        format!(
            "dimensions = 2\nchain = [{{ name = 'b', count = 30, spacing = 1, periodic = true, {stirred} }}]"
        ),
        "dimensions = 2\nbox = 6\nspring = [{ among = 'p*', within = 1.6, k = 1, length = 0 }]\n\
         body = [{ name = 'p{i}', count = 40, mass = 1, at = ['6*rand()', '6*rand()'] }]"
            .into(),
    ];
    for model in models {
        let scratch = Scratch::new();
        let outcome = |options: &str| {
            let fixed = "--step 0.02 --every 1 --columns energy.*,*1.v* --out rows.csv --final last.csv";
            scratch.run(&model, &words(&format!("{fixed} {options}")));
            scratch.read("rows.csv") + &scratch.read("last.csv")
        };
        let one = outcome("--stop 6 --workers 1");
        assert!(Table::parse(&scratch.read("rows.csv")).last("energy.kinetic") > 0.0);
        assert_same(&outcome("--stop 6 --workers 2"), &one);
        assert_same(&outcome("--stop 6 --workers 5"), &one);
        outcome("--stop 2.5 --workers 3 --checkpoint pause.ckpt");
        assert_same(&outcome("--stop 6 --workers 2 --resume pause.ckpt"), &one);
    }
}

#[test]
fn each_case_of_a_sweep_has_its_own_springs() {
    let keys =
        "count = [4, 4], periodic = true, within = 'reach', keep = 'share', mass = 1, k = 1, length = 0.9";
    let model = lattice(2, &format!("{TRIANGULAR}, {keys}"))
        + "parameters = { share = 1, reach = 1.1 }\ntime = { step = 0.05, stop = 1 }\n\
           output.columns = ['energy.potential', 'n2_2.ux']";
    let scratch = Scratch::new();
    scratch.write("model.toml", &model);
    let sweep = "sweep model.toml --vary share=0.6,1 --vary reach=1.1,1.8 --vary seed=1,2 --keep last";
    let cases = Table::parse(&scratch.client(&words(sweep)).expect(0).stdout);
    for row in 0..8 {
        let settings =
            ["share", "reach", "seed"].map(|name| format!("--set {name}={}", cases.text(name)[row]));
        let alone = run(&model, &settings.join(" "));
        for column in ["energy.potential", "n2_2.ux"] {
            assert_eq!(cases.column(&format!("{column}.last"))[row], alone.last(column), "{settings:?}");
        }
    }
    assert_ne!(cases.column("n2_2.ux.last")[0], cases.column("n2_2.ux.last")[1]);
}
