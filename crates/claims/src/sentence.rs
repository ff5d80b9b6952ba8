//! Cuts a message into sentences, each with the heading or lead-in that it stands under.

use std::ops::Range;
use std::rc::Rc;

use turnproof_base::text;

use crate::clause::{Clause, Joint, clauses};
use crate::languages::{Claims, Language, Tags, lookup, tags};
use crate::markdown::{self, Block, Cell, Kind, Tick};
use crate::token::{Form, Token, all_tags, has};
use crate::tokenizer::{tags_by_shape, tokens, words};

/// The most words in a title such as "Next steps". In a longer lead-in they may be chance.
pub const LONGEST_TITLE: usize = 5;
/// How many words of a heading are kept, from its end.
const LONGEST_HEADING: usize = 12;
/// A longer sentence is cut, so that work within a sentence stays bounded.
const LONGEST_SENTENCE: usize = 200;
/// The most bytes in a quote.
const LONGEST_QUOTE: usize = 400;
/// How many words it takes to tell a language.
const LANGUAGE_SAMPLE: usize = 80;

/// What a heading makes of the text under it. The later variant wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Frame {
    #[default]
    Plain,
    /// Plans, advice and conditions.
    Planned,
    /// Someone else's words, a sample or a draft. Such text is not read.
    Shown,
}

/// A heading, a line that ends in a colon, or a list item that introduces deeper ones.
#[derive(Debug, Default)]
pub struct Heading<'a> {
    pub tokens: Vec<Token<'a>>,
    pub tags: Tags,
    pub frame: Frame,
}

/// How a sentence is laid out in the message.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    Prose,
    /// The first sentence of a list item.
    Item(Tick),
    Row,
    Heading,
    /// A line of a fenced block.
    Code,
}

#[derive(Debug)]
pub struct Sentence<'a> {
    pub message: &'a str,
    /// Never empty.
    pub clauses: Vec<Clause<'a>>,
    /// The tags of all its clauses.
    pub tags: Tags,
    pub heading: Rc<Heading<'a>>,
    pub layout: Layout,
    pub language: Language,
    /// Whether it follows another sentence of the same paragraph or list item.
    pub continues: bool,
    pub is_question: bool,
    pub heads_a_list: bool,
}

impl<'a> Sentence<'a> {
    pub fn has(&self, any: Tags) -> bool {
        self.tags.meets(any)
    }

    pub fn tokens(&self) -> impl Iterator<Item = &Token<'a>> + Clone {
        self.clauses.iter().flat_map(|clause| &clause.tokens)
    }

    pub fn whole_quote(&self) -> &'a str {
        self.quote(0, self.clauses.len() - 1)
    }

    /// The text of these clauses, with the other half of a bracket or of bold marks that it cuts.
    pub fn quote(&self, first: usize, last: usize) -> &'a str {
        let (mut start, mut end) = (self.clauses[first].start(), self.clauses[last].end());
        for (open, close) in [("(", ")"), ("（", "）"), ("**", "**")] {
            let count = |mark| self.message[start..end].matches(mark).count();
            let is_cut =
                if open == close { count(open) % 2 == 1 } else { count(open) != count(close) };
            if is_cut && self.message[end..].starts_with(close) {
                end += close.len();
            } else if is_cut && self.message[..start].ends_with(open) {
                start -= open.len();
            }
        }
        text::whole_tail(&self.message[start..end], LONGEST_QUOTE)
    }

    /// Whether the reader has been measured on such claims in the language of this clause. "Lint: OK"
    /// is English in any message.
    pub fn is_measured(&self, clause: &Clause, claims: Claims) -> bool {
        let is_english = |token: &Token| match token.form {
            Form::Han => false,
            Form::Word if self.language.own_vocabulary().is_some() => {
                token.text.is_ascii() && (token.is_unknown() || lookup(token.text) != Tags::NONE)
            }
            _ => true,
        };
        clause.tokens.iter().all(is_english)
            || (!self.language.is_english() && self.language.is_measured_on(claims))
    }
}

/// The headings that are in force, outermost first, each with the rank of its block.
#[derive(Default)]
struct Outline<'a> {
    open: Vec<(usize, Rc<Heading<'a>>)>,
    /// Whether nothing has stood under the latest heading yet.
    is_fresh: bool,
    /// A drafted document has headings of its own, and runs to a closing rule.
    in_draft: bool,
}

impl<'a> Outline<'a> {
    /// A block ends every heading of its own rank or a higher one.
    fn rank(kind: &Kind) -> usize {
        match kind {
            Kind::Heading | Kind::Rule => 0,
            Kind::Paragraph => 1,
            Kind::Row(_) => 2,
            Kind::Item { depth, .. } => 2 + depth,
            Kind::Code | Kind::Quote => usize::MAX,
        }
    }

