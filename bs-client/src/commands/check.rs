//! `bs-client check`

use std::path::PathBuf;

use bs_diagnostic::number_text;
use bs_model::{Model, Overrides, Schedule, rounded};

use super::report::{tell_notes, title};
use crate::commands::style::StyleArgs;
use crate::input::model::{KnownRecord, ModelArgs, ModelFile};
use bs_diagnostic::Result;
use bs_formats::output::{check_targets, write_to};

/// Check a model, and show its counts, its stable step and its records
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bs-client check building.toml --plot building.png")]
pub(crate) struct Args {
    #[command(flatten)]
    model: ModelArgs,
    /// Draw the model, as it was understood, in this file (.png or .svg)
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    style: StyleArgs,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let file = ModelFile::open(&args.model)?;
    let mut model = file.build(&Overrides::default())?;
    if let Some(path) = &args.plot {
        check_targets(&[("--plot", path, bs_plot::EXTENSIONS)], &file.input_paths())?;
    }
    let mut lines = facts(&mut model).map_err(|error| file.explain(error))?;
    lines.extend(file.records().iter().map(|known| ("record", describe_record(known, &model))));
    tell_notes(&model);
    if let Some(path) = &args.plot {
        bs_plot::model(path, &model, &title(&file, "model"), &args.style.style())?;
    }
    write_to(None, |out| lines.iter().try_for_each(|(label, text)| writeln!(out, "{label:<13}{text}")))
}

fn facts(model: &mut Model) -> Result<Vec<(&'static str, String)>, bs_diagnostic::Diagnostic> {
    let columns = model.columns(&Overrides::default())?.names.len();
    let schedule = model.check_time()?;
    let (network, method) = (&model.network, model.method(&Overrides::default())?);
    let held = network.bodies.mass.find(|mass| mass == 0.0).len();
    let held = if held > 0 { format!(" ({held} fixed or moved)") } else { String::new() };
    let mut lines = vec![
        ("dimensions", network.dimensions.to_string()),
        ("bodies", format!("{}{held}", network.body_count())),
        ("springs", network.spring_count().to_string()),
        ("forces", network.forces.len().to_string()),
        ("columns", format!("t and {columns} more")),
    ];
    let factors = |(alpha, beta)| format!("alpha {}, beta {}", number_text(alpha), number_text(beta));
    lines.extend(model.setup.rayleigh.map(|rayleigh| ("damping", factors(rayleigh))));
    lines.push(("method", method.name().into()));
    lines.push(("stable step", model.stable_step(method)?));
    lines.push(("run", schedule.map_or("no stop is given under [time]".into(), describe)));
    Ok(lines)
}

fn describe(Schedule { step, automatic, steps, every, .. }: Schedule) -> String {
    let automatic = if automatic { " (automatic)" } else { "" };
    let rows = if every == 1 { "step".into() } else { format!("{every} steps") };
    format!("{steps} steps of {}{automatic}, with a row every {rows}", number_text(step))
}

/// As its file has it and, where that differs, as the model feels it.
fn describe_record(KnownRecord { file, record, info, .. }: &KnownRecord, model: &Model) -> String {
    let scale = model.scale_of(record).unwrap_or(1.0);
    let peak = scale * record.at(info.peak_time);
    let mut text = format!("{}: {info}", file.escape_debug());
    if scale != 1.0 || peak != info.peak {
        text += &format!(
            "; with scale {}, that is {} in the model's units",
            number_text(scale),
            number_text(rounded(peak, 6))
        );
    }
    text
}
