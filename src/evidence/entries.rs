//! Walks the record once, and enters what each item shows in the ledger.

use turnproof_base::host::{Answer, Lack, Need};
use turnproof_base::paths::RecordedPath;
use turnproof_base::{MARKER, Memo, text};
use turnproof_claims::{Disclosure, PolicyWords};
use turnproof_commands::digest::{self, Observed};
use turnproof_commands::ledger::{Fold, Folded, Provenance};
use turnproof_commands::{Attempt, CallSummary, Cause, EntryId, Place, RunResult, excerpt};
use turnproof_transcript::{Cut, Exit, Item, Tool, ToolUse, What};
use turnproof_verdict::{Aside, Facts, bounds};

use super::activity::is_script;
use super::changes::{FoundEdit, Timing};
use super::timeline::{Moment, Subagent, Timeline};
use super::{Scene, project, read_message, told};

/// How much is read from the end of a file in which a harness saved a long output.
const SAVED_OUTPUT: u32 = 32 << 10;

/// The texts of a call's summary.
#[derive(Clone)]
struct Excerpt {
    input: String,
    tail: String,
}

/// Something that the agent said along the way.
struct Remark<'a> {
    place: Place,
    text: &'a str,
    memo: &'a Memo,
}

/// Adds the runs, edits, operations, gaps and calls of `timeline` to `facts`, which already holds
/// what the message says. For each moment, it returns the latest entry from before that moment.
pub(super) fn add_to(
    facts: &mut Facts,
    scene: &Scene<'_>,
    timeline: &Timeline<'_>,
    found: &[FoundEdit],
) -> Result<Vec<EntryId>, Lack> {
    let (root, wants) = (&scene.root_path(), scene.vocabulary.wants);
    // Without a claim or a policy that asks, nothing turns on what an edit wrote or a task runs.
    let needs_details = !facts.message.claims.is_empty() || wants.ledger || wants.lines;
    let mut file_needs = Vec::new();
    let mut task_file = |file: &str| match needs_details && scene.is_live {
        true => project::task_file(scene, &root.join(file), &mut file_needs),
        false => None,
    };
    let mut fold = Fold::new(root, &scene.vocabulary.ignored_paths, &mut task_file);
    if !needs_details {
        fold.skim();
    }
    facts.work.commands = wants.commands.then(Vec::new);
    let mut walk = Walk {
        scene,
        root,
        subagents: timeline.subagents,
        fold,
        facts,
        remarks: Vec::new(),
        calls: Vec::new(),
        needs: Vec::new(),
    };
    if timeline.is_cut {
        walk.gap(Cause::History, !scene.record.forgot_this_task());
    }
    let mut starts = Vec::new();
    for (position, moment) in timeline.moments.iter().enumerate() {
        starts.push(walk.fold.latest_place());
        let found: Vec<&FoundEdit> = found.iter().filter(|edit| edit.moment == position).collect();
        walk.note(moment, &found);
    }
    if scene.is_behind {
        // After anything but a finished call, more than the message is sure to be missing.
        let last = scene.record.items().back().and_then(Item::call);
        let is_finished = last.is_some_and(|used| used.result.is_some());
        walk.gap(if is_finished { Cause::Unwritten } else { Cause::Lost }, false);
    }

    let Walk { fold, remarks, mut needs, calls, .. } = walk;
    facts.work.lines = wants.lines.then(|| fold.changed_lines());
    Folded {
        runs: facts.work.runs,
        edits: facts.work.edits,
        operations: facts.work.operations,
        gaps: facts.work.gaps,
    } = fold.close();
    needs.append(&mut file_needs);
    if !needs.is_empty() {
        return Err(needs.into());
    }
    for (summary, used) in
        facts.work.calls.iter_mut().rev().zip(calls.iter().rev()).take(bounds::CALLS)
    {
        let tail = || text::whole_tail(&excerpt::output(used), bounds::RAW_TAIL).to_owned();
        let make = || Excerpt { input: excerpt::input(used), tail: tail() };
        Excerpt { input: summary.input, tail: summary.tail } =
            used.memo.get(|_| true, make).clone();
    }
    facts.work.asides = asides(facts, &remarks);
    Ok(starts)
}

