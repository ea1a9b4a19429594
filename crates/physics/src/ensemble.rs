//! Small cases of a sweep, one in each vector lane. Every case gets the bits that it has alone.

use fearless_simd::Level;

use crate::kernels::{Case, Sweeper, WARY, WIDTH};
use crate::program::shapes;
use crate::{Block, Fault, Network, Readings, RowSteps, Simulation};

/// A larger case fills the lanes by itself.
const MOST_BODIES: usize = 256;
/// Fewer cases are faster one after the other.
const FEWEST: usize = 3;

pub struct Ensemble {
    level: Level,
    /// Each with the fault that has stopped it.
    cases: Vec<(Simulation, Option<Fault>)>,
    /// For the cases that are still going, if they go together.
    sweeper: Option<Sweeper>,
    /// The stretches of steps that the cases still take alone, after a false alarm.
    wary: u32,
    step: u64,
}

impl Ensemble {
    pub const MOST_CASES: usize = WIDTH;

    /// Whether two whole models, each at its start, can go together. Only their numbers may differ.
    pub fn are_alike(a: &Block, b: &Block) -> bool {
        let watched =
            |block: &Block| block.watch.as_ref().map(|watch| (watch.first_step, watch.statistics.len()));
        a.network.body_count() <= MOST_BODIES
            && (a.scheme, &a.columns, a.totals.len()) == (b.scheme, &b.columns, b.totals.len())
            && a.is_read_often() == b.is_read_often()
            && watched(a) == watched(b)
            && have_one_pattern(&a.network, &b.network)
    }

    /// Up to `MOST_CASES` blocks that are alike.
    pub fn new(blocks: Vec<Block>) -> Ensemble {
        Ensemble::with_level(blocks, Level::new())
    }

    pub(crate) fn with_level(blocks: Vec<Block>, level: Level) -> Ensemble {
        let cases = blocks.into_iter().map(|block| (Simulation::with_level(block, Some(level)), None));
        let mut ensemble = Ensemble { level, cases: cases.collect(), sweeper: None, wary: 0, step: 0 };
        ensemble.fill_lanes();
        ensemble
    }

    fn fill_lanes(&mut self) {
        let blocks = Vec::from_iter(self.going().map(Simulation::block));
        let sweeper = (blocks.len() >= FEWEST).then(|| Sweeper::for_cases(&blocks, self.level)).flatten();
        (self.sweeper, self.wary) = (sweeper, 0);
    }

    fn going(&self) -> impl Iterator<Item = &Simulation> {
        self.cases.iter().filter(|(_, fault)| fault.is_none()).map(|(case, _)| case)
    }

    #[cfg(test)]
    pub(crate) fn is_in_lanes(&self) -> bool {
        self.sweeper.is_some()
    }

    /// `Simulation::advance` for each case. One that has failed only repeats its fault.
    pub fn advance(&mut self, steps: u64, rows: RowSteps) -> Vec<Readings> {
        let mut readings =
            Vec::from_iter(self.cases.iter().map(|&(_, fault)| Readings { fault, ..Readings::default() }));
        let end = self.step + steps;
        loop {
            let (were_going, first) = (self.going().count(), self.going().next());
            let reach = self
                .sweeper
                .as_ref()
                .zip(first)
                .map(|(it, first)| it.reach(first.block(), rows, &(self.step..end)));
            let these = reach.unwrap_or(self.step..end);
            let going = self.cases.iter_mut().zip(&mut readings).filter(|((_, fault), _)| fault.is_none());
            let mut going = Vec::from_iter(going.map(|((case, _), readings)| (case, readings)));
            let sweep = |cases: &mut [Case]| {
                self.sweeper.as_mut().is_some_and(|sweeper| sweeper.sweep(cases, these.clone(), false))
            };
            if these.is_empty()
                || self.wary > 0
                || !Simulation::advance_together(&mut going, these.end, rows, sweep)
            {
                self.wary = if these.is_empty() { 0 } else { self.wary.checked_sub(1).unwrap_or(WARY) };
                going.into_iter().for_each(|(case, readings)| {
                    readings.append(case.advance(these.end - these.start, rows))
                });
            }
            self.cases.iter_mut().zip(&readings).for_each(|((_, fault), readings)| *fault = readings.fault);
            if self.going().count() < were_going {
                self.fill_lanes();
            }
            self.step = these.end;
            if self.step == end {
                return readings;
            }
        }
    }

    pub fn case(&self, case: usize) -> &Simulation {
        &self.cases[case].0
    }

    /// Takes out the cases for which `are_done` is set. The others close up, in their order.
    pub fn remove(&mut self, are_done: &[bool]) -> Vec<Simulation> {
        let mut are_done = are_done.iter();
        let done = self.cases.extract_if(.., |_| are_done.next() == Some(&true));
        let done = Vec::from_iter(done.map(|(case, _)| case));
        if !done.is_empty() {
            self.fill_lanes();
        }
        done
    }

    #[cfg(test)]
    pub(crate) fn statistics(&self, case: usize) -> Vec<crate::Statistics> {
        self.cases[case].0.statistics()
    }

    #[cfg(test)]
    pub(crate) fn owned(&self, case: usize) -> Vec<f64> {
        self.cases[case].0.owned()
    }
}

fn have_one_pattern(a: &Network, b: &Network) -> bool {
    let (laws, others) = (&a.springs.laws, &b.springs.laws);
    let same_springs = || {
        let shapes = shapes(laws.tables.programs.iter().chain(&others.tables.programs));
        let (own, theirs) = shapes.split_at(laws.tables.programs.len());
        laws.runs_of_one_formula(0..a.spring_count(), own)
            .eq(others.runs_of_one_formula(0..b.spring_count(), theirs))
    };
    (a.dimensions, a.body_count(), &a.springs.ends) == (b.dimensions, b.body_count(), &b.springs.ends)
        && a.springs.keep_breaks() == b.springs.keep_breaks()
        && a.springs.breakable() == b.springs.breakable()
        && same_springs()
}
