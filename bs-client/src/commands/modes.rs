//! `bs-client modes`

use std::f64::consts::TAU;
use std::path::{Path, PathBuf};

use bs_analysis::NormalMode;
use bs_model::{Model, Overrides};
use bs_physics::{Field, Network};

use super::report::{Direction, TABLES, Targets, refusal, tell_notes, title};
use crate::input::model::{ModelArgs, ModelFile};
use crate::tell;
use bs_diagnostic::{Diagnostic, Result};
use bs_formats::output::{Cell, Report, has_extension};

/// Without `--count`, a model that has more modes than this gets only the lowest few.
const MOST_BY_DEFAULT: usize = 3000;
const LOWEST_FEW: usize = 10;

/// List a model's natural frequencies, lowest first
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  bs-client modes building.toml --count 3 --shapes shapes.csv --plot modes.png"
)]
pub(crate) struct Args {
    #[command(flatten)]
    model: ModelArgs,
    /// How many of the lowest modes to find [default: all, or 10 if there are over 3000]
    #[arg(long, value_name = "N", value_parser = parse_count, allow_negative_numbers = true)]
    count: Option<usize>,
    /// Write the shapes, each with unit modal mass, to this file (.csv or .npy)
    #[arg(long, value_name = "FILE")]
    shapes: Option<PathBuf>,
    /// The direction of mass_fraction: x, y, z or a vector such as 1,1 [default: the ground's, or x]
    #[arg(long, allow_hyphen_values = true)]
    direction: Option<Direction>,
    #[command(flatten)]
    targets: Targets,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let file = ModelFile::open(&args.model)?;
    let mut model = file.build(&Overrides::default())?;
    args.targets.check(TABLES, args.shapes.as_deref().map(|path| ("--shapes", path)), &file.input_paths())?;
    let direction = match args.direction {
        Some(direction) => direction.within(model.network.dimensions)?,
        None => usual_direction(&model.network),
    };
    model.note_missing_slope();
    tell_notes(&model);
    let count = choose_count(&args, bs_analysis::mode_count(&model.network))?;
    let about = model.equilibrium();
    let modes = bs_analysis::modes(&model.network, &about, Some(count), &|body| model.names.body(body))
        .map_err(|problem| refusal(&args.model, problem))?;
    tell_oddities(&model.network, &about, &modes);
    if let Some(path) = &args.targets.plot {
        bs_plot::modes(path, &model, &modes, &title(&file, "modes"), &args.targets.style.style())?;
    }
    if let Some(path) = &args.shapes {
        write_shapes(path, &model, &modes)?;
    }
    crate::with_notes(|notes| table(&modes, direction).write(args.targets.out.as_deref(), notes))
}

fn parse_count(text: &str) -> Result<usize, &'static str> {
    text.trim().parse().ok().filter(|&count| count > 0).ok_or("give a whole number, 1 or more")
}

fn choose_count(args: &Args, total: usize) -> Result<usize> {
    match args.count {
        _ if total == 0 => Err(Diagnostic::new(
            format!("{}: no body is free to move, so there are no modes", args.model.model.display()),
            "take `fixed` or `motion` off a body",
        )),
        Some(count) if count > total => {
            tell(format_args!("note: --count is {count}, but the model has only {total}"));
            Ok(total)
        }
        Some(count) => Ok(count),
        None if total > MOST_BY_DEFAULT => {
            tell(format_args!(
                "note: these are the lowest {LOWEST_FEW} of {total} modes; --count asks for more"
            ));
            Ok(LOWEST_FEW)
        }
        None => Ok(total),
    }
}

/// The ground's direction, or else the first axis along which something can move.
fn usual_direction(network: &Network) -> [f64; 3] {
    let is_open =
        |axis: &usize| network.held.iter().filter(|held| held.axis == *axis).count() < network.body_count();
    let first_open = || Direction::axis((0..network.dimensions).find(is_open).unwrap_or(0));
    network.ground.as_ref().map_or_else(first_open, |ground| ground.direction)
}

fn tell_oddities(network: &Network, about: &[Field], modes: &[NormalMode]) {
    let unstable = modes.iter().filter(|mode| mode.omega < 0.0).count();
    if unstable > 0 {
        tell(format_args!(
            "warning: the model is unstable here, in {unstable} of these modes; their omega is minus their rate of growth\n  \
             help: `settle = true` looks for a stable place, and takes the modes there"
        ));
    }
    let has_weight = network.dimensions > 1 && network.gravity != [0.0; 3] && !network.held.is_empty();
    if has_weight && about.iter().all(Field::is_zero) && modes.iter().any(|mode| mode.omega == 0.0) {
        tell(
            "note: some modes have no stiffness; gravity stiffens a rope or a pendulum only with `settle = true`",
        );
    }
}

fn table(modes: &[NormalMode], direction: [f64; 3]) -> Report {
    let row = |(index, mode): (usize, &NormalMode)| {
        let values = [
            Some((index + 1) as f64),
            Some(mode.omega),
            Some(mode.omega / TAU),
            (mode.omega > 0.0).then(|| TAU / mode.omega),
            mode.damping_ratio,
            Some(mode.mass_fraction(direction)),
        ];
        values.map(|value| value.map_or(Cell::Empty, Cell::Number)).into()
    };
    let header = ["mode", "omega", "frequency", "period", "damping_ratio", "mass_fraction"];
    Report { header: header.map(String::from).into(), rows: modes.iter().enumerate().map(row).collect() }
}

/// One row a body. Only CSV can hold their names.
fn write_shapes(path: &Path, model: &Model, modes: &[NormalMode]) -> Result<()> {
    let named = !has_extension(path, "npy");
    let axes = match model.network.dimensions {
        1 => &[""][..],
        dimensions => &[".ux", ".uy", ".uz"][..dimensions],
    };
    let headings =
        (1..=modes.len()).flat_map(|mode| axes.iter().map(move |axis| format!("mode{mode}{axis}")));
    let row = |body| {
        let entries = modes.iter().flat_map(|mode| &mode.shape).map(|field| Cell::Number(field.get(body)));
        named.then(|| Cell::Text(model.names.body(body))).into_iter().chain(entries).collect()
    };
    let header = named.then(|| "body".to_owned()).into_iter().chain(headings).collect();
    crate::with_notes(|notes| {
        Report { header, rows: (0..model.network.body_count()).map(row).collect() }.write(Some(path), notes)
    })
}
