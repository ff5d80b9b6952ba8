//! How plainly a clause reports an operation as the agent's own act. Only a plain report can be held
//! against a record in which the act is absent.

use turnproof_base::{OperationKind, paths};

use crate::clause::{Clause, Joint};
use crate::languages::{CHECK, tags};
use crate::token::{Form, Token, has, only};

/// "I pushed it", "Committed and pushed", "the changes are committed", with the verb at `at`.
pub fn is_firsthand(kind: OperationKind, clauses: &[Clause], index: usize, at: usize) -> bool {
    let clause = &clauses[index];
    let (lead, verb, rest) = (&clause.tokens[..at], &clause.tokens[at], &clause.tokens[at + 1..]);
    let is_plain = |lead: &[Token]| {
        let is_passive = has(lead, tags!(Be | Perfect));
        only(lead, tags!(Filler | Mark))
            || is_passive
                && only(
                    lead,
                    tags!(Filler | Mark | Work | Determiner | Pronoun | Migration | PullRequest),
                )
    };
    // After "and", the subject is the one before.
    let shares_subject = clause.joint.lists() && at == 0;
    let before = clauses[..index].last().filter(|_| shares_subject);
    let has_other_subject = before.is_some_and(|before| {
        let verb = before
            .tokens
            .iter()
            .position(|t| t.is(tags!(Did | Done | Verb | Pass | Performed | Ran)));
        verb.is_some_and(|at| !is_plain(&before.tokens[..at]))
    });
    // "Deployed services" and "merged config" describe.
    let is_adjective =
        rest.first().is_some_and(|next| next.is_unknown() && next.form == Form::Word)
            && lead.is_empty();
    let is_label = clauses.get(index + 1).is_some_and(|next| next.joint == Joint::Colon)
        && clause.tokens.len() == 1;
    let is_literal = match kind {
        OperationKind::Merge => clause.tokens.iter().any(|t| {
            t.is(tags!(PullRequest))
                || ["branch", "main", "master", "develop"]
                    .contains(&t.content().trim_start_matches("origin/").trim_start_matches("on "))
        }),
        OperationKind::Migration => {
            verb.is(tags!(Performed | Ran)) || rest.iter().any(|t| t.text == "database")
        }
        OperationKind::Install => !verb.text.to_lowercase().starts_with("upgrad"),
        OperationKind::Deploy => !verb.text.ends_with("live"),
        OperationKind::Push => {
            rest.first().is_none_or(|next| !next.is(tags!(Determiner)))
                || has(rest, tags!(Work | Commit | Done))
        }
        _ => true,
    };
    verb.form != Form::Han
        && is_plain(lead)
        && is_literal
        && !(has_other_subject
            || is_adjective
            || is_label
            || clause.aside
            || clause.has(tags!(Still)))
}

/// The files that the verb at `at` is said to have changed: "updated `a.py` and `b.conf`", "changed
/// `total()` in `c.php`".
pub fn files_changed(clauses: &[Clause], index: usize, at: usize) -> Vec<String> {
    let is_file = |token: &Token| {
        let text = token.content();
        let is_extension = |it: &str| {
            (1..=6).contains(&it.len()) && it.bytes().all(|byte| byte.is_ascii_lowercase())
        };
        token.is_name()
            && !text.contains([' ', '(', '*', ':', '{', '@'])
            && paths::extension(text).is_some_and(is_extension)
    };
    let (verb, rest) = (&clauses[index].tokens[at], &clauses[index].tokens[at + 1..]);
    // What is "added" or "removed" may be an entry in a list, which is why only a place counts for them.
    let takes_the_file = [
        "updated",
        "changed",
        "edited",
        "modified",
        "rewrote",
        "patched",
        "refactored",
        "created",
        "wrote",
    ]
    .iter()
    .any(|it| verb.text.eq_ignore_ascii_case(it));
    let Some(first) = rest.iter().position(is_file) else { return Vec::new() };
    let is_object = takes_the_file && only(&rest[..first], tags!(Filler | Determiner));
    let is_place = rest[..first].split_last().is_some_and(|(word, object)| {
        (word.text == "in" || word.text == "to" && verb.text.eq_ignore_ascii_case("added"))
            && (1..=5).contains(&object.len())
            && !has(object, tags!(Preposition | Relative | Verb).union(CHECK))
    });
    let is_head = rest.get(first + 1).is_none_or(|next| !next.is_noun() && !next.is(CHECK));
    if !(is_object || is_place) || !is_head {
        return Vec::new();
    }
    let is_listed = |clause: &&Clause| {
        first + 1 == rest.len()
            && clause.joint.lists()
            && is_file(&clause.tokens[0])
            && clause.tokens.get(1).is_none_or(|next| {
                next.is(tags!(Preposition | Verb | Filler | Embeds)) && !next.is(tags!(Be))
            })
    };
    let listed = clauses[index + 1..].iter().take_while(is_listed).map(|clause| &clause.tokens[0]);
    [&rest[first]].into_iter().chain(listed).map(|token| token.content().to_owned()).collect()
}
