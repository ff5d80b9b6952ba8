//! Turns a command line into a check that is fit to run at every stop, or refuses it.

use serde::Serialize;
use turnproof_core::ledger::{CheckKind, Ecosystem, OperationKind};
use turnproof_core::paths;
use turnproof_core::shell::{CheckStep, Role, RunnerTask, Script, Step, Write};
use turnproof_core::transcript::Dialect;

use super::package::Package;
use super::table::{ADDED_FLAGS, DROPPED_WORDS, Needed, PLAIN_WORDS, UNFIT_WORDS, lists};

#[derive(Serialize)]
pub struct Proposal {
    /// Its name in the policy. Empty until it is chosen.
    pub name: String,
    pub kind: CheckKind,
    pub run: String,
    pub dir: String,
    /// The file or the sessions that suggested it.
    pub source: String,
    /// The language whose tools it runs in `dir`. `None` for a task such as `turbo run test`, which
    /// hands the work on.
    #[serde(skip)]
    pub ecosystem: Option<Ecosystem>,
    /// As in `eslint . && vitest run`, where an old complaint would hide every test.
    #[serde(skip)]
    pub lints_first: bool,
}

impl Proposal {
    /// For a line that turnproof's own table gives.
    pub fn new(package: &Package, line: &str, source: &str) -> Option<Self> {
        let step = only_step(line)?;
        let own = step.check()?;
        let task = RunnerTask::of(&step.words).filter(|_| own.tool.is_none());
        let steps = match &task {
            Some(task) => {
                let files =
                    task.files("").filter_map(|file| Some((file.clone(), package.read(&file)?)));
                task.steps("", &files.collect())?
            }
            None => vec![step.clone()],
        };
        // `npm init` writes a test script that only prints an error.
        let may_check = |step: &Step| matches!(step.role, Role::Check(_) | Role::Opaque);
        if !steps.iter().any(may_check) || !steps.iter().all(is_fit) {
            return None;
        }

        if let Some(direct) =
            task.as_ref().and_then(|_| Self::behind_alias(package, &steps, source))
        {
            return Some(direct);
        }

        // Flags reach only the last command of a package's script, and no command of a Makefile.
        let (last, earlier) = steps.split_last()?;
        let flags = missing_flags(package, last);
        let takes_flags = task.is_none()
            || own.ecosystem == Some(Ecosystem::Node) && !last.words.contains(&"--".to_owned());
        let mut out_of_reach = earlier.iter().chain((!takes_flags).then_some(last));
        if out_of_reach.any(|step| !missing_flags(package, step).is_empty()) {
            return None;
        }
        let mut words: Vec<&str> = line.split(' ').collect();
        if words[0] == "npm" && !flags.is_empty() && !words.contains(&"--") {
            words.push("--");
        }
        let is_cargo = |word: &&str| *word == "--" && line.starts_with("cargo");
        let end = words.iter().position(is_cargo).unwrap_or(words.len());
        words.splice(end..end, flags);

        let here = steps.iter().filter(|step| step.dir.is_none()).filter_map(Step::check);
        let tools: Vec<&CheckStep> = here.filter(|check| check.tool.is_some()).collect();
        // `npm run check` counts as the most telling thing that it runs.
        let kind =
            [CheckKind::Test, CheckKind::Typecheck, CheckKind::Lint].into_iter().find(|&kind| {
                own.kind == kind
                    || own.kind == CheckKind::Check && tools.iter().any(|tool| tool.kind == kind)
            })?;
        let ecosystem = tools.iter().find(|tool| tool.kind == kind).and_then(|tool| tool.ecosystem);
        let (run, dir, source) = (words.join(" "), package.dir.clone(), source.to_owned());
        let lints_first = kind == CheckKind::Test
            && earlier.iter().filter_map(Step::check).any(|check| check.kind == CheckKind::Lint);
        Some(Self { name: String::new(), kind, run, dir, source, ecosystem, lints_first })
    }

    /// Where `make test` is only another name for `go test ./...`, the latter is proposed. Agents
    /// tend to type that, and their own passing run then spares turnproof's.
    fn behind_alias(package: &Package, steps: &[Step], source: &str) -> Option<Self> {
        let [step] = steps else { return None };
        let line = step.words.join(" ");
        let text = package.read(source)?;
        // A step has lost its variables and launchers, so the file has to hold this very line.
        let is_alias = match source {
            "Makefile" if text.contains("export") || text.contains("include") => false,
            "Makefile" => text.lines().any(|written| written.trim_matches(['\t', '@']) == line),
            // Other runners are in `node_modules`, where only a script finds them.
            "package.json" => line == "bun test" && text.contains("\"bun test\""),
            _ => false,
        };
        step.check()?.tool.filter(|_| is_alias)?;
        Self::borrowed(package, &line, source)
    }

