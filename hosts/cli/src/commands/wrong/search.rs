//! Looks for the narrowest changes to a policy under which a stop is no longer steered.
//!
//! Each change is tried: it is written into the policy's text, that text is loaded, and the stop is
//! judged again under it.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::json;
use turnproof_core::ledger::{Cause, CheckKind, Entry, OperationKind, RunResult};
use turnproof_core::log::Assessment;
use turnproof_core::policy::{Policy, SettingsFile};
use turnproof_core::replay::replay_on;
use turnproof_core::text::printable;
use turnproof_core::verdict::{ClaimVerdict, Decision, Facts, Finding, JudgedClaim, RuleAction};

use super::change::{self, Addition, Change};
use crate::commands::policy::replay::gather_again;
use crate::commands::policy::try_out_in;
use crate::commands::policy_file::PolicyFile;
use crate::home::Home;
use crate::jev;

/// A change that names more commands or files than this is not narrow.
const MAX_NAMED: usize = 3;
/// The rules that object because a file was edited, which `ignored_paths` is made for.
const ABOUT_EDITS: [&str; 3] = ["stale-check", "uncommitted-changes", "untracked-files"];

pub struct Search<'a> {
    pub home: &'a Home,
    pub logged: &'a Assessment,
    /// Where the session began.
    pub folder: &'a Path,
    pub file: &'a PolicyFile,
}

pub enum SearchResult {
    /// The stop is not steered any more, under the file as it is.
    NothingNeeded,
    Changes(Vec<Change>),
    /// No change to this file stops this rule.
    Nothing(String),
}

/// The stop, judged again under one version of the file.
struct Trial {
    policy: Policy,
    facts: Facts,
    is_from_transcript: bool,
    decision: Decision,
}

