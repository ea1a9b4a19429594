//! Naming and finding the columns of a table.

use super::{Table, heading, shown};
use bs_diagnostic::{Diagnostic, Result};

impl Table {
    /// The header in lower case and without units, to match against keys.
    pub fn keys(&self) -> Vec<String> {
        self.header.iter().map(|name| heading::name_and_unit(name).0).collect()
    }

    /// Finds a column by its name, in any case and with or without its unit, or by its number from 1.
    pub fn find_column(&self, wanted: &str) -> Result<usize> {
        let (wanted, keys) = (wanted.trim(), self.keys());
        let lower = wanted.to_lowercase();
        let mut matches: Vec<usize> = (0..keys.len())
            .filter(|&column| keys[column] == lower || self.header[column].to_lowercase() == lower)
            .collect();
        if matches.iter().any(|&column| self.header[column] == wanted) {
            matches.retain(|&column| self.header[column] == wanted);
        }
        let number = wanted.parse::<usize>().ok().filter(|number| (1..=self.width()).contains(number));
        let problem = match (&matches[..], number) {
            (&[column], _) => return Ok(column),
            (_, Some(number)) => return Ok(number - 1),
            ([], None) => "no column",
            (_, None) => "several columns",
        };
        let names: String = self.header.iter().take(12).map(|name| shown(name) + ", ").collect();
        let or = if names.is_empty() { "" } else { "or " };
        Err(Diagnostic::new(
            format!("{} has {problem} {}", self.source.path.display(), shown(wanted)),
            format!("give {names}{or}a number from 1 to {}", self.width()),
        ))
    }

    pub fn column_name(&self, column: usize) -> String {
        match self.header.get(column).filter(|name| !name.is_empty()) {
            Some(name) => format!("column {}", shown(name)),
            None => format!("column {}", column + 1),
        }
    }
}
