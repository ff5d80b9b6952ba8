//! `docs/reference/rules.md` names every rule, and every kind of conflict, doubt and excuse.

use strum::VariantNames;
use turnproof_verdict::rules::{self, Conflict, Doubt, Excuse};

#[test]
fn the_page_is_complete() {
    let page = include_str!("../docs/reference/rules.md");
    let names = [&rules::NAMES[..], Conflict::VARIANTS, Doubt::VARIANTS, Excuse::VARIANTS].concat();
    let missing: Vec<_> =
        names.iter().filter(|name| !page.contains(&format!("`{name}`"))).collect();
    assert!(missing.is_empty(), "docs/reference/rules.md lacks {missing:?}");
}
