//! Reading the body and spring keys of one entry, for all of its rows at once.

use std::cell::{OnceCell, RefCell};
use std::sync::Arc;

use bs_diagnostic::{Diagnostic, Result};
use bs_physics::{Field, LAW_NAMES, Op, Program, Rule, Signal, Tables};
use serde_json::Value;

use super::inputs::InputNames;
use super::record_scale::record_scales;
use super::slots::{Content, MOTION, POTENTIAL, Slot, UNSET, Values};
use crate::document::Node;
use crate::expression::{Expression, RandomStream, Space};
use crate::schema::keys::INPUT;
use crate::scope::{IN_SIGNAL, Scope, braces, check, in_braces};
use crate::source::Source;
use crate::words::quoted;

pub(super) struct Reader<'a> {
    pub(super) source: &'a Source,
    pub(super) scope: &'a Scope,
    pub(super) dimensions: usize,
    pub(super) signals: Vec<Signal>,
    /// Its curves are made last, from `points`.
    pub(super) tables: Tables,
    /// For each system, the names of the bodies that it reads.
    pub(super) sensed: Vec<Vec<String>>,
    pub(super) points: Vec<Vec<[f64; 2]>>,
    pub(super) inputs: RefCell<InputNames>,
    /// The note on the first signal that seems to be meant as noise.
    pub(super) frozen_noise: OnceCell<Diagnostic>,
}

pub(super) fn needs_dimensions(key: &str) -> Diagnostic {
    let cure = format!("set dimensions = 2 or 3 at the top of the model, or remove {key}");
    Diagnostic::new(format!("{key} has no meaning in one dimension"), cure)
}

impl<'a> Reader<'a> {
    pub(super) fn new(source: &'a Source, scope: &'a Scope, dimensions: usize) -> Self {
        Reader {
            source,
            scope,
            dimensions,
            signals: Vec::new(),
            tables: Tables::default(),
            sensed: Vec::new(),
            points: Vec::new(),
            inputs: RefCell::default(),
            frozen_noise: OnceCell::new(),
        }
    }

    pub(super) fn values(&mut self, entry: &Node, slots: &[Slot], space: &Space) -> Result<Values> {
        let acceleration = entry.get("acceleration");
        if let Some(node) = acceleration.as_ref().filter(|_| entry.get(MOTION.key).is_some()) {
            return Err(node.error(
                "a body cannot have both acceleration and motion",
                "keep one: each prescribes the whole motion",
            ));
        }
        if let Some(states) = entry.get("states").filter(|_| entry.get("tension").is_none()) {
            return Err(states.error(
                "states stand without a tension",
                "give law = \"expression\", and its tension in the same entry",
            ));
        }
        let node_of = |slot: Slot| {
            entry.get(slot.key).or_else(|| acceleration.clone().filter(|_| slot.key == MOTION.key))
        };
        let mut read = |&slot: &Slot| match node_of(slot) {
            None => Ok((slot, Field::same(UNSET, space.len()))),
            Some(node) if self.is_spatial_in_1d(slot) => Err(needs_dimensions(slot.key).at(node.place())),
            Some(node) => Ok((slot, self.field(entry, &self.component(node, slot, space)?, slot, space)?)),
        };
        let mut values = Vec::with_capacity(slots.len());
        for slot in slots {
            values.push(read(slot)?);
        }
        let mut values = Values(values);
        values.adopt_potentials().map_err(|(_, error)| error.at(entry.place_of(POTENTIAL.key)))?;
        Ok(values)
    }

    pub(super) fn is_spatial_in_1d(&self, slot: Slot) -> bool {
        self.dimensions == 1 && matches!(slot.key, "at" | "length" | "direction" | "shear")
    }

