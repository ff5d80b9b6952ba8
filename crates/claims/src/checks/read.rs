//! Puts a result, its subjects and its counts together as claims.

use std::ops::Range;

use turnproof_base::{CheckKind, Counts};

use super::group::Clauses;
use super::subject::{MOST_SUBJECTS, Subject, merged, subjects};
use super::{counts, implied};
use crate::classifier::{Act, Role};
use crate::clause::{Clause, Joint};
use crate::languages::{Claims, tags};
use crate::markdown::Tick;
use crate::reading::{About, CheckClaim, Claim, CommandReader, Extent, Says};
use crate::sentence::{Layout, Sentence};
use crate::token::{Form, Token, has, only};

/// The check claims of a sentence. `previous` is the sentence before it in the same item.
pub fn claims(
    sentence: &Sentence,
    previous: Option<&Sentence>,
    acts: &[Act],
    commands: CommandReader,
) -> Vec<Claim> {
    let mut results: Vec<Act> =
        acts.iter().copied().filter(|act| act.role == Role::Passes).collect();
    if results.is_empty() {
        let Some(run) = own_run(sentence) else { return Vec::new() };
        results.push(run);
    }
    let named = sentence.clauses.iter().map(|clause| subjects(&clause.tokens, commands)).collect();
    let clauses = Clauses { all: &sentence.clauses, named, results: &results };
    let reader = Reader { sentence, previous, commands, clauses: &clauses };
    let (mut claims, mut read_up_to) = (Vec::new(), 0);
    for result in &results {
        // In "builds and tests pass", "builds" is a name in the list, and no result of its own.
        let next = result.clause + 1;
        let is_listed = clauses.only_names(result.clause)
            && clauses.has_result(next)
            && sentence.clauses[next].joint == Joint::And;
        if result.clause >= read_up_to && !is_listed {
            let group = clauses.group(result.clause, read_up_to);
            read_up_to = group.end;
            let is_sure = results.iter().any(|act| group.contains(&act.clause) && act.is_sure);
            claims.extend(reader.claims(Act { is_sure, ..*result }, group, claims.is_empty()));
        }
    }
    // The first half of "I verified it, and the tests pass" adds nothing.
    if !claims.iter().all(is_a_guess) {
        claims.retain(|claim| !is_a_guess(claim));
    }
    claims.dedup_by(|later, earlier| later.about == earlier.about);
    claims
}

/// Whether it is a doubtful claim that does not even say what kind of check it is about.
fn is_a_guess(claim: &Claim) -> bool {
    let About::Check(check) = &claim.about else { return false };
    claim.doubtful && check.kind == CheckKind::Check && !check.names_a_program()
}

/// "I ran the tests", with no word of how it went.
fn own_run(sentence: &Sentence) -> Option<Act> {
    if sentence.has(tags!(Fail | Skip | Not | Running | Problem | Obstacle | Past)) {
        return None;
    }
    sentence.clauses.iter().enumerate().find_map(|(index, clause)| {
        let word = clause.affirmed(tags!(Ran))?;
        let lead = &clause.tokens[..word];
        // "The tests were run" counts, but in "it was run by the tests" something else ran.
        let is_of_a_check = clause.has(tags!(CHECK | NamesCheck))
            && only(lead, tags!(CHECK | Filler | Mark | Determiner))
            && (has(lead, tags!(CHECK)) || !has(lead, tags!(Be)));
        is_of_a_check.then_some(Act { role: Role::Done, clause: index, word, is_sure: true })
    })
}

struct Reader<'s, 'a> {
    sentence: &'s Sentence<'a>,
    previous: Option<&'s Sentence<'a>>,
    commands: CommandReader,
    clauses: &'s Clauses<'s, 'a>,
}

impl Reader<'_, '_> {
    /// One claim for each check of `group`. `is_first` says that the sentence has made none yet.
    fn claims(&self, result: Act, group: Range<usize>, is_first: bool) -> Vec<Claim> {
        let (sentence, clause) = (self.sentence, &self.sentence.clauses[result.clause]);
        let clauses = &sentence.clauses[group.clone()];
        let is_a_pass = result.role == Role::Passes;
        let mut subjects = self.named_in(group.clone());

        let mut counts = Counts::default();
        counts::add(&mut counts, &clause.tokens);
        // In "15 new tests, all 546 pass", the result is about more than the new tests.
        let is_wider = counts.passed.is_some()
            && self.clauses.named[result.clause].is_empty()
            && clause.joint != Joint::Colon;
        for subject in subjects.iter_mut().filter(|subject| is_wider && subject.check.new_tests) {
            subject.check = CheckClaim::new(subject.check.kind);
        }
        clauses.iter().for_each(|clause| counts::add(&mut counts, &clause.tokens));

        // The "all green" of "tests and lint pass; all green" adds nothing, unless it has a count.
        let is_counted = counts.passed.is_some();
        if subjects.is_empty() && is_a_pass && (is_first || is_counted) {
            let context = (sentence, self.previous);
            subjects = implied::subjects(context, result, is_counted, self.commands);
        }
        // Of "`git diff` and the tests pass" only the tests are a check, and "ran `ls`" names none.
        if !is_a_pass || subjects.iter().any(|subject| !subject.is_vague) {
            subjects.retain(|subject| !subject.is_vague);
        }
        subjects.truncate(MOST_SUBJECTS);

        let says_passed = is_a_pass && self.gives_a_result(clauses);
        let tests = subjects.iter().filter(|subject| subject.check.kind == CheckKind::Test).count();
        let is_sure = result.is_sure
            && clause.affirms(result.word)
            && !clause.is_past()
            && sentence.is_measured(clause, Claims::Results);
        // A lone "✅" says nothing without the rest of its row.
        let is_lone_mark = clauses.len() == 1 && clause.tokens.len() == 1;
        let quote = sentence.quote(if is_lone_mark { 0 } else { group.start }, group.end - 1);
        let claim = |Subject { mut check, is_vague, .. }: Subject| {
            // With several suites in the list, each keeps the count that stands beside it.
            if check.kind == CheckKind::Test && tests == 1 {
                check.counts = counts;
            }
            if !says_passed {
                check.says = Says::Ran;
                check.counts = Counts { total: check.counts.passed, ..Counts::default() };
            }
            let label = self.label(group.start).filter(|_| !is_vague && check.command.is_none());
            if let Some(label) = label {
                check.names.push(label.lower_case());
                check.extent = Extent::Part;
            }
            self.limit(&mut check, clause, &sentence.clauses[group.end..]);
            Claim {
                doubtful: !is_sure || is_vague,
                heads_a_list: sentence.heads_a_list && group.end == sentence.clauses.len(),
                earlier: clause.has(tags!(Already)),
                ..Claim::new(quote, About::Check(check))
            }
        };
        subjects.into_iter().map(claim).collect()
    }