    /// For a check that the policy has already. Of a script such as `./bin/ci`, only the name tells.
    pub fn existing(name: &str, run: &str, dir: &str) -> Self {
        let kind = only_step(run).and_then(|step| Some(step.check()?.kind));
        let kind =
            if name.contains("test") { CheckKind::Test } else { kind.unwrap_or(CheckKind::Check) };
        let [name, run, dir, source] =
            [name, run, &paths::normalize(dir), "the policy"].map(str::to_owned);
        Self { name, kind, run, dir, source, ecosystem: None, lints_first: false }
    }

    /// For a line from a session or from CI. Every word of it has to be known, since any other may
    /// narrow the run (`-k cart`), hold a secret (`--token=…`) or do harm (`--basetemp=src`).
    pub fn borrowed(package: &Package, line: &str, source: &str) -> Option<Self> {
        let words: Vec<&str> =
            line.split_whitespace().filter(|word| !lists(DROPPED_WORDS, word)).collect();
        let line = words.join(" ").trim_end_matches(" --").to_owned();
        let step = only_step(&line).filter(|step| step.dir.is_none())?;
        let check = step.check().filter(|check| check.scope.is_whole())?;
        let is_own_file = |word: &str| {
            word.chars().all(|c| c.is_alphanumeric() || "./_-".contains(c))
                && !word.starts_with('/')
                && !word.contains("..")
                && package.path.join(word).is_file()
        };
        let names_a_check = |word: &str| {
            let task = only_step(&format!("just {word}"));
            word.chars().all(|c| c.is_ascii_lowercase() || ":-".contains(c))
                && task.is_some_and(|task| task.check().is_some())
        };
        let is_known = |word: &&str| {
            lists(PLAIN_WORDS, word)
                || lists(check.tool.unwrap_or(&step.words[0]), word)
                || is_own_file(word)
                || names_a_check(word)
        };
        // `go test` and `bun test src` cover one folder, and `cargo check` nothing that `cargo test` does not.
        let is_partial = line.starts_with("go ") && !words.contains(&"./...")
            || check.kind == CheckKind::Test && words.contains(&"src");
        if is_partial || check.tool == Some("cargo check") || !words.iter().all(is_known) {
            return None;
        }
        // A plain `npx` would download whatever package has that name, once the tool is missing.
        let line = line.replacen("npx ", "npx --no-install ", 1);
        // A bare `pytest` ran in an environment that had been activated, which a hook cannot count on.
        let module = line.trim_start_matches("python3 -m ").trim_start_matches("python -m ");
        let in_environment = package.with_launcher(&format!("{{python}} -m {module}"));
        let is_bare = lists("pytest unittest mypy ruff", module.split(' ').next()?);
        let has_environment = !in_environment.starts_with("python");
        Self::new(package, if is_bare && has_environment { &in_environment } else { &line }, source)
    }
}

pub fn only_step(line: &str) -> Option<Step> {
    let [step] = Script::parse(line, Dialect::Posix, &[]).steps.try_into().ok()?;
    Some(step)
}

/// A task may write and remove files, as in `rm -rf dist`, but may not fix, format, install or deploy.
fn is_fit(step: &Step) -> bool {
    let unfit_words = match step.role {
        Role::Operation(kind) if kind != OperationKind::Edit => return false,
        Role::Stash => return false,
        Role::Check(_) => UNFIT_WORDS,
        // The `-u` of `set -u` updates no snapshot.
        _ => "--watch nodemon watchexec",
    };
    let is_harmless = |write: &Write| match write {
        Write::File { .. } => true,
        // A script such as `node -e "rmSync('out')"`, and not `git pull`.
        Write::Unnamed => step.words.first().is_some_and(|program| program != "git"),
        Write::Format | Write::Restore { .. } => false,
    };
    !step.words.iter().any(|word| lists(unfit_words, word)) && step.writes.iter().all(is_harmless)
}

fn missing_flags(package: &Package, step: &Step) -> Vec<&'static str> {
    let has = |wanted: &str| step.words.iter().any(|word| word == wanted);
    let is_needed = |needed: &Needed| match *needed {
        Needed::Always => true,
        Needed::With(word) => has(word),
        Needed::Without(word) => !has(word),
        Needed::Where(sign) => package.find(sign).is_some(),
    };
    let line = step.words.join(" ");
    // `gradle` stands for `gradlew` too, but `cargo test-sbf` is no `cargo test`.
    let runs =
        |command| line.strip_prefix(command).is_some_and(|rest: &str| !rest.starts_with('-'));
    let rows = ADDED_FLAGS.iter().filter(|(command, ..)| runs(*command));
    let missing = rows.filter(|(_, needed, flag)| !has(flag) && is_needed(needed));
    missing.map(|(.., flag)| *flag).collect()
}
