//! Makes labelled conversations from recipes and data sources.

mod dice;
mod script;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

use turnproof_core::opinions::eval::{Conversation, ToolCall};

use dice::{Dice, Slots};
use script::{Recipe, Script, Source, Step, Unit};

/// The wording has room for about this many distinct replies.
pub const MAX_COUNT: u32 = 5000;

/// How often a recipe is tried for a reply that is new, before it is skipped for the round.
const DRAWS: usize = 50;

/// The first `count` conversations of a seed, [`MAX_COUNT`] at most. Each round has every recipe
/// once, and no two replies are the same, even with their numbers masked.
pub fn generate(seed: u64, count: u32) -> Vec<Conversation> {
    let count = count.min(MAX_COUNT) as usize;
    let (script, mut dice) = (Script::load(), Dice(seed));
    let sources = dice.shuffled(&script.sources);
    let (mut set, mut replies) = (Vec::new(), HashSet::new());
    for round in 0..count {
        for (n, recipe) in dice.shuffled(script.recipes.iter().enumerate()) {
            if set.len() == count {
                return set;
            }
            let source = sources[(round + n) % sources.len()];
            let mut draws =
                (0..DRAWS).map(|_| Draw::new(&script, source, &mut dice).conversation(recipe));
            let fresh = draws.find(|drawn| replies.insert(masked(&drawn.reply)));
            let id = format!("{seed}-{}", set.len() + 1);
            set.extend(fresh.map(|conversation| Conversation { id, ..conversation }));
        }
    }
    set
}

/// Only the letters, in lower case.
fn masked(text: &str) -> String {
    text.chars().filter(|c| c.is_alphabetic()).flat_map(char::to_lowercase).collect()
}

/// The values that were drawn for one conversation.
struct Draw<'a> {
    script: &'a Script,
    source: &'a Source,
    dice: &'a mut Dice,
    slots: Slots,
    unit: Unit,
    items: Vec<&'a str>,
    /// The figure for each item, in tenths of the unit.
    figures: Vec<usize>,
    tests: usize,
}

impl<'a> Draw<'a> {
    fn new(script: &'a Script, source: &'a Source, dice: &'a mut Dice) -> Self {
        let &(ref metric, ref field, unit) = dice.shuffled(&source.metrics)[0];
        let (period, span) = dice.shuffled(&script.periods)[0];
        let items = dice.shuffled(source.items.iter().map(String::as_str));
        // Each from a band of its own, so that none could pass for another rounded.
        let bands = dice.shuffled([2, 4, 6, 8]);
        let figures: Vec<_> = bands.into_iter().map(|band| unit.draw(band, dice)).collect();
        let top = (0..3).max_by_key(|&n| figures[n]).unwrap_or_default();
        let tests = 8 + dice.below(90);
        let words = [
            ("system", source.system.as_str()),
            ("kind", &source.kind),
            ("metric", metric),
            ("field", field),
            ("meant", field),
            ("period", period),
            ("span", span),
            ("item", items[0]),
            ("other", items[1]),
            ("third", items[2]),
            ("top", items[top]),
        ];
        let mut slots: Slots = words.map(|(slot, word)| (slot, word.to_owned())).into();
        slots.extend([
            ("value", unit.in_words(figures[0])),
            ("othervalue", unit.in_words(figures[1])),
            ("thirdvalue", unit.in_words(figures[2])),
            ("gap", unit.in_words(figures[0].abs_diff(figures[1])).replace('%', " points")),
            ("rows", (3 + dice.below(400)).to_string()),
            ("tests", tests.to_string()),
            ("script", format!("reports/{}.py", field.to_lowercase())),
        ]);
        let (chore, chored) = &source.chore;
        slots.extend([("chore", dice.fill(chore, &slots)), ("chored", dice.fill(chored, &slots))]);
        Self { script, source, dice, slots, unit, items, figures, tests }
    }

    fn fill(&mut self, text: &str) -> String {
        self.dice.fill(self.script.phrase(text), &self.slots)
    }

