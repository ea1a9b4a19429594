//! The lowest modes of a scene, with their shapes at the bodies that are drawn.

use std::f64::consts::TAU;

use axum::body::Bytes;
use bs_analysis::NormalMode;
use bs_diagnostic::Result;
use serde_json::json;

use super::message::Message;
use super::packet::Packet;
use super::scene::{Scene, interleaved};
use crate::reports::{Analysis, ModesOptions};

const MOST_MODES: usize = 24;
/// A model with more unknowns than the first of these gets only the second's modes, since each takes seconds.
const LARGE: (usize, usize) = (50_000, 6);

/// They are found once. The numbers are the equilibrium, and then each shape, scaled to a largest value of 1.
pub(super) fn modes(scene: &Scene) -> Result<Bytes> {
    scene.modes.get_or_init(|| solve(scene)).clone()
}

fn solve(scene: &Scene) -> Result<Bytes> {
    let (mut file, overrides) = scene.origin.clone();
    let mut model = file.build(&overrides, &mut Vec::new())?;
    // The run shows these already.
    model.notes.clear();
    let unknowns = bs_analysis::mode_count(&model.network);
    let count = unknowns.clamp(1, if unknowns > LARGE.0 { LARGE.1 } else { MOST_MODES });
    let (about, mut notes) = (model.equilibrium(), Vec::new());
    let options = ModesOptions { count: Some(count), direction: Some([1.0, 0.0, 0.0]), damped: false };
    let (_, modes) = Analysis { file, model }.modes(&options, &mut notes)?;
    let describe = |mode: &NormalMode| {
        let period = (mode.omega > 0.0).then(|| TAU / mode.omega);
        json!({ "period": period, "omega": mode.omega, "dampingRatio": mode.damping_ratio })
    };
    let head = json!({
        "scene": scene.id,
        "modes": Vec::from_iter(modes.iter().map(describe)),
        "notes": Vec::from_iter(notes.into_iter().map(Message::from)),
    });
    let drawn = || scene.sketch.bodies.iter().copied();
    let mut packet = Packet::new(&head).singles(interleaved(&about, drawn()));
    for NormalMode { shape, .. } in &modes {
        let largest = interleaved(shape, drawn()).map(f32::abs).fold(f32::MIN_POSITIVE, f32::max);
        packet = packet.singles(interleaved(shape, drawn()).map(|part| part / largest));
    }
    Ok(packet.finish())
}
