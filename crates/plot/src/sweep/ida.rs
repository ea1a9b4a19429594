//! An incremental dynamic analysis: the intensity up, and the response across.

use bs_diagnostic::{Diagnostic, Result};
use bs_formats::output::{Cell, SweepLayout};

use super::results::{Outcome, Parameter, Results};
use super::trends::MOST_PANELS;
use crate::canvas::colour::RED;
use crate::figure::{Axis, Figure, Panel, Series, Stroke};
use crate::spread::Members;

fn no_intensity() -> Diagnostic {
    let cause =
        "--chart ida needs an intensity: a parameter whose values are numbers, and that is not averaged";
    Diagnostic::new(cause, "vary one, as in --vary scale=0.1:2:0.1")
}

/// Refuses a sweep that has no intensity, by the inputs of its first case.
pub fn check_ida(layout: &SweepLayout, inputs: &[Cell]) -> Result<()> {
    let is_averaged = |place| layout.average.as_ref().is_some_and(|average| average.inputs.contains(&place));
    let serves = |place: usize| inputs[place].number().is_some() && layout.inputs[place] != "seed";
    if (0..inputs.len()).any(|place| serves(place) && !is_averaged(place)) {
        Ok(())
    } else {
        Err(no_intensity())
    }
}

/// `along` chooses the intensity. `cases` are those that the `results` are averages of.
pub(super) fn figure(results: &Results, cases: Option<&Results>, along: Option<&str>) -> Result<Figure> {
    let candidates =
        results.parameters.iter().filter(|it| it.is_continuous() && along.is_none_or(|name| name == it.name));
    let intensity =
        candidates.max_by_key(|it| (!is_numbering(it), it.values.len())).ok_or_else(no_intensity)?;
    let settings = results.settings(&others(results, intensity));
    let (columns, mut notes) = (results.first_outcomes().count(), Vec::new());
    let panel = |(index, outcome): (usize, &Outcome)| {
        let curves = settings.iter().map(|(name, rows)| intensity.curve(name.clone(), outcome, rows));
        let cases = cases.filter(|_| settings.len() == 1).zip(results.average);
        let members = cases.and_then(|(cases, (noun, _))| members(cases, &intensity.name, index, noun));
        let mut series = results.series(curves.collect(), members, &mut notes);
        series.extend(stops(cases.map_or(results, |(cases, _)| cases), &intensity.name, index));
        Panel::new(Axis::from_zero(&intensity.name), Axis::from_zero(outcome.label(&outcome.column)), series)
            .turned()
    };
    let panels = results.first_outcomes().take(MOST_PANELS).enumerate().map(panel).collect();
    let mut figure = Figure::side_by_side(panels).with_one_legend_a_row();
    figure.notes = notes;
    if columns > MOST_PANELS {
        figure
            .notes
            .push(format!("The first {MOST_PANELS} of {columns} columns; choose others with --columns."));
    }
    Ok(figure)
}

/// 1, 2, 3, ... are more likely the numbers of records than intensities.
fn is_numbering(parameter: &Parameter) -> bool {
    parameter.values.iter().zip(1..).all(|(&(_, value), number)| value == f64::from(number))
        || parameter.values.len() == 1
}

fn others<'a>(results: &'a Results, intensity: &Parameter) -> Vec<&'a Parameter> {
    results.parameters.iter().filter(|other| other.name != intensity.name && other.values.len() > 1).collect()
}

fn members(cases: &Results, intensity: &str, outcome: usize, noun: &str) -> Option<Members> {
    let (intensity, outcome) = (cases.parameter(intensity)?, cases.outcomes.get(outcome)?);
    let mut settings = cases.settings(&others(cases, intensity));
    // A factor that changes with both the record and the intensity must not break the record's line into points.
    if settings.iter().any(|(_, rows)| rows.len() == 1) {
        settings = cases.settings(&[cases.parameter(noun)?]);
    }
    let lines =
        settings.into_iter().map(|(name, rows)| intensity.curve(name, outcome, &rows).centre_line().points);
    Some(Members { noun: noun.into(), lines: lines.collect() })
}

/// A dot for each case that `stop_when` ended, whose response would have grown further.
fn stops(cases: &Results, intensity: &str, outcome: usize) -> Option<Series> {
    let rows = Some(cases.stopped_rows()).filter(|rows| !rows.is_empty())?;
    let curve = cases.parameter(intensity)?.curve("stopped".into(), cases.outcomes.get(outcome)?, &rows);
    Some(Series { stroke: Stroke::Dots, colour: Some(RED), ..curve.centre_line() })
}
