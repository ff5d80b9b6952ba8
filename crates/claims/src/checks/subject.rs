//! Finds the checks that a clause names, and what narrows each.

use std::ops::Range;

use turnproof_base::CheckKind;

use super::tally;
use crate::clause::{Clause, Joint};
use crate::languages::{self, CHECK, Tags, tags};
use crate::reading::{Commands, Extent};
use crate::token::{Form, Token, all_tags, has};

/// The most words that are taken to qualify one noun.
const MOST_MODIFIERS: usize = 6;

/// A check, as a clause names it.
#[derive(Clone, Debug)]
pub struct Subject {
    pub kind: CheckKind,
    pub tool: Option<String>,
    pub command: Option<String>,
    pub extent: Extent,
    pub names: Vec<String>,
    /// The number or ratio of tests that stands before the noun.
    pub number: Option<Form>,
    /// Its tokens in the clause, from the first modifier to the noun.
    pub span: Range<usize>,
    /// Where it starts in the message.
    pub start: usize,
    /// The tags of its nouns. A test's own name or file has `Label`.
    pub tags: Tags,
}

impl Subject {
    pub fn new(kind: CheckKind, start: usize) -> Self {
        Self {
            kind,
            tool: None,
            command: None,
            extent: Extent::Unstated,
            names: Vec::new(),
            number: None,
            span: 0..0,
            start,
            tags: Tags::NONE,
        }
    }

    /// A tool or a command, which can be nothing but a check.
    pub fn is_program(&self) -> bool {
        self.tool.is_some() || self.command.is_some()
    }

    /// Whether it is a noun in its own right, as it is not in "the test helper".
    pub fn is_head(&self, tokens: &[Token]) -> bool {
        let is_noun = |next: &Token| next.is_unknown() || next.is(tags!(Work | Problem));
        self.is_program() || !tokens.get(self.span.end).is_some_and(is_noun)
    }

    /// Whether a weak verdict could be praise of its code: "the tests look good", "`a_test.go` ✅".
    pub fn is_doubtful(&self, verdict: &Token) -> bool {
        let is_code =
            self.kind == CheckKind::Test && verdict.form != Form::Han && self.command.is_none()
                || self.tags.meets(tags!(Ambiguous));
        let is_installed =
            self.tags.meets(tags!(Tool | Ci)) && self.command.is_none() && verdict.is(tags!(Works));
        self.tags.meets(tags!(Label)) || verdict.is(tags!(Vague)) && (is_code || is_installed)
    }
}

/// The kind of check that a word stands for.
pub fn kind(tags: Tags) -> Option<CheckKind> {
    const KINDS: [(Tags, CheckKind); 5] = [
        (tags!(Test), CheckKind::Test),
        (tags!(Lint), CheckKind::Lint),
        (tags!(Build), CheckKind::Build),
        (tags!(Types), CheckKind::Typecheck),
        (tags!(Checks | Ci), CheckKind::Check),
    ];
    KINDS.iter().find(|(any, _)| tags.meets(*any)).map(|(_, kind)| *kind)
}

pub fn subjects(tokens: &[Token], commands: Commands) -> Vec<Subject> {
    let mut subjects: Vec<Subject> = Vec::new();
    let mut at = 0;
    while at < tokens.len() {
        let mut found = named(&tokens[at], commands);
        let mut end = at + 1;
        if !found.is_empty() || tokens[at].is(CHECK) {
            let extends = |t: &&Token| t.is(CHECK.union(tags!(Step))) && !t.is(tags!(SelfVerb));
            end += tokens[end..].iter().take_while(extends).count();
        }
        if tokens[at].is(CHECK) {
            found.extend(noun(tokens, at..end));
        }
        let floor = subjects.last().map_or(0, |subject| subject.span.end);
        for mut subject in found {
            subject.span = at..end;
            qualify(&mut subject, tokens, floor);
            // "jest 12 tests" is one check.
            let is_same = |tool: &mut Subject| {
                tool.span.end == subject.span.start
                    && tool.kind == subject.kind
                    && !subject.is_program()
            };
            if let Some(tool) = subjects.pop_if(is_same) {
                (subject.tool, subject.command, subject.start) =
                    (tool.tool, tool.command, tool.start);
                subject.span.start = tool.span.start;
            }
            subjects.push(subject);
        }
        at = end;
    }
    subjects
}

