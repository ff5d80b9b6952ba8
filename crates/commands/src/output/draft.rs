//! Adds up the lines that one tool printed into one report for each time that it ran.

use std::collections::BTreeSet;

use turnproof_base::{CheckKind, Counts};

use super::lines::{self, Line};
use super::table::{Role, Row, Tool};
use super::template::Captures;
use super::{Report, Reported};

/// How many lines may part a summary from a line that adds to it.
const REACH: usize = 3;
/// The most names or figures of a kind that a report keeps.
const MAX_ITEMS: usize = 500;

/// A report, and the stretch of the output that it came from.
pub struct Placed {
    pub report: Report,
    pub first: usize,
    pub last: usize,
    pub is_echo: bool,
}

/// How much of a summary has been seen.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum Summary {
    #[default]
    Missing,
    Pieces,
    Parts,
    Closed,
}

/// What is known so far of one invocation.
#[derive(Default)]
pub struct Draft<'a> {
    pub tool: Option<&'static str>,
    pub kind: Option<CheckKind>,
    /// Some line was this tool's own.
    pub is_sure: bool,
    pub is_void: bool,
    pub has_start: bool,
    pub summary: Summary,
    /// Something that is not in sight could change a verdict other than a failure.
    pub is_partial: bool,
    /// The weightiest verdict that a summary put in words.
    pub said: Option<Reported>,
    pub counts: Counts,
    pub excused: u32,
    /// Tests seen to be skipped along the way.
    pub skips: usize,
    /// The number of tests that the banner announced.
    pub announced: Option<u32>,
    pub figures: Vec<u32>,
    pub failures: Vec<&'a str>,
    pub passes: Vec<&'a str>,
    /// Failures along the way that no summary has spoken for yet.
    pub marks: Vec<Mark<'a>>,
    /// The name on the latest line that was only a sign.
    pub subject: Option<&'a str>,
    /// The role of the latest line.
    pub latest: Option<Role>,
    /// The counts came as a list, which leaves out what is zero.
    is_listed: bool,
    parts: BTreeSet<&'a str>,
    latest_piece: Option<usize>,
    /// The line that decides, and how telling it is.
    line: Option<(u8, &'a str)>,
    span: Option<(usize, Line<'a>)>,
}

pub struct Mark<'a> {
    pub name: Option<&'a str>,
    line: &'a str,
    is_certain: bool,
}

/// One tool's invocations in one stream.
pub struct Drafts<'a> {
    tool: &'static Tool,
    done: Vec<Draft<'a>>,
    open: Draft<'a>,
}

impl<'a> Drafts<'a> {
    pub fn new(tool: &'static Tool) -> Self {
        Self { tool, done: Vec::new(), open: Draft::default() }
    }

    pub fn take(&mut self, line: &Line<'a>, position: usize, captures: &Captures<'a>) {
        let row = &self.tool.rows[position];
        let is_closed = self.open.summary == Summary::Closed;
        let gap = self.open.span.map_or(usize::MAX, |(_, last)| line.nth - last.nth);
        let is_near = gap <= REACH;
        let is_doubtful = self.open.latest_piece.is_some_and(|piece| self.tool.rows[piece].is_weak);
        match row.role {
            Role::After if !is_near && row.is_weak => return,
            Role::After if is_near => {}
            Role::Rejoin => self.rejoin(),
            Role::Start => self.close(),
            _ if is_closed => self.close(),
            _ if self.open.is_ended_by(row) => self.close(),
            Role::Part if captures.name.is_some_and(|name| self.open.parts.contains(name)) => {
                let marks = std::mem::take(&mut self.open.marks);
                self.close();
                self.open.marks = marks;
            }
            Role::Piece if self.open.latest_piece >= Some(position) => self.restart_summary(),
            Role::Piece | Role::End if is_doubtful && gap > 1 => self.restart_summary(),
            _ => {}
        }
        self.open.take(line, row, position, captures);
    }

    fn close(&mut self) {
        let draft = std::mem::take(&mut self.open);
        match self.done.last_mut() {
            // Some tools list the failures again below their summary.
            Some(last) if draft.is_bare() && last.is_sure && last.has_failed() => {
                last.absorb(draft)
            }
            _ => self.done.push(draft),
        }
    }

