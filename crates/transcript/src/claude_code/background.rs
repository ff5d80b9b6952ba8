//! What becomes known of work in the background: from a poll, its output file or a notification.

use turnproof_base::text::tail;

use super::ClaudeCode;
use super::results::truncation;
use super::vocabulary::NOTIFICATION;
use crate::event::{Cut, Exit, Return, Tool};
use crate::format::Sink;
use crate::jobs::Shown;
use crate::output::{between, element, leading_number, number_after, split_last_line};
use crate::tools::ToolKind;

impl ClaudeCode {
    /// The background job whose output file this call shows as it is.
    pub(super) fn job_shown_by(&self, tool: &Tool) -> Option<String> {
        let path = match tool {
            Tool::Read { path } => path,
            Tool::Shell { command, .. } if command.contains(".output") => file_shown(command)?,
            _ => return None,
        };
        self.jobs.find(|result| result.saved_at.as_deref() == Some(path))
    }

    pub(super) fn output_file(
        &mut self,
        job: &str,
        by: ToolKind,
        view: &Return,
        out: &mut Sink<'_>,
    ) {
        let (before, last) = split_last_line(&view.output);
        let (exit, text) = match last.strip_prefix("[exited with code ").and_then(leading_number) {
            Some(code) => (Exit::from_code(code), before),
            None => (Exit::Running, view.output.as_str()),
        };
        // A command may have shown only the tail.
        let cut = view.cut.max(Cut::BeforeEnd.only_if(by != ToolKind::Read));
        self.jobs.update(job, exit, Shown::All(text, cut), out);
    }

    pub(super) fn poll(&mut self, job: &str, text: &str, out: &mut Sink<'_>) {
        let header = text.split("<output>").next().and_then(|text| text.split("<stdout>").next());
        let header = header.unwrap_or_default();
        let code = between(header, "<exit_code>", "<").and_then(leading_number);
        let exit = ending(between(header, "<status>", "<").unwrap_or_default(), code);
        if let Some(output) = element(text, "output") {
            let cut =
                if output.starts_with("[Truncated") { Cut::BeforeEnd } else { truncation(output) };
            let output =
                output.strip_prefix("[stderr] ").unwrap_or(output).replace("\n[stderr] ", "\n");
            self.jobs.update(job, exit, Shown::All(&output, cut), out);
        } else {
            // `BashOutput` gave what was new since the last look.
            let streams = ["stdout", "stderr"].into_iter().filter_map(|name| element(text, name));
            let output: String = streams.flat_map(|stream| [stream, "\n"]).collect();
            self.jobs.update(job, exit, Shown::More(&output, truncation(&output)), out);
        }
    }

    /// A notification is written when it is queued, and again when it is delivered.
    pub(super) fn notifications(&mut self, text: &str, is_first_mention: bool, out: &mut Sink<'_>) {
        for note in text.split(NOTIFICATION).skip(1) {
            let note = note.rsplit_once("</task-notification>").map_or(note, |(note, _)| note);
            let event =
                element(note, "event").filter(|_| self.monitors.is_new(note) || is_first_mention);
            let field = |open| between(note, open, "</").unwrap_or_default();
            let notification = Notification {
                job: field("<task-id>"),
                call: field("<tool-use-id>"),
                status: field("<status>"),
                summary: between(note, "<summary>", "</summary>").unwrap_or_default(),
                report: element(note, "result"),
                event,
            };
            self.notify(&notification, out);
        }
    }

    /// Brings the job up to date that `news` tells of.
    pub(super) fn notify(&mut self, news: &Notification<'_>, out: &mut Sink<'_>) {
        let known = self.jobs.get(news.job).map(|_| news.job.to_owned());
        let Some(job) = known.or_else(|| self.jobs.find(|result| result.id == news.call)) else {
            return;
        };
        // The summary quotes the command, which may itself hold "exit code 0". Only its end, as in
        // "… failed with exit code 1", is the harness's own.
        let end = tail(news.summary, 24);
        let code = number_after(end, "exit code ").or_else(|| number_after(end, "(exit "));
        let lines = news.event.map(|lines| format!("{lines}\n")).unwrap_or_default();
        let shown = match news.report {
            Some(report) => Shown::All(report, Cut::Nothing),
            // A monitor leaves out standard error, and lines that come too fast.
            None if self.monitors.has(&job) => Shown::More(&lines, Cut::BeforeEnd),
            None => Shown::Nothing,
        };
        self.jobs.update(&job, ending(news.status, code), shown, out);
    }
}

/// News of background work.
pub(super) struct Notification<'a> {
    pub job: &'a str,
    pub call: &'a str,
    pub status: &'a str,
    pub summary: &'a str,
    /// What a subagent reported.
    pub report: Option<&'a str>,
    /// The lines that a monitor's command has printed since the last notification.
    pub event: Option<&'a str>,
}

fn ending(status: &str, code: Option<i32>) -> Exit {
    match (status, code) {
        ("killed" | "stopped" | "cancelled", _) => Exit::Aborted,
        ("completed" | "failed", Some(code)) => Exit::from_code(code),
        ("completed", None) => Exit::Ok,
        ("failed", None) => Exit::Failed(None),
        _ => Exit::Running,
    }
}

/// The file that a command such as `sleep 5; tail -20 FILE` prints, with nothing else.
fn file_shown(command: &str) -> Option<&str> {
    let steps = command.split([';', '&', '\n']).map(str::trim);
    let mut steps = steps.filter(|step| !step.is_empty() && !step.starts_with("sleep "));
    let step = steps.next().filter(|_| steps.next().is_none())?;
    let mut words = step.split('|').flat_map(str::split_whitespace);
    let prints = |part: &str| matches!(part.split_whitespace().next(), Some("cat" | "tail"));
    let file = words.find(|word| word.contains(".output"))?.trim_matches(['"', '\'']);
    step.split('|').all(prints).then_some(file)
}
