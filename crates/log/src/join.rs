//! Joins rows to the stops that they refer to, in whatever order they come.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::num::NonZeroU64;

use serde::Serialize;
use turnproof_verdict::RuleAction;

use crate::answers::ModelAnswers;
use crate::copies::{Id, Slot, Stops, compact, short};
use crate::line::{Brief, BriefFacts, Line, millis};
use crate::machine::MachineRow;
use crate::origin::Origin;
use crate::row::{Body, FailureSource, Row, likeness};
use crate::stop::{Answered, Fingerprint, Later, Location, LoggedStop, Name, WatchCounts};
use crate::watch_rows::{Referral, StepAnswers};

/// The stops of one or more logs. Feed it each line; it can be read at any point.
#[derive(Default)]
pub struct Log {
    stops: Stops,
    /// The task's latest stop, or until it has one, a slot that holds its steps' rows.
    slot_by_task: HashMap<Id, Slot>,
    /// The loop watch's rows, by their ids.
    pub watched: HashMap<Id, LoggedStop>,
    /// The latest row for each machine and project that an export tells of, by its id.
    pub machines: HashMap<Id, (MachineRow, Location)>,
    /// The ids of logs' rows. Exported rows are left out, since each has the id of the log's row
    /// that it was made from, and the log's row must still be read.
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
            Line::Machine(row) => (&*row.id, &*row.time),
        };
        let Some(time) = millis(time).filter(|_| !id.is_empty()) else {
            return self.skipped.damaged += 1;
        };
        let is_exported = matches!(line, Line::Exported(_) | Line::Machine(_));
        let is_repeated = !is_exported && !self.seen.insert(compact(id));
        match line {
            _ if is_repeated => self.skipped.duplicates += 1,
            Line::Exported(row) => {
                let stop =
                    LoggedStop { time, location, ..row.into_stop(&mut |text| self.name(text)) };
                match stop.watch {
                    Some(_) => self.add_watched(stop),
                    None => _ = self.add_stop(stop),
                }
            }
            Line::Machine(row) => {
                let id = compact(&row.id);
                if self.machines.get(&id).is_none_or(|(known, _)| known.time < row.time) {
                    self.machines.insert(id, (*row, location));
                }
            }
            Line::Assessment(brief) => self.add_assessment(brief, time, location),
            Line::Row(row) => self.add_later_row(*row, time, location),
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

    fn add_assessment(&mut self, brief: Brief, time: i64, location: Location) {
        let mut rules = BTreeMap::new();
        for fired in &brief.findings {
            let action = rules.entry(self.name(&fired.rule)).or_insert(RuleAction::Off);
            *action = fired.action.max(*action);
        }
        let task = if brief.task.is_empty() { &brief.id } else { &brief.task };
        let BriefFacts { started, tool_calls, ref message, ref calls, .. } = brief.facts;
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
            harness: brief.harness,
            model: brief.model.map(|model| self.name(&model)),
            project: brief.project.map(|project| self.name(&project)),
            repository: brief.repository.map(|repository| self.name(&repository)),
            imported: brief.imported,
            action: brief.action,
            wanted: brief.wanted.max(brief.action),
            status: brief.status,
            rules: rules.into_iter().collect(),
            claims: !brief.facts.claims.is_empty(),
            checked: brief.facts.checked(),
            ..LoggedStop::default()
        };
        let slot = self.add_stop(stop);
        let before = self.slot_by_task.insert(compact(task), slot);
        if let Some(steps) = before.filter(|&before| self.stops.is_reserved(before)) {
            self.stops.merge(steps, slot);
        }
    }

    fn add_stop(&mut self, stop: LoggedStop) -> Slot {
        let (slot, dropped) = self.stops.add(stop);
        self.skipped.duplicates += dropped;
        slot
    }

    /// Of a row and its export, the row is kept.
    fn add_watched(&mut self, row: LoggedStop) {
        let id = compact(&row.id);
        let is_known = self.watched.contains_key(&id);
        self.skipped.duplicates += usize::from(is_known);
        if !is_known || row.machine.is_none() {
            self.watched.insert(id, row);
        }
    }

    fn add_later_row(&mut self, row: Row, time: i64, location: Location) {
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
            Body::Status(mut label) => {
                if let Some(judge) = &mut label.judge {
                    (judge.reason, judge.quotes) = Default::default();
                }
                later.model_status.insert(label).stop.clone()
            }
            Body::JudgeResult(result) => {
                later.model_verdicts.push((&*result).into());
                result.stop
            }
            Body::Error(failure) => {
                let Some(stop) = failure.stop else { return };
                later.jev_failed = failure.source == FailureSource::Jev;
                stop
            }
            Body::Watch(alarm) => {
                let rules =
                    alarm.findings.iter().map(|found| (self.name(&found.rule), found.action));
                let (rules, action, wanted) = (rules.collect(), alarm.action, alarm.wanted);
                let bare = self.watch_row(&row.id, time, &alarm.origin, WatchCounts::default());
                self.add_watched(LoggedStop { action, wanted, rules, ..bare });
                return self.add_to_task(&alarm.task, later);
            }
            Body::Step(step) => {
                let watched = self.watch_row(&row.id, time, &step.origin, counts(&step));
                self.add_watched(watched);
                if step.for_review().next().is_some() {
                    self.add_to_task(&step.task, Later { unsure_step: true, ..later });
                }
                return;
            }
            Body::Skip(_) => return,
            // A sound assessment is read as a `Brief`, so this one lacks a field.
            Body::Assessment(_) => return self.skipped.damaged += 1,
        };
        let slot = self.stops.slot_of(&stop);
        self.stops.absorb(slot, later);
    }

    fn watch_row(
        &mut self,
        id: &str,
        time: i64,
        origin: &Origin,
        counts: WatchCounts,
    ) -> LoggedStop {
        LoggedStop {
            id: id.into(),
            time,
            harness: origin.harness,
            model: origin.model.as_ref().map(|model| self.name(model)),
            project: origin.project.as_ref().map(|project| self.name(project)),
            watch: Some(Box::new(counts)),
            ..LoggedStop::default()
        }
    }

    fn add_to_task(&mut self, task: &str, later: Later) {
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

    /// The one shared copy of `text`.
    fn name(&mut self, text: &str) -> Name {
        self.names.get(text).cloned().unwrap_or_else(|| {
            let name = Name::from(text);
            self.names.insert(name.clone());
            name
        })
    }
}

fn counts(step: &StepAnswers) -> WatchCounts {
    let judged = step.answers.iter().filter(|answer| answer.referred == Some(Referral::Judge));
    let costs = [step.cost_usd, step.judge.as_ref().and_then(|usage| usage.cost_usd)];
    WatchCounts {
        steps: 1,
        judged: judged.count(),
        for_review: step.for_review().count(),
        cost_usd: costs.into_iter().flatten().sum(),
    }
}
