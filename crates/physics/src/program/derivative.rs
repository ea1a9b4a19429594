//! The derivative of an expression as another expression, by the chain rule. A potential's is its tension.

use std::f64::consts::{FRAC_2_SQRT_PI, LN_2, LN_10};

use super::postfix::{Binary, Op, Program, Unary};

/// The operations of one value.
#[derive(Clone)]
struct Term(Vec<Op>);

impl Program {
    /// A jump has no slope, and a corner has that of one side, or their mean.
    /// None if it would have more than `most_ops`: a product of n factors gives n products.
    pub fn derivative(&self, variable: u8, most_ops: usize) -> Option<Program> {
        // Each part, with its slope unless that is zero.
        let mut stack = Vec::<(Term, Option<Term>)>::new();
        for &op in self.ops() {
            let (value, slope) = match op {
                Op::Constant(_) | Op::Variable(_) => {
                    (Term(vec![op]), (op == Op::Variable(variable)).then(|| number(1.0)))
                }
                Op::Unary(unary) => {
                    let (x, slope) = stack.pop()?;
                    let slope = slope.and_then(|slope| Some(slope_of(unary, &x)?.times(slope)));
                    (x.through(unary), slope)
                }
                Op::Binary(binary) => {
                    let (b, of_b) = stack.pop()?;
                    let (a, of_a) = stack.pop()?;
                    let in_a = of_a.and_then(|slope| Some(slope_in_first(&a, binary, &b)?.times(slope)));
                    let in_b = of_b.and_then(|slope| Some(slope_in_second(&a, binary, &b)?.times(slope)));
                    (a.with(binary, b), in_a.into_iter().chain(in_b).reduce(Term::plus))
                }
            };
            if slope.as_ref().is_some_and(|slope| slope.0.len() > most_ops) {
                return None;
            }
            stack.push((value, slope));
        }
        Some(Program::new(stack.pop()?.1.unwrap_or_else(|| number(0.0)).0))
    }
}

/// None where it is zero throughout.
fn slope_of(unary: Unary, x: &Term) -> Option<Term> {
    let (of, one) = (|unary| x.clone().through(unary), number(1.0));
    Some(match unary {
        Unary::Sign | Unary::Floor | Unary::Ceil | Unary::Round => return None,
        Unary::Negate => number(-1.0),
        Unary::Abs => of(Unary::Sign),
        Unary::Sqrt => number(0.5).over(of(unary)),
        Unary::Cbrt => number(1.0 / 3.0).over(of(unary).squared()),
        Unary::Exp => of(unary),
        Unary::Ln => one.over(x.clone()),
        Unary::Log10 => number(1.0 / LN_10).over(x.clone()),
        Unary::Log2 => number(1.0 / LN_2).over(x.clone()),
        Unary::Sin => of(Unary::Cos),
        Unary::Cos => number(-1.0).times(of(Unary::Sin)),
        Unary::Tan => one.plus(of(unary).squared()),
        Unary::Asin => number(1.0).over(one.minus(x.clone().squared()).through(Unary::Sqrt)),
        Unary::Acos => number(-1.0).over(one.minus(x.clone().squared()).through(Unary::Sqrt)),
        Unary::Atan => number(1.0).over(one.plus(x.clone().squared())),
        Unary::Sinh => of(Unary::Cosh),
        Unary::Cosh => of(Unary::Sinh),
        Unary::Tanh => one.minus(of(unary).squared()),
        Unary::Asinh => number(1.0).over(x.clone().with(Binary::Hypot, one)),
        Unary::Acosh => number(1.0).over(x.clone().squared().minus(one).through(Unary::Sqrt)),
        Unary::Atanh => number(1.0).over(one.minus(x.clone().squared())),
        Unary::Erf => {
            number(FRAC_2_SQRT_PI).times(x.clone().squared().through(Unary::Negate).through(Unary::Exp))
        }
    })
}

fn slope_in_first(a: &Term, binary: Binary, b: &Term) -> Option<Term> {
    let (a, b) = (|| a.clone(), || b.clone());
    Some(match binary {
        Binary::Add | Binary::Subtract | Binary::Remainder => number(1.0),
        Binary::Multiply => b(),
        Binary::Divide => number(1.0).over(b()),
        Binary::Power if b().constant() == Some(0.0) => return None,
        Binary::Power => b().times(a().with(binary, b().minus(number(1.0)))),
        Binary::Atan2 => b().over(a().squared().plus(b().squared())),
        Binary::Hypot => a().over(a().with(binary, b())),
        Binary::Min => a().with(Binary::LessOrEqual, b()),
        Binary::Max => a().with(Binary::GreaterOrEqual, b()),
        _ => return None,
    })
}

