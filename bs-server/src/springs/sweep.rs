//! A sweep's session: it starts a few workers, and passes them the cases that the client sends.

use std::sync::Arc;

use bs_diagnostic::{Diagnostic, Result};
use bs_protocol::{FromServer, Results, SweepRequest, ToServer, WorkerCount};
use futures_util::StreamExt;

use super::batches::Batches;
use super::client::Client;
use crate::capacity::Demand;
use crate::coordinator::{Work, waiting_for_a_host};
use crate::registry::{Shared, check_worker_count};
use crate::run::Run;

pub(super) async fn serve(shared: &Arc<Shared>, client: &mut Client, request: SweepRequest) -> Result<()> {
    let ticket = client.ticket(shared);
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
            outbox.remark(Diagnostic::note(format!("running {workers} at a time"), cure));
            workers
        }
    };
    check_worker_count(workers)?;
    let mut batches = Batches::new(request.model, request.cases, workers, &ticket, outbox.clone());
    let mut run = Run::start(ticket, vec![0; workers], Demand(vec![0; workers]), outbox.clone(), None)?;
    outbox.post(FromServer::SweepReady { workers });
    batches.report(Results::default());
    loop {
        run.act(&mut batches)?;
        run.show_step(batches.completed());
        client.flush().await;
        tokio::select! {
            message = client.messages.next() => match message.transpose()? {
                Some(ToServer::Cases(parcel)) => batches.add(parcel),
                Some(_) => return Err(Diagnostic::failure("a sweep takes only cases", "")),
                None => return Ok(()),
            },
            event = run.next_event() => run.handle(&mut batches, event?)?,
        }
    }
}
