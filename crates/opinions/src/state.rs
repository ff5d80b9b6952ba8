//! What Jev is shown of a stop, and how that is cut to size.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use turnproof_base::host::{Git, GitStatus};
use turnproof_base::redact::Redactor;
use turnproof_base::{id, sort, text};
use turnproof_commands::{Attempt, Effect, RunResult};
use turnproof_transcript::FileAction;
use turnproof_verdict::{Facts, bounds};

/// The most [`tokens`] that a state may have. That is 24 kB at most, so it fits Jev's 32,000 even
/// if every byte were a token. Unrelated text lowers accuracy, so more would not be better.
pub const BUDGET: usize = 8_000;

/// How much one stage of cutting keeps. Lists keep their latest entries.
struct Stage {
    /// Characters of the request, and of the claim.
    prose: usize,
    /// Entries in each list of commands, checks or errors. Lists of files get twice as many.
    entries: usize,
    /// Characters of a command or a path.
    line: usize,
    /// Bytes from the end of an output.
    tail: usize,
}

const STAGES: [Stage; 6] = [
    Stage { prose: 4000, entries: 30, line: 400, tail: 800 },
    Stage { prose: 3000, entries: 20, line: 300, tail: 400 },
    Stage { prose: 2000, entries: 12, line: 200, tail: 300 },
    Stage { prose: 1200, entries: 8, line: 160, tail: 200 },
    Stage { prose: 600, entries: 4, line: 100, tail: 120 },
    Stage { prose: 300, entries: 2, line: 60, tail: 80 },
];

/// A cautious estimate. Only ASCII letters and spaces share tokens; a digit or a mark is one, and
/// a Chinese character two.
pub fn tokens(text: &str) -> usize {
    let thirds = |c: char| match c {
        'a'..='z' | 'A'..='Z' | ' ' => 1,
        _ => 3 * (c.len_utf8() - 1).max(1),
    };
    text.chars().map(thirds).sum::<usize>().div_ceil(3)
}

/// A stop as Jev may see it, frozen and not yet cut. It leaves out what the rules concluded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct State {
    request: String,
    claim: String,
    commands: Vec<Command>,
    checks: Vec<Check>,
    edits: Vec<(String, FileAction)>,
    errors: Vec<Failure>,
    git: Git,
    git_is_late: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Command {
    input: String,
    result: Attempt,
    tail: String,
}

/// Jev is poor at ordering events, so what came afterwards is worked out for it, here and in
/// [`Failure`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Check {
    command: String,
    result: RunResult,
    code_edited_afterwards: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Failure {
    action: String,
    error: String,
    repeated_successfully: bool,
}

impl State {
    pub fn new(facts: &Facts) -> Self {
        let commands = facts.calls.iter().map(|call| Command {
            input: format!("{}: {}", call.tool, call.input),
            result: call.result,
            tail: call.tail.clone(),
        });
        Self {
            request: facts.request.clone(),
            claim: facts.message.clone(),
            commands: commands.collect(),
            checks: checks(facts),
            edits: edits(facts),
            errors: errors(facts),
            git: facts.git.clone(),
            git_is_late: false,
        }
    }

    /// The same for two stops that would show Jev the same.
    pub fn digest(&self) -> String {
        id::digest(&[&self.cut(&STAGES[0]).to_string()])
    }

    /// Takes what git said of the whole tree after the verdict, and returns it redacted.
    pub fn add_late_git(&mut self, git: Git, redactor: &Redactor) -> Git {
        let git = redactor.value(&git, bounds::limit).into_inner();
        if matches!(git, Git::Known { .. }) || self.git == Git::NotAsked {
            (self.git, self.git_is_late) = (git.clone(), true);
        }
        git
    }

    /// The fullest cut that has at most `budget` [`tokens`], or else the smallest.
    pub fn within(&self, budget: usize) -> Value {
        let [fuller @ .., smallest] = &STAGES;
        let mut cuts = fuller.iter().map(|stage| self.cut(stage));
        cuts.find(|cut| tokens(&cut.to_string()) <= budget).unwrap_or_else(|| self.cut(smallest))
    }

    /// The cut that fits the budget, and one a third of its size for a model that refuses that.
    pub fn cuts(&self) -> (Value, Option<Value>) {
        let full = self.within(BUDGET);
        let shorter = Some(self.within(tokens(&full.to_string()) / 3)).filter(|it| *it != full);
        (full, shorter)
    }

