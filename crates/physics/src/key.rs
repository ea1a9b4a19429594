//! The keys of a law. Validation, the JSON Schema and the drawings are all made from these.

/// Which numbers a key accepts. None accepts a number that is not finite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rule {
    Any,
    /// Zero is false, and any other number true.
    Flag,
    Positive,
    NotNegative,
    AtLeastOne,
    AtMostOne,
    OneToHundred,
}

impl Rule {
    #[inline]
    pub fn allows(self, value: f64) -> bool {
        value.is_finite()
            && match self {
                Rule::Any | Rule::Flag => true,
                Rule::Positive => value > 0.0,
                Rule::NotNegative => value >= 0.0,
                Rule::AtLeastOne => value >= 1.0,
                Rule::AtMostOne => value <= 1.0,
                Rule::OneToHundred => (1.0..=100.0).contains(&value),
            }
    }

    /// Completes "make it ...".
    pub fn wanted(self) -> &'static str {
        match self {
            Rule::Any | Rule::Flag => "a number",
            Rule::Positive => "positive",
            Rule::NotNegative => "zero or positive",
            Rule::AtLeastOne => "at least 1",
            Rule::AtMostOne => "at most 1",
            Rule::OneToHundred => "from 1 to 100",
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Key {
    pub name: &'static str,
    pub meaning: &'static str,
    /// None for an expression, or for `POINTS`. Its value then stands for an entry of the `Tables`.
    pub rule: Option<Rule>,
    pub default: Option<f64>,
    /// If there are any, the default holds only where one of these keys is given.
    pub default_beside: &'static [&'static str],
    /// What to do about a value that breaks the rule, if there is more to say than the rule.
    pub cure: Option<&'static str>,
}

impl Key {
    /// Where a law has this key, it comes first. It is the stiffness that Rayleigh's `beta` multiplies.
    pub(crate) const K: Key = Key::number("k", Rule::Any, "the stiffness");
    pub(crate) const GAP: Key =
        Key::number("gap", Rule::NotNegative, "the slack before the spring engages").or(0.0);

    /// The spring's own `length`, which any spring may state. `Laws::set_lengths` gives it to a law that reads it.
    pub const LENGTH: Key = Key::number("length", Rule::NotNegative, "the unstretched length").or(0.0);

    /// The name of the key that gives a `Curve`.
    pub const POINTS: &str = "points";
    pub(crate) const YIELD: Key =
        Key::number("yield", Rule::NotNegative, "the force at which the spring yields");
    pub(crate) const HARDENING: Key =
        Key::number("hardening", Rule::AtMostOne, "the slope after yielding, as a share of k").or(0.0);
    /// `K`, for a law that has a history.
    pub(crate) const K_NOT_NEGATIVE: Key = Key {
        rule: Some(Rule::NotNegative),
        cure: Some("make k positive, and put a negative linear spring beside it"),
        ..Key::K
    };

    pub(crate) const fn points(meaning: &'static str) -> Key {
        Key::expression(Key::POINTS, meaning)
    }

    pub(crate) const fn number(name: &'static str, rule: Rule, meaning: &'static str) -> Key {
        Key { rule: Some(rule), ..Key::expression(name, meaning) }
    }

    pub(crate) const fn expression(name: &'static str, meaning: &'static str) -> Key {
        Key { name, meaning, rule: None, default: None, default_beside: &[], cure: None }
    }

    pub(crate) const fn or(self, default: f64) -> Key {
        Key { default: Some(default), ..self }
    }

    pub(crate) const fn or_zero_beside(self, others: &'static [&'static str]) -> Key {
        Key { default_beside: others, ..self.or(0.0) }
    }
}
