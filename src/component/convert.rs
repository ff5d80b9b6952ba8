//! Between the interface's types and the core's.

use turnproof_base::host::{
    Answer, Command, Completion, Credential, End, FileInfo, FileKind, GitCommand, Need, Request,
    Response, Unreachable, Unreadable,
};
use turnproof_log::Row;
use turnproof_opinions::Advance;
use turnproof_opinions::jev::JevSettings;
use turnproof_transcript::Harness;
use turnproof_verdict::Action;
use turnproof_verdict::policy::{Mode, Policy, SettingsFile, SettingsRole};

use super::{FollowUpResource, io, wit};
use crate::stop::{Stop, Verdict};

/// The stop, and the policy that its settings make.
pub(super) fn stop(stop: wit::Stop, start: Option<&str>) -> (Stop, Policy) {
    let files: Vec<SettingsFile> = stop.settings.into_iter().map(Into::into).collect();
    let mut policy = Policy::load_for(&files, start.unwrap_or(&stop.cwd), &stop.cwd);
    match stop.restraint {
        Some(wit::Restraint::Shadow) => {
            policy.settings.mode = policy.settings.mode.max(Mode::Shadow)
        }
        Some(wit::Restraint::Warn) => policy.settings.max_steers_per_task.0 = 0,
        None => {}
    }
    let stop = Stop {
        is_past: false,
        is_only_counted: false,
        now: stop.now,
        seed: stop.seed,
        cwd: Some(stop.cwd),
        session: stop.session_id,
        transcript: stop.transcript,
        message: stop.message,
        sent_back: stop.sent_back,
        background: stop.background,
        state: stop.state,
        mail: stop.mail,
        jev: stop.jev.map(|jev| JevSettings { base_url: jev.base_url, model: jev.model }),
        secrets: stop.secrets,
        secret_patterns: policy.secret_patterns.clone(),
    };
    (stop, policy)
}

impl From<wit::Harness> for Harness {
    fn from(harness: wit::Harness) -> Self {
        match harness {
            wit::Harness::ClaudeCode => Self::ClaudeCode,
            wit::Harness::Codex => Self::Codex,
            wit::Harness::GeminiCli => Self::GeminiCli,
            wit::Harness::Dsh => Self::Dsh,
            wit::Harness::Copilot => Self::Copilot,
            wit::Harness::Pi => Self::Pi,
            wit::Harness::Opencode => Self::Opencode,
        }
    }
}

impl From<wit::SettingsFile> for SettingsFile {
    fn from(file: wit::SettingsFile) -> Self {
        let role = match file.role {
            wit::Role::User => SettingsRole::User,
            wit::Role::Key => SettingsRole::Key,
            wit::Role::Project => SettingsRole::Project,
            wit::Role::Identity => SettingsRole::Identity,
            wit::Role::Worktree => SettingsRole::Worktree,
            wit::Role::MainTree => SettingsRole::MainTree,
            wit::Role::Switches => SettingsRole::Switches,
        };
        Self { role, path: file.path, content: file.content }
    }
}

impl From<Verdict> for wit::Verdict {
    fn from(verdict: Verdict) -> Self {
        Self {
            key: verdict.key,
            action: match verdict.action {
                Action::Pass => wit::Action::Pass,
                Action::Warn => wit::Action::Warn,
                Action::Steer => wit::Action::Steer,
            },
            steer: verdict.steer.map(Into::into),
            notice: verdict.notice,
            rows: verdict.rows.into_iter().map(Into::into).collect(),
            state: verdict.state,
            memories: verdict.memories,
            follow_up: verdict
                .follow_up
                .map(|work| wit::FollowUp::new(FollowUpResource::new(work.start()))),
        }
    }
}

impl From<Row> for wit::Row {
    fn from(row: Row) -> Self {
        Self { file: row.file(), line: row.line() }
    }
}

impl From<Advance> for wit::Step {
    fn from(step: Advance) -> Self {
        let rows = step.rows.into_iter().map(Into::into).collect();
        Self { rows, mail: step.mail, need: step.need.map(Into::into) }
    }
}

impl From<Need> for io::Need {
    fn from(need: Need) -> Self {
        match need {
            Need::SubagentLog { id } => Self::SubagentLog(id),
            Need::File { path, limit } => Self::File(io::FileQuery { path, limit }),
            Need::FileInfo(paths) => Self::FileInfo(paths),
            Need::GitCommand(GitCommand { args, env, stdin }) => {
                Self::Git(io::GitCommand { args, env, stdin })
            }
            Need::Git(_) => unreachable!("the component works out git facts itself"),
            Need::Command(Command {
                run,
                dir,
                stdin,
                base,
                timeout_ms,
                limit,
                is_confined,
                expected_ms,
            }) => Self::Command(io::Command {
                run,
                dir,
                stdin,
                base,
                timeout_ms,
                limit,
                is_confined,
                expected_ms,
            }),
            Need::Http(Request { url, credential, body, timeout_ms }) => {
                Self::Http(io::Request { url, credential: credential.into(), body, timeout_ms })
            }
            Need::Memory { key } => Self::Memory(key),
            Need::Wait { ms } => Self::Wait(ms),
            Need::Secret(credential) => Self::Secret(credential.into()),
        }
    }
}

impl From<Credential> for io::Credential {
    fn from(credential: Credential) -> Self {
        match credential {
            Credential::Anonymous => Self::Anonymous,
            Credential::Jev => Self::Jev,
            Credential::Variable(name) => Self::Variable(name),
        }
    }
}

impl From<io::Answer> for Answer {
    fn from(answer: io::Answer) -> Self {
        match answer {
            io::Answer::Bytes(bytes) => Self::Bytes(bytes.map_err(|error| match error {
                io::Unreadable::Missing => Unreadable::Missing,
                io::Unreadable::Failed(why) => Unreadable::Failed(why),
            })),
            io::Answer::FileInfo(infos) => {
                Self::FileInfo(infos.into_iter().map(Into::into).collect())
            }
            io::Answer::Command(io::Completion { end, stdout, stderr, elapsed_ms }) => {
                let end = match end {
                    io::End::Exited(code) => End::Exited(code),
                    io::End::NoSandbox => End::NoSandbox,
                    io::End::TimedOut => End::TimedOut,
                    io::End::Broke(why) => End::Broke(why),
                };
                Self::Command(Completion { end, stdout, stderr, elapsed_ms })
            }
            io::Answer::Http(reply) => Self::Http(match reply {
                Ok(io::Response { status, headers, body }) => {
                    Ok(Response { status, headers, body })
                }
                Err(io::Unreachable::TimedOut) => Err(Unreachable::TimedOut),
                Err(io::Unreachable::Failed(why)) => Err(Unreachable::Failed(why)),
            }),
            io::Answer::Waited => Self::Waited,
            io::Answer::Declined => Self::Declined,
        }
    }
}

impl From<io::FileInfo> for FileInfo {
    fn from(io::FileInfo { real_path, kind, size, modified, born }: io::FileInfo) -> Self {
        let kind = match kind {
            io::FileKind::Missing => FileKind::Missing,
            io::FileKind::File => FileKind::File,
            io::FileKind::Folder => FileKind::Folder,
            io::FileKind::Other => FileKind::Other,
        };
        Self { real_path, kind, size, modified, born }
    }
}
