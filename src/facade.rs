//! What a host may use of the layers, by topic. A name that is not here is the layers' own, and can
//! change without a look at any host.

pub use turnproof_base::{MARKER, VERSION};

/// The I/O that the engine asks for, and the answers to it.
pub mod host {
    pub use turnproof_base::host::{
        Answer, Answers, Command, Completion, Credential, End, FileInfo, FileKind, Git, GitCommand,
        GitQuery, Need, Request, Response, Unreachable, Unreadable,
    };
}

/// Works out git's facts from commands that the host runs.
pub mod git {
    pub use turnproof_base::git::{
        Fetch, Move, Repository, Result, differing, facts, root_of, snapshot,
    };
}

/// Settings files, and the policy that they make.
pub mod policy {
    pub use turnproof_verdict::policy::{
        Endpoint, MAX_CHECKS, Mode, Mute, Policy, Problem, Refusals, Setting, SettingOrigin,
        SettingsFile, SettingsRole, Switches, Trust, in_main_tree, schema, trust_keys, unknown,
    };
}

/// Recognising a transcript, and looking into its record.
pub mod transcript {
    pub use turnproof_transcript::{
        Actor, CURSOR, Call, Dialect, Event, Exit, Harness, Item, MAX_LINE_BYTES,
        MAX_TRANSCRIPT_BYTES, ReadError, Recognised, Record, Return, SubagentLog, Tool, Turns,
        What, hooked_call, recognise, subagent_log,
    };
}

/// A stop's facts and decision, for showing them.
pub mod verdict {
    pub use turnproof_claims::{Admits, Disclosure};
    pub use turnproof_verdict::steer::rules_named;
    pub use turnproof_verdict::{
        Action, ClaimVerdict, Decision, Facts, Finding, Held, JudgedClaim, RequirementKind,
        RequirementResult, Restraint, RuleAction, Status, TriedRequirement,
    };
}

/// The ledger and its entries.
pub mod ledger {
    pub use turnproof_base::{CheckKind, Counts, Ecosystem, OperationKind};
    pub use turnproof_commands::ledger::{Check, Entry, Ledger, Standing};
    pub use turnproof_commands::{
        Attempt, Basis, Cause, Edit, EntryId, Gap, Operation, Place, Run, RunResult,
    };
}

/// Reading a command line, for finding a project's checks.
pub mod shell {
    pub use turnproof_commands::digest::{Observed, of as digest_of};
    pub use turnproof_commands::shell::{CheckStep, Role, Script, Step, Write};
    pub use turnproof_commands::tasks::RunnerTask;
}

/// The log's rows, and reports on them.
pub mod log {
    pub use turnproof_log::{
        Assessment, Body, Exported, Failure, FailureSource, Graded, Guess, Interest, JudgeGrade,
        JudgeResult, Label, Line, Location, Log, LoggedStop, MAX_REPLY, MachineKind, MachineRow,
        Order, Origin, PolicyState, ProjectFilter, Projects, Quote, Row, SCHEMA, SkipReason,
        Skipped, StatusLabel, Truth, Usage, millis, report, stats, timestamp, yes_is_bad,
    };
}

/// Asking Jev and the judges after a verdict, and measuring them.
pub mod opinions {
    pub use turnproof_opinions::jev::{JevSettings, Service};
    pub use turnproof_opinions::judge::status;
    pub use turnproof_opinions::{
        Advance, DeferredMessage, FollowUp, backoff, eval, fix, has_http_scheme, header,
        retry_after,
    };
}

/// Taking secrets out of what is stored, shown or sent.
pub mod redact {
    pub use turnproof_base::redact::{Limit, Pattern, Redacted, Redactor};
}

/// Paths as a transcript has them, which may be another system's.
pub mod paths {
    pub use turnproof_base::paths::{
        RecordedPath, below, file_name, is_anchored, normalize, worktree,
    };
}

/// Cutting text, and making it safe to show.
pub mod text {
    pub use turnproof_base::id::digest;
    pub use turnproof_base::text::{
        around_cut, clip, count, decode, head, one_line, printable, tail,
    };
}
