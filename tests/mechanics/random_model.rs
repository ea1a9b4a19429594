//! Random models that draw on every feature, and are mild enough to run to their end.

use proptest::prelude::Rng;
use proptest::test_runner::TestRng;
use serde_json::{Value, json};

pub const STEP: f64 = 1.0 / 64.0;
pub const RECORD: (&str, &str) = ("record.txt", "0.1 0\n0.4 0.3\n0.9 -0.2\n2.5 0.1\n9 0\n");

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Size {
    Small,
    LongChain,
    WideGrid,
}

#[derive(Debug)]
pub struct Case {
    /// As JSON, without a stop or an interval.
    pub model: String,
    /// In steps.
    pub stop: usize,
    pub every: usize,
    pub pause: usize,
    pub summary: bool,
}

struct Maker {
    rng: TestRng,
    dimensions: usize,
    method: &'static str,
    bodies: Vec<String>,
    /// Columns that the entries made so far can give.
    columns: Vec<String>,
    /// Such a model has no modes.
    has_controller: bool,
}

pub fn case(size: Size, rng: TestRng) -> Case {
    let mut maker = Maker {
        rng,
        dimensions: 1,
        method: "verlet",
        bodies: Vec::new(),
        columns: Vec::new(),
        has_controller: false,
    };
    if size != Size::LongChain || maker.one_in(4) {
        maker.dimensions = 1 + maker.below(3);
        maker.method = maker.pick(&["verlet", "verlet", "verlet", "yoshida4", "rk4", "euler", "newmark"]);
    }
    let tiled = size == Size::LongChain && maker.dimensions == 1;
    let stop = if tiled { 1100 + maker.below(500) } else { 150 + maker.below(150) };
    let start = if maker.one_in(3) { maker.below(stop / 2) } else { 0 };
    let model = maker.model(size, start as f64 * STEP).to_string();
    let every = maker.pick(if tiled { &[3, 64, 300, 700] } else { &[1, 2, 7, 40] });
    Case { model, stop, every, pause: start + 1 + maker.below(stop - start - 1), summary: maker.one_in(2) }
}

fn merged(mut entry: Value, more: Value) -> Value {
    entry.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    entry
}

impl Maker {
    fn below(&mut self, bound: usize) -> usize {
        self.rng.next_u32() as usize % bound
    }

    fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    fn body(&mut self) -> String {
        let place = self.below(self.bodies.len());
        self.bodies[place].clone()
    }

    fn vector(&mut self, choices: &[Value]) -> Value {
        let entries: Vec<Value> = (0..self.dimensions).map(|_| self.pick(choices)).collect();
        if self.dimensions == 1 { entries[0].clone() } else { entries.into() }
    }

    fn damps(&mut self, odds: usize) -> bool {
        self.method != "yoshida4" && self.one_in(odds)
    }

    fn signal(&mut self, unit: &str) -> Value {
        self.pick(&[json!(0.2), json!("0.3*sin(2*t)"), json!({ "file": RECORD.0, "unit": unit })])
    }

    fn directed(&mut self, mut load: Value) -> Value {
        if self.dimensions > 1 {
            load["direction"] = self.vector(&[json!(1), json!(-2)]);
        }
        load
    }

    fn spring_keys(&mut self) -> Value {
        let k = self.pick(&[json!(9), json!("6 + 6*rand()")]);
        let drag = if self.damps(1) { "0.1*tanh(rate)" } else { "0" };
        let exponent = self.pick(&[1, 2]);
        let damper = match self.damps(1) {
            true => {
                json!({ "law": "maxwell", "k": k, "viscosity": 2, "exponent": 1.0 / f64::from(exponent) })
            }
            false => json!({ "k": k }),
        };
        let law = self.pick(&[
            json!({ "k": k }),
            json!({ "k": k }),
            json!({ "k": k, "gap": 0.02 }),
            json!({ "law": "polynomial", "k": k, "k3": 3 }),
            json!({ "law": "polynomial", "k": k, "k2": 1, "k3": 3 }),
            json!({ "law": "toda", "k": k, "b": 0.3 }),
            json!({ "law": "morse", "depth": k, "b": 0.7 }),
            json!({ "law": "fene", "k": 0.5, "max_length": 50 }),
            json!({ "law": "expression", "potential": "4*d^2 + d^4" }),
            json!({ "k": k, "break": 0.15 }),
            json!({ "law": "contact", "k": k, "gap": 0.01 }),
            json!({ "law": "contact", "k": k, "exponent": 1.2 }),
            json!({ "law": "cable", "k": k, "gap": 0.01 }),
            json!({ "law": "bilinear", "k": k, "yield": 0.3, "hardening": 0.1 }),
            json!({ "law": "expression", "tension": format!("(7 + sin(t))*d + {drag}") }),
            json!({ "law": "bouc-wen", "k": k, "yield": 0.3, "exponent": exponent }),
            json!({ "law": "peak-oriented", "points": [[0.03, "0.2 + 0.1*rand()"], [0.2, 0.4], [0.9, 0.3]] }),
            json!({ "law": "curve", "points": [[-0.1, -1], [0, 0], [0.1, 0.7]] }),
            json!({ "law": "expression", "tension": "4*d + z", "states": { "z": "3*rate - z" } }),
            damper,
        ]);
        if self.damps(3) { merged(law, json!({ "c": 0.2 })) } else { law }
    }

