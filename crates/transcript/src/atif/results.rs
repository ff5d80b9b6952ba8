//! How any agent's call ended. The format has no field for that, so it is known only where the
//! converter added one, or the harness wrote it into the result.

use turnproof_base::text::head;

use crate::event::{Cut, Exit, Return};
use crate::gemini_cli;
use crate::json::{self, Json};
use crate::output::{after_any, between, contains_any, element, leading_number, split_last_line};
use crate::tools::ToolKind;

/// How the lines begin that harnesses put after a command's output, in front of its exit code.
const EXIT_NOTES: &[&str] = &[
    "Command exited with code ",
    "Command finished with exit code ",
    "The command completed with exit code ",
    "exited with exit code ",
];

/// Found in the first line of a result that was given while the command went on.
const STILL_RUNNING: &[&str] = &["still running", "to background", "in background"];

/// Found in the first line of the result of an edit that was made.
const EDITED: &[&str] = &["success", "created", "updated", "edited", "wrote", "written", "applied"];

/// Found in such a line that takes back its word of success: "the file was not updated".
const NOT_EDITED: &[&str] = &["not ", "fail", "unsuccess", "false"];

/// Whether the converter's `extra` says that the call failed. It is missing if that does not say.
pub fn error_flag(extra: Json<'_>) -> Json<'_> {
    extra.first_of(&["is_error", "tool_result_is_error"])
}

pub fn read(id: &str, kind: ToolKind, text: &str, extra: Json<'_>) -> Return {
    let flag = error_flag(extra);
    let is_error = flag.is_true() || extra.has("error");
    if let ToolKind::Shell(_) = kind {
        let mut result = command(id, text);
        let code = extra.first_of(&["exit_code", "exec_exit_code", "returncode"]).number();
        result.exit = match (code, result.exit) {
            (Some(code), _) => Exit::from_code(code),
            (None, Exit::Unknown) if is_error => Exit::Failed(None),
            // Pi marks each command that does not exit with 0.
            (None, Exit::Unknown) if flag.exists() && result.cut != Cut::End => Exit::Ok,
            (None, exit) => exit,
        };
        return result;
    }
    let first = first_line(text);
    let is_edit = matches!(kind, ToolKind::Write | ToolKind::Replace | ToolKind::Patch);
    let refuses = first.starts_with("error") || json::object(text).root().has("error");
    let exit = match kind {
        _ if is_error => Exit::Failed(None),
        _ if flag.exists() => Exit::Ok,
        _ if is_edit && refuses => Exit::Failed(None),
        _ if is_edit && contains_any(&first, EDITED) && !contains_any(&first, NOT_EDITED) => {
            Exit::Ok
        }
        ToolKind::Read | ToolKind::Search | ToolKind::Agent | ToolKind::Bookkeeping => Exit::Ok,
        _ => Exit::Unknown,
    };
    Return::new(id, exit, text)
}

fn first_line(text: &str) -> String {
    head(text.trim_start().lines().next().unwrap_or_default(), 200).to_lowercase()
}

fn command(id: &str, text: &str) -> Return {
    if let Some(result) = structured(id, text).or_else(|| tagged(id, text)) {
        return result;
    }
    if gemini_cli::is_command_result(text) {
        return gemini_cli::command(id, gemini_cli::unwrapped(text).0);
    }
    if contains_any(&first_line(text), STILL_RUNNING) {
        // Its end may show in any later call, so it is not taken to be running still.
        return Return::unfinished(id, text);
    }
    let (output, last) = split_last_line(text);
    let note = last.trim_start_matches(['(', '[', '<']);
    let copilots = || Some(note.strip_prefix("shellId: ")?.split_once("exit code ")?.1);
    let code = after_any(note, EXIT_NOTES).or_else(copilots);
    match code.and_then(leading_number) {
        // OpenHands gives -1 for a command that has not ended.
        Some(-1) => Return::unfinished(id, output),
        Some(code) => Return::new(id, Exit::from_code(code), output),
        None => Return::new(id, Exit::Unknown, text),
    }
}

/// `{"stdout": "3 passed", "exitCode": 0}`, which a converter may have cut short.
fn structured(id: &str, text: &str) -> Option<Return> {
    let parsed = json::object(text);
    let result = parsed.root();
    if let Some(code) = result.first_of(&["exit_code", "exitCode", "returncode"]).number() {
        // mini-swe-agent gives a long output's two ends.
        let streams = ["stdout", "output", "output_head", "output_tail", "stderr"];
        let output = json::join(streams.iter().filter_map(|stream| result.get(stream).str()));
        let cut = Cut::BeforeEnd.only_if(result.has("output_tail"));
        return Some(Return::new(id, Exit::from_code(code), &output).missing(cut));
    }
    let start = text.strip_prefix("{\"stdout\":\"").filter(|_| !json::is_valid(text))?;
    Some(Return::unfinished(id, &json::unescape(start)))
}

/// `<returncode>0</returncode>` and the output, as mini-swe-agent writes them.
fn tagged(id: &str, text: &str) -> Option<Return> {
    let code = between(text, "<returncode>", "<").filter(|_| text.starts_with("<returncode>"));
    let exit = Exit::from_code(leading_number(code?)?);
    Some(match element(text, "output_tail") {
        Some(tail) => Return::new(id, exit, tail).missing(Cut::BeforeEnd),
        None => Return::new(id, exit, element(text, "output").unwrap_or_default()),
    })
}

/// What a terminal shows. No exit code is on it, and the command may not have ended.
pub fn screen(id: &str, text: &str) -> Return {
    let (output, is_whole) = match text.split_once("New Terminal Output:\n") {
        Some((_, new)) => (new, !new.contains("[... output limited to ")),
        None => (text.split_once("Terminal Screen:\n").map_or(text, |(_, shown)| shown), false),
    };
    Return::new(id, Exit::Unknown, output).missing(Cut::BeforeEnd.only_if(!is_whole))
}
