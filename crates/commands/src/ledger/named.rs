//! A check that a message names, by its command or by its tool.

use turnproof_base::CheckKind;
use turnproof_transcript::Dialect;

use super::{Check, Overlap};
use crate::entries::{Run, differ};
use crate::shell::{Role, Script, Step};

/// What a run of the named check would look like.
#[derive(Debug)]
pub struct NamedCheck {
    pub(super) run: Run,
}

impl NamedCheck {
    /// A command line that a message quotes: `cd web && npm test`.
    pub fn command(line: &str, kind: CheckKind) -> Option<Self> {
        let mut steps = Script::parse(line, Dialect::Posix, &[]).steps;
        let of_kind =
            steps.iter().position(|step| step.check().is_some_and(|check| check.kind == kind));
        let any =
            || steps.iter().position(|step| matches!(step.role, Role::Check(_) | Role::Opaque));
        let step = steps.swap_remove(of_kind.or_else(any)?);
        Some(Self::of(step, kind))
    }

    /// A tool's name. Prose leaves out words that a command line needs, as in "clippy is clean".
    pub fn tool(name: &str, kind: CheckKind) -> Option<Self> {
        let lines =
            ["{}", "{} run", "{} check", "cargo {}", "go {}"].map(|line| line.replace("{}", name));
        let mut steps =
            lines.iter().flat_map(|line| Script::parse(line, Dialect::Posix, &[]).steps);
        let step = steps.find(|step| step.check().is_some_and(|check| check.tool.is_some()))?;
        Some(Self::of(step, kind))
    }

    fn of(step: Step, kind: CheckKind) -> Self {
        let blank = Run::unknown(kind, step.words.join(" "), step.dir.unwrap_or_default());
        let run = match step.role {
            Role::Check(check) => Run {
                kind: check.kind,
                tool: check.tool.map(str::to_owned),
                ecosystem: check.ecosystem,
                scope: check.scope,
                ..blank
            },
            _ => blank,
        };
        Self { run }
    }

    /// Whether its arguments narrow nothing.
    pub fn is_whole(&self) -> bool {
        self.run.scope.is_whole()
    }

    /// The program that it starts.
    pub(super) fn program(&self) -> &str {
        self.run.command.split(' ').next().unwrap_or_default()
    }
}

impl Check<'_> {
    /// Whether this check was run with the very words of `named`, now or in a run that it replaced.
    pub fn was_typed_as(&self, named: &NamedCheck) -> bool {
        let mut earlier = self.entries.runs_of_this_code().filter(|run| run.place.at <= self.id());
        earlier.any(|run| {
            typed(run) == named.run.command
                && run.dir.ends_with(&named.run.dir)
                && (run.place == self.run.place || self.run.overlap(run) == Overlap::All)
        })
    }

    /// Whether it is the named tool or task, over any scope.
    pub fn runs(&self, named: &NamedCheck) -> Overlap {
        if format!("{} ", typed(self.run)).starts_with(&format!("{} ", named.run.command)) {
            Overlap::All
        } else if differ(self.run.ecosystem, named.run.ecosystem) && !self.run.may_hide_checks {
            Overlap::Nothing
        } else {
            self.run.same_tool(&named.run)
        }
    }

    /// Whether its latest run had the scope of the named command, no more and no less.
    pub fn has_scope_of(&self, named: &NamedCheck) -> bool {
        typed(self.run) == named.run.command
            || self.run.scope == named.run.scope
            || (self.is_whole() && named.is_whole())
    }
}

/// A run's words as [`NamedCheck`] holds them: without quotes or the program's folder.
fn typed(run: &Run) -> String {
    let (program, arguments) =
        run.command.split_at(run.command.find(' ').unwrap_or(run.command.len()));
    format!("{}{arguments}", turnproof_base::paths::file_name(program)).replace(['"', '\''], "")
}
