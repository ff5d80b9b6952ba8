use proptest::prelude::*;
use serde_json::{Value, json};

use super::catalog::{FACTS, Shape, Type};
use super::{Condition, View};
use crate::facts::Facts;

fn facts(edits: usize) -> Facts {
    let edit =
        |n| json!({"at": n, "path": format!("db/m{n}.sql"), "action": "create", "effect": "other"});
    serde_json::from_value(json!({
        "request": "Add a column.",
        "message": "Done. See PROJ-12.",
        "claims": [{"quote": "Done", "about": "done"}],
        "disclosures": [{"quote": "not linted", "admits": "not-run", "past": false}],
        "edits": (1..=edits).map(edit).collect::<Vec<_>>(),
        "runs": [{
            "at": 900, "by": "agent", "kind": "test", "tool": "pytest", "implies": [],
            "command": "pytest", "dir": "", "scope": {}, "result": "passed", "basis": "output",
            "line": "", "counts": {"passed": 4}, "figures": [], "failures": [], "passes": [],
            "other_code": false,
        }],
        "operations": [{"at": 901, "kind": "push", "command": "git push", "paths": [], "result": "failed", "line": ""}],
        "lines": [{"path": "a.py", "text": "x", "added": true}],
        "commands": [{"program": "git", "flags": [], "args": ["push"]}],
        "gaps": [{"at": 902, "cause": "opaque", "what": "./go.sh"}],
        "calls": [{"at": 903, "tool": "Bash", "input": "ls", "result": "succeeded", "lookup": false, "tail": ""}],
        "probes": {"ticks": [{"kind": "check", "name": "t", "result": "passed", "detail": "", "asked": ""}]},
    }))
    .unwrap()
}

fn holds(source: &str, facts: &Facts) -> Result<bool, String> {
    View::new(facts).holds(&Condition::compile("", source).map_err(|fault| fault.message)?)
}

#[test]
fn every_documented_form_evaluates() {
    let facts = facts(2);
    let truths = [
        r#"edits.exists(e, e.path.startsWith("db/") && e.path.endsWith(".sql"))"#,
        r#"edits.all(e, e.path.glob("db/") && e.path.glob("**/*.{sql,py}") && e.path.glob("db"))"#,
        r#"edits.exists_one(e, e.path.contains("m2")) && size(edits) == 2"#,
        r#"edits.filter(e, e.action in ["create", "write"]).size() > 1.5"#,
        r#""db/m1.sql" in edits.map(e, e.path) && edits[0].at + 1 == 2"#,
        r#"message.matches("PROJ-[0-9]+") && message.lowerAscii().contains("proj")"#,
        "edits.all(e, (runs + earlier_runs).exists(r, r.whole && r.at > e.at))",
        "runs.all(r, r.passed == 4 && !has(r.failed)) // no count of failures was printed",
        r#"done ? stance == "reports" : false"#,
    ];
    for source in truths {
        assert_eq!(holds(source, &facts), Ok(true), "{source}");
        assert_eq!(holds(&format!("!({source}\n)"), &facts), Ok(false), "{source}");
    }
}

