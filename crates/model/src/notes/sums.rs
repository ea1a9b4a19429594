//! Notes on columns that add something up, and do not count what a reader would expect.

use bs_physics::{Column, Energy, Every, Program, Rule, System};

use crate::columns::Columns;
use crate::model::Model;
use crate::words::number;

/// A tension that is zero at all of these stretches, while at rest, is taken to store no energy.
const STRETCHES: [f64; 6] = [3.7e-4, -3.7e-4, 0.37, -0.37, 370.0, -370.0];

impl Model {
    /// For a run that has these columns.
    pub fn note_sums(&mut self, Columns { names, columns, .. }: &Columns) {
        let first = |test: fn(&Column) -> bool| columns.iter().position(test).map(|place| &names[place]);
        let of_springs = first(|column| *column == Column::Energy(Energy::Total))
            .or(first(|column| matches!(column, Column::Energy(Energy::Potential | Energy::Dissipated))));
        let with_states = || {
            let stores = |system: &System| {
                !system.states.is_empty() || stores_energy(&system.tension.with_three_variables())
            };
            self.network
                .springs
                .laws
                .first(|law| law.system().is_some_and(stores))
                .map(|spring| self.spring_name(spring))
        };
        let storing = || {
            let laws = &self.network.springs.laws;
            let uncounted =
                laws.find_by_program(stores_energy).without(&laws.find(|law| law.has_potential()));
            uncounted.iter().next().map(|spring| self.spring_name(spring)).or_else(with_states)
        };
        if let Some((name, spring)) = of_springs.and_then(|name| Some((name, storing()?))) {
            let effect = if name == "energy.dissipated" { "includes" } else { "leaves out" };
            self.note(
                format!("{name} {effect} the energy stored in spring {spring}, as all the work on an expression spring counts as dissipated"),
                "use a potential or a built-in law if one fits; otherwise add energy.total and energy.dissipated",
            );
        }

        self.note_uncounted_energy(names, columns);

        let running = first(|column| {
            matches!(column, Column::Heat { .. } | Column::Energy(Energy::Input | Energy::Dissipated))
        });
        let start =
            self.setting("output", "start").and_then(|node| self.scope.checked(&node, Rule::Positive).ok());
        if let (Some(name), Some(start)) = (running, start) {
            self.note(
                format!(
                    "{name} is counted from t = 0, and not from the start of the rows at {}",
                    number(start)
                ),
                "subtract its first row to count from there",
            );
        }
    }

    fn note_uncounted_energy(&mut self, names: &[String], columns: &[Column]) {
        let is_uncounted = |column: &Column| {
            let Column::Stored { spring } = *column else { return false };
            let law = self.network.springs.laws.get(spring);
            (law.program().is_some() && !law.has_potential()) || law.system().is_some()
        };
        if let Some(place) = columns.iter().position(is_uncounted) {
            self.note(
                format!("{} is 0, as all the work of a tension counts as dissipated", names[place]),
                "give it a potential in place of its tension, or use a built-in law",
            );
        }
    }

    /// For a run that keeps statistics. Those of some columns are taken only at the rows.
    pub fn note_uneven_means(&mut self, columns: &Columns, every: Every) {
        let Every::PerDecade { .. } = every else { return };
        if let Some(&place) = columns.layout.unwatched(&columns.columns).first() {
            self.note(
                format!(
                    "the mean and rms of {} are over rows by decade, so early times count most",
                    columns.header()[place]
                ),
                "for averages over time, give every a number",
            );
        }
    }
}

/// A damper or an actuator does not.
fn stores_energy(tension: &Program) -> bool {
    (tension.uses(Program::STRETCH) || !tension.uses(Program::TIME))
        && STRETCHES.iter().any(|&d| tension.evaluate(&[0.37, d, 0.0]) != 0.0)
}
