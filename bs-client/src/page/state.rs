//! The little that every browser is told whenever it changes.

use bs_diagnostic::Diagnostic;
use serde::Serialize;

use super::message::Message;

/// As many as the page has colours.
pub(super) const MOST_PLOTTED: usize = 12;
const MOST_NOTES: usize = 50;

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Phase {
    /// There is no model yet.
    Empty,
    #[default]
    Loading,
    Playing,
    Paused,
    Finished,
    Failed,
}

/// `assets/types.d.ts` describes its fields.
#[derive(Clone, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct State {
    pub(super) phase: Phase,
    pub(super) can_steer: bool,
    pub(super) file: Option<String>,
    pub(super) scene: Option<u64>,
    pub(super) take: u64,
    pub(super) speed: Option<f64>,
    pub(super) usual_speed: f64,
    pub(super) is_touched: bool,
    pub(super) window: Option<f64>,
    pub(super) inputs: Vec<f64>,
    pub(super) plotted: Vec<Plotted>,
    pub(super) mistake: Option<Message>,
    pub(super) is_slider_at_fault: bool,
    pub(super) failure: Option<Message>,
    refusal: Option<(u64, Message)>,
    pub(super) notes: Vec<Message>,
}

#[derive(Clone, PartialEq, Serialize)]
pub(super) struct Plotted {
    pub(super) name: String,
    /// Columns of one kind share a chart.
    kind: String,
    colour: usize,
}

impl State {
    pub(super) fn note(&mut self, note: Diagnostic) {
        let note = Message::from(note);
        if !self.notes.contains(&note) {
            self.notes.push(note);
            self.notes.drain(..self.notes.len().saturating_sub(MOST_NOTES));
        }
    }

    pub(super) fn refuse(&mut self, error: Diagnostic) {
        self.refusal = Some((self.refusal.as_ref().map_or(1, |(number, _)| number + 1), error.into()));
    }

    pub(super) fn plotted_names(&self) -> Vec<String> {
        self.plotted.iter().map(|plotted| plotted.name.clone()).collect()
    }

    /// The oldest makes way if they are too many. A body has one colour in all its charts, if it can.
    pub(super) fn plot(&mut self, name: &str) {
        if self.plotted.iter().any(|plotted| plotted.name == name) {
            return;
        }
        if self.plotted.len() == MOST_PLOTTED {
            self.plotted.remove(0);
        }
        let kind = bs_plot::column_kind(name).unwrap_or_else(|| name.to_owned());
        let is_taken = |colour: &usize| self.plotted.iter().any(|other| other.colour == *colour);
        let clashes = |colour| self.plotted.iter().any(|other| other.colour == colour && other.kind == kind);
        let twins = self.plotted.iter().filter(|other| subject(&other.name) == subject(name));
        let shared = twins.map(|twin| twin.colour).find(|&colour| !clashes(colour));
        let colour = shared.or((0..MOST_PLOTTED).find(|colour| !is_taken(colour))).unwrap_or(0);
        self.plotted.push(Plotted { name: name.to_owned(), kind, colour });
    }

    /// Takes off all columns of a body or a spring, and returns whether there were any.
    pub(super) fn unplot_all_of(&mut self, thing: &str) -> bool {
        let before = self.plotted.len();
        self.plotted.retain(|plotted| subject(&plotted.name) != thing);
        self.plotted.len() < before
    }
}

fn subject(column: &str) -> &str {
    column.rsplit_once('.').map_or(column, |(subject, _)| subject)
}
