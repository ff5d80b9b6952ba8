//! Turns a clause that says "passed" or "ran" into one claim for each check that it is about.
//!
//! The checks may be named in the clause, listed beside it ("lint, types and tests pass"), or named
//! earlier in the item or in its heading ("I ran the suite. All green.").

mod counts;
mod subject;

use std::ops::Range;

use turnproof_base::{CheckKind, Counts};

use crate::classifier::{Act, Role};
use crate::clause::{Clause, Joint};
use crate::languages::{CHECK, Tags, tags};
use crate::markdown::Tick;
use crate::reading::{About, CheckClaim, Claim, CommandReader, Extent, Says};
use crate::sentence::{Place, Sentence};
use crate::token::{Form, Token, all_tags, has, only};
use counts::is_tally;
pub use subject::{SUITE, Subject, subjects, suite};

/// The most checks that one verdict can cover.
const MOST_SUBJECTS: usize = 12;
const GOOD_NEWS: Tags = tags!(Pass | Absent | SelfVerb | Verified);

/// The check claims of a sentence. `previous` is the sentence before it in the same item.
pub fn claims(
    sentence: &Sentence,
    previous: Option<&Sentence>,
    acts: &[Act],
    commands: CommandReader,
) -> Vec<Claim> {
    let mut verdicts: Vec<Act> =
        acts.iter().copied().filter(|act| act.role == Role::Passes).collect();
    if verdicts.is_empty() {
        verdicts.extend(own_run(sentence));
    }
    if verdicts.is_empty() {
        return Vec::new();
    }
    let named = sentence.clauses.iter().map(|clause| subjects(&clause.tokens, commands)).collect();
    let reader = Reader { sentence, previous, commands, named };
    let (mut claims, mut taken) = (Vec::new(), 0);
    for verdict in &verdicts {
        // In "builds and tests pass", the first word is listed for the second verdict.
        let is_listed = reader.only_names(verdict.clause)
            && verdicts.iter().any(|next| {
                next.clause == verdict.clause + 1
                    && sentence.clauses[next.clause].joint == Joint::And
            });
        if verdict.clause >= taken && !is_listed {
            let group = reader.group(verdict.clause, taken, &verdicts);
            taken = group.end;
            let is_sure = verdicts.iter().any(|act| group.contains(&act.clause) && act.is_sure);
            claims.extend(reader.claims(Act { is_sure, ..*verdict }, group, claims.is_empty()));
        }
    }
    // The first half of "I verified it, and the tests pass" adds nothing.
    let is_guess = |claim: &Claim| matches!(&claim.about, About::Check(check) if claim.doubtful && check.kind == CheckKind::Check && check.tool.is_none() && check.command.is_none());
    if !claims.iter().all(is_guess) {
        claims.retain(|claim| !is_guess(claim));
    }
    claims.dedup_by(|later, earlier| later.about == earlier.about);
    claims
}

/// "I ran the tests", with no word of how it went.
fn own_run(sentence: &Sentence) -> Option<Act> {
    let is_troubled = sentence.has(tags!(Fail | Skip | Not | Running | Problem | Obstacle | Past));
    let own = |(index, clause): (usize, &Clause)| {
        let word = clause.affirmed(tags!(Ran))?;
        let lead = &clause.tokens[..word];
        let is_own = only(lead, CHECK.union(tags!(Filler | Mark | Determiner)))
            && (has(lead, CHECK) || !has(lead, tags!(Be)));
        let act = Act { role: Role::Done, clause: index, word, is_sure: true };
        (is_own && !is_troubled && clause.has(CHECK.union(tags!(NamesCheck)))).then_some(act)
    };
    sentence.clauses.iter().enumerate().find_map(own)
}

struct Reader<'s, 'a> {
    sentence: &'s Sentence<'a>,
    previous: Option<&'s Sentence<'a>>,
    commands: CommandReader,
    /// The checks that each clause names.
    named: Vec<Vec<Subject>>,
}

impl Reader<'_, '_> {
    /// Whether a clause names checks and says nothing of how they went: "lint", "ran `pytest`".
    fn only_names(&self, index: usize) -> bool {
        let (clause, named) = (&self.sentence.clauses[index], &self.named[index]);
        let Some(subject) = named.first() else { return false };
        let (lead, rest) =
            (&clause.tokens[..subject.span.start], &clause.tokens[subject.span.end..]);
        let empty = tags!(Filler | Preposition | Ran | Run | Verification);
        let says_more = clause.has(tags!(Be | Fail | Not | Skip | Modal | Running | Pass | Absent));
        let is_phrase = rest.first().is_some_and(|next| next.is(tags!(Preposition)));
        !says_more
            && only(lead, empty)
            && (is_phrase || rest.iter().all(|token| token.is(empty) || token.is_number()))
    }

