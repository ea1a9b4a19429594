//! The parts of a structure that nothing keeps from sliding along an axis.

use crate::freedoms::Freedoms;
use crate::numbers::largest;

/// Each group holds the unknowns of joined bodies along one axis on which none of them is held.
pub(super) struct Floating(Vec<Vec<usize>>);

impl Floating {
    pub(super) fn find(freedoms: &Freedoms) -> Self {
        // Disjoint sets, whose root is their largest member. The last member stands for all that is held.
        let support = freedoms.count();
        let mut parents: Vec<usize> = (0..=support).collect();
        for element in freedoms.network.elements() {
            for axis in 0..freedoms.network.dimensions {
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
        Floating(
            loose
                .chunk_by(|a, b| a.0 == b.0)
                .map(|group| group.iter().map(|pair| pair.1).collect())
                .collect(),
        )
    }

    /// An unknown of the first group whose loads do not cancel, and their sum.
    pub(super) fn unbalanced(&self, load: &[f64]) -> Option<(usize, f64)> {
        let size = largest(load);
        self.0.iter().find_map(|group| {
            let net: f64 = group.iter().map(|&unknown| load[unknown]).sum();
            let gross: f64 = group.iter().map(|&unknown| load[unknown].abs()).sum();
            (net.abs() > 1e-12 * gross.max(size)).then_some((group[0], net))
        })
    }

    /// One unknown of each group. Holding these still takes no force.
    pub(super) fn anchors(&self) -> Vec<usize> {
        self.0.iter().map(|group| group[0]).collect()
    }

    /// Slides each group until its centre of mass is where it was at `start`.
    pub(super) fn recentre(&self, u: &mut [f64], start: &[f64], masses: &[f64]) {
        for group in &self.0 {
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
