//! `bands`, against closed forms and the modes of a larger piece.

use std::f64::consts::{PI, TAU};

use libm::{cos, hypot, sin};

use crate::{Answer, ask, refused};

const TRIANGULAR: &str = "cell = [[1, 0], [0.5, 'sqrt(3)/2']]";
const ANY_PATH: &str = "--path 0,0;1/2,0;2/3,1/3;0.13,-0.41 --points 4";

fn lattice(dimensions: usize, keys: &str) -> String {
    format!("dimensions = {dimensions}\nlattice = [{{ name = 'n', periodic = true, {keys} }}]\n")
}

fn chain(keys: &str) -> String {
    format!("chain = [{{ name = 'b', periodic = true, {keys} }}]\n")
}

impl Answer {
    /// For each row, the wave's phase across each period, and its squared frequencies.
    fn waves(&self) -> Vec<([f64; 3], Vec<f64>)> {
        let first = self.table.header.iter().position(|name| name == "omega1").unwrap();
        let wave = |row: &Vec<String>| {
            let numbers = Vec::from_iter(row.iter().filter_map(|cell| cell.parse::<f64>().ok()));
            let phases = [0, 1, 2].map(|axis| numbers[1..first].get(axis).map_or(0.0, |q| TAU * q));
            (phases, numbers[first..].iter().map(|omega| omega * omega.abs()).collect())
        };
        self.table.rows.iter().map(wave).collect()
    }

    #[track_caller]
    fn has_squares<const N: usize>(&self, squares: impl Fn([f64; 3]) -> [f64; N]) {
        assert!(self.table.rows.len() > 2);
        for (phases, got) in self.waves() {
            assert_same_set(got, squares(phases).into());
        }
    }
}

#[track_caller]
fn assert_same_set(got: Vec<f64>, mut expected: Vec<f64>) {
    expected.sort_by(f64::total_cmp);
    let agree = got.len() == expected.len() && got.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-10);
    assert!(agree, "{got:?} is not {expected:?}");
}

/// Of the matrix [a, b; b, c].
fn eigenvalues(a: f64, b: f64, c: f64) -> [f64; 2] {
    [-1.0, 1.0].map(|sign| 0.5 * (a + c) + sign * hypot(0.5 * (a - c), b))
}

/// The size of `1 + exp(ia) + exp(ib)`.
fn honeycomb_sum([a, b, _]: [f64; 3]) -> f64 {
    hypot(1.0 + cos(a) + cos(b), sin(a) + sin(b))
}

#[test]
fn a_diatomic_chain_has_an_acoustic_and_an_optical_branch() {
    let exact = |[phase, ..]: [f64; 3]| eigenvalues(4.0, 4.0 * cos(phase / 2.0) / 3f64.sqrt(), 4.0 / 3.0);
    let of_chain = ask(&chain("count = 2, mass = [1, 3], k = 2"), "bands --path -1/2;1/2 --points 8");
    of_chain.has_squares(exact);
    assert_eq!(of_chain.table.header, ["distance", "q1", "omega1", "omega2"]);
    of_chain.has("distance", &Vec::from_iter((0..=8).map(|n| PI * f64::from(n) / 8.0)), 1e-14);
    ask(&lattice(1, "cell = 4, basis = [0, 2], within = 2, mass = [1, 3], k = 2"), "bands")
        .has_squares(exact);
}

#[test]
fn what_hangs_from_a_chain_repeats_with_it() {
    let one = chain("count = 1, mass = 1, k = 1");
    let of_chain = |[phase, ..]: [f64; 3]| 2.0 - 2.0 * cos(phase);
    let on_site = "spring = [{ from = 'ground', to = 'b1', law = 'expression', tension = '3*sin(d)' }]";
    ask(&(one.clone() + on_site), "bands").has_squares(|phases| [3.0 + of_chain(phases)]);
    let resonator = "body = [{ name = 'core', mass = 0.25 }]\nspring = [{ from = 'b1', to = 'core', k = 2 }]";
    ask(&(one + resonator), "bands").has_squares(|phases| eigenvalues(of_chain(phases) + 2.0, 4.0, 8.0));
}

