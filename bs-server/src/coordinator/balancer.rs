//! Measures the hosts of elastic work by the time that their parts take to answer, and asks for new layouts.

use std::collections::BTreeMap;
use std::time::Duration;

use super::events::Outlook;
use super::hosts::{Host, HostId};
use super::layout::{Capacities, Capacity, Decision, Layout, Stakes, decide, loads};

/// A measurement ends at the first of these pairs of rounds and seconds that it has reached.
const ENOUGH: [(usize, f64); 2] = [(8, 0.5), (3, 1.0)];
/// An uneven split may waste this many times the cost of a new one, unless it was made from a guess.
const PATIENCE: f64 = 4.0;
/// A host that was left out is tried again after this long, and this many times the cost of a split.
const RETRY_AFTER: Duration = Duration::from_secs(60);
const RETRY_SPACING: u32 = 100;
/// A split takes about as long as this many snapshots: the snapshot itself, the blocks, and their loading.
const SNAPSHOTS_A_SPLIT: u32 = 3;

/// A part in the round that has just ended.
pub(super) struct Timing {
    pub(super) host: HostId,
    /// The host that the last split meant it for.
    pub(super) home: Option<HostId>,
    pub(super) size: usize,
    pub(super) took: Duration,
}

#[derive(Default)]
pub(super) struct Balancer {
    /// Where the last round ended; None if that round is not to be measured.
    step: Option<u64>,
    /// For each round of the measurement in hand, each part's seconds a step.
    rounds: Vec<Vec<f64>>,
    seconds: f64,
    /// With the time of their measurement.
    speeds: BTreeMap<HostId, (f64, Duration)>,
    /// Seconds, since the split became uneven.
    wasted: f64,
    is_from_measurements: bool,
    /// Empty unless a new layout waits for a snapshot.
    wanted: Layout,
    /// Set until the parts of a new split have taken their first round.
    split_at: Option<Duration>,
    last_pause: Duration,
}

impl Balancer {
    /// Forgets what no longer holds once a part has changed its worker.
    pub(super) fn restart(&mut self) {
        self.step = None;
        self.rounds.clear();
        self.seconds = 0.0;
        self.wanted.clear();
    }

    /// Call it between rounds. Returns whether the work should be split again.
    pub(super) fn review(
        &mut self,
        parts: &[Timing],
        hosts: &[Host],
        outlook: Outlook,
        snapshot_cost: Duration,
        now: Duration,
    ) -> bool {
        let mut in_use = parts.iter().map(|part| part.host).chain(self.wanted.iter().map(|&(id, _)| id));
        if !in_use.all(|id| hosts.iter().any(|host| host.id == id && host.is_open())) {
            self.restart();
            return false;
        }
        if let Some(began) = self.split_at.take() {
            self.last_pause = now - began;
        }
        let steps = outlook.step - self.step.replace(outlook.step).unwrap_or(outlook.step);
        if steps > 0 && self.wanted.is_empty() {
            self.rounds.push(parts.iter().map(|part| part.took.as_secs_f64() / steps as f64).collect());
            self.seconds += parts.iter().map(|part| part.took.as_secs_f64()).fold(0.0, f64::max);
            if ENOUGH.iter().any(|&(rounds, seconds)| self.rounds.len() >= rounds && self.seconds >= seconds)
            {
                let cost = self.last_pause.max(snapshot_cost * SNAPSHOTS_A_SPLIT);
                self.end_measurement(parts, hosts, outlook, cost, now);
            }
        }
        !self.wanted.is_empty()
    }

    /// Call it as the split begins.
    pub(super) fn take_layout(&mut self, now: Duration) -> Layout {
        self.split_at = Some(now);
        std::mem::take(&mut self.wanted)
    }

    fn end_measurement(
        &mut self,
        parts: &[Timing],
        hosts: &[Host],
        outlook: Outlook,
        cost: Duration,
        now: Duration,
    ) {
        let whole: usize = parts.iter().map(|part| part.size).sum();
        let present: Layout = parts.iter().map(|part| (part.host, part.size as f64 / whole as f64)).collect();
        let retry_after = RETRY_AFTER.max(cost * RETRY_SPACING);
        self.speeds.retain(|_, &mut (_, measured_at)| now < measured_at + retry_after);
        let loads = loads(&present, &self.capacities(hosts));
        // A host that could not keep any of its parts would fail new ones too.
        for home in parts.iter().filter_map(|part| part.home).filter(|home| !loads.contains_key(home)) {
            if self.speeds.get(&home).is_none_or(|&(speed, _)| speed > 0.0) {
                self.speeds.insert(home, (0.0, now));
            }
        }
        for (&host, load) in &loads {
            let own = (0..parts.len()).filter(|&part| parts[part].host == host);
            let slowest = own.map(|part| self.seconds_a_step(part)).fold(1e-12, f64::max);
            self.speeds.insert(host, (load / slowest, now));
        }
        let capacities = self.capacities(hosts);
        let cost = cost.as_secs_f64();
        let allowance = if self.is_from_measurements { PATIENCE * cost - self.wasted } else { 0.0 };
        let stakes = Stakes { steps_left: outlook.steps_left, cost, allowance, measured: self.seconds };
        let decision = decide(&present, &capacities, outlook.most_parts, stakes);
        self.rounds.clear();
        self.seconds = 0.0;
        self.wasted = if let Decision::Watch(wasted) = decision { self.wasted + wasted } else { 0.0 };
        self.is_from_measurements = true;
        if let Decision::Split(layout) = decision {
            let shares_of = |id| layout.iter().filter(move |&&(host, _)| host == id).map(|&(_, share)| share);
            if let Some(too_small) = hosts.iter().find(|host| !host.fit.holds(shares_of(host.id))) {
                // The next layout leaves it out, unless it has parts to be measured by.
                self.speeds.insert(too_small.id, (0.0, now));
                return;
            }
            self.is_from_measurements = layout.iter().all(|(host, _)| !capacities[host].is_guess);
            self.wanted = layout;
        }
    }

