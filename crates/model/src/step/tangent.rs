//! The stiffness and the damping that each spring sets against a small disturbance of the initial state.

use std::borrow::Cow::{self, Borrowed, Owned};

use bs_physics::{Field, GROUND, Law, Program, Springs};

use super::cusp::has_cusp;
use crate::scope::first_where;
use crate::words::quoted;
use crate::{Model, parallel};
use bs_diagnostic::{Diagnostic, Result};

/// A spring in the initial state.
pub(super) struct Pose {
    pub(super) stretch: f64,
    pub(super) rate: f64,
    /// Between its ends; 1 in one dimension.
    pub(super) distance: f64,
    pub(super) direction: [f64; 3],
}

pub(super) fn pose(model: &Model, spring: usize, [from, to]: [u32; 2]) -> Pose {
    let of = |field: &Field, end: u32| if end == GROUND { 0.0 } else { field.get(end as usize) };
    let across = |field: &Field| of(field, to) - of(field, from);
    let (springs, initial) = (&model.network.springs, &model.initial);
    if springs.span.is_empty() {
        return Pose {
            stretch: across(&initial.u[0]),
            rate: across(&initial.v[0]),
            distance: 1.0,
            direction: [1.0, 0.0, 0.0],
        };
    }
    let apart: [f64; 3] = std::array::from_fn(|axis| {
        springs.span.get(axis).map_or(0.0, |span| span.get(spring) + across(&initial.u[axis]))
    });
    let distance = Springs::distance(&apart);
    let direction = apart.map(|component| component / distance);
    let rate = initial.v.iter().zip(direction).map(|(v, share)| across(v) * share).sum();
    Pose { stretch: distance - springs.length.get(spring), rate, distance, direction }
}

/// One value for each spring, worked out on every core.
pub(super) fn for_each_spring(model: &Model, value: impl Fn(usize, Law, Pose) -> f64 + Sync) -> Field {
    let springs = &model.network.springs;
    let values = parallel::fill(springs.ends.len(), |first, piece| {
        for run in springs.ends.runs_within(first..first + piece.len()) {
            for (n, spring) in run.springs().enumerate() {
                piece[spring - first] =
                    value(spring, springs.laws.get(spring), pose(model, spring, run.nth(n)));
            }
        }
    });
    values.into()
}

fn any_stiffens(springs: &Springs) -> bool {
    (0..springs.ends.len().min(if springs.laws.are_alike() { 1 } else { usize::MAX }))
        .any(|spring| springs.laws.get(spring).stiffens())
}

/// The slope that a step must allow for. A slack or yielding spring counts in full, as it can engage at any time.
pub(crate) fn slope(law: Law, stretch: f64, rate: f64, programs: &[Program]) -> f64 {
    match law {
        Law::Expression { program } => derivative(&programs[program], [0.0, stretch, rate], Program::STRETCH),
        Law::Linear { k, gap: 0.0 } => k,
        _ if law.stiffens() => law.static_slope(stretch, programs),
        _ => law.to_numbers()[1],
    }
}

/// How much a tension grows with the rate of stretch, beside the dashpot.
pub(super) fn own_damping(law: Law, stretch: f64, rate: f64, programs: &[Program]) -> f64 {
    match law {
        Law::Expression { program } if programs[program].uses(Program::RATE) => {
            let tension = |rate| programs[program].evaluate(&[0.0, stretch, rate]);
            let slope = |rate| derivative(&programs[program], [0.0, stretch, rate], Program::RATE).max(0.0);
            if !has_cusp(tension) {
                return slope(rate);
            }
            // Chatter grows until it finds a slope that the step can follow, so only the gentlest counts.
            [1e-3, 1e-2, 0.1, 1.0, 10.0, 1e2, 1e3].map(slope).into_iter().fold(f64::INFINITY, f64::min)
        }
        _ => 0.0,
    }
}

/// The greater of the slopes just beside `point`. They leave out a jump there, such as dry friction's,
/// which no step can resolve and which cannot make a run blow up.
pub(super) fn derivative(tension: &Program, point: [f64; 3], variable: u8) -> f64 {
    let [below, above] = tension.slopes_beside(point, variable);
    below.max(above)
}

pub(super) struct Tangents<'a> {
    /// Along each spring. In 2D and 3D it also bounds the stiffness across the spring.
    pub(super) slope: Cow<'a, Field>,
    pub(super) dashpot: Cow<'a, Field>,
    /// Whether any slope can grow during the run.
    pub(super) stiffens: bool,
}

