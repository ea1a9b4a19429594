//! Every built-in example gives the result that its opening comment expects.

mod common;

use common::{ROOT, Scratch, Table, assert_near};

struct Example {
    scratch: Scratch,
    model: String,
    table: Table,
}

impl Example {
    fn run(name: &str) -> Example {
        let scratch = Scratch::new();
        let model = scratch.client(&["example", name]).expect(0).stdout;
        let table = scratch.table(&model, &["--summary", "summary.json"]);
        Example { scratch, model, table }
    }

    /// The number that follows these words, where the model's comment last has them.
    #[track_caller]
    fn expected(&self, words: &str) -> f64 {
        let (_, rest) = self.model.rsplit_once(&format!("{words} ")).expect(words);
        rest.split([' ', ',', '\n']).next().unwrap().trim_end_matches('.').parse().unwrap()
    }

    /// The signed peak, over every step.
    fn peak(&self, column: &str) -> f64 {
        self.scratch.json("summary.json")["columns"][column]["peak"].as_f64().unwrap()
    }

    #[track_caller]
    fn assert_peaks(&self, columns: &[&str], share: f64) {
        for column in columns {
            let expected = self.expected(&format!("{column} ="));
            assert_near(self.peak(column), expected, share * expected.abs());
        }
    }

    #[track_caller]
    fn assert_last(&self, columns: &[&str], tolerance: f64) {
        for column in columns {
            assert_near(self.table.last(column), self.expected(&format!("{column} =")), tolerance);
        }
    }
}

#[test]
fn every_model_file_is_listed_with_its_summary() {
    let listing = Scratch::new().client(&["example"]).expect(0).stdout;
    let files = std::fs::read_dir(format!("{ROOT}/examples")).unwrap().map(|entry| entry.unwrap().path());
    let models: Vec<_> = files.filter(|path| path.extension().is_some_and(|end| end == "toml")).collect();
    assert_eq!(listing.lines().count(), models.len());
    for path in models {
        let (name, text) =
            (path.file_stem().unwrap().to_str().unwrap(), std::fs::read_to_string(&path).unwrap());
        let summary = text.lines().next().unwrap().strip_prefix("# ").unwrap();
        assert!(listing.lines().any(|line| line.starts_with(name) && line.ends_with(summary)), "{name}");
    }
}

#[test]
fn no_example_gets_a_note_on_its_model() {
    let scratch = Scratch::new();
    for line in scratch.client(&["example"]).expect(0).stdout.lines() {
        let path = format!("{ROOT}/examples/{}.toml", line.split(' ').next().unwrap());
        let notes = scratch.client(&["check", &path]).expect(0).stderr;
        assert!(notes.lines().all(|note| note.contains("the automatic step is")), "{path}: {notes}");
    }
}

#[test]
fn a_misspelt_name_gets_a_guess() {
    Scratch::new().client(&["example", "clothe"]).expect(2).says(&["did you mean cloth?"]);
}

#[test]
fn breather() {
    Example::run("breather").assert_last(&["p51.u", "p52.u"], 1e-4);
}

#[test]
fn crack() {
    let example = Example::run("crack");
    assert_eq!(example.table.last("broken"), example.expected("at the end,"));
    example.assert_last(&["energy.potential"], 1e-8);
}

#[test]
fn three_bodies() {
    Example::run("three-bodies").assert_last(&["b1.u", "b2.u", "b3.u"], 4e-5);
}

#[test]
fn coupled_oscillators() {
    let example = Example::run("coupled-oscillators");
    example.assert_last(&["left.u", "right.u"], 1e-4);
    for (t, u) in example.table.column("t").into_iter().zip(example.table.column("left.u")) {
        assert_near(u, (libm::cos(t) + libm::cos(1.2_f64.sqrt() * t)) / 2.0, 1e-4);
    }
}

#[test]
fn building() {
    let example = Example::run("building");
    example.assert_peaks(&["f5.u", "f5.a_abs"], 1e-3);
    let modes = Table::parse(&example.scratch.client(&["modes", "model.toml"]).expect(0).stdout);
    assert_near(modes.column("period")[0], example.expected("first period of"), 5e-5);
}

#[test]
fn isolated_building() {
    Example::run("isolated-building").assert_peaks(&["base.u", "f5.a_abs"], 2e-3);
}

#[test]
fn two_components() {
    Example::run("two-components").assert_peaks(&["base.ux", "base.uy", "bearings.force", "f3.ax_abs"], 1e-3);
}

#[test]
fn ida() {
    let example = Example::run("ida");
    assert_near(example.peak("drift"), example.expected("drift peaks at"), 1e-4);
    let sweep = "sweep model.toml --set pga=0.3 --vary quake=1:12:1 --average quake --statistics p16,p50";
    let arguments: Vec<&str> = sweep.split(' ').collect();
    let stripe = Table::parse(&example.scratch.client(&arguments).expect(0).stdout);
    assert_near(stripe.last("quake.stopped"), example.expected("collapses number"), 0.0);
    assert_near(stripe.last("drift.peak.p16"), example.expected("16th percentile of"), 1e-4);
    assert_near(stripe.last("drift.peak.p50"), example.expected("median of"), 1e-4);
}

