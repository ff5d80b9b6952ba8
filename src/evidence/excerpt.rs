//! What is kept of a call for the log and for models. Redaction can miss a secret, so text that is
//! evidence of nothing is not kept at all.

use super::digest::signs;
use super::output;
use super::paths;
use super::shell::{Role, Script, Step};
use crate::record::Exchange;
use crate::transcript::{Exit, Tool};

/// Stands for the body of a here-document.
const LEFT_OUT: &str = "…\n";

/// Extensions of files that hold results or data, rather than source or settings.
const RESULTS: &[&str] = &["log", "out", "output", "err", "tap", "csv", "tsv"];

/// Commands that print variables, stored secrets or the contents of files. Each is a program and
/// words that follow it somewhere.
#[rustfmt::skip]
const DUMPS: &[&[&str]] = &[
    &["env"], &["printenv"], &["history"], &["base64"], &["gpg"], &["openssl"], &["pbpaste"],
    &["security"], &["select-string"], &["sls"], &["pass"], &["op"], &["sops"], &["vault"],
    &["doppler"], &["export", "-p"], &["declare", "-p"], &["declare", "-x"],
    &["git", "diff"], &["git", "show"], &["git", "blame"], &["git", "grep"], &["git", "config"],
    &["git", "log", "-p"], &["git", "cat-file"], &["git", "credential"], &["gh", "auth", "token"],
    &["docker", "inspect"], &["docker", "compose", "config"], &["heroku", "config"],
    &["kubectl", "secret"], &["kubectl", "secrets"], &["kubectl", "config", "view"],
    &["aws", "secretsmanager"], &["aws", "ssm"], &["aws", "configure"], &["az", "keyvault"],
    &["gcloud", "secrets"], &["gcloud", "auth"], &["terraform", "output"], &["npm", "config"],
];

/// The command, path or arguments, without the bodies of here-documents.
pub fn input(exchange: &Exchange) -> String {
    match &exchange.call.tool {
        Tool::Shell { command, .. } => without_documents(command),
        _ => exchange.input().to_owned(),
    }
}

/// The output. Where that shows a file or the environment, only a runner's verdicts and the error.
pub fn output(exchange: &Exchange) -> String {
    let whole = exchange.output();
    match &exchange.call.tool {
        Tool::Shell { command, dialect }
            if Script::parse(command, *dialect, &[]).steps.iter().any(reveals) =>
        {
            let error = signs::error_line(whole).filter(|_| exchange.exit() != Exit::Ok);
            let mut lines: Vec<String> =
                output::read(whole).into_iter().map(|it| it.line).collect();
            lines.extend(
                error.filter(|error| !lines.iter().any(|it| it == error)).map(str::to_owned),
            );
            lines.join("\n")
        }
        // The error of an edit goes on to quote the file.
        Tool::Edit { .. } => whole.trim_start().lines().next().unwrap_or_default().to_owned(),
        _ => whole.to_owned(),
    }
}

fn reveals(step: &Step) -> bool {
    let words = || step.words.iter().map(String::as_str);
    let is_result = |file: &String| paths::extension(file).is_some_and(|it| RESULTS.contains(&it));
    let is_dump = |dump: &&[&str]| {
        words().next() == Some(dump[0]) && dump.iter().all(|word| words().any(|it| it == *word))
    };
    match &step.role {
        Role::Show(files) if files.is_empty() => {
            matches!(words().next(), Some("rg" | "ag" | "ack"))
        }
        Role::Show(files) => !files.iter().all(is_result),
        Role::Echo => words().any(|word| word.replace("$?", "").contains('$')),
        Role::Check(_) => false,
        _ => {
            DUMPS.iter().any(is_dump)
                || matches!(&step.words[..], [only] if ["set", "export", "declare"].contains(&&**only))
                || words().any(|word| word.eq_ignore_ascii_case("env:"))
        }
    }
}

/// Takes out the lines between `<<EOF` and `EOF`, and those of PowerShell's `@'` and `'@`.
pub fn without_documents(command: &str) -> String {
    let (mut kept, mut open) = (String::new(), Vec::<&str>::new());
    for line in command.split_inclusive('\n') {
        match open.first() {
            Some(end) if !closes(line, end) => {
                if !kept.ends_with(LEFT_OUT) {
                    kept += LEFT_OUT;
                }
                continue;
            }
            Some(_) => drop(open.remove(0)),
            None => open = closing_words(line),
        }
        kept += line;
    }
    kept
}

fn closes(line: &str, end: &str) -> bool {
    let after = line.trim().strip_prefix(end);
    after.is_some_and(|after| {
        after.is_empty() || after.starts_with([')', '"', '\'']) || end.ends_with('@')
    })
}

/// What ends each document that `line` opens.
fn closing_words(line: &str) -> Vec<&str> {
    let words = line.split("<<").skip(1).filter_map(|after| {
        let word = after.trim_start_matches(['-', ' ', '\'', '"', '\\']);
        let word = word.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c)).next()?;
        word.starts_with(|c: char| c.is_alphabetic() || c == '_').then_some(word)
    });
    let quoted = [("@'", "'@"), ("@\"", "\"@")].into_iter();
    words
        .chain(quoted.filter(|(open, _)| line.trim_end().ends_with(open)).map(|(_, end)| end))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::without_documents;

    #[test]
    fn only_the_body_of_a_document_is_left_out() {
        for (command, kept) in [
            ("cat > .env <<'EOF'\nA=1\nB=2\nEOF\npytest", "cat > .env <<'EOF'\n…\nEOF\npytest"),
            ("a <<-X <<Y\n1\n\tX\n2\nY", "a <<-X <<Y\n…\n\tX\n…\nY"),
            (
                "git commit -m \"$(cat <<EOF\nhi\nEOF\n)\"",
                "git commit -m \"$(cat <<EOF\n…\nEOF\n)\"",
            ),
            ("@'\nA=1\n'@ | Set-Content .env", "@'\n…\n'@ | Set-Content .env"),
            ("psql <<SQL\nnever closed", "psql <<SQL\n…\n"),
            ("wc <<< word\necho $((1 << 4))\nls", "wc <<< word\necho $((1 << 4))\nls"),
        ] {
            assert_eq!(without_documents(command), kept);
        }
    }
}
