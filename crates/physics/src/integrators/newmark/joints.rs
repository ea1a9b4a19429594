//! Bodies without mass: whether anything holds them, how they start, and how fast they are said to move.

use bs_linalg::PortableSolver;

use super::matrix::Unknowns;
use super::newton::{Newton, Stage};
use crate::loads::Interval;
use crate::reference::Trial;
use crate::state::{ACCELERATION, Axes, MIXED_ACCELERATION};
use crate::{Cause, Motion, Network, Program, Scheme, Spans, SpringLaw, State};

/// The start is found by steps of backward Euler that are this share of the run's.
pub(super) const INSTANT: f64 = 1e-6;

/// The free axes of the joints that no inerter reaches, each as a body and an axis.
pub(super) struct Joints {
    /// A dashpot or friction reaches them, so the balance of forces decides their velocities.
    pub(super) damped: Vec<(usize, usize)>,
    /// It decides only their displacements.
    elastic: Vec<(usize, usize)>,
}

impl Joints {
    pub(super) fn new(network: &Network) -> Joints {
        let bodies_of = |springs: Spans| -> Spans {
            springs
                .ranges()
                .flat_map(|range| network.elements_within(range))
                .flat_map(|it| it.bodies())
                .collect()
        };
        let (springs, joints) = (&network.springs, network.joints().without(&bodies_of(network.inerters())));
        if joints.is_empty() {
            return Joints { damped: Vec::new(), elastic: Vec::new() };
        }
        let reads_rate =
            |law: SpringLaw| law.system().is_some() || law.program().is_some_and(|it| it.uses(Program::RATE));
        let dampers = springs.dashpot.find(|c| c != 0.0).union(&springs.laws.find(reads_rate));
        let damped = bodies_of(dampers).union(&network.bodies.friction.find(|friction| friction != 0.0));
        let axes = joints.iter().flat_map(|body| (0..network.dimensions).map(move |axis| (body, axis)));
        let free = axes.filter(|&(body, axis)| network.held_at(body, axis).is_none());
        let (damped, elastic) = free.partition(|&(body, _)| damped.contains(body));
        Joints { damped, elastic }
    }

    pub(super) fn all(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        self.damped.iter().chain(&self.elastic).copied()
    }

    /// Newmark's formulas let whatever no force depends on swing from step to step for ever. So those values are
    /// replaced by differences between `before`, which is u, v and a, and what `newton` has found a time `h` later.
    pub(super) fn smooth(&self, h: f64, [u, v, a]: [&Axes; 3], newton: &mut Newton) {
        for &(body, axis) in &self.damped {
            newton.a[axis][body] = (newton.trial.v[axis][body] - v[axis][body]) / h;
        }
        for &(body, axis) in &self.elastic {
            let mean = (newton.trial.u[axis][body] - u[axis][body]) / h;
            let last_mean = v[axis][body] - 0.5 * h * a[axis][body];
            newton.a[axis][body] = (mean - last_mean) / h;
            newton.trial.v[axis][body] = mean + 0.5 * (mean - last_mean);
        }
    }
}

/// Completes the state at t = 0, which has only its motion: joints come into balance, and every body gets its forces
/// and its acceleration.
pub(crate) fn open(network: &Network, scheme: &Scheme, state: &mut State) -> Result<(), Cause> {
    let (loads, mut a) = (Interval::stored_at(scheme, 0), state.f.clone());
    if network.joints().is_empty() && network.inerters().is_empty() {
        network.add_all_forces(&mut Trial::last(state, 0.0), loads);
        for (axis, a) in a.iter_mut().enumerate() {
            for (body, a) in a.iter_mut().enumerate() {
                let drag = network.bodies.friction.get(body) * state.v[axis][body];
                *a = (state.f[axis][body] - drag) / network.bodies.mass.get(body);
            }
        }
        network.hold_accelerations(scheme, 0.0, &mut a);
    } else {
        balance(network, scheme, state, &mut a)?;
        while !network.break_overstretched(&state.u, &mut state.history).is_empty() {
            balance(network, scheme, state, &mut a)?;
        }
    }
    for (axis, a) in a.iter().enumerate().take(network.dimensions) {
        [ACCELERATION[axis], MIXED_ACCELERATION[axis]]
            .iter()
            .for_each(|name| state.history.get_mut(name).copy_from_slice(a));
    }
    Ok(())
}

