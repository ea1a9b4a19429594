//! Canvases as a looping GIF. All frames share one palette, and each holds only what has changed.

use std::io;
use std::path::Path;

use super::colour::{BLUE, Colour, FAINT, FEW, GREY, GRID, INK, PALE_BLUE, WHITE, mix};
use super::{Canvas, bitmap};
use bs_diagnostic::Result;
use bs_formats::output::write_atomically;

const UNCHANGED: u8 = 0;
/// In hundredths of a second.
const FRAME_TIME: u16 = 7;
const PAUSE_AT_END: u16 = 80;

/// The frames are all of one size, and there is at least one.
pub fn write_gif(path: &Path, frames: impl ExactSizeIterator<Item = Canvas>) -> Result<()> {
    write_atomically(path, |out| out.write_all(&encode(frames)?))
}

fn encode(frames: impl ExactSizeIterator<Item = Canvas>) -> io::Result<Vec<u8>> {
    let count = frames.len();
    let mut frames = frames.peekable();
    let size = frames.peek().ok_or(io::ErrorKind::InvalidInput)?.size;
    let mut palette = Palette::new();
    let mut encoder =
        gif::Encoder::new(Vec::new(), size.width as u16, size.height as u16, palette.colours.as_flattened())
            .map_err(io::Error::other)?;
    encoder.set_repeat(gif::Repeat::Infinite).map_err(io::Error::other)?;
    let mut shown = Vec::new();
    for (number, canvas) in (1..).zip(frames) {
        let pixels = palette.indices(&bitmap::pixels(&canvas, 2)?);
        let mut frame = changes(&shown, &pixels, size.width as usize);
        frame.delay = if number == count { PAUSE_AT_END } else { FRAME_TIME };
        encoder.write_frame(&frame).map_err(io::Error::other)?;
        shown = pixels;
    }
    encoder.into_inner().map_err(io::Error::other)
}

/// The band of rows that differ from those shown.
fn changes(shown: &[u8], pixels: &[u8], width: usize) -> gif::Frame<'static> {
    let differs =
        |row: &usize| shown.get(row * width..(row + 1) * width) != Some(&pixels[row * width..][..width]);
    let mut rows = (0..pixels.len() / width).filter(differs);
    let top = rows.next().unwrap_or(0);
    let bottom = rows.next_back().unwrap_or(top) + 1;
    let index = |at: usize| if shown.get(at) == Some(&pixels[at]) { UNCHANGED } else { pixels[at] };
    gif::Frame {
        top: top as u16,
        width: width as u16,
        height: (bottom - top) as u16,
        transparent: Some(UNCHANGED),
        dispose: gif::DisposalMethod::Keep,
        buffer: (top * width..bottom * width).map(index).collect(),
        ..gif::Frame::default()
    }
}

/// The inks, and the blends that their soft edges make.
struct Palette {
    colours: Vec<Colour>,
    /// By a colour's leading six bits of each part; `UNCHANGED` until it is first asked for.
    found: Vec<u8>,
}

impl Palette {
    fn new() -> Palette {
        const SHADES: u8 = 4;
        let on_white = FEW.map(|ink| (WHITE, ink));
        let pairs = on_white.into_iter().chain([(PALE_BLUE, INK), (PALE_BLUE, BLUE), (BLUE, INK)]);
        let blends = pairs.flat_map(|(paper, ink)| {
            (1..=SHADES).map(move |shade| mix(paper, ink, f64::from(shade) / f64::from(SHADES)))
        });
        let colours = [WHITE, WHITE, GRID, FAINT, GREY, PALE_BLUE].into_iter().chain(blends).collect();
        Palette { colours, found: vec![UNCHANGED; 1 << 18] }
    }

    fn indices(&mut self, pixels: &[Colour]) -> Vec<u8> {
        pixels.iter().map(|&colour| self.nearest(colour)).collect()
    }

    #[inline]
    fn nearest(&mut self, colour: Colour) -> u8 {
        let key = usize::from(colour[0] >> 2) << 12
            | usize::from(colour[1] >> 2) << 6
            | usize::from(colour[2] >> 2);
        if self.found[key] == UNCHANGED {
            let gap =
                |other: Colour| (0..3).map(|part| u32::from(other[part].abs_diff(colour[part])).pow(2)).sum();
            let best = (1..self.colours.len()).min_by_key::<u32, _>(|&index| gap(self.colours[index]));
            self.found[key] = best.unwrap_or(1) as u8;
        }
        self.found[key]
    }
}
