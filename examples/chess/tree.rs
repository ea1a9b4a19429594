//! Alpha-beta across workers. The supervisor holds the top of the game tree; workers search below its leaves.
//!
//! Two rules keep the pruning and the answer of the sequential search. A node's first child is finished
//! before its other children are handed out, since it usually gives the bound that makes them cheap.
//! And a child's window is narrowed by earlier siblings only, so that a tie goes to the earlier move.

use std::collections::HashMap;
use std::ops::ControlFlow;

use bs_server::{Error, Supervisor};
use bs_worker::{Task, Wire};
use serde::{Deserialize, Serialize};

use crate::search::{Game, Score, Search, Window};

const ALL_MOVES: usize = usize::MAX;

/// A game whose positions can be sent to workers, and whose moves can be printed.
pub(crate) trait Playable: Game + Clone + Wire + 'static {
    const NAME: &str;

    fn spell(&self, chosen: Self::Move) -> String;
}

pub(crate) fn search_alone<G: Game>(
    position: &G,
    ply: u8,
    depth: u8,
    window: Window,
) -> (Score, Option<G::Move>) {
    Search { width: ALL_MOVES, prune: true, nodes: 0 }.best(position, ply, depth, window)
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Leaf<G> {
    position: G,
    ply: u8,
    depth: u8,
    window: Window,
}

impl<G: Playable> Task for Leaf<G> {
    const NAME: &str = G::NAME;
    type Output = Score;

    fn run(self) -> Score {
        search_alone(&self.position, self.ply, self.depth, self.window).0
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Depths {
    pub(crate) outer: u8,
    pub(crate) inner: u8,
}

enum Node<G> {
    Unvisited(G),
    HandedOut,
    Inner(Vec<Node<G>>),
    Scored(Score),
}

impl<G: Playable> Node<G> {
    /// What this node is worth to its parent, once that is known.
    fn gain(&self) -> Option<Score> {
        if let Self::Scored(score) = self { Some(-score) } else { None }
    }

    /// Hands out the first leaf that is ready, and leaves the way to it in `path`.
    /// Only if `eager` does it take a leaf that an unfinished sibling may yet cut off.
    fn hand_out(
        &mut self,
        path: &mut Vec<usize>,
        depths: Depths,
        window: Window,
        eager: bool,
    ) -> Option<Leaf<G>> {
        if let Self::Unvisited(position) = self {
            let ply = path.len() as u8;
            let moves = if ply < depths.outer { position.moves(ALL_MOVES) } else { Vec::new() };
            if moves.is_empty() {
                let leaf = Leaf { position: position.clone(), ply, depth: depths.inner, window };
                *self = Self::HandedOut;
                return Some(leaf);
            }
            *self = Self::Inner(
                moves.into_iter().map(|chosen| Self::Unvisited(position.after(chosen))).collect(),
            );
        }
        let Self::Inner(children) = self else { return None };
        let mut best = -Score::MAX;
        for (index, child) in children.iter_mut().enumerate() {
            path.push(index);
            if let Some(leaf) = child.hand_out(path, depths, window.for_reply(best), eager) {
                return Some(leaf);
            }
            path.pop();
            match child.gain() {
                Some(gain) => best = best.max(gain),
                None if index == 0 || !eager && window.beta < Score::MAX => break,
                None => {}
            }
        }
        None
    }

    /// Stores a leaf's score, unless its branch has been cut off meanwhile.
    fn store(&mut self, path: &[usize], score: Score) {
        match (self, path) {
            (Self::Inner(children), [index, rest @ ..]) => children[*index].store(rest, score),
            (leaf @ Self::HandedOut, []) => *leaf = Self::Scored(score),
            _ => {}
        }
    }

    /// Combines the children's scores wherever they decide a node: all are in, or one reaches beta.
    /// Returns the index of the best child if that has now decided this node.
    fn combine(&mut self, window: Window) -> Option<usize> {
        let Self::Inner(children) = self else { return None };
        let (mut best, mut best_index, mut complete) = (-Score::MAX, 0, true);
        for (index, child) in children.iter_mut().enumerate() {
            child.combine(window.for_reply(best));
            complete &= child.gain().is_some();
            if let Some(gain) = child.gain().filter(|&gain| gain > best) {
                (best, best_index) = (gain, index);
            }
            if best >= window.beta {
                complete = true;
                break;
            }
        }
        complete.then(|| {
            *self = Self::Scored(best);
            best_index
        })
    }
}

pub(crate) struct Tree<G: Game> {
    root: Node<G>,
    moves: Vec<G::Move>,
    depths: Depths,
    issued: usize,
    /// The way to each leaf that is out, by its task's number.
    paths: HashMap<usize, Vec<usize>>,
    /// The score and the move, once the search is over.
    pub(crate) best: (Score, Option<G::Move>),
}

impl<G: Playable> Tree<G> {
    pub(crate) fn new(position: &G, depths: Depths) -> Self {
        let (root, moves) = (Node::Unvisited(position.clone()), position.moves(ALL_MOVES));
        Self { root, moves, depths, issued: 0, paths: HashMap::new(), best: (position.evaluate(), None) }
    }
}

impl<G: Playable> Supervisor for Tree<G> {
    type Task = Leaf<G>;

    fn next(&mut self) -> Option<Leaf<G>> {
        let mut path = Vec::new();
        let mut hand_out = |eager| self.root.hand_out(&mut path, self.depths, Window::FULL, eager);
        let leaf = hand_out(false).or_else(|| hand_out(true))?;
        self.paths.insert(self.issued, path);
        self.issued += 1;
        Some(leaf)
    }

    fn collect(&mut self, number: usize, score: Score) -> Result<ControlFlow<()>, Error> {
        let path = self.paths.remove(&number).expect("each task is collected once");
        self.root.store(&path, score);
        if let (Some(index), Node::Scored(score)) = (self.root.combine(Window::FULL), &self.root) {
            self.best = (*score, Some(self.moves[index]));
            return Ok(ControlFlow::Break(()));
        }
        Ok(ControlFlow::Continue(()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::position::Position;
    use crate::tic_tac_toe::TicTacToe;

    /// Keeps up to `workers` leaves out, and finishes them in an order that `seed` shuffles.
    fn supervise<G: Playable>(
        position: &G,
        depths: Depths,
        workers: usize,
        mut seed: u64,
    ) -> (Score, Option<G::Move>) {
        let mut tree = Tree::new(position, depths);
        let mut out = Vec::new();
        loop {
            while let Some(leaf) = (out.len() < workers).then(|| tree.next()).flatten() {
                out.push((tree.issued - 1, leaf));
            }
            seed = rand_philox::splitmix64(seed);
            let (number, leaf) = out.swap_remove(seed as usize % out.len());
            if tree.collect(number, leaf.run()).unwrap().is_break() {
                return tree.best;
            }
        }
    }

    fn agrees_with_minimax<G: Playable<Move: PartialEq + std::fmt::Debug>>(position: &G, depth: u8) {
        let expected =
            Search { width: ALL_MOVES, prune: false, nodes: 0 }.best(position, 0, depth, Window::FULL);
        assert_eq!(search_alone(position, 0, depth, Window::FULL), expected);
        for outer in 1..=depth {
            for (seed, workers) in (0..).zip([1, 2, 3, 5, 40]) {
                let depths = Depths { outer, inner: depth - outer };
                assert_eq!(
                    supervise(position, depths, workers, seed),
                    expected,
                    "{outer} outer, {workers} out"
                );
            }
        }
    }

    #[test]
    fn chess_scores_arriving_in_any_order_give_the_score_and_move_of_minimax() {
        let mut position = Position::default();
        for ply in 0..40 {
            agrees_with_minimax(&position, if ply % 13 == 0 { 4 } else { 3 });
            let moves = position.moves(ALL_MOVES);
            position = position.after(moves[rand_philox::splitmix64(ply) as usize % moves.len()]);
        }
    }

    #[test]
    fn the_many_ties_of_tic_tac_toe_go_to_the_earliest_move() {
        let empty = TicTacToe::default();
        for opening in empty.moves(ALL_MOVES).into_iter().map(|square| empty.after(square)) {
            opening
                .moves(ALL_MOVES)
                .into_iter()
                .for_each(|square| agrees_with_minimax(&opening.after(square), 7));
        }
    }
}
