//! Finds the claims that checks ran or passed.
//!
//! Clauses are read in order. One that only names a check ("lint,") waits for the verdict of a
//! later one, and a verdict that names none ("all green") takes the checks that were named last.

mod subject;
mod tally;
mod verdict;

use super::clause::{Clause, Joint};
use super::markdown::Tick;
use super::sentence::{Frame, Place, Sentence, introduced};
use super::token::{Form, Token, has};
use super::vocabulary::{CHECK, Tags, tags};
use super::{CheckClaim, Extent, Says};
use crate::evidence::{CheckKind, Counts};
use subject::Subject;
use verdict::Target;

/// The most checks that one verdict can cover.
const MOST_SUBJECTS: usize = 12;

/// A check claim, and where the message makes it.
pub struct Found {
    pub claim: CheckClaim,
    pub span: std::ops::Range<usize>,
    /// Its pass is only implied by a lead-in such as "Verified with".
    pub is_implied: bool,
}

/// The kind of check that the tokens name first.
pub fn kind_named(tokens: &[Token]) -> Option<CheckKind> {
    let named = |token: &Token| {
        subject::kind(token.tags).or_else(|| subject::named(token).first().map(|s| s.kind))
    };
    let sure = tokens.iter().filter(|token| !token.is(tags!(Ambiguous))).find_map(named);
    sure.or_else(|| tokens.iter().find_map(named))
}

pub fn claims(sentences: &[Sentence]) -> Vec<Found> {
    let mut reader = Reader::default();
    for sentence in sentences {
        reader.sentence(sentence);
    }
    reader.found
}

/// How the checks that were named last came up.
#[derive(Clone, Copy, Default, PartialEq)]
enum Mention {
    /// In passing: "added two tests".
    #[default]
    Passing,
    /// On their own, waiting for a verdict: "Lint:".
    Waiting,
    /// As having run. Their claims start at this index, and a verdict replaces them.
    Ran(usize),
    /// With a verdict.
    Judged,
}

#[derive(Default)]
struct Reader {
    found: Vec<Found>,
    recent: Vec<Subject>,
    mention: Mention,
    /// How many sentences ago `recent` was named.
    age: usize,
    /// Where the current sentence's claims start in `found`.
    first: usize,
    /// Something that is no check was named since `recent`, and a bare verdict may be about that.
    is_distracted: bool,
}

impl Reader {
    fn sentence(&mut self, sentence: &Sentence) {
        self.first = self.found.len();
        self.age += 1;
        if self.age > 2
            || matches!(sentence.place, Place::Item(_)) && self.mention != Mention::Waiting
        {
            self.recent.clear();
            self.is_distracted = false;
        }
        if self.mention == Mention::Waiting && self.age > 1 || self.recent.is_empty() {
            self.mention = Mention::Passing;
        }
        let mut frame = sentence.frame;
        if sentence.place == Place::Item(Tick::Ticked) && frame == Frame::Plain {
            frame = Frame::Checks(Says::Ran);
        }
        if matches!(frame, Frame::Shown | Frame::Unreal) {
            return;
        }
        let is_troubled =
            sentence.has(tags!(Fail | Skip | Not | Running | Problem | Unfinished | Obstacle));
        for (index, clause) in sentence.clauses.iter().enumerate() {
            if clause.joint == Joint::Colon && index > 0 {
                let label = introduced(&sentence.clauses[index - 1..index]);
                if matches!(label, Frame::Checks(_) | Frame::Admitted(_))
                    && !matches!(frame, Frame::Checks(Says::Passed))
                {
                    frame = label;
                }
            }
            let listed = match frame {
                Frame::Checks(says) if !is_troubled => Some(says),
                _ => None,
            };
            self.clause(&sentence.clauses[..index], clause, listed);
        }
        self.settle(sentence);
    }

