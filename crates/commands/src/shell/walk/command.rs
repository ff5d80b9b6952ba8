//! Turns one simple command into a step, or into the steps of the shell that it starts.

use rable::Node;

use super::expand::{Source, Value};
use super::{Input, Options, Piece, Place, Shell, Switch, Walker};
use crate::shell::flow::{Op, Status};
use crate::shell::programs::{self, InnerShell, Meaning, Reach};
use crate::shell::signs::{Echo, Habits, Temper};
use crate::shell::{Role, Sink, Step, Write, path};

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
        let mut inner = programs::unwrap(words);
        let dir = inner
            .dirs
            .iter()
            .fold(self.shell.dir.clone(), |dir, to| path::enter(dir.as_deref(), to));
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
        if matches!(inner.reach, Reach::EachFile | Reach::Detached) {
            self.untracked(walk)?;
        } else {
            walk(self)?;
        }
        if let Some(habits) = self.script.habits.get_mut(first) {
            habits.launches.append(&mut inner.launches);
        }
        for step in &mut self.script.steps[first..] {
            match inner.reach {
                Reach::Here => {}
                Reach::Elsewhere => step.writes.retain(|write| *write == Write::Format),
                Reach::Detached => step.background = true,
                Reach::EachFile if step.writes.contains(&Write::Format) => {}
                Reach::EachFile if step.role == programs::EDIT => {
                    step.writes = vec![Write::Unnamed]
                }
                Reach::EachFile => {}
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
            let place = Place { tested: false, ..walker.place };
            walker.within(place, |walker| walker.line(&inner.line, inner.dialect))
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
        self.script.habits.push(Habits {
            temper: Temper::of(&words),
            launches: task.into_iter().collect(),
            untracked: self.place.untracked,
            ..Habits::default()
        });
        let writes =
            writes.into_iter().filter_map(|it| programs::placed(it, dir.as_deref())).collect();
        self.script.steps.push(Step {
            words,
            dir,
            role,
            writes,
            output: Sink::Shown,
            background: false,
        });
    }

    /// Notes what the last step prints, where its own words or input say so.
    fn note_printing(&mut self, values: &[Value], input: Input) {
        let (Some(step), Some(habits)) =
            (self.script.steps.last_mut(), self.script.habits.last_mut())
        else {
            return;
        };
        match (&step.role, &step.words[..]) {
            (Role::Echo, _) => {
                let printed = printed(values);
                match printed.source {
                    Source::Literal => habits.echo = Echo::new(&printed.text, printed.statuses),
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
    // Shells differ on escapes, and an unquoted pattern may have been expanded.
    out.text = if program.text == "printf" || args.first().is_some_and(|arg| arg.text == "-e") {
        out.text.replace("\\n", "\n")
    } else {
        out.text
    };
    let is_cmdlet = !matches!(program.text.as_str(), "echo" | "printf");
    if is_cmdlet || out.text.contains(['\\', '*', '~', '{']) {
        out.source = out.source.max(Source::Guess);
    }
    out
}
