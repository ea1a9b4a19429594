//! VTK's unstructured grid, for ParaView: bodies as points at their rest places, springs as lines.

use std::io::{BufWriter, Result, Write};

use base64::engine::general_purpose::STANDARD;
use base64::write::EncoderWriter;
use bs_diagnostic::number_text;
use bs_model::place_of;
use bs_physics::{Field, Motion, Spans, Vector};

use crate::npy;
use crate::scene::Scene;

const VERTEX: u8 = 1;
const LINE: u8 = 3;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Encoding {
    Text,
    /// In base64, which keeps the file well-formed XML. meshio can misread raw appended data.
    Binary,
}

pub(crate) struct Grid<'a> {
    pub(crate) scene: &'a Scene,
    pub(crate) motion: &'a Motion,
    pub(crate) broken: &'a Spans,
    pub(crate) encoding: Encoding,
    pub(crate) has_names: bool,
}

impl Grid<'_> {
    pub(crate) fn write(&self, out: &mut dyn Write) -> Result<()> {
        let Grid { scene, motion, broken, encoding, has_names } = *self;
        let bodies = scene.body_count();
        let ends = || scene.lines.ranges().flat_map(|springs| scene.ends.runs_within(springs));
        let ends = || ends().flat_map(|run| (0..run.springs().len()).flat_map(move |n| run.nth(n)));
        let mut is_joined = vec![false; bodies];
        ends().for_each(|body| is_joined[body as usize] = true);
        // ParaView shows no point that is in no cell.
        let lone = Vec::from_iter((0..bodies).filter(|&body| !is_joined[body]));
        let (lines, cells) = (scene.lines.len(), scene.lines.len() + lone.len());

        let title =
            scene.title.as_ref().map_or(String::new(), |title| format!(" title=\"{}\"", escaped(title)));
        let version = match encoding {
            Encoding::Text => r#"version="0.1""#,
            Encoding::Binary => r#"version="1.0" header_type="UInt64""#,
        };
        writeln!(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>")?;
        writeln!(out, "<VTKFile type=\"UnstructuredGrid\" {version} byte_order=\"LittleEndian\"{title}>")?;
        writeln!(out, "<UnstructuredGrid>\n<Piece NumberOfPoints=\"{bodies}\" NumberOfCells=\"{cells}\">")?;

        writeln!(out, "<PointData Vectors=\"displacement\">")?;
        self.vectors(out, "displacement", &motion.u)?;
        self.vectors(out, "velocity", &motion.v)?;
        // meshio refuses VTK's arrays of strings. So bodies are numbered, and named in elements that it skips.
        self.open_array(out, "body", bodies, 1..=bodies)?;
        for body in (0..bodies).filter(|_| has_names) {
            writeln!(out, "<Name>{}</Name>", escaped(&scene.names.body(body)))?;
        }
        writeln!(out, "</DataArray>\n</PointData>")?;
        if scene.can_break {
            writeln!(out, "<CellData Scalars=\"broken\">")?;
            let flags = scene.lines.iter().map(|spring| u8::from(broken.contains(spring)));
            self.array(out, "broken", cells, flags.chain(lone.iter().map(|_| 0)))?;
            writeln!(out, "</CellData>")?;
        }
        writeln!(out, "<Points>")?;
        self.vectors(out, "at", &scene.places)?;

        writeln!(out, "</Points>\n<Cells>")?;
        let points = ends().map(|body| body as usize).chain(lone.iter().copied());
        self.array(out, "connectivity", lines + cells, points)?;
        self.array(out, "offsets", cells, (1..=cells).map(|cell| cell + cell.min(lines)))?;
        self.array(out, "types", cells, (0..cells).map(|cell| if cell < lines { LINE } else { VERTEX }))?;
        writeln!(out, "</Cells>\n</Piece>\n</UnstructuredGrid>\n</VTKFile>")
    }

    fn vectors(&self, out: &mut dyn Write, name: &str, fields: &[Field]) -> Result<()> {
        let bodies = self.scene.body_count();
        self.array(out, name, bodies, (0..bodies).map(|body| place_of(fields, body)))
    }

    fn array(
        &self,
        out: &mut dyn Write,
        name: &str,
        count: usize,
        items: impl Iterator<Item: Datum>,
    ) -> Result<()> {
        self.open_array(out, name, count, items)?;
        writeln!(out, "</DataArray>")
    }

    fn open_array<T: Datum>(
        &self,
        out: &mut dyn Write,
        name: &str,
        count: usize,
        mut items: impl Iterator<Item = T>,
    ) -> Result<()> {
        write!(out, "<DataArray type=\"{}\" Name=\"{name}\"{} format=", T::TYPE, T::SHAPE)?;
        if self.encoding == Encoding::Text {
            writeln!(out, "\"ascii\">")?;
            return items.try_for_each(|item| writeln!(out, "{}", item.text()));
        }
        writeln!(out, "\"binary\">")?;
        let mut bytes = BufWriter::new(EncoderWriter::new(out, &STANDARD));
        bytes.write_all(&((count * T::SIZE) as u64).to_le_bytes())?;
        items.try_for_each(|item| item.write_bytes(&mut bytes))?;
        writeln!(bytes.into_inner()?.finish()?)
    }
}

/// What an array holds for one point or cell.
trait Datum: Copy {
    const TYPE: &str;
    const SHAPE: &str = "";
    /// In bytes.
    const SIZE: usize;
    fn text(self) -> String;
    fn write_bytes(self, out: &mut impl Write) -> Result<()>;
}

impl Datum for u8 {
    const TYPE: &str = "UInt8";
    const SIZE: usize = 1;

    fn text(self) -> String {
        self.to_string()
    }

    fn write_bytes(self, out: &mut impl Write) -> Result<()> {
        out.write_all(&[self])
    }
}

impl Datum for usize {
    const TYPE: &str = "Int64";
    const SIZE: usize = 8;

    fn text(self) -> String {
        self.to_string()
    }

    fn write_bytes(self, out: &mut impl Write) -> Result<()> {
        out.write_all(&(self as u64).to_le_bytes())
    }
}

impl Datum for Vector {
    const TYPE: &str = "Float64";
    const SHAPE: &str = r#" NumberOfComponents="3""#;
    const SIZE: usize = 24;

    fn text(self) -> String {
        self.map(number_text).join(" ")
    }

    fn write_bytes(self, out: &mut impl Write) -> Result<()> {
        out.write_all(self.map(npy::bytes).as_flattened())
    }
}

pub(crate) fn escaped(text: &str) -> String {
    let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;");
    text.replace(is_outside_xml, " ")
}

/// Whether XML has no spelling for it.
pub(crate) fn is_outside_xml(letter: char) -> bool {
    matches!(letter, '\0'..='\x1f' | '\u{fffe}' | '\u{ffff}')
}
