//! Whether results can go where the user asked, found out before any work is done.

use std::fs::{self, OpenOptions};
use std::path::{Path, PathBuf, is_separator};

use bs_diagnostic::{Diagnostic, Result};
pub use bs_os::is_stream;

/// Each target is an option such as `--out`, its file, and the extensions that it allows (none: any).
pub fn check_targets(targets: &[(&str, &Path, &[&str])], inputs: &[PathBuf]) -> Result<()> {
    for (index, &(option, path, extensions)) in targets.iter().enumerate() {
        let refuse =
            |cause: &str, cure: &str| Diagnostic::new(format!("{option} {}: {cause}", path.display()), cure);
        if path == Path::new("-") {
            return Err(refuse("this is no file's name", "give one, or /dev/stdout for standard output"));
        }
        if path.is_dir() || path.to_string_lossy().ends_with(is_separator) {
            return Err(refuse("this is a folder", "give the name of a file"));
        }
        // A pipe or device has no extension to go by, and gets the text format.
        let takes_text = is_stream(path) && extensions.iter().any(|format| ["csv", "json"].contains(format));
        if !(extensions.is_empty() || takes_text || extensions.iter().any(|end| has_extension(path, end))) {
            let cure = format!("end the name with .{}", extensions.join(" or ."));
            return Err(refuse("unknown format", &cure));
        }
        if is_stream(path) {
            continue;
        }
        if inputs.iter().any(|input| same_file(input, path)) {
            return Err(refuse("this would overwrite an input", "choose another name"));
        }
        if let Some((other, ..)) = targets[..index].iter().find(|(_, other, _)| same_file(other, path)) {
            return Err(refuse(&format!("{other} writes the same file"), "give each its own file"));
        }
        let file = final_path(path);
        let folder = folder_of(&file);
        if !folder.is_dir() {
            let cause = format!("there is no folder {}", folder.display());
            return Err(refuse(&cause, "create the folder first"));
        }
        may_write(&file).map_err(|error| match bs_os::is_in_use(&error) {
            true => refuse("another program has it open", "close it there, or name another file"),
            false => refuse(&error.to_string(), "choose a place where you may write"),
        })?;
    }
    Ok(())
}

fn may_write(file: &Path) -> std::io::Result<()> {
    match OpenOptions::new().write(true).open(file) {
        Err(error) if error.kind() != std::io::ErrorKind::NotFound => Err(error),
        _ => tempfile::tempfile_in(folder_of(file)).map(drop),
    }
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|end| end.eq_ignore_ascii_case(extension))
}

/// Where symbolic links lead, whether or not a file is there yet.
pub(super) fn final_path(path: &Path) -> PathBuf {
    const MOST_LINKS: usize = 40;
    let follow = |path: &PathBuf| Some(folder_of(path).join(fs::read_link(path).ok()?));
    std::iter::successors(Some(path.to_owned()), follow).take(MOST_LINKS).last().unwrap_or_default()
}

pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub(super) fn same_file(a: &Path, b: &Path) -> bool {
    if let Ok(is_same) = bs_os::is_same_file(a, b) {
        return is_same;
    }
    let place = |path| {
        let file = final_path(path);
        Some(folder_of(&file).canonicalize().ok()?.join(file.file_name()?))
    };
    place(a).zip(place(b)).is_some_and(|(a, b)| bs_os::is_same_name(&a, &b))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bad_targets_are_refused_and_nothing_is_touched() {
        let folder = tempfile::tempdir().unwrap();
        let at = |name: &str| folder.path().join(name);
        fs::write(at("in.csv"), "kept").unwrap();
        fs::hard_link(at("in.csv"), at("hard.csv")).unwrap();
        std::os::unix::fs::symlink("new.csv", at("soft.csv")).unwrap();
        let check = |second: &Path| {
            let targets = [("--out", &*at("new.csv"), &["csv"][..]), ("--final", second, &["csv", "npy"])];
            check_targets(&targets, &[at("in.csv")]).map_err(|error| error.to_string())
        };
        for (name, cause) in [
            ("a.txt", ".csv or .npy"),
            ("", "is a folder"),
            ("none/a.csv", "no folder"),
            ("hard.csv", "overwrite an input"),
            ("./new.csv", "--out writes the same file"),
            ("soft.csv", "--out writes the same file"),
            (&format!("{}.csv", "a".repeat(300)), "too long"),
        ] {
            let message = check(&at(name)).unwrap_err();
            assert!(message.contains(cause), "{name}: {message}");
        }
        assert_eq!(check(&at("other.NPY")), Ok(()));
        assert_eq!(check(Path::new("/dev/null")), Ok(()));
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
    }
}
