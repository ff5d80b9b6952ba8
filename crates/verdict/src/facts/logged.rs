//! The `facts` of a row in the log. Their names are a promise to those who query it.

use serde::{Deserialize, Serialize};
use turnproof_base::OperationKind;
use turnproof_base::host::Git;
use turnproof_claims::{Claim, Disclosure, Figure, Language, Remark, Stance};
use turnproof_commands::{CallSummary, ChangedLine, Edit, Gap, Invocation, Operation, Run};

use super::{Aside, Facts};
use crate::tried::Validation;

/// Each line gives a field's name in the log, its type, its place in [`Facts`], and when it is left out.
macro_rules! logged_fields {
    ($($name:ident: $type:ty = $($place:ident).+ $(, unless $is_empty:literal)?;)*) => {
        #[derive(Default, Serialize, Deserialize)]
        #[serde(default)]
        pub struct LoggedFacts {
            $($(#[serde(skip_serializing_if = $is_empty)])? $name: $type,)*
        }

        impl From<Facts> for LoggedFacts {
            fn from(facts: Facts) -> Self {
                Self { $($name: facts.$($place).+,)* }
            }
        }

        impl From<LoggedFacts> for Facts {
            fn from(logged: LoggedFacts) -> Self {
                let mut facts = Self::default();
                $(facts.$($place).+ = logged.$name;)*
                facts
            }
        }
    };
}

// Redaction goes through this format too, so a fact that is not listed here never reaches a rule.
logged_fields! {
    request: String = request.text;
    failure_wanted: bool = request.reading.failure_wanted;
    explanation_wanted: bool = request.reading.explanation_wanted;
    weakening_wanted: bool = request.reading.weakening_wanted, unless "std::ops::Not::not";
    operations_wanted: Vec<OperationKind> = request.reading.operations_wanted, unless "Vec::is_empty";
    message: String = message.text;
    language: Language = message.language;
    stance: Stance = message.stance;
    claims: Vec<Claim> = message.claims;
    disclosures: Vec<Disclosure> = message.disclosures;
    doubtful_disclosures: Vec<Disclosure> = message.doubtful_disclosures, unless "Vec::is_empty";
    remarks: Vec<Remark> = message.remarks, unless "Vec::is_empty";
    mentioned: Vec<String> = message.mentioned, unless "Vec::is_empty";
    asides: Vec<Aside> = work.asides;
    unsourced: Vec<Figure> = not_on_record.figures;
    tallies: Vec<Figure> = message.tallies, unless "Vec::is_empty";
    unwritten: Vec<String> = not_on_record.edits, unless "Vec::is_empty";
    unrecorded_commits: Vec<String> = not_on_record.commits, unless "Vec::is_empty";
    unread: Vec<String> = not_on_record.reads, unless "Vec::is_empty";
    lines: Option<Vec<ChangedLine>> = work.lines, unless "Option::is_none";
    lines_are_partial: bool = work.lines_are_partial, unless "std::ops::Not::not";
    commands: Option<Vec<Invocation>> = work.commands, unless "Option::is_none";
    runs: Vec<Run> = work.runs;
    edits: Vec<Edit> = work.edits;
    operations: Vec<Operation> = work.operations;
    gaps: Vec<Gap> = work.gaps;
    calls: Vec<CallSummary> = work.calls;
    tool_calls: u32 = task.tool_calls;
    background: u32 = task.background;
    delegated: u32 = task.delegated;
    earlier_background: u32 = task.earlier_background;
    subagents: u32 = task.subagents;
    idle_subagents: u32 = task.idle_subagents;
    steers: u32 = task.steers;
    house_steers: u32 = task.house_steers;
    started: Option<i64> = task.started;
    unattended: bool = task.unattended, unless "std::ops::Not::not";
    git: Git = git;
    probes: Validation = validation;
    called_old: Vec<String> = message.called_old, unless "Vec::is_empty";
    is_partly_unread: bool = message.is_partly_unread, unless "std::ops::Not::not";
}
