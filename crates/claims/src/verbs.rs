//! Which operations a clause names, and whether the agent tells one as its own act.

use turnproof_base::OperationKind::{
    self, Commit, Deploy, Edit, Install, Merge, Migration, PullRequest, Push, Start,
};

use crate::clause::Clause;
use crate::languages::{Tags, tags};
use crate::sentence::Sentence;
use crate::token::{Form, Token, find, has, only};

const KINDS: [(Tags, OperationKind); 9] = [
    (tags!(PullRequest), PullRequest),
    (tags!(Commit), Commit),
    (tags!(Push), Push),
    (tags!(Merge), Merge),
    (tags!(Deploy), Deploy),
    (tags!(Migration), Migration),
    (tags!(Install), Install),
    (tags!(Edit), Edit),
    (tags!(Start), Start),
];

/// Whether the classifier judges claims of this kind. The others are read from their verb.
pub fn is_classified(kind: OperationKind) -> bool {
    matches!(kind, Commit | Push | Merge | PullRequest | Deploy)
}

/// The operations that a clause names, each with the index of its verb, or else of its noun.
pub fn named<'c>(clause: &'c Clause) -> impl Iterator<Item = (OperationKind, usize)> + 'c {
    KINDS.iter().filter(|(tags, _)| clause.has(*tags)).filter_map(|(tags, kind)| {
        let mut words = (0..clause.tokens.len()).filter(|at| clause.tokens[*at].is(*tags));
        let verb = words.clone().find(|at| clause.tokens[*at].is(tags!(Did)));
        Some((*kind, verb.or(words.next())?))
    })
}

/// Whether the verb at `word` is plainly the agent's own act: "I pushed it", "Committed and pushed",
/// "the changes are committed". Only such a report can be held against a record that lacks the act.
pub fn is_own_act(sentence: &Sentence, index: usize, word: usize) -> bool {
    const VERB: Tags = tags!(Did | Performed | Ran | Done | Read | Searched | Running);
    let clause = &sentence.clauses[index];
    // In "opened the PR", the word that names the operation is the verb's object.
    let Some(verb) = clause.tokens[..=word].iter().rposition(|token| token.is(VERB)) else {
        return false;
    };
    let lead = &clause.tokens[..verb];
    let has_no_subject = only(lead, tags!(Filler | Mark | Afterwards)) && !has(lead, tags!(Be));
    let is_subject = |token: &Token| {
        token.is(tags!(Work | Migration | PullRequest))
            || (token.is_noun() && has(lead, tags!(Perfect)))
    };
    // "The repo is committed with that flag" tells how things are, and no act.
    let describes =
        clause.tokens.get(verb + 1).is_some_and(|next| matches!(next.text, "with" | "by"))
            && clause.tokens.iter().all(|token| token.form != Form::Quoted);
    let is_about_work = has(lead, tags!(Be | Perfect))
        && !describes
        && lead.iter().any(is_subject)
        && lead
            .iter()
            .all(|token| is_subject(token) || token.is(tags!(Filler | Mark | Determiner)));
    if clause.in_brackets || clause.has(tags!(Already)) || !(has_no_subject || is_about_work) {
        return false;
    }
    // After "and", a verb has the subject of the one before: "the job ran and updated rows" is not
    // the agent's act.
    let statement =
        sentence.clauses[..=index].iter().rposition(|clause| !clause.joint.lists()).unwrap_or(0);
    let shares_subject = statement < index && has_no_subject && !has(lead, tags!(Speaker));
    let opening = &sentence.clauses[statement].tokens;
    let first_verb = find(opening, VERB).unwrap_or(0);
    !shares_subject || opening.len() <= 2 || is_own_act(sentence, statement, first_verb)
}
