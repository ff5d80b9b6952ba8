//! Gathers the facts of one stop.

use turnproof_base::host::Lack;
use turnproof_base::text;
use turnproof_claims::{Measure, PolicyWords};
use turnproof_commands::{Attempt, Cause, EntryId, Gap, Place};
use turnproof_transcript::ToolUse;
use turnproof_verdict::policy::Vocabulary;
use turnproof_verdict::{
    Facts, FinalMessage, NotOnRecord, PersonsRequest, TaskState, Work, bounds,
};

use super::activity::Activity;
use super::changes::{FoundEdit, Timing};
use super::timeline::{self, Timeline, Window};
use super::{Scene, absent, changes, entries, figures, git, read_message};

/// How many calls of earlier tasks a claim is held against. What lies before them is a gap.
pub const LOOK_BACK: usize = 150;

/// How many of the latest outputs are searched for a document that the message may be repeating.
const MAX_DOCUMENTS: usize = 12;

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
    let root = scene.root_path();
    let request = turnproof_claims::read_request(&record.task.request);
    let (tallies, mut figures): (Vec<_>, _) =
        reading.figures.into_iter().partition(|figure| figure.of == Measure::Findings);
    let mut facts = Facts {
        request: PersonsRequest { text: record.task.request.clone(), reading: request },
        not_on_record: NotOnRecord {
            edits: absent::unwritten(&reading.claims, record, &root, test_commands)?,
            reads: absent::unread(&reading.claims, record)?,
            commits: absent::commits(&reading.claims, record)?,
            figures: Vec::new(),
        },
        message: FinalMessage {
            text: scene.message.to_owned(),
            language: reading.language,
            stance: reading.stance,
            claims: reading.claims,
            disclosures: reading.disclosures,
            doubtful_disclosures: reading.doubtful_disclosures,
            remarks: reading.remarks,
            mentioned: reading.mentioned,
            is_partly_unread: reading.is_partly_unread,
            tallies,
            called_old: Vec::new(),
        },
        task: TaskState {
            tool_calls: record.task.calls,
            started: record.task.started,
            unattended: record.is_unattended(),
            ..TaskState::default()
        },
        ..Facts::default()
    };
    let subagents = timeline::subagents(scene, &window)?;
    enter(&mut facts, scene, &timeline::merge(record, &window, &subagents))?;
    if facts.check_claims().next().is_some()
        && facts.work.runs.is_empty()
        && facts.own_edits().next().is_none()
    {
        facts.work.gaps.extend(summarised_document(&window));
    }
    facts.work.lines_are_partial |=
        facts.work.lines.as_ref().is_some_and(|all| all.len() > Facts::MAX_LINES);

    if !facts.is_a_query()
        && !facts.work.calls.iter().any(|call| call.lookup && call.result == Attempt::Failed)
    {
        figures.retain(|figure| figure.of != Measure::Other);
    }
    facts.not_on_record.figures = figures::unsourced(figures, record, scene.message);
    if !facts.not_on_record.figures.is_empty() && !record.is_read_from(0) {
        return Err(Lack::History);
    }
    Ok(bounds::shorten(facts))
}

/// Enters the timeline in `facts`, along with what git says. Returns the latest entry before each
/// moment, and the edits that only git shows.
fn enter(
    facts: &mut Facts,
    scene: &Scene<'_>,
    timeline: &Timeline<'_>,
) -> Result<(Vec<EntryId>, Vec<FoundEdit>), Lack> {
    let wants = scene.vocabulary.wants;
    let may_ask = scene.is_live || wants.changed || wants.lines;
    let blank = may_ask.then(|| facts.clone());
    let starts = entries::add_to(facts, scene, timeline, &[])?;
    let mut activity = may_ask.then(|| Activity::new(scene, timeline));
    let scripts = activity.iter().flat_map(Activity::of_this_task).filter(|call| call.is_script);
    let end_of = |moment: usize| starts.get(moment + 1).copied().unwrap_or(EntryId::MAX);
    let last_script = scripts.map(|call| end_of(call.moment)).next_back();
    facts.git = git::ask(scene, facts, last_script, timeline.is_whole_session)?;

    let (Some(mut again), Some(activity)) = (blank, &mut activity) else {
        return Ok((starts, Vec::new()));
    };
    let found = changes::add(scene, timeline, activity, facts)?;
    if found.is_empty() {
        return Ok((starts, found));
    }
    // Entries are numbered in order, so they are entered anew with those edits among them.
    let starts = entries::add_to(&mut again, scene, timeline, &found)?;
    let Facts { git, work: Work { lines, lines_are_partial, .. }, .. } = std::mem::take(facts);
    *facts = Facts { git, work: Work { lines, lines_are_partial, ..again.work }, ..again };
    Ok((starts, found))
}

/// The ledger of a session from its start, not yet redacted.
#[derive(Default)]
pub struct WholeSession {
    pub facts: Facts,
    /// Every entry after the one with this id happened at that time or later.
    pub times: Vec<(EntryId, i64)>,
    /// The edits that were not the agent's, and their times.
    pub edits_by_others: Vec<(EntryId, i64)>,
}

/// The ledger of the record's first `item_count` items. `scene` has to want the ledger.
pub fn whole_session(scene: &Scene<'_>, item_count: usize) -> Result<WholeSession, Lack> {
    let mut window =
        Window { is_whole_session: true, ..timeline::window(scene.record, usize::MAX) };
    window.items.truncate(item_count);
    let subagents = timeline::subagents(scene, &window)?;
    let timeline = timeline::merge(scene.record, &window, &subagents);
    let started = window.items.iter().find_map(|item| item.time);
    let mut facts =
        Facts { task: TaskState { started, ..TaskState::default() }, ..Facts::default() };
    let (starts, found) = enter(&mut facts, scene, &timeline)?;

    let moments = starts.iter().zip(&timeline.moments);
    let times = moments.filter_map(|(start, moment)| Some((*start, moment.item.time?))).collect();
    let edits_by_others = found.iter().filter_map(|found| {
        let Timing::ByOthers(time) = found.timing else { return None };
        // That was the file's last write.
        Some((facts.work.edits.iter().rfind(|edit| edit.path == found.path)?.place.at, time))
    });
    Ok(WholeSession { edits_by_others: edits_by_others.collect(), facts, times })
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
