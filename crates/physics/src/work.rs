//! The running sums of work put in and of energy lost, by the trapezoidal rule.

use crate::arrays::Arrays;
use crate::break_losses::BreakLosses;
use crate::intricate::Moment;
use crate::law::{Law, MOST_NUMBERS, with_dashpot};
use crate::laws::with_law;
use crate::loads::Interval;
use crate::pool::{CHUNK, Row};
use crate::reference::LoopPoint;
use crate::spring_rows::{RowOf, SpringRows, deformed};
use crate::state::{Axes, FRICTION_LOSS, INPUT, SPRING_LOSS, vectors};
use crate::{Field, Gauge, Held, Network, Scheme, Spans, State, Tallies, dot};

/// The bodies and springs that have something to add to a running sum.
#[derive(Default)]
pub(crate) struct Work {
    pub(crate) shaken: Spans,
    pub(crate) with_friction: Spans,
    pub(crate) lossy: Spans,
    /// Those of them that lose energy by their rate, and by their history.
    dragging: SpringRows,
    hysteretic: SpringRows,
    /// Those with a history whose law does not know its loss, and where each was on its loop before the step.
    traced: Spans,
    points_before: Vec<LoopPoint>,
    spares: Vec<Row>,
    history_before: Arrays,
    breaks: Option<BreakLosses>,
    /// The displacement of each held axis, and the force on it.
    held_before: Vec<[f64; 2]>,
}

impl Work {
    /// See `SpringRows::new` for `in_rows`.
    pub(crate) fn new(network: &Network, tallies: Tallies, in_rows: bool) -> Self {
        let (mut work, springs) = (Work::default(), &network.springs);
        if tallies.input && !network.ground.is_empty() {
            work.shaken = Spans::all(network.body_count());
        }
        if tallies.dissipated {
            // What a bath takes through its friction is part of its heat.
            work.with_friction =
                network.bodies.friction.find(|friction| friction != 0.0).without(&network.baths());
            let own = springs.laws.find(|law| law.program().is_some() || law.system().is_some());
            let bearings = springs.shapes.find(|shape| shape.gauge == Gauge::Shear);
            let hysteretic =
                springs.laws.find(|law| with_law!(law.form, L => L::KNOWS_ITS_LOSS)).without(&bearings);
            work.traced = springs.laws.find(|law| law.has_history()).without(&hysteretic);
            let damped = springs.dashpot.find(|dashpot| dashpot != 0.0);
            work.lossy = damped.union(&springs.laws.find(|law| !law.is_elastic()));
            work.dragging = SpringRows::new(network, &damped.without(&own), in_rows);
            work.dragging.rest = work.dragging.rest.union(&own.intersection(&work.lossy));
            work.hysteretic = SpringRows::new(network, &hysteretic, in_rows);
            work.breaks = springs.keep_breaks().then(BreakLosses::default);
            work.spares = vec![[0.0; CHUNK]; if in_rows { 1 + MOST_NUMBERS } else { 0 }];
        }
        work
    }

    /// Before the step that follows step `count`.
    pub(crate) fn open_step(&mut self, network: &Network, scheme: &Scheme, state: &mut State, count: u64) {
        self.history_before.copy_from(&state.history);
        self.breaks.iter_mut().for_each(|breaks| breaks.open_step(state));
        self.points_before.clear();
        let moment = state.moment(scheme.clock.time(count));
        network.loop_points(self.traced.ranges(), moment, |_, point| self.points_before.push(point));
        self.held_before.clear();
        if scheme.tallies.input {
            let of = |held: &Held| [state.u[held.axis][held.body], state.f[held.axis][held.body]];
            self.held_before.extend(network.held.iter().map(of));
        }
        self.add_half_step(network, scheme, state, count, count);
    }

    /// After it.
    pub(crate) fn close_step(&mut self, network: &Network, scheme: &Scheme, state: &mut State, count: u64) {
        self.add_half_step(network, scheme, state, count, count + 1);
        // Prescribed motion gives force times distance, which holds across a jump too.
        let input = state.sums.get_mut(INPUT);
        for (&Held { body, axis, .. }, [u, f]) in network.held.iter().zip(&self.held_before) {
            input[body] -= 0.5 * (f + state.f[axis][body]) * (state.u[axis][body] - u);
        }
        let (histories, losses) = ([&self.history_before, &state.history], state.sums.get_mut(SPRING_LOSS));
        let moment =
            Moment { t: scheme.clock.time(count + 1), u: &state.u, v: &state.v, history: &state.history };
        let mut before = self.points_before.iter();
        network.loop_points(self.traced.ranges(), moment, |spring, after| {
            let Some(before) = before.next() else { return };
            let path = [0, 1, 2].map(|axis| after.stretch[axis] - before.stretch[axis]);
            let work = 0.5 * (dot(&before.force, &path) + dot(&after.force, &path));
            losses[spring] += work - (after.stored - before.stored);
        });
        network.add_hysteresis(self.hysteretic.rest.ranges(), histories, losses);
        for &(form, run) in &self.hysteretic.rows {
            let Some((spares, _)) = self.spares.split_first_chunk_mut() else { break };
            with_law!(form, L => {
                let row = RowOf::new::<L>(network, run, spares);
                let [before, after] = histories.map(|history| row.history::<L>(history));
                for (n, loss) in losses[run.springs()][..row.len].iter_mut().enumerate() {
                    *loss += L::hysteretic_loss(row.values::<L>(n), before(n), after(n));
                }
            });
        }
        if let Some(breaks) = &self.breaks {
            breaks.close_step(network, scheme, state, &self.history_before, count);
        }
    }

