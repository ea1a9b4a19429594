//! Which code computes each kind of model. A lost fast path changes no bit, so only these tests would notice it.

use bs_model::Overrides;
use bs_physics::{Block, Clock, Scheme, Selection, Simulation, Spans, Start, Tallies, Totals};

use crate::build;

/// The paths of a block that is the whole model, with a row of these columns every so many steps.
fn paths_with(text: &str, columns: &str, every: u64) -> String {
    let mut model = build(text);
    let overrides = Overrides { columns: Some(vec![columns.into()]), ..Overrides::default() };
    let (method, columns) = (model.method(&overrides).unwrap(), model.columns(&overrides).unwrap().columns);
    let simulation = Simulation::new(Block {
        ids: Spans::all(model.network.body_count()),
        owned: Selection::whole(&model.network),
        border: Selection::default(),
        scheme: Scheme { method, clock: Clock::new(0.01), tallies: Tallies::for_columns(&columns) },
        network: model.network,
        start: Start::Fresh(model.initial),
        totals: Totals::for_columns(&columns, Vec::new()),
        columns: columns.into_iter().filter(|column| column.is_local()).collect(),
        watch: None,
        usual_interval: every,
    });
    Vec::from_iter(simulation.paths()).join(", ")
}

fn paths(text: &str) -> String {
    paths_with(text, "energy.total", 1000)
}

fn chain(count: usize, keys: &str) -> String {
    format!("chain = [{{ name = 'b', count = {count}, mass = 1, {keys} }}]\n")
}

fn cloth(keys: &str) -> String {
    format!("dimensions = 3\ngrid = [{{ name = 'b', count = [40, 9], spacing = 1, mass = 1, {keys} }}]")
}

const PLAIN_LAWS: [&str; 8] = [
    "k = 1",
    "k = 1, gap = 0.1",
    "law = 'polynomial', k = 1, k3 = 1",
    "law = 'polynomial', k = 1, k2 = 1",
    "law = 'toda', k = 1, b = 1",
    "law = 'morse', depth = 1, b = 1",
    "law = 'contact', k = 1",
    "law = 'cable', k = 1",
];

#[test]
fn a_chain_of_any_plain_law_is_all_in_tiles() {
    for law in PLAIN_LAWS {
        for more in ["", ", c = 0.1", ", friction = 'rand()'", ", left = 'free'"] {
            assert_eq!(paths(&chain(1000, &format!("{law}{more}"))), "tiles", "{law}{more}");
        }
    }
    assert_eq!(paths(&(chain(200_000, "k = '1 + rand()'") + "gravity = -1")), "tiles");
    assert_eq!(paths(&(chain(1000, "k = 1") + "ground = { acceleration = 'sin(t)' }")), "tiles");
    let also_linear = "spring = [{ name = 'b*0-b*1', law = 'toda', b = 0 }]";
    assert_eq!(paths(&(chain(1000, "k = 1") + also_linear)), "tiles");
}

#[test]
fn what_interrupts_a_chain_gets_a_patch_and_the_rest_stays_in_tiles() {
    for odd in [
        "force = [{ on = 'b500', value = 'sin(t)' }]",
        "body = [{ name = 'b500', friction = 1, temperature = 1 }]",
        "body = [{ name = 'b500', motion = 'sin(t)' }]",
        "spring = [{ name = 'b500-b501', law = 'bilinear', yield = 1 }]",
    ] {
        assert_eq!(paths(&(chain(5000, "k = 1") + odd)), "rows, tiles", "{odd}");
    }
    assert_eq!(paths_with(&chain(5000, "k = 1"), "b500.u", 1), "rows, tiles");
    assert_eq!(paths_with(&chain(5000, "k = 1"), "b500.u", 1000), "tiles");
}

#[test]
fn other_chains_go_in_rows() {
    let (with_walls, free) = ("gathered, rows", "left = 'free', right = 'free'");
    assert_eq!(paths(&(chain(1000, "k = 1") + "time = { method = 'rk4' }")), with_walls);
    assert_eq!(paths(&chain(1000, "k = 1, friction = 1, temperature = 1")), with_walls);
    assert_eq!(paths(&chain(1000, "law = 'bilinear', k = 1, yield = 1")), with_walls);
    assert_eq!(
        paths(&chain(1000, &format!("law = 'expression', tension = 'd', {free}"))),
        "one by one, rows"
    );
    assert_eq!(paths(&chain(3, "k = 1")), "scalar");
}

#[test]
fn a_cloth_of_any_plain_law_is_fused_between_its_rows() {
    for law in PLAIN_LAWS {
        assert_eq!(paths(&cloth(law)), "fused rows, rows", "{law}");
    }
    assert_eq!(paths(&cloth("k = 1, c = 0.1")), "rows");
}

#[test]
fn a_large_shuffled_network_is_renumbered() {
    let springs =
        "spring = [{ from = 'b{i}', to = 'b{(i*7919 + 11) % 10007 + 10001}', count = 10000, k = 1 }]";
    let bodies = "body = [{ name = 'b{i}', count = 20008, mass = 1 }]\n";
    assert_eq!(paths(&format!("{bodies}{springs}")), "gathered, renumbered");
}
