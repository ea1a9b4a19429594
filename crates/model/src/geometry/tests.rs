//! The searches against trying every image.

use std::array::from_fn;

use bs_physics::{Vector, norm, uniform};

use super::neighbours::Pair;
use super::vectors::plus;
use super::{Neighbours, Periods, along, minus};

fn random(case: u64, number: usize, size: f64) -> Vector {
    from_fn(|axis| size * (uniform(case, [number as u64, axis as u64]) - 0.5))
}

/// From none to three, and far from perpendicular.
fn periods(case: u64) -> Periods {
    let vector = |period| {
        let mut vector = plus(along(period, 2.0), random(case, 100 + period, 1.0));
        vector[0] += 3.0 * period as f64;
        vector
    };
    Periods::new((0..case as usize % 4).map(vector).collect()).unwrap()
}

fn all_wraps(periods: &Periods) -> Vec<[i32; 3]> {
    let range = |period: usize| {
        if period < periods.vectors().len() { [-24..=24, -9..=9, -5..=5][period].clone() } else { 0..=0 }
    };
    range(0).flat_map(|x| range(1).flat_map(move |y| range(2).map(move |z| [x, y, z]))).collect()
}

#[test]
fn the_nearest_image_is_the_nearest_of_all() {
    for case in 0..80 {
        let (periods, way) = (periods(case), random(case, 0, 8.0));
        let image = periods.nearest(way).image;
        // In a flat cell it may be hundreds of periods away, so the images around it are tried too.
        let centres = [[0.0; 3], periods.fractions(image).map(f64::round)];
        let tried =
            all_wraps(&periods).into_iter().flat_map(|it| centres.map(|at| plus(at, it.map(f64::from))));
        let least =
            tried.map(|wraps| norm(&plus(way, periods.translation(wraps)))).fold(f64::INFINITY, f64::min);
        assert!((norm(&plus(way, image)) - least).abs() < 1e-12, "case {case}");
    }
}

#[test]
fn neighbours_are_all_the_pairs_within_reach() {
    for case in 0..16 {
        let (periods, within) = (periods(case), 0.8 + 0.1 * case as f64);
        let places = Vec::from_iter((0..8).map(|body| random(case, body, 3.0)));
        let mut expected = Vec::new();
        for (from, to) in (0..8).flat_map(|from| (from..8).map(move |to| (from, to))) {
            let way = minus(places[to as usize], places[from as usize]);
            let is_near =
                |wraps: &[i32; 3]| norm(&plus(way, periods.translation(wraps.map(f64::from)))) <= within;
            let images = all_wraps(&periods).into_iter().filter(|&wraps| from < to || wraps > [0; 3]);
            expected.extend(images.filter(is_near).map(|wraps| Pair { from, to, wraps }));
        }
        let search = Neighbours::new(&places, &periods, within, [f64::INFINITY; 3]).unwrap();
        let mut found = search.pairs().unwrap();
        found.sort_by_key(|pair| (pair.from, pair.to, pair.wraps));
        assert_eq!(found, expected, "case {case}");
        assert_eq!(search.estimate(), expected.len() as f64, "case {case}");
    }
}
