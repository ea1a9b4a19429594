//! The public library gives the command line's bytes, and its errors and notes as values.

mod common;

use bodyspring::{
    Diagnostic, Kind, Model, ModesOptions, PushoverOptions, ResponseOptions, Run, RunOptions, Server,
    SpectrumOptions, SweepOptions, Table, spectra, spectrum,
};
use common::{CLIENT, SERVER, Scratch, assert_same};

/// Its stop falls between two rows.
const MODEL: &str = r#"parameters.k = 2
time = { step = 0.05, stop = 10.1 }
output = { every = 0.5, columns = ["b1.u", "b2-b3.force", "energy.total"] }
chain = [{ name = "b", count = 5, mass = 1, law = "bilinear", k = "k", yield = 1, c = 0.01, u0 = "randn()" }]
force = [{ on = "b2", value.file = "push.csv" }]"#;

/// A folder that holds the model and its record.
struct Bench {
    scratch: Scratch,
    model: Model,
    server: Server,
}

impl Bench {
    fn new() -> Bench {
        let scratch = Scratch::new();
        scratch.write("model.toml", MODEL);
        scratch.write("push.csv", "t,force\n0,0.5\n3,1\n20,0\n");
        let model = Model::open(scratch.path("model.toml")).unwrap();
        Bench { scratch, model, server: Server::private(SERVER) }
    }

    fn start(&self, options: RunOptions) -> Result<Run, Diagnostic> {
        Run::start(&self.model, &self.server, &options)
    }

    fn resume(&self, checkpoint: &str) -> Result<Run, Diagnostic> {
        Run::resume(&self.model, &self.server, &RunOptions::new(), self.scratch.path(checkpoint))
    }

    #[track_caller]
    fn printed(&self, line: &str) -> String {
        self.scratch.client(&Vec::from_iter(line.split(' '))).expect(0).stdout
    }

    fn csv(&self, table: Table) -> String {
        table.save(self.scratch.path("table.csv")).unwrap();
        self.scratch.read("table.csv")
    }

    /// The rows that the run has yet to give, without their header.
    fn rest(&self, run: &mut Run) -> String {
        run.finish().unwrap();
        self.csv(run.take_rows()).split_once('\n').unwrap().1.to_owned()
    }
}

#[test]
fn a_run_in_stages_has_the_rows_state_and_summary_of_the_command_line() {
    let mut bench = Bench::new();
    let rows = bench.printed(
        "run model.toml --set k=3 --method rk4 --step 0.025 --every 1/4 --seed 7 --columns *.v,energy.total \
         --final final.csv --summary summary.json",
    );
    bench.model.set("k", 3).unwrap();
    let options = RunOptions::new().method("rk4").step(0.025).every("1/4").seed(7).workers(3);
    let mut run = bench.start(options.columns(["*.v", "energy.total"])).unwrap();
    for (time, reached) in [(0.0, 0.0), (0.31, 0.325), (-1.0, 0.325), (2.0, 2.0)] {
        run.advance_to(time).unwrap();
        assert_eq!(run.time(), reached);
    }
    let first = bench.csv(run.take_rows());
    run.advance_to(f64::INFINITY).unwrap();
    let summary = run.finish().unwrap();
    assert_same(&(first + &bench.rest(&mut run)), &rows);
    assert_same(&bench.csv(run.look().unwrap()), &bench.scratch.read("final.csv"));

    let expected = &bench.scratch.json("summary.json")["columns"];
    let columns = summary.texts("column").unwrap();
    assert_eq!(columns.len(), 6);
    for figure in ["peak", "peak_t", "rms", "last", "min", "max", "mean"] {
        let expected =
            Vec::from_iter(columns.iter().map(|column| expected[column][figure].as_f64().unwrap()));
        assert_eq!(summary.numbers(figure).unwrap(), expected, "{figure}");
    }
}

#[test]
fn a_run_goes_no_further_than_the_row_at_which_it_stops() {
    let scratch = Scratch::new();
    let model =
        "time = { step = 0.5, stop = 9, stop_when = '[b.u] > 3' }\nbody = [{ name = 'b', mass = 1, v0 = 2 }]";
    scratch.write("model.toml", model);
    let model = Model::open(scratch.path("model.toml")).unwrap();
    let mut run = Run::start(&model, &Server::private(SERVER), &RunOptions::new()).unwrap();
    for (time, reached, stopped_at) in [(1.0, 1.0, None), (5.0, 2.0, Some(2.0)), (7.0, 2.0, Some(2.0))] {
        run.advance_to(time).unwrap();
        assert_eq!((run.time(), run.stopped_at()), (reached, stopped_at));
    }
    assert_eq!(run.finish().unwrap().numbers("mean").unwrap(), [2.0]);
    assert_eq!(run.take_rows().row_count(), 5);
}

