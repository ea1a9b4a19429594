//! Inputs, set through the text protocol and the library, against closed forms.

use bodyspring::{Kind, Model, Run, RunOptions};
use serde_json::{Value, json};

use crate::common::{SERVER, Scratch, Server, assert_near};

/// The input is 2 from t = 0.5 to 1.5, and the run ends at 2.5.
const PULSE: [&str; 3] = ["TIME 50\n", "SET p 2\nTIME 100\n", "set p 0\nTIME 100\n"];

/// The last `[u, v]` of body `b`.
fn after_pulse(server: &Server, method: &str, mut model: Value) -> Vec<f64> {
    model["time"] = json!({ "step": 0.01, "method": method });
    model["output"] = json!({ "columns": ["b.u", "b.v"] });
    let mut talk = server.dial();
    talk.state(&format!("ID client\nSYSTEM {model}\nTIME 0\n"));
    PULSE.map(|lines| talk.state(lines))[2].clone()
}

#[test]
fn a_load_holds_from_the_time_at_which_it_is_set() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, &[]);
    let (input, body) = (json!({ "input": "p" }), json!([{ "name": "b", "mass": 4 }]));
    let force = json!({ "on": "b", "value": { "input": "p", "scale": 4 } });
    let mut windowed = force.clone();
    (windowed["start"], windowed["end"]) = (0.502.into(), 1.497.into());
    for method in ["verlet", "yoshida4", "rk4", "newmark"] {
        for (model, [u, v], tolerance) in [
            (json!({ "body": body, "force": [force] }), [3.0, 2.0], 1e-12),
            (json!({ "body": body, "force": [windowed] }), [1.99 * (2.5 - 0.9995), 1.99], 5e-5),
            (json!({ "body": body, "ground": { "acceleration": input } }), [-3.0, -2.0], 1e-12),
            (
                json!({ "body": [{ "name": "b", "acceleration": input }, { "name": "c", "mass": 1 }] }),
                [3.0, 2.0],
                1e-12,
            ),
        ] {
            let state = after_pulse(&server, method, model);
            assert_near(state[0], u, tolerance);
            assert_near(state[1], v, 1e-12);
        }
    }
}

#[test]
fn joints_and_inerters_pass_a_jump_on_at_once() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, &[]);
    let input = json!({ "input": "p" });
    let (joint, mass) = (json!({ "name": "j", "mass": 0 }), json!({ "name": "b", "mass": 1 }));
    let link = |from: &str, key: &str| json!([{ "from": from, "to": "b", "k": 0, key: 1 }]);
    let push = |on: &str| json!([{ "on": on, "value": input }]);
    for (model, expected) in [
        (json!({ "body": [joint, mass], "spring": link("j", "k"), "force": push("j") }), [3.0, 2.0]),
        (json!({ "body": [mass], "spring": link("ground", "inertance"), "force": push("b") }), [1.5, 1.0]),
        (
            json!({ "body": [{ "name": "b", "mass": 0 }], "spring": link("ground", "c"), "force": push("b") }),
            [2.0, 0.0],
        ),
        (
            json!({ "body": [{ "name": "g", "acceleration": input }, mass], "spring": link("g", "inertance") }),
            [1.5, 1.0],
        ),
    ] {
        let state = after_pulse(&server, "newmark", model);
        state.iter().zip(expected).for_each(|(&value, expected)| assert_near(value, expected, 1e-9));
    }
    let moved = json!({ "body": [{ "name": "g", "motion": input }, mass], "spring": link("g", "inertance") });
    assert!(
        server
            .dial()
            .ask(&format!("ID client\nSYSTEM {moved}\n"))
            .contains("make the input its acceleration")
    );
}