#[test]
fn what_is_not_known_is_neither_true_nor_false() {
    let facts = facts(0);
    assert_eq!(holds("!runs.exists(r, r.failed > 0)", &facts), Err("`failed` is not known".into()));
    assert!(holds(r#"edits[0].path == """#, &facts).is_err());
    assert!(holds("1 / steers == 0", &facts).is_err());
}

#[test]
fn slips_are_refused_with_their_fix() {
    let slips = [
        ("edit.size() > 0", "unknown fact `edit`. Did you mean `edits`?"),
        (r#"edits.exists(e, e.pth == "")"#, "Did you mean `path`?"),
        (r#"runs.exists(r, r.result == "pass")"#, "Did you mean `passed`?"),
        (r#"runs.exists(r, r.kind in ["test", "lnt"])"#, "Did you mean `lint`?"),
        (r#"message.startswith("x")"#, "Did you mean `startsWith`?"),
        ("ready_to_finish < 0.5", "Write `jev.ready_to_finish`"),
        ("jev.ready < 0.5", "Did you mean `ready_to_finish`?"),
        (r#"tool_calls == "3""#, "expected a whole number, found text"),
        ("edits", "must be true or false"),
        ("edits.exists(e, e.path)", "expected true or false, found text"),
        ("edits.path == 1", "a list has no `path`"),
        (r#""x" in message"#, "text.contains(part)"),
        ("done and done", "`&&`"),
        ("steers = 1", "`==`"),
        ("message == “x”", "straight quotes"),
        ("done &&", "ends too soon"),
        (r#"message.matches("(")"#, "bad regular expression"),
        (r#"message.matches("(a{90}){90}")"#, "bad regular expression"),
        (r#"message.glob("{a")"#, "bad path pattern"),
        ("message.matches(request)", "a pattern in quotes"),
        ("[edits].size() > 0", "cannot hold lists"),
        ("{1: 2}.size() > 0", "no null, maps"),
    ];
    for (source, fix) in slips {
        let message = Condition::compile("", source).expect_err(source).message;
        assert!(message.contains(fix), "{source}: {message}");
    }
}

#[test]
fn work_that_multiplies_is_refused_before_it_starts() {
    let too_long = Err("it would take too long on a task of this size".to_owned());
    let cubic = "edits.all(a, edits.all(b, edits.all(c, a.at + b.at + c.at > 0)))";
    assert_eq!(holds(cubic, &facts(5)), Ok(true));
    assert_eq!(holds(cubic, &facts(200)), too_long);
    assert_eq!(holds("edits.all(a, edits.exists(b, a.path == b.path))", &facts(200)), Ok(true));
    let doubling = format!("[message]{}.size() > 0", ".map(m, m+m+m+m+m+m+m+m)".repeat(6));
    assert_eq!(holds(&doubling, &facts(0)), too_long);
}

#[test]
fn no_nesting_overflows_a_small_stack() {
    let shapes: [fn(usize) -> String; 8] = [
        |n| format!("{}done{}", "(".repeat(n), ")".repeat(n)),
        |n| format!("{}done{}", "!(".repeat(n), ")".repeat(n)),
        |n| format!("{}done", "done ? done : ".repeat(n)),
        |n| format!("{}1 > 0", "1+".repeat(n)),
        |n| format!("{}done", "!-".repeat(n)),
        |n| format!("message{} == request", ".lowerAscii()".repeat(n)),
        |n| format!("edits{}.size() > 0", ".filter(e, done)".repeat(n)),
        |n| format!("{}done{}", "edits.all(e, ".repeat(n), ")".repeat(n)),
    ];
    let walk = move || {
        let facts = facts(1);
        for shape in shapes {
            for n in (1..160).chain([1000, 100_000]) {
                let result = holds(&shape(n), &facts);
                assert!(n < 1000 || result.is_err_and(|why| why.contains("too")));
            }
        }
    };
    // The component has 1 MB, and smaller frames than a debug build.
    std::thread::Builder::new().stack_size(1 << 20).spawn(walk).unwrap().join().unwrap();
}

fn fits(value: &Value, expected: Type) -> bool {
    match (value, expected) {
        (Value::String(word), Type::Word(words)) => words.contains(&word.as_str()),
        (Value::Object(given), Type::Record(fields)) => {
            given.len() == fields.len()
                && fields.iter().all(|&(name, field)| fits(&given[name], field))
        }
        (Value::Number(_) | Value::Null, Type::Int) => true,
        (Value::String(_), Type::Text) | (Value::Bool(_), Type::Bool) => true,
        _ => false,
    }
}

#[test]
fn values_have_the_types_that_the_catalog_promises() {
    let facts = facts(1);
    for fact in FACTS.iter().filter(|fact| fact.name != "jev" && !fact.name.starts_with("earlier"))
    {
        let value = (fact.value)(&facts);
        let fit = match fact.shape {
            Shape::One(expected) => fits(&value, expected),
            Shape::List(expected) => fits(&value[0], expected),
        };
        assert!(fit, "{}: {value}", fact.name);
    }
}

#[test]
fn the_manual_names_every_fact_field_and_value() {
    fn names(of: Type) -> Vec<&'static str> {
        match of {
            Type::Word(words) => words.to_vec(),
            Type::Record(fields) => fields
                .iter()
                .flat_map(|&(name, field)| [vec![name], names(field)].concat())
                .collect(),
            _ => Vec::new(),
        }
    }
    let manual = include_str!("../../../../../docs/reference/policy.md");
    for fact in FACTS {
        let row = manual.lines().find(|row| {
            row.starts_with("| `")
                && row.split('|').nth(1).unwrap().contains(&format!("`{}`", fact.name))
        });
        let (Shape::One(of) | Shape::List(of)) = fact.shape;
        for name in names(of) {
            assert!(row.expect(fact.name).contains(&format!("`{name}`")), "{}: {name}", fact.name);
        }
        assert!(row.is_some(), "{}", fact.name);
    }
}

const PIECES: &str = "edits runs message done steers jev e e.path r.passed .exists(e, .all(r, \
    .map(e, .filter(e, .exists_one(r, .size() .glob( .matches( .contains( has( size( ( ) ) ) [ ] { } \
    , . ? : ! - + * / % == != < >= && || in 0 -1 9223372036854775807 1e308 0x 1u 'a' \"é\" ''' r' b' \\ ` 测 //";

proptest! {
    #[test]
    fn no_text_makes_a_condition_panic(
        pieces in prop::collection::vec(prop::sample::select(PIECES.split(' ').collect::<Vec<_>>()), 0..14),
        noise in "\\PC{0,30}",
    ) {
        for source in [pieces.concat(), pieces.join(" "), noise] {
            if let Err(why) = holds(&source, &facts(2)) {
                prop_assert!(!why.is_empty());
            }
        }
    }
}
