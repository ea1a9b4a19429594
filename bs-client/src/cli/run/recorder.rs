//! Where a run's rows go: the table and the plot.

use std::io::IsTerminal;
use std::path::Path;
use std::time::{Duration, Instant};

use bs_diagnostic::{Diagnostic, Result, number_text};
use bs_formats::checkpoint::{SavedRun, damaged};
use bs_formats::output::{Mark, RowWriter, reread_rows};
use bs_physics::{Clock, Every};
use bs_plot::{ChartKind, History, Hysteresis, Style};

use super::args::Args;
use super::pictures::Pictures;
use crate::cli::caller::{Caller, Receiver};
use crate::cli::console::above;
use crate::run::Run;

const FLUSH_INTERVAL: Duration = Duration::from_millis(200);
const REDRAW_INTERVAL: Duration = Duration::from_secs(2);

pub(super) struct Recorder<'a> {
    args: &'a Args,
    receiver: Option<&'a dyn Receiver>,
    title: String,
    header: Vec<String>,
    /// Of the plot.
    style: Style,
    /// Where a resumed run's table goes on.
    mark: Option<Mark>,
    /// The mark of a table that this run does not continue, and the step at which its rows end.
    set_aside: Option<(Mark, u64)>,
    /// None until there is something to write, so that a run that never starts leaves the old table.
    table: Option<RowWriter>,
    /// Whether rows and the progress bar share a screen.
    on_terminal: bool,
    history: Option<History>,
    /// A checkpoint does not hold it.
    hysteresis: Option<Hysteresis>,
    has_rows: bool,
    next_flush: Instant,
    next_drawing: Instant,
}

/// What a run had written at its checkpoint.
#[derive(Default)]
pub(super) struct Earlier {
    /// Where `--out` goes on, if it does.
    mark: Option<Mark>,
    set_aside: Option<(Mark, u64)>,
    history: Option<History>,
}

impl Earlier {
    /// Checks that `out` is the table of the checkpoint `saved`, which was read from `path`, or else a new file.
    pub(super) fn of(
        saved: &SavedRun,
        path: &Path,
        out: Option<&Path>,
        caller: &dyn Caller,
    ) -> Result<Earlier> {
        match (out, &saved.mark) {
            (Some(out), Some(mark)) => RowWriter::verify(out, mark)?,
            (Some(out), None) if out.is_file() => {
                let cause = format!(
                    "cannot continue {}: the run that made the checkpoint had no --out",
                    out.display()
                );
                return Err(Diagnostic::new(cause, "name a new file, which gets the later rows"));
            }
            _ => {}
        }
        let history = (!saved.plot.is_empty()).then(|| {
            History::from_arrays(&saved.header.settings.columns, |name| {
                Some(saved.plot.get(name)?.as_slice())
            })
            .ok_or_else(|| damaged(path))
        });
        let ends_at = saved.header.out_ends_at.unwrap_or(saved.steps);
        if let Some(out) = out.filter(|_| ends_at < saved.steps) {
            let [from, to] = [ends_at, saved.steps]
                .map(|step| number_text(Clock::new(saved.header.settings.step).time(step)));
            let cause = format!("{} lacks the rows after t = {from} and up to t = {to}", out.display());
            caller.note(Diagnostic::warning(cause, "a run that was resumed without --out printed them"));
        }
        let set_aside = saved.mark.clone().filter(|_| out.is_none()).map(|mark| (mark, ends_at));
        Ok(Earlier { mark: out.and(saved.mark.clone()), set_aside, history: history.transpose()? })
    }
}

