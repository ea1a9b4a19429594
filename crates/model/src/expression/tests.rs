use bs_diagnostic::{Diagnostic, Result};
use bs_physics::{Field, Op};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const ROWS: Space = Space::Line { len: 700, n: 700 };

fn compile(text: &str) -> Result<Expression> {
    parse(text, &|name| match name {
        "pi" => Ok(Op::Constant(std::f64::consts::PI)),
        _ => ROWS.lookup(name).ok_or_else(|| Diagnostic::new("unknown name", "")),
    })
}

fn values(text: &str) -> Field {
    compile(text).unwrap().field(&ROWS, RandomStream::new(0, "key"))
}

#[test]
fn operators_bind_as_in_mathematics() {
    let cases = [
        ("-2^2", -4.0),
        ("2^-1", 0.5),
        ("2^3^2", 512.0),
        ("2**3", 8.0),
        ("2*-3^2", -18.0),
        ("2^-1*4", 2.0),
        ("8/4/2", 1.0),
        ("8-4-2", 2.0),
        ("1+2*3 == 7", 1.0),
        ("-7%3", 2.0),
        ("(1<2)*(2<=2)*(3!=3)", 0.0),
        (".5e1 + 1.E-1", 5.1),
        ("max(1, 5, 3) - min(4, 2)", 3.0),
        ("clamp(7, 0, 5)", 5.0),
        ("log(exp(2))", 2.0),
        ("atan2(0, -1)/pi", 1.0),
    ];
    for (text, expected) in cases {
        assert_eq!(values(text), Field::same(expected, ROWS.len()), "{text}");
    }
}

#[test]
fn mistakes_are_named() {
    let cases = [
        ("", "missing at the end"),
        ("2*", "missing at the end"),
        ("2 pi", "operator is missing before \"pi\""),
        ("1,5", "decimals with a point"),
        ("(1", "never closed"),
        ("1)", "never opened"),
        ("1<i<3", "chained"),
        ("i = 1", "compare with =="),
        ("sni(1)", "did you mean \"sin\""),
        ("sin(1, 2)", "sin(x)"),
        ("pi(1)", "pi*(...)"),
        ("1e999", "not a number"),
        ("1.2.3", "not a number"),
    ];
    for (text, words) in cases {
        let message = compile(text).unwrap_err().to_string();
        assert!(message.contains(words), "{text}: {message}");
    }
}

#[test]
fn length_and_depth_have_limits() {
    let nested = |depth| format!("{}1{}", "(".repeat(depth), ")".repeat(depth));
    assert_eq!(values(&nested(64)).get(0), 1.0);
    for text in [nested(65), "-".repeat(4000) + "1", "2^".repeat(2000) + "2"] {
        assert!(compile(&text).unwrap_err().cause.contains("depth 64"));
    }
    assert_eq!(values(&("i+".repeat(2000) + "0")).get(1), 4000.0);
    assert!(compile(&("1+".repeat(2048) + "1")).unwrap_err().cause.contains("4096"));
}

#[test]
fn each_call_key_and_seed_has_its_own_random_numbers() {
    let noise = compile("rand()").unwrap();
    let first = noise.field(&ROWS, RandomStream::new(0, "key"));
    assert!((first.iter().sum::<f64>() / 700.0 - 0.5).abs() < 0.04);
    assert_ne!(first, noise.field(&ROWS, RandomStream::new(1, "key")));
    assert_ne!(first, noise.field(&ROWS, RandomStream::new(0, "other")));
    assert!(values("randn() - randn()").iter().all(|difference| difference != 0.0));
}

/// An expression in full brackets, and its value at i = 3 by Rust's own arithmetic.
fn arithmetic() -> impl Strategy<Value = (String, f64)> {
    let leaf = prop_oneof![(0.0..100.0).prop_map(|x: f64| (x.to_string(), x)), Just(("i".to_owned(), 3.0))];
    leaf.prop_recursive(6, 40, 2, |inner| {
        (inner.clone(), inner, 0..6).prop_map(|((a, x), (b, y), operation)| match operation {
            0 => (format!("({a} + {b})"), x + y),
            1 => (format!("({a}-{b})"), x - y),
            2 => (format!("({a}*{b})"), x * y),
            3 => (format!("({a}/(1+abs({b})))"), x / (1.0 + y.abs())),
            4 => (format!("max({a}, {b})"), x.max(y)),
            _ => (format!("-sin({a})"), -libm::sin(x)),
        })
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(1000) })]

    #[test]
    fn arithmetic_agrees_with_the_compilers((text, expected) in arithmetic()) {
        prop_assert_eq!(values(&text).get(2), expected);
    }

    #[test]
    fn any_text_is_refused_or_has_one_value_however_it_is_evaluated(
        text in r"([-+*/^%(),<i2]|==|1\.5|rand\(\)|randn\(\)|sin\(|min\(|clamp\(){0,7}|\PC{0,12}",
    ) {
        if let Ok(expression) = compile(&text) {
            let random = RandomStream::new(5, "key");
            let (together, alone) = (expression.field(&ROWS, random).get(600), expression.program(&ROWS, 600, random).evaluate(&[]));
            prop_assert!(together == alone || (together.is_nan() && alone.is_nan()));
        }
    }
}
