//! Follows output through redirects and pipes.

use std::ops::Range;

use rable::{Node, NodeKind};
use turnproof_base::OperationKind;
use turnproof_transcript::FileAction;

use super::{Input, Piece, Walker};
use crate::shell::signs::Errors;
use crate::shell::{Role, Sink, Step, Write, path};

/// The redirects of one command, taken together.
#[derive(Default)]
pub struct Redirects {
    pub input: Option<Input>,
    pub output: Option<Sink>,
    errors: Option<Errors>,
    pub writes: Vec<Write>,
    opens: Vec<String>,
}

impl Walker<'_> {
    pub(super) fn redirects(&mut self, nodes: &[Node], pieces: &[Piece]) -> Option<Redirects> {
        let mut all = Redirects::default();
        for node in nodes {
            let NodeKind::Redirect { op, target, fd, .. } = &node.kind else { return None };
            let target = self.word(target, pieces)?.text;
            // The descriptor is -1 where none is written, as in `>log`.
            match (op.as_str(), *fd, target.as_str()) {
                ("<<<", ..) => all.input = Some(Input::Text(target)),
                ("<", ..) => {
                    all.input = Some(Input::File(target.clone()));
                    all.opens.push(target);
                }
                (">&", 2, "1") => all.errors = Some(Errors::WithOutput),
                (">&", -1 | 1, "2") | ("<&" | "<>", ..) => {}
                (">&" | ">&-", ..) if target.parse::<u8>().is_ok() => {
                    all.output.get_or_insert(Sink::Filtered);
                }
                (op, fd, _) => {
                    let both = op.contains('&');
                    let sink = self.open(op, target, &mut all);
                    if sink != Sink::Shown && (both || fd == 2) {
                        all.errors = Some(Errors::Hidden);
                    }
                    if both || fd == -1 || fd == 1 {
                        all.output = Some(sink);
                    }
                }
            }
        }
        Some(all)
    }

    fn open(&self, op: &str, target: String, all: &mut Redirects) -> Sink {
        match target.as_str() {
            "/dev/null" | "nul" | "NUL" => Sink::Discarded,
            "/dev/stdout" | "/dev/stderr" => Sink::Shown,
            device if device.starts_with("/dev/") => Sink::Filtered,
            _ => {
                let file = path::join(self.shell.dir.as_deref(), &target);
                let action =
                    if op.ends_with(">>") { FileAction::Modify } else { FileAction::Write };
                all.writes.extend(path::resolve(Write::File { path: file.clone(), action }, None));
                all.opens.push(target);
                Sink::File(file)
            }
        }
    }

    pub(super) fn redirect(&mut self, steps: Range<usize>, redirects: Redirects) {
        let Some(last) = steps.clone().last() else { return };
        if let Some(sink) = &redirects.output {
            self.divert(steps.clone(), sink);
        }
        for index in steps.clone() {
            let (step, signs) = (&mut self.script.steps[index], &mut self.script.signs[index]);
            if let Some(errors) = redirects.errors.filter(|_| signs.errors != Errors::Hidden) {
                signs.errors = errors;
            }
            // Many runners report on standard error.
            let may_lose_lines = signs.errors == Errors::Hidden && step.check().is_some();
            if may_lose_lines && matches!(step.output, Sink::Shown | Sink::Tail | Sink::Head(_)) {
                step.output = Sink::Filtered;
            }
        }
        let step = &mut self.script.steps[last];
        let only_writes = step.role == Role::Echo || step.program() == "cat";
        if only_writes && matches!(redirects.output, Some(Sink::File(_))) {
            step.role = Role::Operation(OperationKind::Edit);
        }
        step.writes.extend(redirects.writes);
        self.script.signs[steps.start].opens.extend(redirects.opens);
    }

    /// Sends the output of `steps` through the part of a pipeline that was walked last.
    pub(super) fn pipe(&mut self, steps: Range<usize>, is_simple: bool) {
        let reader = match &self.script.steps[steps.end..] {
            [reader] if is_simple => reader,
            _ => return self.divert(steps, &Sink::Filtered),
        };
        let sink = match (&passes(reader), &reader.output) {
            (Sink::File(file), Sink::Discarded) | (_, Sink::File(file)) => Sink::File(file.clone()),
            (Sink::File(file), _) if reader.words[0].eq_ignore_ascii_case("out-file") => {
                Sink::File(file.clone())
            }
            (Sink::File(_) | Sink::Shown, own) => own.clone(),
            (passed, Sink::Shown) => passed.clone(),
            (_, own) => own.clone(),
        };
        self.divert(steps, &sink);
    }

    /// Sends on to `sink` whatever `steps` have not yet sent elsewhere.
    pub(super) fn divert(&mut self, steps: Range<usize>, sink: &Sink) {
        for step in &mut self.script.steps[steps] {
            match (&step.output, sink) {
                (Sink::File(_) | Sink::Discarded, _) | (_, Sink::Shown) => {}
                (Sink::Filtered, Sink::Tail | Sink::Head(_)) => {}
                (Sink::Tail, Sink::Head(_)) | (Sink::Head(_), Sink::Tail) => {
                    step.output = Sink::Filtered
                }
                _ => step.output = sink.clone(),
            }
        }
    }
}

/// What a reader in a pipeline does with its input. `File` is for one that keeps a copy.
fn passes(reader: &Step) -> Sink {
    let Some((program, args)) = reader.words.split_first() else { return Sink::Filtered };
    let has = |flag: &str| args.iter().any(|arg| arg.eq_ignore_ascii_case(flag));
    let count = || args.iter().find_map(|arg| arg.trim_start_matches(['-', 'n']).parse().ok());
    match program.to_ascii_lowercase().as_str() {
        "tee" | "tee-object" | "out-file" => match reader.writes.first() {
            Some(Write::File { path, .. }) => Sink::File(path.clone()),
            _ => Sink::Shown,
        },
        "cat" | "less" | "more" | "out-string" | "out-host" if args.is_empty() => Sink::Shown,
        "tail" => Sink::Tail,
        "head" if !has("-c") => Sink::Head(count().unwrap_or(10)),
        "select-object" | "select" if has("-first") => count().map_or(Sink::Filtered, Sink::Head),
        "select-object" | "select" if has("-last") => Sink::Tail,
        "grep" | "rg" if has("-q") || has("--quiet") => Sink::Discarded,
        "out-null" => Sink::Discarded,
        _ => Sink::Filtered,
    }
}
