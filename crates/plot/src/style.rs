//! The options that every picture takes.

use std::str::FromStr;

use bs_diagnostic::Diagnostic;

pub(crate) const SIDES: std::ops::RangeInclusive<u32> = 100..=8000;

#[derive(Clone, Debug, Default)]
pub struct Style {
    /// The picture's width and height in pixels, such as 1600x1000
    pub size: Option<Size>,
    /// The picture's title; "" leaves it out
    pub title: Option<String>,
    /// Make the horizontal axis logarithmic
    pub log_x: bool,
    /// Make the vertical axis logarithmic
    pub log_y: bool,
}

/// What `--chart` draws in place of a command's usual picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ChartKind {
    Hysteresis,
    Profile,
    Ida,
    State,
    SpaceTime,
}

impl ChartKind {
    pub fn name(self) -> &'static str {
        match self {
            ChartKind::Hysteresis => "hysteresis",
            ChartKind::Profile => "profile",
            ChartKind::Ida => "ida",
            ChartKind::State => "state",
            ChartKind::SpaceTime => "space-time",
        }
    }

    /// Whether it draws a run's bodies, and not its columns.
    pub fn draws_bodies(self) -> bool {
        matches!(self, ChartKind::State | ChartKind::SpaceTime)
    }

    pub fn refuse(self, other: &str, cure: &str) -> Diagnostic {
        Diagnostic::new(format!("--chart {} does not go with {other}", self.name()), cure)
    }
}

/// Width and height, in pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Size(pub(crate) [u32; 2]);

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Size, String> {
        let side = |side: &str| side.trim().parse().ok().filter(|side| SIDES.contains(side));
        text.split_once(['x', 'X', '×', ','])
            .and_then(|(width, height)| Some(Size([side(width)?, side(height)?])))
            .ok_or_else(|| {
                let (least, most) = SIDES.into_inner();
                format!("give a width and a height from {least} to {most} pixels, as in 1600x1000")
            })
    }
}
