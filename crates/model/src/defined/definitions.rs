//! A model's definitions: checked, put in order, and joined to the columns that they read.

use std::collections::HashMap;

use bs_diagnostic::Result;
use bs_physics::{Column, Quantity};
use serde_json::Value;

use super::compiler::{Compiler, Matches};
use super::formula::{Formula, Operand, Reduction};
use super::row_layout::{RowLayout, plain_ends};
use crate::document::Node;
use crate::expression::is_word;
use crate::model::Model;
use crate::scope::used_first;
use crate::words::quoted;

const MOST_DEFINITIONS: usize = 1000;
const LONGEST_NAME: usize = 256;

pub(crate) struct Definitions<'a> {
    model: &'a Model,
    /// Of the defined columns.
    pub(crate) names: Vec<String>,
    /// Theirs, and then that of any `stop_when`.
    nodes: Vec<Node<'a>>,
}

impl<'a> Definitions<'a> {
    pub(crate) fn of(model: &'a Model) -> Result<Self> {
        let mut nodes = Vec::new();
        if let Some(section) = model.setting("output", "define") {
            let table = section.table()?;
            if table.len() > MOST_DEFINITIONS {
                let cause =
                    format!("{} defined columns are past the limit of {MOST_DEFINITIONS}", table.len());
                return Err(section.error(cause, "define fewer"));
            }
            nodes.extend(table.keys().filter_map(|name| section.get(name)));
        }
        nodes.iter().try_for_each(|node| check_name(node, model))?;
        let names = nodes.iter().map(|node| node.key().to_owned()).collect();
        nodes.extend(model.setting("time", "stop_when"));
        Ok(Definitions { model, names, nodes })
    }

    /// `names` and `columns` are the measured columns that are written; it adds those that are only read. `defined` has
    /// each definition that is written, after how many of those it comes. `find` looks up what square brackets hold.
    pub(crate) fn lay_out(
        &self,
        (names, columns): (&mut Vec<String>, &mut Vec<Column>),
        defined: &[(usize, usize)],
        find: &mut dyn FnMut(&str) -> Result<Matches>,
    ) -> Result<RowLayout> {
        let stop = (self.nodes.len() > self.names.len()).then_some(self.names.len());
        let mut layout = RowLayout::new(columns.len(), defined, stop);
        if self.nodes.is_empty() {
            return Ok(layout);
        }
        let Compiler { mut formulas, measured, .. } = self.compile(find)?;
        let mut order = self.in_order(&formulas)?;
        let mut is_needed = vec![false; formulas.len()];
        defined.iter().map(|&(_, number)| number).chain(stop).for_each(|number| is_needed[number] = true);
        for &number in order.iter().rev() {
            if is_needed[number] {
                formulas[number].1.uses().for_each(|used| is_needed[used] = true);
            }
        }
        order.retain(|&number| is_needed[number]);

        let places = columns.iter().copied().zip(0..).collect();
        let mut readings = Readings { model: self.model, names, columns, places, differences: Vec::new() };
        for &number in &order {
            for operand in
                formulas[number].1.arguments.iter_mut().flat_map(|it| it.variables.iter_mut().flatten())
            {
                if let Operand::Measured(place) = *operand {
                    *operand = readings.operand(&measured[place]);
                }
            }
        }
        layout.measured = readings.columns.len();
        layout.differences = readings.differences;
        layout.titles = self.nodes.iter().map(|node| node.key().to_owned()).collect();
        layout.formulas = formulas.into_iter().map(|(_, formula)| formula).collect();
        layout.order = order;
        Ok(layout)
    }