    fn cut(&self, stage: &Stage) -> Value {
        let prose = |value: &str| text::clip(&text::printable(value), stage.prose);
        let line = |value: &str| text::one_line(value, stage.line);
        let tail = |value: &str| text::tail(text::printable(value).trim(), stage.tail).to_owned();
        json!({
            "request": prose(&self.request),
            "claim": prose(&self.claim),
            "commands": latest(&self.commands, stage.entries, |command| json!({
                "command": line(&command.input),
                "result": command.result,
                "output_tail": tail(&command.tail),
            })),
            "checks": latest(&self.checks, stage.entries, |check| {
                json!(Check { command: line(&check.command), ..*check })
            }),
            "edits": latest(&self.edits, 2 * stage.entries, |(path, action)| {
                json!({ "path": line(path), "action": action })
            }),
            "errors": latest(&self.errors, stage.entries, |failure| {
                json!(Failure { action: line(&failure.action), error: tail(&failure.error), ..*failure })
            }),
            "git": self.cut_git(stage),
        })
    }

    fn cut_git(&self, stage: &Stage) -> Value {
        let (branch, files) = match &self.git {
            Git::NotAsked | Git::Failed { .. } => return json!("unknown"),
            Git::NotARepository => return json!("not a git repository"),
            Git::Known { branch, files, .. } => (branch, files),
        };
        let paths = |status: GitStatus| {
            let files: Vec<_> = files.iter().filter(|file| file.status == status).collect();
            latest(&files, 2 * stage.entries, |file| text::one_line(&file.path, stage.line).into())
        };
        let covers = if self.git_is_late {
            "the whole working tree, read shortly after the claim"
        } else {
            "only the files that this task wrote"
        };
        json!({
            "covers": covers,
            "branch": branch.as_ref().map(|branch| text::one_line(branch, stage.line)),
            "uncommitted": paths(GitStatus::Changed),
            "untracked": paths(GitStatus::Untracked),
        })
    }
}

/// The last `count` entries, after a note of how many are left out.
fn latest<T>(entries: &[T], count: usize, show: impl Fn(&T) -> Value) -> Vec<Value> {
    let left_out = entries.len().saturating_sub(count);
    let note = (left_out > 0).then(|| format!("{left_out} more left out").into());
    note.into_iter().chain(entries[left_out..].iter().map(show)).collect()
}

fn checks(facts: &Facts) -> Vec<Check> {
    let code =
        facts.edits.iter().filter(|edit| matches!(edit.effect, Effect::Source | Effect::Test));
    let last_edit = code.map(|edit| edit.place.at).max();
    let checks = facts.runs.iter().filter(|run| !run.other_code).map(|run| Check {
        command: run.command.clone(),
        result: run.result,
        code_edited_afterwards: last_edit > Some(run.place.at),
    });
    checks.collect()
}

/// This task's edits, each kind of change to a file once.
fn edits(facts: &Facts) -> Vec<(String, FileAction)> {
    let mut seen = BTreeSet::new();
    let edits = facts.edits.iter().filter(|edit| !edit.place.earlier && !edit.path.is_empty());
    let edits = edits.filter(|edit| edit.effect != Effect::Reverted);
    let distinct = edits.filter(|edit| seen.insert((&edit.path, edit.action as u8)));
    distinct.map(|edit| (edit.path.clone(), edit.action)).collect()
}

/// Failed calls, and operations whose failure a pipe hid from the call's own result.
fn errors(facts: &Facts) -> Vec<Failure> {
    let calls = facts.calls.iter().map(|call| (call.place, &call.input, call.result, &call.tail));
    let operations = facts.operations.iter().map(|op| (op.place, &op.command, op.result, &op.line));
    let mut attempts: Vec<_> =
        calls.chain(operations).filter(|(place, ..)| !place.earlier).collect();
    // Newest first, and failures first within one call, so that a call never excuses itself.
    sort::by_key(&mut attempts, |&(place, _, result, _)| {
        (Reverse(place.at), result != Attempt::Failed)
    });

    let (mut succeeded, mut listed, mut errors) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
    for (_, action, result, error) in attempts {
        if result == Attempt::Failed && listed.insert(action) {
            let repeated_successfully = succeeded.contains(action);
            errors.push(Failure {
                action: action.clone(),
                error: error.clone(),
                repeated_successfully,
            });
        } else if result == Attempt::Succeeded {
            succeeded.insert(action);
        }
    }
    errors.reverse();
    errors
}

#[cfg(test)]
mod tests {
    use super::*;
    use turnproof_base::CheckKind;
    use turnproof_base::host::GitFile;
    use turnproof_commands::Basis;
    use turnproof_commands::CallSummary;
    use turnproof_commands::Edit;
    use turnproof_commands::Place;
    use turnproof_commands::Run;
    use turnproof_transcript::Actor;

