//! Every fast path against the scalar reference, bit for bit, on seeded random networks.

mod angles;
mod breaking;
mod intricate;
mod lattices;

use fearless_simd::Level;
use proptest::test_runner::{Config, RngSeed};

use crate::*;

pub(crate) fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub(crate) struct Dice(pub(crate) u64, pub(crate) u64);

impl Dice {
    fn between(&mut self, low: f64, high: f64) -> f64 {
        self.1 += 1;
        low + (high - low) * uniform(self.0, [0, self.1])
    }

    pub(crate) fn below(&mut self, count: usize) -> usize {
        self.between(0.0, count as f64) as usize
    }

    pub(crate) fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    fn field(&mut self, low: f64, high: f64, len: usize) -> Field {
        match self.one_in(2) {
            true => Field::same(self.between(low, high), len),
            false => (0..len).map(|_| self.between(low, high)).collect(),
        }
    }

    fn rare_field(&mut self, high: f64, len: usize) -> Field {
        if self.one_in(3) { self.field(0.0, high, len) } else { Field::same(0.0, len) }
    }
}

/// A sample of every form of law that the vector kernels take.
const LAWS: [(&str, Numbers<f64>); 18] = [
    ("linear", [1.0, 0.0, 0.0, 0.0, 0.0]),
    ("polynomial", [1.0, 0.0, 0.7, 0.0, 0.0]),
    ("polynomial", [1.0, 0.25, 0.7, 0.0, 0.0]),
    ("toda", [1.0, 0.8, 0.0, 0.0, 0.0]),
    ("contact", [1.0, 0.01, 1.5, 0.0, 0.0]),
    ("linear", [1.0, 0.01, 0.0, 0.0, 0.0]),
    ("cable", [1.0, 0.01, 0.0, 0.0, 0.0]),
    ("contact", [1.0, 0.01, 2.0, 0.0, 0.0]),
    ("bilinear", [1.0, 0.05, 0.1, 0.0, 0.0]),
    ("expression", [0.0; 5]),
    ("morse", [0.8, 0.9, 0.0, 0.0, 0.0]),
    ("bouc-wen", [1.0, 0.05, 0.1, 2.0, 0.0]),
    ("bouc-wen", [1.0, 0.05, 0.1, 1.0, 0.0]),
    ("maxwell", [1.0, 2.0, 1.0, 0.0, 0.0]),
    ("maxwell", [1.0, 0.5, 0.4, 0.0, 0.0]),
    ("peak-oriented", [0.0; 5]),
    ("curve", [1.0, 0.0, 0.0, 0.0, 0.0]),
    ("fene", [1.0, 3.0, 0.04, 1.0, 1.0]),
];

fn law(choice: usize, k: f64) -> (&'static str, Numbers<f64>) {
    let (name, mut values) = LAWS[choice];
    values[0] *= if name == "curve" { 1.0 } else { k };
    (name, values)
}

/// With a backbone and a curve of that `strength`.
fn tables(programs: Vec<Program>, strength: f64) -> Tables {
    let scaled = |points: &[[f64; 2]]| Vec::from_iter(points.iter().map(|&[d, force]| [d, strength * force]));
    let backbone = Curve::backbone(&scaled(&[[0.01, 0.01], [0.05, 0.02], [0.3, 0.015]]));
    let curve = Curve::new(scaled(&[[-0.1, -0.15], [-0.01, -0.01], [0.05, 0.05], [0.1, 0.07]]));
    Tables { programs, curves: vec![backbone, curve], ..Tables::default() }
}

fn sine_of(variable: u8) -> Program {
    Program::new(vec![Op::Variable(variable), Op::Unary(Unary::Sin)])
}

