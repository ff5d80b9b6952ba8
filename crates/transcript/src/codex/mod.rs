//! Codex's rollouts, legacy and current.
//!
//! Most things are recorded twice, as a `response_item` for the model and as an event or a
//! completed item for the screen. Which of them a rollout has depends on its version.

mod calls;
mod command;
mod javascript;
pub mod patch;
mod rows;
mod script;
mod stream;
mod vocabulary;

pub use self::stream::{Stream, opens_stream};
pub use self::vocabulary::TOOLS;

use self::command::Outcome;
use self::rows::{Payload, Row, Structured, Tokens};
use self::script::Script;
use self::vocabulary::{BOOKKEEPING_PAYLOADS, BOOKKEEPING_ROWS, ROWS};
use crate::event::{Actor, Cut, Event, Exit, Return, Tool};
use crate::format::{Format, Reading, RowError, Setting, Sink};
use crate::jobs::{Jobs, Shown};
use crate::json::{self, Json, Shape};
use crate::output::{element, leading_number};
use crate::recent::{Recent, Seen};
use crate::tools::{self, Pending};
use crate::turn::Turn;

pub fn is_row(row_type: &str) -> bool {
    ROWS.contains(&row_type)
}

#[derive(Default)]
pub struct Codex {
    /// Calls that await their result.
    calls: Recent<Pending, 1024>,
    /// Scripts that have not ended, by their call or, once they have yielded, by their cell.
    scripts: Recent<Script, 16>,
    jobs: Jobs,
    /// The thread of each subagent, by its path.
    threads: Recent<String, 64>,
    /// Calls and subagents that have been reported.
    reported: Seen,
    /// Every command and patch that ends gets an item, even inside a script.
    ends_recorded: bool,
    says_items: bool,
    turn: Turn,
    prompts: Twins,
    said: Twins,
    feedback: Twins,
    typed: Twins,
    /// The session's token total when it was last counted. Rows repeat it.
    counted: Option<u64>,
}

#[derive(Clone, Copy)]
enum Source {
    Response,
    Event,
    Item,
}

/// The sources that have shown the latest message of one kind.
#[derive(Default)]
struct Twins([bool; 3]);

impl Twins {
    /// Whether a message from `source` is new, and not the latest one in another form.
    fn is_first(&mut self, source: Source) -> bool {
        let first = self.0[source as usize] || !self.0.contains(&true);
        if first {
            *self = Self::default();
        }
        self.0[source as usize] = true;
        first
    }
}

impl Format for Codex {
    fn skips(&mut self, line: &[u8]) -> bool {
        let payload = || json::peek_into(line, "payload").and_then(json::peek_type);
        json::peek_type(line).is_some_and(|kind| {
            BOOKKEEPING_ROWS.contains(&kind)
                || payload().is_some_and(|kind| BOOKKEEPING_PAYLOADS.contains(&kind))
        })
    }

    /// A message is written in several forms, which can be told apart only from a turn's start.
    fn picks_up_at(&mut self, line: &[u8]) -> bool {
        let Self { ends_recorded, says_items, .. } = *self;
        *self = Self { ends_recorded, says_items, ..Self::default() };
        let payload = json::peek_into(line, "payload").and_then(json::peek_type);
        matches!(payload, Some("task_started" | "turn_started"))
    }

