//! DeepSeek Harness logs, formats v0 to v4, and the same events fed live with or without a header.

mod results;
mod rows;
mod vocabulary;

pub use self::vocabulary::TOOLS;

use turnproof_base::MARKER;

use self::results::{recorded_exit, status_line};
use self::rows::{Data, Message, Row, Tag, Usage};
use self::vocabulary::{EVENTS, NEWEST_VERSION, PLUGIN, SCRIPT_ESCAPES};
use crate::error::ReadError;
use crate::event::{Cut, Event, Exit, Harness, Tool};
use crate::format::{Format, Reading, RowError, Setting, Sink};
use crate::jobs::{Jobs, Shown};
use crate::json::{self, Json, Shape};
use crate::recent::{Recent, Seen};
use crate::tools::{self, Kind, Pending};
use crate::turn::Turn;

/// Whether a row type is dsh's, which are named `area/event` but for packed streaming chunks.
pub fn is_event(row_type: &str) -> bool {
    row_type.contains('/') || row_type.ends_with("-chunks")
}

#[derive(Default)]
pub struct Dsh {
    /// Calls that await their result.
    calls: Recent<Pending, 1024>,
    /// Exits recorded ahead of their calls' results, whose text can imitate any marker.
    exits: Recent<Exit, 1024>,
    jobs: Jobs,
    subagents: Seen,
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

    fn read(&mut self, row: &str, out: &mut Sink<'_>) -> Result<Reading, RowError> {
        let row: Row<'_> = json::parse(row)?;
        let kind = row.kind.word();
        out.set_time(row.time);
        if kind == "session" {
            return header(&row, out);
        }
        // Pruning and compaction write shortened copies of earlier events.
        if !EVENTS.contains(&kind) || row.surface_op.raw().contains("replace") {
            return Ok(if is_event(kind) { Reading::Skipped } else { Reading::Foreign });
        }
        let Shape::Object(data) = row.data else { return Err(RowError::Damaged) };
        self.event(kind, data, out)?;
        Ok(Reading::Understood)
    }
}

fn header(row: &Row<'_>, out: &mut Sink<'_>) -> Result<Reading, RowError> {
    if let Some(version) = row.version.number().filter(|&version| version > NEWEST_VERSION) {
        let (harness, newest) = (Harness::Dsh, NEWEST_VERSION);
        return Err(RowError::Fatal(ReadError::UnsupportedVersion { harness, version, newest }));
    }
    let subagent = Some(row.origin.word() == "subagent");
    out.context(Setting { session: row.id, cwd: row.cwd, subagent, ..Setting::default() });
    Ok(Reading::Skipped)
}

