//! The key `tension`, with its `states` and the columns that it reads in square brackets.

use bs_diagnostic::{Diagnostic, Result};
use bs_physics::{Field, Program, Sensor, System, Tables};
use serde_json::Value;

use super::reader::{Reader, programs};
use crate::document::Node;
use crate::expression::{RandomStream, Space, is_word};
use crate::scope::IN_TENSION;
use crate::words::{listed, quoted};

/// How far back an equal tension is looked for, so that a table's springs share a few programs.
const RECENT_PROGRAMS: usize = 16;

/// Expressions give them a meaning, or a spring has a column of that name.
const TAKEN_NAMES: [&str; 15] = [
    "t", "d", "rate", "i", "j", "l", "n", "pi", "true", "false", "force", "stretch", "energy", "flux",
    "broken",
];

/// A tension or a state's rate of change, as it is written.
pub(super) struct Written<'a> {
    key: &'a str,
    text: String,
    random: RandomStream,
    /// None in a table, whose reader adds the place.
    node: Option<Node<'a>>,
}

impl<'a> Written<'a> {
    pub(super) fn in_cell(text: &str, random: RandomStream) -> Self {
        Written { key: "tension", text: text.into(), random, node: None }
    }

    fn placed(&self, error: Diagnostic) -> Diagnostic {
        error.at(self.node.as_ref().map(Node::place))
    }

    /// Each pair of square brackets, with what it holds.
    fn brackets(&self) -> impl Iterator<Item = &str> {
        self.text
            .match_indices('[')
            .filter_map(|(start, _)| Some(&self.text[start..=start + self.text[start..].find(']')?]))
    }
}

pub(super) fn expression_text(node: &Node) -> Result<String> {
    match node.value {
        Value::Number(value) => Ok(value.to_string()),
        _ => node.text().map(String::from),
    }
}