impl<'a> Tangents<'a> {
    pub(super) fn new(model: &'a Model) -> Result<Self> {
        let (springs, programs) = (&model.network.springs, &model.network.programs[..]);
        let mut tangents = Tangents {
            slope: Borrowed(springs.laws.k()),
            dashpot: Borrowed(&springs.dashpot),
            stiffens: any_stiffens(springs),
        };
        if tangents.stiffens {
            tangents.slope = Owned(for_each_spring(model, |_, law, pose| {
                let along = slope(law, pose.stretch, pose.rate, programs);
                let tension = match law {
                    Law::Expression { program } => {
                        programs[program].evaluate(&[0.0, pose.stretch, pose.rate])
                    }
                    _ if springs.span.is_empty() => return along,
                    _ => law.static_tension(pose.stretch, programs),
                };
                match (tension + along).is_finite() {
                    false => f64::NAN,
                    true if springs.span.is_empty() => along,
                    true => along.max(tension / pose.distance),
                }
            }));
        }
        if programs.iter().any(|program| program.uses(Program::RATE)) {
            let damping = |spring, law, pose: Pose| {
                springs.dashpot.get(spring) + own_damping(law, pose.stretch, pose.rate, programs)
            };
            tangents.dashpot = Owned(for_each_spring(model, damping));
        }
        let faulty = [&tangents.slope, &tangents.dashpot]
            .into_iter()
            .find_map(|field| first_where(field, |value| !value.is_finite()));
        let Some(spring) = faulty else { return Ok(tangents) };
        Err(Diagnostic::new(
            format!(
                "the tension of spring {} is not a finite number at the start",
                quoted(&model.names.spring(spring, &springs.ends))
            ),
            "check its law's keys, and the u0 of its bodies",
        ))
    }
}

pub(super) fn largest(field: &Field) -> f64 {
    match field {
        Field::Same { value, .. } => *value,
        Field::Each(values) => {
            values.iter().fold(f64::NEG_INFINITY, |most, &value| if value > most { value } else { most })
        }
    }
}

/// Held bodies have no mass, and do not count. Infinite if all are held.
pub(super) fn lightest(mass: &Field) -> f64 {
    let lighter = |least: f64, mass: f64| if mass > 0.0 && mass < least { mass } else { least };
    match mass {
        Field::Same { value, .. } => lighter(f64::INFINITY, *value),
        Field::Each(values) => values.iter().copied().fold(f64::INFINITY, lighter),
    }
}

/// For each body, the sum over its springs of `value` times `weight`, which is told whether the other end moves.
pub(super) fn sum_at_bodies(
    model: &Model,
    value: impl Fn(usize) -> f64,
    weight: impl Fn(bool) -> f64,
) -> Vec<f64> {
    let mass = &model.network.bodies.mass;
    let moves = |end: u32| end != GROUND && mass.get(end as usize) > 0.0;
    let mut sums = vec![0.0; mass.len()];
    for (spring, [from, to]) in model.network.springs.ends.iter().enumerate() {
        let value = value(spring);
        for (end, other) in [(from, to), (to, from)].into_iter().filter(|&(end, _)| moves(end)) {
            sums[end as usize] += value * weight(moves(other));
        }
    }
    sums
}

/// Gershgorin's bound: a spring counts twice where its other end moves too.
pub(super) fn bound_at_bodies(model: &Model, value: impl Fn(usize) -> f64) -> Vec<f64> {
    let mut sums = sum_at_bodies(model, value, |other_moves| if other_moves { 2.0 } else { 1.0 });
    let masses = model.network.bodies.mass.iter();
    sums.iter_mut().zip(masses).filter(|(_, mass)| *mass > 0.0).for_each(|(sum, mass)| *sum /= mass);
    sums
}

/// The most springs that meet at one body, found from the runs alone.
pub(super) fn most_springs_at_a_body(springs: &Springs) -> f64 {
    let sides = springs.ends.runs().iter().flat_map(|run| [(run.from, run.len), (run.to, run.len)]);
    let edges =
        sides.filter(|&(first, _)| first != GROUND).flat_map(|(first, len)| [(first, 1), (first + len, -1)]);
    let mut edges: Vec<(u32, i32)> = edges.collect();
    edges.sort_unstable();
    let meeting = edges.iter().scan(0, |meeting, &(_, change)| {
        *meeting += change;
        Some(*meeting)
    });
    f64::from(meeting.max().unwrap_or(0))
}
