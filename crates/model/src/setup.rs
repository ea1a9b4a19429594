//! What is solved once before a run: the settled state, Rayleigh's factors and the shapes of modes.

use std::collections::BTreeMap;

use bs_physics::{Field, Law, Mode};
use serde::{Deserialize, Serialize};

use crate::Model;
use crate::document::Node;
use crate::expand::{Damped, combine};
use crate::scope::{Rule, first_where};
use crate::words::{number, quoted};
use bs_analysis::NormalMode;
use bs_diagnostic::{Diagnostic, Place, Result};

/// Checkpoints hold this, since another processor's solves could differ in the last bits.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    /// The displacements of static equilibrium, one field an axis.
    pub settled: Option<Vec<Field>>,
    /// Rayleigh's `(alpha, beta)`.
    pub rayleigh: Option<(f64, f64)>,
    /// The modes whose energy is a column, by their number from 1.
    pub modes: BTreeMap<usize, Mode>,
}

impl Model {
    pub(crate) fn set_up(&mut self, known: Setup, damped: Damped) -> Result<()> {
        self.setup = known;
        self.check_setup_fits()?;
        let source = self.source.clone();
        if self.scope.flag(&source.root(), "settle")? {
            if self.setup.settled.is_none() {
                let settled =
                    bs_analysis::settle(&self.network, &self.initial.u, &|body| self.names.body(body));
                self.setup.settled = Some(settled.map_err(|error| error.at(Place::of(&["settle"])))?);
            }
            self.initial.u = self.equilibrium();
        }
        if let Some(damping) = source.root().get("damping") {
            let (alpha, beta) = self.setup.rayleigh.map_or_else(|| self.rayleigh_factors(&damping), Ok)?;
            self.setup.rayleigh = Some((alpha, beta));
            self.note_damped_contact(beta, &damped);
            self.add_rayleigh(alpha, beta, damped);
        }
        self.check_baths()
    }

    fn check_setup_fits(&self) -> Result<()> {
        let mut shapes = self.setup.settled.iter().chain(self.setup.modes.values().map(|mode| &mode.weights));
        let fits = |shape: &Vec<Field>| {
            shape.len() == self.network.dimensions
                && shape.iter().all(|axis| axis.len() == self.network.body_count())
        };
        if shapes.all(fits) {
            Ok(())
        } else {
            Err(Diagnostic::new("the checkpoint is of another model", "start the run afresh"))
        }
    }

    fn rayleigh_factors(&mut self, damping: &Node) -> Result<(f64, f64)> {
        let factor = |key| self.scope.optional(damping, key, Rule::NotNegative);
        match (factor("alpha")?, factor("beta")?, factor("ratio")?) {
            (None, None, Some(ratio)) => {
                if ratio > 1.0 {
                    self.note(format!(
                        "ratio = {} is above critical damping; 5% is written 0.05",
                        number(ratio)
                    ));
                }
                let [a, b] =
                    self.damped_frequencies(damping).map_err(|error| error.at(damping.place_of("modes")))?;
                Ok(bs_analysis::rayleigh(a, b, ratio))
            }
            (_, _, Some(_)) => Err(damping
                .error("damping has both ratio and alpha or beta", "give ratio alone, or alpha and beta")),
            _ if damping.get("modes").is_some() => {
                Err(damping.error("damping has modes but no ratio", "add ratio = 0.05"))
            }
            (alpha, beta, None) => Ok((alpha.unwrap_or(0.0), beta.unwrap_or(0.0))),
        }
    }

    fn damped_frequencies(&self, damping: &Node) -> Result<[f64; 2]> {
        let mut numbers = [1, self.mode_count().clamp(1, 2)];
        if let Some(node) = damping.get("modes") {
            let given = node.one_or_many();
            let ([first @ last] | [first, last]) = &given[..] else {
                return Err(node.mismatch("two numbers of modes", "write modes = [1, 2]"));
            };
            numbers = [
                self.scope.whole(first, 1..=u32::MAX.into())? as usize,
                self.scope.whole(last, 1..=u32::MAX.into())? as usize,
            ];
        }
        let modes = self.lowest_modes(numbers[0].max(numbers[1]))?;
        if let Some(number) = numbers.iter().find(|&number| modes[number - 1].omega <= 0.0) {
            let cause = format!("mode {number} does not oscillate, so it can have no damping ratio");
            return Err(Diagnostic::new(
                cause,
                "choose two others with modes = [...]; bs-client modes lists them once [damping] is out",
            ));
        }
        Ok(numbers.map(|number| modes[number - 1].omega))
    }

