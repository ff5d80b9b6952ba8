//! Gemini CLI's chat files, in which a message is written again each time that it progresses.

mod results;

mod vocabulary;

pub use self::results::{command, is_command_result, unwrapped};
pub use self::vocabulary::TOOLS;

use turnproof_base::MARKER;

use self::vocabulary::{CONTINUE, INJECTED, NUDGES, ON_WINDOWS, STOCK_REPLIES, SUMMARY_END};
use crate::error::ReadError;
use crate::event::{Actor, Dialect, Event, Tool};
use crate::folder;
use crate::format::{Format, RowStatus, SessionFields, Sink};
use crate::jobs::Jobs;
use crate::json::Json;
use crate::output::starts_with_any;
use crate::recent::SeenIds;
use crate::tools::{self, OpenCalls, ToolArguments, ToolKind};

#[derive(Default)]
pub struct GeminiCli {
    calls: OpenCalls,
    jobs: Jobs,
    /// Messages and calls that have been reported.
    reported: SeenIds,
    /// Messages whose tokens have been counted.
    counted: SeenIds,
    /// How many prompts the agent can still see, and how many came before each message.
    prompts: usize,
    prompts_before: SeenIds<usize>,
    /// The id and text of the agent's last message, which may be rewritten.
    said: (String, String),
    /// A slash command that is a prompt only if the agent replies to it.
    command: Option<String>,
    dialect: Dialect,
}

impl Format for GeminiCli {
    /// A patch restates what the model will be shown, not what happened.
    fn skips(&mut self, line: &[u8]) -> bool {
        line.starts_with(b"{\"$patch\":")
    }

    /// A row is a header, a message or an update. The older whole-file form is a header with `messages`.
    fn read(&mut self, row: Json<'_>, out: &mut Sink<'_>) -> Result<RowStatus, ReadError> {
        if row.has("type") {
            return Ok(self.message(row, out));
        }
        if row.has("$rewindTo") {
            self.rewind(row.get("$rewindTo").word(), out);
        } else if row.has("sessionId") {
            out.set_time(row.first_of(&["timestamp", "startTime"]));
            let (session, subagent) =
                (row.get("sessionId"), Some(row.get("kind").word() == "subagent"));
            out.context(SessionFields { session, subagent, ..SessionFields::default() });
        } else if !row.has("$set") && !row.has("$patch") {
            return Ok(RowStatus::Foreign);
        }
        Ok(self.history(row.get("messages").or(row.get("$set").get("messages")), out))
    }
}

impl GeminiCli {
    /// Reads a list of messages. One that follows other messages restates them, perhaps under new
    /// ids, and only a summary in it is news.
    fn history(&mut self, messages: Json<'_>, out: &mut Sink<'_>) -> RowStatus {
        let is_restated = !self.reported.is_empty();
        let is_news = |message: &Json<'_>| !is_restated || message.raw().contains(SUMMARY_END);
        let mut status = RowStatus::Skipped;
        for message in messages.items().filter(is_news) {
            match message.is_object().then(|| self.message(message, out)) {
                Some(RowStatus::Understood) => status = RowStatus::Understood,
                Some(RowStatus::Foreign) if status == RowStatus::Skipped => {
                    status = RowStatus::Foreign
                }
                Some(_) => {}
                None => out.push(Event::Lost),
            }
        }
        status
    }

    /// `to` is the id of the first message that is taken back.
    fn rewind(&mut self, to: &str, out: &mut Sink<'_>) {
        let kept = self.prompts_before.get(to);
        let prompts = kept.map_or(usize::MAX, |kept| self.prompts.saturating_sub(kept));
        (self.prompts, self.command) = (self.prompts.saturating_sub(prompts), None);
        // Part of a task cannot be taken out of the record, so what is left of it is in doubt.
        out.push(if prompts > 0 { Event::Rewind { prompts } } else { Event::Lost });
    }

    fn prompt(&mut self, text: &str, out: &mut Sink<'_>) {
        self.prompts += 1;
        out.prompt(text, false);
    }

