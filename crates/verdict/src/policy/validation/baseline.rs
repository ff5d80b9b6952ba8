//! Tells whether a check's failures are new, by comparing them with a run from before the task.

use turnproof_base::OperationKind;
use turnproof_base::git::{self, Snapshot};
use turnproof_base::host::Need;
use turnproof_commands::project_check::{CheckCommand, Comparison, Failures};
use turnproof_commands::{Effect, Run};

use super::changes::Scope;
use super::context::StopContext;
use super::memory::{Memory, Remembered};
use crate::facts::Facts;
use crate::tried::FailureAge;

/// All that is known of how one check went before.
pub struct Past<'a> {
    pub command: &'a CheckCommand<'a>,
    pub scope: &'a Scope<'a>,
    pub facts: &'a Facts,
    pub context: &'a StopContext<'a>,
    pub memory: &'a Memory,
    /// The working tree as it is now.
    pub snapshot: Option<&'a Snapshot>,
    pub is_confined: bool,
}

struct Baseline {
    /// `None` if it passed.
    failures: Option<Failures>,
    /// It ran on the very code that the task began with, so a failure that it lacks is new.
    is_exact: bool,
}

impl Past<'_> {
    /// The age of `failures`, and those of them that the baseline does not have.
    pub fn age_of(&self, failures: &Failures) -> Result<(FailureAge, Vec<String>), Vec<Need>> {
        // A red test that was renamed or moved fails under another name.
        let changed_only_tests = self.facts.own_edits().any(|edit| edit.effect == Effect::Test)
            && self.facts.own_edits().all(|edit| edit.effect != Effect::Source);
        let mut not_seen = None;
        for Baseline { failures: before, is_exact } in self.baselines()? {
            let are_as_many = before.as_ref().is_some_and(|before| failures.are_as_many_as(before));
            match failures.since(before.as_ref()) {
                Comparison::NoWorse => return Ok((FailureAge::Old, Vec::new())),
                _ if changed_only_tests && are_as_many => return Ok((FailureAge::Old, Vec::new())),
                Comparison::Worse(added) if is_exact => return Ok((FailureAge::New, added)),
                Comparison::Worse(added) | Comparison::NotSeenBefore(added) => {
                    not_seen.get_or_insert(added);
                }
            }
        }
        Ok((FailureAge::Unknown, not_seen.unwrap_or_default()))
    }

    /// The most trustworthy first. A run under `git stash` comes late, since a stash leaves the
    /// agent's commits and its new files in place.
    fn baselines(&self) -> Result<Vec<Baseline>, Vec<Need>> {
        let of_run = |run: &Run, is_exact| Baseline { failures: Failures::of_run(run), is_exact };
        let of_stop =
            |stop: &Remembered, is_exact| Baseline { failures: stop.failures.clone(), is_exact };
        let runs = self.command.runs_by_agent(self.facts.entries());
        let first_change = self.scope.first_change(self.facts);
        let before = runs.iter().rfind(|run| first_change.is_some_and(|at| run.place.at < at));
        let has_committed = (self.facts.work.operations.iter())
            .any(|operation| operation.kind == OperationKind::Commit && !operation.place.earlier);
        let stashed =
            runs.iter().rfind(|run| run.other_code && !run.place.earlier && !has_committed);

        let mut all =
            Vec::from_iter(before.filter(|run| !run.place.earlier).map(|run| of_run(run, true)));
        let earlier_stops = || self.memory.of_other_tasks(self.context.task);
        for stop in earlier_stops() {
            if self.is_where_the_task_began(stop)? {
                all.push(of_stop(stop, true));
                break;
            }
        }
        all.extend(stashed.map(|run| of_run(run, false)));
        all.extend(earlier_stops().next().map(|stop| of_stop(stop, false)));
        all.extend(before.filter(|run| run.place.earlier).map(|run| of_run(run, false)));
        Ok(all)
    }

    /// Whether nothing that could change the check's result differs from an earlier stop.
    pub fn is_unchanged_since(&self, stop: &Remembered) -> Result<bool, Vec<Need>> {
        let differing = self.differing(stop.snapshot.as_ref(), self.snapshot)?;
        Ok(differing.is_some_and(|paths| self.scope.count_changes(&paths, self.facts) == (0, 0)))
    }

    /// Whether only this task has changed the code since an earlier stop.
    fn is_where_the_task_began(&self, stop: &Remembered) -> Result<bool, Vec<Need>> {
        let then = stop.snapshot.as_ref();
        let Some(differing) = self.differing(then, self.snapshot)? else { return Ok(false) };
        // A test that needs the network passes outside a sandbox, and fails inside one.
        if stop.was_confined != self.is_confined
            || self.scope.count_changes(&differing, self.facts).1 > 0
        {
            return Ok(false);
        }
        // Somebody may have committed a change to the very file that the task went on to edit. A
        // commit of the contents that the stop saw is no change.
        let base = self.facts.history().and_then(|history| history.base.as_deref());
        let Some((head, base)) = then.and_then(Snapshot::head).zip(base) else { return Ok(true) };
        let (head, base) = (Snapshot::of_commit(head), Snapshot::of_commit(base));
        let mut committed = self.differing(Some(&head), Some(&base))?.unwrap_or_default();
        if !committed.is_empty() {
            let unseen = self.differing(then, Some(&base))?.unwrap_or_default();
            committed.retain(|path| unseen.contains(path));
        }
        Ok(self.scope.count_changes(&committed, self.facts) == (0, 0))
    }

    fn differing(
        &self,
        before: Option<&Snapshot>,
        now: Option<&Snapshot>,
    ) -> Result<Option<Vec<String>>, Vec<Need>> {
        let Some((before, now)) = before.zip(now) else { return Ok(None) };
        git::differing(self.command.dir, before, now, self.context.answers)
    }
}
