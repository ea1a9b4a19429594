//! The corners of a path through the wavevectors, from the text of `--path`.

use bs_diagnostic::{Diagnostic, Result};
use bs_physics::Vector;

use crate::geometry::Zone;
use crate::model::Model;
use crate::words::{listed, quoted};

const MOST_CORNERS: usize = 1000;
/// In reciprocal vectors. Further out, a phase would lose its digits.
const FURTHEST: f64 = 1e6;

#[derive(Clone, Debug, PartialEq)]
pub struct Corner {
    /// The one given, or else the customary one, such as Γ or K.
    pub name: Option<String>,
    /// In units of the reciprocal vectors.
    pub q: Vector,
}

impl Model {
    /// Without a `text`, the path that is usual for its lattice.
    pub fn corners(&self, text: Option<&str>) -> Result<Vec<Corner>> {
        let (zone, periods) = (Zone::new(self.cell()?), self.periods().len());
        let text = text.unwrap_or(zone.usual_path()).trim();
        let mut corners: Vec<Corner> = Vec::new();
        for part in text.strip_suffix(';').unwrap_or(text).split(';').map(str::trim) {
            if corners.len() == MOST_CORNERS {
                let cause = format!("--path has more than {MOST_CORNERS} corners");
                return Err(Diagnostic::new(cause, "give fewer, and raise --points"));
            }
            let earlier = Vec::from_iter(corners.iter().map(|corner| corner.q));
            corners.push(self.corner(part, &zone, &earlier).map_err(|error| {
                let example = ["0;0.5", "0,0;0.5,0;1/3,1/3", "0,0,0;0.5,0,0;0.5,0.5,0"][periods - 1];
                let form = format!("separate corners by semicolons, in quotes, as in --path \"{example}\"");
                let cure = if error.cure.is_empty() { form } else { format!("{}; {form}", error.cure) };
                Diagnostic::new(format!("corner {} of --path: {}", corners.len() + 1, error.cause), cure)
            })?);
        }
        Ok(corners)
    }

    /// A customary name, or numbers, or `NAME=` and numbers.
    fn corner(&self, text: &str, zone: &Zone, earlier: &[Vector]) -> Result<Corner> {
        let text = if matches!(&*text.to_lowercase(), "g" | "gamma") { "Γ" } else { text };
        if let Some(q) = zone.find(text, earlier) {
            return Ok(Corner { name: Some(text.into()), q });
        }
        if text.is_empty() {
            return Err(Diagnostic::new("it is empty", ""));
        }
        if text.chars().all(char::is_alphabetic) && self.scope.constant(text).is_err() {
            let cause = format!("this lattice has no point named {}", quoted(text));
            return Err(Diagnostic::new(cause, format!("give numbers, or one of {}", listed(zone.names()))));
        }
        let (name, numbers) = text.split_once('=').unwrap_or(("", text));
        let q = self.wavevector(numbers.trim())?;
        let name = Some(name.trim()).filter(|name| !name.is_empty()).or(zone.name_of(q));
        Ok(Corner { name: name.map(String::from), q })
    }

    fn wavevector(&self, text: &str) -> Result<Vector> {
        let inside = text.strip_prefix(['(', '[']).and_then(|rest| rest.strip_suffix([')', ']']));
        let parts = Vec::from_iter(inside.filter(|it| !it.contains('(')).unwrap_or(text).split(','));
        let periods = self.periods().len();
        if parts.len() != periods {
            let numbers = ["one number", "two numbers", "three numbers"][periods - 1];
            let cause = format!(
                "{} needs {numbers}, as the model has so many periods, and has {}",
                quoted(text),
                parts.len()
            );
            return Err(Diagnostic::new(cause, ""));
        }
        let mut q = [0.0; 3];
        for (component, part) in q.iter_mut().zip(parts) {
            *component = self.scope.evaluate("--path", part.trim(), &self.source.root())? + 0.0;
            if !(-FURTHEST..=FURTHEST).contains(component) {
                let cause =
                    format!("{} is not a number between -{FURTHEST} and {FURTHEST}", quoted(part.trim()));
                return Err(Diagnostic::new(
                    cause,
                    "the unit is a reciprocal vector, so 0.5 is the zone's edge",
                ));
            }
        }
        Ok(q)
    }
}
