//! Corrects the exit codes and the output that PowerShell gives.

use std::borrow::Cow;

use turnproof_transcript::Exit;

/// How the line really ended, and what its programs printed. Other shells' are left as they are.
pub(super) fn corrected<'a>(command: &str, exit: Exit, output: &'a str) -> (Exit, Cow<'a, str>) {
    // Windows PowerShell 5.1 wraps the first line that a program writes to standard error in an error
    // record, and then exits 1 however the program ended.
    if output.contains("FullyQualifiedErrorId : NativeCommandError") {
        let exit = if exit == Exit::Failed(Some(1)) { Exit::Unknown } else { exit };
        return (exit, without_error_records(output).into());
    }
    // When one of its own cmdlets fails, it may still exit 0.
    let last_line = output.trim_end().lines().next_back().unwrap_or_default();
    if exit == Exit::Ok && last_line.contains("+ FullyQualifiedErrorId : ") {
        let has_several_commands = command.contains([';', '\n']);
        return (
            if has_several_commands { Exit::Unknown } else { Exit::Failed(None) },
            output.into(),
        );
    }
    (exit, output.into())
}

/// A record is `cargo : the line`, then `At line:1 char:1`, then lines that begin with `+`.
fn without_error_records(output: &str) -> String {
    let is_position = |line: &str| line.starts_with("At ") && line.contains(" char:");
    let is_detail = |line: &str| line.starts_with("+ ") && !line.contains(" -> ");
    let (mut lines, mut kept) = (output.lines().peekable(), Vec::new());
    while let Some(line) = lines.next() {
        let opens_a_record = lines.peek().is_some_and(|next| is_position(next));
        if !is_position(line.trim_start()) && !is_detail(line.trim_start()) {
            kept.push(
                line.split_once(" : ").filter(|_| opens_a_record).map_or(line, |(_, own)| own),
            );
        }
    }
    kept.join("\n")
}
