//! Why a run cannot go on, in words.

use bs_diagnostic::{Diagnostic, number_text};
use bs_model::Names;
use bs_physics::{Cause, Ends, Fault, Scheme};

pub(super) fn misfit() -> Diagnostic {
    Diagnostic::failure("a worker's answer does not fit its block", "run the same build on every host")
}

pub(super) fn diverged(scheme: &Scheme, step: u64, what: &str) -> Diagnostic {
    let cause = format!("the run diverged at {}: {what}", moment(scheme, step));
    let cure = "try a smaller step; if that changes nothing, look for a spring that softens without limit, \
                or an expression that is not defined there";
    Diagnostic::failure(cause, cure)
}

pub(super) fn explain(fault: Fault, names: &Names, ends: &Ends, scheme: &Scheme) -> Diagnostic {
    match fault.cause {
        Cause::NotFinite { body } => {
            let what = format!("the motion of body {:?} is no longer finite", names.body(body));
            diverged(scheme, fault.step, &what)
        }
        Cause::TooStiff { spring } => too_stiff(scheme, fault.step, &names.spring(spring, ends)),
    }
}

fn too_stiff(scheme: &Scheme, at_step: u64, spring: &str) -> Diagnostic {
    let (step, moment) = (scheme.clock.step(), moment(scheme, at_step));
    let [step, smaller] = [step, format!("{:.0e}", step / 5.0).parse().unwrap_or(0.0)].map(number_text);
    let cause = format!("spring {spring:?} has grown too stiff for the step {step}, at {moment}");
    let cure = format!(
        "set a smaller step, such as {smaller}. If that fails at about the same time, the motion is running \
         away: look for a spring that softens without limit"
    );
    Diagnostic::failure(cause, cure)
}

fn moment(scheme: &Scheme, step: u64) -> String {
    format!("step {step} (t = {})", number_text(scheme.clock.time(step)))
}
