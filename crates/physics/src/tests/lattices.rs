//! The regular patterns that go in bands, alone and as the cases of an ensemble.

use std::sync::Arc;

use super::*;

/// A chain or a grid of `width` by `height`, with more springs of the kinds that people add. `pattern` picks those.
fn random_ends(pattern: &mut Dice, [width, height]: [u32; 2], dimensions: usize) -> (Ends, usize) {
    let (mut ends, mut count) = (Ends::default(), width * height);
    let (is_line, diagonals) = (dimensions == 1, pattern.one_in(3));
    ends.push(GROUND, 0, usize::from(is_line && pattern.one_in(2)));
    for first in (0..height).map(|row| row * width) {
        ends.push(first, first + 1, width as usize - 1);
        if first + width < count {
            ends.push(first, first + width, width as usize);
            ends.push(first, first + width + 1, if diagonals { width as usize - 1 } else { 0 });
            ends.push(first + width, first + 1, if diagonals { width as usize - 1 } else { 0 });
        }
    }
    ends.push(count - 1, GROUND, usize::from(is_line && pattern.one_in(2)));
    let mut sometimes = |len: u32| if pattern.one_in(3) { len as usize } else { 0 };
    ends.push(GROUND, 0, sometimes(count * u32::from(is_line)));
    ends.push(count / 3, GROUND, sometimes(count / 2 * u32::from(is_line)));
    ends.push(2, 0, sometimes(count - 2));
    ends.push(count - 1, 0, sometimes(1));
    let resonators = sometimes(count);
    ends.push(0, count, resonators);
    count += resonators as u32;
    (ends, count as usize)
}

fn programs(numbers: &mut Dice) -> Vec<Program> {
    use {Binary::*, Op::Constant};
    let (d, t, op) = (Op::Variable(Program::STRETCH), Op::Variable(Program::TIME), Op::Binary);
    let mut cubic =
        || vec![d, d, Constant(3.0), op(Power), Constant(numbers.between(0.0, 1.0)), op(Multiply), op(Add)];
    let finite_length =
        vec![d, Constant(1.0), d, d, op(Multiply), Constant(9.0), op(Divide), op(Subtract), op(Divide)];
    let pumped =
        vec![d, Op::Unary(Unary::Tanh), Constant(2.0), t, Op::Unary(Unary::Sin), op(Add), op(Multiply)];
    [cubic(), cubic(), finite_length, pumped].map(Program::new).into()
}

