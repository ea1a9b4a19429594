//! A client of the text protocol. Its lines drive the same plan as `bs-client` does.

use std::sync::Arc;
use std::time::Duration;

use bs_model::{Columns, Model, Overrides, Source};
use bs_physics::{Column, Field, Method, Quantity, RowSteps};
use bs_protocol::text::{Chain, ClientLine, LONGEST_CLIENT_LINE, error_line, push_line, quoted};
use bs_protocol::{LinkError, Stream, read_line};
use serde_json::json;
use tokio::io::{AsyncWriteExt, BufReader, ReadHalf, WriteHalf};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};
use tokio::task::block_in_place;

use super::plan::{Order, SpringPlan};
use super::text_workers::TextWorkers;
use super::workers::divide;
use crate::Error;
use crate::journal::{Detail, Journal};
use crate::registry::Shared;
use crate::rounds::Rounds;
use crate::run::Run;
use bs_diagnostic::Diagnostic;
use bs_protocol::{MOST_WORKERS_IN_A_RUN, WorkerCount};

/// With this many bytes unsent, the run waits for the client.
const BACKLOG: usize = 1 << 20;
/// A client that has only stopped sending looks like one that has gone, until something is written to it.
const PROBE_AFTER: Duration = Duration::from_secs(2);

/// A line or why there is none, with its share of the room for lines that wait.
type Line = (Result<String, String>, OwnedSemaphorePermit);

struct System {
    model: Model,
    method: Method,
    columns: Columns,
    /// The model's own displacements, which an INIT with numbers replaces.
    u0: Vec<Field>,
    /// Set for a chain in the original's form.
    chain: Option<Chain>,
    /// A chain needs an INIT first, and so does a run that has failed.
    can_start: bool,
}

struct Session {
    shared: Arc<Shared>,
    text_workers: Option<Arc<TextWorkers>>,
    journal: Journal,
    system: Option<System>,
    step: Option<f64>,
    /// An INIT that came before any SYSTEM, as the original allows.
    early_init: Option<Vec<f64>>,
    run: Option<Run<Rounds<SpringPlan>>>,
    unsent: Vec<u8>,
}

pub(super) async fn serve(shared: Arc<Shared>, stream: Stream, text_workers: Option<Arc<TextWorkers>>) {
    let (reader, writer) = tokio::io::split(stream);
    let (sender, lines) = mpsc::unbounded_channel();
    let journal = Journal::new(shared.printed, Detail::Nothing);
    journal.trace(|| "client -> server: ID client".into());
    let session = Session {
        shared,
        text_workers,
        journal,
        system: None,
        step: None,
        early_init: None,
        run: None,
        unsent: Vec::new(),
    };
    tokio::select! {
        () = read_lines(reader, sender) => {}
        _ = session.converse(lines, writer) => {}
    }
}

/// Closes `lines` at the end of the input, and then waits for the session to finish.
/// It reads far ahead of the session, so that it sees that end even during a long TIME.
async fn read_lines(reader: ReadHalf<Stream>, lines: mpsc::UnboundedSender<Line>) {
    let (mut reader, room) = (BufReader::new(reader), Arc::new(Semaphore::new(2 * LONGEST_CLIENT_LINE)));
    loop {
        let line = match read_line(&mut reader, LONGEST_CLIENT_LINE).await {
            Ok(line) => Ok(line),
            Err(LinkError::Garbled(_)) => Err("a line is longer than the limit of 16 MiB".to_owned()),
            Err(_) => break,
        };
        let (is_last, size) = (
            line.is_err(),
            size_of::<Line>() + line.as_ref().map_or(0, |line| line.len().min(LONGEST_CLIENT_LINE)),
        );
        let Ok(held) = room.clone().acquire_many_owned(size as u32).await else { break };
        if lines.send((line, held)).is_err() || is_last {
            break;
        }
    }
    drop(lines);
    // Closing with bytes unread would reset the connection, and lose the answer.
    tokio::io::copy(&mut reader, &mut tokio::io::sink()).await.ok();
    std::future::pending().await
}

