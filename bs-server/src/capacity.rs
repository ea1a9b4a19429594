//! How many of a run's workers each host can hold, by its memory and its limit on open files.

use std::collections::HashMap;

use bs_diagnostic::{Diagnostic, Result};
use bs_protocol::{Memory, size_text};
use bs_worker::os::open_file_limit;

use crate::coordinator::{Fit, Host, LOCAL};
use crate::ledger::{Claim, Ledger};

/// The files that a server or a host has open for itself, and for a few callers.
const OWN_FILES: u64 = 24;
/// A worker costs its host two pipes, and the server a socket.
const PIPES: u64 = 2;
/// The hosts that a refusal lists.
const MOST_LISTED: usize = 4;

/// The bytes that each worker of a run needs, or 0 where that is not known.
pub(crate) struct Demand(pub(crate) Vec<u64>);

impl Demand {
    /// While the server has `sockets` open.
    pub(crate) fn fit(&self, host: &Host, sockets: usize) -> Fit {
        let share = |memory: Option<Memory>| {
            memory.map_or(f64::INFINITY, |left| left.free as f64 / self.total().max(1) as f64)
        };
        Fit {
            workers: self.memory_for(host).0.min(files_for(host, sockets)).saturating_add(host.workers),
            share_for_each: share(host.room.for_each),
            share_for_all: share(host.room.for_all.map(|memory| Ledger::lock().available(memory))),
        }
    }

    /// The same bytes, in blocks of these `sizes`.
    pub(crate) fn divide(&mut self, sizes: &[usize]) {
        let per_body = self.total() as f64 / sizes.iter().sum::<usize>() as f64;
        self.0 = sizes.iter().map(|&size| (per_body * size as f64) as u64).collect();
    }

    /// Refuses workers that `hosts` cannot hold between them. The server has `sockets` open for others.
    pub(crate) fn check(&self, hosts: &[Host], sockets: usize) -> Result<()> {
        check_files(self.0.len(), hosts, sockets)?;
        self.check_memory(hosts)
    }

    /// With no host yet, there is nothing to go by.
    fn check_memory(&self, hosts: &[Host]) -> Result<()> {
        let mut by_pool = HashMap::new();
        let mut details = Vec::new();
        for host in hosts {
            let (count, Some(tightest)) = self.memory_for(host) else { return Ok(()) };
            let most: &mut usize = by_pool.entry(host.room.for_all.map(|memory| memory.pool)).or_default();
            *most = count.max(*most);
            details.push(format!("host {:?} has {}", host.name, tightest.describe()));
        }
        if hosts.is_empty() || by_pool.into_values().fold(0, usize::saturating_add) >= self.0.len() {
            return Ok(());
        }
        let total = size_text(self.total());
        let workers = match self.0.len() {
            1 => "its worker".into(),
            count => format!("its {count} workers, up to {} in each", size_text(self.largest())),
        };
        let refusal = Diagnostic::new(
            format!("this model needs about {total} of memory in {workers}"),
            "provide more memory, or wait for any other runs to end; a single run can also take more hosts and --workers",
        );
        Err(details.iter().take(MOST_LISTED).fold(refusal, Diagnostic::detail))
    }

    /// Counts the worker of `part` against its host, whether or not it fits.
    pub(crate) fn claim(&self, part: usize, host: &Host) -> Claim {
        let mut claim = Claim::default();
        if let (Some(memory), Some(&bytes @ 1..)) = (host.room.for_all, self.0.get(part)) {
            Ledger::lock().add_to(&mut claim, memory, bytes);
        }
        claim
    }

    fn total(&self) -> u64 {
        self.0.iter().sum()
    }

    fn largest(&self) -> u64 {
        self.0.iter().copied().max().unwrap_or(0)
    }

    /// How many more workers fit the memory of `host`, and the limit that decides it.
    fn memory_for(&self, host: &Host) -> (usize, Option<Memory>) {
        if let Some(each) = host.room.for_each.filter(|each| each.free < self.largest()) {
            return (0, Some(each));
        }
        let mean = self.total().checked_div(self.0.len() as u64).unwrap_or(0);
        match host.room.for_all.filter(|_| mean > 0).map(|memory| Ledger::lock().available(memory)) {
            Some(left) => ((left.free / mean) as usize, Some(left)),
            None => (usize::MAX, None),
        }
    }
}

/// For a task, which goes to whichever worker is free: claims its `bytes` on a host that has them.
pub(crate) fn claim_for_task<'a>(bytes: u64, hosts: impl Iterator<Item = &'a Host>) -> Result<Claim> {
    let demand = Demand(vec![bytes]);
    let mut too_small = Vec::new();
    for host in hosts {
        if demand.memory_for(host).0 > 0 {
            return Ok(demand.claim(0, host));
        }
        too_small.push(host.clone());
    }
    demand.check_memory(&too_small).map(|()| Claim::default())
}

/// How many more workers `host` has open files for. The local host shares its limit with the server's `sockets`.
fn files_for(host: &Host, sockets: usize) -> usize {
    let used = OWN_FILES + PIPES * host.workers as u64 + if host.name == LOCAL { sockets as u64 } else { 0 };
    host.room.open_files.map_or(usize::MAX, |limit| (limit.saturating_sub(used) / PIPES) as usize)
}

fn check_files(count: usize, hosts: &[Host], sockets: usize) -> Result<()> {
    let own_limit = open_file_limit().unwrap_or(u64::MAX);
    let server_fits = |count: usize| OWN_FILES + (sockets + count) as u64 <= own_limit;
    let fits = |count: usize| {
        let on_hosts =
            hosts.iter().map(|host| files_for(host, sockets + count)).reduce(usize::saturating_add);
        server_fits(count) && on_hosts.is_none_or(|most| count <= most)
    };
    let most = (0..=count).rev().find(|&count| fits(count)).unwrap_or(0);
    if most == count {
        return Ok(());
    }
    let refusal = Diagnostic::new(
        format!("{count} workers need more open files than `ulimit -n` allows, which leaves room for {most}"),
        "ask for fewer with --workers N, or raise the hard limit; a worker takes one on the server and two on its host",
    );
    if !server_fits(count) {
        return Err(refusal.detail(format_args!("the server has a limit of {own_limit}")));
    }
    let limit = |host: &Host| Some(format!("host {:?} has a limit of {}", host.name, host.room.open_files?));
    Err(hosts.iter().filter_map(limit).take(MOST_LISTED).fold(refusal, Diagnostic::detail))
}

#[cfg(test)]
mod tests {
    use bs_protocol::{Limit, Room};

    use super::*;

    fn host(pool: u64, free: u64) -> Host {
        let room = Room { for_all: Some(Memory { pool, limit: Limit::Cgroup, free }), ..Room::default() };
        Host { room, ..Host::new(pool, "h".into(), 1) }
    }

    #[test]
    fn hosts_in_one_pool_share_its_memory() {
        let demand = Demand(vec![60, 60]);
        assert!(demand.check_memory(&[host(1, 100), host(2, 100)]).is_ok());
        assert!(demand.check_memory(&[host(1, 100), host(1, 100)]).is_err());
    }

    #[test]
    fn another_run_counts_until_it_ends() {
        let (demand, hosts) = (Demand(vec![60]), [host(3, 100)]);
        let other = demand.claim(0, &hosts[0]);
        assert!(demand.check_memory(&hosts).is_err());
        drop(other);
        assert!(demand.check_memory(&hosts).is_ok());
    }
}
