//! Whether an expression is infinite somewhere between two points.
//!
//! Samples would miss a narrow pole. But a divisor can be zero only where some part of it changes sign, or where a
//! sine or a cosine in it turns. Those places are closed in on by halving, and the expression is evaluated there.

use std::f64::consts::FRAC_2_PI;

use super::bounds::{ANY_RATE, ANY_TIME, range_where};
use super::postfix::{Binary, Op, Program, Unary};

const HALVINGS: usize = 40;
/// The most pieces of the way that are followed at once.
const MOST_PIECES: usize = 8;
/// A pole is this many times as high as the ends of the way. A jump or a logarithm is not.
const HEIGHT: f64 = 1e4;

/// A part of an expression at the two ends of a way.
#[derive(Clone, Copy)]
struct Part {
    ends: [f64; 2],
    may_vanish: bool,
    may_be_infinite: bool,
}

impl Part {
    fn new(ends @ [first, last]: [f64; 2], may_vanish: bool, may_be_infinite: bool) -> Part {
        Part { ends, may_vanish: may_vanish || (first < 0.0) != (last < 0.0), may_be_infinite }
    }

    fn through(self, unary: Unary) -> Part {
        let [first, last] = self.ends.map(|angle| (angle * FRAC_2_PI).floor());
        let turns = matches!(unary, Unary::Sin | Unary::Cos | Unary::Tan) && first != last;
        let may_be_infinite = self.may_be_infinite || (turns && unary == Unary::Tan);
        Part::new(self.ends.map(|x| unary.apply(x)), self.may_vanish || turns, may_be_infinite)
    }

    fn with(self, binary: Binary, other: Part) -> Part {
        let divides_by_zero = match binary {
            Binary::Divide => other.may_vanish,
            Binary::Power => self.may_vanish && other.ends[0] < 0.0,
            _ => false,
        };
        Part::new(
            [0, 1].map(|end| binary.apply(self.ends[end], other.ends[end])),
            self.may_vanish || other.may_vanish,
            self.may_be_infinite || other.may_be_infinite || divides_by_zero,
        )
    }
}

impl From<f64> for Part {
    fn from(value: f64) -> Part {
        Part::new([value; 2], false, false)
    }
}

impl Program {
    /// False for most expressions, which then need no `has_pole_between`.
    pub(crate) fn may_have_poles(&self) -> bool {
        self.ops().windows(2).any(|pair| match *pair {
            [Op::Constant(_), Op::Binary(Binary::Divide)] => false,
            [Op::Constant(exponent), Op::Binary(Binary::Power)] => exponent < 0.0,
            [_, last] => matches!(last, Op::Binary(Binary::Divide | Binary::Power) | Op::Unary(Unary::Tan)),
            _ => false,
        })
    }

    /// The least and the greatest stretch between which a tension surely has no pole. They may be the wrong way round.
    pub(crate) fn clear_of_poles(&self) -> [f64; 2] {
        range_where(|stretch| self.greatest_size([ANY_TIME, stretch, ANY_RATE]).is_finite())
    }

    /// On the straight way between the two points.
    pub(crate) fn has_pole_between(&self, way: [[f64; 3]; 2]) -> bool {
        let is_suspect = |piece: &[[f64; 3]; 2]| {
            let variable =
                |number: u8| Part::new(piece.map(|point| point[usize::from(number)]), false, false);
            self.fold(variable, Part::through, Part::with).may_be_infinite
        };
        if !is_suspect(&way) {
            return false;
        }
        let halves = |&[from, to]: &[[f64; 3]; 2]| {
            let middle = [0, 1, 2].map(|n| 0.5 * (from[n] + to[n]));
            [[from, middle], [middle, to]]
        };
        let height = |ends: &[[f64; 3]; 2]| self.evaluate(&ends[0]).abs().max(self.evaluate(&ends[1]).abs());
        let mut pieces = vec![way];
        let mut near = 0.0;
        for halving in 1..=HALVINGS {
            pieces = pieces.iter().flat_map(halves).filter(is_suspect).take(MOST_PIECES).collect();
            if halving == HALVINGS / 2 {
                near = pieces.iter().map(height).fold(0.0, f64::max);
            }
        }
        // A pole goes on rising as it is closed in on, which a narrow peak of finite height does not.
        pieces.iter().any(|piece| height(piece) > HEIGHT * height(&way) && height(piece) > 10.0 * near)
    }
}
