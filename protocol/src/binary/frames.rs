//! Frames: a little-endian `u32` length, whose top bit says that the message goes on in another frame, and then
//! the bytes. An empty frame is a heartbeat, and may fall between the frames of a message.
//!
//! `LengthDelimitedCodec` would hold each message whole at both ends, with no room for a heartbeat inside it.

use std::io::{self, Write};

use serde::Serialize;
use tokio_util::bytes::{Buf, BytesMut};
use tokio_util::codec::{Decoder, Encoder};

use crate::error::LinkError;

/// The bytes that are asked of a socket at once.
pub(crate) const READ_SIZE: usize = 1 << 16;
const HEADER_SIZE: usize = 4;
const CONTINUED: u32 = 1 << 31;
/// A frame is sent once it holds this many bytes.
const FRAME_SIZE: usize = 1 << 18;
const LARGEST_FRAME: usize = 16 << 20;
/// Holds a snapshot of the largest model.
const LARGEST_MESSAGE: u64 = 16 << 30;

pub struct Frame<'a> {
    bytes: &'a [u8],
    is_continued: bool,
}

pub(crate) const HEARTBEAT: Frame = Frame { bytes: &[], is_continued: false };

impl Frame<'_> {
    pub(crate) fn header(&self) -> [u8; HEADER_SIZE] {
        (self.bytes.len() as u32 | if self.is_continued { CONTINUED } else { 0 }).to_le_bytes()
    }
}

/// The frames of an encoded message.
pub(crate) fn frames(message: &[u8]) -> impl Iterator<Item = Frame<'_>> {
    let count = message.len().div_ceil(FRAME_SIZE);
    message.chunks(FRAME_SIZE).enumerate().map(move |(n, bytes)| Frame { bytes, is_continued: n + 1 < count })
}

/// Writes frames, and reads whole messages.
#[derive(Default)]
pub struct FrameCodec {
    /// What has arrived of the next message.
    message: Vec<u8>,
    /// The bytes of the present frame that are still to come.
    remaining: usize,
    is_continued: bool,
}

impl FrameCodec {
    /// The bytes that have arrived of an unfinished message.
    pub fn partial_len(&self) -> usize {
        self.message.len()
    }

    /// Frees those bytes. What is decoded next is then only the rest of that message.
    pub fn drop_partial(&mut self) {
        self.message = Vec::new();
    }

    fn begin_frame(&mut self, header: u32) -> Result<(), LinkError> {
        let size = (header & !CONTINUED) as usize;
        if size > LARGEST_FRAME {
            return Err(LinkError::Garbled(format!("a frame of {size} bytes, past the limit of 16 MiB")));
        }
        if (self.message.len() + size) as u64 > LARGEST_MESSAGE || self.message.try_reserve(size).is_err() {
            return Err(LinkError::TooLarge);
        }
        self.remaining = size;
        self.is_continued = header & CONTINUED != 0;
        Ok(())
    }
}

impl Encoder<Frame<'_>> for FrameCodec {
    type Error = LinkError;

    fn encode(&mut self, frame: Frame, output: &mut BytesMut) -> Result<(), LinkError> {
        output.reserve(HEADER_SIZE + frame.bytes.len());
        output.extend_from_slice(&frame.header());
        output.extend_from_slice(frame.bytes);
        Ok(())
    }
}

impl Decoder for FrameCodec {
    type Item = Vec<u8>;
    type Error = LinkError;

    fn decode(&mut self, input: &mut BytesMut) -> Result<Option<Vec<u8>>, LinkError> {
        while !input.is_empty() {
            if self.remaining == 0 {
                let Ok(header) = input.try_get_u32_le() else { break };
                self.begin_frame(header)?;
                continue;
            }
            let taken = self.remaining.min(input.len());
            self.message.extend_from_slice(&input[..taken]);
            input.advance(taken);
            self.remaining -= taken;
            if self.remaining == 0 && !self.is_continued {
                return Ok(Some(std::mem::take(&mut self.message)));
            }
        }
        // This reuses the buffer from its start, so that the next read is not cut short at its end.
        input.reserve(READ_SIZE - input.len());
        Ok(None)
    }

    fn decode_eof(&mut self, input: &mut BytesMut) -> Result<Option<Vec<u8>>, LinkError> {
        match self.decode(input)? {
            None if !input.is_empty() || self.remaining > 0 || !self.message.is_empty() => {
                Err(LinkError::Cut)
            }
            message => Ok(message),
        }
    }
}

