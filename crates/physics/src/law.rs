//! What a law states. The laws themselves are in `laws/`, a file each.

use crate::dual::Dual;
use crate::key::Key;
use crate::real::Real;
use crate::tables::Tables;

/// The most keys, coefficients or numbers of history that a law has. Raise it for a law that needs more.
pub(crate) const MOST_NUMBERS: usize = 5;

/// The values of a law's keys, its coefficients or its history, with anything in the places left over.
pub type Numbers<V> = [V; MOST_NUMBERS];

/// Makes `Numbers` of the first `$count` values of `$number`. A plain loop, since vector code must be inlined.
macro_rules! numbers {
    ($count:expr, $filler:expr, |$n:ident| $number:expr) => {{
        let mut numbers = [$filler; $crate::law::MOST_NUMBERS];
        let mut $n = 0;
        while $n < $count {
            numbers[$n] = $number;
            $n += 1;
        }
        numbers
    }};
}
pub(crate) use numbers;

/// All that a tension may depend on, beside the law's own numbers.
#[derive(Clone, Copy)]
pub(crate) struct Deformation<'a, V> {
    pub(crate) stretch: V,
    pub(crate) rate: V,
    pub(crate) t: f64,
    /// As the last whole step left it.
    pub(crate) history: Numbers<V>,
    pub(crate) tables: &'a Tables,
}

impl<V: Real> Deformation<'_, V> {
    /// At rest at t = 0, after loading one way from zero.
    #[inline(always)]
    pub(crate) fn at_rest(stretch: V) -> Self {
        let zero = stretch.like(0.0);
        Deformation { stretch, rate: zero, t: 0.0, history: [zero; MOST_NUMBERS], tables: Tables::EMPTY }
    }
}

/// A bearing in one position, without its dashpot.
pub(crate) struct Sheared {
    /// On its `from`.
    pub(crate) force: [f64; 2],
    pub(crate) energy: f64,
    /// What a step that ends here leaves.
    pub(crate) history: Numbers<f64>,
    /// A unit vector, and the slopes along it and across it.
    pub(crate) direction: [f64; 2],
    pub(crate) along: f64,
    pub(crate) across: f64,
}

/// The direction of zero is x.
pub(crate) fn size_and_direction([x, y]: [f64; 2]) -> (f64, [f64; 2]) {
    let size = (x * x + y * y).sqrt();
    (size, if size == 0.0 { [1.0, 0.0] } else { [x / size, y / size] })
}

/// What a spring and its dashpot can do together.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sides {
    Both,
    /// Only while it has no slack.
    Pulls,
    Pushes,
}

/// A spring's tension and energy, stated once for the scalar reference, the vector kernels and the slopes.
///
/// A law needs only the first four items. `values` are those of its keys, in their order. Keys that are all zero
/// must give no tension, since kernels fill their spare lanes so.
pub(crate) trait Law {
    const NAME: &str;
    const KEYS: &[Key];

    /// Without the dashpot. At a corner, the steeper side must be the `otherwise` of its `if_below`.
    fn tension<V: Real>(coefficients: Numbers<V>, at: Deformation<V>) -> V;

    fn energy<V: Real>(values: Numbers<V>, at: Deformation<V>) -> V;

    /// The names of the state arrays that it keeps, each starting at zero. Checkpoints store these names.
    const HISTORY: &[&str] = &[];
    /// Whether the tension is the user's own, which may read `rate` and `t`.
    const USES_RATE: bool = false;
    /// Whether its history changes with time alone, so that at rest it carries nothing.
    const RELAXES: bool = false;
    /// Whether its one key is the number of a `Curve`.
    const HAS_CURVE: bool = false;
    /// Whether it gives `hysteretic_loss`. Otherwise a run takes the work done on it, less what it stores.
    const KNOWS_ITS_LOSS: bool = false;
    /// Whether it can be a bearing. It then gives `sheared`, which also keeps these arrays after those of `HISTORY`.
    const SHEAR_HISTORY: Option<&[&str]> = None;
    /// If not, all its work counts as dissipated, unless it has a potential of the user's own.
    const STORES_ENERGY: bool = true;
    const SIDES: Sides = Sides::Both;
    /// Whether it is a `Tether`, with the keys `max_length` and `Key::LENGTH`. Its `steepness` passes its limit, at any
    /// step, only as it reaches `max_length`.
    const IS_TETHER: bool = false;
    /// Whether the slope can pass the key `k`, so that a run must watch it.
    const STIFFENS: bool = true;
    /// False for a law that calls `power` or `one_by_one`.
    const VECTORISES: bool = true;
    /// Whether the tension is a few products, and so worth a loop for each pair with another such law.
    const IS_CHEAP: bool = false;
    /// How many coefficients the tension reads.
    const COEFFICIENTS: usize = Self::KEYS.len();

    /// What is worth working out once, before the run.
    #[inline(always)]
    fn coefficients<V: Real>(values: Numbers<V>) -> Numbers<V> {
        values
    }

