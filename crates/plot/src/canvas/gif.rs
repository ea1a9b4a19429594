//! A looping GIF. All frames share one palette, and each holds only what has changed.

use std::io::{self, Write};

use tiny_skia::Pixmap;

use super::colour::{BLUE, FEW, GRID, INK, PALE_BLUE, RGBColor, WHITE, mix};

/// The transparent entry of the palette, through which the frame before shows.
const UNCHANGED: u8 = 0;
/// In hundredths of a second.
const FRAME_TIME: u16 = 7;
const PAUSE_AT_END: u16 = 80;

/// The frames are all of one size, and there is at least one. The palette has room for 200 more `inks`.
pub(crate) fn write(
    out: &mut dyn Write,
    count: usize,
    inks: &[RGBColor],
    frame: impl Fn(usize) -> io::Result<Pixmap>,
) -> io::Result<()> {
    let (first, palette) = (frame(0)?, palette(inks));
    let (width, height) = (first.width() as u16, first.height() as u16);
    let mut encoder =
        gif::Encoder::new(out, width, height, palette.as_flattened()).map_err(io::Error::other)?;
    encoder.set_repeat(gif::Repeat::Infinite).map_err(io::Error::other)?;
    // For each pixel, its entry in the frame before.
    let mut shown = vec![UNCHANGED; first.pixels().len()];
    // For each colour that has been met, its entry.
    let mut entries = vec![UNCHANGED; 1 << 24];
    for number in 0..count {
        let change = |(&colour, shown): (&[u8; 4], &mut u8)| {
            let entry = &mut entries[u32::from_be_bytes(colour) as usize >> 8];
            if *entry == UNCHANGED {
                *entry = nearest(&palette, colour);
            }
            if std::mem::replace(shown, *entry) == *entry { UNCHANGED } else { *entry }
        };
        let changes = Vec::from_iter(frame(number)?.data().as_chunks().0.iter().zip(&mut shown).map(change));
        let mut frame = gif::Frame::from_indexed_pixels(width, height, changes, Some(UNCHANGED));
        frame.delay = if number + 1 == count { PAUSE_AT_END } else { FRAME_TIME };
        encoder.write_frame(&frame).map_err(io::Error::other)?;
    }
    encoder.into_inner().map(drop).map_err(io::Error::other)
}

/// The inks, and the blends that their soft edges make.
fn palette(more: &[RGBColor]) -> Vec<[u8; 3]> {
    let on_white = FEW.map(|ink| (WHITE, ink));
    let pairs = on_white.into_iter().chain([(PALE_BLUE, INK), (PALE_BLUE, BLUE), (BLUE, INK)]);
    let blends = pairs.flat_map(|(paper, ink)| [0.25, 0.5, 0.75, 1.0].map(|share| mix(paper, ink, share)));
    let greys = [0.05, 0.125, 0.375, 0.625, 0.875].map(|share| mix(WHITE, INK, share));
    let colours =
        [WHITE, WHITE, GRID, PALE_BLUE].into_iter().chain(greys).chain(blends).chain(more.iter().copied());
    colours.map(|RGBColor(red, green, blue)| [red, green, blue]).collect()
}

fn nearest(palette: &[[u8; 3]], colour: [u8; 4]) -> u8 {
    let square = |(a, b): (&u8, u8)| u32::from(a.abs_diff(b)).pow(2);
    let distance = |entry: &usize| palette[*entry].iter().zip(colour).map(square).sum::<u32>();
    (1..palette.len()).min_by_key(distance).unwrap_or(1) as u8
}
