//! The rows of `body_table` and `spring_table`.

use bs_diagnostic::{Diagnostic, Place, Result};
use bs_physics::{Field, Rule, Signal};

use super::draft::Draft;
use super::reader::{Reader, needs_dimensions};
use super::remarks::holds_remarks;
use super::slots::{
    AT, Content, INERTANCE, K, LAW, Origin, POTENTIAL, Slot, UNSET, Values, body_slots, or, spring_slots,
};
use super::tensions::Written;
use crate::document::choose;
use crate::expression::{RandomStream, Space};
use crate::schema::{self, keys};
use crate::scope::check;
use crate::source::{Cell, Sheet};
use crate::words::{listed, number, quoted};

const AXES: [&str; 3] = ["x", "y", "z"];

/// What spreadsheets write for true and false, in several languages.
const YES: [&str; 9] = ["true", "yes", "y", "x", "wahr", "vrai", "verdadero", "vero", "waar"];
const NO: [&str; 7] = ["false", "no", "falsch", "faux", "falso", "onwaar", "n"];

/// What spreadsheets, R and pandas write where a value is missing.
const MISSING: [&str; 9] = ["NaN", "nan", "NAN", "n/a", "N/A", "#N/A", "NA", "<NA>", "NULL"];

impl<'a> Draft<'a> {
    pub(super) fn add_body_table(&mut self, sheet: &'a Sheet) -> Result<()> {
        let slots = body_slots(self.reader.dimensions);
        let table = Table::new(sheet, "body_table", keys::BODY_TABLE, &slots, &self.reader)?;
        self.notes.extend(table.note_on_remarks());
        let values = table.values(&slots, &mut self.reader)?;
        self.check_holds(&values).map_err(|(row, error)| error.at(table.place(row)))?;
        let names = table.required("name")?;
        for (row, cell) in names.iter().enumerate() {
            required_name("name", cell)
                .and_then(|name| self.names.add_body(name))
                .map_err(|error| error.at(table.place(row)))?;
        }
        self.append_bodies(values, Origin::Table(sheet));
        Ok(())
    }

    pub(super) fn add_spring_table(&mut self, sheet: &'a Sheet) -> Result<()> {
        let table = Table::new(
            sheet,
            "spring_table",
            keys::SPRING_TABLE,
            spring_slots(self.reader.dimensions),
            &self.reader,
        )?;
        self.notes.extend(table.note_on_remarks());
        let mut values = table.values(spring_slots(self.reader.dimensions), &mut self.reader)?;
        super::laws::check_table(&values)
            .and_then(|()| values.adopt_potentials())
            .map_err(|(row, error)| error.at(table.place(row)))?;
        let (from, to, names) = (table.required("from")?, table.required("to")?, table.column("name", None));
        for row in 0..sheet.lines.len() {
            let name = names.and_then(|cells| required_name("name", &cells[row]).ok());
            let mut add =
                || self.join(required_name("from", &from[row])?, required_name("to", &to[row])?, name);
            add().map_err(|error| error.at(table.place(row)))?;
        }
        self.note_lone_dashpot(&table, &values);
        self.append_springs(values, Origin::Table(sheet));
        Ok(())
    }

    /// An empty cell among the filled ones under `k` may be meant, or may be a slip.
    fn note_lone_dashpot(&mut self, table: &Table, springs: &Values) {
        let is_empty = |row: usize| springs.get(K).get(row) == UNSET;
        let is_lone = |&row: &usize| {
            is_empty(row) && [LAW, INERTANCE].iter().all(|&slot| or(springs.get(slot).get(row), 0.0) == 0.0)
        };
        let mut lone = (0..springs.len()).filter(is_lone);
        let Some(row) = lone.next().filter(|_| !(0..springs.len()).all(is_empty)) else { return };
        let others = match lone.count() {
            0 => String::new(),
            count => format!(", like {count} more below"),
        };
        let cause = format!("k is empty, so this spring is a plain dashpot{others}");
        self.notes.push(Diagnostic::note(cause, "fill it in, with 0 if that is meant").at(table.place(row)));
    }
}