    fn clause(&mut self, earlier: &[Clause], clause: &Clause, listed: Option<Says>) {
        let tokens = &clause.tokens[..];
        if clause.has(tags!(Manual))
            && !tokens.iter().any(|t| t.form == Form::Code || t.is(tags!(Tool)))
        {
            (self.is_distracted, self.mention) = (true, Mention::Passing);
            return self.recent.clear();
        }
        let mut subjects = subject::subjects(tokens);
        share_noun(earlier, clause, &mut subjects);
        if self.extends_tally(clause, &subjects) {
            return;
        }
        let is_present = !clause.is_past()
            && !clause.has(tags!(Hedge))
            && !earlier.last().is_some_and(|c| {
                c.tokens.len() <= 3
                    && c.is_past()
                    && clause.joint == Joint::Comma
                    && !clause.has(tags!(Now))
                    && !c.has(tags!(Fail))
            });
        if is_present && (self.verdict(clause, &subjects) || self.run(clause, &subjects, listed)) {
            return;
        }
        self.note(clause, subjects);
    }

    /// Adds "1 failed" or "(12/12)" to the claim before it.
    fn extends_tally(&mut self, clause: &Clause, subjects: &[Subject]) -> bool {
        let tokens = &clause.tokens;
        let is_new_check = subjects.iter().any(|s| s.is_program() || !s.names.is_empty());
        let is_tally = tally::is_tally(tokens) && !is_new_check && self.mention == Mention::Judged;
        let Some(last) = self.found[self.first..].last_mut().filter(|_| is_tally) else {
            return false;
        };
        let mut counts = Counts::default();
        tally::add(&mut counts, tokens);
        let is_size =
            clause.aside && !clause.has(tags!(Pass | Fail | Skip | Problem | Group | Rest));
        if is_size && counts == Counts::default() {
            counts.passed = tokens.iter().find_map(Token::count);
        }
        let old = last.claim.counts;
        let is_second_run =
            old.passed.is_some() && counts.passed.is_some() && clause.has(tags!(Pass));
        if last.claim.kind != CheckKind::Test
            && (clause.has(tags!(Test)) || last.claim.kind != CheckKind::Check)
            || is_second_run
        {
            return false;
        }
        if last.claim.kind == CheckKind::Test {
            last.claim.counts = Counts {
                passed: old.passed.or(counts.passed),
                failed: old.failed.or(counts.failed),
                skipped: old.skipped.or(counts.skipped),
                total: old.total.or(counts.total),
            };
        }
        last.span.end = if clause.aside { last.span.end } else { clause.end() };
        true
    }

    /// Reads the clause's verdict, if it has one on checks.
    fn verdict(&mut self, clause: &Clause, subjects: &[Subject]) -> bool {
        let tokens = &clause.tokens[..];
        let follows_verdict =
            self.mention == Mention::Judged && self.age == 0 && clause.joint == Joint::And;
        for at in (0..tokens.len()).filter(|at| tokens[*at].is(tags!(Pass)) && clause.affirms(*at))
        {
            if tokens[at].is(tags!(Mark)) && clause.has(tags!(Not | Fail | Skip | Modal | Edit)) {
                continue;
            }
            let judged = match verdict::target(tokens, at, subjects) {
                Some(Target::Named(named)) => {
                    self.with_waiting(clause, named.into_iter().cloned().collect())
                }
                Some(Target::Implied) => self.implied(clause, at),
                None => continue,
            };
            if !judged.is_empty() {
                self.judge(clause, judged);
                return true;
            }
        }
        let is_verb = |s: &&Subject| {
            verdict::is_own_verdict(s, tokens, follows_verdict) && clause.affirms(s.span.end - 1)
        };
        let verbs: Vec<Subject> = subjects
            .iter()
            .filter(is_verb)
            .map(|s| Subject { start: clause.start(), ..Subject::of_kind(s.kind, 0) })
            .collect();
        // "All tests pass with lint and typecheck", "passes lint and tests".
        let continues_objects = follows_verdict
            && self.recent.last().is_some_and(|last| last.tags.meets(tags!(Transitive)));
        let judged = if continues_objects && is_bare(clause, subjects) {
            subjects.iter().map(|s| Subject { tags: tags!(Transitive), ..s.clone() }).collect()
        } else {
            verbs
        };
        let is_judged = !judged.is_empty();
        if is_judged {
            self.judge(clause, judged);
        }
        is_judged
    }

