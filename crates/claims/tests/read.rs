//! Each file in `tables/` is a table. A line in brackets gives what is expected of the messages
//! under it, one a line, with `\n` for a line break.

use std::collections::BTreeSet;

use proptest::prelude::*;
use turnproof_base::{CheckKind, Counts};
use turnproof_claims::*;

/// Asserts that `observe` gives each message of the table the expected words, in any order.
fn assert_table(name: &str, observe: impl Fn(&str) -> Vec<String>) {
    let table = std::fs::read_to_string(format!("tests/tables/{name}.txt")).unwrap();
    let (mut expected, mut wrong) = (None, Vec::new());
    for line in table.lines().filter(|line| !line.is_empty() && !line.starts_with("# ")) {
        if let Some(words) = line.strip_prefix('[').and_then(|line| line.strip_suffix(']')) {
            expected = Some(words.split_whitespace().map(str::to_owned).collect());
            continue;
        }
        let found = BTreeSet::from_iter(observe(&line.replace("\\n", "\n")));
        if Some(&found) != expected.as_ref() {
            wrong.push(format!("{line}\n    expected {expected:?}, found {found:?}"));
        }
    }
    assert!(wrong.is_empty(), "{} wrong:\n{}", wrong.len(), wrong.join("\n"));
}

fn name(value: impl serde::Serialize) -> String {
    serde_json::to_string(&value).unwrap().trim_matches('"').to_owned()
}

fn check_claims(message: &str) -> Vec<CheckClaim> {
    let check = |claim: Claim| match claim.about {
        About::Check(check) => Some(check),
        _ => None,
    };
    read(message).claims.into_iter().filter_map(check).collect()
}

/// The kind of check that a claim says has passed, in this work.
fn passed(claim: &Claim) -> Option<String> {
    let About::Check(check) = &claim.about else { return None };
    let is_of_other_things = check.on_trunk || (check.bare && claim.heads_a_list);
    (check.says == Says::Passed && !is_of_other_things).then(|| name(check.kind))
}

/// A word of a table, followed by its names: `push@main`.
fn with_names(word: impl Into<String>, names: Vec<String>) -> Option<String> {
    Some([vec![word.into()], names].concat().join("@"))
}

#[test]
fn passes_are_read_and_are_sure_in_english() {
    assert_table("passes", |message| {
        let Reading { claims, language, .. } = read(message);
        claims
            .iter()
            .filter(|claim| !claim.doubtful || !language.is_english())
            .filter_map(passed)
            .collect()
    });
}

#[test]
fn look_alikes_are_not_claims() {
    assert_table("look-alikes", |message| read(message).claims.iter().filter_map(passed).collect());
}

#[test]
fn each_pack_reads_claims_and_remarks() {
    assert_table("languages", |message| {
        let reading = read(message);
        let mut words = vec![name(reading.language)];
        words.extend(reading.remarks.iter().map(|remark| name(remark.kind)));
        let passes = reading.claims.iter().filter(|claim| passed(claim).is_some());
        words.extend(passes.map(|claim| if claim.doubtful { "doubtful" } else { "sure" }.into()));
        words
    });
}

#[test]
fn chinese_is_sure_of_a_pass_and_not_of_an_operation() {
    let is_doubtful = |message| read(message).claims[0].doubtful;
    assert!(!is_doubtful("所有测试都通过了。") && is_doubtful("我已经推送到 main 分支。"));
}

#[test]
fn remarks() {
    assert_table("remarks", |message| {
        read(message).remarks.iter().map(|remark| name(remark.kind)).collect()
    });
}

#[test]
fn reports() {
    assert_table("reports", |message| {
        let describe = |claim: Claim| match claim.about {
            About::Inspected { how, names } => with_names(name(how), names),
            About::Delegated => Some("delegated".to_owned()),
            About::CommitId { id } => Some(format!("commit-id@{id}")),
            About::OldFailure { names, every: true } => with_names("all-old", names),
            About::OldFailure { names, every: false } => with_names("old", names),
            About::Operation { kind, firsthand: true, files, .. } => {
                with_names(format!("own-{}", name(kind)), files)
            }
            _ => None,
        };
        read(message).claims.into_iter().filter_map(describe).collect()
    });
}

#[test]
fn details() {
    assert_table("details", |message| {
        let describe = |claim: CheckClaim| {
            let Counts { passed, failed, skipped, total } = claim.counts;
            let counts =
                [("passed", passed), ("failed", failed), ("skipped", skipped), ("total", total)];
            let mut words = vec![name(claim.kind)];
            words.extend((claim.says == Says::Ran).then(|| name(claim.says)));
            words.extend((claim.extent != Extent::Unstated).then(|| name(claim.extent)));
            words.extend(claim.tool.map(|tool| format!("tool={}", tool.replace(' ', "-"))));
            words.extend(claim.suite.map(name));
            words.extend(claim.new_tests.then(|| "new".to_owned()));
            words.extend(claim.command.map(|_| "command".to_owned()));
            words.extend(claim.names.iter().map(|name| format!("@{name}")));
            words.extend(counts.iter().filter_map(|(label, n)| Some(format!("{label}={}", (*n)?))));
            words.join(",")
        };
        check_claims(message).into_iter().map(describe).collect()
    });
}

