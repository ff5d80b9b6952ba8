//! Pi's session files. Their rows form a tree, and the conversation is the path to the last one.

mod nested;

use std::ops::RangeInclusive;

use turnproof_base::MARKER;

use crate::error::ReadError;
use crate::event::{Actor, Cut, Dialect, Event, Exit, Return, Tool};
use crate::format::{Format, RowStatus, SessionFields, Sink};
use crate::json::Json;
use crate::output::{leading_number, split_last_line};
use crate::recent::SeenIds;
use crate::tools::{self, ToolArguments, ToolKind, ToolTable};

pub const TOOLS: &ToolTable = &[
    (ToolKind::Shell(Dialect::Posix), &["bash"]),
    (ToolKind::Shell(Dialect::PowerShell), &["powershell"]),
    (ToolKind::Read, &["read"]),
    (ToolKind::Write, &["write"]),
    (ToolKind::Replace, &["edit"]),
    (ToolKind::Search, &["grep", "find", "ls"]),
    (ToolKind::Agent, &["subagent"]),
    (ToolKind::Ask, &["ask_user_question", "question", "questionnaire"]),
    (ToolKind::Bookkeeping, &["todo"]),
];

/// The types of the rows, other than messages, that can be a session's first after its header.
pub const OPENING_ROWS: &[&str] = &["thinking_level_change", "model_change", "custom_message"];

#[derive(Default)]
pub struct Pi {
    /// The line of each row, by its id.
    lines: SeenIds<u64>,
    /// The line of the latest row.
    latest: Option<u64>,
    /// The lines of the branches that were left, in order.
    left: Vec<RangeInclusive<u64>>,
    /// The agent has ended its turn, and nothing has begun another.
    answered: bool,
    /// The rows came without a header.
    is_bare: bool,
    /// From the session's first row until something prompts the agent: what extensions told it.
    opening: Option<String>,
}

impl Format for Pi {
    fn read(&mut self, row: Json<'_>, out: &mut Sink<'_>) -> Result<RowStatus, ReadError> {
        let (kind, id, message) = (row.kind(), row.get("id"), row.get("message"));
        out.set_time(row.get("timestamp"));
        let is_header = kind == "session";
        let is_root = OPENING_ROWS.contains(&kind) && !row.has("parentId");
        match &out.known.session {
            // Another run begins.
            Some(known) if is_header && known != id.word() => return Ok(RowStatus::Foreign),
            Some(_) if is_root && self.is_bare => return Ok(RowStatus::Foreign),
            // The first row's id has to stand for the session's.
            None if !is_header => {
                out.context(SessionFields { session: id, ..SessionFields::default() });
                self.is_bare = true;
            }
            _ => {}
        }
        if self.latest.is_none() && is_root {
            self.opening = Some(String::new());
        }
        if is_header {
            out.context(SessionFields { session: id, cwd: row.get("cwd"), ..Default::default() });
            return Ok(RowStatus::Skipped);
        }
        if id.exists() {
            self.follow(id.word(), row.get("parentId"), out);
        }
        match kind {
            // `pi --mode json` prints each message when it ends.
            "message" | "message_end" if message.is_object() => self.message(message, id, out),
            "message" => return Ok(RowStatus::Damaged),
            "custom_message" => self.extension(&row.get("content").text(), out),
            "compaction" | "branch_summary" => out.compacted(&row.get("summary").text()),
            _ => return Ok(if id.exists() { RowStatus::Skipped } else { RowStatus::Foreign }),
        }
        Ok(RowStatus::Understood)
    }
}

