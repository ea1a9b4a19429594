//! The key `bending`: an angle wherever a line of a chain, a grid or a lattice passes through a body.

use std::f64::consts::PI;

use bs_diagnostic::{Result, check_cancelled};
use bs_physics::{AngleLaw, Field, GROUND, Rule, Vector, dot, norm};

use super::angles::Made;
use super::cells::periodic_counts;
use super::draft::Draft;
use crate::document::Node;
use crate::expression::Space;
use crate::geometry::{Lattice, minus};

/// Springs are in line if they are within this many radians of it, so that a cell's places may be rounded.
const IN_LINE: f64 = 0.01;

/// A body, and the two next to it on a line, each with the way to the image of it that is meant.
type Corner = (usize, [(usize, Vector); 2]);

/// A spring as one of its bodies sees it. They sort into lines, and each body's shortest arms come first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Arm {
    line: usize,
    corner: u32,
    is_ahead: bool,
    length_bits: u64,
    spring: usize,
    is_from: bool,
}

impl Draft<'_> {
    pub(super) fn add_bending(&mut self, root: &Node, at: &[Field]) -> Result<()> {
        let entries = ["chain", "grid", "lattice"].into_iter().flat_map(|section| root.entries(section));
        for (entry, lattice) in entries.zip(self.lattices.clone()) {
            let Some(bending) = entry.get("bending") else { continue };
            if at.is_empty() {
                let cure = "set dimensions = 2 or 3; a beam in one dimension is made of springs with across";
                return Err(bending.error("bending has no meaning in one dimension", cure));
            }
            let (len, shape) = (lattice.bodies().len(), lattice.shape());
            let own = |places: &Field| places.select(&lattice.bodies().into());
            let places = Vec::from_iter(at.iter().filter(|_| entry.key() == "lattice").map(own));
            let space = match entry.key() {
                "chain" => Space::Line { len, n: len },
                "grid" => Space::GridBodies { shape },
                _ => Space::Sites { shape, places: &places, first: 0, len },
            };
            let corners: Box<dyn Iterator<Item = Corner>> = match entry.key() {
                "lattice" => Box::new(self.corners_between_springs(&bending, &lattice)?.into_iter()),
                _ => {
                    let closed = periodic_counts(&entry, self.reader.scope, lattice.counts.len())?;
                    Box::new(corners_along_counts(&lattice, closed))
                }
            };
            let k = self.reader.scope.field(&bending, &space, Rule::NotNegative)?;
            let at_ease = (entry.key() == "lattice" && entry.get("at").is_none()).then_some(PI);
            let damped = self.rayleigh_flags(&entry, &space)?;
            let (mut made, mut flags) = (Made::new(&entry, at), Field::default());
            for (corner, ends) in corners.filter(|(corner, _)| k.get(corner - lattice.first) > 0.0) {
                check_cancelled()?;
                self.add_angle(&mut made, corner, ends, k.get(corner - lattice.first), at_ease)?;
                flags.push(damped.get(corner - lattice.first));
            }
            self.append_angles(made, AngleLaw::Harmonic, flags);
        }
        Ok(())
    }

    /// Where two of its springs leave a body in opposite directions, as in a network of fibres.
    fn corners_between_springs(&self, bending: &Node, lattice: &Lattice) -> Result<Vec<Corner>> {
        let is_own = |spring: usize| {
            self.ends
                .get(spring)
                .iter()
                .all(|&end| end != GROUND && lattice.bodies().contains(&(end as usize)))
        };
        let own = self.laid_out.iter().find(|springs| !springs.is_empty() && is_own(springs.start));
        let image = |spring: usize| self.images.get(&spring).copied().unwrap_or([0.0; 3]);
        let (mut arms, mut lines, mut line) = (Vec::new(), Vec::<Vector>::new(), 0);
        for spring in own.cloned().unwrap_or_default().filter(|&spring| is_own(spring)) {
            let [from, to] = self.ends.get(spring);
            let way = minus(image(spring), minus(lattice.site(from as usize), lattice.site(to as usize)));
            let length = norm(&way);
            let is_along = |line: &Vector| dot(line, &way).abs() >= (1.0 - 0.5 * IN_LINE * IN_LINE) * length;
            if !lines.get(line).is_some_and(is_along) {
                line = lines.iter().position(is_along).unwrap_or(lines.len());
                lines.extend((line == lines.len()).then(|| way.map(|part| part / length)));
            }
            arms.extend([(from, true), (to, false)].map(|(corner, is_from)| {
                let is_ahead = is_from == (dot(&lines[line], &way) > 0.0);
                Arm { line, corner, is_ahead, length_bits: length.to_bits(), spring, is_from }
            }));
        }
        arms.sort_unstable();
        let end = |arm: &Arm| {
            let sign = if arm.is_from { 1.0 } else { -1.0 };
            (
                self.ends.get(arm.spring)[usize::from(arm.is_from)] as usize,
                image(arm.spring).map(|part| sign * part),
            )
        };
        let corner = |arms: &[Arm]| {
            let [behind, ahead] = [false, true].map(|side| arms.iter().find(|arm| arm.is_ahead == side));
            Some((arms[0].corner as usize, [end(behind?), end(ahead?)]))
        };
        let corners =
            Vec::from_iter(arms.chunk_by(|a, b| (a.line, a.corner) == (b.line, b.corner)).filter_map(corner));
        if corners.is_empty() {
            let cause =
                "bending has nothing to act on, as no two springs of the lattice meet in a straight line";
            return Err(bending.error(cause, "use [[angle]], or springs to second neighbours"));
        }
        Ok(corners)
    }
}

/// `closed` says for each count whether its lines are.
fn corners_along_counts(lattice: &Lattice, closed: Vec<bool>) -> impl Iterator<Item = Corner> {
    closed.into_iter().enumerate().flat_map(move |(axis, is_closed)| {
        let (count, stride) = (lattice.counts[axis], lattice.counts[..axis].iter().product::<usize>());
        // A ring has no spacing, and so a period of zero.
        let period = is_closed.then(|| lattice.side(axis));
        lattice.bodies().filter_map(move |corner| {
            let place = (corner - lattice.first) / stride % count;
            let neighbour = |is_inner: bool, other: usize, sign: f64| {
                let shift = if is_inner { [0.0; 3] } else { period?.map(|part| sign * part) };
                Some((corner - place * stride + other * stride, shift))
            };
            let before = neighbour(place > 0, (place + count - 1) % count, -1.0)?;
            Some((corner, [before, neighbour(place + 1 < count, (place + 1) % count, 1.0)?]))
        })
    })
}
