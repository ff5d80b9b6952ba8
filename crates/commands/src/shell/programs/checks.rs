//! Reads the arguments of a test runner, compiler, linter or formatter.

use turnproof_base::CheckKind;

use super::tools::{self, CheckTool, Operands};
use super::{AnyOf, Arg, Args, Command, Launch, Meaning, Role, Words, Write};
use crate::shell::{CheckStep, Scope, path};

/// Flags that take a value in every tool that has them.
pub const COMMON_VALUED: Words = Words(
    "--config --reporter --timeout --format --output --output-format --workers --jobs --target \
     --max-warnings --cache-dir --maxWorkers --shard --retries --env --environment --seed",
);
/// Long flags that take none. What follows any other may be its value.
const COMMON_SWITCHES: Words = Words(
    "--verbose --quiet --silent --coverage --watch --run --ci --bail --runInBand --fix --write --check \
     --strict --release --lib --workspace --all --nocapture --exact --locked --offline --noEmit \
     --forceExit --passWithNoTests --headed --all-features --all-targets --bins --tests --doc --test",
);
const FIXES: Words = Words("--fix --write --apply --unsafe-fixes --autocorrect --autocorrect-all");
/// Operands that stand for the whole project.
const EVERYTHING: Words = Words(". ./ ./... ... //... $PWD");

pub fn meaning(command: Command) -> Option<Meaning> {
    tools::of_program(command.program).find_map(|tool| {
        let valued =
            [tool.valued, tool.dirs, tool.targets, tool.filters, tool.excludes, COMMON_VALUED];
        let mut args = Args::new(command.args, &valued);
        take_subcommand(tool, &mut args)?;
        Some(read(tool, &args))
    })
}

/// Takes the words of `tool`'s name out of `args`, if they are there.
fn take_subcommand(tool: &CheckTool, args: &mut Args) -> Option<()> {
    // The `+nightly` of `cargo +nightly test`.
    args.0.retain(|arg| !matches!(arg, Arg::Operand(word) if word.starts_with('+')));
    let names = tool.name.split(' ').skip(1).map(|word| (word, true));
    for (word, is_needed) in names.chain(tool.verbs.iter().map(|verb| (verb, false))) {
        let first_operand = args.0.iter().position(|arg| matches!(arg, Arg::Operand(_)));
        let found = match first_operand.map(|at| args.0[at]) {
            // The `--test` of `node --test` counts only before any operand.
            _ if word.starts_with('-') => {
                let before = &args.0[..first_operand.unwrap_or(args.0.len())];
                before.iter().position(|arg| matches!(*arg, Arg::Flag(flag, _) if flag == word))
            }
            Some(Arg::Operand(operand)) if operand == word || tool.aliases.has(operand) => {
                first_operand
            }
            _ => None,
        };
        match found {
            Some(at) => _ = args.0.remove(at),
            None if is_needed => return None,
            None => {}
        }
    }
    Some(())
}

fn read(tool: &CheckTool, args: &Args) -> Meaning {
    let dry_run = args.has(tool.dry_run)
        || args.has(Words("-h --help"))
        || args.operands().next().is_some_and(|word| tool.dry_run.has(word));
    let only_formats = match tool.verifies {
        Some(flags) => !args.has(flags),
        // Biome's formatter checks unless it is told to write.
        None => tool.name.ends_with(" format") && args.has(FIXES),
    };
    let fixes =
        args.has(FIXES) || args.has(tool.fixes) || (only_formats && tool.fixes.0.is_empty());
    let role = if dry_run || only_formats { Role::Inert } else { Role::Check(check(tool, args)) };
    // `--manifest-path` and `--project` may name a file in the folder.
    let dir = args.values(tool.dirs).last().map(|dir| match path::file_name(dir) {
        file if file.ends_with_any(&[".toml", ".json"]) => dir[..dir.len() - file.len()].to_owned(),
        _ => dir.to_owned(),
    });
    Meaning {
        dir,
        task: tool.name.split(' ').nth(1).map(|subcommand| Launch::Task(subcommand.to_owned())),
        ..Meaning::writing(role, (fixes && !dry_run).then_some(Write::Format))
    }
}

fn check(tool: &CheckTool, args: &Args) -> CheckStep {
    let mut scope = Scope { only_failed: args.has(tool.only_failed), ..Scope::default() };
    scope.add_targets(args.values(tool.targets));
    scope.add_filters(args.values(tool.filters));
    scope.excludes.extend(args.values(tool.excludes).map(str::to_owned));
    for arg in &args.0 {
        if let Arg::Flag(flag, None) = *arg
            && tool.parts.has(flag)
        {
            scope.add_filters([flag.trim_start_matches('-')]);
        }
    }
    let operands = sure_operands(args).filter(|word| !word.contains('=') || word.contains("::"));
    match tool.operands {
        Operands::Targets => scope.add_targets(operands),
        Operands::Filters => scope.add_filters(operands),
        Operands::Either => operands.for_each(|word| scope.add_selector(word)),
        Operands::Other => {}
    }
    let (kind, implies) = match tool.kind {
        CheckKind::Test if args.has(tool.only_builds) => {
            (CheckKind::Build, &[CheckKind::Typecheck][..])
        }
        kind if args.has(Words("--no-build --skip-build")) => (kind, &[][..]),
        kind => (kind, tool.implies),
    };
    CheckStep {
        kind,
        tool: Some(tool.name),
        ecosystem: tool.ecosystem,
        implies: implies.to_vec(),
        scope,
    }
}

/// The operands, less those that are probably the value of a flag that no table lists. Taking one
/// for a target would make a full run look partial.
pub fn sure_operands<'a>(args: &Args<'a>) -> impl Iterator<Item = &'a str> {
    args.0.iter().enumerate().filter_map(|(at, arg)| {
        let Arg::Operand(word) = *arg else { return None };
        let may_take_a_value = |flag: &str| {
            flag.len() > 2
                && flag.starts_with("--")
                && !flag.starts_with("--no-")
                && !COMMON_SWITCHES.has(flag)
        };
        let may_be_value =
            matches!(args.0[..at].last(), Some(&Arg::Flag(flag, None)) if may_take_a_value(flag));
        let is_number = word.starts_with(|c: char| c.is_ascii_digit()) && word.len() < 6;
        (!is_number && (!may_be_value || is_path(word))).then_some(word)
    })
}

fn is_path(word: &str) -> bool {
    word.contains(['/', '\\', '.']) || matches!(word, "test" | "tests" | "src" | "spec")
}

impl Scope {
    pub(super) fn add_targets<'a>(&mut self, targets: impl IntoIterator<Item = &'a str>) {
        let targets = targets.into_iter().filter(|path| !path.is_empty() && !EVERYTHING.has(path));
        self.targets.extend(targets.map(|target| target.replace('\\', "/")));
    }

    pub(super) fn add_filters<'a>(&mut self, filters: impl IntoIterator<Item = &'a str>) {
        for filter in filters.into_iter().filter(|filter| !matches!(*filter, "" | "." | ".*")) {
            match ["not ", "!", "~"].iter().find_map(|negation| filter.strip_prefix(negation)) {
                Some(excluded) => self.excludes.push(excluded.to_owned()),
                None => self.filters.push(filter.to_owned()),
            }
        }
    }

    /// Adds an operand that is a file or else a pattern, as in `jest avatar`.
    pub(super) fn add_selector(&mut self, word: &str) {
        if is_path(word) { self.add_targets([word]) } else { self.add_filters([word]) }
    }
}
