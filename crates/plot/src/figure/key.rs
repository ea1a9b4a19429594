//! A panel's legend or colour bar. It stands to the right of the axes, so it never covers data.

use super::SMALL;
use super::map::Map;
use super::panel::{Panel, RULE, Stroke, TICK, draw_upright_label, draw_upright_ruler};
use super::ticks::Ruler;
use crate::canvas::colour::{GREY, INK};
use crate::canvas::{Align, Area, Canvas, font};
use crate::evenly;

const GAP: f64 = 12.0;
const SAMPLE: f64 = 18.0;
const BEFORE_NAME: f64 = GAP + SAMPLE + 6.0;
const LINE_HEIGHT: f64 = 15.5;
const BAR: f64 = 13.0;

/// How much room the key wants, of which a legend takes at most `most`.
pub(super) fn width(panel: &Panel, height: f64, most: f64) -> f64 {
    if let Some(map) = &panel.map {
        let ruler = bar_ruler(map, height);
        return GAP + (bar_label_offset(&ruler) + 8.0).max(font::width(&ruler.note, SMALL));
    }
    let (shown, remark) = entries(panel, height);
    if shown.is_empty() {
        return 0.0;
    }
    let names = font::widest(shown.iter().map(|&index| &panel.series[index].name), SMALL);
    (BEFORE_NAME + names).max(GAP + font::width(&remark, SMALL)).min(most)
}

pub(super) fn draw(canvas: &mut Canvas, panel: &Panel, beside: Area, width: f64) {
    match &panel.map {
        Some(map) => draw_bar(canvas, map, beside),
        None => draw_legend(canvas, panel, beside, width),
    }
}

/// The series to list: all that have names, or an even sample and a remark that says so.
fn entries(panel: &Panel, height: f64) -> (Vec<usize>, String) {
    let named: Vec<usize> =
        (0..panel.series.len()).filter(|&index| !panel.series[index].name.is_empty()).collect();
    let lines = ((height + 10.0) / LINE_HEIGHT) as usize;
    if named.len() <= lines {
        return (named, String::new());
    }
    let sample: Vec<usize> = evenly(named.len(), lines.clamp(3, 13) - 1).map(|rank| named[rank]).collect();
    let remark = format!("{} of {} named", sample.len(), named.len());
    (sample, remark)
}

fn draw_legend(canvas: &mut Canvas, panel: &Panel, beside: Area, width: f64) {
    let (shown, remark) = entries(panel, beside.height());
    let (left, mut y) = (beside.right + GAP, beside.top + 6.0);
    for index in shown {
        let series = &panel.series[index];
        let colour = series.colour_among(index, panel.series.len());
        if series.stroke != Stroke::Dots {
            canvas.line([[left, y], [left + SAMPLE, y]], colour, 2.0);
        }
        if series.stroke != Stroke::Line {
            canvas.dot([left + SAMPLE / 2.0, y], colour, 3.0);
        }
        let name = font::fit(&series.name, SMALL, width - BEFORE_NAME);
        canvas.text(&name, [beside.right + BEFORE_NAME, y], Align::Start, SMALL, INK);
        y += LINE_HEIGHT;
    }
    canvas.text(&font::fit(&remark, SMALL, width - GAP), [left, y], Align::Start, SMALL, GREY);
}

fn bar_ruler(map: &Map, height: f64) -> Ruler {
    Ruler::new(&map.colours().0, &map.bar.ticks, height, false)
}

fn bar_label_offset(ruler: &Ruler) -> f64 {
    BAR + TICK + 3.0 + ruler.label_width() + 12.0
}

fn draw_bar(canvas: &mut Canvas, map: &Map, beside: Area) {
    let area = Area { left: beside.right + GAP, right: beside.right + GAP + BAR, ..beside };
    let (ruler, (_, ramp)) = (bar_ruler(map, area.height()), map.colours());
    canvas.image(area, 1, (0..=255).rev().map(|level| ramp.at(f64::from(level) / 255.0)).collect());
    canvas.outline(area, INK, RULE);
    draw_upright_ruler(canvas, area, &ruler, Align::Start);
    draw_upright_label(canvas, &map.bar.label, area.left + bar_label_offset(&ruler), area);
}
