//! The parts of an expression, as programs whose value switches where a part changes sign or branch.

use std::f64::consts::FRAC_PI_2;

use bs_physics::{Binary, Op, Program, Unary};

/// For each operation that depends on `variable`, a program that is constant except where something happens to it.
pub(super) fn parts(program: &Program, variable: u8) -> impl Iterator<Item = Program> + '_ {
    let mut starts = Vec::new();
    program.ops().iter().enumerate().filter_map(move |(end, &op)| {
        match op {
            Op::Constant(_) | Op::Variable(_) => {
                starts.push(end);
                return None;
            }
            Op::Binary(_) => drop(starts.pop()),
            Op::Unary(_) => {}
        }
        let operands = &program.ops()[*starts.last()?..end];
        operands.contains(&Op::Variable(variable)).then(|| Program::new([operands, &indicator(op)].concat()))
    })
}

/// What takes the place of `op` in its part.
fn indicator(op: Op) -> Vec<Op> {
    use Binary::*;
    let (floor, positive) = (Op::Unary(Unary::Floor), [Op::Constant(0.0), Op::Binary(Greater)]);
    match op {
        Op::Binary(Less | LessOrEqual | Greater | GreaterOrEqual | Equal | NotEqual | Min | Max) => {
            vec![Op::Binary(Greater)]
        }
        Op::Binary(Remainder) => vec![Op::Binary(Divide), floor],
        Op::Unary(Unary::Floor | Unary::Ceil | Unary::Round) => vec![op],
        Op::Unary(Unary::Sin | Unary::Cos) => vec![Op::Constant(FRAC_PI_2), Op::Binary(Divide), floor],
        _ => [&[op][..], &positive].concat(),
    }
}
