//! The words of a generated session: source files, commands with their output, and prose.
//! [`fill`] replaces `NOUN`, `VERB` and `NUMBER` in each.

use std::ops::RangeInclusive;

use fastrand::Rng;

const NOUNS: &[&str] = &[
    "parcel", "route", "invoice", "pallet", "carrier", "tariff", "manifest", "driver", "shelf",
    "refund", "booking", "label",
];
const VERBS: &[&str] = &["load", "price", "merge", "split", "weigh", "assign", "cancel", "render"];

pub const FUNCTION: &str = r#"def VERB_NOUN(store: Store, key: str, *, limit: int = NUMBER) -> list[dict[str, Any]]:
    """Return the rows of each NOUN that the warehouse may VERB before the cut-off."""
    rows = store.select(NOUN_table, where=matches(key), order_by=NOUN_table.created_at)
    if not rows:
        raise LookupError(f"there is no NOUN under {key!r}")
    # The oldest come first, because a carrier bills for each day that one waits.
    ready = [row for row in rows if row.state in OPEN_STATES and not row.held]
    return [as_record(row, currency=store.currency) for row in ready[:limit]]

"#;
pub const REQUESTS: &[&str] = &[
    "When we VERB a NOUN twice, the second call drops the oldest NUMBER rows. Find out why and fix it, then run the tests.",
    "Add a limit to VERB_NOUN, NUMBER by default. Keep the public signature working for the callers we have, and follow the style of the module.",
    "The NOUN page is slow for our largest customer. Look at how we VERB them and see what can be done without a migration.",
];
pub const REMARKS: &[&str] = &[
    "Let me look at how VERB_NOUN is called.",
    "The filter in `VERB_NOUN` runs after the limit is applied, so a held NOUN takes a place that an open one should have. I'll swap the two steps.",
    "Now the caller, which still passes NUMBER by position.",
];
pub const SUMMARY: &str = "I changed `VERB_NOUN` so that it filters before it applies the limit.\n\n\
    - **Cause:** a held NOUN was counted against the limit of NUMBER, and then dropped.\n\
    - **Change:** the query now leaves held rows out, and the caller names its arguments.\n\
    - **Not touched:** the export job has its own copy of this logic.\n\nAll tests pass.";

/// One part of a plan, a report or a long summary.
pub const SECTION: &str = "## How we VERB a NOUN\n\n\
    `VERB_NOUN` in `src/depot/NOUN_VERB.py` reads every open NOUN, sorts them by age and only then \
    applies the limit. That was fine with NUMBER rows, but the northern warehouse has far more, and \
    the page waits for all of them.\n\n\
    1. The query selects by state, so that a held NOUN is never loaded.\n\
    2. The callers name their arguments, since the order of the last two is easy to mistake.\n\
    3. The export keeps its own copy, because it has to include what is held.\n\n\
    | Caller | Rows | Note |\n|---|---|---|\n| `NOUN_view` | NUMBER | pages by hand |\n\
    | `nightly_VERB` | NUMBER | needs the oldest first |\n";
pub const TEST: &str = r#"def test_VERB_NOUN_keeps_the_oldest_NUMBER(store):
    rows = VERB_NOUN(store, "north", limit=NUMBER)
    assert [row["state"] for row in rows] == ["open"] * NUMBER
    assert rows[0]["created_at"] <= rows[-1]["created_at"]

"#;
const FAILURE: &str = "===== FAILURES =====\n_____ test_VERB_NOUN _____\n\n\
    >       assert len(VERB_NOUN(store, \"north\")) == NUMBER\nE       assert 7 == NUMBER\n\n\
    ===== short test summary info =====\n\
    FAILED tests/test_NOUN_VERB.py::test_VERB_NOUN - assert 7 == NUMBER\n";
pub const COMMIT: &str = "git add -A && git commit -m \"$(cat <<'EOF'\nCover the limit of VERB_NOUN\n\n\
    A held NOUN took the place of an open one.\nEOF\n)\" && git status --short | head -20";

/// Commands that check nothing, each with a line of its output and the most lines that it prints.
pub const INSPECTIONS: &[(&str, &str, usize)] = &[
    ("git status --short && git diff --stat", " src/depot/NOUN_VERB.py | NUMBER ++++----", 8),
    ("git log --oneline -20", "4f1cNUMBER Let a NOUN VERB without a carrier", 20),
    ("ls -la src/depot | head -40", "-rw-r--r-- 1 dev dev NUMBER Mar  3 09:12 NOUN_VERB.py", 40),
    (
        "grep -rn \"VERB_NOUN\" src tests --include='*.py' | sort | head -60",
        "src/depot/NOUN_VERB.py:NUMBER:    rows = VERB_NOUN(store, request.args[\"key\"])",
        60,
    ),
    (
        "docker compose logs --tail 80 api 2>&1 | grep -v healthz",
        "api-1  | INFO depot.NOUN request=NUMBER path=/v2/NOUN/VERB status=200 took=NUMBERms",
        80,
    ),
    (
        "python - <<'PY'\nfrom depot import store\nfor row in store.open().select('NOUN')[:NUMBER]:\n    print(row)\nPY",
        "{'id': NUMBER, 'kind': 'NOUN', 'state': 'open', 'held': False}",
        12,
    ),
];

pub fn pick<T: Clone>(rng: &mut Rng, from: &[T]) -> T {
    from[rng.usize(..from.len())].clone()
}

pub fn fill(rng: &mut Rng, template: &str) -> String {
    let text = template.replace("NOUN", pick(rng, NOUNS)).replace("VERB", pick(rng, VERBS));
    text.replace("NUMBER", &rng.u32(100..1000).to_string())
}

pub fn one_of(rng: &mut Rng, templates: &[&str]) -> String {
    let template = pick(rng, templates);
    fill(rng, template)
}

pub fn repeat(rng: &mut Rng, template: &str, times: RangeInclusive<usize>) -> String {
    (0..rng.usize(times)).map(|_| fill(rng, template) + "\n").collect()
}

pub fn pytest_output(rng: &mut Rng, failed: bool) -> String {
    let files = repeat(rng, "tests/test_NOUN_VERB.py ........", 10..=24);
    let count = files.lines().count() * 8;
    let end = if failed {
        fill(rng, FAILURE) + &format!("===== 1 failed, {} passed in 3.41s =====", count - 1)
    } else {
        format!("===== {count} passed in 3.18s =====")
    };
    format!("===== test session starts =====\ncollected {count} items\n\n{files}\n{end}")
}
