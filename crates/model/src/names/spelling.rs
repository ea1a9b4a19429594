//! What a name may be, and what a pattern matches.

use bs_diagnostic::{Diagnostic, Result};

use crate::words::quoted;

const MOST_BYTES: usize = 256;

pub(crate) fn check_name(name: &str) -> Result<()> {
    let spelt_well = name.chars().all(|c| c.is_alphanumeric() || is_mark(c) || c == '_' || c == ' ');
    if name.is_empty() || name.len() > MOST_BYTES || name.trim() != name || !spelt_well {
        let cure = format!("use letters, digits, _ and inner spaces, up to {MOST_BYTES} bytes");
        return Err(Diagnostic::new(format!("{} cannot be a name", quoted(name)), cure));
    }
    if name == "ground" || name == "energy" || is_mode(name) {
        let cure = "choose a name other than ground, energy and mode1, mode2, ...";
        return Err(Diagnostic::new(format!("the name {} is reserved", quoted(name)), cure));
    }
    Ok(())
}

pub(crate) fn is_mode(name: &str) -> bool {
    name.strip_prefix("mode")
        .is_some_and(|digits| !digits.is_empty() && digits.bytes().all(|b| b.is_ascii_digit()))
}

/// Accents and signs that some scripts write as characters of their own, and that do not count as letters.
fn is_mark(character: char) -> bool {
    matches!(u32::from(character), 0x300..=0x36f | 0x900..=0x109f | 0x1780..=0x17d3 | 0x200c | 0x200d | 0x3099 | 0x309a)
}

/// Whether `name` fits `pattern`, in which `*` stands for any text.
pub fn matches(pattern: &str, name: &str) -> bool {
    let Some((head, starred)) = pattern.split_once('*') else { return pattern == name };
    let (middle, tail) = starred.rsplit_once('*').unwrap_or(("", starred));
    let inner = name.strip_prefix(head).and_then(|rest| rest.strip_suffix(tail));
    inner
        .and_then(|inner| middle.split('*').try_fold(inner, |rest, piece| Some(rest.split_once(piece)?.1)))
        .is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_matches_any_part_of_a_name() {
        for (pattern, name) in
            [("*", "b1"), ("b*", "b"), ("g*_1", "g12_1"), ("*1*2*", "g1_2"), ("a**b", "ab")]
        {
            assert!(matches(pattern, name), "{pattern} {name}");
        }
        for (pattern, name) in [("b", "b1"), ("g*_1", "g1_11"), ("ab*ba", "aba"), ("*2*1*", "g1_2")] {
            assert!(!matches(pattern, name), "{pattern} {name}");
        }
    }

    #[test]
    fn names_may_be_in_any_script() {
        for name in ["roof mass", "Höhe", "Ho\u{308}he", "质量_1", "द्रव्यमान", "7", "model"]
        {
            assert_eq!(check_name(name), Ok(()), "{name}");
        }
        for name in ["", " a", "a.b", "a-b", "a,b", "a\n", "b*", "ground", "mode12"] {
            assert!(check_name(name).is_err(), "{name}");
        }
    }
}
