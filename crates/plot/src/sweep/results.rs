//! A sweep's table, read back into what was varied and what came out.

use bs_formats::output::{Cell, Report, Statistic, SummaryFigure};

use crate::figure::numbers::rounded;
use crate::figure::{Axis, Series};
use crate::names::grouped;
use crate::spread::{Curve, Level, Members, Spread};

pub(super) struct Results<'a> {
    report: &'a Report,
    pub(super) parameters: Vec<Parameter>,
    /// Figure by figure.
    pub(super) outcomes: Vec<Outcome>,
    /// The name that the rows are averaged over, and how they are drawn.
    pub(super) average: Option<(&'a str, Spread)>,
}

pub(super) struct Parameter {
    pub(super) name: String,
    /// Each value once, as its label and its place on an axis; rising if all are numbers.
    pub(super) values: Vec<(String, f64)>,
    pub(super) is_numeric: bool,
    /// Each row's index into `values`.
    pub(super) of_row: Vec<usize>,
}

/// One figure of one output column.
pub(super) struct Outcome {
    pub(super) column: String,
    pub(super) figure: SummaryFigure,
    pub(super) of_row: Vec<Level>,
}

/// How many columns hold varied values, and how many come before the results. None if the header is not a sweep's.
/// Its `error` is left out.
pub(crate) fn inputs(header: &[String]) -> Option<[usize; 2]> {
    let varied = header.iter().position(|name| name.contains('.') || name == "stopped_at")?;
    let is_averaged = header[varied].ends_with(".count");
    let is_result = |name: &String| match is_averaged {
        true => Statistic::split(name).and_then(|(rest, _)| SummaryFigure::split(rest)).is_some(),
        false => SummaryFigure::split(name).is_some(),
    };
    let results = header.iter().position(is_result)?;
    let fits =
        (varied..=varied + 2).contains(&results) && results > 0 && header[results..].iter().all(is_result);
    fits.then_some([varied, results])
}

