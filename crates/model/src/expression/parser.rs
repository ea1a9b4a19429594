//! From tokens to postfix terms, by precedence climbing. Constants are folded on the way.

use bs_diagnostic::{Diagnostic, Result};
use bs_physics::{Binary, Op, Unary};

use super::compiled::{Expression, Term, push_folded};
use super::functions::{FUNCTIONS, Function};
use super::lexer::{Token, tokens};
use crate::words::{listed, number, quoted, suggest};

const MOST_BYTES: usize = 4096;
const MOST_DEPTH: usize = 64;

const COMPARISON: u8 = 1;
const SUM: u8 = 2;
const PRODUCT: u8 = 3;
const POWER: u8 = 4;

/// `lookup` gives the constant or the variable that a name stands for.
pub(crate) fn parse(text: &str, lookup: &dyn Fn(&str) -> Result<Op>) -> Result<Expression> {
    parse_tokens(limited_tokens(text)?, lookup)
}

pub(crate) fn limited_tokens(text: &str) -> Result<Vec<Token<'_>>> {
    if text.len() > MOST_BYTES {
        let cause = format!("an expression of {} bytes is past the limit of {MOST_BYTES}", text.len());
        return Err(Diagnostic::new(cause, "move parts of it into [parameters]"));
    }
    tokens(text)
}

pub(crate) fn parse_tokens(tokens: Vec<Token>, lookup: &dyn Fn(&str) -> Result<Op>) -> Result<Expression> {
    let terms = Vec::with_capacity(tokens.len());
    let mut parser = Parser { tokens: tokens.into_iter().peekable(), lookup, terms, depth: 0 };
    parser.expression(COMPARISON)?;
    match parser.tokens.next() {
        None => Ok(Expression { terms: parser.terms }),
        stray => Err(unexpected(stray)),
    }
}

struct Parser<'a> {
    tokens: std::iter::Peekable<std::vec::IntoIter<Token<'a>>>,
    lookup: &'a dyn Fn(&str) -> Result<Op>,
    terms: Vec<Term>,
    depth: usize,
}