    /// A summary begins again: the one before was another run's, or something that a test logged.
    fn restart_summary(&mut self) {
        let open = &mut self.open;
        if !open.has_start && open.counts.passed.is_some() && open.counts.failed.is_some() {
            self.close();
        } else {
            (open.counts, open.excused, open.line) = (Counts::default(), 0, None);
        }
    }

    fn rejoin(&mut self) {
        while !self.open.has_start
            && let Some(mut earlier) = self.done.pop()
        {
            earlier.absorb(std::mem::take(&mut self.open));
            self.open = earlier;
        }
    }

    pub fn finish(mut self) -> impl Iterator<Item = Placed> {
        self.close();
        self.done.into_iter().filter_map(move |draft| draft.finish(self.tool))
    }
}

impl<'a> Draft<'a> {
    fn take(&mut self, line: &Line<'a>, row: &Row, position: usize, captures: &Captures<'a>) {
        self.is_sure |= !row.is_weak;
        self.is_void |= row.is_void;
        self.latest = Some(row.role);
        self.tool = row.tool.or(self.tool);
        self.kind = row.kind.or(self.kind);
        self.span = Some((self.span.map_or(line.at, |(first, _)| first), *line));
        self.figures.extend(captures.numbers());
        match row.role {
            Role::Start => (self.has_start, self.announced) = (true, captures.counts.total),
            Role::Sign => self.subject = captures.name.or(self.subject),
            Role::Skip => self.skips += 1,
            Role::Pass => self.passes.extend(captures.name),
            Role::Failure | Role::Suspect => {
                let is_certain = row.role == Role::Failure;
                self.marks.push(Mark { name: captures.name, line: line.text, is_certain });
            }
            Role::Part => {
                self.summary = Summary::Parts;
                self.parts.extend(captures.name);
                self.add_summary(line.text, row, captures);
                self.settle_marks(fails(row, captures));
            }
            Role::Piece => {
                (self.summary, self.latest_piece) = (Summary::Pieces, Some(position));
                self.add_summary(line.text, row, captures);
            }
            Role::End => {
                if has_counts(captures) && self.summary == Summary::Parts {
                    (self.counts, self.said, self.line) = (Counts::default(), None, None);
                }
                self.summary = Summary::Closed;
                self.add_summary(line.text, row, captures);
            }
            Role::After | Role::Rejoin => self.add_summary(line.text, row, captures),
        }
    }

    fn add_summary(&mut self, line: &'a str, row: &Row, captures: &Captures<'a>) {
        let counts = captures.counts;
        self.is_listed |= captures.is_listed;
        self.add_counts(counts, captures.excused);
        self.say(row.says);
        let weight = if fails(row, captures) {
            self.failures.extend(captures.name);
            3 + u8::from(has_counts(captures))
        } else if row.says == Some(Reported::Passed) || counts.passed > Some(0) {
            self.passes.extend(captures.name);
            2
        } else {
            u8::from(row.says.is_some() || counts.passed.or(counts.total).is_some())
        };
        self.prefer_line(Some((weight, line)));
    }

    fn add_counts(&mut self, counts: Counts, excused: u32) {
        self.counts = self.counts + counts;
        self.excused = self.excused.saturating_add(excused);
    }

    fn say(&mut self, verdict: Option<Reported>) {
        let weightiest = [Reported::Failed, Reported::Passed, Reported::Empty];
        self.said = weightiest.into_iter().find(|&v| self.said == Some(v) || verdict == Some(v));
    }

    fn prefer_line(&mut self, line: Option<(u8, &'a str)>) {
        if line.map(|(weight, _)| weight) > self.line.map(|(weight, _)| weight) {
            self.line = line;
        }
    }

    /// A summary that passes shows the failures above it to be noise, or retried.
    fn settle_marks(&mut self, has_failed: bool) {
        let names = self.marks.drain(..).filter_map(|mark| mark.name);
        self.failures.extend(names.filter(|_| has_failed));
    }

    fn absorb(&mut self, mut later: Self) {
        self.add_counts(later.counts, later.excused);
        self.say(later.said);
        self.prefer_line(later.line);
        later.figures.truncate(MAX_ITEMS);
        later.failures.truncate(MAX_ITEMS);
        later.marks.truncate(MAX_ITEMS);
        self.figures.append(&mut later.figures);
        self.failures.append(&mut later.failures);
        self.marks.append(&mut later.marks);
    }

    /// Whether `row` must belong to the next invocation, though this one has no closing summary.
    fn is_ended_by(&self, row: &Row) -> bool {
        let is_summary = matches!(row.role, Role::Part | Role::Piece | Role::End);
        let is_success = row.role == Role::End && row.says == Some(Reported::Passed);
        match self.summary {
            Summary::Missing => is_summary && self.has_failed(),
            Summary::Parts => row.is_first || is_success && self.has_failed(),
            Summary::Pieces | Summary::Closed => false,
        }
    }

    /// The summary line that says the most.
    pub fn line(&self) -> &'a str {
        self.line.map_or("", |(_, line)| line)
    }

