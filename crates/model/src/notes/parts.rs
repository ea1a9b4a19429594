//! The connected parts of a network, found by rows of bodies so that a long chain or a grid costs little.

use std::ops::Range;

use bs_physics::{GROUND, Network, Spans};

pub(super) struct Parts {
    /// The first body of each row of bodies that are joined one to the next, and then the number of bodies.
    starts: Vec<usize>,
    /// For each row, and then for the ground, the part that it belongs to.
    parts: Vec<usize>,
}

impl Parts {
    /// Only `springs` join bodies.
    pub(super) fn new(network: &Network, springs: &Spans) -> Parts {
        let runs = || springs.ranges().flat_map(|springs| network.springs.ends.runs_within(springs));
        let along = runs().filter(|run| run.to != GROUND && run.to.checked_sub(run.from) == Some(1));
        let followers: Spans = along.map(|run| run.to as usize..(run.to + run.len) as usize).collect();
        let starts = Vec::from_iter(Spans::all(network.body_count() + 1).without(&followers).iter());
        let mut found = Parts { parts: (0..starts.len()).collect(), starts };
        for run in runs() {
            let mut n = 0;
            while n < run.len as usize {
                let [(from, left), (to, other_left)] = run.nth(n).map(|end| found.row_of(end));
                found.join(from, to);
                n += left.min(other_left);
            }
        }
        for element in network
            .springs
            .shapes
            .springs()
            .intersection(springs)
            .iter()
            .map(|spring| network.element(spring))
        {
            let ends =
                element.bodies().map(|body| body as u32).chain(element.is_grounded().then_some(GROUND));
            let rows = Vec::from_iter(ends.map(|end| found.row_of(end).0));
            rows.windows(2).for_each(|pair| found.join(pair[0], pair[1]));
        }
        // Each row points to a later one, whose part is known by then.
        (0..found.parts.len()).rev().for_each(|row| found.parts[row] = found.parts[found.parts[row]]);
        found
    }

    /// The part that is joined to the ground. It has the highest number, and may have no bodies.
    pub(super) fn grounded(&self) -> usize {
        self.parts.len() - 1
    }

    pub(super) fn of(&self, body: usize) -> usize {
        self.parts[self.row_of(body as u32).0]
    }

    /// Cuts `bodies` into pieces that each lie in one part, which comes with it.
    pub(super) fn pieces(&self, bodies: Range<usize>) -> impl Iterator<Item = (usize, Range<usize>)> + '_ {
        let Range { start, end } = bodies;
        let rows = (self.row_of(start as u32).0..).take_while(move |&row| self.starts[row] < end);
        rows.map(move |row| (self.parts[row], start.max(self.starts[row])..end.min(self.starts[row + 1])))
    }

    /// The row of a body or the ground, and how many bodies it has from there on.
    fn row_of(&self, end: u32) -> (usize, usize) {
        if end == GROUND {
            return (self.grounded(), u32::MAX as usize);
        }
        let next = self.starts.partition_point(|&start| start <= end as usize);
        (next - 1, self.starts[next] - end as usize)
    }

    fn join(&mut self, row: usize, other: usize) {
        let [row, other] = [row, other].map(|row| self.root(row));
        self.parts[row.min(other)] = row.max(other);
    }

    fn root(&mut self, mut row: usize) -> usize {
        while self.parts[row] != row {
            self.parts[row] = self.parts[self.parts[row]];
            row = self.parts[row];
        }
        row
    }
}
