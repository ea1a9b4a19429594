//! Every body's displacement and velocity at one instant.

use std::path::Path;

use bs_diagnostic::{Diagnostic, Result};
use bs_model::{Model, Names};
use bs_physics::{Field, Motion, Spans};

use super::atomic::write_to;
use super::csv;
use super::target::has_extension;
use crate::npy;
use crate::scene::Scene;
use crate::vtu::{Encoding, Grid};

/// One body's displacements, and then its velocities.
fn values(motion: &Motion, body: usize) -> impl Iterator<Item = f64> {
    motion.u.iter().chain(&motion.v).map(move |field| field.get(body))
}

pub(super) fn by_body(motion: &Motion) -> impl Iterator<Item = f64> {
    (0..motion.u.first().map_or(0, Field::len)).flat_map(|body| values(motion, body))
}

/// As `.npy` or `.vtu` if the path says so, else as CSV; to standard output where there is no path.
pub fn write_state(
    path: Option<&Path>,
    names: &Names,
    motion: &Motion,
    geometry: Option<&Model>,
    broken: &Spans,
) -> Result<()> {
    let is = |extension| path.is_some_and(|path| has_extension(path, extension));
    let bodies = motion.u.first().map_or(0, Field::len);
    if is("vtu") {
        let cause = "a .vtu file needs the model's geometry";
        let model = geometry.ok_or_else(|| Diagnostic::failure(cause, "write .csv or .npy instead"))?;
        let grid = Grid {
            scene: &Scene::in_a_row(model),
            motion,
            broken,
            encoding: Encoding::Text,
            has_names: true,
        };
        write_to(path, |out| grid.write(out))
    } else if is("npy") {
        write_to(path, |out| npy::write(out, (bodies, 2 * motion.u.len()), by_body(motion)))
    } else {
        let header = match motion.u.len() {
            1 => "body,u,v",
            2 => "body,ux,uy,vx,vy",
            _ => "body,ux,uy,uz,vx,vy,vz",
        };
        write_to(path, |out| {
            writeln!(out, "{header}")?;
            let mut line = Vec::new();
            (0..bodies).try_for_each(|body| {
                line.clear();
                csv::push_text(&mut line, &names.body(body));
                line.push(b',');
                csv::push_numbers(&mut line, values(motion, body));
                out.write_all(&line)
            })
        })
    }
}
