//! One way to drive the core, natively or as the component, with made-up answers to its needs.

use std::cell::RefCell;

use serde_json::Value;
use turnproof_core::git;
use turnproof_core::host::{
    Answer, Completion, End, FileInfo, FileKind, GitCommand, Need, Response, Unreadable,
};
use turnproof_core::opinions::JevSettings;
use turnproof_core::policy::{Policy, SettingsFile, SettingsRole};
use turnproof_core::session::{Session, assess_with};
use turnproof_core::stop::Stop;

pub const CWD: &str = "/home/user/project";
pub const POLICY_PATH: &str = "/home/user/.turnproof/policy.toml";

/// All that a host sees of one stop, its follow-up included.
#[derive(Debug, Default, PartialEq)]
pub struct Seen {
    pub needs: Vec<Need>,
    pub key: String,
    pub action: String,
    pub steer: Option<String>,
    pub notice: Option<String>,
    /// Each row's file and line.
    pub rows: Vec<(String, String)>,
    pub state: String,
    pub mail: Vec<String>,
}

pub trait Host {
    fn feed(&mut self, chunk: &[u8]) -> Result<(), String>;
    fn stop(&mut self, stop: &Stop, policy: &str) -> Result<Seen, String>;
}

/// The `n`th stop of a session, after the one that gave `before`.
pub fn nth_stop(n: usize, before: &Seen) -> Stop {
    Stop {
        now: 1_798_000_000_000 + n as i64,
        seed: format!("seed {n}"),
        cwd: Some(CWD.into()),
        session: Some("session".into()),
        transcript: Some("/home/user/transcript.jsonl".into()),
        state: before.state.clone(),
        mail: before.mail.clone(),
        jev: Some(JevSettings::default()),
        secrets: vec!["dummy-jev-key".into()],
        ..Stop::default()
    }
}

/// Every path is a new file, and only the root of the file system is a repository.
fn file_at(path: &str) -> FileInfo {
    let is_missing = path.contains("/.git") && path != "/.git";
    let kind = if is_missing { FileKind::Missing } else { FileKind::File };
    let time = Some(1_900_000_000_000);
    FileInfo { real_path: path.to_owned(), kind, size: 0, modified: time, born: time }
}

/// What git prints in a repository that has no commit, where every file in question is untracked.
fn git_output(command: &GitCommand) -> String {
    let has = |word: &str| command.args.iter().any(|arg| arg == word);
    if has("status") {
        let names = command.args.iter().skip_while(|arg| *arg != ".git").skip(1);
        names.fold("# branch.head main\0".to_owned(), |output, name| output + "? " + name + "\0")
    } else if has("rev-parse") {
        "/.git\n".to_owned()
    } else {
        command.stdin.replace('\n', " missing\n")
    }
}

impl Seen {
    /// Notes the need, and answers it as a world in which files are untracked and checks fail.
    pub fn answer(&mut self, need: &Need) -> Answer {
        // The component never hands this to its host, so only its parts can be compared.
        if let Need::Git(query) = need {
            let seen = RefCell::new(self);
            return Answer::Git(git::facts(query, &|part| seen.borrow_mut().answer(part)));
        }
        // Two questions to git share their first parts, which the component asks only once.
        let is_part = matches!(need, Need::FileInfo(_) | Need::GitCommand(_));
        if !is_part || !self.needs.contains(need) {
            self.needs.push(need.clone());
        }
        match need {
            Need::SubagentLog { id } => {
                let log = crate::transcripts()
                    .into_iter()
                    .find(|path| path.ends_with(&format!("{id}.jsonl")));
                Answer::Bytes(
                    log.map(|path| std::fs::read(path).unwrap()).ok_or(Unreadable::Missing),
                )
            }
            Need::File { .. } => Answer::Bytes(Err(Unreadable::Missing)),
            Need::Git(_) => unreachable!("it was broken down above"),
            Need::FileInfo(paths) => {
                Answer::FileInfo(paths.iter().map(|path| file_at(path)).collect())
            }
            Need::GitCommand(command) => Answer::Bytes(Ok(git_output(command).into())),
            Need::Command(_) => Answer::Command(Completion {
                end: End::Exited(1),
                stdout: "1 failed, 2 passed in 0.03s\n".into(),
                stderr: String::new(),
                elapsed_ms: 30,
            }),
            Need::Http(request) => {
                let request: Value = serde_json::from_str(&request.body).unwrap();
                let body = crate::JevReply::answers(&request, 0.37).to_string();
                Answer::Http(Ok(Response { status: 200, headers: Vec::new(), body }))
            }
            Need::Wait { .. } => Answer::Waited,
            Need::Secret(_) | Need::Memory { .. } => Answer::Bytes(Err(Unreadable::Missing)),
        }
    }
}

/// The core, built for this machine.
pub struct Native(Session);

impl Default for Native {
    fn default() -> Self {
        Self(Session::new(None))
    }
}

impl Host for Native {
    fn feed(&mut self, chunk: &[u8]) -> Result<(), String> {
        self.0.feed(chunk).map_err(|error| error.to_string())
    }

    fn stop(&mut self, stop: &Stop, policy: &str) -> Result<Seen, String> {
        let file = SettingsFile::new(SettingsRole::User, POLICY_PATH, policy);
        let record = self.0.record().map_err(|error| error.to_string())?;
        let mut seen = Seen::default();
        let verdict =
            assess_with(record, stop, &Policy::load(&[file], CWD), &mut |need| seen.answer(need));
        let mut rows = verdict.rows;
        if let Some(mut follow_up) = verdict.follow_up.map(|work| work.start()) {
            let mut answer = None;
            loop {
                let step = follow_up.advance(stop.now, answer);
                rows.extend(step.rows);
                seen.mail.extend(step.mail);
                let Some(need) = step.need else { break };
                answer = Some(seen.answer(&need));
            }
        }
        Ok(Seen {
            key: verdict.key,
            action: format!("Action::{:?}", verdict.action),
            steer: verdict.steer.map(Into::into),
            notice: verdict.notice,
            rows: rows.iter().map(|row| (row.file(), row.line())).collect(),
            state: verdict.state,
            ..seen
        })
    }
}
