//! The text protocol: lines of words, with keywords in any case.

use bs_diagnostic::{number_text, push_number};

pub const LONGEST_CLIENT_LINE: usize = 16 << 20;
pub const LONGEST_WORKER_LINE: usize = 4 << 10;
const MOST_STEPS: u64 = 1 << 53;

/// A chain as the original program has it.
#[derive(Clone, Debug, PartialEq)]
pub struct Chain {
    pub masses: Vec<f64>,
    /// One more than the masses; None is `FREE`.
    pub springs: Vec<Option<f64>>,
}

impl Chain {
    pub const FRICTION: f64 = 0.1;
}

#[derive(Debug, PartialEq)]
pub enum ClientLine {
    Chain(Chain),
    Json(String),
    Timestep(f64),
    Init(Vec<f64>),
    Time { steps: u64, every: u64 },
}

pub fn words(line: &str) -> Vec<&str> {
    line.split_ascii_whitespace().collect()
}

/// A peer's word in a message: short, and with nothing that a terminal would obey.
pub fn quoted(word: &str) -> String {
    let short: String = word.chars().take(40).collect();
    format!("{short:?}{}", if short.len() < word.len() { "..." } else { "" })
}

pub fn finite(word: &str, what: &str) -> Result<f64, String> {
    word.parse()
        .ok()
        .filter(|number: &f64| number.is_finite())
        .ok_or_else(|| format!("{what} must be a finite number, not {}", quoted(word)))
}

pub fn positive(word: &str, what: &str) -> Result<f64, String> {
    finite(word, what).and_then(|number| {
        if number > 0.0 { Ok(number) } else { Err(format!("{what} must be above 0, not {}", quoted(word))) }
    })
}

/// `FREE`, and the empty argument of a worker, are no spring.
pub fn spring(word: &str) -> Result<Option<f64>, String> {
    if word.is_empty() || word.eq_ignore_ascii_case("FREE") {
        Ok(None)
    } else {
        finite(word, "a spring that is not FREE").map(Some)
    }
}

impl ClientLine {
    /// A blank line is None.
    pub fn parse(line: &str) -> Result<Option<ClientLine>, String> {
        let line = line.trim_ascii();
        let (keyword, rest) = line.split_once([' ', '\t']).unwrap_or((line, ""));
        let count = |word: &str| {
            let count = word.parse().ok().filter(|&count| count <= MOST_STEPS);
            count.ok_or_else(|| {
                format!("a number of steps must be a whole number from 0 to 2^53, not {}", quoted(word))
            })
        };
        Ok(Some(match (keyword.to_ascii_uppercase().as_str(), &words(rest)[..]) {
            ("", _) => return Ok(None),
            ("SYSTEM", [first, ..]) if first.starts_with('{') => ClientLine::Json(rest.to_owned()),
            ("SYSTEM", values) => ClientLine::Chain(parse_chain(values)?),
            ("TIMESTEP", [step]) => ClientLine::Timestep(positive(step, "the step")?),
            ("TIMESTEP", _) => return Err("TIMESTEP takes one number, as in TIMESTEP 0.02".into()),
            ("INIT", values) => ClientLine::Init(
                values.iter().map(|word| finite(word, "a displacement")).collect::<Result<_, _>>()?,
            ),
            ("TIME", []) => ClientLine::Time { steps: 1, every: 1 },
            ("TIME", [steps]) => count(steps).map(|steps| ClientLine::Time { steps, every: steps.max(1) })?,
            ("TIME", [steps, every]) if count(every)? > 0 => {
                ClientLine::Time { steps: count(steps)?, every: count(every)? }
            }
            ("TIME", _) => {
                return Err(
                    "write TIME, TIME n, or TIME n k for a STATE every k steps, with k at least 1".into()
                );
            }
            _ => {
                return Err(format!(
                    "unknown keyword {}; a client sends SYSTEM, TIMESTEP, INIT or TIME",
                    quoted(keyword)
                ));
            }
        }))
    }
}

