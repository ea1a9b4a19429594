//! A sweep for `bs-client`: each case is expanded here, and run whole by one of a few workers.

use std::collections::{HashMap, VecDeque};
use std::ops::ControlFlow;
use std::sync::Arc;

use bs_model::{Names, Overrides, Source};
use bs_physics::{
    Block, Clock, Column, Ends, Scheme, Selection, Spans, Start, Statistics, Tallies, Totals, Watch,
};
use bs_protocol::decode;
use bs_worker::springs::{Case, CaseResult};
use tokio::task::block_in_place;

use super::faults::explain;
use super::session::row_steps;
use crate::coordinator::waiting_for_a_host;
use crate::journal::Journal;
use crate::listener::Client;
use crate::registry::Shared;
use crate::run::Run;
use crate::tasks::Tasks;
use crate::{Error, Supervisor};
use bs_diagnostic::Diagnostic;
use bs_protocol::{FromServer, SweepRequest, ToServer, WorkerCount};

/// What it takes to word the result of a case that is out.
struct Label {
    number: usize,
    columns: Vec<String>,
    names: Names,
    ends: Ends,
    scheme: Scheme,
}

#[derive(Default)]
struct Cases {
    overrides: Overrides,
    waiting: VecDeque<(usize, Source)>,
    out: HashMap<usize, Label>,
    issued: usize,
    done: Vec<FromServer>,
    /// Cases mostly repeat each other's notes, so only the first one's are told.
    notes: Vec<bs_diagnostic::Diagnostic>,
}

impl Cases {
    fn prepare(&mut self, number: usize, source: &Source) -> Result<(Case, Label), Diagnostic> {
        let (model, columns, schedule) = super::schedule(source, &self.overrides, None)?;
        if self.issued == 0 {
            self.notes = model.notes;
        }
        let scheme = Scheme {
            method: schedule.method,
            clock: Clock::new(schedule.step),
            tallies: Tallies::for_columns(&columns.columns),
        };
        let label = Label {
            number,
            columns: columns.names,
            names: model.names,
            ends: model.network.springs.ends.clone(),
            scheme,
        };
        let local: Vec<Column> = columns.columns.iter().copied().filter(Column::is_local).collect();
        let block = Block {
            ids: Spans::all(model.network.body_count()),
            owned: Selection::whole(&model.network),
            border: Selection::default(),
            network: model.network,
            scheme,
            start: Start::Fresh(model.initial),
            watch: Some(Watch {
                first_step: schedule.start,
                statistics: vec![Statistics::default(); local.len()],
            }),
            columns: local,
            totals: Totals::for_columns(&columns.columns, columns.modes),
            usual_interval: schedule.every,
        };
        Ok((Case { block, rows: row_steps(&schedule), columns: columns.columns }, label))
    }
}

impl Supervisor for Cases {
    type Task = Case;

    fn next(&mut self) -> Option<Case> {
        loop {
            let (number, source) = self.waiting.pop_front()?;
            match block_in_place(|| self.prepare(number, &source)) {
                Ok((case, label)) => {
                    self.out.insert(self.issued, label);
                    self.issued += 1;
                    return Some(case);
                }
                Err(failure) => self.done.push(FromServer::CaseDone { number, outcome: Err(failure) }),
            }
        }
    }

    fn collect(&mut self, task: usize, result: CaseResult) -> Result<ControlFlow<()>, Error> {
        if let Some(Label { number, columns, names, ends, scheme }) = self.out.remove(&task) {
            let outcome = match result {
                Ok(statistics) if statistics.iter().all(|column| column.rms().is_finite()) => {
                    Ok(columns.into_iter().zip(statistics).collect())
                }
                Ok(_) => Err(Diagnostic::failure(
                    "the run diverged: its columns grew past any number",
                    "try a smaller step",
                )),
                Err(fault) => Err(explain(fault, &names, &ends, &scheme).into()),
            };
            self.done.push(FromServer::CaseDone { number, outcome });
        }
        Ok(ControlFlow::Continue(()))
    }
}

pub(super) async fn serve(
    shared: &Arc<Shared>,
    client: &mut Client,
    journal: Journal,
    request: SweepRequest,
) -> Result<(), Diagnostic> {
    super::await_launch(shared, client).await?;
    let workers = match request.workers {
        WorkerCount::Exactly(count) => count.min(request.cases),
        _ => {
            if shared.registry().hosts.is_empty() {
                client.send(&FromServer::Notes(vec![Diagnostic::note(waiting_for_a_host(), "")])).await;
            }
            shared.wait_for_a_host().await?;
            let workers = shared.slots().min(request.cases);
            journal.note(Diagnostic::note(
                format_args!("running {workers} at a time"),
                "--workers N leaves room for hosts that join later",
            ));
            workers
        }
    };
    crate::registry::check_worker_count(workers)?;
    let tasks = Tasks::new(Cases { overrides: request.overrides, ..Cases::default() }, workers);
    let mut run = Run::start(shared, tasks, vec![0; workers], journal.clone(), None)?;
    client.send(&FromServer::SweepReady { workers }).await;
    loop {
        run.act()?;
        let (done, cases) = (run.work().done(), &mut run.work().supervisor);
        cases.notes.drain(..).for_each(|note| {
            journal.note(Diagnostic { cause: format!("in the first case, {}", note.cause), ..note })
        });
        for message in journal.take().into_iter().chain(std::mem::take(&mut cases.done)) {
            client.send(&message).await;
        }
        run.show_step(done as u64);
        tokio::select! {
            message = client.incoming.recv() => match message.map(|message| decode(&message)) {
                Some(Ok(ToServer::Case { number, source })) => run.work().supervisor.waiting.push_back((number, source)),
                Some(_) => return Err(Diagnostic::failure("a sweep takes only cases", "")),
                None => return Ok(()),
            },
            heard = run.listen() => heard?,
        }
    }
}
