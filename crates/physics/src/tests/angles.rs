//! Angles and obstacles, behind springs that a vector kernel takes.

use super::*;

/// Two rows of angles, some single ones, a floor that a few bodies touch, and a sphere.
fn with_angles_and_obstacles(mut block: Block, dice: &mut Dice) -> Block {
    let (axes, count) = (block.network.dimensions, block.network.body_count() as u32);
    let springs = &mut block.network.springs;
    let (first, tables) = (springs.ends.len(), springs.laws.tables.clone());
    let mut laws = Vec::from_iter(springs.laws.all().map(|law| (law.name(), law.values)));
    let rows = (1..count - 1).map(|n| [n, n - 1, n + 1]).chain((0..30).map(|n| [n + 2, n + 7, n]));
    let (mut angles, is_straight) = (Angles::default(), dice.one_in(2));
    for [corner, end, third] in rows.chain([[5, 40, 9], [9, 5, 40], [3, 4, 4]]) {
        let mut arm = |x: f64| {
            let aside = |axis| if is_straight || axis >= axes { 0.0 } else { dice.between(-2.0, 2.0) };
            let [y, z] = [1, 2].map(aside);
            [x, y, z]
        };
        angles.push(springs.ends.len(), third, [arm(-1.0), arm(1.5)], None);
        springs.ends.push(corner, end, 1);
        laws.push(law(0, 0.1));
    }
    let (bent, contacts) = (springs.ends.len(), count as usize);
    (0..2).for_each(|_| springs.ends.push(GROUND, 0, contacts));
    laws.extend(
        [1.0, 1.5].into_iter().flat_map(|power| vec![("contact", [1.0, 0.0, power, 0.0, 0.0]); contacts]),
    );
    let all = laws.len();
    springs.laws = Laws::of_each(&laws, tables);
    springs.shapes.set(all, first..first + 50, Gauge::Angle(AngleLaw::Cosine));
    springs.shapes.set(all, first + 50..bent, Gauge::Angle(AngleLaw::Harmonic));
    springs.shapes.set(all, bent..bent + contacts, Gauge::Plane([0.6, 0.8, 0.0]));
    springs.shapes.set(all, bent + contacts..all, Gauge::Sphere);
    springs.shapes.angles = angles;
    for span in &mut springs.span {
        span.append(Field::same(0.0, bent - first));
        span.append((0..2 * contacts).map(|n| 0.02 * (n % contacts) as f64).collect());
    }
    springs.length.append(Field::same(0.0, bent + contacts - first));
    springs.length.append(Field::same(0.2, contacts));
    springs.dashpot.append(dice.rare_field(0.05, all - first));
    springs.stiffest = Field::same(500.0, all);
    block.owned = Selection::whole(&block.network);
    block
}

#[test]
fn their_loops_give_the_reference_bits() {
    for case in 0..24 {
        let count = if case % 6 == 0 { 600 } else { 100 };
        let block = random_block(case, count, 2 + case as usize % 2, Method::ALL[case as usize / 2 % 4]);
        let block = with_angles_and_obstacles(block, &mut Dice(case, 1 << 20));
        assert!(Simulation::new(block.clone()).paths().contains(&"angles"), "case {case}");
        assert!(assert_all_levels_agree(&block, 60, case).is_ok(), "case {case} should be tame");
    }
}
