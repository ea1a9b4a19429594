//! Pictures show the data where their axes say, whatever the data.

mod common;

use std::collections::HashSet;

use common::{Scratch, assert_near};

const BLUE: &str = "#0072B2";
const THREE: &str = include_str!("../examples/three-bodies.toml");
const TRUSS: &str = r#"
    dimensions = 2
    body = [
        { name = "A", at = [0, 0], fixed = true },
        { name = "B", at = [2, 0], fixed = true },
        { name = "C", at = [1, 1], mass = 1 },
    ]
    spring = [{ from = "A", to = "C", k = 1000 }, { from = "B", to = "C", k = 1000 }]
    force = [{ on = "C", value = 1, direction = [0, -1] }]
"#;

struct Svg(String);

fn attribute<'a>(element: &'a str, name: &str) -> &'a str {
    element.split(&format!(" {name}=\"")).nth(1).unwrap().split('"').next().unwrap()
}

impl Svg {
    fn elements(&self, tag: &str) -> Vec<&str> {
        self.0.split('<').filter_map(|element| element.strip_prefix(tag)).collect()
    }

    fn texts(&self) -> Vec<&str> {
        self.elements("text").into_iter().map(|element| element.split_once('>').unwrap().1.trim()).collect()
    }

    #[track_caller]
    fn shows(&self, texts: &[&str]) -> &Svg {
        for text in texts {
            assert!(self.texts().contains(text), "{text:?} is not among {:?}", self.texts());
        }
        self
    }

    /// Turns places into values, by two labels of a linear axis that are the only ones with their text.
    fn scale(&self, axis: &str, labels: [&str; 2]) -> impl Fn(f64) -> f64 {
        let [(from, low), (to, high)] = labels.map(|label| {
            let element = self.elements("text")[self.texts().iter().position(|text| *text == label).unwrap()];
            (
                attribute(element, axis).parse::<f64>().unwrap(),
                label.replace('−', "-").parse::<f64>().unwrap(),
            )
        });
        move |place| low + (place - from) / (to - from) * (high - low)
    }

    /// The first blue line of a picture with one panel, read back as a reader would.
    fn curve(&self, x_labels: [&str; 2], y_labels: [&str; 2]) -> Vec<[f64; 2]> {
        self.outline("polyline", x_labels, y_labels)
    }

    fn outline(&self, tag: &str, x_labels: [&str; 2], y_labels: [&str; 2]) -> Vec<[f64; 2]> {
        let (x, y) = (self.scale("x", x_labels), self.scale("y", y_labels));
        let line = self.elements(tag).into_iter().find(|line| line.contains(BLUE)).unwrap();
        let places = attribute(line, "points").split_whitespace().map(|pair| pair.split_once(',').unwrap());
        places.map(|(across, down)| [x(across.parse().unwrap()), y(down.parse().unwrap())]).collect()
    }
}

#[track_caller]
fn drawn(command: &str, input: &str, args: &[&str]) -> Svg {
    let scratch = Scratch::new();
    let (file, option) = match command {
        "plot" => ("table.csv", "--out"),
        "spectrum" => ("record.csv", "--plot"),
        _ => ("model.toml", "--plot"),
    };
    scratch.write(file, input);
    scratch.client(&[&[command, file, option, "picture.svg"], args].concat()).expect(0);
    Svg(scratch.read("picture.svg"))
}

fn table(header: &str, rows: u32, row: impl Fn(f64) -> Vec<f64>) -> String {
    let line = |index: u32| row(index.into()).iter().map(f64::to_string).collect::<Vec<_>>().join(",");
    [header.to_owned()].into_iter().chain((0..rows).map(line)).collect::<Vec<_>>().join("\n") + "\n"
}

#[test]
fn a_run_is_drawn_where_its_axes_say() {
    let model = r#"
        title = "Oscillator"
        time = { step = 0.001, stop = 20 }
        chain = [{ name = "b", count = 1, mass = 1, k = 0.5, u0 = 1 }]
    "#;
    let svg = drawn("run", model, &["--workers", "1"]);
    let curve =
        svg.shows(&["Oscillator", "time", "displacement", "b1.u"]).curve(["10", "20"], ["−1.0", "1.0"]);
    assert!(curve.len() > 500);
    curve.into_iter().for_each(|[t, u]| assert_near(u, libm::cos(t), 0.015));
}

#[test]
fn one_spike_in_many_rows_survives() {
    let rows = table("t,b1.u", 100_001, |row| vec![row / 1000.0, if row == 61_803.0 { 8.0 } else { 0.0 }]);
    let curve = drawn("plot", &rows, &[]).curve(["20", "100"], ["2", "8"]);
    let [t, u] = curve.iter().copied().max_by(|a, b| a[1].total_cmp(&b[1])).unwrap();
    assert_near(t, 61.803, 0.1);
    assert_near(u, 8.0, 0.05);
    assert!(curve.len() < 5000);
}

