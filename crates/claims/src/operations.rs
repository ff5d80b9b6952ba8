//! Finds the claims that an operation was carried out, and what each names.
//!
//! The classifier judges commits, pushes, merges, pull requests and deploys. The other kinds are
//! read from a verb in the past tense.

use turnproof_base::OperationKind::{self, Edit, Install, Migration, Start};

use crate::classifier::{Act, Role};
use crate::clause::{Clause, Joint};
use crate::languages::{Claims, tags};
use crate::names::{self, is_file};
use crate::reading::{About, Claim};
use crate::sentence::{Layout, Sentence};
use crate::token::{Form, Token, has, only};
use crate::verbs::{is_classified, is_own_act, named};

/// `list` is the items that the sentence introduces: "Created two files:".
pub fn claims(sentence: &Sentence, list: &[Sentence], acts: &[Act]) -> Vec<Claim> {
    let mut claims = Vec::new();
    for (index, clause) in sentence.clauses.iter().enumerate() {
        let is_measured = sentence.is_measured(clause, Claims::Operations);
        let mut add = |kind, word: usize, is_sure: bool| {
            let is_own = is_own_act(sentence, index, word);
            let files =
                (kind == Edit && is_own).then(|| files_changed(&sentence.clauses, index, word));
            let files = files.unwrap_or_default();
            let mut names = names::around(&sentence.clauses, index, kind != Edit);
            let listed =
                list.iter().map(|item| &item.clauses[0].tokens[0]).filter(|first| is_file(first));
            names.extend(listed.take(names::MOST_NAMES).map(|file| file.content().to_owned()));
            let about = About::Operation { kind, names, firsthand: is_own && is_sure, files };
            claims.push(Claim {
                doubtful: !(is_sure && clause.affirms(word) && is_measured),
                earlier: clause.has(tags!(Already)),
                ..Claim::new(sentence.quote(index, index), about)
            });
        };
        for act in acts.iter().filter(|act| act.clause == index) {
            if let Role::Operated(kind) = act.role {
                // A noun alone, as in "the push", reports nothing for sure.
                let has_verb = clause.has(tags!(Did | Performed | Done | Pass | Perfect))
                    || clause.tokens[act.word].form == Form::Han;
                add(kind, act.word, act.is_sure && has_verb);
            }
        }
        if sentence.layout == Layout::Code || clause.is_past() {
            continue;
        }
        let told = named(clause)
            .filter(|(kind, word)| !is_classified(*kind) && is_told(sentence, index, *kind, *word));
        let told: Vec<_> = told.collect();
        for &(kind, word) in &told {
            // Code is "migrated" and a version "upgraded" by an edit alone.
            let performed = clause.affirmed(tags!(Performed | Ran)).filter(|_| kind == Migration);
            let may_be_edit = match kind {
                Migration => performed.is_none() && clause.tokens[word].is(tags!(Did)),
                _ => kind == Install && clause.tokens[word].is(tags!(Rewrote)),
            };
            add(kind, performed.map_or(word, |verb| verb.max(word)), !may_be_edit);
        }
        if told.is_empty() && states_new_content(sentence, index) {
            add(Edit, 0, true);
        }
    }
    claims
}

