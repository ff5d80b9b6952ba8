//! The agent's calls as possible writers of files: when each was running, and what code it ran.

use std::collections::{BTreeMap, BTreeSet};

use turnproof_base::host::{Answer, FileInfo, Lack, Need};
use turnproof_base::{OperationKind, paths, text};
use turnproof_commands::Invocation;
use turnproof_commands::digest::{self, Observed};
use turnproof_transcript::{Exit, Tool, ToolUse};

use super::timeline::{Moment, Timeline};
use super::{Scene, checks_in};

const MAX_SCRIPTS: usize = 24;
const SCRIPT_BYTES: u32 = 64 << 10;
const SCRIPT_EXTENSIONS: &[&str] =
    &["sh", "bash", "py", "js", "mjs", "cjs", "ts", "rb", "pl", "ps1", "sed", "patch"];
/// `make` and `npm run` print the commands of a task within this many lines.
const ECHOED_LINES: usize = 4;
/// These change files too, but to what somebody has already committed.
const MOVES_HEAD: &[&str] = &["checkout", "switch", "pull", "merge", "rebase", "reset"];
/// Words by which code may start a check that it does not spell out as a command.
#[rustfmt::skip]
const STARTS_PROGRAMS: &[&str] = &[
    "subprocess", "system", "popen", "spawn", "child", "eval", "pytest", "unittest", "make", "just",
    "npm", "pnpm", "yarn",
];

/// Whether something is the agent's work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Own {
    No,
    Unknown,
    Yes,
}

pub(super) struct Activity<'a> {
    pub calls: Vec<Call<'a>>,
    /// The time of the last event, after which there is nothing to tell the calls apart by.
    ended: Option<i64>,
}

pub(super) struct Call<'a> {
    /// Its position in the timeline.
    pub moment: usize,
    pub used: &'a ToolUse,
    pub observations: &'a [Observed],
    pub is_earlier: bool,
    /// What a file counts as that was written during it, and that it does not name.
    pub own: Own,
    /// It ran code that may write any file, as `python fix.py` and `xargs sed -i` do.
    pub is_script: bool,
    /// Its command line and the scripts that it ran, once they have been read.
    pub code: Code,
    from: Option<i64>,
    /// `None` if it may have gone on to the end.
    until: Option<i64>,
}

/// Some source text, made ready for asking what occurs in it.
#[derive(Default)]
pub(super) struct Code {
    pub tokens: BTreeSet<String>,
    /// See [`squeezed`].
    pub squeezed: String,
    pub may_run_a_check: bool,
}

impl<'a> Activity<'a> {
    pub fn new(scene: &Scene<'_>, timeline: &Timeline<'a>) -> Self {
        let (root, moments) = (&scene.root_path(), &timeline.moments);
        let calls = moments.iter().enumerate().filter_map(|(position, moment)| {
            let used = moment.item.call()?;
            let test_commands = &scene.vocabulary.test_commands;
            let observations = &digest::of(used, None, root, test_commands).observations;
            let own = match used.call.tool {
                Tool::Agent { .. } => Some(Own::Yes),
                _ => observations.iter().map(|observed| writes(observed, used)).max(),
            };
            // Calls of one step may run in any order, so without a time of its own, this one
            // has ended only after them all.
            let is_later = |next: &&Moment<'_>| {
                let is_of_a_later_step =
                    |call: &ToolUse| moment.in_subagent || call.step > used.step;
                !next.in_subagent && next.item.call().is_none_or(is_of_a_later_step)
            };
            let next = || moments[position + 1..].iter().find(is_later)?.item.time;
            // Some harnesses give a call and its result the same time.
            let ended = used.ended.filter(|ended| Some(*ended) > moment.item.time);
            Some(Call {
                moment: position,
                used,
                observations,
                is_earlier: moment.earlier,
                own: own.unwrap_or(Own::No),
                is_script: own == Some(Own::Yes) && observations.iter().any(is_script),
                code: Code::default(),
                from: moment.item.time,
                until: ended.or_else(next).filter(|_| used.exit() != Exit::Running),
            })
        });
        // A whole session may have ended long ago, and none of its calls is still running.
        let last = moments.last().filter(|_| !timeline.is_whole_session);
        Self { calls: calls.collect(), ended: last.and_then(|last| last.item.time) }
    }

    pub fn of_this_task(&self) -> impl DoubleEndedIterator<Item = &Call<'a>> {
        self.calls.iter().filter(|call| !call.is_earlier)
    }

    /// Fills in each call's code. A file that the task changed is not read from disk, or else
    /// `python app.py` would account for every line of `app.py`.
    pub fn read_code(
        &mut self,
        scene: &Scene<'_>,
        is_changed: impl Fn(&str) -> bool,
    ) -> Result<(), Lack> {
        let (root, mut needs) = (scene.root_path(), Vec::new());
        let mut on_disk: BTreeMap<String, String> = BTreeMap::new();
        let mut written: BTreeMap<String, String> = BTreeMap::new();
        for call in &self.calls {
            for observed in call.observations {
                if let Observed::Change(change) = observed {
                    let text = change.new.as_deref().unwrap_or(call.used.input());
                    let path = root.join(&change.path).shortened(&root);
                    written.entry(path).or_default().extend([text, "\n"]);
                }
            }
        }
        // The latest calls matter most, so their scripts are read first.
        for call in self.calls.iter_mut().rev() {
            let edits = call.observations.iter().any(|seen| matches!(seen, Observed::Change(_)));
            if call.own != Own::Yes && !edits {
                continue;
            }
            let dir = root.join(call.used.call.cwd.as_deref().unwrap_or_default());
            let (mut texts, mut seen) = (vec![call.command()], BTreeSet::new());
            while let Some(text) = texts.pop() {
                call.code.add(&text);
                for path in scripts_in(&text).filter(|_| call.is_script) {
                    let path = dir.join(path).shortened(&root);
                    if seen.len() == MAX_SCRIPTS || !seen.insert(path.clone()) {
                        continue;
                    }
                    if !is_changed(&path)
                        && !on_disk.contains_key(&path)
                        && on_disk.len() < MAX_SCRIPTS
                    {
                        let need =
                            Need::File { path: root.join(&path).into(), limit: SCRIPT_BYTES };
                        let text = match scene.answers.ask(need, &mut needs) {
                            Some(Answer::Bytes(Ok(bytes))) => text::decode(bytes).into(),
                            _ => String::new(),
                        };
                        on_disk.insert(path.clone(), text);
                    }
                    texts.extend(on_disk.get(&path).into_iter().chain(written.get(&path)).cloned());
                }
            }
        }
        if needs.is_empty() { Ok(()) } else { Err(needs.into()) }
    }

    /// The calls of this task that may have been running when a file was last written.
    pub fn running_at(&self, modified: Option<i64>) -> impl Iterator<Item = &Call<'a>> {
        let time = modified.filter(|&time| self.ended.is_none_or(|ended| time <= ended));
        self.of_this_task().filter(move |call| call.was_running_at(time))
    }

    /// Whether the agent changed a file that no edit names, and that was last written at `modified`.
    pub fn wrote(&self, modified: Option<i64>) -> Own {
        // If the last write was somebody else's, a call may still have made an earlier one.
        let earlier = self.of_this_task().map(|call| call.own.min(Own::Unknown));
        self.running_at(modified).map(|call| call.own).chain(earlier).max().unwrap_or(Own::No)
    }
}

