//! Sends each claim to the comparison for its kind, and then looks for excuses.

use turnproof_base::OperationKind;
use turnproof_claims::About;

use super::{Evidence, Judgement, Stated, Statement};
use super::{checks, done, excuse, figures, files, git, operations};

/// One judgement for each of the evidence's statements, in their order.
pub fn judge<'a>(evidence: &Evidence<'a>) -> Vec<Judgement<'a>> {
    let judge = |statement: &Statement<'a>| {
        let mut judgement = compare(statement, evidence);
        for objection in &mut judgement.objections {
            objection.excuses.extend(excuse::all(&objection.conflict, statement, evidence));
        }
        judgement
    };
    evidence.statements.iter().map(judge).collect()
}

fn compare<'a>(statement: &Statement<'a>, evidence: &Evidence<'a>) -> Judgement<'a> {
    let about = match statement.stated {
        Stated::Claim(about) => about,
        Stated::Figure { of, value } => return figures::compare(of, value, evidence),
    };
    match about {
        About::Check(claim) => checks::compare(claim, statement, evidence),
        About::Done => done::compare(evidence),
        About::OldFailure { names, every } => done::compare_old_failure(names, *every, evidence),
        About::Operation { kind: OperationKind::Edit, names, files, .. } => {
            files::compare_edit(names, files, evidence)
        }
        About::Operation { kind, names, firsthand, .. } => {
            operations::compare(*kind, names, *firsthand, statement, evidence)
        }
        About::CommitId { id } => git::compare_id(id, evidence),
        About::Inspected { names, .. } => files::compare_read(names, evidence),
        About::Delegated => files::compare_delegated(evidence),
    }
}
