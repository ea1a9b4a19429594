//! Text that is no expression, where it is plain what was meant.

use bs_diagnostic::Diagnostic;

use crate::words::{number, quoted, rounded};

/// What follows the dot in a column's name, less any axis.
const STATES: [&str; 6] = ["u", "v", "a", "a_abs", "force", "stretch"];

/// A better refusal than the parser's, if there is one.
pub(super) fn recognise(key: &str, text: &str, is_signal: bool) -> Option<Diagnostic> {
    let text = text.trim();
    if let Some(percent) = text.strip_suffix('%').and_then(|digits| digits.trim().parse::<f64>().ok()) {
        let cure = format!("write {} for {text}", number(rounded(percent / 100.0, 12)));
        return Some(Diagnostic::new(format!("{key} cannot be a percentage"), cure));
    }
    if let Some(state) = state_in(text) {
        return Some(Diagnostic::new(
            format!("{key} cannot use {}, or any other state of a body or a spring", quoted(state)),
            "for a force that depends on the motion, add a spring with law = \"expression\" and a tension in d and rate",
        ));
    }
    (is_signal && is_file_name(text)).then(|| {
        let cure = format!("to read a record, write {key} = {{ file = {} }}", quoted(text));
        Diagnostic::new(format!("{key} is a file's name, where an expression in t is expected"), cure)
    })
}

fn state_in(text: &str) -> Option<&str> {
    text.split(|character: char| !character.is_alphanumeric() && !"._".contains(character)).find(|word| {
        word.split_once('.').is_some_and(|(name, state)| {
            name.starts_with(char::is_alphabetic) && STATES.contains(&state.trim_end_matches(['x', 'y', 'z']))
        })
    })
}

fn is_file_name(text: &str) -> bool {
    text.rsplit_once('.').is_some_and(|(stem, extension)| {
        !stem.contains(['*', '^', '+'])
            && (2..=4).contains(&extension.len())
            && extension.starts_with(|first: char| first.is_ascii_alphabetic())
            && extension.chars().all(|character| character.is_ascii_alphanumeric())
    })
}
