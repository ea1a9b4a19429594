//! A spring's tension as a function of its stretch.

use serde::{Deserialize, Serialize};

use crate::{Field, Program, Spans};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Law {
    Linear {
        k: f64,
        gap: f64,
    },
    Polynomial {
        k: f64,
        k2: f64,
        k3: f64,
    },
    /// `b` is not zero: that limit is `Linear`.
    Toda {
        k: f64,
        b: f64,
    },
    Contact {
        k: f64,
        gap: f64,
        exponent: f64,
    },
    Cable {
        k: f64,
        gap: f64,
    },
    /// `k` and `strength` (the yield force) are positive, and `hardening` is below 1.
    Bilinear {
        k: f64,
        strength: f64,
        hardening: f64,
    },
    /// An index into `Network::programs`.
    Expression {
        program: usize,
    },
}

impl Law {
    /// `[kind, k, second, third]`: the form in which `Laws` stores a law.
    pub fn to_numbers(self) -> [f64; 4] {
        match self {
            Law::Linear { k, gap } => [0.0, k, gap, 0.0],
            Law::Polynomial { k, k2, k3 } => [1.0, k, k2, k3],
            Law::Toda { k, b } => [2.0, k, b, 0.0],
            Law::Contact { k, gap, exponent } => [3.0, k, gap, exponent],
            Law::Cable { k, gap } => [4.0, k, gap, 0.0],
            Law::Bilinear { k, strength, hardening } => [5.0, k, strength, hardening],
            Law::Expression { program } => [6.0, 0.0, program as f64, 0.0],
        }
    }

    #[inline]
    fn from_numbers([kind, k, second, third]: [f64; 4]) -> Law {
        match kind as u8 {
            0 => Law::Linear { k, gap: second },
            1 => Law::Polynomial { k, k2: second, k3: third },
            2 => Law::Toda { k, b: second },
            3 => Law::Contact { k, gap: second, exponent: third },
            4 => Law::Cable { k, gap: second },
            5 => Law::Bilinear { k, strength: second, hardening: third },
            _ => Law::Expression { program: second as usize },
        }
    }

    /// Whether the slope has no bound that is known before the run.
    pub fn stiffens(self) -> bool {
        match self {
            Law::Linear { .. } | Law::Cable { .. } | Law::Bilinear { .. } => false,
            Law::Polynomial { k2, k3, .. } => k2 != 0.0 || k3 != 0.0,
            Law::Contact { exponent, .. } => exponent != 1.0,
            Law::Toda { .. } | Law::Expression { .. } => true,
        }
    }

    /// The tension at rest at t = 0, after loading one way from zero to the stretch `d`.
    pub fn static_tension(self, d: f64, programs: &[Program]) -> f64 {
        match self {
            Law::Linear { k, gap } => k * (d - d.clamp(-gap, gap)),
            Law::Polynomial { k, k2, k3 } => d * (k + d * (k2 + d * k3)),
            Law::Toda { k, b } => -k / b * libm::expm1(-b * d),
            Law::Contact { k, gap, exponent } => -k * libm::pow((-d - gap).max(0.0), exponent),
            Law::Cable { k, gap } => k * (d - gap).max(0.0),
            Law::Bilinear { k, strength, hardening } => {
                hardening * k * d + (1.0 - hardening) * (k * d).clamp(-strength, strength)
            }
            Law::Expression { program } => programs[program].evaluate(&[0.0, d, 0.0]),
        }
    }

    /// The slope of `static_tension`. At a corner it is the steeper side's.
    pub fn static_slope(self, d: f64, programs: &[Program]) -> f64 {
        let when = |engaged: bool, slope: f64| if engaged { slope } else { 0.0 };
        match self {
            Law::Linear { k, gap } => when(d.abs() >= gap, k),
            Law::Polynomial { k, k2, k3 } => k + d * (2.0 * k2 + 3.0 * k3 * d),
            Law::Toda { k, b } => k * libm::exp(-b * d),
            Law::Contact { k, gap, exponent } => {
                when(-d >= gap, exponent * k * libm::pow(-d - gap, exponent - 1.0))
            }
            Law::Cable { k, gap } => when(d >= gap, k),
            Law::Bilinear { k, strength, hardening } => {
                if (k * d).abs() <= strength {
                    k
                } else {
                    hardening * k
                }
            }
            Law::Expression { program } => programs[program].slope_at([0.0, d, 0.0], Program::STRETCH),
        }
    }
}

/// Every spring's law, as the four fields of `Law::to_numbers`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Laws(pub [Field; 4]);

impl Laws {
    #[inline]
    pub fn get(&self, spring: usize) -> Law {
        Law::from_numbers(self.0.each_ref().map(|field| field.get(spring)))
    }

    pub fn set(&mut self, spring: usize, law: Law) {
        self.0.iter_mut().zip(law.to_numbers()).for_each(|(field, number)| field.set(spring, number));
    }

    pub fn push(&mut self, law: Law) {
        self.0.iter_mut().zip(law.to_numbers()).for_each(|(field, number)| field.push(number));
    }

    /// The springs whose law passes `test`, which must treat all linear laws alike.
    pub(crate) fn find(&self, test: impl Fn(Law) -> bool) -> Spans {
        let count = self.k().len();
        // Only linear laws, whatever their k, are the usual case in the largest models.
        let deciding = if self.0[0].is_zero() { &self.0[..1] } else { &self.0[..] };
        match count > 0 && deciding.iter().all(|field| field.common(0..count).is_some()) {
            true => Spans::all(if test(self.get(0)) { count } else { 0 }),
            false => (0..count).filter(|&spring| test(self.get(spring))).collect(),
        }
    }

    /// Whether they differ in `k` at most.
    pub fn are_alike(&self) -> bool {
        [0, 2, 3].iter().all(|&number| matches!(self.0[number], Field::Same { .. }))
    }

    pub fn k(&self) -> &Field {
        &self.0[1]
    }

    pub(crate) fn select(&self, springs: &Spans) -> Laws {
        Laws(self.0.each_ref().map(|field| field.select(springs)))
    }
}
