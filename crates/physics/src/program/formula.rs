//! A tension and its slope, compiled for a batch of springs whose programs differ only in their constants.

use std::collections::HashMap;

use super::bounds::{ANY_RATE, Bounds, range_where};
use super::graph::{Node, graph};
use super::machine::Listing;
use super::postfix::{Op, Program};
use crate::real::Real;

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

pub(crate) struct Formula {
    /// The places, in the programs, of the constants that differ between them, and the bounds of each.
    varying: Vec<usize>,
    constants: Vec<Bounds>,
    nodes: Vec<Node>,
    slope: usize,
    /// Gives the tensions and their slopes.
    pub(crate) with_slopes: Listing,
    /// Gives the tensions twice.
    pub(crate) without_slopes: Listing,
    pub(crate) reads_rate: bool,
}

impl Formula {
    pub(crate) const STRETCH: usize = 0;
    pub(crate) const RATE: usize = 1;
    /// The first of the inputs that `constants` gives.
    pub(crate) const CONSTANTS: usize = 2;

    /// For one program or more, all of one shape.
    pub(crate) fn new<'a>(mut programs: impl Iterator<Item = &'a Program>) -> Formula {
        let first = programs.next().expect("a formula serves some spring");
        let value = |op: &Op| if let Op::Constant(value) = *op { value } else { 0.0 };
        let mut all = Vec::from_iter(first.ops().iter().map(|op| [value(op); 2]));
        for other in programs.filter(|&other| !std::ptr::eq(other, first)) {
            for ([least, most], value) in all.iter_mut().zip(other.ops().iter().map(value)) {
                (*least, *most) = (least.min(value), most.max(value));
            }
        }
        let varying = Vec::from_iter((0..all.len()).filter(|&place| all[place][0] != all[place][1]));
        let ((nodes, [tension, slope]), inputs) =
            (graph(first, &varying), Formula::CONSTANTS + varying.len());
        Formula {
            constants: varying.iter().map(|&place| all[place]).collect(),
            varying,
            with_slopes: Listing::new(nodes.clone(), inputs, [tension, slope]),
            without_slopes: Listing::new(nodes.clone(), inputs, [tension; 2]),
            nodes,
            slope,
            reads_rate: first.uses(Program::RATE),
        }
    }

    /// The stretches between which none of its springs can pass the steepness `stiffest`, so that no slope is needed.
    pub(crate) fn calm_between(&self, stiffest: f64) -> [f64; 2] {
        range_where(|stretch| {
            let (inputs, mut bounds) = ([&[stretch, ANY_RATE], &self.constants[..]].concat(), Vec::new());
            self.nodes[..=self.slope].iter().for_each(|node| bounds.push(node.bounds(&inputs, &bounds)));
            bounds[self.slope].iter().all(|&slope| Formula::steepness(slope) <= stiffest)
        })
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

    /// At least the `Law::steepness` of an expression that has this `slope`. It is vast if the slope is unknown.
    #[inline(always)]
    pub(crate) fn steepness<V: Real>(slope: V) -> V {
        let (rise, fall, most) = (slope * 1.000_001, slope * -4.000_004, slope.like(f64::MAX));
        let steepness = rise.if_below(fall, fall, rise);
        steepness.if_below(most, steepness, most)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::program::{Binary, Registers, Unary};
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
            let [least, most] = formula.calm_between(2.0);
            let level = levels()[case as usize % levels().len()];
            formula.with_slopes.run(level, &mut registers, 0.7, 37);
            let [tensions, slopes] = formula.with_slopes.results(&registers);
            for (n, program) in (0..37).zip(programs.iter().cycle()) {
                let expected = program.tension(point(n));
                assert!(
                    tensions[n] == expected || (tensions[n].is_nan() && expected.is_nan()),
                    "case {case}"
                );
                let expected = program.slope_above(point(n), Program::STRETCH);
                let is_calm = (least..=most).contains(&point(n)[1]) && tensions[n].is_finite();
                assert!(!is_calm || (-0.5..=2.0).contains(&expected), "{program:?} at {n}");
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
