//! Masses and springs as a worker sees them: a block of a run, or a whole case of a sweep.

use bs_physics::{Block, Column, ExactSum, Fault, Readings, RowSteps, Simulation, Statistics};
use bs_protocol::{NewState, Next, SPRINGS, Saved};
use serde::{Deserialize, Serialize};

use crate::{Part, Program, Task};

pub use crate::cli::main;

pub fn program() -> Program {
    Program::new(SPRINGS).part::<SpringBlock>().task::<Case>()
}

pub struct SpringBlock(Simulation);

impl Part for SpringBlock {
    const NAME: &str = "block";
    type Block = Block;
    type Next = Next;
    type Reply = NewState;
    type Saved = Saved;

    fn load(block: Block) -> Self {
        SpringBlock(Simulation::new(block))
    }

    fn advance(&mut self, next: Next) -> NewState {
        if !next.halo.is_empty() {
            self.0.set_halo(&next.halo);
        }
        if let Some(retime) = next.retime {
            self.0.retime(retime.0, retime.1);
        }
        let Readings { values, shares, fault } = self.0.advance(next.steps, next.rows);
        let statistics = if next.wants_statistics { self.0.statistics() } else { Vec::new() };
        NewState { border: self.0.border(), values, shares, statistics, fault }
    }

    fn save(&self) -> Saved {
        Saved { owned: self.0.owned(), statistics: self.0.statistics() }
    }
}

/// A whole model as one watched block, to be run to its last row.
#[derive(Serialize, Deserialize)]
pub struct Case {
    pub block: Block,
    pub rows: RowSteps,
    pub columns: Vec<Column>,
}

/// The statistics of each column.
pub type CaseResult = Result<Vec<Statistics>, Fault>;

impl Task for Case {
    const NAME: &str = "case";
    type Output = CaseResult;

    fn run(self) -> CaseResult {
        /// Bounds the rows that are held at once.
        const STEPS_AT_ONCE: u64 = 1024;
        let Case { block, rows, columns } = self;
        let (totals, mut simulation) = (block.totals.clone(), Simulation::new(block));
        let mut statistics = vec![Statistics::default(); columns.len()];
        let (mut reached, mut steps) = (0, 0);
        loop {
            let reply = simulation.advance(steps, rows);
            reply.fault.map_or(Ok(()), Err)?;

            for (row, step) in rows.of_round(reached, steps).enumerate() {
                let sums: Vec<f64> =
                    reply.shares[row * totals.len()..][..totals.len()].iter().map(ExactSum::value).collect();
                for (statistics, &column) in
                    statistics.iter_mut().zip(&columns).filter(|(_, column)| !column.is_local())
                {
                    statistics.add(step, totals.value(column, &sums));
                }
            }
            reached += steps;
            steps = STEPS_AT_ONCE.min(rows.last - reached);
            if steps == 0 {
                let local = statistics.iter_mut().zip(&columns).filter(|(_, column)| column.is_local());
                local.zip(simulation.statistics()).for_each(|((slot, _), watched)| *slot = watched);
                return Ok(statistics);
            }
        }
    }
}