#[test]
fn springs_given_by_their_ends_join_the_nearest_images() {
    let folded = |square: fn(f64) -> f64| {
        move |[phase, ..]: [f64; 3]| [0.0, 1.0, 2.0, 3.0, 4.0].map(|n| square((phase + TAU * n) / 5.0))
    };
    let second = "spring = [{ from = 'b{i}', to = 'b{(i + 1) % n + 1}', count = 5, k = 0.5 }]";
    ask(&(chain("count = 5, mass = 1, k = 1") + second), "bands --points 5")
        .has_squares(folded(|phase| 3.0 - 2.0 * cos(phase) - cos(2.0 * phase)));
    let beam = "spring = [{ name = 's{i}', count = 5, k = 1, \
                across = { 'b{i}' = 1, 'b{i % n + 1}' = -2, 'b{(i + 1) % n + 1}' = 1 } }]";
    ask(&(chain("count = 5, mass = 1, k = 0") + beam), "bands --points 5")
        .has_squares(folded(|phase| libm::pow(2.0 - 2.0 * cos(phase), 2.0)));
    let short = chain("count = 4, mass = 1, k = 0") + &beam.replace('5', "4");
    refused(&short, "bands", &["spring \"s1\" reaches across half a period", "raise count"]);
    ask(&(chain("count = 4, mass = 1, k = 1") + &second.replace("= 5", "= 4")), "bands")
        .notes("equally near");
}

#[test]
fn joints_are_condensed_and_inerters_add_to_the_mass() {
    let of_chain = |[phase, ..]: [f64; 3]| 2.0 - 2.0 * cos(phase);
    ask(&chain("count = 2, mass = [1, 0], k = [3, 6]"), "bands").has_squares(|it| [2.0 * of_chain(it)]);
    ask(&chain("count = 1, mass = 2, k = 1, inertance = 3"), "bands")
        .has_squares(|it| [of_chain(it) / (2.0 + 3.0 * of_chain(it))]);
}

#[test]
fn scalar_lattices_have_the_bands_of_tight_binding() {
    let cube = "grid = [{ name = 'g', count = [1, 1, 1], periodic = true, mass = 2, k = 1 }]";
    ask(cube, "bands --points 3").has_squares(|phases| [phases.iter().map(|&it| 1.0 - cos(it)).sum()]);
    let strip = "grid = [{ name = 'g', count = [2, 1], periodic = [false, true], mass = 1, k = 1 }]";
    ask(strip, "bands").has_squares(|[phase, ..]| [2.0, 4.0].map(|it| it - 2.0 * cos(phase)));
    let graphene =
        format!("{TRIANGULAR}, basis = [[0, 0], [0.5, 'sqrt(3)/6']], within = 0.6, mass = 1, k = 1");
    ask(&lattice(1, &graphene), &format!("bands {ANY_PATH}"))
        .has_squares(|phases| [3.0 - honeycomb_sum(phases), 3.0 + honeycomb_sum(phases)]);
}

#[test]
fn a_honeycomb_of_central_springs_has_two_flat_bands() {
    let keys = format!("{TRIANGULAR}, basis = [[0, 0], [0.5, 'sqrt(3)/6']], within = 0.6, mass = 1, k = 1");
    let answer = ask(&lattice(2, &keys), &format!("bands {ANY_PATH}"));
    answer.has_squares(|it| [0.0, 1.5 - 0.5 * honeycomb_sum(it), 1.5 + 0.5 * honeycomb_sum(it), 3.0]);
    assert_eq!((answer.table.peak("omega1"), answer.notes.as_str()), (0.0, ""));
}

