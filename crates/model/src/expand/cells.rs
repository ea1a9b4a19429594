//! Reading `box`, `cell`, `basis` and `periodic`.

use bs_diagnostic::Result;
use bs_physics::{Rule, Vector};

use crate::document::Node;
use crate::geometry::{Periods, along};
use crate::scope::Scope;

/// It has no periods if the model has no `box`.
pub(super) fn read_box(root: &Node, scope: &Scope, dimensions: usize) -> Result<Periods> {
    match root.get("box") {
        None => Ok(Periods::default()),
        Some(node) if dimensions == 1 => Err(node.error(
            "box has no meaning in one dimension, where bodies have no places",
            "set dimensions = 2 or 3; or remove box, and set periodic = true on the chain, grid or lattice",
        )),
        Some(node) => independent(&node, read_cell(&node, scope, dimensions)?),
    }
}

/// One length for all axes, a length along each, or a list of vectors.
pub(super) fn read_cell(node: &Node, scope: &Scope, axes: usize) -> Result<Vec<Vector>> {
    if node.items().any(|item| item.value.is_array()) {
        return places(node, scope, axes);
    }
    let lengths = if node.value.is_array() { vector(node, scope, axes)? } else { [scope.number(node)?; 3] };
    Ok((0..axes).map(|axis| along(axis, lengths[axis])).collect())
}

pub(super) fn independent(node: &Node, vectors: Vec<Vector>) -> Result<Periods> {
    let extent = ["length", "area"].get(vectors.len() - 1).unwrap_or(&"volume");
    Periods::new(vectors).ok_or_else(|| {
        node.error(
            format!("{} has no {extent}: one of its vectors is zero, or lies along the others", node.key()),
            "give it independent vectors of ordinary length, and so some volume; to repeat in fewer directions, \
             list fewer vectors, as in [[10, 0]]",
        )
    })
}

/// A list of one vector or more.
pub(super) fn places(node: &Node, scope: &Scope, axes: usize) -> Result<Vec<Vector>> {
    if node.item(0).is_none() || axes > 1 && !node.items().all(|item| item.value.is_array()) {
        let example = ["[0, 0.5]", "[[0, 0], [0.5, 0.5]]", "[[0, 0, 0], [0.5, 0.5, 0.5]]"][axes - 1];
        return Err(node.mismatch("a list of vectors", format!("put each in brackets, as in {example}")));
    }
    node.items().map(|item| vector(&item, scope, axes)).collect()
}

fn vector(node: &Node, scope: &Scope, axes: usize) -> Result<Vector> {
    let (parts, mut vector) = (node.one_or_many(), [0.0; 3]);
    if parts.len() != axes {
        let cause = format!("{} needs {axes} numbers here, and has {}", node.key(), parts.len());
        let cure =
            format!("give one entry an axis, [{}], or change dimensions", ["x", "y", "z"][..axes].join(", "));
        return Err(node.error(cause, cure));
    }
    for (component, part) in vector.iter_mut().zip(&parts) {
        *component = scope.number(part)?;
    }
    Ok(vector)
}

/// Whether each of so many `counts` is periodic.
pub(super) fn periodic_counts(entry: &Node, scope: &Scope, counts: usize) -> Result<Vec<bool>> {
    match entry.get("periodic").filter(|node| node.value.is_array()) {
        None => Ok(vec![scope.flag(entry, "periodic")?; counts]),
        Some(node) if node.items().count() == counts => {
            node.items().map(|item| Ok(scope.checked(&item, Rule::Flag)? != 0.0)).collect()
        }
        Some(node) => {
            Err(node.mismatch(&format!("true, false or a list of {counts}"), "give one entry for each count"))
        }
    }
}