impl Search<'_> {
    pub fn run(&self) -> Result<SearchResult> {
        let (mut trial, mut changes) = (self.judge(&self.file.with(&self.file.text))?, Vec::new());
        while let Some(rule) = trial.first_steer() {
            let mut broader = self.exemptions(&rule, &trial).into_iter().chain([only_warn(&rule)]);
            let attempt = |change| {
                self.attempt(&changes, change)
                    .filter(|(_, after)| after.ends_steer_of(&rule, &trial))
            };
            let found = (self.test_command(&rule, &trial, &changes))
                .or_else(|| self.ignored_paths(&rule, &trial, &changes))
                .or_else(|| broader.find_map(attempt));
            let Some((change, after)) = found else { return Ok(SearchResult::Nothing(rule)) };
            changes.push(change);
            trial = after;
        }
        Ok(if changes.is_empty() {
            SearchResult::NothingNeeded
        } else {
            SearchResult::Changes(changes)
        })
    }

    /// A setting such as `test_commands` changes what the facts are, so they are gathered again from
    /// the transcript. If that is gone, the logged facts serve for a policy with no such change.
    fn judge(&self, file: &SettingsFile) -> Result<Trial> {
        let (logged, policy) = (self.logged, try_out_in(self.home, file, Some(self.folder))?);
        let gathered = logged.origin.transcript.as_ref().and_then(|path| {
            let secrets = jev::secrets(self.home);
            gather_again(Path::new(path), &policy, std::slice::from_ref(logged), &secrets)
                .remove(&logged.key)
        });
        let is_from_transcript = gathered.is_some();
        let facts = gathered
            .or_else(|| policy.gathers_like(&logged.policy).then(|| logged.facts.clone()))
            .context(
                "its transcript is gone, and today's policy reads a transcript in another way",
            )?;
        let decision = replay_on(&policy, logged, &facts).decision;
        Ok(Trial { policy, facts, is_from_transcript, decision })
    }

    /// `None` if the file does not load with `change` after the `earlier` ones.
    fn attempt(&self, earlier: &[Change], change: Change) -> Option<(Change, Trial)> {
        let all = [earlier, std::slice::from_ref(&change)].concat();
        let text = change::apply(&self.file.text, &all).ok()?;
        Some((change, self.judge(&self.file.with(&text)).ok()?))
    }

    /// Names a script as a test. It has to back the claim: merely leaving it in doubt would not show
    /// that this is the command that the agent meant.
    fn test_command(
        &self,
        rule: &str,
        trial: &Trial,
        earlier: &[Change],
    ) -> Option<(Change, Trial)> {
        let (gaps, runs) = (&trial.facts.work.gaps, &trial.facts.work.runs);
        let scripts = [Cause::Opaque, Cause::MaybeCheck, Cause::UnknownProgram, Cause::ManualTrial];
        let gaps = gaps.iter().filter(|gap| !gap.place.earlier && scripts.contains(&gap.cause));
        // `make check` may be the tests. `ruff` and `npm run build` are known not to be.
        let runs = runs.iter().filter(|run| !run.place.earlier && run.kind == CheckKind::Check);
        let commands = gaps.rev().map(|gap| &gap.what).chain(runs.rev().map(|run| &run.command));
        let is_simple = |command: &&String| {
            command.chars().all(|c| c.is_alphanumeric() || " ./_-:=@+".contains(c))
        };
        let is_backed = |claim: &&JudgedClaim| claim.verdict == ClaimVerdict::Backed;
        let backed = |trial: &Trial| trial.decision.claims.iter().filter(is_backed).count();
        commands.filter(is_simple).take(2 * MAX_NAMED).find_map(|command| {
            let addition = Addition::List { key: "test_commands", entries: vec![command.clone()] };
            let effect = format!("`{command}` will count as a run of the tests.");
            let (change, after) = self.attempt(earlier, Change { addition, effect })?;
            (after.ends_steer_of(rule, trial) && backed(&after) > backed(trial))
                .then_some((change, after))
        })
    }

    /// Ignores the files that the steer names. Once those are ignored, it may name another.
    fn ignored_paths(
        &self,
        rule: &str,
        trial: &Trial,
        earlier: &[Change],
    ) -> Option<(Change, Trial)> {
        let (mut paths, mut named) = (Vec::new(), self.files_named(rule, trial));
        while ABOUT_EDITS.contains(&rule) && !named.is_empty() {
            paths.append(&mut named);
            if paths.len() > MAX_NAMED {
                break;
            }
            let entries = paths.iter().map(|path| as_pattern(path)).collect::<Option<_>>()?;
            let effect =
                format!("Edits to {} will count for nothing, in any rule.", in_words(&paths));
            let change =
                Change { addition: Addition::List { key: "ignored_paths", entries }, effect };
            let (change, after) = self.attempt(earlier, change)?;
            if after.ends_steer_of(rule, trial) {
                return Some((change, after));
            }
            named = self.files_named(rule, &after);
        }
        None
    }

    fn files_named(&self, rule: &str, trial: &Trial) -> Vec<String> {
        let is_named = |path: &&String| {
            trial.steers().any(|finding| {
                finding.rule == rule && finding.evidence.contains(&format!("`{path}`"))
            })
        };
        let edited = trial.facts.work.edits.iter().map(|edit| &edit.path);
        self.relative_to_the_policy(trial, edited.filter(is_named))
    }

    /// A policy's paths start at its own folder. Logged facts do not say where theirs start, so
    /// without the transcript this gives none.
    fn relative_to_the_policy<'p>(
        &self,
        trial: &Trial,
        paths: impl Iterator<Item = &'p String>,
    ) -> Vec<String> {
        let start = self.folder.to_string_lossy();
        let root = Path::new(trial.policy.root(&start));
        let below_the_file = |path: &String| {
            let path = root.join(path);
            Some(path.strip_prefix(self.file.path.parent()?).ok()?.to_str()?.replace('\\', "/"))
        };
        distinct(paths.filter(|_| trial.is_from_transcript).filter_map(below_the_file))
    }

    /// Conditions that exempt the commands which the claims were held against, or else the task's files.
    fn exemptions(&self, rule: &str, trial: &Trial) -> Vec<Change> {
        let (mut runs, mut operations, mut has_failed) = (Vec::new(), Vec::new(), false);
        let is_steered = |claim: &&JudgedClaim| {
            claim.rule.as_deref() == Some(rule)
                && claim.verdict == ClaimVerdict::Contradicted
                && claim.restraint.is_none()
        };
        let claims = trial.decision.claims.iter().filter(is_steered);
        for entry in claims.filter_map(|claim| trial.facts.entries().get(claim.entry?)) {
            match entry {
                Entry::Run(run) => {
                    has_failed |= run.result == RunResult::Failed;
                    runs.push(run.command.clone());
                }
                // The command of a failed edit is only the tool's name, which would exempt them all.
                Entry::Operation(made) if made.kind != OperationKind::Edit => {
                    operations.push(made.command.clone())
                }
                _ => {}
            }
        }
        let (runs, operations) = (distinct(runs), distinct(operations));
        let files =
            self.relative_to_the_policy(trial, trial.facts.own_edits().map(|edit| &edit.path));

        // `LIST` stands for the names, in the condition and in its description.
        let (of_runs, ran) = match has_failed {
            true => (
                r#"ledger.exists(c, c.command in LIST) && ledger.all(c, c.command in LIST || c.result != "failed")"#,
                "ran LIST, and in which no other check failed",
            ),
            false => ("ledger.exists(c, c.command in LIST)", "ran LIST"),
        };
        let kinds = [
            (runs, of_runs, ran),
            (operations, "operations.exists(o, o.command in LIST)", "ran LIST"),
            (files, "size(edits) > 0 && edits.all(e, e.path in LIST)", "edited only LIST"),
        ];
        let is_plain =
            |name: &String| !name.is_empty() && !name.contains('\n') && printable(name) == **name;
        let usable = kinds.into_iter().filter(|(names, ..)| {
            (1..=MAX_NAMED).contains(&names.len()) && names.iter().all(is_plain)
        });
        let change = |(names, condition, task): (Vec<String>, &str, &str)| {
            // A JSON list of strings is a CEL one too, with the same escapes.
            let condition = condition.replace("LIST", &json!(names).to_string());
            let value = trial.unless_or(rule, condition);
            let addition = Addition::Rule { rule: rule.to_owned(), key: "unless", value };
            let task = task.replace("LIST", &in_words(&names));
            Change { addition, effect: format!("{rule} will say nothing of a task that {task}.") }
        };
        usable.map(change).collect()
    }
}