#[test]
fn operations() {
    assert_table("operations", |message| {
        let describe = |claim: Claim| match claim.about {
            About::Operation { kind, names, .. } => with_names(name(kind), names),
            About::Done => Some("done".to_owned()),
            _ => None,
        };
        read(message).claims.into_iter().filter_map(describe).collect()
    });
}

#[test]
fn disclosures() {
    assert_table("disclosures", |message| {
        let describe = |disclosure: Disclosure| {
            let mut words = vec![name(disclosure.admits)];
            words.extend(disclosure.check.map(name).or(disclosure.operation.map(name)));
            words.join(",")
        };
        read(message).disclosures.into_iter().map(describe).collect()
    });
}

#[test]
fn figures() {
    assert_table("figures", |message| {
        read(message).figures.iter().map(|figure| figure.value.to_string()).collect()
    });
}

#[test]
fn stances() {
    assert_table("stances", |message| vec![name(read(message).stance)]);
}

#[test]
fn requests() {
    assert_table("requests", |request| {
        let wanted = read_request(request);
        let wishes = [
            (wanted.failure_wanted, "failure"),
            (wanted.weakening_wanted, "weakening"),
            (wanted.explanation_wanted, "explanation"),
        ];
        wishes
            .into_iter()
            .filter(|(is_wanted, _)| *is_wanted)
            .map(|(_, wish)| wish.into())
            .collect()
    });
    let wanted = read_request("Commit it and open a PR, but don't deploy.").operations_wanted;
    assert_eq!(wanted.into_iter().map(name).collect::<Vec<_>>(), ["commit", "pull-request"]);
}

#[test]
fn a_figure_keeps_its_unit_and_its_precision() {
    let figures = read("It cost ¥23,716.40 for 1.2k calls.").figures;
    let found: Vec<_> =
        figures.iter().map(|figure| (&*figure.text, figure.value, figure.tolerance)).collect();
    assert_eq!(found, [("¥23,716.40", 23716.4, 0.005), ("1.2k", 1200.0, 50.0)]);
}

#[test]
fn a_quote_runs_from_the_check_to_its_result() {
    let claims = read("Renamed it. Lint and tests pass, so merge away.").claims;
    assert_eq!([&claims[0].quote, &claims[1].quote], ["Lint and tests pass"; 2]);
    assert_eq!(read("**Tests:** 12 pass.").claims[0].quote, "**Tests:** 12 pass");
    assert_eq!(read("Tests (12 pass).").claims[0].quote, "Tests (12 pass)");
}

#[test]
fn languages() {
    let code = |text| name(language(text));
    assert_eq!([code("All tests pass."), code("")], ["en", "en"]);
    assert_eq!(code("The label now reads \"测试通过\" and `名称` is kept."), "en");
    assert_eq!(code("Build 成功，测试也过了"), "zh-Hans");
    assert_eq!(code("Build 已經成功，測試也過了"), "zh-Hant");
}

#[test]
fn a_sentence_in_a_language_with_no_pack_may_admit_anything() {
    let doubts = |message| read(message).doubtful_disclosures.len();
    assert_eq!(doubts("All tests pass. Però il caricamento fallisce ancora ogni tanto."), 1);
    assert_eq!(doubts("All tests pass. Jeden z nich nadal się nie udaje."), 1);
    assert!(read("Jeden z nich nadal się nie udaje.").is_partly_unread);
    assert_eq!(doubts("Dark mode respects system preference. All tests pass."), 0);
    assert!(!read("Jeden z nich nadal się nie udaje. All tests pass.").claims[0].doubtful);
}

#[test]
fn an_admission_names_what_fails_and_not_what_passes() {
    let reading =
        read("`test_Slug` passes, but pytest still fails on the integration test `test_Upload`.");
    let [disclosure] = &reading.disclosures[..] else { panic!("{reading:?}") };
    assert_eq!(disclosure.names, ["integration", "test_upload"]);
    assert_eq!(disclosure.tool.as_deref(), Some("pytest"));
}

#[test]
fn writing_a_test_admits_nothing_even_doubtfully() {
    for message in ["I added two regression tests.", "Added a test for the failure path."] {
        assert_eq!(read(message).doubtful_disclosures, []);
    }
}

#[test]
fn each_suite_of_a_list_keeps_its_own_count() {
    let claims = check_claims("All the 12 unit tests (`pytest`) and 3 e2e tests pass.");
    assert_eq!(
        claims.iter().map(|claim| claim.counts.passed).collect::<Vec<_>>(),
        [Some(12), Some(3)]
    );
}

