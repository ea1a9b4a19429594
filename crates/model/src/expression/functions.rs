//! The functions that an expression may call.

use bs_physics::{Binary, Unary};

use super::stream::Distribution;

#[derive(Clone, Copy)]
pub(super) enum Function {
    One(Unary),
    Two(Binary),
    /// Folded over two or more arguments.
    Many(Binary),
    Clamp,
    Random(Distribution),
}

use Function::*;

pub(super) const FUNCTIONS: &[(&str, Function)] = &[
    ("sin", One(Unary::Sin)),
    ("cos", One(Unary::Cos)),
    ("tan", One(Unary::Tan)),
    ("asin", One(Unary::Asin)),
    ("acos", One(Unary::Acos)),
    ("atan", One(Unary::Atan)),
    ("atan2", Two(Binary::Atan2)),
    ("sinh", One(Unary::Sinh)),
    ("cosh", One(Unary::Cosh)),
    ("tanh", One(Unary::Tanh)),
    ("asinh", One(Unary::Asinh)),
    ("acosh", One(Unary::Acosh)),
    ("atanh", One(Unary::Atanh)),
    ("exp", One(Unary::Exp)),
    ("ln", One(Unary::Ln)),
    ("log", One(Unary::Ln)),
    ("log10", One(Unary::Log10)),
    ("log2", One(Unary::Log2)),
    ("sqrt", One(Unary::Sqrt)),
    ("cbrt", One(Unary::Cbrt)),
    ("pow", Two(Binary::Power)),
    ("hypot", Many(Binary::Hypot)),
    ("erf", One(Unary::Erf)),
    ("abs", One(Unary::Abs)),
    ("sign", One(Unary::Sign)),
    ("floor", One(Unary::Floor)),
    ("ceil", One(Unary::Ceil)),
    ("round", One(Unary::Round)),
    ("mod", Two(Binary::Remainder)),
    ("min", Many(Binary::Min)),
    ("max", Many(Binary::Max)),
    ("clamp", Clamp),
    ("rand", Random(Distribution::Uniform)),
    ("randn", Random(Distribution::Normal)),
];

impl Function {
    /// The fewest and the most arguments, and a call to show.
    pub(super) fn arguments(self) -> (usize, usize, &'static str) {
        match self {
            Random(_) => (0, 0, "()"),
            One(_) => (1, 1, "(x)"),
            Two(_) => (2, 2, "(x, y)"),
            Many(_) => (2, usize::MAX, "(x, y, ...)"),
            Clamp => (3, 3, "(x, low, high)"),
        }
    }

    /// What joins the argument with this index to those before it.
    pub(super) fn joins(self, argument: usize) -> Option<Binary> {
        match self {
            _ if argument == 0 => None,
            Two(binary) | Many(binary) => Some(binary),
            Clamp => Some(if argument == 1 { Binary::Max } else { Binary::Min }),
            One(_) | Random(_) => None,
        }
    }
}
