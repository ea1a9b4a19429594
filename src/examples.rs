//! The built-in models. They are embedded here because this package holds their files.

macro_rules! embed {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!(concat!("../examples/", $name, ".toml")))),*] };
}

pub(crate) const ALL: &[bs_client::cli::Example] = embed![
    "three-bodies",
    "coupled-oscillators",
    "building",
    "isolated-building",
    "two-components",
    "ida",
    "tuned-mass",
    "quarter-car",
    "half-car",
    "gear-train",
    "train",
    "fput",
    "toda-soliton",
    "newtons-cradle",
    "breather",
    "band-gap",
    "honeycomb",
    "heat-conduction",
    "crack",
    "stick-slip",
    "rope",
    "cloth",
    "membrane",
    "drape",
    "polymer"
];