fn slope_in_second(a: &Term, binary: Binary, b: &Term) -> Option<Term> {
    let (a, b, negated) = (|| a.clone(), || b.clone(), |term: Term| term.through(Unary::Negate));
    Some(match binary {
        Binary::Add => number(1.0),
        Binary::Subtract => number(-1.0),
        Binary::Multiply => a(),
        Binary::Divide => negated(a()).over(b().squared()),
        Binary::Remainder => negated(a().over(b()).through(Unary::Floor)),
        Binary::Power => a().with(binary, b()).times(a().through(Unary::Ln)),
        Binary::Atan2 => negated(a()).over(a().squared().plus(b().squared())),
        Binary::Hypot => b().over(a().with(binary, b())),
        Binary::Min => a().with(Binary::Greater, b()),
        Binary::Max => a().with(Binary::Less, b()),
        _ => return None,
    })
}

fn number(value: f64) -> Term {
    Term(vec![Op::Constant(value)])
}

impl Term {
    fn constant(&self) -> Option<f64> {
        if let [Op::Constant(value)] = self.0[..] { Some(value) } else { None }
    }

    fn through(mut self, unary: Unary) -> Term {
        if let Some(x) = self.constant() {
            return number(unary.apply(x));
        }
        self.0.push(Op::Unary(unary));
        self
    }

    fn with(mut self, binary: Binary, other: Term) -> Term {
        match (self.constant(), binary, other.constant()) {
            (Some(a), _, Some(b)) => return number(binary.apply(a, b)),
            (_, Binary::Power, Some(0.0)) => return number(1.0),
            (_, Binary::Multiply | Binary::Power, Some(1.0)) => {}
            (Some(1.0), Binary::Multiply, _) => return other,
            _ => self.0.extend(other.0.into_iter().chain([Op::Binary(binary)])),
        }
        self
    }

    /// Leading constants are gathered, so that `k/2*d^2` gives `k*d`.
    fn times(self, other: Term) -> Term {
        if let (Some(a), [Op::Constant(b), rest @ .., Op::Binary(Binary::Multiply)]) =
            (self.constant(), &other.0[..])
            && is_whole(rest)
        {
            return number(a * b).with(Binary::Multiply, Term(rest.to_vec()));
        }
        self.with(Binary::Multiply, other)
    }

    fn plus(self, other: Term) -> Term {
        self.with(Binary::Add, other)
    }

    fn minus(self, other: Term) -> Term {
        self.with(Binary::Subtract, other)
    }

    fn over(self, other: Term) -> Term {
        self.with(Binary::Divide, other)
    }

    fn squared(self) -> Term {
        self.with(Binary::Power, number(2.0))
    }
}

/// Whether these operations use no value from before them.
fn is_whole(ops: &[Op]) -> bool {
    let mut height = 0;
    ops.iter().all(|op| {
        height += match op {
            Op::Constant(_) | Op::Variable(_) => 1,
            Op::Unary(_) => 0,
            Op::Binary(_) => -1,
        };
        height > 0
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn d() -> Term {
        Term(vec![Op::Variable(Program::STRETCH)])
    }

    fn derivative(term: &Term) -> Option<Program> {
        Program::new(term.0.clone()).derivative(Program::STRETCH, 1000)
    }

    #[track_caller]
    fn assert_like_a_difference(term: Term, d: f64) {
        let at = |d| Program::new(term.0.clone()).evaluate(&[0.0, d, 0.0]);
        let (got, expected) =
            (derivative(&term).unwrap().evaluate(&[0.0, d, 0.0]), (at(d + 1e-6) - at(d - 1e-6)) / 2e-6);
        assert!((got - expected).abs() < 1e-8, "{:?}", term.0);
    }

    #[test]
    fn every_function_has_the_derivative_of_its_values() {
        use Binary::*;
        use Unary::*;
        for unary in [
            Negate, Abs, Sign, Sqrt, Cbrt, Exp, Ln, Log10, Log2, Sin, Cos, Tan, Asin, Acos, Atan, Sinh, Cosh,
            Tanh, Asinh, Acosh, Atanh, Erf, Floor, Ceil, Round,
        ] {
            let term = number(3.0).times(number(2.0).times(d().squared()).through(unary));
            assert_like_a_difference(term, if unary == Acosh { 1.7 } else { 0.4 });
        }
        for binary in [Add, Subtract, Multiply, Divide, Remainder, Power, Less, Equal, Min, Max, Atan2, Hypot]
        {
            let operands = [d().through(Exp), d(), number(0.0), number(1.0), number(2.0), number(0.7)];
            for (a, b) in operands.iter().flat_map(|a| operands.iter().map(move |b| (a, b))) {
                let is_defined = match binary {
                    Divide | Remainder => b.constant() != Some(0.0) && a.0 != b.0,
                    Power => a.constant() != Some(0.0),
                    _ => true,
                };
                if is_defined {
                    assert_like_a_difference(number(3.0).times(a.clone().with(binary, b.clone())), 0.3);
                }
            }
        }
    }

    #[test]
    fn constants_are_gathered_and_a_vast_derivative_is_refused() {
        assert_eq!(derivative(&number(1.5).times(d().squared())).unwrap().ops(), number(3.0).times(d()).0);
        assert!(derivative(&(0..100).fold(d(), |product, _| product.times(d()))).is_none());
    }
}
