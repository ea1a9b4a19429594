//! VTK's unstructured grid, for ParaView: bodies as points at their rest places, springs as lines.

use std::fmt::Display;
use std::io::{Result, Write};

use bs_diagnostic::number_text;
use bs_model::Model;
use bs_physics::{Field, GROUND, Motion};

const VERTEX: usize = 1;
const LINE: usize = 3;

pub(crate) fn write(out: &mut dyn Write, model: &Model, motion: &Motion) -> Result<()> {
    let bodies = model.network.body_count();
    // The ground and a body's periodic image are no points, so their springs are not drawn.
    let is_drawn =
        |(spring, ends): &(usize, [u32; 2])| !ends.contains(&GROUND) && !model.images.contains_key(spring);
    let lines = || model.network.springs.ends.iter().enumerate().filter(is_drawn).map(|(_, ends)| ends);
    let mut is_joined = vec![false; bodies];
    lines().flatten().for_each(|body| is_joined[body as usize] = true);
    // ParaView shows no point that is in no cell.
    let lone = || (0..bodies).filter(|&body| !is_joined[body]);
    let (line_count, lone_count) = (lines().count(), lone().count());

    let title = model.title.as_ref().map_or(String::new(), |title| format!(" title=\"{}\"", escaped(title)));
    writeln!(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>")?;
    writeln!(out, "<VTKFile type=\"UnstructuredGrid\" version=\"0.1\" byte_order=\"LittleEndian\"{title}>")?;
    writeln!(out, "<UnstructuredGrid>")?;
    writeln!(out, "<Piece NumberOfPoints=\"{bodies}\" NumberOfCells=\"{}\">", line_count + lone_count)?;

    writeln!(out, "<PointData Vectors=\"displacement\">")?;
    write_vectors(out, "displacement", (0..bodies).map(|body| vector(&motion.u, body)))?;
    write_vectors(out, "velocity", (0..bodies).map(|body| vector(&motion.v, body)))?;
    // meshio refuses VTK's arrays of strings. So bodies are numbered, and named in elements that it skips.
    let names = (0..bodies).map(|body| format!("<Name>{}</Name>", escaped(&model.names.body(body))));
    write_array(out, r#"type="Int64" Name="body""#, (1..=bodies).map(|body| body.to_string()).chain(names))?;
    writeln!(out, "</PointData>\n<Points>")?;
    let place =
        |body: usize| if model.at.is_empty() { [body as f64, 0.0, 0.0] } else { vector(&model.at, body) };
    write_vectors(out, "at", (0..bodies).map(place))?;

    writeln!(out, "</Points>\n<Cells>")?;
    let ends = lines().flatten().map(|body| body as usize).chain(lone());
    write_array(out, r#"type="Int64" Name="connectivity""#, ends)?;
    let offsets = (1..=line_count).map(|line| 2 * line).chain((1..=lone_count).map(|n| 2 * line_count + n));
    write_array(out, r#"type="Int64" Name="offsets""#, offsets)?;
    write_array(out, r#"type="UInt8" Name="types""#, lines().map(|_| LINE).chain(lone().map(|_| VERTEX)))?;
    writeln!(out, "</Cells>\n</Piece>\n</UnstructuredGrid>\n</VTKFile>")
}

fn vector(fields: &[Field], body: usize) -> [f64; 3] {
    std::array::from_fn(|axis| fields.get(axis).map_or(0.0, |field| field.get(body)))
}

fn write_vectors(out: &mut dyn Write, name: &str, vectors: impl Iterator<Item = [f64; 3]>) -> Result<()> {
    let attributes = format!(r#"type="Float64" Name="{name}" NumberOfComponents="3""#);
    write_array(out, &attributes, vectors.map(|vector| vector.map(number_text).join(" ")))
}

fn write_array(out: &mut dyn Write, attributes: &str, mut rows: impl Iterator<Item: Display>) -> Result<()> {
    writeln!(out, "<DataArray {attributes} format=\"ascii\">")?;
    rows.try_for_each(|row| writeln!(out, "{row}"))?;
    writeln!(out, "</DataArray>")
}

fn escaped(text: &str) -> String {
    let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;");
    // XML has no spelling for these.
    text.replace(|letter| matches!(letter, '\0'..='\x1f' | '\u{fffe}' | '\u{ffff}'), " ")
}
