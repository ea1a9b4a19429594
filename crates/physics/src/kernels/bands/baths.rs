//! The baths among the bodies of one chunk, on one axis.

use fearless_simd::Level;

use super::cells::Layout;
use crate::Block;
use crate::integrators::verlet::{coefficients, heat_gained, noise_amplitude};
use crate::noise::Noise;

pub(super) struct Baths {
    /// Counted from the chunk's first body.
    cells: Vec<u16>,
    amplitudes: Vec<f64>,
    normals: Noise,
    /// Where heat is summed: the mass and the kick of each, and its velocity just before the bath acts.
    tallied: Vec<[f64; 3]>,
}

impl Baths {
    /// None if there are none.
    pub(super) fn new(
        blocks: &[&Block],
        layout: Layout,
        chunk: usize,
        axis: usize,
        level: Level,
    ) -> Option<Baths> {
        let mut members = Vec::new();
        for (case, &block) in blocks.iter().enumerate() {
            let (network, bodies) = (&block.network, layout.bodies_of(chunk));
            if network.bodies.temperature.common(bodies.clone()) != Some(0.0) {
                let is_bath = |&body: &usize| {
                    network.bodies.temperature.get(body) > 0.0 && network.held_at(body, axis).is_none()
                };
                members.extend(bodies.filter(is_bath).map(|body| (block, body, case)));
            }
        }
        let (scheme, first_cell) = (members.first()?.0.scheme, layout.cells_of(chunk).start);
        let (h, members) = (scheme.clock.step(), members.iter().copied());
        let tallied = members.clone().filter(|_| scheme.tallies.heat).map(|(block, body, _)| {
            let mass = block.network.bodies.mass.get(body);
            [mass, coefficients(mass, 0.0, h)[0], 0.0]
        });
        Some(Baths {
            cells: members
                .clone()
                .map(|(_, body, case)| (layout.cell(body, case) - first_cell) as u16)
                .collect(),
            amplitudes: members
                .clone()
                .map(|(block, body, _)| noise_amplitude(&block.network.bodies, body, h))
                .collect(),
            tallied: tallied.collect(),
            normals: Noise::new(
                Some(level),
                members.map(|(block, body, _)| (block.network.seed, block.ids.nth(body), axis)),
            ),
        })
    }

    /// Puts the noise of the step after `count` in the baths' cells.
    #[inline]
    pub(super) fn draw(&mut self, count: u64, noise: &mut [f64]) {
        for ((&cell, amplitude), normal) in
            self.cells.iter().zip(&self.amplitudes).zip(self.normals.at(count))
        {
            noise[usize::from(cell)] = amplitude * normal;
        }
    }

    #[inline]
    pub(super) fn clear(&self, noise: &mut [f64]) {
        match self.cells.len() {
            ..32 => self.cells.iter().for_each(|&cell| noise[usize::from(cell)] = 0.0),
            _ => noise.fill(0.0),
        }
    }

    pub(super) fn before_drift(&mut self, v: &[f64], f: &[f64]) {
        for ([_, kick, before], &cell) in self.tallied.iter_mut().zip(&self.cells) {
            *before = v[usize::from(cell)] + *kick * f[usize::from(cell)];
        }
    }

    pub(super) fn add_heat(&self, v: &[f64], heat: &mut [f64]) {
        for (&[mass, _, before], &cell) in self.tallied.iter().zip(&self.cells) {
            heat[usize::from(cell)] += heat_gained(mass, before, v[usize::from(cell)]);
        }
    }
}
