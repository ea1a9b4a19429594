//! Finds the springs and neighbours of a set of bodies, at a cost that follows the set's outline and not its size.

use std::ops::Range;

use bs_physics::{GROUND, Network, Run, Shape, Signal, Spans};

/// Runs this long are searched as ranges; shorter ones spring by spring.
const LONG_RUN: u32 = 16;

/// A spring seen from one of its bodies, once for each other body that it has.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Edge {
    body: u32,
    /// `body` itself, for a spring that has no other.
    other: u32,
    spring: u32,
    owns: bool,
}

pub(super) struct Graph {
    long: Vec<Run>,
    /// Those of every other spring, sorted.
    edges: Vec<Edge>,
    /// Bodies that never move pass nothing on, so no halo need reach past them.
    pub(super) anchors: Spans,
}

impl Graph {
    pub(super) fn new(network: &Network) -> Graph {
        // A weighted sum, an angle or a controller reaches other bodies than its ends.
        let (ends, shapes) = (&network.springs.ends, &network.springs.shapes);
        let wide = shapes.find(Shape::is_wide);
        let runs =
            |springs: &Spans| Vec::from_iter(springs.ranges().flat_map(|range| ends.runs_within(range)));
        let (long, mut short): (Vec<Run>, Vec<Run>) =
            runs(&Spans::all(ends.len()).without(&wide)).into_iter().partition(|run| run.len >= LONG_RUN);
        short.extend(runs(&wide));
        let mut edges = Vec::new();
        for element in short.into_iter().flat_map(|run| network.elements_of(run)) {
            let (bodies, is_alone) = (element.reached(), element.reached().min() == element.reached().max());
            for (n, body) in bodies.clone().enumerate() {
                let edge = |other| Edge {
                    body: body as u32,
                    other: other as u32,
                    spring: element.spring as u32,
                    owns: n == 0,
                };
                edges.extend(bodies.clone().filter(|&other| other != body || is_alone).map(edge));
            }
        }
        edges.sort_unstable();
        let held = network.held.chunk_by(|a, b| a.body == b.body);
        let fixed = held.filter(|axes| {
            axes.len() == network.dimensions
                && axes.iter().all(|held| matches!(held.displacement, Signal::Constant(_)))
        });
        Graph { long, edges, anchors: fixed.map(|axes| axes[0].body).collect() }
    }

    fn edges_of<'a>(&'a self, bodies: &'a Spans) -> impl Iterator<Item = &'a Edge> {
        bodies.ranges().flat_map(|range| {
            let first = self.edges.partition_point(|edge| (edge.body as usize) < range.start);
            self.edges[first..].iter().take_while(move |edge| (edge.body as usize) < range.end)
        })
    }

    /// The bodies at the far end of a spring from any of `bodies`.
    pub(super) fn neighbours(&self, bodies: &Spans) -> Spans {
        let mut found: Vec<Range<usize>> = Vec::new();
        for run in self.long.iter().filter(|run| run.from != GROUND && run.to != GROUND) {
            for (end, other) in [(0, run.to), (1, run.from)] {
                let shift = |spring: usize| other as usize + spring - run.first as usize;
                found.extend(
                    run.springs_with_end_in(end, bodies)
                        .map(|springs| shift(springs.start)..shift(springs.end)),
                );
            }
        }
        let others =
            self.edges_of(bodies).filter(|edge| edge.other != edge.body).map(|edge| edge.other as usize);
        found.into_iter().chain(others.map(|body| body..body + 1)).collect()
    }

    pub(super) fn springs_owned_by(&self, bodies: &Spans) -> Spans {
        let long = self.long.iter().flat_map(|run| run.springs_with_end_in(run.owning_end(), bodies));
        let short = self.edges_of(bodies).filter(|edge| edge.owns).map(|edge| edge.spring as usize);
        long.chain(short.map(|spring| spring..spring + 1)).collect()
    }

    /// The springs that reach no body but these.
    pub(super) fn springs_among(&self, bodies: &Spans) -> Spans {
        let far_ends =
            self.long.iter().flat_map(|run| run.springs_with_end_in(usize::from(run.to != GROUND), bodies));
        let (staying, leaving): (Vec<&Edge>, _) = self
            .edges_of(bodies)
            .filter(|edge| edge.owns)
            .partition(|edge| bodies.contains(edge.other as usize));
        let springs = |edges: Vec<&Edge>| edges.iter().map(|edge| edge.spring as usize).collect::<Spans>();
        let long = self.springs_owned_by(bodies).intersection(&far_ends.collect());
        long.union(&springs(staying).without(&springs(leaving)))
    }
}
