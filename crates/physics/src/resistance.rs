//! Each spring's force together with its slopes, for solves that follow a path: implicit steps, and pushover.

use std::ops::Range;

use crate::elements::Vector;
use crate::law::{Law, Sides, tension_with_slope, with_dashpot};
use crate::laws::{Form, with_law};
use crate::reference::each_spring;
use crate::state::vectors;
use crate::{Element, Network, Program, SpringLaw, State, Tangent};

/// How one spring resists a movement from where it was last committed.
pub struct Resistance<'a> {
    pub element: Element<'a>,
    /// On its `from`, with the dashpot.
    pub force: Vector,
    pub stiffness: Tangent<'a>,
    /// It has the direction of `stiffness`.
    pub damping: Tangent<'a>,
}

impl Resistance<'_> {
    /// Of a bearing it is the size of the force.
    pub fn tension(&self) -> f64 {
        match self.element.is_bearing() {
            true => crate::norm(&self.force),
            false if self.element.is_angle() => self.force[0],
            false => crate::dot(&self.force, &self.stiffness.direction),
        }
    }

    fn broken(self) -> Self {
        let nothing = self.stiffness.with(0.0, 0.0);
        Resistance { force: [0.0; 3], stiffness: nothing, damping: nothing, ..self }
    }

    /// Gives `add` each body and axis, with the spring's force there.
    #[inline(always)]
    pub fn pull(&self, add: impl FnMut(usize, usize, f64)) {
        match self.element.is_angle() {
            true => self.stiffness.gradient(-self.tension(), add),
            false => self.element.pull(self.force, add),
        }
    }
}

impl Network {
    /// Gives `visit` every spring in `state`, whose history is that of the last `commit`.
    #[inline]
    pub fn resistances<'a>(&'a self, state: &State, t: f64, mut visit: impl FnMut(Resistance<'a>)) {
        let mut visit = |spring: Resistance<'a>| {
            visit(if self.is_broken(spring.element.spring, &state.history) {
                spring.broken()
            } else {
                spring
            })
        };
        each_spring!(
            self,
            std::iter::once(0..self.spring_count()),
            state.moment(t),
            |L, element, values| visit(self.resistance::<L>(element, values, state, t)),
            |spring| {
                let [stiffness, damping] = spring.tangents();
                visit(Resistance { element, force: spring.force(), stiffness, damping })
            }
        );
    }

    /// Makes `state` the place from which the springs' further path starts.
    pub fn commit(&self, state: &mut State, t: f64) {
        self.commit_history(std::iter::once(0..self.spring_count()), state, t);
    }

    /// What `springs` store in `state`, once that is committed.
    pub fn stored_energy(&self, springs: Range<usize>, state: &State) -> f64 {
        let mut sum = 0.0;
        self.stored_energies(std::iter::once(springs), state, |_, energy| sum += energy);
        sum
    }

    #[inline(always)]
    fn resistance<'a, L: Law>(
        &self,
        element: Element<'a>,
        values: crate::Numbers<f64>,
        state: &State,
        t: f64,
    ) -> Resistance<'a> {
        let (strain, coefficients) = (element.strain(vectors(&state.u)), L::coefficients(values));
        let (at, dashpot) = (
            self.deformation::<L>(&element, &strain, state.moment(t)),
            self.springs.dashpot.get(element.spring),
        );
        let own = tension_with_slope::<L, f64>(coefficients, at);
        let tension = with_dashpot::<L, f64>(own.value, dashpot, coefficients, at.stretch, at.rate);
        let (mut slope, mut damping) = (own.slope, dashpot);
        if L::SIDES != Sides::Both && dashpot != 0.0 && tension == 0.0 {
            (slope, damping) = (0.0, 0.0);
        } else if L::USES_RATE {
            let program = Some(&at.tables.programs[values[0] as usize]).filter(|it| it.uses(Program::RATE));
            damping +=
                program.map_or(0.0, |program| program.slope_at([t, at.stretch, at.rate], Program::RATE));
        }
        let stiffness = strain.tangent(slope, tension);
        Resistance { element, force: strain.force(tension), stiffness, damping: stiffness.with(damping, 0.0) }
    }
}
