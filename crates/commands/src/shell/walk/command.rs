//! Turns one simple command into a step, or into the steps of the shell that it starts.

use rable::Node;

use super::expand::{Source, Value};
use super::{Context, Input, Options, Piece, Shell, Switch, Walker};
use crate::shell::flow::{Op, Status};
use crate::shell::programs::{self, InnerShell, Meaning, RunMode};
use crate::shell::signs::{Echo, FailureStyle, StepSigns};
use crate::shell::{Role, Step, Write, path};

impl Walker<'_> {
    pub(super) fn command(
        &mut self,
        assignments: &[Node],
        words: &[Node],
        redirects: &[Node],
        pieces: &[Piece],
    ) -> Option<()> {
        let piped = std::mem::take(&mut self.piped);
        let start = self.script.flow.here();
        let mut values = self.words(words, pieces)?;
        for assignment in assignments {
            let value = self.word(assignment, pieces)?;
            if words.is_empty() {
                self.declare(value);
            }
        }
        let mut redirects = self.redirects(redirects, pieces)?;
        if values.is_empty() && redirects.writes.is_empty() {
            // An assignment has the status of its last substitution.
            if self.script.flow.here() == start {
                self.push(Op::Set(Status::Zero));
            }
            return Some(());
        } else if values.is_empty() {
            values.push(Value { text: ":".to_owned(), ..Value::default() });
        }

        let first = self.script.steps.len();
        let input = redirects.input.take().unwrap_or(piped);
        let words: Vec<String> = values.iter().map(|value| value.text.clone()).collect();
        self.printed = Input::Unknown;
        if words == ["exec"] {
            self.shell.silenced_from.get_or_insert(first);
        }
        if !self.builtin(&words, &values)? {
            self.program(&words, &values, input)?;
        }
        if words[0] == "exec" && words.len() > 1 {
            self.exit(Op::Jump(0));
        }
        self.redirect(first..self.script.steps.len(), redirects);
        Some(())
    }

    fn program(&mut self, words: &[String], values: &[Value], input: Input) -> Option<()> {
        let mut inner = programs::without_wrappers(words);
        let enter = |dir: Option<String>, to: &&str| path::enter(dir.as_deref(), to);
        let dir = inner.dirs.iter().fold(self.shell.dir.clone(), enter);
        let first = self.script.steps.len();
        let is_declared = programs::is_declared_test(words, &inner, self.test_commands);
        let walk = |walker: &mut Self| match programs::inner_shell(&inner, &input) {
            Some(shell) if !is_declared => walker.inner_shell(shell, dir),
            _ => {
                let mut meaning = programs::meaning(&inner, &input);
                if is_declared {
                    meaning.declare_test();
                }
                walker.step(inner.words, meaning, dir);
                walker.note_printing(&values[values.len() - inner.words.len()..], input);
                Some(())
            }
        };
        if matches!(inner.mode, RunMode::EachFile | RunMode::Detached) {
            self.untracked(walk)?;
        } else {
            walk(self)?;
        }
        if let Some(signs) = self.script.signs.get_mut(first) {
            signs.launches.append(&mut inner.launches);
        }
        for step in &mut self.script.steps[first..] {
            match inner.mode {
                RunMode::Elsewhere => step.writes.retain(|write| *write == Write::Format),
                RunMode::Detached => step.background = true,
                // `xargs sed -i` edits files that are not among its words.
                RunMode::EachFile
                    if step.role == programs::EDIT && !step.writes.contains(&Write::Format) =>
                {
                    step.writes = vec![Write::Unnamed]
                }
                RunMode::Here | RunMode::EachFile => {}
            }
        }
        Some(())
    }

    fn inner_shell(&mut self, inner: InnerShell, dir: Option<String>) -> Option<()> {
        let switch = |on| if on { Switch::On } else { Switch::Off };
        let options = Options { errexit: switch(inner.errexit), pipefail: switch(inner.pipefail) };
        self.subshell(|walker| {
            walker.shell = Shell { dir, options, ..Shell::default() };
            walker.push(Op::Set(Status::Zero));
            let context = Context { tested: false, ..walker.context };
            walker.within(context, |walker| walker.line(&inner.line, inner.dialect))
        })
    }

    pub(super) fn step(&mut self, words: &[String], meaning: Meaning, dir: Option<String>) {
        let Meaning { mut role, writes, dir: own_dir, task } = meaning;
        let dir = own_dir.map_or_else(|| dir.clone(), |to| path::enter(dir.as_deref(), &to));
        if let Role::Show(files) = &mut role {
            files.iter_mut().for_each(|file| *file = path::join(dir.as_deref(), file));
        }
        let mut words = words.to_vec();
        if let Some(program) = words.first_mut() {
            *program = programs::base_name(program).to_owned();
        }
        self.push(Op::Run(self.script.steps.len()));
        self.script.signs.push(StepSigns {
            failure_style: FailureStyle::of(&words),
            launches: task.into_iter().collect(),
            untracked: self.context.untracked,
            ..StepSigns::default()
        });
        let writes = writes.into_iter().filter_map(|write| path::resolve(write, dir.as_deref()));
        self.script.steps.push(Step { writes: writes.collect(), dir, ..Step::new(words, role) });
    }

    /// Notes what the last step prints, where its own words or input say so.
    fn note_printing(&mut self, values: &[Value], input: Input) {
        let Some(step) = self.script.steps.last_mut() else { return };
        let Some(signs) = self.script.signs.last_mut() else { return };
        match (&step.role, &step.words[..]) {
            (Role::Echo, _) => {
                let printed = printed(values);
                match printed.source {
                    Source::Literal => signs.echo = Echo::new(&printed.text, printed.statuses),
                    Source::Guess => {}
                    // It passes on what another step printed, which is evidence.
                    Source::Captured => return step.role = Role::Show(Vec::new()),
                }
                self.printed = Input::Text(printed.text);
            }
            (_, [cat]) if cat == "cat" => {
                if matches!(input, Input::Text(_)) {
                    step.role = Role::Echo;
                }
                self.printed = input;
            }
            (_, [cat, file]) if cat == "cat" => self.printed = Input::File(file.clone()),
            _ => {}
        }
    }
}

