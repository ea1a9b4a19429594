//! Format 1, which was the first release's structs in the postcard encoding, and its migration.
//!
//! The encoding has no names, so the order and the types of these fields are the format. Never change them.

use bs_diagnostic::number_text;
use serde::Deserialize;

use super::contents::{Arrays, Contents, Group, Header, Settings, Spacing, axis_names};
use crate::output::Mark;

#[derive(Deserialize)]
struct Checkpoint<'a> {
    fingerprint: Vec<(String, [u8; 32])>,
    stop: Option<f64>,
    patterns: Option<Vec<String>>,
    schedule: Option<Schedule>,
    /// The length and the hash of `--out`.
    mark: Option<(u64, [u8; 32])>,
    history: Option<History>,
    #[serde(borrow)]
    settled: Option<Vec<Field<'a>>>,
    rayleigh: Option<[f64; 2]>,
    modes: Vec<(u64, Mode<'a>)>,
    steps: u64,
    state: [Vec<f64>; 14],
    statistics: Vec<Statistics>,
}

const METHODS: [&str; 4] = ["verlet", "yoshida4", "rk4", "euler"];
/// The arrays of the state, in order. Those of the springs come after those of the bodies.
const BODY_ARRAYS: [&str; 12] =
    ["u.x", "u.y", "u.z", "v.x", "v.y", "v.z", "f.x", "f.y", "f.z", "heat", "input", "friction_loss"];
const SPRING_ARRAYS: [&str; 2] = ["bilinear.plastic", "spring_loss"];

#[derive(Deserialize)]
struct Schedule {
    /// An index into `METHODS`.
    method: u32,
    step: f64,
    every: u64,
    start: u64,
    seed: u64,
    columns: Vec<String>,
}

#[derive(Deserialize)]
struct History {
    _track_names: Vec<String>,
    track_of_column: Vec<u32>,
    rows: u64,
    rows_per_bin: u64,
    bins: Vec<Bin>,
    opening: Vec<Bin>,
}

#[derive(Deserialize)]
struct Bin {
    times: [f64; 2],
    extremes: Vec<[f64; 2]>,
}

#[derive(Deserialize)]
enum Field<'a> {
    Same {
        value: f64,
        len: usize,
    },
    /// Chunks of little-endian doubles.
    Each(#[serde(borrow)] Vec<&'a [u8]>),
}

#[derive(Deserialize)]
struct Mode<'a> {
    omega_squared: f64,
    #[serde(borrow)]
    weights: Vec<Field<'a>>,
    centre: f64,
}

#[derive(Deserialize)]
struct Statistics {
    peak: f64,
    peak_step: u64,
    last: f64,
    sum_of_squares: f64,
    count: u64,
}

/// None if the body is damaged.
pub(super) fn migrate(body: &[u8]) -> Option<Contents<'static>> {
    let old: Checkpoint = postcard::from_bytes(body).ok()?;
    let mut arrays = Arrays::new();
    let mut add = |group, name: &str, values: Vec<f64>| {
        arrays.insert((group, name.to_owned()), values.into());
    };

    let bodies = old.state[0].len();
    let weights = old.modes.iter().map(|(number, mode)| (format!("mode{number}.weights"), &mode.weights));
    for (vector, axes) in old.settled.iter().map(|axes| ("settled".to_owned(), axes)).chain(weights) {
        for (name, field) in axis_names(&vector).iter().zip(axes) {
            add(Group::Setup, name, field.values(bodies)?);
        }
    }
    for (number, mode) in &old.modes {
        add(Group::Setup, &format!("mode{number}.omega_squared"), vec![mode.omega_squared]);
        add(Group::Setup, &format!("mode{number}.centre"), vec![mode.centre]);
    }
    if let Some(factors) = old.rayleigh {
        add(Group::Setup, "rayleigh", factors.into());
    }

    let names = BODY_ARRAYS.map(|name| (Group::Body, name)).into_iter();
    let names = names.chain(SPRING_ARRAYS.map(|name| (Group::Spring, name)));
    for ((group, name), values) in names.zip(old.state).filter(|(_, values)| !values.is_empty()) {
        add(group, name, values);
    }

    let by_column = |read: fn(&Statistics) -> f64| old.statistics.iter().map(read).collect();
    add(Group::Column, "peak", by_column(|column| column.peak));
    add(Group::Column, "peak_step", by_column(|column| column.peak_step as f64));
    add(Group::Column, "last", by_column(|column| column.last));
    add(Group::Column, "sum_of_squares", by_column(|column| column.sum_of_squares));
    add(Group::Column, "count", by_column(|column| column.count as f64));
    for unknown in ["min", "max", "sum"] {
        add(Group::Column, unknown, by_column(|_| f64::NAN));
    }

    if let Some(history) = old.history {
        let times = |bins: &[Bin]| bins.iter().flat_map(|bin| bin.times).collect();
        let extremes = |bins: &[Bin]| bins.iter().flat_map(|bin| bin.extremes.concat()).collect();
        add(Group::Plot, "track_of_column", history.track_of_column.into_iter().map(f64::from).collect());
        add(Group::Plot, "rows", vec![history.rows as f64]);
        add(Group::Plot, "rows_per_bin", vec![history.rows_per_bin as f64]);
        add(Group::Plot, "bin_times", times(&history.bins));
        add(Group::Plot, "bin_extremes", extremes(&history.bins));
        add(Group::Plot, "opening_times", times(&history.opening));
        add(Group::Plot, "opening_extremes", extremes(&history.opening));
    }

    let Schedule { method, step, every, start, seed, columns } = old.schedule?;
    let method = METHODS.get(method as usize)?.to_string();
    let header = Header {
        fingerprint: old.fingerprint.into_iter().map(|(part, hash)| (part, hex::encode(hash))).collect(),
        files_by_name: true,
        stop: old.stop.map(number_text),
        patterns: old.patterns,
        settings: Settings { method, step, every: Spacing::Steps(every), start, seed, columns },
        out_ends_at: None,
        frames: None,
    };
    let out = old.mark.map(|(length, hash)| Mark { length, hash });
    Some(Contents { header, steps: old.steps, out, arrays })
}

impl Field<'_> {
    /// The length is checked first, so that a damaged one allocates nothing.
    fn values(&self, bodies: usize) -> Option<Vec<f64>> {
        match self {
            Field::Same { value, len } => (*len == bodies).then(|| vec![*value; bodies]),
            Field::Each(chunks) => {
                let numbers = chunks.iter().flat_map(|chunk| chunk.as_chunks().0);
                Some(numbers.map(|&bytes| f64::from_le_bytes(bytes)).collect())
            }
        }
    }
}
