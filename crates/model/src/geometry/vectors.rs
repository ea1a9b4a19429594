//! Arithmetic on vectors of three axes.

use std::array::from_fn;

use bs_physics::{Field, Vector};

use crate::words::{number, rounded};

pub(crate) fn plus(a: Vector, b: Vector) -> Vector {
    from_fn(|axis| a[axis] + b[axis])
}

pub(crate) fn minus(a: Vector, b: Vector) -> Vector {
    from_fn(|axis| a[axis] - b[axis])
}

pub(super) fn times(vector: Vector, factor: f64) -> Vector {
    vector.map(|part| factor * part)
}

pub(crate) fn along(axis: usize, length: f64) -> Vector {
    from_fn(|other| if other == axis { length } else { 0.0 })
}

/// The sum of each vector times its factor.
pub(super) fn combination(vectors: &[Vector], factors: Vector) -> Vector {
    vectors.iter().zip(factors).fold([0.0; 3], |sum, (&vector, factor)| plus(sum, times(vector, factor)))
}

/// `places` has one field an axis, and those that it lacks are zero. It serves displacements and velocities too.
pub fn place_of(places: &[Field], body: usize) -> Vector {
    from_fn(|axis| places.get(axis).map_or(0.0, |field| field.get(body)))
}

/// For a message, such as `[[4, 0], [2, 3.464101615138]]`, on at least so many axes.
pub(crate) fn spelt(vectors: &[Vector], axes: usize) -> String {
    let axes =
        (axes..3).rfind(|&axis| vectors.iter().any(|it| it[axis] != 0.0)).map_or(axes, |last| last + 1);
    let one = |vector: &Vector| {
        format!(
            "[{}]",
            Vec::from_iter(vector[..axes].iter().map(|&part| number(rounded(part, 13)))).join(", ")
        )
    };
    format!("[{}]", Vec::from_iter(vectors.iter().map(one)).join(", "))
}
