//! Rayleigh's `beta*k` keeps its elastic value while a spring yields. On a stiff spring that stands for dry friction,
//! its viscous force then swamps the friction.

use bs_analysis::once_for_record;
use bs_physics::{Field, Signal, SpringLaw, norm};

use crate::model::Model;
use crate::words::{number, rounded};

/// A viscous force is remarked on at this many times `yield`. A storey under 5% damping needs a ductility of 30 for it.
const SWAMPING: f64 = 3.0;

/// Of more springs than this, an even sample is looked at.
const MOST_SPRINGS: usize = 64;
const SIGNAL_SAMPLES: usize = 499;

/// A force, or the inertia of a `mass` under gravity or shaking.
struct Load {
    peak: f64,
    mass: f64,
    /// The highest that it would give the mass, if nothing held that.
    speed: f64,
}

impl Load {
    fn new(signal: &Signal, window: [f64; 2], factor: f64, mass: f64) -> Load {
        let [peak, impulse] = match signal {
            Signal::Record { record, scale } => {
                let unscaled = once_for_record(record, window, |record, window| {
                    Some(peak_and_impulse(&Signal::Record { record: record.clone(), scale: 1.0 }, window))
                });
                unscaled.unwrap_or_default().map(|size| scale.abs() * size)
            }
            _ => peak_and_impulse(signal, window),
        };
        Load { speed: factor * impulse / mass, peak: factor * peak, mass }
    }

    /// None unless it makes the spring yield. Hardening then holds the mass back.
    fn sliding_speed(&self, law: SpringLaw) -> Option<f64> {
        let hardened = hardening(law).max(0.0) * law.stiffness();
        (self.peak > strength(law)).then(|| self.speed.min(self.peak / (hardened * self.mass).sqrt()))
    }
}

impl Model {
    /// `damped` is nonzero for the springs to which `beta` adds a dashpot.
    pub(crate) fn find_damped_yielding(&mut self, damped: &Field) {
        let laws = &self.network.springs.laws;
        let yielding = laws.find(|law| law.has_history() && strength(law) > 0.0 && hardening(law) < 1.0);
        if !yielding.is_empty() {
            self.damped_yielding = yielding.without(&damped.find(|flag| flag == 0.0));
        }
    }

    /// For a run that ends at `stop`.
    pub(crate) fn note_viscous_sliding(&mut self, stop: f64) {
        let Some((_, beta)) = self.setup.rayleigh.filter(|_| !self.damped_yielding.is_empty()) else {
            return;
        };
        let (given, loads) = (self.given_speed(stop), self.loads(stop));
        let springs = &self.network.springs;
        let runs = self.damped_yielding.ranges().flat_map(|range| springs.ends.runs_within(range));
        let ratios = runs.flat_map(|run| {
            // The storeys of a chain share its speed.
            let sharing = if run.from.abs_diff(run.to) == 1 { f64::from(run.len) } else { 1.0 };
            let loads = &loads;
            run.springs().step_by(run.springs().len().div_ceil(MOST_SPRINGS).max(1)).map(move |spring| {
                let law = springs.laws.get(spring);
                let speed = loads.iter().filter_map(|load| load.sliding_speed(law)).fold(given, f64::max);
                let speed = speed / sharing;
                (spring, speed, beta * law.stiffness() * speed / strength(law))
            })
        });
        let swamped = ratios.filter(|&(.., ratio)| ratio > SWAMPING).max_by(|a, b| a.2.total_cmp(&b.2));
        let Some((spring, speed, ratio)) = swamped else {
            return;
        };
        let cause = format!(
            "[damping] adds a dashpot of beta*k to spring {}, which resists its sliding with {} times its yield \
             force at a speed of {}",
            self.spring_name(spring),
            number(rounded(ratio, 2)),
            number(rounded(speed, 2))
        );
        self.note(cause, "set rayleigh = false on it");
    }

