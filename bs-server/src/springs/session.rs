//! The conversation with one client, in either spelling: it says how far to go, and gets rows, snapshots and
//! states in order. A session has no sockets and no clock. It posts its answers to an outbox.

use std::sync::Arc;
use std::time::Duration;

use bs_diagnostic::{Diagnostic, Result, number_text};
use bs_model::{Schedule, find_input};
use bs_physics::Motion;
use bs_protocol::{Chain, FromServer, Ready, RunRequest, Snapshot, ToServer, WorkerCount};
use tokio::task::block_in_place;

use super::job::Job;
use super::plan::SpringPlan;
use super::script::Script;
use super::workers::divide;
use crate::capacity::Demand;
use crate::coordinator::Work;
use crate::outbox::{Detail, Outbox, excerpt};
use crate::rounds::{DivisiblePlan, Rounds};

/// Rows go out when there are this many numbers, or after this long.
const BATCH: usize = 1 << 13;
pub(super) const LATENCY: Duration = Duration::from_millis(50);
/// With this many messages unsent, the session waits for the client.
pub(super) const BACKLOG: usize = 4;

/// A run that waits for hosts. Pass it to `start`.
pub(super) enum Order {
    Scheduled { job: Box<Job>, schedule: Schedule, workers: WorkerCount, resume: Option<Arc<Snapshot>> },
    Stepped { steps: u64, every: u64 },
}

/// The message that is still owed its `Reached`.
#[derive(Default, PartialEq)]
enum InHand {
    #[default]
    Nothing,
    Time,
    Advance,
}

#[derive(Default)]
pub(super) struct Session {
    outbox: Outbox,
    script: Script,
    rounds: Option<Rounds<SpringPlan>>,
    in_hand: InHand,
    /// `Save`s, `Look`s at every body, and `WhichBroken`s.
    awaiting_snapshot: Vec<ToServer>,
    /// The step of the last `State`, and when it was posted.
    posted_step: u64,
    posted_at: Duration,
}

impl Session {
    pub(super) fn new(outbox: Outbox) -> Session {
        Session { outbox, ..Session::default() }
    }

    /// Once this is false, the workers are no longer wanted.
    pub(super) fn is_running(&self) -> bool {
        self.rounds.is_some()
    }

    /// Whether to pass on the client's next message now.
    pub(super) fn is_listening(&self) -> bool {
        self.in_hand != InHand::Advance && self.outbox.backlog() < BACKLOG
    }

    /// Whether hearing this may take long, or give an `Order`.
    pub(super) fn takes_setting_up(&self, message: &ToServer) -> bool {
        matches!(
            (message, &self.rounds),
            (ToServer::Json(_), _) | (ToServer::System(_) | ToServer::Advance { .. }, None)
        )
    }

    /// A message that is refused has changed nothing.
    pub(super) fn hear(&mut self, message: ToServer) -> Result<Option<Order>> {
        match (message, self.rounds.as_mut().map(|rounds| &mut rounds.plan)) {
            (ToServer::System(request), None) => return block_in_place(|| self.order(*request)).map(Some),
            (ToServer::Time { until, inputs }, Some(plan)) => {
                self.outbox.trace(|| format!("client -> server: TIME until step {until}"));
                plan.inputs.set(inputs);
                plan.advance_to(until);
                self.in_hand = InHand::Time;
            }
            (ToServer::Halt, Some(plan)) => plan.halt(),
            (ToServer::Look { bodies: Some(bodies) }, Some(plan)) => plan.look_at(bodies, false),
            (ToServer::Glance { bodies }, Some(plan)) => plan.look_at(bodies, true),
            (ask @ (ToServer::Save | ToServer::Look { .. } | ToServer::WhichBroken), Some(_)) => {
                self.awaiting_snapshot.push(ask)
            }
            (ToServer::Chain(chain), _) => self.start_over(|script| script.set_chain(chain))?,
            (ToServer::Json(text), _) => self.start_over(|script| script.set_system(&text, None))?,
            (ToServer::Init(displacements), _) => self.start_over(|script| script.init(displacements))?,
            (ToServer::Timestep(step), plan) => {
                plan.map_or_else(|| self.script.check_step(step), |plan| plan.change_step(step))?;
                self.script.step = Some(step);
            }
            (ToServer::Set(name, value), Some(plan)) => {
                let index = find_input(&plan.job().model.inputs, &name, value)?;
                plan.inputs.set([(index, value)]);
            }
            (ToServer::Set(name, value), None) => self.script.set_input(&name, value)?,
            (ToServer::Advance { steps, every }, Some(plan)) => {
                plan.advance_by(steps, every)?;
                self.in_hand = InHand::Advance;
            }
            (ToServer::Advance { steps, every }, None) => return Ok(Some(Order::Stepped { steps, every })),
            (_, Some(_)) => return Err(Diagnostic::failure("this session already has its model", "")),
            (_, None) => {
                let cure = "start a new run, or resume from an earlier checkpoint";
                return Err(Diagnostic::failure("the run has failed, or has not begun", cure));
            }
        }
        Ok(None)
    }

