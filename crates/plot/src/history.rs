//! A run's rows, reduced as they come to what a picture can show.

use std::path::Path;

use bs_diagnostic::Result;
use serde::{Deserialize, Serialize};

use crate::figure::{Axis, Extent, Figure, Series};
use crate::names::{Family, grouped, kind};
use crate::style::Style;
use crate::{chart, profile};

/// Past this many columns, neighbours of one kind share a track.
const MOST_TRACKS: usize = 500;
/// So few columns of one kind keep a track each, however many others there are.
const FEW_COLUMNS: usize = 32;
/// Bins times tracks, which bounds the memory.
const CELLS: usize = 1 << 17;
/// The first such part of the bins keeps its detail when bins merge, for a logarithmic time axis.
const OPENING_PART: usize = 16;
/// 2^53: an array of floats counts exactly up to here.
const MOST_ROWS: f64 = 9_007_199_254_740_992.0;

/// Checkpoints store this, so its fields are part of their format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct History {
    /// Each track is named after its first column.
    tracks: Vec<String>,
    track_of_column: Vec<u32>,
    rows: u64,
    rows_per_bin: u64,
    bins: Vec<Bin>,
    /// Finer bins for the start of the run.
    opening: Vec<Bin>,
}

/// Consecutive rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Bin {
    /// The first and the last.
    times: [f64; 2],
    /// Each track's least and greatest value, in the order in which they came. NaN until it has one.
    extremes: Vec<[f64; 2]>,
}

fn widen(extremes: &mut [f64; 2], value: f64) {
    let [earlier, later] = *extremes;
    let (least, greatest) = if earlier < later { (earlier, later) } else { (later, earlier) };
    if value < least {
        *extremes = [greatest, value];
    } else if value > greatest {
        *extremes = [least, value];
    } else if earlier.is_nan() {
        *extremes = [value, value];
    }
}

impl Bin {
    /// The bins that two of a checkpoint's arrays hold, if their lengths agree.
    fn list(times: &[f64], extremes: &[f64], tracks: usize) -> Option<Vec<Bin>> {
        let (times, []) = times.as_chunks() else { return None };
        let (extremes, []) = extremes.as_chunks() else { return None };
        let bin = |(index, &times)| Bin { times, extremes: extremes[index * tracks..][..tracks].to_vec() };
        (extremes.len() == times.len() * tracks).then(|| times.iter().enumerate().map(bin).collect())
    }

    fn followed_by(&self, next: &Bin) -> Bin {
        let mut both = Bin { times: [self.times[0], next.times[1]], extremes: self.extremes.clone() };
        for (extremes, later) in both.extremes.iter_mut().zip(&next.extremes) {
            later.iter().for_each(|&value| widen(extremes, value));
        }
        both
    }
}

impl History {
    /// `names` leaves out `t`.
    pub fn new(names: &[String]) -> History {
        let (mut tracks, mut track_of_column) = (Vec::new(), vec![0; names.len()]);
        for columns in tracks_for(names) {
            columns.iter().for_each(|&column| track_of_column[column] = tracks.len() as u32);
            tracks.push(names[columns[0]].clone());
        }
        History { tracks, track_of_column, rows: 0, rows_per_bin: 1, bins: Vec::new(), opening: Vec::new() }
    }

    /// Whole rows, each `t` and then the columns.
    pub fn push_rows(&mut self, rows: &[f64]) {
        for row in rows.chunks_exact(self.track_of_column.len() + 1) {
            if self.bins.len() >= self.most_bins() && self.rows.is_multiple_of(self.rows_per_bin) {
                self.merge_bins();
            }
            if self.rows.is_multiple_of(self.rows_per_bin) {
                self.bins.push(Bin { times: [row[0]; 2], extremes: vec![[f64::NAN; 2]; self.tracks.len()] });
            }
            if let Some(bin) = self.bins.last_mut() {
                bin.times[1] = row[0];
                for (&value, &track) in row[1..].iter().zip(&self.track_of_column) {
                    widen(&mut bin.extremes[track as usize], value);
                }
            }
            self.rows += 1;
        }
    }

