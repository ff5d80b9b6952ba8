//! Walks a parsed line in the order in which the shell would run it, gathering steps and their flow.

mod builtins;
mod command;
mod expand;
mod redirect;

use rable::{ListItem, ListOperator, Node, NodeKind};
use turnproof_transcript::Dialect;

use super::flow::{Op, Status};
use super::programs::Input;
use super::signs::FailureStyle;
use super::skeleton::{self, Piece};
use super::{Script, Sink};
use expand::Value;

/// Bytes of command text, counting again those that are handed to an inner shell.
const MAX_TEXT: usize = 1024 * 1024;
const MAX_NODES: usize = 1024;
const MAX_STEPS: usize = 256;
const MAX_DEPTH: usize = 24;

/// The steps of `line`, or `None` if it is malformed or beyond the bounds.
pub fn script(line: &str, dialect: Dialect, test_commands: &[String]) -> Option<Script> {
    let mut walker = Walker { test_commands, ..Walker::default() };
    walker.subshell(|walker| walker.line(line, dialect))?;
    Some(walker.script)
}

/// A shell option, which a `set` that may not have run leaves in doubt.
#[derive(Clone, Copy, Default, PartialEq)]
enum Switch {
    #[default]
    Off,
    On,
    Unsure,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Options {
    errexit: Switch,
    pipefail: Switch,
}

impl Options {
    /// The options after a part of the line that started with `before`, and may not have run.
    fn or(self, before: Self) -> Self {
        let either = |a, b| if a == b { a } else { Switch::Unsure };
        Self {
            errexit: either(self.errexit, before.errexit),
            pipefail: either(self.pipefail, before.pipefail),
        }
    }
}

/// The state that a subshell takes a copy of.
#[derive(Clone, Default)]
struct Shell {
    dir: Option<String>,
    previous_dir: Option<String>,
    pushed_dirs: Vec<Option<String>>,
    options: Options,
    /// Later entries hide earlier ones.
    variables: Vec<(String, std::rc::Rc<Value>)>,
    functions: Vec<String>,
    /// The first step after an `exec >file`.
    silenced_from: Option<usize>,
}

/// What surrounds the command that is being walked.
#[derive(Clone, Copy, Default)]
struct Context {
    /// Its status is tested, so `set -e` does not apply.
    tested: bool,
    /// It may not be reached.
    conditional: bool,
    /// See [`super::signs::StepSigns::untracked`].
    untracked: bool,
    subshells: usize,
    dialect: Dialect,
}

#[derive(Default)]
struct Walker<'a> {
    script: Script,
    test_commands: &'a [String],
    shell: Shell,
    context: Context,
    /// Jumps to the end of the current subshell.
    exits: Vec<usize>,
    /// Where each part of the pipeline that ran last ends.
    last_pipeline: Vec<usize>,
    /// What the last step printed, and what the next one reads from its pipe.
    printed: Input,
    piped: Input,
    pipefail_pipelines: usize,
    /// How much has been walked, to hold against the bounds.
    text: usize,
    nodes: usize,
    depth: usize,
}

