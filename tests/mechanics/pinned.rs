//! The bytes that each law, method and kernel gives, pinned by a hash.
//!
//! The other tests show that results are right, and these that they do not move. A change here is a change of
//! `NUMERICS_VERSION`. A failure prints the lines to put in `pinned.txt`.

use std::collections::HashMap;

use crate::common::Scratch;
use crate::words;

const LAWS: [(&str, &str); 24] = [
    ("linear", "k = 'K'"),
    ("gap", "k = 'K', gap = 0.02"),
    ("cubic", "law = 'polynomial', k = 'K', k3 = 3"),
    ("polynomial", "law = 'polynomial', k = 'K', k2 = 0.5, k3 = 3"),
    ("toda", "law = 'toda', k = 'K', b = 1.5"),
    ("morse", "law = 'morse', depth = 'K', b = 0.8"),
    ("hertz", "law = 'contact', k = 'K', gap = 0.01"),
    ("contact", "law = 'contact', k = 'K', gap = 0.01, exponent = 2.5"),
    ("flat-contact", "law = 'contact', k = 'K', exponent = 1"),
    ("cable", "law = 'cable', k = 'K', gap = 0.01"),
    ("bilinear", "law = 'bilinear', k = 'K', yield = 0.05, hardening = 0.1"),
    ("softening", "law = 'bilinear', k = 'K', yield = 0.05, hardening = -0.02"),
    ("expression", "law = 'expression', tension = 'K*d + sin(d)^3 + 0.01*cos(t)'"),
    ("damper", "law = 'expression', tension = 'K*d + 0.1*rate*abs(rate)'"),
    ("bouc-wen", "law = 'bouc-wen', k = 'K', yield = 0.05, hardening = 0.1"),
    ("sharp-bouc-wen", "law = 'bouc-wen', k = 'K', yield = 0.05, exponent = 3"),
    ("maxwell", "law = 'maxwell', k = 'K', viscosity = 2"),
    ("power-maxwell", "law = 'maxwell', k = 'K', viscosity = 2, exponent = 0.4"),
    ("peak-oriented", "law = 'peak-oriented', points = [[0.05, '0.05*K'], [0.2, 0.11], [1, 0.08]]"),
    ("curve", "law = 'curve', points = [[-0.1, '-0.1*K'], [0, 0], [0.1, 0.1], [0.2, 0.15]]"),
    ("states", "law = 'expression', tension = 'K*d + z', states = { z = 'rate - z' }"),
    ("fene", "law = 'fene', k = '0.1*K', max_length = 4"),
    ("potential", "law = 'expression', potential = 'K*d^2/2 + d^4 - cos(d)'"),
    ("breaking", "k = 'K', break = 0.25"),
];

