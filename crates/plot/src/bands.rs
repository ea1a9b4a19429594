//! A band structure: frequencies along a path of wavevectors, with its corners named and its gaps shaded.

use std::path::Path;

use bs_diagnostic::Result;
use bs_formats::output::Report;

use crate::canvas::Point;
use crate::canvas::colour::{BLUE, FAINT, RED};
use crate::figure::numbers::rounded;
use crate::figure::{Axis, Extent, Figure, GAP, Panel, Series, Stroke, Ticks};
use crate::style::Style;

/// The legend has the widest few.
const MOST_NAMED_GAPS: usize = 8;

/// How many columns of a table of bands come before its frequencies. None for another table.
pub(crate) fn inputs(names: &[&str]) -> Option<usize> {
    let count = 1 + (1..).zip(names.iter().skip(1)).take_while(|(n, name)| **name == format!("q{n}")).count();
    let are_bands = names.len() > count && names[count..].iter().all(|name| name.starts_with("omega"));
    (names.first() == Some(&"distance") && count > 1 && are_bands).then_some(count)
}

/// Each of the `corners` is a row, and its name if it has one.
pub fn bands(
    path: &Path,
    report: &Report,
    corners: &[(usize, Option<String>)],
    title: &str,
    style: &Style,
) -> Result<()> {
    let curves = Vec::from_iter((first_band(report)..report.header.len()).map(|band| curve(report, band)));
    let across = Extent::of(curves.iter().flatten().map(|point| point[0]));
    let heights = Extent::of(curves.iter().flatten().map(|point| point[1]).chain([0.0]));
    // A band that was left out would pass for a gap.
    let omega = |(number, name): (usize, &String)| *name == format!("omega{number}");
    let are_lowest = (1..).zip(&report.header[first_band(report)..]).all(omega);
    let gaps = if are_lowest { gaps(&curves) } else { Vec::new() };

    let (mut marks, mut meanings, mut rules) = (Vec::new(), Vec::new(), Vec::new());
    for (row, name) in corners {
        let (distance, q) = (number(report, *row, 0), wavevector(report, *row));
        let spelt = Vec::from_iter(q.iter().map(|&part| as_fraction(part))).join(", ");
        let spelt = if q.len() > 1 { format!("({spelt})") } else { spelt };
        let meaning = name.as_ref().map(|name| format!("{name} = {spelt}"));
        meanings.extend(meaning.filter(|meaning| !meanings.contains(meaning)));
        marks.push((distance, name.clone().unwrap_or(spelt)));
        rules.push(distance);
    }

    let mut series = shades(&gaps, across);
    series.extend(
        curves.into_iter().map(|points| Series { colour: Some(BLUE), ..Series::samples("", points) }),
    );
    let x = Axis { ticks: Ticks::Marks(marks), tight: true, ..Axis::new("wavevector") };
    let y = Axis { least: heights, ..Axis::new("angular frequency ω") };
    let mut figure = Figure::grid(vec![Panel::new(x, y, series)], 1);
    let meanings = if meanings.is_empty() { String::new() } else { format!(": {}", meanings.join(", ")) };
    figure.notes.push(format!("Corners are in reciprocal vectors{meanings}."));
    figure.notes.extend((!gaps.is_empty()).then(|| "Gaps are those along this path.".into()));
    figure
        .notes
        .extend((heights.low < 0.0).then(|| "Below zero, a wave is unstable and grows at that rate.".into()));
    figure.with_log_axes(style).save_with(path, title, style, &|canvas, frames| {
        let area = frames[0].area;
        for x in rules.iter().map(|&distance| frames[0].place([distance, 1.0])[0]) {
            if x > area.left + 1.0 && x < area.right - 1.0 {
                canvas.line(&[[x, area.top], [x, area.bottom]], FAINT, 0.8);
            }
        }
    })
}

/// A saved table does not name its corners. They are where its steps change.
pub(crate) fn saved(path: &Path, report: &Report, style: &Style) -> Result<()> {
    let turns = |&row: &usize| {
        let [before, here, after] = [row - 1, row, row + 1].map(|row| wavevector(report, row));
        (0..here.len()).any(|axis| (before[axis] + after[axis] - 2.0 * here[axis]).abs() > 1e-6)
    };
    let last = report.rows.len().saturating_sub(1);
    let rows = (0..report.rows.len()).filter(|row| *row == 0 || *row == last || turns(row));
    let name = |row: usize| wavevector(report, row).iter().all(|&part| part == 0.0).then(|| "Γ".into());
    bands(path, report, &Vec::from_iter(rows.map(|row| (row, name(row)))), "", style)
}

