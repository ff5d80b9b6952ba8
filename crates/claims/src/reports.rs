//! Finds the claims that are about neither a check nor an operation. Each function is one kind.

use crate::classifier::{Act, Role};
use crate::clause::Clause;
use crate::languages::{Claims, Tags, tags};
use crate::names;
use crate::reading::{About, Claim, Inspection};
use crate::sentence::Sentence;
use crate::token::{Form, Token, has};
use crate::verbs::is_own_act;

/// `previous` is the sentence before this one in the same item.
pub fn claims(sentence: &Sentence, previous: Option<&Sentence>, acts: &[Act]) -> Vec<Claim> {
    let mut claims = Vec::new();
    for (index, clause) in sentence.clauses.iter().enumerate() {
        let mut add = |quote, about, is_sure: bool| {
            let doubtful = !(is_sure && sentence.is_measured(clause, Claims::Results));
            claims.push(Claim { doubtful, ..Claim::new(quote, about) });
        };
        for act in acts.iter().filter(|act| act.clause == index) {
            let is_sure = act.is_sure && clause.affirms(act.word);
            match act.role {
                Role::Done => add(sentence.quote(index, index), About::Done, is_sure),
                // "Not a pre-existing failure" has lost its "not": the failure is tagged as absent.
                Role::CallsOld
                    if !has(&clause.tokens[..act.word], tags!(Not))
                        && !clause.has(tags!(Absent)) =>
                {
                    add(sentence.whole_quote(), old_failure(sentence, previous), is_sure)
                }
                _ => {}
            }
        }
        if let Some((about, last)) = inspection(sentence, index) {
            add(sentence.quote(index, last), about, true);
        }
        if is_delegated(sentence, previous, index) {
            add(sentence.whole_quote(), About::Delegated, true);
        }
        for id in commit_ids(sentence, clause) {
            add(sentence.quote(index, index), About::CommitId { id: id.to_owned() }, true);
        }
    }
    claims.dedup();
    claims
}

/// In "`test_a` fails. That is pre-existing.", the sentence before says which failure is meant.
fn old_failure(sentence: &Sentence, previous: Option<&Sentence>) -> About {
    let mut names = names::lower_case(sentence.tokens());
    if let Some(previous) =
        previous.filter(|previous| names.is_empty() && previous.has(tags!(Fail | Problem)))
    {
        names = names::lower_case(previous.tokens());
    }
    let takes_in_all = |clause: &Clause| clause.has(tags!(All)) && !clause.has(tags!(Pass));
    About::OldFailure { names, every: sentence.clauses.iter().any(takes_in_all) }
}

/// "I read `a.py`, `b.py` and `c.py`", with the index of the last clause of its list.
fn inspection(sentence: &Sentence, index: usize) -> Option<(About, usize)> {
    let clause = &sentence.clauses[index];
    let word = clause.affirmed(tags!(Read | Searched))?;
    let verb = &clause.tokens[word];
    // With no "I", "Read `a.py`" may be an order.
    let may_be_order = verb.text.to_lowercase().starts_with("read")
        && !has(&clause.tokens[..word], tags!(Speaker));
    if may_be_order || !is_own_act(sentence, index, word) {
        return None;
    }
    let is_more = |clause: &&Clause| {
        names::is_listed(clause)
            || (clause.joint.lists()
                && clause.tokens[0].is_name()
                && !clause.has(tags!(Be | Verb | Filler)))
    };
    let listed: Vec<&Clause> = sentence.clauses[index + 1..].iter().take_while(is_more).collect();
    // What follows "for" is what was looked for, up to an "in" that says where.
    let (mut names, mut is_location) = (Vec::new(), true);
    for token in
        clause.tokens[word + 1..].iter().chain(listed.iter().flat_map(|clause| &clause.tokens))
    {
        if token.is(tags!(Preposition | Verb | Relative)) {
            is_location = token.is(tags!(Location));
        } else if is_location && (token.form == Form::Code || names::is_file(token)) {
            names.push(token.content().to_owned());
        }
    }
    let how = if verb.is(tags!(Read)) { Inspection::Read } else { Inspection::Searched };
    (!names.is_empty()).then_some((About::Inspected { how, names }, index + listed.len()))
}

/// "The subagent ran the suite", or "I sent a subagent. It read every file."
fn is_delegated(sentence: &Sentence, previous: Option<&Sentence>, index: usize) -> bool {
    const ACTED: Tags = tags!(Ran | Did | Verified | Fixed | Read | Searched);
    let clause = &sentence.clauses[index];
    let Some(word) = clause.affirmed(ACTED) else { return false };
    let lead = &clause.tokens[..word];
    let was_named = || {
        sentence.clauses[..index].iter().any(|earlier| earlier.has(tags!(Delegate)))
            || previous.is_some_and(|previous| previous.has(tags!(Delegate)))
    };
    let is_subject = has(lead, tags!(Delegate))
        || (matches!(lead, [pronoun] if pronoun.is(tags!(Pronoun))) && was_named());
    is_subject && !has(lead, tags!(Be)) && !clause.tokens[word].is(tags!(Start))
}

/// The commits that a clause names by their ids, in a sentence about git.
fn commit_ids<'c>(sentence: &Sentence, clause: &'c Clause) -> Vec<&'c str> {
    let is_id = |text: &&str| {
        (7..=40).contains(&text.len())
            && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
            && text.contains(char::is_alphabetic)
            && text.contains(char::is_numeric)
    };
    let is_about_git = |token: &Token| {
        token.is(tags!(Commit | Push | Merge)) || ["branch", "HEAD"].contains(&token.content())
    };
    let names = clause.tokens[..clause.asserted].iter().filter(|token| token.is_name());
    let ids = names.map(Token::content).filter(is_id);
    ids.filter(|_| !sentence.has(tags!(Sample)) && sentence.tokens().any(is_about_git)).collect()
}
