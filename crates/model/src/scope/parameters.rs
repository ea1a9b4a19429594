//! The `[parameters]` of a model, which may use one another in any order.

use std::collections::{BTreeMap, BTreeSet};

use bs_diagnostic::{Diagnostic, Result};
use serde_json::Value;

use super::values::{Parameter, Scope};
use crate::document::Node;
use crate::expression::{Token, is_word, tokens};
use crate::words::{number, quoted};

const RESERVED: [&str; 8] = ["i", "j", "l", "n", "t", "d", "rate", "pi"];

impl Scope {
    pub(crate) fn new(root: &Node, seed: Option<u64>) -> Result<Scope> {
        let seeded = |seed| {
            let mut scope = Scope { parameters: BTreeMap::new(), seed };
            root.get("parameters").map_or(Ok(()), |section| scope.define_all(&section)).map(|()| scope)
        };
        // The seed may use parameters, and parameters may use random numbers.
        let unseeded = seeded(0)?;
        let stated = root.get("seed").map_or(Ok(0), |node| match node.value.as_u64() {
            Some(exact) => Ok(exact),
            None => unseeded.whole(&node, 0..=1 << 53),
        })?;
        match seed.unwrap_or(stated) {
            0 => Ok(unseeded),
            seed => seeded(seed),
        }
    }

    fn define_all(&mut self, section: &Node) -> Result<()> {
        let names = section.table()?;
        let mut uses: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for (name, value) in names {
            check_name(name).map_err(|error| error.at(section.place_of(name)))?;
            if let Some(value) = value.as_f64() {
                self.parameters.insert(name.clone(), Parameter { text: number(value), number: Ok(value) });
                continue;
            }
            let words = tokens(value.as_str().unwrap_or("")).unwrap_or_default();
            let words = words.iter().enumerate().filter_map(|(place, token)| match token {
                Token::Word(word) if words.get(place + 1) != Some(&Token::Sign("(")) => Some(*word),
                _ => None,
            });
            uses.insert(
                name,
                words.filter(|word| names.get(*word).is_some_and(|used| !used.is_number())).collect(),
            );
            let cause = format!("parameter {} is defined in terms of itself", quoted(name));
            let circular = Diagnostic::new(cause, "give one parameter of the circle a number")
                .at(section.place_of(name));
            self.parameters.insert(name.clone(), Parameter { text: String::new(), number: Err(circular) });
        }
        for node in used_first(uses).into_iter().filter_map(|name| section.get(name)) {
            let parameter = self.define(&node)?;
            self.parameters.insert(node.key().into(), parameter);
        }
        Ok(())
    }

    fn define(&self, node: &Node) -> Result<Parameter> {
        let value = match node.value {
            Value::String(text) => return Ok(Parameter { text: text.clone(), number: self.number(node) }),
            Value::Bool(flag) => f64::from(*flag),
            _ => self.number(node)?,
        };
        Ok(Parameter { text: number(value), number: Ok(value) })
    }
}

fn check_name(name: &str) -> Result<()> {
    if RESERVED.contains(&name) {
        let cause = format!("the name {} is reserved, and cannot be a parameter's", quoted(name));
        return Err(Diagnostic::new(cause, format!("choose a name other than {}", RESERVED.join(", "))));
    }
    if !is_word(name) {
        let cause = format!("{} cannot be the name of a parameter", quoted(name));
        return Err(Diagnostic::new(cause, "use letters, digits and _, beginning with a letter"));
    }
    Ok(())
}

/// Orders the names so that each follows those it uses, circles apart. It does not recurse.
pub(crate) fn used_first<Name: Copy + Ord>(mut uses: BTreeMap<Name, Vec<Name>>) -> Vec<Name> {
    let (mut order, mut seen) = (Vec::new(), BTreeSet::new());
    for name in Vec::from_iter(uses.keys().copied()) {
        let mut path = Vec::from_iter(seen.insert(name).then_some(name));
        while let Some(&last) = path.last() {
            match uses.get_mut(&last).and_then(Vec::pop) {
                Some(used) => path.extend(seen.insert(used).then_some(used)),
                None => order.extend(path.pop()),
            }
        }
    }
    order
}
