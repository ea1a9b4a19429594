//! Sound models with keys changed at random must be accepted or refused, and never panic.

use bs_model::{Model, Overrides, Source, json_schema, memory_needed};
use bs_physics::Field;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

const SOUND: [&str; 3] = [
    "parameters = { p = 2 }
     time = { stop = 1 }
     output = {}
     damping = {}
     ground = { acceleration = 'sin(t)' }
     chain = [{ name = 'b', count = 3, mass = 1, k = 1, law = 'polynomial' }]
     body = [{ name = 'b2', u0 = 1 }, { name = 'r{i}', count = 2, mass = 1 }]
     spring = [{ name = 'b1-b2' }, { from = 'b{i}', to = 'r{i}', count = 2, law = 'expression', tension = 'd' }]
     force = [{ on = 'b*', value = 1 }]",
    "dimensions = 2
     time = { stop = 1, step = 0.01 }
     output = {}
     chain = [{ name = 'b', count = 3, mass = 1, k = 1, spacing = 1, law = 'contact' }]
     grid = [{ name = 'g', count = [2, 3], mass = 1, k = 1, spacing = 1, at = [0, 5], diagonals = {} }]
     body = [{ name = 'g1_1', fixed = true }]
     spring = [{ from = 'b1', to = 'g2_2', k = 1 }]
     force = [{ on = 'g*', value = 't', direction = [0, 1] }]",
    "dimensions = 2
     box = [3, 2]
     time = { stop = 1, step = 0.01 }
     lattice = [{ name = 'b', cell = 1, basis = [[0, 0], [0.5, 0.5]], count = [3, 2], within = 0.8, mass = 1, k = 1 }]
     spring = [{ among = 'b*1', within = 1, k = 1 }]",
];

fn odd_value() -> impl Strategy<Value = Value> {
    let plain = json!([
        null, true, false, 0, 1, 2, 3, -1, 0.5, 1e-320, 1e-200, 1e200, 1.7e308, -1.7e308, {}, { "file": "a" }, "", "*",
        "i", "i-2", "1/(i-1)", "t", "1/(t-0.5)", "sqrt(-t)", "exp(999*t)", "d^3", "1/d", "sign(rate)", "rand()", "p",
        "b", "b1", "b1-b2", "b{i}", "{", "ground", "free", "auto", "rk4", "toda", "bilinear", "expression", "*.*",
        "mode*.energy", "é"
    ]);
    let plain = proptest::sample::select(plain.as_array().unwrap().clone());
    prop_oneof![4 => plain.clone(), 1 => proptest::collection::vec(plain, 0..4).prop_map(Value::from)]
}

/// Mostly well formed, with calls and patterns at any depth.
fn odd_definition() -> impl Strategy<Value = String> {
    let values = "t 0 p [b1.u] [b1-b2.stretch] [b*.u] [*.stretch] [r{p}.v] [x] [x*] [energy.total] [ ] ) ( ,";
    let value = proptest::sample::select(Vec::from_iter(values.split(' '))).prop_map(String::from);
    value.prop_recursive(4, 12, 2, |part| {
        let forms = vec!["max(A)", "mean(A, B)", "min(A, B)", "sum(A)*B", "A/B", "sqrt(-A)", "A B", "A(B)"];
        (proptest::sample::select(forms), part.clone(), part)
            .prop_map(|(form, a, b)| form.replace('A', &a).replace('B', &b))
    })
}

/// A pointer to every key that the schema allows in the tables of `document`.
fn keys(document: &Value, schema: &Value, path: &str) -> Vec<(String, String)> {
    match document {
        Value::Array(items) => {
            let items = items.iter().enumerate();
            items.flat_map(|(index, item)| keys(item, &schema["items"], &format!("{path}/{index}"))).collect()
        }
        Value::Object(table) => {
            let allowed = schema["properties"].as_object().or(schema["anyOf"][1]["properties"].as_object());
            let inside = |(key, schema): (&String, &Value)| {
                let below = table.get(key).map(|value| keys(value, schema, &format!("{path}/{key}")));
                below.unwrap_or_default().into_iter().chain([(path.to_owned(), key.clone())])
            };
            allowed.into_iter().flatten().flat_map(inside).collect()
        }
        _ => Vec::new(),
    }
}

fn try_everything(document: Value) -> Result<(), bs_diagnostic::Diagnostic> {
    let (source, overrides) = (Source::new(document)?, Overrides::default());
    source.fingerprint();
    memory_needed(&source)?;
    let mut model = Model::build(&source, &overrides, None)?;
    let (bodies, springs) = (&model.network.bodies, &model.network.springs);
    let fields = [&bodies.mass, &bodies.friction, &springs.dashpot, &springs.length].into_iter();
    let of_laws = springs.laws.all().flat_map(|law| law.numbers()).map(|(_, value)| value);
    assert!(fields.chain(&model.initial.u).flat_map(Field::iter).chain(of_laws).all(f64::is_finite));
    model.columns(&overrides)?;
    let schedule = model.schedule(&overrides)?;
    assert!(
        schedule.step > 0.0 && schedule.every.shortest(0) > 0 && schedule.start <= schedule.steps,
        "{schedule:?}"
    );
    model.stable_step(schedule.method).map(drop)
}

#[test]
fn the_models_that_are_changed_start_sound() {
    for model in SOUND {
        assert_eq!(try_everything(toml::from_str(model).unwrap()), Ok(()));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..ProptestConfig::with_cases(2000) })]

    #[test]
    fn any_change_is_accepted_or_refused_with_a_cure(
        model in proptest::sample::select(&SOUND[..]),
        changes in proptest::collection::vec((any::<Index>(), odd_value()), 1..4),
    ) {
        static SCHEMA: std::sync::LazyLock<Value> = std::sync::LazyLock::new(json_schema);
        let mut document: Value = toml::from_str(model).unwrap();
        for (index, value) in changes {
            let (table, key) = index.get(&keys(&document, &SCHEMA, "")).clone();
            document.pointer_mut(&table).unwrap()[key] = value;
        }
        if let Err(error) = try_everything(document) {
            prop_assert!(!error.cause.is_empty() && !error.cure.is_empty());
        }
    }

    #[test]
    fn any_definition_gives_finite_rows_or_a_cure(first in odd_definition(), second in odd_definition()) {
        let mut document: Value = toml::from_str(SOUND[0]).unwrap();
        document["output"]["define"] = json!({ "x": first, "x2": second });
        let mut model = Model::build(&Source::new(document).unwrap(), &Overrides::default(), None).unwrap();
        match model.columns(&Overrides::default()) {
            Ok(columns) => {
                let (measured, mut rows) = (vec![0.5; 2 * columns.columns.len()], Vec::new());
                columns.layout.write(&[0.0, 1.0], &measured, &mut rows);
                prop_assert!(rows.iter().all(|value| value.is_finite()));
            }
            Err(error) => prop_assert!(!error.cure.is_empty() && !error.to_string().contains('#'), "{error}"),
        }
    }
}