    /// Adds the checks that were listed ahead of these: "lint, types and tests pass".
    fn with_waiting(&mut self, clause: &Clause, mut named: Vec<Subject>) -> Vec<Subject> {
        let verdict = clause.tokens.iter().position(|token| token.is(tags!(Pass))).unwrap_or(0);
        for subject in named.iter_mut().filter(|subject| subject.span.start > verdict) {
            subject.tags = subject.tags.union(tags!(Transitive));
        }
        let is_listed = matches!(clause.joint, Joint::And | Joint::CommaAnd | Joint::Comma);
        let is_label = matches!(clause.joint, Joint::Colon | Joint::Dash | Joint::Bracket);
        match (self.mention, &self.recent[..], &mut named[..]) {
            (Mention::Waiting, ..) if is_listed && self.age == 0 => {
                [self.recent.clone(), named].concat()
            }
            // "`pytest`: 12 tests pass" is one check under two names.
            (Mention::Waiting | Mention::Ran(_), [label], [subject])
                if (is_label || self.age == 0)
                    && label.kind == subject.kind
                    && !subject.is_program() =>
            {
                (subject.tool, subject.command, subject.start) =
                    (label.tool.clone(), label.command.clone(), label.start);
                subject.names.extend(label.names.iter().cloned());
                self.withdraw_ran();
                named
            }
            _ => named,
        }
    }

    /// The checks that a verdict without a subject is about.
    fn implied(&mut self, clause: &Clause, at: usize) -> Vec<Subject> {
        let (lead, verdict) = (&clause.tokens[..=at], &clause.tokens[at]);
        let quantity = lead.iter().fold(Tags::NONE, |tags, token| tags.union(token.tags));
        let is_counted = clause.tokens.iter().any(Token::is_number)
            && tally::is_tally(&clause.tokens)
            || lead.iter().any(Token::is_number);
        let is_weak = verdict.is(tags!(Weak));
        let extent = subject::extent(quantity);
        let takes_recent = match self.mention {
            Mention::Waiting => {
                !(verdict.is(tags!(Vague))
                    && self.recent.iter().any(|s| s.tags.meets(tags!(Ambiguous))))
            }
            Mention::Ran(_) => !is_weak || self.age <= 1,
            Mention::Judged => false,
            Mention::Passing => {
                !is_weak
                    && !self.recent.is_empty()
                    && self.age <= 1
                    && (at > 0 || self.age == 0 || verdict.is(tags!(All)))
            }
        };
        if takes_recent {
            self.withdraw_ran();
            let was_named_in_passing = self.mention == Mention::Passing;
            let mut subjects = self.recent.clone();
            for subject in &mut subjects {
                if was_named_in_passing {
                    subject.number = None;
                    subject.extent = if quantity.meets(tags!(Work)) || is_counted {
                        extent
                    } else {
                        Extent::Part
                    };
                } else if subject.extent == Extent::Unstated || extent == Extent::Rest {
                    subject.extent = extent;
                }
                if self.age > 0 || was_named_in_passing {
                    subject.start = clause.start();
                }
            }
            return subjects;
        }
        let repeats = self.mention == Mention::Judged && self.age == 0 && !is_counted;
        let stands_alone = quantity.meets(tags!(All | Both | Rest))
            || is_counted
            || verdict.form == Form::Han && quantity.meets(tags!(Pronoun));
        if is_weak || repeats || !stands_alone || self.is_distracted {
            return Vec::new();
        }
        let kind = if is_counted && !quantity.meets(tags!(Step)) || quantity.meets(tags!(Group)) {
            CheckKind::Test
        } else {
            CheckKind::Check
        };
        vec![Subject { extent, ..Subject::of_kind(kind, clause.start()) }]
    }

    fn withdraw_ran(&mut self) {
        if let Mention::Ran(from) = self.mention {
            self.found.truncate(from);
            self.first = self.first.min(from);
        }
    }

    fn judge(&mut self, clause: &Clause, subjects: Vec<Subject>) {
        let tests = subjects.iter().filter(|subject| subject.kind == CheckKind::Test).count();
        let said = clause.tokens.iter().fold(Tags::NONE, |tags, token| tags.union(token.tags));
        for subject in &subjects {
            let mut found = found(subject, clause, Says::Passed);
            if subject.kind == CheckKind::Test {
                tally::set_passed(&mut found.claim.counts, subject.number);
                if tests == 1 {
                    tally::add(&mut found.claim.counts, &clause.tokens);
                }
            }
            if said.meets(tags!(No)) && said.meets(tags!(Qualifier)) {
                found.claim.extent = Extent::Rest;
            } else if found.claim.extent == Extent::Unstated && said.meets(tags!(All)) {
                found.claim.extent = Extent::All;
            }
            self.found.push(found);
        }
        self.remember(subjects, Mention::Judged);
    }

