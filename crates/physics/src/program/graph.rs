//! A tension and its slope as one graph of operations, in which equal parts are shared.
//!
//! The slope is `Program::slope_above`, by the same rules: between equal values, the way that they are going decides.

use std::cell::RefCell;

use super::arithmetic::by_products;
use super::bounds::{ANY_TIME, Bounds, UNKNOWN, around, combined, through};
use super::postfix::{Binary, Op, Program, Unary};

/// How far back an equal node is looked for.
const RECENT: usize = 256;

/// Its operands are earlier nodes, or once they are allocated, registers.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Node {
    /// The stretch, the rate, and then each constant that differs between springs.
    Input(usize),
    Time,
    Constant(f64),
    Unary(Unary, usize),
    SlopeOf(Unary, usize),
    Binary(Binary, [usize; 2]),
    /// The product of the first two, rounded, plus the third.
    ProductPlus([usize; 3]),
    /// The third where the first two are equal, and the fourth elsewhere.
    IfEqual([usize; 4]),
}

impl Node {
    pub(super) fn operands(&mut self) -> &mut [usize] {
        match self {
            Node::Input(_) | Node::Time | Node::Constant(_) => &mut [],
            Node::Unary(_, operand) | Node::SlopeOf(_, operand) => std::slice::from_mut(operand),
            Node::Binary(_, operands) => operands,
            Node::ProductPlus(operands) => operands,
            Node::IfEqual(operands) => operands,
        }
    }

