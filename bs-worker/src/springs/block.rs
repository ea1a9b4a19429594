//! A block of a run, as a part.

use bs_physics::{Block, Bookmark, Readings, Simulation};
use bs_protocol::{NewState, Next, Rewind, Saved};

use crate::work::Part;

pub struct SpringBlock {
    simulation: Simulation,
    /// Where the last round began.
    bookmark: Option<Bookmark>,
}

impl Part for SpringBlock {
    const NAME: &str = "block";
    type Block = Block;
    type Next = Next;
    type Reply = NewState;
    type Saved = Saved;

    fn load(block: Block) -> Self {
        SpringBlock { simulation: Simulation::new(block), bookmark: None }
    }

    fn advance(&mut self, next: Next) -> NewState {
        if let Some(bodies) = next.look {
            return NewState { values: self.simulation.motion_of(&bodies), ..NewState::default() };
        }
        if !next.halo.is_empty() {
            self.simulation.set_halo(&next.halo);
        }
        if let Some(retime) = next.retime {
            self.simulation.retime(retime.0, retime.1);
        }
        if let Some(bookmark) = self.bookmark.take().filter(|_| next.rewind == Rewind::Now) {
            self.simulation.go_back(bookmark);
        }
        if !next.inputs.is_empty() {
            self.simulation.set_inputs(&next.inputs);
        }
        self.bookmark = (next.rewind == Rewind::Later).then(|| self.simulation.bookmark());
        let Readings { values, shares, fault } = self.simulation.advance(next.steps, next.rows);
        let statistics = if next.wants_statistics { self.simulation.statistics() } else { Vec::new() };
        NewState { border: self.simulation.border(), values, shares, statistics, fault }
    }

    fn save(&self) -> Saved {
        Saved { owned: self.simulation.owned(), statistics: self.simulation.statistics() }
    }
}
