//! What `claude -p --output-format stream-json` prints.
//!
//! Its messages are those of a session file, so [`ClaudeCode`] reads them. It differs in what
//! stands around them: the prompt is left out, the folder is given only once, and a subagent's
//! rows are mixed in, each naming the call that started it.

use turnproof_base::paths;

use super::ClaudeCode;
use super::background::Notification;

use crate::error::ReadError;
use crate::event::{Actor, Call, Cut, Event, Exit, RecordedEvent, Return, Tool};
use crate::folder;
use crate::format::{Format, RowStatus, SessionFields, Sink};
use crate::json::{self, Json};
use crate::recent::Recent;

/// The name of what `--output-format json` prints without `--verbose`.
pub const RESULT_ALONE: &str = "Claude Code's result without its messages";

/// Where the agent is in its turn.
#[derive(Clone, Copy, Default, PartialEq)]
enum Phase {
    /// The stream's start has been cut off.
    #[default]
    Unknown,
    /// Someone has given it a prompt, which is not shown.
    Prompted,
    Working,
    /// Its latest words may be its answer.
    Answered,
    Ended,
}

#[derive(Default)]
pub struct ClaudeStream {
    messages: ClaudeCode,
    phase: Phase,
    /// Background work has ended since the agent last did something, which may start a turn.
    is_notified: bool,
    /// The id of the `init` row that opened the run.
    opening: Option<String>,
    root: Option<String>,
    /// Where each command that has a `cd` leaves the shell, if it succeeds.
    moves: Recent<String, 64>,
}

impl Format for ClaudeStream {
    fn skips(&mut self, line: &[u8]) -> bool {
        let is_idle = matches!(json::peek_type(line), Some("stream_event" | "tool_progress"));
        is_idle && line.ends_with(b"}") && json::is_valid(&json::lossy(line))
    }

    fn is_mid_turn(&self) -> bool {
        matches!(self.phase, Phase::Working | Phase::Answered)
    }

    fn read(&mut self, row: Json<'_>, out: &mut Sink<'_>) -> Result<RowStatus, ReadError> {
        let (known, given) = (out.known.session.as_deref(), row.get("session_id").word());
        let is_other_session = known.is_some_and(|known| !given.is_empty() && known != given);
        match (row.kind(), row.get("subtype").word()) {
            ("system", "init") if is_other_session || self.is_restarted_by(row) => {
                return Ok(RowStatus::Foreign);
            }
            ("system", "init") => self.init(row, out),
            ("system", "task_notification") => self.notification(row, out),
            ("system", _) => return Ok(RowStatus::Skipped),
            ("user" | "assistant", _) if !is_other_session => self.message(row, out),
            ("result", _) if is_other_session && self.phase == Phase::Ended => {
                return Err(ReadError::Unsupported(RESULT_ALONE));
            }
            ("result", _) => self.result(row, out),
            _ => return Ok(RowStatus::Foreign),
        }
        Ok(RowStatus::Understood)
    }
}

impl ClaudeStream {
    /// Each turn of a session has an `init` row, with an id of its own. One that lacks it, or
    /// repeats the first, is of another run.
    fn is_restarted_by(&self, init: Json<'_>) -> bool {
        self.opening.as_deref().is_some_and(|first| ["", first].contains(&init.get("uuid").word()))
    }

    fn init(&mut self, init: Json<'_>, out: &mut Sink<'_>) {
        out.context(SessionFields {
            session: init.get("session_id"),
            cwd: init.get("cwd"),
            model: init.get("model"),
            harness_version: init.get("claude_code_version"),
            ..SessionFields::default()
        });
        self.opening.get_or_insert_with(|| init.get("uuid").word().to_owned());
        self.phase = if self.is_notified { Phase::Ended } else { Phase::Prompted };
    }

    /// Reports what set the agent to work, if it was idle.
    fn work(&mut self, out: &mut Sink<'_>) {
        self.is_notified = false;
        match self.phase {
            Phase::Prompted => out.prompt("", false),
            Phase::Ended => out.push(Event::Wake),
            Phase::Unknown | Phase::Working | Phase::Answered => return,
        }
        self.phase = Phase::Working;
    }

