//! `[[mesh]]`: a body for each vertex of a file, and a spring for each edge.

use bs_diagnostic::{Diagnostic, Result};
use bs_physics::Field;

use super::draft::Draft;
use super::laws;
use super::slots::{Origin, spring_slots};
use crate::document::Node;
use crate::expression::Space;
use crate::geometry::{Mesh, PlacedMesh, place_of};
use crate::words::quoted;

impl Draft<'_> {
    pub(super) fn add_mesh(&mut self, entry: &Node) -> Result<()> {
        let (mesh, first) = (self.reader.source.mesh(entry)?, self.bodies.len());
        let dimensions = self.reader.dimensions;
        self.check_flatness(entry, mesh)?;
        self.note_loose_vertices(mesh);
        let (counts, places) = ([mesh.vertices.len()], mesh.places(dimensions));
        let (places, _) =
            self.add_placed_bodies(entry, &counts, places, |places| Space::Vertices { places })?;
        if dimensions > 1 {
            check_lengths(entry, mesh, &places)?;
        }
        self.meshes.push(PlacedMesh { first, mesh: mesh.clone() });

        let edges = Space::Edges { ends: &mesh.edges, places: &places };
        let springs = self.reader.values(entry, spring_slots(dimensions), &edges)?;
        laws::check_new(entry, &springs)?;
        mesh.edges.iter().for_each(|[from, to]| self.ends.push(first as u32 + from, first as u32 + to, 1));
        self.append_springs(springs, Origin::Entry(entry.place()));
        Ok(())
    }

    fn note_loose_vertices(&mut self, mesh: &Mesh) {
        let mut is_loose = vec![true; mesh.vertices.len()];
        mesh.edges.iter().flatten().for_each(|&vertex| is_loose[vertex as usize] = false);
        let (loose, all) = (is_loose.iter().filter(|&&is_loose| is_loose).count(), is_loose.len());
        if loose > 0 {
            self.note(
                format!("no face or line of {} reaches {loose} of its {all} vertices", quoted(&mesh.file)),
                "if they should have springs, check that the file is whole",
            );
        }
    }

    fn check_flatness(&mut self, entry: &Node, mesh: &Mesh) -> Result<()> {
        let file = quoted(&mesh.file);
        match (self.reader.dimensions, mesh.flat_axis()) {
            (1 | 2, Some(axis @ (0 | 1))) => {
                let turn = ["x, so its -z and y", "y, so its x and -z"][axis];
                self.note(format!("the mesh {file} is flat along {turn} are the model's x and y"), "");
            }
            (1, None) => self.note(
                format!(
                    "the mesh {file} is not flat, but in one dimension its bodies all move along one axis"
                ),
                "for a cloth or a solid, set dimensions = 3",
            ),
            (2, None) => {
                let cause = format!(
                    "the mesh {file} is not flat along x, y or z, so it does not fit in two dimensions"
                );
                let cure = "set dimensions = 3, or give all its vertices the same z";
                return Err(Diagnostic::new(cause, cure).at(entry.place_of("file")));
            }
            _ => {}
        }
        Ok(())
    }
}

/// An edge of no length is a flaw of the file, unless the entry says what its springs should make of it.
fn check_lengths(entry: &Node, mesh: &Mesh, places: &[Field]) -> Result<()> {
    let is_meant = ["length", "direction", "shear"].iter().any(|key| entry.get(key).is_some());
    let collapsed = mesh
        .edges
        .iter()
        .find(|&&[from, to]| place_of(places, from as usize) == place_of(places, to as usize));
    let Some([from, to]) = collapsed.filter(|_| !is_meant) else { return Ok(()) };
    let cause = format!(
        "vertices {} and {} of {} are in one place, so the edge between them has no direction",
        from + 1,
        to + 1,
        quoted(&mesh.file)
    );
    let cure = "merge them, with Merge by Distance in Blender or Remove Duplicate Vertices in MeshLab";
    Err(Diagnostic::new(cause, cure).at(entry.place_of("file")))
}
