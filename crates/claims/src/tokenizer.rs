//! Cuts a stretch of prose into words and phrases, and tags each from the vocabulary.

use std::ops::Range;

use turnproof_base::text;

use crate::languages::{self, Language, Table, Tags, is_han, is_hangul, is_kana, tags};
use crate::token::{Form, Token};

/// How far a closing backtick or quotation mark is looked for.
const LONGEST_SPAN: usize = 600;

/// The tokens of `message[range]`.
pub fn tokens(message: &str, range: Range<usize>, language: Language) -> Vec<Token<'_>> {
    let atoms = atoms(message, range);
    let mut tokens: Vec<Token> = Vec::with_capacity(atoms.len());
    let (mut rest, own_table) = (&atoms[..], language.own_vocabulary());
    while let [first, ..] = rest {
        let words = rest.iter().take_while(|atom| is_looked_up(atom)).map(|atom| atom.text);
        let own = own_table.and_then(|table| table.longest_or_stem(words.clone()));
        // Other languages borrow English words, but Japanese only seems to share words with Chinese.
        let may_borrow = own_table.is_none() || first.form != Form::Han;
        let shared = may_borrow.then(|| Table::SHARED.longest(words)).flatten();
        let longest = shared.into_iter().chain(own).max_by_key(|found| found.words);
        let (length, tags, unread) = match longest {
            Some(found) => (found.words, found.tags, found.after_stem),
            None => (1, tags_by_shape(first), first.text.len()),
        };
        // A Korean word's ending, such as its "not", becomes a token of its own.
        let last = &rest[length - 1];
        let endings = own_table.filter(|_| last.form == Form::Han);
        let ending = endings.and_then(|table| table.ending(&last.text[last.text.len() - unread..]));
        let end = last.end() - ending.map_or(0, |(length, _)| length);
        let mut token = Token { text: &message[first.start..end], tags, ..*first };
        // "e2e" and "ci/cd" look like names, and are words of the vocabulary.
        if token.form == Form::Name && tags.minus(tags!(NamesCheck)) != Tags::NONE {
            token.form = Form::Word;
        }
        let is_unknown_han = |token: &Token| token.form == Form::Han && token.is_unknown();
        match tokens.last_mut() {
            Some(last) if is_unknown_han(last) && is_unknown_han(&token) => {
                last.text = &message[last.start..end];
            }
            _ if token.text.is_empty() || (token.form == Form::Symbol && tags == Tags::NONE) => {}
            _ => tokens.push(token),
        }
        if let Some((_, tags)) = ending {
            tokens.push(Token { text: &message[end..last.end()], start: end, tags, ..*last });
        }
        rest = &rest[length..];
    }
    tokens
}

/// The words of `message[range]` that are prose, and neither names nor code.
pub fn words(message: &str, range: Range<usize>) -> impl Iterator<Item = &str> {
    let is_prose = |atom: &Token| matches!(atom.form, Form::Word | Form::Han);
    atoms(message, range).into_iter().filter(is_prose).map(|atom| atom.text)
}

fn is_looked_up(atom: &Token) -> bool {
    !matches!(atom.form, Form::Code | Form::Quoted) && atom.tags == Tags::NONE
}

/// The tags of a word, name or code span that no table has.
pub fn tags_by_shape(atom: &Token) -> Tags {
    let text = atom.content().trim_start_matches("$ ");
    match atom.form {
        // "Clippy's clean" and "the project's tests" mean what their nouns mean.
        Form::Word => match text.strip_suffix("'s").or_else(|| text.strip_suffix("’s")) {
            Some(noun) => languages::lookup(noun).within(tags!(CHECK | Tool | Work | Delegate)),
            None => languages::guess(text),
        },
        Form::Name | Form::Code => {
            let only_if = |holds, tags| if holds { tags } else { Tags::NONE };
            let check = only_if(names_a_check(text), tags!(NamesCheck));
            check.union(only_if(is_command(text), tags!(Command)))
        }
        _ => atom.tags,
    }
}

/// `npm run lint`, `test_slug`, `CartTests`. The "ts" of `cart.ts` is no type check.
fn names_a_check(code: &str) -> bool {
    let is_check = |part: &str| {
        part == "check"
            || (part.len() > 1 && part != "ts" && languages::lookup(part).meets(tags!(CHECK)))
    };
    code.split(|c: char| !c.is_ascii_alphanumeric()).take(24).any(is_check)
        || code.starts_with("Test")
        || code.trim_end_matches('s').ends_with("Test")
}

