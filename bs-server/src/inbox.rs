//! A client's messages until they are read, bounded in bytes by the server's memory.

use bs_diagnostic::{Diagnostic, Result};
use bs_protocol::{FrameCodec, LinkError, Memory, size_text};
use tokio_util::bytes::BytesMut;
use tokio_util::codec::Decoder;

use crate::ledger::Claim;

/// A message up to this size needs no claim, since their number is bounded too.
const SMALL: u64 = 4096;
/// A message's buffer may be twice its size, and what is decoded from it is a further copy.
const COPIES: u64 = 3;

pub(crate) struct Received {
    pub(crate) bytes: Vec<u8>,
    /// Keep it until the bytes are decoded.
    pub(crate) _claim: Claim,
}

/// A message for which there is no memory is read to its end and dropped, so that its refusal can give its size.
#[derive(Default)]
pub(crate) struct Inbox {
    frames: FrameCodec,
    arriving: Arriving,
}

#[derive(Default)]
struct Arriving {
    claim: Claim,
    /// How long the claim lets the message grow.
    allowed: u64,
    dropped: u64,
    shortage: Option<Memory>,
}

impl Decoder for Inbox {
    type Item = Result<Received>;
    type Error = LinkError;

    fn decode(&mut self, input: &mut BytesMut) -> Result<Option<Self::Item>, LinkError> {
        let complete = self.frames.decode(input)?;
        let Arriving { claim, allowed, dropped, shortage } = &mut self.arriving;
        let held = complete.as_ref().map_or(self.frames.partial_len(), Vec::len) as u64;
        if shortage.is_none() && held > SMALL.max(*allowed) {
            let more = held + held / 8 - *allowed;
            *shortage = claim
                .grow(COPIES * more)
                .err()
                .map(|left| Memory { free: left.free + COPIES * *allowed, ..left });
            *allowed += more;
        }
        if shortage.is_some() {
            *dropped += held;
            *claim = Claim::default();
            self.frames.drop_partial();
        }
        Ok(complete.map(|bytes| match std::mem::take(&mut self.arriving) {
            Arriving { shortage: Some(left), dropped, .. } => Err(too_large(dropped, left)),
            Arriving { claim, .. } => Ok(Received { bytes, _claim: claim }),
        }))
    }
}

fn too_large(bytes: u64, left: Memory) -> Diagnostic {
    let (needed, left) = (size_text(COPIES * bytes), left.describe());
    let cause = format!(
        "to receive this model and its files takes about {needed} of memory, and the server has {left}"
    );
    Diagnostic::new(cause, "use smaller files, or provide more memory")
}
