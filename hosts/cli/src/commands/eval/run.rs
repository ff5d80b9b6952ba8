//! `turnproof eval run`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;
use turnproof_core::opinions::eval::{Contender, EvalCase, Regression, Summary};
use turnproof_core::policy::Mode;
use turnproof_core::text::one_line;

use super::models::Models;
use super::{cases, print};
use crate::files::{self, Durability};
use crate::home::{Home, real_path};
use crate::logbook::Sources;
use crate::terminal::{self, Terminal, word};

/// Score the rules, and each model that is set up, on a set or on the labelled log
///
/// Jev is asked if it has a key and your yes, and the judge if the policy has [llm]. A run that is interrupted
/// resumes when it is started again. Exits 1 if it is worse than the baseline, and 2 for an error.
#[derive(clap::Args)]
pub struct Args {
    /// Conversations as `eval generate` prints them, or - for standard input
    #[arg(required_unless_present = "labelled", conflicts_with_all = ["labelled", "paths"])]
    set: Option<PathBuf>,
    /// Use the stops that are labelled in the log
    #[arg(long)]
    labelled: bool,
    #[command(flatten)]
    sources: Sources,
    /// Score only these: rules, jev, judge, combination
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = contender)]
    only: Vec<Contender>,
    /// Use only the case with this id (repeatable)
    #[arg(long = "case", value_name = "ID")]
    ids: Vec<String>,
    /// Ask the models this many times about each case, and show the spread
    #[arg(long, value_name = "N", default_value_t = 1)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1000))]
    repeat: u32,
    /// How many cases to ask about at once
    #[arg(long, value_name = "N", default_value_t = 4)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=64))]
    jobs: u32,
    /// Drop the answers of an interrupted run
    #[arg(long)]
    fresh: bool,
    /// Save the scores, to be a baseline
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Exit 1 if a label or an action is wrong more often than in this saved run
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// How many percentage points worse than the baseline a score may be
    #[arg(long, value_name = "POINTS", default_value_t = 0.0, requires = "baseline")]
    tolerance: f64,
    /// Print the scores as one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    summary: &'a Summary,
    /// `None` without a baseline.
    regressions: Option<&'a [Regression]>,
}

pub fn run(args: Args, out: &mut Terminal) -> Result<ExitCode> {
    ensure!((0.0..=100.0).contains(&args.tolerance), "--tolerance is from 0 to 100");
    let home = Home::locate()?;
    let mut policy = home.policy(&std::env::current_dir()?);
    policy.problems.iter().for_each(|problem| terminal::warning(problem));
    // A policy that is off here would judge nothing.
    policy.settings.mode = Mode::Steer;

    let wanted = if args.only.is_empty() { &[Contender::Combination] } else { &args.only[..] };
    let models = Models::new(&home, &policy, wanted);
    let ready = models.contenders();
    if let Some(missing) = args.only.iter().find(|wanted| !ready.contains(wanted)) {
        bail!(
            "{} is not set up. Jev needs `turnproof key set`, or a key and your yes. The judge \
             needs [llm] in policy.toml. No policy may turn them off",
            word(missing)
        );
    }
    let scored = if args.only.is_empty() { &ready } else { &args.only };
    let mut cases = match &args.set {
        Some(path) => cases::from_set(path, &home, &policy)?,
        None => cases::from_log(&args.sources, &home, &policy, &models)?,
    };
    if let Some(id) = args.ids.iter().find(|id| cases.iter().all(|case| case.id != **id)) {
        bail!("no case has the id `{}`: give --case an `id` of the set", one_line(id, 60));
    }
    cases.retain(|case| args.ids.is_empty() || args.ids.contains(&case.id));
    // Read before any model is paid.
    let baseline = args.baseline.as_deref().map(|path| {
        baseline(path, &cases, scored, !args.only.is_empty())
            .with_context(|| format!("cannot use the baseline {}", path.display()))
    });
    let baseline = baseline.transpose()?;

    let journal = models.journal(&home, &cases);
    if args.fresh {
        journal.discard()?;
    }
    let trials = models.ask(&cases, args.repeat, args.jobs, &journal)?;
    let mut summary = Summary::new(&cases, &trials);
    summary.scores.retain(|contender, _| scored.contains(contender));
    let regressions = baseline.map(|baseline| summary.regressions(&baseline, args.tolerance));
    let regressions = regressions.as_deref();

    if args.json {
        out.json(&Report { summary: &summary, regressions })?;
    } else {
        print::summary(&summary, regressions, out)?;
    }
    let is_worse = regressions.is_some_and(|found| !found.is_empty());
    // A worse run must not become the baseline that it failed against, or the next one would pass.
    let is_baseline =
        |path: &Path| args.baseline.as_deref().map(real_path) == Some(real_path(path));
    if let Some(path) = args.save.as_ref().filter(|path| !(is_worse && is_baseline(path))) {
        files::replace(path, &serde_json::to_vec_pretty(&summary)?, Durability::Synced)
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    journal.discard()?;
    Ok(ExitCode::from(u8::from(is_worse)))
}

/// With `chosen` contenders, the baseline's others are set aside.
fn baseline(
    path: &Path,
    cases: &[EvalCase],
    scored: &[Contender],
    chosen: bool,
) -> Result<Summary> {
    let mut saved: Summary = serde_json::from_slice(&files::head(path, 64 << 20)?)
        .context("it is not a file that `eval run --save` wrote: save a new one")?;
    saved.scores.retain(|contender, _| !chosen || scored.contains(contender));
    ensure!(
        !saved.scores.is_empty(),
        "it has no score for anything that this run scores: save a new one"
    );
    saved.admits(&EvalCase::digest_of(cases), scored)?;
    Ok(saved)
}

fn contender(name: &str) -> Result<Contender, &'static str> {
    serde_json::from_value(name.into()).map_err(|_| "use rules, jev, judge or combination")
}
