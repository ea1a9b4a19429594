//! The columns that add up over the whole model, such as its energy.

use bs_physics::{Column, ExactSum, Totals};

/// The place and the value of each such column in one row, from each block's shares of the sums.
pub fn total_columns<'a, 'b>(
    columns: &'a [Column],
    totals: &'a Totals,
    shares: impl IntoIterator<Item = &'b [ExactSum]>,
) -> impl Iterator<Item = (usize, f64)> {
    let mut sums = vec![ExactSum::default(); totals.len()];
    for block in shares {
        sums.iter_mut().zip(block).for_each(|(sum, share)| sum.absorb(share));
    }
    let sums: Vec<f64> = sums.iter().map(ExactSum::value).collect();
    let wanted = columns.iter().enumerate().filter(|(_, column)| !column.is_local());
    wanted.map(move |(place, &column)| (place, totals.value(column, &sums)))
}
