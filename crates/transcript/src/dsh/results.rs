//! How calls ended. dsh appends its markers to the tool's own text.

use super::Dsh;

use super::vocabulary::{SPILL, STREAM_CUT};
use crate::event::{Cut, Exit, Return};
use crate::format::{RowStatus, Sink};
use crate::jobs::Shown;
use crate::json::Json;
use crate::output::{
    after_any, between, element, leading_number, number_after, split_last_line, starts_with_any,
    without_gutter,
};
use crate::tools::ToolKind;

impl Dsh {
    pub(super) fn logged_result(&mut self, data: Json<'_>, out: &mut Sink<'_>) -> RowStatus {
        let outer = data.get("message");
        // Format v0 nests the result in a block of the message.
        let mut candidates = [outer].into_iter().chain(outer.get("content").items());
        let message = candidates.find(|message| message.has("toolCallId")).unwrap_or(outer);
        let id = message.get("toolCallId").or(outer.get("source").get("callId"));
        if !id.exists() {
            return RowStatus::Damaged;
        }
        self.result(id.word(), message, data.get("error"), out);
        RowStatus::Understood
    }

    pub(super) fn result(
        &mut self,
        id: &str,
        message: Json<'_>,
        error: Json<'_>,
        out: &mut Sink<'_>,
    ) {
        let (call, recorded) = (self.calls.remove(id).unwrap_or_default(), self.exits.remove(id));
        let text = message.get("content").text();
        if message.get("isError").is_true() {
            let exit = failure(call.kind, error.get("code").word(), &text);
            let reason = text.strip_prefix("Error: ").unwrap_or(&text);
            return out.finish(Return::new(id, exit, reason));
        }
        let job = call.job.as_deref().unwrap_or_default();
        let (text, spill) = without_spill_notice(&text);
        let result = match call.kind {
            ToolKind::Shell(_) => {
                let Some((job, output)) = background_job(text) else {
                    return out.finish(command(id, text, recorded, spill));
                };
                self.jobs.start(job, Return::new(id, Exit::Running, output), out);
                // The host's row for a command that was moved has no code, and reads as aborted.
                let ended = recorded.filter(|&exit| exit != Exit::Aborted);
                return self.jobs.update(job, ended.unwrap_or(Exit::Running), Shown::Nothing, out);
            }
            ToolKind::Agent if let Some(agent) = text.strip_prefix("started subagent ") => {
                if self.subagents.is_new(agent.trim()) {
                    out.subagent(agent.trim(), Some(id));
                }
                return self.jobs.start(agent.trim(), Return::running(id), out);
            }
            ToolKind::Poll => {
                let (output, status) = split_last_line(text);
                let more = match output {
                    "(no new output)" => String::new(),
                    _ => streams(output) + "\n",
                };
                let shown = Shown::More(&more, missing(output, spill));
                self.jobs.update(job, status_line(status), shown, out);
                // The output now belongs to the job's own call, if that is known.
                let output = if self.jobs.get(job).is_some() { "" } else { text };
                return out.finish(Return::new(id, Exit::Ok, output));
            }
            ToolKind::Kill => {
                self.jobs.update(job, Exit::Aborted, Shown::Nothing, out);
                Return::new(id, Exit::Ok, text)
            }
            ToolKind::Read => file(id, text),
            ToolKind::Write => {
                let created = element(text, "content").map(|report| report == "Created file");
                Return { created, ..Return::new(id, Exit::Ok, text) }
            }
            _ => Return::new(id, Exit::Ok, text),
        };
        out.finish(result.missing(missing("", spill)).saved(spill));
    }
}

/// A job's exit from its status and detail. `completed` alone does not mean success.
pub fn recorded_exit(status: &str, detail: &str) -> Exit {
    match (status, detail.trim_start().strip_prefix("exit code: ").and_then(leading_number)) {
        ("killed", _) => Exit::Aborted,
        (_, Some(code)) => Exit::from_code(code),
        ("failed", None) => Exit::Failed(None),
        ("completed", None) => Exit::Unknown,
        _ => Exit::Running,
    }
}

/// The exit in the last `[status: completed, exit code: 1]` of `text`.
pub fn status_line(text: &str) -> Exit {
    let line = text.rsplit_once("[status: ").map_or("", |(_, line)| line);
    let (status, detail) = line.split_once([',', ']']).unwrap_or_default();
    recorded_exit(status, detail)
}

