//! The number, the list or the file's name that a value of the document stands for.

use std::collections::BTreeMap;

use bs_diagnostic::{Diagnostic, Result};
use bs_physics::{Field, Op, Program, Rule};
use serde_json::Value;

use super::common_errors;
use super::rule::check_all;
use crate::document::Node;
use crate::expression::{Expression, RandomStream, Space, parse};
use crate::words::{listed, number, quoted, suggest};

/// The variables of the run that a signal may use, and those of a tension, as a `Program` numbers them.
pub(crate) const IN_SIGNAL: &[(&str, u8)] = &[("t", Program::TIME)];
pub(crate) const IN_TENSION: &[(&str, u8)] =
    &[("t", Program::TIME), ("d", Program::STRETCH), ("rate", Program::RATE)];

#[derive(Clone, Debug)]
pub(super) struct Parameter {
    /// What `{name}` stands for in a file name.
    pub(super) text: String,
    /// Text that is no expression is a fault only where a number is needed.
    pub(super) number: Result<f64>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Scope {
    pub(super) parameters: BTreeMap<String, Parameter>,
    pub(crate) seed: u64,
}

impl Scope {
    pub(crate) fn random_stream(&self, node: &Node) -> RandomStream {
        RandomStream::new(self.seed, &node.place().key())
    }

    /// Compiles the `text` of `key`. The error has no place yet, unless a parameter is at fault.
    pub(crate) fn compile(
        &self,
        key: &str,
        text: &str,
        space: &Space,
        run: &[(&str, u8)],
    ) -> Result<Expression> {
        let lookup = |name: &str| match run.iter().find(|(variable, _)| *variable == name) {
            Some(&(_, variable)) => Ok(Op::Variable(variable)),
            None => {
                let place = || space.lookup_place(name).filter(|_| !self.parameters.contains_key(name));
                space.lookup(name).or_else(place).map_or_else(|| self.constant(name).map(Op::Constant), Ok)
            }
        };
        parse(text, &lookup).map_err(|error| match error.place {
            Some(_) => error,
            None => common_errors::recognise(key, text, run == IN_SIGNAL, run.starts_with(IN_TENSION))
                .unwrap_or(error)
                .detail(format_args!("in {key} = {}", quoted(text))),
        })
    }

    /// Whether `node` is an expression whose value differs among the bodies that a name with `*` matches.
    pub(crate) fn is_random(&self, node: &Node) -> bool {
        let compiled =
            node.value.as_str().map(|text| self.compile(node.key(), text, &Space::Single, IN_SIGNAL));
        compiled.is_some_and(|compiled| compiled.is_ok_and(|expression| expression.varies()))
    }

    /// The value of an option's expression, in the model whose top is `root`.
    pub(crate) fn evaluate(&self, option: &str, text: &str, root: &Node) -> Result<f64> {
        Ok(self
            .compile(option, text, &Space::Single, &[])?
            .field(&Space::Single, self.random_stream(root))
            .get(0))
    }

    pub(crate) fn constant(&self, name: &str) -> Result<f64> {
        if let Some(parameter) = self.parameters.get(name) {
            return parameter.number.clone();
        }
        let home = match name {
            "pi" | "π" => return Ok(std::f64::consts::PI),
            "true" | "false" => return Ok(f64::from(name == "true")),
            "i" => "in a chain, a grid, a lattice, a mesh, a table, or an entry with a count",
            "n" => "in a chain, a mesh, a table, or an entry with a count",
            "j" | "l" => "in a grid or a lattice",
            "t" => {
                "in a force's value, a motion, the ground's acceleration, a tension, [output.define] and stop_when"
            }
            "d" | "rate" => "in a spring's tension",
            "e" => {
                let cure = "write exp(x) for e^x, or define e under [parameters]";
                return Err(Diagnostic::new("unknown parameter \"e\"", cure));
            }
            _ if name.starts_with('[') => {
                let cure = "square brackets hold a column, in a tension, [output.define] and stop_when; group with ( )";
                return Err(Diagnostic::new(format!("{} has no value here", quoted(name)), cure));
            }
            _ => return Err(self.unknown(name)),
        };
        Err(Diagnostic::new(
            format!("{} has no value here", quoted(name)),
            format!("{name} can be used {home}"),
        ))
    }

    fn unknown(&self, name: &str) -> Diagnostic {
        let cure = suggest(name, self.parameters.keys().map(String::as_str).chain(["pi", "rate"]), || {
            let known = listed(self.parameters.keys());
            format!(
                "define it under [parameters]{}{known}",
                if known.is_empty() { "" } else { ", which has " }
            )
        });
        Diagnostic::new(format!("unknown parameter {}", quoted(name)), cure)
    }

