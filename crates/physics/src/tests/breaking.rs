//! Springs that break, under every law and in every kernel.

use super::lattices::{assert_cases_are_as_alone, random_lattice, stays_in_bands};
use super::*;

/// Some springs break at the start, some later and some never. `pattern` picks those that can.
fn with_breaks(mut block: Block, [pattern, numbers]: [u64; 2]) -> Block {
    let (pattern, count) = (&mut Dice(pattern, 1 << 30), block.network.spring_count());
    let (limits, first) =
        (Dice(numbers, 1 << 31).field(0.08, 0.2, count), pattern.below(2) * pattern.below(count));
    block.network.springs.breaks_at =
        limits.iter().enumerate().map(|(n, limit)| if n < first { f64::INFINITY } else { limit }).collect();
    block.columns[0] = Column::Broken { spring: first + pattern.below(count - first) };
    block
}

/// At the start, and after so many steps.
fn broken_counts(block: &Block, steps: u64) -> [f64; 2] {
    let totals = Totals::for_columns(&[Column::BrokenCount], Vec::new());
    let mut simulation = Simulation::new(Block { totals, ..block.clone() });
    let rows = RowSteps::evenly(0, steps, steps);
    [0, steps].map(|steps| simulation.advance(steps, rows).shares.first().map_or(0.0, ExactSum::value))
}

#[test]
fn lattices_that_break_stay_in_bands_and_give_the_reference_bits() {
    let (sizes, mut in_bands, mut broke_later) = ([[40, 1], [2200, 1], [3, 100], [17, 30]], 0, 0);
    for case in 0..60 {
        let (method, dimensions) = (Method::ALL[[0, 0, 1][case % 3]], [1, 1, 2, 2, 3][case % 5]);
        let seeds = [case as u64; 2];
        let block = with_breaks(random_lattice(seeds, sizes[case % 4], dimensions, method), seeds);
        in_bands += usize::from(stays_in_bands(&block, 45, case as u64));
        let [first, last] = broken_counts(&block, 45);
        broke_later += usize::from(last > first);
    }
    assert!(in_bands > 45 && broke_later > 30, "{in_bands}, {broke_later}");
}

#[test]
fn any_network_that_breaks_gives_the_reference_bits_under_every_method() {
    for case in 0..60 {
        let (dimensions, method) = (1 + case as usize % 3, Method::ALL[case as usize % 4]);
        let block = with_breaks(random_block(case, 40 + 7 * case as usize, dimensions, method), [case; 2]);
        assert!(assert_all_levels_agree(&block, 60, case).is_ok(), "case {case} should be tame");
    }
}

#[test]
fn a_long_chain_with_one_spring_that_breaks_keeps_its_tiles() {
    let mut block = random_block(0, 20_000, 1, Method::Verlet);
    let (springs, count) = (&mut block.network.springs, 19_999);
    springs.ends = Ends::default();
    springs.ends.push(0, 1, count);
    springs.laws = Laws::of_each(&vec![LAWS[0]; count], Tables::default());
    [springs.dashpot, springs.length] = [(); 2].map(|_| Field::same(0.0, count));
    [springs.stiffest, springs.breaks_at] = [(); 2].map(|_| Field::same(f64::INFINITY, count));
    springs.breaks_at.set(9000, 0.1);
    let mut v = Field::same(0.0, count + 1);
    v.set(9001, 1.0);
    block.start = Start::Fresh(Motion { u: vec![Field::same(0.0, count + 1)], v: vec![v] });
    block.owned = Selection::whole(&block.network);
    (block.scheme.tallies, block.totals) = Default::default();
    assert!(Simulation::new(block.clone()).paths().contains("tiles"));
    assert_eq!(broken_counts(&block, 40), [0.0, 1.0]);
    assert!(assert_all_levels_agree(&block, 40, 0).is_ok());
}

#[test]
fn cases_that_break_in_an_ensemble_have_the_bits_that_they_have_alone() {
    for (pattern, level) in (0..12).zip(levels().into_iter().cycle()) {
        let case = |case: u64| {
            let (seeds, dimensions) = ([pattern, 100 * pattern + case], 1 + pattern as usize % 3);
            with_breaks(random_lattice(seeds, [5, 4], dimensions, Method::Verlet), seeds)
        };
        assert_cases_are_as_alone(&Vec::from_iter((0..6).map(case)), level, 90, pattern);
    }
}