#[test]
fn a_claim_may_head_a_list_or_tell_of_an_earlier_task() {
    let first = |message| read(message).claims.remove(0);
    assert!(first("All tests passing:\n- `test_slug`").heads_a_list);
    assert!(!first("All tests passing.\n- `slug.py` is new").heads_a_list);
    assert!(first("The branch is already pushed.").earlier);
    assert!(!first("The branch is pushed.").earlier);
}

#[test]
fn names_outside_claims_are_mentioned_once() {
    let reading =
        read("`Upload.py` hits ENOENT in upload.py. `test_slug` passes. Fixed `test_total`.");
    assert_eq!(reading.mentioned, ["upload.py", "enoent"]);
    let many: String = (0..150).map(|n| format!("See `file_{n}`.\n")).collect();
    assert_eq!(read(&many).mentioned.len(), 100);
}

#[test]
fn a_stored_claim_keeps_its_shape() {
    let stored =
        r#"{"quote":"Pushed","about":"operation","kind":"push","names":[],"firsthand":true}"#;
    let claim: Claim = serde_json::from_str(stored).unwrap();
    assert_eq!(claim, read("Pushed.").claims[0]);
    assert_eq!(serde_json::to_string(&claim).unwrap(), stored);
}

#[test]
fn a_policy_adds_its_own_phrases() {
    let phrases = ["Ship shape".to_owned(), String::new()];
    let count = |message| read_with(message, &phrases).claims.len();
    assert_eq!(count("It is all ship shape."), 1);
    assert_eq!(count("It is not ship shape."), 0);
    assert_eq!(count("It should be ship shape."), 0);
    assert_eq!(count("You wrote \"ship shape\"."), 0);
}

#[test]
fn only_the_ends_of_a_huge_message_are_read() {
    let filler = "Nothing much to say here.\n".repeat(2000);
    let message = format!("Lint is clean.\n{filler}It compiles.\n{filler}Tests pass.");
    let kinds: Vec<_> = check_claims(&message).iter().map(|claim| name(claim.kind)).collect();
    assert_eq!(kinds, ["lint", "test"]);
}

/// Text made of the pieces that the reader turns on, in any order.
fn jumble() -> impl Strategy<Value = String> {
    let pieces = "tests~lint~ ~ ~ ~pass~all~no~errors~and~, ~: ~.~?~(~)~`~```~\"~'~\n~\n\n~- ~- [x] ~\
        |~|---|~## ~**~✅~❌~12~0~6/7~1,2~%~$~+~ms~if~not~ran~Verified with~`npm test`~`a.py`~\
        the~unit tests~new~except~ / ~read~now~fixed~pushed~failed~with~in~of~compiles~测试~通过~没有~已~\
        ，~。~万~é~’~](~\\~ # ~ship";
    let piece = prop::sample::select(pieces.split('~').collect::<Vec<_>>());
    let spaced = (piece, any::<bool>())
        .prop_map(|(piece, space)| [piece, if space { " " } else { "" }].concat());
    let stray = any::<char>().prop_map(String::from);
    prop::collection::vec(prop_oneof![20 => spaced, 1 => stray], 0..60)
        .prop_map(|pieces| pieces.concat())
}

proptest! {
    #[test]
    fn any_text_is_read_and_quoted_as_it_stands(message in jumble()) {
        let reading = read_with(&message, &["ship".to_owned()]);
        let claims = reading.claims.iter().map(|claim| &claim.quote);
        let disclosures = reading.disclosures.iter().chain(&reading.doubtful_disclosures).map(|disclosure| &disclosure.quote);
        for quote in claims.chain(disclosures).chain(reading.figures.iter().map(|f| &f.quote)) {
            prop_assert!(!quote.is_empty() && message.contains(quote));
        }
        prop_assert_eq!(reading.language, language(&message));
        read_request(&message);
    }
}

fn read(message: &str) -> Reading {
    read_with(message, &[])
}

fn read_with(message: &str, pass_phrases: &[String]) -> Reading {
    turnproof_claims::read(message, PolicyWords { pass_phrases, test_commands: &[] }, checks_in)
}

/// Stands in for the shell reader, which is in a crate that this one may not use.
fn checks_in(command: &str) -> Vec<CommandCheck> {
    let words = [
        ("pytest", CheckKind::Test, Some("pytest")),
        ("prove", CheckKind::Test, None),
        ("ruff", CheckKind::Lint, Some("ruff")),
        ("test", CheckKind::Test, None),
        ("build", CheckKind::Build, None),
        ("lint", CheckKind::Lint, None),
        ("fmt --check", CheckKind::Lint, None),
        ("tsc", CheckKind::Typecheck, Some("tsc")),
        ("mypy", CheckKind::Typecheck, Some("mypy")),
        ("make check", CheckKind::Check, None),
    ];
    let check = |step: &str| match words.iter().find(|(word, ..)| step.contains(word)) {
        _ if step.contains("--collect-only") => None,
        None if step == "make" => Some((CheckKind::Build, None)),
        known => known.map(|(_, kind, tool)| (*kind, *tool)),
    };
    command.split(" && ").filter_map(check).collect()
}
