//! Takes down whole sessions, and lays several side by side.

use std::collections::BTreeMap;

use turnproof_base::host::{Answer, Answers, Lack, Need};
use turnproof_commands::{Cause, Place};
use turnproof_transcript::Record;
use turnproof_verdict::Facts;
use turnproof_verdict::policy::Policy;

use crate::evidence::{self, Scene};

/// The ledger of one session, not yet redacted.
#[derive(Default)]
pub struct SessionLedger {
    facts: Facts,
    /// All that stands after a place happened at that time or later.
    times: Vec<(u32, i64)>,
}

impl SessionLedger {
    /// `is_here` says that the project's files are at hand, to open up its tasks.
    pub fn new(
        record: &Record,
        policy: &Policy,
        is_here: bool,
        fetch: &mut dyn FnMut(&Need) -> Answer,
    ) -> Self {
        let mut vocabulary = policy.vocabulary.clone();
        vocabulary.wants.ledger = true;
        let root = policy.root(record.root.as_deref().unwrap_or_default());
        Answers::settle(fetch, |answers| {
            let scene = Scene {
                record,
                message: "",
                is_behind: false,
                is_live: is_here,
                root,
                vocabulary: &vocabulary,
                answers,
            };
            match evidence::whole_session(&scene) {
                Ok((facts, times)) => Ok(Self { facts, times }),
                Err(Lack::Answers(needs)) => Err(needs),
                Err(Lack::History) => Ok(Self::default()),
            }
        })
    }

    /// Whether a subagent did work of which its log could not be read.
    pub fn lacks_a_subagent(&self) -> bool {
        self.facts
            .gaps
            .iter()
            .any(|gap| matches!(gap.cause, Cause::Subagent | Cause::SubagentWithoutChecks))
    }
}

/// One ledger in the order of time, so that an edit in one session outdates a check in another.
/// Sessions without times keep the order in which they are given.
pub(super) fn merge(mut sessions: Vec<SessionLedger>) -> Facts {
    let mut order: Vec<(i64, &mut Place)> = Vec::new();
    let mut first_with = BTreeMap::new();
    for (n, SessionLedger { facts, times }) in sessions.iter_mut().enumerate() {
        let time = |place: Place| {
            let before = times.partition_point(|(at, _)| *at < place.at);
            times[..before].last().map(|(_, time)| *time)
        };
        // A resumed session opens with a copy of the one that it resumes.
        facts.operations.retain(|it| {
            time(it.place)
                .is_none_or(|time| *first_with.entry((time, it.command.clone())).or_insert(n) == n)
        });
        let runs = facts.runs.iter_mut().map(|it| &mut it.place);
        let edits = facts.edits.iter_mut().map(|it| &mut it.place);
        let mut places: Vec<_> =
            runs.chain(edits).chain(facts.operations.iter_mut().map(|it| &mut it.place)).collect();
        places.sort_by_key(|place| place.at);
        // Within a session the record's order holds, whatever its clock did.
        let mut latest = i64::MIN;
        for place in places {
            latest = latest.max(time(*place).unwrap_or(latest));
            order.push((latest, place));
        }
    }
    order.sort_by_key(|(time, _)| *time);
    for (at, (_, place)) in (1..).zip(order) {
        *place = Place { at, earlier: false };
    }
    let mut all = Facts::default();
    for SessionLedger { facts, .. } in sessions {
        all.runs.extend(facts.runs);
        all.edits.extend(facts.edits);
        all.operations.extend(facts.operations);
        all.gaps.extend(facts.gaps);
    }
    all.runs.sort_by_key(|it| it.place.at);
    all.edits.sort_by_key(|it| it.place.at);
    all.operations.sort_by_key(|it| it.place.at);
    all
}