    pub fn message(&mut self, row: Json<'_>, out: &mut Sink<'_>) {
        out.set_time(row.get("timestamp"));
        let parent = row.get("parent_tool_use_id");
        if !parent.exists() {
            out.context(SessionFields { session: row.get("session_id"), ..Default::default() });
            if row.kind() == "assistant" {
                self.work(out);
            }
        }
        // A prompt is shown only on request. Other text on the user's side is the harness's own.
        let is_typed = row.get("isReplay").is_true() || self.phase == Phase::Prompted;
        let is_meta = !is_typed || row.get("isSynthetic").is_true() || row.get("isMeta").is_true();
        self.read_with(out, |messages, out| {
            // Rows do not name their parents here, so they get no id and form no branches.
            if parent.exists() {
                messages.inline(parent.word(), row, out);
            } else if messages.conversation(row, "", is_meta, out) == RowStatus::Damaged {
                out.push(Event::Lost);
            }
        });
    }

    /// Lets the session file's reader `read` something, and passes on the events that it reports.
    fn read_with(&mut self, out: &mut Sink<'_>, read: impl FnOnce(&mut ClaudeCode, &mut Sink<'_>)) {
        let mut events = Vec::new();
        let emit = &mut |entry: RecordedEvent| events.push(entry.event);
        let mut held = Sink { line: out.line, time: out.time, known: out.known, emit };
        read(&mut self.messages, &mut held);
        events.into_iter().for_each(|event| self.pass_on(event, out));
    }

    /// Reports `event`, and what follows from it.
    fn pass_on(&mut self, mut event: Event, out: &mut Sink<'_>) {
        self.root = self.root.take().or_else(|| out.known.cwd.clone());
        match &mut event {
            Event::Say { .. } => self.phase = Phase::Answered,
            Event::Prompt { .. } | Event::Feedback { .. } | Event::Wake => {
                self.phase = Phase::Working;
            }
            Event::Call(Call { id, by: Actor::Agent, tool, .. }) => {
                self.phase = Phase::Working;
                if let (Tool::Shell { command, .. }, Some(from)) = (tool, &out.known.cwd)
                    && let Some(folder) = folder::after(command, from)
                {
                    self.moves.insert(id, folder);
                }
            }
            Event::Return(result) => {
                self.follow_shell(result, out);
                self.hide_monitors_output(result);
                if result.exit != Exit::Running && self.messages.inline_agents.has(&result.id) {
                    out.push(Event::Inlined { call: result.id.clone() });
                }
            }
            // What it does is in this stream, and in no log beside it.
            Event::Subagent { .. } => return,
            _ => {}
        }
        out.push(event);
    }

    /// The shell stays where a command that succeeded left it, unless that is outside the project.
    fn follow_shell(&mut self, result: &Return, out: &mut Sink<'_>) {
        let Some(folder) = self.moves.remove(&result.id).filter(|_| result.exit == Exit::Ok) else {
            return;
        };
        let root = self.root.clone().unwrap_or_default();
        let was_reset = result.output.contains("Shell cwd was reset to ");
        out.move_to(if was_reset || !paths::is_within(&folder, &root) { root } else { folder });
    }

    /// The agent is told of each line that a monitor prints, and the stream is not.
    fn hide_monitors_output(&self, result: &mut Return) {
        let job = self.messages.jobs.find(|job| job.id == result.id);
        if job.is_some_and(|job| self.messages.monitors.has(&job)) && result.output.is_empty() {
            result.cut = Cut::End;
            if result.exit == Exit::Running {
                result.exit = Exit::Unknown;
            }
        }
    }

    fn notification(&mut self, row: Json<'_>, out: &mut Sink<'_>) {
        let notification = Notification {
            job: row.get("task_id").word(),
            call: row.get("tool_use_id").word(),
            status: row.get("status").word(),
            summary: &row.get("summary").text(),
            report: None,
            event: None,
        };
        self.read_with(out, |messages, out| messages.notify(&notification, out));
        self.is_notified = !matches!(self.phase, Phase::Unknown | Phase::Prompted);
    }

    fn result(&mut self, row: Json<'_>, out: &mut Sink<'_>) {
        if row.get("is_error").is_true() || row.get("subtype").word().starts_with("error") {
            out.push(Event::Interrupted);
        } else if matches!(self.phase, Phase::Prompted | Phase::Working) {
            // A turn can end with a call, as when it is to give structured output.
            self.work(out);
            out.say(&row.get("result").text(), Json::default());
            out.push(Event::Ended);
        }
        self.phase = Phase::Ended;
    }
}
