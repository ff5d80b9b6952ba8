//! What `codex exec --json` prints: an item for each message and call, as it starts and ends.
//!
//! It leaves out the prompt, the model, the folders and the text of edits.

use super::command::{self, CallEnd};
use crate::error::ReadError;
use crate::event::{Actor, Dialect, Event, Exit, FileAction, Return, Tool};
use crate::format::{Format, RowStatus, SessionFields, Sink};
use crate::jobs::Jobs;
use crate::json::Json;
use crate::recent::Recent;
use crate::{patch, tools};

#[derive(Default)]
pub struct ExecStream {
    has_begun: bool,
    is_mid_turn: bool,
    /// Items that have started and not ended.
    open: Recent<(), 1024>,
    subagents: Jobs,
}

impl Format for ExecStream {
    fn is_mid_turn(&self) -> bool {
        self.is_mid_turn
    }

    fn read(&mut self, row: Json<'_>, out: &mut Sink<'_>) -> Result<RowStatus, ReadError> {
        let has_begun = std::mem::replace(&mut self.has_begun, true);
        if let Some(change) = row.kind().strip_prefix("turn.") {
            self.is_mid_turn = change == "started";
        }
        let (session, item) = (row.first_of(&["thread_id", "session_id"]), row.get("item"));
        match row.kind() {
            // `codex exec resume` goes on with the same thread.
            "thread.started" | "session.created" if has_begun => {
                let is_resumed = out.known.session.as_deref() == Some(session.word());
                self.open = Recent::default();
                return Ok(if is_resumed { RowStatus::Skipped } else { RowStatus::Foreign });
            }
            kind @ ("thread.started" | "session.created") => {
                out.context(SessionFields { session, ..SessionFields::default() });
                // The first versions did not mark their turns.
                if kind == "session.created" {
                    out.prompt("", false);
                }
            }
            "turn.started" => out.prompt("", false),
            "turn.completed" => {
                out.usage(row.get("usage"), &["input_tokens", "output_tokens"]);
                out.push(Event::Ended);
            }
            "turn.failed" => out.push(Event::Interrupted),
            "item.started" | "item.completed" if !item.is_object() => {
                return Ok(RowStatus::Damaged);
            }
            "item.started" => self.item(item, false, out),
            "item.completed" => self.item(item, true, out),
            // An error that ends the turn is followed by `turn.failed`.
            "item.updated" | "error" => return Ok(RowStatus::Skipped),
            _ => return Ok(RowStatus::Foreign),
        }
        Ok(RowStatus::Understood)
    }
}

impl ExecStream {
    fn item(&mut self, item: Json<'_>, has_ended: bool, out: &mut Sink<'_>) {
        let (id, kind) = (item.get("id").word(), item.first_of(&["type", "item_type"]).word());
        let is_message = matches!(kind, "agent_message" | "assistant_message" | "plan");
        if is_message && has_ended {
            out.say(&item.get("text").text(), Json::default());
        }
        if is_message || matches!(kind, "reasoning" | "todo_list" | "error") {
            return;
        }
        if self.open.remove(id).is_none() {
            let (name, tool) = call(kind, item);
            out.call(id, &name, Actor::Agent, None, tool);
        }
        if !has_ended {
            // The agent sees a command's output as it comes, and the stream only at its end. So one
            // that never ends, such as a runner in watch mode, is left without a result.
            return self.open.insert(id, ());
        }
        // A call that starts a subagent goes on until a later one brings that subagent's report.
        let starts_subagent = item.has("agents_states") && item.has("prompt");
        match item.get("receiver_thread_ids").items().last().filter(|_| starts_subagent) {
            Some(agent) => self.subagents.start(agent.word(), Return::running(id), out),
            None => out.finish(result(id, item)),
        }
        for (agent, state) in item.get("agents_states").fields() {
            let exit = match state.get("status").word() {
                "completed" => Exit::Ok,
                "errored" => Exit::Failed(None),
                "shutdown" | "interrupted" => Exit::Aborted,
                _ => continue,
            };
            self.subagents.report(&agent, exit, state.get("message").str().as_deref(), out);
        }
    }
}

/// The name that a rollout has for this item's call, and what the call asked for.
fn call(kind: &str, item: Json<'_>) -> (String, Tool) {
    let name = item.get("tool").word();
    match kind {
        "command_execution" => {
            // The shell and its arguments were joined into one line, with quotes.
            let joined = item.get("command").text();
            let (command, dialect) = shlex::split(&joined)
                .and_then(|words| command::line_in_shell(&words))
                .unwrap_or_else(|| (joined.into_owned(), Dialect::Posix));
            ("exec_command".into(), Tool::Shell { command, dialect })
        }
        "file_change" => {
            let changes = item.get("changes").items().map(|file| {
                let action = match file.get("kind").word() {
                    "add" => FileAction::Create,
                    "delete" => FileAction::Delete,
                    _ => FileAction::Modify,
                };
                patch::whole_file(&file.get("path").text(), action)
            });
            ("apply_patch".into(), Tool::Edit { changes: changes.collect() })
        }
        "mcp_tool_call" => {
            let server = item.get("server").word();
            (format!("mcp__{server}__{name}"), tools::other(item.get("arguments").raw()))
        }
        "collab_tool_call" if item.has("prompt") => {
            (name.into(), Tool::Agent { task: tools::quoted(item.get("prompt")) })
        }
        "collab_tool_call" => (name.into(), Tool::Bookkeeping),
        _ => (kind.into(), tools::other(&item.get("query").text())),
    }
}

fn result(id: &str, item: Json<'_>) -> Return {
    let answer = item.get("result").get("content").or(item.get("error").get("message"));
    let output = item.get("aggregated_output").or(answer).text();
    let exit = match (item.get("status").word(), item.get("exit_code").number()) {
        ("declined", _) => Exit::NotRun,
        (_, Some(code)) => command::exit_of(code, &output),
        // The turn ended while the command ran.
        _ if item.has("command") => return Return::unfinished(id, &output),
        ("completed", _) => Exit::Ok,
        ("failed", _) => Exit::Failed(None),
        _ => return Return::unfinished(id, ""),
    };
    CallEnd::new(exit, output).to_return(id)
}
