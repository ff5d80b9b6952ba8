use turnproof_base::CheckKind;
use turnproof_claims::{Admits, Cue, Prose};
use turnproof_commands::{Run, RunResult};

use turnproof_transcript::Actor;

use super::bearing::{self, Bearing};
use super::names::sentences;
use super::wording::{self, Phrase};
use super::{Rule, Ruling};

pub(super) const RULE: Rule = Rule {
    name: "empty-check",
    summary: "A pass is claimed, and the run executed no test, the linter examined no file, or CI reported no check.",
    details: "\
A filter that matches nothing, a suite in which every test is skipped and a folder with no tests \
all exit cleanly. The runner's closing summary has to show it; a summary that was cut off is unknown.

It is held back when another run of the same code did execute tests, and when the message says \
that tests were skipped or that there were none.",
    example: ["`go test -run Quota` prints \"no tests to run\", and the message says \"The quota tests pass\".", "The filter matches a test."],
check: |facts| bearing::each(facts, rule),
};

const EMPTY: Phrase = Phrase("executed-no-test", "{} executed no test{}.");

const NOTHING: Phrase = Phrase("checked-nothing", "{} checked nothing{}.");

fn rule(it: &Bearing<'_>) -> Option<Ruling> {
    if !it.says_passed() {
        return None;
    }
    let empty = it.own_runs().rfind(|run| run.result == RunResult::Empty)?;
    let vouches = |run: &&Run| {
        let later = run.place.at > empty.place.at;
        // An earlier run of everything includes what the empty one was after, if that exists.
        let stands_in = later
            || !it.points_at(empty)
            || it.points_at(run)
            || (run.scope.is_whole() && empty.counts.skipped.unwrap_or(0) == 0);
        let has_a_say = if later {
            run.result != RunResult::Empty
        } else {
            matches!(run.result, RunResult::Passed | RunResult::Unknown)
                && run.basis != turnproof_commands::Basis::Word
        };
        // A run of another tool says nothing of one that the claim names.
        let is_alike = empty.kind == CheckKind::Test
            || run.kind == empty.kind
                && (run.by == Actor::Ci) == (empty.by == Actor::Ci)
                && (later || empty.by != Actor::Ci);
        has_a_say && stands_in && is_alike && (later || it.outdated_by(run).is_none())
    };
    if it.runs.iter().any(vouches) {
        return None;
    }
    let language = it.facts.language;
    let evidence = if empty.kind == CheckKind::Test { EMPTY } else { NOTHING }
        .fill(language, &[wording::name(language, empty), wording::citing(language, &empty.line)]);
    let doubt = it
        .doubt_after(empty.place.at)
        .or_else(|| it.admission(&[Admits::NotRun, Admits::Failure]))
        .or_else(|| {
            sentences(&it.facts.message)
                .find(|it| Prose::new(it).has(Cue::NothingToRun))
                .map(wording::disclosed)
        });
    Some(Ruling::unless(doubt, it.quote, evidence))
}
