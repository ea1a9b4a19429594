//! Chess on eight boards stacked into a third dimension, with every board searched in parallel.

mod piece;
#[path = "../shared/search.rs"]
mod search;
mod synthetic;
mod turns;
mod universe;
#[path = "../shared/workers.rs"]
mod workers;

use std::io::{Write, stdout};
use std::process::ExitCode;

use bs_server::Error;
use bs_worker::Program;
use clap::{Parser, value_parser};
use serde::{Deserialize, Serialize};

use crate::search::{Search, Window};
use crate::synthetic::Synthetic;
use crate::turns::{BoardSearch, Referee};
use crate::universe::BOARDS;

/// Plays chess against itself on eight stacked boards
#[derive(Parser)]
#[command(name = "multiverse", after_help = "Example:\n  multiverse play --turns 20 --width 16 --depth 5")]
enum Command {
    /// Play a game, printing each turn's moves, scores and nodes searched
    Play {
        /// Stop after this many turns, counting each side's
        #[arg(long, value_name = "N", default_value_t = 20, value_parser = value_parser!(u16).range(1..=10_000))]
        turns: u16,
        #[command(flatten)]
        thinking: Thinking,
        #[command(flatten)]
        workers: Box<workers::Workers>,
    },
    /// Print the nodes that the search visits in a perfectly ordered tree
    Synthetic(Thinking),
}

#[derive(Clone, Copy, clap::Args, Serialize, Deserialize)]
struct Thinking {
    /// Both choose the same moves
    #[arg(long, default_value = "alpha-beta")]
    search: Method,
    /// Moves to consider in each position, those that gain most first
    #[arg(long, value_name = "N", default_value_t = 16, value_parser = value_parser!(u16).range(1..=1000))]
    width: u16,
    /// Plies to look ahead
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = value_parser!(u8).range(1..=40))]
    depth: u8,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum, Serialize, Deserialize)]
enum Method {
    Minimax,
    AlphaBeta,
}

impl Thinking {
    fn search(self) -> Search {
        Search { width: self.width.into(), prune: self.search == Method::AlphaBeta, nodes: 0 }
    }
}

fn main() -> ExitCode {
    Program::new("multiverse").task::<BoardSearch>().serve_if_asked();
    bs_server::report(run(Command::parse()))
}

fn run(command: Command) -> Result<(), Error> {
    match command {
        Command::Play { turns, thinking, workers } => workers.employ(|cluster, workers| {
            cluster.supervise(workers.min(BOARDS.into()), &mut Referee::new(thinking, turns))
        }),
        Command::Synthetic(thinking) => {
            let mut search = thinking.search();
            search.best(&Synthetic::default(), 0, thinking.depth, Window::FULL);
            Ok(writeln!(stdout(), "nodes: {}", search.nodes)?)
        }
    }
}
