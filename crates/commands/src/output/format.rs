//! A tool's output as a list of [`Row`]s, and where one run of the tool ends and the next begins.

use turnproof_base::{CheckKind, Ecosystem};

use super::ToolReport;
use super::captures::Captures;
use super::lines::Line;
use super::pending::{PendingReport, Summary};
use super::row::{LineRole, Row};

/// How many lines may lie between a summary and a line that adds to it.
const MAX_DISTANCE: usize = 3;

/// What one tool prints.
pub struct Format {
    /// Use its command's name, if it has one. A report goes first to the command that is named alike.
    pub name: Option<&'static str>,
    pub kind: CheckKind,
    pub ecosystem: Option<Ecosystem>,
    /// A line takes the first row that it matches.
    pub rows: &'static [Row],
    /// Corrects a run's report once all its lines are in, for what rows cannot express.
    pub amend: fn(&mut PendingReport<'_>),
    /// Its failure may only repeat another tool's, as make's does after the compiler that it ran.
    pub is_wrapper: bool,
}

impl Format {
    pub const fn new(
        name: &'static str,
        kind: CheckKind,
        ecosystem: Option<Ecosystem>,
        rows: &'static [Row],
    ) -> Self {
        Self { name: Some(name), kind, ecosystem, rows, amend: |_| {}, is_wrapper: false }
    }

    pub const fn amended(self, amend: fn(&mut PendingReport<'_>)) -> Self {
        Self { amend, ..self }
    }

    pub const fn wrapper(self) -> Self {
        Self { is_wrapper: true, ..self }
    }
}

/// A report, and the positions of the first and the last line that it came from.
pub struct Located {
    pub report: ToolReport,
    pub first: usize,
    pub last: usize,
    pub is_wrapper: bool,
}

/// Splits the lines that one tool printed into its runs.
pub struct RunSplitter<'a> {
    format: &'static Format,
    earlier: Vec<PendingReport<'a>>,
    current: PendingReport<'a>,
}

impl<'a> RunSplitter<'a> {
    pub fn new(format: &'static Format) -> Self {
        Self { format, earlier: Vec::new(), current: PendingReport::default() }
    }

    /// Takes a line that matched the row at `position`.
    pub fn take(&mut self, line: &Line<'a>, position: usize, captures: &Captures<'a>) {
        let (rows, current) = (self.format.rows, &mut self.current);
        let row = &rows[position];
        let distance = current.span.map_or(usize::MAX, |(_, last)| line.nth - last.nth);
        let follows_a_weak_piece = current.latest_piece.is_some_and(|piece| rows[piece].is_weak);
        match row.role {
            LineRole::After if distance <= MAX_DISTANCE => {}
            LineRole::After if row.is_weak => return,
            LineRole::Rejoin => self.rejoin(),
            LineRole::Start => self.end_run(),
            _ if current.summary == Summary::Closed || current.is_ended_by(row) => self.end_run(),
            // A package that has had its summary is being tested again.
            LineRole::Part if captures.name.is_some_and(|name| current.parts.contains(name)) => {
                let failure_lines = std::mem::take(&mut current.failure_lines);
                self.end_run();
                self.current.failure_lines = failure_lines;
            }
            LineRole::Piece if current.latest_piece >= Some(position) => self.restart_summary(),
            LineRole::Piece | LineRole::End if follows_a_weak_piece && distance > 1 => {
                self.restart_summary()
            }
            _ => {}
        }
        self.current.take(line, row, position, captures);
    }

    fn end_run(&mut self) {
        let ended = std::mem::take(&mut self.current);
        let is_only_a_list = !ended.has_start && ended.summary == Summary::Missing;
        match self.earlier.last_mut() {
            // Some tools list the failures again below their summary.
            Some(last) if is_only_a_list && last.is_recognised && last.has_failed() => {
                last.absorb(ended)
            }
            _ => self.earlier.push(ended),
        }
    }

    /// A summary begins again: the one before was another run's, or something that a test logged.
    fn restart_summary(&mut self) {
        let PendingReport { has_start, counts, .. } = self.current;
        if !has_start && counts.passed.is_some() && counts.failed.is_some() {
            self.end_run();
        } else {
            self.current.forget_summary();
        }
    }

    fn rejoin(&mut self) {
        while !self.current.has_start
            && let Some(mut earlier) = self.earlier.pop()
        {
            earlier.absorb(std::mem::take(&mut self.current));
            self.current = earlier;
        }
    }

    pub fn finish(mut self) -> impl Iterator<Item = Located> {
        self.end_run();
        let format = self.format;
        self.earlier.into_iter().filter_map(move |mut run| {
            (format.amend)(&mut run);
            run.tool = run.tool.or(format.name);
            let (first, last) = run.span?;
            let report = run.finish(format.kind, format.ecosystem)?;
            Some(Located { report, first, last: last.at, is_wrapper: format.is_wrapper })
        })
    }
}