#[test]
fn a_loop_is_drawn_in_the_order_of_its_rows() {
    let corners = [[20.0, 2.0], [80.0, 3.0], [60.0, 8.0], [10.0, 6.0], [20.0, 2.0]];
    let rows = table("t,s.stretch,s.force", 5, |row| [&[row], &corners[row as usize][..]].concat());
    let curve = drawn("plot", &rows, &["--x", "s.stretch"]).curve(["20", "80"], ["2", "8"]);
    assert_eq!(curve.iter().map(|point| point.map(f64::round)).collect::<Vec<_>>(), corners);
}

#[test]
fn each_kind_gets_a_panel_and_each_long_chain_a_map() {
    let picture = |names: &dyn Fn(u32) -> String| {
        let header = format!("t,{},roof.a,energy.total", (0..20).map(names).collect::<Vec<_>>().join(","));
        let width = header.split(',').count();
        drawn("plot", &table(&header, 5, |row| (0..width).map(|column| row + column as f64).collect()), &[])
    };
    let chains = picture(&|index| format!("a{0}.u,r{0}.u", 10 * index + 1));
    chains.shows(&["body of chain a", "body of chain r", "displacement", "acceleration", "energy"]);
    assert_eq!(chains.elements("image").len(), 4, "two maps and two colour bars");
    assert!(picture(&|index| format!("g1_{index}.ux")).elements("image").is_empty());
}

#[test]
fn titles_and_names_stay_text() {
    let svg = drawn("plot", "t,<i>&amp;\n0,1\n1,2\n", &["--title", "</text> & Δt\u{1}\nend"]);
    svg.shows(&["&lt;/text&gt; &amp; Δt\u{fffd} end", "&lt;i&gt;&amp;amp;"]);
    assert!(!svg.0.contains(['\u{1}']) && !svg.0.contains("<i>"));
}

#[test]
fn a_spreadsheets_table_gives_the_same_picture() {
    let plain = drawn("plot", "t,Höhe\n0,0.5\n0.1,0.7\n", &[]);
    assert_eq!(drawn("plot", "\u{feff}t;Höhe\r\n0;0,5\r\n0,1;0,7\r\n\r\n", &[]).0, plain.0);
    assert_eq!(drawn("plot", "Höhe,t\n0.5,0\n0.7,0.1\n", &[]).0, plain.0);
    assert_ne!(drawn("plot", "t,Höhe\n0,0.7\n0.1,0.5\n", &[]).0, plain.0);
}

#[test]
fn extreme_data_stay_on_the_page_at_any_size_and_on_any_axes() {
    let long = format!("t,{0},{0}2\n1,1,2\n2,2,3\n", "name ".repeat(200));
    let wide = |name: fn(u32) -> String, value: f64| {
        table(&format!("t,{}", Vec::from_iter((1..=300).map(name)).join(",")), 3, |row| {
            [vec![row], vec![value; 300]].concat()
        })
    };
    let tables = [
        "t,u\n1,3\n",
        "t,u\n0,0\n1,0\n2,1\n",
        "t,u\n1,7\n2,7\n",
        "t,u\n1,nan\n2,1\nnan,2\n3,inf\ninf,-inf\n",
        "t,u\n1e-300,1e300\n1e300,1e-300\n",
        "t,u\n-1.7e308,-1.7e308\n1.7e308,1.7e308\n",
        "t,u\n0,0\n1e-320,5e-324\n",
        "t,u\n1,1\n1.0000000000000002,0.9999999999999999\n",
        "u\n1\n2\n",
        "body,u\nwheel,1\ncar,2\n",
        &long,
        &wide(|line| format!("g1_{line}.ux"), 1e-300),
        &wide(|row_of_map| format!("b{row_of_map}.u"), 1e300),
    ];
    let title = "word ".repeat(300);
    let options = ["--size 100x100", "--size 1200x750", "--size 8000x100", "--log-x --log-y"];
    for (table, options) in tables.into_iter().flat_map(|table| options.map(|options| (table, options))) {
        let scratch = Scratch::new();
        scratch.write("table.csv", table);
        for file in ["a.png", "a.svg"] {
            let command = ["plot", "table.csv", "--title", &title, "--out", file].into_iter();
            scratch.client(&Vec::from_iter(command.chain(options.split(' ')))).expect(0);
        }
        let svg = Svg(scratch.read("a.svg"));
        let page = Vec::from_iter(attribute(&svg.0, "viewBox").split(' ').map(|side| side.parse().unwrap()));
        for text in svg.elements("text") {
            let [x, y] = ["x", "y"].map(|axis| attribute(text, axis).parse::<i64>().unwrap());
            assert!((1..page[2]).contains(&x) && (1..page[3]).contains(&y), "{table}{options}: {text}");
        }
        assert!([BLUE, "<image", "of 300 named"].iter().any(|data| svg.0.contains(data)), "{table}{options}");
        assert!(!svg.texts().iter().any(|text| ["NaN", "inf", "−0.0"].contains(text)), "{table}{options}");
    }
}

