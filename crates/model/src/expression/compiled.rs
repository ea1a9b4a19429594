//! An expression as postfix terms, and its values in many rows at once.

use bs_physics::{Field, Op, Program, Unary, fill_in_parallel};

use super::space::{FIRST_INDEX, Space};
use super::stream::{Distribution, RandomStream};

/// Rows evaluated together: few enough that the whole stack stays in the cache.
const CHUNK: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Term {
    Op(Op),
    Random(Distribution),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Expression {
    pub(super) terms: Vec<Term>,
}

pub(super) fn push_folded(terms: &mut Vec<Term>, op: Op) {
    use Op::{Binary, Constant, Unary};
    let (operands, op) = match (terms.as_slice(), op) {
        (&[.., Term::Op(Constant(x))], Unary(unary)) => (1, Constant(unary.apply(x))),
        (&[.., Term::Op(Constant(a)), Term::Op(Constant(b))], Binary(binary)) => {
            (2, Constant(binary.apply(a, b)))
        }
        _ => (0, op),
    };
    terms.truncate(terms.len() - operands);
    terms.push(Term::Op(op));
}

impl Expression {
    /// Whether it can differ from one body or spring to the next.
    pub(crate) fn varies(&self) -> bool {
        self.terms.iter().any(|term| matches!(term, Term::Random(_) | Term::Op(Op::Variable(FIRST_INDEX..))))
    }

    pub(crate) fn is_random(&self) -> bool {
        self.terms.iter().any(|term| matches!(term, Term::Random(_)))
    }

    /// Whether a random number is added to it or scales it, as noise would. One that goes with `t` into a function
    /// or a comparison, as in `sin(t + rand())`, is a random phase or time instead.
    pub(crate) fn resembles_noise(&self) -> bool {
        use bs_physics::Binary::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
        use bs_physics::Unary::Negate;
        // For each operand: whether it uses `t`, and whether it resembles noise.
        let mut stack: Vec<(bool, bool)> = Vec::new();
        for term in &self.terms {
            let mut operand = || stack.pop().unwrap_or_default();
            let (timed, noisy) = match *term {
                Term::Random(_) => (false, true),
                Term::Op(Op::Unary(_)) => operand(),
                Term::Op(Op::Binary(_)) => {
                    let (right, left) = (operand(), operand());
                    (left.0 || right.0, left.1 || right.1)
                }
                Term::Op(op) => (op == Op::Variable(Program::TIME), false),
            };
            let absorbs = match *term {
                Term::Op(Op::Unary(unary)) => unary != Negate,
                Term::Op(Op::Binary(Less | LessOrEqual | Greater | GreaterOrEqual | Equal | NotEqual)) => {
                    true
                }
                _ => false,
            };
            stack.push((timed, noisy && !(timed && absorbs)));
        }
        stack.pop().is_some_and(|(_, noisy)| noisy)
    }

    /// What is left for the run to evaluate, once the indices and random numbers of `row` are known.
    pub(crate) fn program(&self, space: &Space, row: usize, random: RandomStream) -> Program {
        let (mut terms, mut call) = (Vec::new(), 0);
        for term in &self.terms {
            let op = match *term {
                Term::Random(distribution) => {
                    call += 1;
                    Op::Constant(random.draw(distribution, call, space.counter(row)))
                }
                Term::Op(Op::Variable(variable @ FIRST_INDEX..)) => {
                    let mut index = [0.0];
                    space.indices(usize::from(variable - FIRST_INDEX), row, &mut index);
                    Op::Constant(index[0])
                }
                Term::Op(op) => op,
            };
            push_folded(&mut terms, op);
        }
        Program::new(
            terms.iter().filter_map(|term| if let Term::Op(op) = term { Some(*op) } else { None }).collect(),
        )
    }

    /// The value in every row of `space`. The expression must not use a variable of the run.
    pub(crate) fn field(&self, space: &Space, random: RandomStream) -> Field {
        if let [Term::Op(Op::Constant(value))] = self.terms[..] {
            return Field::same(value, space.len());
        }
        let draw = |(distribution, call), row| random.draw(distribution, call, space.counter(row));
        let values = fill_in_parallel(space.len(), |first, piece| {
            let mut stack = Vec::with_capacity(4 * piece.len().min(CHUNK));
            for (number, chunk) in piece.chunks_mut(CHUNK).enumerate() {
                let first = first + number * CHUNK;
                let index = |variable, values: &mut [f64]| {
                    space.indices(usize::from(variable - FIRST_INDEX), first, values)
                };
                self.evaluate_chunk(chunk.len(), &mut stack, index, |call, row| draw(call, first + row));
                chunk.copy_from_slice(&stack);
            }
        });
        values.into()
    }

    /// Leaves the values of `len` rows on `stack`. `variable` writes those of a variable. There must be no random number.
    pub(crate) fn evaluate_rows(&self, len: usize, stack: &mut Vec<f64>, variable: impl Fn(u8, &mut [f64])) {
        self.evaluate_chunk(len, stack, variable, |_, _| f64::NAN);
    }

    /// Each level of `stack` is `len` long. `draw` hears which call it is, with its distribution, and the row.
    fn evaluate_chunk(
        &self,
        len: usize,
        stack: &mut Vec<f64>,
        variable: impl Fn(u8, &mut [f64]),
        draw: impl Fn((Distribution, usize), usize) -> f64,
    ) {
        stack.clear();
        let mut call = 0;
        for term in &self.terms {
            let height = stack.len();
            match *term {
                Term::Random(distribution) => {
                    call += 1;
                    stack.extend((0..len).map(|row| draw((distribution, call), row)));
                }
                Term::Op(Op::Constant(value)) => stack.resize(height + len, value),
                Term::Op(Op::Variable(number)) => {
                    stack.resize(height + len, 0.0);
                    variable(number, &mut stack[height..]);
                }
                // The commonest function of columns gets a loop that vectorises.
                Term::Op(Op::Unary(Unary::Abs)) => {
                    stack[height - len..].iter_mut().for_each(|x| *x = x.abs())
                }
                Term::Op(Op::Unary(unary)) => {
                    stack[height - len..].iter_mut().for_each(|x| *x = unary.apply(*x))
                }
                Term::Op(Op::Binary(binary)) => {
                    let (left, right) = stack[height - 2 * len..].split_at_mut(len);
                    binary.apply_to_all(left, right);
                    stack.truncate(height - len);
                }
            }
        }
    }
}