fn first_band(report: &Report) -> usize {
    report.header.iter().take_while(|name| !name.starts_with("omega")).count()
}

fn number(report: &Report, row: usize, column: usize) -> f64 {
    report.rows[row][column].number().unwrap_or(f64::NAN)
}

fn wavevector(report: &Report, row: usize) -> Vec<f64> {
    (1..first_band(report)).map(|column| number(report, row, column)).collect()
}

fn curve(report: &Report, column: usize) -> Vec<Point> {
    let point = |row| Some([0, column].map(|column| number(report, row, column)));
    (0..report.rows.len()).map(|row| point(row).filter(|it| it[1].is_finite()).unwrap_or(GAP)).collect()
}

/// Such as 2/3, if it is that simple.
fn as_fraction(value: f64) -> String {
    let below = (2..=12).map(f64::from).find(|below| (value * below - (value * below).round()).abs() < 1e-9);
    match below.filter(|_| (value - value.round()).abs() > 1e-9) {
        Some(below) => format!("{}/{below}", rounded((value * below).round(), 9)),
        None => rounded(value, 4),
    }
}

/// The frequencies under the first band, and between each two. Bands may touch between two samples, so a gap counts only
/// if it is wider than either changes in a step from where they are nearest.
fn gaps(curves: &[Vec<Point>]) -> Vec<[f64; 2]> {
    let edge = |curve: &[Point], sign: f64| {
        let rows = (0..curve.len()).filter(|&row| curve[row][1].is_finite());
        let row = rows.max_by(|&a, &b| (sign * curve[a][1]).total_cmp(&(sign * curve[b][1])))?;
        let around = &curve[row.saturating_sub(1)..curve.len().min(row + 2)];
        Some((curve[row][1], Extent::of(around.iter().map(|point| point[1])).length()))
    };
    let tops = [Some((0.0, 0.0))].into_iter().chain(curves.iter().map(|curve| edge(curve, 1.0)));
    let gap = |(top, above): (Option<(f64, f64)>, &Vec<Point>)| {
        let ((low, rise), (high, fall)) = (top?, edge(above, -1.0)?);
        (low >= 0.0 && high - low > rise.max(fall) + 1e-6 * high).then_some([low, high])
    };
    tops.zip(curves).filter(|(_, curve)| curve.len() > 1).filter_map(gap).collect()
}

/// From the top down, as they lie in the picture.
fn shades(gaps: &[[f64; 2]], across: Extent) -> Vec<Series> {
    let shade = |&[low, high]: &[f64; 2]| {
        let wider = gaps.iter().filter(|other| other[1] - other[0] > high - low).count();
        let digits = (4..9).find(|&digits| rounded(low, digits) != rounded(high, digits)).unwrap_or(9);
        let name = format!("gap {} to {}", rounded(low, digits), rounded(high, digits));
        let points = [across.low, across.high].into_iter().flat_map(|x| [[x, low], [x, high]]).collect();
        let name = if wider < MOST_NAMED_GAPS { name } else { String::new() };
        Series { stroke: Stroke::Band, colour: Some(RED), ..Series::line(name, points) }
    };
    gaps.iter().rev().map(shade).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cone_between_two_samples_is_no_gap() {
        let bands = |half_gap: f64| {
            let omega = |x: f64, sign: f64| 1.0 + sign * libm::hypot(x - 0.53, half_gap);
            [-1.0, 1.0].map(|sign| {
                Vec::from_iter((0..=10).map(|n| f64::from(n) / 10.0).map(|x| [x, omega(x, sign)]))
            })
        };
        assert_eq!(gaps(&bands(0.0)).len(), 1, "only the one under both");
        let [low, high] = gaps(&bands(0.2))[1];
        assert!((low - 0.8).abs() < 0.003 && (high - 1.2).abs() < 0.003);
    }

    #[test]
    fn simple_fractions_are_spelt_so() {
        assert_eq!([0.0, -0.5, 2.0 / 3.0, 1.0, 0.37].map(as_fraction), ["0", "−1/2", "2/3", "1", "0.37"]);
    }
}
