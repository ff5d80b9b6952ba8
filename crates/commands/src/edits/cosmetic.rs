//! Whether two versions of some code differ only in comments and layout.

use std::borrow::Cow;
use std::collections::BTreeSet;

use turnproof_base::paths;

use crate::words::{AnyOf, Words};

const HASH_COMMENTS: Words = Words("py pyi rb pl pm t sh bash bats ex exs r jl nim");
const BLOCKS: [(&str, &str); 3] = [("/*", "*/"), ("\"\"\"", "\"\"\""), ("'''", "'''")];

/// An edit shows a fragment and not a file, so this cannot parse. Where it errs, it calls a change
/// cosmetic, which never steers.
pub fn same_code(old: &str, new: &str, path: &str) -> bool {
    let extension = paths::extension(path).unwrap_or_default();
    let markers: &[&str] = match extension {
        "php" => &["#", "//"],
        "hs" | "lua" => &["--"],
        _ if HASH_COMMENTS.has(extension) => &["#"],
        _ => &["//"],
    };
    let [old, new] = [old, new].map(|text| Code::new(text, markers));
    let are_both_only = |is: fn(&str) -> bool| {
        let is_only =
            |code: &Code<'_>| code.body_from(0).next().is_some() && code.body_from(0).all(is);
        is_only(&old) && is_only(&new)
    };
    // Sorting imports, dropping an unused one and bumping the version change no result.
    let no_new_import = || {
        let imported: BTreeSet<&str> = old.imported_words().collect();
        new.imported_words().all(|word| imported.contains(word))
    };
    let shared = shared_lines(&old.text, &new.text);
    let has_same_code = old.significant_from(shared).eq(new.significant_from(shared));
    (has_same_code || are_both_only(is_prose) || are_both_only(sets_version)) && no_new_import()
}

/// The length of the whole lines that both texts begin with.
fn shared_lines(old: &str, new: &str) -> usize {
    let same = old.bytes().zip(new.bytes()).take_while(|(old, new)| old == new).count();
    memchr::memrchr(b'\n', &old.as_bytes()[..same]).map_or(0, |at| at + 1)
}

/// A fragment without its block comments and doc strings. The rest is read only as far as it is
/// asked for, since most edits differ within a line or two.
struct Code<'a> {
    text: Cow<'a, str>,
    markers: &'a [&'a str],
}

