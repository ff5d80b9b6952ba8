//! Cuts a sentence into clauses, and works out which of their words are asserted.

use crate::languages::{CHECK, Tags, tags};
use crate::token::{Form, Token, has, only};

/// Longer clauses are cut, so that work within a clause stays bounded.
const LONGEST_CLAUSE: usize = 64;

/// What joins a clause to the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Joint {
    Start,
    Comma,
    And,
    /// ", and".
    CommaAnd,
    Colon,
    Dash,
    /// An opening or closing bracket.
    Bracket,
    But,
    Break,
}

impl Joint {
    /// Whether it can join the items of a list.
    pub fn lists(self) -> bool {
        matches!(self, Self::Comma | Self::And | Self::CommaAnd)
    }
}

#[derive(Clone, Debug)]
pub struct Clause<'a> {
    /// Never empty.
    pub tokens: Vec<Token<'a>>,
    pub joint: Joint,
    /// It stands in brackets.
    pub aside: bool,
    /// How many of its first tokens are asserted, before any "should", "if" or "make sure".
    pub asserted: usize,
}

impl<'a> Clause<'a> {
    pub fn has(&self, any: Tags) -> bool {
        has(&self.tokens, any)
    }

    pub fn start(&self) -> usize {
        self.tokens.first().map_or(0, |token| token.start)
    }

    pub fn end(&self) -> usize {
        self.tokens.last().map_or(0, Token::end)
    }

    pub fn text(&self, message: &'a str) -> &'a str {
        &message[self.start()..self.end()]
    }

    /// Whether the token at `index` is stated as a fact: not negated, and under no condition.
    pub fn affirms(&self, index: usize) -> bool {
        index < self.asserted
            && !has(&self.tokens[..index], tags!(Not))
            && !has(&self.tokens[index + 1..], tags!(If))
            && !self.tokens[index + 1..].iter().take(3).any(|token| token.is(tags!(Suspends)))
    }

    /// Whether all that points to the past in it is "on main", which may also be the present.
    pub fn is_on_trunk(&self) -> bool {
        self.is_past()
            && self
                .tokens
                .iter()
                .filter(|token| token.is(tags!(Past | Temporal)))
                .all(|token| token.is(tags!(Past)) && token.is(tags!(Preposition)))
    }

    /// Whether it tells of how things were.
    pub fn is_past(&self) -> bool {
        let is_marker = |token: &Token| token.is(tags!(Past)) && !token.is(tags!(Fail));
        let ends_with_before =
            self.tokens.last().is_some_and(|t| t.is(tags!(Sample)) && t.is(tags!(Temporal)));
        (self.tokens.iter().any(is_marker) || ends_with_before) && !self.has(tags!(Now | Still))
    }

    /// Whether it tells the reader to do something.
    fn is_order(&self) -> bool {
        let mut words = self
            .tokens
            .iter()
            .skip_while(|t| t.is(tags!(Now | Mark | Perfect)) && t.form != Form::Han);
        let (Some(verb), Some(next)) = (words.next(), words.next()) else { return false };
        // "Fix applied", "Push succeeded" and "Commit `abc` is in" start with a noun.
        let is_noun = next
            .is(tags!(Be | Pass | Fail | Done | Did | Performed | Verified | Verb | OutOf))
            || verb.is(tags!(Commit)) && next.is_name();
        let is_first = verb.start == self.start() && self.joint == Joint::Start;
        let is_noun = if verb.is(tags!(Inverts)) { !is_first } else { is_noun };
        // "Clean any old files" is no verdict, as "clean build" is.
        let takes_an_object = verb.is(tags!(Weak))
            && !verb.is(tags!(Mark | Transitive | No))
            && verb.form == Form::Word
            && next.is(tags!(Determiner))
            && !next.is(tags!(Pronoun));
        (verb.is(tags!(Imperative)) || takes_an_object)
            && !is_noun
            && !self.has(tags!(Perfect | Ran))
    }
}

pub fn clauses<'a>(tokens: &[Token<'a>]) -> Vec<Clause<'a>> {
    let mut clauses = split(tokens);
    for clause in &mut clauses {
        read_absences(&mut clause.tokens);
    }
    read_moods(&mut clauses);
    clauses
}