fn required_name<'c>(key: &str, cell: &'c Cell) -> Result<&'c str> {
    match cell {
        Cell::Text(name) => Ok(name),
        _ => Err(Diagnostic::new(format!("the cell under {key} is empty"), "fill it in, or remove the row")),
    }
}

/// The key that a column holds, and the axis that its heading names.
type Meaning = (&'static str, Option<usize>);

struct Table<'a> {
    sheet: &'a Sheet,
    key: &'static str,
    columns: Vec<(Meaning, &'a [Cell])>,
    /// The headings of the columns that are passed over.
    remarks: Vec<&'a str>,
}

impl<'a> Table<'a> {
    fn new(
        sheet: &'a Sheet,
        key: &'static str,
        keys: keys::Keys,
        slots: &[Slot],
        reader: &Reader,
    ) -> Result<Self> {
        let mut table = Table { sheet, key, columns: Vec::new(), remarks: Vec::new() };
        for (heading, cells) in &sheet.columns {
            if holds_remarks(heading, cells, keys) {
                table.remarks.push(heading);
                continue;
            }
            let meaning =
                table.meaning(heading, keys, slots, reader).map_err(|error| error.at(table.header()))?;
            if table.column(meaning.0, meaning.1).is_some() {
                return Err(Diagnostic::new(format!("duplicate column {}", quoted(heading)), "keep one")
                    .at(table.header()));
            }
            table.columns.push((meaning, cells));
        }
        Ok(table)
    }

    fn meaning(&self, heading: &str, keys: keys::Keys, slots: &[Slot], reader: &Reader) -> Result<Meaning> {
        let plain = heading.to_lowercase().replace(['_', '.', ' '], "");
        let axis = AXES.iter().position(|axis| plain.ends_with(axis));
        let stem = axis.map(|_| if plain.len() == 1 { AT.key } else { &plain[..plain.len() - 1] });
        let vector = |key| slots.iter().find(|slot| Some(slot.key) == key && slot.axis.is_some());
        if let Some(slot) = vector(stem) {
            if reader.is_spatial_in_1d(*slot) || axis >= Some(reader.dimensions) {
                let cause = format!(
                    "column {} has no meaning with dimensions = {}",
                    quoted(heading),
                    reader.dimensions
                );
                return Err(Diagnostic::new(
                    cause,
                    "set dimensions at the top of the model, or remove the column",
                ));
            }
            return Ok((slot.key, axis));
        }
        let known = keys::each(keys).find(|key| key.name.replace('_', "") == plain);
        let name = known.ok_or_else(|| schema::unknown("column", heading, self.key, keys))?.name;
        if slots.iter().any(|slot| slot.key == name && reader.is_spatial_in_1d(*slot)) {
            return Err(needs_dimensions(name));
        }
        if reader.dimensions > 1 && name != "fixed" && vector(Some(name)).is_some() {
            let stem = if name == AT.key { String::new() } else { format!("{name}_") };
            let cure = format!(
                "use the columns {}",
                listed(AXES[..reader.dimensions].iter().map(|axis| stem.clone() + axis))
            );
            return Err(Diagnostic::new(format!("{name} needs one column for each axis"), cure));
        }
        Ok((name, None))
    }

    fn note_on_remarks(&self) -> Option<Diagnostic> {
        let headings = listed(self.remarks.iter().map(|heading| quoted(heading)));
        let cause = format!("{} passes over {headings} as notes", self.key);
        let note = Diagnostic::note(cause, "a column that should count needs a key as its heading");
        (!self.remarks.is_empty()).then(|| note.at(self.header()))
    }

    fn header(&self) -> Place {
        Place::in_file(&self.sheet.file, self.sheet.header_line)
    }

    fn place(&self, row: usize) -> Place {
        Place::in_file(&self.sheet.file, self.sheet.lines[row])
    }

    fn column(&self, key: &str, axis: Option<usize>) -> Option<&'a [Cell]> {
        self.columns.iter().find(|(meaning, _)| *meaning == (key, axis)).map(|(_, cells)| *cells)
    }

    fn required(&self, key: &str) -> Result<&'a [Cell]> {
        let cure = "name the columns in the first row";
        self.column(key, None).ok_or_else(|| {
            Diagnostic::new(format!("{} has no column {key}", self.key), cure).at(self.header())
        })
    }

    fn values(&self, slots: &[Slot], reader: &mut Reader) -> Result<Values> {
        slots.iter().map(|&slot| Ok((slot, self.field(slot, reader)?))).collect::<Result<_>>().map(Values)
    }

    /// A column for one axis wins over one for all axes, such as `fixed`.
    fn field(&self, slot: Slot, reader: &mut Reader) -> Result<Field> {
        let n = self.sheet.lines.len();
        let columns = [self.column(slot.key, slot.axis), self.column(slot.key, None)];
        if columns.iter().all(Option::is_none) {
            return Ok(Field::same(UNSET, n));
        }
        let random = RandomStream::new(
            reader.scope.seed,
            &format!("{}.{}.{}", self.key, slot.key, slot.axis.unwrap_or(0)),
        );
        let value = |row: usize| {
            let cell = columns.iter().flatten().map(|cells| &cells[row]).find(|cell| **cell != Cell::Empty);
            let value = read_cell(cell.unwrap_or(&Cell::Empty), slot, &Space::Row { row, n }, random, reader);
            value.map_err(|error| error.at(self.place(row)))
        };
        (0..n).map(value).collect()
    }
}