/// Blocks that share `pattern` are alike, whatever their `numbers`.
pub(super) fn random_lattice(
    [pattern, numbers]: [u64; 2],
    size: [u32; 2],
    dimensions: usize,
    method: Method,
) -> Block {
    let (pattern, numbers) = (&mut Dice(pattern, 1 << 20), &mut Dice(numbers, 0));
    let (ends, count) = random_ends(pattern, size, dimensions);
    let (mut laws, usual, alternates) = (Vec::new(), pattern.below(LAWS.len()), pattern.one_in(4));
    for run in ends.runs() {
        let own = if run.from != GROUND && (run.from + 1 == run.to || size[1] > 1) {
            usual
        } else {
            pattern.below(LAWS.len())
        };
        let (program, stiffness) = (pattern.below(3), numbers.field(0.3, 1.0, run.len as usize));
        laws.extend(stiffness.iter().enumerate().map(|(n, k)| {
            match law(if alternates && n % 2 == 1 { 1 } else { own }, k) {
                ("expression", _) => ("expression", [[n % 2, 2, 3][program] as f64, 0.0, 0.0, 0.0, 0.0]),
                law => law,
            }
        }));
    }
    let (springs, sine) = (ends.len(), Signal::Expression(sine_of(Program::TIME)));
    let record = Arc::new(Record { times: vec![0.0, 3.0, 9.0, 40.0], values: vec![0.0, 0.02, -0.01, 0.0] });
    let signal = |numbers: &mut Dice| match numbers.one_in(4) {
        true => sine.clone(),
        false => Signal::Record { record: record.clone(), scale: numbers.between(0.0, 1.0) },
    };
    let direction = [[1.0, 0.0, 0.0], [0.6, 0.8, 0.0]][usize::from(dimensions > 1)];
    let mut network = Network {
        dimensions,
        bodies: Bodies {
            mass: numbers.field(1.0, 2.0, count),
            friction: numbers.rare_field(0.1, count),
            temperature: Field::same(0.0, count),
        },
        springs: Springs {
            ends,
            laws: Laws::of_each(&laws, tables(programs(numbers), numbers.between(0.8, 1.0))),
            dashpot: numbers.rare_field(0.1, springs),
            span: (0..dimensions)
                .filter(|_| dimensions > 1)
                .map(|_| numbers.field(3.0, 3.01, springs))
                .collect(),
            length: Field::same(if dimensions > 1 { 3.0 * (dimensions as f64).sqrt() } else { 0.0 }, springs),
            stiffest: Field::same(500.0, springs),
            ..Springs::default()
        },
        gravity: [if numbers.one_in(4) { -0.001 } else { 0.0 }, 0.0, 0.0],
        ground: numbers
            .one_in(4)
            .then(|| Ground { acceleration: signal(numbers), direction })
            .into_iter()
            .collect(),
        seed: numbers.0,
        ..Network::default()
    };
    for _ in 0..numbers.below(5).saturating_sub(2) {
        let (first, start) = (numbers.below(count), [f64::NEG_INFINITY, 0.33, 13.5][numbers.below(3)]);
        let value = if numbers.one_in(2) {
            Signal::Constant(0.001)
        } else {
            Signal::Record { record: record.clone(), scale: 0.5 }
        };
        network.forces.push(Force {
            bodies: (first..count.min(first + 600)).into(),
            value,
            start,
            end: 15.01,
            direction,
        });
    }
    if numbers.one_in(3) {
        let displacement =
            if numbers.one_in(2) { Signal::Constant(0.01) } else { Signal::Record { record, scale: 1.0 } };
        network.held.push(Held { body: numbers.below(count), axis: dimensions - 1, displacement });
    }
    let bathed = if method == Method::Verlet { [0, 0, 1, count][numbers.below(4)] } else { 0 };
    for body in count - bathed..count {
        network.bodies.friction.set(body, 0.5);
        network.bodies.temperature.set(body, 1e-4);
    }
    let body = |pattern: &mut Dice, quantity| Column::Body {
        body: pattern.below(count),
        axis: dimensions - 1,
        quantity,
    };
    let columns = match pattern.below(5) {
        0 => vec![body(pattern, Quantity::Displacement), body(pattern, Quantity::Velocity)],
        1 => vec![
            body(pattern, Quantity::AbsoluteAcceleration),
            Column::Force { spring: pattern.below(springs) },
        ],
        2 => vec![
            Column::Kinetic { body: pattern.below(count) },
            Column::Flux { spring: pattern.below(springs) },
        ],
        3 => vec![Column::Stored { spring: pattern.below(springs) }, body(pattern, Quantity::Displacement)],
        _ => vec![Column::Heat { body: count - 1 }, Column::Stretch { spring: pattern.below(springs) }],
    };
    let totals = if pattern.one_in(3) { &[Column::Energy(Energy::Total)][..] } else { &[] };
    let mut start =
        || (0..dimensions).map(|_| (0..count).map(|_| numbers.between(-0.1, 0.1)).collect()).collect();
    Block {
        ids: (7..7 + count).into(),
        owned: Selection::whole(&network),
        scheme: Scheme {
            method,
            spectral_radius: 1.0,
            clock: Clock::new(0.05),
            tallies: Tallies::for_columns(&columns),
        },
        start: Start::Fresh(Motion { u: start(), v: start() }),
        totals: Totals::for_columns(totals, Vec::new()),
        watch: pattern
            .one_in(2)
            .then(|| Watch { first_step: 20, statistics: vec![Statistics::default(); 2] }),
        usual_interval: [7, 100, 300][pattern.below(3)],
        border: Selection::default(),
        network,
        columns,
    }
}

