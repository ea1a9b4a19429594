//! Tables whose header is known by its names. Every row below it is data, however little it looks like the others.

use std::cmp::Reverse;

use super::cells::Separator;
use super::separator::CANDIDATES;
use super::source::Source;
use crate::output::{Statistic, SummaryFigure};

const MOST_TITLE_LINES: usize = 100;

/// The separator with which some line has most keys, and fewest other cells.
pub(super) fn separator(source: &Source, is_key: &impl Fn(&str) -> bool) -> Separator {
    let best = |separator: &Separator| Reverse(best_row(source, *separator, is_key).map(|(fit, _)| fit));
    CANDIDATES.into_iter().min_by_key(best).unwrap_or(CANDIDATES[0])
}

pub(super) fn header_row(source: &Source, is_key: &impl Fn(&str) -> bool) -> Option<usize> {
    best_row(source, source.separator, is_key).map(|(_, Reverse(row))| row)
}

/// How many cells are keys, and how many are not.
type Fit = (usize, Reverse<usize>);

fn best_row(
    source: &Source,
    separator: Separator,
    is_key: &impl Fn(&str) -> bool,
) -> Option<(Fit, Reverse<usize>)> {
    let fit = |row| {
        let mut cells = separator.filled_cells(source.row(row));
        cells.retain(|cell| !cell.is_empty());
        let keys = cells.iter().filter(|cell| is_key(cell)).count();
        (keys > 0).then_some(((keys, Reverse(cells.len() - keys)), Reverse(row)))
    };
    (0..source.rows.len().min(MOST_TITLE_LINES)).filter_map(fit).max()
}

/// Whether the file starts as a sweep writes it. A failed case there has more words than numbers, as a title has.
pub(super) fn is_sweep(source: &Source) -> bool {
    let Some(header) = source.rows.first().map(|line| source.text_of(line).trim_end()) else { return false };
    let Some(results) = header.strip_suffix(",error") else { return false };
    SummaryFigure::split(results).is_some() || Statistic::split(results).is_some()
}
