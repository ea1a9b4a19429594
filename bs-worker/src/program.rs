//! How an application's executable becomes a worker.

use crate::catalog::{Catalog, TaskRunner};
use crate::work::{Part, Task};
use crate::{cli, os};

/// The parts and tasks that an executable can serve.
pub struct Program {
    catalog: Catalog,
}

impl Program {
    /// `name` is one word, and the same as its cluster's: a server admits only hosts of its own program.
    pub fn new(name: &'static str) -> Self {
        Program { catalog: Catalog::new(name) }
    }

    #[must_use]
    pub fn part<P: Part>(mut self) -> Self {
        self.catalog.add::<P>();
        self
    }

    #[must_use]
    pub fn task<T: Task>(self) -> Self {
        self.part::<TaskRunner<T>>()
    }

    /// If this process was started as a worker, or with `--join ADDR` first as a host, serves and exits.
    /// Otherwise returns at once.
    pub fn serve_if_asked(self) {
        if let Some(outcome) = cli::serve_if_asked(&self.catalog) {
            std::process::exit(os::report(outcome).into());
        }
    }
}
