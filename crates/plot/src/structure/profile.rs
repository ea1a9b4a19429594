//! Displacement against place along the chains of a one-dimensional model.

use bs_model::Model;

use super::layout::{Layout, MOST_WHOLE};
use crate::canvas::colour::FEW;
use crate::figure::{Axis, Extent, Series, Ticks, evenly};
use crate::names::{grouped, numbered, strip_shared_digits};

const MOST_BODIES: usize = 4000;

pub(crate) struct Profile {
    pub(crate) bodies: Vec<usize>,
    pub(crate) axis: Axis,
    pub(super) strands: Vec<Strand>,
}

/// A line's name, and its points as a place on the axis and an index into `bodies`. `None` breaks it.
type Strand = (String, Vec<Option<(f64, usize)>>);

impl Profile {
    pub(crate) fn new(model: &Model) -> Profile {
        Profile::with_strays(model, 0)
    }

    /// Chains lie side by side even if so many bodies have no number, such as a shaker. Those go at 0.
    pub(super) fn with_strays(model: &Model, strays: usize) -> Profile {
        let bodies: Vec<usize> = evenly(model.network.body_count(), MOST_BODIES).collect();
        let names: Vec<String> = bodies.iter().map(|&body| model.names.body(body)).collect();
        let (axis, strands) = if bodies.len() <= MOST_WHOLE {
            by_name(model, &names)
        } else {
            by_chain(&bodies, &names, strays)
        };
        Profile { bodies, axis, strands }
    }

    /// `values` has one entry for each of `bodies`.
    pub(crate) fn series(&self, values: &[f64]) -> Vec<Series> {
        let point =
            |entry: &Option<(f64, usize)>| entry.map_or([f64::NAN; 2], |(x, index)| [x, values[index]]);
        let series = |(name, entries): &Strand| Series::samples(name, entries.iter().map(point).collect());
        self.strands.iter().map(series).collect()
    }
}

/// In the order of the model's diagram. Neighbours on the axis are joined only where a spring joins them.
fn by_name(model: &Model, names: &[String]) -> (Axis, Vec<Strand>) {
    let layout = Layout::new(&model.network, model.stated_springs());
    let mut order: Vec<usize> = (0..names.len()).collect();
    order.sort_by_key(|&body| (layout.squares[body][1], layout.squares[body][0]));
    let joined =
        |a: usize, b: usize| layout.links.iter().any(|link| link.ends == [a, b] || link.ends == [b, a]);
    let mut entries = Vec::new();
    for (rank, &body) in order.iter().enumerate() {
        if rank > 0 && !joined(order[rank - 1], body) {
            entries.push(None);
        }
        entries.push(Some((rank as f64 + 1.0, body)));
    }
    (
        Axis::named("body", order.iter().map(|&body| names[body].clone()).collect()),
        vec![(String::new(), entries)],
    )
}

/// Chains lie side by side if every body has a number, and else one after another.
fn by_chain(bodies: &[usize], names: &[String], strays: usize) -> (Axis, Vec<Strand>) {
    let stem = |index: usize| numbered(&names[index]).map_or(names[index].as_str(), |(stem, _)| stem);
    let mut chains = grouped((0..bodies.len()).map(|index| (stem(index), index)));
    let numbers = Vec::from_iter(names.iter().map(|name| Some(f64::from(numbered(name)?.1))));
    let are_numbered = numbers.iter().filter(|number| number.is_none()).count() <= strays;
    let numbers = are_numbered.then(|| Vec::from_iter(numbers.iter().map(|number| number.unwrap_or(0.0))));
    let (label, places) = match numbers.filter(|_| chains.len() <= FEW.len()) {
        Some(mut numbers) => {
            if chains.len() == 1 {
                strip_shared_digits(&mut numbers);
            }
            ("body number", numbers)
        }
        None => ("body, in the model's order", bodies.iter().map(|&body| body as f64 + 1.0).collect()),
    };
    if !(2..=FEW.len()).contains(&chains.len()) {
        chains = vec![("", (0..bodies.len()).collect())];
    }
    let strand = |(stem, mut members): (&str, Vec<usize>)| {
        members.sort_by(|&a, &b| places[a].total_cmp(&places[b]));
        (stem.to_owned(), members.into_iter().map(|index| Some((places[index], index))).collect())
    };
    let axis = Axis { ticks: Ticks::Whole, least: Extent::of(places.iter().copied()), ..Axis::new(label) };
    (axis, chains.into_iter().map(strand).collect())
}
