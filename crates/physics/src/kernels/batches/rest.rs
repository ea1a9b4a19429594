//! How the springs of a batch lie at rest, stored as compactly as they allow.

use super::members::Members;
use crate::Springs;
use crate::pool::{CHUNK, Pool, Slot};

/// Each spring has four numbers: its span along three axes, and its unstretched length.
pub(super) enum Rest {
    Pooled([Slot; 4]),
    /// A mesh has few shapes of spring, however they are ordered. A byte for each spares most of the memory traffic.
    Repeating {
        shapes: Vec<[f64; 4]>,
        picks: Vec<u8>,
    },
}

const MOST_SHAPES: usize = 32;

impl Rest {
    pub(super) fn new(springs: &Springs, members: &Members, pool: &mut Pool) -> Rest {
        let number = |spring: usize, n: usize| {
            if n == 3 {
                springs.length.get(spring)
            } else {
                springs.span.get(n).map_or(0.0, |span| span.get(spring))
            }
        };
        if matches!(members, Members::Scattered { .. }) && members.len() > 4 * MOST_SHAPES {
            let mut shapes = Vec::new();
            let mut pick = |spring| {
                let shape = [0, 1, 2, 3].map(|n| number(spring, n));
                let place = shapes.iter().position(|&known| known == shape).unwrap_or(shapes.len());
                shapes.extend((place == shapes.len()).then_some(shape));
                (place < MOST_SHAPES).then_some(place as u8)
            };
            if let Some(picks) = members.springs().map(&mut pick).collect() {
                return Rest::Repeating { shapes, picks };
            }
        }
        Rest::Pooled([0, 1, 2, 3].map(|n| pool.add(members.springs().map(|spring| number(spring, n)))))
    }

    #[inline(always)]
    pub(super) fn get<'a>(
        &self,
        pool: &'a Pool,
        spare: &'a mut [[f64; CHUNK]; 4],
        len: usize,
    ) -> [&'a [f64]; 4] {
        match self {
            Rest::Pooled([x, y, z, length]) => {
                [pool.get(*x, len), pool.get(*y, len), pool.get(*z, len), pool.get(*length, len)]
            }
            Rest::Repeating { shapes, picks } => {
                for (n, &pick) in (0..CHUNK).zip(picks) {
                    [spare[0][n], spare[1][n], spare[2][n], spare[3][n]] = shapes[usize::from(pick)];
                }
                [&spare[0][..len], &spare[1][..len], &spare[2][..len], &spare[3][..len]]
            }
        }
    }
}
