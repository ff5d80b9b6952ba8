//! GitHub Copilot CLI's `events.jsonl`.

use turnproof_base::MARKER;

use crate::error::ReadError;
use crate::event::{Actor, Cut, Dialect, Event, Exit, Return, Tool};
use crate::format::{Format, RowStatus, SessionFields, Sink};
use crate::jobs::{Jobs, Shown};
use crate::json::{self, Json};
use crate::output::{between, number_after, split_last_line, without_gutter};
use crate::tools::{self, OpenCalls, Pending, ToolArguments, ToolKind, ToolTable};

pub const TOOLS: &ToolTable = &[
    (ToolKind::Shell(Dialect::Posix), &["bash", "local_shell"]),
    (ToolKind::Shell(Dialect::PowerShell), &["powershell"]),
    (ToolKind::Read, &["view"]),
    (ToolKind::Write, &["create"]),
    (ToolKind::Replace, &["edit", "str_replace"]),
    (ToolKind::Editor, &["str_replace_editor"]),
    (ToolKind::Patch, &["apply_patch"]),
    (ToolKind::Search, &["grep", "rg", "glob"]),
    (ToolKind::Agent, &["task"]),
    (ToolKind::Ask, &["ask_user", "exit_plan_mode"]),
    (ToolKind::Poll, &["read_bash", "write_bash", "read_powershell", "write_powershell"]),
    (ToolKind::Kill, &["stop_bash", "stop_powershell"]),
    (ToolKind::Bookkeeping, &["report_intent", "update_todo", "skill", "store_memory", "sql"]),
    (ToolKind::Bookkeeping, &["list_bash", "list_powershell", "list_agents", "task_complete"]),
];

#[rustfmt::skip]
const EVENTS: &[&str] = &[
    "session.start", "session.resume", "session.context_changed", "session.compaction_complete",
    "session.error", "user.message", "assistant.message", "tool.execution_start",
    "tool.execution_complete", "system.notification", "session.usage_record", "abort",
    "session.task_complete", "tool.user_requested",
];

#[derive(Default)]
pub struct Copilot {
    calls: OpenCalls,
    jobs: Jobs,
    /// The agent has spoken and called nothing since.
    answered: bool,
    /// Newer versions give the tokens in rows of their own.
    has_usage_rows: bool,
}

impl Format for Copilot {
    fn skips(&mut self, line: &[u8]) -> bool {
        json::peek_type(line).is_some_and(|kind| kind.contains('.') && !EVENTS.contains(&kind))
    }

    fn picks_up_at(&mut self, line: &[u8]) -> bool {
        *self = Self::default();
        json::peek_type(line) == Some("user.message")
    }

    fn read(&mut self, row: Json<'_>, out: &mut Sink<'_>) -> Result<RowStatus, ReadError> {
        let (kind, data) = (row.kind(), row.get("data"));
        out.set_time(row.get("timestamp"));
        // A subagent's events stand among its parent's. Only its calls are evidence.
        let is_subagents = row.has("agentId") || data.has("parentToolCallId");
        match kind {
            _ if !EVENTS.contains(&kind) && kind.contains('.') => return Ok(RowStatus::Skipped),
            _ if !EVENTS.contains(&kind) => return Ok(RowStatus::Foreign),
            _ if !data.is_object() => return Ok(RowStatus::Damaged),
            // The person's own `!` command.
            "tool.user_requested" => self.call(data, Actor::Person, out),
            // The start of a call that the person requested.
            "tool.execution_start" if self.calls.get(data.get("toolCallId").word()).is_some() => {}
            "tool.execution_start" if is_subagents => self.call(data, Actor::Subagent, out),
            "tool.execution_start" => self.call(data, Actor::Agent, out),
            "tool.execution_complete" => self.result(data, out),
            _ if is_subagents => {}
            "user.message" => self.user(data, out),
            "assistant.message" => {
                out.model(data.get("model"));
                if !self.has_usage_rows {
                    out.usage(data, &["outputTokens"]);
                }
                out.say(&data.get("content").text(), data.get("messageId"));
                self.answered = true;
            }
            // In autopilot the agent ends its task with a call, whose summary the person is shown.
            "session.task_complete" => {
                out.say(&data.get("summary").text(), Json::default());
                self.answered = true;
            }
            "session.usage_record" => {
                out.usage(data.get("usage"), &["inputTokens", "outputTokens"]);
                self.has_usage_rows = true;
            }
            "system.notification" => {
                if std::mem::take(&mut self.answered) {
                    out.push(Event::Wake);
                }
                let shell = data.get("kind").get("shellId").raw().trim_matches('"');
                let exit = Exit::from_known(data.get("kind").get("exitCode").number());
                self.jobs.update(shell, exit, Shown::Nothing, out);
            }
            "session.compaction_complete" => out.compacted(&data.get("summaryContent").text()),
            "abort" | "session.error" => out.push(Event::Interrupted),
            _ => out.context(SessionFields {
                session: data.get("sessionId"),
                cwd: data.get("context").get("cwd").or(data.get("cwd")),
                branch: data.get("context").get("branch").or(data.get("branch")),
                harness_version: data.get("copilotVersion"),
                ..SessionFields::default()
            }),
        }
        Ok(RowStatus::Understood)
    }
}

