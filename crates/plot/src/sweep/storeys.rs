//! A sweep's figures up the height of a building or along a chain, with a curve for each row.

use bs_diagnostic::Result;

use super::results::{Outcome, Results};
use crate::figure::Figure;
use crate::profile::{self, Profile};
use crate::spread::{Curve, Members};

/// `cases` are those that the `results` are averages of.
pub(super) fn figure(results: &Results, cases: Option<&Results>) -> Result<Figure> {
    let mut notes = Vec::new();
    let places =
        results.first_outcomes().enumerate().map(|(place, outcome)| (outcome.column.as_str(), place));
    let profiles = Profile::all_in(places, &mut notes)?;
    let settings =
        results.settings(&Vec::from_iter(results.parameters.iter().filter(|it| it.values.len() > 1)));
    let panel = |profile: &Profile<usize>| {
        let curve = |name: &str, outcomes: &[Outcome], row: usize| {
            let levels = profile.storeys.iter().map(|&(height, place)| (height, outcomes[place].of_row[row]));
            Curve { name: name.into(), levels: levels.collect(), is_joined: true }
        };
        let rows = settings.iter().flat_map(|(name, rows)| rows.iter().map(move |&row| (name, row)));
        let curves = rows.map(|(name, row)| curve(name, &results.outcomes, row)).collect();
        let members = cases.zip(results.average).map(|(cases, (noun, _))| {
            let lines =
                (0..cases.row_count()).map(|row| curve("", &cases.outcomes, row).centre_line().points);
            Members { noun: noun.into(), lines: lines.collect() }
        });
        profile
            .panel(results.outcomes[0].label(&profile.subject()), results.series(curves, members, &mut notes))
    };
    let panels = profiles.iter().map(panel).collect();
    Ok(profile::figure(&profiles, panels, notes))
}
