//! Runners of named tasks: `npm test`, `make lint`, `./gradlew build`.

mod table;

use turnproof_base::{CheckKind, sort};

use super::wrappers::is_assignment;
use super::{Arg, Args, Command, Launch, Meaning, Role, Words, Write, checks, named_check, names};
use crate::shell::{CheckStep, Scope};
use table::{LaterOperands, RUNNERS, Runner, SKIPS_TESTS, forwarded};

const MAX_TASKS: usize = 16;

pub fn knows(name: &str) -> bool {
    RUNNERS.iter().any(|runner| runner.programs.has(name))
}

pub fn meaning(command: Command) -> Option<Meaning> {
    let runner = RUNNERS.iter().find(|runner| runner.programs.has(command.program))?;
    let call = TaskCall::read(runner, command);
    // `bun app.ts` and `bun app.mjs` run a file, as Node.js would.
    let is_script =
        |task: &&str| task.contains('/') || task.ends_with(".ts") || task.ends_with("js");
    if command.program == "bun"
        && (call.own.has(Words("-e -p --eval")) || call.tasks.first().is_none_or(is_script))
    {
        return None;
    }
    let mut meaning = if call.own.has(runner.dry_run) || call.forwarded.has(forwarded::DRY_RUN) {
        Role::Inert.into()
    } else {
        combine(call.tasks.iter().map(|task| runner.task(task)))
    };
    if let Role::Check(check) = &mut meaning.role {
        check.ecosystem = runner.ecosystem;
        call.narrow(runner, check);
        if call.forwarded.has(Words("--fix --write")) {
            meaning.writes.push(Write::Format);
        }
    }
    meaning.dir = call.own.value(runner.dirs);
    meaning.task = call.tasks.first().map(|&task| Launch::Task(task.to_owned()));
    Some(meaning)
}

/// A runner's arguments. In `npm -w api test -- -t adds`, `-t adds` is forwarded to the task.
struct TaskCall<'a> {
    tasks: Vec<&'a str>,
    own: Args<'a>,
    forwarded: Args<'a>,
    packages: Vec<&'a str>,
}

impl<'a> TaskCall<'a> {
    fn read(runner: &Runner, command: Command<'a>) -> Self {
        // Only npm has a `-w` that takes a package.
        let workspace = Words(if command.program == "npm" { "-w" } else { "" });
        let Runner { valued, dirs, tasks, targets, filters, excludes, .. } = *runner;
        let own_valued = [valued, dirs, tasks, targets, filters, excludes, workspace];
        let (mut tasks, mut own, mut forwarded, mut packages) = (vec![], vec![], vec![], vec![]);
        let (mut words, mut past_dashes) = (command.args, false);
        loop {
            let takes_arguments = runner.operands == LaterOperands::Arguments && !tasks.is_empty();
            let Some(mut next) = super::args::next(words, &own_valued) else { break };
            let mut own_flags = own_valued.iter().chain([&runner.dry_run]);
            let is_own =
                matches!(next.0, Arg::Flag(flag, _) if own_flags.any(|flags| flags.has(flag)));
            let is_forwarded = past_dashes || (takes_arguments && !is_own);
            if is_forwarded {
                let valued = [
                    forwarded::FILTERS,
                    forwarded::TARGETS,
                    forwarded::EXCLUDES,
                    checks::COMMON_VALUED,
                ];
                next = super::args::next(words, &valued).unwrap_or(next);
            }
            words = next.1;
            match next.0 {
                Arg::Flag("--", _) => past_dashes = true,
                arg if is_forwarded => forwarded.push(arg),
                Arg::Flag(flag, Some(list)) if runner.tasks.has(flag) => {
                    tasks.extend(list.split(','))
                }
                Arg::Flag(flag, Some(package)) if workspace.has(flag) => packages.push(package),
                Arg::Operand("workspace") if command.program == "yarn" && !words.is_empty() => {
                    packages.push(&words[0]);
                    words = &words[1..];
                }
                Arg::Operand(word) if is_assignment(word) => forwarded.push(Arg::Operand(word)),
                Arg::Operand(word) if tasks.is_empty() && runner.verbs.has(word) => {}
                // The `8` of `make -j 8`.
                Arg::Operand(word) if word.parse::<u32>().is_ok() => {}
                Arg::Operand(task) => tasks.push(task),
                flag => own.push(flag),
            }
        }
        tasks.truncate(MAX_TASKS);
        if tasks.is_empty() {
            tasks.extend(runner.default);
        }
        Self { tasks, own: Args(own), forwarded: Args(forwarded), packages }
    }

