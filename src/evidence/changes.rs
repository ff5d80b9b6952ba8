//! Sorts out the files that git saw change: which are the agent's work, which become edits in the
//! ledger, and for a policy that reads `lines`, which of their lines the agent wrote.

use std::collections::BTreeSet;

use turnproof_base::host::{Difference, Git, History, Lack, Texts};
use turnproof_base::{Memo, paths, sort};
use turnproof_commands::digest::Observed;
use turnproof_commands::{ChangedLine, Edit, Effect};
use turnproof_transcript::{Change, FileAction, Tool};
use turnproof_verdict::Facts;

use super::Scene;
use super::activity::{Activity, Own, tokens};
use super::scripts::{self, Origin};
use super::timeline::Timeline;

/// An edit that git shows and the record does not.
pub(super) struct FoundEdit {
    pub path: String,
    /// Where in the timeline it belongs.
    pub moment: usize,
    pub timing: Timing,
    /// An [`Observed::Change`].
    pub change: [Observed; 1],
    pub memo: Memo,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Timing {
    /// The script may have run a check after it.
    BeforeScript,
    AfterScript,
    /// Somebody else wrote the file, at this time.
    ByOthers(i64),
}

/// Fills in the lists of git's `History` and the changed lines. Returns the edits that are missing.
pub(super) fn add(
    scene: &Scene<'_>,
    timeline: &Timeline<'_>,
    activity: &mut Activity<'_>,
    facts: &mut Facts,
) -> Result<Vec<FoundEdit>, Lack> {
    let Git::Known { history: Some(history), .. } = &mut facts.git else { return Ok(Vec::new()) };
    let mut differences = std::mem::take(&mut history.differences);
    if differences.iter().any(|file| file.texts.is_some()) {
        activity.read_code(scene, |path| differences.iter().any(|file| file.path == path))?;
    }
    let has_runs = !facts.work.runs.is_empty();
    let found =
        differences.iter().filter_map(|file| edit_of(file, scene, timeline, activity, has_runs));
    let found = found.collect();

    let edits: Vec<&Edit> = facts.work.edits.iter().filter(|edit| !edit.place.earlier).collect();
    differences.retain(|file| {
        let own = if file.is_as_before { Own::No } else { whose(file, &edits, activity) };
        history.perhaps_changed.extend((own == Own::Unknown).then(|| file.path.clone()));
        own == Own::Yes
    });
    history.changed = differences.iter().map(|file| file.path.clone()).collect();
    sort::ascending(&mut history.changed);
    // The log has no room for more, and a stop is decided on what is logged.
    history.is_partial |= !timeline.is_whole_session
        && history.changed.len() + history.perhaps_changed.len() > History::MAX_CHANGED;
    if let Some(lines) = &mut facts.work.lines {
        follow_moves(&mut differences);
        let is_complete = add_lines(lines, differences, &edits, activity);
        facts.work.lines_are_partial =
            !is_complete || history.is_partial || !history.perhaps_changed.is_empty();
    }
    Ok(found)
}

fn whose(file: &Difference, edits: &[&Edit], activity: &Activity<'_>) -> Own {
    // `rm -r old` and `git mv src lib` name a folder.
    let names_the_file =
        |edit: &&Edit| !edit.path.is_empty() && paths::below(&edit.path, &file.path).is_some();
    if edits.iter().any(names_the_file) { Own::Yes } else { activity.wrote(file.modified) }
}

/// At a stop, a change that nothing explains must not make a check look out of date. A receipt
/// sends nobody back, and has to tell of every write that a check has not seen, whoever made it.
fn edit_of(
    file: &Difference,
    scene: &Scene<'_>,
    timeline: &Timeline<'_>,
    activity: &Activity<'_>,
    has_runs: bool,
) -> Option<FoundEdit> {
    let (root, is_receipt) = (scene.root_path(), timeline.is_whole_session);
    let running = || activity.running_at(file.modified);
    let is_own = activity.wrote(file.modified) == Own::Yes;
    let (moment, timing) = match scripts::origin(file, activity, &root) {
        Origin::Recorded => return None,
        Origin::Script { call, is_understood }
            if is_own || is_receipt && file.may_be_checked_out =>
        {
            (call.moment, if is_understood { Timing::AfterScript } else { Timing::BeforeScript })
        }
        _ if file.may_be_checked_out
            || running()
                .any(|call| scripts::changes_to(&file.path, call, &root).next().is_some()) =>
        {
            return None;
        }
        _ => match running().find(|call| call.is_script) {
            Some(call) if is_receipt || !has_runs => (call.moment, Timing::BeforeScript),
            // A formatter, a commit's hook or the check itself may have written it.
            _ if !is_receipt || running().any(|call| call.own != Own::No) => return None,
            _ => (timeline.moment_at(file.modified?)?, Timing::ByOthers(file.modified?)),
        },
    };
    let action = match (&file.texts, file.modified) {
        (_, None) => FileAction::Delete,
        (Some(texts), _) if texts.before.is_empty() => FileAction::Write,
        _ => FileAction::Modify,
    };
    let change = Change { path: root.join(&file.path).into(), action, old: None, new: None };
    Some(FoundEdit {
        path: file.path.clone(),
        moment,
        timing,
        change: [Observed::Change(change)],
        memo: Memo::default(),
    })
}

/// Takes git's word on the lines of each file whose edits the record does not spell out. Where it
/// does, the record is the better witness. False if some line that may be the agent's is left out.
fn add_lines(
    lines: &mut Vec<ChangedLine>,
    mut differences: Vec<Difference>,
    edits: &[&Edit],
    activity: &Activity<'_>,
) -> bool {
    // Small files first, so that one generated file does not use up the limit.
    sort::by_key(&mut differences, |file| {
        file.texts.as_ref().map(|texts| texts.before.len() + texts.after.len())
    });
    let commands =
        activity.of_this_task().filter(|call| !matches!(call.used.call.tool, Tool::Edit { .. }));
    let typed: BTreeSet<&str> =
        commands.flat_map(|call| &call.code.tokens).map(String::as_str).collect();
    let (mut is_complete, mut compared) = (true, 0);
    for Difference { path, texts, .. } in differences {
        let own_edits = || edits.iter().filter(|edit| edit.path == path);
        let is_spelled_out =
            |edit: &&Edit| edit.lines.is_some() && edit.action != FileAction::Write;
        if own_edits().next().is_some() && own_edits().all(is_spelled_out) {
            continue;
        }
        let Some(Texts { before, after }) = texts.filter(|_| compared < Facts::MAX_LINES) else {
            is_complete = false;
            continue;
        };
        let mut found = ChangedLine::between(&path, &before, &after);
        let count = found.len();
        compared += count;
        let is_replaced =
            |edit: &&Edit| edit.action != FileAction::Modify && edit.effect != Effect::Reverted;
        let recorded: Vec<ChangedLine> = lines.extract_if(.., |line| line.path == path).collect();
        let recorded: BTreeSet<&str> = recorded.iter().map(|line| line.text.as_str()).collect();
        if !own_edits().any(is_replaced) {
            let mut explained = are_typed(&found, &typed).into_iter();
            found.retain(|line| {
                explained.next() == Some(true) || recorded.contains(line.text.as_str())
            });
        }
        is_complete &= found.len() == count;
        lines.extend(found);
    }
    is_complete
}

/// For each changed line of one file, whether the agent's commands account for it.
///
/// `it(` became `it.skip(` through the agent if `skip` is in one of its commands. After
/// `sed s/9/10/`, that change may have been lying in the file since before the task.
fn are_typed(lines: &[ChangedLine], typed: &BTreeSet<&str>) -> Vec<bool> {
    let words = |line| tokens(line).filter(|token| token.starts_with(char::is_alphanumeric));
    let [added, removed]: [BTreeSet<&str>; 2] = [true, false].map(|added| {
        lines.iter().filter(|line| line.added == added).flat_map(|line| words(&line.text)).collect()
    });
    let explained = lines.iter().map(|line| {
        let other_side = if line.added { &removed } else { &added };
        let mut differing = words(&line.text).filter(|word| !other_side.contains(word)).peekable();
        // To delete a line it is enough to name a part of it, as in `sed /assert/d`.
        match line.added || differing.peek().is_none() {
            true => differing.all(|word| typed.contains(word)),
            false => differing.any(|word| typed.contains(word)),
        }
    });
    explained.collect()
}

/// Compares a new file with the deleted one that had most of its lines, as git does for a rename.
fn follow_moves(differences: &mut [Difference]) {
    let mut files: Vec<&mut Texts> =
        differences.iter_mut().filter_map(|file| file.texts.as_mut()).collect();
    for new in 0..files.len() {
        let Texts { before, after } = &*files[new];
        if !before.is_empty() {
            continue;
        }
        let lines: BTreeSet<&str> = after.lines().collect();
        let was_moved = |old: &&mut Texts| {
            let kept = || old.before.lines().filter(|line| lines.contains(line)).count();
            old.after.is_empty() && 2 * kept() > old.before.lines().count()
        };
        if let Some(old) = files.iter().position(was_moved) {
            files[new].before = std::mem::take(&mut files[old].before);
        }
    }
}
