//! A sweep's usual picture: its figures against what was varied.

use super::results::{Outcome, Parameter, Results};
use crate::canvas::colour::FEW;
use crate::chart;
use crate::figure::{Axis, Figure, Map, Panel, Ticks};
use crate::names::{Family, grouped, kind};
use crate::profile::axis_along_a_chain;
use crate::spread::Curve;

pub(super) const MOST_PANELS: usize = 6;
/// More columns of one chain than this are drawn by their places, and not by their names.
const MOST_NAMED: usize = 7;

/// `along` chooses the parameter of the horizontal axis.
pub(super) fn figure(results: &Results, along: Option<&str>) -> Figure {
    let mut others = Vec::from_iter(&results.parameters);
    others.sort_by_key(|Parameter { name, values, is_numeric, .. }| {
        (along == Some(name), values.len() > 1, *is_numeric, values.len())
    });
    let Some(x) = others.pop().filter(|_| results.average.is_none() || results.row_count() > 1) else {
        return by_column(results);
    };
    others.retain(|other| other.values.len() > 1);
    let mut notes = Vec::new();
    let panels = match others[..] {
        [] => by_kind(results, x, &mut notes),
        _ => by_outcome(results, x, &others, &mut notes),
    };
    let mut figure = chart::arrange(panels);
    figure.notes.extend(notes);
    figure
}

/// One panel for each figure of each kind of quantity, with a curve for each column.
fn by_kind(results: &Results, x: &Parameter, notes: &mut Vec<String>) -> Vec<Panel> {
    let rows = Vec::from_iter(0..results.row_count());
    let panel = |(label, outcomes): (String, Vec<&Outcome>)| {
        let label = match outcomes[..] {
            // The legend of a lone average names its parts, and not its column.
            [only] if results.average.is_some() => only.label(&only.column),
            _ => label,
        };
        let curves = outcomes.iter().map(|outcome| x.curve(outcome.column.clone(), outcome, &rows));
        Panel::new(x.axis(), Axis::new(label), results.series(curves.collect(), None, notes))
    };
    kinds(results).into_iter().map(panel).collect()
}

/// For a single row of averages: the same panels, with the columns side by side, or as a curve along their chain.
fn by_column(results: &Results) -> Figure {
    let panel = |(label, outcomes): (String, Vec<&Outcome>)| {
        let levels = outcomes.iter().filter_map(|it| it.of_row.first().copied());
        if let Some((family, places)) = long_chain(&outcomes) {
            let mut levels = Vec::from_iter(places.into_iter().zip(levels));
            levels.sort_by(|a, b| a.0.total_cmp(&b.0));
            let curve = Curve { name: String::new(), levels, is_joined: true };
            let x = Axis { ticks: Ticks::Whole, ..Axis::new(family.place_label()) };
            return Panel::new(
                x,
                axis_along_a_chain(label),
                results.series(vec![curve], None, &mut Vec::new()),
            );
        }
        let levels = (1..).map(f64::from).zip(levels);
        let curve = Curve { name: String::new(), levels: levels.collect(), is_joined: false };
        let x = Axis::named("", outcomes.iter().map(|outcome| outcome.column.clone()).collect());
        Panel::new(x, Axis::new(label), results.series(vec![curve], None, &mut Vec::new()))
    };
    chart::arrange(kinds(results).into_iter().map(panel).collect()).with_own_axes()
}

/// The place of each, if they are many and all measure one thing along one chain.
fn long_chain(outcomes: &[&Outcome]) -> Option<(Family, Vec<f64>)> {
    let placed = outcomes.iter().map(|outcome| Family::of(&outcome.column));
    let (mut families, places): (Vec<_>, Vec<_>) = placed.collect::<Option<_>>()?;
    families.dedup();
    families.pop().filter(|_| families.is_empty() && places.len() > MOST_NAMED).map(|family| (family, places))
}

/// The outcomes, under labels such as `rms displacement`.
fn kinds<'a>(results: &'a Results) -> Vec<(String, Vec<&'a Outcome>)> {
    let label =
        |outcome: &Outcome| outcome.label(&kind(&outcome.column).unwrap_or_else(|| outcome.column.clone()));
    grouped(results.outcomes.iter().map(|outcome| (label(outcome), outcome)))
}

/// One panel for each outcome, with a curve or a row of a map for each setting of the `others`.
fn by_outcome(
    results: &Results,
    x: &Parameter,
    others: &[&Parameter],
    notes: &mut Vec<String>,
) -> Vec<Panel> {
    let columns = grouped(results.outcomes.iter().map(|outcome| (&outcome.column, ()))).len();
    let shown = if columns > MOST_PANELS { MOST_PANELS } else { MOST_PANELS / columns.max(1) * columns };
    if columns > MOST_PANELS {
        notes.push(format!("The first {MOST_PANELS} of {columns} columns; choose others with --columns."));
    }
    // A map can show only the centre of an average.
    let centre =
        results.average.map_or(Some(String::new()), |(_, it)| Some(format!(", {}", it.centre_name()?)));
    let settings = results.settings(others);
    let panel = |outcome: &Outcome| {
        let label = outcome.label(&outcome.column);
        match (others, &centre) {
            ([y], Some(centre)) if y.values.len() > FEW.len() => map(x, y, outcome, label + centre),
            _ => {
                let curves = settings.iter().map(|(name, rows)| x.curve(name.clone(), outcome, rows));
                Panel::new(x.axis(), Axis::new(label), results.series(curves.collect(), None, notes))
            }
        }
    };
    results.outcomes.iter().take(shown).map(panel).collect()
}

fn map(x: &Parameter, y: &Parameter, outcome: &Outcome, label: String) -> Panel {
    let blank: Vec<_> = (1..=x.values.len()).map(|place| [place as f64, f64::NAN]).collect();
    let mut rows: Vec<_> = (1..=y.values.len()).map(|place| (place as f64, blank.clone())).collect();
    for (row, level) in outcome.of_row.iter().enumerate() {
        rows[y.of_row[row]].1[x.of_row[row]][1] = level.centre;
    }
    let map = Map { rows, continuous: false, bar: Axis::new(label) };
    Panel { map: Some(map), ..Panel::new(x.named_axis(), y.named_axis(), Vec::new()) }
}
