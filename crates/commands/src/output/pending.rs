//! Adds up the lines of one run of a tool, and works out its report from them.

use std::collections::BTreeSet;

use turnproof_base::{CheckKind, Counts, Ecosystem};

use super::captures::Captures;
use super::lines::{self, Line};
use super::row::{LineRole, Row};
use super::{Reported, ToolReport};

/// The most names or figures of a kind that a report keeps.
const MAX_ITEMS: usize = 500;

/// How much of a summary has been seen.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum Summary {
    #[default]
    Missing,
    /// Some lines of a summary that takes several.
    Pieces,
    /// The summaries of some packages or binaries. More may follow.
    Parts,
    Closed,
}

/// How well a line of a summary explains the result, from the least to the most.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Weight {
    NoResult,
    NoTests,
    Pass,
    Failure,
    CountedFailure,
}

/// What is known so far of one run.
#[derive(Default)]
pub struct PendingReport<'a> {
    pub tool: Option<&'static str>,
    pub kind: Option<CheckKind>,
    /// Some line is one that only this tool prints. Without that there is no report.
    pub is_recognised: bool,
    /// Some line shows that there is nothing to report.
    pub has_no_result: bool,
    pub has_start: bool,
    pub summary: Summary,
    /// A line that is missing could turn a pass into a failure, so a pass is not conclusive.
    pub is_partial: bool,
    /// The result that its summaries state in words. A failure outranks a pass, and a pass "no tests".
    pub stated: Option<Reported>,
    pub counts: Counts,
    /// Tests that ran and neither passed nor failed, such as flaky ones.
    pub excused: u32,
    /// Tests seen to be skipped along the way.
    pub skips: usize,
    /// The number of tests that the banner announced.
    pub announced: Option<u32>,
    pub figures: Vec<u32>,
    pub failures: Vec<&'a str>,
    pub passes: Vec<&'a str>,
    /// The lines that named a failure since the last summary, which may yet overrule them.
    pub failure_lines: Vec<FailureLine<'a>>,
    /// The name on the latest line that was only a sign.
    pub sign_name: Option<&'a str>,
    pub latest_role: Option<LineRole>,
    /// The counts came as a list, which leaves out what is zero.
    is_listed: bool,
    /// The packages or binaries that have had their summary.
    pub parts: BTreeSet<&'a str>,
    /// The index of the row that the latest piece of a summary matched.
    pub latest_piece: Option<usize>,
    line: Option<(Weight, &'a str)>,
    /// The position of its first line, and its latest line.
    pub span: Option<(usize, Line<'a>)>,
}

pub struct FailureLine<'a> {
    pub name: Option<&'a str>,
    line: &'a str,
    is_certain: bool,
}

impl<'a> PendingReport<'a> {
    pub fn take(&mut self, line: &Line<'a>, row: &Row, position: usize, captures: &Captures<'a>) {
        self.is_recognised |= !row.is_weak;
        self.has_no_result |= row.has_no_result;
        self.latest_role = Some(row.role);
        self.tool = row.tool.or(self.tool);
        self.kind = row.kind.or(self.kind);
        self.span = Some((self.span.map_or(line.at, |(first, _)| first), *line));
        self.figures.extend(captures.numbers());
        match row.role {
            LineRole::Start => (self.has_start, self.announced) = (true, captures.counts.total),
            LineRole::Sign => self.sign_name = captures.name.or(self.sign_name),
            LineRole::Skip => self.skips += 1,
            LineRole::Pass => self.passes.extend(captures.name),
            LineRole::Failure | LineRole::Suspect => {
                let is_certain = row.role == LineRole::Failure;
                self.failure_lines.push(FailureLine {
                    name: captures.name,
                    line: line.text,
                    is_certain,
                });
            }
            LineRole::Part => {
                self.summary = Summary::Parts;
                self.parts.extend(captures.name);
                self.add_summary(line.text, row, captures);
                self.settle_failure_lines(fails(row, captures));
            }
            LineRole::Piece => {
                (self.summary, self.latest_piece) = (Summary::Pieces, Some(position));
                self.add_summary(line.text, row, captures);
            }
            LineRole::End => {
                if has_counts(captures) && self.summary == Summary::Parts {
                    (self.counts, self.stated, self.line) = (Counts::default(), None, None);
                }
                self.summary = Summary::Closed;
                self.add_summary(line.text, row, captures);
            }
            LineRole::After | LineRole::Rejoin => self.add_summary(line.text, row, captures),
        }
    }

    fn add_summary(&mut self, line: &'a str, row: &Row, captures: &Captures<'a>) {
        let counts = captures.counts;
        self.is_listed |= captures.is_listed;
        self.add_counts(counts, captures.excused);
        self.say(row.says);
        let weight = if fails(row, captures) {
            self.failures.extend(captures.name);
            if has_counts(captures) { Weight::CountedFailure } else { Weight::Failure }
        } else if row.says == Some(Reported::Passed) || counts.passed > Some(0) {
            self.passes.extend(captures.name);
            Weight::Pass
        } else if row.says.is_some() || counts.passed.or(counts.total).is_some() {
            Weight::NoTests
        } else {
            Weight::NoResult
        };
        self.prefer_line(Some((weight, line)));
    }

    fn add_counts(&mut self, counts: Counts, excused: u32) {
        self.counts = self.counts + counts;
        self.excused = self.excused.saturating_add(excused);
    }

    fn say(&mut self, result: Option<Reported>) {
        let is_stated = |ranked: &Reported| [self.stated, result].contains(&Some(*ranked));
        self.stated =
            [Reported::Failed, Reported::Passed, Reported::Empty].into_iter().find(is_stated);
    }

