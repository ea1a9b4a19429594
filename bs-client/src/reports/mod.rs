//! What can be told of a model or a record without running it. Each report is a table.

mod analysis;
mod bands;
mod check;
mod direction;
mod modes;
mod pushover;
mod response;
mod settle;
mod spectrum;
mod state;

pub use analysis::Analysis;
pub use bands::BandsOptions;
pub use modes::ModesOptions;
pub use pushover::PushoverOptions;
pub use response::{Input, ResponseOptions};
pub use spectrum::{Spectra, SpectrumOptions, spectra};
pub(crate) use state::state_headings;
pub use state::state_table;
