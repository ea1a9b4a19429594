//! Every key of the model file. Both the validation and the JSON Schema are made from these tables.

use std::sync::LazyLock;

use bs_physics::{LAW_KEYS, LAW_NAMES, Method};

/// A section's keys, in groups that sections share.
pub(crate) type Keys = &'static [&'static [Key]];

pub(crate) struct Key {
    pub(crate) name: &'static str,
    pub(crate) kind: Kind,
    pub(crate) help: &'static str,
}

#[derive(Clone, Copy)]
pub(crate) enum Kind {
    /// A number or an expression.
    Number,
    /// A number or a flag, or lists of them: one for each axis, or for each body or spring.
    Numbers,
    Flag,
    Text,
    /// Text, or a whole number.
    Label,
    Labels,
    Choice(&'static [&'static str]),
    Signal,
    /// A signal, or one for each axis.
    Signals,
    Parameters,
    /// A table of names, each with numbers or expressions.
    Named,
    Section(Keys),
    FlagOrSection(Keys),
    NumberOrSection(Keys),
    Entries(Keys),
    /// Stands for the keys of all laws, which `each` puts in its place.
    KeysOfLaws,
}

use Kind::*;

const fn key(name: &'static str, kind: Kind, help: &'static str) -> Key {
    Key { name, kind, help }
}

pub(crate) const LENGTH_UNITS: &[&str] = &["m", "cm", "mm", "in", "ft"];
pub(crate) const ANGLE_LAWS: &[&str] = &["harmonic", "cosine"];
pub(crate) const CHAIN_ENDS: &[&str] = &["fixed", "free"];

/// The sections that make many bodies and the springs between them, in the order in which they are numbered.
pub(crate) const GENERATORS: [&str; 4] = ["chain", "grid", "lattice", "mesh"];

pub(crate) const TOP: Keys = &[&[
    key("$schema", Text, "Where an editor finds this schema"),
    key("title", Text, "The title of pictures"),
    key("dimensions", Number, "1 (the default), 2 or 3"),
    key("gravity", Numbers, "The acceleration of free fall, with its sign; in 2D and 3D, one entry an axis"),
    key("box", Numbers, "A periodic boundary: the periods along the axes, or a list of cell vectors"),
    key("seed", Number, "Picks the random numbers of baths, rand() and randn(); default 0"),
    key("length_unit", Choice(LENGTH_UNITS), "The unit to which records are converted; default m"),
    key("settle", Flag, "Start from static equilibrium, with u0 as the first guess"),
    key("body_table", Text, "A CSV file with one body a row"),
    key("spring_table", Text, "A CSV file with one spring a row"),
    key("parameters", Parameters, "Numbers and expressions for expressions; text for {name} in file names"),
    key("time", Section(&[TIME]), "How far to run, and how"),
    key("output", Section(&[OUTPUT]), "The rows and columns of the result"),
    key(
        "chain",
        Entries(&[CHAIN, BENDING, BODY, SHAKEN, SPRING, STATES, RAYLEIGH]),
        "Bodies in a row, joined by springs",
    ),
    key(
        "grid",
        Entries(&[GRID, BENDING, BODY, SHAKEN, SPRING, STATES, RAYLEIGH]),
        "Bodies in a sheet or a block, joined by springs",
    ),
    key(
        "lattice",
        Entries(&[LATTICE, NEAR, BENDING, BODY, SHAKEN, SPRING, STATES, RAYLEIGH]),
        "Bodies at the same places in each of many cells, joined by springs",
    ),
    key(
        "mesh",
        Entries(&[MESH, BODY, SHAKEN, SPRING, STATES, RAYLEIGH]),
        "A body for each vertex of an OBJ file, and a spring for each edge",
    ),
    key("body", Entries(&[NAME, REPEAT, BODY, SHAKEN, RAYLEIGH]), "A body, or a change to a generated one"),
    key(
        "spring",
        Entries(&[NAME, REPEAT, ENDS, ACROSS, AMONG, NEAR, SPRING, STATES, RAYLEIGH]),
        "A spring, or a change to a generated one",
    ),
    key(
        "angle",
        Entries(&[ANGLE, REPEAT, RAYLEIGH]),
        "A spring on the angle between three bodies, in 2D and 3D",
    ),
    key("obstacle", Entries(&[OBSTACLE]), "A plane or a sphere that pushes bodies out of itself"),
    key("force", Entries(&[FORCE, REPEAT]), "A force on one or more bodies"),
    key("ground", Section(&[GROUND]), "Shaking of the ground; motion is then relative to it"),
    key("damping", Section(&[DAMPING]), "Rayleigh or modal damping"),
]];

