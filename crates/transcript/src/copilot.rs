//! GitHub Copilot CLI's `events.jsonl`.

use serde::Deserialize;
use turnproof_base::MARKER;

use crate::codex::patch;
use crate::event::{Actor, Cut, Dialect, Event, Exit, Return, Tool};
use crate::format::{Format, Reading, RowError, Setting, Sink};
use crate::jobs::{Jobs, Shown};
use crate::json::{self, Json, Shape};
use crate::output::{between, number_after, split_last_line, without_gutter};
use crate::recent::Recent;
use crate::tools::{self, Kind, Pending, Table};

pub const TOOLS: &Table = &[
    (Kind::Shell(Dialect::Posix), &["bash", "local_shell"]),
    (Kind::Shell(Dialect::PowerShell), &["powershell"]),
    (Kind::Read, &["view"]),
    (Kind::Write, &["create"]),
    (Kind::Replace, &["edit", "str_replace"]),
    (Kind::Editor, &["str_replace_editor"]),
    (Kind::Patch, &["apply_patch"]),
    (Kind::Search, &["grep", "rg", "glob"]),
    (Kind::Agent, &["task"]),
    (Kind::Ask, &["ask_user", "exit_plan_mode"]),
    (Kind::Poll, &["read_bash", "write_bash", "read_powershell", "write_powershell"]),
    (Kind::Kill, &["stop_bash", "stop_powershell"]),
    (Kind::Bookkeeping, &["report_intent", "update_todo", "skill", "store_memory", "sql"]),
    (Kind::Bookkeeping, &["list_bash", "list_powershell", "list_agents", "task_complete"]),
];

#[rustfmt::skip]
const EVENTS: &[&str] = &[
    "session.start", "session.resume", "session.context_changed", "session.compaction_complete",
    "session.error", "user.message", "assistant.message", "tool.execution_start",
    "tool.execution_complete", "system.notification", "session.usage_record", "abort",
    "session.task_complete", "tool.user_requested",
];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Row<'a> {
    #[serde(borrow, rename = "type")]
    kind: Json<'a>,
    timestamp: Json<'a>,
    agent_id: Json<'a>,
    data: Shape<Data<'a>>,
}

/// The `data` of every event, and the small objects inside it.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Data<'a> {
    #[serde(borrow)]
    session_id: Json<'a>,
    copilot_version: Json<'a>,
    context: Json<'a>,
    cwd: Json<'a>,
    branch: Json<'a>,
    model: Json<'a>,
    content: Json<'a>,
    summary_content: Json<'a>,
    summary: Json<'a>,
    source: Json<'a>,
    message_id: Json<'a>,
    usage: Json<'a>,
    input_tokens: Json<'a>,
    output_tokens: Json<'a>,
    parent_tool_call_id: Json<'a>,
    tool_call_id: Json<'a>,
    tool_name: Json<'a>,
    arguments: Json<'a>,
    success: Json<'a>,
    result: Json<'a>,
    error: Json<'a>,
    message: Json<'a>,
    code: Json<'a>,
    kind: Json<'a>,
    shell_id: Json<'a>,
    shell_execution: Json<'a>,
    exit_code: Json<'a>,
    sandboxed: Json<'a>,
}

#[derive(Default)]
pub struct Copilot {
    /// Calls that await their result.
    calls: Recent<Pending, 1024>,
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

