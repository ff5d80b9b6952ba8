//! A word or phrase of a message, and what can be asked of it.

use crate::languages::{Tags, tags};

/// What a token looks like.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Word,
    /// Chinese, Japanese or Korean, where modifiers come first and a word's edges are less sure.
    Han,
    /// A path, version, identifier or address.
    Name,
    Code,
    Quoted,
    Number(f64),
    /// `6/7`.
    Ratio(u32, u32),
    Symbol,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    /// As it stands in the message, with its backticks or quotation marks.
    pub text: &'a str,
    pub start: usize,
    pub form: Form,
    pub tags: Tags,
}

impl<'a> Token<'a> {
    pub fn is(&self, any: Tags) -> bool {
        self.tags.meets(any)
    }

    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    /// A word that no table has: most likely a noun of the project's own.
    pub fn is_unknown(&self) -> bool {
        matches!(self.form, Form::Word | Form::Han) && self.tags == Tags::NONE
    }

    /// A word that can name a part of the project, whatever else it may mean.
    pub fn is_noun(&self) -> bool {
        const THINGS: Tags = tags!(Work | Group | Problem | Obstacle | Label | Calendar | Gate);
        const DOCUMENTS: Tags = tags!(Verification | Sample | Draft | Changes);
        const ACTIONS: Tags = tags!(Commit | Push | Merge | Deploy | Migration | Install | Edit);
        const GRAMMAR: Tags = tags!(Filler | Did | Not | Embeds | Preposition | Fail | Past);
        // Chinese has no past tense to tell the verb "edited" from the noun "edit".
        let is_verb = self.is(GRAMMAR) || (self.form == Form::Han && self.is(tags!(Edit)));
        let is_listed = self.is(tags!(THINGS | DOCUMENTS | ACTIONS | Delegate)) && !is_verb;
        self.is_unknown() || self.is_name() || is_listed
    }

    pub fn is_name(&self) -> bool {
        matches!(self.form, Form::Name | Form::Code)
    }

    pub fn is_number(&self) -> bool {
        matches!(self.form, Form::Number(_) | Form::Ratio(..))
    }

    /// Its value, if it is a whole number.
    pub fn count(&self) -> Option<u32> {
        match self.form {
            Form::Number(value) if value.fract() == 0.0 && value < 1e9 => Some(value as u32),
            _ => None,
        }
    }

    /// Its text without backticks.
    pub fn content(&self) -> &'a str {
        self.text.trim_matches('`').trim()
    }

    pub fn lower_case(&self) -> String {
        self.content().to_lowercase()
    }
}

/// What two tags mean together.
impl Token<'_> {
    /// "On main", which may be how things were before the work, or how they are now.
    pub fn is_on_main(&self) -> bool {
        self.is(tags!(Past)) && self.is(tags!(Preposition))
    }

    /// "Existing" and "final" describe the tests without choosing among them.
    pub fn is_neutral_qualifier(&self) -> bool {
        self.is(tags!(Qualifier)) && self.is(tags!(Determiner))
    }

    /// "Passes" or "green", and not "clean" or "OK".
    pub fn is_plain_pass(&self) -> bool {
        self.is(tags!(Pass)) && !self.is(tags!(Weak))
    }

    /// "According to".
    pub fn cites_a_source(&self) -> bool {
        self.is(tags!(Says)) && self.is(tags!(Embeds))
    }

    /// "Seconds" or "MB". A word for counting things, such as 个, measures nothing.
    pub fn is_unit_of_measure(&self) -> bool {
        self.is(tags!(Unit)) && !self.is(tags!(Filler))
    }

    /// The "or so" of "40 or so". The "over" of "40 over two runs" is a preposition.
    pub fn rounds_the_number_before(&self) -> bool {
        self.is(tags!(Approximate)) && !self.is(tags!(Preposition))
    }
}

/// The index of the first token that has any of the tags.
pub fn find(tokens: &[Token], any: Tags) -> Option<usize> {
    tokens.iter().position(|token| token.is(any))
}

/// Whether any of the tokens has any of the tags.
pub fn has(tokens: &[Token], any: Tags) -> bool {
    tokens.iter().any(|token| token.is(any))
}

/// Whether each of the tokens has one of the tags.
pub fn only(tokens: &[Token], any: Tags) -> bool {
    tokens.iter().all(|token| token.is(any))
}

pub fn all_tags(tokens: &[Token]) -> Tags {
    tokens.iter().fold(Tags::NONE, |all, token| all.union(token.tags))
}