fn read_cell(
    cell: &Cell,
    slot: Slot,
    space: &Space,
    random: RandomStream,
    reader: &mut Reader,
) -> Result<f64> {
    let among = |words: &[&str], text: &str| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    match (cell, slot.content) {
        (Cell::Empty, _) => Ok(UNSET),
        (Cell::Text(text), _) if MISSING.contains(&text.as_str()) => Err(Diagnostic::new(
            format!("the value under {} is missing: the cell says {text}", slot.key),
            "fill it in, or leave the cell empty for the default",
        )),
        (Cell::Text(text), _) if Cell::is_date(text) => Err(Diagnostic::new(
            format!("{} is a date, where a number is needed", quoted(text)),
            "type the number again, in a cell that is not formatted as a date; put arithmetic in brackets",
        )),
        (Cell::Number(value), Content::Number(rule)) => check(rule, slot.key, *value),
        (Cell::Number(value), Content::Signal) => {
            Ok(reader.keep_signals(vec![Signal::Constant(check(Rule::Any, slot.key, *value)?)], space).get(0))
        }
        (Cell::Number(value), _) => read_cell(&Cell::Text(number(*value)), slot, space, random, reader),
        (Cell::Text(text), Content::Number(Rule::Flag)) if among(&YES, text) => Ok(1.0),
        (Cell::Text(text), Content::Number(Rule::Flag)) if among(&NO, text) => Ok(0.0),
        (Cell::Text(text), Content::Number(rule)) => check(
            rule,
            slot.key,
            reader.scope.compile(slot.key, text, space, &[])?.field(space, random).get(0),
        ),
        (Cell::Text(text), Content::Law) => Ok(choose(slot.key, text, bs_physics::LAW_NAMES)? as f64),
        (Cell::Text(text), Content::Signal) => {
            let signals = reader.expression_signals(slot.key, text, space, random)?;
            Ok(reader.keep_signals(signals, space).get(0))
        }
        (Cell::Text(text), Content::Expression) if slot == POTENTIAL => {
            Ok(reader.keep_potential(text, space, random)?.get(0))
        }
        (Cell::Text(text), Content::Expression) => {
            Ok(reader.keep_tension(&Written::in_cell(text, random), &[], space)?.get(0))
        }
        (Cell::Text(text), Content::Points) => reader.points_in_cell(text),
    }
}
