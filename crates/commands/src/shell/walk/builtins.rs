//! The commands that change the shell itself: its folder, options, variables and course.

use super::expand::{Source, Value};
use super::{Switch, Walker};
use crate::shell::flow::{Op, Status};

use crate::shell::{Role, path};

const MAX_PUSHED_DIRS: usize = 16;

impl Walker<'_> {
    /// Walks the command if it is one of these, and says whether it was.
    pub(super) fn builtin(&mut self, words: &[String], values: &[Value]) -> Option<bool> {
        let (program, args) = words.split_first()?;
        let dir = self.shell.dir.clone();
        if self.shell.functions.contains(program) {
            self.step(words, Role::Opaque.into(), dir);
            // Its body may exit, and with any status.
            self.push(Op::Forget);
            self.exit(Op::MayJump(0));
            return Some(true);
        }
        match program.to_ascii_lowercase().as_str() {
            "cd" | "chdir" | "set-location" | "sl" => self.change_dir(args),
            "pushd" | "push-location" => {
                if self.shell.pushed_dirs.len() < MAX_PUSHED_DIRS {
                    self.shell.pushed_dirs.push(dir.clone());
                }
                self.change_dir(args);
            }
            "popd" | "pop-location" => self.shell.dir = self.shell.pushed_dirs.pop().flatten(),
            "set" | "setopt" => self.set(args),
            "export" | "local" | "declare" | "readonly" | "typeset" => {
                values[1..].iter().for_each(|value| self.declare(value.clone()));
            }
            "unset" | "read" => {
                args.iter().for_each(|name| self.assign(name, Value::unknown(name)))
            }
            "wait" => self.script.steps.iter_mut().for_each(|step| step.background = false),
            "exit" => {
                self.exit_with(values.get(1));
                return Some(true);
            }
            "eval" if !args.iter().any(|arg| arg.starts_with('$')) => {
                self.line(&args.join(" "), self.context.dialect)?;
                return Some(true);
            }
            _ => return Some(false),
        }
        let words = match program.to_ascii_lowercase().as_str() {
            "set-location" | "sl" => &[&["cd".to_owned()], args].concat(),
            _ => words,
        };
        self.step(words, Role::Inert.into(), dir);
        Some(true)
    }

    /// Carries out a `NAME=value`.
    pub(super) fn declare(&mut self, assignment: Value) {
        let Some((name, text)) = assignment.text.split_once('=') else { return };
        match name.strip_suffix('+') {
            Some(name) => self.assign(name, Value::unknown(name)),
            None => self.assign(name, Value { text: text.to_owned(), ..assignment.clone() }),
        }
    }

    fn change_dir(&mut self, args: &[String]) {
        let shell = &mut self.shell;
        let is_operand = |arg: &&String| *arg == "-" || !(arg.starts_with('-') || *arg == "/d");
        let to = match args.iter().find(is_operand).map_or("~", String::as_str) {
            "-" => shell.previous_dir.clone(),
            to => path::enter(shell.dir.as_deref(), to),
        };
        shell.previous_dir = std::mem::replace(&mut shell.dir, to);
    }

    fn set(&mut self, args: &[String]) {
        let options = &mut self.shell.options;
        let mut switch = Switch::On;
        for arg in args.iter().take_while(|arg| *arg != "--") {
            if arg.starts_with(['-', '+']) {
                switch = if arg.starts_with('-') { Switch::On } else { Switch::Off };
            }
            if arg == "errexit" || (arg.starts_with(['-', '+']) && arg.contains('e')) {
                options.errexit = switch;
            } else if arg == "pipefail" {
                options.pipefail = switch;
            }
        }
    }

    fn exit_with(&mut self, code: Option<&Value>) {
        let here = self.script.flow.here();
        // `rc=$?; tail log; exit $rc` passes an earlier status on, provided that this `exit` ends the line.
        let is_sure =
            self.context.subshells == 1 && !self.context.conditional && self.exits.is_empty();
        match code.map(|code| (code.text.as_str(), &code.statuses[..])) {
            None => {}
            Some(("$?", &[at])) if at == here => {}
            Some(("$?", &[at])) if is_sure => {
                self.script.flow.exits_as = Some(at);
                self.push(Op::Forget);
            }
            Some((text, _)) => {
                let is_literal = code.is_some_and(|code| code.source == Source::Literal);
                let status = text.parse::<u8>().ok().filter(|_| is_literal);
                self.push(status.map_or(Op::Forget, |code| Op::Set(Status::of(code.into()))));
            }
        }
        self.exit(Op::Jump(0));
    }
}
