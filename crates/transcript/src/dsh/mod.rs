//! DeepSeek Harness logs, formats v0 to v4, and the same events fed live with or without a header.

mod results;

mod vocabulary;

pub use self::vocabulary::TOOLS;

use turnproof_base::MARKER;

use self::results::{recorded_exit, status_line};

use self::vocabulary::{EVENTS, NEWEST_VERSION, PLUGIN, SCRIPT_ESCAPES, TOKENS};
use crate::error::ReadError;
use crate::event::{Event, Exit, Harness, Tool};
use crate::format::{Format, RowStatus, SessionFields, Sink};
use crate::jobs::{Jobs, Shown};
use crate::json::{self, Json};
use crate::output::contains_any;
use crate::recent::{Recent, SeenIds};
use crate::tools::{self, OpenCalls, ToolArguments, ToolKind};
use crate::turn::Turn;

/// Whether a row type is dsh's: `tool/call`, or a packed part of a stream such as `text-chunks`.
pub fn is_event(row_type: &str) -> bool {
    row_type.contains('/') || row_type.ends_with("-chunks")
}

#[derive(Default)]
pub struct Dsh {
    calls: OpenCalls,
    /// Exits recorded ahead of their calls' results, whose text can imitate any marker.
    exits: Recent<Exit, 1024>,
    jobs: Jobs,
    subagents: SeenIds,
    turn: Turn,
    /// The agent has spoken and called nothing since, so only a steer keeps the turn going.
    answered: bool,
    /// The `/goal` command whose first round has not begun.
    goal: Option<String>,
}

impl Format for Dsh {
    fn skips(&mut self, line: &[u8]) -> bool {
        json::peek_type(line).is_some_and(|kind| is_event(kind) && !EVENTS.contains(&kind))
    }

    fn read(&mut self, row: Json<'_>, out: &mut Sink<'_>) -> Result<RowStatus, ReadError> {
        let (kind, data) = (row.kind(), row.get("data"));
        out.set_time(row.first_of(&["time", "createdAt"]));
        // Pruning and compaction write shortened copies of earlier events.
        let is_read = EVENTS.contains(&kind) && !row.get("surfaceOp").raw().contains("replace");
        match kind {
            "session" => return header(row, out),
            _ if !is_event(kind) => return Ok(RowStatus::Foreign),
            _ if !is_read => return Ok(RowStatus::Skipped),
            _ if !data.is_object() => return Ok(RowStatus::Damaged),
            "tool/result" => return Ok(self.logged_result(data, out)),
            _ => self.event(kind, data, out),
        }
        Ok(RowStatus::Understood)
    }
}

fn header(row: Json<'_>, out: &mut Sink<'_>) -> Result<RowStatus, ReadError> {
    let (harness, newest) = (Harness::Dsh, NEWEST_VERSION);
    if let Some(version) = row.get("version").number().filter(|&version| version > newest) {
        return Err(ReadError::UnsupportedVersion { harness, version, newest });
    }
    let (session, cwd) = (row.get("id"), row.get("cwd"));
    let subagent = Some(row.get("origin").word() == "subagent");
    out.context(SessionFields { session, cwd, subagent, ..SessionFields::default() });
    Ok(RowStatus::Skipped)
}

