//! The springs that some solves cannot take, each refused by name.

use bs_diagnostic::{Diagnostic, Result};
use bs_physics::{Field, Network, SpringLaw};

use crate::freedoms::Name;
use crate::maxwell::Maxwell;

const RUN_IT: &str = "`run` the model, or put a spring and a dashpot in that one's place";

fn refuse(
    network: &Network,
    name: Name,
    is_unsuited: impl Fn(SpringLaw) -> bool,
    reason: &str,
    cure: &str,
) -> Result<()> {
    let Some(spring) = network.springs.laws.first(is_unsuited) else { return Ok(()) };
    Err(Diagnostic::new(format!("{} {reason}", network.element(spring).describe(name)), cure))
}

/// A tension that reads displacements has no energy, and no symmetric stiffness. `solve` names what needs those.
pub(crate) fn refuse_position_feedback(network: &Network, solve: &str, name: Name) -> Result<()> {
    let reads =
        |law: SpringLaw| law.system().is_some_and(|it| it.sensors.iter().any(|it| !it.reads_velocity));
    let reason = format!("reads a displacement in square brackets, which {solve} cannot allow for");
    refuse(network, name, reads, &reason, RUN_IT)
}

/// For a solve that has the bodies at `u`, which is `there`. What follows a break depends on the motion.
pub(crate) fn refuse_breaks(network: &Network, u: &[Field], there: &str, name: Name) -> Result<()> {
    let u = |body: usize, axis: usize| u[axis].get(body);
    let Some(&spring) = network.overstretched(u).first() else { return Ok(()) };
    let (element, limit) = (network.element(spring), network.springs.break_of(spring));
    Err(Diagnostic::new(
        format!(
            "{} would break {there}: its stretch of {:.3e} is past its break of {limit:.3e}",
            element.describe(name),
            element.strain(u).stretch
        ),
        "raise its break, or load it less; `run` without `settle` follows springs as they break",
    ))
}

pub(crate) fn refuse_states(network: &Network, solve: &str, name: Name) -> Result<()> {
    let has_states = |law: SpringLaw| law.system().is_some_and(|system| !system.states.is_empty());
    refuse(network, name, has_states, &format!("has states, which {solve} cannot follow"), RUN_IT)
}

/// For a solve whose damping is exact.
pub(crate) fn refuse_inexact_damping(network: &Network, solve: &str, name: Name) -> Result<()> {
    refuse_states(network, solve, name)?;
    let reason = format!("reads a body's motion in square brackets, which {solve} cannot allow for");
    refuse(network, name, |law| law.system().is_some(), &reason, RUN_IT)?;
    refuse(
        network,
        name,
        |law| law.relaxes() && Maxwell::of(law).is_none(),
        &format!("is a damper with an exponent other than 1, which {solve} cannot linearise"),
        "give it exponent = 1 and the viscosity that suits the amplitude, or `run` the model",
    )
}
