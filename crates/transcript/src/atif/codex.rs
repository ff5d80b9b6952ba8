//! Codex's calls in a trajectory, handed to the reader of the rollout that they were converted from.

use super::{AtifStep, CallReader};
use crate::codex::Codex;
use crate::format::Sink;
use crate::json::{self, quote};
use crate::output::{between, starts_with_any};

impl CallReader for Codex {
    fn read(&mut self, step: &AtifStep<'_>, out: &mut Sink<'_>) {
        for call in &step.calls {
            let arguments = call.arguments.unquoted();
            // Harbor wraps a patch or a script, which Codex passes as plain text.
            let text = json::object(&arguments).root().get("input").string();
            self.call(call.id, call.name, text.as_deref().unwrap_or(&arguments), out);
            // A script is reported when it ends, so one that never did would leave no trace.
            if call.name == "exec" && step.result_of(call).is_none() {
                self.output(call.id, "", out);
            }
        }
        for &(id, result) in &step.results {
            // Where Codex wrote a result as JSON, Harbor has moved its exit code to the step.
            let details = step.extra.get("tool_call_details").get(id);
            let metadata = if details.exists() {
                details.get("metadata")
            } else {
                step.extra.get("tool_metadata")
            };
            let mut text = result.get("content").text();
            if metadata.exists() {
                text = format!(r#"{{"output":{},"metadata":{}}}"#, quote(&text), metadata.raw())
                    .into();
            }
            self.output(id, &text, out);
        }
    }

    fn injected(&mut self, text: &str, out: &mut Sink<'_>) -> bool {
        let is_context = text.contains("<environment_context>");
        if let Some(cwd) = between(text, "<cwd>", "</cwd>").filter(|_| is_context) {
            out.move_to(cwd.to_owned());
        }
        starts_with_any(text, &["<environment_context>", "# AGENTS.md instructions"])
    }
}
