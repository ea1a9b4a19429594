//! Operations on registers, each of which holds one number for every spring of a batch.

use fearless_simd::{Level, Simd, dispatch};

use super::graph::Node;
use super::postfix::{Binary, Unary};
use crate::aligned::Aligned;
use crate::lanes::Lanes;
use crate::pool::CHUNK;
use crate::real::Plain;

/// A register is a power of two of such groups of numbers, and has room for a `CHUNK`.
const GROUP: usize = 16;
const GROUPS: usize = CHUNK.div_ceil(GROUP).next_power_of_two();

struct Instruction {
    node: Node,
    target: usize,
    /// Whether the result is the same for every spring.
    is_shared: bool,
}

/// Its inputs are the first registers.
pub(crate) struct Listing {
    instructions: Vec<Instruction>,
    registers: usize,
    results: [usize; 2],
}

/// Any number of listings may take turns on these.
pub(crate) struct Registers {
    rows: Vec<Aligned>,
    /// The value that fills each row, if it is known to.
    filled: Vec<Option<f64>>,
}

impl Listing {
    pub(super) fn new(nodes: Vec<Node>, inputs: usize, results: [usize; 2]) -> Listing {
        let mut listing = Listing { instructions: Vec::new(), registers: inputs, results };
        listing.allocate(nodes);
        listing
    }

    /// Leaves out the nodes that no result needs, and uses a register again after its last reading.
    fn allocate(&mut self, mut nodes: Vec<Node>) {
        let mut last_use = vec![None; nodes.len()];
        self.results.iter().for_each(|&result| last_use[result] = Some(usize::MAX));
        for (n, node) in nodes.iter_mut().enumerate().rev() {
            if last_use[n].is_some() {
                node.operands().iter().for_each(|&operand| _ = last_use[operand].get_or_insert(n));
            }
        }
        let (mut homes, mut is_shared, mut free) =
            (vec![0; nodes.len()], vec![false; nodes.len()], Vec::new());
        for (n, mut node) in nodes.into_iter().enumerate() {
            if last_use[n].is_none() {
                continue;
            }
            if let Node::Input(input) = node {
                (homes[n], last_use[n]) = (input, Some(usize::MAX));
                continue;
            }
            is_shared[n] = node.operands().iter().all(|&operand| is_shared[operand]);
            // A shared value keeps a register to itself, which then need not be filled anew.
            homes[n] = free.pop_if(|_| !is_shared[n]).unwrap_or(self.registers);
            self.registers = self.registers.max(homes[n] + 1);
            for operand in node.operands() {
                if !is_shared[*operand] && last_use[*operand].take_if(|last| *last == n).is_some() {
                    free.push(homes[*operand]);
                }
                *operand = homes[*operand];
            }
            self.instructions.push(Instruction { node, target: homes[n], is_shared: is_shared[n] });
        }
        self.results = self.results.map(|result| homes[result]);
    }

    /// Works on the inputs of `len` springs.
    pub(crate) fn run(&self, level: Level, registers: &mut Registers, t: f64, len: usize) {
        registers.provide(self.registers);
        dispatch!(level, simd => self.run_inline(simd, registers, t, len));
    }

    #[inline(always)]
    fn run_inline<S: Simd>(&self, simd: S, registers: &mut Registers, t: f64, len: usize) {
        for &Instruction { node, target, is_shared } in &self.instructions {
            if is_shared {
                let value = match node {
                    Node::Constant(value) => value,
                    _ => node.on_one(t, |register| registers.rows[register][0]),
                };
                if registers.filled[target].replace(value) != Some(value) {
                    registers.rows[target][..CHUNK].fill(value);
                }
                continue;
            }
            let mut row = std::mem::take(&mut registers.rows[target]);
            match node {
                Node::Binary(Binary::Add, [a, b]) => registers.combine(
                    simd,
                    [a, b],
                    &mut row,
                    len,
                    #[inline(always)]
                    |[a, b]| a + b,
                ),
                Node::Binary(Binary::Subtract, [a, b]) => registers.combine(
                    simd,
                    [a, b],
                    &mut row,
                    len,
                    #[inline(always)]
                    |[a, b]| a - b,
                ),
                Node::Binary(Binary::Multiply, [a, b]) => registers.combine(
                    simd,
                    [a, b],
                    &mut row,
                    len,
                    #[inline(always)]
                    |[a, b]| a * b,
                ),
                Node::ProductPlus(operands) => registers.combine(
                    simd,
                    operands,
                    &mut row,
                    len,
                    #[inline(always)]
                    |[a, b, c]| a * b + c,
                ),
                _ => node.on_all(&registers.rows, &mut row[..len]),
            }
            (registers.rows[target], registers.filled[target]) = (row, None);
        }
    }

