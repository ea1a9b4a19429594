//! Slopes of an expression, by the chain rule. A finite difference would need to know the model's units.

use std::f64::consts::{FRAC_2_SQRT_PI, LN_2, LN_10};

use super::postfix::{Binary, Program, Unary};

/// A value just past a point, and its rate of change on the way there. A constant has none.
#[derive(Clone, Copy)]
struct Moving {
    value: f64,
    change: Option<f64>,
}

impl From<f64> for Moving {
    fn from(value: f64) -> Moving {
        Moving { value, change: None }
    }
}

impl Program {
    /// The slopes in `variable` just below and just above `point`. They leave out a jump at the point itself.
    fn slopes_beside(&self, point: [f64; 3], variable: u8) -> [f64; 2] {
        [-1.0, 1.0].map(|side| self.beside(point, variable, side).1)
    }

    /// The greater of the two. A jump, such as dry friction's, cannot make a run blow up, and no step resolves it.
    pub fn greater_slope(&self, point: [f64; 3], variable: u8) -> f64 {
        let [below, above] = self.slopes_beside(point, variable);
        below.max(above)
    }

    pub(crate) fn slope_above(&self, point: [f64; 3], variable: u8) -> f64 {
        self.beside(point, variable, 1.0).1
    }

    /// The steeper of the two slopes. A jump at `point` counts as a very steep slope.
    pub fn slope_at(&self, point: [f64; 3], variable: u8) -> f64 {
        let [(before, below), (after, above)] = [-1.0, 1.0].map(|side| self.beside(point, variable, side));
        match before == after {
            true if below.abs() > above.abs() => below,
            true => above,
            false => (after - before) / (2.0 * nudge(point[usize::from(variable)])),
        }
    }

    /// The slope just above a point that has any number of variables. One that is not finite is given as zero.
    pub(crate) fn slope_in(&self, point: &[f64], variable: u8) -> f64 {
        let change = self.uses(variable).then(|| self.moved(point, variable, 1.0).change).flatten();
        change.filter(|slope| slope.is_finite()).unwrap_or(0.0)
    }

    pub fn jumps_at(&self, point: [f64; 3], variable: u8) -> bool {
        self.moved(&point, variable, -1.0).value != self.moved(&point, variable, 1.0).value
    }

    /// False at a jump, and where the graph stands upright, as the root's does at zero.
    pub fn has_slope(&self, point: [f64; 3], variable: u8) -> bool {
        let is_upright = |side| self.moved(&point, variable, side).change.is_some_and(f64::is_infinite);
        !(self.jumps_at(point, variable) || is_upright(-1.0) || is_upright(1.0))
    }

    /// How far rounding can put the value out, which is far more than its last digit where large terms cancel.
    pub fn rounding_error(&self, point: [f64; 3]) -> f64 {
        let exact = Moving::from;
        let spread = |moved: Moving| moved.change.map_or(0.0, f64::abs);
        let rounded =
            |value: f64, error: f64| Moving { value, change: Some(error + f64::EPSILON * value.abs()) };
        let result = self.fold(
            |variable| exact(point[usize::from(variable)]),
            |x, unary| rounded(unary.apply(x.value), spread(x.through(unary))),
            |a, binary, b| {
                let errors = spread(a.with(binary, exact(b.value))) + spread(exact(a.value).with(binary, b));
                rounded(binary.apply(a.value, b.value), errors)
            },
        );
        Some(spread(result)).filter(|error| error.is_finite()).unwrap_or(0.0)
    }

    fn moved(&self, point: &[f64], moving: u8, side: f64) -> Moving {
        let start = |variable| Moving {
            value: point[usize::from(variable)],
            change: (variable == moving).then_some(side),
        };
        self.fold(start, Moving::through, Moving::with)
    }

    /// The value and the slope on one `side` of `point`.
    fn beside(&self, point: [f64; 3], variable: u8, side: f64) -> (f64, f64) {
        let Moving { value, change } = self.moved(&point, variable, side);
        let slope = side * change.unwrap_or(0.0);
        if slope.is_finite() {
            return (value, slope);
        }
        // The chain rule fails at the root of zero, so look a little further off.
        let step = side * nudge(point[usize::from(variable)]);
        let at = |steps: f64| {
            let mut point = point;
            point[usize::from(variable)] += steps * step;
            self.evaluate(&point)
        };
        (self.evaluate(&point), (at(2.0) - at(1.0)) / step)
    }
}

fn nudge(x: f64) -> f64 {
    1e-6 * if x == 0.0 { 1e-3 } else { x.abs() }
}

impl Unary {
    /// At `x`, where it has this `value`.
    pub(super) fn slope(self, x: f64, value: f64) -> f64 {
        match self {
            Unary::Negate => -1.0,
            Unary::Abs => Unary::Sign.apply(x),
            Unary::Sign | Unary::Floor | Unary::Ceil | Unary::Round => 0.0,
            Unary::Sqrt => 0.5 / value,
            Unary::Cbrt => 1.0 / (3.0 * value * value),
            Unary::Exp => value,
            Unary::Ln => 1.0 / x,
            Unary::Log10 => 1.0 / (LN_10 * x),
            Unary::Log2 => 1.0 / (LN_2 * x),
            Unary::Sin => Unary::Cos.apply(x),
            Unary::Cos => -Unary::Sin.apply(x),
            Unary::Tan => 1.0 + value * value,
            Unary::Asin => 1.0 / (1.0 - x * x).sqrt(),
            Unary::Acos => -1.0 / (1.0 - x * x).sqrt(),
            Unary::Atan => 1.0 / (1.0 + x * x),
            Unary::Sinh => libm::cosh(x),
            Unary::Cosh => libm::sinh(x),
            Unary::Tanh => 1.0 - value * value,
            Unary::Asinh => 1.0 / libm::hypot(x, 1.0),
            Unary::Acosh => 1.0 / (x * x - 1.0).sqrt(),
            Unary::Atanh => 1.0 / (1.0 - x * x),
            Unary::Erf => FRAC_2_SQRT_PI * libm::exp(-x * x),
        }
    }
}

