//! A sweep's rows as bytes, which can be padded to the width of columns that came later.

use std::io::{self, BufRead, Read, Write};
use std::path::Path;

use ring::digest::{Context, SHA256};
use serde::{Deserialize, Serialize};

use crate::npy;
use crate::output::csv;
use crate::output::report::{Cell, push_cell};
use crate::output::target::has_extension;

const NAN: [u8; 8] = f64::NAN.to_le_bytes();

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Format {
    Csv,
    Npy,
}

/// A row without the empty cells before its error, so it is the same in a table of any width.
#[derive(Serialize, Deserialize)]
pub(super) struct Line {
    start: Vec<u8>,
    /// How many there are in `start`.
    cells: usize,
    /// In CSV, the last cell with the comma before it and the line feed.
    end: Vec<u8>,
}

impl Line {
    pub(super) fn len(&self) -> usize {
        self.start.len() + self.end.len()
    }

    pub(super) fn digest(&self) -> String {
        let mut hash = Context::new(&SHA256);
        hash.update(&self.start);
        hash.update(&self.end);
        hex::encode(&hash.finish().as_ref()[..8])
    }

    /// For cells in CSV, with no error after them.
    pub(super) fn of_text(text: &str) -> Line {
        Line::of_csv(format!("{text},\n").into())
    }

    fn of_csv(mut start: Vec<u8>) -> Line {
        let mut is_quoted = false;
        let mut separates = |byte: u8| {
            is_quoted ^= byte == b'"';
            byte == b',' && !is_quoted
        };
        let commas = Vec::from_iter((0..start.len()).filter(|&at| separates(start[at])));
        let end = start.split_off(commas.last().copied().unwrap_or(0));
        let empty = start.iter().rev().take_while(|&&byte| byte == b',').count();
        start.truncate(start.len() - empty);
        Line { start, cells: commas.len().saturating_sub(empty), end }
    }

    fn of_npy(mut start: Vec<u8>) -> Line {
        while start.ends_with(&NAN) {
            start.truncate(start.len() - NAN.len());
        }
        Line { cells: start.len() / NAN.len(), start, end: NAN.into() }
    }
}

impl Format {
    pub(super) fn of(path: Option<&Path>) -> Format {
        if path.is_some_and(|path| has_extension(path, "npy")) { Format::Npy } else { Format::Csv }
    }

    /// The last of `cells` is the error.
    pub(super) fn line(self, cells: &[Cell]) -> Line {
        if self == Format::Npy {
            return Line::of_npy(
                cells.iter().flat_map(|cell| cell.number().map_or(NAN, npy::bytes)).collect(),
            );
        }
        let mut text = Vec::new();
        csv::push_row(&mut text, cells, push_cell);
        Line::of_csv(text)
    }

    /// The cells that follow the varied values, of which there are `inputs`.
    pub(super) fn figures(self, line: &Line, inputs: usize) -> Vec<Cell> {
        let cell =
            |number: Option<f64>| number.filter(|number| !number.is_nan()).map_or(Cell::Empty, Cell::Number);
        if self == Format::Npy {
            let numbers = line.start.as_chunks().0.iter().skip(inputs);
            return numbers.map(|&bytes| cell(Some(f64::from_le_bytes(bytes)))).collect();
        }
        // From the right, since a varied value may hold commas.
        let text = String::from_utf8_lossy(&line.start);
        let numbers = text.rsplit(',').take(line.cells.saturating_sub(inputs));
        let mut cells = Vec::from_iter(numbers.map(|number| cell(number.parse().ok())));
        cells.reverse();
        cells
    }

    pub(super) fn write_header(self, out: &mut dyn Write, names: &[String], rows: usize) -> io::Result<()> {
        let mut header = Vec::new();
        match self {
            Format::Csv => csv::push_header(&mut header, names),
            Format::Npy => header = npy::header(&[rows as u64, names.len() as u64]),
        }
        out.write_all(&header)
    }

    /// With `width` cells before the error.
    pub(super) fn write_line(self, out: &mut dyn Write, line: &Line, width: usize) -> io::Result<()> {
        let empty: &[u8] = if self == Format::Npy { &NAN } else { b"," };
        out.write_all(&line.start)?;
        out.write_all(&empty.repeat(width.saturating_sub(line.cells)))?;
        out.write_all(&line.end)
    }

    /// The whole rows of a table, without its header and any last row that was cut.
    pub(super) fn lines(self, mut input: impl BufRead) -> io::Result<impl Iterator<Item = io::Result<Line>>> {
        let row_length = match self {
            Format::Csv => csv_row(&mut input).map(|_| 0)?,
            Format::Npy => npy_row_length(&mut input)?,
        };
        let mut next = move || match self {
            Format::Csv => Ok(csv_row(&mut input)?.map(Line::of_csv)),
            Format::Npy => {
                let mut row = Vec::new();
                let is_whole = (&mut input).take(row_length).read_to_end(&mut row)? as u64 == row_length;
                Ok(is_whole.then(|| Line::of_npy(row)))
            }
        };
        Ok(std::iter::from_fn(move || next().transpose()))
    }
}

fn csv_row(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let (mut row, mut quotes) = (Vec::new(), 0);
    while let read @ 1.. = input.read_until(b'\n', &mut row)? {
        quotes += row[row.len() - read..].iter().filter(|&&byte| byte == b'"').count();
        if quotes % 2 == 0 && row.ends_with(b"\n") {
            return Ok(Some(row));
        }
    }
    Ok(None)
}

fn npy_row_length(input: &mut impl Read) -> io::Result<u64> {
    let mut header = [0; npy::HEADER_LENGTH];
    input.read_exact(&mut header)?;
    let header = String::from_utf8_lossy(&header);
    let width = header.rsplit_once(')').and_then(|(open, _)| open.rsplit_once(", ")?.1.parse::<u32>().ok());
    let width =
        width.filter(|&width| width > 0).ok_or_else(|| io::Error::other("its header is not a sweep's"))?;
    Ok(8 * u64::from(width))
}
