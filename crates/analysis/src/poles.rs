//! The true poles of damped vibration, and whether the damping ratios of the undamped modes stand for them.

use bs_diagnostic::{Diagnostic, Result};
use bs_linalg::{Complex, Relaxation};
use bs_physics::{Field, Network, dot};

use crate::freedoms::{Freedoms, Name};
use crate::modes::{NormalMode, mode_count, modes, unknown_count};
use crate::relaxing::{Movement, dampers, relaxations};
use crate::unsuited::refuse_inexact_damping;
use crate::vibration::Vibration;

/// The work grows with the cube of their number.
pub const MOST_DAMPED_UNKNOWNS: usize = 1000;
/// Only the ratios of so many of the lowest modes are checked.
const MOST_CHECKED: usize = 100;
/// A ratio misleads if it is out by this share of itself, and by this much outright.
const MISLEADING_SHARE: f64 = 0.1;
const MISLEADING_ERROR: f64 = 0.005;

/// A motion `exp(s t)`. A complex `s` stands for its conjugate too.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pole {
    /// The magnitude of `s`.
    pub omega: f64,
    /// Its imaginary part.
    pub damped_omega: f64,
    /// Minus its real part, over its magnitude. A rigid mode has none.
    pub damping_ratio: Option<f64>,
    /// As for a normal mode.
    pub is_uncertain: bool,
}

/// What `MOST_DAMPED_UNKNOWNS` limits. Each `maxwell` damper adds one.
pub fn damped_unknowns(network: &Network) -> usize {
    unknown_count(network) + dampers(network).len()
}

/// Every pole about the displacements `about`, smallest first, with one of zero for each rigid mode.
pub fn poles(network: &Network, about: &[Field], name: Name) -> Result<Vec<Pole>> {
    refuse_inexact_damping(network, "--damped", name)?;
    let count = damped_unknowns(network);
    if count > MOST_DAMPED_UNKNOWNS {
        return Err(Diagnostic::new(
            format!(
                "this model has {count} unknowns, and the limit for damped modes is {MOST_DAMPED_UNKNOWNS}"
            ),
            "leave out --damped, or use `response`, whose damping is exact at any size",
        ));
    }
    if count == 0 {
        return Ok(Vec::new());
    }
    let vibration = Vibration::new(Freedoms::new(network)?, about, name)?;
    let (count, dampers) = (mode_count(network), dampers(network));
    let pairs = if count > 0 { vibration.solve(count)? } else { Vec::new() };
    let movements = Vec::from_iter(pairs.iter().map(|pair| Movement::new(&vibration, &dampers, &pair.shape)));
    let omegas =
        Vec::from_iter(pairs.iter().map(|pair| pair.omega_squared.abs().sqrt().copysign(pair.omega_squared)));
    let mut damping = vec![vec![0.0; count]; count];
    for (row, pair) in pairs.iter().enumerate() {
        let forces = vibration.damping_forces(&pair.shape);
        // A lower mode's forces are the smaller, and so are their rounding errors.
        for (column, other) in pairs.iter().enumerate().skip(row + 1) {
            damping[row][column] =
                dot(&forces, &other.shape) + movements[row].shared_damping(&movements[column]);
            damping[column][row] = damping[row][column];
        }
        damping[row][row] =
            vibration.modal_damping(&pair.shape) + movements[row].shared_damping(&movements[row]);
    }
    let relaxations = relaxations(&vibration, &dampers, &movements)?;
    let rigid = pairs.iter().filter(|pair| pair.omega_squared == 0.0);
    let mut poles =
        Vec::from_iter(rigid.map(|pair| Pole { is_uncertain: pair.is_uncertain, ..Pole::default() }));
    poles.extend(bs_linalg::poles(&omegas, damping, &relaxations)?.into_iter().filter_map(pole));
    poles.sort_by(|a, b| a.omega.total_cmp(&b.omega));
    Ok(poles)
}

/// Nothing for the lower of two conjugates.
fn pole(s: Complex) -> Option<Pole> {
    let omega = libm::hypot(s.re, s.im);
    // Rounding can part a double real pole, as at critical damping, into two conjugates.
    let (damped_omega, ratio) =
        if s.im.abs() <= 1e-6 * omega { (0.0, -s.re.signum()) } else { (s.im, -s.re / omega) };
    (damped_omega >= 0.0).then_some(Pole {
        omega,
        damped_omega,
        damping_ratio: Some(ratio + 0.0),
        is_uncertain: false,
    })
}

/// The first of the `listed` modes that damping couples so strongly to others that its ratio is far from the true one.
pub fn misleading_ratio(
    network: &Network,
    about: &[Field],
    listed: &[NormalMode],
    name: Name,
) -> Result<Option<usize>> {
    let is_damped =
        |mode: &NormalMode| mode.damping_ratio.is_some_and(|ratio| ratio.abs() > MISLEADING_ERROR);
    if !listed.iter().any(is_damped) {
        return Ok(None);
    }
    let is_small = unknown_count(network) <= MOST_DAMPED_UNKNOWNS;
    let wants_more = is_small && listed.len() < mode_count(network);
    let all = if wants_more { &modes(network, about, None, name)? } else { listed };
    let vibration = Vibration::new(Freedoms::new(network)?, about, name)?;
    let shapes = Vec::from_iter(all.iter().map(|mode| vibration.freedoms.gather(&mode.shape)));
    let movements = Vec::from_iter(shapes.iter().map(|shape| Movement::new(&vibration, &[], shape)));
    let joints =
        if is_small { relaxations(&vibration, &[], &movements).unwrap_or_default() } else { Vec::new() };
    let own = Vec::from_iter(shapes.iter().map(|shape| vibration.modal_damping(shape)));
    let misleads = |&mode: &usize| {
        let (omega, Some(ratio)) = (all[mode].omega, all[mode].damping_ratio) else { return false };
        let forces = vibration.damping_forces(&shapes[mode]);
        // To second order, coupling adds the sum of (ω C_ij)² / (ω_j² - ω² + i ω (C_jj - C_ii)) to the mode's stiffness.
        let coupling = |other: usize| {
            let link = omega * dot(&forces, &shapes[other]);
            let gap =
                Complex::new(all[other].omega_squared - omega * omega, omega * (own[other] - own[mode]));
            let distance = libm::hypot(gap.re, gap.im);
            // Modes that are closer than their link share their damping, at first order.
            if distance <= link.abs() { Complex::new(0.0, link.abs()) } else { link * link / gap }
        };
        // A joint gives way to its dashpots, which adds (ω link)² / (rate + i ω).
        let giving = |Relaxation { rate, links }: &Relaxation| {
            omega * omega * links[mode] * links[mode] / Complex::new(*rate, omega)
        };
        let couplings = (0..all.len()).filter(|&other| other != mode).map(coupling);
        let change = couplings.chain(joints.iter().map(giving)).sum::<Complex>() / (omega * omega);
        let error = 0.5 * (change.im - ratio * change.re);
        error.abs() > MISLEADING_ERROR.max(MISLEADING_SHARE * ratio.abs())
    };
    Ok((0..listed.len().min(MOST_CHECKED)).find(misleads))
}
