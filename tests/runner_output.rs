//! Runner output, from `fixtures/runners/<tool>/<result>[-<detail>].txt`.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use proptest::prelude::*;
use turnproof_base::CheckKind;
use turnproof_commands::output::{Reported, ToolReport, read};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/runners");

struct Fixture {
    name: String,
    text: String,
    expected: Option<Reported>,
}

fn fixtures() -> Vec<Fixture> {
    let entries = |dir: &Path| fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path());
    let tools = entries(Path::new(FIXTURES)).filter(|path| path.is_dir());
    let mut paths: Vec<_> = tools.flat_map(|tool| entries(&tool)).collect();
    paths.sort_by_key(|path| path.with_extension(""));
    assert!(!paths.is_empty(), "no fixtures in {FIXTURES}");
    paths.iter().map(|path| load(path)).collect()
}

fn load(path: &Path) -> Fixture {
    let stem = path.file_stem().unwrap().to_str().unwrap();
    let tool = path.parent().unwrap().file_name().unwrap().display();
    let expected = match stem.split('-').next().unwrap() {
        "passed" => Some(Reported::Passed),
        "failed" => Some(Reported::Failed),
        "empty" => Some(Reported::Empty),
        "none" => None,
        _ => panic!("{}: begin the name with passed, failed, empty or none", path.display()),
    };
    Fixture { name: format!("{tool}/{stem}"), text: fs::read_to_string(path).unwrap(), expected }
}

fn fixture(name: &str) -> String {
    load(&Path::new(FIXTURES).join(format!("{name}.txt"))).text
}

/// The worst result in an output.
fn overall(reports: &[ToolReport]) -> Option<Reported> {
    let worst_first = [Reported::Failed, Reported::Empty, Reported::Passed];
    worst_first.into_iter().find(|&result| reports.iter().any(|other| other.result == result))
}

/// A report in a few words. A question mark follows a result that is not conclusive.
fn brief(report: &ToolReport) -> String {
    let ToolReport { tool, kind, result, conclusive, counts, .. } = report;
    let mut text = format!("{} {kind:?} {result:?}", tool.unwrap_or("unknown"));
    text.push_str(if *conclusive { "" } else { "?" });
    let counts = [counts.passed, counts.failed, counts.skipped, counts.total];
    for (count, label) in counts.into_iter().zip(["passed", "failed", "skipped", "total"]) {
        if let Some(count) = count {
            write!(text, " {label}={count}").unwrap();
        }
    }
    text
}

fn briefs(output: &str) -> Vec<String> {
    read(output).iter().map(brief).collect()
}

