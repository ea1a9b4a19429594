//! The periods of a model, and which image of a body each spring joins.

use bs_diagnostic::{Diagnostic, Result, check_cancelled};
use bs_physics::{Field, GROUND, Spans};

use super::draft::{Draft, Purpose};
use super::slots::{Origin, Values};
use crate::document::Node;
use crate::geometry::{Bonds, Bundle, Lattice, Periods, minus, place_of, spelt};

impl Draft<'_> {
    /// Records the bodies of a chain, a grid or a lattice, and adds its periods to the model's.
    pub(super) fn add_layout(&mut self, entry: &Node, lattice: Lattice) -> Result<()> {
        let (own, dimensions) = (lattice.periods(), self.reader.dimensions);
        self.lattices.push(lattice);
        if own.is_empty() {
            return Ok(());
        }
        let has_box = !self.model_box.is_empty();
        if let Ok(known) = &self.periods {
            let new = own.iter().copied().filter(|&period| !known.has(period));
            let all = Vec::from_iter(known.vectors().iter().copied().chain(new));
            let fits = !has_box || all.len() == known.vectors().len();
            let [own, theirs] = [&own, known.vectors()].map(|periods| spelt(periods, dimensions));
            let (cause, cure) = match has_box {
                true => (format!("box is {theirs}"), "remove box or periodic, or make them agree"),
                false => (format!("an earlier entry has {theirs}"), "make the counts and spacings agree"),
            };
            let conflict = format!("the periods conflict: this {} has {own}, but {cause}", entry.key());
            self.periods = Periods::new(all)
                .filter(|_| fits)
                .ok_or_else(|| Diagnostic::new(conflict, cure).at(entry.place()));
        }
        // Chains may each have their own period, since their other springs join no images.
        self.joins_images |= dimensions > 1 && entry.key() != "chain";
        if self.joins_images { self.periods.clone().map(drop) } else { Ok(()) }
    }

    /// Adds the `bonds` that are `kept`. `values` has a row for every bond.
    pub(super) fn append_bonds(&mut self, entry: &Node, bonds: &Bonds, kept: &Spans, values: &Values) {
        let start = self.ends.len();
        for bundle in &bonds.bundles {
            let first = self.ends.len();
            for run in kept.within(bundle.springs.clone()).flat_map(|springs| bonds.ends.runs_within(springs))
            {
                self.ends.push(run.from, run.to, run.len as usize);
            }
            let springs = first..self.ends.len();
            if bundle.image != [0.0; 3] {
                self.images.extend(springs.clone().map(|spring| (spring, bundle.image)));
            }
            self.bundles.extend((!springs.is_empty()).then_some(Bundle { springs, ..*bundle }));
        }
        self.laid_out.push(start..self.ends.len());
        let chosen = Values(values.0.iter().map(|(slot, field)| (*slot, field.select(kept))).collect());
        self.append_springs(chosen, Origin::Entry(entry.place()));
    }

    /// Such a spring never stretches in a run, though it would in the lattice that the model stands for.
    pub(super) fn check_own_images(&self, entry: &Node, bonds: &Bonds) -> Result<()> {
        let Some(body) = bonds.body_joined_to_itself().filter(|_| self.purpose != Purpose::Cell) else {
            return Ok(());
        };
        let body = self.names.body(body);
        let (cause, cure, key) = match entry.get("within") {
            Some(_) if entry.get("among").is_some() => {
                ("within reaches", "lower within, or enlarge the box", "within")
            }
            Some(_) => ("within reaches", "raise count, or lower within", "within"),
            None => {
                ("a periodic count of 1 joins", "raise that count, or give it false in periodic", "count")
            }
        };
        let cause = format!("{cause} body \"{body}\" and its own image, which always moves with it");
        Err(Diagnostic::new(cause, format!("{cure}; only `bands` takes so small a cell"))
            .at(entry.place_of(key)))
    }

    /// For the springs that were given by their ends. `at` has the bodies' places.
    pub(super) fn join_nearest_images(&mut self, at: &[Field]) -> Result<()> {
        let (Ok(periods), true) = (&self.periods, self.joins_images) else { return Ok(()) };
        let by_ends = Spans::all(self.ends.len()).without(&self.laid_out.iter().cloned().collect());
        let mut tied = None;
        for run in by_ends.ranges().flat_map(|springs| self.ends.runs_within(springs)) {
            check_cancelled()?;
            for (n, spring) in run.springs().enumerate().filter(|_| !run.nth(0).contains(&GROUND)) {
                let [from, to] = run.nth(n).map(|end| place_of(at, end as usize));
                let nearest = periods.nearest(minus(to, from));
                self.images.extend((nearest.image != [0.0; 3]).then_some((spring, nearest.image)));
                tied = tied.or(nearest.is_tied.then_some(spring));
            }
        }
        self.notes.extend(tied.map(|spring| note_on_tie(&self.names.spring(spring, &self.ends))));
        Ok(())
    }
}

pub(crate) fn note_on_tie(spring: &str) -> Diagnostic {
    Diagnostic::note(
        format!(
            "spring {spring:?} spans half a period, so two images are equally near; it joins the one ahead"
        ),
        "exchange from and to for the other, or use a larger cell",
    )
}
