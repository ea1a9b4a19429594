//! Settling a record's unit, and converting it to the model's.

use bs_diagnostic::{Place, Result};

use super::channel::Channel;
use super::file::RecordFile;
use super::preamble::Stated;
use super::unit::{Quantity, Unit};
use crate::message::shown;
use crate::table::heading::has_unit;

pub(super) fn unit(file: &RecordFile, channel: &Channel) -> Result<Option<Unit>> {
    let wanted = file.options.wanted;
    let given = file.options.unit.as_deref().map(|text| Unit::given(wanted, text)).transpose();
    let given = given.map_err(|error| error.at(Place::in_file(file.path, None)))?;
    check_quantity(file, channel)?;
    let unit = file.reconcile("unit", given, &channel.header.units, Unit::eq)?;
    if unit.is_none() && wanted == Quantity::Acceleration {
        let cure = format!("give its unit (unit = \"g\", or --unit g): {}", wanted.usual_units());
        return Err(file.refuse(None, "it states no unit of acceleration that is known here", &cure));
    }
    if let Some(name) = channel.name.as_ref().filter(|name| unit.is_none() && has_unit(name)) {
        let cause =
            format!("the unit in {} is not known here, so its values are taken as they stand", shown(name));
        file.note(cause, "to convert them, set scale");
    }
    Ok(unit)
}

fn check_quantity(file: &RecordFile, channel: &Channel) -> Result<()> {
    let wanted = file.options.wanted;
    let by_unit =
        channel.header.units.first().map(|unit| Stated { value: unit.value.quantity, line: unit.line });
    let mut claims = channel.header.quantities.last().copied().into_iter().chain(by_unit);
    let Some(Stated { value: held, line }) = claims.find(|claim| claim.value != wanted) else {
        return Ok(());
    };
    let subject =
        channel.name.as_ref().map_or("this record".into(), |name| format!("column {}", shown(name)));
    let cure = format!("give a record of {wanted}, or choose its column");
    Err(file.refuse(Some(line), format!("{subject} holds {held}, where {wanted} is needed"), &cure))
}

/// What turns the samples into the model's units. A model has a unit of length, but none of force.
pub(super) fn factor(file: &RecordFile, unit: Option<Unit>) -> Result<f64> {
    let length = Unit::given(Quantity::Displacement, &file.options.length_unit)?;
    Ok(match unit {
        Some(unit) if unit.quantity != Quantity::Force => unit.size / length.size,
        Some(unit) if unit.size != 1.0 => {
            file.note(format!("its forces stay in {unit}"), "if the model uses another unit, set scale");
            1.0
        }
        _ => 1.0,
    })
}