impl Call<'_> {
    /// Also true where a time is not known.
    pub fn was_running_at(&self, time: Option<i64>) -> bool {
        time.is_none_or(|time| {
            self.from.is_none_or(|from| from - FileInfo::CLOCK_SLACK_MS <= time)
                && self.until.is_none_or(|until| time <= until + FileInfo::CLOCK_SLACK_MS)
        })
    }

    /// What it typed, without its checks: a test's own code does not speak for a script beside it.
    fn command(&self) -> String {
        let mut command = self.used.input().to_owned();
        for observed in self.observations {
            match observed {
                Observed::Run { run, .. } => command = command.replace(&run.command, ""),
                Observed::Task { task: Some(_), .. } => {
                    let echoed = self.used.output().lines().take(ECHOED_LINES);
                    command.extend(echoed.flat_map(|line| ["\n", line]));
                }
                Observed::Change(change) if !self.is_script => {
                    command
                        .extend(change.old.iter().chain(&change.new).flat_map(|text| ["\n", text]));
                }
                _ => {}
            }
        }
        command
    }
}

impl Code {
    fn add(&mut self, text: &str) {
        // `2>&1` is no sign of a script that turns a 1 into a 2.
        let text = text.replace("2>&1", "").replace("2>", "");
        // In `\bfoo\n`, the word is `foo`.
        let unescaped = text.split('\\').skip(1).filter_map(|part| part.get(1..));
        self.tokens.extend(unescaped.chain([&*text]).flat_map(tokens).map(str::to_owned));
        self.squeezed += &squeezed(&text);
        self.may_run_a_check = self.may_run_a_check
            || STARTS_PROGRAMS.iter().any(|word| self.tokens.contains(*word))
            || !checks_in(&text).is_empty();
    }
}

/// The characters that formatters add and remove.
fn is_layout(letter: char) -> bool {
    letter.is_whitespace() || "\"'`,;(){}\\".contains(letter)
}

/// `text` without its layout, so that `f( a, 'b' )` and `f(a,"b")` are the same.
pub(super) fn squeezed(text: &str) -> String {
    text.chars().filter(|letter| !is_layout(*letter)).collect()
}

/// The words, numbers and operators of `text`.
pub(super) fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let words =
        text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    words.chain(text.matches(|letter: char| !letter.is_alphanumeric() && !is_layout(letter)))
}

/// Whether this stands for code of which the record does not say what files it wrote.
pub(super) fn is_script(observed: &Observed) -> bool {
    match observed {
        Observed::UnnamedChange | Observed::Task { .. } => true,
        Observed::Gap(cause) => cause.may_act(),
        Observed::Change(change) => change.path.contains(['*', '?', '$']),
        _ => false,
    }
}

fn writes(observed: &Observed, used: &ToolUse) -> Own {
    let moves_head = |command: &Invocation| {
        command.program == "git"
            && command.args.first().is_some_and(|word| MOVES_HEAD.contains(&word.as_str()))
    };
    match observed {
        Observed::UnnamedChange if Invocation::all(used).iter().any(moves_head) => Own::Unknown,
        _ if is_script(observed) => Own::Yes,
        Observed::Format => Own::Yes,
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

/// The words that look like the name of a script, such as `fix.py` and `./bin/migrate`.
fn scripts_in(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|letter: char| is_layout(letter) || "&|<".contains(letter));
    words.filter(|word| match paths::extension(word) {
        Some(extension) => SCRIPT_EXTENSIONS.contains(&extension),
        None => word.starts_with("./") && !word.ends_with('/'),
    })
}
