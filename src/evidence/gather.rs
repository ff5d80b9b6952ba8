//! Gathers the facts of one stop.

use turnproof_base::host::{Answers, Lack};
use turnproof_base::paths::RecordedPath;
use turnproof_base::text;
use turnproof_claims::{Measure, PolicyWords};
use turnproof_commands::{Attempt, Cause, Gap, Place};
use turnproof_transcript::{Record, ToolUse};
use turnproof_verdict::policy::Vocabulary;
use turnproof_verdict::{Facts, bounds};

use super::timeline::{self, Window};
use super::{absent, changes, entries, figures, git, read_message};

/// How many calls of earlier tasks a claim is held against. What lies before them is a gap.
pub const LOOK_BACK: usize = 150;

/// How many of the latest outputs are searched for a document that the message may be repeating.
const MAX_DOCUMENTS: usize = 12;

/// All that facts are gathered from.
pub struct Scene<'a> {
    pub record: &'a Record,
    /// The final message.
    pub message: &'a str,
    /// True when the harness has yet to write that message, and so perhaps the rows before it.
    pub is_behind: bool,
    /// False for a stop in the past, of which the project's files say nothing.
    pub is_live: bool,
    /// The project's directory.
    pub root: &'a str,
    pub vocabulary: &'a Vocabulary,
    pub answers: &'a Answers<'a>,
}

/// The facts, not yet redacted, or what the host has to fetch first.
pub fn gather(scene: &Scene<'_>) -> Result<Facts, Lack> {
    let Scene { record, vocabulary, .. } = *scene;
    let Vocabulary { pass_phrases, test_commands, .. } = vocabulary;
    let reading =
        read_message(&text::printable(scene.message), PolicyWords { pass_phrases, test_commands });
    let looks_back = !reading.claims.is_empty() || vocabulary.earlier_tasks;
    let window = timeline::window(record, if looks_back { LOOK_BACK } else { 0 });
    if !record.is_read_from(window.needs_from()) {
        return Err(Lack::History);
    }
    let root = RecordedPath::new(scene.root);
    let request = turnproof_claims::read_request(&record.task.request);
    let (tallies, mut figures): (Vec<_>, _) =
        reading.figures.into_iter().partition(|figure| figure.of == Measure::Findings);
    let mut facts = Facts {
        request: record.task.request.clone(),
        failure_wanted: request.failure_wanted,
        explanation_wanted: request.explanation_wanted,
        weakening_wanted: request.weakening_wanted,
        operations_wanted: request.operations_wanted,
        message: scene.message.to_owned(),
        language: reading.language,
        stance: reading.stance,
        unwritten: absent::unwritten(&reading.claims, record, &root, test_commands)?,
        unread: absent::unread(&reading.claims, record)?,
        unrecorded_commits: absent::commits(&reading.claims, record)?,
        claims: reading.claims,
        disclosures: reading.disclosures,
        doubtful_disclosures: reading.doubtful_disclosures,
        remarks: reading.remarks,
        mentioned: reading.mentioned,
        is_partly_unread: reading.is_partly_unread,
        tallies,
        tool_calls: record.task.calls,
        started: record.task.started,
        unattended: record.is_unattended(),
        ..Facts::default()
    };
    entries::add_to(&mut facts, scene, &window)?;
    if facts.check_claims().next().is_some()
        && facts.runs.is_empty()
        && facts.own_edits().next().is_none()
    {
        facts.gaps.extend(summarised_document(&window));
    }
    facts.git = git::ask(scene, &root, &facts)?;
    changes::add(scene, &root, &mut facts)?;

    if !facts.is_a_query()
        && !facts.calls.iter().any(|call| call.lookup && call.result == Attempt::Failed)
    {
        figures.retain(|figure| figure.of != Measure::Other);
    }
    facts.unsourced = figures::unsourced(figures, record, scene.message);
    if !facts.unsourced.is_empty() && !record.is_read_from(0) {
        return Err(Lack::History);
    }
    Ok(bounds::shorten(facts))
}

/// The ledger of all that the record holds, unredacted, and for each item that has a time, the
/// latest place before it and that time. `scene` has to want the ledger.
pub fn whole_session(scene: &Scene<'_>) -> Result<(Facts, Vec<(u32, i64)>), Lack> {
    let mut facts = Facts::default();
    let times = entries::add_to(&mut facts, scene, &timeline::window(scene.record, usize::MAX))?;
    Ok((facts, times))
}

/// A task that only reads, and then says that tests pass, may be relaying what it read.
fn summarised_document(window: &Window<'_>) -> Option<Gap> {
    let calls = window.items.iter().rev().filter_map(|item| item.call());
    let says_so = |used: &&ToolUse| {
        !used.input().contains(used.output().trim())
            && turnproof_commands::digest::may_be_a_check(used.output())
    };
    let what = calls.take(MAX_DOCUMENTS).find(says_so)?.input().to_owned();
    Some(Gap { place: Place { at: u32::MAX, earlier: false }, cause: Cause::Document, what })
}
