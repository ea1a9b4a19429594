//! Cutting an expression into numbers, words and signs.

use bs_diagnostic::{Diagnostic, Result};

use crate::words::quoted;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Token<'a> {
    Number(f64),
    Word(&'a str),
    Sign(&'static str),
}

/// Longer signs come before those that begin them.
const SIGNS: &[&str] = &["<=", ">=", "==", "!=", "<", ">", "+", "-", "*", "/", "^", "%", "(", ")", ","];

/// What other languages and word processors make of our signs.
const SPELLINGS: &[(&str, &str)] =
    &[("**", "^"), ("−", "-"), ("×", "*"), ("·", "*"), ("≤", "<="), ("≥", ">=")];

pub(crate) fn is_word(text: &str) -> bool {
    text.starts_with(starts_word) && text.chars().all(continues_word)
}

fn starts_word(character: char) -> bool {
    character.is_alphabetic() || character == '_'
}

fn continues_word(character: char) -> bool {
    starts_word(character) || character.is_ascii_digit()
}

pub(crate) fn tokens(text: &str) -> Result<Vec<Token<'_>>> {
    let (mut tokens, mut rest) = (Vec::with_capacity(text.len().min(32)), text.trim_start());
    while !rest.is_empty() {
        let (token, length) = first_token(rest)?;
        tokens.push(token);
        rest = rest[length..].trim_start();
    }
    Ok(tokens)
}

fn first_token(text: &str) -> Result<(Token<'_>, usize)> {
    if text.starts_with(starts_word) {
        let length = text.find(|character| !continues_word(character)).unwrap_or(text.len());
        return Ok((Token::Word(&text[..length]), length));
    }
    // A column's name is one word, with its square brackets.
    if text.starts_with('[') {
        let unclosed = || Diagnostic::new("a square bracket is never closed", "add the missing ]");
        let length = text.find(']').ok_or_else(unclosed)? + 1;
        return Ok((Token::Word(&text[..length]), length));
    }
    if text.starts_with(|character: char| character.is_ascii_digit() || character == '.') {
        return first_number(text);
    }
    let mut spellings = SPELLINGS.iter().copied().chain(SIGNS.iter().map(|&sign| (sign, sign)));
    let begins =
        |spelling: &str| spelling.bytes().next() == text.bytes().next() && text.starts_with(spelling);
    if let Some((spelling, sign)) = spellings.find(|(spelling, _)| begins(spelling)) {
        return Ok((Token::Sign(sign), spelling.len()));
    }
    let stray: String = text.chars().take(1).collect();
    let cure = match stray.as_str() {
        "=" => "compare with ==",
        "&" | "|" => "comparisons give 1 or 0: multiply them for \"and\", and use max for \"or\"",
        "{" | "}" => "write a parameter by its bare name; braces are for names of files and bodies",
        _ => "use numbers, names, brackets, comparisons and + - * / ^ %",
    };
    Err(Diagnostic::new(format!("{} has no meaning in an expression", quoted(&stray)), cure))
}

fn first_number(text: &str) -> Result<(Token<'_>, usize)> {
    let digits = |text: &str| text.bytes().take_while(|byte| byte.is_ascii_digit() || *byte == b'.').count();
    let mut length = digits(text);
    if let Some(signed) = text[length..].strip_prefix(['e', 'E']) {
        let exponent = signed.strip_prefix(['+', '-']).unwrap_or(signed);
        if digits(exponent) > 0 {
            length = text.len() - exponent.len() + digits(exponent);
        }
    }
    match text[..length].parse::<f64>() {
        Ok(value) if value.is_finite() => Ok((Token::Number(value), length)),
        _ => Err(Diagnostic::new(
            format!("{} is not a number", quoted(&text[..length])),
            "write numbers like 1500, 0.25 or 2.1e11, below 1e308",
        )),
    }
}
