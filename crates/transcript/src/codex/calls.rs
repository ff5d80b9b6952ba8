//! Calls and their results. A command can end on record twice: as the text that the model was
//! shown, and as an event or item with its exit code. Whichever comes first is reported.

use super::command::{self, CallEnd};
use super::javascript::ScriptCall;
use super::script::{Script, StepState, cell_key, job_of};
use super::vocabulary::{OWN_ERRORS, TOOLS};
use super::{Codex, Form};
use crate::event::{Actor, Exit, Return, Tool};
use crate::format::Sink;
use crate::jobs::Shown;
use crate::json::{self, Json};
use crate::output::starts_with_any;
use crate::patch;
use crate::tools::{self, COMMAND, Pending, ToolArguments, ToolKind};

impl Codex {
    /// `input` is JSON, or a patch or a script as plain text.
    pub fn call(&mut self, id: &str, name: &str, input: &str, out: &mut Sink<'_>) {
        if !self.reported.is_new(id) {
            return;
        }
        self.work(out);
        let (kind, parsed) = (tools::kind_of(TOOLS, name), json::object(input));
        let arguments = parsed.root();
        let ToolArguments { mut tool, mut workdir, mut pending } =
            ToolArguments::from_arguments(kind, arguments, input);
        let line = || command::line(arguments.first_of(COMMAND), command::default_dialect(out));
        match kind {
            ToolKind::Script => {
                self.calls.insert(id, pending);
                return self.scripts.insert(id, Script::new(id, input));
            }
            // Codex refuses a patch that names no file, so such a call hides nothing.
            ToolKind::Patch if matches!(tool, Tool::Other { .. }) => {
                tool = Tool::Edit { changes: vec![] }
            }
            ToolKind::Shell(_) if let Some((command, dialect)) = line() => {
                tool = match patch::in_command(&command) {
                    Some((folder, text)) => {
                        (pending.kind, workdir) = (ToolKind::Patch, within(workdir, folder));
                        Tool::Edit { changes: patch::changes(text) }
                    }
                    None => Tool::Shell { command, dialect },
                };
            }
            ToolKind::Poll if name == "wait" => pending.job = pending.job.as_deref().map(cell_key),
            _ => {}
        }
        self.calls.insert(id, pending);
        out.call(id, name, out.agent(), workdir, tool);
        if kind == ToolKind::Agent {
            self.follow_up(id, arguments.get("target").word(), out);
        }
    }

    /// Ties `call` to the subagent that it gives more work, which it names by its path, the end of
    /// its path or its thread.
    fn follow_up(&mut self, call: &str, target: &str, out: &mut Sink<'_>) {
        let is_meant = |(path, thread): &(&String, &String)| {
            *thread == target || *path == target || path.ends_with(&format!("/{target}"))
        };
        if let Some((path, thread)) = self.threads.iter().find(is_meant) {
            out.subagent(thread, Some(call));
            self.calls.insert(call, Pending { kind: ToolKind::Agent, job: Some(path.clone()) });
        }
    }

    /// Takes the text that the model was shown as the result of call `id`.
    pub fn output(&mut self, id: &str, text: &str, out: &mut Sink<'_>) {
        let Some(call) = self.calls.remove(id) else { return };
        let mut outcome = CallEnd::shown(text);
        match call.kind {
            ToolKind::Script => {
                if let Some(script) = self.scripts.remove(id) {
                    self.script_output(script, &outcome, out);
                }
                return;
            }
            ToolKind::Poll => {
                let job = call.job.unwrap_or_default();
                match self.scripts.remove(&job) {
                    Some(script) => self.script_output(script, &outcome, out),
                    // Only a result with lines of status tells of the process. One without is a
                    // refusal, an interrupt or the answer of `wait_agent`.
                    None if outcome.output.len() < text.len() => self.polled(&job, &outcome, out),
                    None => self.agents_awaited(text, out),
                }
                return out.finish(Return::new(id, Exit::Ok, ""));
            }
            ToolKind::Agent => {
                let parsed = json::object(text);
                let (task, agent) = (parsed.root().get("task_name"), parsed.root().get("agent_id"));
                if let Some(agent) = agent.str().filter(|agent| self.reported.is_new(agent)) {
                    out.subagent(&agent, Some(id));
                }
                if let Some(agent) = task.or(agent).string().or(call.job) {
                    outcome = CallEnd { job: Some(agent), ..CallEnd::new(Exit::Running, "") };
                }
            }
            // An interrupted command may live on, and end on record later.
            ToolKind::Shell(_) if outcome.exit == Exit::Aborted => {
                outcome.job = Some(id.to_owned())
            }
            ToolKind::Shell(_) => {}
            // Other tools give no status when they succeed.
            _ if outcome.exit == Exit::Unknown => outcome.exit = Exit::Ok,
            // Another program's answer may hold a word such as "failed" for any reason.
            ToolKind::Other if outcome.output == text && !starts_with_any(text, OWN_ERRORS) => {
                outcome.exit = Exit::Unknown;
            }
            _ => {}
        }
        match &outcome.job {
            Some(job) => self.jobs.start(job, outcome.to_return(id), out),
            None => out.finish(outcome.to_return(id)),
        }
    }