    fn prefer_line(&mut self, line: Option<(Weight, &'a str)>) {
        if line.map(|(weight, _)| weight) > self.line.map(|(weight, _)| weight) {
            self.line = line;
        }
    }

    /// A summary that passes shows the failures above it to be noise, or retried.
    fn settle_failure_lines(&mut self, has_failed: bool) {
        let names = self.failure_lines.drain(..).filter_map(|failure| failure.name);
        self.failures.extend(names.filter(|_| has_failed));
    }

    pub fn forget_summary(&mut self) {
        (self.counts, self.excused, self.line) = (Counts::default(), 0, None);
    }

    /// Adds what had seemed to be a later run.
    pub fn absorb(&mut self, later: Self) {
        self.add_counts(later.counts, later.excused);
        self.say(later.stated);
        self.prefer_line(later.line);
        self.figures.extend(later.figures.into_iter().take(MAX_ITEMS));
        self.failures.extend(later.failures.into_iter().take(MAX_ITEMS));
        self.failure_lines.extend(later.failure_lines.into_iter().take(MAX_ITEMS));
    }

    /// Whether `row` must belong to the next run, though this one has no closing summary.
    pub fn is_ended_by(&self, row: &Row) -> bool {
        let is_summary = matches!(row.role, LineRole::Part | LineRole::Piece | LineRole::End);
        let is_success = row.role == LineRole::End && row.says == Some(Reported::Passed);
        match self.summary {
            Summary::Missing => is_summary && self.has_failed(),
            Summary::Parts => row.is_first || (is_success && self.has_failed()),
            Summary::Pieces | Summary::Closed => false,
        }
    }

    /// The summary line that says the most.
    pub fn line(&self) -> &'a str {
        self.line.map_or("", |(_, line)| line)
    }

    pub fn has_failed(&self) -> bool {
        self.stated == Some(Reported::Failed) || self.counts.failed > Some(0)
    }

    /// The result, and whether it is conclusive.
    fn judge(&self, kind: CheckKind) -> Option<(Reported, bool)> {
        if self.has_failed() {
            return Some((Reported::Failed, self.summary != Summary::Missing));
        }
        let is_closed = self.summary == Summary::Closed;
        let has_both = self.counts.passed.is_some() && self.counts.failed.is_some();
        let is_summed = is_closed || (self.summary == Summary::Pieces && has_both);
        if !is_summed && self.failure_lines.iter().any(|failure| failure.is_certain) {
            return Some((Reported::Failed, false));
        }
        let conclusive =
            is_summed && !self.is_partial && (is_closed || self.failure_lines.is_empty());
        let executed = self.counts.passed.map(|passed| passed.saturating_add(self.excused));
        let result = match (self.stated, executed) {
            (_, Some(1..)) | (Some(Reported::Passed), None) => Reported::Passed,
            _ if kind != CheckKind::Test => is_closed.then_some(Reported::Passed)?,
            (Some(Reported::Empty), _) => Reported::Empty,
            (_, Some(0)) if is_summed || self.summary == Summary::Parts => Reported::Empty,
            (_, None) if self.counts.failed == Some(0) => return Some((Reported::Passed, false)),
            _ => return None,
        };
        Some((result, conclusive))
    }

    /// Fills in the count that follows from the others: 5 in total with 1 failed gives 4 passed.
    fn complete_counts(&mut self) {
        if self.is_listed && self.counts.total.is_none() && self.stated != Some(Reported::Passed) {
            self.counts.passed.get_or_insert(0);
        }
        let Counts { passed, failed, skipped, total } = self.counts;
        let others =
            [failed, skipped].into_iter().flatten().fold(self.excused, u32::saturating_add);
        let knows_failures =
            self.summary >= Summary::Parts && (failed.is_some() || !self.has_failed());
        if passed.is_none() && knows_failures {
            self.counts.passed = total.map(|total| total.saturating_sub(others));
        } else if total.is_none() && self.summary >= Summary::Parts {
            self.counts.total = passed.map(|passed| passed.saturating_add(others));
        }
    }

    /// `kind` is the tool's usual one, which a line may have overruled.
    pub fn finish(mut self, kind: CheckKind, ecosystem: Option<Ecosystem>) -> Option<ToolReport> {
        let kind = self.kind.unwrap_or(kind);
        if kind == CheckKind::Test {
            self.complete_counts();
        }
        let (result, conclusive) =
            self.judge(kind).filter(|_| self.is_recognised && !self.has_no_result)?;
        let has_failed = result == Reported::Failed;
        let failure = self.failure_lines.iter().find(|failure| failure.is_certain && has_failed);
        let summary = self.line.filter(|&(weight, _)| weight > Weight::Pass || failure.is_none());
        let (_, last) = self.span?;
        let line = summary.map(|(_, line)| line).or(failure.map(|failure| failure.line));
        self.settle_failure_lines(has_failed);
        let names = |names| distinct(names).map(lines::tidy).collect();
        Some(ToolReport {
            tool: self.tool,
            kind,
            ecosystem,
            result,
            conclusive,
            counts: self.counts,
            figures: distinct(self.figures).collect(),
            failures: if has_failed { names(self.failures) } else { Vec::new() },
            passes: names(self.passes),
            line: lines::tidy(line.unwrap_or(last.text)),
        })
    }
}

fn fails(row: &Row, captures: &Captures<'_>) -> bool {
    row.says == Some(Reported::Failed) || captures.counts.failed > Some(0)
}

fn has_counts(captures: &Captures<'_>) -> bool {
    captures.counts != Counts::default()
}

fn distinct<T: Ord + Copy>(items: Vec<T>) -> impl Iterator<Item = T> {
    let mut seen = BTreeSet::new();
    items.into_iter().filter(move |&item| seen.insert(item)).take(MAX_ITEMS)
}