    fn start_over(&mut self, change: impl FnOnce(&mut Script) -> Result<()>) -> Result<()> {
        block_in_place(|| change(&mut self.script)).map(|()| self.rounds = None)
    }

    /// Expands the model now, so that bad input is refused before any wait in a queue.
    fn order(&mut self, request: RunRequest) -> Result<Order> {
        let RunRequest { source, overrides, workers, watch, trace, resume } = request;
        self.outbox.sent = if trace { Detail::Trace } else { Detail::Notes };
        self.outbox.trace(|| "client -> server: SYSTEM, with the model".into());
        let (setup, resume) = resume.unzip();
        let (job, schedule) = Job::scheduled(&source, &overrides, setup, watch)?;
        resume.as_deref().map_or(Ok(()), |snapshot| job.check_resumes_from(snapshot))?;
        Ok(Order::Scheduled { job: Box::new(job), schedule, workers, resume })
    }

    /// Splits the run for hosts with this many `slots`. `start_workers` gets the number of bodies in each block,
    /// their need of memory, and the chain if the model is one that text workers can run.
    pub(super) fn start<Workers>(
        &mut self,
        run: u64,
        order: Order,
        slots: usize,
        start_workers: impl FnOnce(Vec<usize>, Demand, Outbox, Option<Chain>) -> Result<Workers>,
    ) -> Result<Workers> {
        let (plan, opening, in_hand) = match order {
            Order::Scheduled { job, schedule, workers, resume } => {
                let steps_left = schedule.steps - resume.as_ref().map_or(0, |snapshot| snapshot.step);
                let Job { model, column_names, layout, .. } = &*job;
                let division = divide(workers, &model.network, &job.scheme, steps_left, slots)?;
                let bodies = model.network.body_count();
                model.notes.iter().for_each(|note| self.outbox.note(note.clone()));
                match (division.note(workers, &model.network, &job.scheme), workers) {
                    (Some(note), WorkerCount::Exactly(_) | WorkerCount::PerBody) => self.outbox.note(note),
                    (note, _) => note.into_iter().for_each(|note| self.outbox.remark(note)),
                }
                let ready = Ready {
                    run,
                    names: model.names.clone(),
                    columns: layout.header(column_names),
                    inputs: model.inputs.clone(),
                    schedule,
                    seed: model.network.seed,
                    dimensions: model.network.dimensions,
                    bodies,
                    springs: model.stated_springs(),
                    workers: division.count(bodies),
                    has_stop_when: layout.has_stop(),
                };
                let plan = SpringPlan::new(*job, division, resume, self.outbox.clone());
                (plan, FromServer::Ready(Box::new(ready)), InHand::Nothing)
            }
            Order::Stepped { steps, every } => {
                let (job, workers) = self.script.job()?;
                let division = divide(workers, &job.model.network, &job.scheme, u64::MAX, slots)?;
                let opening = FromServer::Started { columns: job.layout.width() };
                let mut plan = SpringPlan::new(job, division, None, self.outbox.clone());
                plan.inputs.set(self.script.early_inputs.clone());
                plan.advance_by(steps, every)?;
                (plan, opening, InHand::Advance)
            }
        };
        let workers = start_workers(plan.sizes(), plan.demand(), self.outbox.clone(), self.script.chain())?;
        self.script.early_inputs.clear();
        self.outbox.post(opening);
        self.in_hand = in_hand;
        self.posted_step = plan.step();
        self.rounds = Some(Rounds::new(plan));
        Ok(workers)
    }

