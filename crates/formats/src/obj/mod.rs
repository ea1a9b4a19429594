//! Meshes in Wavefront's OBJ format, read with tobj.

mod statements;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::io::Read;
use std::path::Path;

use bs_diagnostic::{Diagnostic, Result};
use bs_model::Mesh;
use tobj::{LoadError, LoadOptions};

use self::statements::{Statements, VERTEX_CURE};
use crate::message::{note, refusal, shown};
use crate::text;

pub fn read_mesh(path: &Path, notes: &mut Vec<Diagnostic>) -> Result<Mesh> {
    let mesh = parse(path, &text::read(path)?)?;
    notes.extend(note_doubles(path, &mesh));
    Ok(mesh)
}

fn parse(path: &Path, text: &str) -> Result<Mesh> {
    let statements = Statements::of(path, text)?;
    if statements.vertices == 0 {
        let cure = "export a mesh as Wavefront OBJ, and check that one is selected";
        return Err(refusal(path, None, "the file has no vertices", cure));
    }
    let loaded = load(path, &statements)?;
    if let Some(value) = loaded.positions.iter().position(|value| !value.is_finite()) {
        let line =
            statements.each().filter(|(_, words)| words[0] == "v").nth(value / 3).map(|(line, _)| line);
        return Err(refusal(path, line, "this vertex is not at a finite place", "remove it, or move it"));
    }
    let vertices = loaded.positions.as_chunks().0.to_vec();
    let mut mesh = Mesh { file: path.display().to_string(), vertices, ..Mesh::default() };
    let mut rest = &loaded.indices[statements.vertices..];
    for (element, &is_face) in statements.are_faces.iter().enumerate() {
        // Where all are triangles, tobj gives no counts.
        let count = loaded.face_arities.get(element + 1).map_or(3, |&count| count as usize);
        let corners = rest.split_off(..count).unwrap_or_default();
        let sides = corners.iter().zip(corners.iter().cycle().skip(1)).take(count - usize::from(!is_face));
        mesh.edges.extend(sides.filter(|(a, b)| a != b).map(|(&a, &b)| [a.min(b), a.max(b)]));
        if is_face {
            mesh.triangles.extend(corners.windows(2).skip(1).map(|side| [corners[0], side[0], side[1]]));
        }
    }
    mesh.edges.sort_unstable();
    mesh.edges.dedup();
    mesh.edges.shrink_to_fit();
    Ok(mesh)
}

/// Its first element is a line through every vertex, so that each keeps its number, and none is dropped.
fn load(path: &Path, statements: &Statements) -> Result<tobj::Mesh> {
    let all = (1..=statements.vertices).fold("l".to_owned(), |line, vertex| line + " " + &vertex.to_string())
        + "\n";
    let mut reader = all.as_bytes().chain(statements.text.as_bytes());
    let loaded = tobj::load_obj_buf(&mut reader, &LoadOptions::default(), |_| Ok(Default::default()));
    let (line, cause, cure) = match loaded {
        Ok((mut objects, _)) => return Ok(objects.pop().map(|object| object.mesh).unwrap_or_default()),
        Err(LoadError::FaceVertexOutOfBounds) => return Err(missing_vertex(path, statements)),
        Err(error) => {
            let read = &statements.text[..statements.text.len() - reader.get_ref().1.len()];
            let statement = shown(read.lines().next_back().unwrap_or_default().trim());
            let (what, cure) = match error {
                LoadError::PositionParseError => ("vertex", VERTEX_CURE),
                _ => {
                    ("face or line", "give the numbers of its vertices, as in f 1 2 3 or f 1/1/1 2/2/1 3/3/1")
                }
            };
            (read.lines().count(), format!("{statement} is no {what}"), cure)
        }
    };
    Err(refusal(path, Some(line), cause, cure))
}

/// tobj does not say where it met one.
fn missing_vertex(path: &Path, statements: &Statements) -> Diagnostic {
    let (count, mut above) = (statements.vertices as i64, 0);
    let found = statements.each().find_map(|(line, words)| {
        above += i64::from(words[0] == "v");
        let exists = |word: &str| {
            let number = word.split('/').next().and_then(|number| number.parse::<i64>().ok());
            number.is_some_and(|number| number != 0 && (-above..=count).contains(&number))
        };
        words[1..].iter().find(|word| words[0] != "v" && !exists(word)).map(|word| (line, shown(word)))
    });
    let (line, word) = found.unzip();
    let cause = format!("there is no vertex {}", word.unwrap_or_default());
    let cure = format!("count from 1 to {count}, or back from -1; if the file is cut short, export it again");
    refusal(path, line, cause, &cure)
}

/// A mesh that was converted from STL, or split at its seams, looks whole but falls apart.
fn note_doubles(path: &Path, mesh: &Mesh) -> Option<Diagnostic> {
    let mut first_at = HashMap::with_capacity(mesh.vertices.len());
    let mut doubles = (1..).zip(&mesh.vertices).filter_map(|(vertex, place): (usize, _)| {
        let first = *first_at.entry(place.map(|value| (value + 0.0).to_bits())).or_insert(vertex);
        (first != vertex).then_some((first, vertex))
    });
    let (first, second) = doubles.next()?;
    let others = match doubles.count() {
        0 => String::new(),
        more => format!(", as are {more} more pairs"),
    };
    let cause = format!("vertices {first} and {second} are separate bodies in one place{others}");
    let cure = "to join them, use Merge by Distance in Blender or Remove Duplicate Vertices in MeshLab";
    Some(note(path, None, cause, cure))
}
