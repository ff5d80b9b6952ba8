//! Cuts a sentence into clauses, and marks how far negations and words such as "if" reach.

use crate::languages::{Tags, tags};
use crate::token::{Form, Token, all_tags, find, has, only};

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
    /// A colon or a dash, which makes the clause before it a label.
    Colon,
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

    /// Whether what follows is a statement of its own.
    pub fn separates(self) -> bool {
        matches!(self, Self::Start | Self::But | Self::Break)
    }

    fn of(token: &Token) -> Option<Self> {
        const JOINTS: [(Tags, Joint); 6] = [
            (tags!(Comma), Joint::Comma),
            (tags!(And), Joint::And),
            (tags!(Colon | Dash), Joint::Colon),
            (tags!(Open | Close), Joint::Bracket),
            (tags!(But), Joint::But),
            (tags!(Break | Stop), Joint::Break),
        ];
        JOINTS.iter().find(|(tags, _)| token.is(*tags)).map(|(_, joint)| *joint)
    }
}

#[derive(Clone, Debug)]
pub struct Clause<'a> {
    /// Never empty.
    pub tokens: Vec<Token<'a>>,
    /// The tags of all its tokens.
    pub tags: Tags,
    pub joint: Joint,
    pub in_brackets: bool,
    /// How many of its first tokens come before any "should", "if" or "make sure".
    pub asserted: usize,
}

impl Clause<'_> {
    pub fn has(&self, any: Tags) -> bool {
        self.tags.meets(any)
    }

    /// The index of the first token that has any of the tags.
    pub fn find(&self, any: Tags) -> Option<usize> {
        if self.has(any) { find(&self.tokens, any) } else { None }
    }

    pub fn start(&self) -> usize {
        self.tokens[0].start
    }

    pub fn end(&self) -> usize {
        self.tokens[self.tokens.len() - 1].end()
    }

    /// Whether some of it is under a "should", an "if" or the like.
    pub fn is_suspended(&self) -> bool {
        self.asserted < self.tokens.len()
    }

    /// Whether the token at `index` is neither negated nor under a condition.
    pub fn affirms(&self, index: usize) -> bool {
        index < self.asserted
            && !has(&self.tokens[..index], tags!(Not))
            && !has(&self.tokens[index + 1..], tags!(If))
    }

    /// The index of the first token that has one of the tags and is affirmed.
    pub fn affirmed(&self, any: Tags) -> Option<usize> {
        let length = if self.has(any) { self.tokens.len() } else { 0 };
        (0..length).find(|at| self.tokens[*at].is(any) && self.affirms(*at))
    }

    /// Whether it tells of how things were. "On main" may be the present, and "was failing" may
    /// only name the test, so neither counts.
    pub fn is_past(&self) -> bool {
        let is_marker =
            |token: &Token| token.is(tags!(Past)) && !token.is(tags!(Fail | Preposition));
        self.tokens.iter().any(is_marker) && !self.has(tags!(Now | Still))
    }
}

pub fn clauses<'a>(tokens: &[Token<'a>]) -> Vec<Clause<'a>> {
    let mut clauses = split(tokens);
    // How far a "should" or an "if" reaches past its own clause: to a verb after "and" ("should build
    // and pass"), to any clause after "and" ("make sure that lint and tests pass"), or to the end of
    // the statement that it opens ("if it builds, the tests pass").
    let (mut reaches_verb, mut reaches_clause, mut reaches_end) = (false, false, false);
    for clause in &mut clauses {
        fold_late_negations(&mut clause.tokens);
        mark_absences(&mut clause.tokens);
        clause.tags = all_tags(&clause.tokens);
        if clause.joint.separates() || clause.tokens[0].is(tags!(Speaker)) {
            (reaches_clause, reaches_end) = (false, false);
        }
        let own = asserted_length(clause);
        let is_reached_verb = reaches_verb && clause.tokens[0].is(tags!(Pass | Did));
        let is_reached =
            reaches_end || (clause.joint == Joint::And && (reaches_clause || is_reached_verb));
        clause.asserted = if is_reached { 0 } else { own };

        reaches_clause =
            clause.is_suspended() && (clause.asserted == 0 || clause.has(tags!(Embeds | If)));
        // "Not" reaches a verb too: "not merged or pushed".
        reaches_verb =
            clause.is_suspended() || (clause.has(tags!(Not)) && clause.has(tags!(Did | Pass)));
        let opens_with_it = own < clause.tokens.len() && only(&clause.tokens[..own], tags!(Filler));
        reaches_end |= opens_with_it && !clause.in_brackets;
    }
    clauses
}

fn split<'a>(tokens: &[Token<'a>]) -> Vec<Clause<'a>> {
    let mut clauses: Vec<Clause> = Vec::new();
    let mut pending = Some(Joint::Start);
    let mut depth = 0_usize;
    for (at, token) in tokens.iter().enumerate() {
        let open =
            clauses.last().filter(|_| pending.is_none()).map_or(&[][..], |last| &last.tokens);
        if starts_marked_item(open, &tokens[at..]) {
            pending = Some(Joint::Break);
        }
        if let Some(joint) = Joint::of(token).filter(|_| !joins_problems(open, &tokens[at..])) {
            depth += usize::from(token.is(tags!(Open)));
            depth = depth.saturating_sub(usize::from(token.is(tags!(Close))));
            pending = Some(match (pending, joint) {
                (Some(Joint::Comma), Joint::And) => Joint::CommaAnd,
                (Some(earlier), _) if earlier.separates() => earlier,
                _ => joint,
            });
            continue;
        }
        match (pending.take(), clauses.last_mut()) {
            (None, Some(last)) if last.tokens.len() < LONGEST_CLAUSE => last.tokens.push(*token),
            (joint, _) => clauses.push(Clause {
                tokens: vec![*token],
                tags: Tags::NONE,
                joint: joint.unwrap_or(Joint::And),
                in_brackets: depth > 0,
                asserted: 0,
            }),
        }
    }
    clauses
}

