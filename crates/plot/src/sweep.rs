//! A sweep's results against what was varied.

use std::path::Path;

use bs_diagnostic::{Result, number_text};
use bs_formats::output::{Cell, Report};

use crate::canvas::colour::FEW;
use crate::chart;
use crate::figure::numbers::rounded;
use crate::figure::{Axis, Map, Panel, Series, Stroke};
use crate::names::{grouped, kind};
use crate::style::Style;

const MOST_PANELS: usize = 6;
/// In the order in which they get panels.
pub(crate) const STATISTICS: [&str; 3] = ["peak", "rms", "last"];

struct Parameter {
    name: String,
    /// Each value once, as its label and its place on an axis; rising if all are numbers.
    values: Vec<(String, f64)>,
    is_numeric: bool,
    /// Each case's index into `values`.
    of_case: Vec<usize>,
}

/// One statistic of one output column.
struct Outcome {
    column: String,
    statistic: &'static str,
    /// NaN where the case failed.
    of_case: Vec<f64>,
}

impl Parameter {
    fn new(report: &Report, column: usize) -> Parameter {
        let key = |cell: &Cell| match cell {
            Cell::Number(value) => number_text(*value),
            Cell::Text(text) => text.clone(),
            Cell::Empty => String::new(),
        };
        let groups = grouped(report.rows.iter().enumerate().map(|(case, row)| (key(&row[column]), case)));
        let number = |text: &str| text.parse().ok().filter(|number: &f64| number.is_finite());
        let is_numeric = groups.iter().all(|(text, _)| number(text).is_some());
        let placed = |(rank, (text, cases)): (u32, (String, Vec<usize>))| {
            let place = number(&text).filter(|_| is_numeric).unwrap_or(rank.into());
            (number(&text).map_or(text, |number| rounded(number, 6)), place, cases)
        };
        let mut groups = Vec::from_iter((1..).zip(groups).map(placed));
        groups.sort_by(|a, b| a.1.total_cmp(&b.1));
        let (mut values, mut of_case) = (Vec::new(), vec![0; report.rows.len()]);
        for (label, place, cases) in groups {
            cases.iter().for_each(|&case| of_case[case] = values.len());
            values.push((label, place));
        }
        Parameter { name: report.header[column].clone(), values, is_numeric, of_case }
    }

    /// Its values evenly spaced, whatever they are.
    fn named_axis(&self) -> Axis {
        Axis::named(&self.name, self.values.iter().map(|(label, _)| label.clone()).collect())
    }

    fn axis(&self) -> Axis {
        let places = self.values.iter().map(|&(_, place)| place);
        if self.is_numeric { Axis::for_values(&self.name, places) } else { self.named_axis() }
    }

    /// An outcome in some of the cases, along `axis`.
    fn curve(&self, name: String, outcome: &Outcome, cases: &[usize]) -> Series {
        let point = |&case: &usize| [self.values[self.of_case[case]].1, outcome.of_case[case]];
        let series = Series::sorted(name, cases.iter().map(point).collect());
        // Nothing lies between two records or two seeds.
        if self.is_numeric && self.name != "seed" {
            series
        } else {
            Series { stroke: Stroke::Dots, ..series }
        }
    }
}

impl Outcome {
    /// A peak's sign flips from case to case, so its size is drawn.
    fn all_in(report: &Report) -> Vec<Outcome> {
        let of_statistic = |statistic: &'static str| {
            report.header.iter().enumerate().filter_map(move |(index, name)| {
                let column = name.strip_suffix(statistic)?.strip_suffix('.')?.to_owned();
                let values = report.rows.iter().map(|row| row[index].number().unwrap_or(f64::NAN));
                let of_case =
                    values.map(|value| if statistic == "peak" { value.abs() } else { value }).collect();
                Some(Outcome { column, statistic, of_case })
            })
        };
        STATISTICS.into_iter().flat_map(of_statistic).collect()
    }

    fn label(&self, subject: &str) -> String {
        let bar = if self.statistic == "peak" { "|" } else { "" };
        format!("{} {bar}{subject}{bar}", self.statistic)
    }
}

