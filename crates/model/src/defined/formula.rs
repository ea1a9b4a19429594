//! A compiled expression in columns, and its values in many rows at once.

use crate::expression::Expression;

/// One call of `max`, `min`, `sum` or `mean`. Any other expression is the sum of its one argument.
#[derive(Clone, Debug)]
pub(super) struct Formula {
    pub(super) reduction: Reduction,
    pub(super) arguments: Vec<Argument>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Reduction {
    Max,
    Min,
    Sum,
    Mean,
}

#[derive(Clone, Debug)]
pub(super) struct Argument {
    pub(super) expression: Expression,
    /// What each variable stands for: one operand, or `count` of them, which it takes in turn.
    pub(super) variables: Vec<Vec<Operand>>,
    pub(super) count: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Operand {
    Time,
    Measured(usize),
    /// The first measured column less the second.
    Difference(usize, usize),
    Formula(usize),
}

/// Some rows, as far as they are known.
#[derive(Clone, Copy)]
pub(super) struct Rows<'a> {
    pub(super) times: &'a [f64],
    /// Row after row of `width` columns.
    pub(super) measured: &'a [f64],
    pub(super) width: usize,
    /// Formula after formula.
    pub(super) computed: &'a [f64],
}

impl Rows<'_> {
    #[inline]
    pub(super) fn get(&self, operand: Operand, row: usize) -> f64 {
        let measured = |column: usize| self.measured[row * self.width + column];
        match operand {
            Operand::Time => self.times[row],
            Operand::Measured(column) => measured(column),
            Operand::Difference(first, second) => measured(first) - measured(second),
            Operand::Formula(number) => self.computed[number * self.times.len() + row],
        }
    }

    /// `get` for every row, with a loop for each kind of operand.
    fn fill(&self, operand: Operand, values: &mut [f64]) {
        let rows = || self.measured.chunks_exact(self.width);
        match operand {
            Operand::Time => values.copy_from_slice(self.times),
            Operand::Measured(column) => {
                values.iter_mut().zip(rows()).for_each(|(value, row)| *value = row[column])
            }
            Operand::Difference(first, second) => {
                values.iter_mut().zip(rows()).for_each(|(value, row)| *value = row[first] - row[second]);
            }
            Operand::Formula(number) => {
                values.copy_from_slice(&self.computed[number * values.len()..][..values.len()])
            }
        }
    }
}

impl Formula {
    pub(super) fn operands(&self) -> impl Iterator<Item = Operand> {
        self.arguments.iter().flat_map(|argument| argument.variables.iter().flatten().copied())
    }

    /// The other formulas that it reads.
    pub(super) fn uses(&self) -> impl Iterator<Item = usize> {
        self.operands()
            .filter_map(|operand| if let Operand::Formula(used) = operand { Some(used) } else { None })
    }

    /// Leaves its value in each row in `results`. `stack` is scratch space.
    pub(super) fn evaluate(&self, rows: Rows, stack: &mut Vec<f64>, results: &mut Vec<f64>) {
        results.clear();
        for Argument { expression, variables, count } in &self.arguments {
            for turn in 0..*count {
                expression.evaluate_rows(rows.times.len(), stack, |variable, values| {
                    let operands = &variables[usize::from(variable)];
                    rows.fill(operands[turn.min(operands.len() - 1)], values);
                });
                if results.is_empty() {
                    results.extend_from_slice(stack);
                } else {
                    self.reduction.join(results, stack);
                }
            }
        }
        if self.reduction == Reduction::Mean {
            let count: usize = self.arguments.iter().map(|argument| argument.count).sum();
            results.iter_mut().for_each(|sum| *sum /= count as f64);
        }
    }
}

impl Reduction {
    pub(super) fn named(name: &str) -> Option<Reduction> {
        Some(match name {
            "max" => Reduction::Max,
            "min" => Reduction::Min,
            "sum" => Reduction::Sum,
            "mean" => Reduction::Mean,
            _ => return None,
        })
    }

    /// A NaN on either side is kept, so that no fault turns into a number.
    fn join(self, results: &mut [f64], values: &[f64]) {
        let pairs = results.iter_mut().zip(values);
        match self {
            Reduction::Max => pairs.for_each(|(a, &b)| *a = if b > *a || b.is_nan() { b } else { *a }),
            Reduction::Min => pairs.for_each(|(a, &b)| *a = if b < *a || b.is_nan() { b } else { *a }),
            Reduction::Sum | Reduction::Mean => pairs.for_each(|(a, b)| *a += b),
        }
    }
}
