//! The response spectra of ground accelerations.

use std::f64::consts::TAU;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use bs_analysis::{WEAKEST_SHARE, peak_displacement, peak_velocity_and_acceleration, yield_strength};
use bs_diagnostic::{Diagnostic, Kind, Place, Result, number_text};
use bs_formats::output::{Cell, Report, Statistic};
use bs_formats::records::RecordOptions;
use bs_physics::Record;

use crate::model::Given;
use crate::sink::Sink;

const PERIODS: RangeInclusive<f64> = 1e-9..=1e9;
const MOST_ROWS: usize = 1_000_000;
/// In a record, for an oscillator that yields: it is followed through every one.
const MOST_CYCLES: f64 = 1e6;

#[derive(Clone, Debug)]
pub struct SpectrumOptions {
    /// Damping ratios. A lone one gets no column.
    pub ratios: Vec<f64>,
    pub periods: Vec<f64>,
    /// Must want an acceleration.
    pub record: RecordOptions,
    /// Adds `sv` and `sa`.
    pub absolute: bool,
    /// Adds `yield`.
    pub ductility: Option<f64>,
    /// Over the records, in place of their own rows.
    pub statistics: Option<Vec<String>>,
}

pub struct Spectra {
    /// A row for each record, ratio and period. A lone record gets no column.
    pub each: Report,
    /// If they were asked for: a row for each ratio and period.
    pub statistics: Option<Report>,
}

impl Spectra {
    pub fn into_table(self) -> Report {
        self.statistics.unwrap_or(self.each)
    }
}

pub fn spectra(
    paths: &[PathBuf],
    given: &Given,
    options: &SpectrumOptions,
    sink: &mut dyn Sink,
) -> Result<Spectra> {
    options.check(paths)?;
    let statistics = options.statistics.as_deref().map(Statistic::list).transpose()?;
    // A bad file is refused before the first one is worked on.
    let records = paths.iter().map(|path| options.read(path, given, sink)).collect::<Result<Vec<_>>>()?;
    let mut each = Report { header: options.header(), rows: Vec::new() };
    let mut shortfalls = Vec::new();
    for (path, record) in paths.iter().zip(&records) {
        let rows = options.rows(record).map_err(|error| error.at(Place::in_file(path, None)))?;
        shortfalls.extend(options.shortfall(&rows).map(|cause| cause.at(Place::in_file(path, None))));
        each.rows.extend(rows);
    }
    if each.rows.iter().all(|row| row.contains(&Cell::Empty)) && !shortfalls.is_empty() {
        return Err(shortfalls.swap_remove(0));
    }
    sink.notes(shortfalls.into_iter().map(|cause| Diagnostic { kind: Kind::Warning, ..cause }).collect());
    if paths.len() > 1 {
        let rows_each = options.ratios.len() * options.periods.len();
        each.header.insert(0, "record".into());
        for (index, row) in each.rows.iter_mut().enumerate() {
            row.insert(0, Cell::Text(paths[index / rows_each].display().to_string()));
        }
    }
    let statistics = statistics.map(|list| Statistic::over_records(&each, 1 + options.inputs(), &list));
    Ok(Spectra { each, statistics })
}