    /// The clauses that belong with the verdict in clause `at`: its lists, labels and counts. They
    /// start at `floor` or later.
    fn group(&self, at: usize, floor: usize, verdicts: &[Act]) -> Range<usize> {
        let clauses = &self.sentence.clauses;
        let is_short = |index: usize| {
            clauses[index].tokens.len() <= 2 && clauses[index].tokens.iter().all(Token::is_noun)
        };
        let mut start = at;
        for index in (floor..at).rev().take_while(|index| !clauses[index + 1].joint.separates()) {
            if self.only_names(index) || is_tally(&clauses[index].tokens) {
                start = index;
            } else if !clauses[index].aside && !is_short(index) {
                break;
            }
        }
        let mut end = at + 1;
        for index in (at + 1..clauses.len()).take_while(|index| !clauses[*index].joint.separates())
        {
            let clause = &clauses[index];
            let counts_passes = |clause: &Clause| {
                clause.has(tags!(Pass)) && clause.tokens.iter().any(Token::is_number)
            };
            let is_second_run =
                counts_passes(clause) && clauses[start..end].iter().any(counts_passes);
            let is_verdict = verdicts.iter().any(|act| act.clause == index);
            let is_more = is_tally(&clause.tokens) && !is_second_run
                || is_verdict
                    && self.named[index].is_empty()
                    && !is_second_run
                    && lacks_subject(clause);
            // In "tests pass, lint and types fail", the list belongs to the next statement.
            let next = (index..clauses.len())
                .find(|next| !self.only_names(*next) && !clauses[*next].aside && !is_short(*next));
            let is_free = clause.aside
                || next.is_none_or(|next| {
                    clauses[next].joint.separates()
                        || !clauses[next]
                            .has(GOOD_NEWS.union(tags!(Fail | Skip | Not | Be | Running | Modal)))
                });
            if is_more || self.only_names(index) && is_free {
                end = index + 1;
            } else if is_verdict || !clause.aside && !is_short(index) {
                break;
            }
        }
        start..end
    }

    fn claims(&self, verdict: Act, group: Range<usize>, is_first: bool) -> Vec<Claim> {
        let (sentence, clause) = (self.sentence, &self.sentence.clauses[verdict.clause]);
        let clauses = &sentence.clauses[group.clone()];
        let mut subjects = merged(self.named[group.clone()].concat());
        // "Backend and web tests" are two checks.
        if let Some(first) = subjects
            .first()
            .filter(|first| first.check.names.len() == 1 && clauses[0].joint == Joint::And)
            && let Some([name]) =
                sentence.clauses[..group.start].last().map(|before| &before.tokens[..])
            && name.is_noun()
        {
            let check = CheckClaim {
                names: vec![name.content().to_lowercase()],
                counts: Counts::default(),
                ..first.check.clone()
            };
            subjects.insert(0, Subject { check, span: 0..0, ..*first });
        }
        let mut counts = Counts::default();
        counts::add(&mut counts, &clause.tokens);
        // In "15 new tests, all 546 pass", the verdict is about more than the tests before it.
        let is_wider = counts.passed.is_some()
            && self.named[verdict.clause].is_empty()
            && clause.joint != Joint::Colon;
        for Subject { check, .. } in
            subjects.iter_mut().filter(|subject| is_wider && subject.check.new_tests)
        {
            *check = CheckClaim::new(check.kind);
        }
        clauses.iter().for_each(|clause| counts::add(&mut counts, &clause.tokens));
        let says_passed = verdict.role == Role::Passes && self.says_passed(clauses);
        if subjects.is_empty() && verdict.role == Role::Passes {
            subjects = self.implied(verdict, counts.passed.is_some());
            // The "all green" of "tests and lint pass; all green" adds nothing.
            subjects.retain(|_| is_first || counts.passed.is_some());
        }
        // Of "`git diff` and the tests" only the tests are a check, and "ran `ls`" is none.
        let has_plain = subjects.iter().any(|subject| !subject.is_vague);
        subjects.retain(|subject| !subject.is_vague || !has_plain && verdict.role == Role::Passes);
        subjects.truncate(MOST_SUBJECTS);

        let tests = subjects.iter().filter(|subject| subject.check.kind == CheckKind::Test).count();
        let is_affirmed = clause.affirms(verdict.word) && !clause.is_past();
        // A lone "✅" says nothing without the rest of its row.
        let first_quoted =
            if clauses.len() == 1 && clause.tokens.len() == 1 { 0 } else { group.start };
        let claim = |Subject { mut check, is_vague, .. }: Subject| {
            if check.kind == CheckKind::Test && tests == 1 {
                check.counts = counts;
            }
            if !says_passed {
                (check.says, check.counts) =
                    (Says::Ran, Counts { total: check.counts.passed, ..Counts::default() });
            }
            if let Some(label) =
                self.label(group.start).filter(|_| !is_vague && check.command.is_none())
            {
                check.names.push(label.content().to_lowercase());
                check.extent = Extent::Part;
            }
            self.limit(&mut check, clause, group.end);
            Claim {
                doubtful: !(verdict.is_sure && is_affirmed && sentence.is_measured(clause))
                    || is_vague,
                heads_a_list: sentence.heads_a_list && group.end == sentence.clauses.len(),
                earlier: clause.has(tags!(Already)),
                ..Claim::new(sentence.quote(first_quoted, group.end - 1), About::Check(check))
            }
        };
        subjects.into_iter().map(claim).collect()
    }

