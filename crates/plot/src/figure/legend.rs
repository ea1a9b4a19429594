//! A panel's legend. Plotters keeps a legend inside its chart, where it would cover data, so ours
//! belongs to an empty chart to the right of the panel.

use plotters::prelude::{ChartBuilder, Circle, EmptyElement, PathElement, SeriesLabelPosition, TRANSPARENT};

use super::series::{Series, Stroke, coloured};
use super::thin::evenly;
use crate::canvas::colour::{INK, RGBColor};
use crate::canvas::font::{self, SMALL};
use crate::canvas::{Area, Backend, Drawn, Region, fine, pen, region_of};

/// The length of a legend's sample of a line.
const SAMPLE: f64 = 18.0;
const BEFORE_NAME: f64 = SAMPLE + 6.0;
/// Plotters' distance between the lines of a legend, as a share of the font size.
const LINE_SPACING: f64 = 1.25 * font::SIZE_RATIO;
const SMALLEST_NAMES: f64 = 10.0;

/// Lists all the series that have names, or an even sample of them and a remark that says so.
pub(super) struct Legend {
    entries: Vec<(String, Option<(Stroke, RGBColor)>)>,
    size: f64,
}

impl Legend {
    pub(super) fn new(series: &[Series], height: f64) -> Legend {
        let named = Vec::from_iter(coloured(series).filter(|(series, _)| !series.name.is_empty()));
        let room = (height + 10.0) / LINE_SPACING;
        let most = (room / SMALLEST_NAMES) as usize;
        let shown = if named.len() <= most { named.len() } else { most.clamp(3, 13) - 1 };
        let entry = |(series, colour): (&Series, _)| (series.name.clone(), Some((series.stroke, colour)));
        let mut entries = Vec::from_iter(evenly(named.len(), shown).map(|index| entry(named[index])));
        entries.extend((shown < named.len()).then(|| (format!("{shown} of {} named", named.len()), None)));
        Legend { size: (room / entries.len() as f64).clamp(SMALLEST_NAMES, SMALL), entries }
    }

    pub(super) fn width(&self) -> f64 {
        self.entries.iter().map(|(name, _)| BEFORE_NAME + font::width(name, self.size)).fold(0.0, f64::max)
    }

    pub(super) fn draw(&self, page: &Region<impl Backend>, area: Area) -> Drawn {
        let mut chart = ChartBuilder::on(&region_of(page, area)).build_cartesian_2d(0..1, 0..1)?;
        // Level with the middle of a digit, not of the whole line.
        let y = -fine(font::DIGIT_SHIFT * self.size);
        for (name, sample) in &self.entries {
            let entry = chart.draw_series(None::<Circle<(i32, i32), i32>>)?;
            entry.label(font::fit(name, self.size, area.width() - BEFORE_NAME));
            let Some((stroke, colour)) = *sample else { continue };
            let blank = TRANSPARENT.into();
            let line = if stroke == Stroke::Dots { blank } else { stroke.pen(colour, 2.0) };
            let dot =
                if matches!(stroke, Stroke::Dots | Stroke::LineAndDots) { pen(colour, 2.0) } else { blank };
            // The round ends of a band's wide stroke must stay within the sample.
            let inset = if stroke == Stroke::Band { fine(3.5) } else { 0 };
            entry.legend(move |start| {
                EmptyElement::at(start)
                    + PathElement::new([(inset, y), (fine(SAMPLE) - inset, y)], line)
                    + Circle::new((fine(SAMPLE / 2.0), y), fine(3.0), dot)
            });
        }
        chart
            .configure_series_labels()
            .position(SeriesLabelPosition::Coordinate(0, fine(1.0)))
            .margin(0)
            .legend_area_size(fine(BEFORE_NAME))
            .label_font(font::style(self.size, INK))
            .draw()
    }
}
