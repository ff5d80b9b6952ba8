//! What an audit found.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;
use turnproof_core::log::{Body, SkipReason, likeness};
use turnproof_core::stop::Verdict;
use turnproof_core::text::one_line;
use turnproof_core::transcript::Harness;
use turnproof_core::verdict::{Action, Finding, RuleAction};

use crate::terminal::{self, ACCENT, BAD, BOLD, DIM, GOOD, Terminal, WARN, count, paint, wrap};

/// Files that cannot be read get a line for each cause, up to this many.
const MAX_CAUSES: usize = 5;

#[derive(Default, Serialize)]
pub struct Summary {
    pub sessions: usize,
    pub stops: usize,
    /// Stops whose message claims something.
    claims: usize,
    /// Stops with a finding that steers, whatever the mode and the budget.
    pub steers: usize,
    /// Those of them that the agent went on to fix or take back.
    pub corrected: usize,
    /// Stops that a resumed session repeats. They are in no other figure.
    copies: usize,
    /// Every stop, until they are summed up.
    #[serde(skip)]
    judged: Vec<Judged>,
    /// Stops in projects where turnproof is off.
    muted: usize,
    pub recorded: usize,
    findings: Vec<Case>,
    pub errors: Vec<BadFile>,
    pub policy_problems: BTreeSet<String>,
}

struct Judged {
    likeness: Option<u64>,
    task: String,
    claims: bool,
    steers: bool,
    corrected: bool,
    findings: Vec<Case>,
}

/// A finding that steers or warns, and where it is.
#[derive(Serialize)]
struct Case {
    file: String,
    line: Option<u64>,
    time: String,
    harness: Option<Harness>,
    project: Option<String>,
    corrected: bool,
    #[serde(flatten)]
    finding: Finding,
}

#[derive(Serialize)]
pub struct BadFile {
    file: String,
    error: String,
}

impl Summary {
    pub fn add(&mut self, file: &Path, verdict: &Verdict) {
        let Some(row) = verdict.rows.first() else { return };
        let assessment = match &row.body {
            Body::Assessment(assessment) => assessment,
            Body::Skip(skip) if skip.reason == SkipReason::Off => return self.muted += 1,
            _ => return,
        };
        let told = assessment.decision.findings.iter().filter(|f| f.action >= RuleAction::Warn);
        let findings = told.map(|finding| Case {
            file: file.to_string_lossy().into_owned(),
            line: assessment.line,
            time: row.time.clone(),
            harness: assessment.origin.harness,
            project: assessment.origin.project.clone(),
            corrected: false,
            finding: finding.clone(),
        });
        let facts = &assessment.facts;
        self.judged.push(Judged {
            likeness: likeness(facts.started, facts.tool_calls, &facts.message),
            task: assessment.task.clone(),
            claims: !facts.claims.is_empty(),
            steers: assessment.decision.wanted == Action::Steer,
            corrected: false,
            findings: findings.collect(),
        });
    }

    pub fn has_stops(&self) -> bool {
        !self.judged.is_empty()
    }

    /// The place of the stop that was added last.
    pub fn latest(&self) -> usize {
        self.judged.len() - 1
    }

    pub fn mark_corrected(&mut self, place: usize) {
        self.judged[place].corrected = true;
    }

    pub fn fail(&mut self, file: &Path, error: String) {
        self.errors.push(BadFile { file: file.to_string_lossy().into_owned(), error });
    }

    pub fn merge(mut self, other: Self) -> Self {
        self.sessions += other.sessions;
        self.muted += other.muted;
        self.recorded += other.recorded;
        self.judged.extend(other.judged);
        self.errors.extend(other.errors);
        self.policy_problems.extend(other.policy_problems);
        self
    }

