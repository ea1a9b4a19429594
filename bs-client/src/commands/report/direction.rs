//! The option `--direction`.

use std::str::FromStr;

use bs_diagnostic::{Diagnostic, Result};

/// A unit vector.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Direction([f64; 3]);

impl Direction {
    pub(crate) fn axis(axis: usize) -> [f64; 3] {
        std::array::from_fn(|each| f64::from(each == axis))
    }

    pub(crate) fn within(self, dimensions: usize) -> Result<[f64; 3]> {
        if self.0[dimensions..].iter().all(|&part| part == 0.0) {
            return Ok(self.0);
        }
        Err(Diagnostic::new(
            format!("--direction uses an axis that the model lacks: its `dimensions` is {dimensions}"),
            if dimensions == 1 { "leave --direction out" } else { "give x, y, or two numbers such as 1,1" },
        ))
    }
}

impl FromStr for Direction {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Direction, Self::Err> {
        const FORMS: &str =
            "give an axis (x, y, z, -x, ...) or one number for each axis, not all zero, such as 1,1";
        let text = text.trim_matches([' ', '[', ']']).to_lowercase();
        let (sign, letter) = text.strip_prefix('-').map_or((1.0, text.as_str()), |rest| (-1.0, rest));
        if let Some(axis) = ["x", "y", "z"].iter().position(|&name| name == letter) {
            return Ok(Direction(Direction::axis(axis).map(|part| sign * part)));
        }
        let mut parts = [0.0; 3];
        for (axis, part) in text.split(',').enumerate() {
            *parts.get_mut(axis).ok_or(FORMS)? = part.trim().parse().or(Err(FORMS))?;
        }
        let size = parts.into_iter().fold(0.0, libm::hypot);
        if size.is_normal() { Ok(Direction(parts.map(|part| part / size))) } else { Err(FORMS) }
    }
}
