//! One pass over the checks and items of a stop.

use turnproof_base::host::{Answer, Command, End, GitQuery, Need, Unreadable};
use turnproof_base::paths::RecordedPath;
use turnproof_base::redact::Redactor;
use turnproof_base::text;

use super::changes::{self, Changed, Paths};
use super::wording::{self, Failure};
use super::{BUDGET_SECONDS, Probe, ProbeMemory, Question, Remembered};
use crate::facts::Facts;
use crate::finding::RuleAction;
use crate::policy::condition::{Condition, View};
use crate::policy::turn;
use crate::ticks::{Probes, Tick, TickResult};

const OUTPUT_BYTES: u32 = 32 << 10;
const FILE_BYTES: u32 = 1 << 20;
/// A check that would be given less than this is not started.
const LEAST_MS: u32 = 500;

/// A result, and what was seen.
type Seen = (TickResult, String);

pub struct Round<'a> {
    /// Where the person's own checks run: at the nearest project policy, or else where the session began.
    dir: &'a str,
    root: &'a str,
    redactor: &'a Redactor,
    memory: &'a mut ProbeMemory,
    /// Gives a need back while the host has yet to answer it.
    fetch: &'a mut dyn FnMut(Need) -> Result<Answer, Need>,
    left_ms: u32,
}

impl<'a> Round<'a> {
    pub fn new(
        project_dir: Option<&'a str>,
        root: &'a str,
        redactor: &'a Redactor,
        memory: &'a mut ProbeMemory,
        fetch: &'a mut dyn FnMut(Need) -> Result<Answer, Need>,
    ) -> Self {
        let dir = project_dir.unwrap_or(root);
        Self { dir, root, redactor, memory, fetch, left_ms: BUDGET_SECONDS * 1000 }
    }

    /// Asks for one thing at a time, because each command's timeout is what the others have left.
    /// `logged` are results to take as they are.
    pub fn run(mut self, probes: &[Probe], facts: &Facts, logged: &[Tick]) -> Result<Probes, Need> {
        let mut facts = Facts { probes: Probes::default(), ..facts.clone() };
        let live = probes.iter().filter(|probe| probe.action != RuleAction::Off);
        // Checks come first, and items then see them in `checks`.
        let (checks, items): (Vec<_>, Vec<_>) =
            live.partition(|probe| matches!(probe.question, Question::Run { .. }));
        for group in [checks, items] {
            let mut view = View::new(&facts);
            let mut ticks = Vec::new();
            for probe in group {
                let asked = probe.asked();
                ticks.push(match logged.iter().find(|tick| tick.asked == asked) {
                    Some(tick) => tick.clone(),
                    None => self.tick(probe, asked, &facts, &mut view)?,
                });
            }
            facts.probes.ticks.extend(ticks);
        }
        Ok(Probes::new(facts.probes.ticks))
    }

    fn tick(
        &mut self,
        probe: &Probe,
        asked: String,
        facts: &Facts,
        view: &mut View,
    ) -> Result<Tick, Need> {
        let before =
            self.memory.latest.get(&probe.rule()).filter(|it| it.tick.asked == asked).cloned();
        let tick = |(result, detail)| Tick {
            kind: probe.kind(),
            name: probe.name.clone(),
            result,
            detail,
            asked,
            age: None,
            runs: Vec::new(),
        };
        // A failure stays open until it is seen to be mended, whatever the next message claims.
        let open = before.as_ref().is_some_and(|it| it.tick.result == TickResult::Failed);
        if let Some(seen) = self.exemption(probe, open, facts, view)? {
            return Ok(tick(seen));
        }
        let (paths, dir) = (self.paths(probe), self.dir(probe));
        let work = |result| changes::fingerprint(facts, &paths, result);
        let seen = match &probe.question {
            Question::Run { command, timeout_seconds } => {
                match before.filter(|it| it.work.is_some() && it.work == work(it.tick.result)) {
                    Some(unchanged) => return Ok(unchanged.tick),
                    None => self.command(command, dir, *timeout_seconds, facts)?,
                }
            }
            Question::File { path, contains } => {
                self.file(dir, path, contains.as_deref(), facts)?
            }
            Question::Mentions(text) => self.mention(text, facts),
            Question::Holds(condition) => self.condition(condition, facts, view),
        };
        let tick = tick(seen);
        // An unknown result mends nothing, so it leaves an open failure open.
        if !(open && tick.result == TickResult::Unknown) {
            let remembered = Remembered { work: work(tick.result), tick: tick.clone() };
            self.memory.latest.insert(probe.rule(), remembered);
        }
        Ok(tick)
    }