    /// Lends the rounds to whoever carries them to the workers. An error ends the run, after its rows so far.
    pub(super) fn work(&mut self, now: Duration, carry: impl FnOnce(&mut Rounds<SpringPlan>) -> Result<()>) {
        let Some(rounds) = &mut self.rounds else { return };
        rounds.plan.set_time(now, self.outbox.backlog() >= BACKLOG);
        if let Err(error) = carry(rounds).and_then(|()| rounds.plan.check()) {
            post_rows(&mut rounds.plan, &self.outbox);
            self.outbox.refuse(error);
            self.rounds = None;
            self.in_hand = InHand::Nothing;
            self.script.needs_init = true;
        }
    }

    /// Posts all that is due. Call it after each `work`.
    pub(super) fn answer(&mut self, now: Duration, recoveries: usize) {
        let Some(rounds) = &mut self.rounds else { return };
        let has_reached = self.in_hand != InHand::Nothing && rounds.is_idle() && rounds.plan.has_arrived();
        let snapshot = if self.awaiting_snapshot.is_empty() { None } else { rounds.plan.present_snapshot() };
        if !self.awaiting_snapshot.is_empty() && snapshot.is_none() {
            rounds.request_snapshot();
        }
        let plan = &mut rounds.plan;
        let is_news = plan.step() != self.posted_step || plan.unsent_values() > 0;
        let is_due = has_reached || plan.unsent_values() >= BATCH || now >= self.posted_at + LATENCY;
        if (is_news && is_due) || snapshot.is_some() {
            post_rows(plan, &self.outbox);
            self.posted_step = plan.step();
            self.posted_at = now;
        }
        if has_reached {
            let reached = plan.reached(recoveries);
            trace_rows(&reached.odd_row, plan, &self.outbox);
            self.outbox.post(FromServer::Reached(reached));
            self.in_hand = InHand::Nothing;
        }
        let Some(snapshot) = snapshot else { return };
        let model = &plan.job().model;
        for request in self.awaiting_snapshot.drain(..) {
            self.outbox.post(block_in_place(|| match request {
                ToServer::Look { .. } => motion_of(&snapshot, model.network.dimensions),
                ToServer::WhichBroken => FromServer::Broken(snapshot.state.broken_springs()),
                _ => FromServer::Snapshot(Box::new(model.setup.clone()), snapshot.clone()),
            }));
        }
    }
}

fn post_rows(plan: &mut SpringPlan, outbox: &Outbox) {
    let rows = plan.take_rows();
    trace_rows(&rows, plan, outbox);
    outbox.post(FromServer::State { step: plan.step(), rows });
}

fn trace_rows(rows: &[f64], plan: &SpringPlan, outbox: &Outbox) {
    for row in rows.chunks(1 + plan.job().layout.width()) {
        outbox.trace(|| {
            format!("server -> client: STATE at t = {}: {}", number_text(row[0]), excerpt(&row[1..]))
        });
    }
}

fn motion_of(snapshot: &Snapshot, dimensions: usize) -> FromServer {
    let state = &snapshot.state;
    let [u, v] = [&state.u, &state.v]
        .map(|axes| axes[..dimensions].iter().map(|values| values.clone().into()).collect());
    FromServer::Motion(Motion { u, v })
}
