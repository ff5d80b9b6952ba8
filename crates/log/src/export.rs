//! A stop without its text and its paths, as one row that can be handed over.
//!
//! It is made from a [`LoggedStop`], which holds no prose, and never from the stop's own rows. So a
//! field that is added to those cannot leak through it.

use std::collections::BTreeMap;
use std::net::Ipv4Addr;
use std::num::NonZeroU64;

use serde::{Deserialize, Serialize};
use turnproof_base::id;
use turnproof_transcript::Harness;
use turnproof_verdict::{Action, RuleAction, Status};

use crate::models::{Graded, ModelLabels};
use crate::opinions::StatusLabel;
use crate::outcome::{Reaction, Response, Spent};
use crate::row::{SCHEMA, Truth};
use crate::stop::{Answered, Fingerprint, Later, LoggedStop, Name};
use crate::watched::{Asked, Watched};

#[derive(Debug, Serialize, Deserialize)]
pub struct Exported {
    schema: u32,
    pub id: String,
    pub time: String,
    pub kind: Kind,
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
    response: Option<Response>,
    reaction: Option<Reaction>,
    spent: Option<Spent>,
    jev: Option<Jev>,
    jev_failed: bool,
    model_status: Option<Box<StatusLabel>>,
    model_verdicts: Vec<Graded>,
    #[serde(skip_serializing_if = "Option::is_none")]
    watch: Option<Asked>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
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
        let time = jiff::Timestamp::from_millisecond(stop.time).unwrap_or_default();
        let hex = |number: NonZeroU64| format!("{number:016x}");
        let grade =
            |it: &Graded| Graded { model: it.model.as_deref().map(public_name), ..it.clone() };
        Self {
            schema: SCHEMA,
            id: stop.id.to_string(),
            time: format!("{time:.3}"),
            kind: Kind::Stop,
            machine: stop.machine.as_deref().unwrap_or(machine).to_owned(),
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
            model_status: later.models.status.clone().map(with_public_names),
            model_verdicts: later.models.grades.iter().map(grade).collect(),
            watch: None,
        }
    }

    pub fn of_watched(row: &Watched, project: Option<&str>, machine: &str) -> Self {
        Self {
            kind: Kind::Watched,
            watch: Some(row.asked),
            ..Self::of_stop(&row.as_stop, project, machine)
        }
    }

    pub fn read(line: &str) -> Option<Box<Self>> {
        serde_json::from_str::<Box<Self>>(line).ok().filter(|it| it.schema == SCHEMA)
    }

    /// The stop, without its time and location, and what a row of the loop watch asked.
    pub(super) fn into_stop(
        self,
        name: &mut dyn FnMut(&str) -> Name,
    ) -> (LoggedStop, Option<Asked>) {
        let jev = self.jev.map(|jev| Answered {
            model: name(&jev.model),
            questions: name(&jev.questions),
            yes: jev.answers.iter().map(|(question, yes)| (name(question), *yes)).collect(),
            latency_ms: jev.latency_ms,
            cost_usd: jev.cost_usd,
        });
        let number = |hex: Option<String>| NonZeroU64::new(u64::from_str_radix(&hex?, 16).ok()?);
        let stop = LoggedStop {
            id: self.id.into(),
            task: u64::from_str_radix(&self.task, 16).unwrap_or_default(),
            fingerprint: Fingerprint { key: number(self.key), likeness: number(self.likeness) },
            harness: self.harness,
            model: self.model.map(|it| name(&it)),
            repository: self.project.map(|it| name(&it)),
            imported: self.imported,
            hook_ms: self.hook_ms,
            machine: Some(name(&self.machine)),
            action: self.action,
            wanted: self.wanted,
            status: self.status,
            rules: self.rules.iter().map(|(rule, action)| (name(rule), *action)).collect(),
            claims: self.claims,
            later: Later {
                label: self.label,
                labelled_at: self.labelled_at,
                response: self.response,
                reaction: self.reaction,
                spent: self.spent,
                jev: jev.map(Box::new),
                jev_failed: self.jev_failed,
                models: ModelLabels { status: self.model_status, grades: self.model_verdicts },
                ..Later::default()
            },
            ..LoggedStop::default()
        };
        (stop, self.watch)
    }
}