    /// Why `probe` is not tried at this stop, if it is not.
    fn exemption(
        &mut self,
        probe: &Probe,
        open: bool,
        facts: &Facts,
        view: &mut View,
    ) -> Result<Option<Seen>, Need> {
        let skipped = |why: &str| Ok(Some((TickResult::Skipped, why.to_owned())));
        if let Some(why) = turn::waiting(facts) {
            return skipped(why);
        }
        let is_check = matches!(probe.question, Question::Run { .. });
        if !open && !is_check && turn::completion(facts).is_none() {
            return skipped("completion is not claimed");
        }
        match probe.unless.as_ref().map(|unless| sure(unless, facts, view)) {
            Some(Ok(true)) => return skipped("its `unless` holds"),
            Some(Err(why)) => {
                return Ok(Some((TickResult::Unknown, format!("its `unless` is unknown: {why}"))));
            }
            Some(Ok(false)) | None => {}
        }
        if open || (!is_check && probe.paths.is_empty()) {
            return Ok(None);
        }
        let paths = self.paths(probe);
        let changed = match paths.changed(facts) {
            Changed::Unknown | Changed::No if paths.changed_since_base(facts) => Changed::Yes,
            Changed::Unknown => {
                let whole_tree =
                    GitQuery { dir: self.dir(probe).to_owned(), paths: None, history: None };
                paths.changed_in_git(facts, &(self.fetch)(Need::Git(whole_tree))?)
            }
            known => known,
        };
        match changed {
            Changed::No => skipped("no matching file changed"),
            // A command's failure is a fact either way. An item may simply not be called for.
            Changed::Unknown if !is_check => skipped("no matching file is known to have changed"),
            Changed::Yes | Changed::Unknown => Ok(None),
        }
    }

