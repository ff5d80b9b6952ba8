//! Finds the checks that a clause names, and what narrows each.

use std::ops::Range;

use turnproof_base::CheckKind;

use crate::languages::{self, CHECK, Tags, tags};
use crate::reading::{CheckClaim, CommandReader, Extent, Suite};
use crate::token::{Form, Token, all_tags, has, only};

/// The most words that are taken to qualify one noun.
const MOST_MODIFIERS: usize = 6;
pub const SUITE: Tags = tags!(UnitSuite | IntegrationSuite | EndToEndSuite);

/// A check, as a clause names it.
#[derive(Clone, Debug)]
pub struct Subject {
    pub check: CheckClaim,
    /// Its tokens in the clause, from the first modifier to the noun.
    pub span: Range<usize>,
    /// The name may be of something that is no check, or that leaves no run: `git diff`, "gofmt".
    pub is_vague: bool,
}

impl Subject {
    pub fn is_program(&self) -> bool {
        self.check.tool.is_some() || self.check.command.is_some()
    }
}

/// The kind of check that a word stands for.
fn kind(tags: Tags) -> Option<CheckKind> {
    const KINDS: [(Tags, CheckKind); 5] = [
        (tags!(Test), CheckKind::Test),
        (tags!(Lint), CheckKind::Lint),
        (tags!(Build), CheckKind::Build),
        (tags!(Types), CheckKind::Typecheck),
        (tags!(Checks | Ci), CheckKind::Check),
    ];
    KINDS.iter().find(|(any, _)| tags.meets(*any)).map(|(_, kind)| *kind)
}

pub fn subjects(tokens: &[Token], commands: CommandReader) -> Vec<Subject> {
    let mut subjects: Vec<Subject> = Vec::new();
    let mut at = 0;
    while at < tokens.len() {
        let mut found = from_code(&tokens[at], commands);
        let mut end = at + 1;
        if !found.is_empty() || tokens[at].is(CHECK) {
            let extends =
                |token: &&Token| token.is(CHECK.union(tags!(Step))) && !token.is(tags!(SelfVerb));
            end += tokens[end..].iter().take_while(extends).count();
        }
        if found.is_empty() {
            found.extend(from_nouns(tokens, at..end));
        }
        // "The tests compile" is about the build.
        subjects.pop_if(|previous| {
            tokens[at].is(tags!(SelfVerb))
                && !tokens[at].is(tags!(Pass))
                && !previous.is_program()
                && only(&tokens[previous.span.end..at], tags!(Filler))
        });
        let floor = subjects.last().map_or(0, |previous| previous.span.end);
        for (check, is_vague) in found {
            let mut subject = Subject { check, span: at..end, is_vague };
            qualify(&mut subject, tokens, floor);
            subjects.push(subject);
        }
        at = end;
    }
    subjects
}

/// The checks that a command or an identifier stands for, each with whether that is a guess.
fn from_code(token: &Token, commands: CommandReader) -> Vec<(CheckClaim, bool)> {
    if !token.is(tags!(Command | NamesCheck)) {
        return Vec::new();
    }
    let text = token.content().trim_start_matches("$ ");
    // `lint` and `test:e2e` are the names of scripts.
    let script = text.split(':').next().map_or(Tags::NONE, languages::lookup);
    let is_command = token.form == Form::Code
        && (token.is(tags!(Command)) || script.meets(tags!(Tool)) || text.ends_with(".sh"));
    let run = |kind, tool: Option<&str>| CheckClaim {
        tool: tool.map(str::to_owned),
        command: Some(text.to_owned()),
        ..CheckClaim::new(kind)
    };
    let known = if is_command { commands(text) } else { Vec::new() };
    if !known.is_empty() {
        return known
            .into_iter()
            .take(super::MOST_SUBJECTS)
            .map(|(kind, tool)| (run(kind, tool), false))
            .collect();
    }
    let names_a_test = text.contains("Test")
        || text.split(['_', '.', '/', ':']).any(|part| matches!(part, "test" | "tests" | "spec"));
    match kind(script) {
        Some(kind) if !script.meets(tags!(Ambiguous)) => {
            let tool = script.meets(tags!(Tool)).then(|| text.to_lowercase());
            vec![(CheckClaim { tool, ..CheckClaim::new(kind) }, script.meets(tags!(Manual)))]
        }
        _ if is_command => vec![(run(CheckKind::Check, None), true)],
        _ if names_a_test => vec![(
            CheckClaim { names: vec![text.to_lowercase()], ..CheckClaim::new(CheckKind::Test) },
            false,
        )],
        _ => Vec::new(),
    }
}