impl Reader<'_> {
    pub(super) fn read_tension(&mut self, node: &Node, states: Option<Node>, space: &Space) -> Result<Field> {
        let names = states.as_ref().map(Node::table).transpose()?.into_iter().flat_map(|table| table.keys());
        let nodes = names.filter_map(|name| Some((name.as_str(), states.as_ref()?.get(name)?)));
        let mut all = Vec::new();
        for (key, node) in [("tension", node.clone())].into_iter().chain(nodes) {
            let text = expression_text(&node)?;
            all.push(Written { key, text, random: self.scope.random_stream(&node), node: Some(node) });
        }
        self.keep_tension(&all[0], &all[1..], space)
    }

    /// The value that stands for the tension in each row.
    pub(super) fn keep_tension(
        &mut self,
        tension: &Written,
        states: &[Written],
        space: &Space,
    ) -> Result<Field> {
        let values = if states.is_empty() && tension.brackets().next().is_none() {
            let expression = self.scope.compile(tension.key, &tension.text, space, IN_TENSION);
            let expression = expression.map_err(|error| tension.placed(error))?;
            programs(&expression, space, tension.random)
                .map(|program| self.keep_program(program, None))
                .collect()
        } else {
            self.keep_systems(tension, states, space)?
        };
        Ok(match values {
            Field::Same { value, .. } => Field::same(value, space.len()),
            each => each,
        })
    }

    /// `program` may be the slope of a `potential`.
    pub(super) fn keep_program(&mut self, program: Program, potential: Option<Program>) -> f64 {
        let tables = &mut self.tables;
        let count = tables.programs.len();
        let is_equal = |&known: &usize| {
            tables.programs[known] == program && tables.potential(known) == potential.as_ref()
        };
        if let Some(known) = (0..count).rev().take(RECENT_PROGRAMS).find(is_equal) {
            return known as f64;
        }
        tables.programs.push(program);
        if potential.is_some() {
            tables.potentials.resize(count, None);
            tables.potentials.push(potential);
        }
        count as f64
    }

    /// One for each row, or a single one for them all.
    fn keep_systems(&mut self, tension: &Written, states: &[Written], space: &Space) -> Result<Field> {
        let (all, mut variables) = (|| [tension].into_iter().chain(states), IN_TENSION.to_vec());
        for (number, state) in states.iter().enumerate() {
            self.check_state(state.key, number).map_err(|error| state.placed(error))?;
            variables.push((state.key, System::FIRST_STATE + number as u8));
        }
        let (mut sensors, mut bodies) = (Vec::new(), Vec::new());
        for written in all() {
            for bracket in written.brackets() {
                if variables.iter().all(|(known, _)| *known != bracket) {
                    let (sensor, body) =
                        self.sensor(bracket, sensors.len()).map_err(|error| written.placed(error))?;
                    let rows = if body.contains('{') { space } else { &Space::Single };
                    let names = self.fill_in(body, written.key, rows, written.random);
                    bodies.push(names.map_err(|error| written.placed(error))?);
                    variables.push((bracket, System::FIRST_SENSOR + sensors.len() as u8));
                    sensors.push(sensor);
                }
            }
        }
        let compile = |written: &Written| {
            let expression = self.scope.compile(written.key, &written.text, space, &variables);
            Ok(Vec::from_iter(programs(
                &expression.map_err(|error| written.placed(error))?,
                space,
                written.random,
            )))
        };
        let compiled: Vec<Vec<Program>> = all().map(compile).collect::<Result<_>>()?;
        let rows = compiled
            .iter()
            .map(Vec::len)
            .chain(bodies.iter().map(Vec::len))
            .max()
            .unwrap_or(0)
            .min(space.len());
        let keep = |row: usize| {
            let program = |programs: &Vec<Program>| programs[row % programs.len()].clone();
            let rates =
                states.iter().zip(&compiled[1..]).map(|(state, rates)| (state.key.into(), program(rates)));
            let system =
                System { tension: program(&compiled[0]), states: rates.collect(), sensors: sensors.clone() };
            self.tables.systems.push(system);
            self.sensed.push(bodies.iter().map(|names| names[row % names.len()].clone()).collect());
            Tables::system_value(self.sensed.len() - 1)
        };
        Ok((0..rows).map(keep).collect())
    }

    fn check_state(&self, name: &str, number: usize) -> Result<()> {
        let (cause, cure) = if number == System::MOST_STATES {
            (format!("the states are past the limit of {number}"), "share them out among springs in parallel")
        } else if !is_word(name) {
            (
                format!("{} cannot name a state", quoted(name)),
                "use letters, digits and _, with a letter first",
            )
        } else if TAKEN_NAMES.contains(&name) {
            (
                format!("the name {} already has a meaning for a spring", quoted(name)),
                "give the state another",
            )
        } else if self.source.parameters().any(|(parameter, _)| parameter == name) {
            (format!("{} names both a state and a parameter", quoted(name)), "rename one of the two")
        } else {
            return Ok(());
        };
        Err(Diagnostic::new(cause, cure))
    }

    /// What `bracket` reads, and the name of its body. So many `earlier` ones have come before.
    fn sensor<'t>(&self, bracket: &'t str, earlier: usize) -> Result<(Sensor, &'t str)> {
        if earlier == System::MOST_SENSORS {
            let cause =
                format!("the columns in square brackets are past the limit of {earlier} for one spring");
            return Err(Diagnostic::new(cause, "share them out among springs in parallel"));
        }
        let (body, quantity) = bracket[1..bracket.len() - 1].trim().rsplit_once('.').unwrap_or_default();
        let axes = if self.dimensions == 1 { &[""][..] } else { &["x", "y", "z"][..self.dimensions] };
        let known = [("u", false), ("v", true)].into_iter().flat_map(|(letter, reads_velocity)| {
            axes.iter()
                .enumerate()
                .map(move |(axis, name)| (format!("{letter}{name}"), Sensor { axis, reads_velocity }))
        });
        let found = known.clone().find(|(name, _)| name == quantity).filter(|_| !body.contains('*'));
        found.map(|(_, sensor)| (sensor, body)).ok_or_else(|| {
            let cure = format!(
                "it can read one body's displacement or velocity: {}",
                listed(known.map(|(name, _)| format!("[BODY.{name}]")))
            );
            Diagnostic::new(format!("a tension cannot read {}", quoted(bracket)), cure)
        })
    }
}
