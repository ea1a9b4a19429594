//! A figure of each storey, such as its peak drift, up the height of a building; or energies along a chain.

use std::path::Path;

use bs_diagnostic::{Diagnostic, Result};

use crate::figure::{Axis, Extent, Figure, Panel, Series, Ticks};
use crate::names::{grouped, kind, numbered};
use crate::style::Style;

const MOST_PANELS: usize = 6;

/// Columns that measure the same thing at several heights, each with a `T`.
pub(crate) struct Profile<T> {
    stem: String,
    measure: String,
    /// Whether the places run across the page, as those of a chain.
    lies: bool,
    /// From the lowest up.
    pub(crate) storeys: Vec<(f64, T)>,
}

/// The stem and the measure of a column, and its height. A spring is in the storey under its second body.
fn storey_of(column: &str) -> Option<((String, &str), u32)> {
    let (subject, measure) = column.split_once('.').unwrap_or((column, ""));
    let (from, to) = subject.split_once('-').map_or((None, subject), |(from, to)| (Some(from), to));
    // The second springs of all storeys, `f1-f2#2` and so on, have a profile of their own.
    let (to, twin) = to.split_at(to.find('#').unwrap_or(to.len()));
    let (stem, number) = numbered(to).filter(|(stem, _)| *stem != "mode")?;
    // A brace across several storeys is in none of them.
    let is_storey = from.is_none_or(|from| match numbered(from) {
        Some((below, lower)) if below == stem => lower.checked_add(1) == Some(number),
        _ => number == 1,
    });
    is_storey.then(|| ((format!("{stem}{twin}"), measure), number))
}

/// Whether the profiles of these columns, or of a sweep's figures of them, are a chain's and not a building's.
pub fn is_along_a_chain<'a>(columns: impl IntoIterator<Item = &'a str>) -> bool {
    let is_energy = |((_, measure), _): ((String, &str), u32)| {
        matches!(measure.split('.').next(), Some("kinetic" | "energy" | "flux"))
    };
    columns.into_iter().filter_map(storey_of).any(is_energy)
}

impl<T> Profile<T> {
    /// There is at least one. `notes` is told which columns are in none.
    pub(crate) fn all_in<'a>(
        columns: impl IntoIterator<Item = (&'a str, T)>,
        notes: &mut Vec<String>,
    ) -> Result<Vec<Profile<T>>> {
        let columns = Vec::from_iter(columns);
        let lies = is_along_a_chain(columns.iter().map(|column| column.0));
        let families = grouped(columns.into_iter().map(|(name, item)| {
            let (family, height) = storey_of(name).unzip();
            (family, (name, height.unwrap_or(0), item))
        }));
        let (mut profiles, mut left_out) = (Vec::new(), Vec::new());
        for (family, members) in families {
            let Some((stem, measure)) = family.filter(|_| members.len() > 1 && profiles.len() < MOST_PANELS)
            else {
                left_out.extend(members.iter().map(|member| member.0));
                continue;
            };
            // In a chain, a spring lies midway between its bodies.
            let shift = |name: &str| if lies && name.contains('-') { 0.5 } else { 0.0 };
            let placed =
                members.into_iter().map(|(name, height, item)| (f64::from(height) - shift(name), item));
            let mut storeys = Vec::from_iter(placed);
            storeys.sort_by(|a, b| a.0.total_cmp(&b.0));
            profiles.push(Profile { stem, measure: measure.into(), lies, storeys });
        }
        if profiles.is_empty() {
            let cause = "--chart profile needs one column for each of several storeys, such as f1.u and f2.u";
            return Err(Diagnostic::new(cause, "output them, as with --columns '*.stretch'"));
        } else if !left_out.is_empty() {
            let more = if left_out.len() > 6 { ", ..." } else { "" };
            notes.push(format!("Not drawn: {}{more}.", left_out[..left_out.len().min(6)].join(", ")));
        }
        Ok(profiles)
    }

