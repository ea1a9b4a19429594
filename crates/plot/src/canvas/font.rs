//! The embedded typeface, and making text fit.

use std::sync::LazyLock;

use ab_glyph::{Font, FontRef, GlyphId};

pub(super) static FACE: LazyLock<FontRef<'static>> =
    LazyLock::new(|| FontRef::try_from_slice(dejavu::sans::regular()).expect("the embedded font is valid"));

pub(super) const UNITS_PER_EM: f64 = 2048.0;
/// As a share of the font size.
pub(super) const DIGIT_HEIGHT: f64 = 0.73;
/// No page has room for more, and characters without width must not make fitting slow.
const MOST_CHARACTERS: usize = 600;

/// One line, without the characters that XML forbids.
pub(super) fn printable(text: &str) -> String {
    let shown = |character: char| match character {
        _ if character.is_control() && character.is_whitespace() => ' ',
        _ if character.is_control() || matches!(character, '\u{fffe}' | '\u{ffff}') => '\u{fffd}',
        _ => character,
    };
    text.chars().map(shown).collect()
}

/// Each glyph with its start and end along the line, for a font size of 1.
pub(super) fn glyphs(text: &str) -> impl Iterator<Item = (GlyphId, f64, f64)> {
    text.chars().scan((GlyphId(0), 0.0), |(previous, pen), character| {
        let glyph = FACE.glyph_id(character);
        let start = *pen + f64::from(FACE.kern_unscaled(*previous, glyph)) / UNITS_PER_EM;
        // An SVG viewer finds a missing glyph in another font, where it is most often square.
        let advance =
            if glyph.0 == 0 { 1.0 } else { f64::from(FACE.h_advance_unscaled(glyph)) / UNITS_PER_EM };
        (*previous, *pen) = (glyph, start + advance);
        Some((glyph, start, *pen))
    })
}

pub fn width(text: &str, size: f64) -> f64 {
    glyphs(text).last().map_or(0.0, |(_, _, end)| end * size)
}

pub fn widest<T: AsRef<str>>(texts: impl IntoIterator<Item = T>, size: f64) -> f64 {
    texts.into_iter().map(|text| width(text.as_ref(), size)).fold(0.0, f64::max)
}

fn count_fitting(characters: impl Iterator<Item = char>, size: f64, room: f64) -> usize {
    let text: String = characters.take(MOST_CHARACTERS).collect();
    glyphs(&text).take_while(|(_, _, end)| end * size <= room + 1e-6).count()
}

/// Cuts the middle out of a text that is too wide, since names differ most at their ends.
pub fn fit(text: &str, size: f64, room: f64) -> String {
    let characters: Vec<char> = printable(text).chars().collect();
    if count_fitting(characters.iter().copied(), size, room) == characters.len() {
        return characters.into_iter().collect();
    }
    let half = (room - width("…", size)) / 2.0;
    let head = count_fitting(characters.iter().copied(), size, half);
    let tail = count_fitting(characters[head..].iter().rev().copied(), size, half);
    characters[..head].iter().chain(&['…']).chain(&characters[characters.len() - tail..]).collect()
}

/// Cuts the end off instead.
pub fn fit_start(text: &str, size: f64, room: f64) -> String {
    let text = printable(text);
    let fitting = |room| count_fitting(text.chars(), size, room);
    let whole = fitting(room) == text.chars().count();
    let kept = text.chars().take(fitting(if whole { room } else { room - width("…", size) }));
    kept.chain((!whole).then_some('…')).collect()
}

/// Breaks at spaces where it can, and shortens the last line that is allowed.
pub fn wrap(text: &str, size: f64, room: f64, most_lines: usize) -> Vec<String> {
    let text = printable(text);
    let (mut lines, mut rest) = (Vec::new(), text.trim());
    while lines.len() + 1 < most_lines {
        let Some((end, next)) = rest.char_indices().nth(count_fitting(rest.chars(), size, room)) else {
            break;
        };
        let end = if next == ' ' { end } else { rest[..end].rfind(' ').unwrap_or(end) };
        lines.push(rest[..end].to_owned());
        rest = rest[end..].trim_start();
    }
    lines.extend((!rest.is_empty()).then(|| fit(rest, size, room)));
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shortened_name_fits_and_keeps_both_ends() {
        let name = format!("first {} last.u", "wide ".repeat(500));
        let short = fit(&name, 12.0, 150.0);
        assert!(width(&short, 12.0) <= 151.0);
        assert!(short.starts_with("first") && short.ends_with("last.u") && short.contains('…'));
        assert_eq!(fit("b1.u", 12.0, 150.0), "b1.u");
    }

    #[test]
    fn wrapping_breaks_between_words() {
        let room = width("one two thr", 12.0);
        assert_eq!(wrap("one two three\nfour", 12.0, room, 3), ["one two", "three four"]);
        assert!(wrap(" ", 12.0, room, 3).is_empty());
    }
}
