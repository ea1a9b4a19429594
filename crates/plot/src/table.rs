//! The picture of a saved table.

use std::path::Path;

use bs_diagnostic::{Diagnostic, Result};
use bs_formats::table::Table;

use crate::figure::{Axis, Extent, FEW_POINTS, Panel, Scale, Series, Stroke, Ticks, keep_peaks};
use crate::hysteresis::Hysteresis;
use crate::names::{are_two_axes, axis_label};
use crate::style::Style;
use crate::{chart, profile};

/// Into how many slices a long column is thinned at once, so that it is never held twice.
const SLICES: f64 = 4000.0;

/// Draws `columns` against column `x`, or against the row's number. Rows are joined in their order,
/// unless they are `scattered`.
pub fn table(
    path: &Path,
    table: &Table,
    x: Option<usize>,
    columns: &[usize],
    scattered: bool,
    style: &Style,
) -> Result<()> {
    let (mut axis, places) = horizontal(table, x);
    let rises = !scattered && places.iter().filter(|place| place.is_finite()).is_sorted();
    let is_named = matches!(axis.ticks, Ticks::Names(_));
    let few = places.len() <= FEW_POINTS && axis.label != "time";
    axis.tight |= rises && !few;
    let thinned = Axis { log: style.log_x && !is_named, ..axis.clone() };
    let scale =
        Scale::new(&thinned, Extent::of(places.iter().copied().filter(|&place| thinned.can_show(place))));
    let stroke = match (scattered, few) {
        (true, _) => Stroke::Dots,
        (_, true) => Stroke::LineAndDots,
        _ => Stroke::Line,
    };
    let series = |&column: &usize| {
        let points = places.iter().enumerate().flat_map(|(row, &x)| {
            let gap = starts_another_curve(table, row).then_some([f64::NAN; 2]);
            gap.into_iter().chain([[x, table.get(row, column).unwrap_or(f64::NAN)]])
        });
        let points = Vec::from_iter(points);
        let points =
            if rises { keep_peaks(&points, |x| (scale.share(x) * SLICES).floor() as i64) } else { points };
        Series { stroke, ..Series::line(name_of(table, column), points) }
    };
    let mut figure =
        chart::of_columns(&axis, columns.iter().map(series).collect(), rises).with_log_axes(style);
    // An orbit keeps its shape.
    if let ([panel], Some(x)) = (&mut figure.panels[..], x.map(|x| name_of(table, x))) {
        let is_across = |&column: &usize| are_two_axes(&x, &name_of(table, column));
        panel.true_shape = columns.iter().all(is_across) && !(style.log_x || style.log_y);
    }
    if figure.panels.iter().all(Panel::is_blank) {
        let (cause, cure) = match style.log_x || style.log_y {
            true => {
                ("the table has no values above zero for a logarithmic axis", "leave out --log-x and --log-y")
            }
            false => ("no row has a number for both axes", "choose others with --x and --columns"),
        };
        return Err(Diagnostic::new(cause, cure));
    }
    figure.save(path, "", style)
}

/// The loops of the springs whose stretch and force are among `columns`.
pub fn table_hysteresis(path: &Path, table: &Table, columns: &[usize], style: &Style) -> Result<()> {
    let mut hysteresis =
        Hysteresis::new(&Vec::from_iter(columns.iter().map(|&column| name_of(table, column))))?;
    for row in 0..table.row_count() {
        let values = columns.iter().map(|&column| table.get(row, column).unwrap_or(f64::NAN));
        hysteresis.push_rows(&Vec::from_iter(values));
    }
    hysteresis.draw(path, "", style)
}

/// The peaks of `columns`, by storey.
pub fn table_profile(path: &Path, table: &Table, columns: &[usize], style: &Style) -> Result<()> {
    let range = |column: usize| Extent::of((0..table.row_count()).filter_map(|row| table.get(row, column)));
    let named =
        columns.iter().filter_map(|&column| Some((table.header.get(column)?.as_str(), range(column))));
    profile::of_peaks(path, named, Vec::new(), "", style)
}

/// A saved spectrum has a curve for each damping.
fn starts_another_curve(table: &Table, row: usize) -> bool {
    matches!(&table.header[..], [damping, period, ..] if damping == "damping" && period == "period")
        && row > 0
        && table.get(row, 0) != table.get(row - 1, 0)
}

pub(crate) fn name_of(table: &Table, column: usize) -> String {
    let name = table.header.get(column).filter(|name| !name.is_empty());
    name.cloned().unwrap_or_else(|| format!("column {}", column + 1))
}

/// The axis and each row's place on it. A column that is mostly text names the rows.
fn horizontal(table: &Table, x: Option<usize>) -> (Axis, Vec<f64>) {
    let rows = 0..table.row_count();
    let counted = || rows.clone().map(|row| row as f64 + 1.0).collect();
    let Some(x) = x else { return (Axis { ticks: Ticks::Whole, ..Axis::new("row") }, counted()) };
    let label = axis_label(&name_of(table, x));
    let places: Vec<f64> = rows.clone().map(|row| table.get(row, x).unwrap_or(f64::NAN)).collect();
    if 2 * places.iter().filter(|place| place.is_nan()).count() > places.len() {
        let names = rows.clone().map(|row| table.cells(row)[x].text.to_string()).collect();
        return (Axis::named(label, names), counted());
    }
    (Axis::for_values(label, places.iter().copied()), places)
}
