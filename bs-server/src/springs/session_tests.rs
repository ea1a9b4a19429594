//! A session with its real codec and real blocks, in memory and on a clock that the test sets.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use bs_diagnostic::cancellable;
use bs_model::{Model, Overrides, Source};
use bs_protocol::FromServer::{self, Reached, Ready, Snapshot, State};
use bs_protocol::text::SessionCodec;
use bs_protocol::{FromWorker, RunRequest, ToServer, ToWorker, WorkerCount, decode, decode_start, encode};
use bs_worker::Part;
use bs_worker::springs::SpringBlock;
use tokio_util::bytes::BytesMut;
use tokio_util::codec::{Decoder, Encoder};

use super::session::{BACKLOG, LATENCY, Session};
use crate::coordinator::Work;
use crate::outbox::Outbox;
use crate::rounds::Plan;

/// Two free bodies, which are at t and -2 t. One worker each takes one step a round.
const DRIFT: &str = r#"{"time": {"step": 0.5, "stop": 50}, "body": [{"name": "a", "mass": 1, "v0": 1}, {"name": "b", "mass": 1, "v0": -2}]}"#;

#[derive(Default)]
struct Harness {
    session: Session,
    outbox: Outbox,
    blocks: Vec<SpringBlock>,
    codec: SessionCodec,
    now: Duration,
}

impl Harness {
    fn new() -> Harness {
        let outbox = Outbox::default();
        Harness { session: Session::new(outbox.clone()), outbox, ..Harness::default() }
    }

    /// A binary client's run of `DRIFT`, after its opening round.
    fn drifting() -> Harness {
        Harness::running(DRIFT)
    }

    fn running(model: &str) -> Harness {
        let mut harness = Harness::new();
        let source = Source::from_json(model).unwrap();
        let overrides = Overrides::default();
        let workers = WorkerCount::PerBody;
        let request = RunRequest { source, overrides, workers, watch: false, trace: false, resume: None };
        harness.send(ToServer::System(Box::new(request)));
        assert!(matches!(harness.outbox.take(), Some(Ready(ready)) if ready.workers == 2));
        harness.rounds(1, Duration::ZERO);
        harness
    }

    fn send(&mut self, message: ToServer) {
        let order = self.session.hear(message);
        let start =
            |order| self.session.start(1, order, 2, |_, _, _, _| Ok(())).map(|()| self.blocks.clear());
        let outcome = order.and_then(|order| order.map_or(Ok(()), start));
        outcome.unwrap_or_else(|error| self.outbox.refuse(error));
    }

    /// Lets up to `count` rounds pass, each of this duration.
    fn rounds(&mut self, count: usize, duration: Duration) {
        for _ in 0..count {
            self.session.answer(self.now, 0);
            self.now += duration;
            self.session.work(self.now, |rounds| {
                for part in 0..rounds.parts() {
                    if part == self.blocks.len() {
                        self.blocks.push(SpringBlock::load(rounds.plan.block(part)));
                    }
                    let Some((_, request)) = rounds.next_request()? else { break };
                    let answer = match decode_start(&request)? {
                        (ToWorker::Next, next) => {
                            encode(&(FromWorker::NewState, self.blocks[part].advance(decode(next)?)))
                        }
                        _ => encode(&(FromWorker::Saved, self.blocks[part].save())),
                    };
                    rounds.collect(part, answer)?;
                }
                Ok(())
            });
        }
        self.session.answer(self.now, 0);
    }

    fn answers(&self) -> Vec<FromServer> {
        std::iter::from_fn(|| self.outbox.take()).collect()
    }

    /// What a text client reads after it has sent these lines.
    fn talk(&mut self, lines: &str) -> String {
        let mut input = BytesMut::from(lines);
        let mut output = BytesMut::new();
        while let Some((_, message)) = self.codec.decode(&mut input).unwrap() {
            self.send(message.unwrap());
            while !self.session.is_listening() {
                self.rounds(1, Duration::ZERO);
            }
            self.answers().into_iter().for_each(|answer| self.codec.encode(answer, &mut output).unwrap());
        }
        String::from_utf8(output.into()).unwrap()
    }
}

#[test]
fn both_spellings_give_the_same_motion() {
    let lines = format!("SYSTEM {DRIFT}\nTIME 2 1\nTIMESTEP 1\nTIME 3 2\nTIME 0\n");
    assert_eq!(Harness::new().talk(&lines), "STATE 0.5 -1\nSTATE 1 -2\nSTATE 3 -6\nSTATE 4 -8\nSTATE 4 -8\n");
    let mut binary = Harness::drifting();
    binary.send(ToServer::Time { until: 2, inputs: Vec::new() });
    binary.rounds(9, Duration::ZERO);
    let [State { rows, .. }, Reached(reached)] = &binary.answers()[..] else { panic!("out of order") };
    assert_eq!((reached.step, &rows[3..]), (2, &[0.5, 0.5, -1.0, 1.0, 1.0, -2.0][..]));
}

#[test]
fn rows_wait_for_the_latency_and_the_run_waits_for_a_slow_client() {
    let mut harness = Harness::drifting();
    harness.send(ToServer::Time { until: 100, inputs: Vec::new() });
    harness.rounds(3, LATENCY / 4);
    assert_eq!(harness.outbox.backlog(), 0);
    harness.rounds(50, LATENCY);
    assert!(matches!(harness.answers().last(), Some(&State { step, .. }) if step == 3 + BACKLOG as u64));
    harness.rounds(100, Duration::ZERO);
    assert!(matches!(harness.answers().last(), Some(Reached(reached)) if reached.step == 100));
}

