//! Agent teams. A teammate works beside the agent, and its messages arrive on the user's side.

use super::ClaudeCode;

use crate::event::{Cut, Exit, Return};
use crate::format::Sink;
use crate::jobs::Shown;
use crate::json::Json;
use crate::output::between;

const MESSAGE: &str = "<teammate-message ";

/// The line that newer versions put in front of such messages.
const PREFACE: &str = "Another Claude session sent a message";

/// In a teammate's own transcript, its tasks come from this name.
const LEAD: &str = "team-lead";

pub struct Teammate {
    /// The call that started it.
    call: String,
    /// The id of its log. One that runs in a terminal of its own has none beside this transcript.
    log: Option<String>,
}

/// Whether `text` is a delivery of teammates' messages.
pub fn is_mail(text: &str) -> bool {
    (text.starts_with(MESSAGE) || text.starts_with(PREFACE))
        && messages(text).next().is_some_and(|(sender, _)| sender != LEAD)
}

/// Each message in `text`, after its sender's name.
fn messages(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.split(MESSAGE).skip(1).filter_map(|message| {
        let sender = between(message, "teammate_id=\"", "\"")?;
        Some((sender, between(message, "\">", "</teammate-message>")?.trim_start()))
    })
}

impl ClaudeCode {
    /// The result of the call that started a teammate.
    pub(super) fn teammate(&mut self, call: &str, details: Json<'_>, out: &mut Sink<'_>) -> Return {
        let (name, log) = (details.get("name").word(), details.get("agentId").string());
        if let Some(id) = &log {
            out.subagent(id, Some(call));
        }
        self.teammates.insert(name, Teammate { call: call.to_owned(), log });
        self.jobs.keep(name, Return::running(call))
    }

    pub(super) fn mail(&mut self, text: &str, out: &mut Sink<'_>) {
        for (sender, message) in messages(text) {
            // It may have been started in an earlier task, and have worked in this one.
            match self.teammates.get(sender) {
                Some(Teammate { call, log: Some(id) }) => out.subagent(id, Some(call)),
                _ => out.subagent(sender, None),
            }
            // A teammate never ends: it waits for more work.
            let is_idle = message.contains("\"idle_notification\"");
            let exit = if is_idle { Exit::Unknown } else { Exit::Running };
            self.jobs.update(sender, exit, Shown::More(message, Cut::Nothing), out);
        }
    }
}
