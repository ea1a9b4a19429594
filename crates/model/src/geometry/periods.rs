//! The translations under which a model repeats, and the nearest image of a body.

use std::array::from_fn;

use bs_physics::{Vector, dot, norm};

use super::vectors::{along, combination, minus, plus, times};

/// Lengths that differ by less than this share are the same but for rounding.
pub(super) const ROUNDING: f64 = 1e-9;

/// Up to three independent vectors. A model that does not repeat has none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Periods {
    vectors: Vec<Vector>,
    duals: Vec<Vector>,
    /// Short and nearly perpendicular vectors that give the same images, each as whole numbers of `vectors`.
    reduced: Vec<Vector>,
    reduced_duals: Vec<Vector>,
    /// A shorter way leads to a nearest image for certain.
    surely_nearest: f64,
}

/// One of the images that are nearest.
pub(crate) struct Nearest {
    /// From the body to that image.
    pub(crate) image: Vector,
    /// Whether another is as near. This one then lies furthest along the periods.
    pub(crate) is_tied: bool,
}

impl Periods {
    /// None if the vectors span no length, area or volume.
    pub(crate) fn new(vectors: Vec<Vector>) -> Option<Periods> {
        let (duals, reduced) = (duals(&vectors)?, reduce(&vectors));
        let short = Vec::from_iter(reduced.iter().map(|&wholes| combination(&vectors, wholes)));
        let reduced_duals = self::duals(&short)?;
        let widths = reduced_duals.iter().map(|dual| norm(dual).recip());
        let surely_nearest = 0.499 * widths.fold(f64::INFINITY, f64::min);
        Some(Periods { vectors, duals, reduced, reduced_duals, surely_nearest })
    }

    pub fn vectors(&self) -> &[Vector] {
        &self.vectors
    }

    pub fn is_empty(&self) -> bool {
        self.vectors.is_empty()
    }

    /// The wavevector that is so many of each reciprocal vector.
    pub fn wavevector(&self, q: Vector) -> Vector {
        times(combination(&self.duals, q), std::f64::consts::TAU)
    }

    /// As whole numbers of the reciprocal vectors: each sum of up to `most` of each of the shortest that span them.
    pub(super) fn reciprocal_vectors_within(&self, most: i32) -> Vec<Vector> {
        reduce(&self.duals).into_iter().fold(vec![[0.0; 3]], |sums, short| {
            let multiples = (-most..=most).map(|factor| times(short, factor.into()));
            multiples.flat_map(|multiple| sums.iter().map(move |&sum| plus(sum, multiple))).collect()
        })
    }

    /// How many of each period make up `way`, less whatever of it is perpendicular to them all.
    pub(crate) fn fractions(&self, way: Vector) -> Vector {
        in_terms_of(&self.duals, way)
    }

    /// How many cells a ball of this radius reaches across, along each period.
    pub(super) fn cells_within(&self, radius: f64) -> Vector {
        from_fn(|period| self.duals.get(period).map_or(0.0, |dual| radius * norm(dual)))
    }

    pub(super) fn translation(&self, wholes: Vector) -> Vector {
        combination(&self.vectors, wholes)
    }

    /// Whether `vector` is one of the periods, or a diagonal of their cell, in either sense.
    pub(crate) fn has(&self, vector: Vector) -> bool {
        let wholes = self.fractions(vector).map(|fraction| fraction.round().clamp(-1.0, 1.0));
        norm(&minus(vector, self.translation(wholes))) <= ROUNDING * norm(&vector)
    }

    /// `way` leads from some place to a body.
    pub(crate) fn nearest(&self, way: Vector) -> Nearest {
        let mut nearest = Nearest { image: [0.0; 3], is_tied: false };
        if norm(&way) < self.surely_nearest {
            return nearest;
        }
        let rough = in_terms_of(&self.reduced_duals, way).map(|fraction| -fraction.round());
        let count = self.vectors.len() as u32;
        let candidates = Vec::from_iter((0..3_usize.pow(count)).map(|number| {
            let step = from_fn(|period| (number / 3_usize.pow(period as u32) % 3) as f64 - 1.0);
            let wholes = combination(&self.reduced, plus(rough, step));
            (wholes, norm(&plus(way, self.translation(wholes))))
        }));
        let least = candidates.iter().map(|candidate| candidate.1).fold(f64::INFINITY, f64::min);
        let best = candidates.iter().filter(|candidate| candidate.1 <= least * (1.0 + ROUNDING));
        nearest.is_tied = best.clone().count() > 1;
        if let Some(wholes) = best.map(|candidate| candidate.0).reduce(|a, b| if b > a { b } else { a }) {
            nearest.image = self.translation(wholes);
        }
        nearest
    }
}

fn in_terms_of(duals: &[Vector], way: Vector) -> Vector {
    from_fn(|period| duals.get(period).map_or(0.0, |dual| dot(dual, &way)))
}

/// What is left of `vector` once its part along `other` is taken out.
fn across(vector: Vector, other: Vector) -> Vector {
    minus(vector, times(other, dot(&vector, &other) / dot(&other, &other)))
}

/// Each has the product 1 with its own vector, and 0 with the others.
fn duals(vectors: &[Vector]) -> Option<Vec<Vector>> {
    let dual = |(own, &vector): (usize, &Vector)| {
        let others =
            Vec::from_iter((0..vectors.len()).filter(|&other| other != own).map(|other| vectors[other]));
        let height = match others[..] {
            [] => vector,
            [a] => across(vector, a),
            [a, b] => across(across(vector, a), across(b, a)),
            _ => return None,
        };
        let square = dot(&height, &height);
        (square.is_normal() && square.sqrt() > 1e-6 * norm(&vector)).then(|| times(height, square.recip()))
    };
    vectors.iter().enumerate().map(dual).collect()
}

/// Shortens each vector by whole numbers of the others, until none gets shorter (Lagrange's and Minkowski's reduction).
fn reduce(vectors: &[Vector]) -> Vec<Vector> {
    let mut reduced = Vec::from_iter((0..vectors.len()).map(|period| along(period, 1.0)));
    loop {
        let before = reduced.clone();
        for own in 0..reduced.len() {
            let [a, b] = [1, 2].map(|step| reduced[(own + step) % reduced.len()]);
            for wholes in [a, b, plus(a, b), minus(a, b)].into_iter().take([0, 1, 4][reduced.len() - 1]) {
                let [long, other] = [reduced[own], wholes].map(|wholes| combination(vectors, wholes));
                let share = dot(&long, &other) / dot(&other, &other);
                if share.abs() > 0.51 {
                    reduced[own] = minus(reduced[own], times(wholes, share.round()));
                }
            }
        }
        if reduced == before {
            return reduced;
        }
    }
}
