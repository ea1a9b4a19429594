//! A sweep: each case is expanded here, and run whole by one of a few workers.

use std::collections::{HashMap, VecDeque};
use std::ops::ControlFlow;
use std::sync::{Arc, Weak};

use bs_diagnostic::{Diagnostic, Result};
use bs_model::{Names, Overrides, Source};
use bs_physics::{Ends, Scheme};
use bs_protocol::{FromServer, SweepRequest, ToServer, WorkerCount};
use bs_worker::springs::{Case, CaseResult};
use futures_util::StreamExt;
use tokio::task::block_in_place;
use tokio_util::sync::CancellationToken;

use super::client::Client;
use super::faults::explain;
use super::job::Job;
use super::split::Split;
use super::workers::Division;
use crate::capacity::{Demand, claim_for_task};
use crate::coordinator::{Work, waiting_for_a_host};
use crate::error::Error;
use crate::ledger::Claim;
use crate::outbox::Outbox;
use crate::registry::{Shared, check_worker_count};
use crate::run::Run;
use crate::tasks::{Supervisor, Tasks};
use crate::ticket::cancellable;

/// What it takes to word the result of a case that is out.
struct Label {
    number: usize,
    columns: Vec<String>,
    names: Names,
    ends: Ends,
    scheme: Scheme,
    _memory: Claim,
}

#[derive(Default)]
struct Cases {
    overrides: Overrides,
    outbox: Outbox,
    cancellation: CancellationToken,
    waiting: VecDeque<(usize, Source)>,
    /// By the number of the task.
    out: HashMap<usize, Label>,
    issued: usize,
    server: Weak<Shared>,
    /// While this many cases are out, the next one has no memory.
    full_at: Option<usize>,
}

impl Cases {
    /// None if it must wait for the memory of a case that is out.
    fn issue(&mut self, number: usize, source: &Source) -> Result<Option<Case>> {
        let (job, _) = Job::scheduled(source, &self.overrides, None, true)?;
        let split = Split::new(&job.model.network, &job.scheme, &job.columns, Division::Blocks(1));
        let bytes = job.worker_bytes(&split.pieces[0]);
        let claimed =
            self.server.upgrade().map(|server| claim_for_task(bytes, server.registry().open_hosts()));
        let _memory = match claimed.transpose() {
            Err(_) if !self.out.is_empty() => return Ok(None),
            claimed => claimed?.unwrap_or_default(),
        };
        let block = job.block(&split.pieces[0], None);
        let Job { model, scheme, columns, column_names, rows, .. } = job;
        // Cases mostly repeat each other's notes.
        for note in model.notes.into_iter().filter(|_| self.issued == 0) {
            self.outbox.note(Diagnostic { cause: format!("in the first case, {}", note.cause), ..note });
        }
        let ends = model.network.springs.ends;
        self.out.insert(
            self.issued,
            Label { number, columns: column_names, names: model.names, ends, scheme, _memory },
        );
        self.issued += 1;
        Ok(Some(Case { block, rows, columns }))
    }

    /// `reason` is how the task's last worker ended, and then that worker's error output.
    fn abandon(&mut self, task: usize, reason: &str) {
        let Some(Label { number, .. }) = self.out.remove(&task) else { return };
        let error = if reason.contains("memory") {
            let cause = "this case needs more memory than its host gives a worker";
            Diagnostic::failure(cause, "make the model smaller, or join a host with more memory")
        } else {
            let cause = format!("each worker that tried this case was lost: {reason}");
            Diagnostic::failure(cause, "see that its host has enough memory and time for it")
        };
        self.outbox.post(FromServer::CaseDone { number, outcome: Err(error) });
    }
}

impl Supervisor for Cases {
    type Task = Case;

    fn next(&mut self) -> Option<Case> {
        if self.full_at == Some(self.out.len()) {
            return None;
        }
        self.full_at = None;
        loop {
            let (number, source) = self.waiting.pop_front()?;
            match block_in_place(|| cancellable(&self.cancellation.clone(), || self.issue(number, &source))) {
                Ok(Some(case)) => return Some(case),
                Ok(None) => {
                    self.waiting.push_front((number, source));
                    self.full_at = Some(self.out.len());
                    return None;
                }
                Err(_) if self.cancellation.is_cancelled() => return None,
                Err(error) => self.outbox.post(FromServer::CaseDone { number, outcome: Err(error) }),
            }
        }
    }

    fn collect(&mut self, task: usize, result: CaseResult) -> Result<ControlFlow<()>, Error> {
        if let Some(Label { number, columns, names, ends, scheme, .. }) = self.out.remove(&task) {
            let overflow = "the run diverged: its columns grew past any number";
            let outcome = match result {
                Ok(statistics) if statistics.iter().all(|column| column.rms().is_finite()) => {
                    Ok(columns.into_iter().zip(statistics).collect())
                }
                Ok(_) => Err(Diagnostic::failure(overflow, "try a smaller step")),
                Err(fault) => Err(explain(fault, &names, &ends, &scheme)),
            };
            self.outbox.post(FromServer::CaseDone { number, outcome });
        }
        Ok(ControlFlow::Continue(()))
    }
}

pub(super) async fn serve(shared: &Arc<Shared>, client: &mut Client, request: SweepRequest) -> Result<()> {
    let ticket = client.ticket(shared);
    let cancellation = ticket.cancellation.clone();
    ticket.unless_cancelled(client.wait_for_launch(shared)).await?;
    let outbox = client.outbox.clone();
    let workers = match request.workers {
        WorkerCount::Exactly(count) => count.min(request.cases),
        _ => {
            if shared.registry().hosts.is_empty() {
                outbox.note(waiting_for_a_host());
                client.flush().await;
            }
            ticket.unless_cancelled(shared.wait_for_a_host()).await?;
            let workers = shared.slots().min(request.cases);
            let cure = "--workers N leaves room for hosts that join later";
            outbox.note(Diagnostic::note(format!("running {workers} at a time"), cure));
            workers
        }
    };
    check_worker_count(workers)?;
    let mut run = Run::start(ticket, vec![0; workers], Demand(vec![0; workers]), outbox.clone(), None)?;
    outbox.post(FromServer::SweepReady { workers });
    let mut tasks =
        Tasks::new(Cases { overrides: request.overrides, outbox, cancellation, ..Cases::default() }, workers);
    tasks.supervisor.server = Arc::downgrade(shared);
    tasks.on_abandoned = Some(Cases::abandon);
    loop {
        run.act(&mut tasks)?;
        run.show_step(tasks.completed());
        client.flush().await;
        tokio::select! {
            message = client.messages.next() => match message.transpose()? {
                Some(ToServer::Case { number, source }) => tasks.supervisor.waiting.push_back((number, source)),
                Some(_) => return Err(Diagnostic::failure("a sweep takes only cases", "")),
                None => return Ok(()),
            },
            event = run.next_event() => run.handle(&mut tasks, event?)?,
        }
    }
}
