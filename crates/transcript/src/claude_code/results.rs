//! The first result of each call.

use std::sync::LazyLock;

use memchr::memmem::Finder;
use turnproof_base::text::tail;

use super::ClaudeCode;
use super::rows::{Block, Details, Row};
use super::vocabulary::{INTERRUPT, REFUSALS};
use crate::event::{Cut, Dialect, Event, Exit, Return};
use crate::format::Sink;
use crate::jobs::Shown;
use crate::json::{self, Shape};
use crate::output::{between, element, leading_number, number_after, window, without_gutter};
use crate::tools::Kind;

/// Claude Code keeps 30,000 characters of a command's output, give or take its own notes.
const KEPT_CHARS: usize = 29_900;

impl ClaudeCode {
    pub(super) fn results(&mut self, mut row: Row<'_>, blocks: &[Block<'_>], out: &mut Sink<'_>) {
        // `false` is about one command: a sandboxed session may let `git push` run outside.
        if row.sandboxed.is_true() {
            out.sandboxed(true);
        }
        let results = || blocks.iter().filter(|block| block.kind.word() == "tool_result");
        // The row has one set of details, so with several results they belong to none for sure.
        let details = std::mem::take(&mut row.tool_use_result);
        let details =
            if results().count() == 1 { details.into_object() } else { Details::default() };
        for block in results() {
            let id = block.tool_use_id.word();
            let call = self.calls.remove(id);
            let kind = call.as_ref().map_or_else(|| details.kind_of_tool(), |call| call.kind);
            let result = if block.is_error.is_true() {
                failure(&row, block, kind)
            } else {
                let job = call.as_ref().and_then(|call| call.job.as_deref());
                self.success(block, &details, kind, job, out)
            };
            match call {
                Some(_) => out.finish(result),
                None => self.early.insert(id, result),
            }
        }
    }

    fn success(
        &mut self,
        block: &Block<'_>,
        details: &Details<'_>,
        kind: Kind,
        job: Option<&str>,
        out: &mut Sink<'_>,
    ) -> Return {
        let id = block.tool_use_id.word();
        let result = match kind {
            Kind::Shell(_) if details.task_id.exists() && details.timeout_ms.exists() => {
                self.monitors.insert(details.task_id.word(), ());
                return self.jobs.keep(details.task_id.word(), Return::new(id, Exit::Running, ""));
            }
            _ if details.status.word() == "teammate_spawned" => self.teammate(id, details, out),
            // It runs on another machine, and leaves no log here.
            _ if details.status.word() == "remote_launched" => {
                self.jobs.keep(details.task_id.word(), Return::new(id, Exit::Running, ""))
            }
            Kind::Shell(_) => match background_job(block, details) {
                Some((job, result)) => return self.jobs.keep(&job, result),
                None => command(block, details),
            },
            Kind::Read => file(block, details),
            Kind::Poll | Kind::Kill => Return::new(id, Exit::Ok, ""),
            // A skill can run in a subagent as well.
            _ if details.agent_id.or(details.run_id).exists() => self.agent(block, details, out),
            _ => {
                let written = Some(details.kind.word()).filter(|_| kind == Kind::Write);
                let created = written.filter(|how| !how.is_empty()).map(|how| how == "create");
                Return { created, ..shown_output(id, Exit::Ok, &block.content.text()) }
            }
        };
        match (kind, job) {
            (_, None) => {}
            (Kind::Kill, Some(job)) => self.jobs.update(job, Exit::Aborted, Shown::Nothing, out),
            (Kind::Poll, Some(job)) => self.poll(job, &block.content.text(), out),
            (_, Some(job)) => self.output_file(job, kind, &result, out),
        }
        result
    }

    fn agent(&mut self, block: &Block<'_>, details: &Details<'_>, out: &mut Sink<'_>) -> Return {
        let (id, agent) = (block.tool_use_id.word(), details.agent_id.or(details.run_id).word());
        let launched = details.status.word() == "async_launched";
        if launched || !self.inline_agents.has(agent) {
            out.push(Event::Subagent { id: agent.to_owned(), call: Some(id.to_owned()) });
        }
        if launched {
            let job = if details.run_id.exists() { details.task_id.word() } else { agent };
            self.jobs.keep(job, Return::new(id, Exit::Running, ""))
        } else {
            Return::new(id, Exit::Ok, &details.content.or(block.content).text())
        }
    }
}

