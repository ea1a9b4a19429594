//! ParaView's time series: a `.pvd` index, and a folder beside it with a `.vtu` file for each frame.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use bs_diagnostic::{Diagnostic, Result, number_text};

use crate::output::growing::{Hash, cannot_continue};
use crate::output::target::{final_path, folder_of, same_file};
use crate::vtu::{escaped, is_outside_xml};

pub(super) const INDEX_HEAD: &[u8] = br#"<?xml version="1.0" encoding="UTF-8"?>
<VTKFile type="Collection" version="0.1" byte_order="LittleEndian">
<Collection>
"#;
pub(super) const INDEX_TAIL: &[u8] = b"</Collection>\n</VTKFile>\n";

pub(super) struct Series {
    pub(super) folder: PathBuf,
    folder_name: String,
    /// Of the folder's name, which the index repeats, and then of each file.
    hash: Hash,
    /// How many files are safely on the disk.
    synced: u64,
}

impl Series {
    pub(super) fn beside(index: &Path) -> Series {
        let stem = index.file_stem().unwrap_or_default().to_string_lossy().replace(is_outside_xml, "_");
        let folder_name = format!("{stem}_frames");
        let hash = Hash::starting_with(folder_name.as_bytes());
        Series { folder: index.with_file_name(&folder_name), folder_name, hash, synced: 0 }
    }

    /// `others` are the files that the run reads or writes.
    pub(super) fn check(&self, index: &Path, others: &[PathBuf]) -> Result<()> {
        let refuse = |cause: String| {
            Diagnostic::new(format!("--frames {}: {cause}", index.display()), "choose another name")
        };
        let is_taken = self.folder.symlink_metadata().is_ok() && !self.folder.is_dir();
        if is_taken || others.iter().any(|other| same_file(other, &self.folder)) {
            return Err(refuse(format!(
                "its frames need the folder {}, which is a file",
                self.folder.display()
            )));
        }
        let is_frame = |path: &Path| number_of(path).is_some() && same_file(folder_of(path), &self.folder);
        if let Some(other) = others.iter().find(|other| is_frame(other) || is_frame(&final_path(other))) {
            return Err(refuse(format!("its frames would overwrite {}", other.display())));
        }
        if self.folder.is_dir() {
            let unwritable = |error| refuse(format!("cannot write in {}: {error}", self.folder.display()));
            tempfile::tempfile_in(&self.folder).map_err(unwritable)?;
        }
        Ok(())
    }

    /// Checks that the first `count` files are still those that had this hash.
    pub(super) fn resume(&mut self, count: u64, hash: Option<&str>, cure: &str) -> Result<()> {
        for path in (0..count).map(|number| self.folder.join(file_name(number))) {
            let read = File::open(&path).and_then(|file| self.hash.read(file));
            read.map_err(|error| cannot_continue(&path, &error.to_string(), cure))?;
        }
        self.synced = count;
        if hash == Some(&hex::encode(self.hash.value())) {
            return Ok(());
        }
        Err(cannot_continue(&self.folder, "its name or its frames have changed since the checkpoint", cure))
    }

    /// The frames that are there, from this number on.
    pub(super) fn files_from(&self, first: u64) -> impl Iterator<Item = PathBuf> + use<> {
        let paths = fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path());
        paths.filter(move |path| number_of(path).is_some_and(|number| number >= first))
    }

    /// Leaves a folder with the first `count` frames, and whatever else the user keeps there.
    pub(super) fn cut(&self, count: u64) -> Result<()> {
        fs::create_dir_all(&self.folder).map_err(|error| Diagnostic::writing(&self.folder, &error))?;
        self.files_from(count)
            .try_for_each(|path| fs::remove_file(&path).map_err(|error| Diagnostic::writing(&path, &error)))
    }

    /// Writes a frame's file, whole or not at all. Returns its line of the index.
    pub(super) fn add(
        &mut self,
        number: u64,
        time: f64,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<String> {
        let path = self.folder.join(file_name(number));
        let failed = |error| Diagnostic::writing(&path, &error);
        let file = File::create_new(&path).map_err(failed)?;
        self.hash.write(file, write).inspect_err(|_| drop(fs::remove_file(&path))).map_err(failed)?;
        let (time, folder) = (number_text(time), escaped(&self.folder_name));
        Ok(format!("<DataSet timestep=\"{time}\" part=\"0\" file=\"{folder}/{}\"/>\n", file_name(number)))
    }

    /// Puts all `count` files safely on the disk, and returns their hash.
    pub(super) fn sync(&mut self, count: u64) -> Result<String> {
        for path in (self.synced..count).map(|number| self.folder.join(file_name(number))) {
            // Windows syncs only a file that is open for writing.
            let synced = File::options().write(true).open(&path).and_then(|file| file.sync_data());
            synced.map_err(|error| Diagnostic::writing(&path, &error))?;
        }
        // Not every file system can sync a folder.
        File::open(&self.folder).and_then(|folder| folder.sync_all()).ok();
        self.synced = count;
        Ok(hex::encode(self.hash.value()))
    }
}

fn file_name(number: u64) -> String {
    format!("frame{number:06}.vtu")
}

fn number_of(path: &Path) -> Option<u64> {
    let name = path.file_name()?.to_str()?;
    let number = name.strip_prefix("frame")?.strip_suffix(".vtu")?.parse().ok()?;
    (file_name(number) == name).then_some(number)
}
