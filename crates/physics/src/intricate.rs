//! The springs whose force is more than a formula in one stretch: bearings, and tensions with states or sensors.

use crate::arrays::Arrays;
use crate::elements::{Vector, dot};
use crate::law::{Law, Sheared, numbers};
use crate::laws::with_law;
use crate::state::{Axes, vectors};
use crate::system::Advanced;
use crate::{Element, Network, Program, SpringLaw, Strain, System, Tangent};

/// All that a spring's force may depend on.
#[derive(Clone, Copy)]
pub(crate) struct Moment<'a> {
    pub(crate) t: f64,
    pub(crate) u: &'a Axes,
    pub(crate) v: &'a Axes,
    pub(crate) history: &'a Arrays,
}

/// Such a spring at one moment.
pub(crate) struct Intricate<'a> {
    element: Element<'a>,
    law: SpringLaw<'a>,
    dashpot: f64,
    /// The velocity of `to` against `from`, as far as its dashpot feels it.
    sliding: Vector,
    kind: Kind<'a>,
}

#[expect(clippy::large_enum_variant, reason = "it lives on the stack, for one evaluation")]
enum Kind<'a> {
    Bearing(Sheared),
    System(Advanced<'a>, Strain<'a>),
}

fn bearing_arrays(law: SpringLaw) -> impl Iterator<Item = &'static str> + use<> {
    law.form.history().iter().chain(law.form.shear_history().into_iter().flatten()).copied()
}

impl Network {
    /// None for any other spring.
    pub(crate) fn intricate<'a>(
        &self,
        element: Element<'a>,
        law: SpringLaw<'a>,
        at: Moment,
    ) -> Option<Intricate<'a>> {
        let (kind, sliding) = if element.is_bearing() {
            let mut kept = bearing_arrays(law).map(|name| at.history.get(name)[element.spring]);
            let history = numbers!(crate::law::MOST_NUMBERS, 0.0, |_n| kept.next().unwrap_or(0.0));
            let [x, y, _] = element.relative(vectors(at.u));
            let sheared = with_law!(law.form, L => L::sheared(law.values, [x, y], history));
            (Kind::Bearing(sheared), element.relative(vectors(at.v)))
        } else {
            let (system, strain) = (law.system()?, element.strain(vectors(at.u)));
            let rate = strain.rate(vectors(at.v));
            let mut variables = System::at([at.t, strain.stretch, rate]);
            let readings = system.sensors.iter().zip(element.sensed());
            for (variable, (sensor, body)) in
                variables[System::FIRST_SENSOR.into()..].iter_mut().zip(readings)
            {
                *variable = (if sensor.reads_velocity { at.v } else { at.u })[sensor.axis][body];
            }
            (Kind::System(system.advance(variables, at.history, element.spring), strain), strain.force(rate))
        };
        Some(Intricate { element, law, dashpot: self.springs.dashpot.get(element.spring), sliding, kind })
    }
}

impl<'a> Intricate<'a> {
    /// On its `from`, without the dashpot.
    pub(crate) fn own_force(&self) -> Vector {
        match &self.kind {
            Kind::Bearing(Sheared { force: [x, y], .. }) => [*x, *y, 0.0],
            Kind::System(system, strain) => strain.force(system.tension()),
        }
    }

    pub(crate) fn force(&self) -> Vector {
        let own = self.own_force();
        [0, 1, 2].map(|axis| own[axis] + self.dashpot * self.sliding[axis])
    }

    /// With the dashpot. Of a bearing it is the size of the force.
    pub(crate) fn tension(&self) -> f64 {
        let force = self.force();
        match &self.kind {
            Kind::Bearing(_) => crate::norm(&force),
            Kind::System(_, strain) => dot(&force, &strain.force(1.0)),
        }
    }

    pub(crate) fn energy(&self) -> f64 {
        if let Kind::Bearing(sheared) = &self.kind { sheared.energy } else { 0.0 }
    }

    /// The power that it takes and does not store, leaving out hysteresis.
    pub(crate) fn lost_power(&self) -> f64 {
        match &self.kind {
            Kind::Bearing(_) => self.dashpot * dot(&self.sliding, &self.sliding),
            Kind::System(..) => dot(&self.force(), &self.sliding),
        }
    }

    /// What a run watches. A bearing never stiffens.
    pub(crate) fn steepness(&self) -> f64 {
        if let Kind::System(system, _) = &self.kind { system.sudden_slope() } else { 0.0 }
    }

    /// Its stiffness and its damping. What it reads of other bodies is left out of both.
    pub(crate) fn tangents(&self) -> [Tangent<'a>; 2] {
        match &self.kind {
            &Kind::Bearing(Sheared { direction: [x, y], along, across, .. }) => {
                let stiffness = self.element.tangent([[x, y, 0.0], [0.0; 3]], along, across);
                [stiffness, stiffness.with(self.dashpot, self.dashpot)]
            }
            Kind::System(system, strain) => {
                let stiffness = strain.tangent(system.slope_in(Program::STRETCH), self.tension());
                [stiffness, stiffness.with(self.dashpot + system.slope_in(Program::RATE), 0.0)]
            }
        }
    }

    pub(crate) fn commit(&self, history: &mut Arrays) {
        match &self.kind {
            Kind::Bearing(sheared) => {
                for (name, next) in bearing_arrays(self.law).zip(sheared.history) {
                    history.get_mut(name)[self.element.spring] = next;
                }
            }
            Kind::System(system, _) => system.commit(history, self.element.spring),
        }
    }
}
