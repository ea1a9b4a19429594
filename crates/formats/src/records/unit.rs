//! The quantities that records hold, and their units in all the usual spellings.

use std::fmt;

use bs_diagnostic::{Diagnostic, Result};

use crate::message::shown;
use crate::table::heading::name_and_unit;
use crate::table::number::half_width;

const STANDARD_GRAVITY: f64 = 9.80665;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Quantity {
    Acceleration,
    Velocity,
    Displacement,
    Force,
}

impl Quantity {
    /// By how a word in lower case begins, in English, German, French, Spanish and Italian.
    pub(super) fn named(word: &str) -> Option<Quantity> {
        let begins = |stems: &[&str]| stems.iter().any(|stem| word.starts_with(stem));
        match word {
            "acc" | "accn" | "accx" | "accy" | "accz" => Some(Quantity::Acceleration),
            "vel" => Some(Quantity::Velocity),
            "dis" | "disp" | "weg" => Some(Quantity::Displacement),
            _ if begins(&["accel", "accél", "acel", "beschl"]) => Some(Quantity::Acceleration),
            _ if begins(&["veloc", "geschw", "vitesse"]) => Some(Quantity::Velocity),
            _ if begins(&["displ", "verschieb", "déplac", "desplaz", "spostam"]) => {
                Some(Quantity::Displacement)
            }
            _ => begins(&["force", "kraft", "fuerza", "forza"]).then_some(Quantity::Force),
        }
    }

    /// What a column's unit or name says that it holds.
    pub(super) fn headed(heading: &str) -> Option<Quantity> {
        let name = name_and_unit(heading).0;
        let own_column = match name.rsplit_once('.').map(|(_, end)| end) {
            Some("a" | "ax" | "ay" | "az") => Some(Quantity::Acceleration),
            Some(end) if is_absolute_acceleration(end) => Some(Quantity::Acceleration),
            Some("v" | "vx" | "vy" | "vz") => Some(Quantity::Velocity),
            Some("u" | "ux" | "uy" | "uz" | "stretch") => Some(Quantity::Displacement),
            _ => None,
        };
        let named = || name.split(|letter: char| !letter.is_alphabetic()).find_map(Quantity::named);
        own_column.or_else(named).or_else(|| Unit::headed(heading).map(|unit| unit.quantity))
    }

    /// Its usual symbols. They pick a column, but rule none out: V may be a vertical acceleration.
    pub(super) fn has_symbol(self, name: &str) -> bool {
        match self {
            Quantity::Acceleration => ["a", "ag", "a_g", "a_abs"].contains(&name),
            Quantity::Velocity => name == "v",
            Quantity::Displacement => ["u", "d", "ug", "u_g"].contains(&name),
            Quantity::Force => ["f", "p", "load"].contains(&name),
        }
    }

    pub(super) fn usual_units(self) -> &'static str {
        match self {
            Quantity::Acceleration => "g, m/s2, cm/s2, gal, in/s2 or ft/s2",
            Quantity::Velocity => "m/s, cm/s or in/s",
            Quantity::Displacement => "m, cm, mm, in or ft",
            Quantity::Force => "N, kN, lbf or kip",
        }
    }
}

/// A run's own `a_abs`, with any axis, as in `ax_abs` or `a_abs_x`.
pub(super) fn is_absolute_acceleration(column: &str) -> bool {
    column.replace(['x', 'y', 'z'], "").trim_end_matches('_') == "a_abs"
}

impl fmt::Display for Quantity {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&format!("{self:?}").to_lowercase())
    }
}

#[derive(Clone, Debug)]
pub(super) struct Unit {
    pub(super) name: String,
    pub(super) quantity: Quantity,
    /// In metres, seconds and newtons.
    pub(super) size: f64,
}

/// `gal` is `cm/s2`.
impl PartialEq for Unit {
    fn eq(&self, other: &Unit) -> bool {
        (self.quantity, self.size) == (other.quantity, other.size)
    }
}

impl fmt::Display for Unit {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.name)
    }
}

