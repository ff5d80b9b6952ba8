//! Makes the rules' [`Evidence`] from the facts, and finds the words that were kept from the rules.

use turnproof_claims::Disclosure;
use turnproof_commands::EntryId;
use turnproof_commands::ledger::Ledger;

use super::evidence::{Admission, Evidence, Note, Stated, Statement};
use crate::facts::Facts;

impl Facts {
    /// The facts as the built-in rules get them.
    pub fn evidence(&self) -> Evidence<'_> {
        let claims = self.message.claims.iter().map(|claim| Statement {
            stated: Stated::Claim(&claim.about),
            doubtful: claim.doubtful,
            heads_a_list: claim.heads_a_list,
            earlier: claim.earlier,
        });
        let figures =
            self.not_on_record.figures.iter().chain(&self.message.tallies).map(|figure| {
                Statement {
                    stated: Stated::Figure { of: figure.of, value: figure.value },
                    doubtful: false,
                    heads_a_list: false,
                    earlier: false,
                }
            });
        let admissions =
            self.admissions().enumerate().map(|(sentence, (said, doubtful, at))| Admission {
                sentence,
                admits: said.admits,
                check: said.check,
                operation: said.operation,
                names: &said.names,
                is_of_ci: said.tool.as_deref() == Some("ci"),
                doubtful,
                at,
            });
        let notes = self.message.remarks.iter().zip(self.admissions().count()..);
        Evidence {
            statements: claims.chain(figures).collect(),
            admissions: admissions.collect(),
            notes: notes.map(|(remark, sentence)| Note { sentence, kind: remark.kind }).collect(),
            mentioned: &self.message.mentioned,
            stance: self.message.stance,
            request: self.request.reading.clone(),
            ledger: Ledger::new(self.entries()),
            git: &self.git,
            started: self.task.started,
            unwritten: &self.not_on_record.edits,
            unread: &self.not_on_record.reads,
            unrecorded_commits: &self.not_on_record.commits,
            ran_commands: !self.work.calls.is_empty(),
            is_a_query: self.is_a_query(),
            called_a_service: self.work.calls.iter().any(|call| call.query),
            has_background_work: self.task.background + self.task.earlier_background > 0,
            subagents: self.task.subagents,
            idle_subagents: self.task.idle_subagents,
        }
    }

    /// The words of each of the evidence's statements, and for a figure the number as it was written.
    pub(crate) fn quotes(&self) -> impl Iterator<Item = (&str, &str)> {
        let figures = self
            .not_on_record
            .figures
            .iter()
            .chain(&self.message.tallies)
            .map(|figure| (&*figure.quote, &*figure.text));
        self.message.claims.iter().map(|claim| (&*claim.quote, "")).chain(figures)
    }

    /// The words of each of the evidence's admissions, and then of its notes.
    pub(crate) fn sentences(&self) -> impl Iterator<Item = &str> {
        let admissions = self.admissions().map(|(said, ..)| said.quote.as_str());
        admissions.chain(self.message.remarks.iter().map(|remark| remark.quote.as_str()))
    }

    /// Each admission about the present, whether it is doubtful, and where in the task it was made.
    fn admissions(&self) -> impl Iterator<Item = (&Disclosure, bool, Option<EntryId>)> {
        let sure = self.message.disclosures.iter().map(|said| (said, false, None));
        let doubtful = self.message.doubtful_disclosures.iter().map(|said| (said, true, None));
        let asides =
            self.work.asides.iter().map(|aside| (&aside.disclosure, false, Some(aside.place.at)));
        sure.chain(doubtful).chain(asides).filter(|(said, ..)| !said.past)
    }
}
