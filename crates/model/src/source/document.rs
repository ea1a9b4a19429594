//! The document of a model, and changes to its parameters.

use std::collections::BTreeMap;
use std::sync::Arc;

use bs_diagnostic::{Diagnostic, Place, Result};
use bs_physics::{Record, shared_records};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use super::sheet::Sheet;
use crate::document::Node;
use crate::geometry::Mesh;
use crate::schema::{self, keys};
use crate::scope::Scope;
use crate::words::{listed, quoted, suggest};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Source {
    #[serde(serialize_with = "as_text", deserialize_with = "from_text")]
    pub(super) document: Arc<Value>,
    /// By the key that names each.
    pub(super) tables: BTreeMap<String, Arc<Sheet>>,
    /// By the place that asks for each.
    #[serde(serialize_with = "each_once", deserialize_with = "shared_again")]
    pub(super) records: BTreeMap<String, Arc<Record>>,
    /// By the key that names each.
    pub(super) meshes: BTreeMap<String, Arc<Mesh>>,
    /// The parameters' values, where `set` has had to work them out.
    #[serde(skip)]
    scope: Option<Arc<Scope>>,
}

impl PartialEq for Source {
    fn eq(&self, other: &Source) -> bool {
        self.document == other.document
            && self.tables == other.tables
            && self.records == other.records
            && self.meshes == other.meshes
    }
}

fn as_text<S: Serializer>(document: &Arc<Value>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&document.to_string())
}

fn from_text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Arc<Value>, D::Error> {
    serde_json::from_str(&String::deserialize(deserializer)?).map(Arc::new).map_err(serde::de::Error::custom)
}

fn each_once<S: Serializer>(records: &BTreeMap<String, Arc<Record>>, to: S) -> Result<S::Ok, S::Error> {
    shared_records::serialize(&Vec::from_iter(records.clone()), to)
}

fn shared_again<'de, D: Deserializer<'de>>(from: D) -> Result<BTreeMap<String, Arc<Record>>, D::Error> {
    shared_records::deserialize(from).map(BTreeMap::from_iter)
}

impl Source {
    /// A model whose files are still to be attached.
    pub fn new(document: Value) -> Result<Source> {
        schema::check(&Node::root(&document), keys::TOP)?;
        Ok(Source {
            document: Arc::new(document),
            tables: BTreeMap::new(),
            records: BTreeMap::new(),
            meshes: BTreeMap::new(),
            scope: None,
        })
    }

    pub fn title(&self) -> Option<&str> {
        self.document.get("title")?.as_str()
    }

    pub(crate) fn root(&self) -> Node<'_> {
        Node::root(&self.document)
    }

    /// `seed` takes the place of the model's.
    pub(crate) fn scope(&self, seed: Option<u64>) -> Result<Arc<Scope>> {
        match &self.scope {
            Some(known) if seed.is_none_or(|seed| seed == known.seed) => Ok(known.clone()),
            _ => Scope::new(&self.root(), seed).map(Arc::new),
        }
    }

    /// Whether `set` accepts this name: a parameter's, or `seed`.
    pub fn can_set(&self, name: &str) -> Result<()> {
        let names = || self.parameter_values();
        if name == "seed" || names().any(|(known, _)| known == name) {
            return Ok(());
        }
        let names = || names().map(|(name, _)| name);
        let cure = suggest(name, names(), || match listed(names()) {
            known if known.is_empty() => "define it under [parameters], and use it in an expression".into(),
            known => format!("its parameters are {known}"),
        });
        Err(Diagnostic::new(format!("the model has no parameter {}", quoted(name)), cure))
    }

    /// Gives parameters other values. This comes before the files, whose names may use them.
    pub fn set(&mut self, settings: &[(String, String)]) -> Result<()> {
        self.scope = None;
        let mut numbers = Vec::new();
        for (name, text) in settings {
            self.can_set(name)?;
            let document = Arc::make_mut(&mut self.document);
            let value = serde_json::from_str(text).ok().filter(Value::is_number);
            if let Some(parameter) = document.get_mut("parameters").and_then(|section| section.get_mut(name))
            {
                numbers.extend((!parameter.is_string()).then_some(name));
                *parameter = value.filter(|_| !parameter.is_string()).unwrap_or_else(|| text.as_str().into());
                if name == "seed" && document.get("seed").is_none() {
                    document["seed"] = "seed".into();
                }
            } else {
                document["seed"] = value.unwrap_or_else(|| text.as_str().into());
            }
        }
        let scope = self.scope(None)?;
        self.scope = Some(scope.clone());
        let mut changed = numbers.iter().filter_map(|name| self.root().get("parameters")?.get(name));
        changed.try_for_each(|node| match node.value.is_string() {
            true => scope.number(&node).map(drop).map_err(|error| self.with_cure_for_text(node.key(), error)),
            false => Ok(()),
        })
    }

    /// Undoes `set` on a copy of `written`, which costs less than a new copy.
    pub fn unset(&mut self, written: &Source) {
        self.scope = None;
        let Some(document) = Arc::make_mut(&mut self.document).as_object_mut() else { return };
        let parameters = document.get_mut("parameters").and_then(Value::as_object_mut).into_iter().flatten();
        parameters.zip(written.parameter_values()).for_each(|((_, value), (_, own))| value.clone_from(own));
        match written.root().get("seed") {
            Some(seed) => document.insert("seed".into(), seed.value.clone()),
            None => document.shift_remove("seed"),
        };
    }

    /// In the order of the file: each name, its text, and the number that this makes, if any.
    pub fn evaluated_parameters(&self, seed: Option<u64>) -> Result<Vec<(String, String, Option<f64>)>> {
        let scope = self.scope(seed)?;
        let describe = |(name, value): (&String, &Value)| {
            let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            (name.clone(), text, scope.constant(name).ok())
        };
        Ok(self.parameter_values().map(describe).collect())
    }

    pub(super) fn parameter_values(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.root().get("parameters").and_then(|section| section.value.as_object()).into_iter().flatten()
    }

    /// A parameter that stands in braces was probably set to a text, which its default of a number rules out.
    fn with_cure_for_text(&self, name: &str, error: Diagnostic) -> Diagnostic {
        if !self.document.to_string().contains(&format!("{{{name}}}")) {
            return error;
        }
        let cure = format!(
            "{name} takes only numbers, as its default is one; for text, put that default in quotes \
             under [parameters], as in {name} = \"1\""
        );
        Diagnostic { cure, ..error }
    }

    /// Whether a fault at `place` lies in the value that `set` gave to `name`.
    pub fn is_set_by(place: &Place, name: &str) -> bool {
        *place == Place::of(&["parameters", name]) || (name == "seed" && *place == Place::of(&["seed"]))
    }
}
