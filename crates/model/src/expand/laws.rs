//! Which keys each law takes, and the law that they make.

use bs_physics::{Field, Law, Laws};

use super::slots::{B, C, EXPONENT, GAP, HARDENING, K, K2, K3, LAW, Slot, TENSION, UNSET, Values, YIELD, or};
use crate::document::Node;
use crate::schema::keys::LAWS;
use crate::scope::first_where;
use crate::words::listed;
use bs_diagnostic::{Diagnostic, Result};

/// The keys of each law, in the order of `LAWS`.
const TAKES: [&[Slot]; 7] =
    [&[K, GAP], &[K, K2, K3], &[K, B], &[K, GAP, EXPONENT], &[K, GAP], &[K, YIELD, HARDENING], &[TENSION]];
const LAW_SLOTS: [Slot; 9] = [K, K2, K3, B, GAP, EXPONENT, YIELD, HARDENING, TENSION];

/// The law of an entry's springs, if it has any springs.
pub(super) fn stated(springs: &Values) -> Option<usize> {
    (springs.len() > 0).then(|| or(springs.get(LAW).get(0), 0.0) as usize)
}

pub(super) fn check_entry(entry: &Node, kind: Option<usize>) -> Result<()> {
    let stray = |kind: usize| {
        let slot = LAW_SLOTS
            .iter()
            .find(|slot| !TAKES[kind].contains(slot) && entry.value.get(slot.key).is_some())?;
        Some(foreign(*slot, kind).at(entry.place_of(slot.key)))
    };
    kind.and_then(stray).map_or(Ok(()), Err)
}

/// Spreadsheets often hold a zero where a key does not apply.
pub(super) fn check_table(springs: &Values) -> Result<(), (usize, Diagnostic)> {
    for slot in LAW_SLOTS.into_iter().filter(|&slot| springs.first_given(slot).is_some()) {
        let takes = TAKES.map(|slots| slots.contains(&slot));
        for (row, (kind, value)) in springs.get(LAW).iter().zip(springs.get(slot).iter()).enumerate() {
            let kind = or(kind, 0.0) as usize;
            if !takes[kind] && value != UNSET && (value != 0.0 || slot == TENSION) {
                return Err((row, foreign(slot, kind)));
            }
        }
    }
    Ok(())
}

fn foreign(slot: Slot, kind: usize) -> Diagnostic {
    let owners = LAWS
        .iter()
        .zip(TAKES)
        .filter(|(_, slots)| slots.contains(&slot))
        .map(|(law, _)| format!("\"{law}\""));
    let cause = format!(
        "the law \"{}\" takes {}, and not {}",
        LAWS[kind],
        listed(TAKES[kind].iter().map(|slot| slot.key)),
        slot.key
    );
    Diagnostic::new(
        cause,
        format!("remove {}, or set law = {}", slot.key, Vec::from_iter(owners).join(" or ")),
    )
}

/// What is wrong with a spring: the key, the words that follow the spring's name, and the cure.
pub(super) struct Fault {
    pub(super) spring: usize,
    pub(super) key: &'static str,
    pub(super) cause: String,
    pub(super) cure: String,
}

/// Takes the laws' keys out of `springs`.
pub(super) fn assemble(springs: &mut Values) -> Result<Laws, Fault> {
    let (len, maker) = (springs.len(), Maker::new(springs));
    let is_same = |field: &Field| matches!(field, Field::Same { .. });
    if len > 0 && is_same(maker.kind) && maker.fields[1..].iter().all(|field| is_same(field)) {
        let (first, k) = (maker.law(0)?, maker.fields[0]);
        let mut laws = Laws(first.to_numbers().map(|number| Field::same(number, len)));
        if is_same(k) && (k.get(0) != UNSET || is_same(maker.dashpot)) {
            return Ok(laws);
        }
        // Only k differs. Where no value of it needs care, its field serves as it is.
        if first.to_numbers()[1] == k.get(0) && first_where(k, |k| k <= 0.0).is_none() {
            laws.0[1] = std::mem::take(springs.get_mut(K));
            return Ok(laws);
        }
    }
    let mut laws = Laws::default();
    for spring in 0..len {
        laws.push(maker.law(spring)?);
    }
    Ok(laws)
}

struct Maker<'a> {
    kind: &'a Field,
    dashpot: &'a Field,
    /// In the order of `LAW_SLOTS`.
    fields: [&'a Field; 9],
}

impl<'a> Maker<'a> {
    fn new(springs: &'a Values) -> Self {
        Maker {
            kind: springs.get(LAW),
            dashpot: springs.get(C),
            fields: LAW_SLOTS.map(|slot| springs.get(slot)),
        }
    }

    fn law(&self, spring: usize) -> Result<Law, Fault> {
        let name = LAWS[or(self.kind.get(spring), 0.0) as usize];
        let [k, k2, k3, b, gap, exponent, strength, hardening, tension] =
            self.fields.map(|field| field.get(spring));
        let needed = |value: f64, Slot { key, .. }| match value {
            UNSET => Err(Fault {
                spring,
                key,
                cause: format!("has no {key}"),
                cure: format!("the law \"{name}\" needs {key}: add it"),
            }),
            value => Ok(value),
        };
        // A dashpot may stand alone, and a polynomial may begin with a higher power.
        let optional = |others: &[f64]| {
            if others.iter().any(|&other| other != UNSET) { Ok(or(k, 0.0)) } else { needed(k, K) }
        };
        let (gap, hardening) = (or(gap, 0.0), or(hardening, 0.0));
        Ok(match name {
            "linear" => Law::Linear { k: optional(&[self.dashpot.get(spring)])?, gap },
            "polynomial" => Law::Polynomial { k: optional(&[k2, k3])?, k2: or(k2, 0.0), k3: or(k3, 0.0) },
            "toda" if b == 0.0 => Law::Linear { k: needed(k, K)?, gap: 0.0 },
            "toda" => Law::Toda { k: needed(k, K)?, b: needed(b, B)? },
            "contact" => Law::Contact { k: needed(k, K)?, gap, exponent: or(exponent, 1.5) },
            "cable" => Law::Cable { k: needed(k, K)?, gap },
            "bilinear" => match (needed(k, K)?, needed(strength, YIELD)?) {
                (k, _) if k < 0.0 => {
                    let cure = "make k positive, and put a negative linear spring beside it".into();
                    return Err(Fault {
                        spring,
                        key: K.key,
                        cause: "cannot yield, as its k is negative".into(),
                        cure,
                    });
                }
                (k, strength) if k == 0.0 || strength == 0.0 || hardening == 1.0 => {
                    Law::Linear { k: hardening * k, gap: 0.0 }
                }
                (k, strength) => Law::Bilinear { k, strength, hardening },
            },
            _ => Law::Expression { program: needed(tension, TENSION)? as usize },
        })
    }
}
