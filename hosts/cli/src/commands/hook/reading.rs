//! Reaches a verdict on as little of the transcript as will do.

use std::path::{Path, PathBuf};
use std::time::Instant;

use turnproof_core::log::Source;
use turnproof_core::policy::{Mode, Policy};
use turnproof_core::session::{Session, Verdict, judge_with, read_ahead, watch_with};
use turnproof_core::transcript::{Harness, ReadError};

use super::guard::{Fault, Scene};
use super::payload::Payload;
use crate::fetch::{Fetcher, Repository};
use crate::home::{Home, SessionDir};
use crate::transcript::{self, Ends};
use crate::{cores, files};

/// The verdict, and the session's folder. Its state and mail are left in `scene`.
pub fn decide(
    home: &Home,
    scene: &mut Scene,
    policy: &Policy,
    step: Option<&Payload>,
    deadline: Instant,
) -> Result<(Verdict, SessionDir), Fault> {
    let (stop, harness) = (&mut scene.stop, scene.harness);
    let path = stop.transcript.as_ref().filter(|_| policy.mode != Mode::Off).map(PathBuf::from);
    let fetcher = Fetcher {
        transcript: harness.zip(path.as_deref()),
        repository: Repository::InPlace,
        deadline: Some(deadline),
        jev_key: None,
    };
    let mut fetch = fetcher.remembering();
    let decide = if step.is_some() { watch_with } else { judge_with };
    // Only a stop's row names its line.
    let mut ends = path.as_deref().and_then(|path| Ends::open(path, harness, step.is_none()));
    let mut looks_far = false;
    loop {
        let end = ends.as_mut().and_then(Ends::next);
        let is_whole = end.is_none();
        ends.take_if(|_| is_whole);
        let mut session = end.map_or_else(|| whole(path.as_deref(), harness), Ok)?;
        if let Some((call, result)) = step.zip(harness).and_then(|(step, by)| step.call(by)) {
            session.catch_up(call, result).map_err(unreadable)?;
        }
        let record = session.record().map_err(unreadable)?;
        let id = [&stop.session, &record.context.session, &stop.transcript].into_iter().flatten();
        let folder = home.session(id.map(String::as_str).next().unwrap_or_default());
        (stop.state, stop.mail) = (folder.state(), folder.mail());
        let mut work = || decide(record, stop, policy, &mut fetch);
        let mut verdict =
            if looks_far { cores::helped(read_ahead(record, stop, policy), work) } else { work() };
        if verdict.wants_history && !is_whole {
            looks_far = step.is_none();
            continue;
        }
        // The process is about to end, which frees it far faster.
        std::mem::forget(session);
        if let Some(ends) = ends {
            verdict.renumber_line(|line| Some(line + ends.lines_left_out()?));
        }
        return Ok((verdict, folder));
    }
}

/// With no transcript the session is empty, which the core logs as a skip.
fn whole(path: Option<&Path>, harness: Option<Harness>) -> Result<Session, Fault> {
    match path.map(|path| transcript::read(path, harness)) {
        Some(Ok(session)) => Ok(session),
        Some(Err(error)) if !error.downcast_ref().is_some_and(files::is_missing) => {
            Err(unreadable(error))
        }
        _ => Ok(Session::new(harness)),
    }
}

fn unreadable(error: impl Into<anyhow::Error>) -> Fault {
    let error = error.into();
    let kind = match error.downcast_ref() {
        Some(ReadError::LineTooLong { .. } | ReadError::TooLarge) => "too-large",
        Some(_) => "not-understood",
        None => "unreadable",
    };
    Fault { source: Source::Transcript, kind, error: error.context("cannot read the transcript") }
}
