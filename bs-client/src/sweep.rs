//! A model run once for each combination of some parameters' values.

use std::collections::HashMap;

use bs_diagnostic::{Diagnostic, Result};
use bs_formats::output::{Cell, Report};
use bs_model::Overrides;
use bs_physics::Statistics;
use bs_protocol::{FromServer, SweepRequest, ToServer, WorkerCount};

use crate::connection::{Connection, Server, out_of_turn};
use crate::model::{ModelFile, clash};
use crate::sink::{Sink, Wish};

const MOST_CASES: usize = 1_000_000;
type Measure = fn(&Statistics) -> f64;
const MEASURES: [(&str, Measure); 3] =
    [("peak", |column| column.peak), ("rms", Statistics::rms), ("last", |column| column.last)];

pub struct SweepOptions {
    /// Each parameter with its values. The last changes fastest.
    pub vary: Vec<(String, Vec<String>)>,
    pub overrides: Overrides,
    /// How many cases run at once.
    pub workers: WorkerCount,
}

pub struct Sweep<'a> {
    file: &'a mut ModelFile,
    options: SweepOptions,
    connection: Connection,
    /// By case; None until it has finished.
    outcomes: Vec<Option<Outcome>>,
}

/// A case's columns, with their statistics.
type Outcome = Result<Vec<(String, Statistics)>>;

pub struct Swept {
    /// A row for each case that has finished.
    pub table: Report,
    /// Why some cases never finished.
    pub cut_short: Option<Diagnostic>,
    /// Says how many cases failed, if any did.
    pub failures: Option<Diagnostic>,
    pub has_results: bool,
}

impl SweepOptions {
    /// Returns the number of cases.
    fn check(&self, file: &ModelFile) -> Result<usize> {
        file.check_overrides(&self.overrides)?;
        let mut cases = 1_usize;
        for (index, (name, values)) in self.vary.iter().enumerate() {
            file.check_parameter(name)?;
            if self.vary[..index].iter().any(|(earlier, _)| earlier == name) {
                let cause = format!("--vary names {name:?} twice");
                return Err(Diagnostic::new(cause, "give all its values in one list"));
            } else if values.is_empty() {
                return Err(Diagnostic::new(
                    format!("--vary has no values for {name:?}"),
                    "give one or more",
                ));
            } else if file.is_set(name) {
                return Err(clash(name, "--set", "--vary"));
            } else if name == "seed" && self.overrides.seed.is_some() {
                return Err(clash(name, "--seed", "--vary"));
            }
            cases = cases.saturating_mul(values.len());
        }
        if cases > MOST_CASES {
            let cause = format!("the sweep has {cases} cases, past the limit of {MOST_CASES}");
            return Err(Diagnostic::new(cause, "use fewer values, or several sweeps"));
        }
        if matches!(self.workers, WorkerCount::PerBody | WorkerCount::Elastic) {
            let cause = "a sweep runs each case whole on one worker";
            return Err(Diagnostic::new(cause, "give --workers a number, or auto"));
        }
        Ok(cases)
    }

    fn settings(&self, mut case: usize) -> Vec<(String, String)> {
        let mut settings = Vec::new();
        for (name, values) in self.vary.iter().rev() {
            settings.insert(0, (name.clone(), values[case % values.len()].clone()));
            case /= values.len();
        }
        settings
    }
}

impl<'a> Sweep<'a> {
    pub fn start(
        file: &'a mut ModelFile,
        server: &Server,
        options: SweepOptions,
        sink: &mut dyn Sink,
    ) -> Result<Self> {
        let cases = options.check(file)?;
        let mut connection = Connection::open(server, &file.document, sink)?;
        let request = SweepRequest { overrides: options.overrides.clone(), workers: options.workers, cases };
        connection.send(&ToServer::Sweep(request))?;
        Ok(Sweep { file, options, connection, outcomes: vec![None; cases] })
    }

    pub fn cases(&self) -> usize {
        self.outcomes.len()
    }

