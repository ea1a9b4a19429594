//! What a column's name says about it. A saved table has nothing else to go by.

/// The sort of quantity, as an axis is labelled with it. Columns of one kind share a panel.
pub fn kind(column: &str) -> Option<String> {
    // A lone capital, such as V for volts, is somebody else's name.
    let lower = column.to_lowercase();
    let (subject, measure) = lower.rsplit_once('.').unwrap_or(("", column));
    let kind = match measure.replace("_abs", "").as_str() {
        _ if subject == "energy" => "energy",
        "u" | "ux" | "uy" | "uz" => "displacement",
        "v" | "vx" | "vy" | "vz" => "velocity",
        "a" | "ax" | "ay" | "az" if !subject.is_empty() => "acceleration",
        "energy" if numbered(subject).is_some_and(|(stem, _)| stem == "mode") => "mode energy",
        "energy" if !subject.is_empty() => "spring energy",
        "kinetic" if !subject.is_empty() => "kinetic energy",
        "flux" if !subject.is_empty() => "energy flux",
        "force" | "stretch" | "heat" if !subject.is_empty() => measure,
        "force_x" | "force_y" | "reaction" | "reaction_x" | "reaction_y" | "reaction_z"
            if !subject.is_empty() =>
        {
            "force"
        }
        "phase" if !subject.is_empty() => PHASE,
        "amplitude" => return Some(format!("{} amplitude", kind(subject)?)),
        "peak" | "rms" | "last" | "min" | "max" | "mean" => {
            return Some(format!("{measure} {}", kind(subject)?));
        }
        "sd" if subject.is_empty() => "displacement Sd",
        "psv" if subject.is_empty() => "pseudo-velocity",
        "psa" if subject.is_empty() => "pseudo-acceleration",
        _ => return None,
    };
    Some(kind.to_owned())
}

pub(crate) const PHASE: &str = "phase (degrees)";

/// A column's name as the label of an axis of its own.
pub(crate) fn axis_label(column: &str) -> String {
    match kind(column) {
        _ if column == "t" => "time".into(),
        Some(kind) if column.contains('.') && !column.contains(&kind) => format!("{kind}, {column}"),
        _ => column.into(),
    }
}

/// Whether two columns are one vector on different axes, as `base.ux` and `base.uy` are.
pub(crate) fn are_two_axes(first: &str, second: &str) -> bool {
    let [a, b] =
        [first, second].map(|column| column.strip_suffix(['x', 'y', 'z']).filter(|rest| rest.contains('.')));
    a.is_some() && a == b && first != second
}

/// Splits `b12` into `b` and 12. A grid's bodies, such as `g3_4`, are no chain's.
pub(crate) fn numbered(name: &str) -> Option<(&str, u32)> {
    let stem = name.trim_end_matches(|character: char| character.is_ascii_digit());
    let in_grid =
        stem.strip_suffix('_').is_some_and(|row| row.ends_with(|character: char| character.is_ascii_digit()));
    Some((stem, name[stem.len()..].parse().ok().filter(|_| !in_grid)?))
}

/// The chain `c2` has bodies `c21`, `c22`, ... `c210`. If `places` are such, takes off that `2` and returns it.
pub(crate) fn strip_shared_digits(places: &mut [f64]) -> Option<String> {
    let first = places.iter().copied().min_by(f64::total_cmp)?.floor().to_string();
    let shared = first.strip_suffix('1').filter(|shared| !shared.is_empty())?;
    let strip = |place: &f64| {
        let digits = place.floor().to_string();
        let own = digits.strip_prefix(shared).filter(|own| !own.starts_with('0'))?;
        Some(own.parse::<f64>().ok()? + place.fract())
    };
    let stripped: Vec<f64> = places.iter().map(strip).collect::<Option<_>>()?;
    places.copy_from_slice(&stripped);
    Some(shared.into())
}

/// Columns that measure the same thing along one chain.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Family {
    stems: [String; 2],
    measure: String,
}

impl Family {
    /// A column's family and its place along the chain. A spring lies midway between its bodies.
    pub(crate) fn of(column: &str) -> Option<(Family, f64)> {
        let (subject, measure) = column.split_once('.').unwrap_or((column, ""));
        let (from, to) = subject.split_once('-').unwrap_or((subject, subject));
        let ((from, first), (to, second)) = match (numbered(from), numbered(to)) {
            (Some(from), Some(to)) => (from, to),
            (None, Some((stem, 1))) if from == "ground" => ((stem, 0), (stem, 1)),
            (None, Some((stem, number))) if from == "ground" => ((from, number), (stem, number)),
            (Some((stem, number)), None) if to == "ground" => {
                ((stem, number), (stem, number.checked_add(1)?))
            }
            _ => return None,
        };
        // The spring that closes a ring comes after the last body.
        let place = if first.abs_diff(second) > 1 {
            f64::from(first) + 0.5
        } else {
            f64::from(first).midpoint(second.into())
        };
        Some((Family { stems: [from.into(), to.into()], measure: measure.into() }, place))
    }

    pub(crate) fn with_stems_ending_in(&self, digits: &str) -> Family {
        Family { stems: self.stems.clone().map(|stem| stem + digits), measure: self.measure.clone() }
    }

    /// What the places count.
    pub(crate) fn place_label(&self) -> String {
        match &self.stems {
            [from, to] if from != to => format!("place along {from}-{to}"),
            [stem, _] if stem == "mode" || stem.is_empty() || self.measure.is_empty() => {
                format!("{} number", stem.trim()).trim().into()
            }
            [stem, _] if matches!(self.measure.as_str(), "force" | "stretch" | "energy" | "flux") => {
                format!("place along {stem}")
            }
            [stem, _] => format!("body of chain {stem}"),
        }
    }

    pub(crate) fn measure(&self) -> &str {
        &self.measure
    }
}

/// Gathers equal keys, in the order in which they first appear.
pub(crate) fn grouped<K: Clone + Eq + std::hash::Hash, T>(
    items: impl IntoIterator<Item = (K, T)>,
) -> Vec<(K, Vec<T>)> {
    let mut places = std::collections::HashMap::new();
    let mut groups: Vec<(K, Vec<T>)> = Vec::new();
    for (key, item) in items {
        let place = *places.entry(key.clone()).or_insert(groups.len());
        if place == groups.len() {
            groups.push((key, Vec::new()));
        }
        groups[place].1.push(item);
    }
    groups
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_are_sorted_into_kinds() {
        assert_eq!(kind("roof.a_abs"), kind("ground.a"));
        assert_eq!(kind("G1_2.UY").unwrap(), "displacement");
        assert_eq!(kind("b1-b2.force.rms").unwrap(), "rms force");
        assert_eq!(kind("energy.input").unwrap(), "energy");
        assert_eq!([kind("Höhe"), kind("V")], [None, None]);
    }

    #[test]
    fn chains_are_told_from_grids_and_from_each_other() {
        let of = |column| Family::of(column).unwrap();
        assert_eq!((of("b1.u").0, 11.0), of("b11.u"));
        assert_eq!((of("ground-b1.force").0, 2.5), of("b2-b3.force"));
        assert_ne!(of("a1.u").0, of("r1.u").0);
        assert_ne!(of("a1.u").0, of("a1.v").0);
        assert_eq!([Family::of("g3_4.ux"), Family::of("roof.u")], [None, None]);
    }
}
