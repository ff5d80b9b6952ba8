//! The numbers and the name that a template takes from a line.

use turnproof_base::Counts;

/// What a number counts.
#[derive(Clone, Copy, PartialEq)]
pub enum Field {
    Passed,
    Failed,
    Skipped,
    Total,
    /// Tests that ran and are neither passes nor failures: flaky ones, expected failures.
    Excused,
    /// Tests that a filter left out, but that the total before them includes.
    Excluded,
    /// Anything else that a reader could quote.
    Figure,
}

/// What a line said.
#[derive(Clone, Copy, Default)]
pub struct Captures<'a> {
    pub counts: Counts,
    pub excused: u32,
    pub name: Option<&'a str>,
    /// The counts came from a list, which leaves out what is zero.
    pub is_listed: bool,
    numbers: [u32; 8],
    len: usize,
}

impl Captures<'_> {
    pub fn add(&mut self, field: Field, value: u32) {
        if let Some(slot) = self.numbers.get_mut(self.len).filter(|_| value > 0) {
            *slot = value;
            self.len += 1;
        }
        match field {
            Field::Passed => add_to(&mut self.counts.passed, value),
            Field::Failed => add_to(&mut self.counts.failed, value),
            Field::Skipped => add_to(&mut self.counts.skipped, value),
            Field::Total => add_to(&mut self.counts.total, value),
            Field::Excused => self.excused = self.excused.saturating_add(value),
            Field::Excluded => {
                self.counts.total = self.counts.total.map(|n| n.saturating_sub(value))
            }
            Field::Figure => {}
        }
    }

    /// Every number kept, other than zeros.
    pub fn numbers(&self) -> &[u32] {
        &self.numbers[..self.len]
    }
}

fn add_to(sum: &mut Option<u32>, value: u32) {
    *sum = Some(sum.unwrap_or(0).saturating_add(value));
}

/// The number that `text` begins with, and the rest.
pub fn number(text: &str) -> Option<(u32, &str)> {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    Some((digits.parse().ok()?, rest))
}
