//! A spring at rest in a given place: its direction, tension and response to small movements.

use bs_physics::{Field, GROUND, Law, Network, Program, Springs};

use super::{Diagnostic, Name, Vector, dot};

/// A stiffness or a damping between two bodies: one value along an axis, another across it.
#[derive(Clone, Copy)]
pub(super) struct Coupling {
    pub(super) axis: Vector,
    pub(super) along: f64,
    pub(super) across: f64,
}

impl Coupling {
    pub(super) fn even(value: f64) -> Self {
        Coupling { axis: [1.0, 0.0, 0.0], along: value, across: value }
    }

    pub(super) fn entry(&self, row: usize, column: usize) -> f64 {
        let share = self.axis[row] * self.axis[column];
        self.along * share + self.across * (f64::from(row == column) - share)
    }

    /// Twice the energy that the relative movement stores.
    pub(super) fn square(&self, movement: Vector) -> f64 {
        let stretch = dot(&self.axis, &movement);
        let sideways: Vector = std::array::from_fn(|axis| movement[axis] - stretch * self.axis[axis]);
        self.along * stretch * stretch + self.across * dot(&sideways, &sideways)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Link {
    pub(super) ends: [u32; 2],
    pub(super) law: Law,
    /// From one end to the other. A spring in one dimension has none, since it cannot turn.
    pub(super) distance: Option<f64>,
    pub(super) stretch: f64,
    pub(super) tension: f64,
    /// Along the spring, the slope of its law; across it, what its tension gives.
    pub(super) stiffness: Coupling,
}

impl Link {
    /// Every spring, with the bodies displaced by `u`.
    pub(super) fn all(network: &Network, u: &[Field]) -> Vec<Link> {
        let at = |end: u32, axis: usize| match u.get(axis) {
            Some(field) if end != GROUND => field.get(end as usize),
            _ => 0.0,
        };
        let link = |(spring, [from, to]): (usize, [u32; 2])| {
            Link::new(network, spring, [from, to], std::array::from_fn(|axis| at(to, axis) - at(from, axis)))
        };
        network.springs.ends.iter().enumerate().map(link).collect()
    }

    /// The same for small vibrations, in which a spring that has yielded is elastic again.
    pub(super) fn vibrating(network: &Network, u: &[Field], name: Name) -> Result<Vec<Link>, Diagnostic> {
        let mut links = Link::all(network, u);
        for (spring, link) in links.iter_mut().enumerate() {
            if let Law::Bilinear { k, .. } = link.law {
                link.stiffness.along = k;
            }
            if !(link.stiffness.along + link.stiffness.across + link.damping(network, spring).along)
                .is_finite()
            {
                return Err(Diagnostic::new(
                    format!("{} has no finite slope at the stretch {}", link.describe(name), link.stretch),
                    "change its law, or set `settle = true` to linearise where it is loaded",
                ));
            }
        }
        Ok(links)
    }

    fn new(network: &Network, spring: usize, ends: [u32; 2], movement: Vector) -> Link {
        let springs = &network.springs;
        let (mut axis, mut distance, mut stretch) = ([1.0, 0.0, 0.0], None, movement[0]);
        if network.dimensions > 1 {
            let span: Vector =
                std::array::from_fn(|axis| springs.span.get(axis).map_or(0.0, |f| f.get(spring)));
            let now: Vector = std::array::from_fn(|axis| span[axis] + movement[axis]);
            let size = Springs::distance(&now);
            stretch = (Springs::distance(&span) - springs.length.get(spring)) + lengthening(span, movement);
            distance = Some(size);
            if size > 0.0 {
                axis = now.map(|part| part / size);
            }
        }
        let law = springs.laws.get(spring);
        let tension = law.static_tension(stretch, &network.programs);
        let along = law.static_slope(stretch, &network.programs);
        let across = match distance {
            // A spring of no length pulls alike in every direction.
            Some(0.0) if tension == 0.0 => along,
            Some(0.0) | None => 0.0,
            Some(size) => tension / size,
        };
        Link { ends, law, distance, stretch, tension, stiffness: Coupling { axis, along, across } }
    }

    /// How much the stretch grows when `to` moves by `movement` relative to `from`.
    pub(super) fn lengthening(&self, movement: Vector) -> f64 {
        self.distance
            .map_or(movement[0], |size| lengthening(self.stiffness.axis.map(|part| part * size), movement))
    }

    /// How far the spring is from taking load after a further stretch, if it is slack then.
    pub(super) fn slack(&self, more: f64) -> Option<f64> {
        let stretch = self.stretch + more;
        let slack = match self.law {
            Law::Linear { gap, .. } => gap - stretch.abs(),
            Law::Contact { gap, .. } => gap + stretch,
            Law::Cable { gap, .. } => gap - stretch,
            _ => 0.0,
        };
        (slack > 0.0).then_some(slack)
    }

    /// For a slack spring, `force` divided by the distance that it would move the spring.
    pub(super) fn closing_stiffness(&self, force: f64) -> Option<f64> {
        let slack = self.slack(0.0)?;
        let give = match self.law {
            Law::Contact { k, exponent, .. } => libm::pow(force / k.abs(), exponent.recip()),
            Law::Linear { k, .. } | Law::Cable { k, .. } => force / k.abs(),
            _ => 0.0,
        };
        Some(if force > 0.0 { force / (slack + give) } else { 0.0 })
    }

    /// The dashpot, with whatever an expression adds through `rate`.
    pub(super) fn damping(&self, network: &Network, spring: usize) -> Coupling {
        let dashpot = network.springs.dashpot.get(spring);
        let along = match self.law {
            Law::Contact { .. } | Law::Cable { .. } if self.slack(0.0).is_some() => 0.0,
            Law::Expression { program } => {
                dashpot + network.programs[program].slope_at([0.0, self.stretch, 0.0], Program::RATE)
            }
            _ => dashpot,
        };
        Coupling {
            axis: self.stiffness.axis,
            along,
            across: if self.distance == Some(0.0) { along } else { 0.0 },
        }
    }

    /// The energy that a further stretch stores: Simpson's rule between the law's corners.
    /// Unlike a difference of two energies, it stays accurate when `more` is tiny.
    pub(super) fn work(&self, more: f64, programs: &[Program]) -> f64 {
        let corner = match self.law {
            Law::Linear { gap, .. } | Law::Contact { gap, .. } | Law::Cable { gap, .. } => gap,
            Law::Bilinear { k, strength, .. } => strength / k,
            _ => 0.0,
        };
        let tension = |further: f64| self.law.static_tension(self.stretch + further, programs);
        let (low, high) = (more.min(0.0), more.max(0.0));
        let cut = |at: f64| (at - self.stretch).max(low).min(high);
        let cuts = [low, cut(-corner.abs()), cut(corner.abs()), high];
        let piece = |a: f64, b: f64| (b - a) / 6.0 * (tension(a) + 4.0 * tension(0.5 * (a + b)) + tension(b));
        more.signum() * cuts.windows(2).filter(|w| w[0] < w[1]).map(|w| piece(w[0], w[1])).sum::<f64>()
    }

    /// Whether a further stretch crosses two of the law's turning points, and so may leap from one well to another.
    pub(super) fn leaps(&self, more: f64, programs: &[Program]) -> bool {
        if !matches!(self.law, Law::Polynomial { .. } | Law::Expression { .. }) {
            return false;
        }
        let falls = |n: usize| self.law.static_slope(self.stretch + more * n as f64 / 12.0, programs) < 0.0;
        let samples: [bool; 13] = std::array::from_fn(falls);
        samples.windows(2).filter(|pair| pair[0] != pair[1]).count() > 1
    }

    pub(super) fn describe(&self, name: Name) -> String {
        let [from, to] =
            self.ends.map(|end| if end == GROUND { "ground".into() } else { name(end as usize) });
        format!("the spring from \"{from}\" to \"{to}\"")
    }
}

/// `|span + movement| - |span|`, without the cancellation.
fn lengthening(span: Vector, movement: Vector) -> f64 {
    let moved: Vector = std::array::from_fn(|axis| span[axis] + movement[axis]);
    let sum = Springs::distance(&moved) + Springs::distance(&span);
    if sum == 0.0 { 0.0 } else { (dot(&span, &movement) + dot(&moved, &movement)) / sum }
}