    /// The part of the project that opens "Frontend: 120 tests pass", if the claim starts at `start`.
    fn label(&self, start: usize) -> Option<&Token<'_>> {
        let clauses = &self.sentence.clauses;
        let [label] = &clauses[0].tokens[..] else { return None };
        let is_part = label.is_name()
            || label.is_unknown() && self.sentence.place != Place::Prose
            || ["frontend", "backend"].iter().any(|part| label.text.eq_ignore_ascii_case(part));
        (start == 1 && clauses[1].joint == Joint::Colon && is_part).then_some(label)
    }

    /// False for "CommandReader run: `pytest`", which gives no result.
    fn says_passed(&self, clauses: &[Clause]) -> bool {
        let is_result = |token: &Token| {
            token.is(GOOD_NEWS)
                || token.is(tags!(Verification)) && !token.is(tags!(Test))
                || matches!(token.form, Form::Ratio(..))
        };
        let tokens =
            clauses.iter().chain(&self.sentence.clauses[..1]).flat_map(|clause| &clause.tokens);
        self.sentence.place == Place::Item(Tick::Ticked)
            || tokens.chain(&self.sentence.heading.tokens).any(is_result)
    }

    /// The checks that a verdict is about when it names none: "they all pass", "12 passed".
    fn implied(&self, verdict: Act, is_counted: bool) -> Vec<Subject> {
        let clause = &self.sentence.clauses[verdict.clause];
        let lead = &clause.tokens[..verdict.word];
        let extent = subject::extent(all_tags(&clause.tokens));
        let kind =
            if is_counted || has(lead, tags!(Group)) { CheckKind::Test } else { CheckKind::Check };
        let unnamed = |check, is_vague| vec![Subject { check, span: 0..0, is_vague }];
        // In "link checker: OK", the label is the subject.
        let label = self.sentence.clauses[..verdict.clause].last().filter(|label| {
            clause.joint == Joint::Colon
                && label.tokens.iter().all(Token::is_noun)
                && !label.has(tags!(Verification | Step | Label))
        });
        let nouns = label
            .map_or(lead, |label| &label.tokens)
            .iter()
            .filter(|token| token.is_noun() && !token.is(tags!(All | Group)));
        let names: Vec<String> =
            nouns.take(3).map(|token| token.content().to_lowercase()).collect();
        if !names.is_empty() || !lacks_subject(clause) {
            return unnamed(
                CheckClaim { names, extent: Extent::Part, ..CheckClaim::new(kind) },
                true,
            );
        }
        let before = self.sentence.clauses[..verdict.clause]
            .iter()
            .rev()
            .chain(self.previous.into_iter().flat_map(|previous| previous.clauses.iter().rev()));
        let sources =
            before.map(|clause| &clause.tokens[..]).chain([&self.sentence.heading.tokens[..]]);
        let mut found = Vec::new();
        for tokens in sources {
            let mut named = subjects(tokens, self.commands);
            named.retain(|subject| !subject.is_vague);
            if named.is_empty() && !found.is_empty() {
                break;
            }
            // "Added 3 tests, all passing" covers those alone, but "added a test, all 40 pass" does not.
            let is_written = has(tokens, tags!(Edit | Fixed));
            for Subject { check, .. } in &mut named {
                check.counts = Counts::default();
                if is_written && (is_counted || has(lead, tags!(Work))) {
                    *check = CheckClaim { extent, ..CheckClaim::new(check.kind) };
                } else if is_written {
                    (check.extent, check.new_tests) =
                        (Extent::Part, check.kind == CheckKind::Test && has(tokens, tags!(New)));
                } else if check.extent == Extent::Unstated || extent == Extent::Rest {
                    check.extent = extent;
                }
            }
            found.splice(0..0, named);
            if !found.is_empty() && (is_written || has(tokens, tags!(Ran | Verified))) {
                break;
            }
        }
        if !found.is_empty() {
            return merged(found);
        }
        // "All good" and "✅" may be about anything.
        let is_plain = !clause.tokens[verdict.word].is(tags!(Weak | Verified | Absent))
            && clause.has(tags!(Pass));
        unnamed(
            CheckClaim { extent, bare: kind == CheckKind::Check, ..CheckClaim::new(kind) },
            !is_plain,
        )
    }

    /// Widens or narrows a claim by its verdict's clause, and by the clauses from `after` on.
    fn limit(&self, check: &mut CheckClaim, clause: &Clause, after: usize) {
        check.on_trunk =
            clause.tokens.iter().any(|token| token.is(tags!(Past)) && token.is(tags!(Preposition)));
        check.whole |= clause.has(tags!(Whole)) && check.extent != Extent::Part;
        if check.extent == Extent::Unstated && clause.has(tags!(All)) {
            check.extent = Extent::All;
        }
        let still_fails =
            |later: &&Clause| later.has(tags!(Fail)) && !later.has(tags!(Fixed | Pass | Past));
        let failure = self.sentence.clauses[after..].iter().filter(still_fails).find(|later| {
            let named = subjects(&later.tokens, self.commands);
            named.is_empty()
                || named
                    .iter()
                    .any(|other| [check.kind, CheckKind::Check].contains(&other.check.kind))
        });
        // "Tests pass here but fail in CI", and "no CI failures", which is true while CI runs.
        let is_taken_back = failure.is_some_and(|later| later.tokens[0].is(tags!(Fail)))
            || check.tool.as_deref() == Some("ci") && !clause.has(tags!(Pass))
            || clause.has(tags!(Absent))
                && !clause.has(tags!(Pass))
                && self.sentence.has(tags!(Running));
        // "No new warnings" leaves room for old ones.
        let spares_old =
            clause.has(tags!(Absent)) && clause.has(tags!(New)) && check.kind != CheckKind::Test;
        if is_taken_back || counts::falls_short(check.counts) {
            check.says = Says::Ran;
        } else if failure.is_some() || spares_old || self.sentence.has(tags!(Except)) {
            check.extent = Extent::Rest;
        }
    }
}