#[test]
fn tension_stiffens_a_triangular_sheet_and_compression_buckles_it() {
    let sheet = |length: f64| {
        move |[a, b, _]: [f64; 3]| {
            let ([mut xx, mut xy, mut yy, mut zz], across) = ([0.0; 4], 1.0 - length);
            for (phase, angle) in [(a, 0.0), (b, PI / 3.0), (b - a, TAU / 3.0)] {
                let (share, x, y) = (2.0 - 2.0 * cos(phase), cos(angle), sin(angle));
                xx += share * (length * x * x + across);
                xy += share * length * x * y;
                yy += share * (length * y * y + across);
                zz += share * across;
            }
            let [low, high] = eigenvalues(xx, xy, yy);
            [low, high, zz]
        }
    };
    for length in [1.0, 0.9, 1.1] {
        let keys = format!("cell = [[1, 0, 0], [0.5, 'sqrt(3)/2', 0]], within = 1.01, length = {length}");
        let answer = ask(&lattice(3, &format!("{keys}, mass = 1, k = 1")), &format!("bands {ANY_PATH}"));
        answer.has_squares(sheet(length));
        assert_eq!(answer.notes.contains("unstable, most of all at q = 0.6667,0.3333"), length > 1.0);
    }
    let in_box = "dimensions = 3\nbox = [[1, 0, 0], [0.5, 'sqrt(3)/2', 0]]\n\
                  body = [{ name = 'p', mass = 1, at = [7, 0.2, 1] }]\n\
                  spring = [{ among = 'p', within = 1.01, k = 1, length = 0.9 }]";
    ask(in_box, &format!("bands {ANY_PATH}")).has_squares(sheet(0.9));
}

#[test]
fn a_face_centred_crystal_has_its_named_points() {
    let fcc = lattice(3, "cell = [[0, 1, 1], [1, 0, 1], [1, 1, 0]], within = 1.5, mass = 1, k = 1");
    let answer = ask(&fcc, "bands --path G;X;W;L --points 1");
    let expected = [[0.0; 3], [4.0, 4.0, 8.0], [4.0, 6.0, 6.0], [2.0, 2.0, 8.0]];
    answer.waves().into_iter().zip(expected).for_each(|((_, got), it)| assert_same_set(got, it.into()));
    answer.has("distance", &[0.0, 1.0, 1.5, 1.5 + 0.5f64.sqrt()].map(|it| PI * it), 1e-12);
}

#[test]
fn the_usual_path_does_not_depend_on_the_choice_of_cell() {
    let sides = [2.0 / 3f64.sqrt(), 2.0 / 3.0, 4.0 / 3.0].map(|it| PI * it);
    for cell in [TRIANGULAR, "cell = [[1, 0], [-0.5, 0.866]]", "cell = [[1, 0], [3.5, 'sqrt(3)/2']]"] {
        let answer = ask(&lattice(1, &format!("{cell}, within = 1.01, mass = 1, k = 1")), "bands --points 1");
        answer.has("omega1", &[0.0, 8f64.sqrt(), 3.0, 0.0], 1e-12);
        answer.has("distance", &[0.0, sides[0], sides[0] + sides[1], sides.iter().sum()], 1e-3);
    }
}

#[test]
fn a_taut_beam_bends_with_the_fourth_power() {
    let beam = chain("count = 1, spacing = 2, mass = 1, k = 5, length = 1.8, bending = 3");
    ask(&format!("dimensions = 2\n{beam}"), "bands --points 6").has_squares(|[phase, ..]| {
        let share = 2.0 - 2.0 * cos(phase);
        [5.0 * share, 0.5 * share + 0.75 * share * share]
    });
}

#[test]
fn the_waves_that_fit_a_torus_are_its_modes() {
    let settled = format!(
        "settle = true\n{}",
        lattice(
            2,
            "cell = [[1, 0], [0.3, 1]], basis = [[0, 0], [0.5, 0.45]], count = ['N', 'N'], within = 1.1, \
             mass = [1, 2], law = 'morse', depth = 1, b = 0.7, length = 0.7"
        )
    );
    let cloth = "dimensions = 3\ngrid = [{ name = 'g', count = ['N', 'N'], spacing = [1, 2], periodic = true, \
                 mass = 1, k = 4, bending = 0.3, length = 0.9, diagonals = { k = 1 } }]";
    for model in [&settled, cloth].map(|model| format!("parameters.N = 1\n{model}")) {
        let path = Vec::from_iter((0..9).map(|n| format!("{}/3,{}/3", n % 3, n / 3))).join(";");
        let waves = ask(&model, &format!("bands --path {path} --points 1")).waves();
        let modes = ask(&model, "modes --set N=3").table.column("omega");
        let squares = modes.into_iter().map(|omega| omega * omega.abs()).collect();
        assert_same_set(squares, waves.into_iter().flat_map(|wave| wave.1).collect());
    }
}

