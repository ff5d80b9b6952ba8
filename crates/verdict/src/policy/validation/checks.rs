//! Finds the result of one of the project's checks, and runs it only if there is no other way.

use turnproof_base::git::{self, Snapshot};
use turnproof_base::host::{Answer, Command, Completion, End, Need};
use turnproof_base::{OperationKind, id, text};
use turnproof_commands::Run;
use turnproof_commands::project_check::{self, CheckCommand, Failures};
use turnproof_transcript::Exit;

use super::baseline::Past;
use super::changes::{Changed, Scope};
use super::context::{Aftermath, StopContext};
use super::memory::{Memory, Remembered};
use super::requirement::{Requirement, ShellCheck};
use super::wording;
use crate::facts::Facts;
use crate::policy::vocabulary::Vocabulary;
use crate::tried::{FailureAge, RequirementResult, TriedRequirement};

/// How much is kept from the end of each stream. Every failing test's name has to be in it.
const OUTPUT_BYTES: u32 = 4 << 20;

/// One check at one stop.
pub struct Attempt<'a> {
    pub command: CheckCommand<'a>,
    /// The task changed none of its files, so whatever fails is not the task's doing.
    pub is_only_for_a_claim: bool,
    requirement: &'a Requirement,
    check: &'a ShellCheck,
    scope: &'a Scope<'a>,
    facts: &'a Facts,
    context: &'a StopContext<'a>,
}

/// What is known before the check is run.
#[derive(Default)]
struct Known {
    memory: Memory,
    /// The working tree as it is now.
    snapshot: Option<Snapshot>,
}

impl<'a> Attempt<'a> {
    pub fn new(
        requirement: &'a Requirement,
        check: &'a ShellCheck,
        scope: &'a Scope<'a>,
        vocabulary: &'a Vocabulary,
        facts: &'a Facts,
        context: &'a StopContext<'a>,
    ) -> Self {
        let (dir, test_commands) = (scope.dir.as_str(), &vocabulary.test_commands);
        let command = CheckCommand { line: &check.command, dir, root: context.root, test_commands };
        Self { command, is_only_for_a_claim: false, requirement, check, scope, facts, context }
    }

    /// Takes the agent's own pass, or an earlier pass on the same contents, or else runs the check.
    pub fn settle(&self, aftermath: &mut Aftermath) -> Result<TriedRequirement, Vec<Need>> {
        let known = self.recall()?;
        let quoted = self.quoted();
        let (runs, detail) = if self.agent_passed_it() {
            (Vec::new(), format!("the agent ran {quoted} on these files, and it passed"))
        } else if let Some(pass) = self.pass_on_same_contents(&known)? {
            (pass.runs.clone(), format!("{quoted} passed earlier on the same contents"))
        } else {
            return self.run(known, aftermath);
        };
        let to_reuse = if runs.is_empty() { self.command.runs(Exit::Ok, "") } else { runs.clone() };
        self.remember(known, None, to_reuse, aftermath);
        Ok(TriedRequirement {
            runs,
            ..self.requirement.with_result(RequirementResult::Passed, &detail)
        })
    }

    pub fn run_afresh(&self, aftermath: &mut Aftermath) -> Result<TriedRequirement, Vec<Need>> {
        self.run(self.recall()?, aftermath)
    }

    /// The command as a person would type it in the project's folder.
    fn quoted(&self) -> String {
        let folder = self.requirement.folder.as_ref().map(|folder| format!("cd {folder} && "));
        self.context.quote(&(folder.unwrap_or_default() + self.command.line))
    }

    fn key(&self) -> String {
        id::digest(&[self.command.dir, self.command.line])
    }

    /// A command that compares with the task's first commit, as one for "the lockfile follows the
    /// manifest" does, has a result for this task only.
    fn is_about_the_task(&self) -> bool {
        self.command.line.contains("TURNPROOF_BASE")
    }

    fn is_confined(&self) -> bool {
        self.context.is_sandboxed && !self.check.outside_sandbox
    }

    fn recall(&self) -> Result<Known, Vec<Need>> {
        // A host that declines is judging a past stop, of which today's files say nothing.
        let Answer::Bytes(stored) = self.context.fetch(Need::Memory { key: self.key() })? else {
            return Ok(Known::default());
        };
        // `from_slice` would put a second copy of each deserializer into the component.
        let memory =
            stored.as_ref().ok().and_then(|bytes| serde_json::from_str(&text::decode(bytes)).ok());
        let snapshot = git::snapshot(self.command.dir, self.context.answers)?;
        Ok(Known { memory: memory.unwrap_or_default(), snapshot })
    }

    fn remember(
        &self,
        known: Known,
        failures: Option<Failures>,
        runs: Vec<Run>,
        aftermath: &mut Aftermath,
    ) {
        let Known { mut memory, snapshot } = known;
        let runs = self.context.redactor.value(&runs, crate::bounds::limit).into_inner();
        let (task, was_confined) = (self.context.task.to_owned(), self.is_confined());
        memory.add(Remembered { task, snapshot, was_confined, failures, runs });
        self.store(&memory, aftermath);
    }

    fn store(&self, memory: &Memory, aftermath: &mut Aftermath) {
        aftermath
            .memories
            .extend(serde_json::to_string(memory).ok().map(|text| (self.key(), text)));
    }

    fn agent_passed_it(&self) -> bool {
        self.command.passed_by_agent(self.facts.entries()).is_some_and(|place| {
            !place.earlier
                && self.scope.changed(self.facts, place.at) == Changed::No
                && !self.brought_in_code_after(place.at)
        })
    }

