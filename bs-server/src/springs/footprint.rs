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

/// From now on, each solve in this process claims its memory, and is refused if there is too little.
pub fn limit_solves() {
    bs_diagnostic::limit_reservations(|bytes, purpose| {
        let mut claim = Claim::default();
        if bytes >= NEGLIGIBLE {
            claim.grow(bytes).map_err(|left| solve_refusal(bytes, purpose, left))?;
        }
        Ok(Box::new(claim))
    });
}

fn solve_refusal(bytes: u64, purpose: &str, left: Memory) -> Diagnostic {
    let cause = format!("solving this model needs about {} more memory for {purpose}", size_text(bytes));
    let cure = "use fewer bodies or modes, provide more memory, or wait for any other runs to end";
    Diagnostic::new(cause, cure).detail(format_args!("the process that solves it has {}", left.describe()))
}
