//! `bs-client sweep`

use std::path::PathBuf;
use std::time::{Duration, Instant};

use bs_diagnostic::{Diagnostic, Kind, Result};
use bs_formats::output::{CaseRow, Cell, KeptRow, SweepTable, check_targets, is_stream, journal_path};
use bs_plot::ChartKind;
use bs_protocol::WorkerCount;

use super::caller::{Caller, Progress, TABLE};
use super::console::above;
use super::list;
use super::options::{ModelArgs, OverrideArgs, ServerArgs};
use super::style::chart_among;
use super::targets::{TABLES, Targets, title};
use crate::sink::{Sink, Wish};
use crate::sweep::{Study, Sweep, SweepOptions, Tally};

const FLUSH_INTERVAL: Duration = Duration::from_millis(50);
/// Flushes are also this many times their own duration apart, since one that adds columns rewrites the file.
const FLUSH_SPACING: u32 = 10;

/// Each case with its cells, if a picture or a program wants them.
type Plotted = Option<Vec<(usize, Vec<Cell>)>>;

/// Run a model once for each combination of values, and list figures of each column, or their averages
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bs-client sweep building.toml --vary scale=0.5:2:0.5 --vary record=a.at2,b.at2 --plot sweep.png
  bs-client sweep building.toml --cases suite.csv --vary scale=0.1:2:0.1 --average record --statistics p16,p50,p84 --chart ida --plot ida.png")]
pub(crate) struct Args {
    #[command(flatten)]
    model: ModelArgs,
    /// A parameter, or seed, with its values: a,b,c or FROM:TO:STEP. The last one given changes fastest
    #[arg(long, value_name = "NAME=LIST", required_unless_present = "cases")]
    vary: Vec<String>,
    /// A table with a column for each parameter and a row for each case; it is crossed with any --vary
    #[arg(long, value_name = "TABLE")]
    cases: Option<PathBuf>,
    /// The figures of each column: peak, peak_t, rms, last, min, max, mean [default: peak,rms,last]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    keep: Option<Vec<String>>,
    /// Give one row for all values of this varied name, or of several. Peaks count by their size
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    average: Vec<String>,
    /// What --average lists: mean, std, sem, min, max, median, or a percentile such as p84 [default: mean,sem]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    statistics: Option<Vec<String>>,
    /// What --plot draws, in place of the figures against a parameter
    #[arg(long, value_name = "KIND", requires = "plot", value_parser = chart_among(&[ChartKind::Ida, ChartKind::Profile]))]
    chart: Option<ChartKind>,
    /// Keep the whole rows of --out, and run the other cases
    #[arg(long, requires = "out")]
    resume: bool,
    #[command(flatten)]
    overrides: OverrideArgs,
    /// How many workers run the cases: a number, or auto for one on each core of the hosts
    #[arg(long, value_name = "HOW MANY", default_value = "auto")]
    workers: WorkerCount,
    #[command(flatten)]
    targets: Targets,
    #[command(flatten)]
    server: ServerArgs,
}

pub(crate) fn run(args: Args, mut caller: &dyn Caller) -> Result<()> {
    caller.watch_interrupts();
    let file = args.model.open(caller)?;
    let vary = args.vary.iter().map(|text| name_and_values(text)).collect::<Result<_>>()?;
    let overrides = args.overrides.overrides();
    let options = SweepOptions {
        cases: args.cases.clone(),
        vary,
        overrides,
        workers: args.workers,
        keep: args.keep.clone(),
        average: args.average.clone(),
        statistics: args.statistics.clone(),
    };
    let mut study = Study::new(file, options, &mut caller)?;
    args.check_targets(&mut study)?;
    if args.chart == Some(ChartKind::Ida) {
        bs_plot::check_ida(&study.layout, &study.inputs(0))?;
    }
    let server = caller.server(args.server.server()?)?;
    let mut table = SweepTable::new(args.targets.out.as_deref(), study.layout.clone(), study.fingerprint())?;
    table.has_fixed_columns = !table.is_saved() && study.has_fixed_columns(&mut caller);
    let mut plotted = (args.targets.plot.is_some() || caller.receiver().is_some()).then(Vec::new);
    let tally =
        if args.resume { resume(&mut table, &mut study, &mut plotted, caller)? } else { Tally::default() };
    let progress = caller.progress(tally.cases() as u64, study.case_count() as u64, "cases");
    let mut sweep = Sweep::start(study, tally, &server, &mut caller)?;
    let is_written = args.targets.is_written(caller);
    if is_written || args.targets.plot.is_some() {
        caller.defer_interrupts("the table is incomplete".into());
    }

    let mut monitor =
        Monitor { caller, progress, table, is_written, written: Ok(()), next_flush: Instant::now(), plotted };
    let ran = monitor.record_all(&mut sweep);
    let Monitor { table, written, plotted, progress, .. } = monitor.finish();
    drop(progress);
    let mut notes = Vec::new();
    let reports = plotted.map(|rows| table.columns.reports(rows, &mut notes));
    // A table that is written has given the notes.
    if !is_written {
        caller.notes(notes);
    }
    if let Some((receiver, reports)) = caller.receiver().zip(reports.as_ref()) {
        receiver.table(TABLE, reports.averaged.as_ref().unwrap_or(&reports.cases));
        receiver.value("title", title(&sweep.study.file, "sweep").into());
    }
    if let Some((path, reports)) =
        args.targets.plot.as_ref().zip(reports).filter(|_| sweep.tally.has_results())
    {
        let is_of_a_chain = bs_plot::is_along_a_chain(reports.cases.header.iter().map(String::as_str));
        let subject = match args.chart {
            Some(ChartKind::Ida) => "incremental dynamic analysis",
            Some(ChartKind::Profile) if is_of_a_chain => "profile along the chain",
            Some(ChartKind::Profile) => "response up the height",
            _ => "sweep",
        };
        let (title, style) = (title(&sweep.study.file, subject), args.targets.style.style());
        bs_plot::sweep(path, &reports, args.chart, &title, &style)?;
    }
    if ran.is_err() && caller.is_interrupted() {
        if table.is_saved() && sweep.tally.cases() > 0 {
            caller.note(Diagnostic::note("the table is incomplete", "go on with --resume"));
        }
        return Err(Diagnostic::interrupted());
    }
    ran.and(written)?;
    match sweep.tally.failures() {
        // An exception would take the good rows from a program.
        Some(failures) if caller.receiver().is_some() && sweep.tally.has_results() => {
            caller.note(Diagnostic { kind: Kind::Warning, ..failures });
            Ok(())
        }
        failures => failures.map_or(Ok(()), Err),
    }
}

