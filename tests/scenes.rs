//! Pictures of bodies show fields, surfaces and cracks where they are.

mod common;

use std::collections::HashSet;
use std::f64::consts::PI;

use common::{Scratch, assert_near};

type Colour = [u8; 3];

const CRACK: Colour = [0xd5, 0x5e, 0];

struct Picture {
    width: usize,
    pixels: Vec<Colour>,
}

impl Picture {
    /// `command` is followed by the model and by `--plot`.
    #[track_caller]
    fn of(command: &str, model: &str) -> Picture {
        let scratch = Scratch::new();
        scratch.write("model.toml", model);
        scratch.write("sheet.obj", sheet(20));
        let own = ["model.toml", "--plot", "a.png", "--size", "600x400", "--title", ""];
        scratch.client(&Vec::from_iter(command.split(' ').chain(own))).expect(0);
        let png = tiny_skia::Pixmap::decode_png(&scratch.bytes("a.png")).unwrap();
        let pixels = png.pixels().iter().map(|pixel| [pixel.red(), pixel.green(), pixel.blue()]).collect();
        Picture { width: png.width() as usize, pixels }
    }

    /// The column and row of each pixel that passes, left of the colour bar.
    fn find(&self, test: impl Fn(Colour) -> bool) -> Vec<[f64; 2]> {
        let found =
            (0..self.pixels.len()).filter(|&at| test(self.pixels[at]) && at % self.width < self.width - 88);
        found.map(|at| [(at % self.width) as f64, (at / self.width) as f64]).collect()
    }

    /// The least and the greatest column, and row, of those.
    #[track_caller]
    fn bounds(&self, test: impl Fn(Colour) -> bool) -> [[f64; 2]; 2] {
        let found = self.find(test);
        [0, 1].map(|axis| {
            [f64::min, f64::max].map(|pick| found.iter().map(|at| at[axis]).reduce(pick).unwrap())
        })
    }
}

fn is_blue([red, _, blue]: Colour) -> bool {
    i32::from(blue) - i32::from(red) > 40
}

fn is_red([red, green, blue]: Colour) -> bool {
    is_blue([blue, green, red])
}

fn is_beige([red, green, blue]: Colour) -> bool {
    red > green && green > blue && (8..40).contains(&(red - blue))
}

fn is_coloured(colour: Colour) -> bool {
    colour.iter().max().unwrap() - colour.iter().min().unwrap() > 30
}

/// Unit squares, as an OBJ file.
fn sheet(side: usize) -> String {
    let vertices = (0..side * side).map(|body| format!("v {} {} 0\n", body % side, body / side));
    let corners = (1..side * (side - 1)).filter(|first| first % side != 0);
    vertices.chain(corners.map(|a| format!("f {a} {} {} {}\n", a + 1, a + side + 1, a + side))).collect()
}

/// The lowest mode of a free sheet has the frequency 2 sin(π/2n).
#[test]
fn a_membrane_is_a_field_whose_colours_swap_in_half_a_period() {
    let half_period = PI / (2.0 * libm::sin(PI / 40.0));
    for entry in [
        "grid = [{ count = [20, 20], u0 = 'cos(pi*(i - 0.5)/20)'",
        "mesh = [{ file = 'sheet.obj', u0 = 'cos(pi*(x + 0.5)/20)'",
        "lattice = [{ cell = [[2, 0], [0, 1]], basis = [[0, 0], [1, 0]], count = [10, 20], within = 1.1, u0 = 'cos(pi*(x + 0.5)/20)'",
    ] {
        let model = format!("{entry}, name = 'g', mass = 1, k = 1 }}]");
        for (stop, is_swapped) in [(0.1, false), (half_period, true)] {
            let command = format!("run --chart state --stop {stop} --step {}", stop / 100.0);
            let picture = Picture::of(&command, &model);
            let [red, blue] = [is_red, is_blue].map(|test| picture.bounds(test));
            let [left, right] = if is_swapped { [blue, red] } else { [red, blue] };
            assert!(left[0][1] < right[0][0], "{entry}: {left:?} {right:?}");
            // The sheet is square.
            assert_near(right[0][1] - left[0][0], left[1][1] - left[1][0], 3.0);
        }
    }
}

#[test]
fn a_cloth_is_shaded_and_hides_only_the_obstacle_behind_it() {
    let picture = |height: f64, ripple: f64| {
        let model = format!(
            "dimensions = 3\ntime = {{ step = 0.001, stop = 0.001 }}
            grid = [{{ name = 'g', count = [21, 21], spacing = 1, mass = 1, k = 1, u0 = [0, 0, '{ripple}*sin(i/2)'] }}]
            obstacle = [{{ on = 'g*', centre = [10, 10, {height}], radius = 2, k = 1 }}]"
        );
        Picture::of("run --chart state", &model)
    };
    let [[left, right], [top, bottom]] = picture(2.1, 0.0).bounds(is_beige);
    assert!(right - left > 20.0);
    assert_near(right - left, bottom - top, 2.0);
    assert!(picture(-2.1, 0.0).find(is_beige).is_empty());

    let shades = |picture: Picture| {
        let plain =
            picture.pixels.windows(3).filter(|row| is_blue(row[0]) && row[0] == row[1] && row[1] == row[2]);
        plain.map(|row| row[0][2] / 8).collect::<HashSet<_>>().len()
    };
    assert!(shades(picture(-9.0, 0.0)) <= 4 && shades(picture(-9.0, 2.0)) >= 8);
}

