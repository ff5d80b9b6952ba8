//! How each check stands against the code as it is now.

use serde::Serialize;
use turnproof_base::text::mentions;
use turnproof_base::{CheckKind, Ecosystem, paths};
use turnproof_transcript::Actor;

use crate::entries::{Edit, Effect, Run, RunResult};

/// Linters of files that are not source, and how those files' names end.
#[rustfmt::skip]
const OTHER_LINTERS: &[(&str, &[&str])] = &[
    ("stylelint", &[".css", ".scss", ".less"]), ("tflint", &[".tf"]), ("terraform", &[".tf"]),
    ("hadolint", &["Dockerfile"]), ("yamllint", &[".yml", ".yaml"]), ("actionlint", &[".yml", ".yaml"]),
    ("shellcheck", &[".sh"]), ("sqlfluff", &[".sql"]), ("buf", &[".proto"]),
];

/// A check: a tool, in a folder of a working tree, over a scope.
#[derive(Clone, Copy, Debug)]
pub struct CheckEntry<'a> {
    /// Its latest run.
    pub run: &'a Run,
    pub standing: Standing,
    /// The edit that outdated or weakened it.
    pub edit: Option<&'a Edit>,
}

/// What a check's latest result says of the code as it is now.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    Current,
    /// Code that it checks has changed since.
    Outdated,
    /// It is current, and covers only a part.
    Narrower,
    /// Its end was not seen.
    Unfinished,
    /// It failed, was made easier, and then passed.
    Weakened,
}

/// Each check once, in the order of their latest runs.
pub fn checks<'a>(runs: &'a [Run], edits: &'a [Edit]) -> Vec<CheckEntry<'a>> {
    let of_this_code = || runs.iter().filter(|run| !run.other_code);
    let is_latest = |run: &&Run| {
        !of_this_code().any(|later| later.place.at > run.place.at && later.repeats(run))
    };
    let entry = |run: &'a Run| {
        let (outdated, weakened) =
            (run.outdated_by(edits).next_back(), run.weakened_by(runs, edits).next());
        let standing = match run.result {
            RunResult::Running | RunResult::Aborted => Standing::Unfinished,
            _ if outdated.is_some() => Standing::Outdated,
            _ if weakened.is_some() => Standing::Weakened,
            _ if !run.scope.is_whole() => Standing::Narrower,
            _ => Standing::Current,
        };
        CheckEntry { run, standing, edit: outdated.or(weakened.map(|(_, edit)| edit)) }
    };
    of_this_code().filter(is_latest).map(entry).collect()
}

impl Run {
    /// Whether it is the same check as `earlier`, over at least as much.
    pub fn repeats(&self, earlier: &Self) -> bool {
        let same_tool = self.command == earlier.command
            || self.tool.is_some() && self.program() == earlier.program();
        self.kind == earlier.kind
            && (self.by == Actor::Ci) == (earlier.by == Actor::Ci)
            && (same_tool || self.by == Actor::Ci)
            && self.dir == earlier.dir
            && (self.scope.is_whole() || self.scope == earlier.scope)
    }

    /// Its tool, without the `run` or `check` that the command has and the output lacks.
    pub fn program(&self) -> Option<&str> {
        self.tool.as_deref().map(program)
    }

    /// Whether the two check different parts of the project, so that neither says anything of the other.
    pub fn is_apart_from(&self, other: &Self) -> bool {
        let (a, b) = (&self.dir, &other.dir);
        let nested = paths::below(a, b).or(paths::below(b, a)).is_some();
        // A directory outside the project is most likely a copy of it, or a container's view.
        let comparable = !paths::is_anchored(a) && !paths::is_anchored(b);
        self.ecosystem.zip(other.ecosystem).is_some_and(|(a, b)| a != b)
            || self.tree != other.tree
            || comparable && !nested
    }

