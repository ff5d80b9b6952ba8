//! Windows PowerShell 5.1 wraps the first line that a program writes to standard error in an error
//! record, and then exits 1 however the program ended.

const MARK: &str = "FullyQualifiedErrorId : NativeCommandError";

/// The output as the program printed it, if PowerShell wrapped it.
pub(super) fn unwrapped(output: &str) -> Option<String> {
    output.contains(MARK).then_some(())?;
    let is_wrapping = |line: &str| {
        let line = line.trim_start();
        line.starts_with("At ") && line.contains(" char:")
            || line.starts_with("+ ") && !line.contains(" -> ")
    };
    let lines: Vec<&str> = output.lines().collect();
    let own = lines.iter().enumerate().filter(|(_, line)| !is_wrapping(line)).map(|(n, line)| {
        let is_wrapped =
            lines.get(n + 1).is_some_and(|next| next.starts_with("At ") && is_wrapping(next));
        line.split_once(" : ").filter(|_| is_wrapped).map_or(*line, |(_, own)| own)
    });
    Some(own.collect::<Vec<_>>().join("\n"))
}

/// Whether the output ends in an error record of PowerShell's own.
pub(super) fn has_error(output: &str) -> bool {
    output
        .trim_end()
        .lines()
        .next_back()
        .is_some_and(|line| line.contains("+ FullyQualifiedErrorId : "))
}
