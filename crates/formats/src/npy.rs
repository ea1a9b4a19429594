//! NumPy's `.npy`: a vector or a matrix of plain numbers.

use std::io::{self, Write};

pub(crate) const SIGNATURE: &[u8] = b"\x93NUMPY";
const SAVE_AGAIN: &str = "copy it again, or save it again with numpy.save";

/// The width, and the values row by row. The error is a cause, to follow the file's name, and a cure.
pub(crate) fn read(file: &[u8]) -> Result<(usize, Vec<f64>), (String, &'static str)> {
    let (header, data) = split(file).ok_or(("its .npy header is damaged".into(), SAVE_AGAIN))?;
    let field = |key: &str| Some(header.split_once(key)?.1.trim_start_matches(['\'', '"', ':', ' ']));
    let kind = field("descr").and_then(|rest| rest.split(['\'', '"']).next()).unwrap_or_default();
    let (size, convert) = element(kind).ok_or_else(|| unsupported(kind))?;
    let (rows, width) = field("shape").and_then(shape).ok_or((
        "it is neither a vector nor a matrix".into(),
        "save an array with one axis or two; squeeze() drops those of length 1",
    ))?;
    if rows == 0 {
        return Err(("it has no rows of data".into(), "check that it is the right file"));
    }
    let data = rows.checked_mul(width).and_then(|count| data.get(..count.checked_mul(size)?));
    let data = data.ok_or_else(|| {
        (format!("it is cut short of the {rows} rows that its header promises"), SAVE_AGAIN)
    })?;
    let by_column = field("fortran_order").is_some_and(|rest| rest.starts_with("True"));
    let value = |index: usize| {
        let place = if by_column { index % width * rows + index / width } else { index };
        let mut bytes = [0; 8];
        bytes[..size].copy_from_slice(&data[place * size..][..size]);
        if kind.starts_with('>') {
            bytes[..size].reverse();
        }
        convert(u64::from_le_bytes(bytes))
    };
    Ok((width, (0..rows * width).map(value).collect()))
}

fn unsupported(kind: &str) -> (String, &'static str) {
    let (what, cure) = match kind.trim_start_matches(['<', '>', '|']).chars().next() {
        Some('[') => ("named fields", "save numpy.column_stack of the fields that you need"),
        Some('c') => ("complex numbers", "save array.real, or abs(array)"),
        Some('f') => ("floats of neither 32 nor 64 bits", "save array.astype(float)"),
        _ => ("values that are not plain numbers", "save array.astype(float)"),
    };
    (format!("it holds {what}"), cure)
}

fn split(file: &[u8]) -> Option<(&str, &[u8])> {
    let (length, rest) = match file.strip_prefix(SIGNATURE)? {
        [1, _, a, b, rest @ ..] => (u32::from_le_bytes([*a, *b, 0, 0]), rest),
        [2 | 3, _, a, b, c, d, rest @ ..] => (u32::from_le_bytes([*a, *b, *c, *d]), rest),
        _ => return None,
    };
    let (header, data) = rest.split_at_checked(length as usize)?;
    Some((str::from_utf8(header).ok()?, data))
}

type Conversion = fn(u64) -> f64;

/// An element's size in bytes, and its value from its bits.
fn element(kind: &str) -> Option<(usize, Conversion)> {
    match kind.strip_prefix(['<', '>', '|'])? {
        "f8" => Some((8, f64::from_bits)),
        "f4" => Some((4, |bits| f32::from_bits(bits as u32).into())),
        "i8" => Some((8, |bits| bits as i64 as f64)),
        "i4" => Some((4, |bits| (bits as i32).into())),
        "i2" => Some((2, |bits| (bits as i16).into())),
        "i1" => Some((1, |bits| (bits as i8).into())),
        "u8" => Some((8, |bits| bits as f64)),
        "u4" => Some((4, |bits| bits as f64)),
        "u2" => Some((2, |bits| bits as f64)),
        "u1" => Some((1, |bits| bits as f64)),
        _ => None,
    }
}

fn shape(text: &str) -> Option<(usize, usize)> {
    let (inside, _) = text.strip_prefix('(')?.split_once(')')?;
    // Python 2 wrote a long integer as `8L`.
    let lengths = inside
        .split(',')
        .map(|length| length.trim().trim_end_matches('L'))
        .filter(|length| !length.is_empty());
    match lengths.map(|length| length.parse().ok()).collect::<Option<Vec<usize>>>()?[..] {
        [rows] => Some((rows, 1)),
        [rows, width] if width > 0 => Some((rows, width)),
        _ => None,
    }
}

/// Long enough for any shape, so that a growing file can have its header rewritten in place.
pub(crate) const HEADER_LENGTH: usize = 128;

/// Of version 1.0, for doubles along two axes or more.
pub(crate) fn header(shape: &[u64]) -> Vec<u8> {
    let shape = Vec::from_iter(shape.iter().map(u64::to_string)).join(", ");
    let length = HEADER_LENGTH - SIGNATURE.len() - 4;
    let fields = format!("{{'descr': '<f8', 'fortran_order': False, 'shape': ({shape}), }}");
    [SIGNATURE, &[1, 0, length as u8, 0], format!("{fields:0$}\n", length - 1).as_bytes()].concat()
}

/// Zero has no sign, as in our text.
pub(crate) fn bytes(value: f64) -> [u8; 8] {
    with_plain_nan(value + 0.0).to_le_bytes()
}

/// The sign of a computed NaN depends on the processor: x86 sets it, and ARM does not.
pub(crate) fn with_plain_nan(value: f64) -> f64 {
    if value.is_nan() { f64::NAN } else { value }
}

/// The values come row by row.
pub(crate) fn write(
    out: &mut dyn Write,
    (rows, columns): (usize, usize),
    values: impl Iterator<Item = f64>,
) -> io::Result<()> {
    out.write_all(&header(&[rows as u64, columns as u64]))?;
    write_values(out, values)
}

pub(crate) fn write_values(out: &mut dyn Write, mut values: impl Iterator<Item = f64>) -> io::Result<()> {
    values.try_for_each(|value| out.write_all(&bytes(value)))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_nan_of_x86_is_stored_as_that_of_arm() {
        let [x86, arm] = [0xfff8_u64 << 48, 0x7ff8 << 48];
        assert_eq!(super::bytes(f64::from_bits(x86)), arm.to_le_bytes());
    }
}