impl<'a> Code<'a> {
    fn new(text: &'a str, markers: &'a [&'a str]) -> Self {
        let mut text = Cow::Borrowed(text);
        for (open, close) in BLOCKS {
            if text.contains(open) {
                text = without_blocks(&text, open, close).into();
            }
        }
        Self { text, markers }
    }

    /// Without comments and blank lines.
    fn lines_from(&self, start: usize) -> impl Iterator<Item = &str> {
        let lines = self.text[start..].lines();
        let code = lines.map(|line| before_comment(line.trim(), self.markers).trim_end());
        // A line that opens with `* ` continues a block comment whose start is out of view.
        code.filter(|line| !line.is_empty() && *line != "*" && !line.starts_with("* "))
    }

    fn body_from(&self, start: usize) -> impl Iterator<Item = &str> {
        self.lines_from(start).filter(|line| !is_import(line))
    }

    fn imported_words(&self) -> impl Iterator<Item = &str> {
        let imports = self.lines_from(0).filter(|line| is_import(line));
        let words = imports.flat_map(|line| line.split(|c: char| !c.is_alphanumeric()));
        words.filter(|word| !word.is_empty())
    }

    /// The body without what formatters add and remove: white space, trailing commas, semicolons,
    /// quote style and the parentheses around a wrapped expression.
    fn significant_from(&self, start: usize) -> impl Iterator<Item = char> {
        // For each open parenthesis, whether it is a call's.
        let mut open = Vec::new();
        let lines = self.body_from(start);
        let all = lines.flat_map(|line| line.char_indices().map(move |(at, c)| (&line[..at], c)));
        all.filter(move |&(before, c)| match c {
            '(' => {
                open.push(is_callee(before));
                open.last() == Some(&true)
            }
            ')' => open.pop() == Some(true),
            _ => !c.is_whitespace() && !matches!(c, ',' | ';'),
        })
        .map(|(_, c)| if c == '\'' { '"' } else { c })
    }
}

/// Whether a parenthesis straight after `code` opens a call.
fn is_callee(code: &str) -> bool {
    let word = code.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or(code);
    !["", "if", "for", "while", "switch", "catch", "return", "function"].contains(&word)
}

fn is_import(line: &str) -> bool {
    line.starts_with_any(&["import ", "from ", "use ", "using ", "#include"])
}

fn sets_version(line: &str) -> bool {
    line.split_once('=').is_some_and(|(name, value)| {
        name.to_ascii_lowercase().contains("version") && value.trim_start().starts_with(['"', '\''])
    })
}

/// Drops blocks that open at the start of a line. Elsewhere they are globs or string values.
fn without_blocks(code: &str, open: &str, close: &str) -> String {
    let mut kept = String::new();
    let mut rest = code;
    while !rest.is_empty() {
        if let Some(inside) = rest.trim_start_matches([' ', '\t']).strip_prefix(open) {
            rest = inside.split_once(close).map_or("", |(_, after)| after);
        }
        let end = rest.find('\n').map_or(rest.len(), |newline| newline + 1);
        kept.push_str(&rest[..end]);
        rest = &rest[end..];
    }
    kept
}

fn before_comment<'a>(line: &'a str, markers: &[&str]) -> &'a str {
    if !markers.iter().any(|marker| line.as_bytes().contains(&marker.as_bytes()[0])) {
        return line;
    }
    let mut quote = None;
    for (at, c) in line.char_indices() {
        match quote {
            Some(open) if c == open => quote = None,
            Some(_) => {}
            None if matches!(c, '"' | '\'' | '`') => quote = Some(c),
            None if line[at..].starts_with_any(markers) => {
                return &line[..at];
            }
            None => {}
        }
    }
    line
}

/// Several plain words and no syntax: the inside of a comment whose marker is out of view.
fn is_prose(line: &str) -> bool {
    const KEYWORDS: Words = Words("return if while for raise assert unless public private");
    let words: Vec<&str> = line.split(' ').collect();
    words.len() >= 4
        && !KEYWORDS.has(words[0])
        && !line.contains(['=', '(', '{', '[', ';', '<', '>', '"', '+', '*', ':'])
}

#[cfg(test)]
mod tests {
    use super::same_code;

    #[test]
    fn comments_and_layout_are_cosmetic() {
        for (path, old, new) in [
            ("a.py", "x = 1", "# why\nx = 1  # one"),
            (
                "a.py",
                "def f():\n    pass",
                "def f():\n    \"\"\"Does it.\n    Well.\"\"\"\n    pass",
            ),
            ("a.ts", "f('a', b)", "/** Calls f. */\nf(\n  \"a\",\n  b,\n);"),
            ("a.java", " * Returns teh size.", " * Returns the size."),
            ("a.go", "retries untill it works", "retries until it works"),
            ("a.py", "import sys\nimport os", "import os\nimport sys"),
            ("a.ts", "import { a, b } from './x'", "import { a } from './x'"),
            ("a.py", "a = 1\nb = 2  # 测试", "a = 1\nb = 2  # 测量"),
            ("a.py", "__version__ = '1.2'", "__version__ = '1.3'"),
        ] {
            assert!(same_code(old, new, path), "{new}");
        }
    }

    #[test]
    fn a_change_of_meaning_is_not() {
        for (path, old, new) in [
            ("a.py", "x = a // 2", "x = a // 3"),
            ("a.ts", "get('http://a')", "get('http://b')"),
            ("a.py", "a = 1\nb = '#x'", "a = 1\nb = '#y'"),
            ("a.py", "a = 1\n", "a = 1\nb = 2"),
            ("a.rs", "check();", "// check();"),
            ("a.py", "from old import parse", "from new import parse"),
            ("a.py", "return a and not b", "return a or not b"),
            ("a.py", "open()\nclose()", "close()\nopen()"),
        ] {
            assert!(!same_code(old, new, path), "{new}");
        }
    }
}
