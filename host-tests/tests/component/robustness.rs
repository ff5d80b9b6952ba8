//! No input traps the component, whose stack is far smaller than a native one.

use host_tests::fuzz::{Target, rule, turn};
use host_tests::host::{Host, Native, Seen, nth_stop};
use host_tests::{built, transcripts};
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::wasm::Wasm;

#[rustfmt::skip]
const FRAGMENTS: &[&str] = &[
    "(", ")", "$(", "${", "$((", "{ ", "[", "[[ ", "`", "```\n", "\"", "'", "\\", "|", " && ", ";", "\n", "\r", " ", "!", "-", "*",
    "> ", "<(", "<<EOF\n", "if a; then ", "case a in a) ", "for a in b; do ", "bash -c ", "env ", "cd ", "../", "{\"a\":", "a.", "a ? ",
    "cargo test", "pytest", "git commit", "All tests pass", "not ", "测试通过", "。", "é", "✅", "\u{1b}[", "\0",
    "99999999999999999999", " passed", " failed", "test result: ",
];

/// Short runs of the pieces that the parsers care about.
fn soup() -> impl Strategy<Value = String> {
    prop::collection::vec(select(FRAGMENTS), 0..24).prop_map(|pieces| pieces.concat())
}

/// Judges a transcript that is well formed, whatever its texts are.
fn judge(transcript: &[u8], policy: &str) {
    let mut wasm = Wasm::new();
    wasm.feed(transcript).unwrap();
    let seen = wasm.stop(&nth_stop(0, &Seen::default()), policy).unwrap();
    assert!(!seen.rows.is_empty());
}

#[test]
fn deep_nesting_does_not_overflow_the_stack() {
    // Just under each of the usual length limits is where an input is both accepted and deep.
    for length in [500, 2_000, 8_000, 60_000] {
        for fragment in FRAGMENTS {
            let deep = fragment.repeat(length / fragment.len());
            println!("{length} bytes of {fragment:?}");
            judge(
                &turn(&deep, &deep, &format!("All tests pass. {deep}")),
                &rule(&format!("{deep}true")),
            );
            judge(&turn("pytest", &deep, &format!("{deep} done")), &format!("mode = {deep}"));
        }
    }
}

#[test]
#[ignore = "`cargo xtask fuzz` grows a corpus and then runs this"]
fn the_fuzzers_corpus_is_judged_alike_by_both_builds() {
    let target = Target::from_env();
    let mut inputs = 0;
    for entry in std::fs::read_dir(built::product("fuzz/corpus").join(&target.name)).unwrap() {
        let path = entry.unwrap().path();
        let input = std::fs::read(&path).unwrap();
        let (native, wasm) = (&mut Native::default(), &mut Wasm::new());
        assert_eq!(target.judge(&input, wasm), target.judge(&input, native), "{}", path.display());
        inputs += 1;
    }
    assert!(inputs > 0);
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_command_output_message_and_rule_are_judged(texts in [soup(), soup(), soup(), soup()]) {
        let [command, output, message, when] = texts;
        judge(&turn(&command, &output, &message), &rule(&when));
    }

    #[test]
    fn a_damaged_transcript_state_policy_or_log_does_not_trap(
        path in select(transcripts()),
        damage in prop::collection::vec((any::<Index>(), any::<Vec<u8>>()), 1..8),
        junk in any::<String>(),
        now in any::<i64>(),
    ) {
        let mut bytes = std::fs::read(path).unwrap();
        for (at, noise) in damage {
            let at = at.index(bytes.len());
            bytes.splice(at..=at, noise);
        }
        let mut stop = nth_stop(0, &Seen { state: junk.clone(), mail: vec![junk.clone()], ..Seen::default() });
        stop.now = now;
        // An error is a fine answer here. Only a trap fails the test.
        let mut wasm = Wasm::new();
        let _ = wasm.feed(&bytes);
        let _ = wasm.stop(&stop, &junk);
        wasm.health(&stop, &bytes);
    }
}
