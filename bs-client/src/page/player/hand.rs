//! The user's hand on a body.

use std::time::{Duration, Instant};

use bs_model::{Model, place_of};
use bs_physics::norm;

/// A page repeats its pull every second. After this silence it has gone.
const SILENCE: Duration = Duration::from_secs(4);
/// In one move, the share of its shortest spring by which a body may go. More would turn springs inside out.
const STRIDE: f64 = 0.05;

pub(super) struct Hand {
    pub(super) body: usize,
    /// The body's displacement, once the run holds it.
    pub(super) at: Option<Vec<f64>>,
    to: Vec<f64>,
    stride: f64,
    heard: Instant,
}

impl Hand {
    pub(super) fn new(model: &Model, body: usize) -> Hand {
        let springs = &model.network.springs;
        let own = springs.ends.iter().take(model.stated_springs()).enumerate();
        let lengths = own
            .filter(|(_, ends)| ends.contains(&(body as u32)))
            .map(|(spring, _)| norm(&place_of(&springs.span, spring)));
        let shortest = lengths.filter(|&length| length > 0.0).fold(f64::INFINITY, f64::min);
        Hand { body, at: None, to: Vec::new(), stride: STRIDE * shortest, heard: Instant::now() }
    }

    pub(super) fn aim(&mut self, to: Vec<f64>) {
        self.to = to;
        self.heard = Instant::now();
    }

    pub(super) fn is_abandoned(&self) -> bool {
        self.heard.elapsed() > SILENCE
    }

    pub(super) fn has_arrived(&self) -> bool {
        self.at.as_ref() == Some(&self.to)
    }

    /// Makes one of so many `moves` towards its aim, and returns where that ends. None if it has none to make.
    pub(super) fn go_on(&mut self, moves: u64) -> Option<&[f64]> {
        let at = self.at.as_mut().filter(|at| **at != self.to)?;
        let way = Vec::from_iter(self.to.iter().zip(at.iter()).map(|(to, at)| to - at));
        match (1.0 / moves as f64).min(self.stride / norm(&way)) {
            1.0 => at.clone_from(&self.to),
            share => at.iter_mut().zip(way).for_each(|(at, way)| *at += share * way),
        }
        Some(at)
    }
}