    /// From the bounds of the `inputs`, and those of the `earlier` nodes.
    pub(super) fn bounds(self, inputs: &[Bounds], earlier: &[Bounds]) -> Bounds {
        match self {
            Node::Input(input) => inputs[input],
            Node::Time => ANY_TIME,
            Node::Constant(value) => [value; 2],
            Node::Unary(unary, x) => through(unary, earlier[x]),
            Node::SlopeOf(..) => UNKNOWN,
            Node::Binary(binary, [a, b]) => combined(earlier[a], binary, earlier[b]),
            Node::ProductPlus([a, b, c]) => {
                combined(combined(earlier[a], Binary::Multiply, earlier[b]), Binary::Add, earlier[c])
            }
            Node::IfEqual([.., then, otherwise]) => {
                around([earlier[then], earlier[otherwise]].into_iter().flatten())
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Part {
    value: usize,
    /// The value at a stretch just above, which differs from it at a jump.
    above: usize,
    slope: Option<usize>,
}

/// The nodes, and those of the tension and its slope. The constants at the places `varying` become inputs.
pub(super) fn graph(program: &Program, varying: &[usize]) -> (Vec<Node>, [usize; 2]) {
    let (graph, mut stack) = (Graph::default(), Vec::<Part>::new());
    let leaf = |node, slope| Part { value: graph.add(node), above: graph.add(node), slope };
    for (place, op) in program.ops().iter().enumerate() {
        let mut pop = || stack.pop().expect("a program has its operands");
        let part = match *op {
            Op::Constant(value) => leaf(
                varying.binary_search(&place).map_or(Node::Constant(value), |n| Node::Input(2 + n)),
                None,
            ),
            Op::Variable(Program::TIME) => leaf(Node::Time, None),
            Op::Variable(Program::STRETCH) => leaf(Node::Input(0), Some(graph.constant(1.0))),
            Op::Variable(_) => leaf(Node::Input(1), None),
            Op::Unary(unary) => graph.through(pop(), unary),
            Op::Binary(binary) => {
                let right = pop();
                graph.combined(pop(), binary, right)
            }
        };
        stack.push(part);
    }
    let results = [stack[0].value, graph.or_zero(stack[0].slope)];
    (graph.0.into_inner(), results)
}

impl Program {
    /// Whether the slope of a tension in the stretch depends on the rate.
    pub(crate) fn slope_reads_rate(&self) -> bool {
        let ((nodes, [_, slope]), mut reads) = (graph(self, &[]), Vec::new());
        for mut node in nodes {
            reads.push(node == Node::Input(1) || node.operands().iter().any(|&operand| reads[operand]));
        }
        reads[slope]
    }
}

#[derive(Default)]
struct Graph(RefCell<Vec<Node>>);

impl Graph {
    fn add(&self, node: Node) -> usize {
        let mut nodes = self.0.borrow_mut();
        let back = nodes.iter().rev().take(RECENT).position(|known| *known == node);
        nodes.extend(back.is_none().then_some(node));
        nodes.len() - 1 - back.unwrap_or(0)
    }

    fn constant(&self, value: f64) -> usize {
        self.add(Node::Constant(value))
    }

    fn or_zero(&self, slope: Option<usize>) -> usize {
        slope.unwrap_or_else(|| self.constant(0.0))
    }

    fn unary(&self, unary: Unary, x: usize) -> usize {
        self.add(Node::Unary(unary, x))
    }

    fn binary(&self, a: usize, binary: Binary, b: usize) -> usize {
        let operands = [a, b].map(|operand| self.0.borrow()[operand]);
        let plain = || self.add(Node::Binary(binary, [a, b]));
        match (operands, binary) {
            ([Node::Constant(a), Node::Constant(b)], _) => self.constant(binary.in_tension(a, b)),
            ([Node::Constant(1.0), _], Binary::Multiply) => b,
            ([_, Node::Constant(1.0)], Binary::Multiply) => a,
            ([_, Node::Binary(Binary::Multiply, [x, y])], Binary::Add) => {
                self.add(Node::ProductPlus([x, y, a]))
            }
            ([Node::Binary(Binary::Multiply, [x, y]), _], Binary::Add) => {
                self.add(Node::ProductPlus([x, y, b]))
            }
            ([_, Node::Constant(exponent)], Binary::Power) => {
                let (root, times) = (|x| self.unary(Unary::Sqrt, x), |a, b| self.times(a, b));
                by_products(a, exponent, root, times, |x| self.over(self.constant(1.0), x))
                    .unwrap_or_else(plain)
            }
            _ => plain(),
        }
    }

    fn times(&self, a: usize, b: usize) -> usize {
        self.binary(a, Binary::Multiply, b)
    }

    fn over(&self, a: usize, b: usize) -> usize {
        self.binary(a, Binary::Divide, b)
    }

    fn through(&self, x: Part, unary: Unary) -> Part {
        let (value, above) = (self.unary(unary, x.value), self.unary(unary, x.above));
        let Some(change) = x.slope else { return Part { value, above, slope: None } };
        let (zero, one) = (self.constant(0.0), self.constant(1.0));
        let sign = self.unary(Unary::Sign, self.add(Node::IfEqual([x.above, zero, change, x.above])));
        let slope = match unary {
            Unary::Sign => return Part { value, above: sign, slope: None },
            Unary::Floor | Unary::Ceil | Unary::Round => return Part { value, above, slope: None },
            Unary::Negate => self.constant(-1.0),
            Unary::Abs => sign,
            Unary::Sqrt => self.over(self.constant(0.5), above),
            Unary::Exp => above,
            Unary::Ln => self.over(one, x.above),
            Unary::Sin => self.unary(Unary::Cos, x.above),
            Unary::Cos => self.unary(Unary::Negate, self.unary(Unary::Sin, x.above)),
            Unary::Tanh => self.binary(one, Binary::Subtract, self.times(above, above)),
            _ => self.add(Node::SlopeOf(unary, x.above)),
        };
        Part { value, above, slope: Some(self.times(slope, change)) }
    }

    fn combined(&self, left: Part, binary: Binary, right: Part) -> Part {
        let (a, b) = (left.above, right.above);
        let (value, above) = (self.binary(left.value, binary, right.value), self.binary(a, binary, b));
        if left.slope.or(right.slope).is_none() {
            return Part { value, above, slope: None };
        }
        let (one, minus_one) = (self.constant(1.0), self.constant(-1.0));
        let [in_a, in_b] = match binary {
            Binary::Add => [one, one],
            Binary::Subtract => [one, minus_one],
            Binary::Multiply => [b, a],
            Binary::Divide => [self.over(one, b), self.times(minus_one, self.over(above, b))],
            Binary::Remainder => [one, self.times(minus_one, self.unary(Unary::Floor, self.over(a, b)))],
            Binary::Power => [
                self.times(b, self.binary(a, binary, self.binary(b, Binary::Subtract, one))),
                self.times(above, self.unary(Unary::Ln, a)),
            ],
            Binary::Atan2 => {
                let square = self.binary(self.times(a, a), Binary::Add, self.times(b, b));
                [self.over(b, square), self.times(minus_one, self.over(a, square))]
            }
            Binary::Hypot => [self.over(a, above), self.over(b, above)],
            _ => return self.compared(left, binary, right, value),
        };
        let parts = [(in_a, left.slope), (in_b, right.slope)].into_iter();
        let parts = parts.filter_map(|(factor, slope)| Some(self.times(factor, slope?)));
        Part { value, above, slope: parts.reduce(|first, second| self.binary(first, Binary::Add, second)) }
    }

    /// A comparison, `min` or `max`.
    fn compared(&self, left: Part, binary: Binary, right: Part, value: usize) -> Part {
        let (a, b, slopes) = (left.above, right.above, [left, right].map(|part| self.or_zero(part.slope)));
        let first = self.add(Node::IfEqual([a, b, slopes[0], a]));
        let decided = self.binary(first, binary, self.add(Node::IfEqual([a, b, slopes[1], b])));
        if !matches!(binary, Binary::Min | Binary::Max) {
            return Part { value, above: decided, slope: None };
        }
        let slope = self.add(Node::IfEqual([decided, first, slopes[0], slopes[1]]));
        Part { value, above: self.binary(a, binary, b), slope: Some(slope) }
    }
}
