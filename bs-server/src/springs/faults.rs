//! Why a run cannot go on, in words.

use bs_diagnostic::number_text;
use bs_physics::{Cause, Fault, Scheme};

use crate::Error;

pub(super) fn misfit() -> Error {
    Error::failed("a worker's answer does not fit its block\n  help: run the same build on every host")
}

pub(super) fn diverged(scheme: &Scheme, step: u64, what: &str) -> Error {
    Error::failed(format!(
        "the run diverged at step {step} (t = {}): {what}\n  help: try a smaller step; if that changes nothing, look for a spring that \
         softens without limit, or an expression that is not defined there",
        number_text(scheme.clock.time(step))
    ))
}

pub(super) fn explain(
    fault: Fault,
    names: &bs_model::Names,
    ends: &bs_physics::Ends,
    scheme: &Scheme,
) -> Error {
    match fault.cause {
        Cause::NotFinite { body } => diverged(
            scheme,
            fault.step,
            &format!("the motion of body {:?} is no longer finite", names.body(body)),
        ),
        Cause::TooStiff { spring } => Error::failed(format!(
            "spring {:?} has grown too stiff for the step {}, at step {} (t = {})\n  help: set a smaller step, such as {}. If that fails at about the \
             same time, the motion is running away: look for a spring that softens without limit",
            names.spring(spring, ends),
            number_text(scheme.clock.step()),
            fault.step,
            number_text(scheme.clock.time(fault.step)),
            number_text(format!("{:.0e}", scheme.clock.step() / 5.0).parse().unwrap_or(0.0))
        )),
    }
}
