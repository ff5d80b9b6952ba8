//! How calls ended. A command's status is `success` whatever its exit, which only the text tells.

use turnproof_base::MARKER;

use super::GeminiCli;
use super::vocabulary::{REFUSALS, TYPED_COMMAND, TYPED_RESULT};
use crate::event::{Cut, Exit, Return, Tool};
use crate::format::Sink;
use crate::jobs::Shown;
use crate::json::Json;
use crate::output::{
    after_any, between, contains_any, leading_number, number_after, split_last_line,
    starts_with_any, window,
};
use crate::tools::{Pending, ToolKind};

impl GeminiCli {
    pub(super) fn result(
        &mut self,
        id: &str,
        status: &str,
        response: Json<'_>,
        out: &mut Sink<'_>,
    ) {
        let Some(call) = self.calls.remove(id) else { return };
        let text = response.first_of(&["error", "output"]).text();
        let (text, context) = without_hook_context(&text);
        let result = if matches!(status, "error" | "cancelled") || response.has("error") {
            Return::new(id, failure(status, text), text)
        } else if matches!(call.kind, ToolKind::Shell(_)) && !response.has("output") {
            Return::unfinished(id, "")
        } else {
            self.success(id, call, text, out)
        };
        out.finish(result);
        // The contexts of several hooks are joined.
        if let Some(at) = context.find(MARKER) {
            out.feedback(&context[at..]);
        }
    }

    fn success(&mut self, id: &str, call: Pending, text: &str, out: &mut Sink<'_>) -> Return {
        let (text, saved_at) = unwrapped(text);
        let result = match call.kind {
            ToolKind::Shell(_) => match background_job(text) {
                Some(job) => return self.jobs.keep(&job.to_string(), Return::running(id)),
                None => command(id, text),
            },
            ToolKind::Poll => {
                // The end of a background command is never recorded, so it may well have ended.
                let (heading, log) = text.split_once('\n').unwrap_or_default();
                let cut = Cut::BeforeEnd.only_if(heading.starts_with("Showing last"));
                let job = call.job.unwrap_or_default();
                self.jobs.update(&job, Exit::Unknown, Shown::All(log, cut), out);
                Return::new(id, Exit::Ok, "")
            }
            ToolKind::Read => file(id, text),
            ToolKind::Write => {
                let verb = text.strip_prefix("Successfully ");
                let created = verb.map(|verb| verb.starts_with("created"));
                Return { created, ..Return::new(id, Exit::Ok, text) }
            }
            _ => Return::new(id, Exit::Ok, text),
        };
        result.missing(Cut::BeforeEnd.only_if(saved_at.is_some())).saved(saved_at)
    }
}

/// The tool's own text, and what post-tool hooks put after it.
fn without_hook_context(text: &str) -> (&str, &str) {
    let opened = text.strip_suffix("</hook_context>");
    opened.and_then(|text| text.rsplit_once("\n\n<hook_context>")).unwrap_or((text, ""))
}

fn failure(status: &str, text: &str) -> Exit {
    let cancelled = status == "cancelled" || text.starts_with("[Operation Cancelled]");
    let declined = text.contains("denied") || text.contains("did not allow");
    if (cancelled && declined) || contains_any(text, REFUSALS) {
        Exit::NotRun
    } else if cancelled {
        Exit::Aborted
    } else {
        Exit::Failed(None)
    }
}

/// The tool's own text, and the file that holds all of it if it was too large.
pub fn unwrapped(text: &str) -> (&str, Option<&str>) {
    let (saved_at, text) = match text.split_once('\n') {
        Some((notice, rest)) if notice.starts_with("Output too large.") => {
            (notice.split_once("For full output see: ").map(|(_, path)| path), rest)
        }
        _ => (None, text),
    };
    // The opening tag may have attributes.
    let inner =
        text.strip_prefix("<untrusted_context").and_then(|tag| Some(tag.split_once(">\n")?.1));
    (inner.and_then(|inner| inner.strip_suffix("\n</untrusted_context>")).unwrap_or(text), saved_at)
}

fn background_job(text: &str) -> Option<i32> {
    let starts = ["Command moved to background (PID: ", "Command is running in background. PID: "];
    leading_number(after_any(text, &starts)?)
}

/// Whether `text` is a command's result in the words of Gemini CLI, or of a fork of it.
pub fn is_command_result(text: &str) -> bool {
    split_last_line(unwrapped(text).0).1.starts_with("Process Group PGID: ")
}

pub fn command(id: &str, text: &str) -> Return {
    if starts_with_any(text, &["Command was automatically cancelled", "Command was cancelled"]) {
        let output = text.split_once("before it was cancelled:\n").map_or("", |(_, output)| output);
        return Return::new(id, Exit::Aborted, output);
    }
    // Older versions restate the command ahead of the output.
    let labelled = text.strip_prefix("Output: ").or_else(|| Some(text.split_once("\nOutput: ")?.1));
    let Some(mut body) = labelled else { return Return::new(id, Exit::Unknown, text) };
    // These follow the output in this order, each only where it has a value or says "(none)".
    let mut take = |label: &str| {
        let (rest, last) = split_last_line(body);
        let value = last.strip_prefix(label)?;
        body = rest;
        Some(value).filter(|&value| value != "(none)")
    };
    let [group, _, signal, code] =
        ["Process Group PGID: ", "Background PIDs: ", "Signal: ", "Exit Code: "].map(&mut take);
    let exit = match (signal.filter(|&signal| signal != "0"), code.and_then(leading_number)) {
        (Some(_), _) => Exit::Aborted,
        (None, Some(code)) => Exit::from_code(code),
        // A code of 0 is left out. The line with the group's id comes last, and so shows that no
        // other code was cut off.
        (None, None) if group.is_some() && !text.contains("\nExit Code: (none)") => Exit::Ok,
        (None, None) => Exit::Unknown,
    };
    let body = body.strip_suffix("\nError: (none)").unwrap_or(body);
    Return::new(id, exit, if body == "(empty)" { "" } else { body })
}

fn file(id: &str, text: &str) -> Return {
    let Some((notice, content)) = text.split_once("--- FILE CONTENT (truncated) ---\n") else {
        return Return::new(id, Exit::Ok, text);
    };
    let status = between(notice, "Showing lines", " total").unwrap_or_default();
    let numbers = [
        leading_number(status.trim_start()),
        number_after(status, "-"),
        number_after(status, " of "),
    ];
    let [first, last, total] = numbers.map(|number| number.unwrap_or(0).unsigned_abs().into());
    Return::new(id, Exit::Ok, content).missing(window(first, last, total))
}

/// The call and the result in a report of the person's own `!` command.
pub fn typed_command(id: &str, text: &str) -> Option<(Tool, Return)> {
    let (command, output) = text.strip_prefix(TYPED_COMMAND)?.split_once(TYPED_RESULT)?;
    let unescaped = |text: &str| text.replace("\\`", "`").replace("\\\\", "\\");
    let output = unescaped(output.strip_suffix("\n```").unwrap_or(output));
    let code = output.strip_prefix("Command exited with code ").and_then(leading_number);
    Some((Tool::shell(&unescaped(command)), Return::new(id, Exit::from_known(code), &output)))
}
