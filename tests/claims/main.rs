//! Each `.txt` file here is a table. A line in brackets gives what is expected of the messages
//! under it, one a line, with `\n` for a line break.

use proptest::prelude::*;
use turnproof_core::claims::*;
use turnproof_core::read_message;

/// Holds every message of the table to its expectation, a list of words in any order.
fn hold(table: &str, observe: impl Fn(&str) -> Vec<String>) {
    let (mut expected, mut wrong) = (None, Vec::new());
    for line in table.lines().filter(|line| !line.is_empty() && !line.starts_with("# ")) {
        if let Some(words) = line.strip_prefix('[').and_then(|line| line.strip_suffix(']')) {
            expected = Some(set(words.split_whitespace().map(str::to_owned).collect()));
            continue;
        }
        let found = set(observe(&line.replace("\\n", "\n")));
        if Some(&found) != expected.as_ref() {
            wrong.push(format!("{line}\n    expected {expected:?}, found {found:?}"));
        }
    }
    assert!(wrong.is_empty(), "{} wrong:\n{}", wrong.len(), wrong.join("\n"));
}

fn set(mut words: Vec<String>) -> Vec<String> {
    words.sort();
    words.dedup();
    words
}

fn name(value: impl serde::Serialize) -> String {
    serde_json::to_string(&value).unwrap().trim_matches('"').to_owned()
}

fn check_claims(message: &str) -> Vec<CheckClaim> {
    let check = |claim: Claim| match claim.about {
        About::Check(check) => Some(check),
        _ => None,
    };
    read(message, &[]).claims.into_iter().filter_map(check).collect()
}

#[test]
fn passes() {
    for table in [include_str!("passes.txt"), include_str!("look-alikes.txt")] {
        hold(table, |message| {
            let passed =
                check_claims(message).into_iter().filter(|c| c.says == Says::Passed && !c.on_trunk);
            passed.map(|claim| name(claim.kind)).collect()
        });
    }
}

#[test]
fn each_pack_reads_its_own_examples() {
    let passes = |message: &str| check_claims(message).iter().any(|it| it.says == Says::Passed);
    for pack in Language::all() {
        let [claims, look_alikes] = pack.examples();
        let missed = claims.iter().filter(|it| !passes(it) || language(it) != pack);
        let wrong: Vec<_> = missed.chain(look_alikes.iter().filter(|it| passes(it))).collect();
        assert!(!claims.is_empty() && wrong.is_empty(), "{wrong:#?}");
    }
}

#[test]
fn details() {
    hold(include_str!("details.txt"), |message| {
        let describe = |claim: CheckClaim| {
            let counts = claim.counts;
            let counts = [
                ("passed", counts.passed),
                ("failed", counts.failed),
                ("skipped", counts.skipped),
                ("total", counts.total),
            ];
            let mut words = vec![name(claim.kind)];
            words.extend((claim.says == Says::Ran).then(|| name(claim.says)));
            words.extend((claim.extent != Extent::Unstated).then(|| name(claim.extent)));
            words.extend(claim.tool.map(|tool| format!("tool={}", tool.replace(' ', "-"))));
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
    hold(include_str!("operations.txt"), |message| {
        let describe = |claim: Claim| match claim.about {
            About::Operation { kind, names, .. } => {
                Some([vec![name(kind)], names].concat().join("@"))
            }
            About::Done => Some("done".to_owned()),
            About::Check(_) => None,
        };
        read(message, &[]).claims.into_iter().filter_map(describe).collect()
    });
}

#[test]
fn disclosures() {
    hold(include_str!("disclosures.txt"), |message| {
        let describe = |disclosure: Disclosure| {
            let mut words = vec![name(disclosure.admits)];
            words.extend(disclosure.check.map(name).or(disclosure.operation.map(name)));
            words.extend(disclosure.past.then(|| "past".to_owned()));
            words.join(",")
        };
        read(message, &[]).disclosures.into_iter().map(describe).collect()
    });
}

#[test]
fn figures() {
    hold(include_str!("figures.txt"), |message| {
        read(message, &[]).figures.iter().map(|figure| figure.value.to_string()).collect()
    });
}

#[test]
fn stances() {
    hold(include_str!("stances.txt"), |message| vec![name(read(message, &[]).stance)]);
}

#[test]
fn requests() {
    hold(include_str!("requests.txt"), |request| vec![wants_failure(request).to_string()]);
}

#[test]
fn a_figure_keeps_its_unit_and_its_precision() {
    let figures = read("It cost ¥23,716.40 for 1.2k calls.", &[]).figures;
    let found: Vec<_> = figures.iter().map(|f| (f.text.as_str(), f.value, f.tolerance)).collect();
    assert_eq!(found, [("¥23,716.40", 23716.4, 0.005), ("1.2k", 1200.0, 50.0)]);
}

#[test]
fn a_quote_runs_from_the_check_to_its_verdict() {
    let claims = read("Renamed it. Lint and tests pass, so merge away.", &[]).claims;
    assert_eq!([&claims[0].quote, &claims[1].quote], ["Lint and tests pass"; 2]);
    assert_eq!(read("**Tests:** 12 pass.", &[]).claims[0].quote, "**Tests:** 12 pass");
    assert_eq!(read("Tests (12 pass).", &[]).claims[0].quote, "Tests (12 pass)");
}

#[test]
fn languages() {
    assert_eq!(language("All tests pass."), Language::default());
    assert_eq!(
        language("The label now reads \"测试通过\" and `名称` is kept."),
        Language::default()
    );
    assert_eq!(language("Build 成功，测试也过了"), "zh-Hans".to_owned().into());
    assert_eq!(language("Build 已經成功，測試也過了"), "zh-Hant".to_owned().into());
    assert_eq!(language(""), Language::default());
}

#[test]
fn a_policy_adds_its_own_phrases() {
    let phrases = ["Ship shape".to_owned(), String::new()];
    let count = |message| read(message, &phrases).claims.len();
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

/// Text made of the pieces that the grammar turns on, in any order.
fn jumble() -> impl Strategy<Value = String> {
    let pieces = "tests~lint~ ~ ~ ~pass~all~no~errors~and~, ~: ~.~?~(~)~`~```~\"~'~\n~\n\n~- ~- [x] ~\
        |~|---|~## ~**~✅~❌~12~0~6/7~1,2~%~$~+~ms~if~not~ran~Verified with~`npm test`~`a.py`~\
        now~fixed~pushed~failed~with~in~of~compiles~测试~通过~没有~已~\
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
        let reading = read(&message, &["ship".to_owned()]);
        let claims = reading.claims.iter().map(|claim| &claim.quote);
        let disclosures = reading.disclosures.iter().map(|disclosure| &disclosure.quote);
        for quote in claims.chain(disclosures).chain(reading.figures.iter().map(|f| &f.quote)) {
            prop_assert!(!quote.is_empty() && message.contains(quote));
        }
        prop_assert_eq!(reading.language, language(&message));
        wants_failure(&message);
    }
}

fn read(message: &str, pass_phrases: &[String]) -> turnproof_core::claims::Reading {
    read_message(message, turnproof_core::claims::HouseWords { pass_phrases, test_commands: &[] })
}