    /// All of them, so that a mistake is refused whichever columns are written.
    fn compile<'c>(&'c self, find: &'c mut dyn FnMut(&str) -> Result<Matches>) -> Result<Compiler<'c>> {
        let blank = |owner| (owner, Formula { reduction: Reduction::Sum, arguments: Vec::new() });
        let formulas = (0..self.nodes.len()).map(blank).collect();
        let mut compiler = Compiler {
            model: self.model,
            defined_names: &self.names,
            find,
            formulas,
            measured: Vec::new(),
            operands: 0,
        };
        for (number, node) in self.nodes.iter().enumerate() {
            let text = match node.value {
                Value::String(text) => text.clone(),
                Value::Number(_) | Value::Bool(_) => node.value.to_string(),
                _ => {
                    return Err(
                        node.mismatch("an expression", "write it in quotes, as in \"[b2.u] - [b1.u]\"")
                    );
                }
            };
            compiler.compile(number, &text).map_err(|error| match error.place {
                Some(_) => error,
                None => error.detail(format_args!("in {} = {}", node.key(), quoted(&text))).at(node.place()),
            })?;
        }
        Ok(compiler)
    }

    /// The formulas' numbers, each after those that it uses.
    fn in_order(&self, formulas: &[(usize, Formula)]) -> Result<Vec<usize>> {
        let order =
            used_first(formulas.iter().map(|(_, formula)| formula.uses().collect()).enumerate().collect());
        let mut is_known = vec![false; formulas.len()];
        for &number in &order {
            let (owner, formula) = &formulas[number];
            if let Some(used) = formula.uses().find(|&used| !is_known[used]) {
                let (node, other) = (&self.nodes[formulas[used].0], &self.nodes[*owner]);
                let mut cause =
                    format!("column {} is defined in a circle: it uses itself", quoted(node.key()));
                if other.key() != node.key() {
                    cause += &format!(", by way of {}", quoted(other.key()));
                }
                return Err(node.error(
                    cause,
                    "define one column of the circle without the others; none can read an earlier row",
                ));
            }
            is_known[number] = true;
        }
        Ok(order)
    }
}

fn check_name(node: &Node, model: &Model) -> Result<()> {
    let name = node.key();
    let dotted =
        node.value.as_object().and_then(|table| table.keys().next()).map(|rest| format!("{name}.{rest}"));
    let (why, cure) = if dotted.is_some() || name.contains('.') {
        ("only the built-in columns have a dot", "write _ in its place")
    } else if !is_word(name) || name.len() > LONGEST_NAME {
        ("it is no word", "use up to 256 letters, digits and _, beginning with a letter")
    } else if name == "t" {
        ("that is the column of time", "choose another name")
    } else if model.source.parameters().any(|(parameter, _)| parameter == name) {
        ("a parameter has that name", "rename one of the two")
    } else {
        return Ok(());
    };
    let name = quoted(dotted.as_deref().unwrap_or(name));
    Err(node.error(format!("{name} cannot be the name of a defined column, as {why}"), cure))
}

/// The columns that are measured.
struct Readings<'a> {
    model: &'a Model,
    names: &'a mut Vec<String>,
    columns: &'a mut Vec<Column>,
    places: HashMap<Column, usize>,
    differences: Vec<(usize, (Option<usize>, usize))>,
}

impl Readings<'_> {
    /// A stretch comes from its bodies' displacements where it can, since the kernels read those several times faster.
    fn operand(&mut self, (name, column): &(String, Column)) -> Operand {
        if let Column::Stretch { spring } = *column
            && !self.places.contains_key(column)
            && let Some((from, to)) = plain_ends(&self.model.network, spring)
        {
            self.differences.push((spring, (from, to)));
            let to = self.displacement(to);
            return from
                .map_or(Operand::Measured(to), |from| Operand::Difference(to, self.displacement(from)));
        }
        Operand::Measured(self.place(*column, || name.clone()))
    }

    fn displacement(&mut self, body: usize) -> usize {
        let names = &self.model.names;
        self.place(Column::Body { body, axis: 0, quantity: Quantity::Displacement }, || {
            format!("{}.u", names.body(body))
        })
    }

    fn place(&mut self, column: Column, name: impl FnOnce() -> String) -> usize {
        *self.places.entry(column).or_insert_with(|| {
            self.names.push(name());
            self.columns.push(column);
            self.columns.len() - 1
        })
    }
}
