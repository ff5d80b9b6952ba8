//! Secrets that stand at some distance from their name: in markup, in code or in a sentence.

use super::languages::{BEFORE_A_NAME, COPULAS, LEADS, PARTICLES};
use super::link::{self, Link};
use super::vocabulary::{ABOUT, SecretKind, VALUE_NAMES};
use super::{REACH, Span, count_while, is_word, line, name, next_word, skip_spaces, value};
use crate::text::{head, tail};

/// How many words of a sentence may stand between a name and its value.
const MAX_WORDS: usize = 9;
/// How many words after a name the field with its value may come.
const MAX_FIELD_WORDS: usize = 5;

/// The value of the name at `word`, which has none right after it.
pub fn find(text: &str, word: &Span, kind: SecretKind) -> Option<Span> {
    let end = word.end;
    element(text, word, kind)
        .or_else(|| declared(text, end, kind))
        .or_else(|| argument(text, end, kind))
        .or_else(|| paired(text, word, kind))
        .or_else(|| below(text, end, kind))
        .or_else(|| in_sentence(text, end, kind))
        .or_else(|| after_particle(text, end, kind))
        .or_else(|| in_front(text, word, kind))
}

/// `<password>x</password>`, or `<entry key="password">x</entry>`.
fn element(text: &str, word: &Span, kind: SecretKind) -> Option<Span> {
    let before = tail(&text[..word.start], REACH);
    before.rfind(['<', '>', '\n']).filter(|&at| before[at..].starts_with('<'))?;
    content(text, word.end + line(text, word.end).find('>')? + 1, kind)
}

/// The text of the element whose opening tag ends at `at`.
fn content(text: &str, at: usize, kind: SecretKind) -> Option<Span> {
    let rest = head(&text[at..], 4 * REACH);
    let inner = rest.trim_start().trim_start_matches("<![CDATA[");
    let length = inner.find("]]>").or_else(|| inner.find("</"))?;
    let start = at + rest.len() - inner.len();
    let span = start..start + inner[..length].trim_end().len();
    let value = &text[span.clone()];
    let is_label = name::kind(value).is_some() && !value.contains(char::is_numeric);
    (!value.contains(char::is_whitespace) && !is_label)
        .then(|| value::judged(text, span, kind, Link::Assigned))?
}

/// `KEY: &str = "x"`, `var key string = "x"` and `KEY = Some("x")`.
fn declared(text: &str, end: usize, kind: SecretKind) -> Option<Span> {
    let (typed, rest) = line(text, end).split_once('=')?;
    // `password.primary=x`
    if let Some(suffix) = typed.strip_prefix('.').filter(|suffix| suffix.bytes().all(is_word)) {
        // Not `password.file=x`.
        name::kind(&format!("password_{suffix}"))?;
        return value::secret(text, end + typed.len() + 1, kind, Link::Loose);
    }
    let is_type = typed.split_whitespace().count() <= 4 && !typed.contains([',', ';', '"', '.']);
    if !is_type || rest.starts_with(['=', '>']) || typed.matches('(').count() > 1 {
        return None;
    }
    let at = skip_spaces(text, end + typed.len() + 1);
    if text[at..].starts_with(['"', '\'']) {
        return value::secret(text, at, kind, Link::Assigned)
            .filter(|_| !typed.ends_with(char::is_alphanumeric));
    }
    // A string that is given to a function is as often the name of something.
    let wrapper = count_while(rest.trim_start().as_bytes(), |byte| {
        is_word(byte) || b":.([]@ ".contains(&byte)
    });
    text[at + wrapper..]
        .starts_with(['"', '\''])
        .then(|| value::likely(text, at + wrapper, kind))?
}

/// `setenv("KEY", "x")`, `setPassword("x")` and `env.KEY || "x"`.
fn argument(text: &str, end: usize, kind: SecretKind) -> Option<Span> {
    let gap = count_while(line(text, end).as_bytes(), |byte| b"\"'])".contains(&byte));
    let rest = text[end + gap..].trim_start_matches(' ');
    let links = [",", "(", ".fill(", ".type(", "||", "??", "?:", "or "];
    let rest = links.iter().find_map(|link| rest.strip_prefix(link))?.trim_start_matches(' ');
    rest.starts_with(['"', '\'']).then(|| value::likely(text, text.len() - rest.len(), kind))?
}

/// The password after SQL's `IDENTIFIED`, which ends at `at`.
pub fn sql_password(text: &str, at: usize) -> Option<Span> {
    // Oracle takes a password without quotes.
    if let Some(rest) = text[at..].strip_prefix(" BY ")
        && !rest.starts_with(['"', '\'', '\\'])
        && let Some(span) = value::likely(text, at + " BY ".len(), SecretKind::Password)
    {
        return Some(span);
    }
    let quote = line(text, at).find(['"', '\''])?;
    let words = text[at..at + quote].trim_end().to_ascii_lowercase();
    words.ends_with(" by").then(|| value::password(text, at + quote))?
}

/// The name is itself a value, and the secret is in the next field: `name: KEY`, `value: x`.
fn paired(text: &str, word: &Span, kind: SecretKind) -> Option<Span> {
    let near = &text[..word.end + head(&text[word.end..], REACH).len()];
    let mut at = word.end;
    for _ in 0..MAX_FIELD_WORDS {
        let field = next_word(near, at, is_word)?;
        at = field.end;
        let label = text[field.clone()].to_ascii_lowercase();
        if ["name", "key"].contains(&&*label) && !text[..field.start].ends_with('/') {
            return None;
        }
        if !VALUE_NAMES.iter().any(|known| label.ends_with(known)) {
            continue;
        }
        if text[at..].starts_with('>') && !text[..field.start].ends_with('/') {
            return content(text, at + 1, kind);
        }
        if let Some((at, link)) = link::after(text, &field) {
            return value::secret(text, at, kind, link);
        }
    }
    None
}

