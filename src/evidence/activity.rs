//! What the agent did in a task that could have written files, beyond the edits that name theirs.

use std::collections::BTreeSet;

use turnproof_base::host::{Answer, FileInfo, Lack, Need};
use turnproof_base::paths::{self, RecordedPath};
use turnproof_base::{OperationKind, text};
use turnproof_commands::Invocation;
use turnproof_commands::digest::{self, Observed};
use turnproof_transcript::{Change, Exit, Item, Tool, ToolUse};

use super::Scene;

const MAX_SCRIPTS: usize = 12;
const SCRIPT_BYTES: u32 = 64 << 10;
const SCRIPT_EXTENSIONS: &[&str] =
    &["sh", "bash", "py", "js", "mjs", "cjs", "ts", "rb", "pl", "ps1", "sed"];
/// These change files too, but to what somebody has already committed.
const MOVES_HEAD: &[&str] = &["checkout", "switch", "pull", "merge", "rebase", "reset"];

/// Whether something is the agent's work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Own {
    No,
    Unknown,
    Yes,
}

#[derive(Default)]
pub(super) struct Activity {
    calls: Vec<Writer>,
    /// The time of the task's last event.
    ended: Option<i64>,
    /// All that the agent typed in calls that write, and the scripts that those ran.
    pub typed: String,
}

/// A call that may have written any file.
struct Writer {
    /// What a file that was written during it counts as.
    own: Own,
    from: Option<i64>,
    /// `None` if it may have gone on to the end.
    until: Option<i64>,
}

impl Activity {
    /// `is_changed` tells the files that the task changed. Running one of those explains nothing in it.
    pub fn read(
        scene: &Scene<'_>,
        root: &RecordedPath,
        is_changed: impl Fn(&str) -> bool,
    ) -> Result<Self, Lack> {
        let items: Vec<&Item> = scene.record.this_task().collect();
        let mut activity =
            Self { ended: items.last().and_then(|item| item.time), ..Self::default() };
        let (mut scripts, mut written) = (BTreeSet::new(), Vec::new());
        for (n, item) in items.iter().enumerate() {
            let Some(used) = item.call() else { continue };
            let observations =
                &digest::of(used, None, root, &scene.vocabulary.test_commands).observations;
            let own = match used.call.tool {
                Tool::Agent { .. } => Own::Yes,
                _ => observations.iter().map(|it| writes(it, used)).max().unwrap_or(Own::No),
            };
            if own != Own::No {
                // Calls of one step may run in any order, so this one has ended only after them all.
                let is_later = |next: &&&Item| next.call().is_none_or(|next| next.step > used.step);
                let next =
                    items[n + 1..].iter().find(is_later).filter(|_| used.exit() != Exit::Running);
                activity.calls.push(Writer {
                    own,
                    from: item.time,
                    until: next.and_then(|next| next.time),
                });
            }
            let edits = observations.iter().any(|it| matches!(it, Observed::Change(_)));
            if own == Own::Yes || (edits && matches!(used.call.tool, Tool::Shell { .. })) {
                activity.typed.extend([used.input(), "\n"]);
            }
            if own == Own::Yes {
                let dir = root.join(used.call.cwd.as_deref().unwrap_or_default());
                scripts.extend(scripts_in(used).map(|script| dir.join(&script).shortened(root)));
            }
            for observed in observations {
                if let Observed::Change(Change { path, new: Some(text), .. }) = observed
                    && is_script(path)
                {
                    written.push((RecordedPath::new(path).shortened(root), text.clone()));
                }
            }
        }

        let own_scripts = written.iter().filter(|(path, _)| scripts.contains(path));
        activity.typed.extend(own_scripts.map(|(_, text)| text.as_str()));
        let mut needs = Vec::new();
        for script in scripts.iter().filter(|script| !is_changed(script)).take(MAX_SCRIPTS) {
            let need = Need::File { path: root.join(script).into(), limit: SCRIPT_BYTES };
            if let Some(Answer::Bytes(Ok(bytes))) = scene.answers.ask(need, &mut needs) {
                activity.typed += &text::decode(bytes);
            }
        }
        if needs.is_empty() { Ok(activity) } else { Err(needs.into()) }
    }

    /// Whether the agent changed a file that no edit names, and that was last written at `modified`.
    pub fn wrote(&self, modified: Option<i64>) -> Own {
        // After the last event there is nothing to tell the calls apart by.
        let time = modified.filter(|&time| self.ended.is_some_and(|ended| time <= ended));
        let each = self.calls.iter().map(|call| {
            let slack = FileInfo::CLOCK_SLACK_MS;
            let was_running = time.is_none_or(|time| {
                call.from.is_none_or(|from| from - slack <= time)
                    && call.until.is_none_or(|until| time <= until + slack)
            });
            // The last write was somebody else's, but the call may have made an earlier one.
            if was_running { call.own } else { Own::Unknown }
        });
        each.max().unwrap_or(Own::No)
    }
}

fn writes(observed: &Observed, used: &ToolUse) -> Own {
    let moves_head = |command: &Invocation| {
        command.program == "git"
            && command.args.first().is_some_and(|it| MOVES_HEAD.contains(&&**it))
    };
    match observed {
        Observed::UnnamedChange if Invocation::all(used).iter().any(moves_head) => Own::Unknown,
        Observed::UnnamedChange | Observed::Format | Observed::Task { .. } => Own::Yes,
        Observed::Gap(cause) if cause.may_act() => Own::Yes,
        Observed::Change(change) if change.path.contains(['*', '?', '$']) => Own::Yes,
        Observed::Operation(operation) => match operation.kind {
            OperationKind::Install | OperationKind::Migration | OperationKind::Deploy => Own::Yes,
            // Its hooks may write.
            OperationKind::Commit => Own::Unknown,
            _ => Own::No,
        },
        // A check may update a snapshot, or generate code.
        Observed::Run { .. } => Own::Unknown,
        _ => Own::No,
    }
}

/// The words of a command line that look like the name of a script.
fn scripts_in(used: &ToolUse) -> impl Iterator<Item = String> {
    let words = used.input().split(|c: char| c.is_whitespace() || ";&|'\"".contains(c));
    words.filter(|word| is_script(word)).map(str::to_owned)
}

fn is_script(path: &str) -> bool {
    paths::extension(path).is_some_and(|extension| SCRIPT_EXTENSIONS.contains(&extension))
}
