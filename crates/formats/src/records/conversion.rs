//! Settling a record's unit, and converting it to the model's.

use super::Reader;
use super::preamble::Stated;
use super::unit::{Quantity, Unit};
use crate::table::heading::{is_no_unit, name_and_unit};
use crate::table::shown;
use bs_diagnostic::{Diagnostic, Result};

impl Reader<'_> {
    pub(super) fn unit(&self, heading: Option<&str>) -> Result<Option<Unit>> {
        let wanted = self.options.wanted;
        let given = self.options.unit.as_deref().map(|text| self.given_unit(text)).transpose()?;
        let stated = self.stated_units(heading);
        self.check_quantity(heading, &stated)?;
        match self.reconcile("unit", given, &stated, Unit::eq)? {
            None if wanted == Quantity::Acceleration => Err(self.refuse_file(
                "it states no unit of acceleration that is known here",
                format!("give its unit (unit = \"g\", or --unit g): {}", wanted.usual_units()),
            )),
            None => {
                heading.into_iter().for_each(|heading| self.note_unknown_unit(heading));
                Ok(None)
            }
            unit => Ok(unit),
        }
    }

    fn note_unknown_unit(&self, heading: &str) {
        if name_and_unit(heading).1.is_some_and(|unit| !is_no_unit(&unit)) {
            self.note(format!(
                "the unit in {} is not known here, so its values are taken as they stand; to convert them, set scale",
                shown(heading)
            ));
        }
    }

    fn given_unit(&self, text: &str) -> Result<Unit> {
        let wanted = self.options.wanted;
        Unit::parse(text).filter(|unit| unit.quantity == wanted).ok_or_else(|| {
            self.refuse_file(
                format!("{} is no unit of {wanted}", shown(text)),
                format!("give {}", wanted.usual_units()),
            )
        })
    }

    /// The column's own unit outranks those of the titles, which may speak of other columns too.
    fn stated_units(&self, heading: Option<&str>) -> Vec<Stated<Unit>> {
        if let Some(unit) = self.in_header(heading.and_then(Unit::headed)) {
            return vec![unit];
        }
        if let Some(gal) = self.preamble.gal_per_count.and(Unit::parse("gal")) {
            return vec![Stated { value: gal, line: 1 }];
        }
        let has_other_units = self.header.iter().any(|other| Unit::headed(other).is_some());
        let is_title = |line| !has_other_units || self.table.header_line.is_none_or(|header| line < header);
        let mut units: Vec<_> =
            self.preamble.units.iter().filter(|unit| is_title(unit.line)).cloned().collect();
        let is_wanted = |unit: &Stated<Unit>| unit.value.quantity == self.options.wanted;
        if units.iter().any(is_wanted) || heading.and_then(Quantity::headed).is_some() {
            units.retain(is_wanted);
        }
        units
    }

    fn check_quantity(&self, heading: Option<&str>, units: &[Stated<Unit>]) -> Result<()> {
        let wanted = self.options.wanted;
        let headed = self.in_header(heading.and_then(Quantity::headed));
        let titled = &self.preamble.quantities;
        let titled = titled.iter().find(|titled| titled.value == wanted).or(titled.first()).cloned();
        let by_unit = units.first().map(|unit| Stated { value: unit.value.quantity, line: unit.line });
        let mut claims = [headed.or(titled), by_unit].into_iter().flatten();
        let Some(Stated { value: held, line }) = claims.find(|claim| claim.value != wanted) else {
            return Ok(());
        };
        let subject = heading
            .filter(|_| self.header.len() > 1)
            .map_or("this record".into(), |name| format!("column {}", shown(name)));
        let cure = format!("give a record of {wanted}, or choose its column");
        Err(self.refuse(line, format!("{subject} holds {held}, where {wanted} is needed"), cure))
    }

    fn in_header<T>(&self, value: Option<T>) -> Option<Stated<T>> {
        Some(Stated { value: value?, line: self.table.header_line? })
    }

    /// A model has a unit of length, but none of force.
    pub(super) fn conversion(&self, unit: Option<Unit>) -> Result<f64> {
        let name = &self.options.length_unit;
        let length =
            Unit::parse(name).filter(|unit| unit.quantity == Quantity::Displacement).ok_or_else(|| {
                Diagnostic::new(
                    format!("{} is no unit of length", shown(name)),
                    format!("give {}", Quantity::Displacement.usual_units()),
                )
            })?;
        Ok(match unit {
            Some(unit) if unit.quantity != Quantity::Force => unit.size / length.size,
            Some(unit) if unit.size != 1.0 => {
                self.note(format!("its forces stay in {unit}; if the model uses another unit, set scale"));
                1.0
            }
            _ => 1.0,
        })
    }
}
