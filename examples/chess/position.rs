//! Chess as a game to search. Repetition and the fifty-move rule are left out.

use std::cmp::Reverse;
use std::str::FromStr;

use cozy_chess::{BitBoard, Board, Color, Move, Piece, Square};
use serde::{Deserialize, Serialize};

use crate::search::{Game, Score, WIN};
use crate::tree::Playable;

const FOR_EACH_SQUARE_REACHED: Score = 4;

/// It is sent to workers as a FEN string.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct Position(Board);

/// In hundredths of a pawn.
fn worth(piece: Piece) -> Score {
    match piece {
        Piece::Pawn => 100,
        Piece::Knight | Piece::Bishop => 300,
        Piece::Rook => 500,
        Piece::Queen => 900,
        Piece::King => 0,
    }
}

impl Position {
    fn reach(&self, piece: Piece, square: Square) -> BitBoard {
        let diagonal = || cozy_chess::get_bishop_moves(square, self.0.occupied());
        let straight = || cozy_chess::get_rook_moves(square, self.0.occupied());
        match piece {
            Piece::Knight => cozy_chess::get_knight_moves(square),
            Piece::Bishop => diagonal(),
            Piece::Rook => straight(),
            Piece::Queen => diagonal() | straight(),
            Piece::Pawn | Piece::King => BitBoard::EMPTY,
        }
    }

    fn material_and_mobility(&self, side: Color) -> Score {
        let mut score = worth(Piece::Pawn) * self.0.colored_pieces(side, Piece::Pawn).len() as Score;
        for piece in [Piece::Knight, Piece::Bishop, Piece::Rook, Piece::Queen] {
            for square in self.0.colored_pieces(side, piece) {
                let squares = self.reach(piece, square) - self.0.colors(side);
                score += worth(piece) + FOR_EACH_SQUARE_REACHED * squares.len() as Score;
            }
        }
        score
    }

    /// Ranks the biggest gain by the smallest piece first, and then the biggest gain in mobility.
    fn promise(&self, piece: Piece, candidate: Move) -> Score {
        let captures = self.0.colors(!self.0.side_to_move()).has(candidate.to);
        let victim = captures.then(|| self.0.piece_on(candidate.to)).flatten();
        match victim.map_or(0, worth) + candidate.promotion.map_or(0, worth) {
            0 => {
                self.reach(piece, candidate.to).len() as Score
                    - self.reach(piece, candidate.from).len() as Score
            }
            gain => 10 * gain - worth(piece),
        }
    }

    /// The number of ways to play `depth` plies.
    pub(crate) fn perft(&self, depth: u8) -> u64 {
        if depth == 0 {
            return 1;
        }
        let mut paths = 0;
        self.0.generate_moves(|moves| {
            paths += match depth {
                1 => moves.len() as u64,
                _ => moves.into_iter().map(|chosen| self.after(chosen).perft(depth - 1)).sum(),
            };
            false
        });
        paths
    }
}

impl Game for Position {
    type Move = Move;

    fn moves(&self, width: usize) -> Vec<Move> {
        let mut ranked = Vec::with_capacity(64);
        self.0.generate_moves(|moves| {
            ranked
                .extend(moves.into_iter().map(|candidate| (self.promise(moves.piece, candidate), candidate)));
            false
        });
        ranked.sort_by_key(|&(promise, _)| Reverse(promise));
        ranked.into_iter().take(width).map(|(_, candidate)| candidate).collect()
    }

    fn after(&self, chosen: Move) -> Self {
        let mut board = self.0.clone();
        board.play_unchecked(chosen);
        Self(board)
    }

    fn evaluate(&self) -> Score {
        let side = self.0.side_to_move();
        let can_move = self.0.generate_moves(|_| true);
        match (can_move, self.0.checkers().is_empty()) {
            (true, _) => self.material_and_mobility(side) - self.material_and_mobility(!side),
            (false, true) => 0,
            (false, false) => -WIN,
        }
    }
}

impl Playable for Position {
    const NAME: &str = "chess";

    fn spell(&self, chosen: Move) -> String {
        cozy_chess::util::display_uci_move(&self.0, chosen).to_string()
    }
}

impl FromStr for Position {
    type Err = String;

    /// Also takes the FENs of puzzle books, which leave out the two move counters.
    fn from_str(fen: &str) -> Result<Self, String> {
        let refusal = |cause: &str| format!("{cause}\n  help: a FEN looks like \"{}\"", Board::default());
        let fields: Vec<&str> = fen.split_whitespace().collect();
        if !(4..=6).contains(&fields.len())
            || fields[4..].iter().any(|counter| counter.parse::<u32>().is_err())
        {
            return Err(refusal(
                "a FEN has a board, a side, castling rights, an en passant square and two counters",
            ));
        }
        if fields[0].split('/').count() != 8 {
            return Err(refusal("the board must have eight ranks"));
        }
        let board = Board::from_str(&(fields[..4].join(" ") + " 0 1")).map_err(|error| match error {
            cozy_chess::FenParseError::InvalidBoard => refusal(
                "the board is impossible: it needs eight squares a rank, one king a side, \
                 no pawn on an end rank, and no check on the side that has just moved",
            ),
            other => refusal(&other.to_string()),
        })?;
        if cozy_chess::get_king_moves(board.king(Color::White)).has(board.king(Color::Black)) {
            return Err(refusal("the kings stand next to each other"));
        }
        Ok(Self(board))
    }
}

impl TryFrom<String> for Position {
    type Error = String;

    fn try_from(fen: String) -> Result<Self, String> {
        fen.parse()
    }
}

impl From<Position> for String {
    fn from(position: Position) -> String {
        // This spelling of the castling rights also covers Chess960.
        format!("{:#}", position.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn score(fen: &str) -> Score {
        fen.parse::<Position>().unwrap().evaluate()
    }

    #[test]
    fn evaluation_counts_material_and_mobility_for_the_side_to_move() {
        assert_eq!(Position::default().evaluate(), 0);
        // A knight in the corner reaches two squares.
        assert_eq!(score("4k3/8/8/8/8/8/8/N3K3 w - -"), 308);
        assert_eq!(score("4k3/8/8/8/8/8/8/N3K3 b - -"), -308);
    }

    #[test]
    fn mate_is_a_loss_and_stalemate_a_draw() {
        assert_eq!(score("7k/6Q1/6K1/8/8/8/8/8 b - -"), -WIN);
        assert_eq!(score("7k/5Q2/6K1/8/8/8/8/8 b - -"), 0);
    }
}
