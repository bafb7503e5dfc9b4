//! The condition language.

use std::ops::Range;

use super::{Slip, whole};
use crate::deck::{Comparison, Expr, Test};
use crate::load::limits;
use crate::text::is_name_char;

#[derive(Clone, Debug, PartialEq)]
pub enum Operand {
    Name(String),
    Number(i32),
    /// In quotation marks. Only scripted policies have a use for it.
    Text(String),
}

/// `x`, or `a OP b`.
pub struct Term(pub Operand, pub Option<(Comparison, Operand)>);

#[derive(Clone, Debug, PartialEq)]
enum Token {
    Operand(Operand),
    Compare(Comparison),
    And,
    Or,
    Not,
    Open,
    Close,
    End,
}

const SIGNS: [(&str, Token); 13] = [
    ("<=", Token::Compare(Comparison::AtMost)),
    (">=", Token::Compare(Comparison::AtLeast)),
    ("==", Token::Compare(Comparison::Equal)),
    ("!=", Token::Compare(Comparison::Unequal)),
    ("<>", Token::Compare(Comparison::Unequal)),
    ("&&", Token::And),
    ("||", Token::Or),
    ("<", Token::Compare(Comparison::Less)),
    (">", Token::Compare(Comparison::Greater)),
    ("=", Token::Compare(Comparison::Equal)),
    ("!", Token::Not),
    ("(", Token::Open),
    (")", Token::Close),
];

/// The token that `rest` starts with, and its length.
fn token(rest: &str) -> Result<(Token, usize), (&'static str, usize)> {
    if let Some((sign, token)) = SIGNS.iter().find(|(sign, _)| rest.starts_with(sign)) {
        return Ok((token.clone(), sign.len()));
    }
    let first = rest.chars().next().expect("the caller stops at the end");
    if first == '"' || first == '\'' {
        let length = rest[1..].find(first).ok_or(("This quotation mark is not closed.", 1))?;
        return Ok((Token::Operand(Operand::Text(rest[1..=length].to_lowercase())), length + 2));
    }
    let sign = usize::from(first == '-' || first == '+');
    let length = sign + rest[sign..].find(|sign| !is_name_char(sign) && sign != '.').unwrap_or(rest.len() - sign);
    let word = rest[..length].to_lowercase();
    let is_numeric = length > sign && word[sign..].bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    let token = match word.as_str() {
        "and" => Token::And,
        "or" => Token::Or,
        "not" => Token::Not,
        "true" | "false" => Token::Operand(Operand::Number(i32::from(word == "true"))),
        _ if is_numeric => Token::Operand(Operand::Number(
            whole(&word).ok_or(("This must be a whole number within ±2,000,000,000.", length))?,
        )),
        _ if sign == 1 => {
            return Err(("A name is made of letters, digits and `_`, and a condition can't add or subtract.", 1));
        }
        _ if length > 0 && !word.contains('.') => Token::Operand(Operand::Name(word)),
        _ => {
            return Err((
                "This can't stand in a condition. Join tests with `and` or `or`; names are made of letters, digits and `_`.",
                length.max(first.len_utf8()),
            ));
        }
    };
    Ok((token, length))
}

struct Parser<'a, R> {
    text: &'a str,
    /// The next token is the last.
    tokens: Vec<(Token, Range<usize>)>,
    resolve: R,
}

/// `resolve` gives the names their meaning.
pub fn condition(text: &str, resolve: impl FnMut(Term) -> Result<Test, String>) -> Result<Expr, Slip> {
    let (mut tokens, mut rest) = (Vec::new(), text.trim_start());
    while !rest.is_empty() {
        let start = text.len() - rest.len();
        let (token, length) = token(rest).map_err(|(message, length)| Slip::new(start..start + length, message))?;
        tokens.push((token, start..start + length));
        rest = rest[length..].trim_start();
    }
    let Some(last) = tokens.last().map(|(_, at)| at.clone()) else { return Ok(Expr::TRUE) };
    tokens.push((Token::End, last));
    tokens.reverse();
    let mut parser = Parser { text, tokens, resolve };
    let expr = parser.any(0)?;
    match parser.next() {
        (Token::End, _) => Ok(expr),
        (Token::Close, at) => Err(Slip::new(at, "This bracket closes nothing.")),
        (Token::Compare(_), at) => {
            Err(Slip::new(at, "A comparison has two sides. Write `10 < x < 20` as `x > 10 and x < 20`."))
        }
        (_, at) if text[at.clone()].starts_with(['-', '+']) => {
            Err(Slip::new(at, "A condition can't add or subtract, and a name can't hold `-`."))
        }
        (_, at) => Err(Slip::new(at, "`and` or `or` is missing before this.")),
    }
}

impl<R: FnMut(Term) -> Result<Test, String>> Parser<'_, R> {
    fn peek(&self) -> &Token {
        &self.tokens[self.tokens.len() - 1].0
    }

    /// The end is never used up.
    fn next(&mut self) -> (Token, Range<usize>) {
        self.tokens.pop_if(|(token, _)| *token != Token::End).unwrap_or_else(|| self.tokens[0].clone())
    }

    fn joined(
        &mut self,
        word: &Token,
        join: fn(Vec<Expr>) -> Expr,
        part: impl Fn(&mut Self) -> Result<Expr, Slip>,
    ) -> Result<Expr, Slip> {
        let mut parts = vec![part(self)?];
        while self.peek() == word {
            self.next();
            parts.push(part(self)?);
        }
        Ok(if parts.len() == 1 { parts.remove(0) } else { join(parts) })
    }

    fn any(&mut self, depth: usize) -> Result<Expr, Slip> {
        self.joined(&Token::Or, Expr::Any, |parser| {
            parser.joined(&Token::And, Expr::All, |parser| parser.single(depth))
        })
    }

    fn single(&mut self, depth: usize) -> Result<Expr, Slip> {
        match self.next() {
            (Token::Not | Token::Open, at) if depth == limits::BRACKET_DEPTH => {
                Err(Slip::new(at, format!("Brackets and `not` may nest at most {depth} deep.")))
            }
            (Token::Not, _) => Ok(Expr::Not(Box::new(self.single(depth + 1)?))),
            (Token::Open, at) => {
                let inner = self.any(depth + 1)?;
                match self.next() {
                    (Token::Close, _) => Ok(inner),
                    (Token::End, _) => Err(Slip::new(at, "This bracket is never closed.")),
                    (_, at) => Err(Slip::new(at, "`and`, `or` or `)` is missing before this.")),
                }
            }
            (Token::Operand(left), at) => self.term(left, at),
            (Token::End, at) => Err(Slip::new(at, "The condition stops short after this.")),
            (_, at) => Err(Slip::new(at, "A name or a number is missing before this.")),
        }
    }

    fn term(&mut self, left: Operand, mut at: Range<usize>) -> Result<Expr, Slip> {
        let mut right = None;
        if let Token::Compare(comparison) = *self.peek() {
            let (_, sign) = self.next();
            let (Token::Operand(operand), end) = self.next() else {
                return Err(Slip::new(
                    sign,
                    "A name or a number must follow. The comparisons are <, <=, >, >=, = and !=.",
                ));
            };
            (right, at.end) = (Some((comparison, operand)), end.end);
        }
        let test = (self.resolve)(Term(left, right)).map_err(|message| Slip::new(at.clone(), message))?;
        Ok(Expr::Term(test, self.text[at].into()))
    }
}
