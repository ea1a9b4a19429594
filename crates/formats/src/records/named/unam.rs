//! UNAM's Archivo Estándar de Aceleración, version 2.0: lines of `key : value`, then a column for each channel.
//!
//! A fact that each channel has is a list, `/0.01/0.01/0.01`, in one line for channels 1 to 6 and one for 7 to 12.

use bs_diagnostic::Result;

use super::fields;
use super::lines::{self, Line};
use crate::records::channel::Channel;
use crate::records::file::RecordFile;
use crate::records::preamble::{Preamble, Stated};
use crate::records::tokens::decimal;
use crate::records::unit::{Quantity, Unit};

pub(super) const NAME: &str = "UNAM";

/// Published files hold a row or two more than they state.
const SPARE_ROWS: usize = 2;

fn is_title(line: &str) -> bool {
    lines::starts_with(line, "ARCHIVO ESTANDAR DE ACELERACION")
}

pub(super) fn read(file: &RecordFile, text: &str) -> Option<Result<Vec<Channel>>> {
    let lines = lines::signed(text, is_title)?;
    let title = lines.iter().position(|line| is_title(line.0))?;
    Some(channels(file, &lines[title..]))
}

fn channels(file: &RecordFile, lines: &[Line]) -> Result<Vec<Channel>> {
    let lacks = |fact| lines::lacks(file, NAME, lines[0], fact);
    let first_row = first_row(lines).ok_or_else(|| lacks("the heading DATOS DE ACELERACION"))?;
    let (header, rows) = lines.split_at(first_row);
    let number = |key, channel: usize| {
        let Stated { value, line } = *list(header, key).get(channel)?;
        decimal(value).filter(|&value| value > 0.0).map(|value| Stated { value, line })
    };
    let is_decimated = number("FACTOR DE DECIMACION", 0).is_some_and(|factor| factor.value != 1.0);
    let describe = |(channel, name): (usize, Stated<_>)| {
        let count = number("NUM. TOTAL DE MUESTRAS", channel).ok_or_else(|| lacks("a count of samples"))?;
        let rate = number("VEL. DE MUESTREO", channel).filter(|_| !is_decimated);
        let by_rate = rate.map(|rate| Stated { value: 1.0 / rate.value, ..rate });
        let mut preamble = Preamble {
            count: Some(Stated { value: count.value as usize, line: count.line }),
            intervals: by_rate.into_iter().chain(number("INTERVALO DE MUESTREO", channel)).collect(),
            units: units(header),
            quantities: vec![Stated { value: Quantity::Acceleration, line: lines[0].1 }],
            ..Preamble::default()
        };
        if let Some(seconds) = number("DURACION DEL REGISTRO", channel).filter(|_| is_decimated) {
            preamble.add_rough_duration(seconds);
        }
        Ok((name.value, preamble))
    };
    let headers = list(header, "ORIENTACION").into_iter().enumerate().map(describe).collect::<Result<_>>()?;
    let format = lines::find(header, "FORMATO DATOS").and_then(|line| lines::fortran_format(line.0));
    fields::columns(file, headers, rows, Some(format.map_or(10, |(_, width)| width)), SPARE_ROWS)
}

/// The names of the columns stand between two rulers.
fn first_row(lines: &[Line]) -> Option<usize> {
    let heading = lines.iter().position(|line| lines::starts_with(line.0, "DATOS DE ACELERACION"))?;
    (heading..lines.len())
        .filter(|&at| lines::starts_with(lines[at].0, "-----"))
        .nth(1)
        .map(|ruler| ruler + 1)
}

fn list<'a>(header: &[Line<'a>], key: &str) -> Vec<Stated<&'a str>> {
    let items = |&(text, line): &Line<'a>| {
        let items = text.split_once(':').unwrap_or_default().1.split('/').map(str::trim);
        items.filter(|item| !item.is_empty()).map(move |value| Stated { value, line })
    };
    header.iter().filter(|line| lines::starts_with(line.0, key)).flat_map(items).collect()
}

/// `Gal (cm/s/s)` gives the unit twice. Other lines have units too, but those are of the sensor.
fn units(header: &[Line]) -> Vec<Stated<Unit>> {
    let Some((text, line)) = lines::find(header, "UNIDADES DE LOS DATOS") else { return Vec::new() };
    let spellings = text.split_once(':').unwrap_or_default().1.trim().split('(');
    spellings.filter_map(Unit::parse).map(|value| Stated { value, line }).collect()
}