/// Compares every level with the reference, and returns whether the bands did all the work.
pub(super) fn stays_in_bands(block: &Block, steps: u64, case: u64) -> bool {
    let mut simulation = Simulation::new(block.clone());
    let is_tame = outcome_of(&mut simulation, steps).is_ok();
    assert_eq!(assert_all_levels_agree(block, steps, case).is_ok(), is_tame);
    let must_sweep = integrators::substeps(block.scheme.method).is_some();
    is_tame
        && simulation
            .paths()
            .iter()
            .all(|path| path.starts_with("bands") && path.ends_with("step") != must_sweep)
}

#[test]
fn lattices_give_the_reference_bits() {
    let sizes = [[5, 1], [128, 1], [2200, 1], [3, 200], [17, 130], [2070, 2]];
    let in_bands = (0..144).filter(|&case| {
        let (method, dimensions) =
            (Method::ALL[[0, 0, 0, 0, 1, 1, 2, 3][case / 6 % 8]], [1, 1, 2, 1, 3][case % 5]);
        let block = random_lattice([case as u64; 2], sizes[case % 6], dimensions, method);
        stays_in_bands(&block, if case % 7 < 2 && method != Method::Euler { 320 } else { 45 }, case as u64)
    });
    assert!(in_bands.count() > 110);
}

#[test]
fn steps_that_follow_each_other_through_a_large_lattice_give_the_reference_bits() {
    let shapes = [([140_000, 1], 1), ([2100, 66], 1), ([220, 210], 3)];
    let in_bands = (0..9).filter(|&case| {
        let ((size, dimensions), method) = (shapes[case % 3], Method::ALL[usize::from(case >= 6)]);
        stays_in_bands(&random_lattice([case as u64; 2], size, dimensions, method), 22, case as u64)
    });
    assert!(in_bands.count() > 6);
}

/// Gives the springs between bodies Hooke's law and no dashpot, which makes a grid a stencil.
fn made_linear(mut block: Block) -> Block {
    let network = &mut block.network;
    let law = |(element, own): (Element, SpringLaw)| match element.is_grounded()
        && network.springs.ends.runs().len().is_multiple_of(2)
    {
        true => (own.name(), own.values),
        false => law(0, 0.3 + 0.1 * (element.spring % 5) as f64),
    };
    let laws = Vec::from_iter(network.elements().zip(network.springs.laws.all()).map(law));
    network.springs.laws = Laws::of_each(&laws, network.springs.laws.tables.clone());
    network.springs.dashpot = Field::same(0.0, laws.len());
    block
}

#[test]
fn linear_grids_give_the_reference_bits() {
    // The widest reach a whole chunk or more, and the largest is taken in waves.
    for (size, wanted) in
        [([3, 200], 8), ([17, 140], 8), ([2500, 1], 4), ([2064, 4], 4), ([2100, 4], 4), ([600, 230], 3)]
    {
        let block =
            |case| made_linear(random_lattice([case; 2], size, 1, Method::ALL[usize::from(case % 5 == 0)]));
        let is_stencil =
            |block: &Block| Simulation::new(block.clone()).paths().contains("bands as a stencil");
        let cases = (u64::from(size[0])..).take(200).map(|case| (case, block(case)));
        let stencils = cases.filter(|(_, block)| is_stencil(block)).take(wanted);
        assert_eq!(
            stencils.filter(|(case, block)| stays_in_bands(block, 41, *case)).count(),
            wanted,
            "{size:?}"
        );
    }
}

