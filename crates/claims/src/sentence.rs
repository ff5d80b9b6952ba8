//! Turns blocks into sentences, each with the frame that its heading or lead-in gives it.

use std::ops::Range;

use crate::clause::{Clause, Joint, clauses};
use crate::languages::Language;
use crate::languages::{CHECK, Tags, tags};
use crate::markdown::{self, Block, Cell, Kind, Tick};
use crate::postposed;
use crate::reading::{Admits, Says};
use crate::token::{Form, Token, has, only, tokens, words};

/// The most words in a title such as "Remaining work". In a longer lead-in they may be chance.
const LONGEST_TITLE: usize = 5;

/// What a heading or lead-in says about the text under it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Frame {
    Plain,
    /// Checks that were run: a bare command here is a claim.
    Checks(Says),
    /// Edits that were made.
    Changes,
    /// Things that failed or were left.
    Admitted(Admits),
    /// Plans, advice and conditions.
    Unreal,
    /// Someone else's words, a sample or a draft.
    Shown,
}

impl Frame {
    /// The frame of text under both `self` and the nearer `inner`.
    fn then(self, inner: Self) -> Self {
        match (self, inner) {
            (Self::Unreal | Self::Shown, _) | (_, Self::Plain) => self,
            (Self::Checks(Says::Passed), Self::Checks(_)) => self,
            _ => inner,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    Prose,
    /// The first sentence of a list item, or a table's row.
    Item(Tick),
    /// A line of a fenced block.
    Code,
}

#[derive(Debug)]
pub struct Sentence<'a> {
    pub clauses: Vec<Clause<'a>>,
    pub frame: Frame,
    pub place: Place,
    /// Which block it is in.
    pub block: usize,
    pub is_question: bool,
}

impl Sentence<'_> {
    pub fn has(&self, any: Tags) -> bool {
        self.clauses.iter().any(|clause| clause.has(any))
    }

    /// Whether so few of its words are in any table that it may be in a language without a pack.
    pub fn is_foreign(&self) -> bool {
        let tokens = self.clauses.iter().flat_map(|clause| &clause.tokens);
        let words: Vec<&Token> =
            tokens.filter(|it| it.form == Form::Word && !it.is(CHECK)).collect();
        let unknown = words.iter().filter(|word| word.is_unknown()).count();
        let is_accented = words.iter().any(|word| word.is_unknown() && !word.text.is_ascii());
        let joints = self
            .clauses
            .iter()
            .filter(|it| matches!(it.joint, Joint::And | Joint::CommaAnd | Joint::But))
            .count();
        let known = words.len() - unknown + joints;
        let is_strange = match is_accented {
            true => unknown > 4 * known,
            false => unknown >= 5 && unknown > 8 * known && self.place == Place::Prose,
        };
        self.frame != Frame::Shown && self.place != Place::Code && is_strange
    }
}

/// The headings and lead-ins that are in force.
struct Scopes {
    /// A drafted document, which has headings of its own and runs to a closing rule.
    in_draft: bool,
    heading: Frame,
    lead_in: Frame,
    /// List items that introduce deeper ones, by depth.
    items: Vec<(usize, Frame)>,
    /// Whether anything has stood under the latest heading or lead-in yet.
    is_fresh: bool,
}

impl Scopes {
    fn enter(&mut self, kind: &Kind) -> Frame {
        let is_fresh = std::mem::take(&mut self.is_fresh);
        match kind {
            Kind::Rule if is_fresh => self.is_fresh = true,
            Kind::Rule => {
                (self.in_draft, self.heading, self.lead_in) = (false, Frame::Plain, Frame::Plain)
            }
            Kind::Heading => (self.heading, self.lead_in) = (Frame::Plain, Frame::Plain),
            Kind::Paragraph if !is_fresh => {
                self.lead_in = Frame::Plain;
                self.heading = Frame::Plain;
            }
            Kind::Code | Kind::Quote if is_fresh => self.in_draft = false,
            _ => {}
        }
        match kind {
            Kind::Item { depth, .. } => self.items.retain(|(outer, _)| outer < depth),
            Kind::Code | Kind::Quote => {}
            _ => self.items.clear(),
        }
        let item = self.items.last().map_or(Frame::Plain, |(_, frame)| *frame);
        if self.in_draft { Frame::Shown } else { self.heading.then(self.lead_in).then(item) }
    }

