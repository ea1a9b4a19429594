//! Tables that read well as a record, but are probably not what their user thinks.

use bs_diagnostic::{Result, number_text};
use bs_physics::Record;

use super::file::RecordFile;
use super::unit::Quantity;
use crate::message::shown;
use crate::table::Table;
use crate::table::heading::{is_time, name_and_unit};

/// A motion that ends further from zero than this share of its peak makes a jump that is felt.
const LEAST_JUMP: f64 = 0.01;

/// Empty for a run's own column, such as `sa1.u`, whose body may have any name.
fn first_word(heading: &str) -> String {
    let name = name_and_unit(heading).0;
    name.chars().take_while(|letter| letter.is_alphabetic() && !name.contains('.')).collect()
}

/// A spectrum's periods rise just as times do.
pub(super) fn check_not_a_spectrum(file: &RecordFile, table: &Table) -> Result<()> {
    const PERIODS: [&str; 6] = ["period", "periods", "periode", "période", "periodo", "período"];
    const FREQUENCIES: [&str; 6] = ["freq", "frequency", "frequenz", "fréquence", "frecuencia", "frequenza"];
    const ORDINATES: [&str; 6] = ["psa", "psv", "sa", "sv", "sd", "spectral"];
    let header = &table.header;
    let has_ordinate = header.iter().any(|name| ORDINATES.contains(&first_word(name).as_str()));
    let is_axis = |name: &&String| {
        let word = &*first_word(name);
        PERIODS.contains(&word)
            || FREQUENCIES.contains(&word)
            || name_and_unit(name).1.as_deref() == Some("hz")
            || has_ordinate && ["t", "tn", "f"].contains(&word)
    };
    let has_time = header.iter().any(|name| is_time(name) && !is_axis(&name));
    let axis = header.iter().take(header.len().saturating_sub(1).min(2)).find(is_axis);
    let Some(name) = axis.filter(|_| !has_time) else { return Ok(()) };
    let cause = format!("column {} makes this a spectrum, where a history in time is needed", shown(name));
    let cure = "give the record itself; if that column does hold the time, head it time";
    Err(file.refuse(table.header_line, cause, cure))
}

pub(super) fn note_doubts(file: &RecordFile, Record { times, values }: &Record, peak: f64) {
    let last = times.len() - 1;
    let duration = times[last] - times[0];
    let [start, end] = [times[0], times[last]].map(number_text);
    if file.options.wanted == Quantity::Acceleration && duration >= last as f64 {
        let cure = "if its times are in ms, head them \"time (ms)\"";
        file.note("its samples are a second or more apart", cure);
    }
    if times[0] > duration {
        let cause = format!("its times start at {start}, and it is zero until then");
        file.note(cause, "shift them if it should start at once");
    }
    if times.iter().zip(values).any(|(&time, &value)| time < 0.0 && value != 0.0) {
        let felt = if times[last] > 0.0 { "only the rest" } else { "none" };
        let cause =
            format!("its times run from {start} to {end}, but a run starts at 0 and so feels {felt} of it");
        file.note(cause, "shift them if all of it should count");
    }
    if file.options.wanted == Quantity::Displacement && values[last].abs() > LEAST_JUMP * peak {
        let percent = 100.0 * (values[last].abs() / peak);
        let cause = format!("it ends at {percent:.0}% of its peak, and jumps back to 0 after t = {end}");
        file.note(cause, "if the run goes on past that, add a later row that holds the last value");
    }
}
