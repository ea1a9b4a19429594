//! The linear damper behind a spring, whose force small vibrations can follow exactly.

use bs_linalg::Complex;
use bs_physics::SpringLaw;

#[derive(Clone, Copy, Default)]
pub(crate) struct Maxwell {
    pub(crate) k: f64,
    pub(crate) viscosity: f64,
}

impl Maxwell {
    pub(crate) fn of(law: SpringLaw) -> Option<Maxwell> {
        let value = |name: &str| law.numbers().find(|(key, _)| key.name == name).map(|(_, value)| value);
        (law.relaxes() && value("exponent")? == 1.0).then_some(())?;
        Some(Maxwell { k: value("k")?, viscosity: value("viscosity")? })
    }

    /// Its force for a unit stretch at the angular frequency `omega`.
    pub(crate) fn stiffness(self, omega: f64) -> Complex {
        let damper = Complex::new(0.0, omega * self.viscosity);
        damper * self.k / (damper + self.k)
    }
}
