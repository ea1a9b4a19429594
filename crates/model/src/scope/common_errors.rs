//! Text that is no expression, where it is plain what was meant.

use bs_diagnostic::Diagnostic;

use crate::words::{number, quoted, rounded};

/// What follows the dot in a column's name, less any axis.
const STATES: [&str; 7] = ["u", "v", "a", "a_abs", "force", "stretch", "broken"];

/// Words that other programs take as a setting. A model that has no parameter of that name means them so.
const SETTINGS: [&str; 8] = ["all", "auto", "both", "default", "every", "first", "lowest", "none"];
const SWITCHES: [&str; 4] = ["yes", "no", "on", "off"];

/// A better refusal than the parser's, if there is one.
pub(super) fn recognise(key: &str, text: &str, is_signal: bool, is_tension: bool) -> Option<Diagnostic> {
    let text = text.trim();
    if let Some(percent) = text.strip_suffix('%').and_then(|digits| digits.trim().parse::<f64>().ok()) {
        let cure = format!("write {} for {text}", number(rounded(percent / 100.0, 12)));
        return Some(Diagnostic::new(format!("{key} cannot be a percentage"), cure));
    }
    if let Some(cure) = cure_for_a_word(key, text) {
        return Some(Diagnostic::new(format!("{key} cannot be the word {}", quoted(text)), cure));
    }
    let outside_brackets = text
        .split('[')
        .enumerate()
        .filter_map(|(n, piece)| if n == 0 { Some(piece) } else { Some(piece.split_once(']')?.1) });
    if is_tension {
        let state = outside_brackets.filter_map(state_in).next()?;
        let cure = format!("write [{state}]; a tension can read a body's displacement or velocity");
        return Some(Diagnostic::new(format!("{key} uses {} without square brackets", quoted(state)), cure));
    }
    if let Some(state) = state_in(text) {
        return Some(Diagnostic::new(
            format!("{key} cannot use {}, or any other state of a body or a spring", quoted(state)),
            "for a force that depends on the motion, add a spring with law = \"expression\" and a tension in d, rate and [BODY.v]",
        ));
    }
    (is_signal && is_file_name(text)).then(|| {
        let cure = format!("to read a record, write {key} = {{ file = {} }}", quoted(text));
        Diagnostic::new(format!("{key} is a file's name, where an expression in t is expected"), cure)
    })
}

fn cure_for_a_word(key: &str, text: &str) -> Option<&'static str> {
    let among = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    match key {
        _ if among(&SWITCHES) => Some("write true or false for a switch, and otherwise a number"),
        _ if !among(&SETTINGS) => None,
        "modes" => Some(
            "Rayleigh damping has the ratio in two modes, less between them and more outside: \
             give the lowest and the highest that matter, as in modes = [1, 3]",
        ),
        _ => Some("write a value, or leave it out if it has a default"),
    }
}

/// The first word that looks like the name of a column.
pub(crate) fn state_in(text: &str) -> Option<&str> {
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
