//! Which code computes each kind of model. A lost fast path changes no bit, so only these tests would notice it.

use bs_model::Overrides;
use bs_physics::{Block, Choice, Selection, Simulation, Spans, Start, Totals};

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
        scheme: model.scheme(method, 0.01, &columns).unwrap(),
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

const PLAIN_LAWS: [&str; 9] = [
    "k = 1",
    "k = 1, gap = 0.1",
    "law = 'polynomial', k = 1, k3 = 1",
    "law = 'polynomial', k = 1, k2 = 1",
    "law = 'toda', k = 1, b = 1",
    "law = 'morse', depth = 1, b = 1",
    "law = 'fene', k = 1, max_length = 2",
    "law = 'contact', k = 1",
    "law = 'cable', k = 1",
];

#[test]
fn local_energies_take_the_paths_of_other_local_columns() {
    for (model, every) in [(chain(16, "k = 1"), 1), (chain(9000, "k = 1"), 1), (chain(9000, "k = 1"), 1000)] {
        for (energy, other) in
            [("b*.kinetic", "b*.v"), ("*-*.energy", "*.stretch"), ("b8-b9.flux", "b8-b9.force")]
        {
            assert_eq!(paths_with(&model, energy, every), paths_with(&model, other, every), "{energy}");
        }
    }
}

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
fn what_interrupts_a_long_chain_gets_a_patch_and_the_rest_stays_in_tiles() {
    for odd in [
        "force = [{ on = 'b500', value = 'sin(t)' }]",
        "body = [{ name = 'b500', friction = 1, temperature = 1 }]",
        "body = [{ name = 'b500', motion = 'sin(t)' }]",
        "spring = [{ name = 'b500-b501', law = 'bilinear', yield = 1 }]",
    ] {
        assert!(paths(&(chain(50_000, "k = 1") + odd)).ends_with(", tiles"), "{odd}");
    }
    assert!(paths_with(&chain(50_000, "k = 1"), "b500.u", 1).ends_with(", tiles"));
    assert_eq!(paths_with(&chain(5000, "k = 1"), "b500.u", 1000), "tiles");
}

/// The loop for a chain needs vectors of four numbers, which not every processor has.
fn bands(text: &str) -> String {
    paths(text).replace("bands, bands as a chain", "bands").replace("bands as a chain", "bands")
}

#[test]
fn regular_networks_of_any_law_go_in_bands() {
    let laws = ["law = 'bilinear', k = 1, yield = 1", "law = 'expression', tension = 'i*d + d^3'"];
    for law in PLAIN_LAWS.into_iter().chain(laws) {
        let more =
            |springs: &str| format!("{}spring = [{{ {springs}, {law} }}]\n", chain(1000, "k = 1, c = 0.1"));
        let resonators = "body = [{ name = 'r{i}', count = 1000, mass = 1 }]";
        for model in [
            more("from = 'ground', to = 'b{i}', count = 1000"),
            more("from = 'b{i}', to = 'ground', count = 1000"),
            more("from = 'b{i}', to = 'b{i+2}', count = 998"),
            more("from = 'b{i}', to = 'r{i}', count = 1000") + resonators,
            chain(1000, &format!("{law}, friction = 1, temperature = 1")),
            chain(1000, law) + "time.method = 'yoshida4'",
            cloth(law),
        ] {
            assert_eq!(bands(&model), "bands", "{model}");
        }
    }
    let alternating = "spring = [{ name = 'b{2*i}-b{2*i+1}', count = 499, law = 'toda', b = 1 }]";
    assert_eq!(bands(&(chain(1000, "k = 1") + alternating)), "bands");
}

#[test]
fn a_lattice_goes_in_bands_unless_each_row_has_a_seam() {
    let triangular = "cell = [[1, 0], [0.5, 'sqrt(3)/2']], within = 1.1, break = 0.1";
    let in_rectangles = "cell = [1, 'sqrt(3)'], basis = [[0, 0], [0.5, 'sqrt(3)/2']], within = 1.1";
    for (keys, path) in [
        (triangular.into(), "bands"),
        (format!("{triangular}, keep = 0.7"), "bands"),
        (format!("{triangular}, periodic = [false, true]"), "bands"),
        (in_rectangles.into(), "bands"),
        (format!("{triangular}, periodic = true"), "gathered, rows"),
    ] {
        let sheet = format!("lattice = [{{ name = 'b', count = [300, 20], mass = 1, k = 1, {keys} }}]");
        assert_eq!(paths(&format!("dimensions = 2\n{sheet}")), path, "{keys}");
    }
}

