//! The CSV files of Kaggle's competition "Conway's Reverse Game of Life 2020".

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::ops::RangeInclusive;

use csv::StringRecord;

use crate::board::{Board, CELLS, LARGEST_DELTA, Puzzle};
use crate::files::ParseError;

const LAYOUT_HELP: &str =
    "puzzles have the columns id,delta,stop_0..stop_624, and starts have id,start_0..start_624";

pub(crate) fn parse_puzzles(text: &str) -> Result<Vec<(u64, Puzzle)>, ParseError> {
    parse_rows(text, &puzzle_columns(), |row| {
        let delta = row.number(1, 1..=LARGEST_DELTA as u64, "a delta is a whole number from 1 to 5")?;
        Ok(Puzzle { delta: delta as usize, stop: row.board(2)? })
    })
}

pub(crate) fn parse_starts(text: &str) -> Result<Vec<(u64, Board)>, ParseError> {
    parse_rows(text, &start_columns(), |row| row.board(1))
}

pub(crate) fn puzzle_columns() -> Vec<String> {
    ["id".into(), "delta".into()].into_iter().chain((0..CELLS).map(|cell| format!("stop_{cell}"))).collect()
}

pub(crate) fn start_columns() -> Vec<String> {
    ["id".into()].into_iter().chain((0..CELLS).map(|cell| format!("start_{cell}"))).collect()
}

/// `labels` are the fields before the cells.
pub(crate) fn write_row(out: &mut dyn Write, labels: std::fmt::Arguments, board: &Board) -> io::Result<()> {
    let cells: String = (0..CELLS).map(|cell| if board.is_alive(cell) { ",1" } else { ",0" }).collect();
    writeln!(out, "{labels}{cells}")
}

/// The wanted fields of one line, in the order of `names`.
struct Row<'a> {
    line: usize,
    names: &'a [String],
    fields: Vec<&'a str>,
}

impl Row<'_> {
    fn number(
        &self,
        column: usize,
        allowed: RangeInclusive<u64>,
        cure: &'static str,
    ) -> Result<u64, ParseError> {
        let field = self.fields[column];
        let spelt_as_decimal = || {
            // Spreadsheets and NumPy write 7 as 7,0 or 7.0e+00, but an id of 7,000 or 7.000 may be thousands.
            let grouped = field
                .replace(['.', ','], "")
                .parse()
                .is_ok_and(|number| number > 0 && allowed.contains(&number));
            let ambiguous = grouped && field.rsplit(['.', ',']).next()?.len() == 3;
            let number: f64 = field.replace(',', ".").parse().ok()?;
            (!ambiguous && number.fract() == 0.0 && (0.0..1e15).contains(&number)).then_some(number as u64)
        };
        let number = field.parse().ok().or_else(spelt_as_decimal).filter(|number| allowed.contains(number));
        number.ok_or_else(|| ParseError::new(self.line, format!("{} is {field:?}", self.names[column]), cure))
    }

    fn board(&self, first_column: usize) -> Result<Board, ParseError> {
        let mut board = Board::default();
        for cell in 0..CELLS {
            if self.number(first_column + cell, 0..=1, "a cell is 0 or 1")? == 1 {
                board.revive(cell);
            }
        }
        Ok(board)
    }
}

/// Finds the columns by name, so their order, other columns and lines above the header do not matter.
fn parse_rows<T>(
    text: &str,
    names: &[String],
    parse: impl Fn(&Row) -> Result<T, ParseError>,
) -> Result<Vec<(u64, T)>, ParseError> {
    let mut lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim_start().starts_with(['#', '`']));
    let (header_line, delimiter, header) = lines
        .find_map(|(number, line)| as_header(line).map(|(delimiter, header)| (number, delimiter, header)))
        .ok_or(ParseError::new(1, "there is no header with an id column", LAYOUT_HELP))?;
    let columns =
        names.iter().map(|name| find_column(&header, name, header_line)).collect::<Result<Vec<_>, _>>()?;
    let mut rows = Vec::new();
    let mut lines_by_id = BTreeMap::new();
    for (line, record) in lines.map(|(number, line)| (number, split(line, delimiter))) {
        let filled = filled_length(&record);
        if filled == 0 {
            continue;
        }
        if filled > header.len() || columns.iter().any(|&column| column >= record.len()) {
            let cause =
                format!("this row has {filled} fields, but the header has {}", filled_length(&header));
            return Err(ParseError::new(line, cause, LAYOUT_HELP));
        }
        let row = Row { line, names, fields: columns.iter().map(|&column| field(&record[column])).collect() };
        let id = row.number(0, 0..=u64::MAX, "an id is a whole number, such as 50000")?;
        if let Some(earlier) = lines_by_id.insert(id, line) {
            return Err(ParseError::new(
                line,
                format!("id {id} is also on line {earlier}"),
                "give each board its own id",
            ));
        }
        rows.push((id, parse(&row)?));
    }
    if rows.is_empty() {
        return Err(ParseError::new(
            header_line,
            "no boards follow the header",
            "add one row for each board",
        ));
    }
    Ok(rows)
}