/// Three very short steps from the start give the joints' displacements, their velocities, and all accelerations.
fn balance(network: &Network, scheme: &Scheme, state: &mut State, a: &mut Axes) -> Result<(), Cause> {
    let (mut newton, joints) = (Newton::new(network, scheme).ok_or(Cause::NoMemory)?, Joints::new(network));
    let (instant, loads) = (INSTANT * scheme.clock.step(), Interval::stored_at(scheme, 0));
    let stage = Stage { t: 0.0, loads, velocity: 1.0 / instant, acceleration: 1.0 / (instant * instant) };
    network.hold_accelerations(scheme, 0.0, a);
    let short_step = |newton: &mut Newton, state: &mut State| {
        newton.guess = [state.u.clone(), state.v.clone(), a.clone()];
        for (u, v) in newton.guess[0].iter_mut().zip(&state.v) {
            u.iter_mut().zip(v).for_each(|(u, v)| *u += instant * v);
        }
        newton.solve(network, &mut state.history, stage)
    };

    let (given, all_joints) = (state.u.clone(), network.joints());
    let axes = all_joints.iter().flat_map(|body| (0..network.dimensions).map(move |axis| (body, axis)));
    let free = Vec::from_iter(axes.filter(|&(body, axis)| network.held_at(body, axis).is_none()));
    short_step(&mut newton, state)?;
    free.iter().for_each(|&(body, axis)| state.u[axis][body] = newton.trial.u[axis][body]);
    let reached = state.u.clone();
    // The others must be as far on in time as the joints are, or these would be pulled back.
    let start = std::mem::replace(&mut state.u, newton.trial.u.clone());
    short_step(&mut newton, state)?;
    state.u = start;
    joints.all().for_each(|(body, axis)| state.v[axis][body] = newton.trial.v[axis][body]);
    for &(body, axis) in &free {
        let (moved, drift) = (reached[axis][body] - given[axis][body], instant * newton.trial.v[axis][body]);
        state.u[axis][body] =
            if moved.abs() <= 2.0 * drift.abs() { given[axis][body] } else { reached[axis][body] - drift };
    }
    short_step(&mut newton, state)?;
    joints.all().for_each(|(body, axis)| newton.a[axis][body] = 0.0);

    newton.guess = [state.u.clone(), state.v.clone(), newton.a.clone()];
    newton.take_guess(network, &mut state.history, stage);
    newton.swap_result(state, a);
    network.commit(state, 0.0);
    Ok(())
}

/// A joint that can move on some axis with nothing to resist it, alone or with other joints: its body and that axis.
pub fn loose_joint(network: &Network, initial: &Motion) -> Option<(usize, usize)> {
    let joints = Some(network.joints()).filter(|joints| !joints.is_empty())?;
    let mut unknowns = Unknowns::new(network);
    let axes = unknowns.axes;
    unknowns.are_free.iter_mut().enumerate().for_each(|(n, is_free)| *is_free &= joints.contains(n / axes));
    let (mut matrix, springs) = (unknowns.empty_matrix(network), &network.springs);
    for (element, law) in network.elements().zip(springs.laws.all()) {
        let (spring, strain) = (element.spring, element.strain(initial.displacements()));
        let strengths = [law.sudden_slope(0.0), springs.dashpot.get(spring), springs.inertance_of(spring)];
        if law.stiffens() || law.curve().is_some() || strengths != [0.0; 3] {
            let turns =
                strain.distance.is_some_and(|it| it == 0.0 || law.static_tension(strain.stretch) > 0.0);
            unknowns.add(strain.tangent(1.0, 0.0).with(1.0, f64::from(turns)), &mut matrix);
        }
    }
    let mut diagonal = Vec::new();
    for (n, &is_free) in unknowns.are_free.iter().enumerate() {
        let is_held = !is_free || network.bodies.friction.get(n / axes) > 0.0;
        diagonal.push(matrix.diagonal(n) + f64::from(is_held));
        // A little more keeps the elimination going past a pivot that would be zero.
        matrix.add(n, n, f64::from(is_held) + 1e-14 * diagonal[n]);
    }
    let loose = diagonal.iter().position(|&entry| entry < 1e-24).or_else(|| {
        let mut solver = PortableSolver::new(&matrix)?;
        solver.factor_definite(&matrix);
        solver.pivots().find(|&(n, pivot)| pivot < 1e-10 * diagonal[n]).map(|(n, _)| n)
    })?;
    Some((loose / axes, loose % axes))
}