    /// An install or a merge can change a result without an edit.
    fn brought_in_code_after(&self, at: u32) -> bool {
        self.facts.work.operations.iter().any(|operation| {
            let is_later = !operation.place.earlier && operation.place.at > at;
            is_later && matches!(operation.kind, OperationKind::Install | OperationKind::Merge)
        })
    }

    fn pass_on_same_contents<'k>(
        &self,
        known: &'k Known,
    ) -> Result<Option<&'k Remembered>, Vec<Need>> {
        let Some(pass) = known.memory.last_pass() else { return Ok(None) };
        // Git does not see what is installed, nor the files that it is told to ignore.
        let is_for_one_task = self.brought_in_code_after(0) || self.is_about_the_task();
        let is_unseen = (is_for_one_task && pass.task != self.context.task)
            || self.scope.has_an_edit_that_git_ignores(self.facts);
        Ok((!is_unseen && self.past(known).is_unchanged_since(pass)?).then_some(pass))
    }

    fn past<'k>(&'k self, known: &'k Known) -> Past<'k> {
        let Self { scope, facts, context, .. } = *self;
        let (memory, snapshot) = (&known.memory, known.snapshot.as_ref());
        Past {
            command: &self.command,
            scope,
            facts,
            context,
            memory,
            snapshot,
            is_confined: self.is_confined(),
        }
    }

    fn run(
        &self,
        mut known: Known,
        aftermath: &mut Aftermath,
    ) -> Result<TriedRequirement, Vec<Need>> {
        let command = Command {
            run: self.command.line.to_owned(),
            dir: self.command.dir.to_owned(),
            stdin: String::new(),
            base: self.facts.history().and_then(|history| history.base.clone()),
            timeout_ms: self.check.timeout_seconds * 1000,
            limit: OUTPUT_BYTES,
            is_confined: self.is_confined(),
            expected_ms: known.memory.elapsed_ms,
        };
        let quoted = self.quoted();
        let Answer::Command(Completion { end, stdout, stderr, elapsed_ms }) =
            self.context.fetch(Need::Command(command))?
        else {
            return Ok(self
                .requirement
                .with_result(RequirementResult::Unknown, &format!("{quoted} was not run here")));
        };
        let output = self.context.redactor.redact(&text::printable(&format!("{stdout}\n{stderr}")));
        let not_started = |why: &str| {
            let what = format!("{quoted} could not be started: {}", self.context.quote(why));
            ("check-not-started", what, "Mend its `run`, or install what is missing")
        };
        let (error, what, advice) = match end {
            End::Exited(0) => {
                known.memory.elapsed_ms = Some(*elapsed_ms);
                let runs = self.command.runs(Exit::Ok, &output);
                self.remember(known, None, runs.clone(), aftermath);
                let detail = format!("{quoted} exited 0");
                return Ok(TriedRequirement {
                    runs,
                    ..self.requirement.with_result(RequirementResult::Passed, &detail)
                });
            }
            End::Exited(code) => match project_check::why_not_started(*code, &output) {
                Some(why) => not_started(why),
                None => {
                    known.memory.elapsed_ms = Some(*elapsed_ms);
                    let failures = Failures::read(&output, false);
                    let outcome = self.failed(Some(*code), &failures, &output, &known)?;
                    self.remember(known, Some(failures), Vec::new(), aftermath);
                    return Ok(outcome);
                }
            },
            End::TimedOut => {
                known.memory.elapsed_ms = Some(*elapsed_ms);
                self.store(&known.memory, aftermath);
                // A host may have had less time to give than the policy allows.
                let seconds = self.check.timeout_seconds.min(elapsed_ms.div_ceil(1000));
                let what = format!("{quoted} timed out after {seconds} s");
                ("check-timed-out", what, "Raise its `timeout_seconds`")
            }
            End::Broke(why) => not_started(why),
            End::NoSandbox => {
                let what = format!(
                    "{quoted} was not run, because turnproof cannot enter the agent's sandbox"
                );
                ("check-not-sandboxed", what, "To run it outside, set `outside_sandbox = true`")
            }
        };
        let rule = self.requirement.rule();
        aftermath.problems.push((error, format!("{rule}: {what}. {advice} in [{rule}].")));
        let so_far = Failures::read(&output, true);
        if *end == End::TimedOut && !so_far.is_empty() {
            let outcome = self.failed(None, &so_far, &output, &known)?;
            // Old failures say nothing of the tests that the run did not reach.
            if outcome.age != Some(FailureAge::Old) {
                return Ok(outcome);
            }
        }
        Ok(self.requirement.with_result(RequirementResult::Unknown, &what))
    }

    /// `code` is `None` for a run that timed out.
    fn failed(
        &self,
        code: Option<i32>,
        failures: &Failures,
        output: &str,
        known: &Known,
    ) -> Result<TriedRequirement, Vec<Need>> {
        let (age, added) = if self.is_only_for_a_claim {
            (FailureAge::Old, Vec::new())
        } else if self.is_about_the_task() {
            (FailureAge::New, Vec::new())
        } else {
            self.past(known).age_of(failures)?
        };
        let named = if added.is_empty() { failures.listed() } else { &added };
        let quoted = self.quoted();
        let detail = wording::failed_check(&quoted, code, named, age, self.facts.message.language);
        let lines = project_check::traceback(output, named, failures.listed());
        Ok(TriedRequirement {
            age: Some(age),
            runs: self.command.runs(code.map_or(Exit::Aborted, Exit::from_code), output),
            failures: named.to_vec(),
            output: if age == FailureAge::Old { Vec::new() } else { wording::inert_lines(&lines) },
            ..self.requirement.with_result(RequirementResult::Failed, &detail)
        })
    }
}
