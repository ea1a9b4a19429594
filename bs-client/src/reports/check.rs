//! What a model comes to: its counts, its stable step, its kernel and its records.

use bs_diagnostic::{Result, number_text};
use bs_formats::output::{Cell, Report};
use bs_model::{Model, Overrides, Schedule, rounded};
use bs_physics::{Choice, Every};

use super::analysis::Analysis;
use crate::model::KnownRecord;
use crate::sink::Sink;

impl Analysis {
    /// Each row is a fact and its value, both in words.
    pub fn check(&mut self, sink: &mut dyn Sink) -> Result<Report> {
        let mut facts = facts(&mut self.model).map_err(|error| self.explain(error))?;
        facts.extend(
            self.file.files.records.iter().map(|known| ("record", describe_record(known, &self.model))),
        );
        self.pass_on_notes(sink);
        let row = |(fact, value): (&str, String)| vec![Cell::Text(fact.into()), Cell::Text(value)];
        Ok(Report { header: vec!["fact".into(), "value".into()], rows: facts.into_iter().map(row).collect() })
    }
}

fn facts(model: &mut Model) -> Result<Vec<(&'static str, String)>> {
    let columns = model.columns(&Overrides::default())?;
    let schedule = model.check_time()?;
    model.note_sums(&columns);
    let (network, method) = (&model.network, model.method(&Overrides::default())?);
    let joints = network.joints().len();
    let held = network.bodies.mass.find(|mass| mass == 0.0).len() - joints;
    let bodies = counted(network.body_count(), &[(held, "fixed or moved"), (joints, "without mass")]);
    let mut lines = vec![
        ("dimensions", network.dimensions.to_string()),
        ("bodies", bodies),
        ("springs", counted(model.stated_springs(), &[(network.inerters().len(), "with inertance")])),
    ];
    let others =
        [("angles", network.springs.shapes.angles.springs().len()), ("obstacles", model.obstacles.len())];
    lines.extend(
        others.into_iter().filter(|&(_, count)| count > 0).map(|(kind, count)| (kind, count.to_string())),
    );
    lines.push(("forces", network.forces.len().to_string()));
    lines.extend((!model.inputs.is_empty()).then(|| ("inputs", bs_model::listed(&model.inputs))));
    lines.push(("columns", format!("t and {} more", columns.layout.width())));
    lines.extend(model.periods_in_words().map(|periods| ("periods", periods)));
    let factors = |(alpha, beta)| format!("alpha {}, beta {}", number_text(alpha), number_text(beta));
    let modal =
        network.modal_damping.as_ref().map(|modal| format!("modal, on {} unknowns", modal.unknowns.len()));
    let rayleigh =
        model.setup.rayleigh.filter(|&factors| modal.is_none() || factors != (0.0, 0.0)).map(factors);
    lines.extend(
        modal.into_iter().chain(rayleigh).reduce(|a, b| format!("{a}; {b}")).map(|text| ("damping", text)),
    );
    lines.push(("method", method.name().into()));
    lines.push(("stable step", model.stable_step(method)?));
    lines.push(("run", schedule.map_or("no stop is given under [time]".into(), describe)));
    let interval = schedule.map_or(u64::MAX, |schedule| schedule.every.usual(schedule.steps));
    lines.push(("kernel", Choice::new(&model.network, method, &columns.columns, interval).to_string()));
    Ok(lines)
}

/// Such as `5 (2 fixed or moved)`.
fn counted(total: usize, kinds: &[(usize, &str)]) -> String {
    let parts =
        Vec::from_iter(kinds.iter().filter(|kind| kind.0 > 0).map(|(count, kind)| format!("{count} {kind}")));
    if parts.is_empty() { total.to_string() } else { format!("{total} ({})", parts.join(", ")) }
}

fn describe(Schedule { step, automatic, steps, every, .. }: Schedule) -> String {
    let automatic = if automatic { " (automatic)" } else { "" };
    let rows = match every {
        Every::Steps(1) => "a row every step".into(),
        Every::Steps(steps) => format!("a row every {steps} steps"),
        Every::PerDecade { count, .. } => format!("{count} rows a decade"),
    };
    format!("{steps} steps of {}{automatic}, with {rows}", number_text(step))
}

/// As its file has it and, where that differs, as the model feels it.
fn describe_record(KnownRecord { file, record, info, .. }: &KnownRecord, model: &Model) -> String {
    let scale = model.scale_of(record).unwrap_or(1.0);
    let peak = scale * record.at(info.peak_time);
    let mut text = format!("{}: {info}", file.escape_debug());
    if scale != 1.0 || peak != info.peak {
        text += &format!(
            "; with scale {}, that is {} in the model's units",
            number_text(scale),
            number_text(rounded(peak, 6))
        );
    }
    text
}