fn assert_none(faults: &[String]) {
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn each_fixture_gives_the_result_in_its_name() {
    let wrong =
        fixtures().into_iter().filter(|fixture| overall(&read(&fixture.text)) != fixture.expected);
    assert_none(
        &wrong
            .map(|fixture| format!("{}: {:?}", fixture.name, briefs(&fixture.text)))
            .collect::<Vec<_>>(),
    );
}

#[test]
fn reports_match_the_snapshot() {
    let mut all = String::new();
    for Fixture { name, text, .. } in fixtures() {
        for report in read(&text) {
            let ToolReport { figures, failures, passes, line, .. } = &report;
            writeln!(all, "{name}: {}\n    {line}", brief(&report)).unwrap();
            writeln!(all, "    {figures:?} failures {failures:?} passes {passes:?}").unwrap();
        }
    }
    insta::with_settings!({ snapshot_path => FIXTURES, prepend_module_to_snapshot => false }, {
        insta::assert_snapshot!("reports", all);
    });
}

#[test]
fn colour_line_endings_and_prefixes_change_nothing() {
    let frames = [
        ("", "\r\n"),
        ("", "\r"),
        ("\x1b[1;32m", "\x1b[0m\n"),
        ("@shop/web:test: ", "\n"),
        ("packages/web test: ", "\n"),
        ("api-1  | ", "\n"),
        ("[test] ", "\n"),
        ("#9 1.204 ", "\n"),
        ("2026-01-05T09:00:00.1234567Z ", "\n"),
        ("test\tRun tests\t2026-01-05T09:00:00.1234567Z ", "\n"),
        ("112:", "\n"),
        ("    12→", "\n"),
    ];
    let mut faults = Vec::new();
    for Fixture { name, text, .. } in fixtures() {
        let plain = briefs(&text);
        // These have prefixes of their own, or are read as a whole.
        let is_framed = ["turbo/", "astro/", "mentions/"].iter().any(|dir| name.starts_with(dir))
            || name.ends_with("-json");
        for (before, after) in &frames[..if is_framed { 3 } else { frames.len() }] {
            let lines = text.split(['\n', '\r']);
            let framed = briefs(&lines.flat_map(|line| [before, line, after]).collect::<String>());
            if framed != plain {
                faults.push(format!("{name} in {before:?}…{after:?}: {framed:?}"));
            }
        }
    }
    assert_none(&faults);
}

#[test]
fn no_cut_turns_a_pass_into_a_failure_or_a_failure_into_a_conclusive_pass() {
    let mut faults = Vec::new();
    for Fixture { name, text, expected } in fixtures() {
        let whole = read(&text);
        let is_wrong = |report: &ToolReport| match (expected, report.result) {
            (Some(Reported::Passed | Reported::Empty), Reported::Failed) => true,
            (Some(Reported::Passed), Reported::Empty) => report.conclusive,
            (Some(Reported::Failed), Reported::Passed | Reported::Empty) => {
                // Beside a failure, another task or a build step may well have passed.
                let is_same = |other: &ToolReport| {
                    (&other.line, other.result) == (&report.line, report.result)
                };
                report.conclusive && !whole.iter().any(is_same)
            }
            _ => false,
        };
        let lines: Vec<&str> = text.split_inclusive('\n').collect();
        for at in 1..lines.len() {
            for (side, kept) in [("head", &lines[..at]), ("tail", &lines[at..])] {
                if let Some(report) = read(&kept.concat()).iter().find(|other| is_wrong(other)) {
                    let (brief, line) = (brief(report), &report.line);
                    faults.push(format!("{name}, {side} kept at line {at}: {brief}: {line}"));
                }
            }
        }
    }
    assert_none(&faults);
}

#[test]
fn a_failing_run_and_its_passing_rerun_are_two_reports() {
    let all = fixtures();
    let mut faults = Vec::new();
    for failed in all.iter().filter(|fixture| fixture.name.ends_with("/failed")) {
        let name = failed.name.replace("/failed", "/passed");
        let Some(passed) = all.iter().find(|fixture| fixture.name == name) else { continue };
        let reports = read(&format!("{}{}", failed.text, passed.text));
        let last = reports.last().map(|report| report.result);
        // Of general shapes, only the last is believed.
        let first =
            reports.iter().any(|other| other.result == Reported::Failed || other.tool.is_none());
        if !first || last != Some(Reported::Passed) {
            faults.push(format!("{name}: {:?}", reports.iter().map(brief).collect::<Vec<_>>()));
        }
    }
    assert_none(&faults);
}

#[test]
fn chained_tools_each_report_in_order() {
    let output = ["ruff/failed", "mypy/passed", "pytest/passed"].map(fixture).concat();
    let found: Vec<_> = read(&output).iter().map(|report| (report.kind, report.result)).collect();
    let expected = [
        (CheckKind::Lint, Reported::Failed),
        (CheckKind::Typecheck, Reported::Passed),
        (CheckKind::Test, Reported::Passed),
    ];
    assert_eq!(found, expected);
}

#[test]
fn interleaved_tasks_are_read_apart() {
    let output = "a:test:  2 pass\nb:test:  5 pass\nb:test:  1 fail\na:test:  0 fail\n";
    let expected =
        ["bun test Test Failed passed=5 failed=1", "bun test Test Passed passed=2 failed=0"];
    assert_eq!(briefs(output), expected);
}

#[test]
fn a_logged_summary_yields_to_the_real_one() {
    let cases = [
        ("3 failed, 1 passed\n4 passed in 0.10s\n", "pytest Test Passed passed=4 total=4"),
        (
            "=== test session starts ===\na.c:1:2: error: expected\n=== 4 passed in 0.10s ===\n",
            "pytest Test Passed passed=4 total=4",
        ),
        ("3 fail\n 4 pass\n 0 fail\n", "bun test Test Passed passed=4 failed=0"),
        ("3 failed\n  4 passing (9ms)\n", "mocha Test Passed passed=4 total=4"),
        (
            "3 failed, 1 passed\n4 passed, 0 failed\n",
            "unknown Test Passed passed=4 failed=0 total=4",
        ),
        ("--- FAIL: TestInner (0.00s)\nok  \tshop/cart\t0.1s\n", "go test Test Passed?"),
    ];
    for (output, expected) in cases {
        assert_eq!(briefs(output), [expected], "{output}");
    }
}

#[test]
fn output_reduced_by_grep_or_tail_says_no_more_than_it_shows() {
    let doc_tests = "   Doc-tests shop\n\nrunning 0 tests\n\ntest result: ok. 0 passed; 0 failed\n";
    let cases: [(&str, &[&str]); _] = [
        (doc_tests, &["cargo test Test Empty? passed=0 failed=0 total=0"]),
        ("?   \tshop/cmd\t[no test files]\n", &["go test Test Empty?"]),
        (" 0 fail\n", &["bun test Test Passed? failed=0"]),
        ("Ran 17 tests across 2 files. [14.00ms]\n", &[]),
        ("# tests 8\n# pass 7\n# fail 1\n", &["node --test Test Failed passed=7 failed=1 total=8"]),
        ("  1 failed\n  5 passed (3.1s)\n", &["playwright Test Failed passed=5 failed=1 total=6"]),
        ("  5 passed (3.1s)\n", &["playwright Test Passed? passed=5 total=5"]),
        ("FAILED tests/test_a.py::test_b - assert 0\n", &["pytest Test Failed?"]),
    ];
    for (output, expected) in cases {
        assert_eq!(briefs(output), expected, "{output}");
    }
}

/// Lines of every tool in any order, cut anywhere and spliced with anything.
fn scrambled() -> impl Strategy<Value = String> {
    let lines: Vec<String> =
        fixtures().iter().flat_map(|fixture| fixture.text.lines().map(str::to_owned)).collect();
    let splice = prop_oneof![3 => "\n", 1 => "4294967295", 1 => "(?s).{0,4}"];
    let piece =
        (prop::sample::select(lines), 0..200usize, splice).prop_map(|(line, cut, splice)| {
            format!("{}{splice}", &line[..line.floor_char_boundary(cut)])
        });
    prop::collection::vec(piece, 0..60).prop_map(|pieces| pieces.concat())
}

proptest! {
    #[test]
    fn any_output_gives_consistent_reports_of_inert_text(output in scrambled()) {
        for report in read(&output) {
            prop_assert!(!report.line.contains(char::is_control));
            prop_assert!(report.result == Reported::Failed || report.counts.failed <= Some(0));
            prop_assert!(report.result != Reported::Empty || report.kind == CheckKind::Test);
        }
    }
}