#[test]
fn polymers_breaking_sheets_and_potentials_go_in_bands() {
    let polymer = "dimensions = 3\nchain = [{ name = 'b', count = 1000, spacing = 0.97, at = [0, '0.1*rand()', 0], mass = 1, \
                   friction = 1, temperature = 1, law = 'fene', k = 30, max_length = 1.5, epsilon = 1 }]";
    let sheet = "dimensions = 2\nlattice = [{ name = 'b', cell = [[1, 0], [0.5, 'sqrt(3)/2']], count = [40, 40], \
                 within = 1.01, mass = 1, k = 1, break = 0.1 }]";
    let on_site = "spring = [{ from = 'ground', to = 'b*', law = 'expression', potential = '(1 + rand())*(1 - cos(d))' }]";
    for model in [polymer.into(), sheet.into(), chain(1000, "k = 1") + on_site] {
        assert_eq!(bands(&model), "bands", "{model}");
    }
}

#[test]
fn scalar_grids_of_linear_springs_are_stencils() {
    for count in ["[100, 100]", "[3, 1000]", "[1000, 3]", "[20, 20, 20]", "[50, 50], diagonals = true"] {
        let grid =
            format!("grid = [{{ name = 'b', count = {count}, mass = '1 + rand()', k = '1 + rand()' }}]");
        assert_eq!(paths(&grid), "bands as a stencil", "{count}");
    }
}

#[test]
fn what_needs_every_step_whole_still_has_vector_loops() {
    let rk4 = "\ntime.method = 'rk4'";
    assert_eq!(paths(&(chain(1000, "k = 1") + rk4)), "bands, step by step");
    assert_eq!(paths(&chain(1000, "law = 'expression', tension = 'd + rate^3'")), "bands, step by step");
    assert_eq!(paths_with(&chain(1000, "k = 1, c = 1"), "energy.dissipated", 1000), "bands, step by step");
    assert_eq!(paths(&(chain(3, "k = 1") + rk4)), "scalar");
    for law in PLAIN_LAWS {
        assert_eq!(paths(&(cloth(law) + rk4)), "fused rows, rows", "{law}");
    }
    assert_eq!(paths(&(cloth("k = 1, c = 0.1") + rk4)), "rows");
}

#[test]
fn a_large_shuffled_network_is_renumbered() {
    let springs =
        "spring = [{ from = 'b{i}', to = 'b{(i*7919 + 11) % 10007 + 10001}', count = 10000, k = 1 }]";
    let bodies = "body = [{ name = 'b{i}', count = 20008, mass = 1 }]\n";
    assert_eq!(paths(&format!("{bodies}{springs}")), "gathered, renumbered");
}

#[test]
fn the_choice_names_the_one_thing_that_keeps_a_model_from_a_faster_kernel() {
    let plain = chain(5000, "k = 1");
    let on_site = "spring = [{ from = 'ground', to = 'b{i}', count = 5000, k = 1 }]";
    for (text, columns, kernel, cause) in [
        (plain.clone(), "b1.u", "tiles", "the fastest"),
        (plain.clone(), "b*0.u", "bands;", "columns are read often"),
        (plain.clone() + on_site, "b1.u", "bands;", "other springs"),
        (plain + "time.method = 'rk4'", "b1.u", "bands, step by step", "method"),
        (chain(5000, "k = 1, friction = 1, temperature = 1"), "b1.u", "bands;", "baths"),
        (chain(5000, "law = 'bilinear', k = 1, yield = 1"), "b1.u", "bands;", "has a history"),
        (chain(9, "k = 1"), "b1.u", "bands;", "64 bodies"),
    ] {
        let mut model = build(&text);
        let overrides = Overrides { columns: Some(vec![columns.into()]), ..Overrides::default() };
        let (method, columns) =
            (model.method(&overrides).unwrap(), model.columns(&overrides).unwrap().columns);
        let choice = Choice::new(&model.network, method, &columns, 10).to_string();
        assert!(choice.starts_with(kernel) && choice.contains(cause), "{choice}");
    }
}

#[test]
fn the_engineers_laws_go_in_bands() {
    for law in [
        "law = 'bouc-wen', k = 1, yield = 1",
        "law = 'bouc-wen', k = 1, yield = 1, exponent = 1",
        "law = 'maxwell', k = 1, viscosity = 1",
        "law = 'maxwell', k = 1, viscosity = 1, exponent = 0.3",
        "law = 'peak-oriented', points = [[1, 'i']]",
        "law = 'curve', points = [[0, 0], [1, 1]]",
    ] {
        assert_eq!(bands(&chain(1000, law)), "bands", "{law}");
    }
}

#[test]
fn a_lever_leaves_the_chain_before_it_in_vectors() {
    let lever = "spring = [{ name = 's', across = { b1 = 1, b500 = -2 }, k = 1 }]";
    assert_eq!(paths(&(chain(1000, "k = 1") + lever)), "bands, step by step, scalar");
}
