//! Looks for a [`Cue`] in text that makes no claims, such as a person's reply.

use crate::languages::{Table, simplified};

/// A kind of phrase. Each pack lists the phrases of each kind in its `cues.txt`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cue {
    /// The person accepts the work: "thanks".
    Accepts,
    /// The person picks an option, or says yes or no.
    Chooses,
    /// The agent offers more: "let me know".
    Offers,
    /// Names something that has gone wrong: "traceback".
    Trouble,
    /// Makes trouble later in the clause the subject of new work: the "add" of "add an error page".
    Requests,
    /// The person says that the work is not as it was reported: "still fails".
    Complains,
    /// The person says that a steer was wrong or unwanted.
    Dismisses,
    /// The agent says that a steer was wrong.
    Disputes,
    /// The agent says that it was wrong itself.
    Concedes,
    /// Cancels the cue right after it: the "not a" of "not a false positive".
    Negation,
    /// Cancels any later cue in the clause: the "if" of "if it fails".
    Condition,
    /// In a request, may ask for the same run over and over: "flaky".
    RerunsWanted,
}

impl Cue {
    /// Where in `words` each of its phrases starts, and how many words that phrase takes.
    fn find(self, words: &[String]) -> impl Iterator<Item = (usize, usize)> {
        let table = Table::named(&format!("{self:?}"));
        (0..words.len()).filter_map(move |at| {
            Some((at, table?.longest_or_stem(words[at..].iter().map(String::as_str))?.words))
        })
    }

    fn is_in(self, words: &[String]) -> bool {
        self.find(words).next().is_some()
    }
}

/// The clauses of a text, outside code and quotations.
pub struct Prose(Vec<Words>);

/// One clause, in lower case and without apostrophes.
struct Words {
    words: Vec<String>,
    in_question: bool,
}

impl Prose {
    pub fn new(text: &str) -> Self {
        let outside_code: Vec<&str> = text.split('`').step_by(2).collect();
        let prose = outside_code.join(" ").to_lowercase().replace(['\'', '’'], "");
        let lines = prose.lines().filter(|line| !line.trim_start().starts_with('>'));
        let sentences = lines.flat_map(|line| line.split_inclusive(|c| ".!?。！？".contains(c)));
        let clauses = sentences.flat_map(|sentence| {
            let in_question = sentence.ends_with(['?', '？']);
            let parts = sentence.split(|c| ",;:—，；：、".contains(c));
            parts.map(move |part| Words { words: words(part), in_question })
        });
        Self(clauses.filter(|clause| !clause.words.is_empty()).collect())
    }

    pub fn has(&self, cue: Cue) -> bool {
        self.0.iter().any(|clause| cue.is_in(&clause.words))
    }

    pub fn opens_with(&self, cue: Cue) -> bool {
        self.0.first().is_some_and(|first| cue.find(&first.words).any(|(at, _)| at == 0))
    }

    /// Whether a clause has the cue neither negated nor under a condition.
    pub fn asserts(&self, cue: Cue) -> bool {
        self.0.iter().any(|clause| clause.before_asserted(cue).next().is_some())
    }

    /// Whether it asserts the cue, and does so neither in a question nor in a request.
    pub fn states(&self, cue: Cue) -> bool {
        let statements = self.0.iter().filter(|clause| !clause.in_question);
        let mut leads = statements.flat_map(|clause| clause.before_asserted(cue));
        leads.any(|lead| !Cue::Requests.is_in(lead))
    }
}

impl Words {
    /// The words before each phrase of `cue` that is neither negated nor under a condition.
    fn before_asserted(&self, cue: Cue) -> impl Iterator<Item = &[String]> {
        cue.find(&self.words).map(|(at, _)| &self.words[..at]).filter(|lead| {
            let is_negated = Cue::Negation.find(lead).any(|(at, length)| at + length == lead.len());
            !is_negated && !Cue::Condition.is_in(lead)
        })
    }
}

/// In Chinese, Japanese and Korean, a phrase may start anywhere, so each character is a word.
fn words(text: &str) -> Vec<String> {
    let is_alphabetic_script = |letter: char| letter < '\u{3000}';
    let mut words = Vec::new();
    for run in text.split(|c: char| !c.is_alphanumeric()) {
        let letters: Vec<char> = run.chars().map(simplified).collect();
        let parts = letters.chunk_by(|a, b| is_alphabetic_script(*a) && is_alphabetic_script(*b));
        words.extend(parts.map(String::from_iter));
    }
    words
}
