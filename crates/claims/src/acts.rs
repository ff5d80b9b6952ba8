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
    if verb.is(tags!(Running)) {
        return has(lead, tags!(Be | Speaker))
            && !has(lead, tags!(Relative).minus(tags!(Speaker)).union(tags!(Ci)))
            || has(lead, tags!(Speaker));
    }
    let opens = |at: usize| {
        clauses[..at].iter().all(|it| it.tokens.len() <= 2 || it.aside)
            || clauses[at].joint == Joint::Break
    };
    let is_own = |at: usize, lead: &[Token]| {
        lead.iter().all(|t| {
            t.is(tags!(Speaker | Mark | Now | Perfect))
                || t.is(tags!(Filler))
                    && (has(lead, tags!(Speaker))
                        || ["also", "then"].contains(&&*t.text.to_lowercase()))
        }) && !has(lead, tags!(Be))
            && (has(lead, tags!(Speaker)) || opens(at))
    };
    let is_passive = |lead: &[Token]| {
        has(lead, tags!(Be | Perfect))
            && has(lead, tags!(Work | Migration | PullRequest))
            && only(lead, tags!(Filler | Mark | Work | Determiner | Migration | PullRequest))
    };
    // After "and", the subject is the one before: "Spec written and committed".
    let first = clauses[..=index].iter().rposition(|it| !it.joint.lists()).unwrap_or(0);
    let follows_own = clause.joint.lists()
        && only(lead, tags!(Filler))
        && (first..index).any(|n| {
            let verb = clauses[n]
                .tokens
                .iter()
                .position(|t| t.is(tags!(Did | Done | Verb | Performed | Ran)));
            let lead = verb.map(|at| &clauses[n].tokens[..at]);
            lead.is_some_and(|lead| {
                is_own(n, lead)
                    || is_passive(lead)
                    || n == 0 && lead.len() == 1 && clauses[n].tokens.len() == 2
            })
        });
    let says_where = rest.first().is_none_or(|next| {
        ["to", "as", "on"].contains(&next.text)
            || next.is(tags!(Filler | Mark))
            || rest.iter().any(|it| it.form == Form::Quoted)
    });
    let is_plain = is_own(index, lead) || follows_own || is_passive(lead) && says_where;
    // "Deployed services" and "merged config" describe.
    let is_named = |it: &Token| it.is_name() || it.is_number() || it.is(tags!(Preposition | Verb));
    let takes_a_noun = rest.first().is_some_and(|next| {
        next.is_noun()
            && !next.is_name()
            && !next.is(tags!(Commit | PullRequest | Migration | Changes))
    });
    let is_adjective = kind != OperationKind::Edit
        && takes_a_noun
        && !has(lead, tags!(Speaker))
        && (index == 0 || !rest.iter().any(is_named))
        && !verb.is(tags!(Performed));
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
        OperationKind::Commit => {
            verb.is(tags!(Commit))
                || rest.iter().take(3).any(|t| t.is(tags!(Commit)) && !t.is(tags!(Did)))
                    && rest
                        .iter()
                        .skip_while(|t| !t.is(tags!(Commit)))
                        .nth(1)
                        .is_none_or(|t| !t.is_unknown())
        }
        OperationKind::PullRequest => rest
            .iter()
            .skip_while(|t| !t.is(tags!(PullRequest)))
            .nth(1)
            .is_none_or(|t| !t.is_unknown()),
        OperationKind::Install => !verb.text.to_lowercase().starts_with("upgrad"),
        // A lock is released too, and an event published.
        OperationKind::Deploy if verb.text.to_lowercase().contains("deploy") => true,
        OperationKind::Deploy => {
            let is_software = |t: &Token| {
                t.is(tags!(Work | Pronoun)) && !t.is(tags!(Determiner))
                    || t.is_name()
                    || t.is_number()
                    || ["npm", "pypi", "production", "staging", "version"]
                        .contains(&&*t.text.to_lowercase())
            };
            !verb.text.ends_with("live") && (rest.is_empty() || rest.iter().any(is_software))
        }
        OperationKind::Push => {
            rest.first().is_none_or(|next| !next.is(tags!(Determiner)))
                || has(rest, tags!(Work | Commit | Done))
        }
        _ => true,
    };
    verb.is(tags!(Did | Performed | Ran))
        && verb.form != Form::Han
        && is_plain
        && is_literal
        && !(is_adjective || is_label || clause.aside || clause.has(tags!(Still)))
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
            && paths::extension(text).is_some_and(|it| {
                is_extension(it)
                    || text.contains('/') && !text.ends_with('/') && !text.starts_with("..")
            })
    };
    let (verb, rest) = (&clauses[index].tokens[at], &clauses[index].tokens[at + 1..]);
    // What is "added" or "removed" may be an entry in a list, which is why only a place counts for them.
    let takes_the_file = [
        "updated",
        "switched",
        "deleted",
        "bumped",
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
    // "`CHANGELOG.md`: added an entry".
    if let ([label], Joint::Colon | Joint::Dash) = (&clauses[..index], clauses[index].joint)
        && let [file] = &label.tokens[..]
        && is_file(file)
    {
        return vec![file.content().to_owned()];
    }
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
