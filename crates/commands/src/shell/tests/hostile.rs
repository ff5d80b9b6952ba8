use proptest::prelude::*;

use super::*;

/// Half of what the component has. Unoptimised, the parser's frames are many times larger.
const STACK: usize = if cfg!(debug_assertions) { 4096 * 1024 } else { 512 * 1024 };

fn exercise(line: &str, output: &str) {
    for dialect in [Dialect::Posix, Dialect::PowerShell] {
        let script = Script::parse(line, dialect, &["a b".to_owned()]);
        for exit in [Exit::Ok, Exit::Failed(None), Exit::Failed(Some(127))] {
            assert_eq!(script.endings(exit, output, Cut::Nothing, &[]).len(), script.steps.len());
        }
    }
}

#[test]
fn nesting_and_repetition_fit_a_small_stack() {
    let pairs = [
        ("(", ")"),
        ("( ", " )"),
        ("{ ", "; }"),
        ("$(", ")"),
        ("\"$(", ")\""),
        ("<(", ")"),
        ("${a:-", "}"),
        ("$((", "))"),
        ("[[ ( ", " ) ]]"),
        ("! ", ""),
        ("time ", ""),
        ("coproc ", ""),
        ("if ", "; then a; fi"),
        ("while ", "; do a; done"),
        ("case a in a) ", ";; esac"),
        ("f() { ", "; }"),
        ("a=(", ")"),
        ("a && ", ""),
        ("a | ", ""),
        ("a; ", ""),
        ("a & ", ""),
        ("a\n", ""),
        ("eval ", ""),
        ("env ", ""),
        ("x make ", ""),
        ("find -exec ", ""),
        ("find -exec env ", ""),
        ("cmd /c ", ""),
        ("a=$a$a$a.; ", ""),
        ("cd aaaa; ", ""),
        ("cat <<E ", "\nE"),
        ("sh <<E\n", ""),
        ("`", "`"),
        ("测", "\\试"),
        ("a\\b", ""),
        ("-", ""),
    ];
    let run = move || {
        for (open, close) in pairs {
            for count in [15, 39, 250, 20_000] {
                exercise(&format!("{}a", open.repeat(count)), "");
                exercise(&format!("{}a{}", open.repeat(count), close.repeat(count)), "");
            }
        }
        // The parser at its deepest, started from the walk at its deepest.
        exercise(&format!("{}{}a{}", "eval ".repeat(22), "\\( ".repeat(39), " \\)".repeat(39)), "");
        exercise(
            &format!(
                "{}a $({}a{}){}",
                "( ".repeat(22),
                "( ".repeat(39),
                " )".repeat(39),
                " )".repeat(22)
            ),
            "",
        );
    };
    std::thread::Builder::new().stack_size(STACK).spawn(run).unwrap().join().unwrap();
}

#[test]
fn a_long_heredoc_does_not_hide_the_check_after_it() {
    let line = format!("cat >a.py <<'E'\n{}E\npytest", "if (a && 'b\n".repeat(20_000));
    assert_eq!(describe(&parse(&line)), "Edit >a.py [Write a.py], Test(pytest)");
}

const FRAGMENTS: &[&str] = &[
    " ", " ", " ", "\n", ";", "&&", "||", "|", "&", "(", ")", "{", "}", "'", "\"", "`", "\\", "$",
    "$(", "${", "$?", "<", ">", "2>&1", ">&", "<<", "E", "[[", "]]", "!", "#", "%", "=", "-", "--",
    "@'", "*", ".", "/", ":", "测", "é", "''", "if ", "then ", "fi", "for ", "in ", "do ", "done",
    "case ", "esac", "cd ", "echo ", "printf ", "exit ", "git ", "npm ", "sed -i ", "bash -c ",
    "python ", "pytest ", "cp ", "tee ", "xargs ", "eval ", "-k", "-m", "1",
];

proptest! {
    #[test]
    fn shell_like_text_never_panics(parts in prop::collection::vec(prop::sample::select(FRAGMENTS), 0..14)) {
        let line = parts.concat();
        exercise(&line, &line);
    }

    #[test]
    fn any_text_never_panics(line in ".{0,60}", output in ".{0,60}") {
        exercise(&line, &output);
    }
}
