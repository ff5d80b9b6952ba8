//! Cargo keeps the crates in layers. This does the same for the files inside each crate.
//!
//! If `a.rs` uses `b.rs`, then `b.rs` may not use `a.rs`, directly or by way of others. A folder
//! counts as one file to those outside it. A file may always use what its own `mod.rs` defines,
//! but a name that `mod.rs` only imports is followed to the file that defines it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use turnproof_claims::{Language, Phrase};

/// `["shell", "walk"]` for `shell::walk`. A crate's root is empty.
type RustPath = Vec<String>;

fn rust_path(text: &str) -> RustPath {
    text.split_terminator("::").map(str::to_owned).collect()
}

fn source_folders() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let crates = fs::read_dir(root.join("crates")).unwrap().map(|entry| entry.unwrap().path());
    let others = [root.into(), root.join("hosts/cli"), root.join("xtask")];
    crates.chain(others).map(|folder| folder.join("src")).collect()
}

/// The code of each module at or below `path`, without tests and comments.
fn modules(path: &Path, module: RustPath) -> Vec<(RustPath, String)> {
    if let Ok(entries) = fs::read_dir(path) {
        let paths = entries.map(|entry| entry.unwrap().path());
        let inner = paths.flat_map(|path| match path.file_stem().unwrap().to_str().unwrap() {
            "tests" => Vec::new(),
            "mod" | "lib" | "main" => modules(&path, module.clone()),
            name => modules(&path, [&module[..], &[name.to_owned()]].concat()),
        });
        return inner.collect();
    }
    if path.extension().is_none_or(|extension| extension != "rs") {
        return Vec::new();
    }
    let text = fs::read_to_string(path).unwrap();
    let lines = text.split("#[cfg(test)]\nmod tests {").next().unwrap().split_inclusive('\n');
    vec![(module, lines.filter(|line| !line.trim_start().starts_with("//")).collect())]
}

/// The paths that a `use` statement lists: `a::{b, c::d}` gives `a::b` and `a::c::d`.
fn listed_paths(statement: &str) -> Vec<RustPath> {
    let (mut paths, mut prefixes) = (Vec::new(), vec![String::new()]);
    for piece in statement.split_inclusive(['{', ',', '}']) {
        let name = piece.trim_end_matches(['{', ',', '}']).split_whitespace().next();
        let path = format!("{}{}", prefixes.last().unwrap(), name.unwrap_or_default());
        if piece.ends_with('{') {
            prefixes.push(path);
        } else if name.is_some() {
            paths.push(rust_path(path.trim_end_matches("::self")));
        }
        if piece.ends_with('}') {
            prefixes.pop();
        }
    }
    paths
}

struct Module {
    defined: BTreeSet<String>,
    imports: Vec<RustPath>,
    /// The paths that its code spells out, and the types that `use super::*` may have given it.
    mentions: BTreeSet<RustPath>,
}

impl Module {
    fn new(code: &str) -> Self {
        let statements = code.match_indices("use ").filter_map(|(at, word)| {
            let before = code[..at].rsplit('\n').next()?.trim();
            let is_statement = ["", "pub", "pub(crate)", "pub(super)"].contains(&before);
            code[at + word.len()..].split(';').next().filter(|_| is_statement)
        });
        let words = code.split(|c: char| !c.is_alphanumeric() && c != '_' && c != ':');
        let words: Vec<&str> = words.map(|word| word.trim_end_matches(':')).collect();
        let keywords = ["struct", "enum", "trait", "type", "const", "static", "fn"];
        let definitions = words.windows(2).filter(|pair| keywords.contains(&pair[0]));
        let is_path = |word: &&&str| word.contains("::") || word.starts_with(char::is_uppercase);
        Self {
            defined: definitions.map(|pair| pair[1].to_owned()).collect(),
            imports: statements.flat_map(listed_paths).collect(),
            mentions: words.iter().filter(is_path).map(|path| rust_path(path)).collect(),
        }
    }
}

struct Crate(BTreeMap<RustPath, Module>);

impl Crate {
    fn new(modules: Vec<(RustPath, String)>) -> Self {
        Self(modules.into_iter().map(|(path, code)| (path, Module::new(&code))).collect())
    }

