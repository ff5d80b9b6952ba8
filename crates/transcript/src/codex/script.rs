//! Code mode: one `exec` call holds a script, and the script calls the tools.
//!
//! A command or patch that ends has a record of its own in current rollouts. The rest are known
//! only from the script's source and from what it printed: those still running, patches that did
//! not apply, and in legacy rollouts all of them.

use turnproof_base::text::tail;

use super::Codex;
use super::command::{CallEnd, default_dialect};
use super::javascript::{self, ScriptCall};
use crate::event::{Exit, Return, Tool};
use crate::format::Sink;
use crate::output::bound;
use crate::{patch, tools};

pub struct Script {
    id: String,
    /// The call to report if the script did more than its steps tell.
    whole: Tool,
    steps: Vec<ScriptStep>,
    printed: String,
}

struct ScriptStep {
    id: String,
    call: ScriptCall,
    state: StepState,
}

#[derive(PartialEq)]
pub enum StepState {
    Unreported,
    /// Reported as running when the script yielded, under this id.
    Announced(String),
    /// Codex has written a record of its end.
    Recorded,
}

impl Script {
    pub fn new(id: &str, source: &str) -> Self {
        let step =
            |(n, call)| ScriptStep { id: format!("{id}:{n}"), call, state: StepState::Unreported };
        let mut calls = javascript::calls(source);
        // A script that waits for its one command prints that command's output alone.
        if calls.iter().filter(|call| matches!(call, ScriptCall::Command { .. })).count() == 1 {
            calls.retain(|call| !matches!(call, ScriptCall::Poll { job } if job.is_empty()));
        }
        let steps = (1..).zip(calls).map(step).collect();
        Self { id: id.to_owned(), whole: tools::other(source), steps, printed: String::new() }
    }

    /// Notes that the first step which `matches` has a record of its own, and gives its state before.
    pub fn mark_recorded(&mut self, matches: impl Fn(&ScriptCall) -> bool) -> Option<StepState> {
        let step = self.unrecorded().find(|step| matches(&step.call))?;
        Some(std::mem::replace(&mut step.state, StepState::Recorded))
    }

    fn unrecorded(&mut self) -> impl Iterator<Item = &mut ScriptStep> {
        self.steps.iter_mut().filter(|step| step.state != StepState::Recorded)
    }
}

impl ScriptStep {
    /// Reports the call, unless that has been done.
    fn announce(&mut self, out: &mut Sink<'_>) {
        match &self.call {
            _ if self.state != StepState::Unreported => return,
            ScriptCall::Command { line, cwd } => {
                let tool = Tool::Shell { command: line.clone(), dialect: default_dialect(out) };
                out.call(&self.id, "exec_command", out.agent(), cwd.clone(), tool);
            }
            ScriptCall::Patch(text) => {
                let tool = Tool::Edit { changes: patch::changes(text) };
                out.call(&self.id, "apply_patch", out.agent(), None, tool);
            }
            ScriptCall::Poll { .. } | ScriptCall::Computed | ScriptCall::Other => return,
        }
        self.state = StepState::Announced(self.id.clone());
    }

    fn prints_result(&self) -> bool {
        matches!(self.call, ScriptCall::Command { .. } | ScriptCall::Poll { .. })
    }

    fn is_opaque(&self) -> bool {
        matches!(self.call, ScriptCall::Computed | ScriptCall::Other)
    }
}

/// The key of a command whose process id was never printed.
pub fn job_of(line: &str) -> String {
    format!("$ {line}")
}

/// The key of a script that has yielded. Codex calls it a cell.
pub fn cell_key(cell: &str) -> String {
    format!("cell {cell}")
}

impl Codex {
    /// Takes in what a script printed until it yielded or ended.
    pub(super) fn script_output(
        &mut self,
        mut script: Script,
        outcome: &CallEnd<'_>,
        out: &mut Sink<'_>,
    ) {
        let printed = [&script.printed, outcome.output.trim_start_matches('\n')].concat();
        script.printed = bound(&printed).0;
        let Some(cell) = &outcome.job else { return self.script_end(script, outcome, out) };
        // It has yielded, so it is waiting for the first command that has not ended.
        let awaited =
            script.unrecorded().find(|step| matches!(step.call, ScriptCall::Command { .. }));
        if let Some(step) = awaited.filter(|step| step.state == StepState::Unreported) {
            step.announce(out);
            out.finish(Return::running(&step.id));
        }
        self.scripts.insert(&cell_key(cell), script);
    }