impl<'a> Recorder<'a> {
    pub(super) fn start(
        args: &'a Args,
        caller: &'a dyn Caller,
        title: String,
        run: &Run,
        earlier: Option<Earlier>,
    ) -> Result<Self> {
        args.out.as_deref().map_or(Ok(()), RowWriter::check)?;
        let (header, mut style) = (run.row_header(), args.style.style());
        style.log_x |= args.chart.is_none() && matches!(run.ready.schedule.every, Every::PerDecade { .. });
        let is_resumed = earlier.is_some();
        let Earlier { mark, set_aside, mut history } = earlier.unwrap_or_default();
        // Rows that go to no file can be plotted after a resume only if the checkpoint holds them.
        let is_for_checkpoint = args.checkpoint.is_some() && args.out.is_none() && !is_resumed;
        // Gives the picture the rows before the checkpoint.
        let catch_up = |push: &mut dyn FnMut(&[f64])| match args.out.as_deref().zip(mark.as_ref()) {
            Some((path, mark)) => reread_rows(path, mark, header.len(), push),
            None if is_resumed => {
                caller.note(Diagnostic::note(
                    "the checkpoint holds no earlier rows, so the plot starts there",
                    "",
                ));
                Ok(())
            }
            None => Ok(()),
        };
        let mut hysteresis = None;
        match args.chart {
            Some(ChartKind::Hysteresis) => {
                let hysteresis = hysteresis.insert(Hysteresis::new(&header)?);
                catch_up(&mut |row| hysteresis.push_rows(row))?;
            }
            Some(ChartKind::Profile) => bs_plot::check_profile(&header)?,
            _ => {}
        }
        if history.is_none()
            && (args.plot_of_columns().is_some() && hysteresis.is_none() || is_for_checkpoint)
        {
            let history = history.insert(History::new(&header[1..]));
            catch_up(&mut |row| history.push_rows(row))?;
        }
        let (now, receiver) = (Instant::now(), caller.receiver());
        if let Some(receiver) = receiver {
            receiver.header(&header);
            receiver.value("title", title.as_str().into());
        }
        Ok(Recorder {
            args,
            receiver,
            title,
            header,
            style,
            mark,
            set_aside,
            table: None,
            on_terminal: args.out.is_none() && std::io::stdout().is_terminal(),
            history,
            hysteresis,
            has_rows: is_resumed,
            next_flush: now,
            next_drawing: now + REDRAW_INTERVAL,
        })
    }

    /// None if the rows go to a program alone.
    fn table(&mut self) -> Result<Option<&mut RowWriter>> {
        let table = match (self.table.take(), self.args.out.as_deref(), &self.mark) {
            (Some(table), ..) => table,
            (None, None, _) if self.receiver.is_some() => return Ok(None),
            (None, Some(path), Some(mark)) => RowWriter::resume(path, &self.header, mark)?,
            (None, path, _) => RowWriter::create(path, &self.header)?,
        };
        Ok(Some(self.table.insert(table)))
    }

    pub(super) fn add(&mut self, rows: &[f64]) -> Result<()> {
        self.has_rows = true;
        self.history.iter_mut().for_each(|history| history.push_rows(rows));
        self.hysteresis.iter_mut().for_each(|hysteresis| hysteresis.push_rows(rows));
        self.receiver.into_iter().for_each(|receiver| receiver.rows(rows));
        match (self.on_terminal, self.table()?) {
            (true, Some(table)) => above(|| table.write_rows(rows).and_then(|()| table.flush())),
            (false, Some(table)) => table.write_rows(rows),
            (_, None) => Ok(()),
        }
    }

    pub(super) fn flush(&mut self) -> Result<()> {
        self.table()?.map_or(Ok(()), RowWriter::flush)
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
        let Some(path) = self.args.plot_of_columns().filter(|_| self.has_rows) else { return Ok(()) };
        let (title, style) = (&self.title, &self.style);
        match (&self.hysteresis, &self.history) {
            (Some(hysteresis), _) => hysteresis.draw(path, title, style),
            (_, Some(history)) if self.args.chart.is_some() => history.draw_profile(path, title, style),
            (_, Some(history)) => history.draw(path, title, style),
            (None, None) => Ok(()),
        }
    }

    /// Puts the rows so far on the disk, and adds to the checkpoint what it needs to go on with them.
    pub(super) fn secure(&mut self, saved: &mut SavedRun) -> Result<()> {
        saved.mark = self.table()?.map(RowWriter::sync).transpose()?.filter(|mark| mark.length > 0);
        // The plot can be made again from a table on the disk.
        let history =
            self.history.iter().filter(|_| self.args.plot_of_columns().is_some() || saved.mark.is_none());
        saved.plot =
            history.flat_map(History::to_arrays).map(|(name, values)| (name.into(), values)).collect();
        if let Some((mark, ends_at)) = self.set_aside.clone() {
            saved.mark = Some(mark);
            saved.header.out_ends_at = Some(ends_at);
        }
        Ok(())
    }

    pub(super) fn finish(self, pictures: &Pictures) -> Result<()> {
        let drawn = self.draw();
        let animated =
            if self.has_rows { pictures.write(&self.title, &self.args.style.style()) } else { Ok(()) };
        drawn.and(animated).and(self.table.map_or(Ok(()), RowWriter::finish))
    }
}
