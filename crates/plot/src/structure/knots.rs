//! The bodies that stand for all in a picture: one for each small cube (vertex clustering).

use std::collections::HashMap;

use bs_model::place_of;
use bs_physics::Field;

use crate::figure::Extent;

pub(super) struct Knots {
    pub(super) bodies: Vec<usize>,
    /// For each body that has a place, an index into `bodies`.
    pub(super) of_body: Vec<u32>,
}

impl Knots {
    pub(super) fn new(at: &[Field], most: usize) -> Knots {
        let count = at[0].len();
        if count <= most {
            return Knots { bodies: (0..count).collect(), of_body: (0..count as u32).collect() };
        }
        let extents = Vec::from_iter(at.iter().map(|field| Extent::of(field.iter())));
        let longest = extents.iter().map(|extent| extent.length()).fold(f64::MIN_POSITIVE, f64::max);
        let mut side = (longest / most as f64).max(f64::MIN_POSITIVE);
        loop {
            match Knots::in_cubes(at, &extents, side, most) {
                Ok(knots) => return knots,
                // Even in a block, the cubes must grow by the cube root of the excess.
                Err(sorted) => side *= libm::cbrt(count as f64 / sorted as f64).max(1.15),
            }
        }
    }

    /// Each cube's first body. The error says after how many bodies the cubes were too many.
    fn in_cubes(at: &[Field], extents: &[Extent], side: f64, most: usize) -> Result<Knots, usize> {
        let mut knots = Knots { bodies: Vec::new(), of_body: Vec::new() };
        let (mut cubes, mut previous) = (HashMap::new(), None);
        for body in 0..at[0].len() {
            let place = place_of(at, body);
            let cube = [0, 1, 2]
                .map(|axis| extents.get(axis).map_or(0, |extent| ((place[axis] - extent.low) / side) as u32));
            let knot = match previous {
                Some((same, knot)) if same == cube => knot,
                _ => *cubes.entry(cube).or_insert(knots.bodies.len()),
            };
            if knot == most {
                return Err(body);
            } else if knot == knots.bodies.len() {
                knots.bodies.push(body);
            }
            knots.of_body.push(knot as u32);
            previous = Some((cube, knot));
        }
        Ok(knots)
    }
}
