//! What has happened to the hosts and to the run's workers, from one status to the next.

use std::collections::{HashMap, VecDeque};
use std::time::SystemTime;

use bs_protocol::{HostChange, HostEvent, RunStatus};
use serde::Serialize;

const MOST_EVENTS: usize = 100;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Event {
    /// Milliseconds since 1970.
    time: u128,
    text: String,
    is_loss: bool,
}

#[derive(Default)]
pub(super) struct Events {
    pub(super) latest: VecDeque<Event>,
    /// The number of the server's last event. None until it has first answered.
    heard: Option<u64>,
    /// The run's id and its recoveries.
    run: Option<(u64, usize)>,
    /// By id, each worker's host and process when it was last seen.
    workers: HashMap<u64, (String, u32)>,
    /// Whether a loss has been counted, and not all workers have been seen since.
    is_recovering: bool,
}

impl Events {
    fn add(&mut self, text: String, is_loss: bool) {
        let time = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis();
        self.latest.push_back(Event { time, text, is_loss });
        self.latest.drain(..self.latest.len().saturating_sub(MOST_EVENTS));
    }

    pub(super) fn hear_of_hosts(&mut self, events: &[HostEvent]) {
        let last = events.last().map_or(0, |event| event.number);
        // What happened before the page was there is no news. A server that has started again counts afresh.
        let heard = self.heard.replace(last).map_or(last, |heard| if heard > last { 0 } else { heard });
        for HostEvent { host, change, .. } in events.iter().filter(|event| event.number > heard) {
            let words = match change {
                HostChange::Joined => "joined",
                HostChange::Drained => "was drained",
                HostChange::Lost => "was lost",
            };
            self.add(format!("Host {host} {words}"), *change == HostChange::Lost);
        }
    }

    /// The run has this many `blocks`.
    pub(super) fn hear_of_run(&mut self, run: &RunStatus, blocks: usize) {
        match self.run.replace((run.id, run.recoveries)) {
            Some((id, recoveries)) if id == run.id && recoveries < run.recoveries => {
                self.add("A worker was lost; its work goes on from the last snapshot".into(), true);
                self.is_recovering = true;
            }
            Some((id, _)) if id == run.id => {}
            _ => {
                self.workers.clear();
                self.is_recovering = false;
            }
        }
        // A new split has new ids, which are higher than all before.
        let newest = self.workers.keys().copied().max();
        if run
            .workers
            .first()
            .is_some_and(|first| newest.is_some_and(|newest| first.id - first.block as u64 > newest))
        {
            self.add("The bodies were shared out again".into(), false);
            self.workers.clear();
        }
        for worker in &run.workers {
            let now = (worker.host.clone(), worker.pid);
            let Some((host, _)) = self.workers.insert(worker.id, now.clone()).filter(|then| *then != now)
            else {
                continue;
            };
            let what =
                if self.is_recovering { "recovered on".into() } else { format!("moved from {host} to") };
            self.add(format!("Worker {} {what} {}", worker.id, worker.host), false);
        }
        self.is_recovering &= run.workers.len() < blocks;
    }
}