/// What an `echo` or a `printf` with these words prints.
fn printed(values: &[Value]) -> Value {
    let Some((program, args)) = values.split_first() else { return Value::default() };
    let mut out = Value::default();
    if let ("printf", [format, args @ ..]) = (program.text.as_str(), args) {
        let format = Value { text: format.text.replace("%d", "%s"), ..format.clone() };
        let texts: Vec<&str> = format.text.split("%s").collect();
        let is_simple = texts.len() == args.len() + 1
            && !texts.iter().any(|text| text.contains('%') || text.starts_with("-v"))
            && (format.statuses.is_empty() || args.is_empty());
        out.source = format.source.max(if is_simple { Source::Literal } else { Source::Guess });
        out.statuses.clone_from(&format.statuses);
        for index in 0..texts.len().max(args.len()) {
            out.text.push_str(texts.get(index).unwrap_or(&"\n"));
            args.get(index).into_iter().for_each(|arg| out.append(arg));
        }
    } else {
        for arg in args.iter().skip_while(|arg| matches!(&*arg.text, "-e" | "-n" | "-ne" | "-en")) {
            out.append(arg);
            out.text.push(' ');
        }
    }
    if program.text == "printf" || args.first().is_some_and(|arg| arg.text == "-e") {
        out.text = out.text.replace("\\n", "\n");
    }
    // Shells differ on escapes, and an unquoted pattern may have been expanded.
    let is_cmdlet = !matches!(program.text.as_str(), "echo" | "printf");
    if is_cmdlet || out.text.contains(['\\', '*', '~', '{']) {
        out.source = out.source.max(Source::Guess);
    }
    out
}