pub(crate) const BODY_TABLE: Keys = &[NAME, BODY, RAYLEIGH];
pub(crate) const SPRING_TABLE: Keys = &[NAME, ENDS, SPRING, RAYLEIGH];

const TIME: &[Key] = &[
    key("stop", Number, "The time at which the run ends; default the end of the longest record"),
    key("tail", Number, "In place of stop: how long the run goes on after the longest record"),
    key(
        "stop_when",
        Flag,
        "An expression in t and [columns]; the first row at which it is not 0 is the last",
    ),
    key("step", Number, "The time step, or \"auto\" (the default)"),
    key(
        "method",
        Choice(Method::NAMES),
        "The integration method; default verlet, or newmark with a joint or an inerter",
    ),
    key(
        "spectral_radius",
        Number,
        "From 0 to 1 (the default). Below 1, newmark damps what is too fast for its step",
    ),
];

const OUTPUT: &[Key] = &[
    key("every", NumberOrSection(&[EVERY]), "The time between rows: a whole number of steps"),
    key("start", Number, "The time at which rows and the summary begin"),
    key("columns", Labels, "Such as \"b1.u\", \"*.v\" or \"energy.total\"; default every displacement"),
    key("define", Parameters, "Columns of your own, by name: expressions in t, parameters and [columns]"),
];

const EVERY: &[Key] = &[key("per_decade", Number, "How many rows there are in each factor of ten in time")];

const NAME: &[Key] = &[key("name", Label, "Letters, digits, _ and inner spaces")];

const REPEAT: &[Key] = &[key("count", Number, "Repeats the entry, with {i} or {i+1} in its names")];

const RAYLEIGH: &[Key] = &[key("rayleigh", Numbers, "false leaves this out of [damping]")];

const BODY: &[Key] = &[
    key("mass", Numbers, "0 makes a joint; fixed and moved bodies need none"),
    key("u0", Numbers, "The initial displacement"),
    key("v0", Numbers, "The initial velocity"),
    key("friction", Numbers, "Gives the force -friction*v"),
    key("fixed", Numbers, "Holds the body at u0; in 2D and 3D it may have one entry an axis"),
    key("motion", Signals, "A prescribed displacement"),
    key("temperature", Numbers, "A Langevin bath that acts through the friction, with k_B = 1"),
    key("at", Numbers, "The rest place, in 2D and 3D"),
];

const SHAKEN: &[Key] =
    &[key("acceleration", Signals, "A prescribed acceleration from rest, in place of motion")];

const END: &str = "A body; or \"ground\", in 1D or with direction or shear. Opposite \"ground\", a name with * makes a spring for each match";
const ENDS: &[Key] = &[key("from", Label, END), key("to", Label, END)];

const ACROSS: &[Key] = &[key(
    "across",
    Named,
    "In 1D, in place of from and to: each body's weight in the stretch, as in { a = 1, b = -3 }",
)];

const STATES: &[Key] =
    &[key("states", Named, "For a tension: each state's name and its rate of change, as in { z = \"d\" }")];

