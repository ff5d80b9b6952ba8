//! Parses a condition, within limits that keep every later walk of its tree shallow.

use cel::IdedExpr;
use cel::parser::PrattParser;
use cel::parser::pratt_parser::{Lexer, TokenKind};
use turnproof_base::text;

use super::Mistake;

const MAX_BYTES: usize = 4000;
const MAX_TOKENS: usize = 500;
const MAX_BRACKETS: usize = 10;
/// Each of these may put the tree one level deeper without a bracket.
const MAX_OPERATORS: usize = 150;

pub fn parse(source: &str) -> Result<IdedExpr, Mistake> {
    measure(source)?;
    PrattParser::new().parse(source).map_err(|errors| {
        let first = errors.errors.first().map_or("", |error| error.msg.as_str());
        let cause = match first.trim_start_matches("Syntax error: ") {
            cause if cause.contains("<EOF>' expecting expression") => "it ends too soon",
            cause => cause,
        };
        Mistake::new(format!("not valid CEL: {}", text::one_line(cause, 120)))
    })
}

fn measure(source: &str) -> Result<(), Mistake> {
    let too =
        |what| Err(Mistake::new(format!("the condition is too {what}. Split the rule in two")));
    if source.len() > MAX_BYTES {
        return too("long");
    }
    let mut lexer = Lexer::new(source);
    let (mut tokens, mut operators, mut brackets) = (0, 0, 0_usize);
    loop {
        let token = lexer.lex();
        let rest = source.get(token.start..).unwrap_or_default();
        match token.kind {
            TokenKind::TokEnd => return Ok(()),
            TokenKind::TokWhitespace | TokenKind::TokComment => continue,
            TokenKind::TokError | TokenKind::TokEqual => return Err(stray(rest)),
            TokenKind::TokLeftParen | TokenKind::TokLeftBracket | TokenKind::TokLeftBrace => {
                brackets += 1;
            }
            TokenKind::TokRightParen | TokenKind::TokRightBracket | TokenKind::TokRightBrace => {
                brackets = brackets.saturating_sub(1);
            }
            TokenKind::TokIdent => {
                let word = source.get(token.start..token.end).unwrap_or_default();
                if let Some((_, operator)) = SPELLED_OUT.iter().find(|(name, _)| *name == word) {
                    return Err(Mistake::at(word, format!("CEL writes `{word}` as `{operator}`")));
                }
            }
            TokenKind::TokString | TokenKind::TokInt | TokenKind::TokComma => {}
            _ => operators += 1,
        }
        tokens += 1;
        if brackets > MAX_BRACKETS {
            return too("deeply nested");
        }
        if tokens > MAX_TOKENS || operators > MAX_OPERATORS {
            return too("long");
        }
    }
}

const SPELLED_OUT: [(&str, &str); 5] =
    [("and", "&&"), ("or", "||"), ("not", "!"), ("True", "true"), ("False", "false")];

fn stray(rest: &str) -> Mistake {
    let cause = match rest.chars().next() {
        Some('=') => "compare with `==`",
        Some('&' | '|') => "join conditions with `&&` or `||`",
        Some('"' | '\'') => "this text has no closing quote",
        Some('“' | '”' | '‘' | '’') => "use straight quotes",
        _ => "this is not valid CEL",
    };
    let word = text::head(rest.lines().next().unwrap_or_default(), 20);
    Mistake::at(word, format!("at `{word}`: {cause}"))
}
