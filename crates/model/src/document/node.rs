//! A value of the document that knows where it stands.

use bs_diagnostic::{Diagnostic, Place, Result};
use serde_json::{Map, Value};

use super::path::{Path, Step};
use crate::words::{listed, quoted, suggest};

/// A table with up to this many keys is searched faster than a key is hashed.
const FEW_KEYS: usize = 24;

#[derive(Clone, Debug)]
pub(crate) struct Node<'a> {
    pub(crate) value: &'a Value,
    path: Path<'a>,
}

impl<'a> Node<'a> {
    pub(crate) fn root(value: &'a Value) -> Self {
        Node { value, path: Path::default() }
    }

    #[inline]
    fn member(&self, key: &str) -> Option<(&'a String, &'a Value)> {
        match self.value.as_object()? {
            table if table.len() <= FEW_KEYS => table.iter().find(|(known, _)| *known == key),
            table => table.get_key_value(key),
        }
    }

    #[inline]
    pub(crate) fn get(&self, key: &str) -> Option<Self> {
        self.member(key).map(|(key, value)| Node { value, path: self.path.and(Step::Key(key)) })
    }

    pub(crate) fn item(&self, index: usize) -> Option<Self> {
        self.value.get(index).map(|value| Node { value, path: self.path.and(Step::Index(index)) })
    }

    /// The items of a list; anything else has none.
    pub(crate) fn items(&self) -> impl Iterator<Item = Self> + use<'a> {
        let list = self.clone();
        (0..).map_while(move |index| list.item(index))
    }

    /// The items of a list, or else the value itself.
    pub(crate) fn one_or_many(&self) -> Vec<Self> {
        if self.value.is_array() { self.items().collect() } else { vec![self.clone()] }
    }

    /// The entries of a section such as `[[body]]`.
    pub(crate) fn entries(&self, key: &str) -> impl Iterator<Item = Self> + use<'a> {
        self.get(key).into_iter().flat_map(|list| list.items())
    }

    pub(crate) fn require(&self, key: &str, example: &str) -> Result<Self> {
        let cause = || format!("{} has no {key}", self.key());
        self.get(key).ok_or_else(|| self.error(cause(), format!("add {key} = {example}")))
    }

    /// The innermost key on the way here.
    pub(crate) fn key(&self) -> &str {
        self.path.last_key().unwrap_or("the model")
    }

    pub(crate) fn place(&self) -> Place {
        self.path.place()
    }

    /// Where `key` stands, or would stand.
    pub(crate) fn place_of(&self, key: &str) -> Place {
        self.path.and(Step::Key(key)).place()
    }

    pub(crate) fn error(&self, cause: impl std::fmt::Display, cure: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::new(cause, cure).at(self.place())
    }

    pub(crate) fn mismatch(&self, expected: &str, cure: impl std::fmt::Display) -> Diagnostic {
        let found = match self.value {
            Value::String(text) => quoted(text),
            Value::Array(items) => format!("a list of {}", items.len()),
            Value::Object(_) => "a table".into(),
            other => other.to_string(),
        };
        self.error(format!("{} must be {expected}, not {found}", self.key()), cure)
    }

    pub(crate) fn table(&self) -> Result<&'a Map<String, Value>> {
        self.value
            .as_object()
            .ok_or_else(|| self.mismatch("a table of keys", "write it as { key = value, ... }"))
    }

    pub(crate) fn text(&self) -> Result<&'a str> {
        self.value.as_str().ok_or_else(|| self.mismatch("text", "put it in quotes"))
    }

    /// Text, or a whole number that stands for its digits.
    pub(crate) fn label(&self) -> Result<String> {
        self.value.as_u64().map_or_else(|| self.text().map(String::from), |digits| Ok(digits.to_string()))
    }

    /// The index of this text among `choices`.
    pub(crate) fn choice(&self, choices: &[&str]) -> Result<usize> {
        let text = self.value.as_str();
        let text =
            text.ok_or_else(|| self.mismatch("a word in quotes", format!("use one of {}", listed(choices))))?;
        choose(self.key(), text, choices).map_err(|error| error.at(self.place()))
    }
}

pub(crate) fn choose(key: &str, text: &str, choices: &[&str]) -> Result<usize> {
    choices.iter().position(|choice| choice.eq_ignore_ascii_case(text.trim())).ok_or_else(|| {
        let cause = format!("{key} cannot be {}", quoted(text));
        let cure = suggest(text, choices, || "use one of those".into());
        Diagnostic::new(cause, cure).detail(format_args!("the choices are {}", listed(choices)))
    })
}
