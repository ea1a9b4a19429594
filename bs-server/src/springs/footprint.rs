//! The memory that a job needs, and its claim on the server's.

use bs_diagnostic::{Diagnostic, Result};
use bs_model::Need;
use bs_protocol::{Memory, size_text};

use crate::ledger::Claim;

/// Less is not worth a look at the limits, which would slow a sweep of small cases.
const NEGLIGIBLE: u64 = 256 << 10;

#[derive(Default)]
pub(super) struct Footprint {
    pub(super) need: Need,
    /// The server's share. The workers' is claimed from their hosts, as they start.
    claim: Claim,
}

impl Footprint {
    /// Adds to the need, if the server has the memory.
    pub(super) fn and(mut self, more: Need) -> Result<Footprint> {
        if more.server >= NEGLIGIBLE {
            self.claim.grow(more.server).map_err(|left| self.refusal(more, left))?;
        }
        self.need = self.need + more;
        Ok(self)
    }

    /// Claims `bytes` more in the server, for one stage of the set-up.
    pub(super) fn briefly(&self, bytes: u64) -> Result<Claim> {
        let stage = Footprint { need: self.need, claim: Claim::default() };
        Ok(stage.and(Need { server: bytes, workers: 0 })?.claim)
    }

    fn refusal(&self, more: Need, left: Memory) -> Diagnostic {
        let whole = self.need + more;
        let [server, workers] = [whole.server, whole.workers].map(size_text);
        let cause =
            format!("this model needs about {server} of memory in the server, and {workers} in its workers");
        let left = Memory { free: left.free + self.need.server, ..left };
        let cure = "lower its count, provide more memory, or wait for any other runs to end";
        Diagnostic::new(cause, cure).detail(format_args!("the server has {}", left.describe()))
    }
}
