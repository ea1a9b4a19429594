//! The options that several commands share.

use std::path::{Path, PathBuf};

use bs_diagnostic::{Diagnostic, Result};
use bs_model::Overrides;
use bs_physics::Method;
use bs_protocol::parse_address;
use bs_server::ClusterOptions;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::caller::Caller;
use crate::connection::Server;
use crate::model::{ModelFile, method_named};

#[derive(clap::Args)]
pub(super) struct ModelArgs {
    /// The model file, in TOML or JSON
    model: PathBuf,
    /// Give one of the model's parameters another value; may be repeated
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<String>,
}

impl ModelArgs {
    pub(super) fn open(&self, caller: &dyn Caller) -> Result<ModelFile> {
        let given = caller.given();
        let is_file = given.model.is_none();
        let opened = ModelFile::among(given, &self.model);
        let mut file =
            opened.map_err(
                |error| if is_file { pointing_to_examples(&self.model, error, caller) } else { error },
            )?;
        parse_settings(&self.set)?.iter().try_for_each(|(name, value)| file.set(name, value))?;
        Ok(file)
    }
}

/// The names and values of `--set`.
pub(super) fn parse_settings(settings: &[String]) -> Result<Vec<(String, String)>> {
    let parse = |setting: &String| {
        let (name, value) = setting.split_once('=').unwrap_or_default();
        if name.trim().is_empty() || value.trim().is_empty() {
            let cause = format!("--set {setting:?} does not give a name and a value");
            return Err(Diagnostic::new(cause, "write --set NAME=VALUE, as in --set k=2.5"));
        }
        Ok((name.trim().to_owned(), value.trim().to_owned()))
    };
    settings.iter().map(parse).collect()
}

/// A bare name that is no file's may be that of a built-in model.
fn pointing_to_examples(path: &Path, error: Diagnostic, caller: &dyn Caller) -> Diagnostic {
    let is_bare = |name: &&str| name.chars().all(|character| character.is_alphanumeric() || character == '-');
    let Some(name) = path.to_str().filter(is_bare).filter(|_| !path.exists()) else { return error };
    let how = match caller.receiver() {
        Some(_) => format!("give bs.example({name:?})"),
        None => format!("save it first: bs-client example {name} > {name}.toml"),
    };
    let cure = format!("check its name and its folder; to use a built-in model, {how}");
    Diagnostic::new(format!("cannot read {name}: there is no such file"), cure)
}

#[derive(Clone, clap::Args)]
pub(super) struct OverrideArgs {
    /// The time step: a number, an expression, or auto
    #[arg(long, allow_negative_numbers = true)]
    step: Option<String>,
    /// The time to stop at: a number or an expression
    #[arg(long, value_name = "TIME", allow_negative_numbers = true)]
    stop: Option<String>,
    /// The integration method
    #[arg(long, value_parser = PossibleValuesParser::new(Method::ALL.map(Method::name)).try_map(|name| method_named(&name)))]
    method: Option<Method>,
    /// The time between rows: a number or an expression, that makes a whole number of steps
    #[arg(long, value_name = "TIME", allow_negative_numbers = true)]
    every: Option<String>,
    /// The columns, such as 'b1.u,*.v,energy.total'
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    columns: Option<Vec<String>>,
    /// The seed of rand(), randn() and the baths
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

impl OverrideArgs {
    pub(super) fn overrides(&self) -> Overrides {
        let OverrideArgs { step, stop, method, every, columns, seed } = self.clone();
        Overrides { step, stop, method, every, columns, seed, ..Overrides::default() }
    }
}

#[derive(clap::Args)]
pub(super) struct ServerArgs {
    /// Use the server that runs at this address, and not a private one
    #[arg(long, value_name = "ADDR", value_parser = parse_address)]
    server: Option<String>,
    #[command(flatten)]
    cluster: ClusterOptions,
}

impl ServerArgs {
    pub(super) fn key_file(&self) -> Option<PathBuf> {
        self.cluster.key_file().map(Path::to_owned)
    }

    pub(super) fn server(&self) -> Result<Server> {
        match self.server.clone() {
            None => Ok(Server::Private {
                executable: bs_worker::os::own_executable(),
                cluster: Box::new(self.cluster.clone()),
            }),
            Some(_) if self.cluster.has_server_options() => Err(Diagnostic::new(
                "with --server, the only cluster option is --key-file",
                "give the others to that bs-server, or leave out --server",
            )),
            Some(address) => Ok(Server::Running { address, key_file: self.key_file() }),
        }
    }
}

pub(super) fn parse_count(text: &str) -> Result<usize, &'static str> {
    text.trim().parse().ok().filter(|&count| count > 0).ok_or("give a whole number, 1 or more")
}

pub(super) fn parse_direction(text: &str) -> Result<[f64; 3], &'static str> {
    const FORMS: &str =
        "give an axis (x, y, z, -x, ...) or one number for each axis, not all zero, such as 1,1";
    let text = text.trim_matches([' ', '[', ']']).to_lowercase();
    let (sign, letter) = text.strip_prefix('-').map_or((1.0, text.as_str()), |rest| (-1.0, rest));
    let axes = ["x", "y", "z"];
    if axes.contains(&letter) {
        return Ok(axes.map(|axis| sign * f64::from(axis == letter)));
    }
    let mut parts = [0.0; 3];
    for (axis, part) in text.split(',').enumerate() {
        *parts.get_mut(axis).ok_or(FORMS)? = part.trim().parse().or(Err(FORMS))?;
    }
    Ok(parts)
}