    /// The history as a checkpoint stores it. These names and their meanings are kept for good.
    ///
    /// | Name | Values |
    /// |---|---|
    /// | `track_of_column` | For each column but `t`, its track, counted from 0 |
    /// | `rows` | One: how many rows have come |
    /// | `rows_per_bin` | One: how many consecutive rows make a full bin |
    /// | `bin_times` | For each bin, the times of its first and last row |
    /// | `bin_extremes` | For each bin, for each track, its two extremes in the order in which they came, or NaN |
    /// | `opening_times`, `opening_extremes` | The same for the finer bins that cover the start of the run |
    pub fn to_arrays(&self) -> Vec<(&'static str, Vec<f64>)> {
        let times = |bins: &[Bin]| bins.iter().flat_map(|bin| bin.times).collect();
        let extremes = |bins: &[Bin]| bins.iter().flat_map(|bin| bin.extremes.concat()).collect();
        vec![
            ("track_of_column", self.track_of_column.iter().map(|&track| f64::from(track)).collect()),
            ("rows", vec![self.rows as f64]),
            ("rows_per_bin", vec![self.rows_per_bin as f64]),
            ("bin_times", times(&self.bins)),
            ("bin_extremes", extremes(&self.bins)),
            ("opening_times", times(&self.opening)),
            ("opening_extremes", extremes(&self.opening)),
        ]
    }

    /// Undoes [`History::to_arrays`]; `array` looks one up by its name. `columns` leaves out `t`.
    /// Gives `None` if an array is missing, or if they do not fit each other or the columns.
    pub fn from_arrays<'a>(columns: &[String], array: impl Fn(&str) -> Option<&'a [f64]>) -> Option<History> {
        let whole =
            |value: f64| ((0.0..MOST_ROWS).contains(&value) && value.fract() == 0.0).then_some(value as u64);
        let count = |name| whole(<[f64; 1]>::try_from(array(name)?).ok()?[0]);
        let track_of_column: Vec<u32> = array("track_of_column")?
            .iter()
            .map(|&track| whole(track)?.try_into().ok())
            .collect::<Option<_>>()?;
        // Tracks are numbered in the order of their first columns.
        let mut tracks = Vec::new();
        for (name, &track) in columns.iter().zip(&track_of_column) {
            if track as usize == tracks.len() {
                tracks.push(name.clone());
            } else if track as usize > tracks.len() {
                return None;
            }
        }
        let history = History {
            rows: count("rows")?,
            rows_per_bin: count("rows_per_bin")?,
            bins: Bin::list(array("bin_times")?, array("bin_extremes")?, tracks.len())?,
            opening: Bin::list(array("opening_times")?, array("opening_extremes")?, tracks.len())?,
            tracks,
            track_of_column,
        };
        let bins = history.bins.len();
        let fits = history.track_of_column.len() == columns.len()
            && history.rows_per_bin.is_power_of_two()
            && bins as u64 == history.rows.div_ceil(history.rows_per_bin)
            && (history.bins_in_opening()..=history.most_bins()).contains(&bins);
        fits.then_some(history)
    }

    pub fn draw(&self, path: &Path, title: &str, style: &Style) -> Result<()> {
        let mut figure = over_time((0..self.tracks.len()).map(|track| self.series(track)).collect());
        figure.notes.extend(self.note());
        figure.with_log_axes(style).save(path, title, style)
    }

    /// The peak of each storey.
    pub fn draw_profile(&self, path: &Path, title: &str, style: &Style) -> Result<()> {
        let range = |track: usize| Extent::of(self.bins.iter().flat_map(|bin| bin.extremes[track]));
        let columns = self.tracks.iter().enumerate().map(|(track, name)| (name.as_str(), range(track)));
        profile::of_peaks(path, columns, Vec::from_iter(self.note()), title, style)
    }

    fn note(&self) -> Option<String> {
        let columns = self.track_of_column.len();
        (self.tracks.len() < columns)
            .then(|| format!("{columns} columns; neighbours are drawn together, by their extremes."))
    }

    fn most_bins(&self) -> usize {
        (CELLS / self.tracks.len().max(1)).next_power_of_two().clamp(512, 4096)
    }

    /// How many of the bins the opening stands in for.
    fn bins_in_opening(&self) -> usize {
        if self.opening.is_empty() { 0 } else { self.most_bins() / OPENING_PART / 2 }
    }

    fn merge_bins(&mut self) {
        let detail = self.bins_in_opening()..self.most_bins() / OPENING_PART;
        self.opening.extend_from_slice(&self.bins[detail]);
        self.bins = self.bins.chunks_exact(2).map(|pair| pair[0].followed_by(&pair[1])).collect();
        self.rows_per_bin *= 2;
    }

    fn series(&self, track: usize) -> Series {
        let bins = self.opening.iter().chain(&self.bins[self.bins_in_opening()..]);
        let mut points: Vec<_> =
            bins.flat_map(|bin| [0, 1].map(|end| [bin.times[end], bin.extremes[track][end]])).collect();
        points.dedup();
        Series::line(&self.tracks[track], points)
    }
}

