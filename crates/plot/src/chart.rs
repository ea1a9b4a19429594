//! Chooses the panels that suit some columns: one for each kind of quantity, and a map for a long chain.

use crate::canvas::colour::FEW;
use crate::figure::{Axis, Extent, Figure, Map, Panel, Series, Ticks};
use crate::names::{Family, PHASE, grouped, kind, strip_shared_digits};

/// More members of one chain than this cannot be told apart as lines.
const MOST_LINES: usize = 12;
/// Past this many chains of one kind, their maps would be too small to read.
const MOST_MAPS: usize = 4;
const MOST_PANELS: usize = 12;

/// The series are named after their columns. Only where `x` rises along them can they make a map.
pub(crate) fn of_columns(x: &Axis, columns: Vec<Series>, x_rises: bool) -> Figure {
    let mut panels = Vec::new();
    for (kind, columns) in grouped(columns.into_iter().map(|column| (kind(&column.name), column))) {
        let (chains, lines) = if x_rises { long_chains(columns) } else { (Vec::new(), columns) };
        panels.extend(chains.into_iter().map(|(family, members)| map(x, kind.as_deref(), &family, members)));
        match kind {
            _ if lines.is_empty() => {}
            Some(kind) => panels.push(Panel::new(x.clone(), axis_of(&kind), lines)),
            None => panels.extend(of_unknown_kinds(x, lines)),
        }
    }
    arrange(panels)
}

/// A stack, or two side by side, of as many as stay readable.
pub(crate) fn arrange(mut panels: Vec<Panel>) -> Figure {
    let count = panels.len();
    panels.truncate(MOST_PANELS);
    match_colours(&mut panels);
    let mut figure = Figure::grid(panels, if count > 5 { 2 } else { 1 });
    if count > 5 {
        figure.page[0] = 1200.0;
    }
    if count > MOST_PANELS {
        figure
            .notes
            .push(format!("The first {MOST_PANELS} of {count} panels; choose others with --columns."));
    }
    figure
}

/// Gives a body, or failing that a column, the same colour in every panel, if the colours go round.
fn match_colours(panels: &mut [Panel]) {
    for parts in [1, 2] {
        let subject = |series: &Series| series.name.split('.').take(parts).collect::<Vec<_>>().join(".");
        let subjects = |series: &[Series]| grouped(series.iter().map(|series| (subject(series), ())));
        let all = grouped(panels.iter().flat_map(|panel| subjects(&panel.series)));
        let are_distinct = |panel: &Panel| subjects(&panel.series).len() == panel.series.len();
        if all.len() <= FEW.len() && panels.iter().all(are_distinct) {
            let lines = panels.iter_mut().flat_map(|panel| &mut panel.series);
            for line in lines.filter(|line| !line.name.is_empty() && line.colour.is_none()) {
                line.colour = all.iter().position(|(name, _)| *name == subject(line)).map(|index| FEW[index]);
            }
            return;
        }
    }
}

fn axis_of(kind: &str) -> Axis {
    Axis { ticks: if kind == PHASE { Ticks::Degrees } else { Ticks::Numbers }, ..Axis::new(kind) }
}

type Chain = (Family, Vec<Series>);

/// Returns them, and the other columns in their order.
fn long_chains(columns: Vec<Series>) -> (Vec<Chain>, Vec<Series>) {
    let family_of = |column: &Series| Family::of(&column.name).map(|(family, _)| family);
    let families = grouped(columns.iter().filter_map(|column| Some((family_of(column)?, ()))));
    let long = families.into_iter().filter(|(_, members)| members.len() > MOST_LINES);
    let mut chains: Vec<Chain> = long.map(|(family, _)| (family, Vec::new())).collect();
    if chains.len() > MOST_MAPS {
        return (Vec::new(), columns);
    }
    let mut others = Vec::new();
    for column in columns {
        let family = family_of(&column);
        match chains.iter_mut().find(|chain| Some(&chain.0) == family.as_ref()) {
            Some((_, members)) => members.push(column),
            None => others.push(column),
        }
    }
    (chains, others)
}

fn map(x: &Axis, kind: Option<&str>, family: &Family, members: Vec<Series>) -> Panel {
    let placed = members.into_iter().filter_map(|member| Some((Family::of(&member.name)?.1, member.points)));
    let (mut places, points): (Vec<f64>, Vec<_>) = placed.unzip();
    let family = family.with_stems_ending_in(&strip_shared_digits(&mut places).unwrap_or_default());
    let mut rows: Vec<_> = places.into_iter().zip(points).collect();
    rows.sort_by(|a, b| a.0.total_cmp(&b.0));
    let places = Extent::of(rows.iter().map(|row| row.0));
    let half_row = places.length() / (rows.len() - 1) as f64 / 2.0;
    let least = Extent::of([(places.low - half_row).max(places.low.min(1.0) - 0.5), places.high + half_row]);
    let y = Axis { ticks: Ticks::Whole, tight: true, least, ..Axis::new(family.place_label()) };
    let mut bar = axis_of(kind.unwrap_or("value"));
    if matches!(family.measure().as_bytes(), [_, b'x'..=b'z']) || family.measure().contains("_abs") {
        bar.label = format!("{}, {}", bar.label, family.measure());
    }
    Panel { map: Some(Map { rows, continuous: true, bar }), ..Panel::new(x.clone(), y, Vec::new()) }
}

/// They share a panel unless that would flatten one of them.
fn of_unknown_kinds(x: &Axis, columns: Vec<Series>) -> Vec<Panel> {
    let extents: Vec<_> =
        columns.iter().map(|column| Extent::of(column.points.iter().map(|point| point[1]))).collect();
    let whole = extents.iter().copied().fold(Extent::default(), Extent::union).length();
    let flattened = extents.iter().any(|extent| extent.length() > 0.0 && extent.length() < whole / 10.0);
    if columns.len() > 1 && !(flattened && columns.len() <= MOST_PANELS) {
        return vec![Panel::new(x.clone(), Axis::new("value"), columns)];
    }
    let alone =
        |mut column: Series| Panel::new(x.clone(), Axis::new(std::mem::take(&mut column.name)), vec![column]);
    columns.into_iter().map(alone).collect()
}
