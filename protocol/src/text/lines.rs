//! Lines of bounded length.

use std::fmt::Display;
use std::marker::PhantomData;

use tokio_util::bytes::BytesMut;
use tokio_util::codec::{AnyDelimiterCodec, Decoder, Encoder};

use crate::error::LinkError;

/// Reads each line as a `Line`. Unlike `LinesCodec`, it takes bytes that are not UTF-8, and it drops a last line
/// that was cut short: half of a number is another number.
pub struct LineCodec<Line = String>(AnyDelimiterCodec, PhantomData<Line>);

impl<Line> LineCodec<Line> {
    pub fn new(longest: usize) -> Self {
        LineCodec(AnyDelimiterCodec::new_with_max_length(vec![b'\n'], vec![b'\n'], longest), PhantomData)
    }
}

impl<Line: From<String>> Decoder for LineCodec<Line> {
    type Item = Line;
    type Error = LinkError;

    fn decode(&mut self, input: &mut BytesMut) -> Result<Option<Line>, LinkError> {
        let line = self.0.decode(input).map_err(|_| {
            LinkError::Garbled(format!("a line longer than the limit of {} bytes", self.0.max_length()))
        })?;
        Ok(line.map(|line| String::from_utf8_lossy(&line).trim_end_matches('\r').to_owned().into()))
    }

    fn decode_eof(&mut self, input: &mut BytesMut) -> Result<Option<Line>, LinkError> {
        match self.decode(input)? {
            None if !input.is_empty() => Err(LinkError::Cut),
            line => Ok(line),
        }
    }
}

impl<Line, Message: Display> Encoder<Message> for LineCodec<Line> {
    type Error = LinkError;

    fn encode(&mut self, message: Message, output: &mut BytesMut) -> Result<(), LinkError> {
        output.extend_from_slice((one_line(&message.to_string()) + "\n").as_bytes());
        Ok(())
    }
}

/// A message of several lines becomes one.
pub fn one_line(message: &str) -> String {
    let parts: Vec<&str> =
        message.split(['\n', '\r']).map(str::trim).filter(|part| !part.is_empty()).collect();
    parts.join("; ")
}
