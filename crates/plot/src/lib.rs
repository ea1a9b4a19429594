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
mod modes;
mod names;
mod profile;
mod quantity;
mod reports;
mod saved;
mod shapes;
mod space_time;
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
pub use history::{History, curves};
pub use hysteresis::Hysteresis;
pub use modes::modes;
pub use names::kind as column_kind;
pub use profile::{check_profile, is_along_a_chain};
pub use quantity::{Quantity, Sight};
pub use reports::{pushover, response};
pub use saved::SavedReport;
pub use shapes::{model, shape};
pub use space_time::SpaceTime;
pub use spectrum::spectrum;
pub use structure::{Sketch, spring_name};
pub use style::{ChartKind, Size, Style};
pub use sweep::{check_ida, sweep};
pub use table::{table, table_hysteresis, table_profile};

/// The extensions of a still picture.
pub const EXTENSIONS: &[&str] = &["png", "svg"];
