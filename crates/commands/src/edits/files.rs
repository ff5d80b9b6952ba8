//! What a file is, going by its path.

use turnproof_base::{Ecosystem, paths};

use crate::entries::Effect;

const SOURCES: &[(Ecosystem, &[&str])] = &[
    (Ecosystem::Python, &["py", "pyi", "pyx"]),
    (
        Ecosystem::Node,
        &["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte", "astro"],
    ),
    (Ecosystem::Rust, &["rs"]),
    (Ecosystem::Go, &["go"]),
    (Ecosystem::Jvm, &["java", "kt", "scala", "groovy", "clj"]),
    (Ecosystem::Dotnet, &["cs", "fs", "vb", "razor"]),
    (Ecosystem::Ruby, &["rb"]),
    (Ecosystem::Php, &["php"]),
    (Ecosystem::C, &["c", "h", "cc", "cpp", "cxx", "hpp", "hh", "cu"]),
    (Ecosystem::Swift, &["swift", "m", "mm"]),
    (Ecosystem::Elixir, &["ex", "exs", "erl"]),
    (Ecosystem::Dart, &["dart"]),
    (Ecosystem::Perl, &["pl", "pm", "t"]),
    (Ecosystem::Shell, &["sh", "bash", "bats"]),
    (Ecosystem::PowerShell, &["ps1", "psm1"]),
];
const OTHER_SOURCES: &[&str] = &["zig", "hs", "ml", "lua", "jl", "r", "nim", "sol"];
const DOCS: &[&str] = &["md", "mdx", "markdown", "rst", "txt", "adoc", "org", "tex"];
const DOC_NAMES: &[&str] = &["readme", "changelog", "license", "licence", "notice", "authors"];

const DOC_FOLDERS: &[&str] = &["docs", "doc", "documentation"];
const TEST_FOLDERS: &[&str] = &["test", "tests", "spec", "specs", "__tests__", "e2e", "t"];
/// Code here is seldom what a check covers.
#[rustfmt::skip]
const ASIDE_FOLDERS: &[&str] = &[
    "scripts", "examples", "example", "demo", "demos", "tmp", "temp", "scratch", "bench",
    "benches", "benchmarks", "node_modules", "dist", "build", "target",
];
const ASIDE_STEMS: &[&str] = &["tmp", "temp", "scratch", "debug", "repro", "demo", "example"];

/// Whether the name ends as source, a document or a settings file does.
pub fn is_known_file(name: &str) -> bool {
    let settings = ["json", "yaml", "yml", "toml", "conf", "ini", "xml", "html", "css", "sql"];
    let (effect, ecosystem) = classify(name);
    ecosystem.is_some()
        || effect == Effect::Docs
        || paths::extension(name).is_some_and(|it| settings.contains(&it))
}

pub(super) fn classify(path: &str) -> (Effect, Option<Ecosystem>) {
    let (_, path) = paths::worktree(path);
    let name = paths::file_name(path);
    let lower = path.to_ascii_lowercase();
    let extension = paths::extension(&lower).unwrap_or_default();
    let folders = || lower.split('/').rev().skip(1);
    let inside = |table: &[&str]| folders().any(|folder| table.contains(&folder));
    let words = || paths::file_name(&lower).split(['.', '_', '-']);
    let ecosystem = SOURCES.iter().find(|(_, all)| all.contains(&extension)).map(|(it, _)| *it);

    let is_code = ecosystem.is_some() || OTHER_SOURCES.contains(&extension);
    let stem = name.split('.').next().unwrap_or_default();
    let is_test = words().any(|word| matches!(word, "test" | "tests" | "spec" | "conftest"))
        || ["Test", "Tests", "Spec"].iter().any(|suffix| stem.ends_with(suffix));
    let effect = if DOCS.contains(&extension)
        || (!is_code && words().any(|word| DOC_NAMES.contains(&word)))
    {
        Effect::Docs
    } else if !is_code
        || lower.contains(".config.")
        || folders().any(|folder| folder.starts_with('.'))
    {
        Effect::Other
    } else if is_test || inside(TEST_FOLDERS) {
        Effect::Test
    } else if folders().last().is_some_and(|top| DOC_FOLDERS.contains(&top)) {
        Effect::Docs
    } else if (inside(ASIDE_FOLDERS) && !inside(&["src"]))
        || (!path.contains('/') && words().any(|word| ASIDE_STEMS.contains(&word)))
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
