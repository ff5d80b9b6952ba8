//! Whether the same call keeps failing in the same way, with no edit between.
//!
//! Whatever might have changed the result, or might be waited for, ends the count.

use turnproof_base::redact::Redactor;
use turnproof_base::{id, sort, text};
use turnproof_claims::{Cue, Language, Phrase, Prose};
use turnproof_commands::excerpt;
use turnproof_commands::output::{self, Reported};
use turnproof_commands::shell::{Role, Script, Step};
use turnproof_transcript::{Actor, Exit, Record, Tool, ToolUse, What};
use turnproof_verdict::words::{citing, code};

use super::vocabulary::*;

/// How many items are looked back over, and how many calls of the latest step are tried.
const LOOK_BACK: usize = 120;
const MAX_TRIED: usize = 8;

const EVIDENCE: Phrase =
    Phrase("failed-times-in-the", "{} failed {} times in the same way, with no edit between{}.");

/// A call that has failed again and again.
pub(super) struct Spin<'a> {
    latest: &'a ToolUse,
    times: usize,
    /// Names the call and its failure.
    pub signature: String,
}

/// A call of the latest step that has now failed `times` times in the same way.
pub(super) fn spin<'a>(
    record: &'a Record,
    times: usize,
    test_commands: &[String],
) -> Option<Spin<'a>> {
    let reader = CallReader { test_commands };
    let last_step =
        record.calls().rev().take_while(|call| call.step == record.task.steps).take(MAX_TRIED);
    // Nearly every step ends here, before anything has been parsed.
    let repeated =
        |latest: &&ToolUse| record.calls().filter(|call| same_call(call, latest)).count() >= times;
    let mut spins = last_step.filter(repeated).filter_map(|latest| reader.streak(record, latest));
    let spin = spins.find(|spin| spin.times >= times)?;
    let wanted = Prose::new(&record.task.request).has(Cue::RerunsWanted);
    (!wanted && !record.calls().any(|call| reader.is_left_running(call))).then_some(spin)
}

impl Spin<'_> {
    pub fn evidence(&self, language: Language, redactor: &Redactor) -> String {
        let ToolUse { call, .. } = self.latest;
        let input = redactor.redact(&excerpt::input(self.latest));
        let name = match call.tool {
            Tool::Shell { .. } => input,
            _ => format!("{} {input}", call.name),
        };
        let line = telling_line(&redactor.redact(&excerpt::output(self.latest)));
        EVIDENCE.fill(language, &[code(&name), self.times.to_string(), citing(language, &line)])
    }
}

/// Reads calls with the policy's `test_commands`, so that a project's own script counts as a check.
struct CallReader<'a> {
    test_commands: &'a [String],
}

impl CallReader<'_> {
    fn streak<'a>(&self, record: &'a Record, latest: &'a ToolUse) -> Option<Spin<'a>> {
        let failure = self.failure(latest)?;
        let (mut times, mut counted_step) = (0, None);
        for item in record.this_task().rev().take(LOOK_BACK) {
            let used = match &item.what {
                What::Say { .. } => continue,
                What::Call(used) if used.call.by == Actor::Agent => used,
                _ => break,
            };
            if !same_call(used, latest) {
                if self.changes_nothing(used) {
                    continue;
                }
                break;
            }
            match &used.result {
                None if used.step == latest.step => {}
                Some(result)
                    if result.exit == latest.exit() && steady(&result.output) == failure =>
                {
                    // Calls of one step were made before the agent had seen any of them fail.
                    times += usize::from(counted_step.replace(used.step) != Some(used.step));
                }
                _ => break,
            }
        }
        let signature = id::digest(&[&latest.call.name, latest.input(), &failure.join("\n")]);
        Some(Spin { latest, times, signature })
    }

    /// The call's [`steady`] output, if it failed. `None` also for a call that waits or polls, such
    /// as `sleep 5 && pytest` or `curl localhost`, where repeating is the point.
    fn failure(&self, used: &ToolUse) -> Option<Vec<String>> {
        let (output, script) = (used.output(), self.script(used));
        let steps = script.as_ref().map_or(&[][..], |script| &script.steps);
        let is_check = steps.iter().any(|step| matches!(step.role, Role::Check(_)));
        let failed = match used.exit() {
            Exit::Failed(_) => true,
            // A pipe hides the exit code, but not the runner's own verdict.
            Exit::Ok => is_check && failed_line(output).is_some(),
            _ => false,
        };
        let lower = output.to_lowercase();
        let is_transient = || has_phrase(&lower, TRANSIENT);
        let waits = match &used.call.tool {
            Tool::Shell { command, .. } if is_check => {
                has_word(command, PAUSES) || failed_line(output).is_none() && is_transient()
            }
            Tool::Shell { command, .. } => {
                has_word(command, PAUSES)
                    || has_word(command, POLLS)
                    || steps.iter().all(only_looks)
                    || is_transient()
            }
            Tool::Other { input } => {
                let call = format!("{} {input}", used.call.name);
                has_word(&call, PAUSES) || has_word(&call, POLLS) || is_transient()
            }
            // A text that was too large to keep cannot be compared.
            Tool::Edit { changes } => changes.iter().any(|change| change.new.is_none()),
            _ => true,
        };
        let asks_outside = steps.iter().any(|step| matches!(step.role, Role::Ci | Role::Lookup));
        (failed && !waits && !asks_outside && !output.trim().is_empty()).then(|| steady(output))
    }

    /// Whether it is sure that a call neither changed anything nor waited.
    fn changes_nothing(&self, used: &ToolUse) -> bool {
        match &used.call.tool {
            Tool::Read { .. } | Tool::Search { .. } => true,
            Tool::Edit { .. } => matches!(used.exit(), Exit::Failed(_) | Exit::NotRun),
            Tool::Bookkeeping => {
                let name = used.call.name.to_lowercase();
                PLANNING.iter().any(|word| name.contains(word))
            }
            Tool::Shell { command, .. } => {
                // A build that works may make what the failing call needs.
                let fails_too = |step: &Step| {
                    matches!(step.role, Role::Check(_))
                        && step.writes.is_empty()
                        && matches!(used.exit(), Exit::Failed(_))
                };
                let harmless = |script: Script| {
                    script.steps.iter().all(|step| only_looks(step) || fails_too(step))
                };
                !has_word(command, PAUSES) && self.script(used).is_some_and(harmless)
            }
            Tool::Agent { .. } | Tool::Ask | Tool::Other { .. } => false,
        }
    }

    /// Work in the background can change a result at any time, so a retry may be a wait for it.
    fn is_left_running(&self, used: &ToolUse) -> bool {
        let detaches = |script: Script| script.steps.iter().any(|step| step.background);
        used.exit() == Exit::Running
            || used.input().contains('&') && self.script(used).is_some_and(detaches)
    }

    fn script(&self, used: &ToolUse) -> Option<Script> {
        let Tool::Shell { command, dialect } = &used.call.tool else { return None };
        Some(Script::parse(command, *dialect, self.test_commands))
    }
}