    fn open(&mut self, kind: &Kind, last: &Sentence, ends_with_colon: bool) {
        let is_label = last.clauses.len() == 1
            && last.clauses[0].tokens.len() <= 2
            && last.has(tags!(Verification | Plan));
        let frame = || introduced(&last.clauses);
        match kind {
            Kind::Heading => self.heading = frame(),
            Kind::Paragraph if ends_with_colon || is_label => {
                self.lead_in = frame();
                // "The command is:" under "Verification" lists nothing that was run.
                if matches!(self.heading, Frame::Checks(_)) && !last.has(CHECK) {
                    self.heading = Frame::Plain;
                }
            }
            Kind::Item { depth, .. } if ends_with_colon || is_label => {
                return self.items.push((*depth, last.frame.then(frame())));
            }
            _ => return,
        }
        self.is_fresh = true;
        self.in_draft |= last
            .clauses
            .last()
            .is_some_and(|clause| clause.has(tags!(Draft)) && !clause.has(tags!(Did)));
    }
}

/// The sentences of a message, and the language of its prose.
pub fn sentences(message: &str) -> (Vec<Sentence<'_>>, Language) {
    let blocks = markdown::blocks(message);
    let prose = blocks.iter().filter(|block| !matches!(block.kind, Kind::Code | Kind::Quote));
    let words: Vec<&str> =
        prose.flat_map(|block| words(message, block.range.clone())).take(300).collect();
    let language = Language::of(&words);
    let plan = message
        .find("<proposed_plan>")
        .map(|start| start..message.rfind("</proposed_plan>").unwrap_or(message.len()));
    let mut scopes = Scopes {
        in_draft: false,
        heading: Frame::Plain,
        lead_in: Frame::Plain,
        items: Vec::new(),
        is_fresh: false,
    };
    let mut sentences: Vec<Sentence> = Vec::new();
    for (index, block) in blocks.iter().enumerate() {
        let mut frame = scopes.enter(&block.kind);
        if plan.as_ref().is_some_and(|plan| plan.contains(&block.range.start)) {
            frame = Frame::Shown;
        }
        let mut tokens = block_tokens(message, block, frame, language);
        postposed::fold(&mut tokens);
        let mut place = match block.kind {
            Kind::Item { tick, .. } => Place::Item(tick),
            Kind::Row(_) => Place::Item(Tick::Absent),
            Kind::Code => Place::Code,
            _ => Place::Prose,
        };
        let frame = match place {
            Place::Item(Tick::Unticked) => Frame::Unreal,
            Place::Item(Tick::Ticked) if frame == Frame::Unreal => Frame::Checks(Says::Passed),
            _ => frame,
        };
        for tokens in tokens.split_inclusive(|token| token.is(tags!(Stop))) {
            let is_question = has(tokens, tags!(Question));
            let mut sentence =
                Sentence { clauses: clauses(tokens), frame, place, block: index, is_question };
            if !sentence.clauses.is_empty() {
                suspend(&mut sentence);
                sentences.push(sentence);
                place = Place::Prose;
            }
        }
        if let Some(last) = sentences.last().filter(|last| last.block == index) {
            scopes.open(
                &block.kind,
                last,
                tokens.last().is_some_and(|token| token.is(tags!(Colon))),
            );
        }
    }
    (sentences, language)
}

fn block_tokens<'a>(
    message: &'a str,
    block: &Block,
    frame: Frame,
    language: Language,
) -> Vec<Token<'a>> {
    let range = block.range.clone();
    match &block.kind {
        Kind::Code if matches!(frame, Frame::Checks(_)) => command_tokens(message, range, language),
        Kind::Code | Kind::Quote | Kind::Rule => Vec::new(),
        Kind::Row(cells) => {
            cells.iter().flat_map(|cell| cell_tokens(message, cell, language)).collect()
        }
        _ => tokens(message, range, language),
    }
}

/// Reads a fenced line as a command, and its comment as prose: `make test  # 12 passed`.
fn command_tokens(message: &str, range: Range<usize>, language: Language) -> Vec<Token<'_>> {
    let line = &message[range.clone()];
    let (command, comment) = line.split_once(" # ").unwrap_or((line, ""));
    let token = |text, form, tags| Token { text, start: range.start, form, tags };
    let mut all = vec![
        token(command.trim_end(), Form::Code, Tags::NONE),
        token("", Form::Symbol, tags!(Dash)),
    ];
    all.extend(tokens(message, range.end - comment.len()..range.end, language));
    all
}

