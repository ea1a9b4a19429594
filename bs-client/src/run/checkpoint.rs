//! The checkpoint file. docs/checkpoints.md describes its format, which every later release must read.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use bs_diagnostic::number_text;
use bs_model::{Overrides, Setup, Source};
use bs_physics::{Clock, Method, NUMERICS_VERSION};
use bs_protocol::{Ready, Snapshot};
use bs_protocol::{decode, encode};
use ring::digest::{Context, SHA256, SHA256_OUTPUT_LEN, digest};
use serde::{Deserialize, Serialize};

use crate::commands::run::Args;
use crate::progress::note;
use bs_diagnostic::{Diagnostic, Result};
use bs_formats::output::{Mark, RowWriter, write_atomically};
use bs_plot::History;

const MAGIC: &[u8] = b"bodyspring checkpoint\n";
/// To change `Checkpoint` or any type in it, raise this and keep a reader for each earlier format.
/// `tests/fixtures/format-1.ckpt` must go on opening.
const FORMAT: u32 = 1;
const SAME_RUN: &str =
    "only --stop and the workers may differ from the run that made the checkpoint; repeat its --set options";

#[derive(Serialize, Deserialize)]
pub(super) struct Checkpoint {
    pub(super) identity: Identity,
    pub(super) output: Output,
    pub(super) setup: Setup,
    pub(super) snapshot: Arc<Snapshot>,
}

/// What the run had written at the snapshot.
#[derive(Serialize, Deserialize)]
pub(super) struct Output {
    /// None where the rows went to a pipe.
    pub(super) mark: Option<Mark>,
    pub(super) history: Option<History>,
}

/// What makes a run the same run.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Identity {
    /// A hash of each section and file of the model.
    model: Vec<(String, [u8; SHA256_OUTPUT_LEN])>,
    /// As given on the command line.
    stop: Option<f64>,
    patterns: Option<Vec<String>>,
    /// None until the server has said.
    settled: Option<Settled>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Settled {
    method: Method,
    step: f64,
    every: u64,
    start: u64,
    seed: u64,
    columns: Vec<String>,
}

impl Identity {
    pub(super) fn new(source: &Source, overrides: &Overrides) -> Identity {
        let hash = |text: String| {
            std::array::from_fn({
                let hash = digest(&SHA256, text.as_bytes());
                move |place| hash.as_ref()[place]
            })
        };
        let model = source.fingerprint_parts().into_iter().map(|(name, text)| (name, hash(text))).collect();
        Identity { model, stop: overrides.stop.as_ref().and_then(|stop| stop.parse().ok()), patterns: overrides.columns.clone(), settled: None }
    }

    /// A finished run, once resumed, goes on to the model's own stop.
    pub(super) fn mark_finished(&mut self) {
        self.stop = None;
    }

    /// Takes what the server made of the model. A resumed run must have come out the same.
    pub(super) fn settle(&mut self, Ready { schedule, seed, columns, .. }: &Ready) -> Result<()> {
        let now = Settled {
            method: schedule.method,
            step: schedule.step,
            every: schedule.every,
            start: schedule.start,
            seed: *seed,
            columns: columns.clone(),
        };
        let Some(then) = self.settled.replace(now.clone()) else { return Ok(()) };
        let interval = |settled: &Settled| number_text(Clock::new(settled.step).time(settled.every));
        let differences = [
            (
                then.method != now.method,
                format!("the method was {}, and is now {}", then.method.name(), now.method.name()),
            ),
            (
                then.step != now.step,
                format!("the step was {}, and is now {}", number_text(then.step), number_text(now.step)),
            ),
            (
                then.every != now.every,
                format!("--every was {}, and is now {}", interval(&then), interval(&now)),
            ),
            (then.seed != now.seed, format!("the seed was {}, and is now {}", then.seed, now.seed)),
            (then.start != now.start, "the start of the output has changed".to_owned()),
            (then.columns != now.columns, "the columns have changed".to_owned()),
        ];
        let difference = differences.into_iter().find(|(differs, _)| *differs);
        difference
            .map_or(Ok(()), |(_, what)| Err(Diagnostic::new(format!("cannot resume: {what}"), SAME_RUN)))
    }
}