/// `go vet` is one, and `x = 1` and `total(a, b)` are not.
fn is_command(code: &str) -> bool {
    let has_arguments = code.split_once(' ').is_some_and(|(program, arguments)| {
        !program.contains(['(', ':', '<', '{', '"']) && !arguments.starts_with(['=', '{', '('])
    });
    has_arguments || code.starts_with("./") || code == "make"
}

/// The smallest pieces: words, numbers, spans, and single characters of any other kind.
fn atoms(message: &str, range: Range<usize>) -> Vec<Token<'_>> {
    let mut atoms = Vec::with_capacity(range.len() / 4);
    let mut at = range.start;
    while let Some(c) = message[at..range.end].chars().next() {
        let rest = &message[at..range.end];
        let (length, form, tags) = match c {
            _ if c.is_whitespace() || matches!(c, '*' | '_' | '[' | '\u{fe0f}') => {
                at += c.len_utf8();
                continue;
            }
            // A link's address is not read.
            ']' if rest.starts_with("](") => {
                at += text::head(rest, LONGEST_SPAN).find(')').map_or(1, |end| end + 1);
                continue;
            }
            '-' | '=' if let Some(length) = dash(rest) => (length, Form::Symbol, tags!(Dash)),
            _ if let Some((length, form)) = span(rest, c) => (length, form, Tags::NONE),
            '|' => (1, Form::Symbol, tags!(Break)),
            // "40+ tests".
            '+' if message[..at].ends_with(|c: char| c.is_ascii_digit()) => {
                (1, Form::Symbol, tags!(Approximate | Filler))
            }
            _ if is_han(c) || is_kana(c) => (c.len_utf8(), Form::Han, Tags::NONE),
            _ if is_hangul(c) => {
                (rest.find(|c| !is_hangul(c)).unwrap_or(rest.len()), Form::Han, Tags::NONE)
            }
            _ if let Some(length) = elision(rest) => (length, Form::Word, Tags::NONE),
            _ if starts_word(rest) => {
                let (length, form) = word(rest);
                (length, form, Tags::NONE)
            }
            _ => (c.len_utf8(), Form::Symbol, Tags::NONE),
        };
        atoms.push(Token { text: &rest[..length], start: at, form, tags });
        at += length;
    }
    atoms
}

/// The length of a French word that has lost its vowel: `l'`, `n'`, `qu'`.
fn elision(text: &str) -> Option<usize> {
    let rest = text
        .strip_prefix("qu")
        .or_else(|| text.strip_prefix(|c: char| "ldjncsmLDJNCS".contains(c)))?;
    let after = rest.strip_prefix(['\'', '’']).filter(|after| !after.starts_with("s "))?;
    Some(text.len() - after.len())
}

fn dash(text: &str) -> Option<usize> {
    let dashes = ["->", "=>", "-- ", "- "];
    dashes.iter().find(|dash| text.starts_with(**dash)).map(|dash| dash.trim_end().len())
}

/// Inline code, a quotation or struck-out text that opens with `opener`.
fn span(text: &str, opener: char) -> Option<(usize, Form)> {
    let (close, form) = match opener {
        '`' if text.starts_with("```") => ("```", Form::Code),
        '`' if text.starts_with("``") => ("``", Form::Code),
        '`' => ("`", Form::Code),
        '~' if text.starts_with("~~") => ("~~", Form::Quoted),
        '"' => ("\"", Form::Quoted),
        '\'' => ("'", Form::Quoted),
        '“' => ("”", Form::Quoted),
        '‘' => ("’", Form::Quoted),
        '«' => ("»", Form::Quoted),
        '„' => ("“", Form::Quoted),
        '「' => ("」", Form::Quoted),
        '『' => ("』", Form::Quoted),
        _ => return None,
    };
    let open = close.len().max(opener.len_utf8());
    let inside = text::head(&text[open..], LONGEST_SPAN);
    let end = inside.find(close)?;
    // An apostrophe at the end of a word ("the tests' output") opens nothing.
    let is_apostrophe = opener == '\''
        && (inside.starts_with([' ', 's']) || inside[end + 1..].starts_with(is_letter));
    (!is_apostrophe).then_some((open + end + close.len(), form))
}

fn is_letter(c: char) -> bool {
    c.is_alphanumeric() && !is_han(c) && !is_kana(c) && !is_hangul(c)
}

/// A name may start with punctuation: `./run`, `--force`, `@scope`.
fn starts_word(text: &str) -> bool {
    let leads = ["./", "../", "~/", ".", "--", "-", "@"];
    let name = || leads.iter().find_map(|lead| text.strip_prefix(lead));
    let starts_name = |c: char| c.is_alphabetic() && is_letter(c);
    text.starts_with(is_letter) || name().is_some_and(|name| name.starts_with(starts_name))
}

