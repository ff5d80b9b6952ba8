//! Finds the checks that a clause names, and what narrows each.

use std::ops::Range;

use turnproof_base::CheckKind;

use super::counts;
use crate::languages::{self, Tags, tags};
use crate::reading::{CheckClaim, CommandReader, Extent, Suite};
use crate::token::{Form, Token, all_tags, find, has, only};

/// The most words that are taken to qualify one noun.
const MOST_MODIFIERS: usize = 6;
/// The most checks that one result can cover.
pub const MOST_SUBJECTS: usize = 12;

/// A check, as a clause names it.
#[derive(Clone, Debug)]
pub struct Subject {
    pub check: CheckClaim,
    /// Its tokens in the clause, from the first modifier to the noun.
    pub span: Range<usize>,
    /// The name may be of something that is no check, or that leaves no run: `git diff`, "gofmt".
    pub is_vague: bool,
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
        if !found.is_empty() || tokens[at].is(tags!(CHECK)) {
            let extends =
                |token: &&Token| token.is(tags!(CHECK | Step)) && !token.is(tags!(SelfVerb));
            end += tokens[end..].iter().take_while(extends).count();
        }
        if found.is_empty() {
            found.extend(from_nouns(tokens, at..end));
        }
        // "The tests compile" is about the build.
        subjects.pop_if(|previous| {
            tokens[at].is(tags!(SelfVerb))
                && !tokens[at].is(tags!(Pass))
                && !previous.check.names_a_program()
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
        let known = known.into_iter().take(MOST_SUBJECTS);
        return known.map(|(kind, tool)| (run(kind, tool), false)).collect();
    }
    let names_a_test = text.contains("Test")
        || text.split(['_', '.', '/', ':']).any(|part| matches!(part, "test" | "tests" | "spec"));
    match kind(script) {
        Some(kind) if !script.meets(tags!(Ambiguous)) => {
            let tool = script.meets(tags!(Tool)).then(|| text.to_lowercase());
            vec![(CheckClaim { tool, ..CheckClaim::new(kind) }, script.meets(tags!(Manual)))]
        }
        _ if is_command => vec![(run(CheckKind::Check, None), true)],
        _ if names_a_test => {
            let names = vec![text.to_lowercase()];
            vec![(CheckClaim { names, ..CheckClaim::new(CheckKind::Test) }, false)]
        }
        _ => Vec::new(),
    }
}

/// The check that a run of nouns names, such as "Jest test suite", and whether that is a guess.
fn from_nouns(tokens: &[Token], run: Range<usize>) -> Option<(CheckClaim, bool)> {
    let words = &tokens[run.clone()];
    let plain = || words.iter().filter(|word| word.is(tags!(CHECK)) && !word.is(tags!(Ambiguous)));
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
    let describes_next = tool.is_none()
        && tokens.get(run.end).is_some_and(|next| {
            next.form == Form::Word
                && (next.is_unknown() || next.is(tags!(Work)))
                && !next.is(tags!(Group))
        });
    let is_other_sense = head.is_none() && tokens[..run.start].last().is_some_and(Token::is_noun);
    Some((check, describes_next || is_other_sense || noun.is(tags!(Manual))))
}

const QUANTITY: Tags = tags!(All | Rest | Several | Determiner | Numeral | OutOf);

/// Whether the token at `at` still describes the noun at `noun`, as in "all 12 new parser tests".
fn is_modifier(tokens: &[Token], at: usize, noun: usize) -> bool {
    let token = &tokens[at];
    let describes = token.is_noun() || token.is(tags!(SUITE | Qualifier | New | Fail));
    // "Added tests", but "the added tests".
    let is_verb = token.is(tags!(Did)) && !has(&tokens[..at], QUANTITY);
    // A noun phrase starts at its determiner or its number, except in Chinese.
    let starts_phrase = |inner: &Token| {
        let is_determiner = inner.is(tags!(Determiner | All)) && !inner.is(tags!(Qualifier));
        inner.form != Form::Han && (inner.is_number() || is_determiner)
    };
    let is_outside = is_verb || tokens[at + 1..noun].iter().any(starts_phrase);
    // Such as 的 and の.
    let is_particle =
        token.form == Form::Han && token.is(tags!(Filler)) && !token.is(tags!(Perfect | Be));
    token.is_number() || token.is(QUANTITY) || is_particle || (describes && !is_outside)
}

/// Reads the modifiers before the noun, from `floor` on, and the phrase after it that says which
/// are meant: "the tests for the parser", "the tests that I added".
fn qualify(subject: &mut Subject, tokens: &[Token], floor: usize) {
    let noun = subject.span.clone();
    let before = (floor..noun.start).rev().take(MOST_MODIFIERS);
    subject.span.start -= before.take_while(|at| is_modifier(tokens, *at, noun.start)).count();
    let after = &tokens[noun.end..];
    let opens_phrase =
        after.first().is_some_and(|next| next.is(tags!(Preposition | Relative | Qualifier)));
    let verb = find(after, tags!(Pass | Be | Fail | Except)).filter(|_| opens_phrase);
    let modifiers =
        || tokens[subject.span.start..noun.start].iter().chain(&after[..verb.unwrap_or(0)]);
    let said =
        modifiers().fold(all_tags(&tokens[noun.clone()]), |all, token| all.union(token.tags));

    let check = &mut subject.check;
    let is_test = check.kind == CheckKind::Test;
    let is_name = |token: &&Token| {
        // "The library builds" is about all of the project, but "the library tests" are some of them.
        let is_the_project = (token.is(tags!(Work)) && (!is_test || token.is(tags!(Group))))
            || ["project", "repo", "codebase", "monorepo", "solution"].contains(&token.text);
        token.is_noun()
            && !is_the_project
            && !token.is(tags!(QUANTITY | SUITE | Qualifier | New | Command))
    };
    check.names.extend(modifiers().filter(is_name).take(MOST_MODIFIERS).map(Token::lower_case));
    if is_test {
        check.suite = suite(said);
        counts::add(&mut check.counts, &tokens[subject.span.clone()]);
        // "The new and existing tests" are all of them.
        check.new_tests = said.meets(tags!(New)) && !modifiers().any(Token::is_neutral_qualifier);
    }
    check.whole = said.meets(tags!(Whole));
    // "All tests except the e2e tests" claims nothing of the second.
    let is_excepted = floor > 0 && has(&tokens[..subject.span.start], tags!(Except));
    subject.is_vague |= is_excepted || (said.meets(tags!(Manual)) && check.command.is_none());
    let narrows =
        |token: &Token| token.is(tags!(Qualifier | Fail)) && !token.is(tags!(SUITE | Determiner));
    // "The test passes" is about one test.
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

/// Joins two names of one check: "`pytest`: 12 tests pass", "the tests (`npm test`)".
pub fn merged(subjects: Vec<Subject>) -> Vec<Subject> {
    let mut merged: Vec<Subject> = Vec::new();
    for next in subjects {
        let is_same = |last: &mut Subject| {
            last.is_vague == next.is_vague && is_one_check(&last.check, &next.check)
        };
        let Some(last) = merged.pop_if(is_same) else {
            merged.push(next);
            continue;
        };
        let is_more_exact = next.check.names_a_program()
            || (next.check.kind != CheckKind::Check && !last.check.names_a_program());
        let (mut kept, dropped) =
            if is_more_exact { (next, last.check) } else { (last, next.check) };
        let check = &mut kept.check;
        if check.kind == dropped.kind {
            check.names.extend(dropped.names);
            check.suite = check.suite.or(dropped.suite);
            check.new_tests |= dropped.new_tests;
            check.whole |= dropped.whole;
            check.counts.passed = check.counts.passed.or(dropped.counts.passed);
            if check.extent == Extent::Unstated {
                check.extent = dropped.extent;
            }
        }
        merged.push(kept);
    }
    merged
}

fn is_one_check(first: &CheckClaim, second: &CheckClaim) -> bool {
    // Just "the tests", or just "the checks".
    let is_plain = |check: &CheckClaim| {
        !check.names_a_program() && check.names.is_empty() && check.suite.is_none()
    };
    let is_any_check = |check: &CheckClaim| is_plain(check) && check.kind == CheckKind::Check;
    let is_one_kind = first.kind == second.kind
        && first.suite.zip(second.suite).is_none_or(|(one, other)| one == other);
    let explains_the_other = first.names_a_program() != second.names_a_program()
        || (is_plain(first) && !first.new_tests);
    is_any_check(first) || is_any_check(second) || (is_one_kind && explains_the_other)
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
