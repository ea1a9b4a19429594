//! The unknowns of damped vibration that have no mass: joints, and the spring inside each `maxwell` damper.

use bs_diagnostic::Result;
use bs_linalg::{Relaxation, Summed};
use bs_physics::{Network, dot};

use crate::maxwell::Maxwell;
use crate::vibration::Vibration;

/// Each linear damper, with its number among the springs.
pub(crate) fn dampers(network: &Network) -> Vec<(usize, Maxwell)> {
    let laws = &network.springs.laws;
    let linear = |spring| Some((spring, Maxwell::of(laws.get(spring))?));
    laws.find(|law| law.relaxes()).iter().filter_map(linear).collect()
}

/// A movement of the bodies, with what it does to the dampers.
pub(crate) struct Movement<'a> {
    pub(crate) shape: &'a [f64],
    /// The stretch of each damper's dashpot, times the root of its viscosity.
    slips: Vec<f64>,
}

impl<'a> Movement<'a> {
    /// The springs inside the dampers keep their lengths.
    pub(crate) fn new(vibration: &Vibration, dampers: &[(usize, Maxwell)], shape: &'a [f64]) -> Self {
        let slip =
            |&(spring, damper): &(usize, Maxwell)| damper.viscosity.sqrt() * vibration.stretch(spring, shape);
        Movement { shape, slips: dampers.iter().map(slip).collect() }
    }

    /// The dampers' share of the damping between two movements.
    pub(crate) fn shared_damping(&self, other: &Movement) -> f64 {
        dot(&self.slips, &other.slips)
    }
}

/// How joints and `dampers` relax, and how that is linked to the `modes`.
pub(crate) fn relaxations(
    vibration: &Vibration,
    dampers: &[(usize, Maxwell)],
    modes: &[Movement],
) -> Result<Vec<Relaxation>> {
    let has_joints = vibration.masses.contains(&0.0);
    let joints = if has_joints { vibration.freedoms.massless([])?.movements() } else { Vec::new() };
    if joints.is_empty() && dampers.is_empty() {
        return Ok(Vec::new());
    }
    let still = vec![0.0; vibration.masses.len()];
    let mut movements = Vec::from_iter(joints.iter().map(|shape| Movement::new(vibration, dampers, shape)));
    // The spring inside one damper stretches, and its dashpot shortens as much.
    for (number, (_, damper)) in dampers.iter().enumerate() {
        let mut slips = vec![0.0; dampers.len()];
        slips[number] = -damper.viscosity.sqrt();
        movements.push(Movement { shape: &still, slips });
    }
    let (mut stiffness, mut damping, mut links) = (Summed::default(), Summed::default(), Vec::new());
    let [springs, dashpots] = vibration.gross_diagonals(dampers);
    for (number, movement) in movements.iter().enumerate() {
        let (elastic, viscous) =
            (vibration.elastic_forces(movement.shape), vibration.damping_forces(movement.shape));
        let link = |other: &Movement| dot(&viscous, other.shape) + movement.shared_damping(other);
        stiffness.rows.push(movements.iter().map(|other| dot(&elastic, other.shape)).collect());
        damping.rows.push(movements.iter().map(link).collect());
        links.push(modes.iter().map(link).collect());
        let Maxwell { k, viscosity } =
            number.checked_sub(joints.len()).map_or(Maxwell::default(), |it| dampers[it].1);
        stiffness.rows[number][number] += k;
        let squares = Vec::from_iter(movement.shape.iter().map(|x| x * x));
        stiffness.gross.push(k + dot(&springs, &squares));
        damping.gross.push(viscosity + dot(&dashpots, &squares));
    }
    Ok(bs_linalg::relaxations(&stiffness, &damping, &links)?)
}