fn same_call(ToolUse { call: a, .. }: &ToolUse, ToolUse { call: b, .. }: &ToolUse) -> bool {
    a.name == b.name && a.cwd == b.cwd && a.tool == b.tool
}

fn only_looks(step: &Step) -> bool {
    let is_among =
        |n: usize, table: &[&str]| step.words.get(n).is_some_and(|word| table.contains(&&**word));
    let looks = matches!(step.role, Role::Show(_) | Role::Echo)
        || is_among(0, LOOKS)
        || is_among(0, &["git"]) && is_among(1, GIT_LOOKS);
    looks && step.writes.is_empty() && !step.background
}

fn has_word(text: &str, table: &[&str]) -> bool {
    let mut words = text.split(|c: char| !c.is_alphanumeric());
    words.any(|word| table.iter().any(|known| known.eq_ignore_ascii_case(word)))
}

/// Whether `text` holds one of the table's phrases, other than as part of a longer word.
fn has_phrase(text: &str, table: &[&str]) -> bool {
    let is_letter = |c: char| c.is_ascii_alphabetic();
    let joins =
        |before: &str, after: &str| before.ends_with(is_letter) && after.starts_with(is_letter);
    let stands_alone = |(at, found): (usize, &str)| {
        !joins(&text[..at], found) && !joins(found, &text[at + found.len()..])
    };
    table.iter().any(|phrase| text.match_indices(phrase).any(stands_alone))
}

/// The line by which a runner says that it failed.
fn failed_line(output: &str) -> Option<String> {
    let reports = output::read(output).into_iter();
    reports.rev().find(|report| report.result == Reported::Failed).map(|report| report.line)
}

fn telling_line(output: &str) -> String {
    let lines = || output.lines().filter(|line| !line.trim().is_empty());
    let error = || lines().find(|line| has_word(line, &["error", "fatal"]));
    failed_line(output).unwrap_or_else(|| error().or(lines().next_back()).unwrap_or("").to_owned())
}

/// An output's lines without what differs between two runs that went alike: times, addresses and
/// the order of parallel work. Counts and every other number stay.
fn steady(output: &str) -> Vec<String> {
    let mut lines: Vec<String> = text::printable(output).lines().map(steady_line).collect();
    lines.retain(|line| !line.is_empty());
    sort::ascending(&mut lines);
    lines
}

fn steady_line(line: &str) -> String {
    let line = line.trim_matches(|c: char| c == '=' || c.is_whitespace()).to_lowercase();
    let is_noisy = has_phrase(&line, NOISY_LINES);
    let (mut kept, mut rest) = (String::new(), line.as_str());
    while let Some(start) = rest.find(|c: char| c.is_ascii_digit()) {
        kept += &rest[..start];
        rest = &rest[start..];
        let is_address = rest.starts_with("0x");
        let in_number = |c: char| match is_address {
            true => c == 'x' || c.is_ascii_hexdigit(),
            false => c.is_ascii_digit() || c == '.' || c == ':',
        };
        let (number, after) = rest.split_at(rest.find(|c| !in_number(c)).unwrap_or(rest.len()));
        let unit = text::head(after.trim_start(), 9).split(|c: char| !c.is_alphabetic()).next();
        let is_clock = matches!(number.as_bytes(), [_, _, b':', _, _, b':', _, _, ..]);
        let is_time = is_clock || unit.is_some_and(|unit| TIME_UNITS.contains(&unit));
        kept += if is_noisy || is_time || is_address && number.len() > 9 { "#" } else { number };
        rest = after;
    }
    kept + rest
}
