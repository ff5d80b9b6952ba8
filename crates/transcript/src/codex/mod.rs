//! Codex's rollouts, legacy and current.
//!
//! Most things are recorded twice, as a `response_item` for the model and as an event or a
//! completed item for the screen. Which of them a rollout has depends on its version.

mod calls;
mod command;
mod javascript;

mod script;
mod stream;
mod vocabulary;

pub use self::stream::ExecStream;
pub use self::vocabulary::{ROWS, TOOLS};

use turnproof_base::MARKER;

use self::command::CallEnd;
use self::script::Script;
use self::vocabulary::{BOOKKEEPING_PAYLOADS, BOOKKEEPING_ROWS, NO_SANDBOX};
use crate::error::ReadError;
use crate::event::{Actor, Event, Exit, Return, Tool};
use crate::format::{Format, RowStatus, SessionFields, Sink};
use crate::jobs::Jobs;
use crate::json::{self, Json};
use crate::output::{element, leading_number};
use crate::recent::{Recent, SeenIds};
use crate::tools::{self, OpenCalls};
use crate::turn::Turn;

#[derive(Default)]
pub struct Codex {
    calls: OpenCalls,
    /// Scripts that have not ended, by their call or, once they have yielded, by their cell.
    scripts: Recent<Script, 16>,
    jobs: Jobs,
    /// The thread of each subagent, by its path.
    threads: Recent<String, 64>,
    /// Calls and subagents that have been reported.
    reported: SeenIds,
    /// Every command and patch that ends gets an item, even inside a script.
    ends_recorded: bool,
    /// Every message of the agent's gets an item.
    says_items: bool,
    turn: Turn,
    prompts: Forms,
    said: Forms,
    feedback: Forms,
    typed: Forms,
    /// The session's token total when it was last counted. Rows repeat it.
    counted: Option<u64>,
}

/// The kinds of row in which one message can be recorded.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    Response,
    Event,
    Item,
}

/// The forms in which the latest message of one kind, such as a prompt, has been seen.
#[derive(Default)]
struct Forms([bool; 3]);

impl Forms {
    /// Whether a message in this form is new, and not the latest one in another form.
    fn is_first(&mut self, form: Form) -> bool {
        let first = self.0[form as usize] || !self.0.contains(&true);
        if first {
            *self = Self::default();
        }
        self.0[form as usize] = true;
        first
    }
}

impl Format for Codex {
    fn skips(&mut self, line: &[u8]) -> bool {
        let payload = || json::peek_inner_type(line, "payload");
        json::peek_type(line).is_some_and(|kind| {
            BOOKKEEPING_ROWS.contains(&kind)
                || payload().is_some_and(|kind| BOOKKEEPING_PAYLOADS.contains(&kind))
        })
    }

    /// A message is written in several forms, which can be told apart only from a turn's start.
    fn picks_up_at(&mut self, line: &[u8]) -> bool {
        let Self { ends_recorded, says_items, .. } = *self;
        *self = Self { ends_recorded, says_items, ..Self::default() };
        matches!(json::peek_inner_type(line, "payload"), Some("task_started" | "turn_started"))
    }

    fn read(&mut self, row: Json<'_>, out: &mut Sink<'_>) -> Result<RowStatus, ReadError> {
        let payload = row.get("payload");
        out.set_time(row.get("timestamp"));
        match row.kind() {
            kind if BOOKKEEPING_ROWS.contains(&kind) => {}
            kind if !ROWS.contains(&kind) => return Ok(RowStatus::Foreign),
            _ if !payload.is_object() => return Ok(RowStatus::Damaged),
            "response_item" => return Ok(self.response(payload, out)),
            "event_msg" => return Ok(self.event(payload, out)),
            // A fork repeats its parent's header after its own.
            "session_meta" if out.known.session.is_none() => self.header(payload, out),
            "turn_context" => {
                let (cwd, model) = (payload.get("cwd"), payload.get("model"));
                out.context(SessionFields { cwd, model, ..SessionFields::default() });
                let sandbox = payload.first_of(&["permission_profile", "sandbox_policy"]);
                // The oldest versions say `mode`.
                out.sandboxed(!NO_SANDBOX.contains(&sandbox.first_of(&["type", "mode"]).word()));
            }
            "compacted" => out.compacted(&payload.get("message").text()),
            _ => {}
        }
        Ok(RowStatus::Skipped)
    }
}

