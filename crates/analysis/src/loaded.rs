//! A spring at rest in a given position: its tension, and its response to further movement.

use bs_diagnostic::{Diagnostic, Result};
use bs_physics::{
    Curve, Element, Field, Gauge, Network, Program, Sides, SpringLaw, Strain, Tangent, Vectors,
};

#[derive(Clone, Copy)]
pub(crate) struct LoadedSpring<'a> {
    pub(crate) element: Element<'a>,
    pub(crate) law: SpringLaw<'a>,
    pub(crate) strain: Strain<'a>,
    pub(crate) tension: f64,
    /// Along the spring, the slope of its law; across it, what its tension gives.
    pub(crate) stiffness: Tangent<'a>,
    /// Whether it has no unstretched length and, but for rounding, no distance. Any movement then lies along it.
    pub(crate) ends_coincide: bool,
}

/// Those of each spring, with the bodies at rest at `u`.
pub fn stretches_and_tensions(network: &Network, u: &[Field]) -> Vec<[f64; 2]> {
    LoadedSpring::all(network, u).iter().map(|spring| [spring.strain.stretch, spring.tension]).collect()
}

/// The springs at a moving body that are slack at `u`, so that small vibrations about it do not feel them.
pub fn slack_springs(network: &Network, u: &[Field]) -> Vec<usize> {
    let is_free = |body| (0..network.dimensions).any(|axis| network.held_at(body, axis).is_none());
    let moves = |spring: &LoadedSpring| spring.element.bodies().any(is_free);
    let slack = LoadedSpring::each(network, u).filter(|spring| spring.is_idle() && moves(spring));
    slack.map(|spring| spring.element.spring).collect()
}

/// The sum of the sizes of its bodies' displacements.
fn travel(element: &Element, u: &[Field]) -> f64 {
    element.bodies().flat_map(|body| u.iter().map(move |field| field.get(body).abs())).sum()
}

impl<'a> LoadedSpring<'a> {
    /// Every spring, with the bodies displaced by `u`.
    pub(crate) fn all(network: &'a Network, u: &[Field]) -> Vec<Self> {
        // Growing by doubling could take twice the memory that was reserved.
        let mut springs = Vec::with_capacity(network.spring_count());
        springs.extend(Self::each(network, u));
        springs
    }

    fn each(network: &'a Network, u: &[Field]) -> impl Iterator<Item = Self> {
        let load = move |(element, law): (Element<'a>, SpringLaw<'a>)| {
            let moved = |body, axis: usize| u[axis].get(body);
            let has_no_length =
                element.strain(moved).distance.is_some() && network.springs.length.get(element.spring) == 0.0;
            // The stretch is then the distance, to the last bit, so that tension over distance tends to the slope.
            let strain = if has_no_length { element.strain(moved) } else { element.precise_strain(moved) };
            let ends_coincide = has_no_length && strain.stretch <= 1e-9 * travel(&element, u);
            let (tension, slope) = (law.static_tension(strain.stretch), law.static_slope(strain.stretch));
            let mut stiffness = strain.tangent(slope, tension);
            if ends_coincide && law.static_tension(0.0) == 0.0 {
                stiffness.across = slope;
            }
            LoadedSpring { element, law, strain, tension, stiffness, ends_coincide }
        };
        network.elements().zip(network.springs.laws.all()).map(load)
    }

    /// Every spring for small vibrations, in which one that has yielded is elastic again.
    pub(crate) fn vibrating(
        network: &'a Network,
        u: &[Field],
        name: impl Fn(usize) -> String,
    ) -> impl Iterator<Item = Result<Self>> {
        Self::each(network, u).map(move |mut spring| {
            if spring.law.has_history() {
                spring.stiffness.along = spring.law.stiffness();
                if spring.element.is_bearing() {
                    spring.stiffness.across = spring.stiffness.along;
                }
            } else if spring.law.system().is_some() {
                spring.stiffness.along = spring.law.sudden_slope(spring.strain.stretch);
            }
            if !(spring.stiffness.along + spring.stiffness.across + spring.damping(network).along).is_finite()
            {
                let (described, stretch) = (spring.element.describe(&name), spring.strain.stretch);
                return Err(Diagnostic::new(
                    format!("{described} has no finite slope at the stretch {stretch}"),
                    "change its law, or set `settle = true` to linearise where it is loaded",
                ));
            }
            Ok(spring)
        })
    }

    /// How much of the stiffness across the spring may come from the rounding of its stretch.
    pub(crate) fn doubt_across(&self, u: &[Field]) -> f64 {
        let most =
            |share: f64| (1e-13 * share * self.stiffness.along.abs()).min(2.0 * self.stiffness.across.abs());
        let Some(distance) = self.strain.distance else { return most(self.element.is_angle().into()) };
        // A stretch that comes from tiny displacements alone keeps its digits, however long the spring is.
        let is_prestressed = self.element.strain(|_, _| 0.0).stretch != 0.0;
        let share = if is_prestressed { 1.0 } else { (1e6 * travel(&self.element, u) / distance).min(1.0) };
        most(share)
    }

