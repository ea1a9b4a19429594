//! Asks the server about its hosts and workers, and pins that on the board.

use std::thread;
use std::time::Duration;

use bs_model::Names;
use bs_protocol::{HostStatus, Request, Status, WorkerStatus};
use serde_json::{Value, json};

use super::board::Board;
use super::host_events::Events;
use super::joining::Joining;
use super::message::Message;

const INTERVAL: Duration = Duration::from_millis(300);

/// Until the board is closed.
pub(super) fn follow(board: &Board) {
    let mut events = Events::default();
    while let Some(report) = report(board, &mut events).map(|report| report.to_string()) {
        board.hosts.send_if_modified(|latest| std::mem::replace(latest, report) != *latest);
        thread::sleep(INTERVAL);
    }
}

fn report(board: &Board, events: &mut Events) -> Option<Value> {
    let server = board.shelf().server.clone()?;
    let (status, trouble) = match server.ask::<Status>(&Request::Status) {
        Ok(status) => (Some(status), None),
        Err(error) => (None, Some(Message::from(error))),
    };
    let (run, scene, block_ends) = {
        let shelf = board.shelf();
        (shelf.run, shelf.scene.clone(), shelf.block_ends.clone())
    };
    let run = status.iter().flat_map(|status| &status.runs).find(|other| Some(other.id) == run);
    status.iter().for_each(|status| events.hear_of_hosts(&status.events));
    run.iter().for_each(|run| events.hear_of_run(run, block_ends.len()));
    let workers = run.map_or(&[][..], |run| &run.workers);
    let describe_worker = |WorkerStatus { id, host, bodies, block, .. }: &WorkerStatus| {
        let known = scene.as_ref().zip(block_ends.get(*block));
        let range =
            known.map(|(scene, &ends)| range_in_words(&scene.names, ends, *bodies)).unwrap_or_default();
        json!({ "id": id, "block": block, "host": host, "bodies": bodies, "range": range })
    };
    let describe_host = |host: &HostStatus| {
        let own = || workers.iter().filter(|worker| worker.host == host.name);
        json!({
            "name": host.name,
            "slots": host.slots,
            "isDraining": host.draining,
            "speed": own().map(|worker| worker.speed * worker.bodies as f64).sum::<f64>(),
            "otherWorkers": host.workers.saturating_sub(own().count()),
        })
    };
    Some(json!({
        "hosts": Vec::from_iter(status.iter().flat_map(|status| &status.hosts).map(describe_host)),
        "workers": Vec::from_iter(workers.iter().map(describe_worker)),
        "events": events.latest,
        "join": Joining::of(&server),
        "trouble": trouble,
    }))
}

fn range_in_words(names: &Names, [first, last]: [usize; 2], count: usize) -> String {
    let [from, to] = [first, last].map(|body| names.body(body));
    match count {
        1 => from,
        _ if count == last - first + 1 => format!("{from} to {to}"),
        _ => format!("{count} bodies between {from} and {to}"),
    }
}