    /// Adds the power at step `end`, which is one end of the step that follows step `count`.
    fn add_half_step(&mut self, network: &Network, scheme: &Scheme, state: &mut State, count: u64, end: u64) {
        let (t, duration) = (scheme.clock.time(end), 0.5 * scheme.clock.step());
        let mut sums = std::mem::take(&mut state.sums);
        if scheme.tallies.input {
            let interval = Interval::stored_at(
                scheme,
                if scheme.method.properties().centres_loads { end } else { count },
            );
            self.add_input(network, &state.v, (t, interval), duration, sums.get_mut(INPUT));
        }
        let (losses, v) = (sums.get_mut(FRICTION_LOSS), &state.v[..network.dimensions]);
        add_at_bodies(
            losses,
            &self.with_friction,
            &network.bodies.friction,
            v,
            |_, v| v * v,
            |friction, squared| duration * friction * squared,
        );
        if let Some(damping) = network.modal_damping.as_ref().filter(|_| scheme.tallies.dissipated) {
            damping.product(vectors(&state.v), |body, axis, force| {
                losses[body] += duration * force * v[axis][body]
            });
        }
        let losses = sums.get_mut(SPRING_LOSS);
        network.add_drags(self.dragging.rest.ranges(), state.moment(t), duration, losses);
        for &(form, run) in &self.dragging.rows {
            let Some((spares, [spare])) = self.spares.split_first_chunk_mut() else { break };
            with_law!(form, L => {
                let row = RowOf::new::<L>(network, run, spares);
                let (stretch, rate) = (row.differences(&state.u[0]), row.differences(&state.v[0]));
                let history = row.history::<L>(&state.history);
                let dashpots = network.springs.dashpot.slice(run.springs(), spare);
                for (n, (loss, &dashpot)) in losses[run.springs()][..row.len].iter_mut().zip(dashpots).enumerate() {
                    let coefficients = L::coefficients(row.values::<L>(n));
                    let own = L::tension(coefficients, deformed(stretch(n), history(n)));
                    let total = with_dashpot::<L, f64>(own, dashpot, coefficients, stretch(n), rate(n));
                    *loss += duration * (total - own) * rate(n);
                }
            });
        }
        state.sums = sums;
    }

    fn add_input(
        &self,
        network: &Network,
        v: &Axes,
        (t, interval): (f64, Interval),
        duration: f64,
        input: &mut [f64],
    ) {
        let speed_along = |body: usize, direction: [f64; 3]| -> f64 {
            (0..network.dimensions).map(|axis| direction[axis] * v[axis][body]).sum()
        };
        let ground = network.ground_vector(t);
        let along = |axis: usize, v: f64| ground[axis] * v;
        add_at_bodies(
            input,
            &self.shaken,
            &network.bodies.mass,
            &v[..network.dimensions],
            along,
            |mass, speed| -(duration * mass * speed),
        );
        for force in &network.forces {
            let impulse = duration * force.at(t, interval);
            for body in force.bodies.iter() {
                input[body] += impulse * speed_along(body, force.direction);
            }
        }
        // A bath acts on free axes only, so its friction takes nothing from a moved one.
        for held in network.held.iter().filter(|held| network.bodies.temperature.get(held.body) == 0.0) {
            let speed = v[held.axis][held.body];
            input[held.body] += duration * network.bodies.friction.get(held.body) * speed * speed;
        }
    }
}

/// Adds to each of `bodies` the `term` of its factor and of the sum of the `part` of each axis of its velocity.
#[inline]
fn add_at_bodies(
    sums: &mut [f64],
    bodies: &Spans,
    factors: &Field,
    v: &[Vec<f64>],
    part: impl Fn(usize, f64) -> f64,
    term: impl Fn(f64, f64) -> f64,
) {
    for range in bodies.ranges() {
        let sums = sums[range.clone()].iter_mut();
        match (v, factors) {
            ([v], &Field::Same { value, .. }) => {
                sums.zip(&v[range]).for_each(|(sum, &v)| *sum += term(value, part(0, v)))
            }
            _ => sums.zip(range).for_each(|(sum, body)| {
                *sum +=
                    term(factors.get(body), v.iter().enumerate().map(|(axis, v)| part(axis, v[body])).sum());
            }),
        }
    }
}
