//! How many workers a run gets, from rough costs. No result depends on the choice.

use bs_diagnostic::{Diagnostic, Result};
use bs_physics::{Network, Reach, Scheme, step_cost};
use bs_protocol::{MOST_WORKERS_IN_A_RUN, WorkerCount};

const FEW_BODIES: usize = 64;
/// In nanoseconds: a worker's start, its share of a round, and the least of a step that is worth a worker.
const START: f64 = 4e6;
const ROUND: f64 = 25e3;
const WORTHWHILE_STEP: f64 = 1200.0;
/// In nanoseconds: a worker's taking in one body.
const LOAD: f64 = 80.0;
/// In nanoseconds: a delay that nobody notices, which `auto` may spend on a worker for each body.
const UNNOTICED: f64 = 50e6;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Division {
    /// One step a round.
    PerBody,
    Blocks(usize),
    /// So many blocks at first, and later up to `most`.
    Elastic {
        blocks: usize,
        most: usize,
    },
}

pub(super) fn divide(
    asked: WorkerCount,
    network: &Network,
    scheme: &Scheme,
    steps: u64,
    slots: usize,
) -> Result<Division> {
    let bodies = network.body_count();
    let cost = step_cost(network, scheme);
    let per_body_time = bodies as f64 * (START + steps as f64 * ROUND);
    Ok(match asked {
        _ if network.reach(scheme.method) == Reach::WholeModel => Division::Blocks(1),
        WorkerCount::PerBody if bodies > MOST_WORKERS_IN_A_RUN => {
            let cause = format!(
                "one worker per body would be {bodies}, past the limit of {MOST_WORKERS_IN_A_RUN} in a run"
            );
            return Err(Diagnostic::new(cause, "use --workers N, or auto"));
        }
        WorkerCount::PerBody => Division::PerBody,
        WorkerCount::PerBodyIfFew if bodies <= FEW_BODIES => Division::PerBody,
        WorkerCount::Auto if bodies <= FEW_BODIES && per_body_time < UNNOTICED => Division::PerBody,
        WorkerCount::Auto | WorkerCount::PerBodyIfFew | WorkerCount::Quickest => {
            let whole = cost * steps as f64 + LOAD * bodies as f64;
            let worthwhile = (cost / WORTHWHILE_STEP).min(whole / START);
            Division::Blocks((worthwhile as usize).min(slots).min(bodies).max(1))
        }
        WorkerCount::Elastic => {
            let most = ((cost / WORTHWHILE_STEP) as usize).clamp(1, bodies);
            Division::Elastic { blocks: most.min(slots), most }
        }
        WorkerCount::Exactly(count) => Division::Blocks(count.min(bodies).clamp(1, MOST_WORKERS_IN_A_RUN)),
    })
}

impl Division {
    pub(super) fn count(self, bodies: usize) -> usize {
        match self {
            Division::PerBody => bodies,
            Division::Blocks(count) | Division::Elastic { blocks: count, .. } => count,
        }
    }

    /// Tells the user what was chosen, unless it is just what was asked for.
    pub(super) fn note(self, asked: WorkerCount, network: &Network, scheme: &Scheme) -> Option<Diagnostic> {
        let bodies = network.body_count();
        let workers = match (asked, self) {
            (WorkerCount::PerBody, Division::PerBody) => return None,
            (WorkerCount::Exactly(count), _) if count == self.count(bodies) => return None,
            _ if scheme.method.properties().is_implicit => {
                format!("1 worker, as {} solves for all bodies together", scheme.method.name())
            }
            _ if network.modal_damping.is_some() => {
                "1 worker, as modal damping joins every body to every other".into()
            }
            _ if self.count(bodies) == 1 => "1 worker".into(),
            (_, Division::PerBody) => format!("{bodies} workers, one per body"),
            (_, Division::Blocks(count) | Division::Elastic { blocks: count, .. }) => {
                format!("{count} workers, each with a block of the {bodies} bodies")
            }
        };
        Some(Diagnostic::note(format!("running on {workers}"), ""))
    }
}
