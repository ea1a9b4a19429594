//! From the text of a definition to formulas. Each call of `max`, `min`, `sum` or `mean` becomes one of its own.

use bs_diagnostic::{Diagnostic, Result};
use bs_physics::{Column, Op};

use super::formula::{Argument, Formula, Operand, Reduction};
use crate::expression::{Token, limited_tokens, parse_tokens};
use crate::model::Model;
use crate::scope::{braces, state_in};
use crate::words::quoted;

const MOST_NESTED_CALLS: usize = 32;
const MOST_OPERANDS: usize = 1_000_000;
/// Begins the word that stands for a call, and goes on with the number of its formula. No text can hold such a word.
const CALL: char = '#';

/// What a name or a pattern stands for.
pub(crate) struct Matches {
    pub(crate) measured: Vec<(String, Column)>,
    /// Definitions, by their number.
    pub(crate) defined: Vec<usize>,
}

pub(super) struct Compiler<'a> {
    pub(super) model: &'a Model,
    pub(super) defined_names: &'a [String],
    pub(super) find: &'a mut dyn FnMut(&str) -> Result<Matches>,
    /// Each with the number of the definition that it is a part of. The definitions' own come first.
    pub(super) formulas: Vec<(usize, Formula)>,
    /// What `Operand::Measured` counts in for now, with repeats.
    pub(super) measured: Vec<(String, Column)>,
    pub(super) operands: usize,
}

impl Compiler<'_> {
    pub(super) fn compile(&mut self, owner: usize, text: &str) -> Result<()> {
        let tokens = limited_tokens(text).map_err(|error| without_brackets(text).unwrap_or(error))?;
        let (argument, pattern) = self.argument(owner, &tokens, 0)?;
        if let Some(pattern) = pattern {
            let cause = format!("{pattern} may stand for several columns");
            return Err(Diagnostic::new(
                cause,
                format!("put it inside max, min, sum or mean, as in max(abs({pattern}))"),
            ));
        }
        self.formulas[owner].1.arguments = vec![argument];
        Ok(())
    }

    /// With its first pattern that has a `*`, other than those inside calls.
    fn argument(
        &mut self,
        owner: usize,
        tokens: &[Token],
        depth: usize,
    ) -> Result<(Argument, Option<String>)> {
        let (mut calls, mut rest) = (Vec::new(), tokens);
        while let Some((start, name, reduction)) = first_call(rest) {
            let (arguments, after) = split_arguments(&rest[start + 2..])?;
            let formula = self.call(owner, name, reduction, &arguments, depth)?;
            calls.push((&rest[..start], format!("{CALL}{}", self.formulas.len())));
            self.formulas.push((owner, formula));
            rest = after;
        }
        let before_calls =
            calls.iter().flat_map(|(before, word)| before.iter().copied().chain([Token::Word(word)]));
        let tokens = Vec::from_iter(before_calls.chain(rest.iter().copied()));

        let mut words = Vec::new();
        for token in &tokens {
            if let Token::Word(word) = *token
                && (word == "t" || word.starts_with(['[', CALL]))
                && !words.contains(&word)
            {
                words.push(word);
            }
        }
        let expression = parse_tokens(tokens, &|word| self.lookup(word, &words)).map_err(|error| {
            // The parser quotes the word that stands for a call.
            let mend = |text: String, (_, word): &(_, String)| {
                text.replace(&quoted(word), "a function").replace(&format!("{word}*("), "max(...)*(")
            };
            let (cause, cure) = (calls.iter().fold(error.cause, mend), calls.iter().fold(error.cure, mend));
            Diagnostic { cause, cure, ..error }
        })?;
        if expression.is_random() {
            return Err(Diagnostic::new("a column cannot be random", "draw the number under [parameters]"));
        }
        let variables: Vec<_> =
            words.iter().map(|word| self.operands_of(owner, word)).collect::<Result<_>>()?;
        let mut patterns = words.iter().zip(&variables).filter(|(word, _)| is_pattern(word));
        let first = patterns.next().map(|(word, operands)| (word.to_string(), operands.len()));
        let count = first.as_ref().map_or(1, |(_, count)| *count);
        if let (Some((first, _)), Some((other, theirs))) =
            (&first, patterns.find(|(_, theirs)| theirs.len() != count))
        {
            let cause = format!(
                "{first} matches {count} columns and {other} {}, so they cannot be paired",
                theirs.len()
            );
            return Err(Diagnostic::new(
                cause,
                "use patterns that match equally many, or put each in a call of its own",
            ));
        }
        Ok((Argument { expression, variables, count }, first.map(|(word, _)| word)))
    }

    fn call(
        &mut self,
        owner: usize,
        name: &str,
        reduction: Reduction,
        given: &[&[Token]],
        depth: usize,
    ) -> Result<Formula> {
        if depth == MOST_NESTED_CALLS {
            let cause = format!("calls are nested past the limit of depth {MOST_NESTED_CALLS}");
            return Err(Diagnostic::new(cause, "give parts of it names of their own under [output.define]"));
        }
        if let (Reduction::Sum, [tokens @ [Token::Word("[*.broken]")]]) = (&reduction, given)
            && !self.model.network.springs.breakable().is_empty()
        {
            return Ok(Formula { reduction, arguments: vec![self.broken_count(tokens)?] });
        }
        let mut arguments = Vec::new();
        for tokens in given {
            let (argument, pattern) = self.argument(owner, tokens, depth + 1)?;
            if given.len() == 1 && pattern.is_none() {
                return Err(lone_value(name, tokens));
            }
            arguments.push(argument);
        }
        Ok(Formula { reduction, arguments })
    }

    /// The workers count these themselves, which spares a column for each spring. `tokens` are the pattern.
    fn broken_count(&mut self, tokens: &[Token]) -> Result<Argument> {
        let expression = parse_tokens(tokens.to_vec(), &|_| Ok(Op::Variable(0)))?;
        let variables = vec![vec![Operand::Measured(self.measured.len())]];
        self.measured.push(("sum([*.broken])".into(), Column::BrokenCount));
        Ok(Argument { expression, variables, count: 1 })
    }

    /// `variables` are the words that stand for them, in order.
    fn lookup(&self, word: &str, variables: &[&str]) -> Result<Op> {
        if let Some(place) = variables.iter().position(|variable| *variable == word) {
            let cause = "one expression names more than the limit of 256 columns";
            let too_many = |_| Diagnostic::new(cause, "use a pattern with *, or define it in parts");
            return u8::try_from(place).map(Op::Variable).map_err(too_many);
        }
        if self.defined_names.iter().any(|name| name == word) {
            return Err(needs_brackets(word));
        }
        self.model.scope.constant(word).map(Op::Constant)
    }

    fn operands_of(&mut self, owner: usize, word: &str) -> Result<Vec<Operand>> {
        if let Some(number) = word.strip_prefix(CALL).and_then(|digits| digits.parse().ok()) {
            return Ok(vec![Operand::Formula(number)]);
        }
        let name = word.strip_prefix('[').and_then(|open| open.strip_suffix(']')).unwrap_or(word).trim();
        if name == "t" {
            return Ok(vec![Operand::Time]);
        }
        bs_diagnostic::check_cancelled()?;
        let Matches { measured, mut defined } = (self.find)(name)?;
        // So that `drift` may be the largest of `[drift*]`.
        defined.retain(|&number| number != owner || !is_pattern(word));
        let places = self.measured.len()..self.measured.len() + measured.len();
        self.measured.extend(measured);
        let operands =
            Vec::from_iter(places.map(Operand::Measured).chain(defined.into_iter().map(Operand::Formula)));
        self.operands += operands.len();
        if self.operands > MOST_OPERANDS {
            let cause = format!("the definitions read more than the limit of {MOST_OPERANDS} columns");
            Err(Diagnostic::new(cause, "use narrower patterns"))
        } else if operands.is_empty() {
            Err(Diagnostic::new(format!("{word} names no other column"), "name one, as in [b1.u]"))
        } else {
            Ok(operands)
        }
    }
}

