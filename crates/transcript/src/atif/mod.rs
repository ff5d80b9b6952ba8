//! The Agent Trajectory Interchange Format, which Harbor writes as `trajectory.json`.
//!
//! It gives every agent's run the same frame: steps that hold a message, calls and their results.
//! Inside the frame, a tool keeps its harness's name and a result its harness's wording. So the
//! calls of Claude Code and Codex are handed to those harnesses' readers, and the rest are read by
//! what agents have in common.

mod claude_code;
mod codex;
mod common;
mod results;

use turnproof_base::MARKER;

use crate::error::ReadError;
use crate::event::{Actor, Event, Exit, Harness, Return};
use crate::format::{Format, RowStatus, SessionFields, Sink};
use crate::json::Json;
use crate::tools;

/// The harness that a trajectory's `agent.name` stands for.
pub fn harness_named(name: &str) -> Harness {
    let name = name.to_ascii_lowercase().replace(['_', ' '], "-");
    let is_named = |harness: &Harness| {
        let rest = name.strip_prefix(harness.name());
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('-'))
    };
    Harness::ALL.into_iter().find(is_named).unwrap_or(Harness::Other)
}

/// A step, in the parts that a [`CallReader`] needs.
struct AtifStep<'a> {
    calls: Vec<AtifCall<'a>>,
    /// Each result, after the id of its call.
    results: Vec<(&'a str, Json<'a>)>,
    /// What the converter added. The format leaves it open.
    extra: Json<'a>,
    by: Actor,
}

#[derive(Clone, Copy)]
struct AtifCall<'a> {
    id: &'a str,
    name: &'a str,
    arguments: Json<'a>,
}

/// Reads calls and results in one harness's wording.
trait CallReader {
    fn read(&mut self, step: &AtifStep<'_>, out: &mut Sink<'_>);

    /// Takes text that the harness put on the user's side, and tells whether it was that.
    fn injected(&mut self, _text: &str, _out: &mut Sink<'_>) -> bool {
        false
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Unprompted,
    /// The agent has yet to start, or has answered.
    Idle,
    Working,
    /// The run goes on in another file.
    Continued,
    Ended,
}

pub struct Atif {
    calls: Box<dyn CallReader + Send>,
    phase: Phase,
    has_steps: bool,
}

impl Atif {
    pub fn new(harness: Harness) -> Self {
        let calls: Box<dyn CallReader + Send> = match harness {
            Harness::ClaudeCode => Box::<crate::claude_code::ClaudeStream>::default(),
            Harness::Codex => Box::<crate::codex::Codex>::default(),
            _ => Box::<common::AnyAgent>::default(),
        };
        Self { calls, phase: Phase::Unprompted, has_steps: false }
    }
}

impl Format for Atif {
    fn read(&mut self, row: Json<'_>, out: &mut Sink<'_>) -> Result<RowStatus, ReadError> {
        if self.phase == Phase::Ended {
            return Ok(RowStatus::Foreign);
        }
        if !row.has("source") {
            return self.header(row, out);
        }
        out.set_time(row.get("timestamp"));
        // A continuation opens with a summary in place of the steps before.
        if !std::mem::replace(&mut self.has_steps, true) && row.get("is_copied_context").is_true() {
            self.work(out);
            out.push(Event::Lost);
        }
        let (step, unclaimed) = AtifStep::new(row);
        // Some converters write a result as a step of the agent's, with the output as its message.
        let is_result = step.calls.is_empty() && !step.results.is_empty();
        match row.get("source").word() {
            _ if is_result || step.by == Actor::Subagent => self.calls.read(&step, out),
            "agent" => self.agent(row, step, &unclaimed, out),
            source => {
                if source == "user" {
                    self.user(&row.get("message").text(), out);
                }
                self.calls.read(&step, out);
            }
        }
        Ok(RowStatus::Understood)
    }