impl Details<'_> {
    /// The kind of tool that gives such details, for a result whose call has not been seen.
    fn kind_of_tool(&self) -> Kind {
        match self.file {
            _ if self.stdout.exists() => Kind::Shell(Dialect::Posix),
            Shape::Object(_) => Kind::Read,
            _ if matches!(self.kind.word(), "create" | "update") => Kind::Write,
            _ => Kind::Other,
        }
    }
}

fn failure(row: &Row<'_>, block: &Block<'_>, kind: Kind) -> Return {
    let text = block.content.text();
    let rejected = text.starts_with("<tool_use_error>");
    let text = if rejected { element(&text, "tool_use_error").unwrap_or(&text) } else { &text };
    let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
    let shell = matches!(kind, Kind::Shell(_));
    let stopped = |text: &str| text.starts_with("Command timed out") || text.starts_with(INTERRUPT);
    let (exit, output) = match first.strip_prefix("Exit code ").and_then(leading_number) {
        _ if row.tool_call_ended.exists() => (Exit::Aborted, ""),
        Some(_) if stopped(rest) => (Exit::Aborted, rest),
        Some(code) => (Exit::Failed(Some(code)), rest),
        None if stopped(text) => (Exit::Aborted, text),
        None if row.tool_denial_kind.exists() || (rejected && shell) => (Exit::NotRun, text),
        None if REFUSALS.iter().any(|start| text.starts_with(start)) => (Exit::NotRun, text),
        None => (Exit::Failed(None), text),
    };
    shown_output(block.tool_use_id.word(), exit, output)
}

/// The job's id and first result, if the command went on in the background.
fn background_job(block: &Block<'_>, details: &Details<'_>) -> Option<(String, Return)> {
    // Inline subagent rows have no details.
    let announced = block.content.word().strip_prefix("Command running in background with ID: ");
    let announced = announced.filter(|_| !details.stdout.exists());
    let job = details
        .background_task_id
        .string()
        .or_else(|| Some(announced?.split('.').next()?.into()))?;
    let path = details.background_output_path.string().or_else(|| {
        let text = block.content.text();
        Some(format!("{}.output", between(&text, "Output is being written to: ", ".output")?))
    });
    Some((
        job,
        Return::new(block.tool_use_id.word(), Exit::Running, &details.stdout.text()).saved(path),
    ))
}

fn command(block: &Block<'_>, details: &Details<'_>) -> Return {
    let id = block.tool_use_id.word();
    let exit = if details.interrupted.is_true() {
        Exit::Aborted
    } else if details.return_code_interpretation.exists() {
        // Exit code 1 from grep, diff and the like is explained and not shown as an error.
        Exit::Failed(Some(1))
    } else {
        Exit::Ok
    };
    if !details.stdout.exists() {
        return shown_output(id, exit, &block.content.text());
    }
    let output =
        json::join([details.stdout, details.stderr].into_iter().filter_map(|text| text.str()));
    let Some(path) = details.persisted_output_path.string() else {
        return shown_output(id, exit, &output);
    };
    let whole =
        details.persisted_output_size.number().is_some_and(|size: usize| size <= output.len() + 1);
    Return::new(id, exit, &output)
        .missing(if whole { Cut::Nothing } else { Cut::End })
        .saved(Some(path))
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

fn file(block: &Block<'_>, details: &Details<'_>) -> Return {
    let id = block.tool_use_id.word();
    if let Shape::Object(file) = &details.file
        && let Some(text) = file.content.str()
    {
        let [first, count, total] = [file.start_line, file.num_lines, file.total_lines]
            .map(|n| n.number::<u64>().unwrap_or(0));
        let last = first.max(1).saturating_add(count) - 1;
        return Return::new(id, Exit::Ok, &text).missing(window(first, last, total));
    }
    Return::new(id, Exit::Ok, &without_gutter(&block.content.text(), &["→", "\t"]))
}
