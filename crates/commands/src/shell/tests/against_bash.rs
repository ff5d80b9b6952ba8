//! Runs generated lines in the real bash, and holds `endings` against what each step really did.
#![cfg(unix)]

use std::process::Command;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use super::*;

const LINES: usize = 300;
/// `p 3` and `f 3` pass and fail, and say so on a descriptor that is not part of the record.
const PRELUDE: &str =
    r#"p() { echo "@$1 S" >&3; }; f() { echo "@$1 F" >&3; return 1; }; exec 3>&1"#;

/// Lines in which `#` stands for a number of its own.
fn lines() -> impl Strategy<Value = String> {
    let simple = prop_oneof![
        5 => Just("p #"),
        4 => Just("f #"),
        2 => Just("echo mark#"),
        2 => prop::sample::select(&["echo same", "echo rc#=$?", "echo pipe#=${PIPESTATUS[0]}", "rc=$?", "echo saved#=$rc"][..]),
        2 => prop::sample::select(&["set -e", "set +e", "set -o pipefail", "true", "false", "missing#", "cd /missing#"][..]),
        1 => prop::sample::select(&["exit", "exit 0", "exit 1", "exit $rc"][..]),
    ];
    simple.prop_map(str::to_owned).prop_recursive(5, 24, 3, |part| {
        let shapes = [
            "A && B",
            "A && B && C",
            "A || B",
            "A && B || C",
            "A; B",
            "A; B; C",
            "A\nB",
            "( A )",
            "{ A; }",
            "{ A; } | cat",
            "{ A; } | { cat; B; }",
            "! { A; }",
            "x=$( A )",
            "{ A; } >/dev/null",
            "if A; then B; fi",
            "if A; then B; else C; fi",
            "for i in 1 2; do A; done",
        ];
        (prop::sample::select(shapes.to_vec()), [part.clone(), part.clone(), part]).prop_map(
            |(shape, parts)| {
                let fill =
                    |c| "ABC".find(c).map_or_else(|| String::from(c), |at| parts[at].clone());
                shape.chars().map(fill).collect()
            },
        )
    })
}

fn numbered(line: &str) -> String {
    let parts = line.split_inclusive('#').enumerate();
    parts.map(|(index, part)| part.replace('#', &(100 + index).to_string())).collect()
}

#[test]
fn no_ending_contradicts_bash() {
    let mut runner = TestRunner::deterministic();
    let strategy = lines();
    let (mut known, mut all) = (0, 0);
    for _ in 0..LINES {
        let line = numbered(&strategy.new_tree(&mut runner).unwrap().current());
        let ran = Command::new("bash")
            .args(["-c", &format!("{PRELUDE} 2>&1\n{line}")])
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap())
            .output()
            .unwrap();
        let printed = String::from_utf8(ran.stdout).unwrap();
        let (truth, output): (Vec<&str>, Vec<&str>) =
            printed.lines().partition(|line| line.starts_with('@'));
        let exit = if ran.status.success() { Exit::Ok } else { Exit::Failed(ran.status.code()) };

        let script = parse(&line);
        assert!(script.steps.iter().all(|step| step.words.len() < 4), "not parsed: {line}");
        for (step, ending) in
            script.steps.iter().zip(script.endings(exit, &output.join("\n"), Cut::Nothing, &[]))
        {
            let [program, number] = &step.words[..] else { continue };
            if program != "p" && program != "f" {
                continue;
            }
            let really = truth.iter().find_map(|line| line.strip_prefix(&format!("@{number} ")));
            let concluded = match ending {
                Ending::Succeeded => Some(Some("S")),
                Ending::Failed => Some(Some("F")),
                Ending::NotRun => Some(None),
                Ending::MaybeFailed | Ending::Unknown => None,
            };
            assert!(
                concluded.is_none_or(|concluded| concluded == really),
                "{number} is not {ending:?} in\n{line}\n{exit:?}\n{printed}"
            );
            known += usize::from(concluded.is_some());
            all += 1;
        }
    }
    // Answering "unknown" throughout would contradict nothing either.
    assert!(known * 6 > all, "only {known} of {all} endings are known");
}
