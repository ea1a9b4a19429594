//! A run's structs as a checkpoint's named arrays, and back.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;

use bs_diagnostic::{Diagnostic, Result};
use bs_model::Setup;
use bs_physics::{Array, Field, ModalDamping, Mode, Per, Setting, State, Statistics};

use super::contents::{Arrays, Contents, Group, Header, axis_names};
use super::file;
use crate::output::Mark;

/// Everything that a run needs to go on.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SavedRun {
    pub header: Header,
    /// How many steps the run has taken.
    pub steps: u64,
    pub state: State,
    /// One for each column.
    pub statistics: Vec<Statistics>,
    /// As the last step had them.
    pub inputs: Vec<Setting>,
    /// The value of each input for the next step.
    pub next_inputs: Vec<f64>,
    pub setup: Setup,
    /// How far the rows had got, if they went to a file.
    pub mark: Option<Mark>,
    /// The thinned rows of a plot, in arrays that the plot names. Empty if there are none.
    pub plot: BTreeMap<String, Vec<f64>>,
}

/// Each statistic is an array by column: its name, and how to get and set it. Counts are exact up to 2^53 steps.
type Statistic = (&'static str, fn(&Statistics) -> f64, fn(&mut Statistics, f64));
const STATISTICS: [Statistic; 8] = [
    ("peak", |column| column.peak, |column, value| column.peak = value),
    ("peak_step", |column| column.peak_step as f64, |column, value| column.peak_step = value as u64),
    ("last", |column| column.last, |column, value| column.last = value),
    ("sum_of_squares", |column| column.sum_of_squares, |column, value| column.sum_of_squares = value),
    ("count", |column| column.count as f64, |column, value| column.count = value as u64),
    ("min", |column| column.min, |column, value| column.min = value),
    ("max", |column| column.max, |column, value| column.max = value),
    ("sum", |column| column.sum, |column, value| column.sum = value),
];

/// Likewise by input. A model without inputs has none of these arrays.
type PartOfSetting = (&'static str, fn(&mut Setting) -> &mut f64);
const SETTING: [PartOfSetting; 6] = [
    ("value", |input| &mut input.value),
    ("since", |input| &mut input.since),
    ("rate", |input| &mut input.rate),
    ("arrival", |input| &mut input.arrival),
    ("velocity", |input| &mut input.velocity),
    ("displacement", |input| &mut input.displacement),
];
const NEXT_INPUTS: &str = "next";

impl SavedRun {
    pub fn write(&self, path: &Path) -> Result<()> {
        let mut arrays = setup_arrays(&self.setup);
        for (name, per, values) in self.state.named() {
            let group = match per {
                Per::Body => Group::Body,
                Per::Spring => Group::Spring,
            };
            arrays.insert((group, name.to_owned()), values.into());
        }
        for (name, get, _) in STATISTICS {
            arrays.insert((Group::Column, name.to_owned()), self.statistics.iter().map(get).collect());
        }
        if !self.inputs.is_empty() {
            for (name, part) in SETTING {
                let values = self.inputs.iter().copied().map(|mut input| *part(&mut input));
                arrays.insert((Group::Input, name.to_owned()), values.collect());
            }
            arrays.insert((Group::Input, NEXT_INPUTS.to_owned()), self.next_inputs.as_slice().into());
        }
        arrays.extend(self.plot.iter().map(|(name, values)| ((Group::Plot, name.clone()), values.into())));
        let out = self.mark.clone();
        file::write(path, Contents { header: self.header.clone(), steps: self.steps, out, arrays })
    }

    /// Opens any format.
    pub fn read(path: &Path, notes: &mut Vec<Diagnostic>) -> Result<SavedRun> {
        SavedRun::from_contents(file::read(path, notes)?).ok_or_else(|| file::damaged(path))
    }

    fn from_contents(Contents { header, steps, out: mark, mut arrays }: Contents) -> Option<SavedRun> {
        let setup = take_setup(&mut arrays)?;
        let statistics = take_statistics(&mut arrays, header.settings.columns.len())?;
        let next_inputs = take(&mut arrays, Group::Input, NEXT_INPUTS).unwrap_or_default();
        let inputs = take_inputs(&mut arrays, next_inputs.len())?;
        let mut state = Vec::new();
        let mut plot = BTreeMap::new();
        for ((group, name), values) in arrays {
            let values = values.into_owned();
            match group {
                Group::Body => state.push(Array { name, per: Per::Body, values }),
                Group::Spring => state.push(Array { name, per: Per::Spring, values }),
                Group::Plot => drop(plot.insert(name, values)),
                // What remains of these is a later release's, which this one does without.
                Group::Column | Group::Setup | Group::Input => {}
            }
        }
        let state = state.into_iter().collect();
        Some(SavedRun { header, steps, state, statistics, inputs, next_inputs, setup, mark, plot })
    }
}

fn take(arrays: &mut Arrays, group: Group, name: &str) -> Option<Vec<f64>> {
    arrays.remove(&(group, name.to_owned())).map(Cow::into_owned)
}

fn take_statistics(arrays: &mut Arrays, columns: usize) -> Option<Vec<Statistics>> {
    let mut statistics = vec![Statistics::default(); columns];
    for (name, _, set) in STATISTICS {
        let values = take(arrays, Group::Column, name).filter(|values| values.len() == columns)?;
        statistics.iter_mut().zip(values).for_each(|(column, value)| set(column, value));
    }
    Some(statistics)
}

fn take_inputs(arrays: &mut Arrays, count: usize) -> Option<Vec<Setting>> {
    let mut inputs = vec![Setting::default(); count];
    for (name, part) in SETTING {
        let values =
            Some(take(arrays, Group::Input, name).unwrap_or_default()).filter(|it| it.len() == count)?;
        inputs.iter_mut().zip(values).for_each(|(input, value)| *part(input) = value);
    }
    Some(inputs)
}

fn setup_arrays<'a>(setup: &Setup) -> Arrays<'a> {
    let vector = |name: &str, axes: &[Field]| {
        Vec::from_iter(axis_names(name).into_iter().zip(axes.iter().map(|axis| axis.iter().collect())))
    };
    let mut arrays: Vec<(String, Vec<f64>)> = vector("settled", setup.settled.as_deref().unwrap_or_default());
    arrays.extend(setup.rayleigh.map(|(alpha, beta)| ("rayleigh".into(), vec![alpha, beta])));
    if let Some(ModalDamping { unknowns, entries }) = &setup.modal_damping {
        let rows = unknowns.iter().flat_map(|&(body, axis)| [body as f64, axis as f64]);
        arrays.extend([("modal.unknowns".into(), rows.collect()), ("modal.matrix".into(), entries.clone())]);
    }
    for (number, mode) in &setup.modes {
        arrays.extend(vector(&format!("mode{number}.weights"), &mode.weights));
        arrays.push((format!("mode{number}.omega_squared"), vec![mode.omega_squared]));
        arrays.push((format!("mode{number}.centre"), vec![mode.centre]));
    }
    arrays.into_iter().map(|(name, values)| ((Group::Setup, name), values.into())).collect()
}

fn take_setup(arrays: &mut Arrays) -> Option<Setup> {
    let mode_number = |name: &str| name.strip_prefix("mode")?.strip_suffix(".centre")?.parse().ok();
    let numbers: Vec<usize> = arrays.keys().filter_map(|(_, name)| mode_number(name)).collect();
    let mut take = |name: &str| take(arrays, Group::Setup, name);
    let mut setup = Setup::default();
    if let Some(factors) = take("rayleigh") {
        setup.rayleigh = Some(<[f64; 2]>::try_from(factors).ok()?.into());
    }
    if let Some(rows) = take("modal.unknowns") {
        let unknowns = rows.chunks_exact(2).map(|row| (row[0] as usize, row[1] as usize)).collect();
        setup.modal_damping = Some(ModalDamping { unknowns, entries: take("modal.matrix")? });
    }
    setup.settled = take_vector(&mut take, "settled");
    for number in numbers {
        let mode = Mode {
            omega_squared: *take(&format!("mode{number}.omega_squared"))?.first()?,
            weights: take_vector(&mut take, &format!("mode{number}.weights"))?,
            centre: *take(&format!("mode{number}.centre"))?.first()?,
        };
        setup.modes.insert(number, mode);
    }
    Some(setup)
}

fn take_vector(mut take: impl FnMut(&str) -> Option<Vec<f64>>, name: &str) -> Option<Vec<Field>> {
    // `Field::from` would merge 0 with -0.
    let axes = Vec::from_iter(axis_names(name).iter().map_while(|axis| take(axis)).map(Field::Each));
    (!axes.is_empty()).then_some(axes)
}
