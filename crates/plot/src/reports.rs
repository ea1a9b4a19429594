//! Pictures of a frequency response and of a pushover.

use std::path::Path;

use bs_diagnostic::Result;
use bs_formats::output::{Cell, Report};

use crate::chart;
use crate::figure::numbers::rounded;
use crate::figure::{Axis, Extent, FEW_POINTS, Figure, Panel, Series, Stroke, Ticks};
use crate::names::PHASE;
use crate::style::Style;

/// Column `y` against column `x`, in the order of `x`.
fn curve<'a>(name: &str, rows: impl IntoIterator<Item = &'a Vec<Cell>>, [x, y]: [usize; 2]) -> Series {
    let point = |row: &Vec<Cell>| Some([row[x].number()?, row[y].number().unwrap_or(f64::NAN)]);
    Series::sorted(name, rows.into_iter().filter_map(point).collect())
}

pub fn response(path: &Path, report: &Report, title: &str, style: &Style) -> Result<()> {
    let curves = report.header.iter().enumerate().skip(1).map(|(y, name)| curve(name, &report.rows, [0, y]));
    let (phases, amplitudes): (Vec<_>, Vec<_>) = curves.partition(|curve| curve.name.ends_with(".phase"));
    let frequency = Axis { tight: report.rows.len() > FEW_POINTS, ..Axis::new("frequency (Hz)") };
    let mut figure = chart::of_columns(&frequency, amplitudes.into_iter().chain(phases).collect(), true);
    for panel in &mut figure.panels {
        for series in &mut panel.series {
            series.name.truncate(series.name.rfind('.').unwrap_or(series.name.len()));
            if panel.y.ticks == Ticks::Degrees {
                unwrap_phase(series);
            }
        }
        if let Some(map) = panel.map.as_mut().filter(|map| map.bar.label != PHASE && !style.log_y) {
            map.bar.use_logarithms();
        }
    }
    figure.notes.push("Amplitudes are per unit input; a negative phase is a lag.".into());
    figure.with_log_axes(style).save(path, title, style)
}

/// Takes out the jumps of a whole turn. Half a turn, at an undamped resonance, stays.
fn unwrap_phase(series: &mut Series) {
    let mut previous = 0.0;
    for [_, phase] in series.points.iter_mut().filter(|point| point[1].is_finite()) {
        if (*phase - previous).abs() > 180.0 + 1e-6 {
            *phase -= 360.0 * ((*phase - previous) / 360.0).round();
        }
        previous = *phase;
    }
}

/// The load factor against the displacement, from a table that starts with the columns `u` and `factor`.
/// `control` names the body that is pushed.
pub fn pushover(
    path: &Path,
    report: &Report,
    control: Option<&str>,
    title: &str,
    style: &Style,
) -> Result<()> {
    let point = |row: &Vec<Cell>| [0, 1].map(|column| row[column].number().unwrap_or(f64::NAN));
    let points = Vec::from_iter(report.rows.iter().map(point));
    let strength = Extent::of(points.iter().map(|point| point[1])).magnitude();
    // On a plateau, the peak is where it begins.
    let peak = points.iter().find(|point| point[1].abs() >= strength * (1.0 - 1e-9)).map(|&[u, factor]| {
        let name = format!("peak {} at {}", rounded(factor, 4), rounded(u, 4));
        Series { stroke: Stroke::Dots, ..Series::line(name, vec![[u, factor]]) }
    });
    let across = control.map_or("displacement".into(), |body| format!("displacement of {body}"));
    let series = [Series::line("", points)].into_iter().chain(peak).collect();
    let panel = Panel::new(Axis::from_zero(across), Axis::from_zero("load factor"), series);
    Figure::grid(vec![panel], 1).with_log_axes(style).save(path, title, style)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_growing_lag_is_drawn_without_jumps() {
        let mut series =
            Series::line("", [-10.0, -170.0, 150.0, 10.0, -100.0].map(|phase| [0.0, phase]).into());
        unwrap_phase(&mut series);
        assert!(series.points.iter().map(|point| point[1]).eq([-10.0, -170.0, -210.0, -350.0, -460.0]));
    }
}