fn over_time(series: Vec<Series>) -> Figure {
    chart::of_columns(&Axis { tight: true, ..Axis::new("time") }, series, true)
}

/// Draws columns that have already been thinned, each as its name and its `[t, value]`.
pub fn curves(path: &Path, curves: Vec<(String, Vec<[f64; 2]>)>, title: &str) -> Result<()> {
    let series = curves.into_iter().map(|(name, points)| Series::line(&name, points));
    over_time(series.collect()).save(path, title, &Style::default())
}

/// The columns of each track, in the order of their first.
fn tracks_for(names: &[String]) -> Vec<Vec<usize>> {
    let stride = names.len().div_ceil(MOST_TRACKS).max(1);
    let families = grouped(
        names.iter().enumerate().map(|(column, name)| (Family::of(name).map(|found| found.0), column)),
    );
    let (chains, others): (Vec<_>, Vec<_>) = families
        .into_iter()
        .partition(|(family, columns)| family.is_some() && columns.len() > FEW_COLUMNS.max(stride));
    let kinds = grouped(
        others.into_iter().flat_map(|(_, columns)| columns).map(|column| (kind(&names[column]), column)),
    );
    let mut tracks = Vec::new();
    for columns in chains.into_iter().map(|chain| chain.1).chain(kinds.into_iter().map(|kind| kind.1)) {
        let stride = stride.min(columns.len().div_ceil(FEW_COLUMNS));
        tracks.extend(columns.chunks(stride).map(<[usize]>::to_vec));
    }
    tracks.sort_unstable_by_key(|columns| columns[0]);
    tracks
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows_with_spikes(count: u32) -> Vec<f64> {
        let value = |row: u32| match row {
            77_777 => 9.0,
            77_778 => -8.0,
            _ => libm::sin(f64::from(row)),
        };
        (0..count).flat_map(|row| [f64::from(row), value(row)]).collect()
    }

    #[test]
    fn peaks_and_the_first_rows_survive_in_bounded_memory() {
        let mut history = History::new(&["b1.u".into()]);
        history.push_rows(&rows_with_spikes(300_000));
        let points = history.series(0).points;
        assert!(points.len() < 12_000);
        assert!(points.is_sorted_by_key(|point| point[0]));
        assert!(points.iter().any(|&[t, u]| u == 9.0 && (t - 77_777.0).abs() < 150.0));
        assert!(points.iter().any(|point| point[1] == -8.0));
        assert_eq!((points[3], points[points.len() - 1][0]), ([3.0, libm::sin(3.0)], 299_999.0));
    }

    #[test]
    fn batching_makes_no_difference() {
        let rows = rows_with_spikes(20_001);
        let [mut whole, mut pieces] = [(); 2].map(|()| History::new(&["b1.u".into()]));
        whole.push_rows(&rows);
        rows.chunks(2 * 37).for_each(|batch| pieces.push_rows(batch));
        assert_eq!(whole, pieces);
    }

    #[test]
    fn arrays_restore_a_history_and_damaged_ones_are_refused() {
        let columns = ["b1.u".to_owned()];
        let restore = |arrays: &[(&str, Vec<f64>)]| {
            History::from_arrays(&columns, |name| Some(&arrays.iter().find(|array| array.0 == name)?.1))
        };
        let mut history = History::new(&columns);
        history.push_rows(&rows_with_spikes(20_001));
        let arrays = history.to_arrays();
        assert_eq!(restore(&arrays), Some(history));
        for index in 0..arrays.len() {
            let mut damaged = arrays.clone();
            damaged[index].1.pop();
            assert_eq!(restore(&damaged), None, "{} cut short", arrays[index].0);
        }
        for (index, value) in [(0, 1.0), (0, -1.0), (1, 5.0), (1, f64::NAN), (2, 0.0), (2, 8.5)] {
            let mut damaged = arrays.clone();
            damaged[index].1[0] = value;
            assert_eq!(restore(&damaged), None, "{} = {value}", arrays[index].0);
        }
    }

    #[test]
    fn many_columns_share_tracks_only_within_their_own_chain() {
        let mut names: Vec<String> =
            (1..=20_000).flat_map(|body| [format!("a{body}.u"), format!("r{body}.u")]).collect();
        names.push("energy.total".into());
        let tracks = tracks_for(&names);
        assert!(tracks.len() <= MOST_TRACKS + 3);
        assert!(tracks.iter().all(|columns| columns.iter().all(|column| column % 2 == columns[0] % 2)));
        assert_eq!(tracks[tracks.len() - 1], [40_000]);
    }
}
