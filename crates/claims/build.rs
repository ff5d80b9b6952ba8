//! Compiles the packs in `languages/` into the trie that `src/languages/vocabulary.rs` reads. The
//! hook is a new process at every stop, so it has no time to build one when it starts.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::{env, fs};

/// These packs make one table, because Chinese text is full of English words. Every other pack has
/// a table of its own, and falls back on this one.
const SHARED: [&str; 3] = ["common", "en", "zh-Hans"];

fn main() {
    println!("cargo::rerun-if-changed=languages");
    let variants = chinese_variants();
    // Each key is a table's name, a colon and a phrase. Its value is the names of the phrase's tags.
    let mut phrases: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for folder in fs::read_dir("languages").unwrap().map(|entry| entry.unwrap().path()) {
        let code = folder.file_name().unwrap().to_str().unwrap();
        let table = if SHARED.contains(&code) { "shared" } else { code };
        for (head, phrase) in rows(&folder.join("vocabulary.txt")) {
            let (key, tags) = match head.as_str() {
                "Marker" => (format!("{code}.markers:{phrase}"), ""),
                "Shield" => (format!("{table}:{phrase}"), ""),
                tags => (format!("{table}:{phrase}"), tags),
            };
            phrases.entry(key).or_default().extend(tags.split_whitespace().map(str::to_owned));
        }
        for (cue, phrase) in rows(&folder.join("cues.txt")) {
            let simplified = phrase.chars().map(|letter| *variants.get(&letter).unwrap_or(&letter));
            phrases.entry(format!("{cue}:{}", String::from_iter(simplified))).or_default();
        }
    }
    let variants = Vec::from_iter(variants);
    let code = format!("{}static VARIANTS: &[(char, char)] = &{variants:?};", trie(&phrases));
    fs::write(Path::new(&env::var("OUT_DIR").unwrap()).join("vocabulary.rs"), code).unwrap();
}

/// Each phrase of a pack's file, with the head of its row. A pack need not have every file.
fn rows(path: &Path) -> Vec<(String, String)> {
    // An indented line continues the row above it.
    let text = fs::read_to_string(path).unwrap_or_default().replace('\r', "").replace("\n ", "");
    let mut rows = Vec::new();
    for row in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let Some((head, phrases)) = row.split_once(':') else {
            panic!("{}: a row is `Tags: phrase|phrase`, and this is not: {row}", path.display());
        };
        let phrases = phrases.replace([' ', '-'], "").to_ascii_lowercase();
        rows.extend(phrases.split('|').map(|phrase| (head.to_owned(), phrase.to_owned())));
    }
    rows
}

/// Maps both forms of a Chinese character to the simplified one.
fn chinese_variants() -> BTreeMap<char, char> {
    let text = fs::read_to_string("languages/zh-Hant/variants.txt").unwrap();
    let letters: Vec<char> = text.split_whitespace().flat_map(str::chars).collect();
    letters.chunks(2).flat_map(|pair| [(pair[0], pair[1]), (pair[1], pair[1])]).collect()
}

/// The trie as Rust source. It has a node for each beginning of a key. The nodes are sorted by
/// length and then by their bytes, which puts the children of each node side by side.
fn trie(phrases: &BTreeMap<String, BTreeSet<String>>) -> String {
    let keys = phrases.keys().map(String::as_bytes);
    let beginnings = keys.flat_map(|key| (0..=key.len()).map(|length| (length, &key[..length])));
    let nodes = Vec::from_iter(BTreeSet::from_iter(beginnings));
    let tag_sets = Vec::from_iter(BTreeSet::from_iter(phrases.values()));

    let (mut last_bytes, mut first_children, mut meanings) = (Vec::new(), Vec::new(), Vec::new());
    for &(length, bytes) in &nodes {
        last_bytes.push(bytes.last().copied().unwrap_or(0));
        first_children.push(nodes.partition_point(|node| *node < (length + 1, bytes)));
        let tags = str::from_utf8(bytes).ok().and_then(|key| phrases.get(key));
        meanings.push(tags.map_or(tag_sets.len(), |tags| tag_sets.binary_search(&tags).unwrap()));
    }
    first_children.push(nodes.len());
    let tag_sets = tag_sets.into_iter().map(|tags| Vec::from_iter(tags.clone()).join(" | "));
    let tag_sets: String = tag_sets.map(|tags| format!("tags!({tags}),\n")).collect();
    format!(
        "static LAST_BYTE: &[u8] = &{last_bytes:?};
        static FIRST_CHILD: &[u16] = &{first_children:?};
        static MEANING: &[u16] = &{meanings:?};
        static TAG_SETS: &[Tags] = &[{tag_sets}];\n"
    )
}