#[test]
fn the_library_and_the_command_line_resume_each_others_checkpoints() {
    let bench = Bench::new();
    let whole = bench.printed("run model.toml");
    for time in [None, Some(3.2)] {
        let mut run = bench.start(RunOptions::new()).unwrap();
        time.into_iter().for_each(|time| run.advance_to(time).unwrap());
        run.checkpoint(bench.scratch.path("library.ckpt")).unwrap();
        let first = bench.csv(run.take_rows());
        let later = bench.printed("run model.toml --resume library.ckpt");
        assert_same(&(first + later.split_once('\n').unwrap().1), &whole);
    }
    let first = bench.printed("run model.toml --stop 4 --checkpoint client.ckpt");
    let mut resumed = bench.resume("client.ckpt").unwrap();
    assert_eq!(resumed.time(), 4.0);
    assert_same(&(first + &bench.rest(&mut resumed)), &whole);
}

#[test]
fn a_running_server_and_bs_client_serve_as_well() {
    let mut bench = Bench::new();
    let whole = bench.printed("run model.toml");
    let home = Scratch::new();
    let shared = common::Server::start(&home, &["--key-file", "lab.key"]);
    for server in [Server::private(CLIENT), Server::running(&shared.address, Some(&home.path("lab.key")))] {
        bench.server = server;
        let rest = bench.rest(&mut bench.start(RunOptions::new()).unwrap());
        assert_same(&rest, whole.split_once('\n').unwrap().1);
    }
}

#[test]
fn sweeps_and_reports_have_the_tables_of_the_command_line() {
    let bench = Bench::new();
    bench.scratch.write("quake.csv", "x,y\n0,0\n0,3\n0,-2\n0,0\n");
    let (model, lowest) = (&bench.model, ModesOptions::new().count(2));
    let cases = SweepOptions::new(RunOptions::new().stop(2)).vary("k", [1.5, 2.0]).vary("seed", 1..=2);
    bench.scratch.write("cases.csv", "k\n3\n1.5\n");
    let listed = SweepOptions::new(RunOptions::new().stop(2))
        .cases(bench.scratch.path("cases.csv"))
        .vary("seed", 1..=2);
    let shaking =
        SpectrumOptions::new(&[0.02, 0.05], &[0.0, 0.5]).dt(0.1).unit("gal").column("y").length_unit("mm");
    bench.scratch.write("other.csv", "y\n0\n-1\n4\n");
    let suite = ["quake.csv", "other.csv"].map(|name| bench.scratch.path(name));
    for (table, line) in [
        (
            spectra(&suite, &shaking.clone().absolute(true).ductility(2.0).statistics(["mean", "p84"])),
            "spectrum quake.csv other.csv --damping 2%,5% --periods 0,0.5 --dt 0.1 --unit gal --column y --length-unit mm --absolute --ductility 2 --statistics mean,p84",
        ),
        (model.sweep(&bench.server, &cases), "sweep model.toml --stop 2 --vary k=1.5,2 --vary seed=1,2"),
        (model.sweep(&bench.server, &listed), "sweep model.toml --stop 2 --cases cases.csv --vary seed=1,2"),
        (
            model.sweep(&bench.server, &cases.clone().keep(["max"]).average("k").statistics(["std", "p16"])),
            "sweep model.toml --stop 2 --vary k=1.5,2 --vary seed=1,2 --keep max --average k --statistics std,p16",
        ),
        (model.settle(), "settle model.toml"),
        (
            model.pushover(&PushoverOptions::new("b2", &[2.0, -1.0]).steps(5).axis(0).columns(["*.force"])),
            "pushover model.toml --control b2 --to 2,-1 --steps 5 --axis x --columns *.force",
        ),
        (model.modes(&lowest), "modes model.toml --count 2 --shapes shapes.csv"),
        (model.modes(&ModesOptions::new().damped(true)), "modes model.toml --damped"),
        (model.response(&ResponseOptions::ground(&[0.1])), "response model.toml --ground --frequencies 0.1"),
        (
            model.response(
                &ResponseOptions::force("b2", &[0.1, 1.0]).direction([-2.0, 0.0, 0.0]).columns(["b3.v"]),
            ),
            "response model.toml --force b2 --frequencies 0.1,1 --direction -x --columns b3.v",
        ),
        (
            spectrum(bench.scratch.path("quake.csv"), &shaking),
            "spectrum quake.csv --damping 2%,5% --periods 0,0.5 --dt 0.1 --unit gal --column y --length-unit mm",
        ),
    ] {
        assert_same(&bench.csv(table.unwrap()), &bench.printed(line));
    }
    assert_same(&bench.csv(model.mode_shapes(&lowest).unwrap()), &bench.scratch.read("shapes.csv"));
    let facts = model.check().unwrap();
    let lines = facts.texts("fact").unwrap().into_iter().zip(facts.texts("value").unwrap());
    let lines: String = lines.map(|(fact, value)| format!("{fact:<13}{value}\n")).collect();
    assert_same(&lines, &bench.printed("check model.toml"));
}

