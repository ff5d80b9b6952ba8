//! Claude Code's session files.

mod background;
mod branch;
mod prompts;
mod results;

mod stream;
mod team;
mod vocabulary;

pub use self::prompts::is_injected;
pub use self::stream::{ClaudeStream, RESULT_ALONE};
pub use self::vocabulary::{BOOKKEEPING_ROWS, TOOLS};

use std::sync::LazyLock;

use memchr::memmem::{self, Finder};

use self::branch::{Branch, RowRole};
use self::team::Teammate;
use self::vocabulary::{ATTACHMENTS, NOTIFICATION};
use crate::error::ReadError;
use crate::event::{Actor, Event, Return};
use crate::format::{Format, RowStatus, SessionFields, Sink};
use crate::jobs::Jobs;
use crate::json::{self, Json};
use crate::recent::{Recent, SeenIds};
use crate::tools::{self, OpenCalls, ToolArguments};

const TOKENS: &[&str] =
    &["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens"];

#[derive(Default)]
pub struct ClaudeCode {
    calls: OpenCalls,
    /// Results that were written ahead of their calls, as a quick one can be.
    early: Recent<Return, 16>,
    jobs: Jobs,
    /// The jobs that are monitors, and the notifications of theirs that have been read.
    monitors: SeenIds,
    teammates: Recent<Teammate, 32>,
    /// A resume can write earlier rows again.
    rows: SeenIds,
    branch: Branch,
    /// Subagents whose calls are in this file, so that their own logs would repeat them.
    inline_agents: SeenIds,
    /// The message whose tokens were counted last. Each of its rows repeats them.
    counted: String,
    /// A slash command that is a prompt only if an expansion follows.
    command: Option<String>,
    /// The id given to the person's `!` command, until its output comes.
    typed_call: Option<String>,
}

impl Format for ClaudeCode {
    fn skips(&mut self, line: &[u8]) -> bool {
        static ROW_START: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new("{\"parentUuid\":"));
        let inner = |key| json::peek_inner_type(line, key);
        let holds_nothing = match json::peek_type(line) {
            Some("progress") => inner("data").is_some_and(|kind| kind != "agent_progress"),
            Some("queue-operation") => memmem::find(line, NOTIFICATION.as_bytes()).is_none(),
            Some("attachment") | None => {
                inner("attachment").is_some_and(|kind| !ATTACHMENTS.contains(&kind))
            }
            Some(kind) => BOOKKEEPING_ROWS.contains(&kind),
        };
        // After a crash in mid-row, the next row is written on the same line.
        let skips = holds_nothing && ROW_START.find(&line[1..]).is_none();
        if skips {
            self.branch.enter_unparsed(line);
        }
        skips
    }

    fn picks_up_at(&mut self, _: &[u8]) -> bool {
        (self.command, self.typed_call, self.branch) = (None, None, Branch::in_mid_file());
        true
    }

    fn read(&mut self, row: Json<'_>, out: &mut Sink<'_>) -> Result<RowStatus, ReadError> {
        let id = row.get("uuid").word();
        out.set_time(row.get("timestamp"));
        if !id.is_empty() {
            self.branch.enter(id, row.get("parentUuid").word(), role(row));
        }
        match row.kind() {
            "user" | "assistant" => {
                return Ok(self.conversation(row, id, row.get("isMeta").is_true(), out));
            }
            "attachment" if self.rows.is_new(id) && !is_inline(row, out) => {
                self.attachment(id, row.get("attachment"), out);
            }
            "attachment" => {}
            // Older versions repeat a subagent's rows in these.
            "progress" => {
                let data = row.get("data");
                self.inline(data.get("agentId").word(), data.get("message"), out);
            }
            // Older versions record nowhere else a notification that came in mid-turn.
            "queue-operation" => {
                let is_first_mention = row.get("operation").word() == "enqueue";
                self.notifications(&row.get("content").text(), is_first_mention, out);
            }
            kind if BOOKKEEPING_ROWS.contains(&kind) => {}
            _ => return Ok(RowStatus::Foreign),
        }
        Ok(RowStatus::Skipped)
    }
}