    fn read(&mut self, row: &str, out: &mut Sink<'_>) -> Result<Reading, RowError> {
        let row: Row<'_> = json::parse(row)?;
        let kind = row.kind.word();
        if !is_row(kind) {
            return Ok(if BOOKKEEPING_ROWS.contains(&kind) {
                Reading::Skipped
            } else {
                Reading::Foreign
            });
        }
        let Shape::Object(payload) = row.payload else { return Err(RowError::Damaged) };
        out.set_time(row.timestamp);
        match kind {
            "response_item" => return Ok(self.response(&payload, out)),
            "event_msg" => return self.event(&payload, out),
            // A fork repeats its parent's header after its own.
            "session_meta" if out.known.session.is_none() => {
                self.ends_recorded = payload.history_mode.word() == "paginated";
                let subagent = payload.parent_thread_id.exists()
                    || payload.source.raw().contains("\"subagent\"");
                let git: rows::Git<'_> = payload.git.object();
                out.context(Setting {
                    session: payload.id,
                    branch: git.branch,
                    remote: git.repository_url,
                    cwd: payload.cwd,
                    harness_version: payload.cli_version,
                    headless: payload.source.word() == "exec",
                    subagent: Some(subagent),
                    ..Setting::default()
                });
            }
            "turn_context" => {
                let (cwd, model) = (payload.cwd, payload.model);
                out.context(Setting { cwd, model, ..Setting::default() });
                out.sandboxed(payload.is_sandboxed());
            }
            "compacted" => out.push(Event::Compacted { summary: payload.message.text().into() }),
            _ => {}
        }
        Ok(Reading::Skipped)
    }
}

impl Codex {
    fn response(&mut self, item: &Payload<'_>, out: &mut Sink<'_>) -> Reading {
        match (item.kind.word(), item.role.word()) {
            ("message", "assistant") => self.say(Source::Response, item.content, item.id, out),
            ("message", "user") => self.injected(item.content, out),
            // What a post-tool hook adds is one of these.
            ("message", "developer") if item.content.text().starts_with(turnproof_base::MARKER) => {
                out.feedback(&item.content.text())
            }
            ("message", _) => return Reading::Skipped,
            ("function_call" | "custom_tool_call" | "local_shell_call", _) => self.call(item, out),
            ("function_call_output" | "custom_tool_call_output", _) => self.output(item, out),
            ("agent_message", _) => self.agent_message(item, out),
            ("web_search_call", _) => {
                let id = format!("search-{}", out.line);
                self.work(out);
                out.call(&id, "web_search", out.agent(), None, tools::other(item.action.raw()));
                // What the search found is not recorded.
                out.finish(Return::new(&id, Exit::Unknown, "").missing(Cut::End));
            }
            (kind, _) if BOOKKEEPING_PAYLOADS.contains(&kind) => return Reading::Skipped,
            _ => return Reading::Foreign,
        }
        Reading::Understood
    }

    fn event(&mut self, event: &Payload<'_>, out: &mut Sink<'_>) -> Result<Reading, RowError> {
        match event.kind.word() {
            "item_completed" => {
                return Ok(self.item(&json::parse(event.item.raw())?, out));
            }
            "user_message" => self.prompt(Source::Event, event.message, out),
            "agent_message" => self.say(Source::Event, event.message, event.id, out),
            "exec_command_end" => self.command_end(event, out),
            "patch_apply_end" => self.patch_end(event, out),
            kind => {
                self.progress(kind, event, out);
                return Ok(Reading::Skipped);
            }
        }
        Ok(Reading::Understood)
    }