#[test]
fn a_mesh_of_any_size_is_drawn() {
    for (left, right) in [("0", "1e-150"), ("-1e150", "1e150"), ("1e15", "1.000000000000001e15")] {
        for depth in ["", ", 0"] {
            let model = format!(
                "dimensions = {}\nbody = [{{ name = 'A', at = [{left}, 0{depth}], mass = 1 }}, \
                 {{ name = 'B', at = [{right}, 0{depth}], mass = 1 }}]",
                2 + usize::from(!depth.is_empty())
            );
            drawn("check", &model, &[]).shows(&["A", "B"]);
        }
    }
}

#[test]
fn logarithmic_axes_label_decades_and_own_up_to_what_they_hide() {
    let svg = drawn("plot", "f,gain\n1,1e-9\n10,-1\n1000,1\n", &["--log-x", "--log-y"]);
    svg.shows(&["10", "100", "10⁻⁶", "Negative values are left out of logarithmic axes."]);
}

#[test]
fn what_cannot_be_drawn_is_refused_and_the_old_picture_stays() {
    let cases: [(&str, &[&str], &str); 18] = [
        ("", &[], "no rows"),
        ("t,u\n", &[], "no rows"),
        ("t,u\n0,1\n", &["--columns", "w"], "no column"),
        ("t,u\n0,1\n", &["--x", "w*"], "no column"),
        ("t,u,who\n0,1,me\n1,2,you\n", &["--columns", "who"], "no numbers"),
        ("t,u\n0,nan\n1,inf\n", &[], "number"),
        ("t,u\n0,-1\n1,0\n", &["--log-y"], "above zero"),
        ("t,u\n0,1\n", &["--chart", "ida"], "a sweep"),
        ("t,f1.u,f2.u\n0,1,2\n", &["--chart", "profile", "--x", "t"], "does not go with --x"),
        ("k,b.u.peak,error\n1,2,\n", &["--chart", "hysteresis"], "does not go with a sweep"),
        ("site,b.u.peak,error\nrock,2,\n", &["--chart", "ida"], "needs an intensity"),
        ("t,u\n0,1\n1,2\n", &["--fourier"], "from 8 to"),
        ("t,u\n0,1\n1,2\n2,1\n4,1\n5,2\n6,1\n7,0\n8,1\n", &["--fourier"], "table.csv:5"),
        ("t,u\n1,1\n1,2\n1,1\n1,1\n1,2\n1,1\n1,0\n1,1\n", &["--fourier"], "even, rising steps of t"),
        ("t,u\n0,1\n1,2\n2,1\n3,nan\n4,2\n5,1\n6,0\n7,1\n", &["--fourier"], "cannot bridge a gap"),
        ("t,u\n0,1\n", &["--fourier", "--points"], "cannot be used with"),
        ("t,u\n0,1\n", &["--fourier", "--chart", "profile"], "cannot be used with"),
        ("t,u\n0,1\n", &["--size", "0x99999"], "100 to 8000"),
    ];
    let scratch = Scratch::new();
    scratch.write("old.png", "old");
    for (table, args, cause) in cases {
        scratch.write("table.csv", table);
        scratch.client(&[&["plot", "table.csv", "--out", "old.png"], args].concat()).expect(2).says(&[cause]);
        assert_eq!(scratch.read("old.png"), "old");
    }
}

#[test]
fn a_png_has_the_size_asked_for() {
    let scratch = Scratch::new();
    scratch.run(THREE, &["--out", "run.npy"]);
    scratch
        .client(&["plot", "run.npy", "--columns", "2,4", "--out", "run.png", "--size", "641x333"])
        .expect(0);
    let png = scratch.bytes("run.png");
    assert_eq!((&png[1..4], &png[16..24]), (&b"PNG"[..], &[641_u32, 333].map(u32::to_be_bytes).concat()[..]));
}