impl Pi {
    /// If a row's parent is not the row before it, takes back all that followed the parent.
    fn follow(&mut self, id: &str, parent: Json<'_>, out: &mut Sink<'_>) {
        let parent = if parent.exists() { self.lines.get(parent.word()) } else { Some(0) };
        self.lines.insert(id, out.line);
        let (Some(parent), Some(latest)) = (parent, self.latest.replace(out.line)) else { return };
        if parent < latest {
            // The events of a branch that was left before are gone, from where it forked.
            let reentered = self.left.iter().find(|branch| branch.contains(&parent));
            let fork = reentered.map(|branch| branch.start() - 1);
            let line = fork.unwrap_or(parent);
            self.left.retain(|branch| *branch.end() <= line);
            self.left.push(line + 1..=latest);
            out.push(Event::RewindTo { line });
            if fork.is_some() {
                out.push(Event::Lost);
            }
        }
    }

    /// An extension's message sends the agent back only if it comes after the turn's end.
    fn extension(&mut self, text: &str, out: &mut Sink<'_>) {
        if std::mem::take(&mut self.answered) || text.starts_with(MARKER) {
            out.feedback(text);
        } else if let Some(opening) = &mut self.opening {
            text.clone_into(opening);
        }
    }

    fn message(&mut self, message: Json<'_>, id: Json<'_>, out: &mut Sink<'_>) {
        let (content, ending) = (message.get("content"), message.get("stopReason").word());
        match message.get("role").word() {
            "user" => {
                self.opening = None;
                out.prompt(&content.text(), false);
            }
            "assistant" => {
                // In a run that an extension drives, its message is the request.
                if let Some(request) = self.opening.take() {
                    out.prompt(&request, false);
                }
                out.model(message.get("model"));
                out.usage(message.get("usage"), &["totalTokens"]);
                out.say(&content.text(), id);
                content
                    .items()
                    .filter(|block| block.has("name"))
                    .for_each(|block| call(block, out));
                if matches!(ending, "aborted" | "error" | "length") {
                    out.push(Event::Interrupted);
                }
            }
            "toolResult" => {
                out.finish(result(message));
                nested::report(message, out);
            }
            // The person's own `!` command.
            "bashExecution" => {
                let exit = message.get("exitCode").number().map_or(Exit::Aborted, Exit::from_code);
                let tool = Tool::shell(&message.get("command").text());
                out.call(id.word(), "bash", Actor::Person, None, tool);
                return out.finish(Return::new(id.word(), exit, &message.get("output").text()));
            }
            _ => return,
        }
        self.answered = ending == "stop";
    }
}

fn call(block: Json<'_>, out: &mut Sink<'_>) {
    let name = block.get("name").word();
    let tool = ToolArguments::new(tools::kind_of(TOOLS, name), block.get("arguments")).tool;
    out.call(block.get("id").word(), name, Actor::Agent, None, tool);
}

fn result(message: Json<'_>) -> Return {
    let (id, text) = (message.get("toolCallId").word(), message.get("content").text());
    let kind = tools::kind_of(TOOLS, message.get("toolName").word());
    let (before, last) = split_last_line(&text);
    let (exit, output) = match last.strip_prefix("Command ") {
        _ if !message.get("isError").is_true() => (Exit::Ok, &*text),
        _ if !matches!(kind, ToolKind::Shell(_)) => (Exit::Failed(None), &*text),
        Some(how) => match how.strip_prefix("exited with code ").and_then(leading_number) {
            Some(code) => (Exit::from_code(code), before),
            None => (Exit::Aborted, before),
        },
        // Without that line, an extension or the person kept it from starting.
        None => (Exit::NotRun, &*text),
    };
    let (before, last) = split_last_line(output);
    match last.strip_prefix("[Showing ").and_then(|note| note.strip_suffix(']')) {
        Some(_) if kind == ToolKind::Read => Return::new(id, exit, before).missing(Cut::End),
        Some(note) => {
            let saved_at = note.split_once("Full output: ").map(|(_, path)| path);
            Return::new(id, exit, before).missing(Cut::BeforeEnd).saved(saved_at)
        }
        None => Return::new(id, exit, if output.trim() == "(no output)" { "" } else { output }),
    }
}