const SPRING: &[Key] = &[
    key("law", Choice(LAW_NAMES), "How tension depends on the stretch d; default linear"),
    key("", KeysOfLaws, ""),
    key("c", Numbers, "A dashpot in parallel"),
    key("length", Numbers, "The unstretched length, in 2D and 3D; default the distance at rest"),
    key("break", Numbers, "The stretch past which the spring breaks, and carries nothing from then on"),
    key("inertance", Numbers, "An inerter in parallel: adds this times the acceleration of d"),
    key("direction", Numbers, "In 2D and 3D, makes d the relative displacement along this vector"),
    key(
        "shear",
        Numbers,
        "In 2D and 3D, true makes a bearing, which acts on the relative displacement in x and y",
    ),
];

const CHAIN: &[Key] = &[
    key("name", Label, "\"b\" gives the bodies b1, b2, ..."),
    key("count", Number, "The number of bodies"),
    key("left", Choice(CHAIN_ENDS), "Default fixed: a spring to the ground in 1D, a pinned body otherwise"),
    key("right", Choice(CHAIN_ENDS), "Default fixed: a spring to the ground in 1D, a pinned body otherwise"),
    key("periodic", Numbers, "Joins the last body to the first; with spacing, to its image one period on"),
    key("spacing", Numbers, "In 2D and 3D, the way from one body to the next: along x, or one entry an axis"),
];

const GRID: &[Key] = &[
    key("name", Label, "\"g\" gives the bodies g1_1, g2_1, ..."),
    key("count", Numbers, "[nx, ny] or [nx, ny, nz]"),
    key("spacing", Numbers, "The distance between neighbours: one number, or one for each count"),
    key("periodic", Numbers, "true, or one entry for each count: springs close it, and join images"),
    key(
        "diagonals",
        FlagOrSection(&[SPRING, STATES, RAYLEIGH]),
        "Both diagonals of each face: true, or their own keys",
    ),
];

const LATTICE: &[Key] = &[
    key(
        "name",
        Label,
        "\"n\" gives the bodies n1_1, n2_1, ..., with the place's number last if there are several",
    ),
    key("cell", Numbers, "The vectors from one cell to the next"),
    key("basis", Numbers, "The places in each cell, as lengths from its corner; default the corner"),
    key("count", Numbers, "The number of cells along each vector; default one"),
    key("periodic", Numbers, "true, or one entry for each count: springs close it, and join images"),
];

const AMONG: &[Key] = &[key(
    "among",
    Labels,
    "In place of from and to: the bodies that within joins; * matches any part of a name",
)];

const NEAR: &[Key] = &[
    key("within", Number, "A spring joins each two bodies that are so near at rest"),
    key("keep", Numbers, "The chance that each of those springs is kept, by the seed; default 1"),
];

const MESH: &[Key] = &[
    key("name", Label, "\"c\" gives the bodies c1, c2, ..., numbered as the file's vertices"),
    key("file", Text, "An OBJ file, relative to the model file; {name} stands for a parameter"),
];

const BENDING: &[Key] =
    &[key("bending", Numbers, "In 2D and 3D, the k of a harmonic angle at each inner body, along each line")];

const ANGLE: &[Key] = &[
    key("bodies", Labels, "Three bodies, of which the second is the corner"),
    key(
        "law",
        Choice(ANGLE_LAWS),
        "harmonic (the default): k/2 (theta - angle)^2; cosine: k (1 + cos theta)",
    ),
    key("k", Numbers, "The stiffness, as an energy"),
    key("angle", Numbers, "The angle at which it is at ease, in radians; default as at rest"),
];

const OBSTACLE: &[Key] = &[
    key("on", Labels, "A body, or a list of them; * matches any part of a name"),
    key("point", Numbers, "A point of the plane; default the origin"),
    key("normal", Numbers, "Points from the plane to the side on which bodies are free"),
    key("centre", Numbers, "The centre of the sphere; default the origin"),
    key("radius", Number, "The radius of the sphere"),
    key("k", Number, "It pushes with k*depth^exponent"),
    key("exponent", Number, "The power of the depth, at least 1; default 1"),
    key("c", Number, "A dashpot that acts during contact, and never pulls"),
];