    /// The upper quartile: a single hiccup does not count, but an unsteady host, which holds up the rest, does.
    fn seconds_a_step(&self, part: usize) -> f64 {
        let mut times: Vec<f64> = self.rounds.iter().map(|round| round[part]).collect();
        let rank = 3 * (times.len() - 1) / 4;
        *times.select_nth_unstable_by(rank, f64::total_cmp).1
    }

    /// A host that has not been measured is taken to be like the median of those that work.
    fn capacities(&self, hosts: &[Host]) -> Capacities {
        let known = |host: &Host| self.speeds.get(&host.id).map(|&(speed, _)| speed);
        let mut working: Vec<f64> = hosts.iter().filter_map(known).filter(|&speed| speed > 0.0).collect();
        working.sort_by(f64::total_cmp);
        let guess = working.get(working.len() / 2).copied().unwrap_or_default();
        let capacity = |host: &Host| {
            let speed = known(host);
            (
                host.id,
                Capacity { slots: host.slots, speed: speed.unwrap_or(guess), is_guess: speed.is_none() },
            )
        };
        hosts.iter().filter(|host| host.is_open()).map(capacity).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Endless work on hosts of one slot. A host with no speed keeps no part.
    #[derive(Default)]
    struct Bench {
        balancer: Balancer,
        layout: Layout,
        now: Duration,
        step: u64,
        splits: usize,
        /// The largest share that the last host has memory for.
        last_holds: Option<f64>,
    }

    impl Bench {
        fn new() -> Bench {
            Bench { layout: vec![(0, 1.0)], ..Bench::default() }
        }

        fn run(&mut self, seconds: u64, speeds: &[f64]) {
            let mut hosts =
                Vec::from_iter((0..speeds.len() as u64).map(|id| Host::new(id, id.to_string(), 1)));
            hosts.last_mut().unwrap().fit.share_for_all = self.last_holds.unwrap_or(f64::INFINITY);
            let end = self.now + Duration::from_secs(seconds);
            while self.now < end {
                let timing = |&(home, share): &(HostId, f64)| {
                    let host = if speeds[home as usize] > 0.0 { home } else { 0 };
                    let took = Duration::from_secs_f64(share / speeds[host as usize]);
                    Timing { host, home: Some(home), size: (share * 1e6) as usize, took }
                };
                let parts = Vec::from_iter(self.layout.iter().map(timing));
                self.now += parts.iter().map(|part| part.took).max().unwrap();
                self.step += 1;
                let outlook = Outlook { step: self.step, steps_left: 1 << 30, most_parts: 9 };
                if self.balancer.review(&parts, &hosts, outlook, Duration::from_millis(150), self.now) {
                    self.layout = self.balancer.take_layout(self.now);
                    self.splits += 1;
                }
            }
        }

        #[track_caller]
        fn assert_shares(&self, expected: &[f64], splits: usize) {
            let shares =
                Vec::from_iter(self.layout.iter().map(|&(_, share)| (share * 100.0).round() / 100.0));
            assert_eq!((&shares[..], self.splits), (expected, splits));
        }
    }

    #[test]
    fn blocks_follow_a_lasting_slowdown_and_not_a_brief_one() {
        let mut bench = Bench::new();
        bench.run(20, &[30.0, 30.0]);
        bench.run(2, &[30.0, 10.0]);
        bench.run(20, &[30.0, 30.0]);
        bench.assert_shares(&[0.5, 0.5], 1);
        bench.run(20, &[30.0, 10.0]);
        bench.assert_shares(&[0.75, 0.25], 2);
    }

    #[test]
    fn a_host_without_memory_for_its_share_is_left_out() {
        let mut bench = Bench { last_holds: Some(0.2), ..Bench::new() };
        bench.run(30, &[30.0, 30.0, 30.0]);
        bench.assert_shares(&[0.5, 0.5], 1);
    }

    #[test]
    fn a_slow_or_broken_host_is_left_out_and_tried_again_later() {
        for speed in [6.0, 0.0] {
            let mut bench = Bench::new();
            bench.run(30, &[30.0, speed]);
            bench.assert_shares(&[1.0], 2);
            bench.run(60, &[30.0, 30.0]);
            bench.assert_shares(&[0.5, 0.5], 3);
        }
    }
}
