//! From the values that entries gave to the bodies and springs of a network.

use bs_diagnostic::{Diagnostic, Result};
use bs_physics::{Bodies, Field, GROUND, Gauge, Held, Laws, Motion, Signal, Spans, Springs, norm};

use super::draft::Draft;
use super::laws;
use super::slots::{
    AT, BREAK, C, FIXED, FRICTION, LENGTH, MASS, MOTION, Slot, TEMPERATURE, U0, UNSET, V0, Values, or,
};
use crate::schema::keys::GENERATORS;
use crate::words::quoted;

impl Draft<'_> {
    /// Refuses the first row that is both fixed and moved on one axis.
    pub(super) fn check_holds(&self, bodies: &Values) -> Result<(), (usize, Diagnostic)> {
        for axis in 0..self.reader.dimensions {
            let (fixed, motion) = (bodies.get(FIXED.on(axis)), bodies.get(MOTION.on(axis)));
            let moves = |&row: &usize| self.reader.signals[motion.get(row) as usize] != Signal::Constant(0.0);
            let moved = motion.find(|signal| signal != UNSET);
            if let Some(row) = moved.iter().filter(moves).find(|&row| or(fixed.get(row), 0.0) != 0.0) {
                return Err((
                    row,
                    Diagnostic::new(
                        "a body cannot be fixed and have a motion",
                        "remove fixed: motion alone holds it",
                    ),
                ));
            }
        }
        Ok(())
    }

    pub(super) fn take_vector(&mut self, slot: Slot) -> Vec<Field> {
        (0..self.reader.dimensions).map(|axis| self.bodies.take(slot.on(axis), 0.0)).collect()
    }

    pub(super) fn take_places(&mut self) -> Vec<Field> {
        if self.reader.dimensions == 1 { Vec::new() } else { self.take_vector(AT) }
    }

    fn body_error(&self, body: usize, key: &str, cause: &str, cure: &str) -> Diagnostic {
        Diagnostic::new(format!("body {} {cause}", quoted(&self.names.body(body))), cure)
            .at(self.body_origins.place(body, key))
    }

    /// The initial motion, the axes that are held, and the bodies that are held on every axis.
    pub(super) fn finish_motion(&mut self) -> Result<(Motion, Vec<Held>, Spans)> {
        let mut motion = Motion { u: self.take_vector(U0), v: self.take_vector(V0) };
        let (mut held, mut wholly) = (Vec::new(), Spans::all(self.names.body_count()));
        for (axis, fixed) in self.take_vector(FIXED).into_iter().enumerate() {
            let signals = self.bodies.take(MOTION.on(axis), UNSET);
            let bodies = fixed.find(|flag| flag != 0.0).union(&signals.find(|signal| signal != UNSET));
            for body in bodies.iter() {
                let displacement = match signals.get(body) {
                    UNSET => Signal::Constant(motion.u[axis].get(body)),
                    signal => self.reader.signals[signal as usize].clone(),
                };
                if !displacement.at(0.0).is_finite() {
                    let cure = "look for a division by zero, or a root or logarithm of a negative number";
                    return Err(self.body_error(
                        body,
                        MOTION.key,
                        "has a motion that is not finite at t = 0",
                        cure,
                    ));
                }
                motion.u[axis].set(body, displacement.at(0.0));
                motion.v[axis].set(body, 0.0);
                held.push(Held { body, axis, displacement });
            }
            wholly = wholly.intersection(&bodies);
        }
        held.sort_by_key(|held| (held.body, held.axis));
        Ok((motion, held, wholly))
    }

    pub(super) fn finish_bodies(&mut self, wholly_held: &Spans) -> Result<Bodies> {
        let mut mass = self.bodies.take(MASS, UNSET);
        if let Some(body) = mass.find(|mass| mass == UNSET).without(wholly_held).iter().next() {
            return Err(self.body_error(body, MASS.key, "has no mass", NO_MASS));
        }
        let [mut friction, mut temperature] = [FRICTION, TEMPERATURE].map(|slot| self.bodies.take(slot, 0.0));
        for field in [&mut mass, &mut friction, &mut temperature] {
            wholly_held.iter().for_each(|body| field.set(body, 0.0));
        }
        self.check_dragged_joints(&mass, &friction)?;
        Ok(Bodies { mass, friction, temperature })
    }

    /// A zero in a chain's list of masses may be a slip. If it is a joint, the chain's friction may not be meant for it.
    fn check_dragged_joints(&self, mass: &Field, friction: &Field) -> Result<()> {
        let is_generated = |&body: &usize| {
            let place = self.body_origins.place(body, FRICTION.key);
            place.is_some_and(|place| GENERATORS.iter().any(|section| place.key().starts_with(section)))
        };
        let joints = mass.find(|mass| mass == 0.0);
        let dragged =
            if joints.is_empty() { joints } else { joints.intersection(&friction.find(|it| it > 0.0)) };
        let Some(body) = dragged.iter().find(is_generated) else { return Ok(()) };
        let cure = "give it a mass; or, if it is a joint, give it a [[body]] entry with its own friction, which may be 0";
        Err(self.body_error(body, MASS.key, "has mass 0, but the friction of its chain or grid", cure))
    }

    pub(super) fn finish_springs(&mut self, at: &[Field], initial: &Motion) -> Result<Springs> {
        self.finish_curves()?;
        let mut laws = laws::assemble(&mut self.springs, std::mem::take(&mut self.reader.tables))
            .map_err(|flaw| self.spring_error(flaw.spring, flaw.key, &flaw.cause, &flaw.cure))?;
        let (len, dashpot, shapes) = (self.ends.len(), self.springs.take(C, 0.0), self.finish_shapes(&laws)?);
        let inertance =
            self.finish_inertance(&shapes.find(|shape| matches!(shape.gauge, Gauge::Along(_))))?;
        let (mut span, mut length) = (Vec::new(), Field::same(0.0, len));
        if !at.is_empty() {
            let gauged = shapes.find(|shape| shape.gauge != Gauge::Distance);
            self.check_ground(&gauged)?;
            span.extend(at.iter().enumerate().map(|(axis, places)| self.spans(places, axis, &gauged)));
            let stated = self.springs.take(LENGTH, UNSET);
            self.check_directions(&span, initial, &stated, &laws, &gauged)?;
            let at_rest = (0..len).map(|spring| distance(span.iter().map(|span| span.get(spring)))).collect();
            length = stated.combine(&at_rest, or);
            laws.set_lengths(&length);
        }
        let breaks_at = self
            .springs
            .first_given(BREAK)
            .map(|_| self.springs.take(BREAK, f64::INFINITY))
            .unwrap_or_default();
        let (ends, stiffest) = (std::mem::take(&mut self.ends), Field::same(f64::INFINITY, len));
        Ok(Springs { ends, shapes, laws, dashpot, inertance, breaks_at, span, length, stiffest })
    }

    /// The ground has no place, so in 2D and 3D only the `gauged` springs, which measure no distance, can reach it.
    fn check_ground(&self, gauged: &Spans) -> Result<()> {
        let grounded = self.ends.runs().iter().filter(|run| run.nth(0).contains(&GROUND));
        let Some(spring) = Spans::from_iter(grounded.map(|run| run.springs())).without(gauged).iter().next()
        else {
            return Ok(());
        };
        let key = if self.ends.get(spring)[0] == GROUND { "from" } else { "to" };
        let cure = "add a body with fixed = true and a place, and join the spring to that; or give it a direction, or shear";
        Err(self.spring_error(
            spring,
            key,
            "measures a distance, and so can reach \"ground\" only in one dimension",
            cure,
        ))
    }

    /// Springs that differ only by the rounding of their places get one span, which the kernels need for speed.
    fn spans(&self, places: &Field, axis: usize, gauged: &Spans) -> Field {
        let span = |[from, to]: [u32; 2], period: f64, last: f64| {
            let [from, to] = [from, to].map(|end| if end == GROUND { 0.0 } else { places.get(end as usize) });
            let span = if period == 0.0 { to - from } else { to + period - from };
            let alike = (span - last).abs() <= 2.0 * f64::EPSILON * (from.abs() + to.abs() + period.abs());
            if alike { last } else { span }
        };
        let mut spans = Vec::with_capacity(self.ends.len());
        for run in self.ends.runs() {
            let mut last = f64::NAN;
            for n in 0..run.len as usize {
                last = span(run.nth(n), 0.0, last);
                spans.push(last);
            }
        }
        // A closing spring follows the other springs of its chain.
        for (&spring, period) in &self.images {
            spans[spring] = span(self.ends.get(spring), period[axis], spans[spring.saturating_sub(1)]);
        }
        for bundle in &self.bundles {
            let is_meant = |span: &&mut f64| (**span - bundle.span[axis]).abs() <= bundle.rounding;
            spans[bundle.springs.clone()]
                .iter_mut()
                .filter(is_meant)
                .for_each(|span| *span = bundle.span[axis]);
        }
        gauged.ranges().for_each(|springs| spans[springs].fill(0.0));
        spans.into()
    }

    fn check_directions(
        &self,
        span: &[Field],
        initial: &Motion,
        stated_lengths: &Field,
        laws: &Laws,
        gauged: &Spans,
    ) -> Result<()> {
        let apart = |(spring, [from, to]): (usize, [u32; 2])| {
            if gauged.contains(spring) {
                return 1.0;
            }
            let moved = |u: &Field| u.get(to as usize) - u.get(from as usize);
            distance(span.iter().zip(&initial.u).map(|(span, u)| span.get(spring) + moved(u)))
        };
        let distances: Field = self.ends.iter().enumerate().map(apart).collect();
        let is_linear = |spring: usize| laws.get(spring).name() == "linear";
        let faulty = distances.find(|distance| !distance.is_normal());
        let Some(spring) = faulty.iter().find(|&spring| {
            // A linear spring of no length pulls with k times the span, which needs no direction.
            // So does a FENE bond, unless `check_tethers` finds that it repels.
            let needs_none =
                (stated_lengths.get(spring) == 0.0 && is_linear(spring)) || laws.get(spring).is_tether();
            !(distances.get(spring) == 0.0 && needs_none)
        }) else {
            return Ok(());
        };
        let cure = "give its bodies their places with at, or give a chain a spacing";
        Err(match distances.get(spring) {
            0.0 => self.spring_error(
                spring,
                "to",
                "has both ends in one place, and so no direction",
                &format!("{cure}; only a spring with direction or shear, or a linear one with length = 0, needs none"),
            ),
            _ => self.spring_error(spring, "to", "is too long to compute with", cure),
        })
    }

    pub(super) fn spring_error(&self, spring: usize, key: &str, cause: &str, cure: &str) -> Diagnostic {
        let name = quoted(&self.names.spring(spring, &self.ends));
        Diagnostic::new(format!("spring {name} {cause}"), cure).at(self.spring_origins.place(spring, key))
    }
}

const NO_MASS: &str = "give it a mass (0 for a joint), or set fixed = true; to change a generated body, check the spelling of its name";

fn distance(components: impl Iterator<Item = f64>) -> f64 {
    let (mut span, mut axes) = ([0.0; 3], 0);
    for component in components {
        span[axes] = component;
        axes += 1;
    }
    norm(&span[..axes])
}
