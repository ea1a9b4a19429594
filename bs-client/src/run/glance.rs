//! Looks that are cheap enough for a live picture.

use bs_diagnostic::Result;
use bs_protocol::{FromServer, Glance, ToServer};

use super::Run;
use crate::connection::out_of_turn;
use crate::sink::Sink;

impl Run {
    /// Of a run that stands still.
    pub(crate) fn glance(&mut self, bodies: Vec<usize>, sink: &mut dyn Sink) -> Result<Glance> {
        self.connection.send(&ToServer::Glance { bodies })?;
        loop {
            sink.poll()?;
            match self.connection.poll(sink)? {
                // The sink's own request came first.
                Some(FromServer::Glance(_)) if self.awaits_glance => self.awaits_glance = false,
                Some(FromServer::Glance(glance)) => return Ok(glance),
                Some(_) => return Err(out_of_turn()),
                None => {}
            }
        }
    }

    /// During `advance`, passes on the sink's wish for one.
    pub(super) fn offer_glance(&mut self, sink: &mut dyn Sink) -> Result<()> {
        if self.reached.is_none()
            && !self.awaits_glance
            && let Some(bodies) = sink.wants_glance()
        {
            self.awaits_glance = true;
            self.connection.send(&ToServer::Glance { bodies })?;
        }
        Ok(())
    }
}