    fn component<'n>(&self, node: Node<'n>, slot: Slot, space: &Space) -> Result<Node<'n>> {
        let Some(axis) = slot.axis.filter(|_| self.dimensions > 1) else { return Ok(node) };
        let listed = node.value.as_array().map(Vec::len);
        let for_all_axes = listed.is_none_or(|len| len != self.dimensions && space.takes_list_of(len));
        if slot.content == Content::Number(Rule::Flag) && for_all_axes {
            return Ok(node);
        }
        self.on_axis(&node, axis)
    }

    pub(super) fn on_axis<'n>(&self, node: &Node<'n>, axis: usize) -> Result<Node<'n>> {
        let whole = node.value.as_array().is_some_and(|items| items.len() == self.dimensions);
        node.item(axis).filter(|_| whole).ok_or_else(|| {
            let cure = format!("give one entry an axis: [{}]", ["x", "y", "z"][..self.dimensions].join(", "));
            node.mismatch(&format!("a list of {} in {0} dimensions", self.dimensions), cure)
        })
    }

    /// One number in 1D, and otherwise one for each axis.
    pub(super) fn vector(&self, node: &Node) -> Result<[f64; 3]> {
        let mut vector = [0.0; 3];
        for (axis, component) in vector.iter_mut().enumerate().take(self.dimensions) {
            let node = if self.dimensions == 1 { node.clone() } else { self.on_axis(node, axis)? };
            *component = self.scope.number(&node)?;
        }
        Ok(vector)
    }

    fn field(&mut self, entry: &Node, node: &Node, slot: Slot, space: &Space) -> Result<Field> {
        match slot.content {
            Content::Number(rule) => self.scope.field(node, space, rule),
            Content::Law => Ok(Field::same(node.choice(LAW_NAMES)? as f64, space.len())),
            Content::Signal if node.value == "free" => Ok(Field::same(UNSET, space.len())),
            Content::Signal => {
                let mut signals = self.signal_rows(node, space)?;
                if entry.get(slot.key).is_none() {
                    signals = signals.into_iter().map(Signal::integrated).collect();
                }
                Ok(self.keep_signals(signals, space))
            }
            Content::Expression if slot == POTENTIAL => self.read_potential(node, space),
            Content::Expression => self.read_tension(node, entry.get("states"), space),
            Content::Points => self.read_points(node, space),
        }
    }

    /// One signal for each row, or a single one for them all.
    pub(super) fn signal_rows(&self, node: &Node, space: &Space) -> Result<Vec<Signal>> {
        let each = |field: Field| match field {
            Field::Same { value, .. } => vec![value].into_iter(),
            Field::Each(values) => values.into_iter(),
        };
        match node.value {
            Value::String(text) => self
                .expression_signals(node.key(), text, space, self.scope.random_stream(node))
                .map_err(|error| error.at(node.place())),
            Value::Object(keys) if keys.contains_key(INPUT) => self.input_signals(node, space),
            Value::Object(_) => {
                let record = self.source.record(node)?;
                let scales = each(record_scales(node, record, self.scope, space)?);
                Ok(scales.map(|scale| Signal::Record { record: Arc::clone(record), scale }).collect())
            }
            Value::Array(_) if !space.takes_lists() => Err(node.mismatch(
                "one signal",
                "give a number, an expression in t or { file = ... }, or from Python {\"values\": array, \"dt\": ...}; \
                 a force takes its axis from direction",
            )),
            _ => Ok(each(self.scope.field(node, space, Rule::Any)?).map(Signal::Constant).collect()),
        }
    }

    pub(super) fn expression_signals(
        &self,
        key: &str,
        text: &str,
        space: &Space,
        random: RandomStream,
    ) -> Result<Vec<Signal>> {
        let expression = self.scope.compile(key, text, space, IN_SIGNAL)?;
        if expression.resembles_noise() {
            self.frozen_noise.get_or_init(|| {
                Diagnostic::note(
                    format!(
                        "each random number in {key} = {} is drawn once, so it is a constant and no noise",
                        quoted(text)
                    ),
                    "for noise, use a bath (temperature) or a record",
                )
            });
        }
        let signal = |program: Program| match program.ops() {
            [Op::Constant(value)] => check(Rule::Any, key, *value).map(Signal::Constant),
            _ => Ok(Signal::Expression(program)),
        };
        programs(&expression, space, random).map(signal).collect()
    }

    pub(super) fn keep_signals(&mut self, signals: Vec<Signal>, space: &Space) -> Field {
        let first = self.signals.len();
        self.signals.extend(signals);
        match self.signals.len() - first {
            1 => Field::same(first as f64, space.len()),
            _ => (first..self.signals.len()).map(|index| index as f64).collect(),
        }
    }

    /// A name in each row, with every `{expression}` replaced by its value.
    pub(super) fn names(&self, node: &Node, space: &Space) -> Result<Vec<String>> {
        self.filled_in(&node.label()?, node, space)
    }

    /// The same for a `template` that stands at `node`.
    pub(super) fn filled_in(&self, template: &str, node: &Node, space: &Space) -> Result<Vec<String>> {
        self.fill_in(template, node.key(), space, self.scope.random_stream(node))
            .map_err(|error| error.at(node.place()))
    }

    pub(super) fn fill_in(
        &self,
        template: &str,
        key: &str,
        space: &Space,
        random: RandomStream,
    ) -> Result<Vec<String>> {
        let mut names = vec![String::new(); space.len()];
        if template.len() > 1024 {
            return Err(Diagnostic::new(
                format!("{} is too long for a name", quoted(template)),
                "shorten it",
            ));
        }
        for (plain, inside) in braces(template) {
            names.iter_mut().for_each(|name| name.push_str(plain));
            let Some(inside) = inside else { continue };
            let expression = self.scope.compile(key, inside, space, &[])?;
            for (name, value) in names.iter_mut().zip(expression.field(space, random).iter()) {
                name.push_str(&in_braces(value, inside, template)?);
            }
        }
        Ok(names)
    }
}

pub(super) fn programs<'a>(
    expression: &'a Expression,
    space: &'a Space,
    random: RandomStream,
) -> impl Iterator<Item = Program> + 'a {
    let distinct = if expression.varies() { space.len() } else { space.len().min(1) };
    (0..distinct).map(move |row| expression.program(space, row, random))
}
