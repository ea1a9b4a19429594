//! The words of a line, and the numbers among them. Each error is one line for the peer.

use bs_diagnostic::number_text;

pub(crate) fn words(line: &str) -> Vec<&str> {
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

/// Always with a point or an exponent: in Tcl, whole numbers would divide as integers.
pub fn real_text(value: f64) -> String {
    let text = number_text(value);
    if text.contains(['.', 'e']) { text } else { text + ".0" }
}