/// A name, the model with `SPRING` for a law's keys, and the stiffness `K`.
type Shape = (&'static str, &'static str, &'static str);

/// Too few springs for any vector loop.
const SCALAR: Shape =
    ("scalar", "chain = [{ name = 'b', count = 3, mass = 'i', u0 = '0.2*sin(3*i)', SPRING }]", "2");
const BATCHES: Shape =
    ("batches", "chain = [{ name = 'b', count = 40, mass = 1, u0 = '0.2*randn()', SPRING }]", "(1 + rand())");
const TILES: Shape =
    ("tiles", "chain = [{ name = 'b', count = 5000, mass = 1, u0 = '0.2*sin(i*i)', SPRING }]", "2");
const UNEQUAL_TILES: Shape = (
    "unequal-tiles",
    "gravity = -0.01\nforce = [{ on = 'b77', value = 'sin(t)', end = 1.234 }]\n\
     chain = [{ name = 'b', count = 5000, mass = '1 + rand()', u0 = '0.2*rand()', SPRING }]",
    "(1 + rand())",
);
const SHEET: Shape = (
    "sheet",
    "dimensions = 2\n\
     grid = [{ name = 'b', count = [20, 6], spacing = 1, mass = 1, u0 = ['0.1*randn()', '0.1*randn()'], SPRING }]",
    "2",
);
const CLOTH: Shape = (
    "cloth",
    "dimensions = 3\ngravity = [0, 0, -0.1]\n\
     grid = [{ name = 'b', count = [18, 5], spacing = 1, diagonals = true, mass = 1, fixed = 'i == 1', \
     v0 = ['0.2*randn()', 0, '0.2*randn()'], SPRING }]",
    "2",
);

/// The 64-bit FNV-1a hash.
fn hash(text: &str) -> String {
    let mix = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    format!("{:016x}", text.bytes().fold(0xcbf2_9ce4_8422_2325, mix))
}

fn model((_, text, k): Shape, law: &str, more: &str) -> String {
    text.replace("SPRING", &format!("{}{more}", law.replace('K', k)))
}

/// Each case has a name, a model, and options for `run`. Its rows and its last state are hashed.
fn assert_pinned(cases: impl IntoIterator<Item = (String, String, String)>) {
    let pinned: HashMap<&str, &str> =
        include_str!("pinned.txt").lines().filter_map(|line| line.rsplit_once(' ')).collect();
    let (scratch, mut moved) = (Scratch::new(), Vec::new());
    for (name, model, options) in cases {
        let rows = scratch.run(&model, &words(&format!("--workers 1 --final last.csv {options}")));
        let got = hash(&(rows + &scratch.read("last.csv")));
        if pinned.get(name.as_str()) != Some(&got.as_str()) {
            moved.push(format!("{name} {got}"));
        }
    }
    assert!(moved.is_empty(), "these results have changed:\n{}\n", moved.join("\n"));
}

#[test]
fn every_law_in_every_kernel() {
    let cases = [SCALAR, BATCHES, TILES, UNEQUAL_TILES, SHEET, CLOTH].into_iter().flat_map(|shape| {
        LAWS.into_iter().flat_map(move |(law, keys)| {
            [("plain", ""), ("damped", ", c = 0.05, friction = 0.02")].map(|(damping, more)| {
                let options = "--step 0.02 --stop 6 --every 6 --columns energy.total";
                (format!("{} {law} {damping}", shape.0), model(shape, keys, more), options.into())
            })
        })
    });
    assert_pinned(cases);
}

#[test]
fn every_law_under_every_method() {
    let cases = ["verlet", "yoshida4", "rk4", "euler", "newmark"].into_iter().flat_map(|method| {
        let is_taken = move |(law, _): &(&str, _)| method != "yoshida4" || !law.ends_with("maxwell");
        LAWS.into_iter().filter(is_taken).map(move |(law, keys)| {
            let damping = if method == "yoshida4" { "" } else { ", c = 0.05, friction = 0.02" };
            let loads = "ground = { acceleration = '0.1*sin(2*t)' }\n\
                         force = [{ on = 'b3', value = 'cos(t)', start = 0.333, end = 2.001 }]\n\
                         body = [{ name = 'b9', motion = '0.1*sin(t)' }]\n";
            let options = format!(
                "--method {method} --step 0.02 --stop 6 --every 0.5 \
                 --columns b2.*,b2-b3.force,b2-b3.stretch,energy.*"
            );
            (format!("{method} {law}"), loads.to_owned() + &model(BATCHES, keys, damping), options)
        })
    });
    assert_pinned(cases);
}

/// The step is automatic here, so this pins each law's slopes too.
#[test]
fn every_law_with_its_automatic_step() {
    assert_pinned([SCALAR, SHEET].into_iter().flat_map(|shape| {
        LAWS.map(|(law, keys)| {
            let options = "--stop 20 --every 10 --columns energy.total";
            (format!("automatic {} {law}", shape.0), model(shape, keys, ""), options.into())
        })
    }));
}

#[test]
fn every_element() {
    let bearings = "dimensions = 3\nground.acceleration = ['sin(t)', 'cos(2*t)', 0]\n\
        chain = [{ name = 'b', count = 3, mass = 1, right = 'free', shear = true, law = 'bouc-wen', k = 9, yield = 1 }]\n\
        spring = [{ from = 'ground', to = 'b3', shear = true, law = 'bilinear', k = 4, yield = 0.2, c = 0.1 }, \
                  { from = 'b2', to = 'b3', direction = [1, 2, 2], k = 3 }]";
    let levers = "chain = [{ name = 'b', count = 4, mass = 1, k = 2, v0 = 'sin(i)' }]\n\
        body = [{ name = 'b4', acceleration = 'sin(3*t)' }]\n\
        spring = [{ name = 's', across = { b1 = 1, b2 = -0.3, b3 = 2 }, law = 'expression', tension = 'd + [b2.v]' }]";
    let joints = "chain = [{ name = 'b', count = 4, mass = [1, 0, 0, 1], k = 2, c = [0, 0, 0, 1, 0], v0 = 1 }]\n\
        spring = [{ from = 'b1', to = 'b4', inertance = 0.5 }]";
    let cases =
        [("bearings", bearings, "verlet"), ("levers", levers, "verlet"), ("joints", joints, "newmark")];
    assert_pinned(cases.map(|(name, model, method)| {
        (
            name.into(),
            model.into(),
            format!("--method {method} --step 0.02 --stop 6 --every 1 --columns *.force,energy.*"),
        )
    }));
}

#[test]
fn baths_and_random_numbers() {
    let model = "seed = 7\nparameters = { p = 'rand()' }\n\
                 chain = [{ name = 'b', count = 300, k = '1 + p*rand()', mass = '1 + rand()', v0 = 'randn()' }]\n\
                 body = [{ name = 'b1', friction = 1, temperature = 2 }, { name = 'b2*', u0 = 'rand()/10' }]\n\
                 spring = [{ from = 'b{i}', to = 'b{i+7}', count = 5, k = 'rand()' }]\n\
                 force = [{ on = 'b5', value = 'randn()*t' }]";
    let options = "--step 0.05 --stop 30 --every 3 --columns b1.heat,b150.u,energy.*";
    assert_pinned([("random".into(), model.into(), options.into())]);
}
