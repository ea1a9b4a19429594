//! The bands of a 1D network as a loop over springs, for the methods and the running sums that a sweep does not serve.

use fearless_simd::{Level, dispatch};

use super::band::{Evaluation, Member};
use super::cells::WIDTH;
use super::expressions::ANYWHERE;
use super::lattice::Lattice;
use super::plan::Plan;
use crate::aligned::Aligned;
use crate::forces::SpringLoop;
use crate::reference::Trial;
use crate::state::are_finite;
use crate::{Network, Spans};

pub(in crate::kernels) struct BandLoop {
    level: Level,
    lattice: Lattice,
    u: [Aligned; 3],
    v: [Aligned; 3],
    f: Aligned,
}

impl BandLoop {
    pub(in crate::kernels) const NAME: &str = "bands, step by step";

    pub(in crate::kernels) fn new(plan: Plan, network: &Network, owned: &Spans, level: Level) -> BandLoop {
        let layout = plan.layout(network, 1);
        // The stepper's guard watches the poles.
        let member = Member {
            network,
            owned,
            clear_of_poles: vec![ANYWHERE; network.springs.laws.tables.programs.len()],
        };
        let lattice = Lattice::new(plan, layout, &[member], 1);
        let [u, v] =
            [true, lattice.reads_rate()].map(|needed| Aligned::for_axes(needed.into(), lattice.cells()));
        BandLoop { level, lattice, u, v, f: Aligned::zeros(layout.chunk) }
    }
}

impl SpringLoop for BandLoop {
    fn add_forces(&mut self, network: &Network, trial: &mut Trial) -> bool {
        let (layout, mut in_doubt) = (self.lattice.layout, false);
        for (ours, theirs) in [(&mut self.u[0], &trial.u[0]), (&mut self.v[0], &trial.v[0])] {
            ours.get_mut(WIDTH..WIDTH + theirs.len())
                .into_iter()
                .for_each(|ours| ours.copy_from_slice(theirs));
        }
        self.lattice.pair_history(0, trial.history, |theirs, ours| *ours = *theirs);
        let at = Evaluation {
            level: self.level,
            u: &self.u,
            v: &self.v,
            t: trial.t,
            commits: trial.commits,
            ring: 0,
        };
        for chunk in 0..layout.chunks() {
            in_doubt |= self.lattice.pull(chunk, &at);
            self.lattice.sum(self.level, chunk, [0, 0], &mut self.f[..layout.cells_of(chunk).len()]);
            let bodies = layout.bodies_of(chunk);
            trial.f[0][bodies.clone()].copy_from_slice(&self.f[..bodies.len()]);
        }
        // A cell without a spring would pass a fault on to a body that it does not reach.
        if !dispatch!(self.level, _simd => are_finite(&trial.f[0])) {
            trial.f[0].fill(0.0);
            network.add_spring_forces(trial);
            return true;
        }
        if trial.commits {
            self.lattice.pair_history(0, trial.history, |theirs, ours| *theirs = *ours);
        }
        in_doubt
    }

    fn squeezed(&self) -> &[usize] {
        &[]
    }

    fn paths(&self) -> Vec<&'static str> {
        vec![BandLoop::NAME]
    }
}
