//! `damping.modal`: a damping ratio for each mode.

use bs_diagnostic::{Diagnostic, Result};
use bs_physics::{ModalDamping, Rule, Signal};

use crate::document::Node;
use crate::expand::Damped;
use crate::model::{Model, Setup};
use crate::words::{number, quoted};

impl Model {
    /// None without that key, or if all are zero. It refuses what it can without a solve.
    pub(crate) fn modal_ratios(&mut self, damping: &Node, damped: &Damped) -> Result<Option<Vec<f64>>> {
        let Some(modal) = damping.get("modal") else { return Ok(None) };
        if damping.get("ratio").is_some() {
            return Err(damping.error(
                "damping has both modal and ratio, and their sum would be neither",
                "remove one of them; alpha and beta may be added to modal",
            ));
        }
        let read = |node: &Node| self.scope.checked(node, Rule::NotNegative);
        let ratios = modal.one_or_many().iter().map(read).collect::<Result<Vec<f64>>>()?;
        if ratios.is_empty() {
            return Err(modal.mismatch("one number or more", "write modal = 0.05"));
        }
        if ratios.iter().all(|&ratio| ratio == 0.0) {
            return Ok(None);
        }
        bs_analysis::modally_damped(&self.network).map_err(|error| error.at(modal.place()))?;
        if let Some(&high) = ratios.iter().find(|&&ratio| ratio > 1.0) {
            self.note(format!("modal = {} is above critical damping", number(high)), "5% is written 0.05");
        }
        if ratios.len() > self.mode_count().max(1) {
            let cause =
                format!("modal lists {} ratios, but the modes are {}", ratios.len(), self.mode_count());
            self.note(cause, "the rest are not used");
        }
        if [&damped.bodies, &damped.springs]
            .iter()
            .any(|flags| flags.first_where(|flag| flag == 0.0).is_some())
        {
            self.note("modal damping acts on the whole model, also where rayleigh = false", "");
        }
        let moved = self.network.held.iter().find(|held| !matches!(held.displacement, Signal::Constant(_)));
        if let Some(support) = moved.map(|held| held.body) {
            self.note_modal_drag(support, "fix the support and shake it with [ground] acceleration");
        }
        Ok(Some(ratios))
    }

    pub(crate) fn note_modal_drag(&mut self, support: usize, cure: &str) {
        let cause = format!(
            "modal damping resists motion against the fixed frame, and not against the moved body {}, \
             so it adds forces as the structure follows that body",
            quoted(&self.names.body(support))
        );
        self.note(cause, format!("{cure}, or give beta alone"));
    }

    pub(crate) fn add_modal_damping(&mut self, ratios: &[f64]) -> Result<()> {
        let damping = match self.setup.modal_damping.take() {
            Some(known) => self.checked_modal_damping(known)?,
            None => bs_analysis::modal_damping(&self.network, &self.equilibrium(), ratios, &|body| {
                self.names.body(body)
            })?,
        };
        if !damping.entries.iter().all(|entry| entry.is_finite()) {
            return Err(Diagnostic::new("the matrix of modal damping overflows", "check the ratios"));
        }
        self.network.modal_damping = Some(damping.clone());
        self.setup.modal_damping = Some(damping);
        Ok(())
    }

    fn checked_modal_damping(&self, known: ModalDamping) -> Result<ModalDamping> {
        let unknowns = bs_analysis::modally_damped(&self.network)?;
        let fits = known.unknowns == unknowns && known.entries.len() == unknowns.len().pow(2);
        fits.then_some(known).ok_or_else(Setup::of_another_model)
    }
}
