//! A model file, the files that it names, and errors that point into them.

mod document;
mod file;
mod files;
mod given;
mod json;
mod toml;

pub(crate) use self::toml::parse as parse_toml;
pub(crate) use document::Document;
pub(crate) use file::clash;
pub use file::{ModelFile, method_named};
pub(crate) use files::KnownRecord;
pub use given::Given;