    /// Adds what a poll showed to a process, unless its end is on record with all its output.
    pub(super) fn polled(&mut self, job: &str, outcome: &CallEnd<'_>, out: &mut Sink<'_>) {
        if self.is_open(job) {
            self.jobs.update(job, outcome.exit, Shown::More(&outcome.output, outcome.cut()), out);
        }
    }

    fn is_open(&self, job: &str) -> bool {
        self.jobs
            .get(job)
            .is_some_and(|result| matches!(result.exit, Exit::Running | Exit::Unknown))
    }

    /// Takes the event or item that is written when a command ends. The command may be a call that
    /// awaits its result, a process that went on after it, a script's, or the person's own.
    pub(super) fn command_end(&mut self, end: Json<'_>, out: &mut Sink<'_>) {
        let (id, outcome) = (end.first_of(&["call_id", "id"]).word(), CallEnd::recorded(end));
        if self.calls.get(id).is_some_and(|call| call.kind != ToolKind::Poll) {
            self.calls.remove(id);
            return out.finish(outcome.to_return(id));
        }
        let process = end.get("process_id").word();
        let is_this_calls = |job: &&str| self.jobs.get(job).is_some_and(|result| result.id == id);
        let job = [process, id].into_iter().find(is_this_calls);
        if let Some(job) = job.or(self.is_open(process).then_some(process)) {
            return self.job_end(job, &outcome, out);
        }
        let line = command::line(end.get("command"), command::default_dialect(out));
        let Some((command, dialect)) = line.filter(|_| self.reported.is_new(id)) else { return };
        let by = if end.get("source").word() == "user_shell" { Actor::Person } else { out.agent() };
        if by != Actor::Person {
            let is_same =
                |call: &_| matches!(call, ScriptCall::Command { line, .. } if *line == command);
            match self.mark_recorded(is_same) {
                Some(StepState::Announced(announced)) => {
                    return out.finish(outcome.to_return(&announced));
                }
                Some(_) => {}
                None if self.is_open(&job_of(&command)) => {
                    return self.job_end(&job_of(&command), &outcome, out);
                }
                None => _ = self.mark_recorded(|call| *call == ScriptCall::Computed),
            }
        } else if !self.typed.is_first(Form::Item) {
            return;
        }
        let cwd = command::directory(end.get("cwd"));
        out.call(id, "exec_command", by, cwd, Tool::Shell { command, dialect });
        out.finish(outcome.to_return(id));
    }

    fn job_end(&mut self, job: &str, outcome: &CallEnd<'_>, out: &mut Sink<'_>) {
        let Some(before) = self.jobs.get(job) else { return };
        let result = outcome.to_return(&before.id);
        if result != *before {
            self.jobs.start(job, result, out);
        }
    }

    pub(super) fn patch_end(&mut self, end: Json<'_>, out: &mut Sink<'_>) {
        let id = end.first_of(&["call_id", "id"]).word();
        // A patch that a script applied has no call of its own.
        if self.calls.remove(id).is_none() {
            if !self.reported.is_new(id) {
                return;
            }
            let is_patch = |call: &ScriptCall| match call {
                ScriptCall::Command { line, .. } => patch::in_command(line).is_some(),
                call => matches!(call, ScriptCall::Patch(_)),
            };
            if self.mark_recorded(is_patch).is_none() {
                self.mark_recorded(|call| *call == ScriptCall::Computed);
            }
            let changes = patch::recorded(end.get("changes"));
            out.call(id, "apply_patch", out.agent(), None, Tool::Edit { changes });
        }
        out.finish(CallEnd::recorded(end).to_return(id));
    }

    fn mark_recorded(&mut self, matches: impl Fn(&ScriptCall) -> bool) -> Option<StepState> {
        self.scripts.values_mut().find_map(|script| script.mark_recorded(&matches))
    }

    /// Reads the subagents' reports in the result of `wait_agent`.
    fn agents_awaited(&mut self, text: &str, out: &mut Sink<'_>) {
        for (agent, status) in json::object(text).root().get("status").fields() {
            self.agent_status(&agent, status, out);
        }
    }

    /// `status` is a word such as `"running"`, or `{"completed": REPORT}` or `{"errored": REPORT}`.
    pub(super) fn agent_status(&mut self, agent: &str, status: Json<'_>, out: &mut Sink<'_>) {
        let exit = match status.word() {
            "shutdown" | "interrupted" => Exit::Aborted,
            _ if status.has("errored") => Exit::Failed(None),
            _ if status.is_object() => Exit::Ok,
            _ => return,
        };
        let report = status.first_of(&["completed", "errored"]).str();
        self.jobs.report(agent, exit, report.as_deref(), out);
    }
}

/// The directory that `cd folder` leads to from `cwd`.
fn within(cwd: Option<String>, folder: Option<&str>) -> Option<String> {
    match (cwd, folder) {
        (Some(cwd), Some(folder)) if !folder.starts_with('/') => Some(format!("{cwd}/{folder}")),
        (cwd, folder) => folder.map(str::to_owned).or(cwd),
    }
}
