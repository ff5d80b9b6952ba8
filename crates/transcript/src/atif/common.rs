//! The calls of any agent, known by the names and arguments that agents have in common.

use super::{AtifCall, AtifStep, CallReader, results};
use crate::event::{Dialect, Exit, Tool};
use crate::folder;
use crate::format::Sink;
use crate::jobs::{Jobs, Shown};
use crate::json;
use crate::recent::Recent;
use crate::tools::{self, ToolArguments, ToolKind, ToolTable};

/// Tools of agents that have no reader of their own. They go before those of the harnesses that do.
#[rustfmt::skip]
const TOOLS: &ToolTable = &[
    (ToolKind::Shell(Dialect::Posix), &[
        "exec", "execute_bash", "execute_command", "run_command", "run_in_terminal",
        "run_terminal_cmd", "terminal",
    ]),
    (ToolKind::Editor, &["file_editor", "str_replace_based_edit_tool"]),
    (ToolKind::Replace, &["edit_file", "search_replace"]),
    (ToolKind::Read, &["read_code"]),
    (ToolKind::Bookkeeping, &["think", "task_tracker", "todo_write"]),
];

/// Shells that stay in the folder where the last command left them.
const LASTING_SHELLS: &[&str] = &["execute_bash", "terminal", "bash_command"];

/// Tools with which an agent ends its run.
#[rustfmt::skip]
const CLOSING_TOOLS: &[&str] = &[
    "attempt_completion", "finish", "mark_task_complete", "return_result", "submit", "task_complete",
    "task_done",
];

/// The command with which mini-swe-agent ends its run.
const CLOSING_COMMAND: &str = "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT";

/// The job of the keystrokes that were sent last.
const TERMINAL: &str = "terminal";

impl AtifCall<'_> {
    /// The first of these arguments that the call has, as text.
    fn argument(&self, names: &[&str]) -> Option<String> {
        match self.arguments.str() {
            Some(text) => json::object(&text).root().first_of(names).string(),
            None => self.arguments.first_of(names).string(),
        }
    }
}

/// What the agent says in `call`, if that is a call with which it ends its run.
pub fn closing_words(call: &AtifCall<'_>) -> Option<String> {
    let closes = CLOSING_TOOLS.contains(&call.name)
        || call.argument(&["command"]).is_some_and(|command| command.trim() == CLOSING_COMMAND);
    closes.then(|| call.argument(&["summary", "message", "result"]).unwrap_or_default())
}

/// Whether `call` types into a terminal, as Terminus does.
pub fn types_keys(call: &AtifCall<'_>) -> bool {
    call.argument(&["keystrokes"]).is_some()
}

#[derive(Default)]
pub struct AnyAgent {
    /// The kind of each call that awaits its result.
    calls: Recent<ToolKind, 1024>,
    jobs: Jobs,
    /// Where a lasting shell has been moved to.
    shell_folder: Option<String>,
}

impl CallReader for AnyAgent {
    fn read(&mut self, step: &AtifStep<'_>, out: &mut Sink<'_>) {
        for call in step.calls.iter().filter(|call| !types_keys(call)) {
            self.call(call, step, out);
        }
        self.terminal(step, out);
        for (id, result) in &step.results {
            if let Some(kind) = self.calls.remove(id) {
                // Where a step is one result, the step's own `extra` tells of it.
                let extra = if step.calls.is_empty() { step.extra } else { result.get("extra") };
                out.finish(results::read(id, kind, &result.get("content").text(), extra));
            }
        }
    }
}

impl AnyAgent {
    fn call(&mut self, call: &AtifCall<'_>, step: &AtifStep<'_>, out: &mut Sink<'_>) {
        let AtifCall { id, name, arguments } = *call;
        let delegates = step.result_of(call).unwrap_or_default().has("subagent_trajectory_ref");
        let kind = match (tools::kind_of(TOOLS, name), crate::tool_kind(name)) {
            _ if delegates => ToolKind::Agent,
            // Which job it looks at is not known, so what it shows may be any command's end.
            (ToolKind::Other, Some(ToolKind::Poll) | None) => ToolKind::Other,
            (ToolKind::Other, Some(kind)) | (kind, _) => kind,
        };
        let ToolArguments { tool, workdir, pending } = ToolArguments::new(kind, arguments);
        let cwd = match &tool {
            Tool::Shell { command, .. } if LASTING_SHELLS.contains(&name) => self.enter(command),
            Tool::Shell { .. } => workdir,
            _ => None,
        };
        let is_known = !matches!(tool, Tool::Other { .. });
        self.calls.insert(id, if is_known { pending.kind } else { ToolKind::Other });
        out.call(id, name, step.by, cwd, tool);
    }

    /// The folder in which a lasting shell starts `command`.
    fn enter(&mut self, command: &str) -> Option<String> {
        let start = self.shell_folder.clone();
        let end = folder::after(command, start.as_deref().unwrap_or_default());
        self.shell_folder = end.or_else(|| start.clone());
        start
    }

    /// A step's keystrokes are one command, whose output is the screen. A step that enters no
    /// line only waits, and shows more of the command before.
    fn terminal(&mut self, step: &AtifStep<'_>, out: &mut Sink<'_>) {
        let Some(last) = step.calls.iter().rfind(|call| types_keys(call)) else { return };
        let typed = step.calls.iter().filter_map(|call| call.argument(&["keystrokes"]));
        let command: String = typed.filter(|keys| keys.ends_with('\n')).collect();
        let screen = step.result_of(last).unwrap_or_default().get("content").text();
        let shown = results::screen(last.id, &screen);
        if command.trim().is_empty() {
            let more = Shown::More(&shown.output, shown.cut);
            self.jobs.update(TERMINAL, Exit::Unknown, more, out);
        } else {
            let cwd = self.enter(&command);
            out.call(last.id, last.name, step.by, cwd, Tool::shell(command.trim_end()));
            self.jobs.start(TERMINAL, shown, out);
        }
    }
}
