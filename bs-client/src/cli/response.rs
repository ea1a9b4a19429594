//! `bs-client response`

use bs_diagnostic::Result;

use super::caller::Caller;
use super::list;
use super::options::{ModelArgs, parse_direction};
use super::targets::{TABLES, Targets, title};
use crate::reports::{Analysis, Input, ResponseOptions};

/// Find the steady amplitude and phase for a harmonic input of amplitude 1
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  bs-client response absorber.toml --force b1 --frequencies 0.1:0.2:0.001 --plot response.png"
)]
pub(crate) struct Args {
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    input: InputArgs,
    /// In hertz: a,b,c or FROM:TO:STEP
    #[arg(long, value_name = "LIST", allow_hyphen_values = true)]
    frequencies: String,
    /// The input's direction: x, y, z or a vector such as 1,1 [default: that of the model's own input, or x]
    #[arg(long, allow_hyphen_values = true, value_parser = parse_direction)]
    direction: Option<[f64; 3]>,
    /// The columns to report, separated by commas [default: the model's]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    columns: Option<Vec<String>>,
    #[command(flatten)]
    targets: Targets,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct InputArgs {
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

pub(crate) fn run(args: Args, mut caller: &dyn Caller) -> Result<()> {
    let frequencies = list::numbers(&args.frequencies)?;
    let mut analysis = Analysis::new(args.model.open(caller)?, &mut caller)?;
    args.targets.check(TABLES, None, &analysis.file.input_paths())?;
    let (subject, input) = match (args.input.force, args.input.motion) {
        (Some(name), _) => (format!("response to a force on {name}"), Input::Force(name)),
        (_, Some(name)) => (format!("response to motion of {name}"), Input::Motion(name)),
        _ => ("response to ground acceleration".into(), Input::Ground),
    };
    let options = ResponseOptions { input, frequencies, direction: args.direction, columns: args.columns };
    let table = analysis.response(&options, &mut caller)?;
    if let Some(path) = &args.targets.plot {
        bs_plot::response(path, &table, &title(&analysis.file, &subject), &args.targets.style.style())?;
    }
    args.targets.write(caller, &table)
}
