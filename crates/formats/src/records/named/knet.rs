//! K-NET and KiK-net: 17 lines of keys and values, then a digitiser's counts, which have an offset.

use bs_diagnostic::Result;

use super::fields;
use super::lines::MOST_HEADER_LINES;
use crate::records::channel::Channel;
use crate::records::file::RecordFile;
use crate::records::preamble::{LONGEST_LINE, Preamble, Stated};
use crate::records::tokens::{Tokens, decimal};
use crate::records::unit::Unit;

pub(super) const NAME: &str = "K-NET and KiK-net";

pub(super) fn read(file: &RecordFile, text: &str) -> Option<Result<Vec<Channel>>> {
    let (mut scale, mut duration) = (None, None);
    let lines = text.split_inclusive('\n').zip(1..);
    for (key, line) in lines.clone().take(MOST_HEADER_LINES).filter(|(key, _)| key.len() < LONGEST_LINE) {
        match Tokens::of(&key.to_lowercase()).words[..] {
            ["scale", "factor", gal, "gal", counts] => scale = Some((decimal(gal)? / decimal(counts)?, line)),
            ["duration", "time", .., seconds] => duration = decimal(seconds).zip(Some(line)),
            _ => {}
        }
    }
    let (gal_per_count, line) = scale?;
    let is_counts = |row: &str| row.contains(char::is_numeric) && !row.contains(char::is_alphabetic);
    let keys = lines.clone().take_while(|&(key, number)| number <= line || !is_counts(key));
    let key_count = keys.clone().count();
    let mut header = Preamble::of_lines(keys);
    header.units = vec![Stated { value: Unit::parse("gal")?, line }];
    if let (Some((seconds, line)), Some(dt)) = (duration, header.intervals.first()) {
        header.count = Some(Stated { value: (seconds / dt.value).round() as usize, line });
    }
    let rows = Vec::from_iter(lines.skip(key_count));
    let mut channel = fields::wrapped(file, header, &rows, None);
    if let Ok(counts) = &mut channel.values {
        let offset = counts.iter().sum::<f64>() / counts.len() as f64;
        counts.iter_mut().for_each(|count| *count = (*count - offset) * gal_per_count);
    }
    Some(Ok(vec![channel]))
}