#[test]
fn a_long_wave_keeps_its_digits_in_any_units() {
    let diatomic = chain("count = 2, mass = [1e-26, 3e-26], k = [20, 2e7]");
    let sound = TAU * 1e-7 * (1.0 / (1.0 / 20.0 + 1.0 / 2e7) / 4e-26_f64).sqrt();
    let answer = ask(&diatomic, "bands --path 0;1e-7 --points 1 --count 1");
    answer.has("omega1", &[0.0, sound], 1e-6 * sound);
    assert_eq!(answer.table.header.len(), 3);
}

#[test]
fn what_bands_leave_out_is_named() {
    ask(&chain("count = 1, mass = 1, k = 1, c = 0.1"), "bands").notes("leave out the model's damping");
    ask(&chain("count = 1, mass = 1, law = 'maxwell', k = 1, viscosity = 1"), "bands")
        .notes("maxwell damper");
    ask(&chain("count = 1, mass = 1, k = 1, gap = 0.1"), "bands").notes("is slack");
    for (model, words) in [
        ("chain = [{ name = 'b', count = 2, mass = 1, k = 1 }]".into(), "not periodic"),
        (chain("count = 2001, mass = 1, k = 1"), "limit of 2000"),
        (chain("count = 1, mass = 1e-300, k = 1e300"), "overflows"),
        (chain("count = 1e6, mass = 1, k = 1"), "limit of 100000"),
        (chain("count = 2, fixed = true, k = 1"), "no body is free"),
        (chain("count = 2, mass = 1, law = 'expression', tension = 'd + [b1.u]'"), "square brackets"),
        (
            chain("count = 2, mass = 1, k = 1 }, { name = 'c', periodic = true, count = 3, mass = 1, k = 1"),
            "conflict",
        ),
    ] {
        refused(&model, "bands", &[words, "help:"]);
    }
}

#[test]
fn a_bad_path_is_refused_with_its_corner() {
    let sheet = lattice(2, &format!("{TRIANGULAR}, within = 1.01, mass = 1, k = 1"));
    for (options, words) in [
        ("--path 0,0;0.5", "corner 2 of --path: \"0.5\" needs two numbers"),
        ("--path 0,0,0.5,0", "separate corners by semicolons"),
        ("--path 0,0;;0.5,0", "corner 2 of --path: it is empty"),
        ("--path G;X", "one of Γ, M, K"),
        ("--path 0,0;1/0,0", "\"1/0\" is not a number"),
        ("--path 0,0;half,0", "half"),
        ("--points 0", "1 or more"),
        ("--points 9999999999999999999", "give fewer --points"),
    ] {
        refused(&sheet, &format!("bands {options}"), &[words]);
    }
}

#[test]
fn the_picture_names_its_corners_and_its_gaps() {
    let diatomic = chain("count = 2, mass = [1, 4], k = 2");
    let Answer { scratch, .. } = ask(&diatomic, "bands --path G;X;<end>=3/4 --plot a.svg");
    let svg = scratch.read("a.svg");
    for words in ["Γ = 0, X = 1/2, &lt;end&gt; = 3/4", "gap 1 to 2"] {
        assert!(svg.contains(words), "{words}");
    }
    scratch.client(&["bands", "model.toml", "--out", "a.csv"]).expect(0);
    scratch.client(&["plot", "a.csv", "--out", "b.svg"]).expect(0);
    assert!(scratch.read("b.svg").contains("gap 1 to 2"));
    let Answer { scratch, .. } =
        ask(&diatomic.replace("[1, 4]", "1"), "bands --path 0;1 --points 7 --plot a.svg");
    assert!(!scratch.read("a.svg").contains("gap"), "its bands touch between two rows");
}
