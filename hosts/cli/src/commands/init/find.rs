//! Finds a project's checks in its past sessions, its files and its CI configuration, in that order.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use turnproof_core::ledger::{CheckKind, Ecosystem, RunResult};
use turnproof_core::paths::{self, RecordedPath};
use turnproof_core::shell::{Observed, digest_of};
use turnproof_core::transcript::Record;

use super::package::{self, Package};
use super::proposal::{Proposal, only_step};
use super::table::{CI_FILES, COMMANDS, TASK_NAMES, TASK_RUNNERS};
use crate::discover;
use crate::{home, transcript};

/// Only the latest sessions say how the project is tested today.
const MAX_SESSIONS: usize = 50;

/// At most one test, one type check and one linter for each language of each package.
pub fn proposals(root: &Path) -> Vec<Proposal> {
    let packages = Package::all(root);
    let mut found = from_sessions(root, &packages);
    for package in &packages {
        found.extend(from_files(package).chain(from_ci(package)));
    }
    // A `make test` that only hands the work on gives way to the packages' own tests.
    let tested: Vec<String> = found
        .iter()
        .filter(|check| check.kind == CheckKind::Test)
        .map(|check| check.dir.clone())
        .collect();
    found.retain(|check| {
        let hands_tests_on = check.kind == CheckKind::Test && check.ecosystem.is_none();
        !(hands_tests_on && tested.iter().any(|inner| is_inside(inner, &check.dir)))
    });
    found.sort_by(|a, b| (&a.dir, a.kind, a.lints_first).cmp(&(&b.dir, b.kind, b.lints_first)));
    let mut chosen: Vec<Proposal> = Vec::new();
    for check in found {
        if !chosen.iter().any(|earlier| covers(earlier, &check)) {
            chosen.push(check);
        }
    }
    chosen
}

/// A linter covers the folders below it. So do the tests of a Cargo workspace, a Gradle or Maven
/// build and a .NET solution, where a change to one member can break another.
fn covers(earlier: &Proposal, later: &Proposal) -> bool {
    let reaches_inside = earlier.kind != CheckKind::Test
        || matches!(earlier.ecosystem, Some(Ecosystem::Rust | Ecosystem::Jvm | Ecosystem::Dotnet))
            && earlier.ecosystem == later.ecosystem;
    earlier.kind == later.kind
        && earlier.ecosystem.zip(later.ecosystem).is_none_or(|(a, b)| a == b)
        && (earlier.dir == later.dir || reaches_inside && is_inside(&later.dir, &earlier.dir))
}

fn is_inside(inner: &str, outer: &str) -> bool {
    inner != outer && paths::below(outer, inner).is_some()
}

fn from_files(package: &Package) -> impl Iterator<Item = Proposal> {
    let tasks = TASK_RUNNERS.iter().flat_map(move |(file, runner)| {
        TASK_NAMES
            .split(' ')
            .filter_map(move |name| Some((format!("{runner} {name}"), package.find((file, ""))?)))
    });
    let commands = COMMANDS.iter().filter_map(|(signs, command)| {
        let files: Option<Vec<_>> = signs.iter().map(|&sign| package.find(sign)).collect();
        Some((command.to_string(), files?[0]))
    });
    tasks.chain(commands).filter_map(|(command, file)| {
        Proposal::new(package, &package.with_launcher(&command), file)
    })
}

/// Reads each line of a CI file as a command. A file that moves to another folder is left out,
/// since its lines do not say where they run.
fn from_ci(package: &Package) -> Vec<Proposal> {
    let mut found = Vec::new();
    for file in package.matching(CI_FILES) {
        let text = package.read(file).unwrap_or_default();
        let stays_here = !text.contains("working-directory") && !text.contains(" cd ");
        for line in text.lines().filter(|_| stays_here) {
            let line = line.trim().trim_start_matches("- ");
            let command =
                ["run:", "script:", "command:"].iter().find_map(|key| line.strip_prefix(key));
            // A word by itself, such as `shellcheck`, is more often in a list of packages to install.
            let command = command.or(line.contains(' ').then_some(line));
            found.extend(command.and_then(|command| Proposal::borrowed(package, command, file)));
        }
    }
    found
}

/// The commands that agents ran green more than once, the most frequent first.
fn from_sessions(root: &Path, packages: &[Package]) -> Vec<Proposal> {
    let mut files = discover::usual_sessions().files;
    files.sort_by_key(|file| Reverse(file.modified));
    let in_project = |recorded: &str| package::relative(root, &home::local(recorded)?);
    let own = files.iter().map(|file| &file.reference.path).filter(|path| {
        transcript::first_folder(path).is_some_and(|folder| in_project(&folder).is_some())
    });
    let mut counted: BTreeMap<(String, String), (usize, Proposal)> = BTreeMap::new();
    for mut session in own.take(MAX_SESSIONS).filter_map(|path| transcript::read(path, None).ok()) {
        let passed = session.record().map(green_commands).unwrap_or_default();
        let proposals = passed.iter().filter_map(|(dir, line)| {
            let dir = in_project(dir)?;
            Proposal::borrowed(packages.iter().find(|package| package.dir == dir)?, line, "")
        });
        for proposal in proposals {
            counted
                .entry((proposal.dir.clone(), proposal.run.clone()))
                .or_insert((0, proposal))
                .0 += 1;
        }
    }
    let mut habits: Vec<_> = counted.into_values().filter(|(times, _)| *times > 1).collect();
    habits.sort_by_key(|(times, _)| Reverse(*times));
    let with_source =
        |(times, habit)| Proposal { source: format!("{times} passing runs by agents"), ..habit };
    habits.into_iter().map(with_source).collect()
}

/// The folder and the text of each check that passed. The ledger drops launchers such as `uv run`,
/// so the text is cut from the line as the agent typed it.
fn green_commands(record: &Record) -> Vec<(String, String)> {
    let root = RecordedPath::new(record.root.as_deref().unwrap_or_default());
    let words = |command: &str| only_step(command).map(|step| step.words);
    let mut passed = Vec::new();
    for used in record.items().iter().filter_map(|item| item.call()) {
        for observed in &digest_of(used, None, &root, &[]).observations {
            if let Observed::Run { run, .. } = observed
                && run.result == RunResult::Passed
            {
                let mut parts =
                    used.input().split(['|', ';', '\n']).flat_map(|part| part.split("&&"));
                let typed = parts.find(|part| words(part) == words(&run.command));
                passed.extend(typed.map(|typed| (run.dir.clone(), typed.to_owned())));
            }
        }
    }
    passed
}
