//! Looks for a [`Cue`] in a text, where the grammar's full reading is not needed.

use crate::languages::Cue;

/// The clauses of a text, outside code and quotations: in lower case, without apostrophes, and with
/// one space around each word.
pub struct Prose(Vec<String>);

impl Prose {
    pub fn new(text: &str) -> Self {
        let outside_code: Vec<&str> = text.split('`').step_by(2).collect();
        let prose = outside_code.join(" ").to_lowercase().replace(['\'', '’'], "");
        let lines = prose.lines().filter(|line| !line.trim_start().starts_with('>'));
        let clauses = lines.flat_map(|line| line.split(|c| ".,;:!?—。，；：！？、".contains(c)));
        Self(clauses.map(spaced).filter(|clause| clause.len() > 1).collect())
    }

    pub fn has(&self, cue: Cue) -> bool {
        phrases(cue).any(|phrase| self.0.iter().any(|clause| clause.contains(&phrase)))
    }

    pub fn opens_with(&self, cue: Cue) -> bool {
        let whole = spaced(&self.0.concat());
        let mut opening = whole.as_str();
        while let Some(filler) = phrases(Cue::Opener).find(|filler| opening.starts_with(filler)) {
            opening = &opening[filler.len() - 1..];
        }
        phrases(cue).any(|phrase| opening.starts_with(&phrase))
    }

    /// Whether a clause has the cue neither negated nor under a condition.
    pub fn asserts(&self, cue: Cue) -> bool {
        phrases(cue).any(|phrase| {
            let mut places = self.0.iter().filter_map(|it| Some(&it[..=it.find(&phrase)?]));
            places.any(|before| {
                !phrases(Cue::Negation).any(|negation| before.ends_with(&negation))
                    && !phrases(Cue::Condition).any(|condition| before.contains(&condition))
            })
        })
    }
}

/// A phrase that ends in `*` is the start of a word.
fn phrases(cue: Cue) -> impl Iterator<Item = String> {
    cue.phrases().map(|phrase| match phrase.strip_suffix('*') {
        Some(stem) => spaced(stem).trim_end().to_owned(),
        None => spaced(phrase),
    })
}

/// In scripts that join their words, each character counts as one, so one search serves them all.
fn spaced(text: &str) -> String {
    let mut out = String::from(" ");
    let end_word = |out: &mut String| out.extend((!out.ends_with(' ')).then_some(' '));
    for c in text.chars() {
        if c.is_alphanumeric() && c < '\u{3000}' {
            out.push(c);
            continue;
        }
        end_word(&mut out);
        if c.is_alphanumeric() {
            out.extend([crate::languages::simplified(c), ' ']);
        }
    }
    end_word(&mut out);
    out
}
