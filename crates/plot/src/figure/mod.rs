//! Charts on plotters. A picture describes its panels, and each becomes a chart with a mesh, series and a legend.

mod axis;
mod extent;
mod frame;
mod grid;
mod layout;
mod legend;
mod map;
pub(crate) mod numbers;
mod panel;
mod ruler;
mod series;
mod thin;

pub(crate) use axis::{Axis, Scale, Ticks};
pub(crate) use extent::Extent;
pub(crate) use frame::Frame;
pub(crate) use layout::{Figure, Layers};
pub(crate) use map::{Colours, Map, strongest};
pub(crate) use panel::{Panel, visible_path};
pub(crate) use ruler::Ruler;
pub(crate) use series::{FEW_POINTS, GAP, Series, Stroke};
pub(crate) use thin::{evenly, keep_peaks};
