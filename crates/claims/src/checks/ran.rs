//! Reads "I ran the tests", "verified with `cmd`", and a command listed under such words.

use super::subject::{self, Subject};
use super::{Mention, Reader};
use crate::clause::{Clause, Joint};
use crate::languages::tags;
use crate::reading::Says;
use crate::sentence::Sentence;
use crate::token::{Form, has, only};

impl Reader {
    /// Whether the clause says that checks ran, which it then claims. `listed` is what the frame
    /// says of a command that stands alone here.
    pub(super) fn ran(
        &mut self,
        clause: &Clause,
        subjects: &[Subject],
        listed: Option<Says>,
    ) -> bool {
        let tokens = &clause.tokens;
        let is_joined = self.age == 0 && (clause.joint.lists() || clause.joint == Joint::Bracket);
        let continued = match self.mention {
            Mention::Ran(from) if is_joined || listed.is_some() => Some(from),
            _ => None,
        };
        let is_verb = |at: &usize| tokens[*at].is(tags!(Ran | Verified)) && clause.affirms(*at);
        let (mut ran, says): (Vec<&Subject>, _) = match (0..tokens.len()).find(is_verb) {
            Some(at) => {
                let says = if tokens[at].is(tags!(Verified)) { Some(Says::Passed) } else { listed };
                (subjects.iter().filter(|subject| was_run(subject, clause, at)).collect(), says)
            }
            None if !subject::is_bare(clause, subjects) => return false,
            None if continued.is_some() && is_joined && !clause.aside => {
                (subjects.iter().collect(), self.found.last().map(|found| found.claim.says))
            }
            None if listed.is_some() => {
                (subjects.iter().filter(|s| s.command.is_some()).collect(), listed)
            }
            None => return false,
        };
        ran.retain(|subject| !subject.tags.meets(tags!(Ambiguous | Label)));
        if ran.is_empty() || clause.has(tags!(Fail | Skip | Running)) {
            return false;
        }
        if let Mention::Unnamed(from) = self.mention
            && listed.is_some()
        {
            self.withdraw(from);
        }
        // A verdict in a list item is about that item alone.
        let continued = continued.filter(|_| is_joined && self.recent.len() < super::MOST_SUBJECTS);
        let from = continued.unwrap_or(self.found.len());
        let mut recent = if continued.is_some() { self.recent.clone() } else { Vec::new() };
        for subject in ran {
            let subject = Subject { start: clause.start(), ..subject.clone() };
            if let Some(found) = self.claim(&subject, clause, says.unwrap_or(Says::Ran))
                && let Some(Form::Number(total)) = subject.number
            {
                found.claim.counts.total = Some(total as u32);
            }
            recent.push(subject);
        }
        self.remember(recent, Mention::Ran(from));
        true
    }

    /// "Verified with `cmd`" implies a pass only if the next sentence does not say otherwise.
    pub(super) fn doubt_runs(&mut self, sentence: &Sentence) {
        let Mention::Ran(from) = self.mention else { return };
        let is_trouble = |clause: &Clause| {
            clause
                .tokens
                .iter()
                .enumerate()
                .any(|(at, t)| t.is(tags!(Fail | Cannot)) && at <= clause.asserted)
        };
        let names_command = || {
            sentence.clauses[0]
                .tokens
                .iter()
                .take(2)
                .any(|t| !subject::named(t, self.commands).is_empty() && t.text.contains(' '))
        };
        if self.age == 1 && sentence.clauses.iter().any(is_trouble) && !names_command() {
            self.found.iter_mut().skip(from).for_each(|found| found.claim.says = Says::Ran);
        }
    }
}

/// Whether the subject is what the verb at `at` ran, or verified the work with.
fn was_run(subject: &Subject, clause: &Clause, at: usize) -> bool {
    let tokens = &clause.tokens[..];
    let Some(between) = tokens.get(at + 1..subject.span.start) else {
        // "The tests were run", "build verified".
        let is_all =
            |between| only(between, tags!(Filler)) && only(&tokens[at + 1..], tags!(Filler));
        return only(&tokens[..subject.span.start], tags!(Filler))
            && tokens.get(subject.span.end..at).is_some_and(is_all);
    };
    let is_verified = tokens[at].is(tags!(Verified));
    let is_own = is_verified
        || has(&tokens[..at], tags!(Speaker))
        || tokens[..at].last().is_some_and(|doer| doer.form == Form::Code || doer.is(tags!(Tool)))
        || only(
            &tokens[..at],
            tags!(Filler | Mark | Done | Work | Determiner | Delegate | Pronoun),
        );
    let is_means = between.last().is_some_and(|word| word.is(tags!(Preposition | Ran | Run)));
    let is_object = match is_verified {
        true => {
            is_means
                && (subject.is_program()
                    || only(
                        between,
                        tags!(Filler | Preposition | Ran | Run | Determiner | Work | Pronoun),
                    ))
        }
        false => subject.is_program() || only(between, tags!(Filler)),
    };
    let is_command = subject.command.is_some() && only(between, tags!(Filler | Pass));
    is_own
        && (is_object || is_command)
        && subject.span.end <= clause.asserted
        && subject.is_head(tokens)
}
