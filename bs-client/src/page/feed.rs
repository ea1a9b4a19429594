//! Turns a run's glances into frames, and says when another is worth its cost.

use std::sync::Arc;
use std::time::{Duration, Instant};

use bs_model::Model;
use bs_physics::Clock;
use bs_protocol::Glance;
use serde_json::json;

use super::board::Board;
use super::packet::Packet;
use super::scene::{Scene, interleaved};

/// The workers of a run that goes as fast as it can stand still for each glance. These keep that to a few
/// hundredths of their time.
const LEAST_PAUSE: Duration = Duration::from_millis(30);
const PAUSE_FOR_A_NUMBER: Duration = Duration::from_micros(6);
/// On a busy machine or a slow network a glance takes longer, and they are then this many times their length apart.
const SPACING: u32 = 60;
const LONGEST_PAUSE: Duration = Duration::from_secs(1);
/// So many columns are plotted at first.
const FIRST_PLOTTED: usize = 6;

pub(super) struct Feed {
    pub(super) board: Arc<Board>,
    pub(super) scene: Arc<Scene>,
    pub(super) clock: Clock,
    pause: Duration,
    /// A moving mean of how long the workers stood still.
    glance_time: Duration,
    next_glance: Instant,
}

impl Feed {
    /// Puts the scene on the board, as it is at t = 0.
    pub(super) fn new(board: Arc<Board>, scene: Scene, model: &Model, clock: Clock) -> Feed {
        let numbers = scene.sketch.bodies.len() * model.network.dimensions;
        let pause = LEAST_PAUSE.max(PAUSE_FOR_A_NUMBER * numbers as u32);
        let feed = Feed {
            board,
            scene: Arc::new(scene),
            clock,
            pause,
            glance_time: Duration::ZERO,
            next_glance: Instant::now(),
        };
        feed.board.shelf().scene = Some(feed.scene.clone());
        let bodies = &feed.scene.sketch.bodies;
        feed.pin(0.0, &[], interleaved(&model.initial.u, bodies.iter().copied()), bodies.iter().map(|_| 0));
        feed.board.change(|state| state.scene = Some(feed.scene.id));
        feed
    }

    pub(super) fn bodies(&self) -> Vec<usize> {
        self.scene.sketch.bodies.clone()
    }

    /// For a run that does not stop for its frames.
    pub(super) fn is_glance_due(&mut self) -> bool {
        let now = Instant::now();
        let is_due = now >= self.next_glance && self.board.is_frame_wanted();
        if is_due {
            self.next_glance = now + self.pause.max(SPACING * self.glance_time);
        }
        is_due
    }

    /// The glance begins with the bodies that are drawn.
    pub(super) fn show(&mut self, Glance { step, motion, blocks, block_ends, broken, took }: &Glance) {
        self.glance_time = (3 * self.glance_time + (LONGEST_PAUSE / SPACING).min(*took)) / 4;
        let drawn = self.scene.sketch.bodies.len();
        self.board.shelf().block_ends.clone_from(block_ends);
        let (t, broken) = (self.clock.time(*step), self.scene.sketch.links_of(broken));
        self.pin(t, &broken, interleaved(&motion.u, 0..drawn), blocks.iter().copied().take(drawn));
    }

    fn pin(&self, t: f64, broken: &[u32], u: impl Iterator<Item = f32>, blocks: impl Iterator<Item = u32>) {
        let head = json!({ "scene": self.scene.id, "t": t, "broken": broken });
        self.board.shelf().time = t;
        self.board
            .pin_frame(Packet::new(&head).singles(u).singles(blocks.map(|block| block as f32)).finish());
    }
}

/// All of a narrow table, and else a few from all along it.
pub(super) fn first_plotted(columns: &[String]) -> impl Iterator<Item = &String> {
    let count = if columns.len() <= 2 * FIRST_PLOTTED { columns.len() } else { FIRST_PLOTTED - 1 };
    (0..count).map(move |rank| &columns[(2 * rank + 1) * columns.len() / (2 * count)])
}

/// What a click on a body plots, without its name.
pub(super) fn displacement_names(dimensions: usize) -> &'static [&'static str] {
    if dimensions == 1 { &["u"] } else { &["ux", "uy", "uz"][..dimensions] }
}
