//! Every body's motion at many instants, streamed as `.npy`, `.pvd` or `.xyz`, with marks for a resumed run.

mod series;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use bs_diagnostic::{Diagnostic, Result};
use bs_physics::{Field, Motion, Spans};
use serde::{Deserialize, Serialize};

use self::series::{INDEX_HEAD, INDEX_TAIL, Series};
use super::growing::{GrowingFile, Mark, open_alone};
use super::state::by_body;
use super::target::{final_path, folder_of, has_extension, is_stream};
use crate::scene::Scene;
use crate::vtu::{Encoding, Grid};
use crate::{npy, xyz};

const RESUME_CURE: &str = "give --frames the file that this run was writing, or leave --frames out";
/// It has as many digits as most numbers of a run.
const USUAL_NUMBER: f64 = std::f64::consts::PI / 100.0;

pub struct Frame {
    pub time: f64,
    pub motion: Motion,
    pub broken: Spans,
}

/// How far the frames had got, and what they held.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FramesMark {
    count: u64,
    #[serde(flatten)]
    file: Mark,
    /// Of the files of a `.pvd`, in hexadecimal.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    vtu_sha256: Option<String>,
}

/// In bytes.
pub struct Room {
    /// On the disk, with what the frames replace.
    pub free: u64,
    /// For `.xyz`, an estimate.
    pub per_frame: u64,
}

enum Format {
    Npy,
    Xyz(Scene),
    Pvd(Scene, Box<Series>),
}

pub struct FrameWriter {
    path: PathBuf,
    format: Format,
    bodies: usize,
    dimensions: usize,
    count: u64,
    /// Before `begin`, only a resumed run has it.
    file: Option<GrowingFile>,
    has_begun: bool,
}

impl FrameWriter {
    pub const EXTENSIONS: &[&str] = &["npy", "pvd", "xyz"];

    /// What `check_targets` leaves to check. `others` are the other files that the run reads or writes.
    pub fn check(path: &Path, others: &[PathBuf]) -> Result<()> {
        if is_stream(path) {
            let cause = format!("--frames {}: this is a pipe or device", path.display());
            return Err(Diagnostic::new(cause, "write to a real file"));
        }
        if has_extension(path, "pvd") {
            Series::beside(path).check(path, others)?;
        }
        if path.exists() { open_alone(path).map(drop) } else { Ok(()) }
    }

    pub fn needs_scene(path: &Path) -> bool {
        !has_extension(path, "npy")
    }

    /// It changes nothing on the disk until `begin`. Without a scene it writes `.npy`.
    pub fn new(path: &Path, bodies: usize, dimensions: usize, scene: Option<Scene>) -> FrameWriter {
        let format = match scene {
            Some(scene) if has_extension(path, "pvd") => Format::Pvd(scene, Box::new(Series::beside(path))),
            Some(scene) => Format::Xyz(scene),
            None => Format::Npy,
        };
        FrameWriter { path: path.into(), format, bodies, dimensions, count: 0, file: None, has_begun: false }
    }

    /// Checks that the frames up to the mark are still there, and goes on after them.
    pub fn resume(&mut self, mark: &FramesMark) -> Result<()> {
        self.file = Some(GrowingFile::resume(&self.path, &mark.file, RESUME_CURE)?);
        self.count = mark.count;
        match &mut self.format {
            Format::Pvd(_, series) => series.resume(mark.count, mark.vtu_sha256.as_deref(), RESUME_CURE),
            _ => Ok(()),
        }
    }

    pub fn shows_breaks(&self) -> bool {
        matches!(&self.format, Format::Xyz(scene) | Format::Pvd(scene, _) if scene.can_break)
    }