    fn message(&mut self, row: Json<'_>, out: &mut Sink<'_>) -> RowStatus {
        let (id, content) = (row.get("id").word(), row.get("content"));
        if !self.prompts_before.has(id) {
            self.prompts_before.insert(id, self.prompts);
        }
        out.set_time(row.get("timestamp"));
        match row.kind() {
            "user" if self.reported.is_new(id) => self.user(id, content, out),
            "user" => {}
            "gemini" => self.agent(row, out),
            "info" | "warning" | "error" => {
                let ends_turn =
                    starts_with_any(&content.text(), &["Request cancelled", "[API Error"]);
                if ends_turn && self.reported.is_new(id) {
                    out.push(Event::Interrupted);
                }
                return RowStatus::Skipped;
            }
            _ => return RowStatus::Foreign,
        }
        RowStatus::Understood
    }

    fn user(&mut self, id: &str, content: Json<'_>, out: &mut Sink<'_>) {
        // As a rule, the call's own message has given these results already.
        if content.objects().any(|part| part.has("functionResponse")) {
            for result in content.items().map(|part| part.get("functionResponse")) {
                self.result(result.get("id").word(), "", result.get("response"), out);
            }
            return;
        }
        let text = content.text();
        let text = text.split("<hook_context>").next().unwrap_or_default().trim();
        self.command = None;
        let is_injected = starts_with_any(text, INJECTED);
        if is_injected && text.contains(ON_WINDOWS) {
            self.dialect = Dialect::PowerShell;
        }
        // A hook's feedback is written like a prompt, so only turnproof's own is known for what it is.
        if text.starts_with(MARKER) {
            out.feedback(text);
        } else if text.ends_with(SUMMARY_END) {
            out.compacted(text);
        } else if text == CONTINUE || starts_with_any(text, NUDGES) {
            out.push(Event::Wake);
        } else if let Some((command, result)) = results::typed_command(id, text) {
            out.call(id, "run_shell_command", Actor::Person, None, command);
            out.finish(result);
        } else if text.starts_with('/') {
            self.command = Some(text.to_owned());
        } else if !text.is_empty() && !is_injected {
            self.prompt(text, out);
        }
    }

    fn agent(&mut self, row: Json<'_>, out: &mut Sink<'_>) {
        if let Some(command) = self.command.take() {
            self.prompt(&command, out);
        }
        let (id, text) = (row.get("id").word(), row.get("content").text());
        out.model(row.get("model"));
        if row.has("tokens") && self.counted.is_new(id) {
            out.usage(row.get("tokens"), &["total"]);
        }
        let is_rewritten = self.said.0 == id && self.said.1 != text;
        if (self.reported.is_new(id) || is_rewritten) && !STOCK_REPLIES.contains(&&*text) {
            // Without an id, new words are not taken for a further block of the old ones.
            out.say(&text, if is_rewritten { Json::default() } else { row.get("id") });
            self.said = (id.to_owned(), text.into_owned());
        }
        row.get("toolCalls").objects().for_each(|call| self.call(call, out));
    }

    fn call(&mut self, call: Json<'_>, out: &mut Sink<'_>) {
        let [id, name, status] = ["id", "name", "status"].map(|field| call.get(field).word());
        if self.reported.is_new(id) {
            let kind = tools::kind_of(TOOLS, name);
            let ToolArguments { mut tool, workdir, pending } =
                ToolArguments::new(kind, call.get("args"));
            match &mut tool {
                Tool::Shell { dialect, .. } => *dialect = self.dialect,
                // Older versions do not record the context, which names the system.
                Tool::Read { path } if folder::is_on_drive(path) => {
                    self.dialect = Dialect::PowerShell
                }
                _ => {}
            }
            self.calls.insert(id, pending);
            out.call(
                id,
                name,
                out.agent(),
                workdir.filter(|_| matches!(kind, ToolKind::Shell(_))),
                tool,
            );
        }
        if matches!(status, "success" | "error" | "cancelled") && self.calls.get(id).is_some() {
            if let Some(agent) = call.get("agentId").str() {
                out.subagent(&agent, Some(id));
            }
            let part = call.get("result").objects().next().unwrap_or_default();
            self.result(id, status, part.get("functionResponse").get("response"), out);
        }
    }
}
