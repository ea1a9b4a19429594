//! A part of a network as a network of its own, in the same order.

use serde::{Deserialize, Serialize};

use crate::{Bodies, Ends, Field, Force, GROUND, Held, Network, Run, Spans, Springs};

/// Some of a network's bodies and springs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Selection {
    pub bodies: Spans,
    pub springs: Spans,
}

impl Selection {
    pub fn whole(network: &Network) -> Self {
        Selection { bodies: Spans::all(network.body_count()), springs: Spans::all(network.spring_count()) }
    }

    /// Applies one operation on sets to the bodies, and to the springs.
    pub fn combine(&self, operation: impl Fn(&Spans, &Spans) -> Spans, other: &Selection) -> Selection {
        Selection {
            bodies: operation(&self.bodies, &other.bodies),
            springs: operation(&self.springs, &other.springs),
        }
    }
}

impl Network {
    /// `bodies`, with the springs that reach no other body.
    pub(crate) fn closed_selection(&self, bodies: Spans) -> Selection {
        let far = self.springs_by_end(&bodies, |run| usize::from(run.to != GROUND));
        Selection { springs: self.springs_by_end(&bodies, Run::owning_end).intersection(&far), bodies }
    }

    /// `bodies`, with the springs that belong to them.
    pub(crate) fn owned_selection(&self, bodies: Spans) -> Selection {
        Selection { springs: self.springs_by_end(&bodies, Run::owning_end), bodies }
    }

    fn springs_by_end(&self, bodies: &Spans, end_of: fn(&Run) -> usize) -> Spans {
        self.springs.ends.runs().iter().flat_map(|run| run.springs_with_end_in(end_of(run), bodies)).collect()
    }

    /// Every body that a chosen spring reaches must be chosen too, and under modal damping every body.
    pub fn select(&self, Selection { bodies, springs }: &Selection) -> Network {
        let mut ends = Ends::default();
        for run in springs.ranges().flat_map(|range| self.springs.ends.runs_within(range)) {
            let [from, to] =
                run.nth(0).map(|end| bodies.rank(end as usize).map_or(GROUND, |rank| rank as u32));
            ends.push(from, to, run.len as usize);
        }
        let of_springs = |field: &Field| field.select(springs);
        let if_any = |field: &Field| if field.is_empty() { Field::default() } else { of_springs(field) };
        let held = bodies.ranges().flat_map(|range| {
            let first = self.held.partition_point(|held| held.body < range.start);
            self.held[first..].iter().take_while(move |held| held.body < range.end)
        });
        let forces = self.forces.iter().map(|force| (bodies.ranks_of(&force.bodies), force));
        Network {
            bodies: Bodies {
                mass: self.bodies.mass.select(bodies),
                friction: self.bodies.friction.select(bodies),
                temperature: self.bodies.temperature.select(bodies),
            },
            springs: Springs {
                ends,
                shapes: self.springs.shapes.select(bodies, springs),
                inertance: if_any(&self.springs.inertance),
                breaks_at: if_any(&self.springs.breaks_at),
                laws: self.springs.laws.select(springs),
                dashpot: of_springs(&self.springs.dashpot),
                span: self.springs.span.iter().map(of_springs).collect(),
                length: of_springs(&self.springs.length),
                stiffest: of_springs(&self.springs.stiffest),
            },
            held: held
                .filter_map(|held| Some(Held { body: bodies.rank(held.body)?, ..held.clone() }))
                .collect(),
            forces: forces
                .filter(|(bodies, _)| !bodies.is_empty())
                .map(|(bodies, force)| Force { bodies, value: force.value.clone(), ..*force })
                .collect(),
            ground: self.ground.clone(),
            inputs: self.inputs.clone(),
            modal_damping: self.modal_damping.clone(),
            ..*self
        }
    }
}
