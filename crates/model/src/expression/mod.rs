//! Arithmetic in quotes: compiled once, then evaluated for all bodies or springs together.

mod compiled;
mod functions;
mod lexer;
mod parser;
mod space;
mod stream;
#[cfg(test)]
mod tests;

pub(crate) use compiled::Expression;
pub(crate) use lexer::{Token, is_word, tokens};
pub(crate) use parser::{limited_tokens, parse, parse_tokens};
pub(crate) use space::{PLACE_WORDS, Space};
pub(crate) use stream::RandomStream;
