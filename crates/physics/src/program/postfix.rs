//! A compiled expression: postfix operations on a small stack.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Unary {
    Negate,
    Abs,
    Sign,
    Sqrt,
    Cbrt,
    Exp,
    Ln,
    Log10,
    Log2,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Tanh,
    Asinh,
    Acosh,
    Atanh,
    Erf,
    Floor,
    Ceil,
    Round,
}

/// The sine of `x` plus so many quarter turns, for the sizes at which `sin(i)` in a long chain sends libm
/// down its slowest path. It is good to two units in the last place.
fn sine(x: f64, quarters: i64) -> Option<f64> {
    /// A quarter turn in pieces of 24 bits, whose multiples are exact, and the rest.
    const QUARTER: [f64; 4] =
        [1.570796251296997, 7.549789415861596e-08, 5.390302529957765e-15, 3.2820035428735005e-22];
    (1e6..8e8).contains(&x.abs()).then(|| {
        let whole = (x * std::f64::consts::FRAC_2_PI + 0.5f64.copysign(x)) as i64;
        let rest = QUARTER.iter().fold(x, |rest, piece| rest - whole as f64 * piece);
        let value = if (whole + quarters) & 1 == 0 { libm::sin(rest) } else { libm::cos(rest) };
        if (whole + quarters) & 2 == 0 { value } else { -value }
    })
}

