use super::*;

/// One letter a step: Succeeded, Failed, MaybeFailed, NotRun, or `?`.
fn letters(endings: &[Ending]) -> String {
    let letter = |ending: &Ending| match ending {
        Ending::Succeeded => 'S',
        Ending::Failed => 'F',
        Ending::MaybeFailed => 'M',
        Ending::NotRun => 'N',
        Ending::Unknown => '?',
    };
    endings.iter().map(letter).collect()
}

#[track_caller]
fn assert_endings(dialect: Dialect, rows: &[(&str, i32, &str, &str)]) {
    let mut wrong = Vec::new();
    for &(line, code, output, wanted) in rows {
        let exit = if code == 0 { Exit::Ok } else { Exit::Failed(Some(code)) };
        let got =
            letters(&Script::parse(line, dialect, &[]).endings(exit, output, Cut::Nothing, &[]));
        if got != wanted {
            wrong.push(format!("{line} exited {code} with {output:?}: wanted {wanted}, got {got}"));
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

#[test]
fn the_exit_code_belongs_to_the_step_that_the_shell_took_it_from() {
    let rows = [
        ("a && b", 0, "", "SS"),
        ("a && b", 1, "", "MM"),
        ("a; b", 1, "", "?F"),
        ("a || b", 1, "", "FF"),
        ("a || true", 0, "", "??"),
        ("a | tail", 0, "", "?S"),
        ("a | grep x", 1, "", "?F"),
        ("! a", 0, "", "F"),
        ("a &", 0, "", "?"),
        ("x=$(a)", 1, "", "F"),
        ("export x=$(a)", 0, "", "?S"),
        ("set -e; a; b", 0, "", "SSS"),
        ("set -e; a; b", 1, "", "SMM"),
        ("set -e; a && b; c", 0, "", "S??S"),
        ("(set -e); a; b", 0, "", "S?S"),
        ("a && set -e; b; c", 0, "", "???S"),
        ("cd x && set -o pipefail && a | tail", 1, "", "SSFS"),
        ("bash -euo pipefail -c 'a | tail; b'", 0, "", "SSS"),
        ("set -o pipefail; a | head", 141, "", "S?S"),
        ("a || exit 1; b", 0, "", "SS"),
        ("a >log; rc=$?; tail log; exit $rc", 1, "", "FS"),
        ("for i in 1 2; do a; done", 0, "", "?"),
        ("ls | xargs pytest", 0, "", "S?"),
        ("a 'unclosed", 1, "", "?"),
    ];
    assert_endings(Dialect::Posix, &rows);
}

#[test]
fn echoes_tell_which_way_the_line_went() {
    let rows = [
        ("a && b || echo broke", 0, "fine\n", "SSN"),
        ("a && b || echo broke", 0, "broke\n", "MMS"),
        ("a && b || echo broke", 0, "it broke twice\n", "???"),
        ("a && echo OK || echo FAIL", 0, "FAIL\n", "FNS"),
        ("a && echo '== b ==' && b", 1, "== b ==\n", "SSF"),
        ("a && echo '== b ==' && b", 1, "error\n", "FNN"),
        ("a || echo FAIL; go test", 1, "FAIL\n", "??F"),
        ("a || echo broke >log", 0, "", "??"),
        ("(a || echo broke) | tail -1", 0, "", "??S"),
        ("a || echo \"broke $x\"", 0, "", "??"),
        ("if a; then echo good; else echo bad; fi", 0, "bad\n", "FNS"),
        ("a; echo \"exit=$?\"", 0, "exit=2\n", "FS"),
        ("a; printf 'exit: %d\\n' $?", 0, "exit: 0\r\n", "SS"),
        ("a; echo $?", 0, "0\n3\n", "FS"),
        ("a; echo rc=$?; b; echo rc=$?", 0, "rc=0\nrc=1\n", "SSFS"),
        ("a | tail; echo rc=$?", 0, "rc=0\n", "?SS"),
        ("a | tail; echo rc=${PIPESTATUS[0]}", 0, "rc=1\n", "FSS"),
        ("a; rc=$?; ls; echo \"a: $rc\"", 0, "a: 0\n", "SSS"),
    ];
    assert_endings(Dialect::Posix, &rows);
}

#[test]
fn complaints_tell_what_never_started() {
    let rows = [
        ("cd x && a", 1, "1 failed", "SF"),
        ("cd x && a", 1, "bash: line 1: cd: x: No such file or directory", "FN"),
        ("cd x && a", 1, "(eval):cd:1: no such file or directory: x", "FN"),
        ("cd x && a", 2, "sh: 1: cd: can't cd to x", "FN"),
        ("cd x && a | tail", 1, "sh: 1: cd: can't cd to x", "FNN"),
        ("cd x 2>/dev/null && a", 1, "", "MM"),
        ("source v/activate && a", 1, "bash: v/activate: No such file or directory", "FN"),
        ("git add . && git commit", 1, "hook failed", "SF"),
        ("git add x && git commit", 128, "fatal: pathspec 'x' did not match", "MM"),
        ("pytest && b", 127, "bash: pytest: command not found", "NN"),
        ("pytest | tail", 0, "zsh: command not found: pytest", "NS"),
        ("pytest || python -m pytest", 0, "sh: 1: pytest: not found", "NS"),
        ("python -m pytest", 1, "/usr/bin/python: No module named pytest", "N"),
        ("pytest", 1, "E  ModuleNotFoundError: No module named 'pytest_x'", "F"),
        ("pytest", 1, "AssertionError: pytest: not found", "F"),
        ("uv run pytest", 2, "error: Failed to spawn: `pytest`", "N"),
        // The first script may be what called the missing one.
        ("npm run lint && npm test", 1, "npm error Missing script: \"test\"", "?N"),
        ("make test", 2, "make: *** No rule to make target 'test'.  Stop.", "N"),
        ("make lint && make test", 2, "make: *** [Makefile:3: test] Error 1", "SF"),
        ("./ci && make test", 2, "make: *** [Makefile:3: test] Error 1", "MM"),
        ("bun run a && bun run b", 1, "error: script \"a\" exited with code 1", "FN"),
        ("make test", 2, "make: *** No rule to make target 'a.o', needed by 'test'.", "F"),
        ("pytest >x/log", 1, "bash: x/log: No such file or directory", "N"),
        ("echo a >x/b; ls", 0, "bash: x/b: Permission denied", "FS"),
        ("docker exec a pytest", 1, "Cannot connect to the Docker daemon at", "N"),
    ];
    assert_endings(Dialect::Posix, &rows);
}

#[test]
fn powershell_is_trusted_only_where_one_command_can_be_meant() {
    let rows = [
        ("cd a; pytest", 1, "", "SF"),
        ("mypy && pytest", 0, "", "SS"),
        ("mypy; pytest", 1, "", "??"),
        ("pytest | Select-Object -Last 5", 0, "", "??"),
    ];
    assert_endings(Dialect::PowerShell, &rows);
}

#[test]
fn without_an_exit_code_nothing_is_known() {
    let script = parse("a && echo fine");
    for exit in [Exit::Aborted, Exit::Running, Exit::Unknown] {
        assert_eq!(letters(&script.endings(exit, "fine\n", Cut::Nothing, &[])), "??");
    }
    assert_eq!(letters(&script.endings(Exit::NotRun, "", Cut::Nothing, &[])), "NN");
}

#[test]
fn nothing_follows_from_what_a_cut_output_lacks() {
    let script = parse("a || echo broke");
    assert_eq!(letters(&script.endings(Exit::Ok, "x", Cut::Nothing, &[])), "SN");
    assert_eq!(letters(&script.endings(Exit::Ok, "x", Cut::BeforeEnd, &[])), "??");
}
