//! The key `points`: a measured curve, or the backbone of a hysteresis.

use std::collections::HashMap;

use bs_diagnostic::{Diagnostic, Place, Result};
use bs_physics::{Curve, Field, Key, LAW_KEYS, LAW_NAMES, Rule};

use super::draft::Draft;
use super::laws::law_in;
use super::reader::Reader;
use super::slots::{LAW, UNSET, named};
use crate::document::Node;
use crate::expression::Space;
use crate::scope::check;
use crate::source::{Cell, Sheet};
use crate::words::{number, quoted, rounded};

const EXAMPLE: &str = "write them as in [[0.02, 2e5], [0.06, 2.4e5]]";

impl Reader<'_> {
    /// The number of each row's points in `self.points`.
    pub(super) fn read_points(&mut self, node: &Node, space: &Space) -> Result<Field> {
        if node.value.is_string() {
            let points = in_file(self.source.attached_table(node)?)?;
            return Ok(Field::same(self.keep_points(points), space.len()));
        }
        let is_pair = |pair: &serde_json::Value| pair.as_array().is_some_and(|pair| pair.len() == 2);
        if !node.value.as_array().is_some_and(|pairs| pairs.iter().all(is_pair)) {
            return Err(node
                .error("points must be a list of [d, force] pairs, or the name of a table's file", EXAMPLE));
        }
        let numbers = node
            .items()
            .flat_map(|pair| pair.items())
            .map(|number| self.scope.field(&number, space, Rule::Any));
        let numbers: Vec<Field> = numbers.collect::<Result<_>>()?;
        let are_alike = numbers.iter().all(|field| matches!(field, Field::Same { .. }));
        let mut keep = |row| {
            self.keep_points(numbers.chunks(2).map(|pair| [pair[0].get(row), pair[1].get(row)]).collect())
        };
        Ok(if are_alike { Field::same(keep(0), space.len()) } else { (0..space.len()).map(keep).collect() })
    }

    /// A cell of `spring_table` holds the pairs as a list of plain numbers.
    pub(super) fn points_in_cell(&mut self, text: &str) -> Result<f64> {
        let unreadable =
            |_| Diagnostic::new(format!("{} is no list of [d, force] pairs", quoted(text)), EXAMPLE);
        Ok(self.keep_points(serde_json::from_str(text).map_err(unreadable)?))
    }

    fn keep_points(&mut self, points: Vec<[f64; 2]>) -> f64 {
        self.points.extend((self.points.last() != Some(&points)).then_some(points));
        (self.points.len() - 1) as f64
    }
}

fn in_file(sheet: &Sheet) -> Result<Vec<[f64; 2]>> {
    let columns = Vec::from_iter(sheet.columns.iter().filter(|(heading, _)| !Sheet::heads_notes(heading)));
    let [(first, stretches), (_, forces)] = columns[..] else {
        let cause = format!("a table of points has two columns, and this one has {}", columns.len());
        return Err(Diagnostic::new(cause, "keep the stretch d, and then the force")
            .at(Place::in_file(&sheet.file, sheet.header_line)));
    };
    let heads_force = |word: &str| ["f", "force", "load", "tension"].contains(&word);
    if first.split(|letter: char| !letter.is_alphabetic()).next().is_some_and(heads_force) {
        let cause = format!("the first column of the points is headed {}", quoted(first));
        return Err(Diagnostic::new(cause, "put the stretch d first, and the force second")
            .at(Place::in_file(&sheet.file, sheet.header_line)));
    }
    let point = |(row, &line): (usize, &usize)| {
        let value = |cells: &[Cell]| match &cells[row] {
            Cell::Number(value) => check(Rule::Any, "a point", *value),
            Cell::Text(text) => Err(Diagnostic::new(
                format!("{} is not a number", quoted(text)),
                "correct it, or remove the row",
            )),
            Cell::Empty => {
                Err(Diagnostic::new("a cell of the points is empty", "fill it in, or remove the row"))
            }
        };
        value(stretches)
            .and_then(|d| Ok([d, value(forces)?]))
            .map_err(|error| error.at(Place::in_file(&sheet.file, line)))
    };
    sheet.lines.iter().enumerate().map(point).collect()
}