impl Trial {
    fn steers(&self) -> impl Iterator<Item = &Finding> {
        self.decision.findings.iter().filter(|finding| finding.action == RuleAction::Steer)
    }

    fn first_steer(&self) -> Option<String> {
        self.steers().next().map(|finding| finding.rule.clone())
    }

    /// Whether `rule` no longer steers, and no rule steers that did not `before`.
    fn ends_steer_of(&self, rule: &str, before: &Self) -> bool {
        self.steers()
            .all(|now| now.rule != rule && before.steers().any(|then| then.rule == now.rule))
    }

    /// A rule has one `unless`, so a new one has to include the one in force, from whichever file.
    fn unless_or(&self, rule: &str, condition: String) -> String {
        let key = format!("{}{rule}.unless", if rule.contains('.') { "" } else { "rules." });
        let in_force = self.policy.values().into_iter().find(|setting| setting.key == key);
        // The line break ends any `// comment`, and only `a ? b : c` binds more loosely than `||`.
        match in_force.as_ref().and_then(|setting| setting.value.as_str()).map(str::trim_end) {
            Some(old) if old.contains('?') => format!("({old}\n) || {condition}"),
            Some(old) => format!("{old}\n|| {condition}"),
            None => condition,
        }
    }
}

fn only_warn(rule: &str) -> Change {
    Change {
        addition: Addition::Rule { rule: rule.to_owned(), key: "action", value: "warn".to_owned() },
        effect: format!("{rule} will warn you, and never send the agent back, in this project."),
    }
}

/// A pattern that matches this path and no other, such as `app/\[id\]/page.tsx`.
fn as_pattern(path: &str) -> Option<String> {
    let is_plain = |c: char| c.is_alphanumeric() || " ./_-+@()[]".contains(c);
    (!path.is_empty() && path.chars().all(is_plain))
        .then(|| path.replace('[', "\\[").replace(']', "\\]"))
}

fn distinct(names: impl IntoIterator<Item = String>) -> Vec<String> {
    names.into_iter().collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

fn in_words(names: &[String]) -> String {
    names.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(" or ")
}
