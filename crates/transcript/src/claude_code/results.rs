//! The first result of each call. A row gives it twice: as a block with the text that the model was
//! shown, and as structured details in `toolUseResult`.

use std::sync::LazyLock;

use memchr::memmem::Finder;
use turnproof_base::text::tail;

use super::vocabulary::{INTERRUPT, REFUSALS};
use super::{ClaudeCode, blocks};
use crate::event::{Cut, Dialect, Exit, Return};
use crate::format::Sink;
use crate::jobs::Shown;
use crate::json::{self, Json};
use crate::output::{
    between, element, leading_number, number_after, starts_with_any, window, without_gutter,
};
use crate::tools::{Pending, ToolKind};

/// Claude Code keeps 30,000 characters of a command's output, give or take its own notes.
const KEPT_CHARS: usize = 29_900;

/// One result, in both of its forms.
#[derive(Clone, Copy)]
struct ToolResult<'a> {
    /// The id of its call.
    id: &'a str,
    shown: Json<'a>,
    details: Json<'a>,
}

impl ClaudeCode {
    pub(super) fn results(&mut self, row: Json<'_>, out: &mut Sink<'_>) {
        // `false` is about one command: a sandboxed session may let `git push` run outside.
        if row.get("sandboxed").is_true() {
            out.sandboxed(true);
        }
        // The row has one set of details, so with several results they belong to none for sure.
        let details = match blocks(row, "tool_result").count() {
            1 => row.first_of(&["toolUseResult", "tool_use_result"]),
            _ => Json::default(),
        };
        for block in blocks(row, "tool_result") {
            let id = block.get("tool_use_id").word();
            let written = ToolResult { id, shown: block.get("content"), details };
            let call = self.calls.remove(id);
            let is_early = call.is_none();
            let call = call.unwrap_or_else(|| Pending { kind: kind_of_tool(details), job: None });
            let result = if block.get("is_error").is_true() {
                written.failure(row, call.kind)
            } else {
                self.success(written, call, out)
            };
            if is_early { self.early.insert(id, result) } else { out.finish(result) }
        }
    }

    fn success(&mut self, written: ToolResult<'_>, call: Pending, out: &mut Sink<'_>) -> Return {
        let ToolResult { id, shown, details } = written;
        let (task, status) = (details.get("taskId"), details.get("status").word());
        let result = match call.kind {
            // Only a monitor has both.
            ToolKind::Shell(_) if task.exists() && details.has("timeoutMs") => {
                self.monitors.insert(task.word(), ());
                return self.jobs.keep(task.word(), Return::running(id));
            }
            _ if status == "teammate_spawned" => self.teammate(id, details, out),
            // It runs on another machine, and leaves no log here.
            _ if status == "remote_launched" => self.jobs.keep(task.word(), Return::running(id)),
            ToolKind::Shell(_) => match written.background_job() {
                Some((job, result)) => return self.jobs.keep(&job, result),
                None => written.command(),
            },
            ToolKind::Read => written.file(),
            ToolKind::Poll | ToolKind::Kill => Return::new(id, Exit::Ok, ""),
            // A skill can run in a subagent as well. A workflow has a `runId`.
            _ if details.has("agentId") || details.has("runId") => self.agent(written, out),
            kind => {
                let says_how = kind == ToolKind::Write && !details.kind().is_empty();
                let created = says_how.then(|| details.kind() == "create");
                Return { created, ..shown_output(id, Exit::Ok, &shown.text()) }
            }
        };
        match (call.kind, &call.job) {
            (_, None) => {}
            (ToolKind::Kill, Some(job)) => {
                self.jobs.update(job, Exit::Aborted, Shown::Nothing, out)
            }
            (ToolKind::Poll, Some(job)) => self.poll(job, &shown.text(), out),
            (kind, Some(job)) => self.output_file(job, kind, &result, out),
        }
        result
    }

    fn agent(&mut self, written: ToolResult<'_>, out: &mut Sink<'_>) -> Return {
        let ToolResult { id, shown, details } = written;
        let agent = details.first_of(&["agentId", "runId"]).word();
        let is_in_background = details.get("status").word() == "async_launched";
        if is_in_background || !self.inline_agents.has(agent) {
            out.subagent(agent, Some(id));
        }
        if is_in_background {
            let job = if details.has("runId") { details.get("taskId").word() } else { agent };
            self.jobs.keep(job, Return::running(id))
        } else {
            Return::new(id, Exit::Ok, &details.get("content").or(shown).text())
        }
    }
}

/// The kind of tool that gives such details, for a result whose call has not been seen.
fn kind_of_tool(details: Json<'_>) -> ToolKind {
    match details.kind() {
        _ if details.has("stdout") => ToolKind::Shell(Dialect::Posix),
        _ if details.get("file").is_object() => ToolKind::Read,
        "create" | "update" => ToolKind::Write,
        _ => ToolKind::Other,
    }
}