impl Dsh {
    fn event(&mut self, kind: &str, data: Data<'_>, out: &mut Sink<'_>) -> Result<(), RowError> {
        match kind {
            "turn/start" => (self.turn, self.answered) = (Turn::Started, false),
            "turn/end" => {
                (self.turn, self.answered) = (Turn::Idle, false);
                if data.reason.object::<Tag<'_>>().kind.word() != "completed" {
                    out.push(Event::Interrupted);
                }
            }
            "user/message" => self.user(&data, out),
            "assistant/message" => self.assistant(data, out),
            "tool/call" => self.call(data.call_id, &data, out),
            "tool/result" => self.logged_result(data, out)?,
            "tool/code-dispatch-start" | "tool/ptc-dispatch-start" => {
                self.call(data.sub_call_id, &data, out)
            }
            "tool/code-dispatch" | "tool/ptc-dispatch" => {
                let id = data.sub_call_id;
                if self.calls.get(id.word()).is_none() {
                    self.call(id, &data, out);
                }
                let (content, is_error) = (data.content, data.is_error);
                self.result(
                    id.word(),
                    &Message { content, is_error, ..Message::default() },
                    data.error,
                    out,
                );
            }
            "job/settled" => self.settled(&data, out),
            "turnproof/exit" => {
                let code = data.exit_code.number().filter(|_| !data.timed_out.is_true());
                self.exits.insert(data.call_id.word(), code.map_or(Exit::Aborted, Exit::from_code));
            }
            "subagent/catalog" => {
                let agents: Vec<_> =
                    self.calls.iter().filter(|(_, call)| call.kind == Kind::Agent).collect();
                let only = if let [(id, _)] = agents[..] { Some(id.clone()) } else { None };
                self.subagent(data.child_id.word(), only, out);
            }
            "compaction/summary" => {
                out.push(Event::Compacted { summary: data.summary.text().into() })
            }
            "working-directory/change" => {
                out.context(Setting { cwd: data.cwd, ..Setting::default() })
            }
            "sandbox/mode" => out.sandboxed(data.mode.word() != "danger-full-access"),
            "command/run" if data.name.word() == "goal" => {
                self.goal = Some(format!("/goal {}", data.args.text().trim()));
            }
            _ => {}
        }
        Ok(())
    }

    fn user(&mut self, data: &Data<'_>, out: &mut Sink<'_>) {
        let source: Tag<'_> = data.source.object();
        // Format v0 names the sender in `plugin`, later ones in `kind`.
        let plugin = source.kind.word().strip_prefix("plugin:").unwrap_or(source.plugin.word());
        let sender = if plugin.is_empty() { source.kind.word() } else { plugin };
        let text = || data.content.text();
        match sender.trim_start_matches("@deepseek-ai/").trim_start_matches("dsh-") {
            "user" => self.turn.prompt(&text(), out),
            "goal" if source.round.raw() == "1" && self.turn == Turn::Started => {
                if let Some(command) = self.goal.take() {
                    self.turn.prompt(&command, out);
                }
            }
            "tool-jobs" => {
                let text = text();
                let job =
                    text.strip_prefix("background job ").and_then(|text| text.split(' ').next());
                self.jobs.update(job.unwrap_or_default(), status_line(&text), Shown::Nothing, out);
            }
            "subagent-settled" => {
                let text = text();
                let (summary, report) =
                    text.split_once("\nIts closing message:\n").unwrap_or((&text, ""));
                let exit =
                    if summary.contains("before it finished") { Exit::Aborted } else { Exit::Ok };
                self.jobs.update(
                    source.sender_session_id.word(),
                    exit,
                    Shown::All(report, Cut::Nothing),
                    out,
                );
            }
            PLUGIN => out.feedback(&text()),
            _ if self.answered && !plugin.is_empty() && source.form.word() != "snapshot" => {
                out.feedback(&text())
            }
            _ if data.content.raw().contains(MARKER) && text().starts_with(MARKER) => {
                out.feedback(&text())
            }
            _ => {}
        }
    }

    fn assistant(&mut self, data: Data<'_>, out: &mut Sink<'_>) {
        let (message, usage) = (data.message.into_object(), data.usage.object::<Usage<'_>>());
        self.turn.work(out);
        self.answered = true;
        out.context(Setting {
            model: message.source.object::<Tag<'_>>().model,
            ..Setting::default()
        });
        out.usage(&[
            usage.input_tokens,
            usage.cache_read_tokens,
            usage.cache_write_tokens,
            usage.output_tokens,
        ]);
        out.say(&message.content.text(), message.id);
    }

    fn call(&mut self, id: Json<'_>, data: &Data<'_>, out: &mut Sink<'_>) {
        self.turn.work(out);
        self.answered = false;
        let (name, input) = (data.name.word(), data.arguments.unquoted());
        let (kind, args) = (tools::kind_of(TOOLS, name), tools::args(&input));
        let tool = match kind {
            Kind::Script if !SCRIPT_ESCAPES.iter().any(|escape| input.contains(escape)) => {
                Tool::Bookkeeping
            }
            _ => args.tool(kind, &input),
        };
        self.calls.insert(id.word(), args.pending(kind));
        out.call(id.word(), name, out.agent(), args.workdir.string(), tool);
    }

    fn settled(&mut self, data: &Data<'_>, out: &mut Sink<'_>) {
        let exit = recorded_exit(data.status.word(), &data.detail.text());
        let call = data.tool_call.object::<Tag<'_>>().call_id.word();
        if self.calls.get(call).is_none() {
            self.jobs.update(data.job_id.word(), exit, Shown::Nothing, out);
        } else if self.exits.get(call).is_none() {
            self.exits.insert(call, exit);
        }
    }

    fn subagent(&mut self, id: &str, call: Option<String>, out: &mut Sink<'_>) {
        if self.subagents.is_new(id) {
            out.push(Event::Subagent { id: id.to_owned(), call });
        }
    }
}
