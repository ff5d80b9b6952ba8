//! Measures the shipped program and the component against the targets in `docs/reference/performance.md`.

mod measure;
mod rows;
mod session;
mod texts;

use std::cell::Cell;
use std::ffi::OsStr;
use std::path::{self, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};

use crate::{Workspace, dist, tools};

const USAGE: &str = "usage: cargo xtask bench [hook] [audit] [git] [component] [--binary FILE] [--real DIR] [--keep]";

/// The programs that are measured, and a throw-away home for them.
struct Bench<'a> {
    workspace: &'a Workspace,
    turnproof: PathBuf,
    /// `proof-of-done`, the stop hook that turnproof is measured beside.
    peer: PathBuf,
    /// A folder of Claude Code's transcripts, to audit as well as the generated ones.
    real_sessions: Option<PathBuf>,
    home: PathBuf,
    project: PathBuf,
    stops: Cell<u32>,
    missed_targets: Cell<u32>,
}

pub fn run(workspace: &Workspace, args: &[&str]) -> Result<()> {
    let (mut chosen, mut binary, mut real_sessions, mut keep) = (Vec::new(), None, None, false);
    let mut args = args.iter();
    while let Some(&arg) = args.next() {
        match arg {
            "--binary" => binary = Some(path::absolute(args.next().context(USAGE)?)?),
            "--real" => real_sessions = Some(path::absolute(args.next().context(USAGE)?)?),
            "--keep" => keep = true,
            _ if rows::ALL.iter().any(|(name, _)| *name == arg) => chosen.push(arg),
            _ => bail!("`{arg}` is not a row or an option\n{USAGE}"),
        }
    }
    let home =
        tempfile::Builder::new().prefix("turnproof-bench-").disable_cleanup(keep).tempdir()?;
    eprintln!("The inputs are in {}", home.path().display());
    let bench = Bench {
        workspace,
        turnproof: binary.map_or_else(|| dist::program(workspace), Ok)?,
        peer: tools::pip(workspace, "peer", "xtask/src/bench")?.join("proof-of-done"),
        real_sessions,
        home: home.path().to_owned(),
        project: home.path().canonicalize()?.join("depot"),
        stops: Cell::new(0),
        missed_targets: Cell::new(0),
    };
    fs::create_dir(&bench.project)?;
    fs::write(bench.project.join("pyproject.toml"), "[project]\nname = \"depot\"\n")?;

    println!("| Work | Measured | Target | Holds |\n|---|---|---|---|");
    for (name, row) in rows::ALL {
        if chosen.is_empty() || chosen.contains(&name) {
            row(&bench).with_context(|| format!("row `{name}` broke"))?;
        }
    }
    ensure!(bench.missed_targets.get() == 0, "targets missed: {}", bench.missed_targets.get());
    Ok(())
}

impl Bench<'_> {
    /// A command that sees none of the person's settings or keys.
    fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(env::var_os("PATH").map(|path| ("PATH", path)));
        command.envs(["HOME", "TMPDIR"].map(|name| (name, &self.home))).current_dir(&self.project);
        command
    }

    /// Prints one line of the table.
    fn report(&self, work: &str, measured: &str, target: &str, holds: bool) {
        println!("| {work} | {measured} | {target} | {} |", if holds { "yes" } else { "**no**" });
        self.missed_targets.update(|count| count + u32::from(!holds));
    }
}