impl<'a> Results<'a> {
    pub(super) fn new(report: &'a Report) -> Results<'a> {
        let header = report.header.strip_suffix(&["error".to_owned()]).unwrap_or(&report.header);
        let [varied, first] = inputs(header).unwrap_or([0, header.len()]);
        let averaged = header.get(varied).and_then(|name| name.strip_suffix(".count"));
        let split = |place: usize| {
            let statistic = averaged.and_then(|_| Statistic::split(&header[place]));
            let key = SummaryFigure::split(statistic.map_or(&header[place], |(rest, _)| rest))?;
            Some((key, (statistic.map_or(Statistic::Mean, |(_, statistic)| statistic), place)))
        };
        let columns = grouped((first..header.len()).filter_map(split));
        let statistics =
            columns.first().into_iter().flat_map(|(_, places)| places.iter().map(|place| place.0));
        // A plain sweep's row is the mean of its one case.
        let spread = Spread::of(&Vec::from_iter(statistics));
        let outcome = |((column, figure), places): ((&str, SummaryFigure), Vec<_>)| {
            let level = |row: &Vec<Cell>| {
                let mut level = spread.level(row, &places);
                // A peak's sign flips from case to case, so its size is drawn.
                level.centre = if figure == SummaryFigure::Peak { level.centre.abs() } else { level.centre };
                level
            };
            (
                figure,
                Outcome { column: column.into(), figure, of_row: report.rows.iter().map(level).collect() },
            )
        };
        Results {
            report,
            parameters: (0..varied).map(|column| Parameter::new(report, column)).collect(),
            outcomes: grouped(columns.into_iter().map(outcome))
                .into_iter()
                .flat_map(|group| group.1)
                .collect(),
            average: averaged.map(|name| (name, spread)),
        }
    }

    pub(super) fn row_count(&self) -> usize {
        self.report.rows.len()
    }

    pub(super) fn parameter(&self, name: &str) -> Option<&Parameter> {
        self.parameters.iter().find(|parameter| parameter.name == name)
    }

    /// Those of the first figure that is kept.
    pub(super) fn first_outcomes(&self) -> impl Iterator<Item = &Outcome> {
        self.outcomes.iter().take_while(|outcome| outcome.figure == self.outcomes[0].figure)
    }

    /// The rows that agree in `parameters`, under names such as `k = 2, m = 1`.
    pub(super) fn settings(&self, parameters: &[&Parameter]) -> Vec<(String, Vec<usize>)> {
        let setting = |row: usize| Vec::from_iter(parameters.iter().map(|parameter| parameter.of_row[row]));
        let mut settings = grouped((0..self.row_count()).map(|row| (setting(row), row)));
        settings.sort();
        let part = |(parameter, index): (&&Parameter, usize)| {
            format!("{} = {}", parameter.name, parameter.values[index].0)
        };
        let name = |setting| Vec::from_iter(parameters.iter().zip(setting).map(part)).join(", ");
        settings.into_iter().map(|(setting, rows)| (name(setting), rows)).collect()
    }

    /// The series of one panel. `notes` is told what the legend leaves out.
    pub(super) fn series(
        &self,
        curves: Vec<Curve>,
        members: Option<Members>,
        notes: &mut Vec<String>,
    ) -> Vec<Series> {
        let Some((_, spread)) = self.average else { return curves.iter().map(Curve::centre_line).collect() };
        notes.extend(spread.note(curves.len()).filter(|note| !notes.contains(note)));
        spread.series(curves, members)
    }

    /// The numbers of the column whose name is such, by row.
    fn numbers(&self, is_wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = Option<f64>> {
        let column = self.report.header.iter().position(|name| is_wanted(name));
        self.report.rows.iter().map(move |row| row[column?].number())
    }

    pub(super) fn stopped_rows(&self) -> Vec<usize> {
        let times = self.numbers(|name| name == "stopped_at").enumerate();
        times.filter_map(|(row, time)| time.map(|_| row)).collect()
    }

    /// What the rows are averages of, and how many cases stopped or failed.
    pub(super) fn notes(&self) -> Vec<String> {
        let (rows, mut notes) = (self.row_count(), Vec::new());
        let is_blank = |&row: &usize| self.outcomes.iter().all(|outcome| outcome.of_row[row].is_blank());
        let failed = (0..rows).filter(is_blank).count();
        let sum = |end: &str| self.numbers(|name| name.ends_with(end)).flatten().sum::<f64>() as usize;
        let (stopped, cases) = match self.average {
            Some(_) => (sum(".stopped"), sum(".count")),
            None => (self.stopped_rows().len(), rows),
        };
        notes.extend(self.average.map(|(name, _)| format!("Statistics are over all values of {name}.")));
        if stopped > 0 {
            notes.push(format!("{stopped} of {cases} cases were stopped early, and count up to the stop."));
        }
        match self.average {
            _ if failed == 0 => {}
            Some(_) => notes.push(format!("Left out because a case failed: {failed} of {rows} averages.")),
            None => notes.push(format!("Left out because they failed: {failed} of {rows} cases.")),
        }
        notes
    }
}

impl Parameter {
    fn new(report: &Report, column: usize) -> Parameter {
        let groups = grouped(report.rows.iter().enumerate().map(|(index, row)| (row[column].text(), index)));
        let number = |text: &str| text.parse().ok().filter(|number: &f64| number.is_finite());
        let is_numeric = groups.iter().all(|(text, _)| number(text).is_some());
        let placed = |(rank, (text, rows)): (u32, (String, Vec<usize>))| {
            let place = number(&text).filter(|_| is_numeric).unwrap_or(rank.into());
            (number(&text).map_or(text, |number| rounded(number, 6)), place, rows)
        };
        let mut groups = Vec::from_iter((1..).zip(groups).map(placed));
        groups.sort_by(|a, b| a.1.total_cmp(&b.1));
        let (mut values, mut of_row) = (Vec::new(), vec![0; report.rows.len()]);
        for (label, place, rows) in groups {
            rows.iter().for_each(|&row| of_row[row] = values.len());
            values.push((label, place));
        }
        Parameter { name: report.header[column].clone(), values, is_numeric, of_row }
    }

    /// Its values evenly spaced, whatever they are.
    pub(super) fn named_axis(&self) -> Axis {
        Axis::named(&self.name, self.values.iter().map(|(label, _)| label.clone()).collect())
    }

    pub(super) fn axis(&self) -> Axis {
        let places = self.values.iter().map(|&(_, place)| place);
        if self.is_numeric { Axis::for_values(&self.name, places) } else { self.named_axis() }
    }

    /// Nothing lies between two records or two seeds.
    pub(super) fn is_continuous(&self) -> bool {
        self.is_numeric && self.name != "seed"
    }

    /// An outcome in some of the rows, along `axis`.
    pub(super) fn curve(&self, name: String, outcome: &Outcome, rows: &[usize]) -> Curve {
        let mut levels =
            Vec::from_iter(rows.iter().map(|&row| (self.values[self.of_row[row]].1, outcome.of_row[row])));
        levels.sort_by(|a, b| a.0.total_cmp(&b.0));
        Curve { name, levels, is_joined: self.is_continuous() }
    }
}

impl Outcome {
    pub(super) fn label(&self, subject: &str) -> String {
        match self.figure {
            SummaryFigure::Peak => format!("peak |{subject}|"),
            SummaryFigure::PeakTime => format!("time of peak {subject}"),
            figure => format!("{} {subject}", figure.name()),
        }
    }
}
