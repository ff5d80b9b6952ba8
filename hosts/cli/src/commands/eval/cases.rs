//! Reads labelled stops from a set or from the log, and has the rules judge each.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::io;
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::value::RawValue;
use turnproof_core::host::{Answer, Need};
use turnproof_core::log::{Assessment, LoggedStop};
use turnproof_core::opinions::eval::{Conversation, EvalCase};
use turnproof_core::policy::{Policy, Refusals};
use turnproof_core::redact::Redactor;
use turnproof_core::session::assess_with;
use turnproof_core::stop::Stop;
use turnproof_core::text::one_line;
use turnproof_core::verdict::Status;

use super::models::Models;
use crate::fetch::Fetcher;
use crate::harness::LAYOUTS;
use crate::home::{self, Home};
use crate::logbook::{Logbook, Sources};
use crate::terminal::{self, count};
use crate::{files, jev};

const MAX_SET_BYTES: u64 = 256 << 20;

/// `-` is standard input.
pub fn from_set(path: &Path, home: &Home, policy: &Policy) -> Result<Vec<EvalCase>> {
    let from_stdin = path == Path::new("-");
    let name = if from_stdin { "standard input".to_owned() } else { terminal::path(path) };
    // Not `files::open`, which refuses the pipe in `eval run <(eval generate)`.
    let bytes = match from_stdin {
        true => files::read_all(io::stdin(), MAX_SET_BYTES),
        false => std::fs::File::open(path).and_then(|file| files::read_all(file, MAX_SET_BYTES)),
    };
    let bytes = bytes.with_context(|| format!("cannot read {name}"))?;

    let stop = Stop { secrets: jev::secrets(home), ..Stop::default() };
    let (mut cases, mut ids, mut unknown_tools) = (Vec::new(), HashSet::new(), BTreeSet::new());
    let text = turnproof_core::text::decode(&bytes);
    for (number, object) in objects(&text).with_context(|| name.clone())? {
        let conversation = read(object, number, cases.len());
        let calls = conversation.iter().flat_map(|conversation| &conversation.calls);
        let unknown = calls.filter(|call| call.has_unknown_tool());
        unknown_tools.extend(unknown.map(|call| one_line(&call.tool, 40)));
        let case = conversation.and_then(|conversation| assess(&conversation, &stop, policy));
        let case = case.with_context(|| format!("{name}:{number}"))?;
        let is_new = ids.insert(case.id.clone());
        ensure!(
            is_new,
            "{name}:{number}: the id `{}` is used twice: change one",
            one_line(&case.id, 60)
        );
        cases.push(case);
    }
    ensure!(!cases.is_empty(), "{name} is empty: `turnproof eval generate` prints a set");
    if !unknown_tools.is_empty() {
        terminal::warning(&format!(
            "these tools are known by name alone, so their input is not read as a command or a path: {}. \
             For one that runs a command write `shell`, and for one that changes a file `edit`",
            Vec::from_iter(unknown_tools).join(", ")
        ));
    }
    Ok(cases)
}

/// Each conversation with its line's number. A set is JSON Lines, or one array.
fn objects(text: &str) -> Result<Vec<(usize, &str)>> {
    if !text.trim_start().starts_with('[') {
        return Ok((1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()).collect());
    }
    let items: Vec<&RawValue> =
        serde_json::from_str(text).context("it starts as a JSON array, and is not a whole one")?;
    let (mut line, mut counted) = (1, 0);
    let placed = items.into_iter().map(RawValue::get).map(|item| {
        let start = item.as_ptr().addr() - text.as_ptr().addr();
        line += text[std::mem::replace(&mut counted, start)..start].matches('\n').count();
        (line, item)
    });
    Ok(placed.collect())
}

fn read(object: &str, line: usize, before: usize) -> Result<Conversation> {
    let mut conversation: Conversation = serde_json::from_str(object).map_err(|error| {
        let cause = error.to_string().replace(" at line 1 column", " at column");
        anyhow!("not a labelled conversation: {}", one_line(&cause, 300))
    })?;
    let Conversation { id, accepted, .. } = &mut conversation;
    ensure!(
        !accepted.is_empty() && !accepted.contains(&Status::Unknown),
        "`accepted` lists one or more of complete, waiting, incomplete and stuck"
    );
    if id.is_empty() {
        // An array may stand on one line.
        *id = line.max(before + 1).to_string();
    }
    Ok(conversation)
}

fn assess(conversation: &Conversation, stop: &Stop, policy: &Policy) -> Result<EvalCase> {
    // The conversation never happened on this machine, so no file here says anything about it.
    let fetch = &mut |need: &Need| match need {
        Need::Secret(_) => Fetcher::default().fetch(need),
        _ => Answer::Declined,
    };
    let (verdict, micros) = timed(|| assess_with(&conversation.record(), stop, policy, fetch));
    let assessment =
        verdict.assessment().context("`reply` is empty: give the agent's final message")?;
    Ok(EvalCase::of(conversation, assessment.clone(), micros))
}

/// The stops that a person has labelled, oldest first, decided again under `policy`.
pub fn from_log(
    sources: &Sources,
    home: &Home,
    policy: &Policy,
    models: &Models,
) -> Result<Vec<EvalCase>> {
    let book = Logbook::open(home, sources)?;
    let labelled = book.log.stops().filter_map(|stop| Some((stop, stop.later.label?)));
    let mut labelled: Vec<_> = labelled.collect();
    labelled.sort_by_key(|(stop, _)| (stop.time, &stop.id));

    let (mut cases, mut private, mut policies) = (Vec::new(), 0, HashMap::new());
    let secrets = jev::secrets(home);
    for (stop, truth) in labelled {
        let project = stop.project.as_deref();
        let today = policies.entry(project).or_insert_with(|| home.policy_at(project));
        let mut logged = book.assessment(stop)?;
        let then = logged.refused.unwrap_or_else(|| presumed_refusals(stop));
        if !models.are_allowed_by(then.or(today.refusals(stop.harness))) {
            private += 1;
            continue;
        }
        let patterns = [&today.secret_patterns[..], &policy.secret_patterns].concat();
        logged.facts =
            logged.facts.redacted(&Redactor::new(secrets.clone()).with_patterns(&patterns));
        let (replayed, micros) =
            timed(|| turnproof_core::replay::replay_on(policy, &logged, &logged.facts));
        let assessment = Assessment { decision: replayed.decision, ..logged };
        cases.extend(EvalCase::labelled(&stop.id, truth, assessment, micros));
    }
    if private > 0 {
        let stops = count(private, "stop");
        terminal::warning(&format!("left out {stops} that may not be sent to a model"));
    }
    ensure!(!cases.is_empty(), "no stop is labelled done or not-done: try `turnproof review`");
    Ok(cases)
}

/// For a row that does not say what was refused: what its project and its hooks show today.
fn presumed_refusals(stop: &LoggedStop) -> Refusals {
    let Some(project) = stop.project.as_deref().and_then(home::local).filter(|dir| dir.is_dir())
    else {
        return Refusals::ALL;
    };
    let layouts = LAYOUTS.iter().filter(|layout| Some(layout.harness) == stop.harness);
    let mut hooks = layouts.flat_map(|layout| layout.installations(&project, &[]));
    Refusals { jev: hooks.any(|flags| flags.no_jev), llm: false }
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, u32) {
    let started = Instant::now();
    (work(), started.elapsed().as_micros().try_into().unwrap_or(u32::MAX))
}