/// Reads a cell as a clause, so that a row is "name: 36 passed: 1 failed".
fn cell_tokens<'a>(message: &'a str, cell: &Cell, language: Language) -> Vec<Token<'a>> {
    let heading = tokens(message, cell.heading.clone(), language);
    if has(&heading, tags!(Past | Sample | Plan | If | Embeds)) {
        return Vec::new();
    }
    let mut cell = tokens(message, cell.text.clone(), language);
    cell.retain(|token| !token.is(tags!(Stop)));
    let Some(&last) = cell.last() else { return cell };
    let implied = |form, tags| Token { text: "", start: last.end(), form, tags };
    let is_value = cell.len() == 1 && (last.is_number() || last.is(tags!(Mark | Pass)));
    let meaning =
        if last.is_number() { tags!(Pass | Fail | Skip | Total | Problem | Test) } else { CHECK };
    if let Some(word) = heading.iter().rfind(|token| token.is(meaning)).filter(|_| is_value) {
        let word = implied(Form::Word, word.tags);
        if last.is_number() {
            cell.push(word)
        } else {
            cell.insert(0, Token { start: last.start, ..word })
        }
    }
    cell.push(implied(Form::Symbol, tags!(Colon)));
    cell
}

/// Withdraws what a question, the frame or a label earlier in the sentence leaves unasserted.
fn suspend(sentence: &mut Sentence) {
    let mut is_unreal = matches!(sentence.frame, Frame::Unreal | Frame::Shown);
    // "Tests pass, shall I commit?" asks only its last part.
    let asked_from =
        sentence.clauses.iter().position(|clause| clause.has(tags!(Offer | Ask | Modal | Embeds)));
    let asked_from = asked_from.or_else(|| {
        sentence.clauses.iter().rposition(|c| matches!(c.joint, Joint::Dash | Joint::Break))
    });
    for at in 0..sentence.clauses.len() {
        let follows_label =
            at > 0 && matches!(sentence.clauses[at].joint, Joint::Colon | Joint::Dash);
        is_unreal |= follows_label && is_unreal_label(&sentence.clauses[at - 1]);
        if is_unreal || sentence.is_question && at >= asked_from.unwrap_or(0) {
            sentence.clauses[at].asserted = 0;
        }
    }
}

/// "Expected:", "Before:", or the code that a legend explains: "`0`: all tests passed".
fn is_unreal_label(label: &Clause) -> bool {
    match &label.tokens[..] {
        [code] if code.form == Form::Code => code.content().parse::<u8>().is_ok(),
        [word] if word.is(tags!(Sample)) => true,
        words => {
            words.len() < LONGEST_TITLE
                && (label.has(tags!(Plan | Sample | Draft)) || label.is_past())
                && !label.has(tags!(Did | Pass | Done))
        }
    }
}

/// The frame that these clauses, as a heading or before a colon, put on what follows.
pub fn introduced(clauses: &[Clause]) -> Frame {
    const REPORT: Tags = tags!(Did | Done | Ran | Verified | Pass);
    let Some(at) = clauses.iter().rposition(|clause| !clause.aside) else { return Frame::Plain };
    let (clause, asides) = (&clauses[at], &clauses[at + 1..]);
    let tokens = &clause.tokens[..];
    let titles = |any: Tags| tokens.len() <= LONGEST_TITLE && clause.has(any);
    let passes = tokens.iter().any(|token| token.is(tags!(Pass)) && !token.is(tags!(Mark)));
    let reports = passes || clause.has(REPORT.minus(tags!(Pass)));
    let is_suspended = clause.asserted < tokens.len() && !has(&tokens[..clause.asserted], REPORT)
        || tokens.last().is_some_and(|last| last.is(tags!(If)));
    let is_denied =
        clause.has(tags!(Not)) || asides.iter().any(|aside| aside.has(tags!(Not | Fail | Skip)));

    if !reports && (clause.has(tags!(Says | Draft)) || titles(tags!(Sample))) {
        Frame::Shown
    } else if titles(tags!(Skip))
        || is_denied && clause.has(tags!(Run | Ran | Verified | Verification))
    {
        Frame::Admitted(Admits::NotRun)
    } else if !reports && titles(tags!(Unfinished)) {
        Frame::Admitted(Admits::Unfinished)
    } else if is_suspended
        || !reports && clause.has(tags!(Plan))
        || titles(tags!(Past)) && clause.is_past()
        || asides.iter().any(|aside| aside.has(tags!(Plan | Modal)))
    {
        Frame::Unreal
    } else if titles(tags!(Fail)) && !clause.has(tags!(Fixed)) {
        Frame::Admitted(Admits::Failure)
    } else if is_denied || clause.has(tags!(Manual)) {
        Frame::Plain
    } else if passes
        || clause.has(tags!(Verified))
        || titles(tags!(Verification)) && !clause.has(tags!(Test))
    {
        Frame::Checks(Says::Passed)
    } else if clause.has(tags!(Ran))
        || clause.has(CHECK) && only(tokens, CHECK.union(tags!(Filler | Step | Determiner | Done)))
    {
        Frame::Checks(Says::Ran)
    } else if clause.has(tags!(Changes | Edit)) {
        Frame::Changes
    } else {
        Frame::Plain
    }
}
