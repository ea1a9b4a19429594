//! Numbers, names and suggestions as messages spell them.

const LONGEST_QUOTE: usize = 120;

pub(crate) fn number(value: f64) -> String {
    if value == 0.0 || (1e-5..1e15).contains(&value.abs()) {
        format!("{}", value + 0.0)
    } else {
        format!("{value:e}")
    }
}

/// The nearest number that has this many significant digits.
pub fn rounded(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value)
}

/// A positive limit cut to `digits` significant digits, so that whatever is below the result is within it.
pub(crate) fn rounded_down(limit: f64, digits: usize) -> f64 {
    let nearest = rounded(limit, digits);
    if nearest <= limit * (1.0 + 1e-9) {
        return nearest;
    }
    rounded(nearest - libm::exp10(libm::log10(limit).floor() + 1.0 - digits as f64), digits)
}

/// A user's text in quotes, cut short and with no control characters.
pub(crate) fn quoted(text: &str) -> String {
    let mut shown = String::new();
    for character in text.chars().take(LONGEST_QUOTE) {
        if character.is_control() {
            shown.extend(character.escape_debug());
        } else {
            shown.push(character);
        }
    }
    let more = if text.chars().nth(LONGEST_QUOTE).is_some() { "..." } else { "" };
    format!("\"{shown}{more}\"")
}

/// Suggests the candidate that `word` most likely misspells, or else gives `otherwise`.
pub fn suggest<S: AsRef<str>>(
    word: &str,
    candidates: impl IntoIterator<Item = S>,
    otherwise: impl FnOnce() -> String,
) -> String {
    let word: String = word.to_lowercase().chars().take(LONGEST_QUOTE).collect();
    let tolerance = (word.chars().count() + 1) / 3;
    let scored = candidates
        .into_iter()
        .filter(|other| other.as_ref().len() <= 4 * LONGEST_QUOTE)
        .map(|other| (strsim::osa_distance(&word, &other.as_ref().to_lowercase()), other));
    match scored.min_by_key(|(distance, _)| *distance) {
        Some((distance, nearest)) if distance <= tolerance => {
            format!("did you mean {}?", quoted(nearest.as_ref()))
        }
        _ => otherwise(),
    }
}

/// The first few of `words`, between commas.
pub fn listed<S: AsRef<str>>(words: impl IntoIterator<Item = S>) -> String {
    let mut words = words.into_iter();
    let shown: Vec<String> = words.by_ref().take(32).map(|word| word.as_ref().into()).collect();
    shown.join(", ") + if words.next().is_some() { ", ..." } else { "" }
}

/// The 64-bit FNV-1a hash, which is the same on every machine and in every release.
pub(crate) fn digest(bytes: impl IntoIterator<Item = u8>) -> u64 {
    bytes
        .into_iter()
        .fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_limit_is_never_rounded_up() {
        assert_eq!(rounded_down(0.066_666, 3), 0.0666);
        assert_eq!(rounded_down(0.099_99, 3), 0.0999);
        assert_eq!(rounded_down(0.019_999_999_999_999_997, 3), 0.02);
    }
}
