//! Working folders, for the formats that do not record them.

use turnproof_base::paths::RecordedPath;

/// The folder in which `command` leaves a shell that started in `from`. `None` if it has no `cd`
/// whose target is written out.
pub fn after(command: &str, from: &str) -> Option<String> {
    let mut folder = None;
    for step in outer_steps(command) {
        let words = step.trim_start().strip_prefix("cd ").and_then(shlex::split);
        if let Some([target, ..]) = words.as_deref()
            && !target.contains(['$', '`', '~', '*'])
            && !target.starts_with('-')
        {
            folder = Some(folder.unwrap_or_else(|| RecordedPath::new(from)).join(target));
        }
    }
    folder.map(Into::into)
}

/// The steps that the shell itself runs, up to the first here-document. A `cd` between quotes or
/// parentheses does not move it.
pub fn outer_steps(command: &str) -> impl Iterator<Item = &str> {
    let (mut quote, mut depth, mut is_escaped) = (None, 0_u32, false);
    let before_document = command.split("<<").next().unwrap_or_default();
    before_document.split(move |character| {
        match (std::mem::take(&mut is_escaped), quote, character) {
            (true, ..) => {}
            (_, None | Some('"'), '\\') => is_escaped = true,
            (_, Some(open), _) => quote = (character != open).then_some(open),
            (_, None, '"' | '\'' | '`') => quote = Some(character),
            (_, None, '(') => depth += 1,
            (_, None, ')') => depth = depth.saturating_sub(1),
            (_, None, ';' | '&' | '\n') => return depth == 0,
            _ => {}
        }
        false
    })
}

/// Whether `path` starts with the letter of a Windows drive.
pub fn is_on_drive(path: &str) -> bool {
    path.get(1..2) == Some(":")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_cd_of_the_shell_itself_moves_it() {
        let cases = [
            ("cd web && npm test", Some("/p/web")),
            ("make; cd 'my app' 2>/dev/null && ls\ncd ..", Some("/p")),
            ("cd /srv/api", Some("/srv/api")),
            ("(cd web && make; cd x)", None),
            ("bash -c 'ls; cd web'", None),
            ("cat > a.sh <<EOF\ncd web\nEOF", None),
            ("cd \"$DIR\"", None),
        ];
        for (command, expected) in cases {
            assert_eq!(after(command, "/p").as_deref(), expected, "{command}");
        }
    }
}
