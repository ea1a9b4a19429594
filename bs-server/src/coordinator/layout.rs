//! How elastic work should lie on its hosts, and whether changing that pays. These are pure functions.
//!
//! A share is a fraction of the whole work. A speed is the share that one slot takes through one step in a second.

use std::collections::BTreeMap;

use super::hosts::HostId;

/// Every round waits for its slowest part. So slots under this fraction of the best speed are left out, unless
/// together they add this fraction to the rest.
const SLOW: f64 = 0.25;
/// A smaller gain may be noise in the measurements.
const LEAST_GAIN: f64 = 0.1;
/// Parts that share a slot are merged if the work will last this many times as long as that takes.
const LONG_RUN: f64 = 20.0;

#[derive(Clone, Copy)]
pub(super) struct Capacity {
    pub(super) slots: usize,
    pub(super) speed: f64,
    /// The speed has not been measured.
    pub(super) is_guess: bool,
}

pub(super) type Capacities = BTreeMap<HostId, Capacity>;

/// The host and the share of each part.
pub(super) type Layout = Vec<(HostId, f64)>;

/// A part for each of the fastest slots, with shares that make them finish a round together.
pub(super) fn best(hosts: &Capacities, most_parts: usize) -> Layout {
    let mut hosts = Vec::from_iter(hosts.iter().filter(|(_, host)| host.speed > 0.0));
    hosts.sort_by(|(_, a), (_, b)| b.speed.total_cmp(&a.speed));
    let slots = hosts.iter().flat_map(|&(&id, host)| std::iter::repeat_n((id, host.speed), host.slots));
    let mut slots: Layout = slots.take(most_parts).collect();
    let sum = |slots: &[(HostId, f64)]| slots.iter().map(|(_, speed)| speed).sum::<f64>();
    let fast = slots.partition_point(|&(_, speed)| speed >= SLOW * slots[0].1);
    if sum(&slots[fast..]) < SLOW * sum(&slots[..fast]) {
        slots.truncate(fast);
    }
    let total = sum(&slots);
    slots.into_iter().map(|(id, speed)| (id, speed / total)).collect()
}

fn shares_by_host(layout: &Layout) -> BTreeMap<HostId, Vec<f64>> {
    let mut shares: BTreeMap<HostId, Vec<f64>> = BTreeMap::new();
    layout.iter().for_each(|&(id, share)| shares.entry(id).or_default().push(share));
    shares
}

/// The share that the busiest slot of each host carries.
pub(super) fn loads(layout: &Layout, hosts: &Capacities) -> BTreeMap<HostId, f64> {
    let load = |(id, shares): (HostId, Vec<f64>)| {
        let even = shares.iter().sum::<f64>() / hosts[&id].slots as f64;
        (id, shares.into_iter().fold(even, f64::max))
    };
    shares_by_host(layout).into_iter().map(load).collect()
}

fn seconds_a_step(layout: &Layout, hosts: &Capacities) -> f64 {
    loads(layout, hosts).iter().map(|(id, load)| load / hosts[id].speed).fold(0.0, f64::max)
}

/// In seconds, but for the steps.
#[derive(Clone, Copy)]
pub(super) struct Stakes {
    pub(super) steps_left: u64,
    /// How long the work stands still for a new split.
    pub(super) cost: f64,
    /// What an uneven split may still waste before it is mended, since the cause may pass by itself.
    pub(super) allowance: f64,
    /// How long the speeds were measured.
    pub(super) measured: f64,
}

#[derive(Debug, PartialEq)]
pub(super) enum Decision {
    Keep,
    /// It is uneven, and wasted so many seconds while it was measured.
    Watch(f64),
    Split(Layout),
}

