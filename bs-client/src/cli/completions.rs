//! `bs-client completions`

use bs_diagnostic::Result;
use bs_formats::output::write_to;
use clap_complete::Shell;

/// Print the script that completes bs-client's commands in a shell
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  bs-client completions bash > ~/.local/share/bash-completion/completions/bs-client"
)]
pub(crate) struct Args {
    /// The shell to write for
    shell: Shell,
}

pub(crate) fn run(args: Args, mut command: clap::Command) -> Result<()> {
    // The generator panics if a write fails, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "bs-client", &mut script);
    write_to(None, |out| out.write_all(&script))
}
