//! A pair of axes at their place on the page, as plotters' chart and mesh.

use plotters::prelude::{Cartesian2d, ChartBuilder, ChartContext, LabelAreaPosition};

use super::ruler::Ruler;
use crate::canvas::colour::{GRID, INK, MINOR_GRID};
use crate::canvas::font::{self, NORMAL, SMALL};
use crate::canvas::{Area, Backend, Canvas, Drawn, HPos, Point, Region, fine, pen, region_of};

/// Its coordinates are the values of the data.
pub(super) type Chart<'a, B> = ChartContext<'a, B, Cartesian2d<Ruler, Ruler>>;

/// The height of the numbers and the label under a horizontal axis.
pub(super) const X_LABELS: f64 = 42.0;
/// The width of a vertical axis's label and tick marks, without its numbers.
pub(super) const Y_LABEL: f64 = 29.0;
/// The width of an axis or a grid line.
const RULE: f64 = 0.8;
const TICK: f64 = 3.75;

pub(crate) struct Frame {
    pub(crate) area: Area,
    pub(super) x: Ruler,
    pub(super) y: Ruler,
}

impl Frame {
    /// Where a point of data falls on the page.
    pub(crate) fn place(&self, [x, y]: Point) -> Point {
        let (area, across, up) = (self.area, self.x.scale.share(x), self.y.scale.share(y));
        [area.left + across * area.width(), area.bottom - up * area.height()]
    }

    /// The page units in a unit of data, along a linear horizontal axis.
    pub(crate) fn unit_length(&self) -> f64 {
        let scale = self.x.scale;
        self.area.width() / (scale.high - scale.low) / scale.unit
    }

    /// The height of the line of text over the frame.
    pub(crate) fn headline(&self) -> f64 {
        self.area.top - 11.0
    }

    /// A chart with its mesh drawn. The labels of `y` take `y_room` on its `y_side`. Without an `x_label`,
    /// the horizontal axis has only tick marks.
    pub(super) fn chart<'a, B: Backend + 'a>(
        &self,
        page: &Region<B>,
        x_label: Option<&str>,
        (y_label, y_side, y_room): (&str, LabelAreaPosition, f64),
        grid: bool,
    ) -> Drawn<Chart<'a, B>> {
        let (area, bottom) = (self.area, self.area.bottom + X_LABELS);
        let (with_labels, near, far) = match y_side {
            LabelAreaPosition::Left => {
                (Area { left: area.left - y_room, bottom, ..area }, area.left, area.right)
            }
            _ => (Area { right: area.right + y_room, bottom, ..area }, area.right, area.left),
        };
        let mut chart = ChartBuilder::on(&region_of(page, with_labels))
            .x_label_area_size(fine(X_LABELS))
            .set_label_area_size(y_side, fine(y_room))
            .build_cartesian_2d(self.x.clone(), self.y.clone())?;
        let mut mesh = chart.configure_mesh();
        mesh.bold_line_style(pen(GRID, RULE))
            .light_line_style(pen(MINOR_GRID, RULE))
            .axis_style(pen(INK, RULE))
            .set_all_tick_mark_size(fine(TICK))
            .label_style(font::style(SMALL, INK))
            .y_label_offset(fine(font::DIGIT_SHIFT * SMALL))
            .axis_desc_style(font::style(NORMAL, INK));
        if !grid {
            mesh.disable_mesh();
        }
        if let Some(label) = x_label {
            mesh.x_desc(font::fit(
                label,
                NORMAL,
                area.width() - 2.0 * font::width(&self.x.note, SMALL) - 8.0,
            ));
            page.text(&self.x.note, [area.right, bottom - 8.0], HPos::Right, SMALL, INK);
        } else {
            mesh.x_label_formatter(&|_| String::new());
        }
        mesh.draw()?;
        // A mesh has one style for both labels, and only this one shrinks to fit.
        let (y_label, size) = font::shrink(y_label, NORMAL, area.height() + 14.0);
        let style = font::style(size, INK);
        chart.configure_mesh().disable_mesh().disable_axes().y_desc(y_label).axis_desc_style(style).draw()?;
        page.line(&[[near, area.top], [far, area.top], [far, area.bottom]], INK, RULE);
        page.text(&self.y.note, [area.left, self.headline()], HPos::Left, SMALL, INK);
        Ok(chart)
    }
}