/// A `*` between braces only multiplies.
fn is_pattern(word: &str) -> bool {
    braces(word).any(|(plain, _)| plain.contains('*'))
}

/// Where it starts, and its name.
fn first_call<'a>(tokens: &[Token<'a>]) -> Option<(usize, &'a str, Reduction)> {
    tokens.windows(2).enumerate().find_map(|(start, pair)| match *pair {
        [Token::Word(name), Token::Sign("(")] => Some((start, name, Reduction::named(name)?)),
        _ => None,
    })
}

type Tokens<'a> = &'a [Token<'a>];

/// `tokens` follow an opening bracket. Returns the arguments, and what follows the closing one.
fn split_arguments(tokens: Tokens<'_>) -> Result<(Vec<Tokens<'_>>, Tokens<'_>)> {
    let (mut arguments, mut start, mut depth) = (Vec::new(), 0, 0);
    for (place, token) in tokens.iter().enumerate() {
        match (token, depth) {
            (Token::Sign(sign @ ("," | ")")), 0) => {
                arguments.push(&tokens[start..place]);
                start = place + 1;
                if *sign == ")" {
                    return Ok((arguments, &tokens[start..]));
                }
            }
            (Token::Sign("("), _) => depth += 1,
            (Token::Sign(")"), _) => depth -= 1,
            _ => {}
        }
    }
    Err(Diagnostic::new("a bracket is never closed", "add the missing )"))
}

fn lone_value(name: &str, tokens: &[Token]) -> Diagnostic {
    let cure = if tokens.iter().any(|token| matches!(token, Token::Word(word) if is_pattern(word))) {
        "the call inside it has already taken in the whole pattern; to limit each column, use clamp(x, low, high)"
    } else {
        "it works across the columns of one row, so give it several, or a pattern with *; --summary has the figures over time"
    };
    Diagnostic::new(format!("{name} is given a single value"), cure)
}

fn needs_brackets(column: &str) -> Diagnostic {
    Diagnostic::new(
        format!("the column {} needs square brackets", quoted(column)),
        format!("write [{column}]"),
    )
}

/// For a text that the lexer refuses, as it does the dot of a column outside square brackets.
fn without_brackets(text: &str) -> Option<Diagnostic> {
    text.split(']').filter_map(|piece| piece.split('[').next()).find_map(state_in).map(needs_brackets)
}
