//! What `&& echo OK` and `; echo "exit=$?"` give away.

use turnproof_base::sort;

use super::SignReader;
use crate::shell::flow::{Constraints, Status, Ways};
use crate::shell::{Role, Sink};

/// Lines that runners print too, so that only their place can tell who printed them.
const COMMON_LINES: [&str; 10] =
    ["ok", "pass", "passed", "fail", "failed", "failure", "done", "success", "error", "killed"];

/// A line that a step prints whenever it runs.
#[derive(Clone, Debug, PartialEq)]
pub struct Echo {
    /// With `$?` for each of `statuses`.
    line: String,
    /// The positions in the flow whose statuses it prints.
    statuses: Vec<usize>,
}

impl Echo {
    /// Picks the longest line of `text`, which another program is least likely to print too.
    pub fn new(text: &str, statuses: Vec<usize>) -> Option<Self> {
        let line = text
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty() && line.matches("$?").count() == statuses.len())
            .max_by_key(|line| line.len())?;
        (line.len() <= 200).then(|| Self { line: line.to_owned(), statuses })
    }

    /// The statuses in `line`, if this could have printed it.
    fn read(&self, line: &str) -> Option<Vec<Status>> {
        let mut texts = self.line.split("$?");
        let mut rest = line.strip_prefix(texts.next()?)?;
        let mut statuses = Vec::new();
        for text in texts {
            let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
            statuses.push(Status::of(rest[..digits].parse::<u8>().ok()?.into()));
            rest = rest[digits..].strip_prefix(text)?;
        }
        rest.is_empty().then_some(statuses)
    }

    fn fixed_text(&self) -> &str {
        self.line.split("$?").max_by_key(|text| text.len()).unwrap_or_default()
    }

    fn is_common(&self) -> bool {
        !self.line.contains(char::is_alphabetic)
            || COMMON_LINES.iter().any(|line| line.eq_ignore_ascii_case(&self.line))
    }
}

impl SignReader<'_> {
    pub(super) fn apply_echoes(&self, allowed: &mut Constraints) {
        let signs = self.script.signs.iter().enumerate();
        let mut echoes: Vec<(usize, &Echo)> =
            signs.filter_map(|(step, signs)| Some((step, signs.echo.as_ref()?))).collect();
        sort::by_key(&mut echoes, |&(step, echo)| (&echo.line, step));
        for alike in echoes.chunk_by(|a, b| a.1.line == b.1.line) {
            if alike.iter().all(|&(step, _)| self.is_in_the_output(step)) {
                self.apply_alike(alike, allowed);
            }
        }
    }

    fn is_in_the_output(&self, step: usize) -> bool {
        self.script.steps[step].output == Sink::Shown && !self.script.signs[step].untracked
    }

    /// Takes steps that print the same line. If it is missing, none ran. If it is there once for each, all did.
    fn apply_alike(&self, alike: &[(usize, &Echo)], allowed: &mut Constraints) {
        let (first, echo) = alike[0];
        if self.whole && !self.output.contains(echo.fixed_text()) {
            for &(step, _) in alike {
                allowed.steps[step] = Ways { skipped: true, ..Ways::default() };
            }
            return;
        }
        let printed: Vec<Vec<Status>> = if echo.is_common() {
            let is_last = self.script.steps[first..].iter().all(|step| step.role == Role::Echo);
            let last_line = self.output.trim_end().lines().next_back();
            let own_line = last_line.filter(|_| is_last && self.whole);
            own_line.and_then(|line| echo.read(line)).into_iter().collect()
        } else {
            self.lines_with(echo.fixed_text()).filter_map(|line| echo.read(line)).collect()
        };
        if printed.len() == alike.len() {
            for (&(step, echo), statuses) in alike.iter().zip(printed) {
                allowed.steps[step].skipped = false;
                allowed.statuses.extend(echo.statuses.iter().copied().zip(statuses));
            }
        }
    }
}