fn failure(kind: ToolKind, code: &str, text: &str) -> Exit {
    match code {
        "ABORTED_BEFORE_DISPATCH" => Exit::NotRun,
        "ABORTED" | "TOOL_TIMEOUT" => Exit::Aborted,
        "TOOL_OUTCOME_UNKNOWN" => Exit::Unknown,
        _ if text.starts_with("Error: the user rejected") => Exit::NotRun,
        _ if text.contains("aborted") && matches!(kind, ToolKind::Shell(_)) => Exit::Aborted,
        // A command that ran is never an error, whatever its exit code.
        _ if matches!(kind, ToolKind::Shell(_)) => Exit::NotRun,
        _ => Exit::Failed(None),
    }
}

/// The job's id and the output so far, if the command went on in the background.
fn background_job(text: &str) -> Option<(&str, &str)> {
    if let Some(rest) = text.strip_prefix("started background job ") {
        return Some((rest.split_whitespace().next()?, ""));
    }
    let notice = text.len() - turnproof_base::text::tail(text, 512).len();
    let at = notice + text[notice..].rfind("[still running after ")?;
    Some((between(&text[at..], "moved to background job ", "]")?, &text[..at]))
}

fn command(id: &str, text: &str, recorded: Option<Exit>, spill: Option<&str>) -> Return {
    let (mut body, mut marked) = (text, Exit::Ok);
    loop {
        let (rest, last) = split_last_line(body);
        marked = match marker(last) {
            // A timeout is marked ahead of the code that the killed process gave.
            Some(exit) if body.len() == text.len() || exit == Exit::Aborted => exit,
            _ => break,
        };
        body = rest;
    }
    // A job that is cut short by its timeout may still settle with a code.
    let timed_out = marked == Exit::Aborted && recorded != Some(Exit::Ok);
    let exit = recorded.filter(|exit| !timed_out && !matches!(exit, Exit::Running | Exit::Unknown));
    let stream = between(body, STREAM_CUT, "]").filter(|path| *path != "(unavailable)");
    Return::new(id, exit.unwrap_or(marked), &streams(body))
        .missing(missing(body, spill))
        .saved(spill.or(stream))
}

/// The exit that a line such as `[exit code: 1]` stands for.
fn marker(line: &str) -> Option<Exit> {
    let codes = ["exit code: ", "Command finished with exit code ", "shell exited: code "];
    let kills = ["timed out after ", "killed by signal: ", "shell killed by signal: ", "stopped: "];
    let marker = line.strip_prefix('[')?.strip_suffix(']')?;
    if starts_with_any(marker, &kills) {
        return Some(Exit::Aborted);
    }
    leading_number(after_any(marker, &codes)?).map(Exit::from_code)
}

/// Both streams, without the lines that dsh puts between them.
fn streams(text: &str) -> String {
    let framing = |line: &str| {
        matches!(line.trim_end(), "[stderr]" | "(no output)") || line.starts_with(STREAM_CUT)
    };
    text.split_inclusive('\n').filter(|line| !framing(line)).collect()
}

fn missing(text: &str, spill: Option<&str>) -> Cut {
    Cut::BeforeEnd.only_if(spill.is_some() || text.contains(STREAM_CUT))
}

/// The text before a closing spill notice, and the file that the notice names.
fn without_spill_notice(text: &str) -> (&str, Option<&str>) {
    let (rest, last) = split_last_line(text);
    let notice = last.strip_prefix('(').and_then(|notice| notice.split_once(SPILL));
    let Some((_, path)) = notice else { return (text, None) };
    (rest, path.split(". ").next().map(|path| path.trim_end_matches(')')))
}

fn file(id: &str, text: &str) -> Return {
    let content = element(text, "content").unwrap_or(text);
    let (listing, footer) = split_last_line(content);
    let cut = match number_after(footer, "Use offset=") {
        Some(_) => Cut::End,
        None => Cut::BeforeEnd.only_if(leading_number(listing) > Some(1)),
    };
    // `str_replace_editor` has a heading and no footer.
    let listing = match content.split_once('\n') {
        Some((heading, listing)) if heading.starts_with("Here's the ") => listing,
        _ if footer.starts_with("(End of file") => listing,
        _ => content,
    };
    Return::new(id, Exit::Ok, &without_gutter(listing, &[": ", "\t", "  "])).missing(cut)
}