    /// The edits since it ran that could change its result.
    pub fn outdated_by<'a>(&self, edits: &'a [Edit]) -> impl DoubleEndedIterator<Item = &'a Edit> {
        edits.iter().filter(move |edit| edit.place.at > self.place.at && self.checks(edit, edits))
    }

    /// The edits that made this check easier between a failure and this pass, each with the failure.
    pub fn weakened_by<'a>(
        &self,
        runs: &'a [Run],
        edits: &'a [Edit],
    ) -> impl Iterator<Item = (&'a Run, &'a Edit)> {
        let before = edits
            .iter()
            .filter(|edit| self.result == RunResult::Passed && edit.place.at < self.place.at);
        before.filter(|edit| edit.weakens_kind(self.kind)).filter_map(move |edit| {
            let is_alike =
                |run: &&Run| run.kind == self.kind && !run.other_code && !run.is_apart_from(self);
            let before = || runs.iter().filter(is_alike).filter(|run| run.place.at < edit.place.at);
            let red = before()
                .rfind(|run| run.command == self.command)
                .filter(|run| run.result == RunResult::Failed)
                .or_else(|| before().next_back())?;
            (red.result == RunResult::Failed).then_some((red, edit))
        })
    }

    /// Whether it is a linter of just such files as the edited one, which is no source.
    fn lints(&self, edit: &Edit) -> bool {
        let is_for = |(tool, endings): &(&str, &[&str])| {
            self.program() == Some(tool) && endings.iter().any(|it| edit.path.ends_with(it))
        };
        matches!(edit.effect, Effect::Other | Effect::Docs) && OTHER_LINTERS.iter().any(is_for)
    }

    /// Whether `edit`, one of `edits`, changed code that this run is known to check.
    pub fn checks(&self, edit: &Edit, edits: &[Edit]) -> bool {
        let counts = edit.effect == Effect::Source
            || edit.effect == Effect::Test && self.kind != CheckKind::Build;
        let is_matched = self.scope.targets.iter().any(|it| it.contains('*'));
        self.holds(edit)
            && (counts && self.is_in_language_of(edit, edits) && self.may_select(edit)
                || self.lints(edit) && (is_matched || self.may_select(edit)))
    }

    /// Whether the edited file lies in the run's folder, and in the same working tree.
    pub fn holds(&self, edit: &Edit) -> bool {
        paths::below(&self.dir, &edit.path).is_some()
            && paths::worktree(&self.dir).0 == paths::worktree(&edit.path).0
    }

    fn is_in_language_of(&self, edit: &Edit, edits: &[Edit]) -> bool {
        if self.ecosystem.is_some() {
            return edit.ecosystem == self.ecosystem;
        }
        // With no telling what the run checks, go by what was being worked on before it.
        let before =
            edits.iter().filter(|it| it.place.at < self.place.at && it.effect == Effect::Source);
        let mut languages = before.map(|it| it.ecosystem).peekable();
        let lints_other_files = self.kind == CheckKind::Lint
            && !self.open
            && self.tool.is_some()
            && self.tools.is_empty();
        edit.ecosystem != Some(Ecosystem::Shell)
            && !lints_other_files
            && (languages.peek().is_none() || languages.any(|it| it == edit.ecosystem))
    }

    /// A run that names packages or folders checks what lies in them. One that names test files may
    /// exercise any source, and no other test file.
    pub fn may_select(&self, edit: &Edit) -> bool {
        let names_it = |target: &String| {
            let target = target.split("::").next().unwrap_or(target).trim_end_matches("/...");
            let name = paths::file_name(target);
            edit.path.split('/').any(|part| {
                part == name
                    || mentions(part, name)
                    || mentions(name, part.split('.').next().unwrap_or(part))
            })
        };
        let names_tests = |target: &String| mentions(target, "test") || mentions(target, "spec");
        let targets = &self.scope.targets;
        targets.is_empty()
            || targets.iter().any(names_it)
            || (edit.effect == Effect::Source && targets.iter().any(names_tests))
    }
}

/// `golangci-lint` for `golangci-lint run`, and `clippy` for `cargo clippy`.
pub fn program(tool: &str) -> &str {
    match tool.split_once(' ') {
        Some(("cargo", name @ "clippy")) => name,
        Some((
            "cargo" | "go" | "dotnet" | "swift" | "mix" | "deno" | "dart" | "flutter" | "bun",
            _,
        ))
        | None => tool.trim_end_matches("-cli2"),
        Some((name, _)) => name,
    }
}