impl SpectrumOptions {
    fn check(&self, paths: &[PathBuf]) -> Result<()> {
        let SpectrumOptions { ratios, periods, .. } = self;
        if let Some(&bad) = ratios.iter().find(|ratio| !(0.0..1.0).contains(*ratio)) {
            let cure = "give ratios of at least 0 and below 1, such as 0.05 or 5%, with commas between them";
            return Err(Diagnostic::new(format!("--damping holds {}", number_text(bad)), cure));
        }
        if let Some(&bad) = periods.iter().find(|&&period| period != 0.0 && !PERIODS.contains(&period)) {
            return Err(Diagnostic::new(
                format!("--periods holds {}", number_text(bad)),
                format!("give periods in seconds: 0, or from {:e} to {:e}", PERIODS.start(), PERIODS.end()),
            ));
        }
        if let Some(bad) = self.ductility.filter(|ductility| !(1.0..f64::INFINITY).contains(ductility)) {
            let cure =
                "give 1 or more, such as 4: it is the peak displacement over the displacement at yield";
            return Err(Diagnostic::new(format!("--ductility is {bad}"), cure));
        }
        if paths.len().saturating_mul(ratios.len()).saturating_mul(periods.len()) > MOST_ROWS {
            let cause = format!("the table would have more than {MOST_ROWS} rows");
            return Err(Diagnostic::new(cause, "give fewer --periods, records or ratios of --damping"));
        }
        let mut sorted = Vec::from_iter(paths);
        sorted.sort();
        if let Some(pair) = sorted.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(Diagnostic::new(format!("{} is given twice", pair[0].display()), "give it once"));
        }
        match paths {
            [] => Err(Diagnostic::new("there is no record", "give one or more")),
            [_] if self.statistics.is_some() => {
                Err(Diagnostic::new("--statistics needs several records", "name them all, or leave it out"))
            }
            _ => Ok(()),
        }
    }

    fn read(&self, path: &Path, given: &Given, sink: &mut dyn Sink) -> Result<Record> {
        let mut notes = Vec::new();
        let loaded = given.record(path, path, &self.record, &mut notes);
        sink.notes(notes);
        let loaded = loaded?;
        sink.remark(Diagnostic::note(&loaded.info, "").at(Place::in_file(path, None)));
        let times = &loaded.record.times;
        let shortest = (times[times.len() - 1] - times[0]) / MOST_CYCLES;
        match self.periods.iter().find(|&&period| period > 0.0 && period < shortest) {
            Some(&period) if self.ductility.is_some() => {
                let cause = format!(
                    "it lasts over {MOST_CYCLES} periods of {} s, which is the limit for --ductility",
                    number_text(period)
                );
                let cure = "leave out that period; 0 gives the strength of a rigid oscillator";
                Err(Diagnostic::new(cause, cure).at(Place::in_file(path, None)))
            }
            _ => Ok(loaded.record),
        }
    }

    /// How many columns say which oscillator a row is for.
    fn inputs(&self) -> usize {
        if self.ratios.len() == 1 { 1 } else { 2 }
    }

    fn header(&self) -> Vec<String> {
        let mut names = ["damping", "period", "sd", "psv", "psa"][2 - self.inputs()..].to_vec();
        names.extend(if self.absolute { &["sv", "sa"][..] } else { &[] });
        names.extend(self.ductility.map(|_| "yield"));
        names.into_iter().map(String::from).collect()
    }

    fn rows(&self, record: &Record) -> Result<Vec<Vec<Cell>>> {
        let cases =
            self.ratios.iter().flat_map(|&ratio| self.periods.iter().map(move |&period| (ratio, period)));
        cases.map(|(ratio, period)| self.row(record, period, ratio)).collect()
    }

    fn row(&self, record: &Record, period: f64, ratio: f64) -> Result<Vec<Cell>> {
        let mut values = [ratio, period][2 - self.inputs()..].to_vec();
        // A rigid oscillator moves with the ground, and slips at any strength below the ground's peak.
        let rigid =
            (period == 0.0).then(|| record.values.iter().fold(0.0, |peak, value| value.abs().max(peak)));
        values.extend(rigid.map_or_else(
            || {
                let (sd, omega) = (peak_displacement(record, period, ratio), TAU / period);
                [sd, omega * sd, omega * omega * sd]
            },
            |peak| [0.0, 0.0, peak],
        ));
        if self.absolute {
            values.extend(
                rigid.map_or_else(
                    || peak_velocity_and_acceleration(record, period, ratio),
                    |peak| [0.0, peak],
                ),
            );
        }
        if !values.iter().all(|value| value.is_finite()) {
            let cause = "the response to it is too large to compute";
            return Err(Diagnostic::new(cause, "check its unit and its times"));
        }
        let strength = self.ductility.map(|ductility| match rigid {
            Some(peak) => (peak > 0.0).then_some(peak),
            None => yield_strength(record, period, ratio, ductility),
        });
        let cells = values.into_iter().map(Some).chain(strength);
        Ok(cells.map(|value| value.map_or(Cell::Empty, Cell::Number)).collect())
    }

    /// Why `yield` is empty in some of one record's rows.
    fn shortfall(&self, rows: &[Vec<Cell>]) -> Option<Diagnostic> {
        let mut empty = rows.iter().filter(|row| row.contains(&Cell::Empty));
        let (first, ductility) = (empty.next()?, number_text(self.ductility?));
        let [period, _, _, psa] = std::array::from_fn(|index| first[self.inputs() - 1 + index].number());
        if psa == Some(0.0) {
            let cause = format!("it does not shake, so no strength reaches a ductility of {ductility}");
            return Some(Diagnostic::new(cause, "check that it is the right file and --column"));
        }
        let cause = format!(
            "no strength down to {} of the elastic one reaches a ductility of {ductility} in {} of {} rows, the first \
             at a period of {} s",
            number_text(WEAKEST_SHARE),
            empty.count() + 1,
            rows.len(),
            number_text(period?),
        );
        Some(Diagnostic::new(cause, "ask for a lower --ductility"))
    }
}
