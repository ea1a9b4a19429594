//! `bs-client settle`

use std::path::{Path, PathBuf};

use bs_model::{Model, Overrides};
use bs_physics::{Field, Motion};

use super::report::{Targets, refusal, tell_notes, title};
use crate::input::model::{ModelArgs, ModelFile};
use bs_diagnostic::Result;
use bs_formats::output::{Cell, Report, has_extension, write_state};

/// Find where a model comes to rest under its loads at t = 0
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  bs-client settle rope.toml --springs forces.csv --plot rope.png",
    mut_arg("out", |out| out.help("Write the state to this file (.csv, .npy or .vtu) instead of standard output"))
)]
pub(crate) struct Args {
    #[command(flatten)]
    model: ModelArgs,
    /// Write each spring's stretch and force, with tension positive, to this file (.csv or .npy)
    #[arg(long, value_name = "FILE")]
    springs: Option<PathBuf>,
    #[command(flatten)]
    targets: Targets,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let file = ModelFile::open(&args.model)?;
    let model = file.build(&Overrides::default())?;
    let springs = args.springs.as_deref().map(|path| ("--springs", path));
    args.targets.check(&["csv", "npy", "vtu"], springs, &file.input_paths())?;
    tell_notes(&model);
    let u = match &model.setup.settled {
        Some(u) => u.clone(),
        None => bs_analysis::settle(&model.network, &model.initial.u, &|body| model.names.body(body))
            .map_err(|problem| refusal(&args.model, problem))?,
    };
    if let Some(path) = &args.targets.plot {
        bs_plot::shape(path, &model, &u, &title(&file, "equilibrium"), &args.targets.style.style())?;
    }
    if let Some(path) = &args.springs {
        write_springs(path, &model, &u)?;
    }
    let v = vec![Field::same(0.0, model.network.body_count()); u.len()];
    write_state(args.targets.out.as_deref(), &model.names, &Motion { u, v }, Some(&model))
}

/// One row a spring. Only CSV can hold their names.
fn write_springs(path: &Path, model: &Model, u: &[Field]) -> Result<()> {
    let named = !has_extension(path, "npy");
    let mut names = model.names.all_springs(&model.network.springs.ends).into_iter();
    let row = |values: [f64; 2]| {
        let name = names.next().filter(|_| named).map(Cell::Text);
        name.into_iter().chain(values.map(Cell::Number)).collect()
    };
    let header =
        named.then_some("spring").into_iter().chain(["stretch", "force"]).map(String::from).collect();
    let rows = bs_analysis::stretches_and_tensions(&model.network, u).into_iter().map(row).collect();
    crate::with_notes(|notes| Report { header, rows }.write(Some(path), notes))
}
