//! Pictures of runs, tables, reports and models.
//!
//! Each picture fills a `figure` with panels. Plotters draws them on a `canvas`, which becomes the file.
//!
//! Internal to bodyspring: these items may change in any release.
#![doc(hidden)]

mod amplitudes;
mod animation;
mod bands;
mod canvas;
mod chart;
mod decades;
mod figure;
mod fourier;
mod history;
mod hysteresis;
mod names;
mod profile;
mod reports;
mod saved;
mod shapes;
mod spectrum;
mod spread;
mod structure;
mod style;
mod sweep;
mod table;

pub use animation::Animation;
pub use bands::bands;
pub use decades::is_by_decade;
pub use fourier::fourier;
pub use history::History;
pub use hysteresis::Hysteresis;
pub use profile::{check_profile, is_along_a_chain};
pub use reports::{pushover, response};
pub use saved::SavedReport;
pub use shapes::{model, modes, shape};
pub use spectrum::spectrum;
pub use style::{ChartKind, Size, Style};
pub use sweep::{check_ida, sweep};
pub use table::{table, table_hysteresis, table_profile};

/// The extensions of a still picture.
pub const EXTENSIONS: &[&str] = &["png", "svg"];