    /// Moves on to a block, and gives its heading.
    fn enter(&mut self, kind: &Kind) -> Rc<Heading<'a>> {
        match (kind, std::mem::take(&mut self.is_fresh)) {
            (Kind::Rule, true) => self.is_fresh = true,
            (Kind::Paragraph, true) => {}
            // Only the first paragraph belongs to a heading. A later one may have moved on.
            (Kind::Paragraph, false) => self.open.clear(),
            (_, is_fresh) => {
                // A draft in a fence or a quotation ends with it.
                let was_enclosed = is_fresh && matches!(kind, Kind::Code | Kind::Quote);
                self.in_draft &= !was_enclosed && *kind != Kind::Rule;
                self.open.retain(|(rank, _)| *rank < Self::rank(kind));
            }
        }
        self.open.last().map(|(_, heading)| Rc::clone(heading)).unwrap_or_default()
    }

    fn open(&mut self, kind: &Kind, sentence: &Sentence<'a>) {
        let mut tokens: Vec<Token> = sentence.tokens().copied().collect();
        tokens.drain(..tokens.len().saturating_sub(LONGEST_HEADING));
        let last = sentence
            .clauses
            .iter()
            .rfind(|clause| !clause.in_brackets)
            .unwrap_or(&sentence.clauses[0]);
        let frame = frame_under(last).max(sentence.heading.frame);
        self.open
            .push((Self::rank(kind), Rc::new(Heading { tags: all_tags(&tokens), tokens, frame })));
        if !matches!(kind, Kind::Item { .. }) {
            self.is_fresh = true;
            self.in_draft |= last.has(tags!(Draft)) && !last.has(tags!(Did));
        }
    }
}

/// What a clause, as a heading or a label, makes of what follows it.
fn frame_under(clause: &Clause) -> Frame {
    let reports = clause.affirmed(tags!(Did | Done | Ran | Verified | Pass)).is_some();
    let is_title = clause.tokens.len() <= LONGEST_TITLE;
    if reports {
        Frame::Plain
    } else if clause.has(tags!(Draft)) || (is_title && clause.has(tags!(Sample))) {
        Frame::Shown
    } else if clause.has(tags!(Plan | If))
        || clause.is_suspended()
        || (is_title && clause.is_past())
    {
        Frame::Planned
    } else {
        Frame::Plain
    }
}

/// The language of the prose in these blocks.
pub fn language(message: &str, blocks: &[Block]) -> Language {
    let prose = blocks.iter().filter(|block| !matches!(block.kind, Kind::Code | Kind::Quote));
    let sample = prose.flat_map(|block| words(message, block.range.clone())).take(LANGUAGE_SAMPLE);
    Language::of(&sample.collect::<Vec<_>>())
}

/// The sentences that a message says in its own voice.
pub fn read(message: &str) -> Vec<Sentence<'_>> {
    let blocks = markdown::blocks(message);
    sentences(message, &blocks, language(message, &blocks))
}

/// The same, for a caller that has the blocks and the language.
pub fn sentences<'a>(message: &'a str, blocks: &[Block], language: Language) -> Vec<Sentence<'a>> {
    // Codex wraps a plan in these tags.
    let plan_start = message.find("<proposed_plan>").unwrap_or(message.len());
    let plan = plan_start
        ..plan_start + message[plan_start..].find("</proposed_plan>").unwrap_or(message.len());
    let mut outline = Outline::default();
    let mut sentences: Vec<Sentence> = Vec::new();
    for (index, block) in blocks.iter().enumerate() {
        let heading = outline.enter(&block.kind);
        if heading.frame == Frame::Shown || outline.in_draft || plan.contains(&block.range.start) {
            continue;
        }
        // A line in another script is read in its own language, whatever surrounds it.
        let is_other_script = |c: char| c >= '\u{400}' && c.is_alphabetic();
        let language =
            match language.is_english() && message[block.range.clone()].contains(is_other_script) {
                true => self::language(message, &blocks[index..=index]),
                false => language,
            };
        let (tokens, layout) = block_tokens(message, block, &heading, language);
        let first = sentences.len();
        let parts = tokens.split_inclusive(|token| token.is(tags!(Stop)));
        for part in parts.flat_map(|part| part.chunks(LONGEST_SENTENCE)) {
            let (clauses, continues) = (clauses(part), sentences.len() > first);
            let mut sentence = Sentence {
                message,
                tags: clauses.iter().fold(Tags::NONE, |all, clause| all.union(clause.tags)),
                clauses,
                heading: Rc::clone(&heading),
                layout: if continues { Layout::Prose } else { layout },
                language,
                continues,
                is_question: matches!(part[part.len() - 1].text, "?" | "？"),
                heads_a_list: false,
            };
            suspend(&mut sentence);
            sentences.extend((!sentence.clauses.is_empty()).then_some(sentence));
        }
        let Some(last) = sentences[first..].last_mut() else { continue };
        let ends_with_colon = tokens.last().is_some_and(|token| token.is(tags!(Colon)));
        // "Verification" or "Next steps", on a line of its own.
        let is_label = tokens.len() <= 2 && last.has(tags!(Verification | Plan));
        let introduces = (ends_with_colon || is_label) && layout != Layout::Row;
        if layout == Layout::Heading || introduces {
            let next = blocks.get(index + 1).map_or(0, |next| Outline::rank(&next.kind));
            last.heads_a_list = next > Outline::rank(&block.kind).max(1);
            outline.open(&block.kind, last);
        }
    }
    sentences
}