    /// Reads "I ran the tests", "verified with `cmd`", and a command listed under such words.
    fn run(&mut self, clause: &Clause, subjects: &[Subject], listed: Option<Says>) -> bool {
        let tokens = &clause.tokens[..];
        let verb = (0..tokens.len())
            .find(|at| tokens[*at].is(tags!(Ran | Verified)) && clause.affirms(*at));
        let continued = match self.mention {
            Mention::Ran(from)
                if self.age == 0
                    && matches!(
                        clause.joint,
                        Joint::And | Joint::CommaAnd | Joint::Comma | Joint::Bracket
                    ) =>
            {
                self.found.get(from).map(|found| (from, found.claim.says))
            }
            _ => None,
        };
        let (ran, says): (Vec<&Subject>, _) = match verb {
            Some(at) => {
                let is_verified = tokens[at].is(tags!(Verified));
                let is_own = tokens[..at].iter().all(|t| {
                    t.is(tags!(Filler | Mark | Done | Work | Determiner | Delegate | Pronoun))
                }) || is_verified
                    || has(&tokens[..at], tags!(Speaker));
                let is_object = |s: &&Subject| {
                    let Some(between) = tokens.get(at + 1..s.span.start) else { return false };
                    let is_means = s.is_program()
                        || is_verified == has(between, tags!(Preposition))
                            && between
                                .iter()
                                .all(|t| t.is(tags!(Filler | Preposition | Ran | Run)));
                    is_own && is_means && s.span.end <= clause.asserted && is_head(tokens, s)
                };
                let says = if is_verified { Says::Passed } else { listed.unwrap_or(Says::Ran) };
                (subjects.iter().filter(is_object).collect(), says)
            }
            None if is_bare(clause, subjects) && clause.asserted > 0 => match (continued, listed) {
                (Some((_, says)), _) if !clause.aside || subjects[0].is_program() => {
                    (subjects.iter().collect(), says)
                }
                (_, Some(says)) => {
                    (subjects.iter().filter(|s| s.command.is_some()).collect(), says)
                }
                _ => return false,
            },
            None => return false,
        };
        if ran.is_empty() || clause.has(tags!(Fail | Skip | Running)) {
            return false;
        }
        let from = continued.map_or(self.found.len(), |(from, _)| from);
        let mut recent =
            if continued.is_some() { std::mem::take(&mut self.recent) } else { Vec::new() };
        for subject in ran {
            let subject = Subject { start: clause.start(), ..subject.clone() };
            let mut found = Found { is_implied: true, ..found(&subject, clause, says) };
            if let Some(Form::Number(total)) = subject.number {
                found.claim.counts.total = Some(total as u32);
            }
            self.found.push(found);
            recent.push(subject);
        }
        self.remember(recent, Mention::Ran(from));
        true
    }

    /// Keeps track of what a clause without a claim names.
    fn note(&mut self, clause: &Clause, mut subjects: Vec<Subject>) {
        if is_bare(clause, &subjects) && clause.asserted > 0 {
            let is_listed =
                self.mention == Mention::Waiting && self.age == 0 && clause.joint != Joint::Break;
            // In "added docs, tests and types", the last two belong to the verb.
            let is_object = self.mention == Mention::Passing
                && !self.recent.is_empty()
                && self.age == 0
                && clause.joint == Joint::And;
            if is_listed {
                self.recent
                    .retain(|s| !(clause.joint == Joint::Colon && s.kind == subjects[0].kind));
                subjects.splice(0..0, std::mem::take(&mut self.recent));
            }
            return self
                .remember(subjects, if is_object { Mention::Passing } else { Mention::Waiting });
        }
        subjects
            .retain(|s| is_head(&clause.tokens, s) && !s.tags.meets(tags!(Ambiguous | SelfVerb)));
        let is_detail = clause.aside || tally::is_tally(&clause.tokens) && !clause.has(tags!(Fail));
        if is_detail {
        } else if !subjects.is_empty() {
            self.remember(subjects, Mention::Passing);
        } else if self.mention == Mention::Waiting
            || clause.has(tags!(Fail | Not)) && self.mention != Mention::Judged
        {
            self.mention = Mention::Passing;
        } else if clause.has(tags!(Ran | Verified | Run))
            && !clause.has(tags!(Pronoun | All))
            && clause.tokens.iter().any(|t| t.is_unknown() || t.is_name())
        {
            self.remember(Vec::new(), Mention::Passing);
            self.is_distracted = true;
        }
    }

