//! A run for `bs-client`: it says how far to go, and gets rows, snapshots and states in order.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bs_diagnostic::number_text;
use bs_physics::{Motion, RowSteps};
use bs_protocol::{decode, encode};
use tokio::task::block_in_place;

use super::Scheduled;
use super::plan::{Order, SpringPlan};
use super::workers::divide;
use crate::Error;
use crate::coordinator::{Message, Work};
use crate::journal::{Journal, excerpt};
use crate::listener::Client;
use crate::registry::Shared;
use crate::rounds::Rounds;
use crate::run::Run;
use bs_protocol::{FromServer, Reached, Ready, RunRequest, Snapshot, ToServer, WorkerCount};

/// Rows go out when there are this many numbers, or after this long.
const BATCH: usize = 1 << 13;
const LATENCY: Duration = Duration::from_millis(50);
/// With this many messages unsent, the run waits for the client.
const BACKLOG: usize = 4;

struct Session {
    run: Run<Rounds<SpringPlan>>,
    journal: Journal,
    unsent: VecDeque<Message>,
    last_state: (u64, Instant),
    owes_reached: bool,
    halting: bool,
    /// `Save`s and `Look`s.
    awaiting_snapshot: Vec<ToServer>,
}

pub(super) async fn serve(
    shared: &Arc<Shared>,
    client: &mut Client,
    journal: Journal,
    mut request: RunRequest,
) -> Result<(), bs_diagnostic::Diagnostic> {
    journal.trace(|| "client -> server: SYSTEM, with the model".into());
    // Bad input is refused before any wait in a queue.
    let (setup, resume) = request.resume.take().unzip();
    let scheduled = block_in_place(|| super::schedule(&request.source, &request.overrides, setup))?;
    super::await_launch(shared, client).await?;
    let (plan, ready) = block_in_place(|| prepare(scheduled, &request, resume, shared.slots(), &journal))?;
    drop(request);
    let (sizes, last_state) = (plan.sizes(), (plan.step, Instant::now()));
    let run = Run::start(shared, Rounds::new(plan), sizes, journal.clone(), None)?;
    let mut session = Session {
        run,
        journal,
        unsent: VecDeque::new(),
        last_state,
        owes_reached: false,
        halting: false,
        awaiting_snapshot: Vec::new(),
    };
    session.post(&FromServer::Ready(Box::new(ready)));
    let ended = session.converse(client).await;
    session.post_rows();
    let Session { run, unsent, .. } = session;
    drop(run);
    for message in unsent {
        client.outgoing.send(message).await.ok();
    }
    Ok(ended?)
}

fn prepare(
    (model, columns, schedule): Scheduled,
    request: &RunRequest,
    resume: Option<Arc<Snapshot>>,
    slots: usize,
    journal: &Journal,
) -> Result<(SpringPlan, Ready), bs_diagnostic::Diagnostic> {
    let RunRequest { workers, watch, .. } = *request;
    let reached = resume.as_ref().map_or(0, |snapshot| snapshot.step);
    let steps_left = schedule.steps.checked_sub(reached).ok_or_else(|| {
        let t = number_text(bs_physics::Clock::new(schedule.step).time(reached));
        Error::bad_input(format!(
            "the checkpoint is at t = {t}, which is past the stop\n  help: give a later one with --stop"
        ))
    })?;
    let division = divide(workers, &model.network, schedule.method, steps_left, slots)?;
    let (bodies, springs) = (model.network.body_count(), model.network.spring_count());
    model.notes.iter().for_each(|note| journal.note(note.clone()));
    if !matches!(workers, WorkerCount::Exactly(count) if count <= bodies) && workers != WorkerCount::PerBody {
        journal.note(bs_diagnostic::Diagnostic::note(
            format_args!("running on {}", division.describe(bodies)),
            "",
        ));
    }
    let (names, column_names, seed) = (model.names.clone(), columns.names.clone(), model.network.seed);
    let (rows, watch_from) = (row_steps(&schedule), watch.then_some(schedule.start));
    let order =
        Order { method: schedule.method, step: schedule.step, columns, rows, watch_from, division, resume };
    let plan = SpringPlan::new(model, order, journal.clone())?;
    let workers = plan.sizes().len();
    Ok((plan, Ready { names, columns: column_names, schedule, seed, bodies, springs, workers }))
}

pub(super) fn row_steps(schedule: &bs_model::Schedule) -> RowSteps {
    RowSteps {
        first: schedule.start.next_multiple_of(schedule.every),
        every: schedule.every,
        last: schedule.steps,
    }
}

