//! K-NET and KiK-net: 17 lines of keys and values, then a digitiser's counts, which have an offset.

use super::fields;
use crate::records::channel::Channel;
use crate::records::file::RecordFile;
use crate::records::preamble::{Preamble, Stated, find_stated};
use crate::records::tokens::decimal;
use crate::records::unit::Unit;
use crate::table::Separator;

pub(super) fn read(file: &RecordFile, text: &str) -> Option<Vec<Channel>> {
    let lines = text.lines().zip(1..).take(fields::MOST_HEADER_LINES);
    let gal_per_count = find_stated(lines.clone(), |words| match words {
        ["scale", "factor", gal, "gal", counts] => Some(decimal(gal)? / decimal(counts)?),
        _ => None,
    })?;
    let line = gal_per_count.line;
    let start =
        line + text.lines().skip(line).take_while(|row| Separator::Space.leading_numbers(row) == 0).count();
    let mut header = Preamble::of_lines(lines.clone().take(start));
    header.units = vec![Stated { value: Unit::parse("gal")?, line }];
    let count = find_stated(lines.take(start), |words| match words {
        ["duration", "time", .., seconds] => {
            Some((decimal(seconds)? / header.intervals.first()?.value).round() as usize)
        }
        _ => None,
    });
    let values = fields::samples(file, text, start..usize::MAX, None, count).map(|counts| {
        let offset = counts.iter().sum::<f64>() / counts.len() as f64;
        counts.into_iter().map(|count| (count - offset) * gal_per_count.value).collect()
    });
    Some(vec![Channel::described_by(header, values)])
}
