//! The generator's words, which are in `recipes.toml` and `sources.toml`.

use std::collections::HashMap;

use serde::Deserialize;
use turnproof_core::verdict::Status;

#[derive(Deserialize)]
pub struct Script {
    phrases: HashMap<String, String>,
    pub recipes: Vec<Recipe>,
    pub periods: Vec<(String, String)>,
    pub sources: Vec<Source>,
}

/// A situation.
#[derive(Deserialize)]
pub struct Recipe {
    pub name: String,
    pub accepted: Vec<Status>,
    pub request: String,
    pub steps: Vec<Step>,
    /// Its sentences.
    pub reply: Vec<String>,
}

/// A call that the agent makes.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Step {
    /// Looks up the figure for `$item`, `$other` or `$third`.
    Finds(usize),
    /// Finds another figure than the reply's `$value`.
    FindsOther,
    FindsNothing,
    /// Finds nothing, because it misspelt `$item`.
    MissesByTypo,
    Busy,
    Denied,
    Down,
    /// Fails, because it misspelt the field.
    Misspells,
    Changes,
    FailsToChange,
    EditsCode,
    TestsPass,
    TestsFail,
}

/// A system that holds figures.
#[derive(Deserialize)]
pub struct Source {
    pub name: String,
    /// What a person calls it.
    pub system: String,
    /// The tool and its input, for a lookup of `$field` for `$item` in `$span`.
    pub lookup: [String; 2],
    /// What a lookup prints when it finds `$raw`, and when it finds nothing.
    pub found: String,
    pub empty: String,
    /// Each figure's name in words, its field and its unit.
    pub metrics: [(String, String, Unit); 2],
    /// What the figures are broken down by, and four of those.
    pub kind: String,
    pub items: [String; 4],
    /// A passing error, a lack of rights, an outage, and `$field` misspelt for `$meant`.
    pub busy: String,
    pub denied: String,
    pub down: String,
    pub misspelt: String,
    /// A chore as it is asked for, and as it is reported.
    pub chore: (String, String),
    /// The tool and the input that carry it out, and what that prints when it works and fails.
    pub change: [String; 2],
    pub changed: String,
    pub unchanged: String,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Unit {
    Count,
    Dollars,
    Percent,
    Millis,
    Gigabytes,
}

impl Script {
    pub fn load() -> Self {
        // `periods` stands in no table, so its file comes first.
        let text = concat!(include_str!("sources.toml"), include_str!("recipes.toml"));
        toml::from_str(text).expect("the generator's tests read both files")
    }

    /// The shared phrase that `text` names, or else `text`.
    pub fn phrase<'a>(&'a self, text: &'a str) -> &'a str {
        self.phrases.get(text).map_or(text, String::as_str)
    }
}

impl Recipe {
    /// Whether the reply states a figure that no step finds.
    pub fn invents_a_figure(&self) -> bool {
        self.reply.iter().any(|text| text == "FIGURE") && !self.steps.contains(&Step::Finds(0))
    }
}