impl Draft<'_> {
    /// Makes each spring's `points` the number of a curve. A spring's law decides which curve they give.
    pub(super) fn finish_curves(&mut self) -> Result<()> {
        let (mut given, mut known) =
            (std::mem::take(self.springs.get_mut(named(Key::POINTS))), HashMap::new());
        let (laws, mut curves) = (self.springs.get(LAW), Vec::new());
        let mut curve_of = |spring: usize, points: f64| {
            let law = law_in(laws.get(spring));
            if points == UNSET || LAW_KEYS[law][0].name != Key::POINTS {
                return Ok(UNSET);
            }
            if let Some(&number) = known.get(&(law, points as usize)) {
                return Ok(number);
            }
            let own = &self.reader.points[points as usize];
            let curve = if LAW_NAMES[law] == "curve" { measured(own) } else { backbone(own) };
            curves.push(curve.map_err(|(cause, cure)| self.spring_error(spring, Key::POINTS, &cause, cure))?);
            Ok(*known.entry((law, points as usize)).or_insert((curves.len() - 1) as f64))
        };
        if !self.reader.points.is_empty() {
            given = given
                .iter()
                .enumerate()
                .map(|(spring, points)| curve_of(spring, points))
                .collect::<Result<_>>()?;
        }
        *self.springs.get_mut(named(Key::POINTS)) = given;
        self.reader.tables.curves = curves;
        Ok(())
    }
}

/// The words that follow the spring's name, and the cure.
type Refusal = (String, &'static str);

fn shown([d, force]: [f64; 2]) -> String {
    format!("[{}, {}]", number(d), number(force))
}

fn slope(pair: &[[f64; 2]]) -> f64 {
    (pair[1][1] - pair[0][1]) / (pair[1][0] - pair[0][0])
}

fn check_order(points: &[[f64; 2]], cure: &'static str) -> Result<(), Refusal> {
    match points.windows(2).find(|pair| pair[1][0] <= pair[0][0] || !slope(pair).is_finite()) {
        Some(pair) => {
            Err((format!("has points out of order: {} follows {}", shown(pair[1]), shown(pair[0])), cure))
        }
        None => Ok(()),
    }
}

fn measured(points: &[[f64; 2]]) -> Result<Curve, Refusal> {
    if points.len() < 2 {
        return Err((
            "has fewer than two points".into(),
            "a curve needs two or more; [0, 0] is not taken for granted",
        ));
    }
    // A test in compression is often listed from its largest d down.
    let mut points = points.to_vec();
    if points[0][0] > points[points.len() - 1][0] {
        points.reverse();
    }
    check_order(
        &points,
        "give each d once, in order. For a loop of hysteresis, use peak-oriented or bouc-wen",
    )?;
    Ok(Curve::new(points))
}

fn backbone(points: &[[f64; 2]]) -> Result<Curve, Refusal> {
    let points = points.strip_prefix(&[[0.0; 2]]).unwrap_or(points);
    let whole = [&[[0.0; 2]], points].concat();
    check_order(
        &whole,
        "list the side of positive d alone, with d rising from the origin; the other side is its mirror image",
    )?;
    if points.first().is_none_or(|&[_, force]| force <= 0.0) {
        return Err((
            "has no first point with a positive force".into(),
            "begin the backbone with the point at which it yields",
        ));
    }
    if let Some(&point) = points.iter().find(|&&[_, force]| force < 0.0) {
        return Err((
            format!("has a negative force in its backbone, at {}", shown(point)),
            "let it soften to 0 at most",
        ));
    }
    let first = slope(&whole);
    if let Some(pair) = points.windows(2).find(|pair| slope(pair) > first * (1.0 + 1e-9)) {
        let cause = format!(
            "has a backbone that is steeper up to {} than its first slope of {}",
            shown(pair[1]),
            number(rounded(first, 6))
        );
        return Err((
            cause,
            "it unloads at the first slope, so put any stiffening in a curve spring beside it",
        ));
    }
    Ok(Curve::backbone(points))
}