    /// Runs the cases. It is an error only if there is no row to show, or if the model itself is at fault.
    pub fn finish(mut self, sink: &mut dyn Sink) -> Result<Swept> {
        let cut_short = self.run_cases(sink).err();
        let Sweep { file, options, connection, outcomes } = self;
        drop(connection);
        let errors: Vec<&Diagnostic> =
            outcomes.iter().flatten().filter_map(|outcome| outcome.as_ref().err()).collect();
        let has_results = outcomes.iter().flatten().any(Result::is_ok);
        if let Some(error) = cut_short.as_ref().filter(|_| !has_results && errors.is_empty()) {
            return Err(error.clone());
        }
        // A mistake that every case shares with the model as it stands is bad input, and not a failed case.
        if !has_results
            && let Err(fault) = check_model(file, &options.overrides, sink)
            && errors.iter().all(|error| error.to_string() == fault.to_string())
        {
            return Err(fault);
        }
        let failures = errors.first().map(|&first| {
            let (failed, cases) = (errors.len(), outcomes.len());
            let without_cure = Diagnostic { cure: String::new(), ..first.clone() };
            let cause = format!(
                "{failed} of {cases} cases failed; the column `error` says why. The first: {without_cure}"
            );
            Diagnostic::failure(cause, &first.cure)
        });
        Ok(Swept { table: table(&options, &outcomes), cut_short, failures, has_results })
    }

    fn run_cases(&mut self, sink: &mut dyn Sink) -> Result<()> {
        let (mut window, mut sent, mut done) = (0, 0, 0);
        while done < self.cases() {
            if let Wish::Halt = sink.poll()? {
                return Err(Diagnostic::interrupted());
            }
            if sent < self.cases() && sent - done < window {
                match self.file.source(&self.options.settings(sent), sink) {
                    Ok(source) => self.connection.send(&ToServer::Case { number: sent, source })?,
                    Err(error) => {
                        self.outcomes[sent] = Some(Err(error));
                        done += 1;
                    }
                }
                sent += 1;
                continue;
            }
            match self.connection.poll(sink)? {
                // Enough ahead that no worker waits for the client.
                Some(FromServer::SweepReady { workers }) => window = 2 * workers + 4,
                Some(FromServer::CaseDone { number, outcome })
                    if number < sent && self.outcomes[number].is_none() =>
                {
                    self.outcomes[number] = Some(outcome.map_err(|failure| self.connection.explain(failure)));
                    done += 1;
                }
                Some(_) => return Err(out_of_turn()),
                None => {}
            }
            sink.progress(done as u64);
        }
        Ok(())
    }
}

fn check_model(file: &mut ModelFile, overrides: &Overrides, sink: &mut dyn Sink) -> Result<()> {
    let mut model = file.build(overrides, sink)?;
    let schedule = model.columns(overrides).and_then(|_| model.schedule(overrides));
    schedule.map(drop).map_err(|error| file.document.explain(error))
}

fn table(options: &SweepOptions, outcomes: &[Option<Outcome>]) -> Report {
    // A parameter may change which columns there are.
    let mut header = Vec::from_iter(options.vary.iter().map(|(name, _)| name.clone()));
    let mut places = HashMap::new();
    for (name, _) in outcomes.iter().flatten().flatten().flatten() {
        places.entry(name).or_insert_with(|| {
            header.extend(MEASURES.map(|(measure, _)| format!("{name}.{measure}")));
            header.len() - MEASURES.len()
        });
    }
    header.push("error".into());
    let row = |(case, outcome): (usize, &Option<Outcome>)| {
        let number_or_text = |(_, value): (String, String)| {
            value
                .parse()
                .ok()
                .filter(|number: &f64| number.is_finite())
                .map_or(Cell::Text(value), Cell::Number)
        };
        let mut cells: Vec<Cell> = options.settings(case).into_iter().map(number_or_text).collect();
        cells.resize(header.len(), Cell::Empty);
        match outcome.as_ref()? {
            Ok(columns) => {
                for (name, statistics) in columns {
                    cells[places[name]..]
                        .iter_mut()
                        .zip(MEASURES)
                        .for_each(|(cell, (_, measure))| *cell = Cell::Number(measure(statistics)));
                }
            }
            Err(error) => {
                cells[header.len() - 1] = Cell::Text(bs_protocol::text::one_line(&error.to_string()))
            }
        }
        Some(cells)
    };
    Report { rows: outcomes.iter().enumerate().filter_map(row).collect(), header }
}