#[test]
fn a_fault_of_the_model_has_its_file_line_and_the_words_of_the_command_line() {
    let mut bench = Bench::new();
    let path = bench.scratch.path("model.toml");
    bench.scratch.write("model.toml", MODEL.replace("mass = 1", "mass = -1"));
    bench.model = Model::open(&path).unwrap();
    let printed = bench.scratch.client(&["run", path.to_str().unwrap()]).expect(2).stderr;
    for error in [bench.start(RunOptions::new()).unwrap_err(), bench.model.check().unwrap_err()] {
        assert_eq!((error.kind(), error.file(), error.line()), (Kind::BadInput, path.to_str(), Some(4)));
        assert!(error.cause().starts_with("mass") && error.cure().is_some(), "{error:?}");
        assert_eq!(format!("error: {error}\n"), printed);
    }
}

#[test]
fn bad_options_are_refused_with_a_cure() {
    let bench = Bench::new();
    let (model, options) = (&bench.model, RunOptions::new);
    let no_values = SweepOptions::new(options()).vary("k", [0; 0]);
    for (error, word) in [
        (bench.start(options().method("leapfrog")).err(), "leapfrog"),
        (bench.start(options().workers(0)).err(), "--workers"),
        (bench.start(options().stop(f64::NAN)).err(), "--stop"),
        (bench.start(options()).unwrap().advance_to(f64::NAN).err(), "NaN"),
        (bench.resume("model.toml").err(), "not a checkpoint"),
        (model.clone().set("q", 1).err(), "no parameter"),
        (model.sweep(&bench.server, &no_values).err(), "no values"),
        (model.modes(&ModesOptions::new().count(0)).err(), "--count"),
        (model.modes(&ModesOptions::new().direction([f64::NAN; 3])).err(), "--direction"),
        (model.mode_shapes(&ModesOptions::new().damped(true)).err(), "--damped"),
        (model.response(&ResponseOptions::motion("b9", &[1.0])).err(), "b9"),
        (model.response(&ResponseOptions::ground(&[f64::NAN])).err(), "--frequencies"),
        (spectrum("quake.csv", &SpectrumOptions::new(&[5.0], &[1.0])).err(), "--damping"),
        (model.settle().unwrap().numbers("ux").err(), "no column"),
    ] {
        let error = error.expect(word);
        assert!(
            error.kind() == Kind::BadInput && error.cause().contains(word) && error.cure().is_some(),
            "{error:?}"
        );
    }
}

#[test]
fn failures_keep_what_came_before_them() {
    let mut bench = Bench::new();
    bench.model = Model::parse(
        r#"parameters.k = -1e4
        time = { step = 0.001, stop = 100 }
        chain = [{ name = "b", count = 1, mass = 1, k = "k", u0 = 1 }]"#,
    )
    .unwrap();
    let mut run = bench.start(RunOptions::new().every(1)).unwrap();
    assert_eq!(run.finish().unwrap_err().kind(), Kind::Failure);
    // It grows as exp(141 t), and so passes the largest number at t = 5.
    let rows = run.take_rows();
    assert_eq!(rows.numbers("t").unwrap(), [0.0, 1.0, 2.0, 3.0, 4.0]);
    assert!(
        rows.notes().iter().any(|note| note.kind() == Kind::Note && note.cause().starts_with("running on"))
    );
    assert_eq!(run.look().unwrap_err().kind(), Kind::Failure);

    let cases = SweepOptions::new(RunOptions::new()).vary("k", [1.0, -1e4]);
    let table = bench.model.sweep(&bench.server, &cases).unwrap();
    assert_eq!(Vec::from_iter(table.texts("error").unwrap().iter().map(String::is_empty)), [true, false]);
    assert!(
        table.notes().iter().any(|note| note.kind() == Kind::Warning && note.cause().starts_with("1 of 2"))
    );

    bench.server = Server::private(bench.scratch.path("missing"));
    assert_eq!(bench.start(RunOptions::new()).unwrap_err().kind(), Kind::Failure);
}

#[test]
fn a_pushover_that_stops_short_is_an_error_unless_its_rows_are_wanted() {
    let model = Model::parse(
        r#"chain = [{ name = "f", count = 2, mass = 1, law = "bilinear", k = 1, yield = [9, 1], right = "free" }]
        force = [{ on = "f2", value = 1 }]"#,
    )
    .unwrap();
    let options = PushoverOptions::new("f1", &[3.0]).steps(4);
    assert_eq!(model.pushover(&options).unwrap_err().kind(), Kind::Failure);
    let table = model.pushover(&options.keep_partial(true)).unwrap();
    assert_eq!(table.numbers("u").unwrap(), [0.0, 0.75]);
    assert_eq!(table.notes()[0].kind(), Kind::Warning);
}