/// `hosts` must have every host of the `present` layout.
pub(super) fn decide(present: &Layout, hosts: &Capacities, most_parts: usize, stakes: Stakes) -> Decision {
    let Stakes { steps_left, cost, allowance, measured } = stakes;
    let layout = best(hosts, most_parts);
    let seconds_left = seconds_a_step(present, hosts) * steps_left as f64;
    let gain = 1.0 - seconds_a_step(&layout, hosts) / seconds_a_step(present, hosts);
    // Twice the cost, since a guess may take a second split to correct.
    let pays = gain * seconds_left > 2.0 * cost;
    let has_new_host = layout.iter().any(|(id, _)| hosts[id].is_guess);
    let is_crowded = shares_by_host(present).iter().any(|(id, shares)| shares.len() > hosts[id].slots);
    if is_crowded && (pays || seconds_left > LONG_RUN * cost) || has_new_host && pays {
        Decision::Split(layout)
    } else if !pays || gain < LEAST_GAIN {
        Decision::Keep
    } else if gain * measured < allowance {
        Decision::Watch(gain * measured)
    } else {
        Decision::Split(layout)
    }
}

#[cfg(test)]
mod tests {
    use super::Decision::{Keep, Split, Watch};
    use super::*;

    /// At a speed of 1, a thousand seconds are left.
    const STAKES: Stakes = Stakes { steps_left: 1000, cost: 1.0, allowance: 0.0, measured: 1.0 };

    /// From the slots and the speed of hosts 0, 1 and so on.
    fn measured(hosts: &[(usize, f64)]) -> Capacities {
        (0..).zip(hosts.iter().map(|&(slots, speed)| Capacity { slots, speed, is_guess: false })).collect()
    }

    fn halves() -> Layout {
        vec![(0, 0.5), (1, 0.5)]
    }

    #[test]
    fn shares_follow_the_speeds_and_the_fastest_slots_come_first() {
        let hosts = measured(&[(2, 1.0), (1, 2.0), (4, 0.0)]);
        assert_eq!(best(&hosts, 9), [(1, 0.5), (0, 0.25), (0, 0.25)]);
        assert_eq!(best(&hosts, 1), [(1, 1.0)]);
    }

    #[test]
    fn slow_slots_are_used_only_if_they_add_much() {
        assert_eq!(decide(&halves(), &measured(&[(1, 5.0), (1, 1.0)]), 9, STAKES), Split(vec![(0, 1.0)]));
        let many = best(&measured(&[(1, 5.0), (3, 1.0)]), 9);
        assert_eq!(many, [(0, 0.625), (1, 0.125), (1, 0.125), (1, 0.125)]);
    }

    #[test]
    fn a_new_host_gets_a_part_at_once_unless_the_work_is_small_or_nearly_done() {
        let mut hosts = measured(&[(1, 1.0)]);
        hosts.insert(1, Capacity { slots: 1, speed: 1.0, is_guess: true });
        let alone = vec![(0, 1.0)];
        assert_eq!(decide(&alone, &hosts, 9, Stakes { allowance: 99.0, ..STAKES }), Split(halves()));
        assert_eq!(decide(&alone, &hosts, 1, STAKES), Keep);
        assert_eq!(decide(&alone, &hosts, 9, Stakes { steps_left: 3, ..STAKES }), Keep);
    }

    #[test]
    fn noise_changes_nothing_and_a_slowdown_must_last() {
        assert_eq!(decide(&halves(), &measured(&[(1, 1.0), (1, 1.15)]), 9, STAKES), Keep);
        let hosts = measured(&[(1, 3.0), (1, 1.0)]);
        assert_eq!(decide(&halves(), &hosts, 9, Stakes { allowance: 0.6, ..STAKES }), Watch(0.5));
        let split = Split(vec![(0, 0.75), (1, 0.25)]);
        assert_eq!(decide(&halves(), &hosts, 9, Stakes { allowance: 0.4, ..STAKES }), split);
    }

    #[test]
    fn the_parts_of_a_lost_host_are_shared_out() {
        let hosts = measured(&[(1, 1.0), (1, 1.0)]);
        let thirds = vec![(0, 1.0 / 3.0), (1, 1.0 / 3.0), (0, 1.0 / 3.0)];
        assert_eq!(decide(&thirds, &hosts, 9, Stakes { allowance: 99.0, ..STAKES }), Split(halves()));
        let (together, alone) = (vec![(0, 0.5), (0, 0.5)], measured(&[(1, 1.0)]));
        assert_eq!(decide(&together, &alone, 9, STAKES), Split(vec![(0, 1.0)]));
        assert_eq!(decide(&together, &alone, 9, Stakes { steps_left: 10, ..STAKES }), Keep);
    }
}
