//! An OBJ file cut down to its vertices, faces and lines.
//!
//! tobj makes a mesh of each object, group and material, numbers its vertices anew as its faces reach them, and
//! takes a line for a face. So it is given one object, and what it forgets is noted here.

use std::path::Path;

use bs_diagnostic::Result;

use crate::message::{refusal, shown};

/// Textures, normals, points, groups, materials and rendering, none of which makes a body or a spring.
const PASSED_OVER: &str =
    "vt vn p o g s mg usemtl mtllib usemap maplib bevel c_interp d_interp lod shadow_obj trace_obj";
const FREE_FORM: &str = "vp cstype deg bmat step curv curv2 surf parm trim hole scrv sp end con ctech stech";
pub(super) const VERTEX_CURE: &str = "write v and three numbers with decimal points, as in v 1.5 0 -2";

#[derive(Default)]
pub(super) struct Statements {
    /// Each is on the line on which it ends in the file.
    pub(super) text: String,
    pub(super) vertices: usize,
    /// For each `f` or `l`, whether it is a face.
    pub(super) are_faces: Vec<bool>,
}

impl Statements {
    pub(super) fn of(path: &Path, text: &str) -> Result<Statements> {
        let (mut kept, mut statement) = (Statements::default(), String::new());
        // The added line ends a last statement that promises to go on.
        for (index, line) in text.lines().chain([""]).enumerate() {
            let line = line.split('#').next().unwrap_or_default().trim_end();
            let continued = line.strip_suffix('\\');
            statement.extend([continued.unwrap_or(line), " "]);
            if continued.is_none() {
                kept.add(&statement).map_err(|(cause, cure)| refusal(path, Some(index + 1), cause, cure))?;
                statement.clear();
            }
            kept.text.push('\n');
        }
        Ok(kept)
    }

    /// An error is a cause and its cure.
    fn add(&mut self, statement: &str) -> Result<(), (String, &'static str)> {
        let mut words = statement.split_whitespace();
        let Some(keyword) = words.next() else { return Ok(()) };
        let is_among = |keywords: &str| keywords.split(' ').any(|known| known == keyword);
        let refused = |fault: &str, cure| Err((format!("{} {fault}", shown(statement.trim())), cure));
        match keyword {
            "v" => {
                // A weight or a colour may follow the place.
                if !words.clone().skip(3).all(|word| word.parse::<f64>().is_ok()) {
                    return refused("is no vertex", VERTEX_CURE);
                }
                self.text.extend([keyword].into_iter().chain(words.take(3)).flat_map(|word| [word, " "]));
                self.vertices += 1;
            }
            "f" | "l" => {
                let is_face = keyword == "f";
                if words.count() < 2 + usize::from(is_face) {
                    let cure = "give a face three or more, and a line (l) two; if the file is cut short, export it again";
                    return refused("has too few vertices", cure);
                }
                self.text.push_str(statement);
                self.are_faces.push(is_face);
            }
            _ if is_among(PASSED_OVER) => {}
            _ if is_among(FREE_FORM) => {
                let cure = "convert it to a mesh of polygons, and export that";
                return refused("belongs to a free-form curve or surface", cure);
            }
            _ => {
                let cure = "export the mesh as Wavefront OBJ, or put # before a comment";
                return refused("is no statement of an OBJ file", cure);
            }
        }
        Ok(())
    }

    /// The words of each, with its line.
    pub(super) fn each(&self) -> impl Iterator<Item = (usize, Vec<&str>)> {
        let lines = (1..).zip(self.text.lines()).filter(|(_, line)| !line.is_empty());
        lines.map(|(number, line)| (number, line.split_whitespace().collect()))
    }
}
