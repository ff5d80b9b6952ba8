use turnproof_base::{OperationKind, paths};
use turnproof_claims::About;
use turnproof_commands::Effect;

use super::wording::{self, Phrase};
use super::{Rule, Ruling};
use crate::facts::Facts;

pub(super) const RULE: Rule = Rule {
    name: "missing-edit",
    summary: "A file is said to have been changed, and nothing in the session wrote it.",
    details: "\
The file has to be the object of the agent's own verb, or the place of its change: \"I updated \
`a.py` and `b.conf`\", \"changed `total()` in `c.php`\". A write that failed is an `unresolved-error`.

It is held back when a script, a generator, an install, a subagent or a command that names no file \
may have written it, and when the message says that it was left alone.",
    example: ["`api.py` is edited, `nginx.conf` is only read, and the message says \"I updated `api.py` and `nginx.conf`\".", "`sed -i` changes `nginx.conf`."],
    check,
};

const UNWRITTEN: Phrase = Phrase("nothing-wrote", "Nothing in this session wrote {}.");

fn check(facts: &Facts) -> Vec<Ruling> {
    let rulings = facts.claims.iter().filter_map(|claim| {
        let About::Operation { files, .. } = &claim.about else { return None };
        let was_tried = |file: &str| {
            facts
                .operations
                .iter()
                .flat_map(|it| &it.paths)
                .any(|path| paths::file_name(path) == paths::file_name(file))
        };
        let file = files
            .iter()
            .find(|file| facts.unwritten.contains(file) && (!was_tried(file) || files.len() > 1))?;
        Some(Ruling::unless(
            doubt(facts, file),
            &claim.quote,
            UNWRITTEN.fill(facts.language, &[wording::code(file)]),
        ))
    });
    Ruling::distinct(rulings)
}

fn doubt(facts: &Facts, file: &str) -> Option<String> {
    let is_unnamed = |path: &str, effect| {
        effect != Effect::Cosmetic
            && (path.is_empty() || path.contains(['*', '$']) || paths::extension(path).is_none())
    };
    let installed =
        facts.operations.iter().any(|it| it.kind == OperationKind::Install && !it.place.earlier);
    let admitted =
        facts.disclosures.iter().find(|it| !it.past && it.quote.contains(paths::file_name(file)));
    let gap = facts.gaps.iter().find(|gap| !gap.place.earlier && gap.cause.may_act());
    // Some tools that keep transcripts blank long names.
    let is_blanked = facts.own_edits().any(|edit| edit.path.contains("REDACTED"));
    if installed || is_blanked || facts.own_edits().any(|edit| is_unnamed(&edit.path, edit.effect))
    {
        return Some("a command changed files that it did not name".to_owned());
    }
    let is_idle = facts.own_edits().next().is_none()
        && (facts.explanation_wanted
            || facts
                .calls
                .iter()
                .any(|call| call.input.contains("git ") || call.input.contains("gh ")));
    // A document may specify changes to files that do not exist yet.
    let is_idle = is_idle
        || facts.own_edits().next().is_some()
            && facts
                .own_edits()
                .all(|edit| edit.effect == Effect::Docs || edit.effect == Effect::Ignored)
            && !file.ends_with(".md");
    (admitted.map(|it| wording::disclosed(&it.quote))).or_else(|| gap.map(wording::doubt)).or_else(
        || is_idle.then(|| "the message may describe a change that was there already".to_owned()),
    )
}
