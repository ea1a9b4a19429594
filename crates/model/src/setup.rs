//! Builds a model, with what is solved once before a run: the settled state, the damping and the shapes of modes.

use bs_analysis::NormalMode;
use bs_diagnostic::{Diagnostic, Place, Result};
use bs_physics::{Field, Mode, Rule};

use crate::document::Node;
use crate::expand::{Damped, Purpose, expand};
use crate::model::{Model, Overrides, Setup};
use crate::source::Source;
use crate::words::quoted;

impl Model {
    /// `known` comes from a checkpoint, and takes the place of the set-up solves.
    pub fn build(source: &Source, overrides: &Overrides, known: Option<Setup>) -> Result<Model> {
        let purpose = if known.is_some() { Purpose::Again } else { Purpose::Whole };
        let (mut model, damped) = expand(source, source.scope(overrides.seed)?, purpose)?;
        model.set_up(known.unwrap_or_default(), damped)?;
        Ok(model)
    }

    /// As one cell of an endless lattice, for its bands. It is settled if it asks to be, and has no `[damping]`.
    pub fn build_cell(source: &Source) -> Result<Model> {
        let (mut model, _) = expand(source, source.scope(None)?, Purpose::Cell)?;
        model.cell()?;
        bs_analysis::Crystal::check_size(&model.network)?;
        model.check_joints()?;
        model.settle_if_asked()?;
        Ok(model)
    }

    fn settle_if_asked(&mut self) -> Result<()> {
        if !self.scope.flag(&self.source.root(), "settle")? {
            return Ok(());
        }
        if self.setup.settled.is_none() {
            let settled = bs_analysis::settle(&self.network, &self.initial.u, &|body| self.names.body(body));
            self.setup.settled = Some(settled.map_err(|error| error.at(Place::of(&["settle"])))?);
        }
        self.initial.u = self.equilibrium();
        Ok(())
    }

    fn set_up(&mut self, known: Setup, damped: Damped) -> Result<()> {
        self.setup = known;
        self.check_setup_fits()?;
        self.check_inerters_at_inputs()?;
        self.check_joints()?;
        let source = self.source.clone();
        let damping = source.root().get("damping");
        let ratios = damping.as_ref().map_or(Ok(None), |damping| self.modal_ratios(damping, &damped))?;
        self.settle_if_asked()?;
        if let Some(damping) = damping {
            let (alpha, beta) = self.setup.rayleigh.map_or_else(|| self.rayleigh_factors(&damping), Ok)?;
            self.setup.rayleigh = Some((alpha, beta));
            self.add_rayleigh(alpha, beta, damping.get("ratio").is_some(), damped);
            if let Some(ratios) = ratios {
                self.add_modal_damping(&ratios).map_err(|error| error.at(damping.place_of("modal")))?;
            }
        }
        self.note_softening();
        self.note_shaken_angle();
        self.note_undecided_angle();
        self.note_angles_across_breaks();
        self.check_baths()
    }

    fn check_joints(&self) -> Result<()> {
        let Some((body, axis)) = bs_physics::loose_joint(&self.network, &self.initial) else { return Ok(()) };
        let along =
            if self.network.dimensions == 1 { "" } else { [" along x", " along y", " along z"][axis] };
        Err(Diagnostic::new(
            format!("body {} has mass 0, and nothing holds it{along}", quoted(&self.names.body(body))),
            "join it by a spring or a dashpot to a body with mass or to a support, or give it a mass, or set fixed",
        ))
    }

    fn check_setup_fits(&self) -> Result<()> {
        let mut shapes = self.setup.settled.iter().chain(self.setup.modes.values().map(|mode| &mode.weights));
        let fits = |shape: &Vec<Field>| {
            shape.len() == self.network.dimensions
                && shape.iter().all(|axis| axis.len() == self.network.body_count())
        };
        if shapes.all(fits) { Ok(()) } else { Err(Setup::of_another_model()) }
    }

    fn rayleigh_factors(&mut self, damping: &Node) -> Result<(f64, f64)> {
        let factor = |key| self.scope.optional(damping, key, Rule::NotNegative);
        match (factor("alpha")?, factor("beta")?, damping.get("ratio")) {
            (None, None, Some(ratio)) => self.rayleigh_by_ratios(damping, &ratio),
            (_, _, Some(_)) => Err(damping
                .error("damping has both ratio and alpha or beta", "give ratio alone, or alpha and beta")),
            (alpha, beta, None) => {
                match damping.get("modes").or(damping.get("periods")) {
                    Some(stray) => Err(damping
                        .error(format!("damping has {} but no ratio", stray.key()), "add ratio = 0.05")),
                    None => Ok((alpha.unwrap_or(0.0), beta.unwrap_or(0.0))),
                }
            }
        }
    }

