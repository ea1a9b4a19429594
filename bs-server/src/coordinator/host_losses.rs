//! Work that brings down its whole host, which may come back for more.
//!
//! A part counts the hosts that were lost while it was busy on them, until it gets further. Its neighbours on those
//! hosts count them too, so after a few it is a suspect, and computes alone on its host until the blame is clear.

use bs_diagnostic::{Diagnostic, Result};

use super::{Coordinator, HostId, Part, Phase, Work, Worker};

const SUSPECT_AFTER: usize = 3;
const GIVE_UP_AFTER: usize = 5;

/// Since a part last got further.
#[derive(Default)]
pub(super) struct HostLosses {
    /// Where it has lost a busy worker. A host may be missed later than its workers are.
    busy_on: Vec<HostId>,
    count: usize,
}

impl Part {
    /// A worker that had yet to connect, or was only waiting, has done its host no harm.
    pub(super) fn note_lost_worker(&mut self) {
        let is_loading = matches!(self.worker, Some(Worker { phase: Phase::CatchingUp(_), .. }));
        if self.is_sent || is_loading {
            self.host_losses.busy_on.extend(self.host());
        }
    }

    fn is_suspect(&self) -> bool {
        self.host_losses.count >= SUSPECT_AFTER && self.unanswered.is_some()
    }
}

impl Coordinator {
    /// Drops a request that has cost too many hosts. If the work cannot do without it, that ends the run.
    pub(super) fn count_host_loss(&mut self, work: &mut impl Work, id: HostId) -> Result<()> {
        for index in 0..self.parts.len() {
            let part = &mut self.parts[index];
            if part.unanswered.is_none() || !part.host_losses.busy_on.contains(&id) {
                continue;
            }
            part.host_losses.count += 1;
            self.has_suspects |= part.is_suspect();
            if part.host_losses.count < GIVE_UP_AFTER {
                continue;
            }
            let reason = format!("its host went down {GIVE_UP_AFTER} times");
            if !work.abandon(index, &reason) {
                let name = self.hosts.iter().find(|host| host.id == id).map_or("", |host| &host.name);
                return Err(Diagnostic::failure(
                    format!("a worker got no further, and {reason}; the last was {name:?}"),
                    "the work may exhaust its host: look in that machine's log, and give it more memory or the run more hosts",
                ));
            }
            part.unanswered = None;
            part.forget_losses();
            self.retire(index);
        }
        Ok(())
    }

    /// A suspect waits until the other workers on its host are idle, and they wait for it.
    pub(super) fn must_hold_request(&self, index: usize) -> bool {
        let part = &self.parts[index];
        let mut on_host = self.parts.iter().filter(|other| other.host() == part.host());
        self.has_suspects
            && match part.is_suspect() {
                true => on_host.any(|other| other.is_sent || !other.is_ready()),
                false => on_host.any(Part::is_suspect),
            }
    }

    pub(super) fn send_held_requests(&mut self) {
        if self.has_suspects {
            self.has_suspects = self.parts.iter().any(Part::is_suspect);
            (0..self.parts.len()).for_each(|index| self.send_unanswered(index));
        }
    }
}
