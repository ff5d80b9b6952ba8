//! Parses a command line into its steps, and says what each step does and how it ended.
//!
//! `lift` takes quoting and data out of the line, `rable` parses what is left, and `walk` turns the
//! tree into steps and a `flow`. `programs` says what each step is for. Given an exit code and the
//! `signs` in the output, the flow says how each step can have ended.

mod documents;
mod flow;
mod lift;
mod path;
mod programs;
mod signs;
mod step;
#[cfg(test)]
mod tests;
mod walk;

use serde::Serialize;
use turnproof_base::text;
use turnproof_transcript::{Cut, Dialect, Exit};

pub use documents::without_documents;
pub use programs::{names_a_task, runs_scripts};
pub use step::*;

/// A command line, flattened to its simple commands in the order in which they start.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Script {
    /// A line that cannot be parsed is a single [`Role::Opaque`] step.
    pub steps: Vec<Step>,
    #[serde(skip)]
    flow: flow::Flow,
    /// One for each step.
    #[serde(skip)]
    habits: Vec<signs::Habits>,
}

impl Script {
    /// Parses `command`. A step that starts with one of `test_commands` is a test.
    pub fn parse(command: &str, dialect: Dialect, test_commands: &[String]) -> Self {
        walk::script(command, dialect, test_commands).unwrap_or_else(|| Self::opaque(command))
    }

    /// How each step ended, given the line's recorded exit and its whole output.
    pub fn endings(&self, exit: Exit, output: &str) -> Vec<Ending> {
        self.endings_given(exit, output, Cut::Nothing, &[])
    }

    /// Like [`Self::endings`], but concludes nothing from what a cut output lacks. `heard` are the
    /// steps that are known to have run, each with whether it said that it failed.
    pub fn endings_given(
        &self,
        exit: Exit,
        output: &str,
        cut: Cut,
        heard: &[(usize, bool)],
    ) -> Vec<Ending> {
        let all = |ending| vec![ending; self.steps.len()];
        let (code, cut) = match exit {
            Exit::NotRun => return all(Ending::NotRun),
            Exit::Unknown if !heard.is_empty() => (Some(signs::NO_VERDICT), Cut::End),
            Exit::Running | Exit::Aborted | Exit::Unknown => return all(Ending::Unknown),
            Exit::Ok => (Some(0), cut),
            Exit::Failed(code) => (code.filter(|&code| code != 0), cut),
        };
        let record = signs::Record::new(self, code, output, cut);
        let told = record.readings().take(usize::from(!heard.is_empty())).map(|mut given| {
            for &(step, failed) in heard.iter().filter(|(step, _)| !self.habits[*step].untracked) {
                given.steps[step].skipped = false;
                given.steps[step].succeeds &= !failed;
            }
            given
        });
        told.chain(record.readings())
            .find_map(|given| self.flow.endings(&given))
            .unwrap_or_else(|| all(Ending::Unknown))
    }

    fn opaque(command: &str) -> Self {
        let command = without_documents(command);
        let words = text::whole_head(&command, 200).split_whitespace().map(str::to_owned).collect();
        let step = Step {
            words,
            dir: None,
            role: Role::Opaque,
            writes: Vec::new(),
            output: Sink::Filtered,
            background: false,
        };
        // The line's status could be that of any command in it, so the step gets none.
        let mut flow = flow::Flow::default();
        flow.push(flow::Op::Run(0));
        flow.push(flow::Op::Forget);
        Self { steps: vec![step], flow, habits: vec![signs::Habits::default()] }
    }
}