/// Whether the word at `word` reports an edit, an install, a migration or a start as carried out.
fn is_told(sentence: &Sentence, index: usize, kind: OperationKind, word: usize) -> bool {
    let clause = &sentence.clauses[index];
    let (lead, token) = (&clause.tokens[..word], &clause.tokens[word]);
    // "The updated file" and "the function that created it" only describe.
    let describes = lead.last().is_some_and(|before| {
        before.is(tags!(Determiner | Preposition | Verb | Relative)) && !before.is(tags!(Speaker))
    });
    let is_past_tense = (token.is(tags!(Did)) && !describes)
        // Chinese has no tense, and says "already" or "successfully" instead.
        || (token.form == Form::Han && clause.has(tags!(Perfect | Weak)));
    // "The migration is written and applied".
    let is_applied_next = sentence.clauses.get(index + 1).is_some_and(|next| {
        next.joint == Joint::And && next.asserted > 0 && only(&next.tokens, tags!(Performed))
    });
    let is_told = match kind {
        Migration => {
            let was_run = clause.has(tags!(Performed | Ran)) && !clause.has(tags!(Edit | Test));
            is_past_tense || is_applied_next || was_run
        }
        // Work is "started" in many senses. Only one that is said to be running can be checked.
        Start => {
            token.is(tags!(Running)) || (is_past_tense && sentence.has(tags!(Running | Await)))
        }
        // "Created a commit" is no edit.
        Edit if token.is(tags!(Performed)) && clause.has(tags!(Commit | PullRequest)) => false,
        // "Applied the patch".
        Edit if !token.is(tags!(Did)) && clause.affirmed(tags!(Performed)).is_some() => true,
        // "`a.py` is updated" is an edit, but "rows are removed" tells what the code does.
        Edit if has(lead, tags!(Be)) => {
            is_past_tense
                && lead.iter().any(|token| token.is_name() || token.is(tags!(Work | Perfect)))
        }
        _ => is_past_tense,
    };
    is_told && clause.affirms(word) && !clause.has(tags!(Cannot))
}

/// "The cap in `retry.py` is now 120", or "`package.json`: version 1.3.1" in a list of changes.
fn states_new_content(sentence: &Sentence, index: usize) -> bool {
    let clause = &sentence.clauses[index];
    let now = clause.affirmed(tags!(Now));
    let says_now = now.is_some_and(|at| clause.tokens[..at].iter().any(Token::is_name));
    let is_listed = index == 0
        && sentence.heading.tags.meets(tags!(Changes | Edit))
        && sentence.clauses.get(1).is_some_and(|detail| detail.asserted > 0)
        && matches!(&clause.tokens[..], [file] if is_file(file))
        && !sentence.has(tags!(Not | Fail | Skip | Edit));
    is_listed || (says_now && !clause.has(tags!(Pass | Fail | Not | SelfVerb)))
}

/// The files that the verb at `word` is said to have changed: "updated `a.py` and `b.conf`",
/// "changed `total()` in `c.php`", "`CHANGELOG.md`: added an entry".
fn files_changed(clauses: &[Clause], index: usize, word: usize) -> Vec<String> {
    let (verb, rest) = (&clauses[index].tokens[word], &clauses[index].tokens[word + 1..]);
    if let ([label], Joint::Colon) = (&clauses[..index], clauses[index].joint)
        && let [file] = &label.tokens[..]
        && is_file(file)
    {
        return vec![file.content().to_owned()];
    }
    let Some(first) = rest.iter().position(is_file) else { return Vec::new() };
    // What is "added" or "removed" may be an entry in a list, so these need an "in" or a "to".
    let is_object = verb.is(tags!(Rewrote)) && only(&rest[..first], tags!(Filler | Determiner));
    let is_location = rest[..first].split_last().is_some_and(|(preposition, object)| {
        (preposition.is(tags!(Location)) || (preposition.text == "to" && verb.is(tags!(New))))
            && (1..=5).contains(&object.len())
            && !has(object, tags!(Preposition | Relative | Verb | CHECK))
    });
    // "Updated the `a.py` docs" changed the docs.
    let is_modifier =
        rest.get(first + 1).is_some_and(|next| next.is_noun() || next.is(tags!(CHECK)));
    if !(is_object || is_location) || is_modifier {
        return Vec::new();
    }
    let is_listed = |clause: &&Clause| {
        first + 1 == rest.len() && clause.joint.lists() && clause.tokens.iter().all(is_file)
    };
    let listed = clauses[index + 1..].iter().take_while(is_listed).map(|clause| &clause.tokens[0]);
    [&rest[first]].into_iter().chain(listed).map(|file| file.content().to_owned()).collect()
}