/// Behind a dashpot, m v = c (support - u) at all times, so a jump's impulse must not be lost.
#[test]
fn a_dashpot_gets_the_impulse_of_a_motion_that_is_set() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, &[]);
    let model = json!({
        "body": [{ "name": "g", "motion": { "input": "p" } }, { "name": "b", "mass": 1 }],
        "spring": [{ "from": "g", "to": "b", "k": 0, "c": 1 }],
    });
    let exact = 2.0 * (libm::exp(-0.995) - libm::exp(-1.995));
    for method in ["verlet", "rk4", "newmark"] {
        let state = after_pulse(&server, method, model.clone());
        assert_near(state[0], exact, 0.006 * exact);
        assert_near(state[1], -state[0], 1e-4);
    }
}

#[test]
fn a_bad_set_changes_nothing_and_init_starts_the_inputs_again() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, &[]);
    let model = json!({ "time": { "step": 1 }, "body": [{ "name": "b", "mass": 1 }], "force": [{ "on": "b", "value": { "input": "push" } }] });
    let mut talk = server.dial();
    assert_eq!(talk.ask("ID client\nSET push 1\n"), "ERROR send SYSTEM before SET");
    assert_eq!(talk.state(&format!("SYSTEM {model}\nSET push 2\nINIT\nTIME\n")), [1.0]);
    for (line, words) in
        [("SET puhs 1", "did you mean \"push\""), ("SET push nan", "value"), ("SET push", "as in")]
    {
        let answer = talk.ask(&format!("{line}\n"));
        assert!(answer.starts_with("ERROR") && answer.contains(words), "{answer}");
    }
    assert_eq!(talk.state("TIMESTEP 0.5\nTIME 2\n"), [4.0]);
    assert_eq!(talk.state("INIT\nTIME\n"), [0.0]);
}

/// Each size and method has another kernel, and each split other halos.
#[test]
fn the_library_gives_the_same_bits_on_any_split_and_after_a_checkpoint() {
    let scratch = Scratch::new();
    let server = bodyspring::Server::private(SERVER);
    for (count, method, damping) in [
        (40, "verlet", 0.1),
        (40, "rk4", 0.1),
        (40, "newmark", 0.1),
        (6000, "verlet", 0.0),
        (6000, "yoshida4", 0.0),
    ] {
        let model = Model::parse(&format!(
            r#"time = {{ step = 0.05, stop = 100, method = "{method}" }}
            output = {{ every = 0.25, columns = ["b19.u", "b22.v"] }}
            chain = [{{ name = "b", count = {count}, mass = 1.5, k = 2, c = {damping} }}]
            body = [{{ name = "b17", motion.input = "hand" }}]
            force = [{{ count = 2, on = "b{{19 + i}}", value = {{ input = "push{{i}}", scale = 0.3 }} }}]
            ground.acceleration.input = "quake""#
        ))
        .unwrap();
        let outcome = |workers: u32, resumes: bool| {
            let mut run = Run::start(&model, &server, &RunOptions::new().workers(workers)).unwrap();
            let (names, mut rows) =
                (Vec::from_iter(run.inputs().map(|(name, _)| name.to_owned())), Vec::new());
            assert_eq!(names, ["hand", "push1", "push2", "quake"]);
            assert_eq!(run.set("push3", 1.0).unwrap_err().kind(), Kind::BadInput);
            for (turn, name) in (1..14).map(f64::from).zip(names.iter().cycle()) {
                run.set(name, libm::sin(turn)).unwrap();
                if resumes && turn % 3.0 == 0.0 {
                    run.checkpoint(scratch.path("run.ckpt")).unwrap();
                    run = Run::resume(&model, &server, &RunOptions::new(), scratch.path("run.ckpt")).unwrap();
                }
                run.advance_to(0.35 * turn * turn).unwrap();
                rows.extend(run.take_rows().numbers("b19.u").unwrap());
            }
            (rows, run.look().unwrap().numbers("v").unwrap())
        };
        let plain = outcome(1, false);
        assert!(plain.0.iter().any(|u| u.abs() > 0.1));
        assert!(plain == outcome(2, false) && plain == outcome(3, true), "{count} bodies under {method}");
    }
}