const FORCE: &[Key] = &[
    key("on", Labels, "A body, or a list of them; * matches any part of a name"),
    key("value", Signal, "A number, an expression in t, or a record"),
    key("start", Number, "The time at which the force begins"),
    key("end", Number, "The time at which the force ends"),
    key("direction", Numbers, "In 2D and 3D, one entry an axis; its length does not matter"),
];

const GROUND: &[Key] = &[
    key(
        "acceleration",
        Signals,
        "A number or an expression in t, in the model's units, or a record; or one for each axis",
    ),
    key("direction", Numbers, "In 2D and 3D, one entry an axis; its length does not matter"),
];

const DAMPING: &[Key] = &[
    key("alpha", Number, "Adds alpha*mass to each friction"),
    key("beta", Number, "Adds beta*k to each dashpot"),
    key(
        "ratio",
        Numbers,
        "In place of alpha and beta: the damping ratio of two modes, or one each; 0.05 is 5%",
    ),
    key("modes", Numbers, "The two modes that get the ratio; default [1, 2]"),
    key("periods", Numbers, "The two periods that get the ratio, in place of modes"),
    key("modal", Numbers, "The damping ratio of every mode, or a list by mode whose last entry goes on"),
];

pub(crate) const RECORD: Keys = &[&[
    key("file", Text, "Relative to the model file; {name} stands for a parameter"),
    key("column", Label, "A heading, or a number from 1"),
    key("dt", Number, "The time between samples, where the file does not say"),
    key("unit", Text, "Such as g, m/s2 or cm, where the file does not say"),
    key("scale_to", Section(&[SCALE_TO]), "Scales the record to a peak, or to a spectral acceleration"),
    key("scale", Number, "Multiplies every sample, after any scale_to; default 1"),
]];

pub(crate) const INPUT: &str = "input";

pub(crate) const INPUT_KEYS: Keys = &[&[
    key(INPUT, Text, "The name by which a client sets it between steps; it is 0 at first"),
    key("scale", Number, "Multiplies the value that is set; default 1"),
]];

const SCALE_TO: &[Key] = &[
    key("peak", Number, "The size of the largest sample, in the model's units"),
    key("psa", Number, "The pseudo-acceleration at the period, in the model's units"),
    key("period", Number, "The period at which psa is taken"),
    key("damping", Number, "The damping ratio at which psa is taken; default 0.05"),
];

/// The keys of all laws, each once, with what it means to the laws that take it.
static OF_LAWS: LazyLock<Vec<Key>> = LazyLock::new(|| {
    let mut uses = Vec::from_iter(
        LAW_NAMES.iter().zip(LAW_KEYS).flat_map(|(law, keys)| keys.iter().map(move |key| (*law, key))),
    );
    uses.retain(|(_, key)| key.name != bs_physics::Key::LENGTH.name);
    let mut keys = Vec::new();
    while let Some(&(_, first)) = uses.first() {
        let same = Vec::from_iter(uses.extract_if(.., |(_, key)| key.name == first.name));
        let meanings = same.chunk_by(|(_, a), (_, b)| a.meaning == b.meaning).map(|alike| {
            let (laws, key) = (Vec::from_iter(alike.iter().map(|(law, _)| *law)), alike[0].1);
            let default = key.default.filter(|_| key.default_beside.is_empty());
            format!(
                "{}: {}{}",
                laws.join(", "),
                key.meaning,
                default.map_or(String::new(), |value| format!("; default {value}"))
            )
        });
        let kind =
            if first.rule.is_some() || first.name == bs_physics::Key::POINTS { Numbers } else { Number };
        keys.push(key(first.name, kind, Vec::from_iter(meanings).join(". ").leak()));
    }
    keys
});

pub(crate) fn each(keys: Keys) -> impl Iterator<Item = &'static Key> {
    let expand = |key: &'static Key| {
        if matches!(key.kind, KeysOfLaws) { &OF_LAWS[..] } else { std::slice::from_ref(key) }
    };
    keys.iter().copied().flatten().flat_map(expand)
}
