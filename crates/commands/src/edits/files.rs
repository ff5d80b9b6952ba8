//! What a file is, going by its path.

use turnproof_base::{Ecosystem, paths};

use crate::entries::Effect;
use crate::words::{AnyOf, Words};

const SOURCES: &[(Ecosystem, Words)] = &[
    (Ecosystem::Python, Words("py pyi pyx")),
    (Ecosystem::Node, Words("js jsx mjs cjs ts tsx mts cts vue svelte astro")),
    (Ecosystem::Rust, Words("rs")),
    (Ecosystem::Go, Words("go")),
    (Ecosystem::Jvm, Words("java kt scala groovy clj")),
    (Ecosystem::Dotnet, Words("cs fs vb razor")),
    (Ecosystem::Ruby, Words("rb")),
    (Ecosystem::Php, Words("php")),
    (Ecosystem::C, Words("c h cc cpp cxx hpp hh cu")),
    (Ecosystem::Swift, Words("swift m mm")),
    (Ecosystem::Elixir, Words("ex exs erl")),
    (Ecosystem::Dart, Words("dart")),
    (Ecosystem::Perl, Words("pl pm t")),
    (Ecosystem::Shell, Words("sh bash bats")),
    (Ecosystem::PowerShell, Words("ps1 psm1")),
];
/// Source in a language that has no [`Ecosystem`].
const OTHER_SOURCES: Words = Words("zig hs ml lua jl r nim sol");
const SETTINGS: Words = Words("json yaml yml toml conf ini xml html css sql");
const DOCS: Words = Words("md mdx markdown rst txt adoc org tex");
const DOC_NAMES: Words = Words("readme changelog license licence notice authors");
const DOC_FOLDERS: Words = Words("docs doc documentation");
const TEST_NAMES: Words = Words("test tests spec conftest");
const TEST_FOLDERS: Words = Words("test tests spec specs __tests__ e2e t");
/// Code in these folders, or at the project's root under these names, is seldom what a check covers.
const SIDE_FOLDERS: Words = Words(
    "scripts examples example demo demos tmp temp scratch bench benches benchmarks node_modules \
     dist build target",
);
const SIDE_NAMES: Words = Words("tmp temp scratch debug repro demo example");

/// Whether the name ends as source, a document or a settings file does.
pub fn is_known_file(name: &str) -> bool {
    let (effect, ecosystem) = classify(name);
    let extension = paths::extension(name).unwrap_or_default();
    ecosystem.is_some() || effect == Effect::Docs || SETTINGS.has(extension)
}

pub(super) fn classify(path: &str) -> (Effect, Option<Ecosystem>) {
    let (_, path) = paths::worktree(path);
    let lower = path.to_ascii_lowercase();
    let extension = paths::extension(&lower).unwrap_or_default();
    let ecosystem =
        SOURCES.iter().find(|(_, extensions)| extensions.has(extension)).map(|row| row.0);
    let folders = || lower.split('/').rev().skip(1);
    let is_in = |names: Words| folders().any(|folder| names.has(folder));
    let is_named =
        |names: Words| paths::file_name(&lower).split(['.', '_', '-']).any(|word| names.has(word));

    let is_code = ecosystem.is_some() || OTHER_SOURCES.has(extension);
    let is_hidden = folders().any(|folder| folder.starts_with('.'));
    let stem = paths::file_name(path).split('.').next().unwrap_or_default();
    let is_test_class = stem.ends_with_any(&["Test", "Tests", "Spec"]);
    let effect = if DOCS.has(extension) || (!is_code && is_named(DOC_NAMES)) {
        Effect::Docs
    } else if !is_code || is_hidden || lower.contains(".config.") {
        Effect::Other
    } else if is_test_class || is_named(TEST_NAMES) || is_in(TEST_FOLDERS) {
        Effect::Test
    } else if folders().last().is_some_and(|top| DOC_FOLDERS.has(top)) {
        Effect::Docs
    } else if (is_in(SIDE_FOLDERS) && !is_in(Words("src")))
        || (!path.contains('/') && is_named(SIDE_NAMES))
    {
        Effect::Other
    } else {
        Effect::Source
    };
    (effect, ecosystem)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_are_told_apart_by_path() {
        for (path, effect) in [
            ("src/lib.rs", Effect::Source),
            ("src/main/java/com/example/Cart.java", Effect::Source),
            ("app/contest.py", Effect::Source),
            ("pkg/cart_test.go", Effect::Test),
            ("Shop/CartTests.cs", Effect::Test),
            ("README", Effect::Docs),
            ("docs/conf.py", Effect::Docs),
            ("package.json", Effect::Other),
            ("vite.config.ts", Effect::Other),
            ("scripts/release.py", Effect::Other),
            ("repro_bug.py", Effect::Other),
        ] {
            assert_eq!(classify(path).0, effect, "{path}");
        }
    }
}