impl Session {
    async fn converse(
        mut self,
        mut lines: mpsc::UnboundedReceiver<Line>,
        mut writer: WriteHalf<Stream>,
    ) -> std::io::Result<()> {
        let (mut ended, mut last_write) = (false, tokio::time::Instant::now());
        loop {
            let busy = self.advance().unwrap_or_else(|error| {
                self.fail(&error);
                false
            });
            if ended && self.unsent.is_empty() {
                return writer.shutdown().await;
            }
            if busy && lines.is_closed() && last_write.elapsed() > PROBE_AFTER {
                self.unsent.push(b' ');
                last_write = tokio::time::Instant::now();
            }
            let listen = async {
                match &mut self.run {
                    Some(run) => run.listen().await,
                    None => std::future::pending().await,
                }
            };
            tokio::select! {
                biased;
                written = writer.write(&self.unsent), if !self.unsent.is_empty() => {
                    self.unsent.drain(..written?);
                    last_write = tokio::time::Instant::now();
                }
                line = lines.recv(), if !busy && !ended && self.unsent.len() < BACKLOG => match line {
                    Some((line, _)) => {
                        last_write = tokio::time::Instant::now();
                        if let Err(reason) = self.hear(line).await {
                            self.refuse(&reason);
                        }
                    }
                    None => ended = true,
                },
                heard = listen => if let Err(error) = heard {
                    self.fail(&error);
                },
            }
        }
    }

    /// Returns whether a TIME is still in hand.
    fn advance(&mut self) -> Result<bool, Error> {
        self.post_rows();
        let Some(run) = &mut self.run else { return Ok(false) };
        run.work().plan.paused = self.unsent.len() >= BACKLOG;
        run.act()?;
        let step = run.work().plan.step;
        run.show_step(step);
        Ok(!run.work().plan.has_arrived())
    }

    fn fail(&mut self, error: &Error) {
        self.post_rows();
        self.refuse(&error.to_string());
        self.run = None;
        self.system.iter_mut().for_each(|system| system.can_start = false);
    }

    fn post_rows(&mut self) {
        let Some(plan) = self.run.as_mut().map(|run| &mut run.work().plan) else { return };
        let width = plan.row_width();
        plan.rows.append(&mut plan.odd_row);
        for row in std::mem::take(&mut plan.rows).chunks(width) {
            push_line(&mut self.unsent, "STATE", &row[1..]);
            self.journal.trace(|| format!("server -> client: STATE {}", crate::journal::excerpt(&row[1..])));
        }
    }

    fn refuse(&mut self, reason: &str) {
        let line = error_line(reason);
        self.journal.trace(|| format!("server -> client: {}", line.trim_end()));
        self.unsent.extend(line.bytes());
    }

    async fn hear(&mut self, line: Result<String, String>) -> Result<(), String> {
        let line = line?;
        self.journal.trace(|| {
            format!(
                "client -> server: {}",
                if line.len() < 200 { line.replace(char::is_control, " ") } else { quoted(&line) }
            )
        });
        match ClientLine::parse(&line)? {
            None => Ok(()),
            Some(ClientLine::Chain(chain)) => {
                block_in_place(|| System::of_chain(chain)).map(|system| self.adopt(system))
            }
            Some(ClientLine::Json(text)) => {
                let mut system =
                    block_in_place(|| System::of_json(&text)).map_err(|failure| failure.to_string())?;
                self.step = block_in_place(|| system.model.stated_step()).or(self.step);
                self.adopt(system);
                Ok(())
            }
            Some(ClientLine::Timestep(step)) => self.change_step(step).map_err(|error| error.to_string()),
            Some(ClientLine::Init(displacements)) => match &mut self.system {
                Some(system) => system.init(&displacements).map(|()| self.run = None),
                None => {
                    self.early_init = Some(displacements);
                    Ok(())
                }
            },
            Some(ClientLine::Time { steps, every }) => {
                self.time(steps, every).await.map_err(|failure| failure.to_string())
            }
        }
    }

    fn adopt(&mut self, mut system: System) {
        if let Some(displacements) = self.early_init.take() {
            // One that does not fit is asked for again, at the first TIME.
            system.can_start = system.init(&displacements).is_ok();
        }
        (self.system, self.run) = (Some(system), None);
    }

    fn change_step(&mut self, step: f64) -> Result<(), bs_diagnostic::Diagnostic> {
        match (&mut self.run, &mut self.system) {
            (Some(run), _) => run.work().plan.change_step(step)?,
            (None, Some(system)) => system.model.use_step(system.method, step)?,
            (None, None) => {}
        }
        self.step = Some(step);
        Ok(())
    }