/// A chain with or without walls, and a few things that interrupt it.
fn random_network(dice: &mut Dice, count: usize, dimensions: usize) -> Network {
    let mut ends = Ends::default();
    ends.push(GROUND, 0, usize::from(dimensions == 1 && dice.one_in(2)));
    ends.push(0, 1, count - 1);
    ends.push(count as u32 - 1, GROUND, usize::from(dimensions == 1 && dice.one_in(2)));
    ends.push(count as u32 - 1, 3, usize::from(dice.one_in(4)));
    ends.push(7, 2, if dice.one_in(4) { 20 } else { 0 });
    ends.push(0, 20, if dimensions > 1 { 19 } else { 0 });
    let (springs, usual) = (ends.len(), dice.below(LAWS.len()));
    let mut laws = Vec::from_iter(dice.field(0.5, 2.0, springs).iter().map(|k| law(usual, k)));
    if dice.one_in(3) {
        laws[dice.below(springs)] = law(dice.below(LAWS.len()), 1.0);
    }
    let laws = Laws::of_each(
        &laws,
        tables(vec![sine_of(if usual == 0 { Program::RATE } else { Program::STRETCH })], 1.0),
    );
    let mut network = Network {
        dimensions,
        bodies: Bodies {
            mass: dice.field(0.5, 2.0, count),
            friction: dice.rare_field(0.1, count),
            temperature: Field::same(0.0, count),
        },
        springs: Springs {
            ends,
            laws,
            dashpot: dice.rare_field(0.1, springs),
            span: (0..dimensions).filter(|_| dimensions > 1).map(|_| dice.field(0.6, 0.7, springs)).collect(),
            length: Field::same(f64::from(dimensions > 1), springs),
            stiffest: Field::same(500.0, springs),
            ..Springs::default()
        },
        gravity: [if dice.one_in(4) { -0.01 } else { 0.0 }, 0.0, 0.0],
        seed: 5,
        ..Network::default()
    };
    let (value, direction) = (Signal::Expression(sine_of(Program::TIME)), [1.0, 0.0, 0.0]);
    if dice.one_in(4) {
        network.ground = vec![Ground { acceleration: value.clone(), direction }];
    }
    if dice.one_in(4) {
        let bodies = [dice.below(count)].into_iter().collect();
        network.forces.push(Force { bodies, value: value.clone(), start: 0.33, end: 7.0, direction });
    }
    if dice.one_in(4) {
        network.held.push(Held { body: dice.below(count), axis: 0, displacement: value });
    }
    network
}

fn random_block(seed: u64, count: usize, dimensions: usize, method: Method) -> Block {
    let dice = &mut Dice(seed, 0);
    let mut network = random_network(dice, count, dimensions);
    if method == Method::Verlet && dice.one_in(4) {
        network.bodies.friction.set(0, 1.0);
        network.bodies.temperature.set(0, 0.01);
    }
    let mut columns = vec![
        Column::Body { body: dice.below(count), axis: 0, quantity: Quantity::Acceleration },
        Column::Force { spring: dice.below(count - 1) },
    ];
    if dice.one_in(4) {
        columns.extend([Energy::Total, Energy::Input, Energy::Dissipated].map(Column::Energy));
    }
    // A lone displaced body leaves tiny values ahead of its wave, for the flush to clear.
    let lone = dice.one_in(4).then(|| dice.below(count));
    let mut start = |size: f64| -> Vec<Field> {
        let mut value =
            |body| if lone.is_none_or(|lone| lone == body) { dice.between(-size, size) } else { 0.0 };
        (0..dimensions).map(|_| (0..count).map(&mut value).collect()).collect()
    };
    let start = Start::Fresh(Motion { u: start(0.1), v: start(0.05) });
    Block {
        ids: Spans::all(count),
        owned: Selection::whole(&network),
        border: Selection::default(),
        scheme: Scheme {
            method,
            spectral_radius: 1.0,
            clock: Clock::new(0.05),
            tallies: Tallies::for_columns(&columns),
        },
        network,
        start,
        totals: Totals::for_columns(&columns, Vec::new()),
        columns: columns[..2].to_vec(),
        watch: dice.one_in(3).then(|| Watch { first_step: 3, statistics: vec![Statistics::default(); 2] }),
        usual_interval: [7, 100, 300][dice.below(3)],
    }
}