    /// Reports the steps that have no record of their own. If that leaves anything unexplained,
    /// the script as a whole is reported too, as a call that may have done anything.
    fn script_end(&mut self, script: Script, end: &CallEnd<'_>, out: &mut Sink<'_>) {
        let Script { id, whole, mut steps, printed } = script;
        let results: Vec<_> = printed.lines().filter_map(CallEnd::structured).collect();
        let printers = steps.iter().filter(|step| step.prints_result()).count();
        let are_all_known = !steps.iter().any(ScriptStep::is_opaque);
        // Results that were printed as they came belong to the steps in order, if none is missing.
        let are_paired = are_all_known && results.len() == printers;
        let mut results = results.into_iter().filter(|_| are_paired);
        // Where only one step prints, all that was printed is its output.
        let sole_output = (are_all_known && printers == 1).then_some(printed.as_str());
        // With every end on record, what has none in a failed script was never reached.
        let has_stopped_early = self.ends_recorded && end.exit == Exit::Failed(None);
        let error = printed.rsplit_once("Script error:\n").map_or("", |(_, error)| error);
        let mut patch_failed = printed.contains("apply_patch verification failed");
        let mut is_explained = !steps.is_empty();
        for step in &mut steps {
            let result = step.prints_result().then(|| results.next()).flatten();
            match (&step.call, result) {
                _ if step.state == StepState::Recorded => {}
                (ScriptCall::Computed | ScriptCall::Other, _) => is_explained = false,
                (ScriptCall::Poll { job }, Some(result)) => self.polled(job, &result, out),
                (ScriptCall::Poll { .. }, None) if self.ends_recorded => {}
                (ScriptCall::Poll { job }, None) => {
                    let job = self.job_with_process(job);
                    is_explained &= job.is_some() && sole_output.is_some();
                    let shown = CallEnd::new(Exit::Unknown, sole_output.unwrap_or_default());
                    self.polled(&job.unwrap_or_default(), &shown, out);
                }
                (ScriptCall::Patch(_), _) => {
                    let exit = match end.exit {
                        _ if std::mem::take(&mut patch_failed) => Exit::Failed(None),
                        _ if self.ends_recorded => continue,
                        Exit::Ok => Exit::Ok,
                        _ => Exit::Unknown,
                    };
                    step.announce(out);
                    out.finish(Return::new(&step.id, exit, error));
                }
                (_, None) if has_stopped_early && step.state == StepState::Unreported => {}
                (ScriptCall::Command { line, .. }, result) => {
                    let outcome =
                        result.or(sole_output.map(|text| CallEnd::new(Exit::Unknown, text)));
                    is_explained &= outcome.is_some();
                    let (job, result) = match outcome {
                        Some(outcome) => (outcome.job.clone(), outcome.to_return(&step.id)),
                        None => (None, Return::unfinished(&step.id, "")),
                    };
                    let job = job.unwrap_or_else(|| job_of(line));
                    step.announce(out);
                    self.jobs.start(&job, result, out);
                }
            }
        }
        if !is_explained {
            // That a script completed says nothing of the tools that it called.
            let exit =
                if end.exit == Exit::Ok && !steps.is_empty() { Exit::Unknown } else { end.exit };
            out.call(&id, "exec", out.agent(), None, whole);
            out.finish(CallEnd::new(exit, &printed).to_return(&id));
        }
    }

    /// The job that has this process id. The script that started it may have printed the id as text.
    fn job_with_process(&self, process: &str) -> Option<String> {
        let prints_it =
            |result: &Return| !process.is_empty() && tail(&result.output, 200).contains(process);
        self.jobs.get(process).map(|_| process.to_owned()).or_else(|| self.jobs.find(prints_it))
    }
}
