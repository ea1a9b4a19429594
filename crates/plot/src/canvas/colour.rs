//! Colours that readers with any common colour blindness can tell apart.

pub type Colour = [u8; 3];

pub const WHITE: Colour = [255, 255, 255];
pub const INK: Colour = [34, 34, 34];
pub const GREY: Colour = [105, 105, 105];
pub const FAINT: Colour = [196, 196, 196];
pub const GRID: Colour = [232, 232, 232];
pub const PALE_BLUE: Colour = [207, 229, 245];
pub const BLUE: Colour = [0, 114, 178];
pub const RED: Colour = [213, 94, 0];

/// Okabe and Ito's set, less its yellow, which is lost on white.
pub const FEW: [Colour; 7] = [BLUE, RED, [0, 158, 115], [230, 159, 0], [204, 121, 167], [86, 180, 233], INK];

/// Paul Tol's muted set.
const SEVERAL: [Colour; 10] = [
    [51, 34, 136],
    [136, 204, 238],
    [68, 170, 153],
    [17, 119, 51],
    [153, 153, 51],
    [221, 204, 119],
    [204, 102, 119],
    [136, 34, 85],
    [170, 68, 153],
    INK,
];

/// The colour of one line among `count`.
pub fn of_line(index: usize, count: usize) -> Colour {
    if count <= FEW.len() {
        FEW[index]
    } else if count <= SEVERAL.len() {
        SEVERAL[index]
    } else {
        Ramp::RISING.at(0.9 * index as f64 / (count - 1) as f64)
    }
}

pub fn mix(from: Colour, to: Colour, share: f64) -> Colour {
    [0, 1, 2].map(|part| (f64::from(from[part]) * (1.0 - share) + f64::from(to[part]) * share + 0.5) as u8)
}

/// Evenly spaced colours, blended.
#[derive(Clone, Copy)]
pub struct Ramp(&'static [Colour]);

impl Ramp {
    /// Viridis, for amounts.
    pub const RISING: Ramp = Ramp(&[
        [68, 1, 84],
        [71, 45, 123],
        [59, 82, 139],
        [44, 114, 142],
        [33, 145, 140],
        [40, 174, 128],
        [94, 201, 98],
        [173, 220, 48],
        [253, 231, 37],
    ]);

    /// ColorBrewer's blue to red, for values either side of zero.
    pub const SIGNED: Ramp = Ramp(&[
        [5, 48, 97],
        [33, 102, 172],
        [67, 147, 195],
        [146, 197, 222],
        [209, 229, 240],
        [247, 247, 247],
        [253, 219, 199],
        [244, 165, 130],
        [214, 96, 77],
        [178, 24, 43],
        [103, 0, 31],
    ]);

    pub fn at(self, share: f64) -> Colour {
        let place = share.clamp(0.0, 1.0) * (self.0.len() - 1) as f64;
        let below = (place as usize).min(self.0.len() - 2);
        mix(self.0[below], self.0[below + 1], place - below as f64)
    }
}
