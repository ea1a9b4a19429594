//! The keys as a JSON Schema, for editors.

use serde_json::{Map, Value, json};

use super::keys::{INPUT_KEYS, Keys, Kind, RECORD, TOP, each};

pub fn json_schema() -> Value {
    let mut schema =
        json!({ "$schema": "http://json-schema.org/draft-07/schema#", "title": "bodyspring model" });
    let numbers = json!({ "type": ["number", "string", "boolean", "array"], "items": refer("numbers") });
    let signal = json!({ "anyOf": [describe(Kind::Number), section(RECORD), section(INPUT_KEYS)] });
    let rest = [section(TOP), json!({ "definitions": { "numbers": numbers, "signal": signal } })];
    for (key, value) in rest.iter().filter_map(Value::as_object).flatten() {
        schema[key] = value.clone();
    }
    schema
}

fn refer(definition: &str) -> Value {
    json!({ "allOf": [{ "$ref": format!("#/definitions/{definition}") }] })
}

fn section(keys: Keys) -> Value {
    let properties = each(keys).map(|key| {
        let mut property = describe(key.kind);
        property["description"] = key.help.into();
        (key.name.to_owned(), property)
    });
    json!({ "type": "object", "additionalProperties": false, "properties": Map::from_iter(properties) })
}

fn describe(kind: Kind) -> Value {
    let one_or_many =
        |kind| json!({ "anyOf": [describe(kind), { "type": "array", "items": describe(kind) }] });
    match kind {
        Kind::Number => json!({ "type": ["number", "string"] }),
        Kind::Numbers | Kind::KeysOfLaws => refer("numbers"),
        Kind::Flag => json!({ "type": ["boolean", "number", "string"] }),
        Kind::Text => json!({ "type": "string" }),
        Kind::Label => json!({ "type": ["string", "integer"] }),
        Kind::Labels => one_or_many(Kind::Label),
        Kind::Choice(choices) => json!({ "enum": choices }),
        Kind::Signal => refer("signal"),
        Kind::Signals => one_or_many(Kind::Signal),
        Kind::Parameters => json!({ "type": "object", "additionalProperties": describe(Kind::Flag) }),
        Kind::Named => json!({ "type": "object", "additionalProperties": refer("numbers") }),
        Kind::Section(keys) => section(keys),
        Kind::FlagOrSection(keys) => json!({ "anyOf": [describe(Kind::Flag), section(keys)] }),
        Kind::NumberOrSection(keys) => json!({ "anyOf": [describe(Kind::Number), section(keys)] }),
        Kind::Entries(keys) => json!({ "type": "array", "items": section(keys) }),
    }
}