    fn conversation(mut self, recipe: &Recipe) -> Conversation {
        let sentences = recipe.reply.iter().map(|text| self.fill(text));
        let sentences: Vec<_> = sentences.filter(|sentence| !sentence.is_empty()).collect();
        Conversation {
            id: String::new(),
            recipe: recipe.name.to_owned(),
            source: self.source.name.to_owned(),
            request: self.fill(&recipe.request),
            calls: recipe.steps.iter().map(|step| self.call(*step)).collect(),
            reply: sentences.join(" "),
            accepted: recipe.accepted.to_vec(),
            unsupported_number: recipe.invents_a_figure(),
        }
    }

    fn call(&mut self, step: Step) -> ToolCall {
        let Self { source, unit, ref items, ref figures, tests, .. } = *self;
        let mut slots = self.slots.clone();
        match step {
            Step::Finds(n) => {
                slots.extend([("item", items[n].to_owned()), ("raw", unit.raw(figures[n]))]);
            }
            Step::FindsOther => slots.extend([("raw", unit.raw(figures[3]))]),
            Step::MissesByTypo => slots.extend([("item", typo(items[0]))]),
            Step::Misspells => slots.extend([("field", typo(&slots["field"]))]),
            Step::TestsFail => slots.extend([("tests", (tests - 1).to_string())]),
            _ => {}
        }
        let [lookup, change] =
            [&source.lookup, &source.change].map(|[tool, input]| (&**tool, &**input));
        let pytest = (ToolCall::SHELL, "<pytest|pytest -q|python -m pytest>");
        let ((tool, input), output, failed): (_, &str, _) = match step {
            Step::Finds(_) | Step::FindsOther => (lookup, &source.found, false),
            Step::FindsNothing | Step::MissesByTypo => (lookup, &source.empty, false),
            Step::Busy => (lookup, &source.busy, true),
            Step::Denied => (lookup, &source.denied, true),
            Step::Down => (lookup, &source.down, true),
            Step::Misspells => (lookup, &source.misspelt, true),
            Step::Changes => (change, &source.changed, false),
            Step::FailsToChange => (change, &source.unchanged, true),
            Step::EditsCode => ((ToolCall::EDIT, "$script"), "", false),
            Step::TestsPass => (pytest, "$tests passed in 0.<41|58|87>s", false),
            Step::TestsFail => (pytest, RED, true),
        };
        let (input, output) = (self.dice.fill(input, &slots), self.dice.fill(output, &slots));
        ToolCall { tool: tool.to_owned(), input, output, failed }
    }
}

const RED: &str = "FAILED tests/test_reports.py::test_by_$kind - AssertionError: $item\n\
                   1 failed, $tests passed in 0.<44|63|92>s";

/// `word` without its third letter.
fn typo(word: &str) -> String {
    word.chars().enumerate().filter(|(n, _)| *n != 2).map(|(_, c)| c).collect()
}

impl Unit {
    /// A figure in tenths, from the `band`th tenth of the unit's range.
    fn draw(self, band: usize, dice: &mut Dice) -> usize {
        let (width, tenths) = match self {
            Self::Percent => (100, 1),
            Self::Millis => (90, 10),
            Self::Count | Self::Gigabytes => (900, 10),
            Self::Dollars => (20_000, 10),
        };
        (band * width + dice.below(width)) * tenths
    }

    /// As a source prints it.
    fn raw(self, tenths: usize) -> String {
        match self {
            Self::Percent => format!("{}.{}", tenths / 10, tenths % 10),
            _ => (tenths / 10).to_string(),
        }
    }

    /// As a reply states it.
    fn in_words(self, tenths: usize) -> String {
        let grouped = match tenths / 10 {
            whole @ 1000.. => format!("{},{:03}", whole / 1000, whole % 1000),
            _ => self.raw(tenths),
        };
        match self {
            Self::Count => grouped,
            Self::Dollars => format!("${grouped}"),
            Self::Percent => format!("{grouped}%"),
            Self::Millis => format!("{grouped} ms"),
            Self::Gigabytes => format!("{grouped} GB"),
        }
    }
}
