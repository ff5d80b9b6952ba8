//! Claude Code's calls in a trajectory, put back into the rows that they were converted from.
//!
//! Harbor writes a result as the text that the model was shown, and then the result's details:
//!
//! ```text
//! 3 passed
//!
//! [stdout]
//! 3 passed
//! [metadata] {"noOutputExpected": false}
//! ```

use super::results::error_flag;
use super::{AtifCall, AtifStep, CallReader};
use crate::claude_code::{ClaudeStream, is_injected};
use crate::event::Actor;
use crate::format::Sink;
use crate::json::{self, Json, quote};
use crate::output::starts_with_any;

const FAILED: &str = "[error] tool reported failure";

impl CallReader for ClaudeStream {
    fn read(&mut self, step: &AtifStep<'_>, out: &mut Sink<'_>) {
        // A trajectory does not say which call started a subagent.
        let parent = if step.by == Actor::Subagent { "\"unknown\"" } else { "null" };
        let mut pass = |author: &str, block: String, details: &str| {
            let row = format!(
                r#"{{"type":"{author}","parent_tool_use_id":{parent},"message":{{"content":[{block}]}},"tool_use_result":{details}}}"#
            );
            self.message(json::object(&row).root(), out);
        };
        for AtifCall { id, name, arguments } in &step.calls {
            let input = if arguments.exists() { arguments.raw() } else { "{}" };
            let block =
                format!(r#"{{"type":"tool_use","id":"{id}","name":"{name}","input":{input}}}"#);
            pass("assistant", block, "null");
        }
        for &(id, result) in &step.results {
            let (shown, is_error, details) = take_apart(result);
            let block = format!(
                r#"{{"type":"tool_result","tool_use_id":"{id}","content":{shown},"is_error":{is_error}}}"#
            );
            pass("user", block, &details);
        }
    }

    fn injected(&mut self, text: &str, out: &mut Sink<'_>) -> bool {
        let is_injected = is_injected(text);
        if is_injected {
            let row = format!(r#"{{"type":"user","message":{{"content":{}}}}}"#, quote(text));
            self.message(json::object(&row).root(), out);
        }
        is_injected
    }
}

/// The text that the model was shown as JSON, whether it was an error, and the details as JSON.
fn take_apart(result: Json<'_>) -> (String, bool, String) {
    let text = result.get("content").text();
    let is_error = text.ends_with(FAILED)
        || error_flag(result.get("extra")).is_true()
        // Other converters drop the mark, and Claude Code's own words remain.
        || starts_with_any(&text, &["Exit code ", "<tool_use_error>"]);
    let mut rest = text.trim_end_matches(FAILED).trim_end();
    let mut take_last = |label: &str| {
        let is_at_line_start = |&at: &usize| at == 0 || rest[..at].ends_with('\n');
        let at = rest.rmatch_indices(label).map(|(at, _)| at).find(is_at_line_start)?;
        let value = &rest[at + label.len()..];
        rest = rest[..at].trim_end();
        Some(value)
    };
    let [metadata, _, interrupted, stderr, stdout] =
        ["[metadata] {", "[is_image] ", "[interrupted] ", "[stderr]\n", "[stdout]\n"]
            .map(&mut take_last);

    let mut details = format!(r#"{{"interrupted":{}"#, interrupted.is_some());
    if stdout.or(stderr).is_some() || rest == "(Bash completed with no output)" {
        let [stdout, stderr] = [stdout, stderr].map(|text| quote(text.unwrap_or_default()));
        details += &format!(r#","stdout":{stdout},"stderr":{stderr}"#);
    }
    let with_metadata = metadata.map(|members| format!("{details},{members}"));
    let details = with_metadata.filter(|all| json::parse(all).is_some()).unwrap_or(details + "}");
    (quote(rest), is_error, details)
}
