//! A looping GIF. All frames share one palette, and each holds only what has changed.

use std::io::{self, Write};

use tiny_skia::Pixmap;

use super::colour::{BLUE, FEW, GRID, INK, PALE_BLUE, RGBColor, WHITE, mix};

/// The transparent entry of the palette, through which the frame before shows.
const UNCHANGED: u8 = 0;
/// In hundredths of a second.
const FRAME_TIME: u16 = 7;
const PAUSE_AT_END: u16 = 80;

/// The frames are all of one size, and there is at least one.
pub(crate) fn write(
    out: &mut dyn Write,
    count: usize,
    frame: impl Fn(usize) -> io::Result<Pixmap>,
) -> io::Result<()> {
    let (first, palette) = (frame(0)?, palette());
    let (width, height) = (first.width() as u16, first.height() as u16);
    let mut encoder =
        gif::Encoder::new(out, width, height, palette.as_flattened()).map_err(io::Error::other)?;
    encoder.set_repeat(gif::Repeat::Infinite).map_err(io::Error::other)?;
    // For each pixel, its colour in the frame before and its entry in the palette.
    let mut shown = vec![([0; 4], UNCHANGED); first.pixels().len()];
    for number in 0..count {
        let change = |(&colour, shown): (&[u8; 4], &mut ([u8; 4], u8))| {
            let entry = if colour == shown.0 { shown.1 } else { nearest(&palette, colour) };
            if std::mem::replace(shown, (colour, entry)).1 == entry { UNCHANGED } else { entry }
        };
        let changes = Vec::from_iter(frame(number)?.data().as_chunks().0.iter().zip(&mut shown).map(change));
        let mut frame = gif::Frame::from_indexed_pixels(width, height, changes, Some(UNCHANGED));
        frame.delay = if number + 1 == count { PAUSE_AT_END } else { FRAME_TIME };
        encoder.write_frame(&frame).map_err(io::Error::other)?;
    }
    encoder.into_inner().map(drop).map_err(io::Error::other)
}

/// The inks, and the blends that their soft edges make.
fn palette() -> Vec<[u8; 3]> {
    let on_white = FEW.map(|ink| (WHITE, ink));
    let pairs = on_white.into_iter().chain([(PALE_BLUE, INK), (PALE_BLUE, BLUE), (BLUE, INK)]);
    let blends = pairs.flat_map(|(paper, ink)| [0.25, 0.5, 0.75, 1.0].map(|share| mix(paper, ink, share)));
    let greys = [0.05, 0.125, 0.375, 0.625, 0.875].map(|share| mix(WHITE, INK, share));
    let colours = [WHITE, WHITE, GRID, PALE_BLUE].into_iter().chain(greys).chain(blends);
    colours.map(|RGBColor(red, green, blue)| [red, green, blue]).collect()
}

fn nearest(palette: &[[u8; 3]], colour: [u8; 4]) -> u8 {
    let square = |(a, b): (&u8, u8)| u32::from(a.abs_diff(b)).pow(2);
    let distance = |entry: &usize| palette[*entry].iter().zip(colour).map(square).sum::<u32>();
    (1..palette.len()).min_by_key(distance).unwrap_or(1) as u8
}