    fn progress(&mut self, kind: &str, event: &Payload<'_>, out: &mut Sink<'_>) {
        match kind {
            "task_started" | "turn_started" => self.turn = Turn::Started,
            "task_complete" | "turn_complete" => self.turn = Turn::Idle,
            "turn_aborted" | "error" => {
                self.turn = Turn::Idle;
                out.push(Event::Interrupted);
            }
            "thread_rolled_back" => {
                let prompts = event.num_turns.number().filter(|&turns| turns > 0);
                prompts.into_iter().for_each(|prompts| out.push(Event::Rewind { prompts }));
                self.prompts = Twins::default();
            }
            "token_count" => {
                let info: Tokens<'_> = event.info.object();
                let total = info.total_token_usage.object::<Tokens<'_>>().total_tokens.number();
                if total.is_some() && std::mem::replace(&mut self.counted, total) != total {
                    out.usage(&[info.last_token_usage.object::<Tokens<'_>>().total_tokens]);
                }
            }
            _ => {}
        }
    }

    fn item(&mut self, item: &Payload<'_>, out: &mut Sink<'_>) -> Reading {
        match item.kind.word() {
            "UserMessage" => self.prompt(Source::Item, item.content, out),
            "AgentMessage" => self.say(Source::Item, item.content, item.id, out),
            "HookPrompt" if self.feedback.is_first(Source::Item) => {
                for fragment in item.fragments.items() {
                    out.feedback(&fragment.text());
                }
            }
            "CommandExecution" => self.command_end(item, out),
            "FileChange" => self.patch_end(item, out),
            "SubAgentActivity" => match item.activity.word() {
                "started" if self.reported.is_new(item.agent_thread_id.word()) => {
                    self.threads.insert(item.agent_path.word(), item.agent_thread_id.word().into());
                    out.push(Event::Subagent {
                        id: item.agent_thread_id.word().into(),
                        call: item.id.string(),
                    });
                }
                "completed" => {
                    self.jobs.update(item.agent_path.word(), Exit::Ok, Shown::Nothing, out)
                }
                _ => {}
            },
            _ => return Reading::Skipped,
        }
        Reading::Understood
    }

    fn work(&mut self, out: &mut Sink<'_>) {
        self.turn.work(out);
        (self.prompts, self.feedback, self.typed) = Default::default();
    }

    fn prompt(&mut self, source: Source, text: Json<'_>, out: &mut Sink<'_>) {
        if self.prompts.is_first(source) {
            self.said = Twins::default();
            self.turn.prompt(&text.text(), out);
        }
    }

    fn say(&mut self, source: Source, text: Json<'_>, id: Json<'_>, out: &mut Sink<'_>) {
        // Where what is said has items, a response without one is a compaction's summary.
        self.says_items |= matches!(source, Source::Item);
        let hidden = self.says_items && matches!(source, Source::Response);
        if !hidden && self.said.is_first(source) {
            self.work(out);
            out.say(&text.text(), id);
        }
    }

    /// A `user` message for the model. What a person typed is read from its twin.
    fn injected(&mut self, content: Json<'_>, out: &mut Sink<'_>) {
        let text = content.text();
        if text.starts_with("<hook_prompt") && self.feedback.is_first(Source::Response) {
            for (_, reason) in
                text.split("</hook_prompt>").filter_map(|prompt| prompt.split_once('>'))
            {
                out.feedback(&unescaped(reason));
            }
        } else if text.starts_with("<subagent_notification>") {
            let news: Structured<'_> =
                json::object(element(&text, "subagent_notification").unwrap_or_default());
            self.agent_status(news.agent_path.or(news.agent_id).word(), news.status, out);
        } else if text.starts_with("<user_shell_command>") && self.typed.is_first(Source::Response)
        {
            let id = format!("typed-{}", out.line);
            let (command, result) = text.split_once("</command>").unwrap_or_default();
            let command = command.split_once("<command>").unwrap_or_default().1.trim().to_owned();
            let result = element(result, "result").unwrap_or_default();
            let code = result.strip_prefix("Exit code: ").and_then(leading_number);
            let output = result.split_once("Output:\n").unwrap_or_default().1;
            let tool = Tool::Shell { command, dialect: command::default_dialect(out) };
            out.call(&id, "exec_command", Actor::Person, None, tool);
            out.finish(
                Outcome::new(code.map_or(Exit::Unknown, Exit::from_code), output).to_return(&id),
            );
        }
    }

    /// A message from another agent: a subagent's report, or in its own rollout its task.
    fn agent_message(&mut self, message: &Payload<'_>, out: &mut Sink<'_>) {
        let text = message.content.text();
        let (heading, body) = text.split_once("Payload:\n").unwrap_or_default();
        if heading.contains("FINAL_ANSWER") {
            self.jobs.update(message.author.word(), Exit::Ok, Shown::All(body, Cut::Nothing), out);
        } else if heading.contains("NEW_TASK") {
            self.turn.prompt(body, out);
        }
    }
}

fn unescaped(xml: &str) -> String {
    let entities =
        [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&apos;", "'"), ("&amp;", "&")];
    entities
        .iter()
        .fold(xml.to_owned(), |text, (entity, character)| text.replace(entity, character))
}