fn parse_chain(values: &[&str]) -> Result<Chain, String> {
    let masses: Vec<f64> =
        values.iter().skip(1).step_by(2).map(|word| positive(word, "a mass")).collect::<Result<_, _>>()?;
    let mut springs: Vec<_> = values.iter().step_by(2).map(|word| spring(word)).collect::<Result<_, _>>()?;
    if masses.is_empty() {
        return Err(
            "SYSTEM needs springs and masses in turn, as in SYSTEM FREE 1.0 0.1 10.0, or a model in JSON"
                .into(),
        );
    }
    springs.resize(masses.len() + 1, None);
    Ok(Chain { masses, springs })
}

/// `keyword`, the numbers, and the line's end.
pub fn push_line(text: &mut Vec<u8>, keyword: &str, numbers: &[f64]) {
    text.extend_from_slice(keyword.as_bytes());
    for &number in numbers {
        text.push(b' ');
        push_number(text, number);
    }
    text.push(b'\n');
}

/// A message of several lines becomes one.
pub fn one_line(message: &str) -> String {
    let parts: Vec<&str> =
        message.split(['\n', '\r']).map(str::trim).filter(|part| !part.is_empty()).collect();
    parts.join("; ")
}

pub fn error_line(message: &str) -> String {
    format!("ERROR {}\n", one_line(message))
}

/// Always with a point or an exponent: in Tcl, whole numbers would divide as integers.
pub fn real_text(value: f64) -> String {
    let text = number_text(value);
    if text.contains(['.', 'e']) { text } else { text + ".0" }
}

/// `[dt, left, right]`
pub fn next_line(numbers: [f64; 3]) -> String {
    format!("NEXT {}\n", numbers.map(real_text).join(" "))
}

pub fn parse_next(line: &str) -> Result<[f64; 3], String> {
    match words(line)[..] {
        [keyword, dt, left, right] if keyword.eq_ignore_ascii_case("NEXT") => {
            Ok([finite(dt, "dt")?, finite(left, "left")?, finite(right, "right")?])
        }
        _ => Err(format!("expected NEXT dt left right, not {}", quoted(line))),
    }
}

/// The position and velocity of worker `id`. They need not be finite: that is the run's to report.
pub fn parse_new_state(line: &str, id: usize) -> Result<[f64; 2], String> {
    if let [keyword, number, position, velocity] = words(line)[..]
        && keyword.eq_ignore_ascii_case("NEWSTATE")
        && number.parse() == Ok(id)
        && let (Ok(position), Ok(velocity)) = (position.parse(), velocity.parse())
    {
        return Ok([position, velocity]);
    }
    Err(format!("expected NEWSTATE {id} position velocity, not {}", quoted(line)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_missing_last_spring_is_free() {
        let chain = Chain { masses: vec![1.0, 10.0], springs: vec![None, Some(0.1), None] };
        assert_eq!(ClientLine::parse(" system\tfree 1 0.1  1e1\r"), Ok(Some(ClientLine::Chain(chain))));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn numbers_cross_a_line_exactly(a in prop::num::f64::NORMAL | prop::num::f64::SUBNORMAL, b in -99..99i8) {
            let numbers = [a, f64::from(b), 0.0];
            prop_assert_eq!(parse_next(&next_line(numbers)), Ok(numbers));
            let mut line = Vec::new();
            push_line(&mut line, "init", &numbers);
            prop_assert_eq!(ClientLine::parse(str::from_utf8(&line).unwrap()), Ok(Some(ClientLine::Init(numbers.to_vec()))));
        }

        #[test]
        fn any_line_is_usable_or_refused_in_one_line(line in "(SYSTEM|time|Init|TIMESTEP|\\PC{0,4})([ \t](FREE|nan|inf|-1|0|2|1e999|\\PC{0,3})){0,5}") {
            match ClientLine::parse(&line) {
                Ok(Some(ClientLine::Chain(chain))) => prop_assert!(chain.masses.iter().all(|&mass| mass > 0.0 && mass.is_finite())),
                Ok(Some(ClientLine::Timestep(step))) => prop_assert!(step > 0.0 && step.is_finite()),
                Ok(Some(ClientLine::Time { every, .. })) => prop_assert!(every > 0),
                Ok(_) => {}
                Err(message) => prop_assert_eq!(error_line(&message).lines().count(), 1),
            }
        }
    }
}