    /// Whether it has no stiffness here, though a further stretch would give it some.
    fn is_idle(&self) -> bool {
        let stretch = self.strain.stretch;
        let pulls =
            |more: f64| [-more, more].iter().any(|more| self.law.static_tension(stretch + more).abs() > 0.0);
        // A tension of the user's own is slack if it is exactly zero on both sides, as a plain power is not.
        let is_slack = || self.slack(0.0).is_some() || self.law.sides() != Sides::Both || !pulls(1e-12);
        self.tension == 0.0
            && self.stiffness.along == 0.0
            && is_slack()
            && (-9..=9).any(|power| pulls(libm::exp10(power.into())))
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
    pub(crate) fn damping(&self, network: &Network) -> Tangent<'a> {
        let dashpot = network.springs.dashpot.get(self.element.spring);
        let at_rest = [0.0, self.strain.stretch, 0.0];
        let slope = match (self.law.program(), self.law.system()) {
            (Some(program), _) => dashpot + program.slope_at(at_rest, Program::RATE),
            (_, Some(system)) => dashpot + system.damping(at_rest),
            _ if self.law.sides() != Sides::Both && self.slack(0.0).is_some() => 0.0,
            _ => dashpot,
        };
        let acts_all_round = self.ends_coincide || self.element.is_bearing() || self.strain.is_straight();
        self.stiffness.with(slope, if acts_all_round { slope } else { 0.0 })
    }

    /// The energy that a further stretch stores: Simpson's rule between the law's corners.
    /// Unlike a difference of two energies, it stays accurate when `more` is tiny.
    pub(crate) fn work(&self, more: f64) -> f64 {
        let (stretch, corner) = (self.strain.stretch, self.law.corner().abs());
        let tension = |further: f64| self.law.static_tension(stretch + further);
        let (low, high) = (more.min(0.0), more.max(0.0));
        let cut = |at: f64| (at - stretch).max(low).min(high);
        let piece = |a: f64, b: f64| (b - a) / 6.0 * (tension(a) + 4.0 * tension(0.5 * (a + b)) + tension(b));
        let between = |cuts: &[f64]| {
            more.signum() * cuts.windows(2).filter(|w| w[0] < w[1]).map(|w| piece(w[0], w[1])).sum::<f64>()
        };
        match self.law.curve() {
            Some(curve) => between(&self.bends(curve, more)),
            None => between(&[low, cut(-corner), cut(corner), high]),
        }
    }

    /// Whether a further stretch crosses two of the law's turning points, and so may leap from one well to another.
    pub(crate) fn leaps(&self, more: f64) -> bool {
        let falls = |further: f64| self.law.static_slope(self.strain.stretch + further) < 0.0;
        let turns = |samples: &[bool]| samples.windows(2).filter(|pair| pair[0] != pair[1]).count();
        match self.law.curve() {
            Some(curve) => {
                let bends = self.bends(curve, more);
                turns(&Vec::from_iter(bends.windows(2).map(|ends| falls(0.5 * (ends[0] + ends[1]))))) > 1
            }
            None => {
                self.law.stiffens()
                    && turns(&std::array::from_fn::<_, 13, _>(|n| falls(more * n as f64 / 12.0))) > 1
            }
        }
    }

    /// Whether a `movement`, which stretches it by `more`, takes its body into a sphere and back out.
    pub(crate) fn tunnels(&self, movement: impl Vectors, more: f64) -> bool {
        let Some(distance) = self.strain.distance.filter(|_| *self.element.gauge() == Gauge::Sphere) else {
            return false;
        };
        let radius = distance - self.strain.stretch;
        // A step along its surface is a chord, which dips a little.
        self.strain.least_distance(movement) < radius.min(distance).min(distance + more) - 0.01 * radius
    }

    /// Zero, `more`, and the further stretches between them at which a curve may bend, in order.
    /// A backbone bends on both sides of zero.
    fn bends(&self, curve: &Curve, more: f64) -> Vec<f64> {
        let (stretch, low, high) = (self.strain.stretch, more.min(0.0), more.max(0.0));
        let within = |low: f64, high: f64| {
            let later = &curve.points()[curve.points().partition_point(|point| point[0] <= low)..];
            later.iter().map(|point| point[0]).take_while(move |&at| at < high)
        };
        let mirrored = within(-stretch - high, -stretch - low).map(|at| -at);
        let inner =
            within(stretch + low, stretch + high).chain(mirrored).map(|at| (at - stretch).max(low).min(high));
        let mut bends = Vec::from_iter(inner.chain([low, high]));
        bends.sort_by(f64::total_cmp);
        bends
    }
}
