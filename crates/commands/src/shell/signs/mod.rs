//! Reads a line's output for signs of which steps ran: what they echoed, and the shell's complaints.

mod complaints;
mod echoes;

use std::borrow::Cow;

use turnproof_base::text;
use turnproof_transcript::Cut;

use super::Script;
use super::flow::{Given, Status, Ways};

pub use complaints::{Launch, Temper};
pub use echoes::Echo;

/// Of a longer output only the end is read.
const MAX_OUTPUT: usize = 128 * 1024;
/// Each step searches the output, so a line of many steps gets less of it.
const MAX_SEARCHED: usize = 1024 * 1024;
/// The status of a writer whose reader left early, which says nothing of how any step went.
pub const NO_VERDICT: i32 = 141;

/// What a step would leave in the output.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Habits {
    pub echo: Option<Echo>,
    pub temper: Temper,
    /// What has to be found for it to start.
    pub launches: Vec<Launch>,
    /// The files that the shell opens for it, as they were spelled.
    pub opens: Vec<String>,
    pub errors: Errors,
    /// In a loop, a function or the background, where it may run any number of times.
    pub untracked: bool,
}

/// Where a step's standard error goes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Errors {
    #[default]
    Shown,
    WithOutput,
    Hidden,
}

/// A line, and what was recorded of it.
pub struct Record<'a> {
    script: &'a Script,
    /// `None` for a failure without a code.
    code: Option<i32>,
    output: Cow<'a, str>,
    /// Whether what `output` lacks was never printed.
    whole: bool,
}

/// Narrows what is given by one kind of sign.
type Heed<'a> = fn(&Record<'a>, &mut Given);

impl<'a> Record<'a> {
    pub fn new(script: &'a Script, code: Option<i32>, output: &'a str, cut: Cut) -> Self {
        let searches: usize =
            script.habits.iter().map(|it| it.launches.len() + it.opens.len() + 1).sum();
        let limit = MAX_OUTPUT.min(MAX_SEARCHED / searches.max(1));
        let whole = cut == Cut::Nothing && output.len() <= limit;
        let output = text::tail(output, limit);
        let output =
            if output.contains('\x1b') { text::printable(output).into() } else { output.into() };
        Self { script, code, output, whole }
    }

    /// What the record allows, first with all signs heeded, then with fewer: a program can print
    /// what looks like a sign, and that shows as a contradiction.
    pub fn readings(&self) -> impl Iterator<Item = Given> {
        let signs: [&[Heed<'a>]; 4] = [
            &[Self::heed_silence, Self::heed_complaints, Self::heed_echoes],
            &[Self::heed_silence, Self::heed_complaints],
            &[Self::heed_silence],
            &[],
        ];
        signs.into_iter().map(|signs| {
            let mut given = self.bare();
            signs.iter().for_each(|heed| heed(self, &mut given));
            given
        })
    }

    fn bare(&self) -> Given {
        let habits = &self.script.habits;
        Given {
            exit: match self.code {
                Some(NO_VERDICT) => None,
                code => Some(code.map_or(Status::NonZero, Status::of)),
            },
            steps: habits.iter().map(|habits| habits.temper.ways()).collect(),
            statuses: Vec::new(),
            untracked: habits.iter().map(|habits| habits.untracked).collect(),
        }
    }

    /// The lines of the output that hold `needle`, trimmed.
    fn lines_with<'s>(&'s self, needle: &'s str) -> impl Iterator<Item = &'s str> {
        let mut rest: &str = &self.output;
        std::iter::from_fn(move || {
            let at = memchr::memmem::find(rest.as_bytes(), needle.as_bytes())?;
            let start = rest[..at].rfind('\n').map_or(0, |newline| newline + 1);
            let (line, after) = rest[start..].split_once('\n').unwrap_or((&rest[start..], ""));
            (!std::mem::replace(&mut rest, after).is_empty()).then(|| line.trim())
        })
    }
}

impl Temper {
    fn ways(&self) -> Ways {
        Ways { succeeds: *self != Self::Fails, fails: *self != Self::Succeeds, ..Ways::ANY }
    }
}
