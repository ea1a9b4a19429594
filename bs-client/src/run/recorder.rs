//! Where a run's rows go: the table and the plot.

use std::io::IsTerminal;
use std::time::{Duration, Instant};

use bs_protocol::Ready;

use super::checkpoint::Output;
use crate::commands::run::Args;
use bs_diagnostic::Result;
use bs_formats::output::{Mark, RowWriter, reread_rows};
use bs_plot::{Animation, History};

const FLUSH_INTERVAL: Duration = Duration::from_millis(200);
const REDRAW_INTERVAL: Duration = Duration::from_secs(2);

pub(super) struct Recorder<'a> {
    args: &'a Args,
    title: String,
    header: Vec<String>,
    /// Where a resumed run's table goes on.
    mark: Option<Mark>,
    /// None until there is something to write, so that a run that never starts leaves the old table.
    table: Option<RowWriter>,
    /// Whether rows and the progress bar share a screen.
    on_terminal: bool,
    history: Option<History>,
    has_rows: bool,
    next_flush: Instant,
    next_drawing: Instant,
}

impl<'a> Recorder<'a> {
    /// `earlier` is what a resumed run had written.
    pub(super) fn start(
        args: &'a Args,
        title: String,
        ready: &Ready,
        earlier: Option<Output>,
    ) -> Result<Self> {
        let header: Vec<String> = ["t".to_owned()].into_iter().chain(ready.columns.iter().cloned()).collect();
        let continued = args.out.as_deref().zip(earlier.as_ref().and_then(|earlier| earlier.mark.as_ref()));
        args.out.as_deref().map_or(Ok(()), RowWriter::check)?;
        let history = match (earlier.as_ref().map(|earlier| &earlier.history), continued) {
            (Some(Some(history)), _) => Some(history.clone()),
            _ if args.plot.is_none()
                && (args.checkpoint.is_none() || args.out.is_some() || earlier.is_some()) =>
            {
                None
            }
            (_, Some((path, mark))) => {
                let mut history = History::new(&ready.columns);
                reread_rows(path, mark, header.len(), |row| history.push_rows(row))?;
                Some(history)
            }
            (Some(None), None) => {
                crate::tell("note: the checkpoint holds no earlier rows, so the plot starts there");
                Some(History::new(&ready.columns))
            }
            (None, None) => Some(History::new(&ready.columns)),
        };
        let (now, on_terminal) = (Instant::now(), args.out.is_none() && std::io::stdout().is_terminal());
        Ok(Recorder {
            args,
            title,
            header,
            mark: continued.map(|(_, mark)| mark.clone()),
            table: None,
            on_terminal,
            history,
            has_rows: earlier.is_some(),
            next_flush: now,
            next_drawing: now + REDRAW_INTERVAL,
        })
    }

    fn table(&mut self) -> Result<&mut RowWriter> {
        let table = match (self.table.take(), self.args.out.as_deref(), &self.mark) {
            (Some(table), ..) => table,
            (None, Some(path), Some(mark)) => RowWriter::resume(path, &self.header, mark)?,
            (None, path, _) => RowWriter::create(path, &self.header)?,
        };
        Ok(self.table.insert(table))
    }

    pub(super) fn add(&mut self, rows: &[f64]) -> Result<()> {
        if rows.is_empty() {
            return Ok(());
        }
        self.has_rows = true;
        self.history.iter_mut().for_each(|history| history.push_rows(rows));
        match (self.on_terminal, self.table()?) {
            (true, table) => crate::progress::above(|| table.write_rows(rows).and_then(|()| table.flush())),
            (false, table) => table.write_rows(rows),
        }
    }

    pub(super) fn flush(&mut self) -> Result<()> {
        self.table()?.flush()
    }

    /// Lets whoever watches the files see the run go on.
    pub(super) fn keep_fresh(&mut self) -> Result<()> {
        let now = Instant::now();
        if now >= self.next_flush {
            self.table.as_mut().map_or(Ok(()), RowWriter::flush)?;
            self.next_flush = now + FLUSH_INTERVAL;
        }
        if now >= self.next_drawing {
            // A picture that cannot be drawn yet must not end the run; the last drawing reports it.
            self.draw().ok();
            self.next_drawing = Instant::now() + REDRAW_INTERVAL.max(20 * now.elapsed());
        }
        Ok(())
    }

    fn draw(&self) -> Result<()> {
        match (&self.args.plot, &self.history) {
            (Some(path), Some(history)) if self.has_rows => {
                history.draw(path, &self.title, &self.args.style.style())
            }
            _ => Ok(()),
        }
    }

    /// Puts the rows so far on the disk, for a checkpoint to rely on.
    pub(super) fn secure(&mut self) -> Result<Output> {
        let mark = Some(self.table()?.sync()?).filter(|mark| mark.length > 0);
        // The plot can be made again from a table on the disk.
        Ok(Output {
            history: self.history.clone().filter(|_| self.args.plot.is_some() || mark.is_none()),
            mark,
        })
    }

    pub(super) fn finish(self, animation: Option<&Animation>) -> Result<()> {
        let drawn = self.draw();
        let animated = self.args.animate.iter().zip(animation).filter(|_| self.has_rows);
        let animated = animated
            .into_iter()
            .try_for_each(|(path, animation)| animation.write(path, &self.title, &self.args.style.style()));
        drawn.and(animated).and(self.table.map_or(Ok(()), RowWriter::finish))
    }
}
