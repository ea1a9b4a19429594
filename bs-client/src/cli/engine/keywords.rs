//! Python's keywords as the command line's options, so that one parser knows them all.

use bs_diagnostic::{Diagnostic, Result, Segment};
use bs_model::suggest;
use clap::{Arg, ArgAction, Command, Parser};
use serde_json::{Map, Value};

use super::arrays::refusal;
use crate::cli::list;

fn keyword_of(option: &str) -> String {
    option.replace('-', "_")
}

/// `name` is the function's, in Python.
pub(super) fn options(name: &str, command: &Command, keywords: &Map<String, Value>) -> Result<Vec<String>> {
    let mut words = Vec::new();
    for (keyword, value) in keywords {
        let is_named = |option: &&Arg| {
            let aliases = option.get_all_aliases().unwrap_or_default();
            option.get_long().into_iter().chain(aliases).any(|long| keyword_of(long) == *keyword)
        };
        let option = command.get_arguments().find(is_named).ok_or_else(|| unknown(name, command, keyword))?;
        let long = option.get_long().unwrap_or_default();
        match value {
            Value::Null => {}
            Value::Bool(is_set) if !option.get_action().takes_values() => {
                words.extend(is_set.then(|| format!("--{long}")))
            }
            _ if !option.get_action().takes_values() => {
                return Err(refusal(keyword, &[], "this is a switch", "give True or False"));
            }
            _ => words.extend(texts(keyword, option, value)?.iter().map(|text| format!("--{long}={text}"))),
        }
    }
    Ok(words)
}

fn unknown(name: &str, command: &Command, keyword: &str) -> Diagnostic {
    let known = Vec::from_iter(command.get_arguments().filter_map(Arg::get_long).map(keyword_of));
    let cure = suggest(keyword, &known, || match &known[..] {
        [] => "it takes none".into(),
        _ => format!("its keywords are {}", known.join(", ")),
    });
    Diagnostic::new(format!("{name} has no keyword {keyword:?}"), cure)
}

/// One for each time that the option is given.
fn texts(keyword: &str, option: &Arg, value: &Value) -> Result<Vec<String>> {
    let form = option.get_value_names().and_then(|names| names.first()).map_or("", |name| name.as_str());
    let spell = |value, path: &[Segment], separators| {
        spelt(value, separators).map_err(|(cause, cure)| refusal(keyword, path, cause, cure))
    };
    match value {
        Value::Object(pairs) if form.starts_with("NAME=") => {
            let separators: &[&str] = if form == "NAME=LIST" { &[","] } else { &[] };
            let pair = |(name, value): (&String, _)| {
                Ok(format!("{name}={}", spell(value, &[Segment::Key(name.clone())], separators)?))
            };
            pairs.iter().map(pair).collect()
        }
        Value::Array(items) if !items.is_empty() && matches!(option.get_action(), ArgAction::Append) => {
            items.iter().enumerate().map(|(index, item)| spell(item, &[Segment::Index(index)], &[])).collect()
        }
        Value::Bool(_) => {
            Err(refusal(keyword, &[], "this is no switch", &format!("give it a value: {form}")))
        }
        _ => {
            let separators: &[&str] = match form {
                "CORNERS" => &[";", ","],
                "WxH" => &["x"],
                "LIST" | "DIRECTION" => &[","],
                _ => &[],
            };
            Ok(vec![spell(value, &[], separators)?])
        }
    }
}

/// There is a separator for each depth of lists that may be given. The error is a cause and a cure.
pub(super) fn spelt(value: &Value, separators: &[&str]) -> Result<String, (String, &'static str)> {
    match (value, separators) {
        (Value::String(text), _) => Ok(text.clone()),
        // An option that counts takes 3.0 too.
        (Value::Number(number), _) => Ok(number.to_string().trim_end_matches(".0").into()),
        (Value::Bool(_), _) => Ok(value.to_string()),
        (Value::Array(items), _) if items.is_empty() => {
            Err(("the list is empty".into(), "give one value or more"))
        }
        (Value::Array(items), [separator, inner @ ..]) => {
            let entry = |item: &Value| match item {
                Value::String(text) if inner.is_empty() && list::entries(text).count() > 1 => {
                    Err((format!("{text:?} holds a comma"), "give each value an entry of its own"))
                }
                _ => spelt(item, inner),
            };
            Ok(items.iter().map(entry).collect::<Result<Vec<_>, _>>()?.join(separator))
        }
        (Value::Array(_), []) => Err(("there is a list where one value belongs".into(), "check its shape")),
        (Value::Null, _) => Err(("there is a None where a value belongs".into(), "give a number or text")),
        (Value::Object(_), _) => {
            Err(("there is a dict where a value belongs".into(), "give a number or text"))
        }
    }
}

/// `opening` is the program's name, and the command's.
pub(super) fn parse<T: Parser, const N: usize>(
    opening: [String; N],
    options: Vec<String>,
    arguments: Vec<String>,
) -> Result<T> {
    let words = opening.into_iter().chain(options).chain(["--".into()]).chain(arguments);
    T::try_parse_from(words).map_err(|error| refused(&error))
}

/// Without the advice on `--help`, which is no use in Python.
fn refused(error: &clap::Error) -> Diagnostic {
    let text = error.to_string();
    let cause = text.trim_start_matches("error: ").split("\n\nUsage:").next().unwrap_or_default();
    let cause = cause.split("\n\nFor more information").next().unwrap_or_default().replace("\n\n", "\n");
    Diagnostic::new(cause.trim_end(), "")
}
