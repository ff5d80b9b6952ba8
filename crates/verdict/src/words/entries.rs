//! How a sentence quotes the record.

use turnproof_base::text::inert;
use turnproof_base::{CheckKind, Counts};
use turnproof_claims::{Language, Phrase};
use turnproof_commands::EntryId;
use turnproof_commands::ledger::{Entries, Entry};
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

/// Gives the words for an entry of the ledger.
#[derive(Clone, Copy)]
pub(super) struct Wording<'a> {
    pub entries: Entries<'a>,
    pub language: Language,
}

impl Wording<'_> {
    /// What to call it: its command, its tool or its file.
    pub fn name(self, id: EntryId) -> String {
        match self.entries.get(id) {
            Some(Entry::Run(run)) if run.command.is_empty() => match run.by {
                Actor::Subagent => Phrase("the-subagents-run", "the subagent's run"),
                _ => Phrase("the-users-run", "the user's run"),
            }
            .fill(self.language, &[]),
            Some(Entry::Run(run)) => code(&run.command),
            Some(Entry::Edit(edit)) => code(&edit.path),
            Some(Entry::Operation(operation)) => code(&operation.command),
            Some(Entry::Gap(gap)) => code(&gap.what),
            // A tool's arguments are JSON, and say less than its name.
            Some(Entry::Call(call)) if call.input.starts_with('{') => code(&call.tool),
            Some(Entry::Call(call)) => code(&call.input),
            None => String::new(),
        }
    }

    /// The line of its output that tells most, as the end of a sentence.
    pub fn line(self, id: EntryId) -> String {
        let line = match self.entries.get(id) {
            Some(Entry::Run(run)) => &run.line,
            Some(Entry::Operation(operation)) => &operation.line,
            Some(Entry::Call(call)) => {
                let mut lines = call.tail.lines().filter(|line| !line.trim().is_empty());
                let with_a_number = lines.clone().find(|line| line.contains(char::is_numeric));
                with_a_number.or(lines.next()).unwrap_or_default()
            }
            _ => "",
        };
        citing(self.language, line)
    }

    pub fn kind(self, kind: CheckKind) -> String {
        let phrase = match kind {
            CheckKind::Test => Phrase("test-run", "test run"),
            CheckKind::Build => Phrase("build", "build"),
            CheckKind::Lint => Phrase("lint-run", "lint run"),
            CheckKind::Typecheck => Phrase("type-check", "type check"),
            CheckKind::Check => Phrase("check", "check"),
        };
        phrase.fill(self.language, &[])
    }

    /// "16 passed, 1 skipped" for tests, and its own summary for a linter.
    pub fn tally(self, id: EntryId) -> String {
        let Some(Entry::Run(run)) = self.entries.get(id) else { return String::new() };
        let Counts { passed: Some(passed), failed, skipped, .. } = run.counts else {
            return code(&run.line);
        };
        let others = [(failed, "failed"), (skipped, "skipped")].map(|(count, word)| match count {
            Some(count @ 1..) => format!(", {count} {word}"),
            _ => String::new(),
        });
        code(&format!("{passed} passed{}", others.concat()))
    }
}
