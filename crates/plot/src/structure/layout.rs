//! Places the bodies and walls of a one-dimensional model, which has no geometry, on squared paper.

use std::collections::BTreeSet;

use bs_physics::{GROUND, Gauge, Network};

/// A larger model is cut short.
pub(super) const MOST_WHOLE: usize = 12;
const MOST_BODIES: usize = 20;
const MOST_SPRINGS: usize = 60;

/// Column, and row from the top.
pub(super) type Square = [i32; 2];

const RIGHT: Square = [1, 0];
const LEFT: Square = [-1, 0];
const ASIDE: [Square; 4] = [[0, 1], [0, -1], [1, 1], [1, -1]];

pub(super) enum Joint {
    Spring(usize),
    /// A stretch of chain with this many bodies, which are left out.
    Omitted(usize),
    /// Joins one more body to a spring that has `across`.
    Term,
}

pub(super) struct Link {
    pub(super) joint: Joint,
    /// Indices into `squares`.
    pub(super) ends: [usize; 2],
    /// How many lanes it steps up, to pass a body or another link.
    pub(super) lane: u32,
}

pub(super) struct Layout {
    pub(super) bodies: Vec<usize>,
    /// Those of `bodies`, and then the walls'.
    pub(super) squares: Vec<Square>,
    pub(super) links: Vec<Link>,
}

impl Layout {
    /// Of the first `springs`.
    pub(super) fn new(network: &Network, springs: usize) -> Layout {
        let mut layout =
            Layout { bodies: chosen_bodies(network, springs), squares: Vec::new(), links: Vec::new() };
        let joints = joints(network, springs, &layout.bodies);
        layout.place_bodies(&joints);
        for (joint, ends) in joints {
            layout.add_link(joint, ends);
        }
        let corner = [0, 1].map(|axis| layout.squares.iter().map(|square| square[axis]).min().unwrap_or(0));
        layout.squares.iter_mut().for_each(|square| *square = [square[0] - corner[0], square[1] - corner[1]]);
        layout
    }

    /// The last column and row.
    pub(super) fn far_corner(&self) -> [f64; 2] {
        [0, 1].map(|axis| self.squares.iter().map(|square| square[axis]).max().unwrap_or(0).into())
    }

    /// The first free square at one of `steps` from `from`, or else further down.
    fn free_beside(&self, from: Square, steps: impl IntoIterator<Item = Square>) -> Square {
        let steps = steps.into_iter().chain((2..).map(|down| [1, down]));
        steps
            .map(|[x, y]| [from[0] + x, from[1] + y])
            .find(|square| !self.squares.contains(square))
            .unwrap_or(from)
    }

    /// Each goes beside the latest body that it is joined to, so that a chain makes a row.
    fn place_bodies(&mut self, joints: &[(Joint, Ends)]) {
        let mut last_branch = None;
        for body in 0..self.bodies.len() {
            let others = joints.iter().filter_map(|(_, ends)| match *ends {
                [Some(from), Some(to)] if from.max(to) == body => Some((from.min(to), from == body)),
                _ => None,
            });
            let square = match others.max() {
                None => [0, self.squares.iter().map(|square| square[1] + 1).max().unwrap_or(0)],
                Some((parent, comes_first)) => {
                    // A row of attachments hangs the same way, the last one too.
                    let (from, is_branch) = (self.squares[parent], parent + 1 < body);
                    let sides = if comes_first && is_branch { [LEFT, RIGHT] } else { [RIGHT; 2] };
                    let square = self.free_beside(
                        from,
                        last_branch.filter(|_| is_branch).into_iter().chain(sides).chain(ASIDE),
                    );
                    last_branch = is_branch.then_some([square[0] - from[0], square[1] - from[1]]);
                    square
                }
            };
            self.squares.push(square);
        }
    }

    fn add_link(&mut self, joint: Joint, ends: Ends) {
        let ends = match ends {
            [Some(from), Some(to)] => [from, to],
            [None, Some(body)] => [self.add_wall(body, [LEFT, RIGHT]), body],
            [Some(body), None] => [body, self.add_wall(body, [RIGHT, LEFT])],
            [None, None] => return,
        };
        self.links.push(Link { joint, ends, lane: self.free_lane(ends) });
    }

    /// The nearest in which a link runs over no other link and no body.
    fn free_lane(&self, ends: [usize; 2]) -> u32 {
        let sorted = |ends: [usize; 2]| {
            let [a, b] = ends.map(|end| self.squares[end]);
            [a.min(b), a.max(b)]
        };
        let [from, to] = sorted(ends);
        let in_line = |square: Square| {
            (square[0] - from[0]) * (to[1] - from[1]) == (square[1] - from[1]) * (to[0] - from[0])
        };
        let crosses_body = self.squares.iter().any(|&square| in_line(square) && from < square && square < to);
        let overlaps = |link: &Link| {
            let [start, end] = sorted(link.ends);
            in_line(start) && in_line(end) && start < to && from < end
        };
        let is_free = |&lane: &u32| !self.links.iter().any(|link| link.lane == lane && overlaps(link));
        (u32::from(crosses_body)..u32::MAX).find(is_free).unwrap_or(0)
    }

