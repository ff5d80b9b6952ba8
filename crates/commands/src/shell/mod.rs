//! Parses a command line into its steps, and says what each step does and how it ended.
//!
//! For `cd api && pytest -k "a b" | tail`: `skeleton` takes the quoted text out, `rable` parses what
//! is left, and `walk` turns the tree into three steps and the `flow` between them. `programs` says
//! that the second step is a test. Given the exit code and the `signs` in the output, the flow then
//! says how each step can have ended.

mod documents;
mod flow;

mod path;
mod programs;
mod signs;
mod skeleton;
mod step;
#[cfg(test)]
mod tests;
mod walk;

use turnproof_base::text;
use turnproof_transcript::{Cut, Dialect, Exit, Tool, ToolUse};

pub use documents::without_documents;
pub use programs::{names_a_task, runs_scripts};
pub use step::*;

/// A command line, flattened to its simple commands in the order in which they start.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Script {
    /// A line that cannot be parsed is a single [`Role::Opaque`] step.
    pub steps: Vec<Step>,
    flow: flow::Flow,
    /// One for each step.
    signs: Vec<signs::StepSigns>,
}

impl Script {
    /// Parses `command`. A step that starts with one of `test_commands` is a test.
    pub fn parse(command: &str, dialect: Dialect, test_commands: &[String]) -> Self {
        walk::script(command, dialect, test_commands).unwrap_or_else(|| Self::opaque(command))
    }

    /// The command line of a shell call. It is parsed once, and kept with the call.
    pub fn of_call<'a>(used: &'a ToolUse, test_commands: &[String]) -> Option<&'a Self> {
        let Tool::Shell { command, dialect } = &used.call.tool else { return None };
        let parse = || (test_commands.to_vec(), Self::parse(command, *dialect, test_commands));
        Some(&used.memo.get(|kept: &(Vec<String>, Self)| kept.0 == test_commands, parse).1)
    }

    /// How each step ended, given the line's exit and output. Nothing is concluded from what a cut
    /// output lacks. `ran` are the steps that are known to have run, each with whether it failed.
    pub fn endings(
        &self,
        exit: Exit,
        output: &str,
        cut: Cut,
        ran: &[(usize, bool)],
    ) -> Vec<Ending> {
        let all = |ending| vec![ending; self.steps.len()];
        let (code, cut) = match exit {
            Exit::NotRun => return all(Ending::NotRun),
            // The exit code says nothing, as that of a broken pipe does, but the steps that ran may.
            Exit::Unknown if !ran.is_empty() => (Some(signs::BROKEN_PIPE), Cut::End),
            Exit::Running | Exit::Aborted | Exit::Unknown => return all(Ending::Unknown),
            Exit::Ok => (Some(0), cut),
            Exit::Failed(code) => (code.filter(|&code| code != 0), cut),
        };
        let reader = signs::SignReader::new(self, code, output, cut);
        // The first try also uses `ran`. If that contradicts the record, it is left out.
        let first_try = reader.readings().take(usize::from(!ran.is_empty())).map(|mut allowed| {
            for &(step, failed) in ran.iter().filter(|(step, _)| !self.signs[*step].untracked) {
                allowed.steps[step].skipped = false;
                allowed.steps[step].succeeds &= !failed;
            }
            allowed
        });
        let mut tries = first_try.chain(reader.readings());
        tries
            .find_map(|allowed| self.flow.endings(&allowed))
            .unwrap_or_else(|| all(Ending::Unknown))
    }

    fn opaque(command: &str) -> Self {
        let command = without_documents(command);
        let words = text::whole_head(&command, 200).split_whitespace().map(str::to_owned).collect();
        let step = Step { output: Sink::Filtered, ..Step::new(words, Role::Opaque) };
        // The line's status could be that of any command in it, so the step gets none.
        let mut flow = flow::Flow::default();
        flow.push(flow::Op::Run(0));
        flow.push(flow::Op::Forget);
        Self { steps: vec![step], flow, signs: vec![signs::StepSigns::default()] }
    }
}