/// A heading, a label or a prompt, with the value alone on the next line or in a block of code.
fn below(text: &str, end: usize, kind: SecretKind) -> Option<Span> {
    let mut lines = head(&text[end..], 3 * REACH).split_inclusive('\n');
    let first = lines.next()?;
    let label = first.trim_matches(|c: char| c.is_whitespace() || "*`\"'|>-\\".contains(c));
    if !label.is_empty() && !label.ends_with([':', '：', '=']) {
        return None;
    }
    let mut at = end + first.len();
    for line in lines {
        let value = line.trim().trim_start_matches(['>', '-', ':', ' ']);
        if !value.is_empty() && !value.starts_with("```") {
            let start = at + line.trim_end().len() - value.len();
            let is_alone = !value.contains([' ', '=', ':']) || value.ends_with('=');
            return value::likely(text, start, kind).filter(|_| is_alone);
        }
        at += line.len();
    }
    None
}

/// "the password for the staging database is x", `PASSWORD 'x'`, or the next cell of a row.
fn in_sentence(text: &str, end: usize, kind: SecretKind) -> Option<Span> {
    let rest = line(text, end);
    // The name is only the start of something longer: `password.len()`, `Token::new`.
    let is_glued = rest.starts_with(|c: char| !c.is_whitespace() && !"*`\"':,;?|)_".contains(c));
    if (is_glued && !rest.starts_with("</")) || rest.starts_with("::") {
        return None;
    }
    // `is_linked` says whether the words so far announce that a value comes next.
    let (mut at, mut is_linked) = (end, true);
    for (n, piece) in rest.split_inclusive([' ', '\t']).enumerate() {
        let (start, word) = (at, piece.trim());
        at += piece.len();
        let bare = word.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
        if n > 0 && !bare.is_empty() {
            let unwrapped = word.trim_start_matches(['(', '|']).trim_start_matches("<code>");
            let start = start + word.len() - unwrapped.len();
            let (span, is_quoted) = value::read(text, start, Link::Loose);
            let is_sql = n == 1
                && is_quoted
                && text[start..].starts_with('\'')
                && kind == SecretKind::Password;
            if (is_sql && value::judged(text, span.clone(), kind, Link::Assigned).is_some())
                || ((is_linked || is_quoted) && value::looks_secret(&text[span.clone()], kind))
            {
                return Some(span);
            }
            // The sentence ends, turns to "the key's hash", or names the secret again.
            if word.ends_with('.') || ABOUT.contains(&&*bare) || name::kind(&bare) == Some(kind) {
                return None;
            }
        }
        is_linked = match word {
            _ if n == 0 && !word.ends_with(',') => true,
            "" | "«" => is_linked,
            // Spanish for "to". After "token" it is more often English.
            _ if bare == "a" => kind == SecretKind::Password || ends_in_a_link(word),
            _ => ends_in_a_link(word) || COPULAS.iter().chain(LEADS).any(|link| *link == bare),
        };
        if rest[..at - end].split_whitespace().count() > MAX_WORDS {
            return None;
        }
    }
    None
}

fn ends_in_a_link(word: &str) -> bool {
    word.ends_with([':', '：', '=', '|', '│', '>', '-', '/', '→', '—', '–'])
        || word.ends_with(":**")
}

/// A value later in a Chinese, Japanese or Korean sentence: "パスワードの初期値は x です".
fn after_particle(text: &str, end: usize, kind: SecretKind) -> Option<Span> {
    let line = line(text, end);
    let sentence = line.split(['。', '！', '？']).next().filter(|first| !first.is_ascii())?;
    let mut ends =
        sentence.char_indices().filter(|(_, c)| !c.is_ascii()).map(|(at, c)| at + c.len_utf8());
    ends.find_map(|at| {
        let before = sentence[..at].trim_end_matches(['、', '，']);
        let after = sentence[at..].trim_start_matches([':', '=', ' ']);
        let is_linked = PARTICLES.iter().any(|particle| before.ends_with(particle))
            || before.ends_with(['：', '＝', '→'])
            || sentence[at..].starts_with([':', '=']);
        let start = is_linked.then_some(end + sentence.len() - after.len())?;
        value::likely(text, start, kind)
    })
}

/// "x is the password", or "use x as the API key".
fn in_front(text: &str, word: &Span, kind: SecretKind) -> Option<Span> {
    let before = tail(&text[..word.start], REACH);
    let near = before.len() - tail(before, 48).len();
    let starts = before[near..].char_indices().rev().filter(|&(_, c)| c == ' ' || !c.is_ascii());
    let mut starts = starts.map(|(at, _)| near + at);
    let link =
        starts.find(|&at| BEFORE_A_NAME.iter().any(|link| before[at..].starts_with(link)))?;
    // A particle such as 是 is common, so it has to be near.
    if !before[link..].starts_with(' ') && before.len() - link > 24 {
        return None;
    }
    let written = before[..link].trim_end_matches([' ', '—', '」', '”', '“', '»']);
    let start = written.trim_end_matches(|c: char| c.is_ascii_graphic()).len();
    let span = value::likely(text, word.start - before.len() + start, kind)?;
    let is_near = before[link..].split(' ').count() <= 6 && !before[link..].contains('\n');
    let is_hash =
        text[span.clone()].bytes().all(|byte| byte.is_ascii_hexdigit()) && span.len() <= 12;
    (is_near && !is_hash).then_some(span)
}
