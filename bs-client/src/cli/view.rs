//! `bs-client view`, and the options of the page that `run --view` shares.

use std::path::PathBuf;

use bs_diagnostic::{Diagnostic, Result};
use bs_formats::output::write_to;
use bs_protocol::{Request, Status, WorkerCount};

use super::caller::Caller;
use super::example::Example;
use super::options::{OverrideArgs, ServerArgs, parse_settings};
use crate::page::{Opening, OwnFile, Player, Port, Site};

/// Watch a model move in a browser, pull on it, and move its work between hosts
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  bs-client view\n  bs-client view three.toml")]
pub(crate) struct Args {
    /// The model file, or the name of a built-in model [default: choose among those in the page]
    model: Option<PathBuf>,
    /// Give one of the model's parameters another value; may be repeated
    #[arg(long, value_name = "NAME=VALUE", requires = "model")]
    set: Vec<String>,
    #[command(flatten)]
    overrides: OverrideArgs,
    /// per-body, auto, elastic (follows the hosts as they come and go), or a number [default: auto]
    #[arg(long, value_name = "HOW MANY")]
    workers: Option<WorkerCount>,
    #[command(flatten)]
    page: PageArgs,
    #[command(flatten)]
    server: ServerArgs,
}

#[derive(clap::Args)]
pub(super) struct PageArgs {
    /// The page's port, on this machine only [default: a free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Print the page's address, and open no browser
    #[arg(long)]
    no_open: bool,
}

impl PageArgs {
    pub(super) fn are_given(&self) -> bool {
        self.port.is_some() || self.no_open
    }

    pub(super) fn take_port(&self) -> Result<Port> {
        Port::take(self.port.unwrap_or(0))
    }

    /// The address goes to standard output if that `is_free`, and else into a note.
    pub(super) fn announce(&self, site: &Site, is_free: bool, caller: &dyn Caller) -> Result<()> {
        match is_free {
            true => write_to(None, |out| writeln!(out, "{}", site.address))?,
            false => caller.note(Diagnostic::note(format!("the page is at {}", site.address), "")),
        }
        if !self.no_open && open::that_detached(&site.address).is_err() {
            caller.note(Diagnostic::note("no browser could be started", "open that address in one"));
        }
        Ok(())
    }
}

/// It ends only by a signal. Nothing needs saving then, and a private server follows its client.
pub(super) fn run(args: Args, examples: &[Example], caller: &dyn Caller) -> Result<()> {
    caller.watch_interrupts();
    let opening = args.opening(examples)?;
    let port = args.page.take_port()?;
    let mut notes = Vec::new();
    let server = args.server.server()?.kept(&mut notes)?;
    // A wrong --server or key is refused here, and not in the page.
    server.ask::<Status>(&Request::Status)?;
    let site = Site::open(port, &server, examples)?;
    let player = Player::new(&site, server, opening, args.overrides.overrides(), args.workers)?;
    args.page.announce(&site, true, caller)?;
    caller.notes(notes);
    player.play()
}

impl Args {
    fn opening(&self, examples: &[Example]) -> Result<Opening> {
        let Some(path) = self.model.clone() else { return Ok(Opening::Nothing) };
        let settings = parse_settings(&self.set)?;
        match examples.iter().find(|(name, _)| path.to_str() == Some(name)) {
            _ if path.is_file() => Ok(Opening::File(OwnFile { path, settings })),
            Some((name, _)) => Ok(Opening::Example((*name).to_owned(), settings)),
            None => Err(Diagnostic::new(
                format!("cannot read {}: there is no such file", path.display()),
                "check its name and its folder, or leave it out to choose among the built-in models",
            )),
        }
    }
}
