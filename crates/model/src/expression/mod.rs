//! Arithmetic in quotes: compiled once, then evaluated for all bodies or springs together.

mod functions;
mod lexer;
mod parser;
mod space;
#[cfg(test)]
mod tests;

use bs_physics::{Field, Op, Program};
pub(crate) use lexer::{Token, is_word, tokens};
pub(crate) use parser::parse;
pub(crate) use space::Space;

use crate::parallel;
use crate::words::digest;

/// The variable that holds `i`; `j` and `l` follow. Those before it are the ones of a `Program`.
pub(crate) const FIRST_INDEX: u8 = Program::RATE + 1;

/// Rows evaluated together: few enough that the whole stack stays in the cache.
const CHUNK: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Distribution {
    Uniform,
    Normal,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Term {
    Op(Op),
    Random(Distribution),
}

/// The random numbers of one key of one entry.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dice {
    seed: u64,
    stream: u64,
}

impl Dice {
    pub(crate) fn new(seed: u64, key: &str) -> Dice {
        Dice { seed, stream: digest(key.bytes()) }
    }

    fn throw(self, distribution: Distribution, call: usize, row: usize) -> f64 {
        // The top bit keeps these counters apart from the baths'.
        let counter = [self.stream.wrapping_add(call as u64) | 1 << 63, row as u64];
        match distribution {
            Distribution::Uniform => bs_physics::uniform(self.seed, counter),
            Distribution::Normal => bs_physics::normal(self.seed, counter),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Expression {
    terms: Vec<Term>,
}

fn push_folded(terms: &mut Vec<Term>, op: Op) {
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

    /// What is left for the run to evaluate, once the indices and random numbers of `row` are known.
    pub(crate) fn program(&self, space: &Space, row: usize, dice: Dice) -> Program {
        let (mut terms, mut call) = (Vec::new(), 0);
        for term in &self.terms {
            let op = match *term {
                Term::Random(distribution) => {
                    call += 1;
                    Op::Constant(dice.throw(distribution, call, space.counter(row)))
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
    pub(crate) fn field(&self, space: &Space, dice: Dice) -> Field {
        if let [Term::Op(Op::Constant(value))] = self.terms[..] {
            return Field::same(value, space.len());
        }
        let values = parallel::fill(space.len(), |first, piece| {
            let mut stack = Vec::new();
            for (number, chunk) in piece.chunks_mut(CHUNK).enumerate() {
                self.evaluate_chunk(space, dice, first + number * CHUNK, chunk.len(), &mut stack);
                chunk.copy_from_slice(&stack);
            }
        });
        values.into()
    }

    /// Leaves the values of `len` rows on `stack`, each of whose levels is `len` long.
    fn evaluate_chunk(&self, space: &Space, dice: Dice, first: usize, len: usize, stack: &mut Vec<f64>) {
        stack.clear();
        let mut call = 0;
        for term in &self.terms {
            let height = stack.len();
            match *term {
                Term::Random(distribution) => {
                    call += 1;
                    stack.extend(
                        (first..first + len).map(|row| dice.throw(distribution, call, space.counter(row))),
                    );
                }
                Term::Op(Op::Constant(value)) => stack.resize(height + len, value),
                Term::Op(Op::Variable(variable)) => {
                    stack.resize(height + len, 0.0);
                    space.indices(usize::from(variable - FIRST_INDEX), first, &mut stack[height..]);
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