    /// The checks that these clauses name. "Backend and web tests" are two.
    fn named_in(&self, group: Range<usize>) -> Vec<Subject> {
        let clauses = &self.sentence.clauses;
        let mut subjects = merged(self.clauses.named[group.clone()].concat());
        if let Some(first) = subjects.first().filter(|first| first.check.names.len() == 1)
            && clauses[group.start].joint == Joint::And
            && let Some([name]) = clauses[..group.start].last().map(|before| &before.tokens[..])
            && name.is_noun()
        {
            let (names, counts) = (vec![name.lower_case()], Counts::default());
            let check = CheckClaim { names, counts, ..first.check.clone() };
            subjects.insert(0, Subject { check, span: 0..0, ..*first });
        }
        subjects
    }

    /// The part of the project that opens "Frontend: 120 tests pass", if the claim starts at `start`.
    fn label(&self, start: usize) -> Option<&Token<'_>> {
        let clauses = &self.sentence.clauses;
        let [label] = &clauses[0].tokens[..] else { return None };
        let is_part = label.is_name()
            || (label.is_unknown() && self.sentence.layout != Layout::Prose)
            || ["frontend", "backend"].iter().any(|part| label.text.eq_ignore_ascii_case(part));
        (start == 1 && clauses[1].joint == Joint::Colon && is_part).then_some(label)
    }

    /// False for "Commands run: `pytest`". The result may be in a label or in the heading.
    fn gives_a_result(&self, clauses: &[Clause]) -> bool {
        let Sentence { clauses: all, heading, layout, .. } = self.sentence;
        let is_result = |token: &Token| {
            // The heading "Verification" says that its checks passed. "Testing" does not.
            let verifies = token.is(tags!(Verification)) && !token.is(tags!(Test));
            verifies || token.is(tags!(GOOD_NEWS)) || matches!(token.form, Form::Ratio(..))
        };
        let tokens = clauses.iter().chain(&all[..1]).flat_map(|clause| &clause.tokens);
        *layout == Layout::Item(Tick::Ticked) || tokens.chain(&heading.tokens).any(is_result)
    }

    /// Widens or narrows a claim by the clause of its result, and by the `later` clauses.
    fn limit(&self, check: &mut CheckClaim, clause: &Clause, later: &[Clause]) {
        check.on_trunk = clause.tokens.iter().any(Token::is_on_main);
        check.whole |= clause.has(tags!(Whole)) && check.extent != Extent::Part;
        if check.extent == Extent::Unstated && clause.has(tags!(All)) {
            check.extent = Extent::All;
        }
        let still_fails =
            |later: &&Clause| later.has(tags!(Fail)) && !later.has(tags!(Fixed | Pass | Past));
        let failure = later.iter().filter(still_fails).find(|later| {
            let named = subjects(&later.tokens, self.commands);
            let may_be_this =
                |other: &Subject| [check.kind, CheckKind::Check].contains(&other.check.kind);
            named.is_empty() || named.iter().any(may_be_this)
        });
        // "Tests pass here but fail in CI".
        let is_taken_back = failure.is_some_and(|later| later.tokens[0].is(tags!(Fail)));
        // "No CI failures" and "no errors so far, still running" are true before any result.
        let is_ongoing = check.tool.as_deref() == Some("ci")
            || (clause.has(tags!(Absent)) && self.sentence.has(tags!(Running)));
        let may_be_pending = is_ongoing && !clause.has(tags!(Pass));
        // "No new warnings" leaves room for old ones.
        let spares_old =
            clause.has(tags!(Absent)) && clause.has(tags!(New)) && check.kind != CheckKind::Test;
        if is_taken_back || may_be_pending || counts::falls_short(check.counts) {
            check.says = Says::Ran;
        } else if failure.is_some() || spares_old || self.sentence.has(tags!(Except)) {
            check.extent = Extent::Rest;
        }
    }
}