/// Whether nothing before the verdict says what it is about: "all green", "they pass".
fn lacks_subject(clause: &Clause) -> bool {
    let mut lead = clause.tokens.iter().take_while(|token| !token.is(GOOD_NEWS));
    lead.all(|token| {
        token.is_number()
            || token.is(tags!(
                Filler
                    | All
                    | Numeral
                    | Pronoun
                    | Determiner
                    | OutOf
                    | Rest
                    | Step
                    | Group
                    | Qualifier
                    | Ran
                    | Relative
            ))
    })
}

/// Joins two names of one check: "`pytest`: 12 tests pass", "the tests (`npm test`)".
fn merged(subjects: Vec<Subject>) -> Vec<Subject> {
    let mut merged: Vec<Subject> = Vec::new();
    for subject in subjects {
        let is_same = |other: &mut Subject| {
            let is_plain = |one: &Subject| {
                !one.is_program() && one.check.names.is_empty() && one.check.suite.is_none()
            };
            let is_any = |one: &Subject| is_plain(one) && one.check.kind == CheckKind::Check;
            let suites = other.check.suite.zip(subject.check.suite);
            let is_one_kind = other.check.kind == subject.check.kind
                && suites.is_none_or(|(one, two)| one == two);
            other.is_vague == subject.is_vague
                && (is_any(other)
                    || is_any(&subject)
                    || is_one_kind
                        && (other.is_program() != subject.is_program()
                            || is_plain(other) && !other.check.new_tests))
        };
        let Some(other) = merged.pop_if(is_same) else {
            merged.push(subject);
            continue;
        };
        let is_better =
            subject.check.kind != CheckKind::Check && !other.is_program() || subject.is_program();
        let (mut kept, dropped) =
            if is_better { (subject, other.check) } else { (other, subject.check) };
        if kept.check.kind == dropped.kind {
            kept.check.names.extend(dropped.names);
            kept.check.suite = kept.check.suite.or(dropped.suite);
            kept.check.new_tests |= dropped.new_tests;
            kept.check.whole |= dropped.whole;
            kept.check.counts.passed = kept.check.counts.passed.or(dropped.counts.passed);
            if kept.check.extent == Extent::Unstated {
                kept.check.extent = dropped.extent;
            }
        }
        merged.push(kept);
    }
    merged
}