#[test]
fn a_lattice_fails_where_the_reference_does() {
    let failed = (0..40).filter(|&case| {
        let mut block = random_lattice([case; 2], [40, 16], 1 + case as usize % 2, Method::Verlet);
        block.network.bodies.mass.set(13 * case as usize, 1e-5);
        assert_all_levels_agree(&block, 200, case).is_err()
    });
    assert!(failed.count() > 20);
}

#[test]
fn a_fault_does_not_cross_a_gap_in_a_band() {
    for method in Method::ALL.into_iter().filter(|method| !method.properties().is_implicit) {
        let mut block = made_linear(random_lattice([3; 2], [20, 8], 1, method));
        let ends_at_one = [
            Op::Constant(1.007),
            Op::Variable(Program::TIME),
            Op::Binary(Binary::Subtract),
            Op::Unary(Unary::Sqrt),
        ];
        let displacement = Signal::Expression(Program::new(ends_at_one.into()));
        // The first body of a row has no spring to the body before it.
        (block.network.springs.ends, block.network.held) =
            (Ends::default(), vec![Held { body: 20, axis: 0, displacement }]);
        [0, 20].into_iter().for_each(|first| block.network.springs.ends.push(first, first + 1, 19));
        let springs = &mut block.network.springs;
        (springs.laws, springs.dashpot) =
            (Laws::of_each(&[LAWS[0]; 38], Tables::default()), Field::same(0.0, 38));
        (springs.stiffest, springs.length) = (Field::same(500.0, 38), Field::same(0.0, 38));
        (block.owned, block.columns, block.watch) = (Selection::whole(&block.network), Vec::new(), None);
        let fault = assert_all_levels_agree(&block, 40, 0).unwrap_err();
        assert_eq!(fault.cause, Cause::NotFinite { body: 20 });
    }
}

/// Returns how many of them fail.
pub(super) fn assert_cases_are_as_alone(blocks: &[Block], level: Level, steps: u64, pattern: u64) -> usize {
    let mut failures = 0;
    assert!(blocks.iter().all(|block| Ensemble::are_alike(&blocks[0], block)));
    let rows = RowSteps::evenly(0, blocks[0].usual_interval, steps);
    let (mut ensemble, mut got) =
        (Ensemble::with_level(blocks.to_vec(), level), vec![Ok(Vec::new()); blocks.len()]);
    for steps in [0, 13, steps - 13] {
        for (case, readings) in ensemble.advance(steps, rows).into_iter().enumerate() {
            match (&mut got[case], readings.fault) {
                (Ok(numbers), None) => numbers.extend(numbers_of(readings, &ensemble.statistics(case))),
                (slot, fault) => *slot = Err(fault.expect("a fault stays")),
            }
        }
    }
    assert!(ensemble.is_in_lanes());
    for (case, (block, got)) in blocks.iter().zip(got).enumerate() {
        failures += usize::from(got.is_err());
        let got = got.map(|numbers| [numbers, ensemble.owned(case)].concat());
        assert!(got == outcome(block, None, steps), "case {case} of pattern {pattern}");
    }
    failures
}

#[test]
fn each_case_of_an_ensemble_has_the_bits_that_it_has_alone() {
    let (steps, mut failures) = (330, 0);
    for (pattern, level) in (0..60).zip(levels().into_iter().cycle()) {
        let (size, method) = (
            [[3, 1], [10, 1], [40, 1], [5, 4]][pattern as usize % 4],
            Method::ALL[usize::from(pattern % 3 == 0)],
        );
        let case = |case: u64| {
            random_lattice(
                [pattern, 100 * pattern + case],
                size,
                [1, 1, 1, 2, 3][pattern as usize % 5],
                method,
            )
        };
        let mut blocks = Vec::from_iter((0..[16, 5, 11][pattern as usize / 4 % 3]).map(case));
        if pattern % 7 == 0 {
            blocks[1].network.bodies.mass.set(1, 1e-6);
        }
        failures += assert_cases_are_as_alone(&blocks, level, steps, pattern);
    }
    assert!((4..100).contains(&failures), "{failures}");
}
