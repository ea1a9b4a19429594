//! The embedded typeface, and making text fit.

use std::sync::{LazyLock, Once};

use ab_glyph::{Font, FontRef, GlyphId};
use plotters::style::{FontStyle, IntoFont, RGBColor, TextStyle, register_font};

use super::page::FINENESS;

/// Font sizes, in page units.
pub(crate) const SMALL: f64 = 12.0;
pub(crate) const NORMAL: f64 = 13.5;
pub(crate) const LARGE: f64 = 16.0;

/// An SVG viewer takes the first of these that it has.
const FAMILIES: &str = "DejaVu Sans, Verdana, sans-serif";
/// Plotters divides a font's size by this.
pub(crate) const SIZE_RATIO: f64 = 1.24;

pub(super) static FACE: LazyLock<FontRef<'static>> =
    LazyLock::new(|| FontRef::try_from_slice(dejavu::sans::regular()).expect("the embedded font is valid"));

pub(super) const UNITS_PER_EM: f64 = 2048.0;
/// Plotters centres a small letter on a point. A digit is taller, and must go down by this share of the size.
pub(crate) const DIGIT_SHIFT: f64 = 0.09;
/// No page has room for more, and characters without width must not make fitting slow.
const MOST_CHARACTERS: usize = 600;

pub(crate) fn style(size: f64, colour: RGBColor) -> TextStyle<'static> {
    // Plotters measures text for its layout. Were the font refused, drawing would report it.
    static REGISTER: Once = Once::new();
    REGISTER.call_once(|| _ = register_font(FAMILIES, FontStyle::Normal, dejavu::sans::regular()));
    (FAMILIES, size * FINENESS * SIZE_RATIO).into_font().color(&colour)
}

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

pub(crate) fn width(text: &str, size: f64) -> f64 {
    glyphs(text).last().map_or(0.0, |(_, _, end)| end * size)
}

pub(crate) fn widest<T: AsRef<str>>(texts: impl IntoIterator<Item = T>, size: f64) -> f64 {
    texts.into_iter().map(|text| width(text.as_ref(), size)).fold(0.0, f64::max)
}

fn count_fitting(characters: impl Iterator<Item = char>, size: f64, room: f64) -> usize {
    let text: String = characters.take(MOST_CHARACTERS).collect();
    glyphs(&text).take_while(|(_, _, end)| end * size <= room + 1e-6).count()
}

/// Cuts the middle out of a text that is too wide, since names differ most at their ends.
pub(crate) fn fit(text: &str, size: f64, room: f64) -> String {
    shorten(text, size, room, 0.5)
}

/// Gives `head_share` of the room to the start of a text that is too wide, and the rest to its end.
pub(crate) fn shorten(text: &str, size: f64, room: f64, head_share: f64) -> String {
    let characters: Vec<char> = printable(text).chars().collect();
    if count_fitting(characters.iter().copied(), size, room) == characters.len() {
        return characters.into_iter().collect();
    }
    let room = room - width("…", size);
    let head = count_fitting(characters.iter().copied(), size, head_share * room);
    let tail = count_fitting(characters[head..].iter().rev().copied(), size, (1.0 - head_share) * room);
    characters[..head].iter().chain(&['…']).chain(&characters[characters.len() - tail..]).collect()
}

/// Makes a text up to 30% smaller to fit, and cuts it if that is not enough. Returns its size too.
pub(crate) fn shrink(text: &str, size: f64, room: f64) -> (String, f64) {
    let size = size * (room / width(text, size).max(1.0)).clamp(0.7, 1.0);
    (fit(text, size, room), size)
}

/// Breaks at spaces where it can, and shortens the last line that is allowed.
pub(crate) fn wrap(text: &str, size: f64, room: f64, most_lines: usize) -> Vec<String> {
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
