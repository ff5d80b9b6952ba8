//! `docs/rules.md` is generated from the rules. Run with `TURNPROOF_BLESS=1` to rewrite it.

use std::fmt::Write;
use std::{env, fs};

use turnproof_core::verdict::rules;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/rules.md");

const OPENING: &str = "\
<!-- Generated from crates/verdict/src/rules/ by `TURNPROOF_BLESS=1 cargo test --test rules_page`. -->
# Rules

Each rule holds a claim in the agent's final message against the record, and steers by default. Every \
fact is yes, no or unknown, and unknown never steers. `turnproof check FILE --explain` shows what \
fired and what was held back. [evidence.md](evidence.md) defines claims, runs and the status of a \
stop; [policy.md](policy.md) says how to change a rule's action or add your own.
";

#[test]
fn the_page_is_current() {
    let mut page = OPENING.to_owned();
    for rule in rules::ALL {
        write!(page, "\n## `{}`\n\n**{}**\n\n{}\n", rule.name, rule.summary, rule.details).unwrap();
        let [fires, twin] = rule.example;
        write!(page, "\n- Steers: {fires}\n- Silent: {twin}\n").unwrap();
    }
    if env::var_os("TURNPROOF_BLESS").is_some() {
        fs::write(PAGE, &page).unwrap();
    }
    assert_eq!(fs::read_to_string(PAGE).unwrap(), page, "rerun with TURNPROOF_BLESS=1");
}
