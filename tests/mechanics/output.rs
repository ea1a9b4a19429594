//! Which rows are written, the summary, the final state, and parameters.

use std::f64::consts::PI;

use libm::{cos, sin};

use crate::common::{Scratch, Table, assert_near};
use crate::reference::released;
use crate::{OSCILLATOR, run, run_in, words};

#[test]
fn rows_fall_on_the_interval_from_the_start_and_on_the_last_step() {
    let table = run(&format!("output.start = 0.45\n{OSCILLATOR}"), "--step 0.01 --stop 1.03 --every 0.2");
    assert_eq!(table.text("t"), ["0.6", "0.8", "1", "1.03"]);
    table.follows("b1.u", cos, 1e-5);
}

#[test]
fn the_summary_watches_every_step_from_the_start() {
    let model = format!("output.start = 2\n{}", OSCILLATOR.replace("k = 1", "k = 1, friction = 0.2"));
    let summary = Scratch::new().summary(&model, &words("--workers 1 --step 0.001 --stop 10 --every 5"));
    let u = |t| released(1.0, 0.2, t)[0];
    let trough = PI / 0.99_f64.sqrt();
    let mean_square = (2000..=10000).map(|n| u(f64::from(n) / 1000.0)).map(|u| u * u).sum::<f64>() / 8001.0;
    let measure = |name: &str| summary["columns"]["b1.u"][name].as_f64().unwrap();
    assert_near(measure("peak"), -libm::exp(-0.1 * trough), 1e-6);
    assert_near(measure("peak_t"), trough, 0.0006);
    assert_near(measure("rms"), mean_square.sqrt(), 1e-6);
    assert_near(measure("last"), u(10.0), 1e-6);
    assert_eq!(measure("min"), measure("peak"));
    assert_near(measure("max"), libm::exp(-0.2 * trough), 1e-6);
    assert_near(
        measure("mean"),
        (2000..=10000).map(|n| u(f64::from(n) / 1000.0)).sum::<f64>() / 8001.0,
        1e-6,
    );
    let counts =
        ["bodies", "springs", "steps", "workers", "recoveries"].map(|key| summary[key].as_u64().unwrap());
    assert_eq!((counts, summary["step"].as_f64()), ([1, 1, 10000, 1, 0], Some(0.001)));
}

#[test]
fn an_rms_that_overflows_fails_a_summary_as_it_fails_a_case() {
    let model = "time = { step = 1, stop = 2 }\nbody = [{ name = 'b', mass = 1, u0 = 1e200 }]";
    let (scratch, cause) = (Scratch::new(), "the rms of b.u grew past any number");
    scratch.attempt(model, &words("--summary summary.json")).expect(1).says(&[cause]);
    assert!(!scratch.path("summary.json").exists());
    scratch.client(&words("sweep model.toml --vary seed=1,2")).expect(1).says(&[cause]);
}

#[test]
fn the_final_state_lists_every_body() {
    let scratch = Scratch::new();
    run_in(&scratch, OSCILLATOR, "--step 0.001 --stop 2 --final last.csv");
    let last = Table::parse(&scratch.read("last.csv"));
    assert_eq!(last.header, ["body", "u", "v"]);
    assert_near(last.last("u"), cos(2.0), 1e-6);
    assert_near(last.last("v"), -sin(2.0), 1e-6);

    let thrown =
        "dimensions = 2\ngravity = [0, -8]\nbody = [{ name = 'b{i}', count = 2, mass = 1, v0 = ['i', 5] }]";
    scratch.run(thrown, &words("--step 0.25 --stop 2 --workers 2 --final last.csv"));
    assert_eq!(scratch.read("last.csv"), "body,ux,uy,vx,vy\nb1,2,-6,1,-11\nb2,4,-6,2,-11\n");
}

#[test]
fn a_parameter_reaches_all_that_depends_on_it() {
    let model = r#"parameters = { omega = "2*pi/period", period = 2 }
        time = { step = "period/2000", stop = "period" }
        output.every = "period/8"
        chain = [{ name = "b", count = 1, mass = 3, k = "3*omega^2", right = "free", v0 = "omega" }]"#;
    for (options, period) in [("", 2.0), ("--set period=0.5", 0.5), ("--set period=2^3", 8.0)] {
        let table = run(model, options);
        assert_eq!((table.rows.len(), table.last("t")), (9, period));
        table.follows("b1.u", |t| sin(2.0 * PI * t / period), 1e-5);
    }
}