    /// For a law that `IS_CHEAP`, the values of the same spring with its ends swapped.
    fn mirrored(values: Numbers<f64>) -> Numbers<f64> {
        values
    }

    /// A law may have several forms under one name, for cases that are cheaper. Exactly one must suit.
    #[inline(always)]
    fn suits(_values: Numbers<f64>) -> bool {
        true
    }

    /// The stiffness of the linear spring that these values amount to, if the law's own formula fails on them.
    #[inline(always)]
    fn as_linear(_values: Numbers<f64>) -> Option<f64> {
        None
    }

    /// `STIFFENS`, for one spring.
    #[inline(always)]
    fn stiffens(_values: Numbers<f64>) -> bool {
        Self::STIFFENS
    }

    /// Whether the tension never pushes it further from no stretch, so that it cannot give a run energy.
    fn restores(values: Numbers<f64>) -> bool {
        values[..Self::KEYS.len()].iter().all(|&value| value >= 0.0)
    }

    /// The history that a step which ends `at` this deformation leaves.
    #[inline(always)]
    fn next_history<V: Real>(_coefficients: Numbers<V>, at: Deformation<V>) -> Numbers<V> {
        at.history
    }

    /// The energy that is lost as the history goes from `before` to `after`.
    fn hysteretic_loss(_values: Numbers<f64>, _before: Numbers<f64>, _after: Numbers<f64>) -> f64 {
        0.0
    }

    /// As a bearing whose ends are `displaced` in x and y. An elastic law pulls along that line.
    fn sheared(values: Numbers<f64>, displaced: [f64; 2], history: Numbers<f64>) -> Sheared {
        let (distance, direction) = size_and_direction(displaced);
        let (coefficients, at) = (Self::coefficients(values), Deformation::at_rest(distance));
        let (tension, along) = (Self::tension(coefficients, at), slope::<Self, f64>(coefficients, at));
        let across = if distance > 0.0 { tension / distance } else { along };
        let force = direction.map(|part| tension * part);
        Sheared { force, energy: Self::energy(values, at), history, direction, along, across }
    }

    /// How far the spring is from taking load. It is negative once it does.
    #[inline(always)]
    fn slack<V: Real>(_coefficients: Numbers<V>, stretch: V) -> V {
        stretch.like(-1.0)
    }

    /// For a spring that can be slack, how far `force` deforms it once it has engaged.
    fn give([k, ..]: Numbers<f64>, force: f64) -> f64 {
        force / k.abs()
    }

    /// The size of the stretch, on either side, at which the slope jumps.
    fn corner(_values: Numbers<f64>) -> f64 {
        0.0
    }

    /// What a run watches at every step: the slope, or a by-product of the tension that rises with it.
    #[inline(always)]
    fn steepness<V: Real>(coefficients: Numbers<V>, at: Deformation<V>) -> V {
        slope::<Self, V>(coefficients, at)
    }

    /// The `steepness` at which the slope is `slope`.
    fn steepness_at(_coefficients: Numbers<f64>, slope: f64) -> f64 {
        slope
    }
}

/// Whether the tension is a vector formula in the stretch alone. Such a law gets the tiles and the fused loop.
pub(crate) const fn is_plain<L: Law>() -> bool {
    L::VECTORISES && !L::USES_RATE && L::HISTORY.is_empty()
}

/// Whether its ends may pass through each other in 2D and 3D.
pub(crate) const fn may_cross<L: Law>() -> bool {
    L::IS_TETHER || matches!(L::SIDES, Sides::Pulls)
}

/// The slope of the tension in the stretch.
#[inline(always)]
pub(crate) fn slope<L: Law + ?Sized, V: Real>(coefficients: Numbers<V>, at: Deformation<V>) -> V {
    tension_with_slope::<L, V>(coefficients, at).slope
}

#[inline(always)]
pub(crate) fn tension_with_slope<L: Law + ?Sized, V: Real>(
    coefficients: Numbers<V>,
    at: Deformation<V>,
) -> Dual<V> {
    let (stretch, rate) = (Dual::variable(at.stretch), Dual::constant(at.rate));
    let coefficients = numbers!(L::COEFFICIENTS, rate, |n| Dual::constant(coefficients[n]));
    let history = numbers!(L::HISTORY.len(), rate, |n| Dual::constant(at.history[n]));
    L::tension(coefficients, Deformation { stretch, rate, t: at.t, history, tables: at.tables })
}

/// The tension of a spring and its dashpot together, given the spring's own.
#[inline(always)]
pub(crate) fn with_dashpot<L: Law, V: Real>(
    own: V,
    dashpot: V,
    coefficients: Numbers<V>,
    stretch: V,
    rate: V,
) -> V {
    let (total, zero) = (own + dashpot * rate, own.like(0.0));
    let one_sided = match L::SIDES {
        Sides::Both => return total,
        Sides::Pulls => total.if_below(zero, zero, total),
        Sides::Pushes => zero.if_below(total, zero, total),
    };
    dashpot.if_nonzero(L::slack(coefficients, stretch).if_below(zero, one_sided, zero), own)
}
