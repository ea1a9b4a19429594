//! What `--statistics` can tell of a sample, such as one figure over a set of records.

use std::fmt::{self, Display};

use bs_diagnostic::Result;

use super::report::{Cell, Report};
use crate::message::choices;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Statistic {
    Mean,
    /// The sample's standard deviation, with n - 1.
    Std,
    /// The standard error of the mean.
    Sem,
    Min,
    Max,
    Median,
    /// From 0 to 100.
    Percentile(f64),
}

const NAMED: [(&str, Statistic); 6] = [
    ("mean", Statistic::Mean),
    ("std", Statistic::Std),
    ("sem", Statistic::Sem),
    ("min", Statistic::Min),
    ("max", Statistic::Max),
    ("median", Statistic::Median),
];

impl Statistic {
    fn named(name: &str) -> Option<Statistic> {
        if let Some(&(_, statistic)) = NAMED.iter().find(|(known, _)| *known == name) {
            return Some(statistic);
        }
        let digits = name.strip_prefix('p').filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))?;
        digits.parse().ok().filter(|percent| (0.0..=100.0).contains(percent)).map(Statistic::Percentile)
    }

    /// The value of `--statistics`.
    pub fn list(names: &[String]) -> Result<Vec<Statistic>> {
        let cure =
            "choose among mean, std, sem, min, max, median, and percentiles from p0 to p100, such as p84";
        choices("--statistics", names, Statistic::named, cure)
    }

    /// Splits `drift.peak.p84` into `drift.peak` and its statistic.
    pub fn split(heading: &str) -> Option<(&str, Statistic)> {
        // A percentile may have a decimal point.
        let mut dots = heading.rmatch_indices('.').take(2);
        dots.find_map(|(dot, _)| Some((&heading[..dot], Statistic::named(&heading[dot + 1..])?)))
    }

    /// Its place in the sorted sample, from 0 to 100, if it is that kind of statistic.
    pub fn percent(self) -> Option<f64> {
        match self {
            Statistic::Mean | Statistic::Std | Statistic::Sem => None,
            Statistic::Min => Some(0.0),
            Statistic::Median => Some(50.0),
            Statistic::Max => Some(100.0),
            Statistic::Percentile(percent) => Some(percent),
        }
    }

    /// A cell for each of `statistics`. All are empty if a value is NaN, since the others alone would mislead.
    pub(super) fn cells(statistics: &[Statistic], mut sample: Vec<f64>) -> impl Iterator<Item = Cell> {
        let is_whole = !sample.is_empty() && !sample.iter().any(|value| value.is_nan());
        sample.sort_by(f64::total_cmp);
        statistics.iter().map(move |statistic| {
            let value = is_whole.then(|| statistic.of(&sample));
            value.filter(|value| !value.is_nan()).map_or(Cell::Empty, Cell::Number)
        })
    }

    /// For a table that lists the same rows for each record in turn. Its first column names the record, and its results
    /// start at column `results`. Gives each of those rows once, with the statistics of each result.
    pub fn over_records(report: &Report, results: usize, statistics: &[Statistic]) -> Report {
        let rows_each = report.rows.iter().take_while(|row| row[0] == report.rows[0][0]).count();
        let row = |first: usize| {
            let rows = report.rows[first..].iter().step_by(rows_each);
            let sample =
                |column: usize| rows.clone().map(|row| row[column].number().unwrap_or(f64::NAN)).collect();
            let cells = (results..report.header.len())
                .flat_map(|column| Statistic::cells(statistics, sample(column)));
            report.rows[first][1..results].iter().cloned().chain(cells).collect()
        };
        let mut header = report.header[1..results].to_vec();
        header.extend(report.header[results..].iter().flat_map(|name| Statistic::headings(statistics, name)));
        Report { header, rows: (0..rows_each).map(row).collect() }
    }

    pub(super) fn headings(statistics: &[Statistic], name: &str) -> Vec<String> {
        statistics.iter().map(|statistic| format!("{name}.{statistic}")).collect()
    }

    /// NaN for the scatter of a single value.
    fn of(self, sorted: &[f64]) -> f64 {
        let count = sorted.len() as f64;
        if let Some(percent) = self.percent() {
            // Linear between the sorted values, as NumPy's default.
            let place = percent * (count - 1.0) / 100.0;
            let (below, above) = (sorted[place.floor() as usize], sorted[place.ceil() as usize]);
            return if below == above { below } else { below + place.fract() * (above - below) };
        }
        // Summed about a middle value, so that equal values have exactly that mean and no scatter.
        let middle = sorted[sorted.len() / 2];
        let mean = middle + sorted.iter().map(|value| (value - middle) / count).sum::<f64>();
        let variance =
            sorted.iter().map(|value| (value - mean) * (value - mean)).sum::<f64>() / (count - 1.0);
        match self {
            Statistic::Std => variance.sqrt(),
            Statistic::Sem => (variance / count).sqrt(),
            _ => mean,
        }
    }
}

impl Display for Statistic {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match NAMED.iter().find(|(_, statistic)| statistic == self) {
            Some((name, _)) => formatter.write_str(name),
            None => write!(formatter, "p{}", self.percent().unwrap_or_default()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(names: &str, sample: &[f64]) -> Vec<Option<f64>> {
        let statistics = Statistic::list(&Vec::from_iter(names.split(',').map(String::from))).unwrap();
        Statistic::cells(&statistics, sample.to_vec()).map(|cell| cell.number()).collect()
    }

    #[test]
    fn statistics_are_numpys() {
        // numpy.mean, std with ddof=1, that over √6, and percentile.
        let expected = [4.0, 4.774934554525329, 1.949358868961793, -2.0, 11.0, 3.0, -1.625, 0.4, 8.6, 11.0];
        let found = of("mean,std,sem,min,max,median,p2.5,p16,p84,p100", &[4.0, -2.0, 11.0, 1.0, 8.0, 2.0]);
        for (found, expected) in found.into_iter().zip(expected) {
            assert!((found.unwrap() - expected).abs() < 1e-14, "{found:?} is not {expected}");
        }
    }

    #[test]
    fn one_value_has_no_scatter_and_a_missing_one_spoils_all() {
        assert_eq!(of("mean,sem,p16", &[3.0]), [Some(3.0), None, Some(3.0)]);
        assert_eq!(of("mean,std", &[0.1; 7]), [Some(0.1), Some(0.0)]);
        assert_eq!(of("mean,min", &[3.0, f64::NAN]), [None, None]);
    }

    #[test]
    fn a_heading_gives_back_its_statistic() {
        assert_eq!(Statistic::split("a.u.peak.p97.5"), Some(("a.u.peak", Statistic::Percentile(97.5))));
        assert_eq!(Statistic::split("psa.mean"), Some(("psa", Statistic::Mean)));
        assert_eq!(["a.peak", "p5", "a.p101", "a.p-0"].map(Statistic::split), [None; 4]);
    }
}
