//! What SYSTEM, TIMESTEP, INIT and SET have said so far, in a session whose client takes the steps.

use std::collections::BTreeMap;

use bs_diagnostic::{Diagnostic, Result};
use bs_model::{Columns, Model, Need, Overrides, Source, find_input};
use bs_physics::{Field, Method};
use bs_protocol::{Chain, MOST_WORKERS_IN_A_RUN, WorkerCount};
use serde_json::{Value, json};

use super::footprint::Footprint;
use super::job::{Job, build};

/// What a byte of JSON may become, in a list of short numbers.
const PARSED_BYTES: u64 = 40;

#[derive(Default)]
pub(super) struct Script {
    pub(super) step: Option<f64>,
    system: Option<System>,
    /// An INIT that came before any SYSTEM, as the original allows.
    early_init: Option<Vec<f64>>,
    /// By index, what SET has said before the first TIME.
    pub(super) early_inputs: BTreeMap<usize, f64>,
    /// A chain needs an INIT first, and so does a run that has failed.
    pub(super) needs_init: bool,
}

struct System {
    model: Model,
    footprint: Footprint,
    method: Method,
    columns: Columns,
    /// The model's own displacements, which an INIT with numbers replaces.
    u0: Vec<Field>,
    /// Set for a chain in the original's form.
    chain: Option<Chain>,
}

impl Script {
    pub(super) fn set_chain(&mut self, chain: Chain) -> Result<()> {
        if chain.masses.len() > MOST_WORKERS_IN_A_RUN {
            let cause =
                format!("such a chain has a worker for each body, and the limit is {MOST_WORKERS_IN_A_RUN}");
            return Err(Diagnostic::new(cause, "send a larger one as JSON"));
        }
        // A spring of no stiffness adds nothing, and still lets each worker hear of its neighbour.
        let k: Vec<f64> = chain.springs.iter().map(|k| k.unwrap_or(0.0)).collect();
        let document = json!({
            "time": { "method": "euler" },
            "chain": [{ "name": "b", "count": chain.masses.len(), "mass": chain.masses, "k": k, "friction": Chain::FRICTION }],
        });
        self.set_system(&document.to_string(), Some(chain))
    }

    pub(super) fn set_system(&mut self, text: &str, chain: Option<Chain>) -> Result<()> {
        let _parsing = Footprint::default().briefly(PARSED_BYTES * text.len() as u64)?;
        let overrides = Overrides { columns: default_columns(text), ..Overrides::default() };
        let (mut model, columns, footprint) = build(&Source::from_json(text)?, &overrides, None)?;
        if columns.layout.has_stop() {
            let cause = "stop_when cannot end a session whose client takes the steps";
            return Err(Diagnostic::new(cause, "put it under output.define, and watch that column"));
        }
        let method = model.method(&overrides)?;
        model.check_time()?;
        self.step = model.stated_step().or(self.step);
        self.needs_init = chain.is_some();
        self.early_inputs.clear();
        self.system = Some(System { u0: model.initial.u.clone(), model, footprint, method, columns, chain });
        if let Some(displacements) = self.early_init.take() {
            // One that does not fit is asked for again, at the first TIME.
            self.needs_init = self.init(displacements).is_err();
        }
        Ok(())
    }

    /// With no numbers, a model in JSON starts again from its own `u0`.
    pub(super) fn init(&mut self, displacements: Vec<f64>) -> Result<()> {
        let Some(System { model, u0, chain, .. }) = &mut self.system else {
            self.early_init = Some(displacements);
            return Ok(());
        };
        let axes = model.network.dimensions;
        let needed = axes * model.network.body_count();
        let given = displacements.len();
        let along = |axis| displacements.iter().copied().skip(axis).step_by(axes).collect();
        model.initial.u = match given {
            0 if chain.is_none() => u0.clone(),
            _ if given == needed => (0..axes).map(along).collect(),
            _ => {
                return Err(Diagnostic::new(
                    format!("INIT needs {needed} displacements, and has {given}"),
                    "",
                ));
            }
        };
        self.needs_init = false;
        Ok(())
    }

    pub(super) fn set_input(&mut self, name: &str, value: f64) -> Result<()> {
        let system = self.system.as_ref().ok_or_else(|| Diagnostic::new("send SYSTEM before SET", ""))?;
        self.early_inputs.insert(find_input(&system.model.inputs, name, value)?, value);
        Ok(())
    }

    /// Refuses a step that is unstable for the model, if there is one yet.
    pub(super) fn check_step(&mut self, step: f64) -> Result<()> {
        self.system.as_mut().map_or(Ok(()), |system| system.model.use_step(system.method, step))
    }

    pub(super) fn chain(&self) -> Option<Chain> {
        self.system.as_ref()?.chain.clone()
    }

    pub(super) fn job(&self) -> Result<(Job, WorkerCount)> {
        let missing = |keyword: &str| Diagnostic::new(format!("send {keyword} before TIME"), "");
        let system = self.system.as_ref().ok_or_else(|| missing("SYSTEM"))?;
        let step = self.step.ok_or_else(|| missing("TIMESTEP"))?;
        if self.needs_init {
            return Err(missing("INIT"));
        }
        // The system's claim has room for a run, but not for this second copy of the model and its columns.
        let Need { server, workers } = system.footprint.need;
        let copy = Need { server: server / 3 + 100 * system.columns.names.len() as u64, workers };
        let footprint = Footprint::default().and(copy)?;
        let mut model = system.model.clone();
        model.use_step(system.method, step)?;
        let workers = if system.chain.is_some() { WorkerCount::PerBody } else { WorkerCount::PerBodyIfFew };
        Ok((Job::new(model, footprint, system.method, step, system.columns.clone())?, workers))
    }
}

/// Every displacement and every defined column, unless the model in `text` names its own.
fn default_columns(text: &str) -> Option<Vec<String>> {
    let json: Value = serde_json::from_str(text).unwrap_or_default();
    let defined =
        json.pointer("/output/define").and_then(Value::as_object).into_iter().flat_map(|table| table.keys());
    json.pointer("/output/columns")
        .is_none()
        .then(|| ["*.u*".to_owned()].into_iter().chain(defined.cloned()).collect())
}