#[test]
fn a_floor_fills_the_side_that_bodies_cannot_reach() {
    let model = "dimensions = 2\nbody = [{ name = 'a', at = [0, 1], mass = 1 }, { name = 'b', at = [1, 2], mass = 1 }]
        obstacle = [{ on = '*', normal = [0, 1], k = 1 }]";
    let picture = Picture::of("check", model);
    let ([_, [highest, lowest]], [_, [floor, _]]) = (picture.bounds(is_blue), picture.bounds(is_beige));
    // The dots add their radius of about 4 to the bounds.
    assert_near(floor - (lowest - 4.0), (lowest - 4.0) - (highest + 4.0), 4.0);
}

/// The springs across the middle break at once, along the left third.
fn notched(side: usize) -> String {
    format!(
        "dimensions = 2\ntime = {{ step = 0.01, stop = 0.02 }}\noutput.columns = ['n1_1.ux']
        [[lattice]]\nname = 'n'\ncell = [[1, 0], [0, 1]]\ncount = [{side}, {side}]\nwithin = 1.1\nmass = 1\nk = 1
        u0 = [0, '0.03*y']\nbreak = '1 - 0.99*(x < {side}/3 - 0.5)*(abs(y - {side}/2 + 0.5) < 0.1)'"
    )
}

#[test]
fn broken_springs_show_the_crack_with_lines_in_a_field_and_on_a_coarser_net() {
    let check = |picture: Picture, side: f64| {
        let [[left, right], [top, bottom]] = picture.bounds(is_coloured);
        let [[start, tip], [upper, lower]] =
            picture.bounds(|[red, green, blue]| red > 170 && green < 130 && blue < 70);
        assert_near(start, left, 4.0);
        assert_near((tip - left) / (right - left), (side / 3.0 - 1.0) / (side - 1.0), 0.02);
        assert_near(upper.midpoint(lower), top.midpoint(bottom), 3.0);
    };
    check(Picture::of("run --chart state", &notched(12)), 12.0);
    check(Picture::of("run --chart state --colour energy", &notched(90)), 90.0);

    let scratch = Scratch::new();
    scratch.run(&notched(240), &["--animate", "a.gif", "--size", "600x400", "--stop", "0.01"]);
    let bytes = scratch.bytes("a.gif");
    let mut decoder = gif::DecodeOptions::new().read_info(&bytes[..]).unwrap();
    let palette = decoder.global_palette().unwrap().as_chunks().0.to_vec();
    assert!(palette.contains(&CRACK));
    let pixels = decoder
        .read_next_frame()
        .unwrap()
        .unwrap()
        .buffer
        .iter()
        .map(|&at| palette[usize::from(at)])
        .collect();
    check(Picture { width: 600, pixels }, 240.0);
}

#[test]
fn the_closing_springs_of_a_large_sheet_do_not_cross_the_picture() {
    let ink = |keep: &str| {
        let model = format!(
            "dimensions = 2\n[[lattice]]\nname = 'n'\ncell = [[1, 0], [0, 1]]\ncount = [52, 52]\nwithin = 1.1
            mass = 1\nk = 1\nperiodic = true\nkeep = '{keep}'"
        );
        Picture::of("check", &model).find(is_blue).len() as f64
    };
    assert_near(ink("x > 51.1") / ink("abs(x - 20.5) < 0.1"), 1.0, 0.25);
}

/// A long wave travels at one body in a unit of time.
#[test]
fn the_energy_of_a_pulse_crosses_its_map_at_the_speed_of_sound() {
    let model = "time = { step = 0.5, stop = 600 }\noutput = { every = 600, columns = ['b1.u'] }
        chain = [{ name = 'b', count = 1200, mass = 1, k = 1, left = 'free', right = 'free',\
            u0 = '-20*tanh((i - 300)/20)', v0 = '1 - tanh((i - 300)/20)^2' }]";
    let picture = Picture::of("run --chart space-time --colour energy", model);
    let [[left, right], [top, bottom]] = picture.bounds(is_coloured);
    let crest = picture.find(|[red, green, blue]| red > 200 && green > 200 && blue < 70);
    assert!(crest.len() as f64 > right - left);
    for [x, y] in crest {
        assert_near(
            1200.0 * (bottom - y) / (bottom - top),
            300.0 + 600.0 * (x - left) / (right - left),
            15.0,
        );
    }
}

#[test]
fn the_last_state_is_that_at_which_stop_when_held() {
    let scratch = Scratch::new();
    let model = "time = { step = 0.25, stop = 100, stop_when = '[b.u] > 2.1' }\nbody = [{ name = 'b', mass = 1, v0 = 1 }]";
    scratch.run(model, &["--plot", "a.svg", "--chart", "state", "--animate", "a.gif"]);
    assert!(scratch.read("a.svg").contains("t = 2.25"));
}

#[test]
fn colours_that_cannot_be_drawn_are_refused() {
    let scratch = Scratch::new();
    let model =
        "time.stop = 1\nchain = [{ name = 'b', count = 3, mass = 1, k = 1, law = 'bilinear', yield = 1 }]";
    scratch.attempt(model, &["--colour", "velocity", "--plot", "a.png"]).expect(2).says(&["--chart state"]);
    scratch
        .attempt(model, &["--colour", "energy", "--animate", "a.gif"])
        .expect(2)
        .says(&["ground-b1", "history"]);
}