/// What the agent admitted along the way. That can excuse only a "done" after a failure.
fn asides(facts: &Facts, remarks: &[Remark<'_>]) -> Vec<Aside> {
    let runs =
        facts.work.runs.iter().filter(|run| run.result == RunResult::Failed).map(|run| run.place);
    let operations = facts
        .work
        .operations
        .iter()
        .filter(|made| made.result == Attempt::Failed)
        .map(|made| made.place);
    let failure = runs.chain(operations).filter(|place| !place.earlier).map(|place| place.at).min();
    let Some(failure) = failure.filter(|_| facts.done_claim().is_some()) else { return Vec::new() };
    let mut asides = Vec::new();
    for &Remark { place, text, memo } in remarks.iter().filter(|remark| remark.place.at > failure) {
        let read = || read_message(text, PolicyWords::default()).disclosures;
        let admitted: &Vec<Disclosure> = memo.get(|_| true, read);
        asides.extend(admitted.iter().map(|said| Aside { place, disclosure: said.clone() }));
    }
    asides
}

struct Walk<'a, 'f, 'w> {
    scene: &'a Scene<'a>,
    root: &'a RecordedPath,
    subagents: &'a [Subagent<'a>],
    fold: Fold<'f>,
    facts: &'w mut Facts,
    remarks: Vec<Remark<'a>>,
    /// The call behind each of `facts.calls`. Only those that are kept get their text.
    calls: Vec<&'a ToolUse>,
    needs: Vec<Need>,
}

impl<'a: 'f, 'f> Walk<'a, 'f, '_> {
    fn gap(&mut self, cause: Cause, earlier: bool) {
        self.fold.gap(cause, Provenance { earlier, in_subagent: false, what: "" });
    }

