//! The ledgers of whole sessions, and how several become one.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use turnproof_base::host::{Answer, Answers, Lack, Need};
use turnproof_base::{paths, sort};
use turnproof_commands::{Cause, Edit, Effect, EntryId, Place, Run};
use turnproof_transcript::Record;
use turnproof_verdict::policy::Policy;
use turnproof_verdict::{Facts, FailureAge, TriedRequirement};

use crate::evidence::{self, Scene, WholeSession};

/// The ledger of one session, not yet redacted.
pub struct SessionLedger {
    session: WholeSession,
    /// The checks that turnproof ran at its stops.
    own_runs: Vec<OwnRun>,
}

struct OwnRun {
    run: Run,
    time: i64,
    age: Option<FailureAge>,
}

/// Sessions as one ledger.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Merged {
    pub facts: Facts,
    /// The runs by turnproof that failed only as they did before their task.
    pub old_failures: Vec<EntryId>,
    pub edits_by_others: Vec<EntryId>,
}

impl SessionLedger {
    /// The ledger of the first `item_count` items. `is_here` says that the project's files are at
    /// hand, so that git can tell what else has changed since the session began.
    pub fn new(
        record: &Record,
        item_count: usize,
        policy: &Policy,
        is_here: bool,
        fetch: &mut dyn FnMut(&Need) -> Answer,
    ) -> Self {
        let mut vocabulary = policy.vocabulary.clone();
        vocabulary.wants = Default::default();
        vocabulary.wants.ledger = true;
        let root = policy.root(record.root.as_deref().unwrap_or_default());
        Answers::settle(fetch, |answers| {
            let vocabulary = &vocabulary;
            let scene = Scene {
                record,
                message: "",
                is_behind: false,
                is_live: is_here,
                root,
                vocabulary,
                answers,
            };
            let mut session = match evidence::whole_session(&scene, item_count) {
                Err(Lack::Answers(needs)) => return Err(needs),
                session => session.unwrap_or_default(),
            };
            // A file outside the project still counts if it is in another of its working trees.
            let repository = evidence::repository(root, answers)?;
            for edit in &mut session.facts.work.edits {
                let is_outside = edit.effect == Effect::Ignored && paths::is_anchored(&edit.path);
                if is_outside
                    && repository.is_some()
                    && evidence::repository(&edit.path, answers)? == repository
                {
                    edit.effect = Effect::Other;
                }
            }
            Ok(Self { session, own_runs: Vec::new() })
        })
    }

    /// Adds the checks of a stop, which turnproof had finished by `time`.
    pub fn add_stop(&mut self, time: i64, tried: &[TriedRequirement]) {
        for TriedRequirement { runs, age, .. } in tried {
            self.own_runs.extend(runs.iter().map(|run| OwnRun {
                run: run.clone(),
                time,
                age: *age,
            }));
        }
    }

    /// Whether a subagent did work of which its log could not be read.
    pub fn lacks_a_subagent(&self) -> bool {
        let mut causes = self.session.facts.work.gaps.iter().map(|gap| gap.cause);
        causes.any(|cause| matches!(cause, Cause::Subagent | Cause::SubagentWithoutChecks))
    }

    /// Whether so many commits have been made since that git was not asked what they changed.
    pub fn lacks_changes(&self) -> bool {
        self.session.facts.history().is_some_and(|history| history.is_partial)
    }
}

/// The time of the entry with this id, if the record gives it.
fn time_of(at: EntryId, times: &[(EntryId, i64)]) -> Option<i64> {
    times[..times.partition_point(|(before, _)| *before < at)].last().map(|(_, time)| *time)
}

/// One ledger in the order of time, so that an edit in one session outdates a check in another.
/// Sessions without times keep the order in which they are given.
pub(super) fn merge(mut ledgers: Vec<SessionLedger>) -> Merged {
    let starts: Vec<i64> =
        ledgers.iter().filter_map(|ledger| ledger.session.facts.task.started).collect();
    let mut first_with = BTreeMap::new();
    // Each entry's time, and whether it is an edit by somebody else.
    let mut order: Vec<(i64, bool, &mut Place)> = Vec::new();
    for (number, SessionLedger { session, own_runs }) in ledgers.iter_mut().enumerate() {
        let WholeSession { facts, times, edits_by_others } = session;
        let by_others =
            |at| edits_by_others.iter().find(|(id, _)| *id == at).map(|(_, time)| *time);
        // What was written after a later session began is for that session to explain.
        let next_start = starts.iter().filter(|start| Some(**start) > facts.task.started).min();
        facts.work.edits.retain(|edit| {
            by_others(edit.place.at).zip(next_start).is_none_or(|(time, next)| time < *next)
        });
        // A resumed session opens with a copy of the one that it resumes.
        facts.work.operations.retain(|operation| {
            let key =
                time_of(operation.place.at, times).map(|time| (time, operation.command.clone()));
            key.is_none_or(|key| *first_with.entry(key).or_insert(number) == number)
        });

        let runs = facts.work.runs.iter_mut().map(|run| &mut run.place);
        let edits = facts.work.edits.iter_mut().map(|edit| &mut edit.place);
        let operations = facts.work.operations.iter_mut().map(|operation| &mut operation.place);
        let mut places: Vec<_> = runs.chain(edits).chain(operations).collect();
        places.sort_by_key(|place| place.at);
        // Within a session the record's order holds, whatever its clock did.
        let mut latest = i64::MIN;
        for place in places {
            latest = latest.max(time_of(place.at, times).unwrap_or(latest));
            let written = by_others(place.at);
            order.push((written.unwrap_or(latest), written.is_some(), place));
        }
        order.extend(own_runs.iter_mut().map(|own| (own.time, false, &mut own.run.place)));
    }
    order.sort_by_key(|(time, ..)| *time);

    let mut merged = Merged::default();
    for (at, (_, is_by_others, place)) in (1..).zip(order) {
        *place = Place { at, earlier: false };
        merged.edits_by_others.extend(is_by_others.then_some(at));
    }
    let mut all_own_runs = Vec::new();
    for SessionLedger { session: WholeSession { facts, .. }, own_runs } in ledgers {
        merged.facts.work.runs.extend(facts.work.runs);
        merged.facts.work.edits.extend(facts.work.edits);
        merged.facts.work.operations.extend(facts.work.operations);
        merged.facts.work.gaps.extend(facts.work.gaps);
        all_own_runs.extend(own_runs);
    }
    sort::by_key(&mut all_own_runs, |own| own.time);
    // What one task broke is old to the next. It is still these sessions' doing, until the check passes.
    let mut broken = BTreeSet::new();
    for OwnRun { run, age, .. } in all_own_runs {
        let check = (run.command.clone(), run.dir.clone());
        let age = if broken.contains(&check) { age.map(|_| FailureAge::New) } else { age };
        if age == Some(FailureAge::New) {
            broken.insert(check);
        } else {
            broken.remove(&check);
        }
        merged.add_own_run(run, age);
    }
    merged.facts.work.runs.sort_by_key(|run| run.place.at);
    merged.facts.work.edits.sort_by_key(|edit| edit.place.at);
    merged.facts.work.operations.sort_by_key(|operation| operation.place.at);
    merged
}

impl Merged {
    pub fn agents_edits(&self) -> impl Iterator<Item = &Edit> {
        self.facts.work.edits.iter().filter(|edit| !self.edits_by_others.contains(&edit.place.at))
    }

    pub fn add_own_run(&mut self, run: Run, age: Option<FailureAge>) {
        self.old_failures.extend((age == Some(FailureAge::Old)).then_some(run.place.at));
        self.facts.work.runs.push(run);
    }
}