/// The checks that a command or an identifier stands for.
pub fn named(token: &Token, commands: Commands) -> Vec<Subject> {
    if !token.is_name() {
        return Vec::new();
    }
    let text = token.content().trim_start_matches("$ ");
    let is_word = !text.contains(' ');
    let script = text.split(':').next().filter(|_| is_word);
    let tags = script.map_or(Tags::NONE, languages::lookup);
    let is_script = text.starts_with("./")
        || text.ends_with(".sh")
        || text.contains('/') && !text.contains('.');
    if token.form == Form::Code
        && (!is_word || is_script || tags.meets(tags!(Tool)) || text == "make")
    {
        let checks = command(text, token.start, commands);
        if !checks.is_empty() {
            return checks;
        }
    }
    let subject = match kind(tags) {
        Some(kind) if !tags.meets(tags!(Ambiguous)) => {
            let tool = tags.meets(tags!(Tool)).then(|| text.to_lowercase());
            Subject { tool, tags, ..Subject::new(kind, token.start) }
        }
        None if is_word && is_test_name(text) => Subject {
            names: vec![text.to_lowercase()],
            tags: tags!(Label),
            ..Subject::new(CheckKind::Test, token.start)
        },
        _ => return Vec::new(),
    };
    vec![subject]
}

/// The checks that a command line runs.
fn command(line: &str, start: usize, commands: Commands) -> Vec<Subject> {
    let subject = |(kind, tool): (_, Option<&str>)| Subject {
        tool: tool.map(str::to_owned),
        command: Some(line.to_owned()),
        ..Subject::new(kind, start)
    };
    commands(line).into_iter().take(super::MOST_SUBJECTS).map(subject).collect()
}

/// `test_slug`, `TestSlug`, `SlugTest`, `slug.spec.ts`, `tests/slug.rs`.
fn is_test_name(name: &str) -> bool {
    let is_camel = |rest: &str| rest.starts_with(|c: char| c.is_ascii_uppercase());
    name.split(['_', '.', '/', ':']).any(|part| matches!(part, "test" | "tests" | "spec"))
        || ["Test", "test"].iter().any(|prefix| name.strip_prefix(prefix).is_some_and(is_camel))
        || name.ends_with("Test")
        || name.ends_with("Tests")
}

/// The check that a run of nouns names: "Jest test suite".
fn noun(tokens: &[Token], run: Range<usize>) -> Option<Subject> {
    let words = &tokens[run.clone()];
    let sure = || words.iter().filter(|word| word.is(CHECK) && !word.is(tags!(Ambiguous)));
    let is_sure = sure().next().is_some();
    let is_qualified = tokens[..run.start].last().is_some_and(|word| {
        word.is_noun()
            || word.is(tags!(Rest | Manual | Determiner)) && words[0].form == Form::Han
            || word.is(tags!(Rest))
    });
    if !is_sure && is_qualified {
        return None;
    }
    let tool = words.iter().find(|word| word.is(tags!(Tool)));
    let head = tool
        .or(sure().rfind(|word| !word.is(tags!(Checks | Ci | Group))))
        .or(sure().rfind(|word| word.is(tags!(Group))))
        .unwrap_or(&words[0]);
    let tags = words
        .iter()
        .filter(|word| word.is(CHECK))
        .fold(Tags::NONE, |all, word| all.union(word.tags));
    let qualifiers = words.iter().filter(|word| word.is(tags!(Qualifier)));
    Some(Subject {
        tool: if tags.meets(tags!(Ci)) {
            Some("ci".to_owned())
        } else {
            tool.map(|tool| tool.text.to_lowercase())
        },
        names: qualifiers.map(|word| word.text.to_lowercase()).collect(),
        tags: if is_sure { tags.minus(tags!(Ambiguous)) } else { tags },
        ..Subject::new(kind(head.tags)?, words[0].start)
    })
}