impl Moving {
    fn through(self, unary: Unary) -> Moving {
        let (x, value) = (self.value, unary.apply(self.value));
        let Some(change) = self.change else { return value.into() };
        let sign = Unary::Sign.apply(if x == 0.0 { change } else { x });
        let slope = match unary {
            Unary::Sign => return sign.into(),
            Unary::Floor | Unary::Ceil | Unary::Round => return value.into(),
            Unary::Abs => sign,
            _ => unary.slope(x, value),
        };
        Moving { value, change: Some(slope * change) }
    }

    fn with(self, binary: Binary, other: Moving) -> Moving {
        let (a, b, value) = (self.value, other.value, binary.apply(self.value, other.value));
        // Between equal values, the way that they are going decides.
        let [left, right] = if a == b { [self, other].map(|x| x.change.unwrap_or(0.0)) } else { [a, b] };
        let [in_a, in_b] = match binary {
            _ if self.change.or(other.change).is_none() => return value.into(),
            Binary::Add => [1.0, 1.0],
            Binary::Subtract => [1.0, -1.0],
            Binary::Multiply => [b, a],
            Binary::Divide => [1.0 / b, -value / b],
            Binary::Remainder => [1.0, -(a / b).floor()],
            Binary::Power => {
                [b * binary.apply(a, b - 1.0), other.change.map_or(0.0, |_| value * libm::log(a))]
            }
            Binary::Atan2 => [b, -a].map(|part| part / (a * a + b * b)),
            Binary::Hypot => [a / value, b / value],
            Binary::Min | Binary::Max if value.is_nan() => [value; 2],
            Binary::Min | Binary::Max => return if binary.apply(left, right) == left { self } else { other },
            _ => return binary.apply(left, right).into(),
        };
        let part = |change: Option<f64>, slope: f64| change.map_or(0.0, |change| slope * change);
        Moving { value, change: Some(part(self.change, in_a) + part(other.change, in_b)) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Op;

    const D: Op = Op::Variable(Program::STRETCH);

    fn slopes(ops: &[Op], d: f64) -> [f64; 2] {
        Program::new(ops.to_vec()).slopes_beside([0.0, d, 0.0], Program::STRETCH)
    }

    #[track_caller]
    fn assert_like_a_difference(ops: &[Op], d: f64) {
        let at = |d| Program::new(ops.to_vec()).evaluate(&[0.0, d, 0.0]);
        let expected = (at(d + 1e-6) - at(d - 1e-6)) / 2e-6;
        assert!(slopes(ops, d).iter().all(|slope| (slope - expected).abs() < 1e-8), "{ops:?}");
    }

    #[test]
    fn every_function_has_the_slope_of_its_values() {
        use Binary::*;
        use Unary::*;
        for unary in [
            Negate, Abs, Sign, Sqrt, Cbrt, Exp, Ln, Log10, Log2, Sin, Cos, Tan, Asin, Acos, Atan, Sinh, Cosh,
            Tanh, Asinh, Acosh, Atanh, Erf, Floor, Ceil, Round,
        ] {
            assert_like_a_difference(&[D, Op::Unary(unary)], if unary == Acosh { 1.7 } else { 0.3 });
        }
        for binary in [Add, Subtract, Multiply, Divide, Remainder, Power, Less, Equal, Min, Max, Atan2, Hypot]
        {
            assert_like_a_difference(&[D, Op::Unary(Exp), D, Op::Binary(binary)], 0.3);
        }
    }

    #[test]
    fn each_side_of_a_corner_has_its_own_slope() {
        let zero = Op::Constant(0.0);
        assert_eq!(slopes(&[D, Op::Unary(Unary::Abs)], 0.0), [-1.0, 1.0]);
        assert_eq!(slopes(&[D, zero, Op::Binary(Binary::Min)], 0.0), [1.0, 0.0]);
        assert_eq!(
            slopes(&[D, D, zero, Op::Binary(Binary::Greater), Op::Binary(Binary::Multiply)], 0.0),
            [0.0, 1.0]
        );
        let [below, above] = slopes(&[D, D, Op::Binary(Binary::Multiply), Op::Unary(Unary::Sqrt)], 0.0);
        assert!((below + 1.0).abs() < 1e-9 && (above - 1.0).abs() < 1e-9);
    }

    #[test]
    fn a_jump_is_steep_only_at_its_point() {
        let sign = [D, Op::Unary(Unary::Sign)];
        assert_eq!(slopes(&sign, 0.0), [0.0; 2]);
        assert!(Program::new(sign.to_vec()).slope_at([0.0; 3], Program::STRETCH) > 1e6);
    }
}