    /// What is measured, such as `displacement` or `acceleration, a_abs`.
    pub(crate) fn subject(&self) -> String {
        let Profile { stem, measure, .. } = self;
        match kind(&format!("{stem}.{measure}")) {
            _ if measure.is_empty() => stem.clone(),
            Some(kind) if measure.len() == 1 || kind.contains("energy") => kind,
            Some(kind) if kind == "acceleration" && measure == "a_abs" => "absolute acceleration".into(),
            _ => measure.clone(),
        }
    }

    /// The series have the height as their `x`.
    pub(crate) fn panel(&self, label: String, series: Vec<Series>) -> Panel {
        if self.lies {
            let places = Axis { ticks: Ticks::Whole, ..Axis::new(format!("place along {}", self.stem)) };
            return Panel::new(places, axis_along_a_chain(label), series);
        }
        let is_of_bodies = matches!(self.measure.as_bytes(), [b'u' | b'v' | b'a', ..]);
        let height = Axis { ticks: Ticks::Whole, ..Axis::new(if is_of_bodies { "floor" } else { "storey" }) };
        Panel { heading: self.stem.clone(), ..Panel::new(height, Axis::from_zero(label), series).turned() }
    }
}

/// A steady flux is the same everywhere, and only an axis from zero shows it so.
pub(crate) fn axis_along_a_chain(label: String) -> Axis {
    if label.ends_with("flux") { Axis::from_zero(label) } else { Axis::new(label) }
}

/// Buildings stand side by side, and chains lie in a stack. They are named only if there are several.
pub(crate) fn figure<T>(profiles: &[Profile<T>], mut panels: Vec<Panel>, notes: Vec<String>) -> Figure {
    if panels.iter().all(|panel| panel.heading == panels[0].heading) {
        panels.iter_mut().for_each(|panel| panel.heading.clear());
    }
    let figure = if profiles[0].lies { Figure::grid(panels, 1) } else { Figure::side_by_side(panels) };
    let mut figure = figure.with_one_legend_a_row();
    figure.notes = notes;
    figure
}

/// Refuses columns that have no profile, before there are any rows.
pub fn check_profile(columns: &[String]) -> Result<()> {
    Profile::all_in(columns.iter().map(|name| (name.as_str(), ())), &mut Vec::new()).map(drop)
}

/// `columns` has the name and the range of each.
pub(crate) fn of_peaks<'a>(
    path: &Path,
    columns: impl IntoIterator<Item = (&'a str, Extent)>,
    mut notes: Vec<String>,
    title: &str,
    style: &Style,
) -> Result<()> {
    let panel = |profile: &Profile<Extent>| {
        let peak = |range: Extent| if range.is_empty() { f64::NAN } else { range.magnitude() };
        let points = profile.storeys.iter().map(|&(height, range)| [height, peak(range)]).collect();
        profile.panel(format!("peak |{}|", profile.subject()), vec![Series::samples("", points)])
    };
    let profiles = Profile::all_in(columns, &mut notes)?;
    figure(&profiles, profiles.iter().map(panel).collect(), notes)
        .with_log_axes(style)
        .save(path, title, style)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn springs_in_parallel_have_a_profile_each() {
        let names = ["ground-f1#1.force", "f1-f2#1.force", "ground-f1#2.force", "f1-f2#2.force"];
        let profiles = Profile::all_in(names.into_iter().zip(0..), &mut Vec::new()).unwrap();
        let storeys = Vec::from_iter(profiles.iter().map(|it| &it.storeys[..]));
        assert_eq!(storeys, [[(1.0, 0), (2.0, 1)], [(1.0, 2), (2.0, 3)]]);
    }

    #[test]
    fn springs_are_in_the_storey_under_their_second_body() {
        let names =
            ["f1-f2.stretch", "base-f1.stretch", "ground-f3.stretch", "f1-f3.stretch", "f2-ground.stretch"];
        let mut notes = Vec::new();
        let profiles = Profile::all_in(names.into_iter().zip(0..), &mut notes).unwrap();
        assert_eq!(Vec::from_iter(profiles.iter().map(|it| &it.storeys[..])), [[(1.0, 1), (2.0, 0)]]);
        assert_eq!(notes, ["Not drawn: ground-f3.stretch, f1-f3.stretch, f2-ground.stretch."]);
    }
}