    fn add_wall(&mut self, body: usize, sides: [Square; 2]) -> usize {
        self.squares.push(self.free_beside(self.squares[body], sides.into_iter().chain(ASIDE)));
        self.squares.len() - 1
    }
}

/// Indices into the chosen bodies; `None` is the ground.
type Ends = [Option<usize>; 2];

/// All of a small model. Of a large one, the ends of its chains and what is pushed or held.
fn chosen_bodies(network: &Network, springs: usize) -> Vec<usize> {
    let count = network.body_count();
    if count <= MOST_WHOLE {
        return (0..count).collect();
    }
    let runs = network.springs.ends.runs_within(0..springs);
    let chain_ends = runs
        .flat_map(|run| [run.nth(0), run.nth(run.len as usize - 1)])
        .flatten()
        .filter(|&end| end != GROUND);
    let pushed = network.forces.iter().flat_map(|force| force.bodies.iter().take(1));
    let held = network.held.iter().map(|held| held.body).take(4);
    let mut chosen = BTreeSet::new();
    for body in
        [0, count - 1].into_iter().chain(pushed.take(4)).chain(held).chain(chain_ends.map(|end| end as usize))
    {
        if chosen.insert(body) && chosen.len() == MOST_BODIES {
            break;
        }
    }
    chosen.into_iter().collect()
}

fn joints(network: &Network, springs: usize, bodies: &[usize]) -> Vec<(Joint, Ends)> {
    let index = |end: u32| {
        if end == GROUND { Some(None) } else { bodies.binary_search(&(end as usize)).ok().map(Some) }
    };
    let mut joints = Vec::new();
    let sums = network.springs.shapes.find(|shape| matches!(shape.gauge, Gauge::Sum(_)));
    for spring in sums.iter().take(MOST_SPRINGS) {
        let ends: Option<Vec<_>> = network.element(spring).bodies().map(|body| index(body as u32)).collect();
        match ends.as_deref() {
            Some(&[only]) => joints.push((Joint::Spring(spring), [None, only])),
            Some(all @ &[.., from, to]) => {
                joints.push((Joint::Spring(spring), [from, to]));
                for pair in all[..all.len() - 1].windows(2) {
                    let is_joined = joints.iter().any(|(_, ends)| ends == pair);
                    joints.extend((!is_joined).then_some((Joint::Term, [pair[0], pair[1]])));
                }
            }
            _ => {}
        }
    }
    for run in network.springs.ends.runs_within(0..springs) {
        let first = if run.from == GROUND { run.to } else { run.from } as usize;
        for (rank, &body) in
            bodies.iter().enumerate().filter(|&(_, body)| (first..first + run.len as usize).contains(body))
        {
            if let [Some(from), Some(to)] = run.nth(body - first).map(index) {
                joints.push((Joint::Spring(run.first as usize + body - first), [from, to]));
            } else if let Some(&next) = bodies.get(rank + 1)
                && run.from.checked_add(1) == Some(run.to)
                && next <= first + run.len as usize
            {
                joints.push((Joint::Omitted(next - body - 1), [Some(rank), Some(rank + 1)]));
            }
        }
        if joints.len() >= MOST_SPRINGS {
            break;
        }
    }
    joints
}

#[cfg(test)]
mod tests {
    use bs_physics::Field;

    use super::*;

    fn network(bodies: usize, runs: &[(u32, u32, usize)]) -> Network {
        let mut network = Network { dimensions: 1, ..Network::default() };
        network.bodies.mass = Field::same(1.0, bodies);
        runs.iter().for_each(|&(from, to, count)| network.springs.ends.push(from, to, count));
        network
    }

    #[test]
    fn attachments_hang_in_a_row_under_their_chain() {
        let layout = Layout::new(&network(6, &[(GROUND, 0, 1), (0, 1, 2), (0, 3, 3)]), 6);
        assert_eq!(layout.squares, [[1, 0], [2, 0], [3, 0], [1, 1], [2, 1], [3, 1], [0, 0]]);
    }

    #[test]
    fn a_long_ring_keeps_its_ends_and_closes_in_a_lane_of_its_own() {
        let layout = Layout::new(&network(1_000_000, &[(0, 1, 999_999), (999_999, 0, 1)]), 1_000_000);
        assert_eq!(layout.bodies, [0, 1, 999_998, 999_999]);
        assert!(matches!(layout.links[1].joint, Joint::Omitted(999_996)));
        assert_eq!(layout.links.iter().map(|link| link.lane).collect::<Vec<_>>(), [0, 0, 0, 1]);
    }
}
