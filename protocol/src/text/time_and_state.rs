//! TIME and STATE as lines, with the rest of what a client and the server say.

use bs_diagnostic::push_number;
use tokio_util::bytes::BytesMut;
use tokio_util::codec::{Decoder, Encoder};

use super::lines::LineCodec;
use super::words::{finite, positive, quoted, spring, words};
use crate::error::LinkError;
use crate::time_and_state::{Chain, FromServer, MOST_STEPS, Reached, ToServer};

pub const LONGEST_CLIENT_LINE: usize = 16 << 20;

/// A line that is not blank, and its message or why it is refused.
pub type ClientLine = (String, Result<ToServer, String>);

/// The server's end of a text session.
pub struct SessionCodec {
    lines: LineCodec,
    /// As the latest `Started` gave it.
    columns: usize,
    /// Reused from one STATE to the next.
    line: Vec<u8>,
}

impl Default for SessionCodec {
    fn default() -> Self {
        SessionCodec { lines: LineCodec::new(LONGEST_CLIENT_LINE), columns: 0, line: Vec::new() }
    }
}

impl Decoder for SessionCodec {
    type Item = ClientLine;
    type Error = LinkError;

    fn decode(&mut self, input: &mut BytesMut) -> Result<Option<Self::Item>, LinkError> {
        while let Some(line) = self.lines.decode(input)? {
            if !line.trim_ascii().is_empty() {
                let message = parse(line.trim_ascii());
                return Ok(Some((line, message)));
            }
        }
        Ok(None)
    }
}

impl Encoder<FromServer> for SessionCodec {
    type Error = LinkError;

    fn encode(&mut self, message: FromServer, output: &mut BytesMut) -> Result<(), LinkError> {
        match message {
            FromServer::Started { columns } => self.columns = columns,
            FromServer::State { rows, .. } | FromServer::Reached(Reached { odd_row: rows, .. }) => {
                for row in rows.chunks(1 + self.columns) {
                    self.line.clear();
                    self.line.extend_from_slice(b"STATE");
                    // A line leaves out the row's `t`.
                    for &number in &row[1..] {
                        self.line.push(b' ');
                        push_number(&mut self.line, number);
                    }
                    self.line.push(b'\n');
                    output.extend_from_slice(&self.line);
                }
            }
            FromServer::Failed(error) => self.lines.encode(format!("ERROR {error}"), output)?,
            // Text has no words for the rest.
            _ => {}
        }
        Ok(())
    }
}

fn parse(line: &str) -> Result<ToServer, String> {
    let (keyword, rest) = line.split_once([' ', '\t']).unwrap_or((line, ""));
    let displacement = |word: &&str| finite(word, "a displacement");
    Ok(match (keyword.to_ascii_uppercase().as_str(), &words(rest)[..]) {
        ("SYSTEM", [first, ..]) if first.starts_with('{') => ToServer::Json(rest.to_owned()),
        ("SYSTEM", values) => ToServer::Chain(parse_chain(values)?),
        ("TIMESTEP", [step]) => ToServer::Timestep(positive(step, "the step")?),
        ("TIMESTEP", _) => return Err("TIMESTEP takes one number, as in TIMESTEP 0.02".into()),
        ("INIT", values) => ToServer::Init(values.iter().map(displacement).collect::<Result<_, _>>()?),
        ("SET", [name, value]) => ToServer::Set((*name).to_owned(), finite(value, "an input's value")?),
        ("SET", _) => return Err("SET takes an input's name and a number, as in SET push 2".into()),
        ("TIME", []) => ToServer::Advance { steps: 1, every: 1 },
        ("TIME", [steps]) => count(steps).map(|steps| ToServer::Advance { steps, every: steps.max(1) })?,
        ("TIME", [steps, every]) if count(every)? > 0 => {
            ToServer::Advance { steps: count(steps)?, every: count(every)? }
        }
        ("TIME", _) => {
            return Err("write TIME, TIME n, or TIME n k for a STATE every k steps, with k at least 1".into());
        }
        _ => {
            let keyword = quoted(keyword);
            return Err(format!(
                "unknown keyword {keyword}; a client sends SYSTEM, TIMESTEP, INIT, SET or TIME"
            ));
        }
    })
}

fn count(word: &str) -> Result<u64, String> {
    let count = word.parse().ok().filter(|&count| count <= MOST_STEPS);
    count.ok_or_else(|| {
        format!("a number of steps must be a whole number from 0 to 2^53, not {}", quoted(word))
    })
}

fn parse_chain(values: &[&str]) -> Result<Chain, String> {
    let masses: Vec<f64> =
        values.iter().skip(1).step_by(2).map(|word| positive(word, "a mass")).collect::<Result<_, _>>()?;
    let mut springs: Vec<_> = values.iter().step_by(2).map(|word| spring(word)).collect::<Result<_, _>>()?;
    if masses.is_empty() {
        let example = "SYSTEM FREE 1.0 0.1 10.0";
        return Err(format!("SYSTEM needs springs and masses in turn, as in {example}, or a model in JSON"));
    }
    springs.resize(masses.len() + 1, None);
    Ok(Chain { masses, springs })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn read(bytes: &[u8]) -> Result<ToServer, String> {
        SessionCodec::default().decode(&mut bytes.into()).unwrap().expect("a line").1
    }

    #[test]
    fn a_missing_last_spring_is_free() {
        let expected = Chain { masses: vec![1.0, 10.0], springs: vec![None, Some(0.1), None] };
        let message = read(b"\r\n system\tfree 1 0.1  1e1\r\n");
        assert!(matches!(message, Ok(ToServer::Chain(chain)) if chain == expected));
    }

    #[test]
    fn a_line_that_is_not_utf_8_is_refused_and_one_that_was_cut_short_is_dropped() {
        assert!(read(b"T\xcdME\n").is_err_and(|reason| reason.starts_with("unknown keyword")));
        assert!(SessionCodec::default().decode_eof(&mut "TIME 10".into()).is_err());
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_line_is_usable_or_refused_in_one_line(line in "(SYSTEM|time|Init|SET|TIMESTEP|\\PC{0,4})([ \t](FREE|nan|inf|-1|0|2|1e999|\\PC{0,3})){0,5}") {
            match parse(&line) {
                Ok(ToServer::Chain(chain)) => prop_assert!(chain.masses.iter().all(|&mass| mass > 0.0 && mass.is_finite())),
                Ok(ToServer::Timestep(step)) => prop_assert!(step > 0.0 && step.is_finite()),
                Ok(ToServer::Advance { every, .. }) => prop_assert!(every > 0),
                Ok(_) => {}
                Err(reason) => prop_assert_eq!(reason.lines().count(), 1),
            }
        }
    }
}