    /// Before `begin`. None where the file system does not tell.
    pub fn room(&self) -> Option<Room> {
        let size = |path: &Path| path.metadata().map_or(0, |found| found.len());
        let (mut place, mut replaced) = (folder_of(&final_path(&self.path)).to_owned(), size(&self.path));
        replaced = replaced.saturating_sub(self.file.as_ref().map_or(0, GrowingFile::length));
        if let Format::Pvd(_, series) = &self.format {
            replaced += series.files_from(self.count).map(|path| size(&path)).sum::<u64>();
            place = if series.folder.is_dir() { &series.folder } else { folder_of(&series.folder) }.into();
        }
        let disk = fs4::statvfs(&place).ok().filter(|disk| disk.total_space() > 0)?;
        let axes = vec![Field::same(USUAL_NUMBER, self.bodies); self.dimensions];
        let usual =
            Frame { time: 0.0, motion: Motion { u: axes.clone(), v: axes }, broken: Spans::default() };
        let mut length = Length(0);
        let per_frame = match &self.format {
            Format::Npy => 16 * (self.bodies * self.dimensions) as u64,
            Format::Xyz(scene) => write_xyz(&mut length, scene, &usual).ok().map(|()| length.0)?,
            Format::Pvd(scene, _) => {
                grid(scene, &usual, false).write(&mut length).ok()?;
                length.0.checked_next_multiple_of(disk.allocation_granularity())?
            }
        };
        Some(Room { free: disk.available_space().saturating_add(replaced), per_frame })
    }

    /// Replaces the old frames, or cuts them back to the mark. Later calls change nothing.
    pub fn begin(&mut self) -> Result<()> {
        self.file().map(drop)
    }

    fn file(&mut self) -> Result<&mut GrowingFile> {
        let mut file = self.file.take().map_or_else(|| GrowingFile::create(&self.path), Ok)?;
        if !self.has_begun {
            self.cut(&mut file).map_err(|error| Diagnostic::writing(&self.path, &error))?;
            if let Format::Pvd(_, series) = &self.format {
                series.cut(self.count)?;
            }
            self.has_begun = true;
        }
        Ok(self.file.insert(file))
    }

    fn cut(&self, file: &mut GrowingFile) -> io::Result<()> {
        match self.format {
            Format::Npy => file.set_shape(&self.shape(self.count))?,
            Format::Xyz(_) => {}
            Format::Pvd(..) => {
                file.tail = INDEX_TAIL;
                if file.length() == 0 {
                    file.append(|out| out.write_all(INDEX_HEAD))?;
                }
            }
        }
        file.cut()
    }

    fn shape(&self, frames: u64) -> [u64; 3] {
        [frames, self.bodies as u64, 2 * self.dimensions as u64]
    }

    /// Other programs can read it as soon as this returns. If it fails, the earlier frames stay whole.
    pub fn add(&mut self, frame: &Frame) -> Result<()> {
        self.begin()?;
        let (number, shape) = (self.count, self.shape(self.count + 1));
        let file = self.file.as_mut().expect("it has begun");
        let written = match &mut self.format {
            Format::Npy => file
                .append(|out| npy::write_values(out, by_body(&frame.motion)))
                .and_then(|()| file.set_shape(&shape)),
            Format::Xyz(scene) => file.append(|out| write_xyz(out, scene, frame)),
            Format::Pvd(scene, series) => {
                // ParaView would spend more time on the names than on the numbers, so only one frame has them.
                let line =
                    series.add(number, frame.time, |out| grid(scene, frame, number == 0).write(out))?;
                file.append(|out| out.write_all(line.as_bytes())).inspect_err(|_| drop(series.cut(number)))
            }
        };
        written.map_err(|error| Diagnostic::writing(&self.path, &error))?;
        self.count += 1;
        Ok(())
    }

    /// Puts the frames so far safely on the disk.
    pub fn sync(&mut self) -> Result<FramesMark> {
        let file = self.file()?.sync().map_err(|error| Diagnostic::writing(&self.path, &error))?;
        let vtu_sha256 = match &mut self.format {
            Format::Pvd(_, series) => Some(series.sync(self.count)?),
            _ => None,
        };
        Ok(FramesMark { count: self.count, file, vtu_sha256 })
    }
}

fn write_xyz(out: &mut dyn Write, scene: &Scene, frame: &Frame) -> io::Result<()> {
    xyz::write(out, scene, frame.time, &frame.motion, &frame.broken)
}

fn grid<'a>(scene: &'a Scene, frame: &'a Frame, has_names: bool) -> Grid<'a> {
    Grid { scene, motion: &frame.motion, broken: &frame.broken, encoding: Encoding::Binary, has_names }
}

/// Counts bytes, and keeps none.
struct Length(u64);

impl Write for Length {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 += bytes.len() as u64;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
