//! A sweep's results against what was varied.

use std::path::Path;

use bs_diagnostic::number_text;

use super::canvas::colour::FEW;
use super::figure::numbers::rounded;
use super::figure::{Axis, Map, Panel, Series, Stroke, Ticks};
use super::names::{grouped, kind};
use super::{Style, chart};
use bs_diagnostic::Result;
use bs_formats::output::{Cell, Report};

const MOST_PANELS: usize = 6;
/// In the order in which they get panels.
pub(super) const STATISTICS: [&str; 3] = ["peak", "rms", "last"];

struct Parameter {
    name: String,
    /// Each value once; rising if all are numbers.
    values: Vec<Cell>,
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
        let value = |(text, cases): (String, Vec<usize>)| match text.parse() {
            Ok(number) if f64::is_finite(number) => (Cell::Number(number), cases),
            _ => (Cell::Text(text), cases),
        };
        let mut groups: Vec<_> = groups.into_iter().map(value).collect();
        if groups.iter().all(|(value, _)| value.number().is_some()) {
            groups.sort_by(|a, b| a.0.number().unwrap_or(0.0).total_cmp(&b.0.number().unwrap_or(0.0)));
        }
        let mut of_case = vec![0; report.rows.len()];
        for (index, (_, cases)) in groups.iter().enumerate() {
            cases.iter().for_each(|&case| of_case[case] = index);
        }
        Parameter {
            name: report.header[column].clone(),
            values: groups.into_iter().map(|group| group.0).collect(),
            of_case,
        }
    }

    fn is_numeric(&self) -> bool {
        self.values.iter().all(|value| value.number().is_some())
    }

    fn label(&self, index: usize) -> String {
        match &self.values[index] {
            Cell::Number(value) => rounded(*value, 6),
            Cell::Text(text) => text.clone(),
            Cell::Empty => String::new(),
        }
    }

    /// Its values evenly spaced, whatever they are.
    fn named_axis(&self) -> Axis {
        Axis::named(&self.name, (0..self.values.len()).map(|index| self.label(index)).collect())
    }

    fn axis(&self) -> Axis {
        let whole = self.values.iter().all(|value| value.number().is_some_and(|value| value.fract() == 0.0));
        match self.is_numeric() {
            true => {
                Axis { ticks: if whole { Ticks::Whole } else { Ticks::Numbers }, ..Axis::new(&self.name) }
            }
            false => self.named_axis(),
        }
    }

    /// An outcome in some of the cases, along `axis`.
    fn curve(&self, name: String, outcome: &Outcome, cases: &[usize]) -> Series {
        let numeric = self.is_numeric();
        let place =
            |index: usize| self.values[index].number().filter(|_| numeric).unwrap_or(index as f64 + 1.0);
        let mut points: Vec<_> =
            cases.iter().map(|&case| [place(self.of_case[case]), outcome.of_case[case]]).collect();
        points.sort_by(|a, b| a[0].total_cmp(&b[0]));
        let series = Series::samples(name, points);
        // Nothing lies between two records or two seeds.
        if numeric && self.name != "seed" { series } else { Series { stroke: Stroke::Dots, ..series } }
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
        if self.statistic == "peak" {
            format!("peak |{subject}|")
        } else {
            format!("{} {subject}", self.statistic)
        }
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
    parameters.sort_by_key(|parameter| {
        (
            along == Some(&parameter.name),
            parameter.values.len() > 1,
            parameter.is_numeric(),
            parameter.values.len(),
        )
    });
    let outcomes = Outcome::all_in(report);
    let mut notes = Vec::new();
    let panels = match parameters.pop() {
        None => Vec::new(),
        Some(x) => {
            parameters.retain(|other| other.values.len() > 1);
            panels(&x, &parameters, &outcomes, &mut notes)
        }
    };
    let failed = (0..report.rows.len())
        .filter(|&case| outcomes.iter().all(|outcome| outcome.of_case[case].is_nan()))
        .count();
    if failed > 0 {
        notes.push(format!("Left out because they failed: {failed} of {} cases.", report.rows.len()));
    }
    let mut figure = chart::arrange(panels);
    figure.notes.extend(notes);
    figure.save(path, title, style)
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
    grouped(curves)
        .into_iter()
        .map(|(label, curves)| Panel::new(x.axis(), Axis::new(label), curves))
        .collect()
}

fn by_other_parameters(x: &Parameter, others: &[Parameter], outcome: &Outcome) -> Panel {
    let setting = |case: usize| others.iter().map(|other| other.of_case[case]).collect::<Vec<_>>();
    let mut settings = grouped((0..x.of_case.len()).map(|case| (setting(case), case)));
    settings.sort();
    let curve = |(setting, cases): (Vec<usize>, Vec<usize>)| {
        let parts = others
            .iter()
            .zip(setting)
            .map(|(other, index)| format!("{} = {}", other.name, other.label(index)));
        x.curve(parts.collect::<Vec<_>>().join(", "), outcome, &cases)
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
