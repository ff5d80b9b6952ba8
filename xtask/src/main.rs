//! The project's build tasks. Each installs the tools that it needs under `target/tools`, without
//! root. Only the WASM target goes elsewhere: rustup adds it to the toolchain.

mod bench;
mod cross;
mod dist;
mod dsh;
mod fuzz;
mod plugin;
mod toolchain;
mod tools;
mod train;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, thread};

use anyhow::{Context, Result, bail};
use xshell::{Cmd, Shell, cmd};

const HELP: &str = "\
Usage: cargo xtask <TASK>

  install [ARGS]       Install turnproof with its plugin. ARGS go to `cargo install`
  lint                 rustfmt, clippy, Biome, tsc, actionlint and ShellCheck
  test [ARGS]          Run every test. With ARGS, just `cargo test --workspace ARGS`
  plugin               Build turnproof.wasm and the package for dsh, Pi and OpenCode
  dist [PLATFORMS]     That, and an archive, a wheel and npm packages for this system or those named
  cross                Test for Windows under Wine, and check that it compiles for macOS
  bench [ROWS]         Measure speed and memory against the targets in docs/reference/performance.md
  fuzz [SECS] [WHAT]   Fuzz each parser, or those named, for SECS (default: 60)
  train CORPUS         Train the reader of prose, and measure it. See docs/reference/reading.md
  dsh [--profile P]    Build the plugin and add it to a dsh profile (default: web)
  tools                Install the tools that the tests need, and do nothing else

Tools go to target/tools, or to $TURNPROOF_TOOLS.";

/// The checkout, and a shell that starts at its root.
struct Workspace {
    sh: Shell,
    cargo: OsString,
    target: PathBuf,
    tools: PathBuf,
    plugin: PathBuf,
}

impl Workspace {
    fn open() -> Result<Self> {
        let root =
            Path::new(env!("CARGO_MANIFEST_DIR")).parent().context("xtask has no parent folder")?;
        // This program is <target>/debug/xtask, wherever cargo was told to put <target>.
        let exe = env::current_exe()?;
        let target = exe.ancestors().nth(2).context("xtask is not in a target folder")?.to_owned();
        let tools = match env::var_os("TURNPROOF_TOOLS").filter(|folder| !folder.is_empty()) {
            Some(folder) => std::path::absolute(folder)?,
            None => target.join("tools"),
        };
        let sh = Shell::new()?;
        sh.change_dir(root);
        sh.set_var("TURNPROOF_TOOLS", &tools);
        let cargo = env::var_os("CARGO").unwrap_or_else(|| "cargo".into());
        Ok(Self { sh, cargo, target, tools, plugin: root.join("hosts/node") })
    }

    /// Cargo with these arguments. It is not told the variables that cargo set for xtask itself:
    /// `ring` is built again whenever one of them changes.
    fn cargo(&self, args: &str) -> Cmd<'_> {
        let is_ours =
            |name: &String| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_");
        let ours = env::vars_os().filter_map(|(name, _)| name.into_string().ok()).filter(is_ours);
        let cargo = &self.cargo;
        ours.fold(cmd!(self.sh, "{cargo}").args(args.split(' ')), Cmd::env_remove)
    }
}

