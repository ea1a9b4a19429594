//! A run as a map of one quantity over time and along each chain, taken from the bodies and not from the columns.

use std::ops::Range;
use std::path::Path;

use bs_diagnostic::Result;
use bs_model::Model;

use crate::canvas::Point;
use crate::figure::{Axis, Extent, Figure, Map, Panel, Ticks, strongest};
use crate::quantity::{Quantity, Sight};
use crate::style::Style;

const MOST_CHAINS: usize = 4;
/// Past this many bodies, neighbours share a row of the map.
const MOST_ROWS: usize = 1000;
/// The number of bodies times the number of sights, which bounds the cost.
const BODIES_SEEN: usize = 200_000_000;

pub struct SpaceTime {
    quantity: Quantity,
    dimensions: usize,
    strips: Vec<Strip>,
    /// Of the whole model.
    bodies: usize,
}

struct Strip {
    label: String,
    bodies: Range<usize>,
    rows: Vec<Vec<Point>>,
}

impl Strip {
    fn new(label: String, bodies: Range<usize>) -> Strip {
        let rows = vec![Vec::new(); bodies.len().min(MOST_ROWS)];
        Strip { label, bodies, rows }
    }

    /// Counted from the strip's first.
    fn bodies_in(&self, row: usize) -> Range<usize> {
        let start = |row: usize| row * self.bodies.len() / self.rows.len();
        start(row)..start(row + 1)
    }

    fn panel(&self, bar: &Axis) -> Panel {
        let middle = |bodies: Range<usize>| (bodies.start + bodies.end + 1) as f64 / 2.0;
        let rows =
            self.rows.iter().enumerate().map(|(row, values)| (middle(self.bodies_in(row)), values.clone()));
        let least = Extent::of([0.5, self.bodies.len() as f64 + 0.5]);
        let y = Axis { ticks: Ticks::Whole, tight: true, least, ..Axis::new(&self.label) };
        let map = Map { rows: rows.collect(), continuous: true, bar: bar.clone() };
        Panel { map: Some(map), ..Panel::new(Axis { tight: true, ..Axis::new("time") }, y, Vec::new()) }
    }
}

impl SpaceTime {
    pub fn new(model: &Model, quantity: Option<Quantity>) -> Result<SpaceTime> {
        let (quantity, bodies) = (quantity.unwrap_or(Quantity::Displacement), model.network.body_count());
        quantity.check(model)?;
        let chains =
            model.lattices.iter().filter(|lattice| lattice.counts.len() == 1 && lattice.basis.len() == 1);
        let strip = |bodies: Range<usize>| {
            let first = model.names.body(bodies.start);
            Strip::new(format!("body of chain {}", first.strip_suffix('1').unwrap_or(&first)), bodies)
        };
        let mut strips = Vec::from_iter(chains.take(MOST_CHAINS + 1).map(|chain| strip(chain.bodies())));
        if !(1..=MOST_CHAINS).contains(&strips.len()) {
            strips = vec![Strip::new("body, in the model's order".into(), 0..bodies)];
        }
        Ok(SpaceTime { quantity, dimensions: model.network.dimensions, strips, bodies })
    }

    /// How many evenly spaced sights to push.
    pub fn sights(&self) -> usize {
        (BODIES_SEEN / self.bodies).clamp(100, 1000)
    }

    /// The sight has every body.
    pub fn push(&mut self, model: &Model, sight: &Sight) {
        let values = self.quantity.of(model, sight);
        for strip in &mut self.strips {
            for row in 0..strip.rows.len() {
                let value = strongest(values[strip.bodies.clone()][strip.bodies_in(row)].iter().copied());
                strip.rows[row].push([sight.t, value]);
            }
        }
    }

    pub fn write(&self, path: &Path, title: &str, style: &Style) -> Result<()> {
        let points = self.strips.iter().flat_map(|strip| &strip.rows).flatten();
        let bar = self.quantity.bar(self.dimensions, Extent::of(points.map(|point| point[1])), style.log_y);
        let mut figure = Figure::grid(self.strips.iter().map(|strip| strip.panel(&bar)).collect(), 1);
        figure.panels.iter_mut().for_each(|panel| panel.x.log = style.log_x);
        let left_out = self.bodies - self.strips.iter().map(|strip| strip.bodies.len()).sum::<usize>();
        if self.strips.iter().any(|strip| strip.rows.len() < strip.bodies.len()) {
            figure.notes.push("Neighbours share a row, which shows the strongest.".into());
        }
        figure.notes.extend(
            (left_out > 0).then(|| format!("Not drawn, being in no chain: {left_out} of the bodies.")),
        );
        figure.save(path, title, style)
    }
}
