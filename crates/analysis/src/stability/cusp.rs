//! Tensions whose slope in `rate` has no bound at rest, such as a viscous damper's `sign(rate)*abs(rate)^0.3`.
//!
//! Like a jump, such a cusp makes a body chatter near rest at any step, but cannot make a run blow up.

/// Two speeds, far below any that matters, over which a smooth tension has the same slope.
const SLOWER: f64 = 1e-9;
const SLOW: f64 = 1e-7;

/// Whether the slope just beside rest keeps growing as the speed falls.
pub fn has_cusp(tension: impl Fn(f64) -> f64) -> bool {
    let beside = |speed: f64| rise(&tension, 2.0 * speed) - rise(&tension, speed);
    steepens(beside, tension(SLOW))
}

/// A cusp or a jump.
pub fn lacks_slope(tension: impl Fn(f64) -> f64) -> bool {
    steepens(|speed| rise(&tension, speed), tension(SLOW))
}

/// The mean slope between `-speed` and `speed`.
pub(super) fn secant(tension: impl Fn(f64) -> f64, speed: f64) -> f64 {
    if speed > 0.0 { rise(tension, speed) / (2.0 * speed) } else { 0.0 }
}

fn rise(tension: impl Fn(f64) -> f64, speed: f64) -> f64 {
    tension(speed) - tension(-speed)
}

/// A rise must stand clear of the rounding errors of a tension of this `size`.
fn steepens(rise: impl Fn(f64) -> f64, size: f64) -> bool {
    let (slower, slow) = (rise(SLOWER).abs(), rise(SLOW).abs());
    slower > 1e-13 * size.abs() && slower / SLOWER > 1.2 * slow / SLOW
}