    fn lattice(&mut self, size: Size) -> (&'static str, Value) {
        let mut keys = merged(self.spring_keys(), json!({ "name": "b" }));
        keys["mass"] = self.pick(&[json!(1.5), json!("1 + rand()")]);
        keys["v0"] = self.vector(&[json!("0.3*randn()")]);
        if self.damps(3) {
            keys["friction"] = self.pick(&[json!(0.1), json!("0.2*rand()")]);
        }
        if self.dimensions > 1 {
            keys["spacing"] = json!(1);
        }
        let chain = size == Size::LongChain || (size == Size::Small && self.one_in(2));
        if chain {
            ("chain", merged(keys, self.chain(size)))
        } else {
            ("grid", merged(keys, self.grid(size)))
        }
    }

    fn chain(&mut self, size: Size) -> Value {
        let count = if size == Size::Small { 5 + self.below(6) } else { 2400 + self.below(1600) };
        self.bodies = (1..=count).map(|i| format!("b{i}")).collect();
        let left = 1 + self.below(count - 1);
        self.columns.extend(["force", "stretch"].map(|what| format!("b{left}-b{}#1.{what}", left + 1)));
        match self.one_in(3) {
            true => json!({ "count": count, "periodic": true }),
            false => {
                json!({ "count": count, "left": self.pick(&["fixed", "free"]), "right": self.pick(&["fixed", "free"]) })
            }
        }
    }

    fn grid(&mut self, size: Size) -> Value {
        let count = match (size, self.dimensions == 3 && self.one_in(2)) {
            (Size::Small, true) => vec![2, 2, 2],
            (Size::Small, false) => vec![2 + self.below(3), 3],
            (_, true) => vec![3, 3, 150 + self.below(50)],
            (_, false) => self.pick(&[vec![7, 260], vec![230, 9], vec![24, 90]]),
        };
        self.bodies = vec!["b".into()];
        for (axis, &along) in count.iter().enumerate() {
            let joint = if axis == 0 { "" } else { "_" };
            let longer = |name: &String| Vec::from_iter((1..=along).map(|i| format!("{name}{joint}{i}")));
            self.bodies = self.bodies.iter().flat_map(longer).collect();
        }
        let (from, to) = (&self.bodies[1], &self.bodies[2]);
        if count.len() == 2 {
            self.columns.push(format!("{from}-{to}#1.force"));
        }
        json!({ "count": count, "diagonals": self.one_in(2) })
    }

    /// Changes to a few bodies, away from the ends that a chain may have pinned.
    fn odd_bodies(&mut self) -> Vec<Value> {
        let (mut changes, share) = (Vec::new(), (self.bodies.len() - 2) / 3);
        for third in 0..self.below(4) {
            let place = 1 + third * share + self.below(share);
            let name = self.bodies[place].clone();
            let still = self.vector(&[json!(0)]);
            let change = match self.below(5) {
                0 => json!({ "fixed": self.vector(&[json!(true), json!(false)]), "v0": still }),
                1 if self.one_in(2) => json!({ "acceleration": self.vector(&[json!("0.1*cos(3*t)")]) }),
                1 => json!({ "motion": self.vector(&[json!("0.1*sin(3*t)"), json!("0.02*t")]), "v0": still }),
                2 | 3 if self.method == "verlet" => {
                    self.columns.push(format!("{name}.heat"));
                    json!({ "friction": 0.5, "temperature": 0.2 })
                }
                2 | 3 if self.method == "newmark" && self.dimensions == 1 => {
                    json!({ "mass": 0, "friction": 0.5 })
                }
                _ => json!({ "mass": 4, "rayleigh": false }),
            };
            changes.push(merged(json!({ "name": name }), change));
        }
        changes
    }