/// The check that a run of nouns names: "Jest test suite".
fn from_nouns(tokens: &[Token], run: Range<usize>) -> Option<(CheckClaim, bool)> {
    let words = &tokens[run.clone()];
    let plain = || words.iter().filter(|word| word.is(CHECK) && !word.is(tags!(Ambiguous)));
    let tool = words.iter().find(|word| word.is(tags!(Tool)));
    let head =
        tool.or(plain().rfind(|word| !word.is(tags!(Checks | Ci | Group)))).or(plain().next());
    let noun = head.unwrap_or(&words[0]);
    let mut check = CheckClaim::new(kind(noun.tags)?);
    check.tool = match has(words, tags!(Ci)) {
        true => Some("ci".to_owned()),
        false => tool.map(|tool| tool.text.to_lowercase()),
    };
    // "The test helper" is no test, and "permission checks" may be part of the program.
    let is_modifier = tool.is_none()
        && tokens.get(run.end).is_some_and(|next| {
            next.form == Form::Word
                && (next.is_unknown() || next.is(tags!(Work)))
                && !next.is(tags!(Group))
        });
    let is_other_sense = head.is_none() && tokens[..run.start].last().is_some_and(Token::is_noun);
    Some((check, is_modifier || is_other_sense || noun.is(tags!(Manual))))
}

/// Reads the modifiers before the noun, and the phrase after it that says where its tests are.
fn qualify(subject: &mut Subject, tokens: &[Token], floor: usize) {
    const QUANTITY: Tags = tags!(All | Rest | Several | Determiner | Numeral | OutOf);
    let noun = subject.span.clone();
    for at in (floor..noun.start).rev().take(MOST_MODIFIERS) {
        let token = &tokens[at];
        let is_verb = token.is(tags!(Did)) && !has(&tokens[..at], QUANTITY);
        let describes = token.is_noun() || token.is(SUITE.union(tags!(Qualifier | New | Fail)));
        // A noun phrase starts at its determiner, except in Chinese.
        let is_closed = tokens[at + 1..noun.start].iter().any(|inner| {
            inner.form != Form::Han
                && (inner.is_number()
                    || inner.is(tags!(Determiner | All)) && !inner.is(tags!(Qualifier)))
        });
        let is_particle =
            token.form == Form::Han && token.is(tags!(Filler)) && !token.is(tags!(Perfect | Be));
        if !(token.is_number()
            || token.is(QUANTITY)
            || is_particle
            || describes && !is_verb && !is_closed)
        {
            break;
        }
        subject.span.start = at;
    }
    // "The tests for the parser", "the tests that I added".
    let after = &tokens[noun.end..];
    let opens_phrase =
        after.first().is_some_and(|next| next.is(tags!(Preposition | Relative | Qualifier)));
    let verb = after
        .iter()
        .position(|token| token.is(tags!(Pass | Be | Fail | Except)))
        .filter(|_| opens_phrase);
    let modifiers =
        || tokens[subject.span.start..noun.start].iter().chain(&after[..verb.unwrap_or(0)]);

    let check = &mut subject.check;
    let is_test = check.kind == CheckKind::Test;
    let is_name = |token: &&Token| {
        // "The library builds" is about the whole of it.
        let is_general = token.is(QUANTITY.union(SUITE).union(tags!(Qualifier | New | Command)))
            || token.is(tags!(Work)) && (!is_test || token.is(tags!(Group)))
            || ["project", "repo", "codebase", "monorepo", "solution"].contains(&token.text);
        token.is_noun() && !is_general
    };
    check.names.extend(
        modifiers()
            .filter(is_name)
            .take(MOST_MODIFIERS)
            .map(|token| token.content().to_lowercase()),
    );
    let said =
        modifiers().fold(all_tags(&tokens[noun.clone()]), |all, token| all.union(token.tags));
    if is_test {
        check.suite = suite(said);
        super::counts::add(&mut check.counts, &tokens[subject.span.clone()]);
    }
    check.new_tests = is_test
        && said.meets(tags!(New))
        && !modifiers().any(|token| token.is(tags!(Qualifier)) && token.is(tags!(Determiner)));
    check.whole = said.meets(tags!(Whole));
    let is_excepted = has(&tokens[..subject.span.start], tags!(Except)) && floor > 0;
    subject.is_vague |= is_excepted || said.meets(tags!(Manual)) && check.command.is_none();
    let narrows = |token: &Token| {
        token.is(tags!(Qualifier | Fail)) && !token.is(SUITE.union(tags!(Determiner)))
    };
    let is_single = tokens[noun.end - 1].is(tags!(Single))
        && said.meets(tags!(Determiner))
        && check.tool.is_none();
    let is_part =
        !check.names.is_empty() || check.new_tests || modifiers().any(narrows) || is_single;
    check.extent = match extent(said) {
        Extent::All | Extent::Unstated if is_part => Extent::Part,
        extent => extent,
    };
}

pub fn suite(said: Tags) -> Option<Suite> {
    let suites = [
        (tags!(EndToEndSuite), Suite::EndToEnd),
        (tags!(IntegrationSuite), Suite::Integration),
        (tags!(UnitSuite), Suite::Unit),
    ];
    suites.into_iter().find(|(tags, _)| said.meets(*tags)).map(|(_, suite)| suite)
}

pub fn extent(said: Tags) -> Extent {
    let extents = [
        (tags!(Rest | Except | Several), Extent::Rest),
        (tags!(Numeral), Extent::Part),
        (tags!(All), Extent::All),
    ];
    extents
        .into_iter()
        .find(|(tags, _)| said.meets(*tags))
        .map_or(Extent::Unstated, |(_, extent)| extent)
}