/// The blocks of this type in a row's message.
fn blocks<'a>(row: Json<'a>, kind: &'static str) -> impl Iterator<Item = Json<'a>> {
    row.get("message").get("content").objects().filter(move |block| block.kind() == kind)
}

fn holds_results(row: Json<'_>) -> bool {
    blocks(row, "tool_result").next().is_some()
}

fn role(row: Json<'_>) -> RowRole {
    match row.kind() {
        "assistant" => RowRole::Work,
        _ if holds_results(row) || row.get("isSidechain").is_true() => RowRole::Work,
        "user" | "attachment" if !row.get("isCompactSummary").is_true() => RowRole::Input,
        _ => RowRole::Note,
    }
}

/// Whether a subagent's row stands in its parent's file.
fn is_inline(row: Json<'_>, out: &Sink<'_>) -> bool {
    row.get("isSidechain").is_true() && out.known.subagent == Some(false)
}

impl ClaudeCode {
    /// Reads a `user` or `assistant` row. `is_meta` says that the harness wrote it, not a person.
    fn conversation(
        &mut self,
        row: Json<'_>,
        id: &str,
        is_meta: bool,
        out: &mut Sink<'_>,
    ) -> RowStatus {
        let message = row.get("message");
        let content = message.get("content");
        if !(content.is_string() || content.is_array() || content.is_object()) {
            return RowStatus::Damaged;
        }
        if !self.rows.is_new(id) {
            return RowStatus::Understood;
        }
        if is_inline(row, out) {
            self.inline(row.get("agentId").word(), row, out);
            return RowStatus::Understood;
        }
        // Claude Code writes notes of its own in the agent's name, with this for a model.
        let is_synthetic = message.get("model").word() == "<synthetic>";
        out.context(SessionFields {
            session: row.get("sessionId"),
            cwd: row.get("cwd"),
            model: if is_synthetic { Json::default() } else { message.get("model") },
            harness_version: row.get("version"),
            branch: row.get("gitBranch"),
            headless: row.get("entrypoint").word() == "sdk-cli",
            subagent: Some(row.get("isSidechain").is_true()),
            ..SessionFields::default()
        });
        match row.kind() {
            "user" if holds_results(row) => self.results(row, out),
            "user" => self.user_text(row, id, is_meta, out),
            _ if row.get("isApiErrorMessage").is_true() => out.push(Event::Interrupted),
            _ if is_synthetic => {}
            _ => self.assistant(message, out),
        }
        RowStatus::Understood
    }

    fn assistant(&mut self, message: Json<'_>, out: &mut Sink<'_>) {
        let (id, content) = (message.get("id"), message.get("content"));
        self.command = None;
        if self.counted != id.word() {
            id.word().clone_into(&mut self.counted);
            out.usage(message.get("usage"), TOKENS);
        }
        out.say(&content.str().unwrap_or_default(), id);
        for block in content.objects() {
            match block.kind() {
                "text" => out.say(&block.get("text").text(), id),
                "tool_use" => self.call(block, out.agent(), out),
                _ => {}
            }
        }
    }

    /// A subagent's row in its parent's file. Its words were not said to the person.
    fn inline(&mut self, agent: &str, row: Json<'_>, out: &mut Sink<'_>) {
        for block in blocks(row, "tool_use") {
            self.inline_agents.insert(agent, ());
            if self.rows.is_new(block.get("id").word()) {
                self.call(block, Actor::Subagent, out);
            }
        }
        self.results(row, out);
    }

    fn call(&mut self, block: Json<'_>, by: Actor, out: &mut Sink<'_>) {
        let (id, name) = (block.get("id").word(), block.get("name").word());
        let mut call = ToolArguments::new(tools::kind_of(TOOLS, name), block.get("input"));
        call.pending.job = call.pending.job.or_else(|| self.job_shown_by(&call.tool));
        self.calls.insert(id, call.pending);
        out.call(id, name, by, None, call.tool);
        if let Some(result) = self.early.remove(id) {
            out.finish(result);
        }
    }
}