    pub(crate) fn mode_count(&self) -> usize {
        bs_analysis::mode_count(&self.network)
    }

    fn lowest_modes(&self, count: usize) -> Result<Vec<NormalMode>> {
        let too_few = |found| {
            Diagnostic::new(format!("there is no mode {count}: the model has {found}"), "ask for a lower one")
        };
        if count > self.mode_count() {
            return Err(too_few(self.mode_count()));
        }
        let modes = bs_analysis::modes(&self.network, &self.equilibrium(), Some(count), &|body| {
            self.names.body(body)
        })?;
        if modes.len() < count { Err(too_few(modes.len())) } else { Ok(modes) }
    }

    /// The modes with these numbers, solved for unless they are known.
    pub(crate) fn modes_for_columns(&mut self, numbers: &[usize]) -> Result<Vec<Mode>> {
        let missing =
            Vec::from_iter(numbers.iter().copied().filter(|number| !self.setup.modes.contains_key(number)));
        if let Some(&highest) = missing.iter().max() {
            let (modes, about) = (self.lowest_modes(highest)?, self.equilibrium());
            for number in missing {
                let NormalMode { omega_squared, shape, .. } = &modes[number - 1];
                let weigh = |shape: &Field| {
                    combine(shape.clone(), &self.network.bodies.mass, |shape, mass| shape * mass)
                };
                let weights: Vec<Field> = shape.iter().map(weigh).collect();
                let terms = weights.iter().zip(&about).flat_map(|(weights, u)| weights.iter().zip(u.iter()));
                let centre = terms.map(|(weight, u)| weight * u).sum();
                self.setup.modes.insert(number, Mode { omega_squared: *omega_squared, weights, centre });
            }
        }
        Ok(numbers.iter().map(|number| self.setup.modes[number].clone()).collect())
    }

    fn note_damped_contact(&mut self, beta: f64, damped: &Damped) {
        let springs = &self.network.springs;
        let is_curved = |law| matches!(law, Law::Contact { exponent, .. } if exponent != 1.0);
        if beta == 0.0
            || (springs.laws.are_alike() && !springs.ends.is_empty() && !is_curved(springs.laws.get(0)))
        {
            return;
        }
        let taking_part = damped.springs.find(|takes_part| takes_part != 0.0);
        if let Some(spring) = taking_part.iter().find(|&spring| is_curved(springs.laws.get(spring))) {
            self.note(format!(
                "[damping] adds beta*k to contact {}, whose k is no stiffness, so the result depends on \
                 the unit of length; set rayleigh = false on it, and give it a dashpot c of its own",
                quoted(&self.names.spring(spring, &springs.ends))
            ));
        }
    }

    fn add_rayleigh(&mut self, alpha: f64, beta: f64, damped: Damped) {
        let add = |total: &mut Field, factor: f64, of: &Field, takes_part: Field| {
            let terms =
                combine(takes_part, of, |takes_part, of| if takes_part == 0.0 { 0.0 } else { factor * of });
            *total = combine(std::mem::take(total), &terms, |total, term| total + term);
        };
        let network = &mut self.network;
        if alpha != 0.0 {
            add(&mut network.bodies.friction, alpha, &network.bodies.mass, damped.bodies);
        }
        if beta != 0.0 && network.programs.is_empty() {
            add(&mut network.springs.dashpot, beta, network.springs.laws.k(), damped.springs);
        } else if beta != 0.0 {
            // The user's own law has no k, and its slope at rest stands in.
            let k = (0..network.spring_count()).map(|spring| match network.springs.laws.get(spring) {
                law @ Law::Expression { .. } => crate::step::slope(law, 0.0, 0.0, &network.programs).max(0.0),
                _ => network.springs.laws.k().get(spring),
            });
            let k = k.collect();
            add(&mut network.springs.dashpot, beta, &k, damped.springs);
        }
    }

    fn check_baths(&mut self) -> Result<()> {
        let bodies = &self.network.bodies;
        if first_where(&bodies.temperature, |temperature| temperature > 0.0).is_none() {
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
        self.note(format!("{cause}, so its bath has no effect"));
        Ok(())
    }
}
