//! The contacts with obstacles. Most bodies are clear of theirs, so a quick look spares them the reference.

use crate::reference::Trial;
use crate::{Gauge, Network, Run, Shape, dot};

/// So many bodies are looked at together.
const GROUP: usize = 32;
/// Keeps the quick look on the safe side of its rounding.
const MARGIN: f64 = 1.0 + 1e-9;

pub(super) struct Contacts {
    /// Each has one obstacle's gauge, and at most `GROUP` springs.
    groups: Vec<Run>,
    pub(super) stiffen: bool,
}

impl Contacts {
    pub(super) fn new(network: &Network) -> Contacts {
        let (springs, mut groups) = (&network.springs, Vec::<Run>::new());
        let contacts = springs.shapes.find(Shape::is_obstacle);
        for element in contacts.ranges().flat_map(|range| network.elements_within(range)) {
            let [from, to] = springs.ends.get(element.spring);
            let is_alike = |first: usize| springs.shapes.get(first) == springs.shapes.get(element.spring);
            match groups.last_mut() {
                Some(run)
                    if (run.len as usize) < GROUP
                        && run.to + run.len == to
                        && is_alike(run.first as usize) =>
                {
                    run.len += 1
                }
                _ => groups.push(Run { first: element.spring as u32, from, to, len: 1 }),
            }
        }
        Contacts {
            groups,
            stiffen: !springs.laws.find(|law| law.stiffens()).intersection(&contacts).is_empty(),
        }
    }

    /// Returns whether any body may touch.
    pub(super) fn add_forces(&self, network: &Network, trial: &mut Trial) -> bool {
        let mut any_touches = false;
        for group in &self.groups {
            if may_touch(network, trial, group) {
                any_touches = true;
                network.add_forces_of(group.springs(), trial);
            }
        }
        any_touches
    }
}

fn may_touch(network: &Network, trial: &Trial, group: &Run) -> bool {
    let (springs, len) = (&network.springs, group.len as usize);
    let (mut spans, mut spare) = ([[0.0; GROUP]; 3], [0.0; GROUP]);
    for ((spans, at_rest), u) in spans.iter_mut().zip(&springs.span).zip(trial.u) {
        let parts = at_rest.slice(group.springs(), &mut spare).iter().zip(&u[group.to as usize..]);
        spans.iter_mut().zip(parts).for_each(|(span, (at_rest, moved))| *span = at_rest + moved);
    }
    let span = |n: usize| [spans[0][n], spans[1][n], spans[2][n]];
    if let Some(Gauge::Plane(normal)) = springs.shapes.get(group.first as usize).map(|shape| &shape.gauge) {
        return (0..len).fold(false, |any, n| any | (dot(normal, &span(n)) <= 0.0));
    }
    let radii = springs.length.slice(group.springs(), &mut spare).iter().enumerate();
    radii.fold(false, |any, (n, radius)| any | (dot(&span(n), &span(n)) <= MARGIN * radius * radius))
}
