//! NEXT and NEWSTATE as lines, for a worker that holds one body of a chain.

use std::fmt;

use bs_diagnostic::number_text;

use super::words::{real_text, words};

pub const LONGEST_WORKER_LINE: usize = 4 << 10;

/// Both ends read and write these with a `LineCodec<BodyLine>`.
#[derive(Clone, Debug, PartialEq)]
pub enum BodyLine {
    /// Take a step, between neighbours at these positions.
    Next { dt: f64, left: f64, right: f64 },
    /// The numbers need not be finite: that is for the run to report.
    NewState { id: usize, position: f64, velocity: f64 },
    /// Any line that is neither.
    Other(String),
}

impl From<String> for BodyLine {
    fn from(line: String) -> Self {
        parse(&line).unwrap_or(BodyLine::Other(line))
    }
}

fn parse(line: &str) -> Option<BodyLine> {
    let [keyword, first, second, third] = words(line)[..] else { return None };
    let (second, third) = (second.parse().ok()?, third.parse().ok()?);
    match keyword.to_ascii_uppercase().as_str() {
        "NEXT" => Some(BodyLine::Next { dt: first.parse().ok()?, left: second, right: third }),
        "NEWSTATE" => Some(BodyLine::NewState { id: first.parse().ok()?, position: second, velocity: third }),
        _ => None,
    }
}

impl fmt::Display for BodyLine {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            BodyLine::Next { dt, left, right } => {
                write!(f, "NEXT {}", [dt, left, right].map(real_text).join(" "))
            }
            BodyLine::NewState { id, position, velocity } => {
                write!(f, "NEWSTATE {id} {} {}", number_text(position), number_text(velocity))
            }
            BodyLine::Other(ref line) => f.write_str(line),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::num::f64::{NORMAL, SUBNORMAL};
    use proptest::prelude::*;

    use super::BodyLine::{self, NewState, Next};

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn numbers_cross_a_line_exactly(real in NORMAL | SUBNORMAL, whole in (-99..99i8).prop_map(f64::from)) {
            for line in [Next { dt: real, left: whole, right: 0.0 }, NewState { id: 3, position: real, velocity: whole }] {
                prop_assert_eq!(BodyLine::from(line.to_string()), line);
            }
        }
    }
}
