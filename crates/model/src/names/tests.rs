//! Searches against a plain scan of every name, and how far they narrow a large model down.

use bs_physics::{Ends, GROUND};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::candidates::{Candidates, SCANS_BEFORE_INDEXING};
use super::run_index::RunIndex;
use super::trigrams::Trigrams;
use super::{Names, Search, matches};

/// Stems with digits and underscores, so that a star can stand for any part of a stem or of an index.
fn lattices() -> Names {
    let mut names = Names::default();
    let shapes: [(&str, &[usize]); 5] =
        [("g", &[12, 3]), ("g_1a", &[2, 3, 2]), ("a", &[21]), ("a2_", &[1, 2]), ("1_g", &[3])];
    shapes.into_iter().for_each(|(stem, counts)| names.add_lattice(stem, counts).unwrap());
    names
}

/// Puts stars in place of some bytes of a real name, so that most patterns match something.
fn starred(name: &str, cuts: &[(usize, usize)]) -> String {
    cuts.iter().fold(name.to_owned(), |mut pattern, &(start, len)| {
        let start = start % (pattern.len() + 1);
        pattern.replace_range(start..pattern.len().min(start + len), "*");
        pattern
    })
}

proptest! {
    #![proptest_config(Config { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_growing_model_is_searched_as_a_scan_would(
        rounds in prop::collection::vec(
            ("[ga12_]{1,5}", [0..90u32, 0..90, 1..9], 0..9999usize, prop::collection::vec((0..20usize, 0..5usize), 1..4)),
            60,
        ),
    ) {
        let (mut names, mut ends, mut search) = (lattices(), Ends::default(), Search::default());
        for (name, [from, to, len], pick, cuts) in rounds {
            let _taken = if pick % 2 == 0 { names.add_body(&name) } else { names.add_spring(&name, ends.len()) };
            let room = names.body_count() as u32 - len;
            let [from, to] = [from, to].map(|end| if end % 10 == 0 { GROUND } else { end * room / 89 });
            ends.push(from, to, len as usize);
            ends.push(from, to, pick % 2);

            let pattern = starred(&names.body(pick % names.body_count()), &cuts);
            let scanned = (0..names.body_count()).filter(|&body| matches(&pattern, &names.body(body)));
            prop_assert!(search.bodies_matching(&names, &pattern).iter().eq(scanned), "{pattern}");

            let spring = pick % ends.len();
            let by_ends = |spring| names.joining(ends.get(spring));
            for pattern in [starred(&by_ends(spring), &cuts), starred(&names.spring(spring, &ends), &cuts)] {
                let fits = |&spring: &usize| {
                    // A weighted sum has the ground at both ends, and goes only by its name.
                    (ends.get(spring) != [GROUND; 2] && matches(&pattern, &by_ends(spring)))
                        || names.springs.get(&spring).is_some_and(|name| matches(&pattern, name))
                };
                let found = search.springs_matching(&names, &pattern, &ends).map(|(spring, _)| spring);
                prop_assert!(found.eq((0..ends.len()).filter(fits)), "{pattern}");
            }
            let twins = Vec::from_iter((0..ends.len()).filter(|&other| ends.get(other) == ends.get(spring)));
            if ends.get(spring) != [GROUND; 2] {
                prop_assert_eq!(search.springs_named(&names, &by_ends(spring), &ends), twins);
            }
        }
    }
}

#[test]
fn a_row_or_a_layer_of_a_grid_has_no_other_candidates() {
    let mut names = Names::default();
    names.add_lattice("g", &[200, 300, 400]).unwrap();
    let lattice = names.lattices_near("g").next().unwrap();
    for (pattern, count) in [
        ("g*_7_9", 200),
        ("g7_*_9", 300),
        ("g7_9_*", 400),
        ("*_9", 60_000),
        ("g*_9_*", 80_000),
        ("g*_401", 0),
    ] {
        assert_eq!(Candidates { ranges: lattice.narrow(pattern), singles: &[] }.len(), count, "{pattern}");
    }
}

#[test]
fn a_row_of_listed_names_has_few_other_candidates() {
    let names = Vec::from_iter((0..10_000).map(|n| format!("n{}_{}", n % 100, n / 100)));
    let mut index = Trigrams::default();
    for _ in 0..=SCANS_BEFORE_INDEXING {
        index.catch_up(|first| names.iter().enumerate().skip(first));
    }
    for pattern in ["n*_7", "*_42", "n7_*", "n42_*"] {
        assert_eq!(index.narrow(pattern).map(<[u32]>::len), Some(100), "{pattern}");
    }
}

#[test]
fn a_spoke_is_found_from_its_rim_and_not_from_the_hub() {
    let (mut ends, mut index) = (Ends::default(), RunIndex::default());
    (1..=1000).for_each(|rim| ends.push(0, rim, 1));
    let mut candidates = || index.narrow(&ends, [Some((0..1).into()), Some((500..501).into())]);
    (0..SCANS_BEFORE_INDEXING).for_each(|_| assert!(candidates().contains(499)));
    assert_eq!(Vec::from_iter(candidates().iter()), [499]);
}
