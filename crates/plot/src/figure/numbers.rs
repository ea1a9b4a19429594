//! Numbers as a typesetter would write them.

pub(super) fn ten_to(exponent: i32) -> f64 {
    libm::exp10(exponent.into())
}

/// The exponent of the greatest power of ten that a value reaches, give or take rounding.
pub(super) fn decade(value: f64) -> i32 {
    (libm::log10(value) + 1e-9).floor() as i32
}

/// With a true minus sign, and never a signed zero.
pub(super) fn fixed(value: f64, decimals: usize) -> String {
    let digits = format!("{:.decimals$}", value.abs());
    let is_zero = digits.bytes().all(|digit| matches!(digit, b'0' | b'.'));
    if value < 0.0 && !is_zero { format!("−{digits}") } else { digits }
}

pub(super) fn power_of_ten(exponent: i32) -> String {
    const RAISED: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    let raise = |character: char| character.to_digit(10).map_or('⁻', |digit| RAISED[digit as usize]);
    "10".chars().chain(exponent.to_string().chars().map(raise)).collect()
}

/// Rounded to at most `digits` significant digits.
pub(crate) fn rounded(value: f64, digits: usize) -> String {
    let scientific = format!("{:.*e}", digits - 1, value + 0.0);
    let Some((mantissa, Ok(exponent))) = scientific.split_once('e').map(|(head, tail)| (head, tail.parse()))
    else {
        return scientific;
    };
    let plain = |text: &str| text.parse().unwrap_or(value).to_string().replace('-', "−");
    match plain(mantissa).as_str() {
        _ if (-3..5).contains(&exponent) => plain(&scientific),
        "1" => power_of_ten(exponent),
        mantissa => format!("{mantissa}×{}", power_of_ten(exponent)),
    }
}

/// The least of 1, 2 or 5 times a power of ten that reaches `least`.
pub(crate) fn round_step(least: f64) -> f64 {
    let [one, two, five, ten] = [1.0, 2.0, 5.0, 10.0].map(|factor| factor * ten_to(decade(least)));
    [one, two, five].into_iter().find(|&step| step >= least * (1.0 - 1e-9)).unwrap_or(ten)
}

/// Writes each of a series of values with the same decimals, enough to tell apart two that differ by `gap`.
pub(crate) fn to_resolution(value: f64, gap: f64) -> String {
    if (1e-5..1e7).contains(&gap) { fixed(value, (-decade(gap)).max(0) as usize) } else { rounded(value, 4) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_as_in_print() {
        assert_eq!([fixed(-0.001, 1), fixed(-0.25, 2)], ["0.0", "−0.25"]);
        let written = [0.1 + 0.2, -1234.5678, 2.5e-7, 1e300, -0.0].map(|value| rounded(value, 3));
        assert_eq!(written, ["0.3", "−1230", "2.5×10⁻⁷", "10³⁰⁰", "0"]);
    }
}
