//! The customary names of a lattice's wavevectors of high symmetry.

use std::array::from_fn;

use bs_physics::{Vector, dot, norm};

use super::periods::Periods;
use super::vectors::{minus, times};

/// Cells and wavevectors that are typed to three digits, as 0.866 and 0.333, still get their names.
const TOLERANCE: f64 = 1e-3;

/// A name, and a share of any reciprocal vector whose square is so many times that of the shortest.
type Named = (&'static str, f64, f64);

const ORIGIN: Named = ("Γ", 0.0, 0.0);

/// A kind of lattice, told by its shortest reciprocal vectors.
struct Family {
    periods: usize,
    shortest: usize,
    /// Of the angle between any two of those, if they are neither in line nor perpendicular.
    cosine: f64,
    points: &'static [Named],
    usual_path: &'static str,
}

#[rustfmt::skip]
const FAMILIES: [Family; 6] = [
    Family { periods: 1, shortest: 2, cosine: 0.0, usual_path: "Γ;X", points: &[("X", 0.5, 1.0)] },
    // Square, and hexagonal.
    Family { periods: 2, shortest: 4, cosine: 0.0, usual_path: "Γ;X;M;Γ",
             points: &[("X", 0.5, 1.0), ("M", 0.5, 2.0)] },
    Family { periods: 2, shortest: 6, cosine: 0.5, usual_path: "Γ;M;K;Γ",
             points: &[("M", 0.5, 1.0), ("K", 1.0 / 3.0, 3.0)] },
    // Simple, face-centred and body-centred cubic.
    Family { periods: 3, shortest: 6, cosine: 0.0, usual_path: "Γ;X;M;Γ;R",
             points: &[("X", 0.5, 1.0), ("M", 0.5, 2.0), ("R", 0.5, 3.0)] },
    Family { periods: 3, shortest: 8, cosine: 1.0 / 3.0, usual_path: "Γ;X;W;K;Γ;L",
             points: &[("X", 0.5, 4.0 / 3.0), ("W", 0.25, 20.0 / 3.0), ("K", 0.375, 8.0 / 3.0), ("L", 0.5, 1.0)] },
    Family { periods: 3, shortest: 12, cosine: 0.5, usual_path: "Γ;H;N;Γ;P;H",
             points: &[("H", 0.5, 2.0), ("N", 0.5, 1.0), ("P", 0.25, 6.0)] },
];

/// Wavevectors here are in units of the reciprocal vectors.
pub(crate) struct Zone<'a> {
    periods: &'a Periods,
    /// The reciprocal vectors near the origin, each with its square as a multiple of the least but zero.
    near: Vec<(Vector, f64)>,
    family: Option<&'static Family>,
}

impl<'a> Zone<'a> {
    pub(crate) fn new(periods: &'a Periods) -> Self {
        let length = |wholes: Vector| norm(&periods.wavevector(wholes));
        let near = periods.reciprocal_vectors_within(4);
        let least = near.iter().map(|&it| length(it)).filter(|&it| it > 0.0).fold(f64::INFINITY, f64::min);
        let near = near.into_iter().map(|it| (it, (length(it) / least) * (length(it) / least))).collect();
        let mut zone = Zone { periods, near, family: None };
        let units = Vec::from_iter(zone.star(("", 1.0 / least, 1.0)).map(|it| periods.wavevector(it)));
        let cosines = Vec::from_iter(units.iter().flat_map(|a| units.iter().map(move |b| dot(a, b).abs())));
        zone.family = FAMILIES.iter().find(|family| {
            let fits =
                |cosine: &f64| [0.0, family.cosine, 1.0].iter().any(|it| (it - cosine).abs() < TOLERANCE);
            (family.periods, family.shortest) == (periods.vectors().len(), units.len())
                && cosines.iter().all(fits)
        });
        zone
    }

    pub(crate) fn usual_path(&self) -> &'static str {
        match (self.family, self.periods.vectors().len()) {
            (Some(family), _) => family.usual_path,
            (None, 1) => "0;0.5",
            (None, 2) => "0,0;0.5,0;0.5,0.5;0,0.5;0,0",
            (None, _) => "0,0,0;0.5,0,0;0.5,0.5,0;0,0.5,0;0,0,0;0,0,0.5",
        }
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &'static str> {
        self.points().map(|point| point.0)
    }

    pub(crate) fn name_of(&self, q: Vector) -> Option<&'static str> {
        let is_same = |other: Vector| minus(q, other).iter().all(|it| (it - it.round()).abs() < TOLERANCE);
        self.points().find(|&point| self.star(point).any(is_same)).map(|point| point.0)
    }

    /// Of the wavevectors that have this name, the one nearest to the `earlier` corners of a path.
    pub(crate) fn find(&self, name: &str, earlier: &[Vector]) -> Option<Vector> {
        let star = Vec::from_iter(self.star(self.points().find(|point| point.0 == name)?));
        let remoteness = |&q: &Vector| -> f64 {
            earlier.iter().map(|&other| norm(&self.periods.wavevector(minus(q, other)))).sum()
        };
        let least = star.iter().map(remoteness).fold(f64::INFINITY, f64::min);
        // Among equals, a table would list the one with no negative part that lies most along the first vector.
        let rank =
            |q: &Vector| (q.iter().all(|&part| part >= 0.0), from_fn::<_, 3, _>(|it| -q[2 - it].abs()));
        let nearest = star.into_iter().filter(|q| remoteness(q) <= least * (1.0 + TOLERANCE));
        nearest.reduce(|best, q| if rank(&q) > rank(&best) { q } else { best })
    }

    fn points(&self) -> impl Iterator<Item = Named> {
        [ORIGIN].into_iter().chain(self.family.into_iter().flat_map(|family| family.points.iter().copied()))
    }

    /// All the wavevectors of one name.
    fn star(&self, (_, share, square): Named) -> impl Iterator<Item = Vector> {
        let shell = self.near.iter().filter(move |(_, own)| (own - square).abs() <= TOLERANCE * square);
        shell.map(move |&(wholes, _)| times(wholes, share))
    }
}
