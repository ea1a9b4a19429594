//! Where the cause of a diagnostic lies.

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

/// One step on the way from the top of a model to a value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Segment {
    Key(String),
    Index(usize),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Place {
    /// A value in the model. Whoever holds the model's text can turn it into a `File`.
    Key(Vec<Segment>),
    /// A line of the model, for faults of syntax.
    Line(usize),
    File {
        file: String,
        line: Option<usize>,
    },
}

impl Place {
    pub fn of(keys: &[&str]) -> Place {
        Place::Key(keys.iter().map(|key| Segment::Key((*key).into())).collect())
    }

    /// A spelling such as `force[2].value`, on which random numbers and checkpoints depend.
    /// Unlike that of messages, it must never change. Only a `Key` has one.
    pub fn key(&self) -> String {
        let Place::Key(path) = self else { return String::new() };
        let spell = |(depth, segment): (usize, &Segment)| match segment {
            Segment::Key(key) if depth == 0 => key.clone(),
            Segment::Key(key) => format!(".{key}"),
            Segment::Index(index) => format!("[{}]", index + 1),
        };
        path.iter().enumerate().map(spell).collect()
    }

    pub fn in_file(file: impl AsRef<Path>, line: impl Into<Option<usize>>) -> Place {
        Place::File { file: file.as_ref().display().to_string(), line: line.into() }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Place::Line(line) => write!(f, "line {line}"),
            Place::File { file, line: Some(line) } => write!(f, "{file}:{line}"),
            Place::File { file, line: None } => f.write_str(file),
            Place::Key(path) => path.iter().enumerate().try_for_each(|(depth, segment)| match segment {
                Segment::Key(key) if depth == 0 => write!(f, "{}", key.escape_debug()),
                Segment::Key(key) => write!(f, ".{}", key.escape_debug()),
                Segment::Index(index) => write!(f, "[{}]", index + 1),
            }),
        }
    }
}
