//! Whether a method can run the model, and whether a step is stable under it.

use bs_analysis::stability::{Limit, Stability, Tangents, expected, stiffest};
use bs_diagnostic::{Diagnostic, Result};
use bs_physics::{Clock, Column, Expected, Field, Method, Rule, Scheme, Tallies};

use super::round;
use crate::model::{Model, Overrides};
use crate::scope::check;
use crate::words::{number, quoted, rounded, rounded_down};

impl Model {
    pub fn method(&self, overrides: &Overrides) -> Result<Method> {
        let node = self.setting("time", "method").filter(|_| overrides.method.is_none());
        let stated = node.as_ref().map(|node| node.choice(Method::NAMES)).transpose()?;
        let method = overrides.method.or(stated.map(|index| Method::ALL[index]));
        let without_inertia = self.needs_implicit_method();
        let method =
            method.unwrap_or(if without_inertia.is_some() { Method::Newmark } else { Method::Verlet });
        self.spectral_radius(method)?;
        let refuse = |what: String, cure| {
            Diagnostic::new(format!("{} cannot run {what}", method.name()), cure)
                .at(node.map(|node| node.place()))
        };
        if let Some(reason) = without_inertia.filter(|_| !method.properties().is_implicit) {
            return Err(refuse(reason, "use the method newmark, which is the default for such a model"));
        }
        let network = &self.network;
        let body_with = |field: &Field| {
            field.first_where(|value| value != 0.0).map(|body| quoted(&self.names.body(body)))
        };
        if let Some(body) =
            body_with(&network.bodies.temperature).filter(|_| !method.properties().takes_baths)
        {
            return Err(refuse(
                format!("a heat bath, and body {body} has a temperature"),
                "use the method verlet, which needs a mass for every body and no inertance",
            ));
        }
        if !method.properties().takes_damping {
            let dashpot = network.springs.dashpot.first_where(|c| c != 0.0);
            let dashpot = dashpot.map(|spring| format!("spring {} has a dashpot", self.spring_name(spring)));
            if let Some(damper) = body_with(&network.bodies.friction)
                .map(|body| format!("body {body} has friction"))
                .or(dashpot)
                .or(network
                    .springs
                    .laws
                    .first(|law| law.relaxes())
                    .map(|spring| format!("spring {} is a damper", self.spring_name(spring))))
                .or(network.modal_damping.as_ref().map(|_| "[damping] has modal".into()))
            {
                return Err(refuse(
                    format!("a model with damping, and {damper}"),
                    "use the method verlet or rk4",
                ));
            }
        }
        Ok(method)
    }

    /// What it has that no explicit method can run.
    fn needs_implicit_method(&self) -> Option<String> {
        let joint = self.network.joints().iter().next();
        let joint =
            joint.map(|body| format!("a joint, and body {} has mass 0", quoted(&self.names.body(body))));
        let inerter = self.network.inerters().iter().next();
        joint.or(inerter
            .map(|spring| format!("an inerter, and spring {} has inertance", self.spring_name(spring))))
    }

    fn spectral_radius(&self, method: Method) -> Result<f64> {
        let Some(node) = self.setting("time", "spectral_radius") else { return Ok(1.0) };
        if !method.properties().is_implicit {
            let cause = format!("spectral_radius has no meaning under {}", method.name());
            return Err(node.error(cause, "use the method newmark, or remove spectral_radius"));
        }
        self.scope.checked(&node, Rule::NotNegative).and(self.scope.checked(&node, Rule::AtMostOne))
    }

    /// How a run with these `columns` steps.
    pub fn scheme(&self, method: Method, step: f64, columns: &[Column]) -> Result<Scheme> {
        let spectral_radius = self.spectral_radius(method)?;
        Ok(Scheme {
            method,
            spectral_radius,
            clock: Clock::new(step),
            tallies: Tallies::for_columns(columns),
        })
    }

    /// Refuses an unstable step, and changes nothing then.
    pub fn use_step(&mut self, method: Method, step: f64) -> Result<()> {
        self.use_step_until(method, step, None)
    }

    /// With a time to `stop`, the run's guards also learn which speeds and energies to expect.
    pub(super) fn use_step_until(&mut self, method: Method, step: f64, stop: Option<f64>) -> Result<()> {
        check(Rule::Positive, "step", step)?;
        if method.properties().is_implicit {
            let tangents = self.tangents()?;
            let expected = stop.map(|stop| expected(&tangents, stop, 0.0)).unwrap_or_default();
            // No damper is too steep for it.
            self.network.expected = Expected { speed: 0.0, ..expected };
            return Ok(());
        }
        let Some(region) = method.properties().stable else {
            self.network.springs.stiffest = Field::same(f64::INFINITY, self.network.spring_count());
            self.note(
                format!("{} makes every undamped oscillation grow, whatever the step", method.name()),
                "verlet does not",
            );
            return Ok(());
        };
        let stability = Stability::new(self.tangents()?, region);
        let load = stability.load(step).ok_or_else(|| self.unstable(step, &stability.limit()))?;
        let expected = stop.map(|stop| expected(&stability.tangents, stop, load)).unwrap_or_default();
        self.network.springs.stiffest = stiffest(&stability, step, load);
        self.network.expected = expected;
        Ok(())
    }

    /// Which steps are stable in the initial state, in words.
    pub fn stable_step(&self, method: Method) -> Result<String> {
        if method.properties().is_implicit {
            return Ok(format!("any, as {} is implicit; it runs as one block", method.name()));
        }
        let Some(region) = method.properties().stable else {
            return Ok("none is refused, but every undamped oscillation grows".into());
        };
        let stability = Stability::new(self.tangents()?, region);
        let limit = stability.limit();
        let text = if limit.step.is_finite() { self.describe(&limit) } else { "no limit".into() };
        Ok(text
            + if stability.tangents.stiffens {
                " at the start; the run watches springs that stiffen"
            } else {
                ""
            })
    }

    fn unstable(&self, step: f64, limit: &Limit) -> Diagnostic {
        let has_baths = !self.network.bodies.temperature.is_zero();
        let cure = format!(
            "set step = {}, or leave it out to have one chosen{}",
            number(round::below(limit.step / 4.0)),
            if has_baths { "" } else { "; the method newmark is stable at any step" }
        );
        Diagnostic::new(format!("step {} is unstable for this model", number(step)), cure)
            .detail(self.describe(limit))
    }

    fn describe(&self, limit: &Limit) -> String {
        let shown = |value| number(rounded(value, 6));
        let damping =
            if limit.damping > 0.0 { format!(", damping {}", shown(limit.damping)) } else { String::new() };
        format!(
            "body {} (mass {}, stiffness {}{damping}) needs a step below {}",
            quoted(&self.names.body(limit.body)),
            shown(self.network.bodies.mass.get(limit.body)),
            shown(limit.stiffness),
            number(rounded_down(limit.step, 4)),
        )
    }

    pub(super) fn tangents(&self) -> Result<Tangents<'_>> {
        Tangents::new(&self.network, &self.initial).map_err(|spring| {
            Diagnostic::new(
                format!(
                    "the tension of spring {} is not a finite number at the start",
                    self.spring_name(spring)
                ),
                "check its law's keys, and the u0 of its bodies",
            )
        })
    }
}
