//! Rayleigh's factors, from the damping ratios at two modes or two periods.
//!
//! At the angular frequency `omega`, the ratio is `alpha/(2 omega) + beta omega/2`.

use std::f64::consts::TAU;

use bs_diagnostic::{Diagnostic, Result};
use bs_physics::Rule;

use crate::document::Node;
use crate::model::Model;
use crate::words::{number, rounded};

/// Numbers that differ by less than this share are taken to be equal but for rounding.
const ROUNDING: f64 = 1e-9;

impl Model {
    /// `(alpha, beta)`
    pub(crate) fn rayleigh_by_ratios(&mut self, damping: &Node, ratio: &Node) -> Result<(f64, f64)> {
        let ratios = pair(ratio, "[0.02, 0.05]", |node| self.scope.checked(node, Rule::NotNegative))?;
        if let Some(&high) = ratios.iter().find(|&&ratio| ratio > 1.0) {
            self.note(format!("ratio = {} is above critical damping", number(high)), "5% is written 0.05");
        }
        let omegas = match (damping.get("periods"), damping.get("modes")) {
            (Some(_), Some(_)) => {
                return Err(damping.error("damping has both modes and periods", "remove one of them"));
            }
            (Some(periods), None) => {
                pair(&periods, "[1, 0.2]", |node| Ok(TAU / self.scope.checked(node, Rule::Positive)?))?
            }
            (None, modes) => {
                self.damped_frequencies(modes).map_err(|error| error.at(damping.place_of("modes")))?
            }
        };
        factors(omegas, ratios).map_err(|error| error.at(ratio.place()))
    }

    fn damped_frequencies(&self, modes: Option<Node>) -> Result<[f64; 2]> {
        let read = |node: &Node| Ok(self.scope.whole(node, 1..=u32::MAX.into())? as usize);
        let numbers =
            modes.map_or(Ok([1, self.mode_count().clamp(1, 2)]), |modes| pair(&modes, "[1, 2]", read))?;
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
}

/// Two values, or one that stands for both.
fn pair<T>(node: &Node, example: &str, read: impl Fn(&Node) -> Result<T>) -> Result<[T; 2]> {
    let given = node.one_or_many();
    let ([first @ last] | [first, last]) = &given[..] else {
        return Err(node.mismatch("one number or two", format!("write {} = {example}", node.key())));
    };
    Ok([read(first)?, read(last)?])
}

fn factors([omega_a, omega_b]: [f64; 2], [ratio_a, ratio_b]: [f64; 2]) -> Result<(f64, f64)> {
    let (alpha, beta) = if ratio_a == ratio_b {
        bs_analysis::rayleigh(omega_a, omega_b, ratio_a)
    } else if (omega_a - omega_b).abs() <= ROUNDING * omega_a {
        let cause = format!("two different ratios are asked for at one period, {}", shown(TAU / omega_a));
        return Err(Diagnostic::new(cause, "give one ratio, or two modes or periods that differ"));
    } else {
        let difference = |a: f64, b: f64| if (a - b).abs() <= ROUNDING * a { 0.0 } else { a - b };
        let spread = 0.5 * (omega_b - omega_a) * (omega_b + omega_a);
        let alpha = omega_a * omega_b * difference(ratio_a * omega_b, ratio_b * omega_a) / spread;
        (alpha + 0.0, difference(ratio_b * omega_b, ratio_a * omega_a) / spread + 0.0)
    };
    if !(alpha + beta).is_finite() {
        return Err(Diagnostic::new(
            "Rayleigh's factors are not finite numbers",
            "check the ratios and the periods",
        ));
    }
    if alpha >= 0.0 && beta >= 0.0 {
        return Ok((alpha, beta));
    }
    let (factor, motion) = if alpha < 0.0 { ("alpha", "slow") } else { ("beta", "fast") };
    let reach = (omega_a / omega_b).max(omega_b / omega_a);
    Err(Diagnostic::new(
        format!("these ratios need a negative {factor}, which would feed energy into {motion} motion"),
        format!("bring them within a factor of {} of each other, as the two periods are", shown(reach)),
    ))
}

fn shown(value: f64) -> String {
    number(rounded(value, 4))
}
