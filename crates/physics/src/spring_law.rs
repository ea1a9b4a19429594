//! The law of one spring, for code that looks at springs one at a time: solves, checks and drawings.

use crate::key::Key;
use crate::law::{Deformation, Law, Numbers, Sides, is_plain, slope};
use crate::laws::{Form, with_law};
use crate::{Curve, Program, System, Tables};

#[derive(Clone, Copy, Debug)]
pub struct SpringLaw<'a> {
    pub(crate) form: Form,
    pub(crate) values: Numbers<f64>,
    pub(crate) tables: &'a Tables,
}

impl PartialEq for SpringLaw<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.form == other.form && self.values == other.values
    }
}

impl Form {
    pub(crate) fn has_k(self) -> bool {
        with_law!(self, L => L::KEYS[0].name == Key::K.name)
    }

    pub(crate) fn history(self) -> &'static [&'static str] {
        with_law!(self, L => L::HISTORY)
    }

    pub(crate) fn shear_history(self) -> Option<&'static [&'static str]> {
        with_law!(self, L => L::SHEAR_HISTORY)
    }

    #[inline]
    pub(crate) fn has_curve(self) -> bool {
        with_law!(self, L => L::HAS_CURVE)
    }

    /// Whether its first key is the stiffness at rest.
    #[inline]
    pub(crate) fn rests_on_k(self) -> bool {
        self.has_k() && !with_law!(self, L => L::RELAXES)
    }

    pub(crate) fn is_plain(self) -> bool {
        with_law!(self, L => is_plain::<L>())
    }
}

impl<'a> SpringLaw<'a> {
    pub fn name(self) -> &'static str {
        with_law!(self.form, L => L::NAME)
    }

    /// The keys that are numbers, with their values.
    pub fn numbers(self) -> impl Iterator<Item = (&'static Key, f64)> {
        with_law!(self.form, L => L::KEYS).iter().zip(self.values).filter(|(key, _)| key.rule.is_some())
    }

    /// The tension, if it is the user's own and has neither states nor sensors.
    #[inline]
    pub fn program(self) -> Option<&'a Program> {
        self.program_number().map(|number| &self.tables.programs[number])
    }

    /// The place of `program` in `Tables::programs`.
    #[inline]
    pub(crate) fn program_number(self) -> Option<usize> {
        (self.form == Form::Expression).then_some(self.values[0] as usize)
    }

    /// The tension, if it is the user's own and has states or sensors.
    #[inline]
    pub fn system(self) -> Option<&'a System> {
        self.system_number().map(|number| &self.tables.systems[number])
    }

    /// The place of `system` in `Tables::systems`.
    #[inline]
    pub fn system_number(self) -> Option<usize> {
        (self.form == Form::Stateful).then(|| Tables::system_number(self.values[0]))
    }

    /// What its key `points` gives.
    #[inline]
    pub fn curve(self) -> Option<&'a Curve> {
        self.form.has_curve().then(|| &self.tables.curves[self.values[0] as usize])
    }

    /// See `Law::RELAXES`.
    #[inline]
    pub fn relaxes(self) -> bool {
        with_law!(self.form, L => L::RELAXES)
    }

    pub fn can_shear(self) -> bool {
        self.form.shear_history().is_some()
    }

    pub fn sides(self) -> Sides {
        with_law!(self.form, L => L::SIDES)
    }

    pub fn has_history(self) -> bool {
        !self.form.history().is_empty()
    }

    /// Whether it gives back all the work that is done on it.
    pub(crate) fn is_elastic(self) -> bool {
        with_law!(self.form, L => L::STORES_ENERGY && L::HISTORY.is_empty()) || self.has_potential()
    }

    /// Whether its `program` is the slope of a potential.
    #[inline]
    pub fn has_potential(self) -> bool {
        self.program_number().is_some_and(|number| self.tables.potential(number).is_some())
    }

    /// Whether the slope has no bound that is known before the run.
    #[inline]
    pub fn stiffens(self) -> bool {
        with_law!(self.form, L => L::stiffens(self.values))
    }

    /// See `Law::restores`. It says nothing of a `program`.
    pub fn restores(self) -> bool {
        match self.curve() {
            Some(curve) => curve.restores(),
            None => with_law!(self.form, L => L::restores(self.values)),
        }
    }

    /// The key `k`. A law that has none gives its slope at rest, leaving out any jump there. One that relaxes gives zero.
    #[inline]
    pub fn stiffness(self) -> f64 {
        match self.program() {
            Some(program) => program.greater_slope([0.0; 3], Program::STRETCH).max(0.0),
            None if self.form.rests_on_k() => self.values[0],
            None if self.form == Form::Stateful => self.sudden_slope(0.0).max(0.0),
            None => self.static_slope(0.0).max(0.0),
        }
    }

    /// The slope that a step must allow for at the stretch `d`, if it is no `program`.
    /// A spring that is slack or has given way counts in full, as it can take load at any time.
    #[inline]
    pub fn sudden_slope(self, d: f64) -> f64 {
        match (self.system(), self.curve()) {
            (Some(system), _) => system.sudden_slope(&System::at([0.0, d, 0.0])),
            (_, Some(curve)) => curve.steepest_slope(),
            _ if self.stiffens() => self.static_slope(d),
            _ => self.values[0],
        }
    }

    /// The tension at rest at t = 0, after loading one way from zero to the stretch `d`.
    #[inline]
    pub fn static_tension(self, d: f64) -> f64 {
        with_law!(self.form, L => L::tension(L::coefficients(self.values), self.at_rest(d)))
    }

    /// The slope of `static_tension`. At a corner it is the steeper side's.
    #[inline]
    pub fn static_slope(self, d: f64) -> f64 {
        with_law!(self.form, L => slope::<L, f64>(L::coefficients(self.values), self.at_rest(d)))
    }

    /// What it would store at the stretch `d`, if none of that had yielded.
    pub fn static_energy(self, d: f64) -> f64 {
        with_law!(self.form, L => L::energy(self.values, self.at_rest(d)))
    }

    /// How far it is from taking load, if it is slack at the stretch `d`.
    pub fn slack(self, d: f64) -> Option<f64> {
        Some(with_law!(self.form, L => L::slack(L::coefficients(self.values), d)))
            .filter(|&slack| slack > 0.0)
    }

    /// See `Law::give`.
    pub fn give(self, force: f64) -> f64 {
        with_law!(self.form, L => L::give(self.values, force))
    }

    /// See `Law::corner`.
    pub fn corner(self) -> f64 {
        with_law!(self.form, L => L::corner(self.values))
    }

    #[inline]
    fn at_rest(self, d: f64) -> Deformation<'a, f64> {
        Deformation { tables: self.tables, ..Deformation::at_rest(d) }
    }
}
