//! Game search, split between a supervisor and workers.

mod divisor;
mod perft;
mod position;
#[path = "../shared/search.rs"]
mod search;
mod tic_tac_toe;
mod tree;
#[path = "../shared/workers.rs"]
mod workers;

use std::io::{Write, stdout};
use std::process::ExitCode;

use bs_server::Error;
use bs_worker::Program;
use clap::{Parser, value_parser};

use crate::position::Position;
use crate::search::{Score, WIN, Window};
use crate::tic_tac_toe::TicTacToe;
use crate::tree::{Depths, Leaf, Playable, Tree};
use crate::workers::Workers;

const DEEPEST: u8 = 40;

/// Searches chess and tic-tac-toe with alpha-beta, across workers
#[derive(Parser)]
#[command(
    name = "chess",
    after_help = "Example:\n  chess search \"kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1\" --depth 3"
)]
enum Command {
    /// Print the best move of a chess position, and its score
    Search {
        /// The position [default: the start]
        fen: Vec<String>,
        /// Plies to look ahead. A mate in n needs 2n - 1
        #[arg(long, default_value_t = 6, value_parser = value_parser!(u8).range(1..=i64::from(DEEPEST)))]
        depth: u8,
        #[command(flatten)]
        split: Split,
    },
    /// Print the best square, 1 to 9 row by row, and how perfect play ends
    TicTacToe {
        /// The squares row by row, like x../.o./... [default: empty]
        board: Option<TicTacToe>,
        #[command(flatten)]
        split: Split,
    },
    /// Count the ways to play a number of plies
    Perft {
        /// The position [default: the start]
        fen: Vec<String>,
        /// How many plies
        #[arg(long, default_value_t = 5, value_parser = value_parser!(u8).range(..=12))]
        depth: u8,
        #[command(flatten)]
        workers: Workers,
    },
    /// Find a number's smallest divisor, stopping all workers at the first hit
    Divisor {
        /// From 2 to 2^128 - 1
        number: u128,
        #[command(flatten)]
        workers: Workers,
    },
}

#[derive(clap::Args)]
struct Split {
    /// Plies that the supervisor expands; workers search the rest. With 0, no workers are used
    #[arg(long, value_name = "PLIES", default_value_t = 2, value_parser = value_parser!(u8).range(..=8))]
    outer: u8,
    #[command(flatten)]
    workers: Workers,
}

fn main() -> ExitCode {
    Program::new("chess")
        .task::<Leaf<Position>>()
        .task::<Leaf<TicTacToe>>()
        .task::<perft::Branch>()
        .task::<divisor::Trial>()
        .serve_if_asked();
    bs_server::report(answer(Command::parse()).and_then(|answer| Ok(writeln!(stdout(), "{answer}")?)))
}

fn answer(command: Command) -> Result<String, Error> {
    match command {
        Command::Search { fen, depth, split } => {
            let (score, chosen) = best_move(&position(&fen)?, depth, &split)?;
            Ok(format!(
                "move {chosen}\nscore {}",
                forced_end(score, "mate", "mated").unwrap_or(score.to_string())
            ))
        }
        Command::TicTacToe { board, split } => {
            let (score, chosen) = best_move(&board.unwrap_or_default(), 9, &split)?;
            Ok(format!("move {chosen}\nscore {}", forced_end(score, "win", "loss").unwrap_or("draw".into())))
        }
        Command::Perft { fen, depth, workers } => {
            let start = position(&fen)?;
            Ok(workers.employ(|cluster, workers| perft::count(cluster, workers, start, depth))?.to_string())
        }
        Command::Divisor { number: number @ ..2, .. } => {
            Err(Error::bad_input(format!("{number} has no prime divisor\n  help: give a number from 2 up")))
        }
        Command::Divisor { number, workers } => {
            Ok(match workers.employ(|cluster, workers| divisor::smallest(cluster, workers, number))? {
                Some(divisor) => format!("{number} = {divisor} x {}", number / divisor),
                None => format!("{number} is prime"),
            })
        }
    }
}

/// A FEN that was typed without quotes comes as several words.
fn position(fen: &[String]) -> Result<Position, Error> {
    if fen.is_empty() { Ok(Position::default()) } else { fen.join(" ").parse().map_err(Error::bad_input) }
}

fn best_move<G: Playable>(position: &G, depth: u8, split: &Split) -> Result<(Score, String), Error> {
    let outer = split.outer.min(depth);
    if outer == 0 && split.workers != Workers::default() {
        return Err(Error::bad_input(
            "--outer 0 uses no workers\n  help: raise it, or leave out --workers and the cluster options",
        ));
    }
    let (score, chosen) = if outer == 0 {
        tree::search_alone(position, 0, depth, Window::FULL)
    } else {
        let mut tree = Tree::new(position, Depths { outer, inner: depth - outer });
        split.workers.employ(|cluster, workers| cluster.supervise(workers, &mut tree))?;
        tree.best
    };
    Ok((score, chosen.map_or("none".into(), |chosen| position.spell(chosen))))
}

/// A winning or losing score in words, such as "mate in 2". `None` for any other score.
fn forced_end(score: Score, won: &str, lost: &str) -> Option<String> {
    let plies = WIN - score.abs();
    let outcome = if score > 0 { won } else { lost };
    match plies {
        0 => Some(outcome.to_owned()),
        _ => (plies <= Score::from(DEEPEST)).then(|| format!("{outcome} in {}", (plies + 1) / 2)),
    }
}
