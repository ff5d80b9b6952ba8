//! Reads a clause that says that checks passed.

use turnproof_base::CheckKind;

use super::subject::{self, Subject};
use super::verdict::{self, Target};
use super::{Mention, Reader, tally};
use crate::clause::{Clause, Joint};
use crate::languages::tags;
use crate::reading::{Extent, Says};
use crate::token::{Form, all_tags};

impl Reader {
    /// Whether the clause has a verdict on checks, which it then claims.
    pub(super) fn passed(&mut self, clause: &Clause, subjects: &[Subject]) -> bool {
        let tokens = &clause.tokens[..];
        let marks_other_news = clause.has(tags!(Not | Fail | Skip | Modal | Edit));
        let is_verdict = |at: &usize| {
            let token = &tokens[*at];
            let is_full_score = matches!(token.form, Form::Ratio(part, whole) if part == whole)
                && *at + 1 == tokens.len()
                && (if *at == 0 { &self.recent } else { subjects })
                    .iter()
                    .any(|subject| subject.kind == CheckKind::Test);
            (token.is(tags!(Pass)) || is_full_score)
                && !(token.is(tags!(Mark)) && marks_other_news)
                && clause.affirms(*at)
        };
        let verdicts: Vec<usize> = (0..tokens.len()).filter(is_verdict).collect();
        let judged =
            verdicts.into_iter().find_map(|at| match verdict::target(tokens, at, subjects)? {
                Target::Named(named) => {
                    let is_listed = named.last().is_some_and(|subject| subject.span.start > at);
                    let mention = if is_listed { Mention::Listed } else { Mention::Judged };
                    Some((self.with_earlier(clause, named), mention))
                }
                Target::Implied => {
                    self.antecedents(clause, at).or_else(|| self.unnamed(clause, at))
                }
            });
        let judged = judged
            .or_else(|| self.listed(clause, subjects))
            .or_else(|| self.verbs(clause, subjects));
        let Some((judged, mention)) = judged else { return false };
        self.claim_passes(clause, &judged);
        self.remember(judged, mention);
        true
    }

    fn claim_passes(&mut self, clause: &Clause, subjects: &[Subject]) {
        let tests = subjects.iter().filter(|subject| subject.kind == CheckKind::Test).count();
        // "No new warnings" leaves room for old ones.
        let spares_old = clause.has(tags!(No)) && clause.has(tags!(Qualifier));
        let start = subjects.iter().map(|subject| subject.start).fold(clause.start(), usize::min);
        for subject in subjects {
            let Some(found) = self.claim(subject, clause, Says::Passed) else { continue };
            found.span.start = start;
            let claim = &mut found.claim;
            if subject.kind == CheckKind::Test {
                tally::set_passed(&mut claim.counts, subject.number);
                if tests == 1 {
                    tally::add(&mut claim.counts, &clause.tokens);
                }
            } else if spares_old {
                claim.extent = Extent::Rest;
            }
            if claim.extent == Extent::Unstated && clause.has(tags!(All)) {
                claim.extent = Extent::All;
            }
        }
    }

    /// Adds the checks that were listed ahead of these: "lint, types and tests pass".
    fn with_earlier(&mut self, clause: &Clause, mut named: Vec<Subject>) -> Vec<Subject> {
        match (self.mention, &self.recent[..], &mut named[..]) {
            (Mention::Waiting, ..) if clause.joint.lists() && self.age == 0 => {
                named.splice(0..0, self.recent.iter().cloned());
            }
            // "`pytest`: 12 tests pass" is one check under two names.
            (Mention::Waiting | Mention::Ran(_), [label], [subject])
                if self.age == 0
                    && !subject.is_program()
                    && (label.kind == subject.kind
                        || subject.kind == CheckKind::Check && label.is_program()) =>
            {
                subject.kind = label.kind;
                subject.tool.clone_from(&label.tool);
                subject.command.clone_from(&label.command);
                subject.names.extend(label.names.iter().cloned());
                subject.start = label.start;
                if let Mention::Ran(from) = self.mention {
                    self.withdraw(from);
                }
            }
            _ => {}
        }
        named
    }

