//! A run's id and its line in `status`, from the start of its set-up, and the means to cancel it.

use std::sync::Arc;

use bs_diagnostic::{Diagnostic, Result};
use tokio_util::sync::CancellationToken;

use crate::registry::Shared;

/// Dropping it takes the run off the list.
pub(crate) struct Ticket {
    pub(crate) shared: Arc<Shared>,
    pub(crate) id: u64,
    pub(crate) cancellation: CancellationToken,
}

impl Ticket {
    pub(crate) fn new(shared: &Arc<Shared>, cancellation: CancellationToken) -> Ticket {
        let id = shared.registry().add_ticket(cancellation.clone());
        Ticket { shared: shared.clone(), id, cancellation }
    }

    pub(crate) async fn unless_cancelled<T>(&self, wait: impl Future<Output = Result<T>>) -> Result<T> {
        self.cancellation.run_until_cancelled(wait).await.unwrap_or_else(|| Err(cancelled()))
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let mut registry = self.shared.registry();
        registry.runs.remove(&self.id);
        registry.tickets.remove(&self.id);
    }
}

/// The long loops in `work` give up once it is cancelled, and whatever it then returns is discarded.
pub(crate) fn cancellable<T>(
    cancellation: &CancellationToken,
    work: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let watched = cancellation.clone();
    let outcome = bs_diagnostic::cancellable(move || watched.is_cancelled(), work);
    if cancellation.is_cancelled() { Err(cancelled()) } else { outcome }
}

pub(crate) fn cancelled() -> Diagnostic {
    Diagnostic::failure("the run was cancelled on the server", "")
}
