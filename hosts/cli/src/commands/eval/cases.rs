//! Reads labelled stops from a set or from the log, and has the rules judge each.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, anyhow, ensure};
use turnproof_core::eval::{Case, Conversation};
use turnproof_core::host::{Answer, Need};
use turnproof_core::log::Assessment;
use turnproof_core::policy::Policy;
use turnproof_core::rules::Status;
use turnproof_core::session::{Stop, judge_with};
use turnproof_core::text::one_line;

use super::models::Models;
use crate::fetch::Fetcher;
use crate::home::Home;
use crate::logbook::{Logbook, Sources};
use crate::terminal::{self, count};
use crate::{files, jev};

const MAX_SET_BYTES: u64 = 256 << 20;

/// `-` is standard input.
pub fn from_set(path: &Path, home: &Home, policy: &Policy) -> Result<Vec<Case>> {
    let from_stdin = path == Path::new("-");
    let name = if from_stdin { "standard input".to_owned() } else { terminal::path(path) };
    // Not `files::open`, which refuses the pipe in `eval run <(eval generate)`.
    let bytes = match from_stdin {
        true => files::read_all(io::stdin(), MAX_SET_BYTES),
        false => std::fs::File::open(path).and_then(|it| files::read_all(it, MAX_SET_BYTES)),
    };
    let bytes = bytes.with_context(|| format!("cannot read {name}"))?;

    let stop = Stop { secrets: jev::secrets(home), ..Stop::default() };
    let (mut cases, mut ids) = (Vec::new(), HashSet::new());
    let lines = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&bytes).split(|&byte| byte == b'\n');
    for (line, number) in lines.zip(1..).filter(|(line, _)| !line.trim_ascii().is_empty()) {
        let case = read(line, number).and_then(|it| assess(&it, &stop, policy));
        let case = case.with_context(|| format!("{name}:{number}"))?;
        let is_new = ids.insert(case.id.clone());
        ensure!(is_new, "{name}:{number}: the id `{}` is used twice", one_line(&case.id, 60));
        cases.push(case);
    }
    ensure!(!cases.is_empty(), "{name} is empty: `turnproof eval generate` prints a set");
    Ok(cases)
}

fn read(line: &[u8], number: usize) -> Result<Conversation> {
    let mut conversation: Conversation = serde_json::from_slice(line).map_err(|error| {
        let cause = error.to_string().replace(" at line 1 column", " at column");
        anyhow!("not a labelled conversation: {}", one_line(&cause, 300))
    })?;
    let Conversation { id, accepted, .. } = &mut conversation;
    ensure!(
        !accepted.is_empty() && !accepted.contains(&Status::Unknown),
        "`accepted` lists one or more of complete, waiting, incomplete and stuck"
    );
    if id.is_empty() {
        *id = number.to_string();
    }
    Ok(conversation)
}

fn assess(conversation: &Conversation, stop: &Stop, policy: &Policy) -> Result<Case> {
    // The conversation never happened on this machine, so no file here says anything about it.
    let fetch = &mut |need: &Need| match need {
        Need::Secret(_) => Fetcher::default().fetch(need),
        _ => Answer::Declined,
    };
    let (verdict, micros) = timed(|| judge_with(&conversation.record(), stop, policy, fetch));
    let assessment = verdict.assessment().context("`reply` is empty")?;
    Ok(Case::of(conversation, assessment.clone(), micros))
}

/// The stops that a person has labelled, oldest first, decided again under `policy`.
pub fn from_log(
    sources: &Sources,
    home: &Home,
    policy: &Policy,
    models: &Models,
) -> Result<Vec<Case>> {
    let book = Logbook::open(home, sources)?;
    let labelled = book.log.stops().filter_map(|stop| Some((stop, stop.later.label?)));
    let mut labelled: Vec<_> = labelled.collect();
    labelled.sort_by_key(|(stop, _)| (stop.time, &stop.id));

    let (mut cases, mut private, mut allowed) = (Vec::new(), 0, HashMap::new());
    for (stop, truth) in labelled {
        let allows = |project: &str| models.are_allowed_by(&home.policy(Path::new(project)));
        let project = stop.project.as_deref();
        if !*allowed.entry(project).or_insert_with(|| project.is_none_or(allows)) {
            private += 1;
            continue;
        }
        let logged = book.assessment(stop)?;
        let (replayed, micros) = timed(|| policy.replay_on(&logged, &logged.facts));
        let assessment = Assessment { decision: replayed.decision, ..logged };
        cases.extend(Case::labelled(&stop.id, truth, assessment, micros));
    }
    if private > 0 {
        let stops = count(private, "stop");
        terminal::warning(&format!("left out {stops} of projects that send nothing to a model"));
    }
    ensure!(!cases.is_empty(), "no stop is labelled done or not-done: try `turnproof review`");
    Ok(cases)
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, u32) {
    let started = Instant::now();
    (work(), started.elapsed().as_micros().try_into().unwrap_or(u32::MAX))
}