impl ToolResult<'_> {
    fn failure(self, row: Json<'_>, kind: ToolKind) -> Return {
        let text = self.shown.text();
        let is_rejected = text.starts_with("<tool_use_error>");
        let text = element(&text, "tool_use_error").filter(|_| is_rejected).unwrap_or(&text);
        let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
        let was_stopped = |text| starts_with_any(text, &["Command timed out", INTERRUPT]);
        let (exit, output) = match first.strip_prefix("Exit code ").and_then(leading_number) {
            _ if row.has("toolCallEnded") => (Exit::Aborted, ""),
            Some(_) if was_stopped(rest) => (Exit::Aborted, rest),
            Some(code) => (Exit::Failed(Some(code)), rest),
            None if was_stopped(text) => (Exit::Aborted, text),
            None if is_rejected && matches!(kind, ToolKind::Shell(_)) => (Exit::NotRun, text),
            None if row.has("toolDenialKind") || starts_with_any(text, REFUSALS) => {
                (Exit::NotRun, text)
            }
            None => (Exit::Failed(None), text),
        };
        shown_output(self.id, exit, output)
    }

    /// The job's id and first result, if the command went on in the background.
    fn background_job(self) -> Option<(String, Return)> {
        let Self { id, shown, details } = self;
        // Inline subagent rows have no details.
        let announced = shown.word().strip_prefix("Command running in background with ID: ");
        let announced = announced.filter(|_| !details.has("stdout"));
        let job = details
            .get("backgroundTaskId")
            .str()
            .or_else(|| Some(announced?.split('.').next()?.into()))?;
        let path = details.get("backgroundOutputPath").string().or_else(|| {
            let text = shown.text();
            Some(format!("{}.output", between(&text, "Output is being written to: ", ".output")?))
        });
        Some((
            job.into(),
            Return::new(id, Exit::Running, &details.get("stdout").text()).saved(path),
        ))
    }

    fn command(self) -> Return {
        let Self { id, shown, details } = self;
        let exit = if details.get("interrupted").is_true() {
            Exit::Aborted
        } else if details.has("returnCodeInterpretation") {
            // Exit code 1 from grep, diff and the like is explained and not shown as an error.
            Exit::Failed(Some(1))
        } else {
            Exit::Ok
        };
        if !details.has("stdout") {
            return shown_output(id, exit, &shown.text());
        }
        let output = json::join(["stdout", "stderr"].map(|stream| details.get(stream).text()));
        let Some(path) = details.get("persistedOutputPath").string() else {
            return shown_output(id, exit, &output);
        };
        let size: Option<usize> = details.get("persistedOutputSize").number();
        let is_cut = size.is_none_or(|size| size > output.len() + 1);
        Return::new(id, exit, &output).missing(Cut::End.only_if(is_cut)).saved(Some(path))
    }

    fn file(self) -> Return {
        let file = self.details.get("file");
        let Some(text) = file.get("content").str() else {
            return Return::new(
                self.id,
                Exit::Ok,
                &without_gutter(&self.shown.text(), &["→", "\t"]),
            );
        };
        let number = |field| file.get(field).number::<u64>().unwrap_or(0);
        let last = number("startLine").max(1).saturating_add(number("numLines")) - 1;
        let cut = window(number("startLine"), last, number("totalLines"));
        Return::new(self.id, Exit::Ok, &text).missing(cut)
    }
}

/// A result from the text that the model was shown.
pub fn shown_output(id: &str, exit: Exit, text: &str) -> Return {
    if !text.starts_with("<persisted-output>") {
        return Return::new(id, exit, text).missing(truncation(text));
    }
    let preview = element(text, "persisted-output").and_then(|notice| notice.split_once("):\n"));
    let preview = preview.map_or("", |(_, preview)| preview.trim_end_matches("..."));
    Return::new(id, exit, preview).missing(Cut::End).saved(between(text, "saved to: ", "\n"))
}

/// What Claude Code's own notices say is missing from `text`.
pub fn truncation(text: &str) -> Cut {
    static NOTICE: LazyLock<Finder<'_>> =
        LazyLock::new(|| Finder::new(" characters truncated] ..."));
    if tail(text, 40).trim_end().ends_with(" truncated] ...") {
        return Cut::End;
    }
    let notice = NOTICE.find(text.as_bytes());
    match notice.and_then(|at| number_after(tail(&text[..at], 16), "[")) {
        // The middle was cut from an output that had lost its end before.
        Some(dropped) if text.len() + dropped.unsigned_abs() as usize >= KEPT_CHARS => Cut::End,
        Some(_) => Cut::BeforeEnd,
        None => Cut::Nothing,
    }
}