impl Checkpoint {
    pub(super) fn write(&self, path: &Path) -> Result<()> {
        let pieces = [
            MAGIC.to_vec(),
            FORMAT.to_le_bytes().to_vec(),
            NUMERICS_VERSION.to_le_bytes().to_vec(),
            encode(self),
        ];
        let mut checksum = Context::new(&SHA256);
        pieces.iter().for_each(|piece| checksum.update(piece));
        write_atomically(path, |out| {
            pieces
                .iter()
                .try_for_each(|piece| out.write_all(piece))
                .and_then(|()| out.write_all(checksum.finish().as_ref()))
        })
    }

    pub(super) fn read(path: &Path) -> Result<Checkpoint> {
        let refusal = |cause: &str, cure: &str| {
            Diagnostic::new(format!("cannot resume from {}: {cause}", path.display()), cure)
        };
        let unreadable =
            |error: std::io::Error| refusal(&error.to_string(), "name the file that --checkpoint wrote");
        let (mut file, mut bytes) = (File::open(path).map_err(unreadable)?, Vec::new());
        file.by_ref().take(MAGIC.len() as u64).read_to_end(&mut bytes).map_err(unreadable)?;
        if bytes != MAGIC {
            return Err(refusal("it is not a checkpoint", "name the file that --checkpoint wrote"));
        }
        file.read_to_end(&mut bytes).map_err(unreadable)?;
        let damaged =
            || refusal("it is damaged or cut short", "use another copy of it, or start the run again");
        let (content, checksum) = bytes.split_last_chunk::<SHA256_OUTPUT_LEN>().ok_or_else(damaged)?;
        let (format, rest) =
            content.get(MAGIC.len()..).and_then(<[u8]>::split_first_chunk).ok_or_else(damaged)?;
        let (numerics, body) = rest
            .split_first_chunk()
            .filter(|_| digest(&SHA256, content).as_ref() == checksum)
            .ok_or_else(damaged)?;
        let (format, numerics) = (u32::from_le_bytes(*format), u32::from_le_bytes(*numerics));
        if format != FORMAT || numerics > NUMERICS_VERSION {
            let cause = format!(
                "it has format {format} and numerics {numerics}; this release has format {FORMAT} and numerics {NUMERICS_VERSION}"
            );
            return Err(refusal(&cause, "resume it with the release that wrote it, or a later one"));
        }
        if numerics < NUMERICS_VERSION {
            note(format_args!(
                "{} is from an earlier release (numerics {numerics}, now {NUMERICS_VERSION}), \
                 so the last digits of later rows may differ from that release's",
                path.display()
            ));
        }
        decode(body).map_err(|_| damaged())
    }

    /// Checks that the model and `--out` are this checkpoint's, and fills in the options that were left out.
    pub(super) fn adopt(
        &self,
        identity: &mut Identity,
        overrides: &mut Overrides,
        args: &Args,
    ) -> Result<()> {
        let then = &self.identity;
        let changed = then
            .model
            .iter()
            .filter(|part| !identity.model.contains(part))
            .chain(identity.model.iter().filter(|part| !then.model.contains(part)));
        let mut changed: Vec<&str> = changed.map(|(name, _)| name.as_str()).collect();
        changed.sort_unstable();
        changed.dedup();
        if !changed.is_empty() {
            return Err(Diagnostic::new(
                format!(
                    "cannot resume {}: these have changed: {}",
                    args.model.model.display(),
                    changed.join(", ")
                ),
                SAME_RUN,
            ));
        }
        match (&args.out, &self.output.mark) {
            (Some(path), Some(mark)) => RowWriter::verify(path, mark)?,
            (Some(path), None) if path.is_file() => {
                let cause = format!(
                    "cannot continue {}: the run that made the checkpoint had no --out",
                    path.display()
                );
                return Err(Diagnostic::new(cause, "name a new file, which gets the later rows"));
            }
            _ => {}
        }
        if let Some(settled) = &then.settled {
            overrides.method.get_or_insert(settled.method);
            overrides.seed.get_or_insert(settled.seed);
            overrides.step = overrides
                .step
                .take()
                .filter(|step| step != "auto")
                .or_else(|| Some(number_text(settled.step)));
            overrides.every.get_or_insert(number_text(Clock::new(settled.step).time(settled.every)));
        }
        overrides.stop = overrides.stop.take().or(then.stop.map(number_text));
        overrides.columns = overrides.columns.take().or_else(|| then.patterns.clone());
        *identity = Identity { stop: identity.stop.or(then.stop), ..then.clone() };
        Ok(())
    }
}