/// The length and form of the word that `text` starts with.
fn word(text: &str) -> (usize, Form) {
    let lead = text.find(is_letter).unwrap_or(0);
    let mut end = lead;
    loop {
        end += text[end..].find(|c| !is_letter(c)).unwrap_or(text.len() - end);
        let rest = &text[end..];
        if rest.starts_with(' ') {
            // "63 / 64" is one ratio.
            let whole = rest.strip_prefix(" / ").filter(|_| text[..end].parse::<u32>().is_ok());
            if !whole.is_some_and(|whole| whole.starts_with(|c: char| c.is_ascii_digit())) {
                break;
            }
            end += " / ".len();
            continue;
        }
        let joiners = ["://", "::", "__", "/.", ".", "_", "-", "/", ":", "@", "=", "'", "’"];
        let joins = |joiner: &&str| {
            rest.strip_prefix(*joiner).is_some_and(|next| next.starts_with(is_letter))
        };
        match joiners.into_iter().find(joins) {
            Some(joiner) if !is_pair_of_words(&text[..end], rest) => end += joiner.len(),
            None if is_thousands(&text[..end], rest) => end += 1,
            _ => break,
        }
    }
    let word = &text[..end];
    if word.starts_with(|c: char| c.is_ascii_digit()) {
        return number(word).unwrap_or((end, Form::Name));
    }
    let is_camel =
        word.as_bytes().windows(2).any(|w| w[0].is_ascii_lowercase() && w[1].is_ascii_uppercase());
    let is_name = lead > 0
        || is_camel
        || word.contains(|c: char| matches!(c, '0'..='9' | '.' | '_' | '/' | ':' | '@' | '='));
    (end, if is_name { Form::Name } else { Form::Word })
}

/// "lint/tests" and "running/pending" are two words each, and no path.
fn is_pair_of_words(word: &str, rest: &str) -> bool {
    let Some(next) = rest.strip_prefix('/').filter(|_| word.len() < 12) else { return false };
    let end = next.find(|c: char| !is_letter(c) && c != '_').unwrap_or(next.len());
    let news = tags!(CHECK | Pass | Fail | Skip | Running | Run | Unfinished | Problem);
    [word, &next[..end]].iter().all(|word| languages::lookup(word).meets(news))
        && !next[end..].strip_prefix('.').is_some_and(|rest| rest.starts_with(is_letter))
}

/// Whether `rest` starts with the comma of "1,200".
fn is_thousands(word: &str, rest: &str) -> bool {
    let digits = |group: &str| group.bytes().take(4).take_while(u8::is_ascii_digit).count();
    word.ends_with(|c: char| c.is_ascii_digit()) && rest.strip_prefix(',').map(digits) == Some(3)
}

/// The number that a word is, or that it starts with if the rest is a unit.
fn number(word: &str) -> Option<(usize, Form)> {
    if let Some((part, whole)) = word.split_once('/')
        && let (Ok(part), Ok(whole)) =
            (part.replace([',', ' '], "").parse(), whole.replace([',', ' '], "").parse())
    {
        return Some((word.len(), Form::Ratio(part, whole)));
    }
    let end = word.find(|c| !matches!(c, '0'..='9' | '.' | ',')).unwrap_or(word.len());
    let value: f64 = word[..end].replace(',', "").parse().ok()?;
    let has_unit =
        || languages::lookup(&word[end..]).meets(tags!(Unit | Thousand | Million | Billion));
    let is_whole_word = end == word.len()
        || (!word[end..].starts_with('-') && !word[..end].ends_with('.') && has_unit());
    (is_whole_word && value.is_finite()).then_some((end, Form::Number(value)))
}

#[test]
fn every_shared_phrase_is_read_as_one_token() {
    let packs = [
        include_str!("../languages/common/vocabulary.txt"),
        include_str!("../languages/en/vocabulary.txt"),
        include_str!("../languages/zh-Hans/vocabulary.txt"),
    ];
    let text = packs.concat().replace('\r', "").replace("\n ", "");
    let rows =
        text.lines().filter(|row| !row.starts_with('#')).filter_map(|row| row.split_once(':'));
    for phrase in rows.flat_map(|(_, phrases)| phrases.split('|').map(str::trim)) {
        assert_eq!(tokens(phrase, 0..phrase.len(), Language::default()).len(), 1, "{phrase}");
        assert!(Table::SHARED.get(phrase).is_some(), "{phrase}");
    }
}