impl Dsh {
    fn event(&mut self, kind: &str, data: Json<'_>, out: &mut Sink<'_>) {
        // A call that a script makes has a `subCallId`.
        let call_id = data.first_of(&["subCallId", "callId"]).word();
        match kind {
            "turn/start" => (self.turn, self.answered) = (Turn::Started, false),
            "turn/end" => {
                (self.turn, self.answered) = (Turn::Idle, false);
                if data.get("reason").get("kind").word() != "completed" {
                    out.push(Event::Interrupted);
                }
            }
            "user/message" => self.user(data, out),
            "assistant/message" => {
                let message = data.get("message");
                self.turn.work(out);
                self.answered = true;
                out.model(message.get("source").get("model"));
                out.usage(data.get("usage"), TOKENS);
                out.say(&message.get("content").text(), message.get("id"));
            }
            "tool/call" | "tool/code-dispatch-start" | "tool/ptc-dispatch-start" => {
                self.call(call_id, data, out)
            }
            "tool/code-dispatch" | "tool/ptc-dispatch" => {
                if self.calls.get(call_id).is_none() {
                    self.call(call_id, data, out);
                }
                self.result(call_id, data, data.get("error"), out);
            }
            "job/settled" => self.settled(data, out),
            "turnproof/exit" => {
                let code =
                    data.get("exitCode").number().filter(|_| !data.get("timedOut").is_true());
                self.exits.insert(call_id, code.map_or(Exit::Aborted, Exit::from_code));
            }
            // It does not name the call that started the subagent, which is known if only one is open.
            "subagent/catalog" => {
                let mut open = self.calls.iter().filter(|(_, call)| call.kind == ToolKind::Agent);
                let only = open.next().filter(|_| open.next().is_none()).map(|(id, _)| id.as_str());
                let child = data.get("childId").word();
                if self.subagents.is_new(child) {
                    out.subagent(child, only);
                }
            }
            "compaction/summary" => out.compacted(&data.get("summary").text()),
            "working-directory/change" => {
                out.context(SessionFields { cwd: data.get("cwd"), ..SessionFields::default() })
            }
            "sandbox/mode" => out.sandboxed(data.get("mode").word() != "danger-full-access"),
            "command/run" if data.get("name").word() == "goal" => {
                self.goal = Some(format!("/goal {}", data.get("args").text().trim()));
            }
            _ => {}
        }
    }

    fn user(&mut self, data: Json<'_>, out: &mut Sink<'_>) {
        let (source, text) = (data.get("source"), data.get("content").text());
        // Format v0 names the sender in `plugin`, later ones in `kind`.
        let kind = source.get("kind").word();
        let plugin = kind.strip_prefix("plugin:").unwrap_or(source.get("plugin").word());
        let sender = if plugin.is_empty() { kind } else { plugin };
        // A snapshot is context that a plugin keeps up to date, and sends nobody back.
        let is_plugins_message = !plugin.is_empty() && source.get("form").word() != "snapshot";
        match sender.trim_start_matches("@deepseek-ai/").trim_start_matches("dsh-") {
            "user" => self.turn.prompt(&text, out),
            "goal" if source.get("round").raw() == "1" && self.turn == Turn::Started => {
                if let Some(command) = self.goal.take() {
                    self.turn.prompt(&command, out);
                }
            }
            "tool-jobs" => {
                let job =
                    text.strip_prefix("background job ").and_then(|rest| rest.split(' ').next());
                self.jobs.update(job.unwrap_or_default(), status_line(&text), Shown::Nothing, out);
            }
            "subagent-settled" => {
                let parts = text.split_once("\nIts closing message:\n");
                let (summary, report) = parts.unwrap_or((&text, ""));
                let exit =
                    if summary.contains("before it finished") { Exit::Aborted } else { Exit::Ok };
                self.jobs.report(source.get("senderSessionId").word(), exit, Some(report), out);
            }
            PLUGIN => out.feedback(&text),
            _ if (self.answered && is_plugins_message) || text.starts_with(MARKER) => {
                out.feedback(&text)
            }
            _ => {}
        }
    }

    fn call(&mut self, id: &str, data: Json<'_>, out: &mut Sink<'_>) {
        self.turn.work(out);
        self.answered = false;
        let (name, input) = (data.get("name").word(), data.get("arguments"));
        let mut call = ToolArguments::new(tools::kind_of(TOOLS, name), input);
        if call.pending.kind == ToolKind::Script && !contains_any(&input.unquoted(), SCRIPT_ESCAPES)
        {
            call.tool = Tool::Bookkeeping;
        }
        self.calls.insert(id, call.pending);
        out.call(id, name, out.agent(), call.workdir, call.tool);
    }

    /// A job has ended, perhaps before the result of the call that started it is written.
    fn settled(&mut self, data: Json<'_>, out: &mut Sink<'_>) {
        let exit = recorded_exit(data.get("status").word(), &data.get("detail").text());
        let call = data.get("toolCall").get("callId").word();
        if self.calls.get(call).is_none() {
            self.jobs.update(data.get("jobId").word(), exit, Shown::Nothing, out);
        } else if self.exits.get(call).is_none() {
            self.exits.insert(call, exit);
        }
    }
}
