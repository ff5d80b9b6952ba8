//! Fuzzes the parsers natively with libFuzzer, then plays what it kept through the component.

use crate::{Workspace, plugin};
use anyhow::{Context, Result};
use serde_json::Value;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;
use xshell::cmd;

/// What cargo-fuzz passes, less the sanitizer: that needs nightly, and the core has no `unsafe`.
const COVERAGE: &str = "-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=4 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table";

/// `host-tests/src/fuzz.rs` says what each name does with its input.
struct Target {
    name: &'static str,
    seeds: Seeds,
    /// The parser's source. Its string literals are the fuzzer's dictionary.
    source: &'static str,
    max_bytes: usize,
}

enum Seeds {
    /// The files in this folder.
    Files(&'static str),
    /// The texts under this key in the labelled cases.
    Cases(&'static str),
    Given(&'static [&'static str]),
}

const CONDITIONS: &[&str] = &[
    "done && jev.ready_to_finish < 0.1",
    r#"edits.exists(e, e.path.startsWith("db/")) && !runs.exists(r, r.result == "passed")"#,
    r#"runs.filter(r, r.kind in ["test"]).map(r, r.command).size() + 1 > 2 ? true : false"#,
    r#"message.matches("(?i)all \d+ tests") || claims.all(c, has(c.text) && c.text[0] != {"a": 1})"#,
];

#[rustfmt::skip]
const TARGETS: &[Target] = &[
    Target { name: "transcript", seeds: Seeds::Files("fixtures/transcripts"), source: "crates/transcript/src", max_bytes: 200_000 },
    Target { name: "shell", seeds: Seeds::Cases("run"), source: "crates/commands/src/shell", max_bytes: 2_000 },
    Target { name: "output", seeds: Seeds::Files("fixtures/runners"), source: "crates/commands/src/output", max_bytes: 8_000 },
    Target { name: "message", seeds: Seeds::Cases("final"), source: "crates/claims/src", max_bytes: 2_000 },
    Target { name: "policy", seeds: Seeds::Files("fixtures/compatibility/0.1.0"), source: "crates/verdict/src/policy", max_bytes: 8_000 },
    Target { name: "condition", seeds: Seeds::Given(CONDITIONS), source: "crates/verdict/src/policy", max_bytes: 1_000 },
];

pub fn run(workspace: &Workspace, args: &[&str]) -> Result<()> {
    let sh = &workspace.sh;
    let (seconds, names) = match args {
        [first, names @ ..] if first.parse::<u32>().is_ok() => (*first, names),
        names => ("60", names),
    };
    let named = names.iter().map(|name| Target::named(name)).collect::<Result<Vec<_>>>()?;
    let fuzzer = build(workspace)?;
    plugin::bundle(workspace)?;
    for target in if named.is_empty() { TARGETS.iter().collect() } else { named } {
        let _target = sh.push_env("TURNPROOF_FUZZ", target.name);
        target.fuzz(workspace, &fuzzer, seconds)?;
        workspace.cargo("test --workspace --test component -- --ignored corpus").run()?;
    }
    Ok(())
}

fn build(workspace: &Workspace) -> Result<PathBuf> {
    let Workspace { sh, cargo, target, .. } = workspace;
    // With a target named, the flags stay off build scripts and macros.
    let host = cmd!(sh, "rustc --print host-tuple").read()?;
    cmd!(sh, "{cargo} build --package host-tests --bin fuzz --profile fuzz --target {host}")
        .args(["--features", "fuzz,libfuzzer-sys/link_libfuzzer"])
        .env("RUSTFLAGS", COVERAGE)
        .run()?;
    Ok(target.join(host).join("fuzz/fuzz"))
}

impl Target {
    fn named(name: &str) -> Result<&'static Self> {
        TARGETS.iter().find(|target| target.name == name).with_context(|| {
            let names: Vec<_> = TARGETS.iter().map(|target| target.name).collect();
            format!("`{name}` is not one of {}", names.join(", "))
        })
    }

    fn fuzz(&self, workspace: &Workspace, fuzzer: &Path, seconds: &str) -> Result<()> {
        let (sh, name, root) = (&workspace.sh, self.name, workspace.sh.current_dir());
        let _folder = sh.push_dir(sh.create_dir(workspace.target.join("fuzz"))?);
        let corpus = sh.create_dir(Path::new("corpus").join(name))?;
        for (n, seed) in self.seeds.read(&root)?.iter().enumerate() {
            sh.write_file(corpus.join(format!("seed-{n}")), seed)?;
        }
        sh.write_file("words", dictionary(&root.join(self.source))?)?;
        cmd!(sh, "{fuzzer} {corpus} -dict=words -max_total_time={seconds} -timeout=5")
            .args([
                "-rss_limit_mb=1024",
                "-len_control=0",
                "-verbosity=0",
                "-print_funcs=0",
                "-print_final_stats=1",
            ])
            .arg(format!("-max_len={}", self.max_bytes))
            .run()
            .with_context(|| format!("the input is in {}", sh.current_dir().display()))
    }
}

impl Seeds {
    fn read(&self, root: &Path) -> Result<Vec<String>> {
        Ok(match self {
            Self::Files(folder) => texts(&root.join(folder))?,
            Self::Cases(key) => {
                let files = texts(&root.join("fixtures/cases"))?.concat();
                let cases: Vec<Value> = files.lines().flat_map(serde_json::from_str).collect();
                let steps = cases.iter().filter_map(|case| case["steps"].as_array()).flatten();
                steps
                    .chain(&cases)
                    .filter_map(|object| object[key].as_str())
                    .map(String::from)
                    .collect()
            }
            Self::Given(texts) => texts.iter().map(|&text| text.to_owned()).collect(),
        })
    }
}

/// In libFuzzer's format: a quoted word on each line.
fn dictionary(source: &Path) -> Result<String> {
    let code = texts(source)?.concat();
    let literals = code.lines().flat_map(|line| line.split('"').skip(1).step_by(2));
    let words: BTreeSet<&str> = literals.filter(|word| (2..=40).contains(&word.len())).collect();
    let escaped =
        |word: &str| -> String { word.bytes().map(|byte| format!("\\x{byte:02x}")).collect() };
    Ok(words.iter().map(|word| format!("\"{}\"\n", escaped(word))).collect())
}

fn texts(folder: &Path) -> Result<Vec<String>> {
    let mut texts = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let entry = entry?;
        if entry.file_type().is_file() {
            texts.push(String::from_utf8_lossy(&fs::read(entry.path())?).into_owned());
        }
    }
    Ok(texts)
}