    /// The two that `run` has found.
    #[inline]
    pub(crate) fn results<'a>(&self, registers: &'a Registers) -> [&'a [f64]; 2] {
        self.results.map(|result| &registers.rows[result][..])
    }
}

impl Registers {
    pub(crate) const NONE: Registers = Registers { rows: Vec::new(), filled: Vec::new() };

    #[inline]
    fn provide(&mut self, count: usize) {
        if self.rows.len() < count {
            self.rows.resize_with(count, || Aligned::zeros(GROUP * GROUPS));
            self.filled.resize(count, None);
        }
    }

    /// The loop of the commonest operations. Of a row that is filled it reads only the start, which spares the cache.
    #[inline(always)]
    fn combine<S: Simd, const N: usize>(
        &self,
        simd: S,
        operands: [usize; N],
        results: &mut [f64],
        len: usize,
        operation: impl Fn([Lanes<S>; N]) -> Lanes<S>,
    ) {
        let (zero, results) = (Lanes::splat(simd, 0.0), &mut results.as_chunks_mut::<GROUP>().0[..GROUPS]);
        let mut rows = [(&[][..], 0); N];
        for (row, register) in rows.iter_mut().zip(operands) {
            let mask = if self.filled[register].is_some() { 0 } else { GROUPS - 1 };
            *row = (&self.rows[register].as_chunks::<GROUP>().0[..GROUPS], mask);
        }
        for (group, results) in results.iter_mut().enumerate().take(len.div_ceil(GROUP)) {
            for lane in (0..GROUP / Lanes::<S>::COUNT).map(|vector| vector * Lanes::<S>::COUNT) {
                let mut values = [zero; N];
                for (value, (row, mask)) in values.iter_mut().zip(rows) {
                    *value = zero.load(&row[group & mask], lane);
                }
                operation(values).store(results, lane);
            }
        }
    }

    #[inline]
    pub(crate) fn input(&mut self, input: usize) -> &mut [f64] {
        self.provide(input + 1);
        self.filled[input] = None;
        &mut self.rows[input]
    }

    #[inline]
    pub(crate) fn stretches_and_rates(&self) -> [&[f64]; 2] {
        [&self.rows[0], &self.rows[1]]
    }
}

/// Gives each of the named operations a loop of its own, which vectorises. The others share the last.
macro_rules! each_apart {
    ($chosen:ident: $kind:ident::{$($name:ident),*} => $body:expr) => {
        match $chosen {
            $($kind::$name => {
                let $chosen = $kind::$name;
                $body
            })*
            _ => $body,
        }
    };
}

impl Node {
    fn on_one(self, t: f64, read: impl Fn(usize) -> f64) -> f64 {
        match self {
            Node::Input(register) => read(register),
            Node::Time => t,
            Node::Constant(value) => value,
            Node::Unary(unary, x) => unary.in_tension(read(x)),
            Node::SlopeOf(unary, x) => unary.slope(read(x), unary.apply(read(x))),
            Node::Binary(binary, [a, b]) => binary.in_tension(read(a), read(b)),
            Node::ProductPlus([a, b, c]) => read(a) * read(b) + read(c),
            Node::IfEqual([a, b, then, otherwise]) => read(if read(a) == read(b) { then } else { otherwise }),
        }
    }

    #[inline(always)]
    fn on_all(self, rows: &[Aligned], results: &mut [f64]) {
        let len = results.len();
        match self {
            Node::Unary(unary, x) => {
                let (x, mut any_rare) = (&rows[x][..len], false);
                each_apart!(unary: Unary::{Negate, Abs, Sign, Sqrt, Exp, Ln, Sin, Cos, Tanh, Floor} => for n in 0..len {
                    results[n] = unary.without_branches(x[n]);
                    any_rare |= results[n].is_nan();
                });
                if any_rare {
                    let rare = results.iter_mut().zip(x).filter(|(result, _)| result.is_nan());
                    rare.for_each(|(result, &x)| *result = unary.apply(x));
                }
            }
            Node::Binary(binary, [a, b]) => {
                let (a, b) = (&rows[a][..len], &rows[b][..len]);
                each_apart!(binary: Binary::{
                    Divide, Min, Max, Less, LessOrEqual, Greater, GreaterOrEqual
                } => for n in 0..len {
                    results[n] = binary.in_tension(a[n], b[n]);
                });
            }
            Node::IfEqual([a, b, then, otherwise]) => {
                let (a, b, then, otherwise) =
                    (&rows[a][..len], &rows[b][..len], &rows[then][..len], &rows[otherwise][..len]);
                for n in 0..len {
                    let (then, otherwise) = (then[n], otherwise[n]);
                    results[n] = if a[n] == b[n] { then } else { otherwise };
                }
            }
            _ => (0..len).for_each(|n| results[n] = self.on_one(0.0, |register| rows[register][n])),
        }
    }
}
