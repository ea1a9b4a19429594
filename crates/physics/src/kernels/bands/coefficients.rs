//! The rows of the bodies: `kick`, `brake`, `keep`, mass and friction, for one axis.

use super::bodies::{BodyRow, MASS};
use super::cells::Layout;
use super::table::{Rows, Section, Table};
use crate::Block;
use crate::integrators::verlet;

pub(super) struct Coefficients {
    table: Table,
    sections: Vec<Section>,
}

impl Coefficients {
    /// Unless they are `full`, they have only the kick. A held axis gets none.
    pub(super) fn new(blocks: &[&Block], layout: Layout, axis: usize, full: bool) -> Coefficients {
        const STILL: [f64; 5] = [0.0, 1.0, 1.0, 0.0, 0.0];
        let mut table = Table::new(STILL[..BodyRow::columns(full)].to_vec());
        let mut section = |chunk| {
            let (cells, bodies) = (layout.cells_of(chunk), layout.bodies_of(chunk));
            table.open(cells.len());
            for (case, Block { network, scheme, .. }) in blocks.iter().enumerate() {
                let (mut last, mut row) = (None, STILL);
                for body in bodies.clone() {
                    let [mass, friction] =
                        [&network.bodies.mass, &network.bodies.friction].map(|it| it.get(body));
                    if last.replace([mass, friction]) != Some([mass, friction]) {
                        let [kick, brake, keep] = verlet::coefficients(mass, friction, scheme.clock.step());
                        row = [kick, brake, keep, mass, friction];
                    }
                    table.set(layout.cell(body, case) - cells.start, row);
                }
                let held = &network.held[network.held.partition_point(|held| held.body < bodies.start)..];
                for held in
                    held.iter().take_while(|held| held.body < bodies.end).filter(|held| held.axis == axis)
                {
                    table.set(layout.cell(held.body, case) - cells.start, STILL[..MASS].iter().copied());
                }
            }
            table.close()
        };
        let sections = (0..layout.chunks()).map(&mut section).collect();
        Coefficients { table, sections }
    }

    #[inline]
    pub(super) fn rows(&self, chunk: usize) -> Rows<'_> {
        self.table.rows(&self.sections[chunk])
    }
}
