//! Hosts, and the choice among them.

use std::time::Duration;

use bs_diagnostic::Diagnostic;
use bs_protocol::Room;

/// The name of the server's own machine as a host.
pub(crate) const LOCAL: &str = "local";
pub(crate) const HOST_WAIT: Duration = Duration::from_secs(60);

pub(crate) type HostId = u64;

#[derive(Clone)]
pub(crate) struct Host {
    pub(crate) id: HostId,
    pub(crate) name: String,
    pub(crate) slots: usize,
    /// The workers on it: this run's, and those that others had when this run began.
    pub(crate) workers: usize,
    pub(crate) draining: bool,
    /// It has ignored an order of this run, and is probably about to be lost.
    pub(crate) is_silent: bool,
    pub(crate) room: Room,
    pub(crate) fit: Fit,
}

/// How much of one run a host has room for.
#[derive(Clone, Copy)]
pub(crate) struct Fit {
    /// How far its `workers` may go, with blocks of the size that the run began with.
    pub(crate) workers: usize,
    /// The largest share of the run that one of its workers can hold, and all of them together.
    pub(crate) share_for_each: f64,
    pub(crate) share_for_all: f64,
}

impl Fit {
    const ANY: Fit = Fit { workers: usize::MAX, share_for_each: f64::INFINITY, share_for_all: f64::INFINITY };

    pub(super) fn holds(&self, shares: impl Iterator<Item = f64> + Clone) -> bool {
        shares.clone().all(|share| share <= self.share_for_each) && shares.sum::<f64>() <= self.share_for_all
    }
}

impl Host {
    pub(crate) fn new(id: HostId, name: String, slots: usize) -> Host {
        Host {
            id,
            name,
            slots,
            workers: 0,
            draining: false,
            is_silent: false,
            room: Room::default(),
            fit: Fit::ANY,
        }
    }

    pub(super) fn is_open(&self) -> bool {
        !self.draining && !self.is_silent
    }
}

/// The host that was asked for, or else the least crowded with room. A draining host is the last resort but a silent one.
pub(super) fn choose(hosts: &mut [Host], asked: Option<HostId>, losses: usize) -> Option<&mut Host> {
    let are_all_silent = hosts.iter().all(|host| host.is_silent);
    let mut hosts: Vec<&mut Host> =
        hosts.iter_mut().filter(|host| are_all_silent || !host.is_silent).collect();
    let has_room = |host: &&mut Host| host.workers < host.fit.workers || Some(host.id) == asked;
    if hosts.iter().any(has_room) {
        hosts.retain(has_room);
    }
    hosts
        .sort_by_key(|host| (host.draining, Some(host.id) != asked, ((host.workers + 1) << 24) / host.slots));
    // After two losses in a row the fault may be the host's, so try the next, and then the last.
    let candidates = match losses {
        _ if asked.is_some() => 1,
        0 | 1 => 1,
        2 => 2,
        _ => usize::MAX,
    };
    hosts.into_iter().take(candidates).next_back()
}

pub(crate) fn waiting_for_a_host() -> Diagnostic {
    let cause = format!("there is no host to work on; waiting {} s for one to join", HOST_WAIT.as_secs());
    Diagnostic::note(cause, "")
}

pub(crate) fn no_host() -> Diagnostic {
    let cause = format!("no host joined within {} s", HOST_WAIT.as_secs());
    Diagnostic::failure(cause, "start one with `bs-worker --join ADDR`")
}
