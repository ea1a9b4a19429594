//! A checkpoint's bytes: the frame that all formats share, and format 2 inside it.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use bs_diagnostic::{Diagnostic, Result};
use bs_physics::NUMERICS_VERSION;
use ring::digest::{Context, SHA256, SHA256_OUTPUT_LEN, digest};
use serde::{Deserialize, Serialize};

use super::contents::{Arrays, Contents, Group, Header};
use super::format1;
use crate::npy::with_plain_nan;
use crate::output::{Mark, write_atomically};

const MAGIC: &[u8] = b"bodyspring checkpoint\n";
const FORMAT: u32 = 2;
/// How many numbers are written at a time.
const CHUNK: usize = 1 << 13;

/// The line of JSON that comes before the arrays.
#[derive(Serialize, Deserialize)]
struct Index {
    run: Header,
    steps: u64,
    out: Option<Mark>,
    arrays: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    group: Group,
    name: String,
    length: usize,
}

pub(super) fn write(path: &Path, Contents { header, steps, out, arrays }: Contents) -> Result<()> {
    let entries = arrays.iter().map(|((group, name), values)| Entry {
        group: *group,
        name: name.clone(),
        length: values.len(),
    });
    let index = Index { run: header, steps, out, arrays: entries.collect() };
    write_atomically(path, |file| {
        let mut checksum = Context::new(&SHA256);
        let mut put = |bytes: &[u8]| {
            checksum.update(bytes);
            file.write_all(bytes)
        };
        put(&[MAGIC, &FORMAT.to_le_bytes(), &NUMERICS_VERSION.to_le_bytes()].concat())?;
        put((serde_json::to_string(&index)? + "\n").as_bytes())?;
        for chunk in arrays.values().flat_map(|values| values.chunks(CHUNK)) {
            put(
                Vec::from_iter(chunk.iter().map(|&value| with_plain_nan(value).to_le_bytes())).as_flattened()
            )?;
        }
        file.write_all(checksum.finish().as_ref())
    })
}

pub(super) fn read(path: &Path, notes: &mut Vec<Diagnostic>) -> Result<Contents<'static>> {
    let bytes = read_if_marked(path)
        .map_err(|error| refusal(path, &error.to_string(), "name the file that --checkpoint wrote"))?;
    let (format, numerics, body) = unframe(&bytes).ok_or_else(|| damaged(path))?;
    let decode = match format {
        1 if numerics <= NUMERICS_VERSION => format1::migrate,
        FORMAT if numerics <= NUMERICS_VERSION => decode,
        _ => {
            let cause = format!(
                "it has format {format} and numerics {numerics}; \
                 this release has format {FORMAT} and numerics {NUMERICS_VERSION}"
            );
            return Err(refusal(path, &cause, "resume it with the release that wrote it, or a later one"));
        }
    };
    if numerics < NUMERICS_VERSION {
        let cause = format!(
            "{} is from an earlier release (numerics {numerics}, now {NUMERICS_VERSION}), \
             so the last digits of later rows may differ from that release's",
            path.display()
        );
        notes.push(Diagnostic::note(cause, ""));
    }
    decode(body).ok_or_else(|| damaged(path))
}

/// Another kind of file is refused from its first bytes, since it may be endless.
fn read_if_marked(path: &Path) -> io::Result<Vec<u8>> {
    let mut file = File::open(path)?;
    let mut bytes = Vec::new();
    file.by_ref().take(MAGIC.len() as u64).read_to_end(&mut bytes)?;
    if bytes != MAGIC {
        return Err(io::Error::other("it is not a checkpoint"));
    }
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The format, the numerics version and the body, if the checksum is right.
fn unframe(bytes: &[u8]) -> Option<(u32, u32, &[u8])> {
    let (covered, checksum) = bytes.split_last_chunk::<SHA256_OUTPUT_LEN>()?;
    let (format, rest) = covered.strip_prefix(MAGIC)?.split_first_chunk()?;
    let (numerics, body) = rest.split_first_chunk()?;
    let is_whole = digest(&SHA256, covered).as_ref() == checksum;
    is_whole.then_some((u32::from_le_bytes(*format), u32::from_le_bytes(*numerics), body))
}

fn decode(body: &[u8]) -> Option<Contents<'static>> {
    let (line, rest) = body.split_at(body.iter().position(|&byte| byte == b'\n')? + 1);
    let index: Index = serde_json::from_slice(line).ok()?;
    let (mut numbers, []) = rest.as_chunks() else { return None };
    let mut arrays = Arrays::new();
    for Entry { group, name, length } in index.arrays {
        let values = numbers.split_off(..length)?;
        arrays.insert((group, name), values.iter().map(|&bytes| f64::from_le_bytes(bytes)).collect());
    }
    numbers.is_empty().then_some(Contents { header: index.run, steps: index.steps, out: index.out, arrays })
}

pub fn damaged(path: &Path) -> Diagnostic {
    refusal(path, "it is damaged or cut short", "use another copy of it, or start the run again")
}

fn refusal(path: &Path, cause: &str, cure: &str) -> Diagnostic {
    Diagnostic::new(format!("cannot resume from {}: {cause}", path.display()), cure)
}
