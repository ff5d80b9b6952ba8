//! Code mode: one `exec` call holds a script, and the script calls the tools.
//!
//! A command or patch that ends has a record of its own in current rollouts. The rest are known
//! only from the script's source and from what it printed: those still running, patches that did
//! not apply, and in legacy rollouts all of them.

use turnproof_base::text::tail;

use super::command::{Outcome, default_dialect};
use super::javascript::{self, Inner};
use super::{Codex, patch};
use crate::event::{Cut, Exit, Return, Tool};
use crate::format::Sink;
use crate::output::bound;
use crate::tools;

pub struct Script {
    id: String,
    /// The call to report if the script did more than its steps tell.
    whole: Tool,
    steps: Vec<Step>,
    printed: String,
}

struct Step {
    id: String,
    inner: Inner,
    state: State,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Unreported,
    /// Reported as running, when the script yielded.
    Announced,
    Recorded,
}

/// What had been said of a step before its own record came.
pub enum Struck {
    Unreported,
    /// It was reported under this id.
    Announced(String),
}

impl Script {
    pub fn new(id: &str, source: &str) -> Self {
        let step = |(n, inner)| Step { id: format!("{id}:{n}"), inner, state: State::Unreported };
        let mut calls = javascript::calls(source);
        // A script that waits for its one command prints that command's output alone.
        if calls.iter().filter(|call| matches!(call, Inner::Command { .. })).count() == 1 {
            calls.retain(|call| !matches!(call, Inner::Poll { job } if job.is_empty()));
        }
        let steps = (1..).zip(calls).map(step).collect();
        Self { id: id.to_owned(), whole: tools::other(source), steps, printed: String::new() }
    }

    /// Notes that a step which `matches`, if there is one, has a record of its own.
    pub fn strike(&mut self, matches: impl Fn(&Inner) -> bool) -> Option<Struck> {
        let step = self
            .steps
            .iter_mut()
            .find(|step| step.state != State::Recorded && matches(&step.inner))?;
        let announced = std::mem::replace(&mut step.state, State::Recorded) == State::Announced;
        Some(if announced { Struck::Announced(step.id.clone()) } else { Struck::Unreported })
    }
}

impl Step {
    fn announce(&mut self, out: &mut Sink<'_>) {
        let (name, cwd, tool) = match &self.inner {
            _ if self.state != State::Unreported => return,
            Inner::Command { line, cwd } => (
                "exec_command",
                cwd.clone(),
                Tool::Shell { command: line.clone(), dialect: default_dialect(out) },
            ),
            Inner::Patch(text) => {
                ("apply_patch", None, Tool::Edit { changes: patch::changes(text) })
            }
            Inner::Poll { .. } | Inner::Computed | Inner::Other => return,
        };
        self.state = State::Announced;
        out.call(&self.id, name, out.agent(), cwd, tool);
    }

    fn prints_result(&self) -> bool {
        matches!(self.inner, Inner::Command { .. } | Inner::Poll { .. })
    }
}

/// The key of a command whose process id was never printed.
pub fn job_of(line: &str) -> String {
    format!("$ {line}")
}

impl Codex {
    /// Takes in what a script printed until it yielded or ended.
    pub(super) fn script_output(
        &mut self,
        mut script: Script,
        outcome: &Outcome<'_>,
        out: &mut Sink<'_>,
    ) {
        script.printed =
            bound(&[&script.printed, outcome.output.trim_start_matches('\n')].concat()).0;
        let Some(cell) = &outcome.job else { return self.script_end(script, outcome, out) };
        let open = |step: &&mut Step| {
            step.state != State::Recorded && matches!(step.inner, Inner::Command { .. })
        };
        if let Some(step) =
            script.steps.iter_mut().find(open).filter(|step| step.state == State::Unreported)
        {
            step.announce(out);
            out.finish(Return::new(&step.id, Exit::Running, ""));
        }
        self.scripts.insert(&cell_key(cell), script);
    }

    fn script_end(&mut self, script: Script, end: &Outcome<'_>, out: &mut Sink<'_>) {
        let Script { id, whole, mut steps, printed } = script;
        // Results that were printed as they came belong to the steps in order, if none is missing.
        let results: Vec<_> = printed.lines().filter_map(Outcome::structured).collect();
        let printers = steps.iter().filter(|step| step.prints_result()).count();
        let told = |step: &Step| !matches!(step.inner, Inner::Computed | Inner::Other);
        let paired = results.len() == printers && steps.iter().all(told);
        let alone = printers == 1 && steps.iter().all(told);
        let mut results = results.into_iter().filter(|_| paired);
        let mut accounted = !steps.is_empty();
        // With every end on record, what has none in a failed script was never reached.
        let unreached = self.ends_recorded && end.exit == Exit::Failed(None);
        let error = printed.rsplit_once("Script error:\n").map_or("", |(_, error)| error);
        let mut patch_failed = printed.contains("apply_patch verification failed");
        for step in &mut steps {
            let result = step.prints_result().then(|| results.next()).flatten();
            match &step.inner {
                _ if step.state == State::Recorded => {}
                Inner::Computed | Inner::Other => accounted = false,
                Inner::Poll { job } => match result {
                    Some(result) => self.polled(job, &result, out),
                    None if self.ends_recorded => {}
                    None => {
                        // The script that started the process may have printed its id as text.
                        let printed_it =
                            |it: &Return| !job.is_empty() && tail(&it.output, 200).contains(job);
                        let job = &self
                            .jobs
                            .get(job)
                            .map(|_| job.clone())
                            .or_else(|| self.jobs.find(printed_it))
                            .unwrap_or_default();
                        accounted &= !job.is_empty();
                        self.polled(
                            job,
                            &Outcome::new(Exit::Unknown, if alone { &printed } else { "" }),
                            out,
                        );
                        accounted &= alone;
                    }
                },
                Inner::Patch(_) => {
                    let exit = match end.exit {
                        _ if std::mem::take(&mut patch_failed) => Exit::Failed(None),
                        _ if self.ends_recorded => continue,
                        Exit::Ok => Exit::Ok,
                        _ => Exit::Unknown,
                    };
                    step.announce(out);
                    out.finish(Return::new(&step.id, exit, error));
                }
                Inner::Command { .. }
                    if unreached && result.is_none() && step.state == State::Unreported => {}
                Inner::Command { line, .. } => {
                    let job = result
                        .as_ref()
                        .and_then(|result| result.job.clone())
                        .unwrap_or_else(|| job_of(line));
                    accounted &= result.is_some() || alone;
                    let result = match result {
                        Some(result) => result.to_return(&step.id),
                        None if alone => Outcome::new(Exit::Unknown, &printed).to_return(&step.id),
                        None => Return::new(&step.id, Exit::Unknown, "").missing(Cut::End),
                    };
                    step.announce(out);
                    self.jobs.start(&job, result, out);
                }
            }
        }
        if !accounted {
            // That a script completed says nothing of the tools that it called.
            let exit =
                if end.exit == Exit::Ok && !steps.is_empty() { Exit::Unknown } else { end.exit };
            out.call(&id, "exec", out.agent(), None, whole);
            out.finish(Outcome::new(exit, &printed).to_return(&id));
        }
    }
}

pub fn cell_key(cell: &str) -> String {
    format!("cell {cell}")
}