#[test]
fn ida_pushed_over() {
    let example = Example::run("ida");
    let push = "pushover model.toml --set push=1 --control f3 --to 0.224 --steps 10";
    let arguments: Vec<&str> = push.split(' ').collect();
    let curve = Table::parse(&example.scratch.client(&arguments).expect(0).stdout);
    assert_near(curve.peak("factor"), example.expected("rises to"), 1.0);
    assert_near(curve.last("factor"), example.expected("falls to"), 1.0);
}

#[test]
fn tuned_mass() {
    Example::run("tuned-mass").assert_peaks(&["f5.u", "tuning.stretch"], 1e-3);
}

#[test]
fn quarter_car() {
    Example::run("quarter-car").assert_peaks(&["wheel.u", "car.u", "car.a"], 1e-3);
}

#[test]
fn half_car() {
    let example = Example::run("half-car");
    example.assert_peaks(&["bounce.u", "pitch.u"], 1e-3);
    let passive = example.scratch.table(&example.model, &["--set", "control=0"]);
    assert_near(-passive.peak("pitch.u"), example.expected("pitches to"), 2e-5);
}

#[test]
fn gear_train() {
    Example::run("gear-train").assert_peaks(&["first.force", "second.force"], 1e-3);
}

#[test]
fn train() {
    Example::run("train").assert_peaks(&["w1-w2.force", "drawbar.force"], 1e-3);
}

#[test]
fn fput() {
    let example = Example::run("fput");
    let energy = example.table.column("mode1.energy");
    let back = (energy.len() / 2..energy.len()).max_by(|&a, &b| energy[a].total_cmp(&energy[b])).unwrap();
    let lowest = energy.iter().copied().fold(f64::INFINITY, f64::min);
    assert_near(lowest / energy[0], example.expected("falls to"), 3e-3);
    assert_near(energy[back] / energy[0], example.expected("back at"), 2e-3);
    assert_near(example.table.column("t")[back], example.expected("near t ="), 70.0);
}

#[test]
fn toda_soliton() {
    Example::run("toda-soliton").assert_last(&["b85.v", "b86.v", "b87.v"], 5e-4);
}

#[test]
fn newtons_cradle() {
    Example::run("newtons-cradle").assert_last(&["ball1.v", "ball4.v", "ball5.v"], 1e-4);
}

#[test]
fn band_gap() {
    let example = Example::run("band-gap");
    let swings = ["shaker.u", "shell1.u", "shell2.u", "shell3.u"].map(|column| example.peak(column).abs());
    for pair in swings.windows(2) {
        assert_near(pair[1] / pair[0], example.expected("exp(-q) ="), 3e-3);
    }
    let passing = example.scratch.table(&example.model, &["--set", "omega=0.6"]);
    assert!(passing.peak("shell3.u") > 0.5);
}

#[test]
fn honeycomb() {
    let example = Example::run("honeycomb");
    let omega = example.expected("1/heavy)) =");
    for (t, u) in example.table.column("t").into_iter().zip(example.table.column("atom1_1_1.uy")) {
        assert_near(u, 1e-4 * libm::cos(omega * t), 2e-7);
    }
    let corner =
        Table::parse(&example.scratch.client(&["bands", "model.toml", "--path", "K"]).expect(0).stdout);
    assert_near(corner.last("omega2"), example.expected("sqrt(s/heavy) ="), 5e-5);
    assert_near(corner.last("omega3"), example.expected("sqrt(s/1) ="), 5e-5);
}

#[test]
fn heat_conduction() {
    let example = Example::run("heat-conduction");
    let flux = |column| example.table.last(column) / example.table.last("t");
    assert_near(flux("b1.heat"), example.expected("/4 ="), 0.012);
    assert_near(-flux("b16.heat"), example.expected("/4 ="), 0.012);
}

#[test]
fn stick_slip() {
    let example = Example::run("stick-slip");
    assert_near(example.peak("block.u"), example.expected("peaks at"), 5e-4);
    let (t, u) = (example.table.column("t"), example.table.column("block.u"));
    let crests: Vec<f64> =
        (1..u.len() - 1).filter(|&n| u[n] > u[n - 1] && u[n] >= u[n + 1]).map(|n| t[n]).collect();
    assert_near((crests[3] - crests[0]) / 3.0, example.expected("once in every"), 0.01);
}

#[test]
fn rope() {
    Example::run("rope").assert_last(&["p11.uy"], 1e-3);
}

#[test]
fn cloth() {
    let example = Example::run("cloth");
    example.assert_peaks(&["g6_6.uz"], 2e-3);
    assert_near(example.table.last("g6_6.uz"), example.expected("is at"), 5e-4);
}

#[test]
fn membrane() {
    Example::run("membrane").assert_last(&["g56_22.u"], 2e-4);
}

#[test]
fn drape() {
    let example = Example::run("drape");
    let row = example.table.column("t").iter().position(|&t| t == 0.4).unwrap();
    for column in ["g16_1.uz", "g1_1.uz"] {
        assert_near(example.table.column(column)[row], example.expected(&format!("{column} =")), 2e-5);
    }
}

#[test]
fn polymer() {
    let example = Example::run("polymer");
    let mean = example.scratch.json("summary.json")["columns"]["ends_squared"]["mean"].as_f64().unwrap();
    assert_near(mean / example.expected("a mean of"), 1.0, 0.15);
}
