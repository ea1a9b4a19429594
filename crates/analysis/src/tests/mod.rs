//! The analyses against closed forms, on networks built by hand.

mod modes;
mod settle;
mod spectrum;

use bs_diagnostic::Diagnostic;
use bs_physics::{Field, Force, GROUND, Held, Laws, Network, Op, Program, Signal, Unary, norm};

use super::NormalMode;

/// A name, and the values of its keys.
type Law = (&'static str, [f64; 4]);

struct Rig {
    network: Network,
    places: Vec<[f64; 3]>,
    laws: Vec<Law>,
}

impl Rig {
    fn new(dimensions: usize) -> Self {
        let mut network = Network { dimensions, ..Network::default() };
        network.springs.span = vec![Field::default(); if dimensions > 1 { dimensions } else { 0 }];
        Rig { network, places: Vec::new(), laws: Vec::new() }
    }

    /// Unit masses, one apart along x, each joined to the next.
    fn row(dimensions: usize, count: u32, law: Law) -> Self {
        Rig::sheet(dimensions, [count, 1], law)
    }

    fn sheet(dimensions: usize, [nx, ny]: [u32; 2], law: Law) -> Self {
        let mut rig = Rig::new(dimensions);
        for body in 0..nx * ny {
            rig.body([f64::from(body % nx), f64::from(body / nx), 0.0]);
            if body % nx > 0 {
                rig.spring(body - 1, body, law);
            }
            if body >= nx {
                rig.spring(body - nx, body, law);
            }
        }
        rig
    }

    fn body(&mut self, at: [f64; 3]) {
        self.network.bodies.mass.push(1.0);
        self.network.bodies.friction.push(0.0);
        self.places.push(at);
    }

    fn spring(&mut self, from: u32, to: u32, law: Law) {
        let place = |end: u32| if end == GROUND { [0.0; 3] } else { self.places[end as usize] };
        let span = [0, 1, 2].map(|axis| place(to)[axis] - place(from)[axis]);
        let springs = &mut self.network.springs;
        springs.ends.push(from, to, 1);
        self.laws.push(law);
        springs.dashpot.push(0.0);
        springs.length.push(if springs.span.is_empty() { 0.0 } else { norm(&span) });
        springs.span.iter_mut().zip(span).for_each(|(field, part)| field.push(part));
    }

    fn set_lengths(&mut self, length: f64) {
        self.network.springs.length = Field::same(length, self.network.spring_count());
    }

    fn hold(&mut self, body: usize, axes: std::ops::Range<usize>) {
        self.network.held.extend(axes.map(|axis| Held { body, axis, displacement: Signal::Constant(0.0) }));
        self.network.held.sort_by_key(|held| (held.body, held.axis));
    }

    fn push(&mut self, body: usize, value: f64, direction: [f64; 3]) {
        let (bodies, value) = ((body..body + 1).into(), Signal::Constant(value));
        self.network.forces.push(Force {
            bodies,
            value,
            start: f64::NEG_INFINITY,
            end: f64::INFINITY,
            direction,
        });
    }

    fn rest(&self) -> Vec<Field> {
        vec![Field::same(0.0, self.places.len()); self.network.dimensions]
    }

    /// The tension of an expression is `sin(d)`.
    fn finished(&self) -> Network {
        let mut network = self.network.clone();
        let sine = Program::new(vec![Op::Variable(Program::STRETCH), Op::Unary(Unary::Sin)]);
        network.springs.laws =
            Laws::of_each(&self.laws, bs_physics::Tables { programs: vec![sine], ..Default::default() });
        network
    }

    fn settle(&self) -> Result<Vec<Field>, Diagnostic> {
        super::settle(&self.finished(), &self.rest(), &name)
    }

    fn modes(&self, about: &[Field], count: Option<usize>) -> Vec<NormalMode> {
        super::modes(&self.finished(), about, count, &name).unwrap()
    }
}

const X: [f64; 3] = [1.0, 0.0, 0.0];

fn name(body: usize) -> String {
    format!("b{}", body + 1)
}

fn linear(k: f64) -> Law {
    ("linear", [k, 0.0, 0.0, 0.0])
}

#[track_caller]
fn assert_near(got: f64, expected: f64, tolerance: f64) {
    assert!((got - expected).abs() <= tolerance * expected.abs(), "{got} is not {expected}");
}

/// Where a rising function crosses zero.
fn root(function: impl Fn(f64) -> f64, mut low: f64, mut high: f64) -> f64 {
    for _ in 0..200 {
        let middle = 0.5 * (low + high);
        *(if function(middle) > 0.0 { &mut high } else { &mut low }) = middle;
    }
    low
}
