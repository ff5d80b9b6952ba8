//! Works out what `npm run check` or `make verify` runs, going by the project's own
//! definition or by what the runner printed.

mod files;

use std::collections::BTreeMap;

use turnproof_base::sort;
use turnproof_transcript::Dialect;

use crate::entries::Run;
use crate::shell::{CheckStep, Role, Script, Step};
use crate::words::AnyOf;
use files::{RUNNERS, TaskRunner};

/// How many task names one task may lead to. That also ends a cycle.
const MAX_TASKS: usize = 48;

/// A call of a task runner.
#[derive(Clone, Debug)]
pub struct RunnerTask {
    runner: &'static TaskRunner,
    names: Vec<String>,
}

/// What a task runs.
#[derive(Clone, Debug, Default)]
pub struct Recipe {
    pub checks: Vec<CheckStep>,
    /// True when it runs nothing else that could be a check.
    pub is_complete: bool,
}

/// The text of each file that defines tasks, by its path relative to the project.
pub type Definitions = BTreeMap<String, String>;

impl RunnerTask {
    /// `None` where a flag may send the runner to another file or package.
    pub fn of(words: &[String]) -> Option<Self> {
        let (program, args) = words.split_first()?;
        let runner = RUNNERS.iter().find(|runner| runner.programs.contains(&program.as_str()))?;
        let is_harmless = |word: &&String| {
            matches!(word.as_str(), "run" | "run-script" | "-s" | "--silent" | "-k")
                || word.starts_with("-j")
        };
        let names = args.iter().filter(|word| !is_harmless(word)).take(runner.max_tasks);
        // `mise run lint ::: typecheck`
        let more = args.windows(2).filter(|pair| pair[0] == ":::").map(|pair| &pair[1]);
        let names: Vec<String> = names.chain(more).cloned().collect();
        let selects_a_package =
            args.iter().any(|word| word.starts_with_any(&["--filter", "--work", "-w"]));
        let is_plain = !selects_a_package && !names.iter().any(|name| name.starts_with('-'));
        (is_plain && !names.is_empty()).then_some(Self { runner, names })
    }

    /// The files in `dir` that may define it.
    pub fn files(&self, dir: &str) -> impl Iterator<Item = String> {
        let separator = if dir.is_empty() { "" } else { "/" };
        self.runner.files.iter().map(move |file| format!("{dir}{separator}{file}"))
    }

    /// What the project defines it as, in `dir`.
    pub fn defined(&self, dir: &str, definitions: &Definitions) -> Option<Recipe> {
        let mut recipe = Recipe { checks: Vec::new(), is_complete: true };
        self.steps(dir, definitions)?.into_iter().for_each(|step| recipe.add(step.role));
        Some(recipe)
    }

    /// The commands that it runs, in order, including those of each task that it calls.
    pub fn steps(&self, dir: &str, definitions: &Definitions) -> Option<Vec<Step>> {
        let last_first = |task: &Self| {
            let texts = || task.files(dir).filter_map(|file| definitions.get(&file));
            let script = |name: &String| texts().find_map(|text| (task.runner.define)(text, name));
            let lines = task.names.iter().map(script).collect::<Option<Vec<_>>>()?.concat();
            let steps =
                lines.iter().flat_map(|line| Script::parse(line, Dialect::Posix, &[]).steps);
            Some(steps.rev().collect::<Vec<_>>())
        };
        let (mut waiting, mut budget, mut steps) = (last_first(self)?, MAX_TASKS, Vec::new());
        while let Some(step) = waiting.pop() {
            let inner = Self::of(&step.words).filter(|_| budget > 0 && step.dir.is_none());
            match inner.and_then(|task| last_first(&task)) {
                Some(more) => {
                    budget -= 1;
                    waiting.extend(more);
                }
                None => steps.push(step),
            }
        }
        Some(steps)
    }

    /// What the runner said that it ran. `is_alone` when no other task shares the output.
    pub fn printed(&self, output: &str, is_alone: bool) -> Option<Recipe> {
        let is_own = |name: &str| is_alone || self.names.iter().any(|own| name.starts_with(own));
        let echoed = output.lines().take(200).filter_map(|line| (self.runner.echo)(line, &is_own));
        let steps = echoed.flat_map(|line| Script::parse(line, Dialect::Posix, &[]).steps);
        let mut roles: Vec<Role> = steps.map(|step| step.role).collect();
        if self.runner.echoes_bare {
            roles.retain(|role| matches!(role, Role::Check(check) if check.tool.is_some()));
        }
        let mut recipe = Recipe { checks: Vec::new(), is_complete: !self.runner.echoes_bare };
        let has_echoes = !roles.is_empty();
        roles.into_iter().for_each(|role| recipe.add(role));
        has_echoes.then_some(recipe)
    }
}

impl Recipe {
    fn add(&mut self, role: Role) {
        match role {
            Role::Check(check) => {
                self.is_complete &= check.tool.is_some();
                self.checks.push(check);
            }
            Role::Opaque => self.is_complete = false,
            _ => {}
        }
    }

    /// Adds to the task's run what the task checks. If `npm test` runs `tsc && vitest`, its tool is
    /// Vitest, and it implies a type check.
    pub fn apply_to(&self, run: &mut Run) {
        for check in &self.checks {
            run.implies.extend(check.implies.iter().chain([&check.kind]));
            run.tools.extend(check.tool.map(str::to_owned));
        }
        let of_its_kind = self.checks.iter().filter(|check| check.kind == run.kind);
        let mut tools = of_its_kind.filter_map(|check| check.tool);
        if let Some(tool) = tools.next().filter(|first| tools.all(|other| other == *first)) {
            run.tool.get_or_insert_with(|| tool.to_owned());
        }
        if let [only] = &self.checks[..] {
            run.ecosystem = run.ecosystem.or(only.ecosystem);
        }
        let kind = run.kind;
        run.implies.retain(|implied| *implied != kind);
        sort::ascending(&mut run.implies);
        run.implies.dedup();
        sort::ascending(&mut run.tools);
        run.tools.dedup();
        run.may_hide_checks &= !self.is_complete;
    }
}