    pub(crate) fn mode_count(&self) -> usize {
        bs_analysis::mode_count(&self.network)
    }

    pub(crate) fn lowest_modes(&self, count: usize) -> Result<Vec<NormalMode>> {
        let too_few = |found| {
            Diagnostic::new(format!("there is no mode {count}: the model has {found}"), "ask for a lower one")
        };
        if count > self.mode_count() {
            return Err(too_few(self.mode_count()));
        }
        let modes = self.solve_modes(Some(count))?;
        if modes.len() < count { Err(too_few(modes.len())) } else { Ok(modes) }
    }

    pub(crate) fn all_modes(&self) -> Result<Vec<NormalMode>> {
        self.solve_modes(None)
    }

    fn solve_modes(&self, count: Option<usize>) -> Result<Vec<NormalMode>> {
        bs_analysis::modes(&self.network, &self.equilibrium(), count, &|body| self.names.body(body))
    }

    /// The modes with these numbers, solved for unless they are known.
    pub(crate) fn modes_for_columns(&mut self, numbers: &[usize]) -> Result<Vec<Mode>> {
        let missing =
            Vec::from_iter(numbers.iter().copied().filter(|number| !self.setup.modes.contains_key(number)));
        if let Some(&highest) = missing.iter().max() {
            let (modes, about) = (self.lowest_modes(highest)?, self.equilibrium());
            for number in missing {
                let NormalMode { omega_squared, shape, .. } = &modes[number - 1];
                let weights = bs_analysis::momenta(&self.network, shape);
                let terms = weights.iter().zip(&about).flat_map(|(weights, u)| weights.iter().zip(u.iter()));
                let centre = terms.map(|(weight, u)| weight * u).sum();
                self.setup.modes.insert(number, Mode { omega_squared: *omega_squared, weights, centre });
            }
        }
        Ok(numbers.iter().map(|number| self.setup.modes[number].clone()).collect())
    }

    fn add_rayleigh(&mut self, alpha: f64, beta: f64, is_from_ratios: bool, damped: Damped) {
        let add = |total: &mut Field, factor: f64, of: &Field, takes_part: Field| {
            let terms =
                takes_part.combine(of, |takes_part, of| if takes_part == 0.0 { 0.0 } else { factor * of });
            *total = std::mem::take(total).combine(&terms, |total, term| total + term);
        };
        if beta != 0.0 {
            self.note_damped_impacts(&damped.springs);
            self.find_damped_yielding(&damped.springs);
        }
        let network = &mut self.network;
        if alpha != 0.0 {
            let massless = network.bodies.mass.find(|mass| mass == 0.0);
            self.dragged = damped.bodies.find(|flag| flag != 0.0).without(&massless);
            add(&mut network.bodies.friction, alpha, &network.bodies.mass, damped.bodies);
            // Without this part of the mass matrix, the modes would not get the ratios that were asked for.
            if is_from_ratios && !network.inerters().is_empty() {
                add(&mut network.springs.dashpot, alpha, &network.springs.inertance, damped.springs.clone());
            }
        }
        if beta != 0.0 {
            add(&mut network.springs.dashpot, beta, &network.springs.laws.stiffness(), damped.springs);
        }
    }

    fn check_baths(&mut self) -> Result<()> {
        let bodies = &self.network.bodies;
        if bodies.temperature.first_where(|temperature| temperature > 0.0).is_none() {
            return Ok(());
        }
        let warm = bodies.temperature.find(|temperature| temperature > 0.0);
        let idle = warm.intersection(&bodies.friction.find(|friction| friction == 0.0));
        let Some(body) = idle.iter().next() else { return Ok(()) };
        let cause = format!("body {} has a temperature but no friction", quoted(&self.names.body(body)));
        if idle.len() == warm.len() {
            return Err(Diagnostic::new(
                cause,
                "a bath acts through friction: add friction = 1, or remove temperature",
            ));
        }
        self.note(format!("{cause}, so its bath has no effect"), "");
        Ok(())
    }
}
