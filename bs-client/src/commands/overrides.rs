//! The options of `run` and `sweep` that stand in for parts of the model.

use bs_model::Overrides;
use bs_physics::Method;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::input::model::ModelFile;
use bs_diagnostic::{Diagnostic, Result};

#[derive(clap::Args)]
pub(crate) struct OverrideArgs {
    /// The time step: a number, an expression, or auto
    #[arg(long, allow_negative_numbers = true)]
    step: Option<String>,
    /// The time to stop at: a number or an expression
    #[arg(long, value_name = "TIME", allow_negative_numbers = true)]
    stop: Option<String>,
    /// The integration method
    #[arg(long, value_parser = PossibleValuesParser::new(Method::ALL.map(Method::name)).map(|name| method_named(&name)))]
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

fn method_named(name: &str) -> Method {
    Method::ALL.into_iter().find(|method| method.name() == name).unwrap_or_default()
}

/// Two options give `name` a value, and one of them would be ignored.
fn clash(name: &str, options: [&str; 2]) -> Diagnostic {
    Diagnostic::new(
        format!("{} and {} both give {name} a value", options[0], options[1]),
        "leave one of them out",
    )
}

impl OverrideArgs {
    pub(crate) fn to_overrides(&self, file: &ModelFile) -> Result<Overrides> {
        if self.seed.is_some() && file.is_set("seed") {
            return Err(clash("seed", ["--seed", "--set"]));
        }
        let OverrideArgs { method, seed, .. } = *self;
        Ok(Overrides {
            step: self.step.clone(),
            stop: self.stop.clone(),
            method,
            every: self.every.clone(),
            columns: self.columns.clone(),
            seed,
        })
    }

    /// Refuses to sweep over a parameter that another option would hold still.
    pub(super) fn allow_varying(&self, file: &ModelFile, name: &str) -> Result<()> {
        if file.is_set(name) {
            return Err(clash(name, ["--set", "--vary"]));
        }
        if name == "seed" && self.seed.is_some() {
            return Err(clash(name, ["--seed", "--vary"]));
        }
        Ok(())
    }
}