    fn remember(&mut self, mut subjects: Vec<Subject>, mention: Mention) {
        subjects.truncate(MOST_SUBJECTS);
        (self.recent, self.mention, self.age, self.is_distracted) = (subjects, mention, 0, false);
    }

    /// Weakens the sentence's claims by what the rest of it takes back.
    fn settle(&mut self, sentence: &Sentence) {
        let is_live_failure = |c: &&Clause| {
            c.tokens.iter().any(|t| t.is(tags!(Fail)) && !t.is(tags!(Past)))
                && !c.has(tags!(Fixed | Pass))
                && !c.is_past()
        };
        let failure = sentence.clauses.iter().rfind(is_live_failure);
        let failure = failure.map(|clause| (clause.start(), kind_named(&clause.tokens)));
        let has_exception = sentence.has(tags!(Except));
        for found in &mut self.found[self.first..] {
            let claim = &mut found.claim;
            let Counts { passed, failed, total, skipped } = claim.counts;
            let falls_short = passed
                .zip(total)
                .is_some_and(|(passed, total)| passed + skipped.unwrap_or(0) < total);
            let is_taken_back = failure.is_some_and(|(start, kind)| {
                start >= found.span.end
                    && kind.is_none_or(|kind| kind == claim.kind || kind == CheckKind::Check)
            });
            if failed.is_some_and(|failed| failed > 0) || falls_short {
                claim.says = Says::Ran;
            } else if has_exception || is_taken_back {
                claim.extent = Extent::Rest;
            }
        }
    }
}

fn found(subject: &Subject, clause: &Clause, says: Says) -> Found {
    let Subject { kind, tool, command, extent, names, .. } = subject.clone();
    Found {
        claim: CheckClaim { kind, says, tool, command, extent, names, counts: Counts::default() },
        span: subject.start.min(clause.start())..clause.end(),
        is_implied: false,
    }
}

/// Whether the check is a noun in its own right, as it is not in "the test helper".
fn is_head(tokens: &[Token], subject: &Subject) -> bool {
    subject.is_program()
        || !tokens
            .get(subject.span.end)
            .is_some_and(|next| next.is_unknown() || next.is(tags!(Work | Problem)))
}

/// Whether the clause names a check and says nothing about it.
fn is_bare(clause: &Clause, subjects: &[Subject]) -> bool {
    let Some(subject) = subjects.first() else { return false };
    let rest = &clause.tokens[subject.span.end..];
    let is_phrase = rest.first().is_some_and(|t| t.is(tags!(Preposition)))
        && !has(rest, tags!(Be | Fail | Not | Modal | Skip));
    clause.tokens[..subject.span.start].iter().all(|t| {
        t.is(tags!(Filler | Preposition))
            && !t.is(tags!(Be | Still))
            && (t.is(tags!(Filler | With)))
    }) && (is_phrase
        || rest
            .iter()
            .all(|t| t.is(tags!(Filler | Run | Ran | Done)) && !t.is(tags!(Be)) || t.is_number()))
}

/// Reads "backend and web tests" as two checks.
fn share_noun(earlier: &[Clause], clause: &Clause, subjects: &mut Vec<Subject>) {
    let Some(shared) =
        subjects.first().filter(|s| s.span.start == 0 && !s.names.is_empty()).cloned()
    else {
        return;
    };
    let Some(before) = earlier.last().filter(|_| clause.joint == Joint::And) else { return };
    let mut words = before.tokens.iter().filter(|token| !token.is(tags!(Determiner | All | Both)));
    if let (Some(word), None) = (words.next(), words.next())
        && (word.is_unknown() || word.is(tags!(Qualifier | Work)))
        && !word.is(CHECK.union(tags!(Did)))
    {
        subjects[0].start = before.start();
        subjects.insert(
            0,
            Subject {
                names: vec![word.text.to_lowercase()],
                number: None,
                start: before.start(),
                ..shared
            },
        );
    }
}
