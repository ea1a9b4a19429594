//! Springs that no vector kernel takes, behind others that one does.

use super::*;

/// A lever or a bearing, and a spring whose tension integrates the velocity of another body.
fn with_intricate_springs(mut block: Block) -> Block {
    let (axes, springs) = (block.network.dimensions, &mut block.network.springs);
    let (first, mut tables) = (springs.ends.len(), springs.laws.tables.clone());
    let variable = |number| Program::new(vec![Op::Variable(number)]);
    tables.systems.push(System {
        tension: sine_of(System::FIRST_STATE),
        states: vec![("z".into(), variable(System::FIRST_SENSOR))],
        sensors: vec![Sensor { axis: 0, reads_velocity: true }],
    });
    let added = [LAWS[11], ("expression", [Tables::system_value(0), 0.0, 0.0, 0.0, 0.0])];
    let laws = Vec::from_iter(springs.laws.all().map(|law| (law.name(), law.values)).chain(added));
    springs.laws = Laws::of_each(&laws, tables);
    springs.ends.push(GROUND, if axes == 1 { GROUND } else { 4 }, 1);
    springs.ends.push(GROUND, 9, 1);
    let gauges = match axes {
        1 => [Gauge::Sum(vec![(2, 0.5), (5, -1.5), (30, 0.7)]), Gauge::Distance],
        _ => [Gauge::Shear, Gauge::Along([0.6, 0.8, 0.0])],
    };
    let shapes = gauges.into_iter().zip([vec![], vec![9]]).map(|(gauge, sensed)| Shape { gauge, sensed });
    springs.shapes = Shapes::new(first + 2, (first..).zip(shapes));
    for field in springs.span.iter_mut().chain([&mut springs.dashpot, &mut springs.length]) {
        field.append(Field::same(0.0, 2));
    }
    springs.stiffest = Field::same(500.0, first + 2);
    block.owned = Selection::whole(&block.network);
    block.columns[1] = Column::Force { spring: first };
    block
}

#[test]
fn the_springs_before_them_keep_their_vector_loops_and_the_reference_bits() {
    for case in 0..24 {
        let block = with_intricate_springs(random_block(
            case,
            100,
            1 + case as usize % 3,
            Method::ALL[case as usize % 4],
        ));
        assert!(Simulation::new(block.clone()).paths().iter().any(|&path| path != "scalar"), "case {case}");
        assert!(assert_all_levels_agree(&block, 60, case).is_ok(), "case {case} should be tame");
    }
}
