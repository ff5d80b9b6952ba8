//! Text on the user's side of the conversation, little of which a person typed.

use turnproof_base::MARKER;

use super::ClaudeCode;

use super::team;
use super::vocabulary::{INJECTED, INTERRUPT, NOTIFICATION};
use crate::event::{Actor, Event, Exit, Tool};
use crate::format::Sink;
use crate::json::{self, Json};
use crate::output::{between, element, starts_with_any};

impl ClaudeCode {
    pub(super) fn user_text(&mut self, row: Json<'_>, id: &str, is_meta: bool, out: &mut Sink<'_>) {
        // Only newer versions say where a message came from.
        let origin = row.get("origin").get("kind").word();
        let (text, held_command) = (row.get("message").get("content").text(), self.command.take());
        let text = without_reminders(&text);
        if row.get("isCompactSummary").is_true() {
            out.compacted(text);
        } else if let Some(command) = slash_command(text).filter(|_| !is_meta) {
            // Commands that expand to a prompt put their message first, in most versions.
            if origin == "human" || text.starts_with("<command-message>") {
                self.branch.prompt(id, &command, false, out);
            } else {
                self.command = Some(command);
            }
        } else if text.starts_with("<bash-") {
            self.typed_command(row, text, out);
        } else if origin == "human" && !is_meta {
            self.branch.prompt(id, text, false, out);
        } else if team::is_mail(text) {
            out.push(Event::Wake);
            self.mail(text, out);
        } else if let Some(reason) = hook_feedback(text).or_else(|| waking_feedback(text)) {
            out.feedback(reason);
        } else if text.starts_with(INTERRUPT) {
            out.push(Event::Interrupted);
        } else if starts_with_any(text, INJECTED) {
            // It neither starts a task nor wakes the agent.
        } else if !matches!(origin, "" | "human") || text.starts_with(NOTIFICATION) {
            out.push(Event::Wake);
            self.notifications(text, false, out);
        } else if !is_meta && !text.is_empty() {
            self.branch.prompt(id, text, false, out);
        } else if let Some(command) = held_command {
            self.branch.prompt(id, &command, false, out);
        }
    }

    pub(super) fn attachment(&mut self, id: &str, attachment: Json<'_>, out: &mut Sink<'_>) {
        let is_at_stop = matches!(attachment.get("hookEvent").word(), "Stop" | "SubagentStop");
        match attachment.kind() {
            "queued_command" => {
                let text = attachment.get("prompt").text();
                let origin = attachment.get("origin").get("kind").word();
                let is_typed =
                    matches!(origin, "" | "human") && !attachment.get("isMeta").is_true();
                match attachment.get("commandMode").word() {
                    _ if let Some(reason) = waking_feedback(&text) => out.feedback(reason),
                    _ if origin != "human" && team::is_mail(&text) => self.mail(&text, out),
                    "prompt" | "" if is_typed && !text.starts_with(NOTIFICATION) => {
                        self.branch.prompt(id, &text, true, out)
                    }
                    _ => self.notifications(&text, false, out),
                }
            }
            "hook_additional_context" => {
                for text in attachment.get("content").items().filter_map(Json::str) {
                    if is_at_stop || text.starts_with(MARKER) {
                        out.feedback(&text);
                    }
                }
            }
            // At a stop, the same reason is also a `user` row.
            "hook_blocking_error" if !is_at_stop => {
                let error = attachment.get("blockingError");
                out.feedback(&error.get("blockingError").or(error).text());
            }
            _ => {}
        }
    }

    /// The person's own `!` command, or its output. No exit code is recorded.
    fn typed_command(&mut self, row: Json<'_>, text: &str, out: &mut Sink<'_>) {
        if let Some(command) = element(text, "bash-input") {
            let id = self.typed_call.insert(format!("typed-{}", out.line));
            out.call(id, "Bash", Actor::Person, None, Tool::shell(command.trim()));
        }
        let streams = ["bash-stdout", "bash-stderr"].map(|name| element(text, name));
        if let Some(id) = self.typed_call.take_if(|_| streams != [None, None]) {
            let output = json::join(streams.into_iter().flatten().map(Into::into));
            out.finish(super::results::shown_output(&id, Exit::Unknown, &output));
            if row.has("turnOrigin") {
                out.push(Event::Wake);
            }
        }
    }
}

/// Whether the harness wrote `text`, as far as its words show.
pub fn is_injected(text: &str) -> bool {
    let text = without_reminders(text);

    hook_feedback(text).is_some()
        || team::is_mail(text)
        || starts_with_any(text, INJECTED)
        || starts_with_any(text, &[INTERRUPT, NOTIFICATION])
}

/// What follows the notes that the harness puts in front of a message.
fn without_reminders(mut text: &str) -> &str {
    let after =
        |text| str::strip_prefix(text, "<system-reminder>")?.split_once("</system-reminder>");
    while let Some((_, rest)) = after(text.trim_start()) {
        text = rest;
    }
    text.trim()
}

/// A slash command as it was typed.
fn slash_command(text: &str) -> Option<String> {
    let name = between(text.strip_prefix("<command-").map(|_| text)?, "<command-name>", "<")?;
    Some(format!("{name} {}", element(text, "command-args").unwrap_or("")))
}

/// The words of a stop hook with `asyncRewake`, which follow the notification that wakes the agent.
fn waking_feedback(text: &str) -> Option<&str> {
    let (_, reminder) = text.strip_prefix(NOTIFICATION)?.split_once("</task-notification>")?;
    let reminder = reminder.trim().strip_prefix("<system-reminder>")?;
    let named = reminder.trim_start().strip_prefix("Stop hook blocking error from command \"")?;
    Some(named.split_once("\": ")?.1.trim_end_matches("</system-reminder>"))
}

/// The hook's own words in a "Stop hook feedback" message.
fn hook_feedback(text: &str) -> Option<&str> {
    let (heading, reason) = text.split_once('\n')?;
    let event = heading.strip_suffix(" hook feedback:")?;
    if event.contains(' ') {
        return None;
    }
    // A hook that blocks by its exit code has "[its command]: " put in front.
    let is_named = reason.starts_with('[') && !reason.starts_with(&format!("{MARKER} "));
    let command =
        reason.split_once("]: ").filter(|(command, _)| is_named && !command.contains('\n'));
    Some(command.map_or(reason, |(_, reason)| reason))
}
