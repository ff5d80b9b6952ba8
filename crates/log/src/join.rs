//! Joins rows to the stops that they refer to, in whatever order they come.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::num::NonZeroU64;

use serde::Serialize;
use turnproof_verdict::RuleAction;

use crate::answers::ModelAnswers;
use crate::copies::{Id, Slot, Stops, compact, short};
use crate::export::Exported;
use crate::line::{Brief, Claims, Line, millis};
use crate::row::{Body, Row, Source, likeness};
use crate::stop::{Answered, Fingerprint, Later, Location, LoggedStop, Name};
use crate::watched::Watched;

/// The stops of one or more logs. Feed it each line; it can be read at any point.
#[derive(Default)]
pub struct Log {
    stops: Stops,
    /// The task's latest stop, or until it has one, a slot that holds its steps' rows.
    slot_by_task: HashMap<Id, Slot>,
    pub watched: Vec<Watched>,
    watched_by_id: HashMap<Id, usize>,
    /// The rows of logs. An export's rows have the same ids, and must not hide them.
    seen: HashSet<Id>,
    names: HashSet<Name>,
    pub skipped: Skipped,
}

/// The lines that were left out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Skipped {
    pub damaged: usize,
    /// Rows of a kind or a schema that this release does not know.
    pub unknown: usize,
    /// Rows read twice, and the other copies of a stop: imported, exported or in a resumed session.
    pub duplicates: usize,
}

impl Log {
    pub fn add(&mut self, line: Line, location: Location) {
        let (id, time) = match &line {
            Line::Blank => return,
            Line::Damaged => return self.skipped.damaged += 1,
            Line::Unknown => return self.skipped.unknown += 1,
            Line::Assessment(brief) => (&*brief.id, &*brief.time),
            Line::Row(row) => (&*row.id, &*row.time),
            Line::Exported(row) => (&*row.id, &*row.time),
        };
        let Some(time) = millis(time).filter(|_| !id.is_empty()) else {
            return self.skipped.damaged += 1;
        };
        let is_repeated = !matches!(line, Line::Exported(_)) && !self.seen.insert(compact(id));
        match line {
            _ if is_repeated => self.skipped.duplicates += 1,
            Line::Exported(row) => self.exported(*row, time, location),
            Line::Assessment(brief) => self.assessment(brief, time, location),
            Line::Row(row) => self.later(*row, time, location),
            Line::Blank | Line::Damaged | Line::Unknown => {}
        }
    }

    /// Every stop, in no useful order.
    pub fn stops(&self) -> impl Iterator<Item = &LoggedStop> + Clone {
        self.stops.iter()
    }

    /// The stop with this id, or the one that was kept in its place.
    pub fn get(&self, id: &str) -> Option<&LoggedStop> {
        self.stops.get(id)
    }

    /// The stops whose id is, or else starts with, `prefix`.
    pub fn find(&self, prefix: &str) -> Vec<&LoggedStop> {
        match self.get(prefix) {
            Some(stop) => vec![stop],
            None => self.stops().filter(|stop| stop.id.starts_with(prefix)).collect(),
        }
    }

    fn assessment(&mut self, brief: Brief, time: i64, location: Location) {
        let mut rules = BTreeMap::new();
        for fired in &brief.findings {
            let action = rules.entry(self.name(&fired.rule)).or_insert(RuleAction::Off);
            *action = fired.action.max(*action);
        }
        let task = if brief.task.is_empty() { &brief.id } else { &brief.task };
        let Claims { started, tool_calls, ref message, ref calls, .. } = brief.facts;
        let started = started.filter(|_| !brief.saved_run);
        let last_call = calls.last().map(|call| (&*call.input, &*call.tail));
        let likeness = likeness(started, brief.model.as_deref(), tool_calls, last_call, message);
        let key = (!brief.key.is_empty()).then(|| short(&brief.key));
        let stop = LoggedStop {
            id: (*brief.id).into(),
            time,
            location,
            task: short(task),
            fingerprint: Fingerprint {
                key: key.and_then(NonZeroU64::new),
                likeness: likeness.and_then(NonZeroU64::new),
            },
            hook_ms: brief.hook_ms,
            machine: None,
            harness: brief.harness,
            model: brief.model.map(|model| self.name(&model)),
            project: brief.project.map(|project| self.name(&project)),
            repository: brief.repository.map(|it| self.name(&it)),
            imported: brief.imported,
            action: brief.action,
            wanted: brief.wanted.max(brief.action),
            status: brief.status,
            rules: rules.into_iter().collect(),
            claims: !brief.facts.claims.is_empty(),
            later: Later::default(),
        };
        let slot = self.add_stop(stop);
        let before = self.slot_by_task.insert(compact(task), slot);
        if let Some(steps) = before.filter(|&before| self.stops.is_reserved(before)) {
            self.stops.merge(steps, slot);
        }
    }