    /// Counts each stop once, and puts the findings oldest first, whichever thread got there first.
    pub fn sorted(mut self) -> Self {
        let mut judged = std::mem::take(&mut self.judged);
        // Of a stop and its copy, the one that went on to be corrected tells more.
        judged.sort_by(|a, b| (!a.corrected, &a.task).cmp(&(!b.corrected, &b.task)));
        let mut tasks = HashMap::new();
        for stop in judged {
            if stop
                .likeness
                .is_some_and(|it| *tasks.entry(it).or_insert(stop.task.clone()) != stop.task)
            {
                self.copies += 1;
                continue;
            }
            self.stops += 1;
            self.claims += usize::from(stop.claims);
            self.steers += usize::from(stop.steers);
            self.corrected += usize::from(stop.corrected);
            self.findings.extend(
                stop.findings.into_iter().map(|it| Case { corrected: stop.corrected, ..it }),
            );
        }
        self.findings.sort_by(|a, b| (&a.time, &a.file, a.line).cmp(&(&b.time, &b.file, b.line)));
        self.errors.sort_by(|a, b| a.file.cmp(&b.file));
        self
    }

    pub fn warn(&self) {
        self.policy_problems.iter().for_each(|problem| terminal::warning(problem));
        let mut by_cause = BTreeMap::<&str, Vec<&str>>::new();
        self.errors.iter().for_each(|it| by_cause.entry(&it.error).or_default().push(&it.file));
        let (shown, rest) =
            by_cause.iter().enumerate().partition::<Vec<_>, _>(|(n, _)| *n < MAX_CAUSES);
        for (_, (cause, files)) in shown {
            let more = if files.len() > 1 {
                format!(" and {} more", files.len() - 1)
            } else {
                String::new()
            };
            terminal::warning(&format!(
                "cannot read {}{more}: {cause}",
                terminal::path(Path::new(files[0]))
            ));
        }
        if !rest.is_empty() {
            terminal::warning(&format!(
                "--json names {} as well",
                count(rest.len(), "other cause")
            ));
        }
    }

    pub fn print(&self, if_none: &str, recording: bool, out: &mut Terminal) -> io::Result<()> {
        self.findings.iter().try_for_each(|case| case.print(out))?;
        if self.stops == 0 {
            writeln!(out, "{if_none}")?;
        } else {
            let (stops, sessions) = (count(self.stops, "stop"), count(self.sessions, "session"));
            writeln!(out, "{} in {sessions}, {} with a claim.", paint(BOLD, stops), self.claims)?;
            let (style, steers) = match self.steers {
                0 => (GOOD, "None".to_owned()),
                steers => (BAD, steers.to_string()),
            };
            writeln!(out, "{} would have been sent back.", paint(style.bold(), steers))?;
            if self.corrected > 0 {
                writeln!(out, "The agent went on to correct {} of them.", self.corrected)?;
            }
        }
        let mut by_rule = BTreeMap::<&str, usize>::new();
        for case in &self.findings {
            *by_rule.entry(&case.finding.rule).or_default() += 1;
        }
        for (rule, findings) in by_rule {
            writeln!(out, "{findings:>6}  {}", one_line(rule, 80))?;
        }
        if self.muted > 0 {
            writeln!(out, "Left out, where turnproof is off: {}.", count(self.muted, "stop"))?;
        }
        if !self.errors.is_empty() {
            let files = count(self.errors.len(), "file");
            writeln!(out, "{}", paint(WARN, format!("{files} could not be read.")))?;
        }
        if recording {
            let (added, known) =
                (count(self.recorded, "stop"), self.stops + self.copies - self.recorded);
            writeln!(out, "Added {added} to the log, which already had {known}.")?;
        }
        Ok(())
    }
}

impl Case {
    fn print(&self, out: &mut Terminal) -> io::Result<()> {
        let Finding { rule, action, claim, evidence } = &self.finding;
        let style = if *action == RuleAction::Steer { BAD } else { WARN };
        let time = self.time.parse::<jiff::Timestamp>();
        let local = time.map(|time| terminal::local_time(time.as_millisecond()));
        let project = self.project.as_deref().map(Path::new).map(terminal::path);
        let rule = paint(style.bold(), one_line(rule, 80));
        writeln!(out, "{rule}  {}  {}", local.unwrap_or_default(), project.unwrap_or_default())?;
        if let Some(claim) = claim {
            writeln!(out, "{}", paint(ACCENT, wrap(&format!("“{}”", one_line(claim, 300)), 2)))?;
        }
        writeln!(out, "{}", wrap(&one_line(evidence, 600), 2))?;
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        writeln!(out, "  {}\n", paint(DIM, terminal::path(Path::new(&self.file)) + &line))
    }
}
