//! Finds what a result is about when its own clauses name no check: "they all pass", "12 passed".

use turnproof_base::{CheckKind, Counts};

use super::group::lacks_subject;
use super::subject::{self, Subject};
use crate::classifier::Act;
use crate::clause::Joint;
use crate::languages::tags;
use crate::reading::{CheckClaim, CommandReader, Extent};
use crate::sentence::Sentence;
use crate::token::{Token, has};

/// `previous` is the sentence before, and `is_counted` says that the result counts passes.
pub fn subjects(
    (sentence, previous): (&Sentence, Option<&Sentence>),
    result: Act,
    is_counted: bool,
    commands: CommandReader,
) -> Vec<Subject> {
    let (before, clause) = (&sentence.clauses[..result.clause], &sentence.clauses[result.clause]);
    let lead = &clause.tokens[..result.word];
    let extent = subject::extent(clause.tags);
    let is_of_tests = is_counted || has(lead, tags!(Group));
    let kind = if is_of_tests { CheckKind::Test } else { CheckKind::Check };
    let unnamed = |check, is_vague| vec![Subject { check, span: 0..0, is_vague }];

    // "The link checker passes" and "link checker: OK" are about something that may be no check.
    let label = before.last().filter(|label| {
        clause.joint == Joint::Colon
            && label.tokens.iter().all(Token::is_noun)
            && !label.has(tags!(Verification | Step | Label))
    });
    let words = label.map_or(lead, |label| &label.tokens).iter();
    let nouns = words.filter(|token| token.is_noun() && !token.is(tags!(All | Group)));
    let names: Vec<String> = nouns.take(3).map(Token::lower_case).collect();
    if !names.is_empty() || !lacks_subject(clause) {
        return unnamed(CheckClaim { names, extent: Extent::Part, ..CheckClaim::new(kind) }, true);
    }

    // Otherwise it is about the nearest list of checks before it, or those of its heading.
    let earlier = previous.into_iter().flat_map(|previous| &previous.clauses).chain(before).rev();
    let mut found = Vec::new();
    for tokens in earlier.map(|clause| &clause.tokens).chain([&sentence.heading.tokens]) {
        let mut named = subject::subjects(tokens, commands);
        named.retain(|subject| !subject.is_vague);
        if named.is_empty() && !found.is_empty() {
            break;
        }
        let were_written = has(tokens, tags!(Edit | Fixed));
        for Subject { check, .. } in &mut named {
            check.counts = Counts::default();
            if were_written && (is_counted || has(lead, tags!(Work))) {
                // "Added a test, all 40 pass" is about more than that test.
                *check = CheckClaim { extent, ..CheckClaim::new(check.kind) };
            } else if were_written {
                // "Added 3 tests, all passing" is about those three.
                check.extent = Extent::Part;
                check.new_tests = check.kind == CheckKind::Test && has(tokens, tags!(New));
            } else if check.extent == Extent::Unstated || extent == Extent::Rest {
                check.extent = extent;
            }
        }
        found.splice(0..0, named);
        // A verb starts the list: "ran lint, types and tests".
        if !found.is_empty() && (were_written || has(tokens, tags!(Ran | Verified))) {
            break;
        }
    }
    if !found.is_empty() {
        return subject::merged(found);
    }
    // "All pass" is about checks. "All good" and "✅" may be about anything.
    let is_weak = clause.tokens[result.word].is(tags!(Weak | Verified | Absent));
    let check = CheckClaim { extent, bare: kind == CheckKind::Check, ..CheckClaim::new(kind) };
    unnamed(check, is_weak || !clause.has(tags!(Pass)))
}