    /// Where its command runs, and what its paths are relative to.
    fn dir<'p>(&self, probe: &'p Probe) -> &'p str
    where
        'a: 'p,
    {
        probe.dir.as_deref().unwrap_or(self.dir)
    }

    fn paths<'p>(&self, probe: &'p Probe) -> Paths<'p> {
        let dir = RecordedPath::new(probe.dir.as_deref().unwrap_or(self.dir));
        Paths { globs: &probe.paths, dir: dir.shortened(&RecordedPath::new(self.root)) }
    }

    fn command(
        &mut self,
        run: &str,
        dir: &str,
        timeout_seconds: u32,
        facts: &Facts,
    ) -> Result<Seen, Need> {
        let quoted = self.quote(run);
        let unknown = |why: &str| Ok((TickResult::Unknown, format!("`{quoted}` {why}")));
        let timeout_ms = self.left_ms.min(timeout_seconds * 1000);
        if timeout_ms < LEAST_MS {
            return unknown("was not run: the checks before it used up the time");
        }
        let (run, dir) = (run.to_owned(), dir.to_owned());
        let command = Command {
            run,
            dir,
            stdin: String::new(),
            base: facts.history().and_then(|it| it.base.clone()),
            timeout_ms,
            limit: OUTPUT_BYTES,
            ..Command::default()
        };
        let Answer::Command(done) = (self.fetch)(Need::Command(command))? else {
            return unknown("was not run here");
        };
        self.left_ms = self.left_ms.saturating_sub(done.elapsed_ms);
        let output = || {
            let both = self.redactor.redact(&format!("{}\n{}", done.stdout, done.stderr));
            wording::gist(&both)
        };
        match done.end {
            End::Exited(0) => Ok((TickResult::Passed, format!("`{quoted}` exited 0"))),
            // The shell's own codes for a program that it cannot find or start.
            End::Exited(126 | 127 | 9009) => {
                unknown(&format!("could not be started: {}", output()))
            }
            End::Exited(1)
                if done.stderr.contains("is not recognized as an internal or external") =>
            {
                unknown(&format!("could not be started: {}", output()))
            }
            End::Exited(code) => Ok(failed(Failure::Exited(&quoted, code, &output()), facts)),
            End::NoSandbox => unknown("was not run here"),
            End::TimedOut => unknown(&format!("timed out after {} s", timeout_ms.div_ceil(1000))),
            End::Broke(why) => unknown(&format!("broke: {}", self.quote(&why))),
        }
    }

    fn file(
        &mut self,
        dir: &str,
        path: &str,
        contains: Option<&str>,
        facts: &Facts,
    ) -> Result<Seen, Need> {
        let quoted = self.quote(path);
        let unknown = |why: &str| (TickResult::Unknown, format!("`{quoted}` {why}"));
        let limit = if contains.is_some() { FILE_BYTES } else { 1 };
        let need = Need::File { path: format!("{}/{path}", dir.trim_end_matches('/')), limit };
        Ok(match ((self.fetch)(need)?, contains) {
            (Answer::Bytes(Ok(_)), None) => (TickResult::Passed, format!("`{quoted}` exists")),
            (Answer::Bytes(Ok(bytes)), Some(text)) => {
                let wanted = self.quote(text);
                if String::from_utf8_lossy(&bytes).replace("\r\n", "\n").contains(text) {
                    (TickResult::Passed, format!("`{quoted}` contains `{wanted}`"))
                } else if bytes.len() >= FILE_BYTES as usize || bytes.contains(&0) {
                    unknown("is too large to search, or is not UTF-8 text")
                } else {
                    failed(Failure::Lacks(&quoted, &wanted), facts)
                }
            }
            (Answer::Bytes(Err(Unreadable::Missing)), _) => {
                failed(Failure::Missing(&quoted), facts)
            }
            (Answer::Bytes(Err(Unreadable::Failed(why))), _) => {
                unknown(&format!("could not be read: {}", self.quote(&why)))
            }
            _ => unknown("was not read here"),
        })
    }

    fn mention(&self, text: &str, facts: &Facts) -> Seen {
        let quoted = self.quote(text);
        if facts.message.to_lowercase().contains(&text.to_lowercase()) {
            (TickResult::Passed, format!("the message mentions `{quoted}`"))
        } else if turn::message_is_cut(facts) {
            (TickResult::Unknown, turn::MESSAGE_CUT.to_owned())
        } else {
            failed(Failure::Unmentioned(&quoted), facts)
        }
    }

    fn condition(&self, condition: &Condition, facts: &Facts, view: &mut View) -> Seen {
        let quoted = self.quote(&condition.source);
        match sure(condition, facts, view) {
            Ok(true) => (TickResult::Passed, format!("`{quoted}` holds")),
            Ok(false) => failed(Failure::Untrue(&quoted), facts),
            Err(why) => (TickResult::Unknown, why),
        }
    }

    fn quote(&self, text: &str) -> String {
        text::inert(&self.redactor.redact(text), 120)
    }
}

fn failed(failure: Failure<'_>, facts: &Facts) -> Seen {
    (TickResult::Failed, failure.sentence(facts.language))
}

/// Whether `condition` holds. A "no" that a gap in the record could overturn is unknown.
fn sure(condition: &Condition, facts: &Facts, view: &mut View) -> Result<bool, String> {
    match (view.holds(condition)?, turn::blind_spot(facts, condition)) {
        (false, Some(why)) => Err(why.to_owned()),
        (holds, _) => Ok(holds),
    }
}