    /// The highest speed that the initial state or a moved body gives.
    fn given_speed(&self, stop: f64) -> f64 {
        let (network, initial) = (&self.network, &self.initial);
        let started = initial.v.iter().map(|v| v.common(0..v.len()).unwrap_or_else(|| largest(v.iter())));
        let count = if self.setup.settled.is_some() { 0 } else { network.spring_count() };
        let released = (0..count).step_by(count.div_ceil(MOST_SPRINGS).max(1)).map(|spring| {
            let element = network.element(spring);
            let d = element.strain(initial.displacements()).stretch;
            let mass = largest(element.bodies().map(|body| network.bodies.mass.get(body)));
            ((network.springs.laws.get(spring).static_tension(d) * d).abs() / mass).sqrt()
        });
        let moved = network.held.iter().filter(|held| !matches!(held.displacement, Signal::Constant(_)));
        let moved = moved.take(MOST_SPRINGS).map(|held| {
            let (places, interval) = sampled(&held.displacement, [0.0, stop]);
            largest(places.windows(2).map(|pair| (pair[1] - pair[0]) / interval))
        });
        largest(started.chain(released).chain(moved))
    }

    fn loads(&self, stop: f64) -> Vec<Load> {
        let (network, mass) = (&self.network, &self.network.bodies.mass);
        let forces = network.forces.iter().take(MOST_SPRINGS).filter_map(|force| {
            let mass = Some(mass.get(force.bodies.iter().next()?)).filter(|&mass| mass > 0.0)?;
            Some(Load::new(&force.value, [force.start.max(0.0), force.end.min(stop)], 1.0, mass))
        });
        let shaking = network.ground.iter().map(|ground| {
            let total =
                mass.common(0..mass.len()).map_or_else(|| mass.iter().sum(), |each| each * mass.len() as f64);
            Load::new(&ground.acceleration, [0.0, stop], total, total)
        });
        let (gravity, lightest) = (Signal::Constant(norm(&network.gravity)), mass.least_positive());
        let weight =
            self.setup.settled.is_none().then(|| Load::new(&gravity, [0.0, stop], lightest, lightest));
        forces.chain(shaking).chain(weight).collect()
    }
}

fn key(law: SpringLaw, name: &str) -> f64 {
    law.numbers().find(|(key, _)| key.name == name).map_or(0.0, |(_, value)| value)
}

fn strength(law: SpringLaw) -> f64 {
    let first_corner = law.curve().and_then(|backbone| backbone.points().get(1));
    first_corner.map_or_else(|| key(law, "yield"), |&[_, force]| force)
}

pub(super) fn hardening(law: SpringLaw) -> f64 {
    key(law, "hardening")
}

/// The largest size of a signal, and of its integral so far.
fn peak_and_impulse(signal: &Signal, window: [f64; 2]) -> [f64; 2] {
    let (values, interval) = sampled(signal, window);
    let impulses = values.iter().scan(0.0, |impulse, value| {
        *impulse += value * interval;
        Some(*impulse)
    });
    [largest(values.iter().copied()), largest(impulses)]
}

/// Evenly spaced values between two times, and the time between them.
fn sampled(signal: &Signal, [start, end]: [f64; 2]) -> (Vec<f64>, f64) {
    let count = match signal {
        _ if end <= start => 0,
        Signal::Constant(_) | Signal::Input(_) => 1,
        Signal::Expression(_) | Signal::Integrated(_) => SIGNAL_SAMPLES,
        Signal::Record { record, .. } => SIGNAL_SAMPLES.max(record.values.len()),
    };
    let interval = (end - start) / count as f64;
    (Vec::from_iter((0..count).map(|n| signal.at(start + interval * (0.5 + n as f64)))), interval)
}

/// The largest size among those that are finite.
fn largest(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().filter(|value| value.is_finite()).map(f64::abs).fold(0.0, f64::max)
}