#[test]
fn a_snapshot_follows_its_rows_and_a_halt_keeps_the_step() {
    let mut harness = Harness::drifting();
    harness.send(ToServer::Time { until: 100, inputs: Vec::new() });
    harness.rounds(3, Duration::ZERO);
    harness.send(ToServer::Save);
    harness.rounds(3, Duration::ZERO);
    harness.send(ToServer::Halt);
    harness.rounds(9, Duration::ZERO);
    let answers = harness.answers();
    let [State { step: 3, .. }, Snapshot(_, saved), State { step: 5, .. }, Reached(reached)] = &answers[..]
    else {
        panic!("out of order");
    };
    assert_eq!((saved.step, reached.step), (3, 5));
}

#[test]
fn a_snapshot_waits_until_the_workers_are_back_at_the_row_that_stops_the_run() {
    let model = DRIFT.replace(r#""stop": 50"#, r#""stop": 50, "stop_when": "[a.u] >= 1""#);
    let mut harness = Harness::running(&model);
    harness.send(ToServer::Time { until: 100, inputs: Vec::new() });
    harness.rounds(2, Duration::ZERO);
    harness.send(ToServer::Save);
    harness.rounds(9, Duration::ZERO);
    let answers = harness.answers();
    let [State { step: 2, .. }, Reached(reached), .., Snapshot(_, saved)] = &answers[..] else {
        panic!("out of order")
    };
    assert_eq!(
        (reached.step, reached.is_stopped, saved.step, &saved.state.u[0][..]),
        (2, true, 2, &[1.0, -2.0][..])
    );
    assert!(Harness::new().talk(&format!("SYSTEM {model}\n")).starts_with("ERROR stop_when cannot end"));
}

#[test]
fn a_text_session_has_the_defined_columns() {
    let model = DRIFT.replacen('{', r#"{"output": {"define": {"gap": "[a.u] - [b.u]"}}, "#, 1);
    assert_eq!(Harness::new().talk(&format!("SYSTEM {model}\nTIME 2\n")), "STATE 1 -2 3\n");
}

#[test]
fn a_failed_run_needs_an_init() {
    let mut harness = Harness::new();
    let answer = harness.talk("INIT 1e308\nSYSTEM 1e9 1\nTIMESTEP 1\nTIME 5\n");
    assert!(answer.starts_with("ERROR the run diverged"), "{answer}");
    assert_eq!(harness.talk("TIME\nINIT 2\nTIME\n"), "ERROR send INIT before TIME\nSTATE 2\n");
}

#[test]
fn a_text_session_has_the_limit_on_columns() {
    let system = r#"SYSTEM {"chain": [{"name": "b", "count": 1000001, "mass": 1, "k": 1}]}"#;
    assert!(Harness::new().talk(&format!("{system}\n")).contains("columns are past the limit of 1000000"));
}

/// Whether a long chain with these keys is set up, and how often that asks if it is cancelled.
fn set_up(keys: &str, cancelled_after: usize) -> (bool, usize) {
    let chain =
        r#""chain": [{"name": "b", "count": 400, "mass": 1, "k": 1}], "force": [{"on": "b9", "value": 1}]"#;
    let wall = r#""spring": [{"from": "ground", "to": "b1", "k": 1}]"#;
    let source = Source::from_json(&format!("{{{keys} {chain}, {wall}}}")).unwrap();
    let asked = Rc::new(Cell::new(0));
    let counter = asked.clone();
    let question = move || counter.replace(counter.get() + 1) >= cancelled_after;
    (cancellable(question, || Model::build(&source, &Overrides::default(), None)).is_ok(), asked.get())
}

#[test]
fn the_solves_of_a_set_up_give_up_when_it_is_cancelled() {
    for solve in [r#""settle": true,"#, r#""damping": {"ratio": 0.05},"#] {
        let (is_set_up, asked) = set_up(solve, usize::MAX);
        assert!(is_set_up && asked > set_up("", usize::MAX).1, "{solve}");
        assert!(!set_up(solve, asked - 1).0, "{solve}");
    }
}

#[test]
fn a_look_at_some_bodies_takes_no_snapshot_and_no_step() {
    let mut harness = Harness::drifting();
    harness.send(ToServer::Time { until: 3, inputs: Vec::new() });
    harness.rounds(9, Duration::ZERO);
    harness.answers();
    for (bodies, u, v) in
        [(vec![1, 7, 0, 1], vec![-3.0, 1.5, -3.0], vec![-2.0, 1.0, -2.0]), (vec![0], vec![1.5], vec![1.0])]
    {
        harness.send(ToServer::Look { bodies: Some(bodies) });
        harness.rounds(9, Duration::ZERO);
        let [FromServer::Motion(motion)] = &harness.answers()[..] else { panic!("out of order") };
        assert_eq!([&motion.u[0], &motion.v[0]].map(|axis| Vec::from_iter(axis.iter())), [u, v]);
    }
    harness.session.work(harness.now, |rounds| {
        assert!(rounds.plan.step() == 3 && rounds.plan.present_snapshot().is_none());
        Ok(())
    });
}
