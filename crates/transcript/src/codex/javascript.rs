//! Finds the tool calls in a code-mode script, as far as its literals tell.

use super::vocabulary::TOOLS;
use crate::patch::PATCH_START;
use crate::tools::{ToolKind, kind_of};

/// Past either limit, a script counts as one that does more than can be told.
const MAX_CALLS: usize = 64;
const MAX_SOURCE_BYTES: usize = 512 << 10;

/// A call in a script's source. Whether it was reached is another matter.
#[derive(Debug, PartialEq)]
pub enum ScriptCall {
    Command {
        line: String,
        cwd: Option<String>,
    },
    Patch(String),
    Poll {
        job: String,
    },
    /// A command or a patch that the script computes.
    Computed,
    /// Any other tool that does something.
    Other,
}

#[derive(PartialEq)]
enum JsToken<'a> {
    Word(&'a str),
    /// A string. `None` for a template with substitutions.
    Text(Option<String>),
    Sign(char),
}

pub fn calls(source: &str) -> Vec<ScriptCall> {
    if source.len() > MAX_SOURCE_BYTES {
        return vec![ScriptCall::Other];
    }
    let tokens = tokens(source);
    let mut patches = tokens.iter().filter_map(|token| match token {
        JsToken::Text(Some(text)) if text.trim_start().starts_with(PATCH_START) => {
            Some(text.clone())
        }
        _ => None,
    });
    let mut calls = Vec::new();
    for (at, _) in tokens.iter().enumerate().filter(|(_, token)| **token == JsToken::Word("tools"))
    {
        if calls.len() >= MAX_CALLS {
            calls.push(ScriptCall::Other);
            break;
        }
        let [JsToken::Sign('.'), JsToken::Word(name), rest @ ..] = &tokens[at + 1..] else {
            calls.push(ScriptCall::Other);
            continue;
        };
        let field = |name| field(rest, name);
        calls.push(match kind_of(TOOLS, name) {
            ToolKind::Shell(_) => match field("cmd").or_else(|| field("command")) {
                Some(line) => ScriptCall::Command { line, cwd: field("workdir") },
                None => ScriptCall::Computed,
            },
            ToolKind::Patch => patches.next().map_or(ScriptCall::Computed, ScriptCall::Patch),
            ToolKind::Poll => ScriptCall::Poll { job: field("session_id").unwrap_or_default() },
            ToolKind::Bookkeeping => continue,
            _ => ScriptCall::Other,
        });
    }
    calls
}

/// The literal value of `name` in the object that `arguments` starts with.
fn field(arguments: &[JsToken<'_>], name: &str) -> Option<String> {
    let object = arguments.strip_prefix(&[JsToken::Sign('('), JsToken::Sign('{')])?;
    let end = object.iter().position(|token| *token == JsToken::Sign('}'))?;
    object[..=end].windows(4).find_map(|window| {
        let [key, JsToken::Sign(':'), value, JsToken::Sign(',' | '}')] = window else {
            return None;
        };
        let is_variable = matches!(value, JsToken::Word(word) if word.parse::<u64>().is_err());
        literal(value).filter(|_| literal(key) == Some(name) && !is_variable).map(str::to_owned)
    })
}

fn literal<'a>(token: &'a JsToken<'_>) -> Option<&'a str> {
    match token {
        JsToken::Word(word) => Some(word),
        JsToken::Text(text) => text.as_deref(),
        JsToken::Sign(_) => None,
    }
}

fn tokens(mut source: &str) -> Vec<JsToken<'_>> {
    let in_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '$');
    let mut tokens = Vec::new();
    while let Some(first) = source.chars().next() {
        let rest = &source[first.len_utf8()..];
        let skip_past = |end| rest.split_once(end).map_or("", |(_, rest)| rest);
        source = match first {
            '/' if rest.starts_with('/') => skip_past("\n"),
            '/' if rest.starts_with('*') => skip_past("*/"),
            '"' | '\'' | '`' => {
                // In String.raw`…`, a backslash is no escape.
                let raw = first == '`' && tokens.last() == Some(&JsToken::Word("raw"));
                let (text, rest) = string(rest, first, raw);
                tokens.push(JsToken::Text(text));
                rest
            }
            _ if in_word(first) => {
                let (word, rest) =
                    source.split_at(source.find(|c| !in_word(c)).unwrap_or(source.len()));
                tokens.push(JsToken::Word(word));
                rest
            }
            _ => {
                tokens.extend((!first.is_whitespace()).then_some(JsToken::Sign(first)));
                rest
            }
        };
    }
    tokens
}

/// The string that ends at the next unescaped `quote`, and the source after it.
fn string(source: &str, quote: char, raw: bool) -> (Option<String>, &str) {
    let (mut text, mut known, mut chars) = (String::new(), true, source.chars());
    while let Some(c) = chars.next() {
        match c {
            _ if c == quote => return (known.then_some(text), chars.as_str()),
            // The quote was in a regular expression.
            '\n' if quote != '`' => break,
            '\\' if raw => text.extend([c].into_iter().chain(chars.next())),
            '\\' => match chars.next() {
                Some('n') => text.push('\n'),
                Some('t') => text.push('\t'),
                Some('r') => text.push('\r'),
                Some('u') => {
                    let digits: String = chars.by_ref().take(4).collect();
                    let code = u32::from_str_radix(&digits, 16).ok().and_then(char::from_u32);
                    text.push(code.unwrap_or(char::REPLACEMENT_CHARACTER));
                }
                Some('\n') | None => {}
                Some(escaped) => text.push(escaped),
            },
            _ => {
                known &= !(quote == '`' && c == '$' && chars.as_str().starts_with('{'));
                text.push(c);
            }
        }
    }
    (None, chars.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn literals_are_read_and_the_rest_is_computed() {
        let source = r#"
            // tools.exec_command({cmd: "commented out"})
            const patch = "*** Begin Patch\n";
            await tools.apply_patch(patch);
            await tools.exec_command({workdir: 'api', "cmd": `echo "tools.x}"`});
            await tools.exec_command({cmd: `pytest ${file}`});
            await tools.exec_command({cmd: "pytest " + file});
            await tools.write_stdin({session_id: 7, chars: ""});
            await tools.update_plan({});
            await tools.mcp__ci__run({});
        "#;
        let expected = [
            ScriptCall::Patch("*** Begin Patch\n".into()),
            ScriptCall::Command { line: r#"echo "tools.x}""#.into(), cwd: Some("api".into()) },
            ScriptCall::Computed,
            ScriptCall::Computed,
            ScriptCall::Poll { job: "7".into() },
            ScriptCall::Other,
        ];
        assert_eq!(calls(source), expected);
    }
}