/// The sentences of the list that the first of `sentences` introduces.
pub fn list_under<'s, 'a>(sentences: &'s [Sentence<'a>]) -> &'s [Sentence<'a>] {
    let items = if sentences[0].heads_a_list { &sentences[1..] } else { &[] };
    let is_under = |item: &&Sentence| Rc::ptr_eq(&item.heading, &items[0].heading);
    &items[..items.iter().take_while(is_under).count()]
}

fn block_tokens<'a>(
    message: &'a str,
    block: &Block,
    heading: &Heading,
    language: Language,
) -> (Vec<Token<'a>>, Layout) {
    let range = block.range.clone();
    let lists_checks = heading.tags.meets(tags!(Verified | Verification | Ran | Pass));
    match &block.kind {
        Kind::Code if lists_checks => (command_tokens(message, range, language), Layout::Code),
        Kind::Code | Kind::Quote | Kind::Rule => (Vec::new(), Layout::Code),
        Kind::Row(cells) => (
            cells.iter().flat_map(|cell| cell_tokens(message, cell, language)).collect(),
            Layout::Row,
        ),
        Kind::Item { tick, .. } => (tokens(message, range, language), Layout::Item(*tick)),
        Kind::Heading => (tokens(message, range, language), Layout::Heading),
        Kind::Paragraph => (tokens(message, range, language), Layout::Prose),
    }
}

/// Reads a fenced line as a command, and its comment as prose: `make test  # 12 passed`.
fn command_tokens(message: &str, range: Range<usize>, language: Language) -> Vec<Token<'_>> {
    let line = &message[range.clone()];
    let (command, comment) = line.split_once(" # ").unwrap_or((line, ""));
    let token = |text, form, tags| Token { text, start: range.start, form, tags };
    let code = token(command.trim_end(), Form::Code, Tags::NONE);
    let mut all =
        vec![Token { tags: tags_by_shape(&code), ..code }, token("", Form::Symbol, tags!(Dash))];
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
    // A bare value gets its column's word: "36" under "Passed", or "✅" under "Lint".
    let implied = |form, tags| Token { text: "", start: last.end(), form, tags };
    let is_value = cell.len() == 1 && (last.is_number() || last.is(tags!(Mark | Pass)));
    let meaning = if last.is_number() {
        tags!(Pass | Fail | Skip | Total | Problem | Test)
    } else {
        tags!(CHECK)
    };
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

/// Marks as not asserted what a question, an empty check box, a heading or a label does not state as fact.
fn suspend(sentence: &mut Sentence) {
    let mut is_suspended = match sentence.layout {
        Layout::Item(Tick::Unticked) => true,
        Layout::Item(Tick::Ticked) => false,
        _ => sentence.heading.frame != Frame::Plain,
    };
    // "Tests pass, shall I commit?" asks only its last part.
    let clauses = &mut sentence.clauses;
    let asked = clauses.iter().position(|clause| clause.has(tags!(Offer | Ask | Modal | Embeds)));
    let asked = asked.or_else(|| {
        clauses.iter().rposition(|clause| matches!(clause.joint, Joint::Colon | Joint::Break))
    });
    for at in 0..clauses.len() {
        // "Expected: all tests pass".
        is_suspended |= at == 1
            && clauses[1].joint == Joint::Colon
            && clauses[0].tokens.len() < LONGEST_TITLE
            && frame_under(&clauses[0]) != Frame::Plain;
        if is_suspended || (sentence.is_question && at >= asked.unwrap_or(0)) {
            clauses[at].asserted = 0;
        }
    }
}