impl Walker<'_> {
    fn line(&mut self, line: &str, dialect: Dialect) -> Option<()> {
        self.text += line.len();
        (self.text <= MAX_TEXT).then_some(())?;
        let (skeleton, pieces) = skeleton::split(line, dialect)?;
        let first = self.script.steps.len();
        self.within(Context { dialect, ..self.context }, |walker| {
            walker.skeleton(&skeleton, &pieces)
        })?;
        // PowerShell hosts differ in which command's status they report, unless only one can be meant.
        let mut before_last = self.script.signs[first..].iter().rev().skip(1);
        if dialect == Dialect::PowerShell
            && skeleton.trim().contains([';', '|', '\n'])
            && before_last.any(|signs| signs.failure_style == FailureStyle::Unknown)
        {
            self.push(Op::Forget);
        }
        Some(())
    }

    fn skeleton(&mut self, skeleton: &str, pieces: &[Piece]) -> Option<()> {
        rable::parse(skeleton, false).ok()?.iter().try_for_each(|node| self.node(node, pieces))
    }

    fn node(&mut self, node: &Node, pieces: &[Piece]) -> Option<()> {
        self.nodes += 1;
        self.depth += 1;
        (self.nodes <= MAX_NODES && self.depth <= MAX_DEPTH).then_some(())?;
        let first = self.script.steps.len();
        self.construct(&node.kind, pieces)?;
        if let redirects @ [_, ..] = redirects_of_compound(&node.kind) {
            let last = self.script.steps.len();
            let redirects = self.redirects(redirects, pieces)?;
            self.redirect(first..last, redirects);
        }
        self.depth -= 1;
        (self.script.steps.len() <= MAX_STEPS).then_some(())
    }

    fn construct(&mut self, kind: &NodeKind, pieces: &[Piece]) -> Option<()> {
        match kind {
            NodeKind::Command { assignments, words, redirects } => {
                self.command(assignments, words, redirects, pieces)?;
                self.last_pipeline.clear();
                self.exit_on_error();
            }
            NodeKind::List { items } => self.list(items, pieces)?,
            NodeKind::Pipeline { commands, .. } => self.pipeline(commands, pieces)?,
            NodeKind::Negation { pipeline } => {
                self.tested(pipeline, pieces)?;
                self.push(Op::Negate);
            }
            NodeKind::Time { pipeline, .. } => self.node(pipeline, pieces)?,
            NodeKind::Subshell { body, .. } => {
                self.subshell(|walker| walker.node(body, pieces))?;
                self.exit_on_error();
            }
            NodeKind::BraceGroup { body, .. } => self.node(body, pieces)?,
            NodeKind::If { condition, then_body, else_body, .. } => {
                self.branch(condition, then_body, else_body.as_deref(), pieces)?
            }
            NodeKind::While { condition, body, .. } | NodeKind::Until { condition, body, .. } => {
                self.untracked(|walker| {
                    walker.tested(condition, pieces)?;
                    walker.node(body, pieces)
                })?;
            }
            NodeKind::For { var, words, body, .. } => {
                self.words(words.as_deref().unwrap_or_default(), pieces)?;
                self.assign(var, Value::unknown(var));
                self.untracked(|walker| walker.node(body, pieces))?;
            }
            NodeKind::ForArith { body, .. } => {
                self.untracked(|walker| walker.node(body, pieces))?
            }
            NodeKind::Case { word, patterns, .. } => {
                self.words(std::slice::from_ref(word), pieces)?;
                for body in patterns.iter().filter_map(|pattern| pattern.body.as_ref()) {
                    self.untracked(|walker| walker.node(body, pieces))?;
                }
            }
            NodeKind::Function { name, body } => {
                self.shell.functions.push(name.clone());
                self.untracked(|walker| walker.node(body, pieces))?;
            }
            NodeKind::Empty | NodeKind::Comment { .. } => {}
            _ => return None,
        }
        Some(())
    }

    fn list(&mut self, items: &[ListItem], pieces: &[Piece]) -> Option<()> {
        let items = flatten(items);
        let is_chained = |operator| matches!(operator, ListOperator::And | ListOperator::Or);
        for chain in items.split_inclusive(|&(_, operator)| !is_chained(operator)) {
            if chain.last()?.1 == ListOperator::Background {
                let first = self.script.steps.len();
                self.untracked(|walker| walker.subshell(|walker| walker.chain(chain, pieces)))?;
                self.script.steps[first..].iter_mut().for_each(|step| step.background = true);
                self.push(Op::Set(Status::Zero));
            } else {
                self.chain(chain, pieces)?;
            }
        }
        Some(())
    }

    /// Commands joined by `&&` and `||`, each with the operator that follows it.
    fn chain(&mut self, chain: &[(&Node, ListOperator)], pieces: &[Piece]) -> Option<()> {
        let context = |walker: &Self, index: usize| Context {
            tested: walker.context.tested || index + 1 < chain.len(),
            conditional: walker.context.conditional || index > 0,
            ..walker.context
        };
        self.within(context(self, 0), |walker| walker.node(chain[0].0, pieces))?;
        // In `a && set -e && b` the option is on for `b`. After an `||` or after the chain, it may not be.
        let certain = self.shell.options;
        let mut only_ands = true;
        for (index, pair) in chain.windows(2).enumerate() {
            let is_and = pair[0].1 == ListOperator::And;
            only_ands &= is_and;
            if !only_ands {
                self.shell.options = self.shell.options.or(certain);
            }
            let skip =
                self.push(Op::JumpIf(if is_and { Status::NonZero } else { Status::Zero }, 0));
            self.within(context(self, index + 1), |walker| walker.node(pair[1].0, pieces))?;
            self.script.flow.land(skip);
        }
        self.shell.options = self.shell.options.or(certain);
        Some(())
    }

    fn pipeline(&mut self, parts: &[Node], pieces: &[Piece]) -> Option<()> {
        let pipefail = self.shell.options.pipefail;
        if pipefail != Switch::Off {
            self.push(Op::PipeStart);
            self.pipefail_pipelines += 1;
        }
        let pipelines = self.pipefail_pipelines;
        let first = self.script.steps.len();
        let mut ends = Vec::new();
        // The parser gives the `|&` after a compound command as a part of its own.
        for part in parts.iter().filter(|part| !matches!(part.kind, NodeKind::Redirect { .. })) {
            let own = self.script.steps.len();
            if !ends.is_empty() {
                self.push(Op::Forget);
                self.piped = std::mem::take(&mut self.printed);
            }
            self.subshell(|walker| walker.node(part, pieces))?;
            ends.push(self.push(if pipefail == Switch::Off { Op::Part } else { Op::PipePart }));
            self.pipe(first..own, matches!(part.kind, NodeKind::Command { .. }));
        }
        match pipefail {
            Switch::Off => {}
            // The flow follows one pipeline at a time, and an inner one took this one's place.
            _ if pipelines != self.pipefail_pipelines => _ = self.push(Op::Forget),
            Switch::On => _ = self.push(Op::PipeEnd),
            Switch::Unsure => _ = self.push(Op::PipeMayEnd),
        }
        if self.context.dialect == Dialect::PowerShell {
            self.push(Op::Forget);
        }
        self.last_pipeline = ends;
        self.exit_on_error();
        Some(())
    }

    fn branch(
        &mut self,
        condition: &Node,
        then_body: &Node,
        else_body: Option<&Node>,
        pieces: &[Piece],
    ) -> Option<()> {
        self.tested(condition, pieces)?;
        let to_else = self.push(Op::JumpIf(Status::NonZero, 0));
        self.perhaps(|walker| walker.node(then_body, pieces))?;
        let to_end = self.push(Op::Jump(0));
        self.script.flow.land(to_else);
        match else_body {
            Some(body) => self.perhaps(|walker| walker.node(body, pieces))?,
            None => _ = self.push(Op::Set(Status::Zero)),
        }
        self.script.flow.land(to_end);
        Some(())
    }

    fn tested(&mut self, node: &Node, pieces: &[Piece]) -> Option<()> {
        self.within(Context { tested: true, ..self.context }, |walker| walker.node(node, pieces))
    }

    /// Walks a part that may not run.
    fn perhaps(&mut self, walk: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        let before = self.shell.options;
        self.within(Context { conditional: true, ..self.context }, walk)?;
        self.shell.options = self.shell.options.or(before);
        Some(())
    }

    /// Walks a part that may run any number of times, and end with any status.
    fn untracked(&mut self, walk: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        let skip = self.push(Op::MayJump(0));
        self.push(Op::Forget);
        self.within(Context { untracked: true, ..self.context }, |walker| walker.perhaps(walk))?;
        self.script.flow.land(skip);
        self.push(Op::Forget);
        self.last_pipeline.clear();
        Some(())
    }

    fn subshell(&mut self, walk: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        let outer = (self.shell.clone(), std::mem::take(&mut self.exits));
        self.shell.silenced_from = None;
        self.within(Context { subshells: self.context.subshells + 1, ..self.context }, walk)?;
        for exit in std::mem::take(&mut self.exits) {
            self.script.flow.land(exit);
        }
        if let Some(first) = self.shell.silenced_from {
            self.divert(first..self.script.steps.len(), &Sink::Filtered);
        }
        (self.shell, self.exits) = outer;
        self.last_pipeline.clear();
        Some(())
    }

    fn within(
        &mut self,
        context: Context,
        walk: impl FnOnce(&mut Self) -> Option<()>,
    ) -> Option<()> {
        let outer = std::mem::replace(&mut self.context, context);
        walk(self)?;
        self.context = outer;
        Some(())
    }

    /// What `set -e` does after a command.
    fn exit_on_error(&mut self) {
        match self.shell.options.errexit {
            _ if self.context.tested => {}
            Switch::Off => {}
            Switch::On => self.exit(Op::JumpIf(Status::NonZero, 0)),
            Switch::Unsure => {
                let passed = self.push(Op::JumpIf(Status::Zero, 0));
                self.exit(Op::MayJump(0));
                self.script.flow.land(passed);
            }
        }
    }

    fn exit(&mut self, jump: Op) {
        let position = self.push(jump);
        self.exits.push(position);
    }

    fn push(&mut self, op: Op) -> usize {
        self.script.flow.push(op)
    }
}

/// The redirects that apply to all of a compound command: `{ a; b; } >log`.
fn redirects_of_compound(kind: &NodeKind) -> &[Node] {
    match kind {
        NodeKind::Subshell { redirects, .. }
        | NodeKind::BraceGroup { redirects, .. }
        | NodeKind::If { redirects, .. }
        | NodeKind::While { redirects, .. }
        | NodeKind::Until { redirects, .. }
        | NodeKind::For { redirects, .. }
        | NodeKind::ForArith { redirects, .. }
        | NodeKind::Case { redirects, .. } => redirects,
        _ => &[],
    }
}

/// The commands of a list, each with the operator that follows it. The parser nests lists one level
/// for each operator, so this does not recurse.
fn flatten(items: &[ListItem]) -> Vec<(&Node, ListOperator)> {
    let mut flat = Vec::new();
    let mut pending: Vec<_> =
        items.iter().rev().map(|item| (&item.command, item.operator)).collect();
    while let Some((node, operator)) = pending.pop() {
        if let NodeKind::List { items } = &node.kind {
            pending
                .extend(items.iter().rev().map(|item| (&item.command, item.operator.or(operator))));
        } else {
            flat.push((node, operator.unwrap_or(ListOperator::Semi)));
        }
    }
    flat
}
