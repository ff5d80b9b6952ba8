//! Finds the checks that a clause names, and what narrows each.

use std::ops::Range;

use crate::evidence::CheckKind;
use crate::evidence::message::Extent;
use crate::evidence::message::token::{Form, Token, has};
use crate::evidence::message::vocabulary::{self, CHECK, Tags, tags};
use crate::evidence::shell::{Role, Script};
use crate::transcript::Dialect;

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
    /// The tags of its nouns.
    pub tags: Tags,
}

impl Subject {
    pub fn of_kind(kind: CheckKind, start: usize) -> Self {
        let (tool, command, number) = (None, None, None);
        Self {
            kind,
            tool,
            command,
            extent: Extent::Unstated,
            names: Vec::new(),
            number,
            span: 0..0,
            start,
            tags: Tags::NONE,
        }
    }

    /// A tool or a command, which can be nothing but a check.
    pub fn is_program(&self) -> bool {
        self.tool.is_some() || self.command.is_some()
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

pub fn subjects(tokens: &[Token]) -> Vec<Subject> {
    let mut subjects: Vec<Subject> = Vec::new();
    let mut at = 0;
    while at < tokens.len() {
        let floor = subjects.last().map_or(0, |subject| subject.span.end);
        let mut found = named(&tokens[at]);
        let mut end = at + 1;
        if !found.is_empty() || tokens[at].is(CHECK) {
            end += tokens[end..]
                .iter()
                .take_while(|t| t.is(CHECK.union(tags!(Step))) && !t.is(tags!(SelfVerb)))
                .count();
        }
        if found.is_empty() && tokens[at].is(CHECK) {
            found.extend(noun(tokens, at..end));
        }
        for mut subject in found {
            subject.span = at..end;
            qualify(&mut subject, tokens, floor);
            subjects.push(subject);
        }
        at = end;
    }
    subjects
}

/// The checks that a command or an identifier stands for.
pub fn named(token: &Token) -> Vec<Subject> {
    if !token.is_name() {
        return Vec::new();
    }
    let text = token.content().trim_start_matches("$ ");
    let is_one_word = !text.contains(' ');
    let tags = if is_one_word {
        vocabulary::lookup(text.split(':').next().unwrap_or(text))
    } else {
        Tags::NONE
    };
    if is_one_word && !tags.meets(CHECK) && is_test_name(text) {
        let subject = Subject::of_kind(CheckKind::Test, token.start);
        return vec![Subject { extent: Extent::Part, names: vec![text.to_lowercase()], ..subject }];
    }
    let could_be_command = token.form == Form::Code
        && (!is_one_word || tags.meets(tags!(Tool)) || text.contains('/') || text == "make");
    let steps =
        if could_be_command { Script::parse(text, Dialect::Posix, &[]).steps } else { Vec::new() };
    let checks = steps.iter().filter_map(|step| match &step.role {
        Role::Check(check) => Some((check.kind, check.tool)),
        Role::Ci => Some((CheckKind::Check, Some("ci"))),
        _ => None,
    });
    let command = |(kind, tool): (_, Option<&str>)| Subject {
        tool: tool.map(str::to_owned),
        command: Some(text.to_owned()),
        ..Subject::of_kind(kind, token.start)
    };
    let mut subjects: Vec<Subject> = checks.map(command).collect();
    if subjects.is_empty() && !tags.meets(tags!(Ambiguous)) {
        let tool = tags.meets(tags!(Tool)).then(|| text.to_lowercase());
        subjects
            .extend(kind(tags).map(|kind| Subject { tool, ..Subject::of_kind(kind, token.start) }));
    }
    subjects
}

/// `test_slug`, `TestSlug`, `SlugTest`, `slug.spec.ts`, `tests/slug.rs`.
fn is_test_name(name: &str) -> bool {
    let is_word = |part: &str| matches!(part, "test" | "tests" | "spec");
    let is_camel = |rest: &str| rest.starts_with(|c: char| c.is_ascii_uppercase());
    !name.ends_with(".sh")
        && (name.split(['_', '.', '/', ':']).any(is_word)
            || ["Test", "test"]
                .iter()
                .any(|prefix| name.strip_prefix(prefix).is_some_and(is_camel))
            || name.ends_with("Test")
            || name.ends_with("Tests"))
}

/// The check that a run of nouns names: "Jest test suite".
fn noun(tokens: &[Token], run: Range<usize>) -> Option<Subject> {
    let words = &tokens[run.clone()];
    let is_sure = |token: &&Token| token.is(CHECK) && !token.is(tags!(Ambiguous));
    let is_qualified = run.start.checked_sub(1).is_some_and(|before| {
        let before = &tokens[before];
        before.is_unknown()
            || before.is_name()
            || before.is(tags!(
                Verification | Work | Problem | Obstacle | Label | Manual | Edit | Commit | Pronoun
            )) && !before.is(tags!(Filler))
    });
    if !words.iter().any(|t| is_sure(&t)) && is_qualified {
        return None;
    }
    let tool = words.iter().find(|token| token.is(tags!(Tool)));
    let specific = words.iter().filter(is_sure).rfind(|token| !token.is(tags!(Checks | Ci)));
    let head = tool.or(specific).unwrap_or(&words[0]);
    let mut subject = Subject::of_kind(kind(head.tags)?, words[0].start);
    subject.tool = tool.map(|tool| tool.text.to_lowercase());
    if has(words, tags!(Ci)) {
        subject.tool = Some("ci".to_owned());
    }
    subject.tags =
        words.iter().filter(|t| t.is(CHECK)).fold(Tags::NONE, |tags, word| tags.union(word.tags));
    if words.iter().any(|t| is_sure(&t)) {
        subject.tags = subject.tags.minus(tags!(Ambiguous));
    }
    subject
        .names
        .extend(words.iter().filter(|t| t.is(tags!(Qualifier))).map(|t| t.text.to_lowercase()));
    Some(subject)
}

/// Reads the modifiers before the noun, and the phrase after it that says where its tests are.
fn qualify(subject: &mut Subject, tokens: &[Token], floor: usize) {
    let noun = subject.span.clone();
    let mut is_determined = false;
    let mut quantity = Tags::NONE;
    for at in (floor..noun.start).rev().take(MOST_MODIFIERS) {
        let token = &tokens[at];
        let is_name = token.is_unknown()
            || token.is_name()
            || token.is(tags!(Qualifier | Work | Group | Migration | Verification));
        let is_verb = token.is(tags!(Did))
            && (at == 0
                || tokens[at - 1].is(tags!(Speaker | Filler)) && !tokens[at - 1].is(tags!(All)));
        if token.is_number() {
            subject.number = subject.number.or(exact(tokens, at));
            is_determined = token.form != Form::Han && tokens[noun.start].form != Form::Han;
        } else if token.is(tags!(All | Both | Rest | Several | Determiner | Numeral | OutOf)) {
            quantity = quantity.union(token.tags);
            is_determined |= token.is(tags!(Determiner | All))
                && !token.is(tags!(Work))
                && token.form != Form::Han;
        } else if is_name && !is_determined && !is_verb {
            subject.names.insert(0, token.content().to_lowercase());
        } else if token.is(tags!(Fail)) && !is_determined {
            quantity = quantity.union(tags!(Several));
        } else if !(token.is(tags!(Launcher | Total))
            || token.form == Form::Han && token.is(tags!(Filler)) && !token.is(tags!(Perfect | Be)))
        {
            break;
        }
        subject.span.start = at;
        subject.start = token.start;
    }
    let after = &tokens[noun.end..];
    if after.first().is_some_and(|t| {
        t.is(tags!(Preposition | Relative)) && !t.is(tags!(With | Filler)) || t.is(tags!(Speaker))
    }) {
        let phrase = after.iter().take_while(|token| !token.is(tags!(Pass | Be)));
        let names = phrase.filter(|t| t.is_name() || t.is_unknown() || t.is(tags!(Qualifier)));
        subject.names.extend(names.take(MOST_MODIFIERS).map(|t| t.content().to_lowercase()));
    }
    if subject.kind != CheckKind::Test || subject.tags.meets(tags!(Group)) {
        subject.number = None;
    }
    let is_single = subject.tags.meets(tags!(Single))
        && !subject.tags.meets(tags!(Group | Tool))
        && !quantity.meets(tags!(All))
        && !has(&tokens[subject.span.clone()], tags!(Launcher));
    subject.extent = match extent(quantity) {
        Extent::Rest => Extent::Rest,
        _ if !subject.names.is_empty() || is_single => Extent::Part,
        extent => extent,
    };
}

pub fn extent(quantity: Tags) -> Extent {
    if quantity.meets(tags!(Rest | Except)) {
        Extent::Rest
    } else if quantity.meets(tags!(Both | Several | Numeral)) {
        Extent::Part
    } else if quantity.meets(tags!(All)) {
        Extent::All
    } else {
        Extent::Unstated
    }
}

/// The number at `at`, unless it is approximate or a label. "6 of 7" is read as `6/7`.
pub fn exact(tokens: &[Token], at: usize) -> Option<Form> {
    let before = |back: usize| at.checked_sub(back).map(|at| &tokens[at]);
    let is_approximate = before(1)
        .is_some_and(|t| t.is(tags!(Approximate | Label)) && !t.is(tags!(Filler)))
        || tokens.get(at + 1).is_some_and(|t| {
            t.is(tags!(Approximate)) && t.form == Form::Han
                || t.is(tags!(Unit)) && !t.is(tags!(Filler))
        });
    if is_approximate {
        return None;
    }
    let Some(whole) = tokens[at].count() else {
        return Some(tokens[at].form)
            .filter(|form| matches!(form, Form::Ratio(part, whole) if part <= whole));
    };
    let of = (1..=2).find(|back| before(*back).is_some_and(|t| t.is(tags!(OutOf))));
    let part =
        of.and_then(|back| before(back + 1)).and_then(Token::count).filter(|part| *part <= whole);
    Some(part.map_or(tokens[at].form, |part| Form::Ratio(part, whole)))
}
