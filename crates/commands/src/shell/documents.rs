//! Here-documents, whose bodies are data that need not be logged or sent.

/// Stands for the body of a here-document.
const LEFT_OUT: &str = "…\n";

/// Takes out the lines between `<<EOF` and `EOF`, and those of PowerShell's `@'` and `'@`.
pub fn without_documents(command: &str) -> String {
    if !command.contains("<<") && !command.contains('@') {
        return command.to_owned();
    }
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

/// `EOF)"` closes a document inside a substitution, and `'@` may have a pipe after it.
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