fn split<'a>(tokens: &[Token<'a>]) -> Vec<Clause<'a>> {
    let mut clauses: Vec<Clause> = Vec::new();
    let mut pending = Some(Joint::Start);
    let mut depth = 0_usize;
    for (at, token) in tokens.iter().enumerate() {
        let open =
            clauses.last().filter(|_| pending.is_none()).map_or(&[][..], |clause| &clause.tokens);
        if starts_marked_item(open, &tokens[at..]) {
            pending = Some(Joint::Break);
        }
        if let Some(joint) = joint(token).filter(|_| !joins_words(open, &tokens[at..])) {
            depth = (depth + usize::from(token.is(tags!(Open))))
                .saturating_sub(usize::from(token.is(tags!(Close))));
            pending = Some(match (pending, joint) {
                (Some(Joint::Comma), Joint::And) => Joint::CommaAnd,
                (Some(strong @ (Joint::Start | Joint::Break | Joint::But)), _) => strong,
                _ => joint,
            });
            continue;
        }
        match (pending.take(), clauses.last_mut()) {
            (None, Some(last)) if last.tokens.len() < LONGEST_CLAUSE => last.tokens.push(*token),
            (joint, _) => clauses.push(Clause {
                tokens: vec![*token],
                joint: joint.unwrap_or(Joint::And),
                aside: depth > 0,
                asserted: 0,
            }),
        }
    }
    clauses
}

/// Whether `rest` starts the next item of "Tests ✅ Lint ✅" or "✅ Tests ✅ Lint".
fn starts_marked_item(open: &[Token], rest: &[Token]) -> bool {
    let is_mark = |token: Option<&Token>| token.is_some_and(|token| token.is(tags!(Mark)));
    let is_check = |token: Option<&Token>| token.is_some_and(|token| token.is(CHECK));
    let ends_item = open.len() > 1 && !is_mark(open.first())
        || rest.get(1).is_some_and(|t| t.is(tags!(Colon)))
            && rest.len() > 2
            && is_mark(rest.get(2));
    is_mark(open.last()) && is_check(rest.first()) && ends_item
        || is_mark(open.first()) && is_mark(rest.first()) && is_check(rest.get(1))
}

/// Whether `rest` starts with an "and" that joins two words within the open clause: "no lint or
/// type errors", "no errors or warnings", "tests for login and logout".
fn joins_words(open: &[Token], rest: &[Token]) -> bool {
    let ([.., last], [and, next, after @ ..]) = (open, rest) else { return false };
    let trouble = tags!(Problem | Fail);
    let is_denied = has(&open[open.len().saturating_sub(4)..], tags!(No));
    let are_findings = last.is(trouble) && next.is(trouble)
        || last.is(CHECK) && next.is(CHECK) && has(&after[..after.len().min(1)], trouble);
    let is_in_phrase = || {
        open.windows(2).any(|pair| pair[0].is(tags!(Test)) && pair[1].is(tags!(Preposition)))
            && !has(open, tags!(Pass | Fail | Did | Be | Ran))
    };
    and.is(tags!(And)) && (is_denied && are_findings || next.is_noun() && is_in_phrase())
}

fn joint(token: &Token) -> Option<Joint> {
    const JOINTS: [(Tags, Joint); 7] = [
        (tags!(Comma), Joint::Comma),
        (tags!(And), Joint::And),
        (tags!(Colon), Joint::Colon),
        (tags!(Dash), Joint::Dash),
        (tags!(Open | Close), Joint::Bracket),
        (tags!(But), Joint::But),
        (tags!(Break | Stop), Joint::Break),
    ];
    JOINTS.iter().find(|(tags, _)| token.is(*tags)).map(|(_, joint)| *joint)
}

/// Retags "no errors", "0 failed" and "no tests fail": they are good news, and negate nothing.
/// The problem becomes a weak verdict that keeps the tag `No`.
fn read_absences(tokens: &mut [Token]) {
    let is_trouble = |token: &Token| token.is(tags!(Problem | Fail)) && !token.is(tags!(Mark));
    let absent = |token: &Token| match token.is(tags!(Fail)) {
        true => tags!(Pass | Weak | No | Transitive),
        false => tags!(Pass | Weak | No),
    };
    // "Failed 0".
    if let [.., trouble, zero] = tokens
        && is_trouble(trouble)
        && zero.count() == Some(0)
    {
        trouble.tags = absent(trouble);
    }
    for at in 0..tokens.len() {
        let Some((word, rest)) = tokens[at..].split_first_mut() else { continue };
        let denies = word.is(tags!(Not)) && !word.is(tags!(Cannot | Modal | Embeds));
        if !denies && word.count() != Some(0) {
            continue;
        }
        let stops =
            tags!(Pass | Run | Ran | Repair | Fixed | Edit | Verified | Preposition | Verb | Leave);
        let mut reach = rest.iter().take(5).take_while(|token| !token.is(stops));
        let Some(found) = reach.position(is_trouble) else { continue };
        word.tags = tags!(Filler);
        rest[found].tags = absent(&rest[found]);
        for more in rest[found + 1..].iter_mut().take_while(|t| is_trouble(t) || t.is(tags!(And))) {
            more.tags = tags!(Filler);
        }
    }
}

