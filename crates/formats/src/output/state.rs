//! Every body's displacement and velocity at one instant.

use std::io::{self, Write};
use std::path::Path;

use bs_model::{Model, Names};
use bs_physics::{Field, Motion};

use super::{csv, has_extension, npy, vtu, write_to};
use bs_diagnostic::{Diagnostic, Result};

/// As `.npy` or `.vtu` if the path says so, else as CSV; to standard output where there is no path.
pub fn write_state(
    path: Option<&Path>,
    names: &Names,
    motion: &Motion,
    geometry: Option<&Model>,
) -> Result<()> {
    let is = |extension| path.is_some_and(|path| has_extension(path, extension));
    if is("vtu") {
        let model =
            geometry.ok_or_else(|| Diagnostic::failure("a .vtu file needs the model's geometry", ""))?;
        write_to(path, |out| vtu::write(out, model, motion))
    } else if is("npy") {
        let bodies = body_count(motion);
        let values = (0..bodies).flat_map(|body| values(motion, body));
        write_to(path, |out| npy::write(out, (bodies, 2 * motion.u.len()), values))
    } else {
        write_to(path, |out| write_csv(out, names, motion))
    }
}

fn body_count(motion: &Motion) -> usize {
    motion.u.first().map_or(0, Field::len)
}

fn values(motion: &Motion, body: usize) -> impl Iterator<Item = f64> {
    motion.u.iter().chain(&motion.v).map(move |field| field.get(body))
}

fn write_csv(out: &mut dyn Write, names: &Names, motion: &Motion) -> io::Result<()> {
    let header = match motion.u.len() {
        1 => "body,u,v",
        2 => "body,ux,uy,vx,vy",
        _ => "body,ux,uy,uz,vx,vy,vz",
    };
    writeln!(out, "{header}")?;
    let mut line = Vec::new();
    for body in 0..body_count(motion) {
        line.clear();
        csv::push_text(&mut line, &names.body(body));
        line.push(b',');
        csv::push_numbers(&mut line, values(motion, body));
        out.write_all(&line)?;
    }
    Ok(())
}
