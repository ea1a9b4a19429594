//! The direction of a report's input, as a unit vector.

use bs_diagnostic::{Diagnostic, Result};
use bs_physics::Ground;

pub(super) fn along_axis(axis: usize) -> [f64; 3] {
    std::array::from_fn(|each| f64::from(each == axis))
}

/// Of a ground that has a signal for each axis.
pub(super) fn first_shaken_axis(parts: &[Ground]) -> Option<usize> {
    parts.first()?.direction.iter().position(|&part| part != 0.0)
}

pub(super) fn unit_vector(direction: [f64; 3], dimensions: usize) -> Result<[f64; 3]> {
    let size = direction.into_iter().fold(0.0, libm::hypot);
    if !size.is_normal() {
        let cure = "give one finite number for each axis, not all zero, such as 1,1";
        return Err(Diagnostic::new("--direction points nowhere", cure));
    }
    if direction[dimensions..].iter().any(|&part| part != 0.0) {
        return Err(Diagnostic::new(
            format!("--direction uses an axis that the model lacks: its `dimensions` is {dimensions}"),
            if dimensions == 1 { "leave --direction out" } else { "give x, y, or two numbers such as 1,1" },
        ));
    }
    Ok(direction.map(|part| part / size))
}
