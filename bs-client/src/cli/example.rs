//! `bs-client example`

use bs_diagnostic::{Diagnostic, Result};
use bs_formats::output::write_to;

use super::caller::Caller;
use crate::model::parse_toml;

/// A built-in model: its name and its text.
pub type Example = (&'static str, &'static str);

/// List the built-in models, or print one
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bs-client example three-bodies > model.toml")]
pub(crate) struct Args {
    /// The model to print
    name: Option<String>,
}

pub(crate) fn run(args: Args, examples: &[Example], caller: &dyn Caller) -> Result<()> {
    if let Some(receiver) = caller.receiver() {
        match &args.name {
            Some(name) => receiver.value("model", parse_toml(find(name, examples)?)?),
            None => receiver.value("names", examples.iter().map(|(name, _)| *name).collect()),
        }
        return Ok(());
    }
    let text = match &args.name {
        Some(name) => find(name, examples)?.to_owned(),
        None => listing(examples),
    };
    write_to(None, |out| out.write_all(text.as_bytes()))
}

/// Each name, with the comment that opens its model.
fn listing(examples: &[Example]) -> String {
    let width = examples.iter().map(|(name, _)| name.len()).max().unwrap_or_default();
    let line = |(name, text): &Example| {
        let summary = text.lines().next().unwrap_or_default().trim_start_matches(['#', ' ']);
        format!("{name:width$}  {summary}\n")
    };
    examples.iter().map(line).collect()
}

fn find(name: &str, examples: &[Example]) -> Result<&'static str> {
    let wanted = name.trim_end_matches(".toml").to_lowercase().replace(['_', ' '], "-");
    if let Some((_, text)) = examples.iter().find(|(known, _)| *known == wanted) {
        return Ok(text);
    }
    let is_close = |known: &&str| {
        known.contains(&wanted) || strsim::normalized_damerau_levenshtein(known, &wanted) > 0.6
    };
    let close: Vec<&str> = examples.iter().map(|(known, _)| *known).filter(is_close).collect();
    let guess =
        if close.is_empty() { String::new() } else { format!("did you mean {}? ", close.join(" or ")) };
    Err(Diagnostic::new(
        format!("there is no example {name:?}"),
        format!("{guess}`bs-client example` lists them all"),
    ))
}