impl Session {
    fn plan(&mut self) -> &mut SpringPlan {
        &mut self.run.work().plan
    }

    /// Until the client hangs up, or the run fails.
    async fn converse(&mut self, client: &mut Client) -> Result<(), Error> {
        loop {
            self.plan().check()?;
            self.answer_what_can_be();
            self.plan().paused = self.halting || self.unsent.len() >= BACKLOG;
            self.run.act()?;
            tokio::select! {
                biased;
                room = client.outgoing.reserve(), if !self.unsent.is_empty() => match (room, self.unsent.pop_front()) {
                    (Ok(room), Some(message)) => room.send(message),
                    _ => return Ok(()),
                },
                message = client.incoming.recv() => match message {
                    Some(message) => self.hear(decode(&message).map_err(Error::failed)?)?,
                    None => return Ok(()),
                },
                heard = self.run.listen() => heard?,
            }
        }
    }

    fn hear(&mut self, message: ToServer) -> Result<(), Error> {
        match message {
            ToServer::Time { until } => {
                self.journal.trace(|| format!("client -> server: TIME until step {until}"));
                let plan = self.plan();
                plan.target = until.min(plan.row_steps.last);
                self.owes_reached = true;
            }
            ToServer::Halt => self.halting = self.owes_reached,
            ToServer::Save | ToServer::Look { .. } => self.awaiting_snapshot.push(message),
            ToServer::System(_) | ToServer::Sweep(_) | ToServer::Case { .. } => {
                return Err(Error::failed("this session already has its model"));
            }
        }
        Ok(())
    }

    fn answer_what_can_be(&mut self) {
        let (step, is_quiet) = (self.plan().step, self.run.work().is_idle() && !self.plan().needs_opening);
        let has_reached = self.owes_reached && is_quiet && (self.halting || self.plan().has_arrived());
        let is_news = step != self.last_state.0 || !self.plan().rows.is_empty();
        if is_news
            && (has_reached || self.plan().rows.len() >= BATCH || self.last_state.1.elapsed() >= LATENCY)
        {
            self.post_rows();
        }
        self.run.show_step(step);
        if has_reached {
            let (recoveries, plan) = (self.run.recoveries(), self.plan());
            plan.target = step;
            let reached = Reached {
                step,
                odd_row: plan.odd_row.clone(),
                statistics: plan.final_statistics(),
                recoveries,
            };
            self.post(&FromServer::Reached(reached));
            (self.owes_reached, self.halting) = (false, false);
        }
        if !self.awaiting_snapshot.is_empty() {
            match self.plan().snapshot.clone().filter(|snapshot| snapshot.step == step) {
                Some(snapshot) => block_in_place(|| self.post_snapshot(&snapshot)),
                None => self.run.work().request_snapshot(),
            }
        }
        self.post_notes();
    }

    fn post_snapshot(&mut self, snapshot: &Arc<Snapshot>) {
        self.post_rows();
        for request in std::mem::take(&mut self.awaiting_snapshot) {
            let model = &self.plan().model;
            let answer = match request {
                ToServer::Look { bodies } => {
                    let pick = |values: &Vec<f64>| match &bodies {
                        Some(bodies) => bodies.iter().filter_map(|&body| values.get(body).copied()).collect(),
                        None => values.clone().into(),
                    };
                    let [u, v] = [&snapshot.state.u, &snapshot.state.v]
                        .map(|axes| axes[..model.network.dimensions].iter().map(pick).collect());
                    FromServer::Motion(Motion { u, v })
                }
                _ => FromServer::Snapshot(Box::new(model.setup.clone()), snapshot.clone()),
            };
            self.post(&answer);
        }
    }

    fn post_rows(&mut self) {
        let (step, rows, width) =
            (self.plan().step, std::mem::take(&mut self.plan().rows), self.plan().row_width());
        for row in rows.chunks(width).filter(|_| self.journal.is_tracing()) {
            self.journal.trace(|| {
                format!("server -> client: STATE at t = {}: {}", number_text(row[0]), excerpt(&row[1..]))
            });
        }
        self.post(&FromServer::State { step, rows });
        self.last_state = (step, Instant::now());
    }

    fn post_notes(&mut self) {
        self.unsent.extend(self.journal.take().iter().map(|message| Arc::new(encode(message))));
    }

    fn post(&mut self, message: &FromServer) {
        self.post_notes();
        self.unsent.push_back(Arc::new(encode(message)));
    }
}
