//! Work that outlives its call. Whatever is learnt about it later is reported as another
//! [`Return`] of the call that started it.

use crate::event::{Cut, Exit, Return};
use crate::format::Sink;
use crate::output::bound;
use crate::recent::Recent;

/// Each job's latest result, by the harness's id for the job.
#[derive(Default)]
pub struct Jobs(Recent<Return, 128>);

/// What a row shows of a job's output.
pub enum Shown<'a> {
    Nothing,
    /// The output since the last look.
    More(&'a str, Cut),
    /// The output from its start.
    All(&'a str, Cut),
}

impl Jobs {
    /// Reports `result`, and keeps it to be brought up to date.
    pub fn start(&mut self, job: &str, result: Return, out: &mut Sink<'_>) {
        out.finish(self.keep(job, result));
    }

    /// Like [`Self::start`], but leaves it to the caller to report `result`.
    pub fn keep(&mut self, job: &str, result: Return) -> Return {
        self.0.insert(job, result.clone());
        result
    }

    pub fn get(&self, job: &str) -> Option<&Return> {
        self.0.get(job)
    }

    /// The id of the job whose latest result `matches`.
    pub fn find(&self, matches: impl Fn(&Return) -> bool) -> Option<String> {
        self.0.iter().find(|(_, result)| matches(result)).map(|(job, _)| job.clone())
    }

    /// A subagent has ended, with its report if the row has one.
    pub fn report(&mut self, agent: &str, exit: Exit, report: Option<&str>, out: &mut Sink<'_>) {
        let shown = report.map_or(Shown::Nothing, |report| Shown::All(report, Cut::Nothing));
        self.update(agent, exit, shown, out);
    }

    /// Reports what is new. A job that has ended keeps its exit, unless the new one says more: "failed"
    /// gives way to "failed with code 2".
    pub fn update(&mut self, job: &str, exit: Exit, shown: Shown<'_>, out: &mut Sink<'_>) {
        let Some(result) = self.0.get_mut(job) else { return };
        let before = result.clone();
        result.exit = match (before.exit, exit) {
            (known, Exit::Running) => known,
            (Exit::Running | Exit::Unknown, _) | (Exit::Failed(None), Exit::Failed(_)) => exit,
            (known, _) => known,
        };
        match shown {
            // It has ended, and nobody has seen what it printed last.
            Shown::Nothing if before.exit == Exit::Running && result.exit != Exit::Running => {
                result.cut = Cut::End;
            }
            Shown::Nothing => {}
            Shown::More(text, missing) => {
                let (output, cut) = bound(&[&before.output, text].concat());
                // More output supplies an end that was missing, but not a middle.
                let earlier = Cut::BeforeEnd.only_if(before.cut == Cut::BeforeEnd);
                (result.output, result.cut) = (output, earlier.max(cut).max(missing));
            }
            Shown::All(text, missing) => {
                let (output, cut) = bound(text);
                (result.output, result.cut) = (output, cut.max(missing));
            }
        }
        if *result != before {
            out.finish(result.clone());
        }
    }
}
