//! What a run computes, against closed forms, published values and a small integrator of the tests' own.

#[path = "../common/mod.rs"]
mod common;

mod angles;
mod averages;
mod baths;
mod bonds;
mod breaking;
mod by_decade;
mod defined;
mod elements;
mod energy;
mod expressions;
mod guards;
mod implicit;
mod laws;
mod loads;
mod local_energies;
mod memory_laws;
mod meshes;
mod methods;
mod networks;
mod output;
mod periodic;
mod pinned;
mod pitfalls;
mod random_model;
mod reference;
mod retiming;
mod same_bits;
mod stop_when;
mod studies;
mod sweep;

use common::{Scratch, Table};

/// Its displacement is cos t.
const OSCILLATOR: &str = r#"chain = [{ name = "b", count = 1, mass = 1, k = 1, right = "free", u0 = 1 }]"#;

fn words(line: &str) -> Vec<&str> {
    line.split_whitespace().collect()
}

/// One worker is the quickest, and `same_bits` shows that more change nothing.
#[track_caller]
fn run_in(scratch: &Scratch, model: &str, options: &str) -> Table {
    scratch.table(model, &words(&format!("--workers 1 {options}")))
}

#[track_caller]
fn run(model: &str, options: &str) -> Table {
    run_in(&Scratch::new(), model, options)
}

impl Table {
    #[track_caller]
    fn largest_error(&self, column: &str, expected: impl Fn(f64) -> f64) -> f64 {
        assert!(self.rows.len() > 1, "too few rows");
        let errors = self.column("t").into_iter().zip(self.column(column));
        errors.map(|(t, value)| (value - expected(t)).abs()).max_by(f64::total_cmp).unwrap()
    }

    #[track_caller]
    fn follows(&self, column: &str, expected: impl Fn(f64) -> f64, tolerance: f64) {
        let error = self.largest_error(column, expected);
        assert!(error <= tolerance, "{column} is off by {error:e}, past {tolerance:e}");
    }

    /// The energy that it holds has changed by what came in less what was lost, to a `share` of the most that it held.
    #[track_caller]
    fn balances(&self, share: f64) {
        let [total, input, lost] =
            ["total", "input", "dissipated"].map(|sum| self.column(&format!("energy.{sum}")));
        let errors = (0..total.len()).map(|row| (total[row] - total[0] - input[row] + lost[row]).abs());
        let error = errors.fold(0.0, f64::max) / self.peak("energy.total");
        assert!(error <= share, "the energy is off by the share {error:e}");
    }

    #[track_caller]
    fn at(&self, column: &str, t: f64) -> f64 {
        let row = self.column("t").iter().position(|&time| time == t);
        self.column(column)[row.unwrap_or_else(|| panic!("no row at t = {t}"))]
    }
}