pub(crate) fn levels() -> Vec<Level> {
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    let lesser = [best.as_avx2().map(Level::Avx2), best.as_sse4_2().map(Level::Sse4_2)];
    #[cfg(not(target_arch = "x86_64"))]
    let lesser = [None; 0];
    lesser.into_iter().flatten().chain([best, Level::baseline()]).collect()
}

fn numbers_of(readings: Readings, statistics: &[Statistics]) -> Vec<f64> {
    let kept = statistics
        .iter()
        .flat_map(|it| [it.peak, it.peak_step as f64, it.last, it.rms(), it.min, it.max, it.sum]);
    readings.values.into_iter().chain(readings.shares.iter().map(ExactSum::value)).chain(kept).collect()
}

/// Everything that comes out of two rounds, and the fault if there is one.
fn outcome(block: &Block, level: Option<Level>, steps: u64) -> Result<Vec<f64>, Fault> {
    outcome_of(&mut Simulation::with_level(block.clone(), level), steps)
}

fn outcome_of(simulation: &mut Simulation, steps: u64) -> Result<Vec<f64>, Fault> {
    let rows = RowSteps::evenly(0, simulation.block().usual_interval, steps);
    let mut numbers = Vec::new();
    for steps in [0, 13, steps - 13] {
        let reply = simulation.advance(steps, rows);
        reply.fault.map_or(Ok(()), Err)?;
        numbers.extend(numbers_of(reply, &simulation.statistics()));
    }
    Ok([numbers, simulation.owned()].concat())
}

fn assert_all_levels_agree(block: &Block, steps: u64, case: u64) -> Result<Vec<f64>, Fault> {
    let reference = outcome(block, None, steps);
    for level in levels() {
        match (&reference, outcome(block, Some(level), steps)) {
            (Ok(expected), Ok(got)) => {
                // An energy can overflow long before the motion does.
                let differs =
                    expected.iter().zip(&got).position(|(a, b)| a != b && !(a.is_nan() && b.is_nan()));
                assert_eq!((differs, got.len()), (None, expected.len()), "case {case} at {level:?}");
            }
            (expected, got) => assert_eq!(got.err(), expected.clone().err(), "case {case} at {level:?}"),
        }
    }
    reference
}

/// A load may drive a steep law past its step. The paths must then agree on the fault, but that compares no bits.
fn assert_most_are_tame(cases: u64, steps: u64, block: impl Fn(u64) -> Block) {
    let fault = |case| {
        let block = block(case);
        let fault = assert_all_levels_agree(&block, steps, case).err()?;
        Some((case, block.network.springs.laws.get(1).name(), fault))
    };
    let faults = Vec::from_iter((0..cases).filter_map(fault));
    println!("{faults:?}");
    assert!(15 * faults.len() as u64 <= cases, "too many cases fail");
}

#[test]
fn chains_give_the_reference_bits_at_every_level() {
    assert_most_are_tame(120, 540, |case| random_block(case, 70 + 13 * case as usize, 1, Method::Verlet));
}

/// Gives every body and spring the numbers of one of them, except for a stiffer first spring.
fn made_uniform(mut block: Block) -> Block {
    let Network { bodies, springs, .. } = &mut block.network;
    for field in [&mut bodies.mass, &mut bodies.friction, &mut springs.dashpot] {
        *field = Field::same(field.get(1), field.len());
    }
    bodies.temperature = Field::same(0.0, bodies.mass.len());
    let common = springs.laws.get(1);
    let mut laws = vec![(common.name(), common.values); springs.ends.len()];
    if springs.ends.runs()[0].from == GROUND {
        laws[0].1[0] *= 1.5;
    }
    springs.laws = Laws::of_each(&laws, springs.laws.tables.clone());
    block
}

#[test]
fn uniform_chains_give_the_reference_bits_whatever_is_left_over_in_the_lanes() {
    assert_most_are_tame(66, 270, |case| {
        made_uniform(random_block(case, 2300 + case as usize, 1, Method::Verlet))
    });
}