impl Args {
    fn check_targets(&self, study: &mut Study) -> Result<()> {
        let Targets { out, plot, .. } = &self.targets;
        let journal = out.as_deref().filter(|out| !is_stream(out)).map(journal_path);
        // The table is begun before the later cases read their records, and may replace none of them.
        if [out, plot, &journal].into_iter().flatten().any(|target| target.exists()) {
            study.list_files();
        }
        let mut inputs = study.file.input_paths();
        inputs.extend(self.cases.iter().cloned().chain(self.server.key_file()));
        self.targets.check(TABLES, None, &inputs)?;
        journal.iter().try_for_each(|journal| check_targets(&[("--out", journal, &[])], &inputs))
    }
}

/// Takes over the rows that the table has.
fn resume(
    table: &mut SweepTable,
    study: &mut Study,
    plotted: &mut Plotted,
    mut caller: &dyn Caller,
) -> Result<Tally> {
    let mut tally = Tally::default();
    let noun = if study.layout.average.is_some() { "case" } else { "row" };
    table.resume(|KeptRow { case, files, figures, error }| {
        if case >= study.case_count() {
            return Err("it has more rows than the sweep has cases".into());
        } else if study.files_digest(case, error.is_some(), &mut caller) != files {
            return Err(format!(
                "a table or a record has changed since its {noun} {} was computed",
                case + 1
            ));
        }
        tally.add(error.as_ref().map(|error| Diagnostic::failure(error, "")).as_ref());
        let cells = [study.inputs(case), figures, vec![error.map_or(Cell::Empty, Cell::Text)]].concat();
        plotted.iter_mut().for_each(|rows| rows.push((case, cells.clone())));
        Ok(cells)
    })?;
    if tally.cases() > 0 {
        let cause = format!("the table has {} of the {} cases already", tally.cases(), study.case_count());
        caller.note(Diagnostic::note(cause, ""));
    }
    Ok(tally)
}

fn name_and_values(text: &str) -> Result<(String, Vec<String>)> {
    let (name, values) = text.split_once('=').ok_or_else(|| {
        Diagnostic::new(format!("--vary {text:?} has no ="), "write NAME=LIST, as in k=1:2:0.5")
    })?;
    Ok((name.trim().to_owned(), list::values(values)?))
}

struct Monitor<'a> {
    caller: &'a dyn Caller,
    progress: Progress<'a>,
    table: SweepTable,
    is_written: bool,
    /// After an error, the table takes no more rows.
    written: Result<()>,
    next_flush: Instant,
    plotted: Plotted,
}

impl Monitor<'_> {
    /// Whatever ends the sweep, the rows that have finished are recorded.
    fn record_all(&mut self, sweep: &mut Sweep) -> Result<()> {
        let ran = loop {
            match sweep.next_row(self) {
                Ok(Some(row)) => self.record(row, &mut sweep.study),
                ended => break ended.map(drop),
            }
        };
        while let Some(row) = sweep.leftover_row(self) {
            self.record(row, &mut sweep.study);
        }
        ran
    }

    fn record(&mut self, row: CaseRow, study: &mut Study) {
        let case = row.case;
        let cells = if self.is_written && self.written.is_ok() {
            let files = self
                .table
                .is_saved()
                .then(|| study.files_digest(row.case, row.outcome.is_err(), &mut Vec::new()));
            self.table.add(row, files.unwrap_or_default())
        } else {
            self.table.columns.cells(row)
        };
        if let Some(rows) = &mut self.plotted {
            rows.push((case, cells));
        }
    }

    fn finish(mut self) -> Self {
        let mut notes = Vec::new();
        self.written = self.written.and_then(|()| above(|| self.table.finish(&mut notes)));
        self.caller.notes(notes);
        self
    }
}

impl Sink for Monitor<'_> {
    fn note(&mut self, note: Diagnostic) {
        self.caller.note(note);
    }

    fn remark(&mut self, note: Diagnostic) {
        self.caller.remark(note);
    }

    fn progress(&mut self, done: u64) {
        (self.progress)(done);
    }

    fn poll(&mut self) -> Result<Wish> {
        let now = Instant::now();
        if self.table.is_full() || self.table.has_waiting_rows() && now >= self.next_flush {
            self.written = above(|| self.table.flush());
            self.next_flush = Instant::now() + FLUSH_INTERVAL.max(FLUSH_SPACING * now.elapsed());
        }
        match &self.written {
            // The picture needs every case, even if the reader of the table has seen enough.
            Err(Diagnostic { kind: Kind::ClosedPipe, .. }) if self.plotted.is_some() => {}
            written => written.clone()?,
        }
        self.caller.poll()
    }
}
