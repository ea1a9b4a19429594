//! Negamax, with or without alpha-beta pruning, for any game of two players.

/// Seen from the side to move: the other side's score is its negative.
pub(crate) type Score = i32;

/// An immediate win. A later one scores one less for each ply, so the search prefers the quickest.
pub(crate) const WIN: Score = 1_000_000;

pub(crate) trait Game: Sized {
    type Move: Copy;

    /// The likeliest moves first, at most `width` of them, and none when the game is over.
    fn moves(&self, width: usize) -> Vec<Self::Move>;
    fn after(&self, chosen: Self::Move) -> Self;
    /// `-WIN` if the side to move has lost.
    fn evaluate(&self) -> Score;
}

/// The scores that can still change the result. Outside them a search returns only a bound.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub(crate) struct Window {
    pub(crate) alpha: Score,
    pub(crate) beta: Score,
}

impl Window {
    pub(crate) const FULL: Self = Self { alpha: -Score::MAX, beta: Score::MAX };

    /// The opponent's window, when the side to move is already sure of `best`.
    pub(crate) fn for_reply(self, best: Score) -> Self {
        Self { alpha: -self.beta, beta: -self.alpha.max(best) }
    }
}

pub(crate) struct Search {
    pub(crate) width: usize,
    pub(crate) prune: bool,
    /// Positions visited so far.
    pub(crate) nodes: u64,
}

impl Search {
    /// The score of a position `ply` moves below the root, looking `depth` moves further,
    /// and the first move that achieves it.
    pub(crate) fn best<G: Game>(
        &mut self,
        position: &G,
        ply: u8,
        depth: u8,
        window: Window,
    ) -> (Score, Option<G::Move>) {
        self.nodes += 1;
        let moves = if depth == 0 { Vec::new() } else { position.moves(self.width) };
        if moves.is_empty() {
            let score = position.evaluate();
            return (if score == -WIN { score + Score::from(ply) } else { score }, None);
        }
        let mut best = (-Score::MAX, None);
        for candidate in moves {
            let score =
                -self.best(&position.after(candidate), ply + 1, depth - 1, window.for_reply(best.0)).0;
            if score > best.0 {
                best = (score, Some(candidate));
            }
            if self.prune && score >= window.beta {
                break;
            }
        }
        best
    }
}