/// `along` chooses the parameter of the horizontal axis.
pub fn sweep(
    path: &Path,
    report: &Report,
    varied: &[String],
    along: Option<&str>,
    title: &str,
    style: &Style,
) -> Result<()> {
    let columns = varied.iter().filter_map(|name| report.header.iter().position(|column| column == name));
    let mut parameters: Vec<_> = columns.map(|column| Parameter::new(report, column)).collect();
    parameters.sort_by_key(|Parameter { name, values, is_numeric, .. }| {
        (along == Some(name), values.len() > 1, *is_numeric, values.len())
    });
    let outcomes = Outcome::all_in(report);
    let mut notes = Vec::new();
    let x = parameters.pop();
    parameters.retain(|other| other.values.len() > 1);
    let panels = x.map_or_else(Vec::new, |x| panels(&x, &parameters, &outcomes, &mut notes));
    let failed = (0..report.rows.len())
        .filter(|&case| outcomes.iter().all(|outcome| outcome.of_case[case].is_nan()))
        .count();
    if failed > 0 {
        notes.push(format!("Left out because they failed: {failed} of {} cases.", report.rows.len()));
    }
    let mut figure = chart::arrange(panels);
    figure.notes.extend(notes);
    figure.with_log_axes(style).save(path, title, style)
}

fn panels(x: &Parameter, others: &[Parameter], outcomes: &[Outcome], notes: &mut Vec<String>) -> Vec<Panel> {
    if others.is_empty() {
        return by_kind(x, outcomes);
    }
    let columns = grouped(outcomes.iter().map(|outcome| (&outcome.column, ()))).len();
    let shown = if columns > MOST_PANELS { MOST_PANELS } else { MOST_PANELS / columns.max(1) * columns }
        .min(outcomes.len());
    if columns > MOST_PANELS {
        notes.push(format!("The first {MOST_PANELS} of {columns} columns; choose others with --columns."));
    }
    let panel = |outcome| match others {
        [y] if y.values.len() > FEW.len() => map(x, y, outcome),
        _ => by_other_parameters(x, others, outcome),
    };
    outcomes[..shown].iter().map(panel).collect()
}

/// One panel for each statistic of each kind of quantity, with a line for each column.
fn by_kind(x: &Parameter, outcomes: &[Outcome]) -> Vec<Panel> {
    let cases: Vec<usize> = (0..x.of_case.len()).collect();
    let label =
        |outcome: &Outcome| outcome.label(&kind(&outcome.column).unwrap_or_else(|| outcome.column.clone()));
    let curves =
        outcomes.iter().map(|outcome| (label(outcome), x.curve(outcome.column.clone(), outcome, &cases)));
    let panel = |(label, curves)| Panel::new(x.axis(), Axis::new(label), curves);
    grouped(curves).into_iter().map(panel).collect()
}

fn by_other_parameters(x: &Parameter, others: &[Parameter], outcome: &Outcome) -> Panel {
    let setting = |case: usize| others.iter().map(|other| other.of_case[case]).collect::<Vec<_>>();
    let mut settings = grouped((0..x.of_case.len()).map(|case| (setting(case), case)));
    settings.sort();
    let curve = |(setting, cases): (Vec<usize>, Vec<usize>)| {
        let part =
            |(other, index): (&Parameter, usize)| format!("{} = {}", other.name, other.values[index].0);
        x.curve(Vec::from_iter(others.iter().zip(setting).map(part)).join(", "), outcome, &cases)
    };
    Panel::new(x.axis(), Axis::new(outcome.label(&outcome.column)), settings.into_iter().map(curve).collect())
}

fn map(x: &Parameter, y: &Parameter, outcome: &Outcome) -> Panel {
    let blank: Vec<_> = (1..=x.values.len()).map(|place| [place as f64, f64::NAN]).collect();
    let mut rows: Vec<_> = (1..=y.values.len()).map(|place| (place as f64, blank.clone())).collect();
    for (case, &value) in outcome.of_case.iter().enumerate() {
        rows[y.of_case[case]].1[x.of_case[case]][1] = value;
    }
    let map = Map { rows, continuous: false, bar: Axis::new(outcome.label(&outcome.column)) };
    Panel { map: Some(map), ..Panel::new(x.named_axis(), y.named_axis(), Vec::new()) }
}
