use crate::{prepare, source};

/// Each case is a model, and after `=>` words of its refusal. It has a `[time]` unless it brings its own.
#[test]
fn every_mistake_is_refused_with_its_cause() {
    let cases = include_str!("refusals.txt").split("\n\n").map(|case| case.split_once("\n=> ").unwrap());
    let mut failures = String::new();
    for (model, words) in cases {
        let time = if model.contains("time") { "" } else { "time = { step = 0.01, stop = 1 }\n" };
        let outcome = source(&format!("{time}{model}")).and_then(|source| prepare(&source));
        let message = outcome.map_or_else(|error| error.to_string(), |_| "accepted".into());
        if !words.trim().split(" ... ").all(|words| message.contains(words)) {
            failures += &format!("{model}\n{message}\n\n");
        }
    }
    assert!(failures.is_empty(), "{failures}");
}
