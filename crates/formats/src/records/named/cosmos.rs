//! COSMOS V1 and V2, after version 1.20 of the COSMOS Strong Motion Data Format.
//!
//! Each series has lines of text, integers, reals and comments. A line announces each block and its format.

use bs_diagnostic::Result;

use super::fields::Opening;
use super::lines::{self, Line, Numbers};
use crate::records::channel::Channel;
use crate::records::file::RecordFile;
use crate::records::preamble::Stated;
use crate::records::tokens::{Tokens, decimal};
use crate::records::unit::Quantity;

pub(super) const NAME: &str = "COSMOS V1 and V2";

/// Real 34 is an interval too, but that of the raw record, which may have been resampled since.
const INTERVAL_IN_MS: usize = 62;

/// A series opens with `12000 acceleration pts, approx 60 secs, units=cm/sec2(04),Format=(8F10.5)`.
const OPENING: Opening = Opening(
    |words| matches!(words, [held, "pts,", ..] | [_, held, "pts,", ..] if Quantity::named(held).is_some()),
);

pub(super) fn read(file: &RecordFile, text: &str) -> Option<Result<Vec<Channel>>> {
    let channels = OPENING.read(file, text, |channel, header, opening| {
        channel.name = lines::find(header, "Sta Cha").and_then(|line| lines::direction(line.0));
        if let Some(dt) = interval(header) {
            channel.header.intervals = vec![dt];
            if let Some(seconds) = duration(opening) {
                channel.header.add_rough_duration(seconds);
            }
        }
        if ["count", "volt"].iter().any(|unit| opening.0.to_lowercase().contains(unit)) {
            let cause = "it holds a recorder's raw counts or volts (COSMOS V0), which are no unit of motion";
            channel.values =
                Err(file.refuse(Some(opening.1), cause, "fetch the V1 or V2 file of this record"));
        }
    });
    channels.or_else(|| {
        let title = text.lines().next().filter(|title| title.contains("(Format v01."))?;
        Some(Err(match lines::starts_with(title, "Response spectra") {
            true => file.refuse(Some(1), "it holds spectra (COSMOS V3)", "fetch the V2 file of this record"),
            false => lines::lacks(file, "COSMOS", (title, 1), "the line that counts the samples"),
        }))
    })
}

/// The reals follow `100 Real-header values follow on 20 lines, Format= (5F15.6)`. An unknown one is negative.
fn interval(header: &[Line]) -> Option<Stated<f64>> {
    let at = header.iter().position(|line| line.0.to_lowercase().contains("real-header values"))?;
    let (across, width) = lines::fortran_format(header[at].0)?;
    let Stated { value, line } = Numbers { lines: &header[at + 1..], across, width }.get(INTERVAL_IN_MS)?;
    (value > 0.0).then_some(Stated { value: value / 1000.0, line })
}

fn duration((opening, line): Line) -> Option<Stated<f64>> {
    let seconds = Tokens::of(opening).words.into_iter().skip_while(|word| *word != "approx").nth(1);
    Some(Stated { value: decimal(seconds?)?, line })
}
