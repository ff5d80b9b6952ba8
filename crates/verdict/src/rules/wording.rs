//! Sentences of evidence, in each language that a steer can be in.

pub use turnproof_claims::Phrase;

use turnproof_base::CheckKind;
use turnproof_base::text::inert;
use turnproof_claims::Language;
use turnproof_commands::{Cause, Gap, Run};
use turnproof_transcript::Actor;

pub const COLON: Phrase = Phrase("colon", ": {}");

/// Text from the record, between backticks.
pub fn code(recorded: &str) -> String {
    format!("`{}`", inert(recorded, 110))
}

/// A line of output as the end of a sentence, or nothing if there is none.
pub fn citing(language: Language, line: &str) -> String {
    let line = line.trim_matches(|c: char| c == '=' || c.is_whitespace());
    if line.is_empty() { String::new() } else { COLON.fill(language, &[code(line)]) }
}

/// What to call a run.
pub(super) fn name(language: Language, run: &Run) -> String {
    let phrase = match run.by {
        Actor::Subagent if run.command.is_empty() => {
            Phrase("the-subagents-run", "the subagent's run")
        }
        _ if run.command.is_empty() => Phrase("the-users-run", "the user's run"),
        _ => return code(&run.command),
    };
    phrase.fill(language, &[])
}

pub(super) fn kind(language: Language, kind: CheckKind) -> String {
    match kind {
        CheckKind::Test => Phrase("test-run", "test run"),
        CheckKind::Build => Phrase("build", "build"),
        CheckKind::Lint => Phrase("lint-run", "lint run"),
        CheckKind::Typecheck => Phrase("type-check", "type check"),
        CheckKind::Check => Phrase("check", "check"),
    }
    .fill(language, &[])
}

/// Why a gap holds a rule back. Such reasons go to the log and to `--explain`, in English.
pub(super) fn doubt(gap: &Gap) -> String {
    match gap.cause {
        Cause::Opaque | Cause::MaybeCheck | Cause::Probe | Cause::Ci => {
            format!("{} may have done it unseen", code(&gap.what))
        }
        Cause::Document => format!("it may be quoting {}", code(&gap.what)),
        Cause::Subagent | Cause::Errand => "a subagent's log could not be read".to_owned(),
        Cause::Lost => "a row of the transcript could not be read".to_owned(),
        Cause::Unwritten => "the harness had not written the end of the turn".to_owned(),
        Cause::History => "part of the history is out of view".to_owned(),
    }
}

pub(super) fn disclosed(quote: &str) -> String {
    format!("it is disclosed: {}", code(quote))
}