fn main() -> ExitCode {
    let args: Vec<String> = env::args().skip(1).collect();
    let args: Vec<&str> = args.iter().map(String::as_str).collect();
    match Workspace::open().and_then(|workspace| run(&workspace, &args)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(workspace: &Workspace, args: &[&str]) -> Result<()> {
    match args {
        ["install", args @ ..] => install(workspace, args)?,
        ["lint"] => lint(workspace)?,
        ["test", args @ ..] => test(workspace, args)?,
        ["bench", args @ ..] => bench::run(workspace, args)?,
        ["fuzz", args @ ..] => fuzz::run(workspace, args)?,
        ["train", args @ ..] => train::run(&workspace.sh.current_dir(), args)?,
        ["plugin"] => println!("{}", plugin::bundle(workspace)?.display()),
        ["dist", targets @ ..] => dist::run(workspace, targets)?,
        ["cross"] => cross::test(workspace)?,
        ["dsh"] => dsh::add(workspace, "web")?,
        ["dsh", "--profile", profile] => dsh::add(workspace, profile)?,
        ["tools"] => tools::for_tests(workspace)?,
        [] | ["help" | "--help" | "-h"] => println!("{HELP}"),
        _ => bail!("`{}` is not a task\n\n{HELP}", args.join(" ")),
    }
    Ok(())
}

fn install(workspace: &Workspace, args: &[&str]) -> Result<()> {
    tools::require_npm()?;
    let compile = |workspace: &Workspace| {
        Ok(workspace.cargo("build --locked --release --package turnproof").run()?)
    };
    in_parallel(&[compile, |workspace| plugin::component(workspace).map(drop)])?;
    // Only the last crate embeds the plugin, so only that is compiled again.
    plugin::bundle(workspace)?;
    workspace.cargo("install --locked --path hosts/cli").args(args).run()?;
    println!("Next, `turnproof install` adds it to every harness that it finds.");
    Ok(())
}

fn lint(workspace: &Workspace) -> Result<()> {
    workspace.cargo("fmt --all --check").run()?;
    in_parallel(&[clippy, plugin::lint, lint_scripts])
}

fn clippy(workspace: &Workspace) -> Result<()> {
    Ok(workspace.cargo("clippy --workspace --all-targets --all-features -- -D warnings").run()?)
}

fn lint_scripts(workspace: &Workspace) -> Result<()> {
    let sh = &workspace.sh;
    let linters = tools::conda(workspace, "linters", &["actionlint=1.7", "shellcheck=0.11"])?;
    // actionlint checks `action.yml` through the workflow that uses it.
    cmd!(sh, "{linters}/actionlint -shellcheck {linters}/shellcheck").run()?;
    Ok(cmd!(sh, "{linters}/shellcheck .ci/run hosts/action/audit.sh").run()?)
}

fn test(workspace: &Workspace, args: &[&str]) -> Result<()> {
    // With the same packages and targets as the test run, features resolve alike.
    let compile = |workspace: &Workspace| {
        Ok(workspace.cargo("build --workspace --all-targets --profile test").run()?)
    };
    in_parallel(&[compile, tools::for_tests, |workspace| plugin::component(workspace).map(drop)])?;
    plugin::bundle(workspace)?;
    // Only the program is compiled again, with the plugin in it. host-tests runs that binary.
    compile(workspace)?;
    if args.is_empty() {
        in_parallel(&[|workspace| test_rust(workspace, &[]), test_plugin])
    } else {
        test_rust(workspace, args)
    }
}

fn test_rust(workspace: &Workspace, args: &[&str]) -> Result<()> {
    // A harness spends about half of its time waiting.
    let threads = thread::available_parallelism()?.get() * 2;
    let tests = workspace.cargo("test --workspace --no-fail-fast").args(args);
    Ok(tests.env("RUST_TEST_THREADS", threads.to_string()).run()?)
}

fn test_plugin(Workspace { sh, plugin, .. }: &Workspace) -> Result<()> {
    let mut files = sh.read_dir(plugin.join("build/test"))?;
    files.retain(|file| file.to_string_lossy().ends_with(".test.js"));
    Ok(cmd!(sh, "node --test {files...}").run()?)
}

/// Runs each job on a thread of its own. A download leaves every core idle, and linking and
/// optimising the component use only one.
fn in_parallel(jobs: &[fn(&Workspace) -> Result<()>]) -> Result<()> {
    thread::scope(|scope| {
        let threads: Vec<_> =
            jobs.iter().map(|job| scope.spawn(move || job(&Workspace::open()?))).collect();
        threads.into_iter().try_for_each(|thread| thread.join().expect("a job does not panic"))
    })
}
