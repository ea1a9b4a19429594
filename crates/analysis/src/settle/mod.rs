//! Static equilibrium: a minimum of the potential energy, found by going downhill from a guess.

mod descent;
mod floating;
mod iteration;
mod saddle;
mod structure;

use bs_diagnostic::{Diagnostic, Result};
use bs_physics::{Field, Network};

use self::descent::Descent;
use self::floating::Floating;
use self::iteration::Stop;
use self::structure::Structure;
pub(crate) use self::structure::first_forces;
use crate::freedoms::Name;
use crate::numbers::{largest, place_of_largest};
use crate::unsuited::{refuse_breaks, refuse_position_feedback};

/// The displacements, one field an axis, of a stable equilibrium under the loads at t = 0.
pub fn settle(network: &Network, guess: &[Field], name: Name) -> Result<Vec<Field>> {
    refuse_position_feedback(network, "`settle`", name)?;
    let settled = unbroken_equilibrium(network, guess, name)?;
    refuse_breaks(network, &settled, "at the equilibrium", name)?;
    Ok(settled)
}

fn unbroken_equilibrium(network: &Network, guess: &[Field], name: Name) -> Result<Vec<Field>> {
    let structure = Structure::new(network, guess, name)?;
    let freedoms = &structure.freedoms;
    let start = freedoms.gather(guess);
    if start.is_empty() {
        return Ok(structure.displacements(&start));
    }
    let pose = structure.pose(start.clone());
    if let Some(spring) = pose.springs.iter().find(|spring| !spring.tension.is_finite()) {
        return Err(Diagnostic::new(
            format!(
                "{} has no finite tension at the stretch {}",
                spring.element.describe(name),
                spring.strain.stretch
            ),
            "give a first guess `u0` at which its law has a value",
        ));
    }
    let floating = Floating::find(freedoms)?;
    if let Some((unknown, load)) = floating.unbalanced(&structure.load) {
        return Err(Diagnostic::new(
            format!(
                "there is no equilibrium: nothing holds {}, and the loads on it and the bodies joined to it add up to {load:.3e}",
                freedoms.describe(unknown, name)
            ),
            "fix a body, add a spring to a fixed one, or balance the loads",
        ));
    }
    let mut descent = Descent::new(&structure, pose, floating.anchors())?;
    let stop = descent.run();
    let mut pose = descent.pose;
    match stop {
        Stop::Settled => {
            floating.recentre(&mut pose.u, &start, &freedoms.masses());
            // Newton's method closes in on zero without ever reaching it.
            let dust = 1e-30 * largest(&start);
            pose.u.iter_mut().filter(|u| u.abs() < dust).for_each(|u| *u = 0.0);
            Ok(structure.displacements(&pose.u))
        }
        Stop::RanAway => Err(Diagnostic::new(
            format!(
                "there is no stable equilibrium: {} moves without limit",
                freedoms.describe(place_of_largest(&pose.u), name)
            ),
            "lighten the load, or look for a spring that is slack, yields, softens or has a negative stiffness",
        )),
        Stop::Stuck => {
            let worst = place_of_largest(&pose.force);
            Err(Diagnostic::new(
                format!(
                    "no equilibrium was found: a force of {:.3e} is left on {}",
                    pose.force[worst],
                    freedoms.describe(worst, name)
                ),
                "check that the springs can carry the load and that their laws have no jumps, or give a nearer first guess `u0`",
            ))
        }
    }
}
