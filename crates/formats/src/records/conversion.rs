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
    let given = file.options.unit.as_deref();
    let by_given_unit = given.and_then(Unit::parse).map(|unit| unit.quantity);
    let stand_in = channel
        .quantity()
        .or(by_given_unit)
        .filter(|&held| file.options.has_scale && may_stand_in(file, held));
    let held = stand_in.unwrap_or(wanted);
    let given = given.map(|text| Unit::given(held, text)).transpose();
    let given = given.map_err(|error| error.at(Place::in_file(file.path, None)))?;
    check_quantity(file, channel, held)?;
    let unit = file.reconcile("unit", given, &channel.header.units, Unit::eq)?;
    if unit.is_none() && wanted == Quantity::Acceleration {
        // An example would be copied, and g for gal is 981 times too much.
        let cure =
            format!("give unit (or --unit), as the record's source states it: {}", wanted.usual_units());
        return Err(file.refuse(None, "it states no unit of acceleration that is known here", &cure));
    }
    if stand_in.is_some() {
        note_stand_in(file, held, unit.is_some());
    }
    if let Some(name) = channel.name.as_ref().filter(|name| unit.is_none() && has_unit(name)) {
        let cause =
            format!("the unit in {} is not known here, so its values are taken as they stand", shown(name));
        file.note(cause, "to convert them, set scale");
    }
    Ok(unit)
}

/// A mass turns an acceleration into a force, and a dashpot a velocity.
fn may_stand_in(file: &RecordFile, held: Quantity) -> bool {
    file.options.wanted == Quantity::Force && [Quantity::Acceleration, Quantity::Velocity].contains(&held)
}

fn note_stand_in(file: &RecordFile, held: Quantity, has_unit: bool) {
    let (per_time, factor) =
        if held == Quantity::Velocity { ("/s", "a dashpot's c") } else { ("/s2", "a mass") };
    let unit =
        if has_unit { format!("in {}{per_time}", file.options.length_unit) } else { "as it stands".into() };
    let cause = format!("it holds {held}, so the force is that {held} {unit}, times scale");
    file.note(cause, &format!("check that scale is {factor}, with its sign"));
}

fn check_quantity(file: &RecordFile, channel: &Channel, wanted: Quantity) -> Result<()> {
    let Some(Stated { value: held, line }) = channel.header.claims().find(|claim| claim.value != wanted)
    else {
        return Ok(());
    };
    let subject =
        channel.name.as_ref().map_or("this record".into(), |name| format!("column {}", shown(name)));
    let needs_scale = may_stand_in(file, held) && !file.options.has_scale;
    let or_scale = if needs_scale { "; or set scale, to turn it into a force" } else { "" };
    let cure = format!("give a record of {wanted}, or choose its column{or_scale}");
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