/// Reads the modifiers before the noun, and the phrase after it that says where its tests are.
fn qualify(subject: &mut Subject, tokens: &[Token], floor: usize) {
    let noun = subject.span.clone();
    let is_test = subject.kind == CheckKind::Test;
    // A noun phrase starts at its determiner, except in Chinese.
    let mut is_closed = false;
    let mut quantity = Tags::NONE;
    for at in (floor..noun.start).rev().take(MOST_MODIFIERS) {
        let token = &tokens[at];
        let is_verb = token.is(tags!(Did))
            && tokens[..at].last().is_none_or(|t| t.is(tags!(Filler | Mark)) && !t.is(tags!(All)));
        let is_particle =
            token.form == Form::Han && token.is(tags!(Filler)) && !token.is(tags!(Perfect | Be));
        if token.is_number() {
            subject.number = subject.number.or(tally::exact(tokens, at));
            is_closed = tokens[noun.start].form != Form::Han;
        } else if token.is(tags!(All | Both | Rest | Several | Determiner | Numeral | OutOf)) {
            quantity = quantity.union(token.tags);
            is_closed |= token.is(tags!(Determiner | All)) && token.form != Form::Han;
        } else if !is_closed && !is_verb && (token.is_noun() || token.is(tags!(Qualifier))) {
            // "The library builds" is about the whole of it.
            if is_test || !token.is(tags!(Work)) || token.is(tags!(Qualifier)) {
                subject.names.insert(0, token.content().to_lowercase());
            }
        } else if !is_closed && token.is(tags!(Fail)) {
            // "The failing tests" are some of them.
            quantity = quantity.union(tags!(Numeral));
        } else if !is_particle && !token.is(tags!(Launcher | Total)) {
            break;
        }
        (subject.span.start, subject.start) = (at, token.start);
    }
    let after = &tokens[noun.end..];
    let opens_phrase = |t: &Token| {
        t.is(tags!(Preposition | Relative | Qualifier)) && !t.is(tags!(With | Filler))
            || t.is(tags!(Speaker))
    };
    if after.first().is_some_and(opens_phrase) {
        let phrase = after.iter().take_while(|token| !token.is(tags!(Pass | Be)));
        let names = phrase.filter(|t| t.is_name() || t.is_unknown() || t.is(tags!(Qualifier)));
        subject.names.extend(names.take(MOST_MODIFIERS).map(|t| t.content().to_lowercase()));
    }
    if !is_test || subject.tags.meets(tags!(Group)) {
        subject.number = None;
    }
    subject.tags = subject.tags.union(quantity.within(tags!(Whole)));
    let is_single = subject.tags.meets(tags!(Single))
        && !subject.tags.meets(tags!(Group | Tool))
        && quantity.meets(tags!(Determiner));
    subject.extent = match extent(quantity) {
        Extent::Rest => Extent::Rest,
        _ if !subject.names.is_empty() || is_single => Extent::Part,
        extent => extent,
    };
}

pub fn extent(quantity: Tags) -> Extent {
    if quantity.meets(tags!(Rest | Except | Several)) {
        Extent::Rest
    } else if quantity.meets(tags!(Both | Numeral)) {
        Extent::Part
    } else if quantity.meets(tags!(All)) {
        Extent::All
    } else {
        Extent::Unstated
    }
}

/// Whether the clause names a check and says nothing about it.
pub fn is_bare(clause: &Clause, subjects: &[Subject]) -> bool {
    let Some(subject) = subjects.first().filter(|_| clause.asserted > 0) else { return false };
    let (lead, rest) = (&clause.tokens[..subject.span.start], &clause.tokens[subject.span.end..]);
    let is_phrase = rest.first().is_some_and(|t| t.is(tags!(Preposition)))
        && !has(rest, tags!(Be | Fail | Not | Modal | Skip));
    let is_empty = |t: &Token| t.is(tags!(Filler | With | Run | Ran)) || t.is_number();
    lead.iter().all(|t| t.is(tags!(Filler | With)))
        && !all_tags(lead).meets(tags!(Be | Still))
        && (is_phrase || rest.iter().all(is_empty) && !has(rest, tags!(Be)))
}

/// Reads "backend and web tests" as two checks.
pub fn share_noun(before: Option<&Clause>, clause: &Clause, subjects: &mut Vec<Subject>) {
    let Some(shared) = subjects.first_mut().filter(|s| s.span.start == 0 && !s.names.is_empty())
    else {
        return;
    };
    let Some(before) = before.filter(|_| clause.joint == Joint::And) else { return };
    let mut words = before.tokens.iter().filter(|token| !token.is(tags!(Determiner | All | Both)));
    if let (Some(word), None) = (words.next(), words.next())
        && (word.is_noun() || word.is(tags!(Qualifier)))
        && !word.is(CHECK.union(tags!(Did)))
    {
        shared.start = before.start();
        let other =
            Subject { names: vec![word.content().to_lowercase()], number: None, ..shared.clone() };
        subjects.insert(0, other);
    }
}