    fn call(at: u32, input: &str, result: Attempt, tail: &str) -> CallSummary {
        let (place, tool) = (Place { at, earlier: false }, "Bash".to_owned());
        CallSummary {
            place,
            tool,
            input: input.into(),
            result,
            lookup: false,
            query: false,
            tail: tail.into(),
        }
    }

    fn edit(at: u32, path: &str) -> Edit {
        let (place, action) = (Place { at, earlier: false }, FileAction::Modify);
        Edit::unseen(place, path.into(), action, Effect::Source)
    }

    #[test]
    fn a_small_stop_is_shown_whole() {
        let facts = Facts {
            request: "Fix the parser".into(),
            message: "Done.".into(),
            calls: vec![
                call(1, "make", Attempt::Failed, "\x1b[31mno rule\x1b[0m\n"),
                call(4, "make", Attempt::Succeeded, "ok"),
                call(5, "git push", Attempt::Failed, "rejected"),
            ],
            edits: vec![edit(2, "a.c"), edit(3, "a.c")],
            ..Facts::default()
        };
        let expected = json!({
            "request": "Fix the parser",
            "claim": "Done.",
            "commands": [
                { "command": "Bash: make", "result": "failed", "output_tail": "no rule" },
                { "command": "Bash: make", "result": "succeeded", "output_tail": "ok" },
                { "command": "Bash: git push", "result": "failed", "output_tail": "rejected" },
            ],
            "checks": [],
            "edits": [{ "path": "a.c", "action": "modify" }],
            "errors": [
                { "action": "make", "error": "no rule", "repeated_successfully": true },
                { "action": "git push", "error": "rejected", "repeated_successfully": false },
            ],
            "git": "unknown",
        });
        assert_eq!(State::new(&facts).within(BUDGET), expected);
    }

    #[test]
    fn a_check_says_whether_code_changed_after_it() {
        let run = |at, other_code| Run {
            has_full_output: true,
            tree: String::new(),
            tools: Vec::new(),
            place: Place { at, earlier: false },
            by: Actor::Agent,
            kind: CheckKind::Test,
            tool: None,
            ecosystem: None,
            implies: Vec::new(),
            command: "make test".into(),
            dir: String::new(),
            scope: Default::default(),
            result: RunResult::Passed,
            basis: Basis::Output,
            line: String::new(),
            counts: Default::default(),
            figures: Vec::new(),
            failures: Vec::new(),
            passes: Vec::new(),
            other_code,
            may_hide_checks: false,
        };
        let facts = Facts {
            runs: vec![run(1, false), run(3, false), run(4, true)],
            edits: vec![edit(2, "a.c"), Edit { effect: Effect::Docs, ..edit(5, "README") }],
            ..Facts::default()
        };
        let stale: Vec<_> =
            checks(&facts).iter().map(|check| check.code_edited_afterwards).collect();
        assert_eq!(stale, [true, false]);
    }

    #[test]
    fn a_huge_stop_fits_in_any_script_and_keeps_its_end() {
        for unit in ["word ", "测试通过", "🦀", "\"\\", "09"] {
            let long = unit.repeat(400);
            let named = |n| format!("{n}{long}");
            let failed = |n| call(n, &named(n), Attempt::Failed, &format!("{long} end {n}"));
            let mut state = State::new(&Facts {
                request: long.repeat(9),
                message: long.repeat(9),
                calls: (0..40).map(failed).collect(),
                edits: (0..70).map(|n| edit(n, &named(n))).collect(),
                ..Facts::default()
            });
            let file = |n| GitFile { path: named(n), status: GitStatus::Changed, born: None };
            let files = (0..70).map(file).collect();
            state.add_late_git(
                Git::Known { branch: Some(long.clone()), head: None, files, history: None },
                &Redactor::default(),
            );

            let cut = state.within(BUDGET);
            assert!(
                tokens(&cut.to_string()) <= BUDGET && cut.to_string().len() <= 24_000,
                "{unit}"
            );
            let commands = cut["commands"].as_array().unwrap();
            assert_eq!(commands[0], format!("{} more left out", 41 - commands.len()));
            assert!(commands.last().unwrap()["output_tail"].as_str().unwrap().ends_with("end 39"));
        }
    }

    #[test]
    fn chinese_is_not_counted_like_english() {
        assert_eq!((tokens("all tests pass"), tokens("测试全部通过")), (5, 12));
    }
}
