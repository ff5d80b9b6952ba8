//! A stop without its text and its paths, as one row that can be handed over.
//!
//! It is made from a [`LoggedStop`], which holds no prose, and never from the stop's own rows. So a
//! field that is added to those cannot leak through it.

use std::collections::BTreeMap;
use std::num::NonZeroU64;

use serde::{Deserialize, Serialize};
use turnproof_base::id;
use turnproof_transcript::Harness;
use turnproof_verdict::{Action, RuleAction, Status};

use crate::model_name::public_name;
use crate::opinions::StatusLabel;
use crate::outcome::{Reaction, Spent, SteerResponse};
use crate::row::{SCHEMA, Truth, timestamp};
use crate::stop::{Answered, Checked, Fingerprint, Graded, Later, LoggedStop, Name, WatchCounts};

#[derive(Debug, Serialize, Deserialize)]
pub struct Exported {
    schema: u32,
    pub id: String,
    pub time: String,
    kind: Kind,
    machine: String,
    project: Option<String>,
    task: String,
    /// The stop's [`Fingerprint`], by which a reader knows it in another machine's log or export.
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    likeness: Option<String>,
    harness: Option<Harness>,
    model: Option<String>,
    imported: bool,
    action: Action,
    wanted: Action,
    status: Status,
    claims: bool,
    rules: BTreeMap<String, RuleAction>,
    hook_ms: Option<u32>,
    label: Option<Truth>,
    labelled_at: Option<i64>,
    response: Option<SteerResponse>,
    reaction: Option<Reaction>,
    spent: Option<Spent>,
    jev: Option<Jev>,
    jev_failed: bool,
    model_status: Option<Box<StatusLabel>>,
    model_verdicts: Vec<Graded>,
    #[serde(skip_serializing_if = "Option::is_none")]
    watch: Option<Box<WatchCounts>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    checked: Option<Checked>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Kind {
    Stop,
    /// A row of the loop watch.
    Watched,
}

#[derive(Debug, Serialize, Deserialize)]
struct Jev {
    model: String,
    questions: String,
    answers: BTreeMap<String, f64>,
    latency_ms: u32,
    cost_usd: Option<f64>,
}

impl Exported {
    /// `project` is the stop's repository, and `machine` the id of the one that exports it.
    pub fn of_stop(stop: &LoggedStop, project: Option<&str>, machine: &str) -> Self {
        let later = &stop.later;
        let hex = |number: NonZeroU64| format!("{number:016x}");
        let public = |verdict: &Graded| Graded {
            model: verdict.model.as_deref().map(public_name),
            ..verdict.clone()
        };
        Self {
            schema: SCHEMA,
            id: stop.id.to_string(),
            time: timestamp(stop.time),
            kind: if stop.watch.is_some() { Kind::Watched } else { Kind::Stop },
            machine: stop.machine.as_deref().unwrap_or(machine).to_owned(),
            // A stop that comes from an export has an id for its project already.
            project: match stop.machine {
                Some(_) => stop.repository.as_deref().map(str::to_owned),
                None => project.map(|name| id::digest(&[name])),
            },
            task: format!("{:016x}", stop.task),
            key: stop.fingerprint.key.map(hex),
            likeness: stop.fingerprint.likeness.map(hex),
            harness: stop.harness,
            model: stop.model.as_deref().map(public_name),
            imported: stop.imported,
            action: stop.action,
            wanted: stop.wanted,
            status: stop.status,
            claims: stop.claims,
            rules: stop.rules.iter().map(|(rule, action)| (rule.to_string(), *action)).collect(),
            hook_ms: stop.hook_ms,
            label: later.label,
            labelled_at: later.labelled_at,
            response: later.response,
            reaction: later.reaction,
            spent: later.spent,
            jev: later.jev.as_ref().map(|jev| Jev {
                model: public_name(&jev.model),
                questions: jev.questions.to_string(),
                answers: jev.yes.iter().map(|(name, yes)| (name.to_string(), *yes)).collect(),
                latency_ms: jev.latency_ms,
                cost_usd: jev.cost_usd,
            }),
            jev_failed: later.jev_failed,
            model_status: later.model_status.clone().map(with_public_names),
            model_verdicts: later.model_verdicts.iter().map(public).collect(),
            watch: stop.watch.clone(),
            checked: stop.checked,
        }
    }

    pub fn read(line: &str) -> Option<Box<Self>> {
        serde_json::from_str::<Box<Self>>(line).ok().filter(|row| row.schema == SCHEMA)
    }

    /// The stop, without its time and location. `name` gives the shared copy of a string.
    pub(super) fn into_stop(self, name: &mut dyn FnMut(&str) -> Name) -> LoggedStop {
        let jev = self.jev.map(|jev| Answered {
            model: name(&jev.model),
            questions: name(&jev.questions),
            yes: jev.answers.iter().map(|(question, yes)| (name(question), *yes)).collect(),
            latency_ms: jev.latency_ms,
            cost_usd: jev.cost_usd,
        });
        let number = |hex: Option<String>| NonZeroU64::new(u64::from_str_radix(&hex?, 16).ok()?);
        LoggedStop {
            id: self.id.into(),
            task: u64::from_str_radix(&self.task, 16).unwrap_or_default(),
            fingerprint: Fingerprint { key: number(self.key), likeness: number(self.likeness) },
            harness: self.harness,
            model: self.model.as_deref().map(&mut *name),
            repository: self.project.as_deref().map(&mut *name),
            imported: self.imported,
            hook_ms: self.hook_ms,
            machine: Some(name(&self.machine)),
            action: self.action,
            wanted: self.wanted,
            status: self.status,
            rules: self.rules.iter().map(|(rule, action)| (name(rule), *action)).collect(),
            claims: self.claims,
            checked: self.checked,
            watch: self.watch,
            later: Later {
                label: self.label,
                labelled_at: self.labelled_at,
                response: self.response,
                reaction: self.reaction,
                spent: self.spent,
                jev: jev.map(Box::new),
                jev_failed: self.jev_failed,
                model_status: self.model_status,
                model_verdicts: self.model_verdicts,
                ..Later::default()
            },
            ..LoggedStop::default()
        }
    }
}

fn with_public_names(mut label: Box<StatusLabel>) -> Box<StatusLabel> {
    let StatusLabel { setup, jev, judge, .. } = &mut *label;
    let mut models = vec![&mut setup.jev, &mut setup.judge];
    models.extend(jev.as_mut().map(|jev| &mut jev.model));
    if let Some(judge) = judge {
        models.extend([&mut judge.usage.model, &mut judge.usage.model_asked]);
    }
    models.into_iter().flatten().for_each(|model| *model = public_name(model));
    label
}
