//! Tables that read well as a record, but are probably not what their user thinks.

use bs_diagnostic::number_text;
use bs_physics::Record;

use super::{Quantity, Reader};
use crate::table::heading::{is_time, name_and_unit};
use crate::table::shown;
use bs_diagnostic::Result;

/// A motion that ends further from zero than this share of its peak makes a jump that is felt.
const LEAST_JUMP: f64 = 0.01;

/// Empty for a run's own column, such as `sa1.u`, whose body may have any name.
fn first_word(heading: &str) -> String {
    let name = name_and_unit(heading).0;
    name.split(|letter: char| !letter.is_alphabetic())
        .next()
        .filter(|_| !name.contains('.'))
        .unwrap_or_default()
        .into()
}

impl Reader<'_> {
    /// A spectrum's periods rise just as times do.
    pub(super) fn check_not_a_spectrum(&self) -> Result<()> {
        const AXES: [&str; 12] = [
            "period",
            "periods",
            "periode",
            "période",
            "periodo",
            "período",
            "freq",
            "frequency",
            "frequenz",
            "fréquence",
            "frecuencia",
            "frequenza",
        ];
        const ORDINATES: [&str; 6] = ["psa", "psv", "sa", "sv", "sd", "spectral"];
        let header = &self.table.header;
        let has_ordinate = header.iter().any(|name| ORDINATES.contains(&first_word(name).as_str()));
        let is_axis = |name: &&String| {
            AXES.contains(&first_word(name).as_str())
                || name_and_unit(name).1.as_deref() == Some("hz")
                || has_ordinate && ["t", "tn", "f"].contains(&first_word(name).as_str())
        };
        let has_time = header.iter().any(|name| is_time(name) && !is_axis(&name));
        let axis = header.iter().take(header.len().saturating_sub(1).min(2)).find(is_axis);
        match (axis, self.table.header_line) {
            (Some(name), Some(line)) if !has_time => Err(self.refuse(
                line,
                format!("column {} makes this a spectrum, where a history in time is needed", shown(name)),
                "give the record itself; if that column does hold the time, head it time",
            )),
            _ => Ok(()),
        }
    }

    pub(super) fn note_doubts(&self, Record { times, values }: &Record) {
        let (wanted, last) = (self.options.wanted, times.len() - 1);
        let (start, end, duration) =
            (number_text(times[0]), number_text(times[last]), times[last] - times[0]);
        if wanted == Quantity::Acceleration && duration >= last as f64 {
            self.note(
                "its samples are a second or more apart; if its times are in ms, head them \"time (ms)\""
                    .into(),
            );
        }
        if times[0] > duration {
            self.note(format!("its times start at {start}, and it is zero until then"));
        }
        if times.iter().zip(values).any(|(&time, &value)| time < 0.0 && value != 0.0) {
            let felt = if times[last] > 0.0 { "only the rest" } else { "none" };
            self.note(format!(
                "its times run from {start} to {end}, but a run starts at 0 and so feels {felt} of it; \
                 shift them if all of it should count"
            ));
        }
        let peak = values.iter().fold(0.0, |peak, value| value.abs().max(peak));
        if wanted == Quantity::Displacement && values[last].abs() > LEAST_JUMP * peak {
            self.note(format!(
                "it ends at {:.0}% of its peak, and jumps back to 0 after t = {end}; \
                 if the run goes on past that, add a later row that holds the last value",
                100.0 * (values[last].abs() / peak)
            ));
        }
    }
}