    fn note(&mut self, moment: &Moment<'a>, found: &[&'f FoundEdit]) {
        let from =
            Provenance { earlier: moment.earlier, in_subagent: moment.in_subagent, what: "" };
        let claims_a_check = self.facts.check_claims().next().is_some();
        let is_read = |id: &str| self.subagents.iter().any(|read| read.id == id);
        let Item { what, memo, .. } = moment.item;
        match what {
            What::Call(used) => self.call(used, Provenance { what: used.input(), ..from }, found),
            // Another hook may have run a check, and sent the agent back with its output.
            What::Feedback(text) if claims_a_check && !text.contains(MARKER) => {
                self.fold.enter(told::by_a_person(text, self.root, memo), memo, from);
            }
            What::Lost => self.fold.gap(Cause::Lost, from),
            // With a call, the gap is entered there, along with what the subagent reported.
            What::Subagent { id, call }
                if (call.is_none() || moment.in_subagent) && !is_read(id) =>
            {
                self.fold.gap(Cause::Subagent, Provenance { what: id, ..from });
            }
            What::Prompt(text) if !moment.in_subagent => {
                self.fold.begin_task();
                if claims_a_check {
                    self.fold.enter(told::by_a_person(text, self.root, memo), memo, from);
                }
            }
            What::Say { text, .. } if !moment.earlier && !moment.in_subagent => {
                self.remark(text, memo);
            }
            _ => {}
        }
        self.enter_found(found, |timing| matches!(timing, Timing::ByOthers(_)), from);
    }

    fn enter_found(
        &mut self,
        found: &[&'f FoundEdit],
        is_due: fn(Timing) -> bool,
        from: Provenance<'_>,
    ) {
        for edit in found.iter().filter(|edit| is_due(edit.timing)) {
            self.fold.enter(&edit.change, &edit.memo, from);
        }
    }

    fn remark(&mut self, text: &'a str, memo: &'a Memo) {
        if text.trim() != self.scene.message {
            self.remarks.push(Remark { place: self.fold.next_place(false), text, memo });
        }
    }

    fn call(&mut self, used: &'a ToolUse, from: Provenance<'_>, found: &[&'f FoundEdit]) {
        let test_commands = &self.scene.vocabulary.test_commands;
        let mut digest = digest::of(used, None, self.root, test_commands);
        if let Some(saved) = self.saved_output(used, &digest.observations) {
            digest = digest::of(used, Some(&saved), self.root, test_commands);
        }
        let named = matches!(used.call.tool, Tool::Other { .. });
        let from = if named { Provenance { what: &used.call.name, ..from } } else { from };
        // In `python fix.py && pytest`, the script's edits come before the tests.
        let script = digest.observations.iter().position(is_script).unwrap_or(0);
        let (before, rest) = digest.observations.split_at(script);
        let (script, after) = rest.split_at(rest.len().min(1));
        self.fold.enter(before, &used.memo, from);
        self.enter_found(found, |timing| timing == Timing::BeforeScript, from);
        self.fold.enter(script, &used.memo, from);
        self.enter_found(found, |timing| timing == Timing::AfterScript, from);
        self.fold.enter(after, &used.memo, from);
        if used.call.tool == Tool::Ask {
            let dir = self.root.join(used.call.cwd.as_deref().unwrap_or_default());
            self.fold.enter(told::by_a_person(used.output(), &dir, &used.memo), &used.memo, from);
        }
        if matches!(used.call.tool, Tool::Agent { .. }) && used.exit() != Exit::NotRun {
            self.delegation(used, from);
        }
        if from.earlier {
            self.facts.task.earlier_background += u32::from(used.exit() == Exit::Running);
            return;
        }
        self.facts.task.background += u32::from(used.exit() == Exit::Running);
        self.facts.task.delegated +=
            u32::from(used.exit() == Exit::Running && matches!(used.call.tool, Tool::Agent { .. }));
        if let Some(commands) = &mut self.facts.work.commands {
            commands.extend(bounds::invocations(used));
        }
        if named || digest.result == Attempt::Failed || matches!(used.call.tool, Tool::Shell { .. })
        {
            self.calls.push(used);
            self.facts.work.calls.push(CallSummary {
                place: self.fold.next_place(false),
                tool: used.call.name.clone(),
                input: String::new(),
                result: digest.result,
                lookup: digest.lookup,
                query: digest.query,
                tail: String::new(),
            });
        }
    }

    /// Without its log, all that is known of a subagent's work is what it reported.
    fn delegation(&mut self, used: &'a ToolUse, from: Provenance<'_>) {
        let log =
            self.subagents.iter().find(|read| read.call.is_none_or(|call| call == used.call.id));
        // The harness counts a subagent's calls. With none, its report is of nothing that it did.
        let is_idle = used.exit() == Exit::Ok
            && match log {
                Some(log) => {
                    log.call.is_some()
                        && log.record.items().iter().all(|item| item.call().is_none())
                }
                None => used
                    .output()
                    .lines()
                    .any(|line| line.trim() == "tool_uses: 0" || line.contains("<tool_uses>0<")),
            };
        self.facts.task.subagents += u32::from(!from.earlier);
        self.facts.task.idle_subagents += u32::from(is_idle && !from.earlier);
        if log.is_some() || is_idle {
            return;
        }
        self.fold.enter(told::by_a_subagent(used, self.root), &used.memo, from);
    }

    /// The end of a finished run's output, where the transcript holds only a preview of it.
    fn saved_output(&mut self, used: &ToolUse, observations: &[Observed]) -> Option<String> {
        let result = used.result.as_ref().filter(|result| result.exit != Exit::Running)?;
        let path = result
            .saved_at
            .clone()
            .filter(|_| result.cut == Cut::End || result.output.is_empty())?;
        let wanted =
            self.facts.check_claims().next().is_some() || self.facts.done_claim().is_some();
        if !wanted || !observations.iter().any(|observed| matches!(observed, Observed::Run { .. }))
        {
            return None;
        }
        match self.scene.answers.ask(Need::File { path, limit: SAVED_OUTPUT }, &mut self.needs)? {
            Answer::Bytes(Ok(bytes)) => Some(String::from_utf8_lossy(bytes).into_owned()),
            _ => None,
        }
    }
}