/// How far past its own clause a word suspends assertion.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    None,
    /// Over further verbs of the same subject: "should compile and pass".
    Verbs,
    /// Over what is listed with its object: "to make sure that lint and tests pass".
    List,
    /// Over the statement: "If you rebuild, lint is clean and tests pass".
    Statement,
}

fn read_moods(clauses: &mut [Clause]) {
    let mut reach = Reach::None;
    let mut reach_outside = Reach::None;
    let mut in_aside = false;
    let mut lists_checks = false;
    for clause in clauses {
        match (in_aside, clause.aside) {
            (false, true) => reach_outside = reach,
            (true, false) => reach = reach_outside,
            _ => {}
        }
        in_aside = clause.aside;
        if !carries(reach, clause, lists_checks) {
            reach = Reach::None;
        }
        let (own, own_reach) = suspension(clause);
        clause.asserted = if reach == Reach::None { own } else { 0 };
        if reach == Reach::None || own_reach == Reach::Statement {
            reach = own_reach;
        }
        lists_checks = clause.tokens.last().is_some_and(|t| t.is(CHECK) || t.form == Form::Code);
    }
}

fn carries(reach: Reach, clause: &Clause, lists_checks: bool) -> bool {
    let first = &clause.tokens[0];
    let reports = first.is(tags!(Speaker)) && clause.has(tags!(Did | Ran | Verified))
        || first.form == Form::Han
            && clause.has(tags!(Now | Perfect))
            && clause.joint == Joint::Comma;
    match (reach, clause.joint) {
        (Reach::None, _) | (_, Joint::Start | Joint::Break | Joint::But) => false,
        _ if reports => false,
        (Reach::Verbs, joint) => {
            matches!(joint, Joint::And | Joint::CommaAnd | Joint::Comma)
                && first.is(tags!(Pass | Run | Be | Did | SelfVerb))
        }
        (Reach::List, Joint::Comma | Joint::CommaAnd) => lists_checks,
        (Reach::List, joint) => joint != Joint::Dash,
        (Reach::Statement, _) => true,
    }
}

/// Where in the clause assertion stops, and how far that reaches.
fn suspension(clause: &Clause) -> (usize, Reach) {
    let tokens = &clause.tokens;
    // Where the verb comes last, so does the ending that makes a condition or a request of it all.
    let ending = |any| tokens.iter().any(|token| token.is(tags!(Postposed)) && token.is(any));
    if clause.is_order() || ending(tags!(If)) {
        return (0, Reach::Statement);
    } else if ending(tags!(Modal | Embeds)) {
        return (0, Reach::None);
    }
    let reach = |at: usize| {
        let (before, word, rest) = (&tokens[..at], &tokens[at], &tokens[at + 1..]);
        // "I didn't check that lint and tests pass".
        let is_unchecked = word.is(tags!(Run | Verified | Ran))
            && has(before, tags!(Not))
            && rest.first().is_some_and(|next| next.is(tags!(Relative)));
        // 当输入为空时返回 0 holds both the condition and what follows from it.
        let is_closed = word.is(tags!(If))
            && rest.split_last().is_some_and(|(_, inner)| has(inner, tags!(Suspends)));
        if is_closed {
            Some(Reach::Verbs)
        } else if is_hearsay(before, word, rest) {
            Some(Reach::Statement)
        } else if word.is(tags!(Embeds | If)) {
            // With nothing after it, as in "Done means:", its object is the rest of the sentence.
            let governs_all = only(before, tags!(Filler | Pronoun))
                || (rest.is_empty()
                    && word.is(tags!(Embeds))
                    && at <= 2
                    && word.form != Form::Han
                    && !has(before, tags!(Relative | Preposition)));
            Some(if governs_all { Reach::Statement } else { Reach::List })
        } else if word.is(tags!(Modal)) {
            Some(if has(rest, tags!(Run | Embeds | If)) { Reach::List } else { Reach::Verbs })
        } else {
            is_unchecked.then_some(Reach::List)
        }
    };
    (0..tokens.len()).find_map(|at| Some((at, reach(at)?))).unwrap_or((tokens.len(), Reach::None))
}

/// Whether `word` gives someone else's words. The agent answers for its tools and subagents.
fn is_hearsay(before: &[Token], word: &Token, rest: &[Token]) -> bool {
    let is_own = |source: &Token| {
        source.is(CHECK.union(tags!(Delegate | Step)))
            || source.form == Form::Code
                && (source.text.contains(' ') || !source.text.contains('.'))
    };
    // "Shows" and "wrote" report speech only when someone says something of a check.
    let is_speech = !word.is(tags!(Filler | Did))
        || before.last().is_some_and(Token::is_noun) && has(rest, tags!(Pass));
    word.is(tags!(Says)) && is_speech && !before.last().is_some_and(is_own)
}
