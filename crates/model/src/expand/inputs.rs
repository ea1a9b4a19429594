//! `{ input = "name" }`: the signals that a client sets.

use std::collections::HashMap;

use bs_diagnostic::{Diagnostic, Result};
use bs_physics::{Field, Rule, Signal};

use super::reader::Reader;
use crate::document::Node;
use crate::expression::Space;
use crate::model::Model;
use crate::schema::keys::INPUT;
use crate::words::{listed, quoted, suggest};

const MOST_INPUTS: usize = 100_000;

/// Each name with its index.
#[derive(Default)]
pub(super) struct InputNames(HashMap<String, usize>);

impl InputNames {
    fn index_of(&mut self, name: String, node: &Node) -> Result<usize> {
        // The text protocol parts its words at spaces.
        if name.is_empty() || name.contains(|letter: char| letter.is_whitespace() || letter.is_control()) {
            return Err(node
                .error(format!("{} cannot name an input", quoted(&name)), "give one word, as in \"push\""));
        }
        let next = self.0.len();
        let index = *self.0.entry(name).or_insert(next);
        if index == MOST_INPUTS {
            let cause = format!("the model passes the limit of {MOST_INPUTS} inputs");
            return Err(node.error(cause, "let several loads share one, each with its own scale"));
        }
        Ok(index)
    }

    pub(super) fn into_names(self) -> Vec<String> {
        let mut names = Vec::from_iter(self.0);
        names.sort_by_key(|&(_, index)| index);
        names.into_iter().map(|(name, _)| name).collect()
    }
}

impl Reader<'_> {
    /// One for each row. `node` is the table that names the input.
    pub(super) fn input_signals(&self, node: &Node, space: &Space) -> Result<Vec<Signal>> {
        let name = node.require(INPUT, "\"push\"")?;
        let scales = node.get("scale").map(|scale| self.scope.field(&scale, space, Rule::Any)).transpose()?;
        let scales = scales.unwrap_or(Field::same(1.0, space.len()));
        let mut known = self.inputs.borrow_mut();
        let signal = |(text, scale)| Ok(Signal::input(known.index_of(text, &name)?, scale));
        self.names(&name, space)?.into_iter().zip(scales.iter()).map(signal).collect()
    }
}

impl Model {
    /// A displacement that is set step by step has no acceleration for an inerter to feel.
    pub(crate) fn check_inerters_at_inputs(&self) -> Result<()> {
        let network = &self.network;
        let is_set = |body| {
            let mut axes = (0..network.dimensions).filter_map(|axis| network.held_at(body, axis));
            axes.any(|held| matches!(held.displacement, Signal::Input(_)))
        };
        let inerters = network.inerters();
        let Some(body) =
            inerters.iter().flat_map(|spring| network.element(spring).bodies()).find(|&it| is_set(it))
        else {
            return Ok(());
        };
        let cause =
            format!("an inerter reaches body {}, whose motion is an input", quoted(&self.names.body(body)));
        Err(Diagnostic::new(cause, "make the input its acceleration"))
    }
}

/// The index of the input that is to get `value`, among those of these `names`.
pub fn find_input(names: &[String], name: &str, value: f64) -> Result<usize> {
    let index = names.iter().position(|known| known == name).ok_or_else(|| {
        let cure = suggest(name, names, || match names {
            [] => format!("make a signal of it, as in value = {{ input = {} }}", quoted(name)),
            _ => format!("its inputs are {}", listed(names)),
        });
        Diagnostic::new(format!("the model has no input {}", quoted(name)), cure)
    })?;
    if !value.is_finite() {
        return Err(Diagnostic::new(
            format!("input {} cannot be {value}", quoted(name)),
            "give a finite number",
        ));
    }
    Ok(index)
}