#[test]
fn chains_of_several_tiles_give_the_reference_bits() {
    for case in 0..4 {
        let block = random_block(case, 130_001, 1, Method::Verlet);
        let block = if case % 2 == 0 { made_uniform(block) } else { block };
        assert!(assert_all_levels_agree(&block, 80, case).is_ok(), "case {case} should be tame");
    }
}

#[test]
fn every_method_and_dimension_gives_the_reference_bits() {
    for case in 0..96 {
        let block =
            random_block(case, 40 + 7 * case as usize, 1 + case as usize % 3, Method::ALL[case as usize % 4]);
        assert!(assert_all_levels_agree(&block, 60, case).is_ok(), "case {case} should be tame");
    }
}

#[test]
fn a_large_shuffled_network_gives_the_reference_bits() {
    for case in 0..9 {
        let (mut block, dice) = (
            random_block(case, 4500, 1 + case as usize % 3, Method::ALL[case as usize % 4]),
            &mut Dice(case, 99),
        );
        let mut ends = Ends::default();
        for _ in 0..block.network.spring_count() {
            let from = dice.below(4500);
            let to = if case % 3 == 0 && dice.one_in(9) {
                GROUND
            } else {
                ((from + 1 + dice.below(4499)) % 4500) as u32
            };
            ends.push(from as u32, to, 1);
        }
        block.network.springs.ends = ends;
        assert!(assert_all_levels_agree(&block, 20, case).is_ok(), "case {case} should be tame");
    }
}

#[test]
fn every_path_reports_the_same_fault() {
    let mut causes = [0; 2];
    for case in 0..60 {
        let mut block = random_block(case, 900, 1, Method::Verlet);
        block.network.bodies.mass.set(11 * case as usize, 1e-5);
        if case % 2 == 0 {
            block.network.springs.stiffest = Field::same(f64::INFINITY, block.network.spring_count());
        }
        if let Err(fault) = assert_all_levels_agree(&block, 400, case) {
            causes[usize::from(matches!(fault.cause, Cause::Spring { .. }))] += 1;
        }
    }
    assert!(causes.iter().all(|&count| count >= 5), "both kinds of fault must occur: {causes:?}");
}

#[test]
fn each_slope_is_that_of_its_tension_and_each_tension_that_of_its_energy() {
    let system = System { tension: sine_of(Program::STRETCH), states: Vec::new(), sensors: Vec::new() };
    let all = [&LAWS[..], &[("expression", [Tables::system_value(0), 0.0, 0.0, 0.0, 0.0])]].concat();
    let laws =
        Laws::of_each(&all, Tables { systems: vec![system], ..tables(vec![sine_of(Program::STRETCH)], 1.0) });
    let samples = Vec::from_iter(laws.all());
    for form in laws::LAW_FORMS.concat() {
        let law = samples.iter().find(|law| law.form == form).expect("add a sample of the new law to LAWS");
        let energy = |d| law.static_energy(d);
        // The power of Bouc and Wen's law is integrated in pieces, and its slope is that of the exact curve.
        // A FENE bond is so steep that the difference loses digits.
        let tolerance = match form {
            laws::Form::AnyBoucWen => 1e-4,
            laws::Form::Fene => 1e-6,
            _ => 1e-8,
        };
        let squeezed = if law.is_tether() { -0.1 } else { -0.7 };
        for d in [squeezed, -0.03, -0.004, 0.0007, 0.02, 0.6] {
            let slope_of = |f: &dyn Fn(f64) -> f64| (f(d + 1e-6) - f(d - 1e-6)) / 2e-6;
            assert!(
                (law.static_slope(d) - slope_of(&|d| law.static_tension(d))).abs() < tolerance,
                "{form:?} at {d}"
            );
            assert!(
                !law.is_elastic() || (law.static_tension(d) - slope_of(&energy)).abs() < 1e-8,
                "{form:?} at {d}"
            );
        }
        let spare_lane = SpringLaw { values: [0.0; 5], ..*law };
        assert!(
            !form.is_plain() || [spare_lane.static_tension(0.3), spare_lane.static_slope(0.3)] == [0.0; 2]
        );
    }
}