/// Those whose name may stand before a model's, as in `openai/gpt-5`. Any other word there may be a
/// folder or the person's own account.
#[rustfmt::skip]
const PUBLISHERS: &[&str] = &[
    "amazon", "anthropic", "cohere", "deepseek", "deepseek-ai", "github-copilot", "google",
    "ibm-granite", "meta", "meta-llama", "microsoft", "minimax", "mistralai", "moonshotai", "nvidia",
    "openai", "qwen", "x-ai", "z-ai", "zai-org",
];

/// A model's name as it is, or its id if it may say whose it is. A local model goes by its file or
/// its server, and a fine-tuned or hosted one by its owner's account.
fn public_name(name: &str) -> String {
    if is_plain_name(name) { name.to_owned() } else { id::digest(&[name]) }
}

/// Whether it has the form `[PUBLISHER/]MODEL[:TAG][@DATE]`, and is no file's or host's name.
fn is_plain_name(name: &str) -> bool {
    let is_number = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let is_word =
        |text: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || "-_.[]<>".contains(c));
    let (publisher, rest) = name.split_once('/').map_or((None, name), |(a, b)| (Some(a), b));
    let (rest, date) = rest.split_once('@').unwrap_or((rest, ""));
    let (model, tag) = rest.split_once(':').unwrap_or((rest, ""));

    let is_published = publisher.is_none_or(|it| PUBLISHERS.contains(&&*it.to_ascii_lowercase()));
    // `.gguf` and `.com` are endings. `gpt-5.5` and `amazon.nova-pro` have none.
    let has_ending = |text: &str| {
        let last = text.rsplit_once('.').map(|(_, last)| last);
        last.is_some_and(|last| last.starts_with(char::is_alphabetic) && !last.contains('-'))
    };
    // Bedrock's `:0` is a version.
    let has_port = tag.len() > 1 && is_number(tag);
    let is_address = has_port || model.parse::<Ipv4Addr>().is_ok();
    is_published
        && is_number(date)
        && !is_address
        && [model, tag].into_iter().all(|part| is_word(part) && !has_ending(part))
}

fn with_public_names(mut label: Box<StatusLabel>) -> Box<StatusLabel> {
    let StatusLabel { setup, jev, judge, .. } = &mut *label;
    let of_judge = judge.iter_mut().flat_map(|it| [&mut it.usage.model, &mut it.usage.model_asked]);
    let models = [&mut setup.jev, &mut setup.judge]
        .into_iter()
        .chain(jev.iter_mut().map(|it| &mut it.model));
    models.chain(of_judge).flatten().for_each(|model| *model = public_name(model));
    label
}

#[test]
fn a_models_name_is_kept_unless_it_may_say_whose_it_is() {
    for name in [
        "gpt-5.5",
        "claude-opus-4-6[1m]",
        "claude-opus-4@20250514",
        "us.anthropic.claude-sonnet-4-5-20250929-v1:0",
        "qwen3-coder:30b",
        "glm-4.5v",
        "meta/llama-4",
        "Qwen/Qwen3-32B",
        "<synthetic>",
    ] {
        assert_eq!(public_name(name), name);
    }
    for name in [
        "models/acme-secret.gguf",
        "acme-secret.Q4_K_M.gguf",
        "google/acme.safetensors",
        "local:acme.gguf",
        "~/m",
        "/opt/m",
        r"models\acme",
        "acme-corp/prod-model",
        "openai/acme/prod",
        "ft:m:acme:x1",
        "arn:aws:bedrock:us-east-1:123456789012:inference-profile/x",
        "bob@acme.com",
        "bob@laptop",
        "llm.acme.internal",
        "gpu-box:8080",
        "10.0.0.5",
        "[fd00::1]",
        "https://llm.acme.com/v1",
        "Bob's model",
    ] {
        let id = public_name(name);
        assert_eq!(id, id::digest(&[name]), "{name}");
        assert_eq!(public_name(&id), id, "an export of an export keeps the id");
    }
}
