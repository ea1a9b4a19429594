//! Bounds on an expression over a whole range, by interval arithmetic. Samples would miss a narrow pulse.

use super::postfix::{Binary, Program, Unary};

/// The least and the greatest value.
pub(super) type Bounds = [f64; 2];

pub(super) const UNKNOWN: Bounds = [f64::NEG_INFINITY, f64::INFINITY];

#[derive(Clone, Copy)]
struct Bounded(Bounds);

impl From<f64> for Bounded {
    fn from(value: f64) -> Bounded {
        Bounded([value; 2])
    }
}

impl Program {
    /// No value is larger in size while each variable lies between its least and its greatest.
    pub fn greatest_size(&self, variables: [Bounds; 3]) -> f64 {
        size(self.bounds(variables))
    }

    fn bounds(&self, variables: [Bounds; 3]) -> Bounds {
        let variable = |number| Bounded(variables[usize::from(number)]);
        let unary = |x: Bounded, unary| Bounded(through(unary, x.0));
        self.fold(variable, unary, |a, binary, b| Bounded(combined(a.0, binary, b.0))).0
    }
}

/// Stands for any time, and for any rate.
pub(super) const ANY_TIME: Bounds = [0.0, 1e30];
pub(super) const ANY_RATE: Bounds = [-1e30, 1e30];

/// A range about zero that is made of pieces that pass `test`. If there is none, it is the wrong way round.
pub(super) fn range_where(test: impl Fn(Bounds) -> bool) -> Bounds {
    [-1.0, 1.0].map(|side| {
        let (mut reached, mut stride) = (0.0f64, side);
        for _ in 0..40 {
            let is_taken = test([reached.min(reached + stride), reached.max(reached + stride)]);
            reached += if is_taken { stride } else { 0.0 };
            stride *= if is_taken { 2.0 } else { 0.25 };
        }
        if reached == 0.0 { -side * f64::INFINITY } else { reached }
    })
}

fn size([least, most]: Bounds) -> f64 {
    least.abs().max(most.abs())
}

pub(super) fn around(values: impl IntoIterator<Item = f64>) -> Bounds {
    let widen =
        |[least, most]: Bounds, x: f64| if x.is_nan() { UNKNOWN } else { [least.min(x), most.max(x)] };
    values.into_iter().fold([f64::INFINITY, f64::NEG_INFINITY], widen)
}

/// Where a function that turns only at zero has its extremes.
fn ends_and_zero([least, most]: Bounds) -> [f64; 3] {
    [least, most, 0.0f64.max(least).min(most)]
}

pub(super) fn through(unary: Unary, x: Bounds) -> Bounds {
    match unary {
        Unary::Sin if size(x) < 1.5 => x.map(libm::sin),
        Unary::Sin | Unary::Cos => [-1.0, 1.0],
        Unary::Tan if size(x) > 1.57 => UNKNOWN,
        _ => around(ends_and_zero(x).map(|x| unary.apply(x))),
    }
}

pub(super) fn combined(a: Bounds, binary: Binary, b: Bounds) -> Bounds {
    let holds_zero = |[least, most]: Bounds| least <= 0.0 && 0.0 <= most;
    match binary {
        Binary::Divide if holds_zero(b) => UNKNOWN,
        Binary::Power if (holds_zero(a) && b[0] < 0.0) || (a[0] < 0.0 && b[0] != b[1]) => UNKNOWN,
        Binary::Remainder => around([0.0, b[0], b[1]]),
        Binary::Equal | Binary::NotEqual => [0.0, 1.0],
        Binary::Atan2 => [-std::f64::consts::PI, std::f64::consts::PI],
        _ => around(ends_and_zero(a).into_iter().flat_map(|a| ends_and_zero(b).map(|b| binary.apply(a, b)))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Op, uniform};

    #[test]
    fn no_value_lies_outside_its_bounds() {
        use {Binary::*, Unary::*};
        let binaries = [Add, Subtract, Multiply, Divide, Remainder, Power, Less, Equal, Min, Atan2, Hypot];
        let unaries = [Negate, Abs, Sign, Sqrt, Exp, Ln, Sin, Cos, Tan, Acos, Cosh, Tanh, Floor];
        let mut finite = 0;
        for case in 0..4000 {
            let random = |n| uniform(1, [case, n]);
            let unary = |n| Op::Unary(unaries[(random(n) * unaries.len() as f64) as usize]);
            let binary = Op::Binary(binaries[case as usize % binaries.len()]);
            let program = Program::new(vec![Op::Variable(0), unary(0), Op::Variable(0), unary(1), binary]);
            let (first, width) = (6.0 * random(2) - 3.0, 2.0 * random(3));
            let bounds @ [least, most] = program.bounds([[first, first + width]; 3]);
            finite += usize::from(size(bounds).is_finite());
            for value in (0..=16).map(|n| program.evaluate(&[first + width * f64::from(n) / 16.0])) {
                assert!(value.is_nan() || (least <= value && value <= most), "{program:?} from {first}");
            }
        }
        assert!(finite > 2000);
    }
}
