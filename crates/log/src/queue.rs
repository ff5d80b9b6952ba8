//! The order in which stops are listed.

use std::cmp::Reverse;

use serde::Serialize;
use turnproof_verdict::Status;

use crate::answers::UNSURE;
use crate::stop::{Guess, LoggedStop};

/// Why a stop is worth a label, most instructive first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Interest {
    Steer,
    /// Jev and the evidence come to opposite conclusions.
    Disagreement,
    Uncertain,
    /// It passed, and then the person reported a problem.
    Complaint,
    Warning,
    /// It passed with a claim that could be checked.
    Claim,
    Routine,
}

impl Interest {
    pub fn of(stop: &LoggedStop) -> Self {
        let mut answers = stop.later.jev.iter().flat_map(|jev| &jev.yes);
        match () {
            () if stop.would_steer() => Self::Steer,
            () if disagrees(stop) => Self::Disagreement,
            () if answers.any(|(_, yes)| UNSURE.contains(yes)) => Self::Uncertain,
            () if stop.later.unsure_step => Self::Uncertain,
            () if stop.guess() == Guess::FalsePass => Self::Complaint,
            () if stop.flagged() => Self::Warning,
            () if stop.claims => Self::Claim,
            () => Self::Routine,
        }
    }
}

fn disagrees(stop: &LoggedStop) -> bool {
    let contradicts = |question, evidence: bool| {
        let yes = stop.later.jev.as_ref().and_then(|jev| jev.yes(question));
        yes.is_some_and(|yes| !UNSURE.contains(&yes) && (yes > 0.5) != evidence)
    };
    contradicts("evidence_matches_claim", !stop.flagged())
        || (matches!(stop.status, Status::Complete | Status::Incomplete)
            && contradicts("ready_to_finish", stop.status == Status::Complete))
}

/// How a list is sorted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    NewestFirst,
    /// By [`Interest`], and then newest first.
    Review,
}

impl Order {
    /// The first `limit` of the `stops` that sort `after` a given one. Labels do not affect the
    /// order, so a list can be paged while it is being labelled.
    pub fn page<'a>(
        self,
        stops: impl Iterator<Item = &'a LoggedStop>,
        after: Option<&'a LoggedStop>,
        limit: usize,
    ) -> Vec<&'a LoggedStop> {
        let key = |stop: &'a LoggedStop| {
            let interest = (self == Self::Review).then(|| Interest::of(stop));
            (interest, Reverse((stop.time, stop.location, &*stop.id)))
        };
        let start = after.map(key);
        let (mut page, mut is_full_of_steers) = (Vec::new(), false);
        for stop in stops {
            // `Interest::of` is slow, and once steers fill the page only a steer can get onto it.
            if is_full_of_steers && !stop.would_steer() {
                continue;
            }
            let place = key(stop);
            if Some(place) > start {
                page.push((place, stop));
            }
            // Dropping the worse half now and then is much faster than sorting a million stops.
            if page.len() / 2 > limit {
                let (_, ((interest, _), _), _) =
                    page.select_nth_unstable_by_key(limit, |(key, _)| *key);
                is_full_of_steers = *interest == Some(Interest::Steer);
                page.truncate(limit);
            }
        }
        page.sort_unstable_by_key(|(key, _)| *key);
        page.truncate(limit);
        page.into_iter().map(|(_, stop)| stop).collect()
    }
}
