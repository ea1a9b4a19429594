//! The stepping of a sweep's cases.

use std::rc::Rc;

use bs_diagnostic::Result;
use bs_physics::{Block, Ensemble, RowSteps};

use super::label::Label;
use super::outcome::Outcome;

/// These bound the rows that are held at once.
const STEPS_AT_ONCE: u64 = 1024;
const VALUES_AT_ONCE: usize = 1 << 16;

/// A whole model as one block, to be run to its last row.
pub(super) struct Case {
    pub(super) block: Block,
    pub(super) rows: RowSteps,
    pub(super) label: Rc<Label>,
}

/// A case of an ensemble that has yet to end.
struct Member {
    /// Among the cases of the batch.
    place: usize,
    last_step: u64,
    /// Whether its block's statistics must be taken again if `stop_when` ends it in mid-round.
    may_rewind: bool,
    outcome: Result<Outcome>,
}

/// The outcomes are in the order of the cases, and each has the bits that its case has alone.
pub(super) fn run_together(cases: Vec<Case>) -> Vec<Result<Outcome>> {
    let mut cases = Vec::from_iter(cases.into_iter().enumerate());
    // Cases of like length keep the lanes full.
    cases.sort_by_key(|(_, case)| case.rows.last);
    let mut groups: Vec<Vec<(usize, Case)>> = Vec::new();
    for (place, case) in cases {
        let has_room =
            |group: &&mut Vec<(_, Case)>| group.len() < Ensemble::MOST_CASES && group[0].1.is_like(&case);
        match groups.iter_mut().rev().find(has_room) {
            Some(group) => group.push((place, case)),
            None => groups.push(vec![(place, case)]),
        }
    }
    let mut outcomes = Vec::from_iter(groups.into_iter().flat_map(run));
    outcomes.sort_by_key(|&(place, _)| place);
    outcomes.into_iter().map(|(_, outcome)| outcome).collect()
}

impl Case {
    fn is_like(&self, other: &Case) -> bool {
        (self.rows.first, self.rows.every) == (other.rows.first, other.rows.every)
            && Ensemble::are_alike(&self.block, &other.block)
    }

    /// For `cases` like this one.
    fn rows_at_once(&self, cases: usize) -> u64 {
        let width = cases * self.label.columns.columns.len() + self.label.header.len();
        (VALUES_AT_ONCE / width).max(1) as u64
    }
}

/// One case or more, which are alike but may end at different steps. Each comes with its place.
fn run(cases: Vec<(usize, Case)>) -> Vec<(usize, Result<Outcome>)> {
    let first = &cases[0].1;
    let (mut rows, clock, most_rows) =
        (first.rows, first.block.scheme.clock, first.rows_at_once(cases.len()));
    let member = |(place, Case { block, rows, label }): (usize, Case)| {
        let may_rewind = label.columns.layout.has_stop() && block.watch.is_some();
        (Member { place, last_step: rows.last, may_rewind, outcome: Ok(Outcome::new(label, &block)) }, block)
    };
    let (mut members, blocks): (Vec<Member>, _) = cases.into_iter().map(member).unzip();
    let mut ensemble = Ensemble::new(blocks);
    let (mut outcomes, mut scratch) = (Vec::new(), Vec::new());
    // As in any run, the first round takes no step.
    let (mut start, mut end) = (0, 0);
    while let Some(soonest) = members.iter().map(|member| member.last_step).min() {
        rows.last = soonest;
        end = end.min(soonest);
        let bookmark = |(n, member): (usize, &Member)| member.may_rewind.then(|| ensemble.case(n).bookmark());
        let bookmarks = Vec::from_iter(members.iter().enumerate().map(bookmark));
        let steps = Vec::from_iter(rows.of_round(start, end - start));
        let times = Vec::from_iter(steps.iter().map(|&step| clock.time(step)));
        let mut are_done = Vec::new();
        for (member, readings) in members.iter_mut().zip(ensemble.advance(end - start, rows)) {
            // A last row off the interval belongs only to the cases that end there.
            let is_foreign = end == soonest && end < member.last_step && !rows.is_on_interval(end);
            let own = &steps[..steps.len() - usize::from(is_foreign)];
            if let Ok(outcome) = &mut member.outcome
                && let Err(error) = outcome.add(own, &times, readings, &mut scratch)
            {
                member.outcome = Err(error);
            }
            are_done
                .push(end == member.last_step || !member.outcome.as_ref().is_ok_and(|it| it.stop.is_none()));
        }
        let mut done = ensemble.remove(&are_done).into_iter();
        for ((member, bookmark), is_done) in
            std::mem::take(&mut members).into_iter().zip(bookmarks).zip(are_done)
        {
            let Some(mut simulation) = is_done.then(|| done.next()).flatten() else {
                members.push(member);
                continue;
            };
            if let (Ok(Outcome { stop: Some(stop), .. }), Some(bookmark)) = (&member.outcome, bookmark) {
                simulation.go_back(bookmark);
                simulation.advance(stop - start, rows);
            }
            outcomes.push((
                member.place,
                member.outcome.and_then(|outcome| outcome.finish(simulation.statistics())),
            ));
        }
        // A power of two, as the kernels' own stretches of steps are.
        let at_once = 1 << most_rows.saturating_mul(rows.every.shortest(end)).min(STEPS_AT_ONCE).ilog2();
        (start, end) = (end, (end + 1).next_multiple_of(at_once));
    }
    outcomes
}
