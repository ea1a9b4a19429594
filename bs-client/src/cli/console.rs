//! A user at a terminal: notes, errors and the progress bar on standard error.

use std::cell::OnceCell;
use std::sync::LazyLock;
use std::time::Instant;

use bs_diagnostic::Diagnostic;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::caller::{Caller, Progress, QUIET_START};
use super::interrupt::Interrupt;
use crate::sink::Sink;

static BAR: LazyLock<ProgressBar> = LazyLock::new(ProgressBar::hidden);

/// Lifts the bar while `print` writes to the terminal.
pub(crate) fn above<T>(print: impl FnOnce() -> T) -> T {
    BAR.suspend(print)
}

fn print(lines: &str) {
    above(|| bs_formats::output::awaiting_reader(|| bs_protocol::tell(lines)));
}

/// Prints each note and error as it comes.
pub(crate) struct Console;

impl Sink for Console {
    fn note(&mut self, note: Diagnostic) {
        print(&note.labelled());
    }

    fn trace(&mut self, lines: &[String]) {
        print(&lines.join("\n"));
    }
}

#[derive(Default)]
pub(super) struct Terminal {
    interrupt: OnceCell<Interrupt>,
}

impl Caller for Terminal {
    fn note(&self, note: Diagnostic) {
        Console.note(note);
    }

    fn trace(&self, lines: &[String]) {
        Console.trace(lines);
    }

    fn progress(&self, done: u64, total: u64, unit: &'static str) -> Progress<'_> {
        let mut bar = Bar::new(done, total, unit);
        Box::new(move |done| bar.show(done))
    }

    fn watch_interrupts(&self) {
        self.interrupt.get_or_init(Interrupt::watch);
    }

    fn defer_interrupts(&self, loss: String) {
        self.interrupt.get_or_init(Interrupt::watch).defer(loss);
    }

    fn is_interrupted(&self) -> bool {
        self.interrupt.get().is_some_and(Interrupt::is_asked)
    }
}

/// A bar for long work. It shows on a terminal only, and only after a second.
struct Bar {
    /// None once the bar is shown.
    began: Option<Instant>,
}

impl Bar {
    fn new(done: u64, total: u64, unit: &str) -> Bar {
        let template =
            format!("{{wide_bar}} {{percent:>3}}%  {{human_pos}} of {{human_len}} {unit}, {{eta}} left");
        BAR.set_style(
            ProgressStyle::with_template(&template).unwrap_or_else(|_| ProgressStyle::default_bar()),
        );
        BAR.set_length(total);
        BAR.set_position(done);
        BAR.reset_eta();
        Bar { began: Some(Instant::now()) }
    }

    fn show(&mut self, done: u64) {
        if self.began.take_if(|began| began.elapsed() > QUIET_START).is_some() {
            BAR.set_draw_target(ProgressDrawTarget::stderr());
        }
        BAR.set_position(done);
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        BAR.finish_and_clear();
    }
}
