//! The geometry that a `[[lattice]]` states, which tells its size before any body is made.

use bs_diagnostic::{Diagnostic, Result};
use bs_physics::{Rule, norm};

use super::cells::{independent, periodic_counts, places, read_cell};
use super::limits::{MOST_BODIES, MOST_SPRINGS, too_far};
use crate::document::Node;
use crate::geometry::{Lattice, Neighbours, Periods, Way};
use crate::scope::Scope;
use crate::words::{number, rounded};

/// The springs of one cell.
const MOST_WAYS: f64 = 1e7;

pub(super) struct Blueprint {
    /// Its first body is 0.
    pub(super) lattice: Lattice,
    pub(super) within: Option<f64>,
    pub(super) ways: Vec<Way>,
    cell: Periods,
}

impl Blueprint {
    /// Without its own `periodic`, a lattice is periodic along each side that is a period of the `model_box`.
    pub(super) fn read(
        entry: &Node,
        scope: &Scope,
        dimensions: usize,
        model_box: &Periods,
    ) -> Result<Blueprint> {
        let cell_node = entry.require("cell", "[[1, 0], [0.5, \"sqrt(3)/2\"]]")?;
        let axes = if dimensions > 1 { dimensions } else { axes_of(&cell_node) };
        let cell = independent(&cell_node, read_cell(&cell_node, scope, axes)?)?;
        let basis = entry.get("basis").map_or(Ok(vec![[0.0; 3]]), |basis| places(&basis, scope, axes))?;
        let counts = counts(entry, scope, cell.vectors().len(), basis.len())?;
        let mut lattice =
            Lattice { first: 0, cell: cell.vectors().into(), counts, periodic: Vec::new(), basis };
        lattice.periodic = match entry.get("periodic") {
            Some(_) => periodic_counts(entry, scope, lattice.counts.len())?,
            None => (0..lattice.counts.len()).map(|axis| model_box.has(lattice.side(axis))).collect(),
        };
        let within = scope.optional(entry, "within", Rule::Positive)?;
        let mut blueprint = Blueprint { lattice, within, ways: Vec::new(), cell };
        blueprint.check_basis(entry)?;
        if let Some(within) = within {
            blueprint.ways = blueprint.ways_within(within)?.ok_or_else(|| too_far(entry, within))?;
            if blueprint.spring_counts()[0] > MOST_SPRINGS {
                return Err(too_far(entry, within));
            }
        }
        Ok(blueprint)
    }

    /// How many springs it has before `keep`, and how many of those cross a face.
    pub(super) fn spring_counts(&self) -> [u64; 2] {
        let each = self.ways.iter().map(|way| self.lattice.spring_counts(way));
        each.fold([0; 2], |sums, counts| [sums[0] + counts[0], sums[1] + counts[1]])
    }

    /// None if they are too many.
    fn ways_within(&self, within: f64) -> Result<Option<Vec<Way>>> {
        let Lattice { basis, periodic, counts, .. } = &self.lattice;
        let cells = [0, 1, 2].map(|axis| match periodic.get(axis) {
            Some(false) => counts[axis] as f64 - 1.0,
            _ => f64::INFINITY,
        });
        let search = Neighbours::new(basis, &self.cell, within, cells);
        let Some(search) = search.filter(|search| search.estimate() <= MOST_WAYS) else { return Ok(None) };
        let mut ways = Vec::from_iter(search.pairs()?.into_iter().map(Way::from));
        ways.retain(|way| self.lattice.spring_counts(way)[0] > 0);
        ways.sort_unstable_by_key(|&Way { from, to, shift: [x, y, z] }| (from, to, [z, y, x]));
        Ok(Some(ways))
    }

    /// The length of springs that `within` misses by no more than the rounding of a typed place.
    pub(super) fn narrow_miss(&self, within: f64) -> Result<Option<f64>> {
        let wider = self.ways_within(1.001 * within)?.filter(|ways| ways.len() > self.ways.len());
        Ok(wider.and_then(|ways| ways.iter().map(|way| norm(&self.lattice.span(way))).reduce(f64::max)))
    }

    fn shortest_vector(&self) -> f64 {
        self.lattice.cell.iter().map(|vector| norm(vector)).fold(f64::INFINITY, f64::min)
    }

    fn check_basis(&self, entry: &Node) -> Result<()> {
        let error = match self.ways_within(1e-9 * self.shortest_vector())?.as_deref() {
            Some([]) => return Ok(()),
            Some([way, ..]) => {
                let how = if way.shift == [0; 3] { "" } else { " from one cell to another" };
                let cause = format!("places {} and {} of the basis coincide{how}", way.from + 1, way.to + 1);
                Diagnostic::new(cause, "list each place once: the next cell brings those on its own faces")
            }
            None => Diagnostic::new(
                "the basis lies far outside its cell, or all in one place",
                "list each place of one cell once",
            ),
        };
        Err(error.at(entry.place_of("basis")))
    }

    /// What to do about a `within` that is missing, or that reaches nothing.
    pub(super) fn advice_on_within(&self) -> Result<String> {
        let mut radius = self.shortest_vector() / self.lattice.basis.len() as f64;
        for _ in 0..32 {
            let Some(ways) = self.ways_within(radius)? else { break };
            if let Some(nearest) = ways.iter().map(|way| norm(&self.lattice.span(way))).reduce(f64::min) {
                let [nearest, enough] = [rounded(nearest, 6), rounded(1.01 * nearest, 3)].map(number);
                return Ok(format!("the nearest are {nearest} apart, so set within = {enough}"));
            }
            radius *= 2.0;
        }
        Ok("raise count, or set periodic = true".into())
    }
}

/// In one dimension the cell only says which bodies are neighbours, so it may have any number of axes.
fn axes_of(cell: &Node) -> usize {
    let vector = cell.item(0).filter(|first| first.value.is_array()).unwrap_or(cell.clone());
    vector.one_or_many().len().clamp(1, 3)
}

fn counts(entry: &Node, scope: &Scope, vectors: usize, places: usize) -> Result<Vec<usize>> {
    let Some(node) = entry.get("count") else { return Ok(vec![1; vectors]) };
    let items = node.one_or_many();
    if items.len() != vectors {
        return Err(node.mismatch(
            &format!("a list of {vectors}"),
            "give the number of cells along each vector of cell",
        ));
    }
    let counts: Vec<u64> =
        items.iter().map(|count| scope.whole(count, 1..=MOST_BODIES)).collect::<Result<_>>()?;
    if counts.iter().fold(places as u64, |product, &count| product.saturating_mul(count)) > MOST_BODIES {
        let cause = format!("this count brings the model past the limit of {MOST_BODIES} bodies");
        return Err(node.error(cause, "use a smaller count"));
    }
    Ok(counts.into_iter().map(|count| count as usize).collect())
}
