//! Curves that stand for many cases: a bold centre, a band for the spread, and each case as a thin line.

use bs_formats::output::{Cell, Statistic};

use crate::canvas::Point;
use crate::canvas::colour::{self, BLUE, GREY};
use crate::figure::{GAP, Series, Stroke};

/// More bands than this would hide each other.
const MOST_BANDS: usize = 7;

/// Which of a table's statistics are drawn, and how.
#[derive(Clone, Copy)]
pub(crate) struct Spread {
    centre: Option<Statistic>,
    band: Option<Band>,
}

#[derive(Clone, Copy)]
enum Band {
    Between(Statistic, Statistic),
    /// So far either side of the mean.
    Around(Statistic),
}

/// NaN for what is not drawn or not known.
#[derive(Clone, Copy)]
pub(crate) struct Level {
    pub(crate) centre: f64,
    edges: [f64; 2],
}

pub(crate) struct Curve {
    pub(crate) name: String,
    /// Places, in order, with the level at each.
    pub(crate) levels: Vec<(f64, Level)>,
    /// False if nothing lies between two places, as between two records.
    pub(crate) is_joined: bool,
}

/// The cases that one curve stands for.
pub(crate) struct Members {
    /// What each is, such as `record`.
    pub(crate) noun: String,
    pub(crate) lines: Vec<Vec<Point>>,
}

impl Level {
    pub(crate) fn is_blank(&self) -> bool {
        self.centre.is_nan() && self.edges[0].is_nan()
    }
}

impl Spread {
    /// The median if there is one, or else the mean. Around it the outermost percentiles, or else `std` or `sem`.
    pub(crate) fn of(statistics: &[Statistic]) -> Spread {
        let has = |statistic: Statistic| statistics.contains(&statistic).then_some(statistic);
        let mut ranked = Vec::from_iter(statistics.iter().filter_map(|&it| Some((it.percent()?, it))));
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (mean, median) = (has(Statistic::Mean), ranked.iter().find(|it| it.0 == 50.0).map(|it| it.1));
        match (&ranked[..], mean.and(has(Statistic::Std).or(has(Statistic::Sem)))) {
            (&[(_, low), .., (_, high)], _) => {
                Spread { centre: median.or(mean), band: Some(Band::Between(low, high)) }
            }
            (_, Some(scatter)) => Spread { centre: mean, band: Some(Band::Around(scatter)) },
            _ => Spread { centre: median.or(mean).or(statistics.first().copied()), band: None },
        }
    }

    /// `columns` says where `row` has each statistic.
    pub(crate) fn level(&self, row: &[Cell], columns: &[(Statistic, usize)]) -> Level {
        let value = |statistic: Statistic| {
            let column = columns.iter().find(|(known, _)| *known == statistic);
            column.and_then(|&(_, column)| row[column].number()).unwrap_or(f64::NAN)
        };
        let centre = self.centre.map_or(f64::NAN, value);
        let edges = match self.band {
            Some(Band::Between(low, high)) => [value(low), value(high)],
            Some(Band::Around(scatter)) => [centre - value(scatter), centre + value(scatter)],
            None => [f64::NAN; 2],
        };
        Level { centre, edges }
    }

    pub(crate) fn centre_name(&self) -> Option<String> {
        self.centre
            .map(|centre| if centre.percent() == Some(50.0) { "median".into() } else { centre.to_string() })
    }

    fn band_name(&self) -> Option<String> {
        self.band.map(|band| match band {
            Band::Between(low, high) => format!("{low} to {high}"),
            Band::Around(scatter) => format!("mean ± {scatter}"),
        })
    }

    /// What the lines and bands are, where the legend names the curves instead. `curves` is the most in a panel.
    pub(crate) fn note(&self, curves: usize) -> Option<String> {
        let line = self.centre_name().map(|name| format!("Centres: {name}."));
        let band = self.band_name().filter(|_| self.has_bands(curves)).map(|name| format!("Bands: {name}."));
        (curves > 1).then(|| Vec::from_iter(line.into_iter().chain(band)).join(" "))
    }

    fn has_bands(&self, curves: usize) -> bool {
        self.band.is_some() && (curves <= MOST_BANDS || self.centre.is_none())
    }

    /// The series of one panel. Only a lone curve shows its `members`.
    pub(crate) fn series(&self, mut curves: Vec<Curve>, members: Option<Members>) -> Vec<Series> {
        let (count, mut all) = (curves.len(), Vec::new());
        for (index, curve) in curves.iter_mut().enumerate() {
            if !curve.is_joined && self.has_bands(count) {
                // Bars at one place stand side by side.
                let shift = 0.5 * ((index as f64 + 0.5) / count as f64 - 0.5);
                curve.levels.iter_mut().for_each(|(place, _)| *place += shift);
            }
            let colour = Some(if count == 1 { BLUE } else { colour::of_line(index, count) });
            let mut own_name = curve.name.clone();
            let mut name = |role: String| if count == 1 { role } else { std::mem::take(&mut own_name) };
            if let Some(role) = self.centre_name() {
                let line = curve.centre_line();
                let stroke = if curve.is_joined && count <= MOST_BANDS { Stroke::Bold } else { line.stroke };
                all.push(Series { name: name(role), stroke, colour, ..line });
            }
            if let Some(role) = self.band_name().filter(|_| self.has_bands(count)) {
                all.push(Series { name: name(role), points: curve.edges(), stroke: Stroke::Band, colour });
            }
        }
        all.extend(members.filter(|_| count == 1).map(Members::series));
        all
    }
}

impl Curve {
    pub(crate) fn centre_line(&self) -> Series {
        let points = self.levels.iter().map(|&(place, level)| [place, level.centre]).collect();
        let series = Series::samples(&self.name, points);
        if self.is_joined { series } else { Series { stroke: Stroke::Dots, ..series } }
    }

    fn edges(&self) -> Vec<Point> {
        let pair = |&(place, Level { edges, .. }): &(f64, Level)| {
            let is_known = edges.iter().all(|edge| edge.is_finite());
            let gap = (!self.is_joined).then_some([GAP; 2]);
            [if is_known { edges.map(|edge| [place, edge]) } else { [GAP; 2] }].into_iter().chain(gap)
        };
        self.levels.iter().flat_map(pair).flatten().collect()
    }
}

impl Members {
    fn series(self) -> Series {
        let name = format!("each {} ({})", self.noun, self.lines.len());
        Series { name, points: self.lines.join(&GAP), stroke: Stroke::Thin, colour: Some(GREY) }
    }
}
