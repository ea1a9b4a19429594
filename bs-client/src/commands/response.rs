//! `bs-client response`

use bs_analysis::{Drive, Response};
use bs_diagnostic::number_text;
use bs_model::{Columns, Model, Overrides};
use bs_physics::{Column, Held, Network, Signal};

use super::report::{Direction, TABLES, Targets, refusal, tell_notes, title};
use crate::input::list;
use crate::input::model::{ModelArgs, ModelFile};
use crate::tell;
use bs_diagnostic::{Diagnostic, Result};
use bs_formats::output::{Cell, Report};

const HIGHEST_FREQUENCY: f64 = 1e30;
const MOST_CELLS: usize = 50_000_000;

/// Find the steady amplitude and phase for a harmonic input of amplitude 1
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  bs-client response absorber.toml --force b1 --frequencies 0.1:0.2:0.001 --plot response.png"
)]
pub(crate) struct Args {
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    input: Input,
    /// In hertz: a,b,c or FROM:TO:STEP
    #[arg(long, value_name = "LIST", allow_hyphen_values = true)]
    frequencies: String,
    /// The input's direction: x, y, z or a vector such as 1,1 [default: that of the model's own input, or x]
    #[arg(long, allow_hyphen_values = true)]
    direction: Option<Direction>,
    /// The columns to report, separated by commas [default: the model's]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    columns: Option<Vec<String>>,
    #[command(flatten)]
    targets: Targets,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct Input {
    /// The input is a force on this body
    #[arg(long, value_name = "BODY")]
    force: Option<String>,
    /// The input is the displacement of this body
    #[arg(long, value_name = "BODY")]
    motion: Option<String>,
    /// The input is the acceleration of the ground
    #[arg(long)]
    ground: bool,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let frequencies = frequencies(&args.frequencies)?;
    let file = ModelFile::open(&args.model)?;
    let mut model = file.build(&Overrides::default())?;
    args.targets.check(TABLES, None, &file.input_paths())?;
    let (drive, subject) = args.input.drive(&model)?;
    let direction = match args.direction {
        Some(direction) => direction.within(model.network.dimensions)?,
        None => usual_direction(&model.network, drive),
    };
    let columns = columns(&file, &mut model, args.columns.clone())?;
    if 2 * columns.names.len() * frequencies.len() > MOST_CELLS {
        let cause = format!("the table would have more than {MOST_CELLS} cells");
        return Err(Diagnostic::new(cause, "give fewer --frequencies or --columns"));
    }
    model.note_missing_slope();
    tell_notes(&model);
    let report =
        Response::new(&model.network, &model.equilibrium(), drive, direction, &|body| model.names.body(body))
            .and_then(|response| table(response, &frequencies, &columns))
            .map_err(|problem| refusal(&args.model, problem))?;
    tell_resonances(&report);
    if let Some(path) = &args.targets.plot {
        bs_plot::response(path, &report, &title(&file, &subject), &args.targets.style.style())?;
    }
    crate::with_notes(|notes| report.write(args.targets.out.as_deref(), notes))
}

impl Input {
    /// With its description.
    fn drive(&self, model: &Model) -> Result<(Drive, String)> {
        let find = |option: &str, name: &str| {
            if name == "ground" {
                let cure =
                    "use --ground, whose input is its acceleration, or shake a fixed body with --motion";
                return Err(Diagnostic::new(format!("{option} needs a body, and the ground is none"), cure));
            }
            model.names.find_body(name).map_err(|error| crate::bad_input(format!("{option}: {error}")))
        };
        Ok(match (&self.force, &self.motion) {
            (Some(name), _) => {
                (Drive::Force(find("--force", name)?), format!("response to a force on {name}"))
            }
            (_, Some(name)) => {
                (Drive::Motion(find("--motion", name)?), format!("response to motion of {name}"))
            }
            _ => (Drive::Ground, "response to ground acceleration".into()),
        })
    }
}

fn frequencies(text: &str) -> Result<Vec<f64>> {
    let frequencies = list::numbers(text)?;
    match frequencies.iter().find(|frequency| !(0.0..=HIGHEST_FREQUENCY).contains(frequency)) {
        Some(&bad) => Err(Diagnostic::new(
            format!("--frequencies holds {}", number_text(bad)),
            format!("give frequencies in hertz, from 0 to {HIGHEST_FREQUENCY:e}"),
        )),
        None => Ok(frequencies),
    }
}

/// The direction in which the model itself has this input, or else the first axis that it can act on.
fn usual_direction(network: &Network, drive: Drive) -> [f64; 3] {
    if network.dimensions == 1 {
        return Direction::axis(0);
    }
    let mut axes = 0..network.dimensions;
    let (stated, axis) = match drive {
        Drive::Ground => (network.ground.as_ref().map(|ground| ground.direction), None),
        Drive::Force(body) => (
            network.forces.iter().find(|force| force.bodies.contains(body)).map(|force| force.direction),
            axes.find(|&axis| network.held_at(body, axis).is_none()),
        ),
        Drive::Motion(body) => {
            let moves = |held: &Held| !matches!(held.displacement, Signal::Constant(_));
            (None, axes.find(|&axis| network.held_at(body, axis).is_some_and(moves)))
        }
    };
    stated.unwrap_or_else(|| {
        let axis = axis.unwrap_or(0);
        tell(format_args!("note: the input acts along {}; --direction changes that", ["x", "y", "z"][axis]));
        Direction::axis(axis)
    })
}

/// The columns that were asked for, less those that have no amplitude and phase.
fn columns(file: &ModelFile, model: &mut Model, asked: Option<Vec<String>>) -> Result<Columns> {
    let is_explicit = asked.is_some();
    let all = model
        .columns(&Overrides { columns: asked, ..Overrides::default() })
        .map_err(|error| file.explain(error))?;
    let (kept, dropped): (Vec<(String, Column)>, _) =
        all.names.into_iter().zip(all.columns).partition(|(_, column)| Response::covers(*column));
    if let Some((name, _)) = dropped.first() {
        if kept.is_empty() && is_explicit {
            let cause =
                format!("{name} does not swing in proportion to the input, so it has no amplitude or phase");
            return Err(Diagnostic::new(
                cause,
                "give --columns of bodies or springs, such as '*.u*' or '*.force'",
            ));
        }
        tell(format_args!(
            "note: energy and heat columns such as {name} have no amplitude or phase, and are left out"
        ));
    }
    if kept.is_empty() && !is_explicit {
        let displacements = if model.network.dimensions == 1 { "*.u" } else { "*.u*" };
        return columns(file, model, Some(vec![displacements.into()]));
    }
    let (names, columns) = kept.into_iter().unzip();
    Ok(Columns { names, columns, modes: Vec::new() })
}

fn table(mut response: Response, frequencies: &[f64], columns: &Columns) -> Result<Report, Diagnostic> {
    let headings =
        columns.names.iter().flat_map(|name| [format!("{name}.amplitude"), format!("{name}.phase")]);
    let header: Vec<String> = std::iter::once("frequency".to_owned()).chain(headings).collect();
    let mut rows = Vec::with_capacity(frequencies.len());
    for &frequency in frequencies {
        let phasors = response.at(frequency, &columns.columns)?.unwrap_or_default();
        let mut row = vec![Cell::Number(frequency)];
        row.extend(phasors.iter().flat_map(|phasor| [phasor.amplitude, phasor.phase]).map(Cell::Number));
        row.resize(header.len(), Cell::Empty);
        rows.push(row);
    }
    Ok(Report { header, rows })
}

fn tell_resonances(report: &Report) {
    let mut unbounded =
        report.rows.iter().filter(|row| row.contains(&Cell::Empty)).filter_map(|row| row[0].number());
    let Some(first) = unbounded.next() else { return };
    let others = match unbounded.count() {
        0 => String::new(),
        more => format!(" (and {more} more)"),
    };
    let (cause, cure) = if first == 0.0 {
        ("nothing holds the model still", "start above 0, or fix a body")
    } else {
        ("that is a resonance without damping", "add damping, or move the frequency a little")
    };
    tell(format_args!(
        "warning: the response at {} Hz{others} is unbounded, so its row is empty: {cause}\n  help: {cure}",
        number_text(first)
    ));
}
