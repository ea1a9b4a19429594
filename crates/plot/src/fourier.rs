//! `plot --fourier`: the amplitude spectra of a saved table's columns.

use std::path::Path;

use bs_diagnostic::{Diagnostic, Result};
use bs_formats::table::Table;

use crate::amplitudes::{TAPER, Transform};
use crate::chart;
use crate::figure::numbers::rounded;
use crate::figure::{Axis, Extent, Series};
use crate::style::Style;
use crate::table::name_of;

const ROWS: std::ops::RangeInclusive<usize> = 8..=4_000_000;
/// How far a row may lie from its even place, as a share of the interval. Printed times are rounded.
const JITTER: f64 = 0.02;
/// A linear axis ends where every column has fallen below this share of its peak for good.
const NEGLIGIBLE: f64 = 0.01;

/// Column `x` gives the rows their times if `is_time`, and else their places. Without it they are counted.
pub fn fourier(
    path: &Path,
    table: &Table,
    (x, is_time): (Option<usize>, bool),
    columns: &[usize],
    style: &Style,
) -> Result<()> {
    if !ROWS.contains(&table.row_count()) {
        let (least, most) = ROWS.into_inner();
        let cause =
            format!("--fourier takes from {least} to {most} rows, and the table has {}", table.row_count());
        return Err(Diagnostic::new(cause, "run it with another --every or --stop"));
    }
    let (rows, interval) = x.map_or(Ok((table.row_count(), 1.0)), |x| even_rows(table, x))?;
    let transform = Transform::new(rows);
    let spectrum = |&column: &usize| {
        let mut points = transform.amplitudes(&filled(table, column, rows)?);
        points.iter_mut().for_each(|point| point[0] /= interval);
        Ok(Series::line(name_of(table, column), points))
    };
    let mut spectra: Vec<Series> = columns.iter().map(spectrum).collect::<Result<_>>()?;
    let mut notes = vec![format!("The mean is removed, and {}% at each end is tapered.", 100.0 * TAPER)];
    if rows < table.row_count() {
        notes.push("The last row is off the interval, and is left out.".into());
    }
    if !style.log_x && !style.log_y && drop_negligible_end(&mut spectra) {
        let highest = rounded(0.5 / interval, 4);
        notes.push(format!(
            "From the right edge to {highest}, all is under {}% of its peak.",
            100.0 * NEGLIGIBLE
        ));
    }
    let label = match x {
        Some(_) if is_time => "frequency (Hz)".into(),
        Some(x) => format!("cycles per unit of {}", name_of(table, x)),
        None => "cycles per row".into(),
    };
    let mut figure = chart::of_columns(&Axis { tight: true, ..Axis::from_zero(label) }, spectra, true);
    for panel in &mut figure.panels {
        let axis = panel.map.as_mut().map_or(&mut panel.y, |map| &mut map.bar);
        *axis = Axis::from_zero(format!("{} amplitude", axis.label));
    }
    figure.notes.extend(notes);
    figure.with_log_axes(style).save(path, "", style)
}

fn filled(table: &Table, column: usize, rows: usize) -> Result<Vec<f64>> {
    let refuse = |row| {
        let cause =
            format!("{} has no number here, and --fourier cannot bridge a gap", name_of(table, column));
        table.refuse(row, cause, "fill it in, or choose others with --x and --columns")
    };
    (0..rows).map(|row| table.get(row, column).ok_or_else(|| refuse(row))).collect()
}

/// How many rows there are at one interval, and that interval. Only the last may be off it, as a run's often is.
fn even_rows(table: &Table, x: usize) -> Result<(usize, f64)> {
    let places = filled(table, x, table.row_count())?;
    let last = places.len() - 1;
    let interval = (places[last - 1] - places[0]) / (last - 1) as f64;
    let error = |row: usize| (places[row] - places[0] - interval * row as f64).abs();
    if interval > 0.0 && interval.is_normal() && (0..last).all(|row| error(row) <= JITTER * interval) {
        return Ok((last + usize::from(error(last) <= JITTER * interval), interval));
    }
    let oddness = |row: &usize| (places[*row] - places[row - 1] - interval).abs();
    let oddest = (1..last).max_by(|a, b| oddness(a).total_cmp(&oddness(b))).unwrap_or(0);
    let cause =
        format!("--fourier needs rows at even, rising steps of {}, and this one is not", name_of(table, x));
    Err(table.refuse(oddest, cause, "resample the table, or name its column of times with --x"))
}

/// Whether there was any to drop. A fine timestep would otherwise squeeze all that matters against the left edge.
fn drop_negligible_end(spectra: &mut [Series]) -> bool {
    let needed = |Series { points, .. }: &Series| {
        let peak = Extent::of(points.iter().map(|point| point[1])).magnitude();
        points.iter().rposition(|point| point[1] > NEGLIGIBLE * peak).map(|last| last + last / 4 + 8)
    };
    let kept = spectra.iter().filter_map(needed).max().filter(|&kept| kept < spectra[0].points.len());
    kept.inspect(|&kept| spectra.iter_mut().for_each(|spectrum| spectrum.points.truncate(kept))).is_some()
}
