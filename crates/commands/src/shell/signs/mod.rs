//! Reads a line's output for signs of which steps ran: what they echoed, and the shell's complaints.

mod complaints;
mod echoes;

use std::borrow::Cow;

use turnproof_base::text;
use turnproof_transcript::Cut;

use super::Script;
use super::flow::{Constraints, Status, Ways};
use super::programs::Launch;

pub use complaints::FailureStyle;
pub use echoes::Echo;

/// Of a longer output only the end is read.
const MAX_OUTPUT: usize = 128 * 1024;
/// Each step searches the output, so a line of many steps gets less of it.
const MAX_SEARCHED: usize = 1024 * 1024;
/// The status of a writer whose reader left early, as in `pytest | head`. It says nothing of any step.
pub const BROKEN_PIPE: i32 = 141;

/// What to look for in the output, to learn whether one step ran and how it ended.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StepSigns {
    pub echo: Option<Echo>,
    pub failure_style: FailureStyle,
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

/// Searches the recorded output of a line for the signs of its steps.
pub struct SignReader<'a> {
    script: &'a Script,
    /// `None` for a failure without a code.
    code: Option<i32>,
    output: Cow<'a, str>,
    /// Whether what `output` lacks was never printed.
    whole: bool,
}

impl<'a> SignReader<'a> {
    pub fn new(script: &'a Script, code: Option<i32>, output: &'a str, cut: Cut) -> Self {
        let searches: usize =
            script.signs.iter().map(|signs| signs.launches.len() + signs.opens.len() + 1).sum();
        let limit = MAX_OUTPUT.min(MAX_SEARCHED / searches.max(1));
        let whole = cut == Cut::Nothing && output.len() <= limit;
        let output = text::tail(output, limit);
        let output =
            if output.contains('\x1b') { text::printable(output).into() } else { output.into() };
        Self { script, code, output, whole }
    }

    /// What the record allows, first with all three kinds of sign, then with fewer. A program can
    /// print what looks like a sign, and that shows as a contradiction.
    pub fn readings(&self) -> impl Iterator<Item = Constraints> {
        let kinds = [Self::apply_silence, Self::apply_complaints, Self::apply_echoes];
        (0..=kinds.len()).rev().map(move |count| {
            let mut allowed = self.by_exit_code();
            kinds[..count].iter().for_each(|apply| apply(self, &mut allowed));
            allowed
        })
    }

    fn by_exit_code(&self) -> Constraints {
        let signs = &self.script.signs;
        Constraints {
            exit: match self.code {
                Some(BROKEN_PIPE) => None,
                code => Some(code.map_or(Status::NonZero, Status::of)),
            },
            steps: signs.iter().map(|signs| signs.failure_style.ways()).collect(),
            statuses: Vec::new(),
            untracked: signs.iter().map(|signs| signs.untracked).collect(),
        }
    }

    /// The lines of the output that hold `needle`, trimmed.
    fn lines_with<'s>(&'s self, needle: &'s str) -> impl Iterator<Item = &'s str> {
        // Most searches find nothing, and `contains` starts far more quickly than `memmem`.
        let mut rest: &str = if self.output.contains(needle) { &self.output } else { "" };
        std::iter::from_fn(move || {
            let at = memchr::memmem::find(rest.as_bytes(), needle.as_bytes())?;
            let start = rest[..at].rfind('\n').map_or(0, |newline| newline + 1);
            let (line, after) = rest[start..].split_once('\n').unwrap_or((&rest[start..], ""));
            (!std::mem::replace(&mut rest, after).is_empty()).then(|| line.trim())
        })
    }
}

impl FailureStyle {
    fn ways(&self) -> Ways {
        Ways { succeeds: *self != Self::Fails, fails: *self != Self::Succeeds, ..Ways::ANY }
    }
}
