//! Joins rows to the stops that they refer to, in whatever order they come.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::mem;

use serde::Serialize;
use turnproof_base::id;
use turnproof_verdict::RuleAction;

use crate::answers::ModelAnswers;
use crate::export::Exported;
use crate::line::{Brief, Claims, Line, millis};
use crate::row::{Body, Row, Source, likeness};
use crate::stop::{Answered, Later, Location, LoggedStop, Name};
use crate::watched::Watched;

/// The stops of one or more logs. Feed it each line; it can be read at any point.
#[derive(Default)]
pub struct Log {
    /// A slot whose assessment has not been read has an empty id.
    slots: Vec<LoggedStop>,
    slot_by_id: HashMap<Id, usize>,
    slot_by_key: HashMap<Id, usize>,
    slot_by_likeness: HashMap<u64, usize>,
    /// The task's latest stop, or until it has one, a slot that holds its steps' rows.
    slot_by_task: HashMap<Id, usize>,
    pub watched: Vec<Watched>,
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
    /// Rows read twice, imported stops that were also judged live, and resumed sessions' copies.
    pub duplicates: usize,
}

/// An id in half the space of its text.
type Id = [u8; 12];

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
        let is_new = self.seen.insert(compact(id));
        self.skipped.duplicates += usize::from(!is_new);
        match line {
            Line::Exported(row) => self.exported(*row, time, location, is_new),
            _ if !is_new => {}
            Line::Assessment(brief) => self.assessment(brief, time, location),
            Line::Row(row) => self.later(*row, time, location),
            Line::Blank | Line::Damaged | Line::Unknown => {}
        }
    }

    /// Every stop, in no useful order.
    pub fn stops(&self) -> impl Iterator<Item = &LoggedStop> + Clone {
        self.slots.iter().filter(|stop| !stop.id.is_empty())
    }

    /// The stop with this id, or the one that was kept in its place.
    pub fn get(&self, id: &str) -> Option<&LoggedStop> {
        Some(&self.slots[*self.slot_by_id.get(&compact(id))?]).filter(|stop| !stop.id.is_empty())
    }

    /// The stops whose id is, or else starts with, `prefix`.
    pub fn find(&self, prefix: &str) -> Vec<&LoggedStop> {
        match self.get(prefix) {
            Some(stop) => vec![stop],
            None => self.stops().filter(|stop| stop.id.starts_with(prefix)).collect(),
        }
    }

    fn assessment(&mut self, brief: Brief, time: i64, location: Location) {
        let own = self.slot(&brief.id);
        let later = mem::take(&mut self.slots[own].later);
        let twin = match &*brief.key {
            "" => own,
            key => *self.slot_by_key.entry(compact(key)).or_insert(own),
        };
        let task = compact(if brief.task.is_empty() { &brief.id } else { &brief.task });
        let [spread @ .., _, _, _, _] = task;
        let spread = u64::from_be_bytes(spread);
        let Claims { started, tool_calls, ref message, .. } = brief.facts;
        let alike = likeness(started, tool_calls, message)
            .map(|it| *self.slot_by_likeness.entry(it).or_insert(twin));
        // Within one task an agent may well say the same again.
        let twin = alike.filter(|&it| twin == own && self.slots[it].task != spread).unwrap_or(twin);
        // Labels and outcomes of an imported stop that is dropped go to the one that is kept.
        let is_duplicate = twin != own && (brief.imported || self.slots[twin].imported);
        let slot = if is_duplicate { twin } else { own };
        self.slot_by_id.insert(compact(&brief.id), slot);
        if !brief.key.is_empty() {
            self.slot_by_key.insert(compact(&brief.key), slot);
        }
        self.slots[slot].later.absorb(later);
        self.skipped.duplicates += usize::from(is_duplicate);
        if is_duplicate && brief.imported {
            return;
        }

        let mut rules = BTreeMap::new();
        for fired in &brief.findings {
            let action = rules.entry(self.name(&fired.rule)).or_insert(RuleAction::Off);
            *action = fired.action.max(*action);
        }
        let before = self.slot_by_task.insert(task, slot);
        if let Some(waiting) = before.filter(|&before| self.slots[before].id.is_empty()) {
            let steps = mem::take(&mut self.slots[waiting].later);
            self.slots[slot].later.absorb(steps);
        }
        self.slots[slot] = LoggedStop {
            id: brief.id.into(),
            time,
            location,
            task: spread,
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
            later: mem::take(&mut self.slots[slot].later),
        };
    }

    /// An export that is read again may have gained a label or an outcome since.
    fn exported(&mut self, row: Exported, time: i64, location: Location, is_new: bool) {
        let (mut stop, asked) = row.into_stop(&mut |text| self.name(text));
        (stop.time, stop.location) = (time, location);
        if let Some(asked) = asked {
            return self.watched.extend(is_new.then_some(Watched { as_stop: stop, asked }));
        }
        let slot = self.slot(&stop.id);
        let slot = &mut self.slots[slot];
        slot.later.absorb(mem::take(&mut stop.later));
        if slot.id.is_empty() {
            *slot = LoggedStop { later: mem::take(&mut slot.later), ..stop };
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
            Body::Judgement(judgement) => {
                later.models = crate::models::ModelLabels::of_judgement(&judgement);
                judgement.stop
            }
            Body::Error(failure) => {
                let Some(stop) = failure.stop else { return };
                later.jev_failed = failure.source == Source::Jev;
                stop
            }
            Body::Watch(alarm) => {
                self.watched.push(Watched::alarm(&alarm, &row.id, time));
                return self.of_task(&alarm.task, later);
            }
            Body::Step(answers) => {
                self.watched.push(Watched::step(&answers, &row.id, time));
                if answers.for_review().next().is_some() {
                    self.of_task(&answers.task, Later { unsure_step: true, ..later });
                }
                return;
            }
            Body::Skip(_) => return,
            // A whole one is read as a `Brief`.
            Body::Assessment(_) => return self.skipped.damaged += 1,
        };
        let slot = self.slot(&stop);
        self.slots[slot].later.absorb(later);
    }

    fn of_task(&mut self, task: &str, later: Later) {
        let slot = *self.slot_by_task.entry(compact(task)).or_insert_with(|| {
            self.slots.push(LoggedStop::default());
            self.slots.len() - 1
        });
        self.slots[slot].later.absorb(later);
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

    fn slot(&mut self, id: &str) -> usize {
        *self.slot_by_id.entry(compact(id)).or_insert_with(|| {
            self.slots.push(LoggedStop::default());
            self.slots.len() - 1
        })
    }

    fn name(&mut self, text: &str) -> Name {
        self.names.get(text).cloned().unwrap_or_else(|| {
            let name = Name::from(text);
            self.names.insert(name.clone());
            name
        })
    }
}

/// An id that another program wrote may be any string, and is hashed.
fn compact(id: &str) -> Id {
    let hex = |text: &str| u128::from_str_radix(text, 16).ok().filter(|_| text.len() == 24);
    let number = hex(id).or_else(|| hex(&id::digest(&[id]))).unwrap_or_default();
    let [_, _, _, _, bytes @ ..] = number.to_be_bytes();
    bytes
}