impl Codex {
    fn header(&mut self, header: Json<'_>, out: &mut Sink<'_>) {
        self.ends_recorded = header.get("history_mode").word() == "paginated";
        let source = header.get("source");
        out.context(SessionFields {
            session: header.get("id"),
            branch: header.get("git").get("branch"),
            remote: header.get("git").get("repository_url"),
            cwd: header.get("cwd"),
            harness_version: header.get("cli_version"),
            headless: source.word() == "exec",
            subagent: Some(header.has("parent_thread_id") || source.raw().contains("\"subagent\"")),
            ..SessionFields::default()
        });
    }

    fn response(&mut self, item: Json<'_>, out: &mut Sink<'_>) -> RowStatus {
        let (content, call_id) = (item.get("content"), item.first_of(&["call_id", "id"]).word());
        match (item.kind(), item.get("role").word()) {
            ("message", "assistant") => self.say(Form::Response, content, item.get("id"), out),
            ("message", "user") => self.injected(&content.text(), out),
            // What a post-tool hook adds is one of these.
            ("message", "developer") if content.text().starts_with(MARKER) => {
                out.feedback(&content.text())
            }
            ("message", _) => return RowStatus::Skipped,
            ("function_call" | "custom_tool_call" | "local_shell_call", _) => {
                let name = if item.has("action") { "local_shell" } else { item.get("name").word() };
                let input = item.first_of(&["arguments", "input", "action"]);
                self.call(call_id, name, &input.unquoted(), out);
            }
            ("function_call_output" | "custom_tool_call_output", _) => {
                self.output(item.get("call_id").word(), &item.get("output").text(), out);
            }
            ("agent_message", _) => self.agent_message(item, out),
            ("web_search_call", _) => {
                let (id, tool) =
                    (format!("search-{}", out.line), tools::other(item.get("action").raw()));
                self.work(out);
                out.call(&id, "web_search", out.agent(), None, tool);
                // What the search found is not recorded.
                out.finish(Return::unfinished(&id, ""));
            }
            (kind, _) if BOOKKEEPING_PAYLOADS.contains(&kind) => return RowStatus::Skipped,
            _ => return RowStatus::Foreign,
        }
        RowStatus::Understood
    }

    fn event(&mut self, event: Json<'_>, out: &mut Sink<'_>) -> RowStatus {
        match event.kind() {
            "item_completed" => return self.item(event.get("item"), out),
            "user_message" => self.prompt(Form::Event, event.get("message"), out),
            "agent_message" => self.say(Form::Event, event.get("message"), event.get("id"), out),
            "exec_command_end" => self.command_end(event, out),
            "patch_apply_end" => self.patch_end(event, out),
            _ => {
                self.progress(event, out);
                return RowStatus::Skipped;
            }
        }
        RowStatus::Understood
    }

    fn progress(&mut self, event: Json<'_>, out: &mut Sink<'_>) {
        match event.kind() {
            "task_started" | "turn_started" => self.turn = Turn::Started,
            "task_complete" | "turn_complete" => self.turn = Turn::Idle,
            "turn_aborted" | "error" => {
                self.turn = Turn::Idle;
                out.push(Event::Interrupted);
            }
            "thread_rolled_back" => {
                if let Some(prompts @ 1..) = event.get("num_turns").number() {
                    out.push(Event::Rewind { prompts });
                }
                self.prompts = Forms::default();
            }
            "token_count" => {
                let total = event.get("info").get("total_token_usage").get("total_tokens").number();
                if total.is_some() && std::mem::replace(&mut self.counted, total) != total {
                    out.usage(event.get("info").get("last_token_usage"), &["total_tokens"]);
                }
            }
            _ => {}
        }
    }

