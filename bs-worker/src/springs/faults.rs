//! Why a run cannot go on, in words.

use bs_diagnostic::{Diagnostic, Result, number_text};
use bs_model::{Ending, Names};
use bs_physics::{Cause, Ends, Fault, Flaw, Scheme, Statistics};

fn diverged(scheme: &Scheme, step: u64, what: &str) -> Diagnostic {
    let cause = format!("the run diverged at {}: {what}", moment(scheme, step));
    let cure = "try a smaller step; if that changes nothing, look for a spring that softens without limit, \
                or an expression that is not defined there";
    Diagnostic::failure(cause, cure)
}

/// Fails where a column, though finite, is too large for its rms. `names` are those of the columns.
pub fn check_statistics(statistics: &[Statistics], names: &[String]) -> Result<()> {
    let Some((_, name)) = statistics.iter().zip(names).find(|(column, _)| !column.rms().is_finite()) else {
        return Ok(());
    };
    let cause = format!("the run diverged: the rms of {name} grew past any number");
    Err(Diagnostic::failure(cause, "try a smaller step, or units in which the numbers are smaller"))
}

/// Whether `stop_when` has ended some rows, unless a failure has. That lies at the `next` row's step, and `names` are
/// those of the measured columns.
pub fn has_stopped(ending: Ending, names: &[String], scheme: &Scheme, next: Option<&u64>) -> Result<bool> {
    match ending {
        Ending::Complete => Ok(false),
        Ending::Stopped => Ok(true),
        Ending::Diverged(column) => {
            let what = format!("{} is no longer finite", names[column]);
            Err(diverged(scheme, next.copied().unwrap_or_default(), &what))
        }
        Ending::Undefined(error) => Err(error),
    }
}

pub fn explain(fault: Fault, names: &Names, ends: &Ends, scheme: &Scheme) -> Diagnostic {
    match fault.cause {
        Cause::NotFinite { body } => {
            let what = format!("the motion of body {:?} is no longer finite", names.body(body));
            diverged(scheme, fault.step, &what)
        }
        Cause::Spring { flaw, spring } => flawed(flaw, &names.spring(spring, ends), scheme, fault.step),
        Cause::Unbalanced { body } => unbalanced(&names.body(body), scheme, fault.step),
        Cause::NoMemory => Diagnostic::failure(
            "the worker ran out of memory for the factors of newmark's matrix",
            "use fewer bodies or a host with more memory, or an explicit method, which needs no matrix",
        ),
    }
}

fn unbalanced(body: &str, scheme: &Scheme, step: u64) -> Diagnostic {
    if step == 0 {
        let cause = format!("the forces on body {body:?} cannot be balanced at the start");
        return Diagnostic::failure(
            cause,
            "a joint needs springs that can carry its load at once: strengthen them, or give it a mass",
        );
    }
    let cause = format!(
        "newmark does not converge at {}, even in 1,024 parts: the forces on body {body:?} find no balance",
        moment(scheme, step)
    );
    let cure = "look there for a tension that jumps or is not defined, or a joint with more load than its springs can carry. \
                Write dry friction as a stiff bilinear spring, and give such a joint a little mass";
    Diagnostic::failure(cause, cure)
}

fn flawed(flaw: Flaw, spring: &str, scheme: &Scheme, at_step: u64) -> Diagnostic {
    let step = number_text(scheme.clock.step());
    let fifth = format!("{:.0e}", scheme.clock.step() / 5.0).parse().unwrap_or(0.0);
    let shorten = format!("set a smaller step, such as {}", number_text(fifth));
    let (cause, cure) = match flaw {
        Flaw::ReachedMaxLength => (
            "has reached its max_length".into(),
            format!(
                "{shorten}. If that fails at about the same time, its ends are forced apart: load it less, or give it a break"
            ),
        ),
        Flaw::TooStiff => (
            format!("has grown too stiff for the step {step}"),
            format!(
                "{shorten}. If that fails at about the same time, the motion is running away: look for a spring \
                 that softens without limit"
            ),
        ),
        Flaw::PassedPole => (
            "has passed a pole, where its tension is infinite".into(),
            format!(
                "{shorten}. If that fails too, the pole is too weak to turn the motion back, or attracts it"
            ),
        ),
        Flaw::Chatters => (
            format!(
                "chatters and feeds energy in, since its tension is too steep in rate for the step {step}"
            ),
            format!("{shorten}, or give its bodies more mass"),
        ),
        Flaw::InsideOut => (
            "has turned inside out, as its ends passed through each other".into(),
            "set its ends further apart, or model a motion along one line in one dimension".into(),
        ),
        Flaw::GainsEnergy => (
            "holds, with its bodies, more energy than the start and the loads can have given".into(),
            format!("{shorten}: an impact or a swing that lasts only a few steps creates energy"),
        ),
    };
    Diagnostic::failure(format!("spring {spring:?} {cause}, at {}", moment(scheme, at_step)), cure)
}

fn moment(scheme: &Scheme, step: u64) -> String {
    format!("step {step} (t = {})", number_text(scheme.clock.time(step)))
}