/// Encodes `message` straight into frames, so that a large one is never held whole. `send` takes each frame
/// with its header, and `buffer` is reused from call to call.
pub(crate) fn encode_in_frames(
    message: &impl Serialize,
    buffer: &mut Vec<u8>,
    send: impl FnMut(&[u8]) -> Result<(), LinkError>,
) -> Result<(), LinkError> {
    buffer.resize(HEADER_SIZE, 0);
    let mut writer = FrameWriter { buffer, send, error: None };
    match postcard::to_io(message, &mut writer) {
        Ok(_) => writer.send_frame(false),
        Err(error) => Err(writer.error.unwrap_or(LinkError::Unsendable(error))),
    }
}

struct FrameWriter<'a, F> {
    /// Room for a header, and then the frame so far.
    buffer: &'a mut Vec<u8>,
    send: F,
    /// postcard does not pass on why a write failed.
    error: Option<LinkError>,
}

impl<F: FnMut(&[u8]) -> Result<(), LinkError>> FrameWriter<'_, F> {
    fn send_frame(&mut self, is_continued: bool) -> Result<(), LinkError> {
        let (header, bytes) = self.buffer.split_at_mut(HEADER_SIZE);
        header.copy_from_slice(&Frame { bytes, is_continued }.header());
        (self.send)(self.buffer)?;
        self.buffer.truncate(HEADER_SIZE);
        Ok(())
    }
}

impl<F: FnMut(&[u8]) -> Result<(), LinkError>> Write for FrameWriter<'_, F> {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.buffer.len() >= FRAME_SIZE
            && let Err(error) = self.send_frame(true)
        {
            self.error = Some(error);
            return Err(io::ErrorKind::Other.into());
        }
        let taken = &bytes[..bytes.len().min(FRAME_SIZE)];
        self.buffer.extend_from_slice(taken);
        Ok(taken.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Reads `bytes` in pieces of this size, and then the end of the input.
    fn read(bytes: &[u8], piece_size: usize) -> (Vec<Vec<u8>>, Result<(), LinkError>) {
        let mut codec = FrameCodec::default();
        let mut input = BytesMut::new();
        let mut messages = Vec::new();
        let outcome = bytes.chunks(piece_size).try_for_each(|piece| {
            input.extend_from_slice(piece);
            while let Some(message) = codec.decode(&mut input)? {
                messages.push(message);
            }
            Ok(())
        });
        (messages, outcome.and_then(|()| codec.decode_eof(&mut input).map(drop)))
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn messages_survive_any_division_and_a_cut_is_noticed(
            messages in prop::collection::vec(prop::collection::vec(any::<u8>(), 1..50), 1..5),
            frame_size in 1..20usize,
            piece_size in 1..30usize,
        ) {
            let mut sent = BytesMut::new();
            for message in &messages {
                for (n, bytes) in message.chunks(frame_size).enumerate() {
                    for frame in [HEARTBEAT, Frame { bytes, is_continued: (n + 1) * frame_size < message.len() }] {
                        FrameCodec::default().encode(frame, &mut sent)?;
                    }
                }
            }
            let (got, end) = read(&sent, piece_size);
            prop_assert!(got == messages && end.is_ok());
            let (got, end) = read(&sent[..sent.len() - 1], piece_size);
            prop_assert!(got == messages[..messages.len() - 1] && matches!(end, Err(LinkError::Cut)));
        }

        #[test]
        fn noise_yields_no_more_than_it_holds(bytes in prop::collection::vec(prop_oneof![Just(0u8), 0..9u8, any::<u8>()], 0..200)) {
            prop_assert!(read(&bytes, 7).0.concat().len() <= bytes.len());
        }
    }

    #[test]
    fn a_long_message_reads_back_from_both_writers() {
        let message = "0123456789".repeat(FRAME_SIZE / 3);
        let encoded = crate::encode(&message);
        let mut sent = BytesMut::new();
        frames(&encoded).try_for_each(|frame| FrameCodec::default().encode(frame, &mut sent)).unwrap();
        let send = |frame: &[u8]| {
            sent.extend_from_slice(frame);
            Ok(())
        };
        encode_in_frames(&message, &mut Vec::new(), send).unwrap();
        assert!(read(&sent, READ_SIZE).0 == [&encoded[..]; 2]);
    }

    #[test]
    fn an_oversized_frame_is_refused_by_its_header() {
        let error = read(&(LARGEST_FRAME as u32 + 1).to_le_bytes(), 4).1.unwrap_err();
        assert!(error.to_string().contains("16 MiB"));
    }
}