    fn item(&mut self, item: Json<'_>, out: &mut Sink<'_>) -> RowStatus {
        match item.kind() {
            _ if !item.is_object() => return RowStatus::Damaged,
            "UserMessage" => self.prompt(Form::Item, item.get("content"), out),
            "AgentMessage" => self.say(Form::Item, item.get("content"), item.get("id"), out),
            "HookPrompt" if self.feedback.is_first(Form::Item) => {
                item.get("fragments").items().for_each(|fragment| out.feedback(&fragment.text()));
            }
            "CommandExecution" => self.command_end(item, out),
            "FileChange" => self.patch_end(item, out),
            "SubAgentActivity" => {
                let [path, thread] =
                    ["agent_path", "agent_thread_id"].map(|key| item.get(key).word());
                match item.get("kind").word() {
                    "started" if self.reported.is_new(thread) => {
                        self.threads.insert(path, thread.into());
                        out.subagent(thread, item.get("id").str().as_deref());
                    }
                    "completed" => self.jobs.report(path, Exit::Ok, None, out),
                    _ => {}
                }
            }
            _ => return RowStatus::Skipped,
        }
        RowStatus::Understood
    }

    fn work(&mut self, out: &mut Sink<'_>) {
        self.turn.work(out);
        (self.prompts, self.feedback, self.typed) = Default::default();
    }

    fn prompt(&mut self, form: Form, text: Json<'_>, out: &mut Sink<'_>) {
        if self.prompts.is_first(form) {
            self.said = Forms::default();
            self.turn.prompt(&text.text(), out);
        }
    }

    fn say(&mut self, form: Form, text: Json<'_>, id: Json<'_>, out: &mut Sink<'_>) {
        // Where what is said has items, a response without one is a compaction's summary.
        self.says_items |= form == Form::Item;
        let is_summary = self.says_items && form == Form::Response;
        if !is_summary && self.said.is_first(form) {
            self.work(out);
            out.say(&text.text(), id);
        }
    }

    /// A `user` message for the model. A prompt is not read from it, but from its event or item.
    fn injected(&mut self, text: &str, out: &mut Sink<'_>) {
        if text.starts_with("<hook_prompt") && self.feedback.is_first(Form::Response) {
            let prompts = text.split("</hook_prompt>").filter_map(|prompt| prompt.split_once('>'));
            prompts.for_each(|(_, reason)| out.feedback(&unescaped(reason)));
        } else if text.starts_with("<subagent_notification>") {
            let news = json::object(element(text, "subagent_notification").unwrap_or_default());
            let agent = news.root().first_of(&["agent_path", "agent_id"]).word();
            self.agent_status(agent, news.root().get("status"), out);
        } else if text.starts_with("<user_shell_command>") && self.typed.is_first(Form::Response) {
            let id = format!("typed-{}", out.line);
            let (command, result) = text.split_once("</command>").unwrap_or_default();
            let command = command.split_once("<command>").unwrap_or_default().1.trim().to_owned();
            let result = element(result, "result").unwrap_or_default();
            let code = result.strip_prefix("Exit code: ").and_then(leading_number);
            let output = result.split_once("Output:\n").unwrap_or_default().1;
            let tool = Tool::Shell { command, dialect: command::default_dialect(out) };
            out.call(&id, "exec_command", Actor::Person, None, tool);
            out.finish(CallEnd::new(Exit::from_known(code), output).to_return(&id));
        }
    }

    /// A message from another agent: a subagent's report, or in its own rollout its task.
    fn agent_message(&mut self, message: Json<'_>, out: &mut Sink<'_>) {
        let text = message.get("content").text();
        let (heading, body) = text.split_once("Payload:\n").unwrap_or_default();
        if heading.contains("FINAL_ANSWER") {
            self.jobs.report(message.get("author").word(), Exit::Ok, Some(body), out);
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
