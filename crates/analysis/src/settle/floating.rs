//! The parts of a structure that nothing keeps from sliding along an axis, or from turning as gears and levers do.

use bs_diagnostic::{Diagnostic, Reservation, Result, reserve};
use bs_linalg::NullSpace;
use bs_physics::{Element, Gauge, dot};

use crate::freedoms::Freedoms;
use crate::numbers::largest;

/// The work grows with the square of their number.
const MOST_MECHANISMS: usize = 1000;

pub(super) struct Floating {
    /// Each holds the unknowns of joined bodies along one axis on which none of them is held.
    groups: Vec<Vec<usize>>,
    /// The other movements that stretch no spring, each with an unknown that it moves by one.
    mechanisms: Vec<(usize, Vec<f64>)>,
    _memory: Option<Reservation>,
}

fn acts_along(element: &Element, axis: usize) -> bool {
    match element.gauge() {
        Gauge::Along(direction) | Gauge::Plane(direction) => direction[axis] != 0.0,
        Gauge::Shear => axis < 2,
        Gauge::Distance | Gauge::Sum(_) | Gauge::Angle(_) | Gauge::Sphere => true,
    }
}

impl Floating {
    pub(super) fn find(freedoms: &Freedoms) -> Result<Self> {
        let mut floating = Floating { groups: Self::groups(freedoms), mechanisms: Vec::new(), _memory: None };
        if freedoms.network.springs.shapes.find(|shape| matches!(shape.gauge, Gauge::Sum(_))).is_empty() {
            return Ok(floating);
        }
        let mut braces = freedoms.braces();
        for anchor in floating.anchors() {
            braces.add(
                anchor,
                anchor,
                braces.diagonal(anchor).max(f64::from(braces.diagonal(anchor) == 0.0)),
            );
        }
        let mut loose = NullSpace::new(&braces)?;
        if loose.anchors.len() > MOST_MECHANISMS {
            return Err(Diagnostic::new(
                format!("the springs with `across` leave more than {MOST_MECHANISMS} movements free"),
                "fix a body in each train of gears or levers",
            ));
        }
        floating._memory = Some(reserve(16 * loose.anchors.len() * freedoms.count(), "its free movements")?);
        floating.mechanisms = loose.anchors.clone().into_iter().zip(loose.movements()).collect();
        Ok(floating)
    }

    fn groups(freedoms: &Freedoms) -> Vec<Vec<usize>> {
        // Disjoint sets, whose root is their largest member. The last member stands for all that is held.
        let support = freedoms.count();
        let mut parents: Vec<usize> = (0..=support).collect();
        for element in freedoms.network.elements() {
            for axis in (0..freedoms.network.dimensions).filter(|&axis| acts_along(&element, axis)) {
                let members = element.bodies().map(|body| freedoms.unknown(body, axis).unwrap_or(support));
                members.chain(element.is_grounded().then_some(support)).reduce(|a, b| {
                    let [a, b] = [a, b].map(|member| root(&mut parents, member));
                    parents[a.min(b)] = a.max(b);
                    b
                });
            }
        }
        let mut loose: Vec<(usize, usize)> = (0..support)
            .map(|unknown| (root(&mut parents, unknown), unknown))
            .filter(|&(root, _)| root != support)
            .collect();
        loose.sort_unstable();
        loose.chunk_by(|a, b| a.0 == b.0).map(|group| group.iter().map(|pair| pair.1).collect()).collect()
    }

    /// An unknown of the first part whose loads do not cancel, and their sum as that unknown feels it.
    pub(super) fn unbalanced(&self, load: &[f64]) -> Option<(usize, f64)> {
        let size = largest(load);
        let sliding = self.groups.iter().find_map(|group| {
            let net: f64 = group.iter().map(|&unknown| load[unknown]).sum();
            let gross: f64 = group.iter().map(|&unknown| load[unknown].abs()).sum();
            (net.abs() > 1e-12 * gross.max(size)).then_some((group[0], net))
        });
        sliding.or_else(|| {
            let mut nets =
                self.mechanisms.iter().map(|(anchor, movement)| (*anchor, dot(movement, load), movement));
            let found = nets.find(|(_, net, movement)| net.abs() > 1e-11 * size * largest(movement));
            found.map(|(anchor, net, _)| (anchor, net))
        })
    }

    /// One unknown of each part. Holding these still takes no force.
    pub(super) fn anchors(&self) -> Vec<usize> {
        self.groups.iter().map(|group| group[0]).chain(self.mechanisms.iter().map(|it| it.0)).collect()
    }

    /// Moves each part as near to `start` as it can come, weighed by mass. So a group keeps its centre of mass.
    pub(super) fn recentre(&self, u: &mut [f64], start: &[f64], masses: &[f64]) {
        self.slide(u, start, masses);
        let (zeros, mut done) = (vec![0.0; u.len()], Vec::<Vec<f64>>::new());
        let take_out = |movement: &[f64], from: &mut [f64], start: &[f64]| {
            let weights = Vec::from_iter(movement.iter().zip(masses).map(|(x, mass)| x * mass));
            let share = (dot(&weights, from) - dot(&weights, start)) / dot(&weights, movement);
            if share.is_finite() {
                from.iter_mut().zip(movement).for_each(|(value, x)| *value -= share * x);
            }
        };
        for (_, movement) in &self.mechanisms {
            let mut movement = movement.clone();
            self.slide(&mut movement, &zeros, masses);
            done.iter().for_each(|earlier| take_out(earlier, &mut movement, &zeros));
            take_out(&movement, u, start);
            done.push(movement);
        }
    }

    fn slide(&self, u: &mut [f64], start: &[f64], masses: &[f64]) {
        for group in self.groups.iter().filter(|group| group.iter().any(|&unknown| masses[unknown] > 0.0)) {
            let moment: f64 =
                group.iter().map(|&unknown| masses[unknown] * (u[unknown] - start[unknown])).sum();
            let mass: f64 = group.iter().map(|&unknown| masses[unknown]).sum();
            group.iter().for_each(|&unknown| u[unknown] -= moment / mass);
        }
    }
}

fn root(parents: &mut [usize], mut member: usize) -> usize {
    while parents[member] != member {
        parents[member] = parents[parents[member]];
        member = parents[member];
    }
    member
}