    fn narrow(&self, runner: &Runner, check: &mut CheckStep) {
        let is_skipped = |task: &str| task == "test" || task == "check";
        let skips = self.own.has(SKIPS_TESTS) || self.own.values(runner.excludes).any(is_skipped);
        if skips && check.kind == CheckKind::Test {
            (check.kind, check.implies) = (CheckKind::Build, vec![CheckKind::Typecheck]);
        }
        let scope = &mut check.scope;
        scope.add_targets(self.packages.iter().copied().chain(self.own.values(runner.targets)));
        scope.add_targets(self.forwarded.values(forwarded::TARGETS));
        scope.add_filters(
            self.own.values(runner.filters).chain(self.forwarded.values(forwarded::FILTERS)),
        );
        let excludes =
            self.own.values(runner.excludes).chain(self.forwarded.values(forwarded::EXCLUDES));
        scope.excludes.extend(excludes.filter(|task| !is_skipped(task)).map(str::to_owned));
        scope.only_failed = self.forwarded.has(forwarded::ONLY_FAILED);
        for arg in &self.own.0 {
            // Xcode joins a flag to its value with a colon.
            let Arg::Flag(flag, None) = *arg else { continue };
            match flag.split_once(':') {
                Some((flag, value)) if runner.filters.has(flag) => scope.add_filters([value]),
                Some((flag, value)) if runner.excludes.has(flag) => {
                    scope.excludes.push(value.to_owned())
                }
                _ => {}
            }
        }
        for operand in checks::sure_operands(&self.forwarded) {
            match operand.split_once('=') {
                Some((name, value)) if forwarded::VARIABLES.has(name) => scope.add_filters([value]),
                Some(_) => {}
                None => scope.add_selector(operand),
            }
        }
    }
}

impl Runner {
    fn task(&self, spelled: &str) -> Meaning {
        // `:app:test` is the task `test` of the project `app`.
        let (project, name) = match spelled.rsplit_once(':') {
            Some((project, name)) if self.programs.has("gradle") || self.programs.has("nx") => {
                (project.trim_start_matches(':'), name)
            }
            _ => ("", spelled),
        };
        // The environment `py312` of tox runs the tests.
        let is_python = self.programs.has("tox")
            && name.trim_start_matches("py").starts_with(|c: char| c.is_ascii_digit());
        let name = if is_python || name == "py" { "test" } else { name };
        let mut meaning = match self.builtins.iter().find(|builtin| builtin.tasks.has(name)) {
            Some(builtin) => {
                // What `make all` builds is up to the makefile.
                let tool = self.ecosystem.and(self.programs.iter().next());
                let check = CheckStep {
                    tool,
                    implies: builtin.implies.to_vec(),
                    ..named_check(builtin.kind)
                };
                Role::Check(check).into()
            }
            None => names::of_task(name),
        };
        if let Role::Check(check) = &mut meaning.role {
            check.scope.add_targets([project]);
            let is_gradle_test = self.programs.has("gradle") && check.kind == CheckKind::Test;
            if is_gradle_test && check.implies.is_empty() {
                check.implies = vec![CheckKind::Build, CheckKind::Typecheck];
            }
        }
        meaning
    }
}

/// One meaning for several tasks. `make lint test` is a test run that implies a lint run.
fn combine(tasks: impl Iterator<Item = Meaning>) -> Meaning {
    let rank = |role: &Role| match role {
        Role::Check(check) if check.kind == CheckKind::Test => 5,
        Role::Check(check) if check.kind == CheckKind::Check => 4,
        Role::Check(_) => 3,
        Role::Operation(_) => 2,
        Role::Opaque => 1,
        _ => 0,
    };
    let both = |a: Meaning, b: Meaning| {
        let (mut main, other) = if rank(&b.role) > rank(&a.role) { (b, a) } else { (a, b) };
        main.writes.extend(other.writes);
        if let (Role::Check(main), Role::Check(other)) = (&mut main.role, other.role) {
            if main.kind == other.kind && other.scope == Scope::default() {
                main.scope = Scope::default();
            } else if main.kind == other.kind && main.scope != Scope::default() {
                main.scope.targets.extend(other.scope.targets);
                main.scope.filters.extend(other.scope.filters);
            }
            let kinds = other.implies.into_iter().chain([other.kind]);
            main.implies.extend(kinds.filter(|kind| *kind != main.kind));
            sort::ascending(&mut main.implies);
            main.implies.dedup();
        }
        main
    };
    tasks.reduce(both).unwrap_or_else(|| Role::Inert.into())
}
