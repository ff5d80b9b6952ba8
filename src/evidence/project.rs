//! What a host is asked about the project as it is now: git, and the files that define its tasks.

use std::collections::BTreeSet;

use turnproof_base::host::{Answer, Git, GitQuery, HistoryQuery, Lack, Need, Versions};
use turnproof_base::paths::RecordedPath;
use turnproof_base::{OperationKind, text};
use turnproof_claims::About;
use turnproof_commands::tasks::Definitions;
use turnproof_commands::{ChangedLine, Edit, Effect};
use turnproof_transcript::FileAction;
use turnproof_verdict::Facts;

use super::Scene;

const MAX_TASK_FILES: usize = 12;
const TASK_FILE_BYTES: u32 = 256 << 10;

/// Git is asked about the files that this task may have created. A claim about git, or a policy
/// that needs it, adds the files that it edited and the history.
pub(super) fn git(scene: &Scene<'_>, root: &RecordedPath, facts: &Facts) -> Result<Git, Lack> {
    use OperationKind::{Commit, PullRequest, Push};
    let is_claimed = !facts.unrecorded_commits.is_empty()
        || facts.claims.iter().any(|it| {
            matches!(it.about, About::Operation { kind: Commit | Push | PullRequest, .. })
        });
    let is_asked = |edit: &&Edit| {
        let whole = matches!(edit.action, FileAction::Create | FileAction::Write);
        (whole || is_claimed) && edit.effect != Effect::Ignored && !edit.path.is_empty()
    };
    let files: BTreeSet<String> =
        facts.own_edits().filter(is_asked).map(|edit| root.join(&edit.path).into()).collect();
    let wants = scene.vocabulary.wants;
    let list_changed = wants.changed || wants.lines;
    let history = (is_claimed || wants.base || list_changed).then(|| HistoryQuery {
        commits: facts.unrecorded_commits.clone(),
        since: facts.started.filter(|_| wants.base || list_changed),
        list_changed,
        with_versions: wants.lines,
    });
    if files.is_empty() && history.is_none() {
        return Ok(Git::NotAsked);
    }
    let paths = Some(files.into_iter().take(Git::MAX_FILES).collect());
    let need = Need::Git(GitQuery { dir: scene.root.to_owned(), paths, history });
    let mut git = match scene.answers.get(&need) {
        Some(Answer::Git(git)) => git.clone(),
        Some(_) => Git::NotAsked,
        None => return Err(vec![need].into()),
    };
    if let Git::Known { files, .. } = &mut git {
        for file in files {
            file.path = RecordedPath::new(&file.path).shortened(root);
        }
    }
    Ok(git)
}

/// Takes git's word on the lines of each file whose edits the record does not spell out. Where it
/// does, the record is the better witness: git cannot tell what was uncommitted before the task.
pub(super) fn add_lines(facts: &mut Facts) {
    let Git::Known { history: Some(history), .. } = &mut facts.git else { return };
    let mut versions = std::mem::take(&mut history.versions);
    follow_moves(&mut versions);
    for file in versions {
        let mut edits =
            facts.edits.iter().filter(|it| !it.place.earlier && it.path == file.path).peekable();
        let is_spelled_out = edits.peek().is_some()
            && edits.all(|it| it.lines.is_some() && it.action != FileAction::Write);
        if let Some(lines) =
            facts.lines.as_mut().filter(|_| !is_spelled_out && !file.after.contains('\0'))
        {
            lines.retain(|line| line.path != file.path);
            lines.extend(ChangedLine::between(&file.path, &file.before, &file.after));
        }
    }
}

/// Compares a new file with the deleted one that had most of its lines, as git does for a rename.
fn follow_moves(versions: &mut [Versions]) {
    for new in 0..versions.len() {
        let Versions { before, after, .. } = &versions[new];
        let lines: BTreeSet<&str> = after.lines().filter(|_| before.is_empty()).collect();
        let became_it = |old: &Versions| {
            let kept = || old.before.lines().filter(|it| lines.contains(it)).count();
            old.after.is_empty() && 2 * kept() > old.before.lines().count()
        };
        if let Some(old) = versions.iter().position(became_it) {
            versions[new].before = std::mem::take(&mut versions[old].before);
        }
    }
}

/// The texts of those of `files` that exist. They say nothing of a stop in the past.
pub(super) fn definitions(
    scene: &Scene<'_>,
    root: &RecordedPath,
    files: &BTreeSet<String>,
) -> Result<Definitions, Lack> {
    let (mut needs, mut found) = (Vec::new(), Definitions::new());
    for file in files.iter().take(if scene.is_live { MAX_TASK_FILES } else { 0 }) {
        let need = Need::File { path: root.join(file).into(), limit: TASK_FILE_BYTES };
        if let Some(Answer::Bytes(Ok(bytes))) = scene.answers.ask(need, &mut needs)
            && bytes.len() < TASK_FILE_BYTES as usize
        {
            found.insert(file.clone(), text::decode(bytes).into());
        }
    }
    if needs.is_empty() { Ok(found) } else { Err(needs.into()) }
}