    fn odd_spring(&mut self, number: usize) -> Value {
        let to = self.body();
        let from = match self.dimensions == 1 && self.one_in(3) {
            true => "ground".into(),
            false => std::iter::repeat_with(|| self.body()).find(|from| *from != to).unwrap(),
        };
        self.columns.push(format!("s{number}.force"));
        merged(self.spring_keys(), json!({ "name": format!("s{number}"), "from": from, "to": to }))
    }

    /// A lever, an inerter, a spring along a direction, a bearing or a controller.
    fn element(&mut self, number: usize) -> Value {
        let (name, [a, b, c]) = (format!("e{number}"), [(); 3].map(|_| self.body()));
        let (grounded, axis) =
            (json!({ "from": "ground", "to": a }), if self.dimensions == 1 { "" } else { "y" });
        let keys = match (self.below(3), self.dimensions) {
            (0, _) => {
                self.has_controller = true;
                let tension = format!("2*d + 0.3*[{b}.v{axis}] + z");
                let law = json!({ "law": "expression", "tension": tension, "states": { "z": format!("[{c}.u{axis}] - z") } });
                self.columns.push(format!("{name}.z"));
                self.directed(merged(grounded, law))
            }
            (1, 1) if self.method == "newmark" => merged(grounded, json!({ "inertance": 0.7 })),
            (_, 1) => merged(self.spring_keys(), json!({ "across": { a: 0.9, b: -0.4, c: 0.3 } })),
            (1, _) => {
                let keys = merged(self.spring_keys(), grounded);
                self.directed(keys)
            }
            _ => {
                self.columns.push(format!("{name}.force_y"));
                let law = self.pick(&["bilinear", "bouc-wen"]);
                merged(grounded, json!({ "shear": true, "law": law, "k": 9, "yield": 0.2 }))
            }
        };
        self.columns.push(format!("{name}.force"));
        merged(keys, json!({ "name": name }))
    }

    fn force(&mut self) -> Value {
        let on = if self.one_in(4) { "b1*".into() } else { self.body() };
        let window = self.pick(&[json!({}), json!({ "start": 0.33, "end": 1.25 })]);
        let force = merged(window, json!({ "on": on, "value": self.signal("N") }));
        self.directed(force)
    }

    fn chosen_columns(&mut self, has_ground: bool) -> Vec<String> {
        let mut columns = std::mem::take(&mut self.columns);
        if self.one_in(2) {
            columns.extend(
                ["kinetic", "potential", "total", "input", "dissipated"].map(|sum| format!("energy.{sum}")),
            );
        }
        columns.extend(has_ground.then(|| "ground.a".into()));
        columns.extend(
            (self.bodies.len() < 20 && !self.has_controller && self.one_in(2)).then(|| "mode2.energy".into()),
        );
        columns.retain(|_| self.one_in(2));
        let springs = Vec::from_iter(columns.iter().filter_map(|column| column.strip_suffix(".force")));
        let energies = springs.iter().map(|spring| format!("{spring}.energy"));
        // A spring with a name of its own may be a weighted sum, which has no flux.
        let fluxes =
            springs.iter().filter(|spring| spring.contains('-')).map(|spring| format!("{spring}.flux"));
        columns.extend(Vec::from_iter(energies.chain(fluxes)));
        let body = self.body();
        columns.push(format!("{body}.kinetic"));
        let axis = if self.dimensions == 1 { "" } else { self.pick(&["x", "y"]) };
        columns.extend([format!("{body}.u{axis}"), format!("{body}.v{axis}")]);
        columns.extend([format!("{}.a{axis}", self.body()), format!("{}.a{axis}_abs", self.body())]);
        columns
    }

    fn model(&mut self, size: Size, start: f64) -> Value {
        let mut model = json!({ "dimensions": self.dimensions, "seed": self.below(1000) });
        model["time"] = json!({ "step": STEP, "method": self.method });
        let (section, lattice) = self.lattice(size);
        model[section] = json!([lattice]);
        model["body"] = self.odd_bodies().into();
        let mut springs = Vec::from_iter((0..self.below(3)).map(|number| self.odd_spring(number)));
        springs.extend((0..self.below(5).saturating_sub(2)).map(|number| self.element(number)));
        model["spring"] = springs.into();
        model["force"] = (0..self.below(3)).map(|_| self.force()).collect();
        if self.one_in(3) {
            model["gravity"] = self.vector(&[json!(-0.1), json!(0.03)]);
        }
        if self.one_in(3) {
            let ground = json!({ "acceleration": self.signal("m/s2") });
            model["ground"] = self.directed(ground);
        }
        if self.damps(4) {
            model["damping"] = json!({ "alpha": 0.05, "beta": 0.01 });
        }
        model["output"] =
            json!({ "start": start, "columns": self.chosen_columns(model.get("ground").is_some()) });
        model
    }
}
