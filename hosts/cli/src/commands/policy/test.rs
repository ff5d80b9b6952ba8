//! `turnproof policy test`: runs the cases that an author keeps beside a policy.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use serde_json::json;
use turnproof_core::case::{self, Case, CaseResult};
use turnproof_core::policy::{Policy, SettingsRole};
use turnproof_core::text;

use crate::home::{self, Home};
use crate::terminal::{self, BAD, DIM, GOOD, Terminal, paint, word};

/// Run a policy's test cases
///
/// The cases of NAME.toml are in NAME.test.toml. The policy is tested on its own, over the
/// defaults, and no command is run. Exits 0 if all pass, 1 if one fails and 2 for an error.
#[derive(clap::Args)]
pub struct Args {
    /// The policy, or a file of cases. Without a policy it takes this project's, your own or the defaults
    file: Option<PathBuf>,
    /// Take the cases from this file
    #[arg(long, value_name = "FILE")]
    cases: Option<PathBuf>,
    /// Print one JSON object for each case
    #[arg(long)]
    json: bool,
}

pub fn cases_beside(policy: &Path) -> PathBuf {
    policy.with_extension("test.toml")
}

/// The policy that `cases` belongs to, if it is named as a file of cases is.
pub fn policy_beside(cases: &Path) -> Option<PathBuf> {
    Some(format!("{}.toml", cases.to_str()?.strip_suffix(".test.toml")?).into())
}

pub fn run(args: Args, out: &mut Terminal) -> Result<ExitCode> {
    let usual = || -> Result<Option<PathBuf>> {
        let user = Some(Home::locate()?.policy_file()).filter(|user| user.exists());
        Ok(home::project_policy(&std::env::current_dir()?).or(user))
    };
    let is_cases = |file: &Path| {
        super::read(SettingsRole::User, file).is_ok_and(|file| case::holds_cases(&file))
    };
    let (path, cases_path) = match args.file {
        // A stop that was exported has no policy beside it.
        Some(file)
            if is_cases(&file) && !policy_beside(&file).is_some_and(|policy| policy.exists()) =>
        {
            (usual()?, args.cases.or(Some(file)))
        }
        Some(file) => (Some(policy_beside(&file).unwrap_or(file)), args.cases),
        None => (usual()?, args.cases),
    };
    let cases_path = cases_path
        .or(path.as_deref().map(cases_beside))
        .context("there is no policy here. `turnproof policy init` writes one, with cases")?;
    let policy = match &path {
        Some(path) => Policy::alone(&super::read(super::role_of(path), path)?)
            .map_err(|errors| super::broken(&errors))?,
        None => Policy::default(),
    };
    let none = "there are no cases (`turnproof log ID --case` prints one to start from)";
    let cases = case::read(&super::read(SettingsRole::User, &cases_path).context(none)?, &policy)?;

    let mut failed = 0;
    for case in &cases {
        let result = case.run(&policy);
        failed += usize::from(!result.passed);
        let name = text::one_line(&case.name, 100);
        if args.json {
            let CaseResult { passed, missing, unexpected, decision } = &result;
            out.json(&json!({
                "name": case.name, "line": case.line, "passed": passed,
                "missing": missing, "unexpected": unexpected,
                "action": decision.action, "findings": decision.findings, "held": decision.held,
            }))?;
        } else if result.passed {
            writeln!(out, "{}    {name}", paint(GOOD, "ok"))?;
        } else {
            let source = format!("{}:{}", terminal::path(&cases_path), case.line.unwrap_or(1));
            writeln!(out, "{}  {name}  {}", paint(BAD, "FAIL"), paint(DIM, source))?;
            for line in differences(case, &result) {
                writeln!(out, "      {}", text::one_line(&line, 400))?;
            }
        }
    }
    if !args.json {
        writeln!(out, "{} passed, {failed} failed", cases.len() - failed)?;
    }
    Ok(ExitCode::from(u8::from(failed > 0)))
}

fn differences(case: &Case, result: &CaseResult) -> Vec<String> {
    let CaseResult { missing, unexpected, decision, .. } = result;
    let missing =
        missing.iter().map(|rule| match decision.held.iter().find(|held| held.rule == *rule) {
            Some(held) => format!("{rule} was held: {}", held.why),
            None => format!("{rule} did not fire"),
        });
    let unexpected = decision.findings.iter().filter(|finding| unexpected.contains(&finding.rule));
    let unexpected =
        unexpected.map(|found| format!("{} was not expected: {}", found.rule, found.evidence));
    let action = case.action.filter(|&action| action != decision.action);
    let action = action
        .map(|wanted| format!("the action is {}, not {}", word(decision.action), word(wanted)));
    missing.chain(unexpected).chain(action).collect()
}
