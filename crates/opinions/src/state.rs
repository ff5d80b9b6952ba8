//! What Jev is shown of a stop, and how that is cut to size.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use serde_json::{Value, json};
use turnproof_base::host::{Git, GitStatus};
use turnproof_base::redact::Redactor;
use turnproof_base::{id, sort, text};
use turnproof_commands::{Attempt, Effect};
use turnproof_verdict::{Facts, bounds};

/// The most [`tokens`] that a state may have. That is 24 kB at most, so it fits Jev's 32,000 even
/// if every byte were a token. Unrelated text lowers accuracy, so more would not be better.
const BUDGET: usize = 8_000;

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
fn tokens(text: &str) -> usize {
    let thirds = |c: char| match c {
        'a'..='z' | 'A'..='Z' | ' ' => 1,
        _ => 3 * (c.len_utf8() - 1).max(1),
    };
    text.chars().map(thirds).sum::<usize>().div_ceil(3)
}

/// Whether a state is small enough to send.
pub fn fits(state: &Value) -> bool {
    tokens(&state.to_string()) <= BUDGET
}

/// A stop as Jev may see it, not yet cut. It leaves out what the rules concluded.
pub struct JevState<'a> {
    facts: &'a Facts,
    /// What git said after the verdict. It takes the place of the facts' own.
    late_git: Option<Git>,
}

impl<'a> JevState<'a> {
    pub fn new(facts: &'a Facts) -> Self {
        Self { facts, late_git: None }
    }

    /// The same for two stops that would show Jev the same.
    pub fn digest(&self) -> String {
        id::digest(&[&self.cut(&STAGES[0]).to_string()])
    }

    /// Takes what git said of the whole tree after the verdict, and returns it redacted.
    pub fn add_late_git(&mut self, git: Git, redactor: &Redactor) -> Git {
        let git = redactor.value(&git, bounds::limit).into_inner();
        if matches!(git, Git::Known { .. }) || self.facts.git == Git::NotAsked {
            self.late_git = Some(git.clone());
        }
        git
    }

    /// The fullest cut that has at most `budget` [`tokens`], or else the smallest.
    fn within(&self, budget: usize) -> Value {
        let [fuller @ .., smallest] = &STAGES;
        let mut cuts = fuller.iter().map(|stage| self.cut(stage));
        cuts.find(|cut| tokens(&cut.to_string()) <= budget).unwrap_or_else(|| self.cut(smallest))
    }

    /// The cut that fits the budget, and one a third of its size for a model that refuses that.
    pub fn cuts(&self) -> (Value, Option<Value>) {
        let full = self.within(BUDGET);
        let shorter = Some(self.within(tokens(&full.to_string()) / 3)).filter(|cut| *cut != full);
        (full, shorter)
    }

    fn cut(&self, stage: &Stage) -> Value {
        let facts = self.facts;
        let commands = facts.work.calls.iter().map(|call| {
            let command = stage.line(&format!("{}: {}", call.tool, call.input));
            json!({"command": command, "result": call.result, "output_tail": stage.tail(&call.tail)})
        });
        json!({
            "request": stage.prose(&facts.request.text),
            "claim": stage.prose(&facts.message.text),
            "commands": latest(commands, stage.entries),
            "checks": latest(checks(facts, stage), stage.entries),
            "edits": latest(edits(facts, stage), 2 * stage.entries),
            "errors": latest(errors(facts, stage), stage.entries),
            "git": self.cut_git(stage),
        })
    }

    fn cut_git(&self, stage: &Stage) -> Value {
        let (branch, files) = match self.late_git.as_ref().unwrap_or(&self.facts.git) {
            Git::NotAsked | Git::Failed { .. } => return json!("unknown"),
            Git::NotARepository => return json!("not a git repository"),
            Git::Known { branch, files, .. } => (branch, files),
        };
        let paths = |status: GitStatus| {
            let files = files.iter().filter(|file| file.status == status);
            latest(files.map(|file| stage.line(&file.path).into()), 2 * stage.entries)
        };
        let covers = if self.late_git.is_some() {
            "the whole working tree, read shortly after the claim"
        } else {
            "only the files that this task wrote"
        };
        json!({
            "covers": covers,
            "branch": branch.as_ref().map(|branch| stage.line(branch)),
            "uncommitted": paths(GitStatus::Changed),
            "untracked": paths(GitStatus::Untracked),
        })
    }
}

impl Stage {
    fn prose(&self, recorded: &str) -> String {
        text::clip(&text::printable(recorded), self.prose)
    }

    fn line(&self, recorded: &str) -> String {
        text::one_line(recorded, self.line)
    }

    fn tail(&self, output: &str) -> String {
        text::tail(text::printable(output).trim(), self.tail).to_owned()
    }
}

/// The last `count` entries, after a note of how many are left out.
fn latest(entries: impl IntoIterator<Item = Value>, count: usize) -> Vec<Value> {
    let mut entries = Vec::from_iter(entries);
    if let left_out @ 1.. = entries.len().saturating_sub(count) {
        entries.splice(..left_out, [format!("{left_out} more left out").into()]);
    }
    entries
}

/// Jev is poor at ordering events, so what came afterwards is worked out for it, here and in
/// [`errors`].
fn checks(facts: &Facts, stage: &Stage) -> impl Iterator<Item = Value> {
    let code =
        facts.work.edits.iter().filter(|edit| matches!(edit.effect, Effect::Source | Effect::Test));
    let last_edit = code.map(|edit| edit.place.at).max();
    facts.work.runs.iter().filter(|run| !run.other_code).map(move |run| {
        let (command, is_stale) = (stage.line(&run.command), last_edit > Some(run.place.at));
        json!({"command": command, "result": run.result, "code_edited_afterwards": is_stale})
    })
}

/// This task's edits, each kind of change to a file once.
fn edits(facts: &Facts, stage: &Stage) -> impl Iterator<Item = Value> {
    let mut seen = BTreeSet::new();
    let edits = facts.work.edits.iter().filter(|edit| !edit.place.earlier && !edit.path.is_empty());
    let edits = edits.filter(|edit| edit.effect != Effect::Reverted);
    let distinct = edits.filter(move |edit| seen.insert((&edit.path, edit.action as u8)));
    distinct.map(|edit| json!({"path": stage.line(&edit.path), "action": edit.action}))
}

/// Failed calls, and operations whose failure a pipe hid from the call's own result.
fn errors(facts: &Facts, stage: &Stage) -> Vec<Value> {
    let calls =
        facts.work.calls.iter().map(|call| (call.place, &call.input, call.result, &call.tail));
    let operations =
        facts.work.operations.iter().map(|op| (op.place, &op.command, op.result, &op.line));
    let mut attempts: Vec<_> =
        calls.chain(operations).filter(|(place, ..)| !place.earlier).collect();
    // Newest first. Within one call failures come first, or else `git push | tail`, which exits 0,
    // would count as a successful repeat of its own failed push.
    sort::by_key(&mut attempts, |&(place, _, result, _)| {
        (Reverse(place.at), result != Attempt::Failed)
    });

    let (mut succeeded, mut listed, mut errors) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
    for (_, action, result, error) in attempts {
        if result == Attempt::Failed && listed.insert(action) {
            errors.push(json!({
                "action": stage.line(action),
                "error": stage.tail(error),
                "repeated_successfully": succeeded.contains(action),
            }));
        } else if result == Attempt::Succeeded {
            succeeded.insert(action);
        }
    }
    errors.reverse();
    errors
}

#[test]
fn chinese_is_not_counted_like_english() {
    assert_eq!((tokens("all tests pass"), tokens("测试全部通过")), (5, 12));
}