    async fn time(&mut self, steps: u64, every: u64) -> Result<(), Diagnostic> {
        let run = match &mut self.run {
            Some(run) => run,
            None => {
                self.shared.wait_for_launch().await?;
                let run = block_in_place(|| self.start(every))?;
                self.run.insert(run)
            }
        };
        let plan = &mut run.work().plan;
        let last = Some(plan.step + steps)
            .filter(|&last| last <= 1 << 53)
            .ok_or(Diagnostic::new("that would pass the limit of 2^53 steps", ""))?;
        // With no step to take, a round of none reads the state, as a last row off the interval.
        (plan.row_steps, plan.target) = (RowSteps { first: plan.step + every, every, last }, last);
        plan.needs_opening |= steps == 0;
        Ok(())
    }

    fn start(&self, every: u64) -> Result<Run<Rounds<SpringPlan>>, Diagnostic> {
        let missing = |keyword: &str| Diagnostic::new(format!("send {keyword} before TIME"), "");
        let system = self.system.as_ref().ok_or_else(|| missing("SYSTEM"))?;
        let step = self.step.ok_or_else(|| missing("TIMESTEP"))?;
        system.can_start.then_some(()).ok_or_else(|| missing("INIT"))?;
        let (mut model, method) = (system.model.clone(), system.method);
        model.use_step(method, step)?;
        let workers = if system.chain.is_some() { WorkerCount::PerBody } else { WorkerCount::PerBodyIfFew };
        let division = divide(workers, &model.network, method, u64::MAX, self.shared.slots())?;
        let rows = RowSteps { first: every, every, last: 0 };
        let order = Order {
            method,
            step,
            columns: system.columns.clone(),
            rows,
            watch_from: None,
            division,
            resume: None,
        };
        let plan = SpringPlan::new(model, order, self.journal.clone())?;
        let foreign = self
            .text_workers
            .as_ref()
            .zip(system.chain.clone())
            .map(|(workers, chain)| workers.host(&self.shared, chain));
        let sizes = plan.sizes();
        Ok(Run::start(&self.shared, Rounds::new(plan), sizes, self.journal.clone(), foreign)?)
    }
}

impl System {
    fn of_chain(chain: Chain) -> Result<System, String> {
        if chain.masses.len() > MOST_WORKERS_IN_A_RUN {
            return Err(format!(
                "such a chain has a worker for each body, and the limit is {MOST_WORKERS_IN_A_RUN}; send a larger one as JSON"
            ));
        }
        // A spring of no stiffness adds nothing, and still lets each worker hear of its neighbour.
        let k: Vec<f64> = chain.springs.iter().map(|k| k.unwrap_or(0.0)).collect();
        let document = json!({
            "time": { "method": "euler" },
            "chain": [{ "name": "b", "count": chain.masses.len(), "mass": chain.masses, "k": k, "friction": Chain::FRICTION }],
        });
        let system = System::of_json(&document.to_string()).map_err(|failure| failure.to_string())?;
        Ok(System { chain: Some(chain), can_start: false, ..system })
    }

    fn of_json(text: &str) -> Result<System, Diagnostic> {
        let overrides = Overrides::default();
        let mut model = super::build(&Source::from_json(text)?, &overrides, None)?;
        let has_columns = serde_json::from_str::<serde_json::Value>(text)
            .is_ok_and(|document| document.pointer("/output/columns").is_some());
        let columns = if has_columns { model.columns(&overrides)? } else { every_displacement(&model) };
        let method = model.method(&overrides)?;
        model.check_time()?;
        Ok(System { u0: model.initial.u.clone(), model, method, columns, chain: None, can_start: true })
    }

    /// With no numbers, a model in JSON starts again from its own `u0`.
    fn init(&mut self, displacements: &[f64]) -> Result<(), String> {
        let (bodies, axes) = (self.model.network.body_count(), self.model.network.dimensions);
        if displacements.len() == bodies * axes {
            self.model.initial.u = (0..axes)
                .map(|axis| displacements.iter().copied().skip(axis).step_by(axes).collect())
                .collect();
        } else if displacements.is_empty() && self.chain.is_none() {
            self.model.initial.u.clone_from(&self.u0);
        } else {
            return Err(format!(
                "INIT needs {} displacements, and has {}",
                bodies * axes,
                displacements.len()
            ));
        }
        self.can_start = true;
        Ok(())
    }
}

fn every_displacement(model: &Model) -> Columns {
    let axes = |body| {
        (0..model.network.dimensions).map(move |axis| Column::Body {
            body,
            axis,
            quantity: Quantity::Displacement,
        })
    };
    Columns { columns: (0..model.network.body_count()).flat_map(axes).collect(), ..Columns::default() }
}