/// Whether `rest` starts the next item of "Tests ✅ Lint ✅" or "✅ Tests ✅ Lint".
fn starts_marked_item(open: &[Token], rest: &[Token]) -> bool {
    match (open, rest) {
        ([first, _, ..], [mark, check, ..]) if first.is(tags!(Mark)) => {
            mark.is(tags!(Mark)) && check.is(tags!(CHECK))
        }
        ([_, .., mark], [check, ..]) => mark.is(tags!(Mark)) && check.is(tags!(CHECK)),
        _ => false,
    }
}

/// Whether `rest` starts with the "or" of "no errors or warnings" or "no lint or type errors".
fn joins_problems(open: &[Token], rest: &[Token]) -> bool {
    let ([.., last], [and, next, ..]) = (open, rest) else { return false };
    let problem = tags!(CHECK | Problem | Fail);
    and.is(tags!(And))
        && last.is(problem)
        && next.is(problem)
        && rest[1..].iter().take(2).any(|token| token.is(tags!(Problem | Fail)))
        && has(&open[open.len().saturating_sub(4)..], tags!(No))
}

/// Many languages negate after the verb: "bestehen nicht", 通っていません. This gives the verb the
/// meaning of the two together.
fn fold_late_negations(tokens: &mut [Token]) {
    const OPERATION: Tags = tags!(SHIPPING | Migration | Install);
    // What a word means, and what it means once it is negated.
    const NEGATED: [(Tags, Tags); 4] = [
        (tags!(Fail | Problem), tags!(Absent)),
        (tags!(Pass | SelfVerb), tags!(Fail)),
        (tags!(OPERATION | Ran | Run | Verified | Edit), tags!(Skip)),
        (tags!(Done | Fixed | Repair), tags!(Unfinished)),
    ];
    for at in 0..tokens.len() {
        let is_late_negation = tokens[at].is(tags!(Postposed)) && tokens[at].is(tags!(Not));
        if !is_late_negation {
            continue;
        }
        let is_word =
            |token: &Token| !token.is(tags!(Filler)) || token.is(tags!(Pass | Fail | Ran | Run));
        let Some(word) = tokens[..at].iter().rposition(is_word) else { continue };
        // "Ne passent pas" is negated already.
        let is_negated = has(&tokens[word.saturating_sub(2)..word], tags!(Not));
        let was = tokens[word].tags;
        if let Some((_, now)) = NEGATED.iter().find(|(any, _)| was.meets(*any) && !is_negated) {
            tokens[word].tags = was.within(tags!(OPERATION | CHECK)).union(*now);
            tokens[word + 1..=at].iter_mut().for_each(|token| token.tags = tags!(Filler));
        }
    }
}

/// Marks the trouble in "no errors", "0 failed" and "failed 0" as absent. Their "no" then no longer
/// counts as a negation, so the rest of the clause stays affirmed.
fn mark_absences(tokens: &mut [Token]) {
    let is_trouble = |token: &Token| token.is(tags!(Problem | Fail)) && !token.is(tags!(Mark));
    if let [.., trouble, zero] = tokens
        && is_trouble(trouble)
        && zero.count() == Some(0)
    {
        trouble.tags = tags!(Absent);
    }
    for at in 0..tokens.len() {
        let Some((word, rest)) = tokens[at..].split_first_mut() else { continue };
        let denies = word.is(tags!(Not)) && !word.is(tags!(Cannot | Modal | Embeds));
        if !denies && word.count() != Some(0) {
            continue;
        }
        // In "did not fix the errors", the "not" belongs to the verb.
        const VERBS: Tags =
            tags!(Pass | Run | Ran | Repair | Fixed | Edit | Verified | Verb | Leave);
        let stops = tags!(VERBS | Preposition | Modal);
        let mut reach = rest.iter().take(5).take_while(|token| !token.is(stops));
        let Some(found) = reach.position(is_trouble) else { continue };
        word.tags = tags!(Filler);
        for token in
            rest[found..].iter_mut().take_while(|token| is_trouble(token) || token.is(tags!(And)))
        {
            token.tags = tags!(Absent);
        }
    }
}

/// How many tokens come before the first that makes the rest a wish, a condition or an order.
fn asserted_length(clause: &Clause) -> usize {
    const SUSPENDS: Tags = tags!(Modal | Embeds | If);
    let tokens = &clause.tokens[..];
    // "Run the tests" is an order, but "Push succeeded" starts with a noun.
    let is_order = matches!(tokens, [verb, next, ..] if verb.is(tags!(Imperative))
        && (next.is(tags!(Determiner | Pronoun | Command)) || verb.form == Form::Han)
        && !clause.has(tags!(Perfect | Ran | Did)));
    // Where the verb comes last, so does the ending that makes a condition or a request of it all.
    let is_late = |token: &Token| {
        (token.is(tags!(Postposed)) && token.is(SUSPENDS))
            || (token.form == Form::Han && token.is(tags!(Ask)))
    };
    if is_order || tokens.iter().any(is_late) {
        return 0;
    }
    // The agent answers for what its tools and subagents say, but not for what a person says.
    let relays = |at: usize| {
        let own_source = tags!(CHECK | Command | Delegate | Step);
        tokens[at].is(tags!(Says))
            && !tokens[at].is(tags!(Filler | Did))
            && !has(&tokens[..at], own_source)
    };
    (0..tokens.len()).find(|at| tokens[*at].is(SUSPENDS) || relays(*at)).unwrap_or(tokens.len())
}
