//! Colours that readers with any common colour blindness can tell apart.

use plotters::style::colors::colormaps::{ColorMap, DerivedColorMap, ViridisRGB};
pub(crate) use plotters::style::{RGBColor, WHITE};

const fn hex(code: u32) -> RGBColor {
    let [_, red, green, blue] = code.to_be_bytes();
    RGBColor(red, green, blue)
}

pub(crate) const INK: RGBColor = hex(0x222222);
pub(crate) const GREY: RGBColor = hex(0x696969);
pub(crate) const FAINT: RGBColor = hex(0xc4c4c4);
pub(crate) const GRID: RGBColor = hex(0xe8e8e8);
pub(crate) const MINOR_GRID: RGBColor = hex(0xf3f3f3);
pub(crate) const PALE_BLUE: RGBColor = hex(0xcfe5f5);
pub(crate) const BLUE: RGBColor = hex(0x0072b2);
/// Surfaces, in full light.
pub(crate) const SKY: RGBColor = hex(0x6cbcf2);
/// Obstacles, in full light.
pub(crate) const SAND: RGBColor = hex(0xeadfc8);
pub(crate) const RED: RGBColor = hex(0xd55e00);

/// Okabe and Ito's set, less its yellow, which is lost on white.
pub(crate) const FEW: [RGBColor; 7] =
    [BLUE, RED, hex(0x009e73), hex(0xe69f00), hex(0xcc79a7), hex(0x56b4e9), INK];

/// Paul Tol's muted set.
const SEVERAL: [u32; 10] =
    [0x332288, 0x88ccee, 0x44aa99, 0x117733, 0x999933, 0xddcc77, 0xcc6677, 0x882255, 0xaa4499, 0x222222];

/// ColorBrewer's blue to red.
const SIGNED: [u32; 11] = [
    0x053061, 0x2166ac, 0x4393c3, 0x92c5de, 0xd1e5f0, 0xf7f7f7, 0xfddbc7, 0xf4a582, 0xd6604d, 0xb2182b,
    0x67001f,
];

/// The colour of one line among `count`.
pub(crate) fn of_line(index: usize, count: usize) -> RGBColor {
    if count <= FEW.len() {
        FEW[index]
    } else if count <= SEVERAL.len() {
        hex(SEVERAL[index])
    } else {
        ViridisRGB::get_color(0.9 * index as f64 / (count - 1) as f64)
    }
}

/// `light` is from 0, which gives black, to 1.
pub(crate) fn lit(colour: RGBColor, light: f64) -> RGBColor {
    mix(RGBColor(0, 0, 0), colour, light)
}

pub(crate) fn mix(from: RGBColor, to: RGBColor, share: f64) -> RGBColor {
    let part = |from: u8, to: u8| (f64::from(from) * (1.0 - share) + f64::from(to) * share + 0.5) as u8;
    RGBColor(part(from.0, to.0), part(from.1, to.1), part(from.2, to.2))
}

/// The 256 colours of a map, from low to high: blue to red for values either side of zero, else viridis.
pub(crate) fn ramp(signed: bool) -> Vec<RGBColor> {
    let blue_to_red = DerivedColorMap::new(&SIGNED.map(hex));
    let colour =
        |share: f64| if signed { blue_to_red.get_color(share) } else { ViridisRGB::get_color(share) };
    (0..=255).map(|level| colour(f64::from(level) / 255.0)).collect()
}
