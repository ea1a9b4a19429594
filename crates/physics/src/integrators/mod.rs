//! How each method takes a step, a file each. `Method::properties` says what else there is to know of them.

mod euler;
mod integrator;
pub(crate) mod newmark;
mod runge_kutta;
pub(crate) mod verlet;
mod yoshida;

pub use euler::euler_body;
use fearless_simd::Level;
pub(crate) use integrator::Integrator;
pub use newmark::loose_joint;
pub(crate) use verlet::Substep;

use crate::{Method, Network, Scheme, Spans};

/// The Verlet steps that make up one step, if the method is made of such.
pub(crate) fn substeps(method: Method) -> Option<&'static [Substep]> {
    match method {
        Method::Verlet => Some(&[Substep::WHOLE]),
        Method::Yoshida4 => Some(&yoshida::SUBSTEPS),
        Method::Rk4 | Method::Euler | Method::Newmark => None,
    }
}

/// `ids` are the bodies' numbers in the whole model. Without a vector level, no term is skipped.
pub(crate) fn integrator(
    network: &Network,
    ids: &Spans,
    scheme: &Scheme,
    level: Option<Level>,
) -> Box<dyn Integrator> {
    let verlet = || verlet::Verlet::new(network, ids, scheme.clock.step(), level);
    match scheme.method {
        Method::Verlet => Box::new(verlet()),
        Method::Yoshida4 => Box::new(yoshida::Yoshida(verlet())),
        Method::Rk4 => Box::new(runge_kutta::RungeKutta::new(network, level.unwrap_or(Level::baseline()))),
        Method::Euler => Box::new(euler::Euler),
        Method::Newmark => Box::new(newmark::Newmark::new(network, scheme)),
    }
}