#[test]
fn a_model_is_drawn_with_its_values_and_cut_short_if_long() {
    drawn("check", THREE, &[]).shows(&["b1", "b3", "mass = 10", "friction = 0.1", "k = 0.1", "k = 1"]);
    let long = r#"chain = [{ name = "b", count = 100000, mass = 1, k = 1 }]"#;
    drawn("check", long, &[]).shows(&["b1", "99996 more", "b100000"]);
    let sheet = r#"
        dimensions = 3
        grid = [{ name = "g", count = [150, 150], spacing = 1, mass = 1, k = 1 }]
    "#;
    let sheet = drawn("check", sheet, &[]);
    assert!(sheet.elements("image").len() == 1 && sheet.elements("polyline").len() < 100);
    drawn("check", TRUSS, &[]).shows(&["A", "C", "Black squares are fixed. Arrows are forces."]);
}

#[test]
fn the_closing_spring_of_a_periodic_chain_does_not_cross_the_picture() {
    for (command, count) in [("check", 40), ("settle", 40), ("modes", 40)] {
        let model = format!(
            "dimensions = 2
            chain = [{{ name = 'b', count = {count}, mass = 1, k = 1, spacing = 1, length = 0.9, periodic = true }}]"
        );
        let svg = drawn(command, &model, if command == "modes" { &["--count", "1"] } else { &[] });
        let springs = svg.elements("polyline").into_iter().filter(|line| line.contains(BLUE));
        let across = |point: &str| point.split_once(',').unwrap().0.parse::<f64>().unwrap();
        let places =
            springs.map(|line| Vec::from_iter(attribute(line, "points").split_whitespace().map(across)));
        let widths = Vec::from_iter(places.map(|ends| (ends[1] - ends[0]).abs()));
        let whole: f64 = widths.iter().sum();
        assert!(
            widths.len() >= 40 && widths.iter().all(|&width| width < whole / 20.0),
            "{command}: {widths:?}"
        );
    }
}

#[test]
fn each_report_has_its_picture() {
    // Two unit masses on a unit spring: rigid, and sqrt(2)/2π = 0.2251 Hz.
    let pair = r#"chain = [{ name = "b", count = 2, mass = 1, k = 1, left = "free", right = "free" }]"#;
    let modes = drawn("modes", pair, &[]);
    assert!(modes.shows(&["mode 2: 0.2251 Hz", "b2"]).0.contains("One rigid mode is left out."));
    assert!(!modes.0.contains("mode 1"));
    drawn("modes", pair, &["--count", "1"]).shows(&["mode 1: rigid"]);
    drawn("modes", TRUSS, &[]).shows(&["mode 1: 5.033 Hz", "Grey: zero displacement."]);
    drawn("response", THREE, &["--force", "b1", "--frequencies", "0.01:0.3:0.01"]).shows(&[
        "frequency (Hz)",
        "displacement amplitude",
        "phase (degrees)",
        "−180",
    ]);
    let options = ["--damping", "0.05", "--periods", "0.1:1:0.1", "--unit", "g", "--length-unit", "cm"];
    drawn("spectrum", "t,a\n0,0\n0.1,1\n0.2,0\n", &options).shows(&["period (s)", "Sd (cm)", "PSA (cm/s²)"]);
    // The top sinks by 0.001, on a truss 2 wide.
    assert!(drawn("settle", TRUSS, &[]).0.contains("Displacements are drawn 100 times"));
}

#[test]
fn a_sweep_is_drawn_as_lines_or_as_a_map_and_counts_its_failures() {
    let model = r#"
        parameters = { m = 1, k = 1 }
        time = { step = 0.01, stop = 1 }
        chain = [{ name = "b", count = 1, mass = "m", k = "k", u0 = 1 }]
    "#;
    drawn("sweep", model, &["--vary", "k=1,2", "--vary", "m=1:5:1"]).shows(&["m", "k = 2", "peak |b1.u|"]);
    assert_eq!(drawn("sweep", model, &["--vary", "k=1:8:1", "--vary", "m=1:9:1"]).elements("image").len(), 6);
    let scratch = Scratch::new();
    scratch.write("model.toml", model);
    scratch.client(&["sweep", "model.toml", "--vary", "m=1,-1,2", "--plot", "sweep.svg"]).expect(1);
    Svg(scratch.read("sweep.svg")).shows(&["Left out because they failed: 1 of 3 cases."]);
}

/// Each frame as a viewer shows it, and the width.
fn film(model: &str, stop: &str) -> (Vec<Vec<[u8; 3]>>, usize) {
    let scratch = Scratch::new();
    scratch.run(model, &["--step", "0.01", "--stop", stop, "--animate", "run.gif", "--size", "400x300"]);
    let bytes = scratch.bytes("run.gif");
    let mut decoder = gif::DecodeOptions::new().read_info(&bytes[..]).unwrap();
    let (palette, width) =
        (decoder.global_palette().unwrap().as_chunks().0.to_vec(), usize::from(decoder.width()));
    let (mut screen, mut frames) = (vec![[0; 3]; width * usize::from(decoder.height())], Vec::new());
    while let Some(frame) = decoder.read_next_frame().unwrap() {
        let pixels = screen[usize::from(frame.top) * width..].iter_mut().zip(frame.buffer.iter());
        pixels
            .filter(|(_, index)| frame.transparent != Some(**index))
            .for_each(|(pixel, &index)| *pixel = palette[usize::from(index)]);
        frames.push(screen.clone());
    }
    (frames, width)
}

