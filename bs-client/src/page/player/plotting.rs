//! Which columns are plotted in a run that the page steers. They need not be the table's.

use bs_diagnostic::{Diagnostic, Result};

use super::plan::Plan;
use super::take::Take;
use crate::page::board::Board;
use crate::page::command::Command;
use crate::page::feed::{displacement_names, first_plotted};
use crate::page::state::MOST_PLOTTED;

/// An error is the run's failure.
pub(super) fn obey(take: &mut Take, command: Command) -> Result<()> {
    let (board, scene) = (take.relay.feed.board.clone(), take.relay.feed.scene.clone());
    let toggled = |thing: String, quantities: &[&str]| {
        let mut was_plotted = false;
        board.change(|state| was_plotted = state.unplot_all_of(&thing));
        let columns =
            quantities.iter().filter(|_| !was_plotted).map(|quantity| format!("{thing}.{quantity}"));
        Vec::from_iter(columns)
    };
    let model = &take.plan.model;
    let patterns = match command {
        Command::Plot { name } => Some(vec![name]),
        Command::Unplot { name } => {
            board.change(|state| state.plotted.retain(|plotted| plotted.name != name));
            None
        }
        Command::ToggleBody { index } => (scene.sketch.bodies.get(index))
            .map(|&body| toggled(model.names.body(body), displacement_names(model.network.dimensions))),
        Command::ToggleLink { index } => (scene.sketch.springs.get(index).copied().flatten())
            .map(|spring| toggled(bs_plot::spring_name(model, spring), &["force"])),
        _ => None,
    };
    let Some(patterns) = patterns.filter(|patterns| !patterns.is_empty()) else { return Ok(()) };
    let found = take.plan.columns_matching(&patterns.join(","));
    board.change(|state| match found {
        Ok(names) => {
            names.iter().take(MOST_PLOTTED).for_each(|name| state.plot(name));
            if names.len() > MOST_PLOTTED {
                let cause =
                    format!("{} columns match, and the first {MOST_PLOTTED} are plotted", names.len());
                state.refuse(Diagnostic::note(cause, ""));
            }
        }
        Err(error) => state.refuse(error),
    });
    take.feed_curves()?;
    // The page fetches its curves after each frame.
    board.frame.send_modify(|_| {});
    Ok(())
}

/// A changed model keeps the plotted columns that it still has, and gains those that are new to its table.
pub(super) fn carry_over(board: &Board, plan: &mut Plan, earlier_columns: Option<&[String]>) {
    let mut kept = board.state.borrow().plotted_names();
    kept.retain(|name| plan.columns.contains(name) || plan.columns_matching(name).is_ok());
    let is_new =
        |name: &&String| kept.is_empty() || earlier_columns.is_none_or(|earlier| !earlier.contains(name));
    board.change(|state| {
        state.plotted.retain(|plotted| kept.contains(&plotted.name));
        first_plotted(&plan.columns).filter(is_new).for_each(|name| state.plot(name));
    });
}