    fn read(&mut self, row: &str, out: &mut Sink<'_>) -> Result<Reading, RowError> {
        let row: Row<'_> = json::parse(row)?;
        let kind = row.kind.word();
        if !EVENTS.contains(&kind) {
            return Ok(if kind.contains('.') { Reading::Skipped } else { Reading::Foreign });
        }
        let Shape::Object(data) = row.data else { return Err(RowError::Damaged) };
        out.set_time(row.timestamp);
        // A subagent's events stand among its parent's. Only its calls are evidence.
        let is_subagents = row.agent_id.or(data.parent_tool_call_id).exists();
        match kind {
            // The person's own `!` command.
            "tool.user_requested" => self.call(&data, Actor::Person, out),
            // The start of a call that the person requested.
            "tool.execution_start" if self.calls.get(data.tool_call_id.word()).is_some() => {}
            "tool.execution_start" if is_subagents => self.call(&data, Actor::Subagent, out),
            "tool.execution_start" => self.call(&data, Actor::Agent, out),
            "tool.execution_complete" => self.result(&data, out),
            _ if is_subagents => {}
            "user.message" => self.user(&data, out),
            "assistant.message" => {
                out.context(Setting { model: data.model, ..Setting::default() });
                if !self.has_usage_rows {
                    out.usage(&[data.output_tokens]);
                }
                out.say(&data.content.text(), data.message_id);
                self.answered = true;
            }
            // In autopilot the agent ends its task with a call, whose summary the person is shown.
            "session.task_complete" => {
                out.say(&data.summary.text(), Json::default());
                self.answered = true;
            }
            "session.usage_record" => {
                let usage: Data<'_> = data.usage.object();
                out.usage(&[usage.input_tokens, usage.output_tokens]);
                self.has_usage_rows = true;
            }
            "system.notification" => {
                let news: Data<'_> = data.kind.object();
                if std::mem::take(&mut self.answered) {
                    out.push(Event::Wake);
                }
                let exit = news.exit_code.number().map_or(Exit::Unknown, Exit::from_code);
                self.jobs.update(news.shell_id.raw().trim_matches('"'), exit, Shown::Nothing, out);
            }
            "session.compaction_complete" => {
                out.push(Event::Compacted { summary: data.summary_content.text().into() });
            }
            "abort" | "session.error" => out.push(Event::Interrupted),
            _ => {
                let place: Data<'_> = data.context.object();
                out.context(Setting {
                    session: data.session_id,
                    cwd: place.cwd.or(data.cwd),
                    branch: place.branch.or(data.branch),
                    harness_version: data.copilot_version,
                    ..Setting::default()
                });
            }
        }
        Ok(Reading::Understood)
    }
}

impl Copilot {
    /// A hook's reason is written as a prompt, so only turnproof's own can be told.
    fn user(&mut self, data: &Data<'_>, out: &mut Sink<'_>) {
        let text = data.content.text();
        if text.trim_start().starts_with(MARKER) {
            out.feedback(&text);
        } else if !data.source.word().starts_with("skill") {
            out.prompt(&text, false);
        }
        self.answered = false;
    }

    fn call(&mut self, data: &Data<'_>, by: Actor, out: &mut Sink<'_>) {
        let (id, name, input) =
            (data.tool_call_id.word(), data.tool_name.word(), data.arguments.unquoted());
        let (kind, args) = (tools::kind_of(TOOLS, name), tools::args(&input));
        let tool = match kind {
            Kind::Patch => patch::tool(&args.input.str().unwrap_or(input.clone())),
            // What a subagent does is in this record, so its call hides nothing.
            Kind::Agent if !input.contains("\"background\"") => Tool::Bookkeeping,
            _ => args.tool(kind, &input),
        };
        self.answered &= by != Actor::Agent;
        self.calls.insert(id, args.pending(kind));
        out.call(id, name, by, None, tool);
    }

    fn result(&mut self, data: &Data<'_>, out: &mut Sink<'_>) {
        // `false` is about one command, which the person may have let out of the sandbox.
        if data.sandboxed.is_true() {
            out.sandboxed(true);
        }
        let id = data.tool_call_id.word();
        let Some(Pending { kind, job }) = self.calls.remove(id) else { return };
        let (error, job) = (data.error.object::<Data<'_>>(), job.unwrap_or_default());
        let code = data.shell_execution.object::<Data<'_>>().exit_code.number();
        if !data.success.is_true() {
            let was_refused = matches!(error.code.word(), "denied" | "rejected");
            let exit = if was_refused { Exit::NotRun } else { Exit::Failed(code) };
            return out.finish(Return::new(id, exit, &error.message.text()));
        }
        let text = data.result.object::<Data<'_>>().content.text();
        let saved_at =
            text.starts_with("Output too large").then(|| between(&text, "Saved to: ", "\n"));
        let cut = if saved_at.is_some() { Cut::End } else { Cut::Nothing };
        let (output, exit, shell) = command(&text);
        match kind {
            Kind::Shell(_) => {
                let result = Return::new(id, code.map_or(exit, Exit::from_code), output);
                return self.jobs.start(shell, result.missing(cut).saved(saved_at.flatten()), out);
            }
            Kind::Poll => self.jobs.update(&job, exit, Shown::More(output, cut), out),
            Kind::Kill => self.jobs.update(&job, Exit::Aborted, Shown::Nothing, out),
            _ => {}
        }
        let text =
            if kind == Kind::Read { without_gutter(&text, &[". ", "."]) } else { (&*text).into() };
        let created = (kind == Kind::Write).then_some(true);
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