#[test]
fn a_free_body_crosses_its_film_at_a_steady_speed() {
    let (frames, width) = film(r#"body = [{ name = "b", mass = 1, v0 = 1 }]"#, "0.2");
    let left_of_box = |frame: &Vec<[u8; 3]>| {
        (frame.windows(5).position(|pixels| pixels == [[207, 229, 245]; 5]).unwrap() % width) as f64
    };
    let places: Vec<f64> = frames.iter().map(left_of_box).collect();
    assert_eq!(places.len(), 21);
    assert!(places[20] - places[0] > 40.0);
    assert_near(places[10], places[0].midpoint(places[20]), 1.5);
}

#[test]
fn long_chains_and_meshes_move_in_their_films() {
    let chain = r#"chain = [{ name = "b", count = 9000, mass = 1, k = 1, v0 = "sin(i/500)" }]"#;
    let sheet = r#"
        dimensions = 3
        gravity = [0, 0, -9.81]
        grid = [{ name = "g", count = [3, 3], spacing = 1, mass = 1, k = 1 }]
    "#;
    for model in [chain, TRUSS, sheet] {
        let blue =
            |frame: &Vec<[u8; 3]>| frame.iter().map(|pixel| *pixel == [0, 114, 178]).collect::<Vec<_>>();
        let shapes: HashSet<_> = film(model, "0.05").0.iter().map(blue).collect();
        assert_eq!(shapes.len(), 6);
    }
}

#[test]
fn a_resumed_runs_picture_is_the_whole_runs() {
    let scratch = Scratch::new();
    scratch.run(THREE, &["--plot", "whole.svg"]);
    for first_part in [&["--plot", "part.svg"][..], &[]] {
        scratch.run(
            THREE,
            &[&["--stop", "4", "--out", "run.npy", "--checkpoint", "saved"], first_part].concat(),
        );
        scratch.run(THREE, &["--resume", "saved", "--out", "run.npy", "--plot", "resumed.svg"]);
        assert!(scratch.read("resumed.svg") == scratch.read("whole.svg"), "{first_part:?}");
        std::fs::remove_file(scratch.path("saved")).unwrap();
    }
}

#[test]
fn a_wrapped_record_is_drawn_as_one_series_in_time() {
    let record =
        "ACCELERATION TIME SERIES IN UNITS OF G\nNPTS= 7, DT= 10.0 SEC\n1.0 2.0 8.0\n3.0 5.0 4.0\n2.0\n";
    let curve =
        drawn("plot", record, &[]).shows(&["time", "acceleration (g)"]).curve(["20", "60"], ["2", "8"]);
    let expected = [[0, 1], [10, 2], [20, 8], [30, 3], [40, 5], [50, 4], [60, 2]];
    assert_eq!(Vec::from_iter(curve.iter().map(|point| point.map(|part| part.round() as i32))), expected);
}

#[test]
fn a_chain_whose_name_ends_in_a_digit_is_numbered_from_one() {
    let picture = |stem: &str| {
        let names: Vec<_> = (1..=30).map(|body| format!("{stem}{body}.u")).collect();
        drawn(
            "plot",
            &table(&format!("t,{}", names.join(",")), 5, |row| (0..31).map(|n| row + f64::from(n)).collect()),
            &[],
        )
    };
    assert!(picture("c2").0.replace("chain c2", "chain c") == picture("c").0);
}

#[test]
fn nine_long_names_all_get_a_label() {
    let rows: String = (1..=9).map(|n| format!("RSN{n}_NORTHRIDGE_SYLMAR.AT2,{n}\n")).collect();
    let svg = drawn("plot", &format!("record,peak\n{rows}"), &[]);
    assert_eq!(svg.texts().iter().filter(|text| text.starts_with("RSN")).count(), 9);
}

#[test]
fn points_are_all_drawn_and_not_joined() {
    // Five values at each place, as in a bifurcation diagram.
    let rows = table("x,y", 50, |row| vec![(row / 5.0).floor(), row % 5.0]);
    let picture = drawn("plot", &rows, &["--points"]);
    assert_eq!(picture.elements("circle").len(), 50);
    assert!(!picture.elements("polyline").iter().any(|line| line.contains(BLUE)));
}

#[test]
fn a_saved_report_is_drawn_as_its_command_draws_it() {
    let scratch = Scratch::new();
    let model = r#"parameters = { m = 1, k = 1 }
        time = { step = 0.01, stop = 1 }
        output.columns = ["b3.u", "b3.v"]
        chain = [{ name = "b", count = 3, mass = "m", k = "k", friction = 0.1, u0 = 1 }]"#;
    scratch.write("model.toml", model);
    for command in [
        "sweep model.toml --vary m=1:5:1 --vary k=1,2",
        "sweep model.toml --vary m=1:5:1 --vary k=1,2 --keep min,peak_t",
        "sweep model.toml --vary m=1:5:1 --vary k=1,2 --average k --statistics p2.5,mean,max",
        "sweep model.toml --vary k=1,2 --average k",
        "response model.toml --force b1 --frequencies 0.01:0.5:0.01",
    ] {
        let options = ["--out", "saved.csv", "--plot", "direct.svg", "--title", ""];
        scratch.client(&Vec::from_iter(command.split(' ').chain(options))).expect(0);
        scratch.client(&["plot", "saved.csv", "--out", "later.svg"]).expect(0);
        assert!(scratch.read("later.svg") == scratch.read("direct.svg"), "{command}");
    }
    let family = ["--damping", "0.02,5%", "--periods", "0.1:1:0.1", "--unit", "g"];
    drawn("spectrum", "t,a\n0,0\n0.1,1\n0.2,0\n", &family).shows(&["2% damping", "5% damping"]);
    let saved = "damping,period,sd,psv,psa\n0,1,2,3,4\n0,2,3,4,5\n0.1,1,1,2,3\n0.1,2,2,3,4\n";
    drawn("plot", saved, &["--columns", "psa"]).shows(&["period (s)", "PSA", "10% damping"]);
}

#[test]
fn a_map_of_mode_energies_names_them_once() {
    let header = Vec::from_iter((1..=13).map(|mode| format!("mode{mode}.energy"))).join(",");
    let rows = table(&format!("t,{header}"), 3, |row| vec![row + 1.0; 14]);
    drawn("plot", &rows, &["--log-y"]).shows(&["|mode energy|"]);
}

#[test]
fn a_contact_is_no_coil() {
    let zigzags = |law: &str| {
        let model = format!("chain = [{{ name = 'b', count = 1, mass = 1, k = 1, law = '{law}' }}]");
        let picture = drawn("check", &model, &[]);
        picture
            .elements("polyline")
            .iter()
            .filter(|line| attribute(line, "points").matches(',').count() > 8)
            .count()
    };
    assert_eq!(["linear", "contact"].map(zigzags), [2, 0]);
}

#[test]
fn a_yielding_spring_has_its_loop_from_a_run_a_resumed_run_and_a_table() {
    let model = r#"time = { step = 0.001, stop = 7 }
        output = { every = 0.01, columns = ["b.u", "s.force", "s.stretch"] }
        body = [{ name = "b", motion = "40*sin(t)" }]
        spring = [{ name = "s", from = "ground", to = "b", law = "bilinear", k = 0.3, yield = 3 }]"#;
    let scratch = Scratch::new();
    let chart = ["--chart", "hysteresis", "--title", ""];
    scratch.run(model, &[&chart[..], &["--plot", "run.svg"]].concat());
    let curve =
        Svg(scratch.read("run.svg")).shows(&["s", "stretch", "force"]).curve(["−40", "40"], ["−3", "3"]);
    for corner in [[10.0, 3.0], [40.0, 3.0], [20.0, -3.0], [-40.0, -3.0], [-20.0, 3.0]] {
        assert!(
            curve.iter().any(|[d, force]| (d - corner[0]).abs() < 0.5 && (force - corner[1]).abs() < 0.1)
        );
    }
    scratch.run(model, &["--stop", "3", "--out", "run.csv", "--checkpoint", "saved"]);
    scratch.run(
        model,
        &[&chart[..], &["--resume", "saved", "--out", "run.csv", "--plot", "resumed.svg"]].concat(),
    );
    scratch.client(&[&["plot", "run.csv", "--out", "saved.svg"], &chart[..]].concat()).expect(0);
    assert!(["resumed.svg", "saved.svg"].iter().all(|name| scratch.read(name) == scratch.read("run.svg")));
    for (kind, cause) in
        [("hysteresis", ".stretch and .force"), ("profile", "several storeys"), ("ida", "possible values")]
    {
        let options = ["--columns", "b.u", "--out", "none.csv", "--plot", "none.svg", "--chart", kind];
        scratch.attempt(model, &options).expect(2).says(&[cause]);
        assert!(!scratch.path("none.csv").exists());
    }
}

#[test]
fn a_profile_has_the_size_of_each_storeys_peak() {
    let model = r#"time = { step = 0.01, stop = 1 }
        output.columns = ["*.stretch", "f3.v"]
        body = [{ name = "f1", motion = "-60*t" }, { name = "f2", motion = "-20*t" }, { name = "f3", mass = 1e9 }]
        spring = [{ from = "ground", to = "f1", k = 1 }, { from = "f{i}", to = "f{i+1}", count = 2, k = 1 }]"#;
    let saved = "t,f2-f3.stretch,f1-f2.stretch,ground-f1.stretch,f3.v\n0,20,-1,5,0\n1,3,40,-60,0\n";
    for (command, input) in [("run", model), ("plot", saved)] {
        let svg = drawn(command, input, &["--chart", "profile"]);
        let curve =
            svg.shows(&["storey", "peak |stretch|", "Not drawn: f3.v."]).curve(["20", "60"], ["1", "3"]);
        let points = Vec::from_iter(curve.iter().map(|point| point.map(f64::round)));
        assert_eq!(points, [[60.0, 1.0], [40.0, 2.0], [20.0, 3.0]]);
    }
}

#[test]
fn averaged_energies_are_a_curve_along_their_chain() {
    // Body i has the kinetic energy 10 i, give or take 2.
    let model = r#"parameters.shift = 0
        time = { step = 1, stop = 2 }
        output.columns = ["b*.kinetic"]
        body = [{ name = "b{i}", count = 9, mass = 2, v0 = "sqrt(10*i + shift)" }]"#;
    let options = ["--vary", "shift=-2,2", "--keep", "mean", "--average", "shift"];
    for chart in [&[][..], &["--chart", "profile"]] {
        let svg = drawn("sweep", model, &[&options, chart].concat());
        let curve = svg.shows(&["mean kinetic energy", "mean ± sem"]).curve(["2", "8"], ["20", "80"]);
        let points = Vec::from_iter(curve.iter().map(|point| point.map(f64::round)));
        assert_eq!([points[0], points[points.len() - 1]], [[1.0, 10.0], [9.0, 90.0]]);
    }
}

#[test]
fn rows_by_decade_get_a_logarithmic_time_axis() {
    let model = "time = { step = 0.01, stop = 2000 }\noutput.every = { per_decade = 4 }
        body = [{ name = 'b', mass = 1, v0 = 1 }]";
    let scratch = Scratch::new();
    scratch.run(model, &["--out", "run.csv", "--plot", "run.svg"]);
    scratch.run(model, &["--out", "run.npy"]);
    for (table, picture) in [("run.csv", "csv.svg"), ("run.npy", "npy.svg")] {
        scratch.client(&["plot", table, "--out", picture]).expect(0);
    }
    for picture in ["run.svg", "csv.svg", "npy.svg"] {
        Svg(scratch.read(picture)).shows(&["0.1", "1", "10", "100"]);
    }
}

#[test]
fn a_saved_pushover_is_its_curve_with_its_peak() {
    let saved = "u,factor,f1.u,ground-f1.force\n0,0,0,0\n20,6,1,1\n40,8,2,2\n60,8,3,3\n80,2,4,4\n";
    let svg = drawn("plot", saved, &[]);
    let curve = svg.shows(&["displacement", "load factor", "peak 8 at 40"]).curve(["20", "80"], ["2", "8"]);
    assert_eq!(curve[4].map(f64::round), [80.0, 2.0]);
    drawn("plot", saved, &["--columns", "*.force"]).shows(&["force", "ground-f1.force"]);
}

#[test]
fn a_set_of_spectra_has_its_median_its_band_and_each_record() {
    let rows = [("a", 10), ("b", 80), ("c", 30)]
        .map(|(name, psa)| format!("{name},2,1,1,{psa}\n{name},8,1,1,{psa}\n"));
    let svg = drawn("plot", &format!("record,period,sd,psv,psa\n{}", rows.concat()), &["--columns", "psa"]);
    let curve = svg.shows(&["median", "p16 to p84", "each record (3)"]).curve(["2", "8"], ["20", "80"]);
    curve.iter().for_each(|point| assert_near(point[1], 30.0, 0.5));
    // 10 + 0.32 × 20, and 30 + 0.68 × 50.
    let band = svg.outline("polygon", ["2", "8"], ["20", "80"]);
    band.iter().zip([16.4, 16.4, 64.0, 64.0]).for_each(|(corner, edge)| assert_near(corner[1], edge, 0.5));

    let scratch = Scratch::new();
    (1..=3).for_each(|n| scratch.write(&format!("r{n}"), format!("t,a (g)\n0,0\n0.{n},1\n1,0\n")));
    let line =
        "spectrum r1 r2 r3 --damping 2%,5% --periods 0:1:0.5 --statistics mean,std --out s.csv --plot s.svg";
    scratch.client(&Vec::from_iter(line.split(' '))).expect(0);
    scratch.client(&["plot", "s.csv", "--out", "later.svg", "--log-x", "--log-y"]).expect(0);
    Svg(scratch.read("s.svg")).shows(&["5% damping", "Centres: mean. Bands: mean ± std."]);
    assert_eq!(Svg(scratch.read("later.svg")).elements("polygon").len(), 6);
}

/// After one second, its floors have moved by 1 and 2 times `record * level`.
const SLIDING: &str = r#"parameters = { record = 1, level = 1 }
    time = { step = 0.5, stop = 1, stop_when = "[f2.u] > 150" }
    body = [{ name = "f{i}", count = 2, mass = 1, v0 = "i*record*level" }]"#;

#[test]
fn an_ida_has_its_intensity_up_and_its_percentiles_across() {
    let options = "--vary record=1,-2,5 --vary level=4,8,16 --columns f1.u --chart ida --average record";
    let svg =
        drawn("sweep", SLIDING, &Vec::from_iter(options.split(' ').chain(["--statistics", "p25,p50,max"])));
    svg.shows(&["level", "peak |f1.u|", "median", "p25 to max", "each record (3)", "stopped"]);
    assert!(svg.0.contains("1 of 9 cases were stopped early"));
    let rounded =
        |tag| Vec::from_iter(svg.outline(tag, ["20", "80"], ["4", "16"]).iter().map(|it| it.map(f64::round)));
    assert_eq!(rounded("polyline"), [[8.0, 4.0], [16.0, 8.0], [32.0, 16.0]]);
    assert_eq!(
        rounded("polygon"),
        [[6.0, 4.0], [12.0, 8.0], [24.0, 16.0], [80.0, 16.0], [40.0, 8.0], [20.0, 4.0]]
    );
}

#[test]
fn a_sweeps_profile_has_a_curve_for_each_row() {
    let options = ["--vary", "record=10,-20,30", "--average", "record", "--chart", "profile"];
    let svg = drawn("sweep", SLIDING, &options);
    let curve = svg.shows(&["floor", "mean ± sem", "each record (3)"]).curve(["20", "60"], ["1", "2"]);
    assert_eq!(Vec::from_iter(curve.iter().map(|point| point.map(f64::round))), [[20.0, 1.0], [40.0, 2.0]]);
    drawn("sweep", SLIDING, &[&options[..], &["--vary", "level=1,2"]].concat()).shows(&["level = 2"]);
    assert_eq!(
        drawn("sweep", SLIDING, &options[..4]).texts().iter().filter(|text| **text == "f2.u").count(),
        3
    );
    // Statistics that differ from column to column make no one band, and are drawn as they stand.
    let mixed = "k,n.count,a.peak.p16,a.peak.p84,b.peak.p16,b.peak.p84,error\n1,2,1,2,3,4,\n2,2,2,3,4,5,\n";
    drawn("plot", mixed, &["--columns", "a.peak.p16,b.peak.p84"]).shows(&["a.peak.p16", "b.peak.p84"]);
    let saved = "k,f1.u.peak,f2.u.peak,error\n1,2,3,\n2,3,4,\n";
    drawn("plot", saved, &["--chart", "profile"]).shows(&["k = 2", "peak |displacement|"]);
    drawn("plot", saved, &["--chart", "ida", "--x", "k"]).shows(&["k", "peak |f2.u|"]);
}

#[test]
fn each_sine_peaks_at_its_amplitude_and_frequency() {
    let sines = [(21.37, 8.0), (58.21, 3.0)];
    let rows = table("t,b1.u", 4002, |row| {
        let t = (row / 1000.0).min(4.0004);
        vec![
            t,
            100.0
                + sines
                    .iter()
                    .map(|(hertz, size)| size * libm::sin(std::f64::consts::TAU * hertz * t))
                    .sum::<f64>(),
        ]
    });
    let svg = drawn("plot", &rows, &["--fourier"]);
    assert!(svg.0.contains("The last row is off the interval"));
    let curve = svg.shows(&["frequency (Hz)", "displacement amplitude"]).curve(["20", "60"], ["2", "8"]);
    for (hertz, size) in sines {
        let near = curve.iter().filter(|point| (point[0] - hertz).abs() < 10.0);
        let [at, height] = *near.max_by(|a, b| a[1].total_cmp(&b[1])).unwrap();
        assert_near(at, hertz, 0.05);
        assert_near(height, size, 0.05);
    }
}