impl Copilot {
    /// A hook's reason is written like a prompt, so only turnproof's own is known for what it is.
    fn user(&mut self, data: Json<'_>, out: &mut Sink<'_>) {
        let text = data.get("content").text();
        if text.trim_start().starts_with(MARKER) {
            out.feedback(&text);
        } else if !data.get("source").word().starts_with("skill") {
            out.prompt(&text, false);
        }
        self.answered = false;
    }

    fn call(&mut self, data: Json<'_>, by: Actor, out: &mut Sink<'_>) {
        let (id, name) = (data.get("toolCallId").word(), data.get("toolName").word());
        let (kind, input) = (tools::kind_of(TOOLS, name), data.get("arguments"));
        let mut call = ToolArguments::new(kind, input);
        // What a subagent does in the foreground is in this record, so its call hides nothing.
        if kind == ToolKind::Agent && !input.unquoted().contains("\"background\"") {
            call.tool = Tool::Bookkeeping;
        }
        self.answered &= by != Actor::Agent;
        self.calls.insert(id, call.pending);
        out.call(id, name, by, None, call.tool);
    }

    fn result(&mut self, data: Json<'_>, out: &mut Sink<'_>) {
        // `false` is about one command, which the person may have let out of the sandbox.
        if data.get("sandboxed").is_true() {
            out.sandboxed(true);
        }
        let id = data.get("toolCallId").word();
        let Some(Pending { kind, job }) = self.calls.remove(id) else { return };
        let (error, job) = (data.get("error"), job.unwrap_or_default());
        let code = data.get("shellExecution").get("exitCode").number();
        if !data.get("success").is_true() {
            let was_refused = matches!(error.get("code").word(), "denied" | "rejected");
            let exit = if was_refused { Exit::NotRun } else { Exit::Failed(code) };
            return out.finish(Return::new(id, exit, &error.get("message").text()));
        }
        let text = data.get("result").get("content").text();
        let is_too_large = text.starts_with("Output too large");
        let cut = Cut::End.only_if(is_too_large);
        let (output, exit, shell) = command(&text);
        match kind {
            ToolKind::Shell(_) => {
                let saved_at = between(&text, "Saved to: ", "\n").filter(|_| is_too_large);
                let result = Return::new(id, code.map_or(exit, Exit::from_code), output);
                return self.jobs.start(shell, result.missing(cut).saved(saved_at), out);
            }
            ToolKind::Poll => self.jobs.update(&job, exit, Shown::More(output, cut), out),
            ToolKind::Kill => self.jobs.update(&job, Exit::Aborted, Shown::Nothing, out),
            ToolKind::Read => {
                return out.finish(Return::new(id, Exit::Ok, &without_gutter(&text, &[". ", "."])));
            }
            _ => {}
        }
        let created = (kind == ToolKind::Write).then_some(true);
        out.finish(Return { created, ..Return::new(id, Exit::Ok, &text) });
    }
}

/// A command's output, how it stands and its shell's id, going by the note on its last line.
fn command(text: &str) -> (&str, Exit, &str) {
    let (output, last) = split_last_line(text);
    let Some(note) = last.strip_prefix('<') else { return (text, Exit::Unknown, "") };
    let shell = note.split_once("shellId: ").and_then(|(_, rest)| rest.split([' ', '>']).next());
    match (number_after(note, "exit code "), shell) {
        (Some(code), _) => (output, Exit::from_code(code), shell.unwrap_or_default()),
        (None, Some(shell)) => (output, Exit::Running, shell),
        (None, None) => (text, Exit::Unknown, ""),
    }
}
