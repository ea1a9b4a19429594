//! TOML as the same tree of values that JSON gives.

use bs_diagnostic::{Diagnostic, Place, Segment};
use serde_json::Value;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

pub(crate) fn parse(text: &str) -> Result<Value, Diagnostic> {
    let table = DeTable::parse(text).map_err(|error| syntax_error(text, &error))?;
    convert_table(text, table.get_ref())
}

pub(super) fn line_of(text: &str, path: &[Segment]) -> Option<usize> {
    let root = DeTable::parse(text).ok()?;
    let root = Spanned::new(root.span(), DeValue::Table(root.into_inner()));
    let found = path.iter().try_fold(&root, |value, segment| match segment {
        Segment::Key(key) => value.get_ref().get(key.as_str()),
        Segment::Index(index) => value.get_ref().get(*index),
    });
    Some(line_at(text, found?.span().start))
}

fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}

fn convert_table(text: &str, table: &DeTable) -> Result<Value, Diagnostic> {
    table
        .iter()
        .map(|(key, value)| Ok((key.get_ref().to_string(), convert(text, key.get_ref(), value)?)))
        .collect()
}

fn convert(text: &str, key: &str, value: &Spanned<DeValue>) -> Result<Value, Diagnostic> {
    let refuse = |what: &str, cure| {
        let cause =
            format!("{} is {}, which is {what}", key.escape_debug(), text.get(value.span()).unwrap_or("?"));
        Diagnostic {
            place: Some(Place::Line(line_at(text, value.span().start))),
            ..Diagnostic::new(cause, cure)
        }
    };
    let finite = |digits: &str| {
        let number = digits.parse::<f64>().ok().filter(|number| number.is_finite());
        number.map(Value::from).ok_or_else(|| refuse("not a finite number", "give a number below 1e308"))
    };
    match value.get_ref() {
        DeValue::String(text) => Ok(text.as_ref().into()),
        DeValue::Boolean(flag) => Ok((*flag).into()),
        DeValue::Float(float) => finite(float.as_str()),
        DeValue::Integer(integer) => match u64::from_str_radix(integer.as_str(), integer.radix()) {
            Ok(whole) => Ok(whole.into()),
            Err(_) if integer.radix() == 10 => finite(integer.as_str()),
            Err(_) => Err(refuse("too large", "write it in decimal")),
        },
        DeValue::Datetime(_) => {
            Err(refuse("a date or a time of day", "give a number, or put text in quotes"))
        }
        DeValue::Array(items) => items.iter().map(|item| convert(text, key, item)).collect(),
        DeValue::Table(table) => convert_table(text, table),
    }
}

fn syntax_error(text: &str, error: &toml::de::Error) -> Diagnostic {
    let number = error.span().map(|span| line_at(text, span.start));
    let line = number.and_then(|number| text.lines().nth(number - 1)).unwrap_or("").trim();
    let shown: String = line.chars().take(160).map(|c| if c.is_control() { ' ' } else { c }).collect();
    let duplicate =
        error.span().and_then(|span| text.get(span)).filter(|_| error.message().starts_with("duplicate"));
    let key = duplicate.map_or(String::new(), |key| format!(" {}", key.escape_debug()));
    let cause = format!("not valid TOML: {}{key}\n  {shown}", error.message().trim());
    Diagnostic {
        place: number.map(Place::Line),
        ..Diagnostic::new(cause.trim_end(), cure(error.message(), line))
    }
}

fn cure(message: &str, line: &str) -> &'static str {
    let value = line.split_once('=').map_or("", |(_, value)| value.trim());
    let has = |test: fn(&[u8]) -> bool| value.as_bytes().windows(3).any(test);
    if message.starts_with("duplicate") {
        "keep one of the two; a section that repeats takes two brackets, as in [[body]]"
    } else if line.contains(['“', '”', '„', '‘', '’']) {
        "use straight quotes (\"), not those of a word processor"
    } else if line.contains(['\u{a0}', '\u{202f}', '\u{3000}', '\u{200b}', '\u{feff}']) {
        "the line holds an invisible character or a no-break space: type it again"
    } else if line.contains(['−', '–']) {
        "use a plain minus sign (-)"
    } else if message.contains("escape") || message.contains("unicode") {
        "write a path with / in place of \\, or put it in single quotes"
    } else if !value.starts_with(['[', '{']) && has(|three| matches!(three, [b'0'..=b'9', b',', b'0'..=b'9']))
    {
        "write decimals with a point and no commas, and lists in [brackets]"
    } else if message.contains("float") || message.contains("leading zero") || value.starts_with('.') {
        "write numbers like 0.5, 2.0 or 1e3, without units, and put an expression in quotes"
    } else {
        "write key = value, with text and expressions in quotes, and close every quote and bracket"
    }
}
