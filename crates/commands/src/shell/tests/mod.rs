//! Each table pairs a command line with what should be known of it, in a short notation.

mod against_bash;
mod endings;
mod hostile;
mod programs;

use super::*;

fn parse(line: &str) -> Script {
    Script::parse(line, Dialect::Posix, &[])
}

/// Compares every row, so that one run shows all that are wrong.
#[track_caller]
fn assert_rows(rows: &[(&str, &str)], describe: impl Fn(&str) -> String) {
    let wrong: Vec<String> = rows
        .iter()
        .map(|&(line, wanted)| (line, wanted, describe(line)))
        .filter(|(_, wanted, got)| wanted != got)
        .map(|(line, wanted, got)| format!("{line}\n  wanted {wanted}\n     got {got}"))
        .collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

/// Each step's role, with its tool, scope, folder, output and writes where it has them.
fn describe(script: &Script) -> String {
    script.steps.iter().map(describe_step).collect::<Vec<_>>().join(", ")
}

fn describe_step(step: &Step) -> String {
    let mut parts = match &step.role {
        Role::Check(check) => describe_check(check),
        Role::Operation(kind) => vec![format!("{kind:?}")],
        Role::Show(files) => [&["Show".to_owned()], &files[..]].concat(),
        role => vec![format!("{role:?}")],
    };
    parts.extend(step.dir.iter().map(|dir| format!("in {dir}")));
    match &step.output {
        Sink::Shown => {}
        Sink::File(file) => parts.push(format!(">{file}")),
        sink => parts.push(format!(">{sink:?}")),
    }
    parts.extend(step.writes.iter().map(|write| match write {
        Write::File { path, action } => format!("[{action:?} {path}]"),
        Write::Restore { path } => format!("[Restore {path}]"),
        write => format!("[{write:?}]"),
    }));
    parts.extend(step.background.then(|| "&".to_owned()));
    parts.join(" ")
}

fn describe_check(check: &CheckStep) -> Vec<String> {
    let mut parts = vec![format!("{:?}({})", check.kind, check.tool.unwrap_or_default())];
    parts.extend(check.scope.targets.iter().cloned());
    parts.extend(check.scope.filters.iter().map(|filter| format!("+{filter}")));
    parts.extend(check.scope.excludes.iter().map(|exclude| format!("-{exclude}")));
    parts.extend(check.scope.only_failed.then(|| "failed".to_owned()));
    parts
}

#[test]
fn each_command_line_has_its_steps() {
    let text = include_str!("../../../../../fixtures/shell/steps.txt");
    let lines = text.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let lines: Vec<&str> = lines.collect();
    let cases = lines.split_inclusive(|line| line.contains(" =>")).map(|lines| lines.join("\n"));
    let cases: Vec<String> = cases.collect();
    let rows = cases.iter().map(|case| case.rsplit_once(" =>").expect("a case ends in ` =>`"));
    let rows: Vec<_> = rows.map(|(line, steps)| (line.trim_end(), steps.trim())).collect();
    assert!(rows.len() > 150);
    assert_rows(&rows, |line| describe(&parse(line)));
}