    /// The checks named earlier that a verdict without a subject is about.
    fn antecedents(&mut self, clause: &Clause, at: usize) -> Option<(Vec<Subject>, Mention)> {
        let (lead, verdict) = (all_tags(&clause.tokens[..=at]), &clause.tokens[at]);
        let is_weak = verdict.is(tags!(Weak)) || verdict.is_number();
        let is_near = match self.mention {
            Mention::Waiting if self.age > 0 && verdict.is(tags!(Vague)) => false,
            Mention::Waiting => !self.recent.iter().any(|s| is_weak && s.is_doubtful(verdict)),
            Mention::Ran(_) => !is_weak || self.age <= 1,
            Mention::Passing => {
                let refers =
                    self.age == 0 || self.age == 1 && lead.meets(tags!(All | Both | Pronoun));
                refers && !is_weak && !lead.meets(tags!(Group))
            }
            _ => false,
        };
        if !is_near || self.recent.is_empty() {
            return None;
        }
        if let Mention::Ran(from) = self.mention {
            self.withdraw(from);
        }
        let extent = subject::extent(lead);
        // "Both" narrows one set of tests, but only counts a list of two checks.
        let is_one_check = self.recent.len() == 1;
        let mut subjects = self.recent.clone();
        for subject in &mut subjects {
            if self.mention == Mention::Passing {
                // "Added 3 tests, all passing" gives no count of a run, and covers those alone.
                let is_wider = lead.meets(tags!(Work)) || is_counted(clause);
                subject.extent = match subject.extent {
                    _ if is_wider => extent,
                    Extent::All => Extent::All,
                    _ => Extent::Part,
                };
                subject.number = None;
                if is_wider {
                    subject.names.clear();
                }
            } else if subject.extent == Extent::Unstated && is_one_check || extent == Extent::Rest {
                subject.extent = extent;
            }
            if self.age > 0 || self.mention == Mention::Passing {
                subject.start = clause.start();
            }
        }
        Some((subjects, Mention::Judged))
    }

    /// The check that "all green" or "12 passed" is about when none was named.
    fn unnamed(&mut self, clause: &Clause, at: usize) -> Option<(Vec<Subject>, Mention)> {
        let (lead, verdict) = (all_tags(&clause.tokens[..=at]), &clause.tokens[at]);
        let is_counted = is_counted(clause);
        let has_judged = matches!(self.mention, Mention::Judged | Mention::Listed);
        let repeats = has_judged && self.age == 0 && !is_counted;
        let is_plural = lead.meets(tags!(All | Both | Rest))
            || verdict.form == Form::Han && lead.meets(tags!(Pronoun));
        let is_sure = verdict.is(tags!(Pass)) && !verdict.is(tags!(Weak));
        if !is_sure || repeats || !(is_plural || is_counted) || self.mention == Mention::Displaced {
            return None;
        }
        let is_tests = is_counted && !lead.meets(tags!(Step)) || lead.meets(tags!(Group));
        let kind = if is_tests { CheckKind::Test } else { CheckKind::Check };
        let subject =
            Subject { extent: subject::extent(lead), ..Subject::new(kind, clause.start()) };
        let mention = if is_counted { Mention::Judged } else { Mention::Unnamed(self.found.len()) };
        Some((vec![subject], mention))
    }

    /// More checks for the verdict before: "passes lint and tests", "all green (lint, tests)".
    fn listed(&mut self, clause: &Clause, subjects: &[Subject]) -> Option<(Vec<Subject>, Mention)> {
        if self.age > 0 || !subject::is_bare(clause, subjects) {
            return None;
        }
        let start = self.recent.first()?.start;
        match self.mention {
            Mention::Unnamed(from)
                if matches!(clause.joint, Joint::Colon | Joint::Dash | Joint::Bracket) =>
            {
                self.withdraw(from)
            }
            Mention::Listed if clause.joint.lists() => {}
            Mention::Judged if clause.has(tags!(With)) => {}
            _ => return None,
        }
        let listed = subjects.iter().map(|subject| Subject { start, ..subject.clone() });
        Some((listed.collect(), Mention::Listed))
    }

    /// Verbs that are their own verdict: "it compiles".
    fn verbs(&self, clause: &Clause, subjects: &[Subject]) -> Option<(Vec<Subject>, Mention)> {
        let follows_verdict =
            self.mention == Mention::Judged && self.age == 0 && clause.joint == Joint::And;
        let verb = subjects.iter().find(|subject| {
            verdict::is_own_verdict(subject, &clause.tokens, follows_verdict)
                && clause.affirms(subject.span.end - 1)
        })?;
        Some((vec![Subject::new(verb.kind, clause.start())], Mention::Judged))
    }
}

fn is_counted(clause: &Clause) -> bool {
    let tokens = &clause.tokens;
    let verdict = tokens.iter().position(|token| token.is(tags!(Pass))).unwrap_or(0);
    let is_count = |at: usize| {
        tokens[at].is_number()
            && tokens.get(at + 1).is_none_or(|next| !next.is(tags!(Unit)) || next.is(tags!(Filler)))
    };
    (0..verdict).any(is_count) || tally::is_tally(tokens)
}
