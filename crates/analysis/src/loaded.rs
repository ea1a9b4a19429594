//! A spring at rest in a given position: its tension, and its response to further movement.

use bs_diagnostic::{Diagnostic, Result};
use bs_physics::{Element, Field, Network, Program, Sides, SpringLaw, Strain, Tangent};

#[derive(Clone, Copy)]
pub(crate) struct LoadedSpring<'a> {
    pub(crate) element: Element<'a>,
    pub(crate) law: SpringLaw<'a>,
    pub(crate) strain: Strain,
    pub(crate) tension: f64,
    /// Along the spring, the slope of its law; across it, what its tension gives.
    pub(crate) stiffness: Tangent,
}

/// Those of each spring, with the bodies at rest at `u`.
pub fn stretches_and_tensions(network: &Network, u: &[Field]) -> Vec<[f64; 2]> {
    LoadedSpring::all(network, u).iter().map(|spring| [spring.strain.stretch, spring.tension]).collect()
}

impl<'a> LoadedSpring<'a> {
    /// Every spring, with the bodies displaced by `u`.
    pub(crate) fn all(network: &'a Network, u: &[Field]) -> Vec<Self> {
        let load = |(element, law): (Element<'a>, SpringLaw<'a>)| {
            let strain = element.precise_strain(|body, axis| u[axis].get(body));
            let tension = law.static_tension(strain.stretch);
            let stiffness = strain.tangent(law.static_slope(strain.stretch), tension);
            LoadedSpring { element, law, strain, tension, stiffness }
        };
        network.elements().zip(network.springs.laws.all()).map(load).collect()
    }

    /// The same for small vibrations, in which a spring that has yielded is elastic again.
    pub(crate) fn vibrating(
        network: &'a Network,
        u: &[Field],
        name: impl Fn(usize) -> String,
    ) -> Result<Vec<Self>> {
        let mut springs = LoadedSpring::all(network, u);
        for spring in &mut springs {
            if spring.law.has_history() {
                spring.stiffness.along = spring.law.stiffness();
            }
            if !(spring.stiffness.along + spring.stiffness.across + spring.damping(network).along).is_finite()
            {
                let (described, stretch) = (spring.element.describe(name), spring.strain.stretch);
                return Err(Diagnostic::new(
                    format!("{described} has no finite slope at the stretch {stretch}"),
                    "change its law, or set `settle = true` to linearise where it is loaded",
                ));
            }
        }
        Ok(springs)
    }

    /// How far the spring is from taking load after a further stretch, if it is slack then.
    pub(crate) fn slack(&self, more: f64) -> Option<f64> {
        self.law.slack(self.strain.stretch + more)
    }

    /// For a slack spring, `force` divided by the distance that it would move the spring.
    pub(crate) fn closing_stiffness(&self, force: f64) -> Option<f64> {
        let slack = self.slack(0.0)?;
        Some(if force > 0.0 { force / (slack + self.law.give(force)) } else { 0.0 })
    }

    /// The dashpot, with whatever an expression adds through `rate`.
    pub(crate) fn damping(&self, network: &Network) -> Tangent {
        let dashpot = network.springs.dashpot.get(self.element.spring);
        let slope = match self.law.program() {
            Some(program) => dashpot + program.slope_at([0.0, self.strain.stretch, 0.0], Program::RATE),
            None if self.law.sides() != Sides::Both && self.slack(0.0).is_some() => 0.0,
            None => dashpot,
        };
        self.strain.tangent(slope, 0.0)
    }

    /// The energy that a further stretch stores: Simpson's rule between the law's corners.
    /// Unlike a difference of two energies, it stays accurate when `more` is tiny.
    pub(crate) fn work(&self, more: f64) -> f64 {
        let (stretch, corner) = (self.strain.stretch, self.law.corner().abs());
        let tension = |further: f64| self.law.static_tension(stretch + further);
        let (low, high) = (more.min(0.0), more.max(0.0));
        let cut = |at: f64| (at - stretch).max(low).min(high);
        let cuts = [low, cut(-corner), cut(corner), high];
        let piece = |a: f64, b: f64| (b - a) / 6.0 * (tension(a) + 4.0 * tension(0.5 * (a + b)) + tension(b));
        more.signum() * cuts.windows(2).filter(|w| w[0] < w[1]).map(|w| piece(w[0], w[1])).sum::<f64>()
    }

    /// Whether a further stretch crosses two of the law's turning points, and so may leap from one well to another.
    pub(crate) fn leaps(&self, more: f64) -> bool {
        let falls = |n: usize| self.law.static_slope(self.strain.stretch + more * n as f64 / 12.0) < 0.0;
        let turns = |samples: [bool; 13]| samples.windows(2).filter(|pair| pair[0] != pair[1]).count();
        self.law.stiffens() && turns(std::array::from_fn(falls)) > 1
    }
}
