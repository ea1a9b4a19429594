//! Whether a method can run the model, and whether a step is stable under it.

use bs_analysis::stability::{Limit, Stability, Tangents, expected, stiffest};
use bs_diagnostic::{Diagnostic, Result};
use bs_physics::{Field, Method, Rule};

use super::round;
use crate::model::{Model, Overrides};
use crate::scope::check;
use crate::words::{number, quoted, rounded, rounded_down};

impl Model {
    pub fn method(&self, overrides: &Overrides) -> Result<Method> {
        let node = self.setting("time", "method").filter(|_| overrides.method.is_none());
        let stated = node.as_ref().map(|node| node.choice(Method::NAMES)).transpose()?;
        let method = overrides.method.or(stated.map(|index| Method::ALL[index])).unwrap_or_default();
        let refuse = |what: String, cure| {
            Diagnostic::new(format!("{} cannot run {what}", method.name()), cure)
                .at(node.map(|node| node.place()))
        };
        let network = &self.network;
        let body_with = |field: &Field| {
            field.first_where(|value| value != 0.0).map(|body| quoted(&self.names.body(body)))
        };
        if let Some(body) =
            body_with(&network.bodies.temperature).filter(|_| !method.properties().takes_baths)
        {
            return Err(refuse(
                format!("a heat bath, and body {body} has a temperature"),
                "use the method verlet",
            ));
        }
        if !method.properties().takes_damping {
            let dashpot = network.springs.dashpot.first_where(|c| c != 0.0);
            let dashpot = dashpot.map(|spring| format!("spring {} has a dashpot", self.spring_name(spring)));
            if let Some(damper) = body_with(&network.bodies.friction)
                .map(|body| format!("body {body} has friction"))
                .or(dashpot)
            {
                return Err(refuse(
                    format!("a model with damping, and {damper}"),
                    "use the method verlet or rk4",
                ));
            }
        }
        Ok(method)
    }

    /// Refuses an unstable step, and changes nothing then.
    pub fn use_step(&mut self, method: Method, step: f64) -> Result<()> {
        self.use_step_until(method, step, None)
    }

    /// With a time to `stop`, the run's guards also learn which speeds and energies to expect.
    pub(super) fn use_step_until(&mut self, method: Method, step: f64, stop: Option<f64>) -> Result<()> {
        check(Rule::Positive, "step", step)?;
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
        let cure = format!(
            "set step = {}, or leave it out to have one chosen",
            number(round::below(limit.step / 4.0))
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
