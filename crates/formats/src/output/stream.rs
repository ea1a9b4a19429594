//! Pipes and devices, whose reader may keep a write waiting for ever.

use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

pub(super) const STANDARD_OUTPUT: &str = "standard output";

static AWAITS_READER: AtomicBool = AtomicBool::new(false);

/// Makes a write that blocks for as long as nobody reads, as one to a pipe does.
pub fn awaiting_reader<T>(write: impl FnOnce() -> T) -> T {
    let before = AWAITS_READER.swap(true, Ordering::SeqCst);
    let written = write();
    AWAITS_READER.store(before, Ordering::SeqCst);
    written
}

pub fn is_awaiting_reader() -> bool {
    AWAITS_READER.load(Ordering::SeqCst)
}

/// A writer whose waits an interrupt can end.
pub(super) struct Stream(Box<dyn Write + Send>);

impl Stream {
    /// Standard output where there is no path.
    pub(super) fn open(path: Option<&Path>) -> io::Result<Stream> {
        Ok(Stream(match path {
            Some(path) => awaiting_reader(|| bs_os::open_stream(path))?,
            None => Box::new(io::stdout()),
        }))
    }
}

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        awaiting_reader(|| self.0.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        awaiting_reader(|| self.0.flush())
    }
}