    fn end(&mut self, out: &mut Sink<'_>) {
        let is_continued = std::mem::replace(&mut self.phase, Phase::Ended) == Phase::Continued;
        out.push(if is_continued { Event::Interrupted } else { Event::Ended });
    }
}

impl Atif {
    /// Reads the members that stand before or after the steps.
    fn header(&mut self, row: Json<'_>, out: &mut Sink<'_>) -> Result<RowStatus, ReadError> {
        let version = row.get("schema_version").word().strip_prefix("ATIF-v");
        if version.is_some_and(|version| version.split('.').next() != Some("1")) {
            return Err(ReadError::Unsupported("this version of ATIF"));
        }
        let agent = row.get("agent");
        let outermost = agent.get("extra").get("cwds").items().min_by_key(|cwd| cwd.raw().len());
        out.context(SessionFields {
            session: row.get("session_id"),
            cwd: agent.get("extra").get("cwd").or(outermost.unwrap_or_default()),
            model: agent.get("model_name"),
            harness_version: agent.get("version"),
            ..SessionFields::default()
        });
        if row.has("continued_trajectory_ref") && self.has_steps {
            self.phase = Phase::Continued;
        }
        Ok(RowStatus::Skipped)
    }

    fn user(&mut self, text: &str, out: &mut Sink<'_>) {
        if text.trim_start().starts_with(MARKER) {
            out.feedback(text);
        } else if !self.calls.injected(text, out) && self.phase != Phase::Working {
            // In the middle of a turn, nobody is there to type: it is a skill's text or the like.
            out.prompt(text, false);
            self.phase = Phase::Idle;
        }
    }

    fn work(&mut self, out: &mut Sink<'_>) {
        if std::mem::replace(&mut self.phase, Phase::Working) == Phase::Unprompted {
            out.prompt("", false);
        }
    }

    fn agent(
        &mut self,
        row: Json<'_>,
        mut step: AtifStep<'_>,
        unclaimed: &[Json<'_>],
        out: &mut Sink<'_>,
    ) {
        // Claude Code writes the API's errors, and notes of its own, in the agent's name.
        let (model, message) = (row.get("model_name"), row.get("message").text());
        if model.word() == "<synthetic>" {
            if self.phase == Phase::Working {
                out.push(Event::Interrupted);
            }
            return;
        }
        self.work(out);
        out.context(SessionFields { model, cwd: step.extra.get("cwd"), ..Default::default() });
        out.usage(row.get("metrics"), &["prompt_tokens", "completion_tokens"]);

        // An agent that writes its actions into its message has results and no calls.
        for result in unclaimed.iter().filter(|_| step.calls.is_empty()) {
            out.call("action", "run_action", Actor::Agent, None, tools::other(&message));
            out.finish(Return::new("action", Exit::Unknown, &result.get("content").text()));
        }
        let summary = step.calls.iter().rev().find_map(common::closing_words);
        step.calls.retain(|call| common::closing_words(call).is_none());
        out.say(&message, Json::default());
        self.calls.read(&step, out);
        out.say(&summary.unwrap_or_default(), Json::default());
        if step.calls.is_empty() {
            self.phase = Phase::Idle;
        }
    }
}

impl<'a> AtifStep<'a> {
    /// The step in `row`, and those of its results that belong to no known call.
    fn new(row: Json<'a>) -> (Self, Vec<Json<'a>>) {
        let call = |call: Json<'a>| AtifCall {
            id: call.get("tool_call_id").word(),
            name: call.get("function_name").word(),
            arguments: call.get("arguments"),
        };
        let calls: Vec<_> = row.get("tool_calls").objects().map(call).collect();
        let observed: Vec<_> = row.get("observation").get("results").objects().collect();
        // Keystrokes that were sent together share one screen, which the last of them gets.
        let in_order = match calls.iter().rposition(common::types_keys) {
            _ if observed.len() == calls.len() => &calls[..],
            Some(last) => &calls[last..=last],
            None => &[],
        };
        let (extra, mut results, mut unclaimed) = (row.get("extra"), Vec::new(), Vec::new());
        for (index, result) in observed.into_iter().enumerate() {
            let by_order = in_order.get(index).map_or("", |call| call.id);
            // Where results are steps of their own, the step names the call.
            let ids =
                [result.get("source_call_id").word(), by_order, extra.get("tool_call_id").word()];
            match ids.into_iter().find(|id| !id.is_empty()) {
                Some(id) => results.push((id, result)),
                None => unclaimed.push(result),
            }
        }
        let by = if extra.get("is_sidechain").is_true() { Actor::Subagent } else { Actor::Agent };
        (Self { calls, results, extra, by }, unclaimed)
    }

    fn result_of(&self, call: &AtifCall<'_>) -> Option<Json<'a>> {
        self.results.iter().find(|(id, _)| *id == call.id).map(|(_, result)| *result)
    }
}
