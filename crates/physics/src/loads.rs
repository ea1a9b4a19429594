//! What acts on bodies from outside: forces, gravity, the ground and prescribed motion.

use crate::reference::Trial;
use crate::state::Axes;
use crate::{Clock, Field, Force, Held, Method, Network, Scheme, Signal};

/// The stretch of time that one evaluation of the forces stands for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Interval(f64, f64);

impl Interval {
    /// The step that follows step `count`.
    pub(crate) fn after(clock: &Clock, count: u64) -> Self {
        Interval(clock.time(count), clock.time(count + 1))
    }

    /// A step of length `h` with `t` in its middle.
    pub(crate) fn around(t: f64, h: f64) -> Self {
        Interval((t - 0.5 * h).max(0.0), t + 0.5 * h)
    }

    /// What the force of step `count` stands for in the step that follows.
    pub(crate) fn opening(Scheme { method, clock, .. }: &Scheme, count: u64) -> Self {
        if method.properties().centres_loads {
            Interval(clock.time(count), clock.time(count) + 0.5 * clock.step())
        } else {
            Interval::after(clock, count)
        }
    }

    /// What the force that is stored with step `count` stands for. Verlet kicks with it on both sides.
    pub(crate) fn stored_at(Scheme { method, clock, .. }: &Scheme, count: u64) -> Self {
        if method.properties().centres_loads {
            Interval::around(clock.time(count), clock.step())
        } else {
            Interval::after(clock, count)
        }
    }
}

impl Force {
    /// An interval that holds the force's start or end gets its share, so that no impulse is lost.
    pub(crate) fn at(&self, t: f64, Interval(from, to): Interval) -> f64 {
        if self.start <= from && to <= self.end {
            // Yoshida's stages overshoot the step, perhaps to where the value is not defined.
            let value = self.value.at(t);
            return if value.is_finite() { value } else { self.value.at(t.max(self.start).min(self.end)) };
        }
        let (first, last) = (from.max(self.start), to.min(self.end));
        if first < last { (last - first) / (to - from) * self.value.mean(first, last) } else { 0.0 }
    }

    /// The force that closes the step after step `count` also opens the next, in which it may have another share.
    pub(crate) fn change_after(&self, clock: &Clock, count: u64) -> Option<f64> {
        let at = |count_before| self.at(clock.time(count + 1), Interval::after(clock, count_before));
        (self.start > 0.0 || self.end.is_finite()).then(|| at(count + 1) - at(count))
    }

    /// What the value stored with step `count` must gain, for the impulse to stay whole under a `new` step.
    fn gain(&self, scheme: &Scheme, new: &Clock, count: u64) -> f64 {
        let old = &scheme.clock;
        let t = old.time(count);
        let stored = self.at(t, Interval::stored_at(scheme, count));
        if !scheme.method.properties().centres_loads {
            return self.at(t, Interval::after(new, count)) - stored;
        }
        // The last step's closing kick took too much or too little, which the next opening kick makes good.
        let ahead = |clock: &Clock| self.at(t, Interval(t, t + 0.5 * clock.step()));
        (ahead(new) - stored) + (stored - ahead(old)) * (old.step() / new.step())
    }

    pub(crate) fn add_to(&self, f: &mut Axes, value: f64) {
        for (forces, along) in f.iter_mut().zip(self.direction).filter(|(forces, _)| !forces.is_empty()) {
            for range in self.bodies.ranges() {
                forces[range].iter_mut().for_each(|force| *force += value * along);
            }
        }
    }
}

impl Held {
    /// Its displacement and velocity.
    #[inline]
    pub(crate) fn at(&self, scheme: &Scheme, t: f64) -> (f64, f64) {
        match self.displacement {
            Signal::Constant(place) => (place, 0.0),
            Signal::Integrated(ref integral) => integral.motion_at(t).into(),
            Signal::Input(ref input) => input.as_displacement(t).into(),
            ref signal => (signal.at(t), self.velocity(t, scheme.method, &scheme.clock)),
        }
    }

    fn velocity(&self, t: f64, method: Method, clock: &Clock) -> f64 {
        if t == 0.0
            && let Some(jump) = self.displacement.opening_jump(0.5 * clock.step())
        {
            return jump / (method.properties().opening_share * clock.step());
        }
        if method.properties().order > 2 {
            self.displacement.fine_slope(t, 0.5 * clock.step())
        } else {
            self.displacement.slope(t, 0.5 * clock.step())
        }
    }
}

impl Network {
    /// Along the ground's own direction, if it has only one.
    pub(crate) fn ground_acceleration(&self, t: f64) -> f64 {
        self.ground.first().map_or(0.0, |ground| ground.acceleration.at(t))
    }

    pub(crate) fn ground_vector(&self, t: f64) -> [f64; 3] {
        self.ground.iter().fold([0.0; 3], |sum, ground| {
            let size = ground.acceleration.at(t);
            [0, 1, 2].map(|axis| sum[axis] + ground.direction[axis] * size)
        })
    }

    /// The force on a unit mass from gravity and the ground.
    pub(crate) fn field(&self, t: f64) -> [f64; 3] {
        let ground = self.ground_vector(t);
        [0, 1, 2].map(|axis| self.gravity[axis] - ground[axis])
    }

    /// Puts every held axis where its signal has it at time `t`.
    pub(crate) fn hold(&self, scheme: &Scheme, t: f64, u: &mut Axes, v: &mut Axes) {
        for held in &self.held {
            (u[held.axis][held.body], v[held.axis][held.body]) = held.at(scheme, t);
        }
    }

    pub(crate) fn hold_accelerations(&self, scheme: &Scheme, t: f64, a: &mut Axes) {
        for held in &self.held {
            a[held.axis][held.body] = held.displacement.curvature(t, scheme.clock.step());
        }
    }

    /// Mends the forces `f` of step `count` when the clock changes there.
    pub(crate) fn retime_loads(&self, f: &mut Axes, scheme: &Scheme, new: &Clock, count: u64) {
        self.forces.iter().for_each(|force| force.add_to(f, force.gain(scheme, new, count)));
    }

    /// By the scalar reference.
    pub(crate) fn add_all_forces(&self, trial: &mut Trial, interval: Interval) {
        self.add_spring_forces(trial);
        self.add_modal_damping(trial.f, trial.v);
        self.add_loads(trial.f, trial.t, interval);
    }

    pub(crate) fn add_modal_damping(&self, f: &mut Axes, v: &Axes) {
        if let Some(damping) = &self.modal_damping {
            damping.product(|body, axis| v[axis][body], |body, axis, force| f[axis][body] -= force);
        }
    }

    /// A body adds up its springs, then any modal damping, then its forces, then its weight.
    pub(crate) fn add_loads(&self, f: &mut Axes, t: f64, interval: Interval) {
        for force in &self.forces {
            force.add_to(f, force.at(t, interval));
        }
        self.add_weights(f, self.field(t));
    }

    /// `field` is the force on a unit mass.
    pub(crate) fn add_weights(&self, f: &mut Axes, field: [f64; 3]) {
        for (forces, field) in f.iter_mut().zip(field).filter(|&(_, field)| field != 0.0) {
            match &self.bodies.mass {
                Field::Same { value: mass, .. } => forces.iter_mut().for_each(|force| *force += mass * field),
                Field::Each(masses) => {
                    forces.iter_mut().zip(masses).for_each(|(force, mass)| *force += mass * field)
                }
            }
        }
    }
}