    /// The module that defines what `path` names inside `from`. `None` if another crate does.
    /// `hops` is how many more imports to follow, since two modules may import each other whole.
    fn home(&self, from: &[String], path: &[String], hops: u8) -> Option<RustPath> {
        let Some((name, rest)) = path.split_first() else { return Some(from.to_vec()) };
        let child = [from, std::slice::from_ref(name)].concat();
        let module = self.0.get(from)?;
        match name.as_str() {
            "crate" => self.home(&[], rest, hops),
            "super" => self.home(from.split_last()?.1, rest, hops),
            "self" | "*" => self.home(from, rest, hops),
            _ if self.0.contains_key(&child) => self.home(&child, rest, hops),
            _ if module.defined.contains(name) => Some(from.to_vec()),
            _ => module.imports.iter().find_map(|import| {
                let (last, source) = import.split_last()?;
                (last == name || last == "*")
                    .then(|| self.home(from, &[source, path].concat(), hops.checked_sub(1)?))?
            }),
        }
    }

    /// The uses that are part of a circle, each with a path in the code that makes it.
    fn circles(&self) -> Vec<String> {
        let mut uses: BTreeMap<(RustPath, RustPath), &RustPath> = BTreeMap::new();
        for (from, module) in &self.0 {
            for path in module.imports.iter().chain(&module.mentions) {
                let Some(to) = self.home(from, path, 4) else { continue };
                // Compare the two where they part: `a::b::c` using `a::d::e` is `a::b` using `a::d`.
                let Some(fork) = from.iter().zip(&to).position(|(a, b)| a != b) else { continue };
                let pair = (from[..=fork].to_vec(), to[..=fork].to_vec());
                uses.entry(pair).or_insert(path);
            }
        }
        // In a circle, every file both uses another and is used. Drop the rest until none is left.
        loop {
            let (users, used): (Vec<_>, Vec<_>) = uses.keys().cloned().unzip();
            uses.retain(|(from, to), _| used.contains(from) && users.contains(to));
            if uses.len() == users.len() {
                break;
            }
        }
        let lines = uses.iter().map(|((from, to), path)| {
            format!("{} uses {} ({})", from.join("::"), to.join("::"), path.join("::"))
        });
        lines.collect()
    }
}

#[test]
fn no_files_use_each_other_in_a_circle() {
    let circles = source_folders().into_iter().flat_map(|folder| {
        let circles = Crate::new(modules(&folder, Vec::new())).circles();
        circles.into_iter().map(move |line| format!("{}: {line}", folder.display()))
    });
    let circles: Vec<String> = circles.collect();
    assert!(
        circles.is_empty(),
        "move what these share into a file of its own:\n{}",
        circles.join("\n")
    );
}

#[test]
fn a_circle_is_seen_however_it_is_spelled() {
    let has_circle = |code_of_b: &str| {
        let files = [
            ("", "mod top;"),
            ("top", "pub use a::A;\npub use self::a::inner::*;\npub struct Shared;"),
            ("top::a", "use super::b::B;\npub struct A;"),
            ("top::a::inner", "pub struct Inner;"),
            ("top::b", code_of_b),
        ];
        let files = files.map(|(path, code)| (rust_path(path), format!("pub struct B;\n{code}")));
        !Crate::new(files.into()).circles().is_empty()
    };
    assert!(!has_circle("use super::Shared;"));
    for code in [
        "use super::a::A;",
        "use crate::{top::{Shared, a::{self}}};",
        "use super::A;",
        "use super::*;\nfn f(_: Inner) {}",
        "fn f(_: self::super::a::inner::Inner) {}",
    ] {
        assert!(has_circle(code), "{code}");
    }
}

#[test]
fn every_pack_has_each_of_turnproofs_sentences() {
    let all = source_folders().into_iter().flat_map(|folder| modules(&folder, Vec::new()));
    let code: String = all.map(|(_, code)| code).collect();
    let declared = code.leak().split("Phrase(").filter_map(|rest| {
        let (id, rest) = rest.trim_start().strip_prefix('"')?.split_once('"')?;
        Some((id, rest.split(')').next()?.matches("{}").count()))
    });
    let declared: Vec<_> = declared.collect();
    assert!(declared.len() > 40);
    for language in Language::all().skip(1) {
        for &(id, blanks) in &declared {
            let marks: Vec<_> = (0..blanks).map(|n| format!("<{n}>")).collect();
            let said = Phrase(id, "").fill(language, &marks);
            assert!(
                !said.is_empty() && marks.iter().all(|mark| said.contains(mark)),
                "add `{id}`, with {blanks} blanks, to the steer.txt of {}",
                <&str>::from(language)
            );
        }
    }
}