    fn is_bare(&self) -> bool {
        !self.has_start && self.summary == Summary::Missing
    }

    pub fn has_pieces(&self) -> bool {
        self.latest_piece.is_some()
    }

    pub fn has_failed(&self) -> bool {
        self.said == Some(Reported::Failed) || self.counts.failed > Some(0)
    }

    /// The verdict, and whether it is conclusive.
    fn judge(&self, kind: CheckKind) -> Option<(Reported, bool)> {
        if self.has_failed() {
            return Some((Reported::Failed, self.summary != Summary::Missing));
        }
        let is_closed = self.summary == Summary::Closed;
        let has_both = self.counts.passed.is_some() && self.counts.failed.is_some();
        let is_summed = is_closed || self.summary == Summary::Pieces && has_both;
        if !is_summed && self.marks.iter().any(|mark| mark.is_certain) {
            return Some((Reported::Failed, false));
        }
        let conclusive = is_summed && !self.is_partial && (is_closed || self.marks.is_empty());
        let executed = self.counts.passed.map(|passed| passed.saturating_add(self.excused));
        let verdict = match (self.said, executed) {
            (_, Some(1..)) | (Some(Reported::Passed), None) => Reported::Passed,
            _ if kind != CheckKind::Test => is_closed.then_some(Reported::Passed)?,
            (Some(Reported::Empty), _) => Reported::Empty,
            (_, Some(0)) if is_summed || self.summary == Summary::Parts => Reported::Empty,
            (_, None) if self.counts.failed == Some(0) => return Some((Reported::Passed, false)),
            _ => return None,
        };
        Some((verdict, conclusive))
    }

    /// Fills in the count that follows from the others.
    fn complete_counts(&mut self) {
        if self.is_listed && self.counts.total.is_none() && self.said != Some(Reported::Passed) {
            self.counts.passed.get_or_insert(0);
        }
        let Counts { passed, failed, skipped, total } = self.counts;
        let others =
            [failed, skipped].into_iter().flatten().fold(self.excused, u32::saturating_add);
        let is_told = self.summary >= Summary::Parts && (failed.is_some() || !self.has_failed());
        if passed.is_none() && is_told {
            self.counts.passed = total.map(|total| total.saturating_sub(others));
        } else if total.is_none() && self.summary >= Summary::Parts {
            self.counts.total = passed.map(|passed| passed.saturating_add(others));
        }
    }

    fn finish(mut self, tool: &Tool) -> Option<Placed> {
        (tool.amend)(&mut self);
        let kind = self.kind.unwrap_or(tool.kind);
        if kind == CheckKind::Test {
            self.complete_counts();
        }
        let (verdict, conclusive) = self.judge(kind).filter(|_| self.is_sure && !self.is_void)?;
        let has_failed = verdict == Reported::Failed;
        let mark = self.marks.iter().find(|mark| mark.is_certain && has_failed);
        let summary = self.line.filter(|&(weight, _)| weight > 2 || mark.is_none());
        let (first, last) = self.span?;
        let line = summary.map(|(_, line)| line).or(mark.map(|mark| mark.line));
        self.settle_marks(has_failed);
        let names = |names| distinct(names).map(lines::tidy).collect();
        let report = Report {
            tool: self.tool.or(tool.name),
            kind,
            ecosystem: tool.ecosystem,
            result: verdict,
            conclusive,
            counts: self.counts,
            figures: distinct(self.figures).collect(),
            failures: if has_failed { names(self.failures) } else { Vec::new() },
            passes: names(self.passes),
            line: lines::tidy(line.unwrap_or(last.text)),
        };
        Some(Placed { report, first, last: last.at, is_echo: tool.is_echo })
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
