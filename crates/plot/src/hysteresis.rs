//! Each spring's force against its stretch, in the order of the rows.

use std::collections::HashMap;
use std::path::Path;

use bs_diagnostic::{Diagnostic, Result};

use crate::canvas::Point;
use crate::figure::{Axis, Figure, Panel, Series, visible_path};
use crate::style::Style;

const MOST_PANELS: usize = 12;
/// A path is thinned when it has twice the points that the last thinning left, and this many more.
const SPARE_POINTS: usize = 1 << 16;

pub struct Hysteresis {
    /// Of a row.
    width: usize,
    loops: Vec<Loop>,
    /// Those past `MOST_PANELS` too.
    springs: usize,
}

struct Loop {
    spring: String,
    /// Of the stretch and the force.
    columns: [usize; 2],
    path: Vec<Point>,
    thinned_length: usize,
}

impl Hysteresis {
    /// `header` names every value of a row.
    pub fn new(header: &[String]) -> Result<Hysteresis> {
        let ending_in = |end| {
            header
                .iter()
                .enumerate()
                .filter_map(move |(column, name)| Some((name.strip_suffix(end)?, column)))
        };
        let forces: HashMap<_, _> = ending_in(".force").collect();
        let mut loops = Vec::from_iter(ending_in(".stretch").filter_map(|(spring, stretch)| {
            let columns = [stretch, *forces.get(spring)?];
            Some(Loop { spring: spring.into(), columns, path: Vec::new(), thinned_length: 0 })
        }));
        if loops.is_empty() {
            let cause = "--chart hysteresis needs the columns .stretch and .force of a spring";
            return Err(Diagnostic::new(cause, "output both, as with --columns '*.stretch,*.force'"));
        }
        let springs = loops.len();
        loops.truncate(MOST_PANELS);
        Ok(Hysteresis { width: header.len(), loops, springs })
    }

    pub fn push_rows(&mut self, rows: &[f64]) {
        for Loop { columns, path, thinned_length, .. } in &mut self.loops {
            for row in rows.chunks_exact(self.width) {
                path.push(columns.map(|column| row[column]));
                if path.len() >= 2 * *thinned_length + SPARE_POINTS {
                    *path = visible_path(path);
                    *thinned_length = path.len();
                }
            }
        }
    }

    pub fn draw(&self, path: &Path, title: &str, style: &Style) -> Result<()> {
        let panel = |Loop { spring, path, .. }: &Loop| {
            let [x, y] = ["stretch", "force"].map(Axis::from_zero);
            Panel { heading: spring.clone(), ..Panel::new(x, y, vec![Series::line("", path.clone())]) }
        };
        let mut figure = Figure::side_by_side(self.loops.iter().map(panel).collect());
        if self.springs > MOST_PANELS {
            let springs = self.springs;
            figure
                .notes
                .push(format!("The first {MOST_PANELS} of {springs} springs; choose others with --columns."));
        }
        figure.with_log_axes(style).save(path, title, style)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_run_keeps_its_one_excursion_and_its_end_in_bounded_memory() {
        let mut hysteresis = Hysteresis::new(&["s.force", "s.stretch"].map(String::from)).unwrap();
        let on_loop = |row: u32| <[f64; 2]>::from(libm::sincos(0.05 * f64::from(row)));
        for row in 0..300_000 {
            hysteresis.push_rows(&if row == 100_000 { [0.25, 0.5] } else { on_loop(row) });
        }
        let path = &hysteresis.loops[0].path;
        assert!(path.len() < 100_000 && path.contains(&[0.5, 0.25]));
        assert_eq!(path[path.len() - 1][1], on_loop(299_999)[0]);
    }
}