impl Parser<'_> {
    fn take(&mut self, sign: &'static str) -> bool {
        self.tokens.next_if_eq(&Token::Sign(sign)).is_some()
    }

    fn emit(&mut self, op: Op) {
        push_folded(&mut self.terms, op);
    }

    /// Reads on while the operators bind at least as tightly as `loosest`.
    fn expression(&mut self, loosest: u8) -> Result<()> {
        self.operand()?;
        let mut compared = false;
        while let Some((binary, level)) =
            self.tokens.peek().and_then(operator).filter(|found| found.1 >= loosest)
        {
            if level == COMPARISON && std::mem::replace(&mut compared, true) {
                return Err(Diagnostic::new(
                    "comparisons cannot be chained",
                    "write a < x < b as (a < x)*(x < b)",
                ));
            }
            self.tokens.next();
            if level == POWER { self.nested(POWER) } else { self.expression(level + 1) }?;
            self.emit(Op::Binary(binary));
        }
        Ok(())
    }

    fn nested(&mut self, loosest: u8) -> Result<()> {
        if self.depth == MOST_DEPTH {
            let cause = format!("the expression is nested past the limit of depth {MOST_DEPTH}");
            return Err(Diagnostic::new(cause, "move parts of it into [parameters]"));
        }
        self.depth += 1;
        self.expression(loosest)?;
        self.depth -= 1;
        Ok(())
    }

    fn operand(&mut self) -> Result<()> {
        match self.tokens.next() {
            Some(Token::Number(value)) => self.emit(Op::Constant(value)),
            Some(Token::Word(name)) if self.take("(") => self.call(name)?,
            Some(Token::Word(name)) => self.emit((self.lookup)(name)?),
            Some(Token::Sign("+")) => self.nested(POWER)?,
            Some(Token::Sign("-")) => {
                self.nested(POWER)?;
                self.emit(Op::Unary(Unary::Negate));
            }
            Some(Token::Sign("(")) => {
                self.nested(COMPARISON)?;
                self.close()?;
            }
            other => {
                let place = other.map_or("at the end".into(), |token| format!("before {}", shown(token)));
                return Err(Diagnostic::new(
                    format!("a value is missing {place}"),
                    "add a number or a name there",
                ));
            }
        }
        Ok(())
    }

    fn close(&mut self) -> Result<()> {
        if self.take(")") { Ok(()) } else { Err(unexpected(self.tokens.next())) }
    }

    fn call(&mut self, name: &str) -> Result<()> {
        let function = self.function(name)?;
        let mut given = 0;
        if !self.take(")") {
            while given == 0 || self.take(",") {
                self.nested(COMPARISON)?;
                function.joins(given).into_iter().for_each(|binary| self.emit(Op::Binary(binary)));
                given += 1;
            }
            self.close()?;
        }
        let (fewest, most, example) = function.arguments();
        if !(fewest..=most).contains(&given) {
            let cause = format!("{name} is given the wrong number of arguments: {given}");
            return Err(Diagnostic::new(cause, format!("write {name}{example}")));
        }
        match function {
            Function::One(unary) => self.emit(Op::Unary(unary)),
            Function::Random(distribution) => self.terms.push(Term::Random(distribution)),
            Function::Two(_) | Function::Many(_) | Function::Clamp => {}
        }
        Ok(())
    }

    fn function(&self, name: &str) -> Result<Function> {
        let found = FUNCTIONS.iter().find(|(known, _)| *known == name);
        found.map(|(_, function)| *function).ok_or_else(|| {
            let names = || FUNCTIONS.iter().map(|(name, _)| name);
            let cure = match name {
                _ if (self.lookup)(name).is_ok() => format!("to multiply, write {name}*(...)"),
                "if" | "step" | "heaviside" => {
                    "a comparison gives 1 or 0, as in (t < 2)*a + (t >= 2)*b".into()
                }
                _ => suggest(name, names(), || format!("the functions are {}", listed(names()))),
            };
            Diagnostic::new(format!("unknown function {}", quoted(name)), cure)
        })
    }
}

fn operator(token: &Token) -> Option<(Binary, u8)> {
    let Token::Sign(sign) = token else { return None };
    Some(match *sign {
        "<" => (Binary::Less, COMPARISON),
        "<=" => (Binary::LessOrEqual, COMPARISON),
        ">" => (Binary::Greater, COMPARISON),
        ">=" => (Binary::GreaterOrEqual, COMPARISON),
        "==" => (Binary::Equal, COMPARISON),
        "!=" => (Binary::NotEqual, COMPARISON),
        "+" => (Binary::Add, SUM),
        "-" => (Binary::Subtract, SUM),
        "*" => (Binary::Multiply, PRODUCT),
        "/" => (Binary::Divide, PRODUCT),
        "%" => (Binary::Remainder, PRODUCT),
        "^" => (Binary::Power, POWER),
        _ => return None,
    })
}

fn shown(token: Token) -> String {
    match token {
        Token::Number(value) => number(value),
        Token::Word(text) => quoted(text),
        Token::Sign(text) => quoted(text),
    }
}

/// For whatever follows a complete value and cannot.
fn unexpected(token: Option<Token>) -> Diagnostic {
    match token {
        None => Diagnostic::new("a bracket is never closed", "add the missing )"),
        Some(Token::Sign(")")) => {
            Diagnostic::new("a bracket is closed that was never opened", "remove it, or add its (")
        }
        Some(Token::Sign(",")) => {
            Diagnostic::new("a comma stands outside a function", "write decimals with a point: 1.5")
        }
        Some(token) => Diagnostic::new(
            format!("an operator is missing before {}", shown(token)),
            "write products with *, as in 2*pi, and leave out units",
        ),
    }
}
