//! `drain` and `move`, which return when every run has settled again, and `cancel`.

use bs_diagnostic::{Diagnostic, Result};
use bs_protocol::ToHost;
use futures_util::future::join_all;
use tokio::sync::oneshot;

use crate::coordinator::{Event, HostId, LOCAL};
use crate::registry::{News, Registry, RunEntry, Shared};

const PINNED: &str = "workers from --worker-command run on the server's machine, and cannot move";

fn find_host(registry: &Registry, name: &str) -> Result<HostId> {
    registry.open_hosts().find(|host| host.name == name).map(|host| host.id).ok_or_else(|| {
        let names: Vec<&str> = registry.open_hosts().map(|host| &*host.name).take(20).collect();
        let names = if names.is_empty() { "none".into() } else { names.join(", ") };
        Diagnostic::new(format!("there is no host named {name:?}"), format!("the hosts are: {names}"))
    })
}

fn ask(run: &RunEntry, event: Event) -> oneshot::Receiver<()> {
    let (waiter, settled) = oneshot::channel();
    run.mailbox.news.send(News::Awaited(event, waiter)).ok();
    settled
}

fn set_draining(registry: &mut Registry, id: HostId, draining: bool) -> Vec<oneshot::Receiver<()>> {
    let host = registry.hosts.iter_mut().find(|(host, _)| host.id == id);
    host.into_iter().for_each(|(host, _)| host.draining = draining);
    registry.runs.values().map(|run| ask(run, Event::Drain(id, draining))).collect()
}

pub(crate) async fn drain(shared: &Shared, name: &str) -> Result<()> {
    let (id, waits) = {
        let mut registry = shared.registry();
        let id = find_host(&registry, name)?;
        if registry.open_hosts().count() == 1 {
            let cause = format!("{name:?} is the last host, so its work has nowhere to go");
            return Err(Diagnostic::new(cause, "join another first, with `bs-worker --join`"));
        }
        if name == LOCAL && registry.runs.values().any(|run| run.is_pinned) {
            return Err(Diagnostic::new(PINNED, "drain this host when their run has ended"));
        }
        (id, set_draining(&mut registry, id, true))
    };
    join_all(waits).await;
    let mut registry = shared.registry();
    if registry.workers_on(id) > 0 {
        set_draining(&mut registry, id, false);
        let cause = format!("{name:?} stays, because no other host could take its work");
        return Err(Diagnostic::new(cause, "see the server's notes, and `bs-client status`"));
    }
    registry.order(id, ToHost::Drained);
    registry.remove_host(id);
    Ok(())
}

pub(crate) async fn move_worker(shared: &Shared, worker: u64, name: &str) -> Result<()> {
    let settled = {
        let registry = shared.registry();
        let host = find_host(&registry, name)?;
        let has_it =
            |run: &&RunEntry| (run.first_id..run.first_id + run.sizes.len() as u64).contains(&worker);
        let Some(run) = registry.runs.values().find(has_it) else {
            let cure = "`bs-client status` lists the workers";
            return Err(Diagnostic::new(format!("there is no worker {worker}"), cure));
        };
        if run.is_pinned {
            return Err(Diagnostic::new(PINNED, "leave out --worker-command to have workers that can"));
        }
        ask(run, Event::Move { part: (worker - run.first_id) as usize, host })
    };
    settled.await.ok();
    let runs = shared.registry().status().runs;
    match runs.iter().flat_map(|run| &run.workers).find(|status| status.id == worker) {
        Some(status) if status.host != name => Err(Diagnostic::new(
            format_args!("worker {worker} could not stay on {name:?}, and is on {:?}", status.host),
            "see `bs-client status`",
        )),
        _ => Ok(()),
    }
}

/// Returns when the run's work has stopped.
pub(crate) async fn cancel(shared: &Shared, run: u64) -> Result<()> {
    let (waiter, ended) = oneshot::channel();
    {
        let mut registry = shared.registry();
        let missing =
            || Diagnostic::new(format!("there is no run {run}"), "`bs-client status` lists the runs");
        let ticket = registry.tickets.get_mut(&run).ok_or_else(missing)?;
        ticket.waiters.push(waiter);
        ticket.cancellation.cancel();
    }
    ended.await.ok();
    Ok(())
}