    /// The value of a number, an expression or a list in each row of `space`.
    pub(crate) fn field(&self, node: &Node, space: &Space, rule: Rule) -> Result<Field> {
        bs_diagnostic::check_cancelled()?;
        let placed = |error: Diagnostic| error.at(node.place());
        let values = match node.value {
            Value::Number(value) => Field::same(value.as_f64().unwrap_or(f64::NAN), space.len()),
            Value::Bool(flag) if rule == Rule::Flag => Field::same(f64::from(*flag), space.len()),
            Value::String(text) => {
                let expression = self.compile(node.key(), text, space, &[]).map_err(placed)?;
                let random = expression.is_random().then(|| self.random_stream(node));
                expression.field(space, random.unwrap_or_default())
            }
            Value::Array(items) if items.len() != space.len() && matches!(space, Space::Sites { .. }) => {
                self.list_by_place(node, &space.sublattices(), rule)?
            }
            Value::Array(items) if space.takes_lists() => self.list(node, items, space.len(), rule)?,
            _ if rule == Rule::Flag => {
                return Err(node.mismatch("true or false", "write one, or an expression in quotes"));
            }
            _ => return Err(node.mismatch("a number", "write one number, or an expression in quotes")),
        };
        check_all(rule, node.key(), values, space).map_err(placed)
    }

    fn list_by_place(&self, node: &Node, sublattices: &[Space], rule: Rule) -> Result<Field> {
        if node.items().count() != sublattices.len() {
            let cure = "give one value for each place of the basis, or a single value for all";
            return Err(node.mismatch(&format!("a list of {}", sublattices.len()), cure));
        }
        let mut values = Field::default();
        for (item, space) in node.items().zip(sublattices) {
            values.append(self.field(&item, space, rule)?);
        }
        Ok(values)
    }

    fn list(&self, node: &Node, items: &[Value], len: usize, rule: Rule) -> Result<Field> {
        if items.len() != len {
            let cause = format!("{} is a list of {}, but must be a list of {len}", node.key(), items.len());
            return Err(
                node.error(cause, "give one value for each body or spring, or a single value for all")
            );
        }
        let item =
            |(row, item): (usize, Node)| Ok(self.field(&item, &Space::Row { row, n: len }, rule)?.get(0));
        match items.iter().map(Value::as_f64).collect() {
            Some(plain) => Ok(plain),
            None => node.items().enumerate().map(item).collect(),
        }
    }

    pub(crate) fn checked(&self, node: &Node, rule: Rule) -> Result<f64> {
        Ok(self.field(node, &Space::Single, rule)?.get(0))
    }

    pub(crate) fn number(&self, node: &Node) -> Result<f64> {
        self.checked(node, Rule::Any)
    }

    pub(crate) fn optional(&self, table: &Node, key: &str, rule: Rule) -> Result<Option<f64>> {
        table.get(key).map(|node| self.checked(&node, rule)).transpose()
    }

    pub(crate) fn flag(&self, table: &Node, key: &str) -> Result<bool> {
        Ok(self.optional(table, key, Rule::Flag)?.is_some_and(|value| value != 0.0))
    }

    pub(crate) fn whole(&self, node: &Node, range: std::ops::RangeInclusive<u64>) -> Result<u64> {
        let value = self.number(node)?;
        as_whole(value)
            .filter(|&whole| whole >= 0)
            .map(|whole| whole as u64)
            .filter(|whole| range.contains(whole))
            .ok_or_else(|| {
                let cure =
                    format!("give a whole number from {} to the limit of {}", range.start(), range.end());
                node.error(format!("{} cannot be {}", node.key(), number(value)), cure)
            })
    }

    /// A column's name, with each `{expression}` replaced by its value, in the model whose top is `root`.
    pub(crate) fn column_name(&self, text: &str, root: &Node) -> Result<String> {
        let mut name = String::new();
        for (plain, inside) in braces(text) {
            name += plain;
            if let Some(inside) = inside {
                name += &in_braces(self.evaluate("columns", inside, root)?, inside, text)?;
            }
        }
        Ok(name)
    }

    /// A file's name, with each `{name}` replaced by that parameter.
    pub(crate) fn file_name(&self, node: &Node) -> Result<String> {
        let mut name = String::new();
        for (plain, inside) in braces(node.text()?) {
            name += plain;
            if let Some(inside) = inside.map(str::trim) {
                name +=
                    &self.parameters.get(inside).ok_or_else(|| self.unknown(inside).at(node.place()))?.text;
            }
            if name.len() > 4096 {
                return Err(
                    node.error("the file's name is longer than 4096 bytes", "give the path of a file")
                );
            }
        }
        Ok(name)
    }
}

/// Forgives the rounding in a count such as `0.3/0.1`.
fn as_whole(value: f64) -> Option<i64> {
    ((value - value.round()).abs() <= 1e-12 * value.abs() && value.abs() < 1e18).then(|| value.round() as i64)
}

/// The digits that stand for the braces around `inside`, in the name `template`.
pub(crate) fn in_braces(value: f64, inside: &str, template: &str) -> Result<String> {
    let cause = || format!("{{{inside}}} in {} is {}", quoted(template), number(value));
    Ok(as_whole(value).ok_or_else(|| Diagnostic::new(cause(), "make it a whole number"))?.to_string())
}

/// Cuts `a{i}b` into pieces of plain text, each with what the braces after it hold.
pub(crate) fn braces(text: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    text.split_inclusive('}').map(|piece| {
        match piece.strip_suffix('}').and_then(|open| open.split_once('{')) {
            Some((plain, inside)) => (plain, Some(inside)),
            None => (piece, None),
        }
    })
}
