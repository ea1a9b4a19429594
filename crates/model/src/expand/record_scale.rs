//! The factor by which a record is multiplied: its `scale_to`, and then its `scale`.

use std::f64::consts::TAU;
use std::sync::Arc;

use bs_analysis::{once_for_record, peak_displacement};
use bs_diagnostic::Result;
use bs_physics::{Field, Record, Rule};

use crate::document::Node;
use crate::expression::Space;
use crate::scope::{Scope, check};
use crate::words::number;

const DEFAULT_DAMPING: f64 = 0.05;

/// In each row of `space`. `node` is the table that names the record.
pub(super) fn record_scales(
    node: &Node,
    record: &Arc<Record>,
    scope: &Scope,
    space: &Space,
) -> Result<Field> {
    let scales = node.get("scale").map(|scale| scope.field(&scale, space, Rule::Any)).transpose()?;
    let Some(scale_to) = node.get("scale_to") else { return Ok(scales.unwrap_or(Field::same(1.0, 1))) };
    let (target, own) = match (scale_to.get("peak"), scale_to.get("psa")) {
        (Some(target), None) => (target, own_peak(&scale_to, record)?),
        (None, Some(target)) if node.key() == "motion" => {
            let cause = "psa is a measure of accelerations, and a motion is a displacement";
            return Err(target.error(cause, "scale it to a peak"));
        }
        (None, Some(target)) => (target, own_psa(&scale_to, record, scope)?),
        _ => {
            let cure = "write { peak = 3 }, or { psa = 5, period = 1.2 }";
            return Err(scale_to.error("scale_to needs either peak or psa", cure));
        }
    };
    let key = target.key();
    if !own.is_normal() {
        let cause = format!("the record cannot be scaled, as its own {key} is {}", number(own));
        let cure = match record.values.iter().all(|&value| value == 0.0) {
            true => "all its samples are zero: check the file and the column, or remove scale_to",
            false => "choose a period nearer to those of the record",
        };
        return Err(scale_to.error(cause, cure));
    }
    let targets = scope.field(&target, space, Rule::NotNegative)?;
    let scales = scales.unwrap_or(Field::same(1.0, space.len()));
    let factors = targets.combine(&scales, |target, scale| target / own * scale);
    if let Some(row) = factors.first_where(|factor| !factor.is_finite()) {
        check(Rule::Any, "the record's scale", factors.get(row))
            .map_err(|error| error.at(scale_to.place()))?;
    }
    Ok(factors)
}

fn own_peak(scale_to: &Node, record: &Arc<Record>) -> Result<f64> {
    if let Some(stray) = scale_to.get("period").or(scale_to.get("damping")) {
        let key = stray.key();
        return Err(stray.error(format!("a peak has no {key}"), format!("remove {key}, or scale to psa")));
    }
    let peak = once_for_record(record, [0.0; 2], |record, _| {
        Some([record.values.iter().fold(0.0, |peak, value| value.abs().max(peak)); 2])
    });
    Ok(peak.map_or(0.0, |[peak, _]| peak))
}

fn own_psa(scale_to: &Node, record: &Arc<Record>, scope: &Scope) -> Result<f64> {
    let period = scope.checked(&scale_to.require("period", "1.2")?, Rule::Positive)?;
    let damping = scope.optional(scale_to, "damping", Rule::NotNegative)?.unwrap_or(DEFAULT_DAMPING);
    if damping >= 1.0 {
        let cause = format!("damping cannot be {}", number(damping));
        return Err(scale_to.require("damping", "")?.error(cause, "make it less than 1; 5% is written 0.05"));
    }
    let displacement = once_for_record(record, [period, damping], |record, [period, damping]| {
        Some([peak_displacement(record, period, damping); 2])
    });
    let omega = TAU / period;
    Ok(displacement.map_or(0.0, |[displacement, _]| omega * omega * displacement))
}
