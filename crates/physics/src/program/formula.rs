//! A tension compiled to operations on registers, each of which holds one number for every spring of a batch.

use std::collections::HashMap;

use fearless_simd::{Level, Simd, dispatch};

use super::graph::{Node, graph};
use super::postfix::{Binary, Op, Program, Unary};
use crate::aligned::Aligned;
use crate::lanes::Lanes;
use crate::pool::CHUNK;
use crate::real::{Plain, Real};

/// A register is a power of two of such groups of numbers, and has room for a `CHUNK`.
const GROUP: usize = 16;
const GROUPS: usize = CHUNK.div_ceil(GROUP).next_power_of_two();

/// For each program, the first that differs from it only in its constants. Such programs can share a `Formula`.
pub(crate) fn shapes<'a>(programs: impl IntoIterator<Item = &'a Program>) -> Vec<usize> {
    let code = |op: &Op| match *op {
        Op::Constant(_) => [0, 0],
        Op::Variable(number) => [1, number],
        Op::Unary(unary) => [2, unary as u8],
        Op::Binary(binary) => [3, binary as u8],
    };
    let mut firsts = HashMap::new();
    let first = |(n, program): (_, &Program)| {
        *firsts.entry(Vec::from_iter(program.ops().iter().map(code))).or_insert(n)
    };
    programs.into_iter().enumerate().map(first).collect()
}

struct Instruction {
    node: Node,
    target: usize,
    /// Whether the result is the same for every spring.
    is_shared: bool,
}

pub(crate) struct Formula {
    /// The places, in the programs, of the constants that differ between them.
    varying: Vec<usize>,
    instructions: Vec<Instruction>,
    registers: usize,
    results: [usize; 2],
    pub(crate) reads_rate: bool,
}

/// Any number of formulas may take turns on these.
pub(crate) struct Registers {
    rows: Vec<Aligned>,
    /// The value that fills each row, if it is known to.
    filled: Vec<Option<f64>>,
}

impl Formula {
    pub(crate) const STRETCH: usize = 0;
    pub(crate) const RATE: usize = 1;
    /// The first of the inputs that `constants` gives.
    pub(crate) const CONSTANTS: usize = 2;

    /// For one program or more, all of one shape.
    pub(crate) fn new<'a>(mut programs: impl Iterator<Item = &'a Program>) -> Formula {
        let first = programs.next().expect("a formula serves some spring");
        let mut differs = vec![false; first.ops().len()];
        for other in programs.filter(|&other| !std::ptr::eq(other, first)) {
            (differs.iter_mut().zip(first.ops()).zip(other.ops()))
                .for_each(|((differs, a), b)| *differs |= a != b);
        }
        let varying = Vec::from_iter((0..differs.len()).filter(|&place| differs[place]));
        let (nodes, results) = graph(first, &varying);
        let (registers, reads_rate) = (Formula::CONSTANTS + varying.len(), first.uses(Program::RATE));
        let mut formula = Formula { varying, instructions: Vec::new(), registers, results, reads_rate };
        formula.allocate(nodes);
        formula
    }

    /// Leaves out the nodes that no result needs, and uses a register again once its value has been read for the last time.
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

    /// The inputs, after the stretch and the rate, of a spring that has this `program`.
    pub(crate) fn constants(&self, program: &Program) -> impl ExactSizeIterator<Item = f64> {
        self.varying
            .iter()
            .map(|&place| if let Op::Constant(value) = program.ops()[place] { value } else { 0.0 })
    }

    pub(crate) fn constant_count(&self) -> usize {
        self.varying.len()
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

    /// The tensions that `run` has found, and their slopes.
    #[inline]
    pub(crate) fn results<'a>(&self, registers: &'a Registers) -> [&'a [f64]; 2] {
        self.results.map(|result| &registers.rows[result][..])
    }

    /// At least the `Law::steepness` of an expression that has this `slope`. It is vast if the slope is unknown.
    #[inline(always)]
    pub(crate) fn steepness<V: Real>(slope: V) -> V {
        let (rise, fall, most) = (slope * 1.000_001, slope * -4.000_004, slope.like(f64::MAX));
        let steepness = rise.if_below(fall, fall, rise);
        steepness.if_below(most, steepness, most)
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
        [&self.rows[Formula::STRETCH], &self.rows[Formula::RATE]]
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::{Dice, levels};

    fn random_ops(dice: &mut Dice, depth: usize) -> Vec<Op> {
        use {Binary::*, Unary::*};
        let unaries = [Negate, Abs, Sign, Sqrt, Exp, Ln, Sin, Cos, Tanh, Atan, Floor, Cbrt];
        let binaries =
            [Add, Subtract, Multiply, Divide, Remainder, Power, Less, Equal, Min, Max, Atan2, Hypot];
        match dice.below(if depth == 0 { 2 } else { 6 }) {
            0 => vec![Op::Constant([0.0, 1.0, 1.5, 3.0, -2.0, 0.3][dice.below(6)])],
            1 => vec![Op::Variable([0, 1, 1, 1, 2][dice.below(5)])],
            2 => [random_ops(dice, depth - 1), vec![Op::Unary(unaries[dice.below(12)])]].concat(),
            _ => {
                let binary = vec![Op::Binary(binaries[dice.below(12)])];
                [random_ops(dice, depth - 1), random_ops(dice, depth - 1), binary].concat()
            }
        }
    }

    #[test]
    fn a_formula_has_the_bits_of_its_programs_and_their_slopes() {
        let (mut registers, mut slopes_compared) = (Registers::NONE, 0);
        for case in 0..1500 {
            let dice = &mut Dice(case, 0);
            let ops = random_ops(dice, 3);
            let other = ops.iter().map(|&op| match op {
                Op::Constant(value) if dice.one_in(3) => Op::Constant(value + 1.0),
                op => op,
            });
            let programs = [Program::new(other.collect()), Program::new(ops)];
            assert_eq!(shapes(&programs), [0, 0]);
            let formula = Formula::new(programs.iter());
            let point = |n: usize| [0.7, if n < 4 { (n / 2) as f64 } else { 0.13 * n as f64 - 2.3 }, 0.4];
            for n in 0..37 {
                let inputs = point(n).into_iter().skip(1).chain(formula.constants(&programs[n % 2]));
                inputs.enumerate().for_each(|(input, value)| registers.input(input)[n] = value);
            }
            let level = levels()[case as usize % levels().len()];
            formula.run(level, &mut registers, 0.7, 37);
            let [tensions, slopes] = formula.results(&registers);
            for (n, program) in (0..37).zip(programs.iter().cycle()) {
                let expected = program.tension(point(n));
                assert!(
                    tensions[n] == expected || (tensions[n].is_nan() && expected.is_nan()),
                    "case {case}"
                );
                let expected = program.slope_above(point(n), Program::STRETCH);
                if (tensions[n] + slopes[n] + expected).is_finite() {
                    slopes_compared += 1;
                    assert!(
                        (slopes[n] - expected).abs() <= 1e-9 * (1.0 + expected.abs()),
                        "{program:?} at {n}"
                    );
                }
            }
        }
        assert!(slopes_compared > 40_000);
    }
}
