//! Which cases `--average` gathers into one row.

use std::collections::HashMap;

use bs_diagnostic::{Diagnostic, Result, number_text};
use bs_formats::output::{Average, Group, Statistic};

use super::cases::{Cases, SweepOptions};
use crate::sink::Sink;

/// None without `--average`.
pub(super) fn average(options: &SweepOptions, cases: &Cases, sink: &mut dyn Sink) -> Result<Option<Average>> {
    let mut inputs = places(&options.average, &cases.names)?;
    let statistics = match (&options.statistics, inputs.is_empty()) {
        (None, true) => return Ok(None),
        (Some(_), true) => {
            return Err(Diagnostic::new(
                "--statistics needs --average",
                "name what to average over, as in --average seed",
            ));
        }
        (None, false) => vec![Statistic::Mean, Statistic::Sem],
        (Some(names), false) => Statistic::list(names)?,
    };
    let table = TableValues::new(cases);
    let companions = table.companions(&inputs, &cases.names)?;
    for &column in &companions {
        let (name, averaged) = (&cases.names[column], &cases.names[inputs[0]]);
        sink.note(Diagnostic::note(
            format!("each {averaged} has its own {name}, so that is averaged over too"),
            "",
        ));
    }
    inputs.extend(companions);
    if let Some(column) = table.class(&inputs) {
        let (name, averaged) = (&cases.names[column], &cases.names[inputs[0]]);
        sink.note(Diagnostic::note(
            format!("each {name} has its own row, as a class of {averaged}"),
            format!("for one row over them all, write --average {averaged},{name}"),
        ));
    }
    let list = |(index, (_, values)): (usize, &(String, Vec<String>))| {
        (values.len(), inputs.contains(&(table.width + index)))
    };
    let lists = cases.vary.iter().enumerate().map(list).collect();
    let table_groups = table.groups(|column| !inputs.contains(&column));
    Ok(Some(Average { inputs, statistics, table_groups, lists }))
}

fn places(averaged: &[String], varied: &[String]) -> Result<Vec<usize>> {
    let mut places = Vec::new();
    for name in averaged.iter().map(|name| name.trim()) {
        let place = varied.iter().position(|known| known == name).ok_or_else(|| {
            let cure =
                format!("give it values with --vary or --cases, or choose among {}", varied.join(", "));
            Diagnostic::new(format!("--average names {name:?}, which is not varied"), cure)
        })?;
        if places.contains(&place) {
            return Err(Diagnostic::new(format!("--average names {name:?} twice"), "give it once"));
        }
        places.push(place);
    }
    Ok(places)
}

/// The table of `--cases`, or else one row with no columns. Equal numbers are spelt alike.
struct TableValues {
    rows: Vec<Vec<String>>,
    width: usize,
}

impl TableValues {
    fn new(cases: &Cases) -> TableValues {
        let Some(table) = &cases.table else { return TableValues { rows: vec![Vec::new()], width: 0 } };
        let spelt = |value: String| value.parse().map_or(value, number_text);
        let rows = (0..table.row_count()).map(|row| table.values(row).into_iter().map(spelt).collect());
        TableValues { rows: rows.collect(), width: table.names.len() }
    }

    /// For each row, those that agree with it in the columns that `counts` picks.
    fn groups(&self, counts: impl Fn(usize) -> bool) -> Vec<Group> {
        let (mut first_with, mut sizes) = (HashMap::new(), vec![0; self.rows.len()]);
        let firsts = Vec::from_iter(self.rows.iter().enumerate().map(|(index, row)| {
            let key =
                Vec::from_iter((0..self.width).filter(|&column| counts(column)).map(|column| &row[column]));
            *first_with.entry(key).or_insert(index)
        }));
        firsts.iter().for_each(|&first| sizes[first] += 1);
        firsts.into_iter().map(|first| Group { first, size: sizes[first] }).collect()
    }

    /// The first column that sorts the values of the `averaged` ones into several classes.
    fn class(&self, averaged: &[usize]) -> Option<usize> {
        let by_averaged = self.groups(|column| averaged.contains(&column));
        (0..self.width).filter(|column| !averaged.contains(column)).find(|&column| {
            let differs = |row: usize, other: usize| self.rows[row][column] != self.rows[other][column];
            (0..self.rows.len()).any(|row| differs(row, 0))
                && by_averaged.iter().enumerate().all(|(row, group)| !differs(row, group.first))
        })
    }

    /// The columns that pair off with the `averaged` ones, as each record does with its own scale. Kept apart, they
    /// would leave nothing to average. A column that pairs off only in part may be a scale or a class: that is refused.
    fn companions(&self, averaged: &[usize], names: &[String]) -> Result<Vec<usize>> {
        let is_averaged = |column: usize| averaged.contains(&column);
        let by_averaged = self.groups(is_averaged);
        if by_averaged[0].size == self.rows.len() {
            return Ok(Vec::new());
        }
        let refuse = |column: usize| {
            let (name, all) =
                (&names[column], Vec::from_iter(averaged.iter().map(|&place| &*names[place])).join(","));
            Diagnostic::new(
                format!(
                    "--average {all} would leave a row with only one of its values, since {name} changes with it"
                ),
                format!(
                    "if {name} goes with it, write --average {all},{name}; if not, give each {name} two or more"
                ),
            )
        };
        let mut companions = Vec::new();
        for column in (0..self.width).filter(|&column| !is_averaged(column)) {
            let (by_own, by_both) =
                (self.groups(|it| it == column), self.groups(|it| it == column || is_averaged(it)));
            let follows = by_both.iter().zip(&by_averaged).all(|(both, averaged)| both.size == averaged.size);
            let lone = by_both.iter().zip(&by_own).filter(|(both, own)| both.size == own.size).count();
            match (follows, lone) {
                (_, 0) => {}
                (true, _) if lone == self.rows.len() => companions.push(column),
                (false, _) if lone < self.rows.len() => {}
                _ => return Err(refuse(column)),
            }
        }
        Ok(companions)
    }
}
