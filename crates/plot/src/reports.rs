//! Pictures of a frequency response and of a response spectrum.

use std::path::Path;

use bs_diagnostic::Result;
use bs_formats::output::{Cell, Report};

use crate::chart;
use crate::figure::numbers::rounded;
use crate::figure::{Axis, Extent, FEW_POINTS, Figure, Panel, Series, Ticks};
use crate::names::{PHASE, grouped};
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

/// A panel for each column after the period, with a line for each damping ratio.
pub fn spectrum(
    path: &Path,
    report: &Report,
    length_unit: Option<&str>,
    title: &str,
    style: &Style,
) -> Result<()> {
    let x = usize::from(report.header[0] == "damping");
    let damping = |row: &[Cell]| {
        row[..x].first().and_then(Cell::number).map(|ratio| format!("{}% damping", rounded(100.0 * ratio, 6)))
    };
    let families = grouped(report.rows.iter().map(|row| (damping(row).unwrap_or_default(), row)));
    let period = Axis { tight: report.rows.len() > FEW_POINTS * families.len(), ..Axis::new("period (s)") };
    let panel = |y: usize| {
        let (name, per_time) = match report.header[y].as_str() {
            "sd" => ("Sd", ""),
            "psv" => ("PSV", "/s"),
            _ => ("PSA", "/s²"),
        };
        let label = length_unit.map_or(name.into(), |length| format!("{name} ({length}{per_time})"));
        let curves = families.iter().map(|(name, rows)| curve(name, rows.iter().copied(), [x, y]));
        Panel::new(period.clone(), Axis { least: Extent::of([0.0]), ..Axis::new(label) }, curves.collect())
    };
    Figure::grid((x + 1..report.header.len()).map(panel).collect(), 1)
        .with_log_axes(style)
        .save(path, title, style)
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
