//! A mass-spring simulator that gives the same bits on any number of machines.
//!
//! This library does what `bs-client` does, with the same numbers. It prints nothing and handles no signal: results
//! are [`Table`]s, and errors and notes are [`Diagnostic`]s. Options and columns have the command line's names and
//! meanings, and messages spell an option as it does, such as `--step`.
//!
//! A [`Run`] or a sweep is computed by a [`Server`] and its workers, which are processes of their own.
//!
//! ```standalone_crate
//! use bodyspring::{Model, Run, RunOptions, Server};
//!
//! fn main() -> Result<(), Box<dyn std::error::Error>> {
//!     // This program is its own server and workers.
//!     bodyspring::serve_if_asked();
//!     let server = Server::private(std::env::current_exe()?);
//!     let model = Model::parse(
//!         r#"parameters.k = 1
//!            time = { step = 0.001, stop = 10 }
//!            chain = [{ name = "b", count = 1, mass = 1, k = "k", u0 = 1, right = "free" }]"#,
//!     )?;
//!
//!     let mut run = Run::start(&model, &server, &RunOptions::new().every(0.5))?;
//!     run.advance_to(2.0)?;
//!     assert_eq!(run.take_rows().numbers("t")?, [0.0, 0.5, 1.0, 1.5, 2.0]);
//!     assert!((run.look()?.numbers("u")?[0] - 2f64.cos()).abs() < 1e-6);
//!
//!     let folder = tempfile::tempdir()?;
//!     run.checkpoint(folder.path().join("run.ckpt"))?;
//!     let mut resumed = Run::resume(&model, &server, &RunOptions::new(), folder.path().join("run.ckpt"))?;
//!     assert_eq!(resumed.finish()?.numbers("rms")?, run.finish()?.numbers("rms")?);
//!
//!     let cases = model.sweep(&server, &bodyspring::SweepOptions::new(RunOptions::new()).vary("k", [1, 4]))?;
//!     assert!((cases.numbers("b1.u.last")?[1] - 20f64.cos()).abs() < 1e-4);
//!     Ok(())
//! }
//! ```
//!
//! Reports need no server: see [`Model::check`], [`Model::modes`], [`Model::settle`], [`Model::response`],
//! [`Model::pushover`], [`Model::bands`] and [`spectrum`].
#![warn(missing_docs)]

mod diagnostic;
mod model;
mod reports;
mod run;
mod server;
mod sweep;
mod table;

pub use diagnostic::{Diagnostic, Kind};
pub use model::Model;
pub use reports::{
    BandsOptions, ModesOptions, PushoverOptions, ResponseOptions, SpectrumOptions, spectra, spectrum,
};
pub use run::{Run, RunOptions};
pub use server::{Server, serve_if_asked};
pub use sweep::SweepOptions;
pub use table::Table;
