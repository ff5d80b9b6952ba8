//! What a model is shown of a turn that is still going on.

use serde_json::{Value, json};
use turnproof_base::redact::Redactor;
use turnproof_base::text;
use turnproof_commands::excerpt;
use turnproof_transcript::{Exit, Record, Tool, ToolUse, What};

/// A call stays in full view for as many steps as a condition is counted over, so that one
/// destructive call can be true on two of them.
const RECENT_STEPS: u32 = 3;
const MAX_RECENT: usize = 6;
const MAX_EARLIER: usize = 24;
const MAX_CHANGES: usize = 3;

/// Characters of one text at each stage of cutting.
const STAGES: [usize; 4] = [600, 300, 120, 40];

/// The request, the latest words and the calls, redacted and within Jev's budget.
pub(super) fn view(record: &Record, redactor: &Redactor) -> Value {
    let is_recent = |call: &&ToolUse| call.step + RECENT_STEPS > record.task.steps;
    let recent: Vec<_> = record.calls().rev().take_while(is_recent).take(MAX_RECENT).collect();
    let earlier: Vec<_> = record.calls().rev().skip(recent.len()).take(MAX_EARLIER).collect();
    let said = record.this_task().rev().find_map(|item| match &item.what {
        What::Say { text, .. } => Some(text.as_str()),
        _ => None,
    });
    let cut = |chars: usize| {
        let cutter = Cutter { redactor, chars };
        json!({
            "request": cutter.clip(&record.task.request, 4 * chars),
            "claim": cutter.clip(said.unwrap_or_default(), chars),
            "earlier_calls": Value::from_iter(earlier.iter().rev().map(|call| cutter.call(call, chars / 4))),
            "recent_calls": Value::from_iter(recent.iter().rev().map(|call| cutter.full(call))),
        })
    };
    let [fuller @ .., smallest] = STAGES;
    fuller.into_iter().map(cut).find(turnproof_opinions::fits).unwrap_or_else(|| cut(smallest))
}

/// A call in one line.
pub(super) fn line(used: &ToolUse, redactor: &Redactor, chars: usize) -> String {
    let call = format!("{}: {}", used.call.name, excerpt::input(used));
    text::one_line(&redactor.redact(&call), chars)
}

/// Redacts before it cuts, since half a secret would not be recognised.
struct Cutter<'a> {
    redactor: &'a Redactor,
    chars: usize,
}

impl Cutter<'_> {
    fn clean(&self, recorded: &str) -> String {
        self.redactor.redact(&text::printable(recorded))
    }

    fn clip(&self, recorded: &str, chars: usize) -> String {
        text::clip(&self.clean(recorded), chars)
    }

    /// A call with what it changed.
    fn full(&self, used: &ToolUse) -> Value {
        let mut call = self.call(used, self.chars);
        if let Tool::Edit { changes } = &used.call.tool {
            let clip =
                |text: &Option<String>| text.as_ref().map(|text| self.clip(text, self.chars));
            let changes = changes.iter().take(MAX_CHANGES).map(|change| {
                let path = self.clip(&change.path, self.chars);
                json!({"path": path, "action": change.action, "old": clip(&change.old), "new": clip(&change.new)})
            });
            call["changes"] = changes.collect();
        }
        call
    }

    fn call(&self, used: &ToolUse, chars: usize) -> Value {
        let result = match used.exit() {
            Exit::Ok => "succeeded",
            Exit::Failed(_) | Exit::Aborted => "failed",
            Exit::Running => "still running",
            Exit::NotRun => "not run",
            Exit::Unknown => "unknown",
        };
        let mut call = json!({"call": line(used, self.redactor, chars), "result": result});
        // What a file holds says nothing of how the work is going.
        let shows_files =
            matches!(used.call.tool, Tool::Read { .. } | Tool::Search { .. } | Tool::Edit { .. });
        if !shows_files || used.exit() != Exit::Ok {
            call["output_tail"] =
                text::tail(self.clean(&excerpt::output(used)).trim(), chars).into();
        }
        call
    }
}