impl Unary {
    #[inline]
    pub fn apply(self, x: f64) -> f64 {
        match self {
            Unary::Negate => -x,
            Unary::Abs => x.abs(),
            Unary::Sign if x == 0.0 => 0.0,
            Unary::Sign => x.signum(),
            Unary::Sqrt => x.sqrt(),
            Unary::Cbrt => libm::cbrt(x),
            Unary::Exp => libm::exp(x),
            Unary::Ln => libm::log(x),
            Unary::Log10 => libm::log10(x),
            Unary::Log2 => libm::log2(x),
            Unary::Sin => sine(x, 0).unwrap_or_else(|| libm::sin(x)),
            Unary::Cos => sine(x, 1).unwrap_or_else(|| libm::cos(x)),
            Unary::Tan => libm::tan(x),
            Unary::Asin => libm::asin(x),
            Unary::Acos => libm::acos(x),
            Unary::Atan => libm::atan(x),
            Unary::Sinh => libm::sinh(x),
            Unary::Cosh => libm::cosh(x),
            Unary::Tanh => libm::tanh(x),
            Unary::Asinh => libm::asinh(x),
            Unary::Acosh => libm::acosh(x),
            Unary::Atanh => libm::atanh(x),
            Unary::Erf => libm::erf(x),
            Unary::Floor => x.floor(),
            Unary::Ceil => x.ceil(),
            Unary::Round => x.round(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    /// Takes the sign of the divisor, so that `t % 2` repeats on both sides of zero.
    Remainder,
    Power,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    NotEqual,
    Min,
    Max,
    Atan2,
    Hypot,
}

impl Binary {
    /// Puts each result in `left`. The commonest operations get loops of their own, which vectorise.
    pub fn apply_to_all(self, left: &mut [f64], right: &[f64]) {
        let pairs = left.iter_mut().zip(right);
        match self {
            Binary::Add => pairs.for_each(|(a, b)| *a += b),
            Binary::Subtract => pairs.for_each(|(a, b)| *a -= b),
            Binary::Multiply => pairs.for_each(|(a, b)| *a *= b),
            _ => pairs.for_each(|(a, b)| *a = self.apply(*a, *b)),
        }
    }

    #[inline]
    pub fn apply(self, a: f64, b: f64) -> f64 {
        // Adding 0 clears the sign of a zero, on which nothing may depend.
        match self {
            Binary::Add => a + b,
            Binary::Subtract => a - b,
            Binary::Multiply => a * b,
            Binary::Divide => a / (b + 0.0),
            Binary::Remainder => match libm::fmod(a, b) {
                rest if rest != 0.0 && (rest < 0.0) != (b < 0.0) => rest + b,
                rest => rest,
            },
            Binary::Power if b == 2.0 => a * a,
            Binary::Power => libm::pow(a + 0.0, b),
            Binary::Atan2 => libm::atan2(a + 0.0, b + 0.0),
            Binary::Hypot => libm::hypot(a, b),
            // A comparison must not turn a fault into a number.
            _ if a.is_nan() || b.is_nan() => f64::NAN,
            Binary::Less => f64::from(a < b),
            Binary::LessOrEqual => f64::from(a <= b),
            Binary::Greater => f64::from(a > b),
            Binary::GreaterOrEqual => f64::from(a >= b),
            Binary::Equal => f64::from(a == b),
            Binary::NotEqual => f64::from(a != b),
            Binary::Min => a.min(b),
            Binary::Max => a.max(b),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Op {
    Constant(f64),
    Variable(u8),
    Unary(Unary),
    Binary(Binary),
}

/// The variables of a signal are `[t]`, and those of a spring's tension `[t, d, rate]`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Program {
    ops: Vec<Op>,
    depth: usize,
}

impl Program {
    pub const TIME: u8 = 0;
    pub const STRETCH: u8 = 1;
    pub const RATE: u8 = 2;

    /// `ops` must leave exactly one value on the stack.
    pub fn new(ops: Vec<Op>) -> Self {
        let (mut height, mut depth) = (0, 0);
        for op in &ops {
            match op {
                Op::Constant(_) | Op::Variable(_) => height += 1,
                Op::Unary(_) => {}
                Op::Binary(_) => height -= 1,
            }
            depth = depth.max(height);
        }
        Program { ops, depth }
    }

    pub fn ops(&self) -> &[Op] {
        &self.ops
    }

    pub fn uses(&self, variable: u8) -> bool {
        self.ops.contains(&Op::Variable(variable))
    }

    /// The same, with zero for every variable past `rate`.
    pub fn with_three_variables(&self) -> Program {
        let plain = |&op| if matches!(op, Op::Variable(3..)) { Op::Constant(0.0) } else { op };
        Program::new(self.ops.iter().map(plain).collect())
    }

    pub fn evaluate(&self, variables: &[f64]) -> f64 {
        let variable = |number| variables[usize::from(number)];
        self.fold(variable, |x, unary| unary.apply(x), |a, binary, b| binary.apply(a, b))
    }

    /// Runs the operations on any kind of value.
    #[inline]
    pub(crate) fn fold<T: Copy + From<f64>>(
        &self,
        variable: impl Fn(u8) -> T,
        unary: impl Fn(T, Unary) -> T,
        binary: impl Fn(T, Binary, T) -> T,
    ) -> T {
        let (mut top, mut height) = (T::from(0.0), 0);
        let below = if self.depth <= 8 { &mut [top; 8][..] } else { &mut vec![top; self.depth] };
        for op in &self.ops {
            top = match *op {
                Op::Unary(op) => unary(top, op),
                Op::Binary(op) => {
                    height -= 1;
                    binary(below[height], op, top)
                }
                Op::Constant(value) => {
                    below[height] = top;
                    height += 1;
                    T::from(value)
                }
                Op::Variable(number) => {
                    below[height] = top;
                    height += 1;
                    variable(number)
                }
            };
        }
        top
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sines_of_large_angles_agree_with_libm() {
        for n in 0..100_000 {
            let x = (1e6 + 8e8 * crate::uniform(1, [0, n])).round() * if n % 2 == 0 { 1.0 } else { -0.37 };
            for (got, expected) in [(Unary::Sin.apply(x), libm::sin(x)), (Unary::Cos.apply(x), libm::cos(x))]
            {
                assert!((got - expected).abs() <= 2.0 * f64::EPSILON * expected.abs(), "at {x}");
            }
        }
    }
}