/// The spellings of a unit, the first being ours, and its size.
type Spellings = (&'static str, f64);

const LENGTHS: [Spellings; 9] = [
    ("m meter meters metre metres", 1.0),
    ("dm decimeter decimeters decimetre decimetres dezimeter", 0.1),
    ("cm centimeter centimeters centimetre centimetres zentimeter", 0.01),
    ("mm millimeter millimeters millimetre millimetres", 1e-3),
    ("µm μm um micron microns micrometer micrometers micrometre micrometres", 1e-6),
    ("nm", 1e-9),
    ("in inch inches zoll", 0.0254),
    ("mil mils thou", 2.54e-5),
    ("ft foot feet", 0.3048),
];
const ACCELERATIONS: [Spellings; 5] = [
    ("g g's gs", STANDARD_GRAVITY),
    ("mg milli-g millig", STANDARD_GRAVITY / 1000.0),
    ("%g", STANDARD_GRAVITY / 100.0),
    ("g/10", STANDARD_GRAVITY / 10.0),
    ("gal gals", 0.01),
];
const FORCES: [Spellings; 5] = [
    ("N newton newtons", 1.0),
    ("kN", 1e3),
    ("MN", 1e6),
    ("lbf lb lbs", 4.448_221_615_260_5),
    ("kip kips", 4_448.221_615_260_5),
];

impl Unit {
    pub(super) fn parse(text: &str) -> Option<Unit> {
        let letters = text.chars().map(half_width).filter(|letter| !" ^*·⋅.(){}[]\"_".contains(*letter));
        let plain = letters.collect::<String>().to_lowercase();
        let plain = plain.replace('²', "2").replace('¹', "1").replace(['⁻', '\u{2212}'], "-");
        let plain =
            plain.replace("squared", "2").replace("per", "/").replace("second", "s").replace("sec", "s");
        let find = |units: &[Spellings], text: &str, quantity, suffix: &str| {
            let is_text = |name: &str| name.eq_ignore_ascii_case(text);
            let &(names, size) = units.iter().find(|(names, _)| names.split(' ').any(is_text))?;
            Some(Unit { name: format!("{}{suffix}", names.split(' ').next()?), quantity, size })
        };
        let per_time = |spellings: &[&str], quantity| {
            spellings.iter().find_map(|end| find(&LENGTHS, plain.strip_suffix(end)?, quantity, spellings[0]))
        };
        find(&ACCELERATIONS, &plain, Quantity::Acceleration, "")
            .or_else(|| find(&LENGTHS, &plain, Quantity::Displacement, ""))
            .or_else(|| find(&FORCES, &plain, Quantity::Force, ""))
            .or_else(|| per_time(&["/s2", "/s/s", "/ss", "s-2", "s2", "ps2"], Quantity::Acceleration))
            .or_else(|| per_time(&["/s", "s-1"], Quantity::Velocity))
    }

    /// One that the user names.
    pub(super) fn given(quantity: Quantity, text: &str) -> Result<Unit> {
        let cause = format!("{} is no unit of {quantity}", shown(text));
        Unit::of(quantity, text)
            .ok_or_else(|| Diagnostic::new(cause, format!("give {}", quantity.usual_units())))
    }

    fn of(quantity: Quantity, text: &str) -> Option<Unit> {
        Unit::parse(text).filter(|unit| unit.quantity == quantity)
    }

    /// The unit in `acc (g)`, `acc (NS, g)`, `acc_cm_s2` or `acceleration in g`.
    pub(super) fn headed(heading: &str) -> Option<Unit> {
        let (name, bracketed) = name_and_unit(heading);
        let in_brackets = bracketed.and_then(|text| {
            let last = text.rsplit([',', ';']).next()?.trim();
            Unit::parse(last.strip_prefix("in ").unwrap_or(last)).or_else(|| Unit::parse(last))
        });
        let alone = || Unit::of(Quantity::Acceleration, name.trim_start_matches("a/"));
        // Without brackets, `a_g` may be the ground's acceleration and `acc_n` the northward one.
        in_brackets.or_else(alone).or_else(|| {
            let quantity = name.split(|letter: char| !letter.is_alphabetic()).find_map(Quantity::named)?;
            let (before, unit) = name
                .match_indices([' ', '_', ',', '/'])
                .take(8)
                .find_map(|(at, _)| Some((&name[..at], Unit::of(quantity, &name[at + 1..])?)))?;
            let word_before = before.rsplit([' ', '_']).next()?;
            (!word_before.contains("10") && !word_before.contains("0.")).then_some(unit)
        })
    }
}

/// How many of a unit of time make a second. Dividing by it keeps 20 ms exactly 0.02.
pub(super) fn per_second(unit: &str) -> Option<f64> {
    match unit {
        "s" | "sec" | "secs" | "second" | "seconds" | "sek" | "sekunden" => Some(1.0),
        "ms" | "msec" | "millis" | "millisecond" | "milliseconds" | "millisekunden" => Some(1e3),
        "us" | "µs" | "μs" | "usec" | "microseconds" => Some(1e6),
        "ns" | "nanoseconds" => Some(1e9),
        "min" | "mins" | "minute" | "minutes" | "minuten" => Some(1.0 / 60.0),
        "h" | "hr" | "hrs" | "hour" | "hours" => Some(1.0 / 3600.0),
        "day" | "days" => Some(1.0 / 86_400.0),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_unit() {
        for text in "cm/s2|CM/SEC/SEC|cm/s^2|cm/sec**2|cm/s²|cm s-2|cm·s⁻²|Gal|cm/(s*s)".split('|') {
            assert_eq!(Unit::of(Quantity::Acceleration, text).map(|unit| unit.size), Some(0.01), "{text}");
        }
        for text in ["", "counts", "0.1 g", "cm/s3", "ms"] {
            assert_eq!(Unit::parse(text), None, "{text}");
        }
    }

    #[test]
    fn units_in_headings() {
        let name = |heading| Unit::headed(heading).map(|unit| unit.name).unwrap_or_default();
        let headings = ["NS（g）", "a/g", "acc (NS, gal)", "acc_x_m_s2", "Displacement in mm"];
        assert_eq!(headings.map(name), ["g", "g", "gal", "m/s2", "mm"]);
        assert_eq!(["a_g", "acc_n", "acc (NS)", "acc (0.01 g)", "acc 10^-3 g"].map(name), [""; 5]);
    }
}