fn as_header(line: &str) -> Option<(u8, StringRecord)> {
    let mut readings = b",;\t|".iter().map(|&delimiter| (delimiter, split(line, delimiter)));
    readings.find(|(_, header)| {
        header.len() > 1 && header.iter().any(|name| field(name).eq_ignore_ascii_case("id"))
    })
}

fn find_column(header: &StringRecord, name: &str, line: usize) -> Result<usize, ParseError> {
    let mut found = (0..header.len()).filter(|&column| field(&header[column]).eq_ignore_ascii_case(name));
    match (found.next(), found.next()) {
        (Some(column), None) => Ok(column),
        (None, _) => Err(ParseError::new(line, format!("the header has no column {name}"), LAYOUT_HELP)),
        _ => Err(ParseError::new(line, format!("the header has two columns {name}"), LAYOUT_HELP)),
    }
}

fn split(line: &str, delimiter: u8) -> StringRecord {
    let mut reader =
        csv::ReaderBuilder::new().has_headers(false).delimiter(delimiter).from_reader(line.as_bytes());
    reader.records().flatten().next().unwrap_or_default()
}

/// A space before an opening quote hides the quotes from the CSV reader.
fn field(text: &str) -> &str {
    text.trim().trim_matches('"')
}

fn filled_length(record: &StringRecord) -> usize {
    record.len() - record.iter().rev().take_while(|text| field(text).is_empty()).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample() -> String {
        format!("{}\n7,2,0,1{}\n", puzzle_columns().join(","), ",0".repeat(CELLS - 2))
    }

    #[test]
    fn files_as_spreadsheets_save_them_hold_the_same_puzzle() {
        let mut stop = Board::default();
        stop.revive(1);
        let each_line =
            |change: fn(&str) -> String| sample().lines().map(|line| change(line) + "\n").collect();
        for text in [
            sample(),
            format!("sep=;\nMy boards\n\n{};;;\n", sample().replace(',', ";").replace(";0", ";0,0")),
            sample().replace(",1,", ",1.000000e+00,").replace(",0", ",0.000"),
            sample().replace(',', "\t").to_uppercase(),
            each_line(|line| format!("\"{}\"", line.replace(',', "\", \""))),
            each_line(|line| format!("index,{line},")),
            each_line(|line| line.rsplit(',').collect::<Vec<_>>().join(",")),
        ] {
            assert_eq!(parse_puzzles(&text).unwrap(), [(7, Puzzle { delta: 2, stop })], "{text}");
        }
    }

    #[test]
    fn errors_name_their_line_and_cause() {
        for (text, expected) in [
            (String::new(), "1: there is no header"),
            (puzzle_columns().join(","), "1: no boards follow"),
            (sample().replace("stop_624", "end"), "1: the header has no column stop_624"),
            (sample().replace("stop_624", "delta"), "1: the header has two columns delta"),
            (sample().replace("\n7,2,", "\n7,6,"), "2: delta is \"6\""),
            (sample().replace("\n7,", "\n\"7,000\","), "2: id is \"7,000\""),
            (sample().replace(",0,1,", ",0,0.5,"), "2: stop_1 is \"0.5\""),
            (sample().replace(",0,1,", ",0,"), "2: this row has 626 fields, but the header has 627"),
            (sample().replace(",0,1,", ",0,1,1,"), "2: this row has 628 fields"),
            (sample() + sample().lines().last().unwrap(), "3: id 7 is also on line 2"),
        ] {
            let message = parse_puzzles(&text).unwrap_err().to_string();
            assert!(message.starts_with(expected), "{message}");
        }
    }
}