    /// An export that is read again may have gained a label or an outcome since.
    fn exported(&mut self, row: Exported, time: i64, location: Location) {
        let (mut stop, asked) = row.into_stop(&mut |text| self.name(text));
        (stop.time, stop.location) = (time, location);
        match asked {
            Some(asked) => self.add_watched(Watched { as_stop: stop, asked }),
            None => _ = self.add_stop(stop),
        }
    }

    fn add_stop(&mut self, stop: LoggedStop) -> Slot {
        let (slot, dropped) = self.stops.add(stop);
        self.skipped.duplicates += dropped;
        slot
    }

    /// Of a row and its export, the row is kept.
    fn add_watched(&mut self, row: Watched) {
        let end = self.watched.len();
        let place = *self.watched_by_id.entry(compact(&row.as_stop.id)).or_insert(end);
        if place == end {
            return self.watched.push(row);
        }
        self.skipped.duplicates += 1;
        if row.as_stop.machine.is_none() {
            self.watched[place] = row;
        }
    }

    fn later(&mut self, row: Row, time: i64, location: Location) {
        let mut later = Later { rows: vec![location], ..Later::default() };
        let stop = match row.body {
            Body::Label(label) => {
                (later.label, later.labelled_at) = (label.label, Some(time));
                label.stop
            }
            Body::Outcome(outcome) => {
                (later.response, later.reaction) = (outcome.response, outcome.reaction);
                later.spent = outcome.spent;
                outcome.stop
            }
            Body::Answers(answers) => {
                later.jev = Some(Box::new(self.answered(&answers)));
                answers.stop
            }
            Body::Status(label) => {
                let stop = label.stop.clone();
                later.models = crate::models::ModelLabels::of_status(label);
                stop
            }
            Body::JudgeResult(judgement) => {
                later.models = crate::models::ModelLabels::of_judgement(&judgement);
                judgement.stop
            }
            Body::Error(failure) => {
                let Some(stop) = failure.stop else { return };
                later.jev_failed = failure.source == Source::Jev;
                stop
            }
            Body::Watch(alarm) => {
                self.add_watched(Watched::alarm(&alarm, &row.id, time));
                return self.of_task(&alarm.task, later);
            }
            Body::Step(answers) => {
                self.add_watched(Watched::step(&answers, &row.id, time));
                if answers.for_review().next().is_some() {
                    self.of_task(&answers.task, Later { unsure_step: true, ..later });
                }
                return;
            }
            Body::Skip(_) => return,
            // A whole one is read as a `Brief`.
            Body::Assessment(_) => return self.skipped.damaged += 1,
        };
        let slot = self.stops.slot_of(&stop);
        self.stops.absorb(slot, later);
    }

    fn of_task(&mut self, task: &str, later: Later) {
        let slot = *self.slot_by_task.entry(compact(task)).or_insert_with(|| self.stops.reserve());
        self.stops.absorb(slot, later);
    }

    fn answered(&mut self, answers: &ModelAnswers) -> Answered {
        let yes = |question: &String| {
            let yes = answers.yes(question).filter(|yes| (0.0..=1.0).contains(yes))?;
            Some((self.name(question), yes))
        };
        Answered {
            yes: answers.answers.keys().filter_map(yes).collect(),
            model: self.name(&answers.model),
            questions: self.name(&answers.questions),
            latency_ms: answers.latency_ms,
            cost_usd: answers.cost_usd,
        }
    }

    fn name(&mut self, text: &str) -> Name {
        self.names.get(text).cloned().unwrap_or_else(|| {
            let name = Name::from(text);
            self.names.insert(name.clone());
            name
        })
    }
}
