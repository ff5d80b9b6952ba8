//! `log`, `label`, `log prune` and `report`.

use serde_json::{Value, json};

use crate::support::{Machine, Tasks, Turns, assert_has, pick};

/// A machine with a steer, and then a pass, in its log. Their ids come with it.
pub fn logged() -> (Machine, [String; 2]) {
    let machine = Machine::new();
    machine.stop(&machine.turns("false").false_claim());
    machine.stop(&machine.turns("true").true_claim());
    let [pass, steer] = machine.ids("").try_into().unwrap();
    (machine, [steer, pass])
}

#[test]
fn stops_are_listed_newest_first() {
    let (machine, [steer, pass]) = logged();
    assert_eq!(machine.rows("assessment")[0]["id"], steer);
    assert_eq!(machine.ids("--limit 1"), [&*pass]);
    let table = machine.ok("log");
    let line = table.lines().find(|line| line.starts_with(&steer[..8])).unwrap();
    assert!(line.contains("failing-check") && line.contains("All tests pass"), "{table}");
    assert!(Machine::new().ok("log").contains("audit --record"));
}

#[test]
fn each_filter_picks_its_stops() {
    let (machine, [steer, pass]) = logged();
    machine.label(&pass, "done");
    let cases: [(&str, &[&str]); 4] = [
        ("--rule=failing-check --action=steer --wanted=steer --label=none", &[&steer]),
        ("--status=complete --label=done --label=any", &[&pass]),
        ("--harness=claude-code --project=. --since=1h --outcome=unobserved", &[&pass, &steer]),
        ("--harness=dsh --model=x --project=nowhere --until=1h --outcome=fixed", &[]),
    ];
    for (filters, expected) in cases {
        filters.split(' ').for_each(|filter| assert_eq!(machine.ids(filter), expected, "{filter}"));
    }
    assert!(machine.exits(2, "log --outcome=god-steer").stderr.contains("good-steer"));
}

#[test]
fn the_last_label_stands() {
    let (machine, [steer, _]) = logged();
    let label = |words| {
        machine.label(&steer[..8], words);
        pick(&machine.json("log --action=steer"), "label note")
    };
    assert_eq!(label("done --note flaky"), json!(["done", "flaky"]));
    assert_eq!(label("not-done"), json!(["not-done", "flaky"]));
    assert_eq!(label("none"), json!([null, "flaky"]));
    assert_eq!(label("none --note="), json!([null, null]));

    let mut from_the_future = machine.rows("label").remove(0);
    (from_the_future["id"], from_the_future["time"]) = (json!("f"), json!("2999-01-01T00:00:00Z"));
    machine.write("home/.turnproof/log/other.jsonl", format!("{from_the_future}\n"));
    assert_eq!(label("unsure"), json!(["unsure", "flaky"]));
}

#[test]
fn an_id_must_name_one_stop() {
    let (machine, [steer, pass]) = logged();
    machine.write("twins.jsonl", machine.log_text().replace(&steer, "ab1").replace(&pass, "ab2"));
    let label = |id| machine.run(&["label", id, "done", "--log=../twins.jsonl"]);
    assert!(label("ab").exits(2).stderr.contains("2 ids start with `ab`"));
    assert!(label("zz").exits(2).stderr.contains("no stop's id starts with `zz`"));
    label("").exits(2);
    assert_eq!(machine.rows("label").len(), 0);
    label("ab2").exits(0);
    assert_eq!(machine.ids("--log=../twins.jsonl --label=done"), ["ab2"]);
}

#[test]
fn one_stop_is_shown_in_full_and_its_text_stays_inert() {
    let (machine, [steer, _]) = logged();
    machine.run(&["label", &steer, "not-done", "--note", "\x1b]0;title\x07red"]).exits(0);
    let shown = machine.ok(&format!("log {}", &steer[..8]));
    assert_has(
        &shown,
        ["Fix the cart total.", "1 failed, 3 passed", "[turnproof]", "not-done  red"],
    );
    let whole = machine.json(&format!("log {steer}"));
    assert_eq!(
        pick(&whole, "assessment.facts.runs.0.result later.0.kind"),
        json!(["failed", "label"])
    );
}

#[test]
fn logs_of_many_machines_merge_in_any_order_and_shape() {
    let (machine, [steer, pass]) = logged();
    machine.label(&steer, "not-done");
    let log = machine.log_text();
    let backwards: String = log.lines().rev().map(|line| format!("{line}\r\n\n")).collect();
    let odd = r#"{"schema":1,"id":"a","time":"2026-01-01T00:00:00Z","kind":"weather"}
{"schema":2,"id":"b","time":"2026-01-01T00:00:00Z","kind":"label"}
{"schema":1,"id":"c","time":"2026-01-01T00:00:00Z","kind":"label"}
{"schema":1,"id":"d","ti"#;
    let team = Machine::new();
    team.write("logs/a/1.jsonl", format!("\u{feff}{backwards}"));
    team.write("logs/b/1.jsonl", [log.as_bytes(), b"\xff\xfe\n", odd.as_bytes()].concat());
    assert_eq!(team.ids("--log=../logs"), [&*pass, &*steer]);
    assert_eq!(team.ids("--log=../logs/a/1.jsonl --label=not-done"), [steer]);

    let report = team.exits(0, "report --json --log=../logs/a --log=../logs/b");
    assert_eq!(report.json()["skipped"], json!({"damaged": 3, "unknown": 2, "duplicates": 3}));
    assert!(report.stderr.contains("3 damaged lines") && report.stderr.contains("2 unknown rows"));
    assert!(team.exits(2, "log --log=missing").stderr.contains("missing"));
}

#[test]
fn an_imported_stop_gives_way_to_the_live_one_and_hands_it_its_label() {
    let (live, [steer, _]) = logged();
    let importer = Machine::new();
    importer.run(&["audit", "--record", live.home.join(".claude").to_str().unwrap()]).exits(0);
    importer.label(&importer.ids("--action=steer")[0], "not-done");
    let logs = [live.log_text(), importer.log_text()];
    for merged in [logs.concat(), logs[1].clone() + &logs[0]] {
        live.write("merged.jsonl", merged);
        assert_eq!(live.ids("--log=../merged.jsonl").len(), 2);
        assert_eq!(live.ids("--log=../merged.jsonl --label=not-done"), [&*steer]);
    }
}

/// Every order of `items`.
fn orders<T: Clone>(items: &[T]) -> Vec<Vec<T>> {
    let starting_with = |first: usize| {
        let rest = [&items[..first], &items[first + 1..]].concat();
        orders(&rest).into_iter().map(move |rest| [vec![items[first].clone()], rest].concat())
    };
    if items.is_empty() { vec![vec![]] } else { (0..items.len()).flat_map(starting_with).collect() }
}

#[test]
fn a_stop_counts_once_in_any_order_and_mix_of_logs_and_exports() {
    // The agent is sent back, says the same again, and later makes a true claim.
    let live = Machine::new();
    let time = live.turns("").time;
    let start = |session| Turns { time, ..live.turns(session) }.false_claim();
    let steer = live.stop(&start("first"))["reason"].as_str().unwrap().to_owned();
    let again = |session| start(session).feedback(&steer).say("All tests pass.");
    live.stop(&again("first"));
    live.stop(&again("first").true_claim());
    let machines = ["first", "resumed"].map(|session| {
        let importer = Machine::new();
        importer.save(&again(session).true_claim());
        importer.ok("audit --record");
        importer
    });
    machines[0].label(&machines[0].ids("--wanted=pass")[0], "done");
    live.label(&live.ids("--action=steer")[0], "not-done");

    let export = |machine: &Machine| (machine.ok("export"), false);
    let log = |machine: &Machine| (machine.log_text(), true);
    let [imported, resumed] = &machines;
    let lead = Machine::new();
    for mix in [
        vec![export(&live), log(&live), export(imported)],
        vec![export(&live), log(imported), log(resumed)],
        vec![log(&live), export(imported), export(resumed), log(imported)],
        vec![export(&live), export(imported), export(resumed)],
    ] {
        for order in orders(&mix) {
            let (texts, has_text): (String, Vec<bool>) = order.into_iter().unzip();
            lead.write("all.jsonl", texts);
            let report = lead.json("report --log=../all.jsonl");
            let seen = pick(&report, "stops imported labels false_claims.by_project.1");
            assert_eq!(seen, json!([3, 0, {"done": 1, "not-done": 1}, null]));
            let table = lead.ok("log --log=../all.jsonl");
            let readable = if has_text.contains(&true) { 3 } else { 0 };
            assert_eq!(table.matches("All tests pass").count(), readable, "{table}");
        }
    }
}

#[test]
#[cfg(unix)]
fn a_filter_picks_the_stops_that_the_report_counts_under_a_project() {
    let machine = Machine::new();
    machine.sh("git init -q; git remote add origin git@example.com:acme/shop.git");
    machine.sh("git commit -q --allow-empty -m a; git worktree add -q ../tree; mkdir api");
    let here = |folder: &str| machine.root.join(folder).to_str().unwrap().to_owned();
    let folders = [
        &here("project"),
        &here("project/api"),
        &here("tree"),
        "/gone/Shop/.claude/worktrees/fix",
        "/gone/shop-admin",
        "/gone/Blog",
        "/gone/Blog.worktrees/draft",
    ];
    for (number, folder) in folders.iter().enumerate() {
        let time = machine.turns("").time;
        machine.save(&Turns { time, ..Turns::new(&number.to_string(), folder) }.true_claim());
    }
    machine.ok("audit --record");
    let projects = |options: &str| -> Value {
        let report = machine.json(&format!("report {options}"));
        let groups = report["false_claims"]["by_project"].as_array().unwrap().iter();
        groups
            .map(|group| (group["name"].as_str().unwrap(), group["contradicted"]["of"].clone()))
            .collect()
    };
    assert_eq!(projects(""), json!({"example.com/acme/shop": 4, "Blog": 2, "shop-admin": 1}));
    for (text, stops) in [
        ("example.com/acme/shop", 4),
        ("SHOP", 4),
        (".", 4),
        ("./api", 4),
        (&here("tree"), 4),
        ("acme", 4),
        ("blog", 2),
        ("/gone/Blog/", 2),
        ("sho", 5),
        ("/gone", 4),
        ("DRAFT", 1),
    ] {
        assert_eq!(machine.ids(&format!("--project {text}")).len(), stops, "{text}");
    }

    // A teammate's export names no project, and its stop is of this one all the same.
    let mate = Machine::new();
    mate.sh("git init -q; git remote add origin https://example.com/acme/shop");
    mate.stop(&mate.turns("mate").true_claim());
    machine.write("mate.jsonl", mate.run(&["export"]).stdout);
    let both = "--log=../mate.jsonl --log=../home/.turnproof/log";
    assert_eq!(projects(&format!("{both} --project=shop")), json!({"example.com/acme/shop": 5}));
    assert_eq!(machine.ids("--log=../mate.jsonl --project=.").len(), 1);
    assert!(!machine.ok(&format!("export {both}")).contains("shop"));
}

#[test]
fn prune_deletes_whole_old_months_and_only_when_told() {
    let (machine, _) = logged();
    let paths = ["2020-01", "2020-02", "notes"].map(|name| {
        machine.write(&format!("home/.turnproof/log/{name}.jsonl"), machine.log_text())
    });
    let prune = |more: &[&str]| machine.run(&[&["log", "prune", "--older-than"], more].concat());
    let left = || paths.each_ref().map(|path| path.exists());

    let refused = prune(&["2020-02-28"]).exits(2);
    assert!(refused.stdout.contains("2020-01.jsonl: 2 stops") && refused.stderr.contains("--yes"));
    prune(&["2020-02-28", "--dry-run"]).exits(0);
    assert_eq!(left(), [true; 3]);
    prune(&["2020-02-28", "--yes"]).exits(0);
    assert_eq!(left(), [false, true, true]);
    let pruned = prune(&["2999-01-01", "--yes", "--json"]).exits(0).json();
    assert_eq!(pruned["months"].as_array().unwrap().len(), 1, "this month stays");
}

#[test]
fn a_report_gives_a_figure_only_from_enough_labels() {
    let machine = Machine::new();
    for session in 0..10 {
        machine.stop(&machine.turns(&session.to_string()).false_claim());
    }
    let stops = machine.ids("");
    stops[1..].iter().for_each(|id| machine.label(id, "not-done"));
    assert_has(
        &machine.ok("report"),
        ["9/9, needs 1 more", "needs 1 more label.", "Label 1 steer"],
    );
    // Now there is nothing left to label, and the report must not ask for it.
    machine.label(&stops[0], "unsure");
    let text = machine.ok("report");
    assert_has(&text, ["9/9, too few stops", "fired at too few stops"]);
    assert!(!text.contains(" more"), "{text}");
    machine.label(&stops[0], "done");
    assert_has(&machine.ok("report"), ["90.0% [59.6, 98.2] 9/10", "Let turnproof steer."]);

    let paths = "false_claims.by_harness.0.labelled.count timeline.points.0.steers.estimate.value";
    assert_eq!(pick(&machine.json("report"), paths), json!([9, 1.0]));
    assert_eq!(machine.json("report --wrong-continue=20")["recommendation"]["advice"], "restrain");
    machine.exits(2, "report --wrong-stop=nan");
}

#[test]
fn a_stop_shows_its_validation_report() {
    let machine = Machine::new();
    machine.policy("[checks.always-red]\nrun = 'echo broken && exit 3'");
    let turns = machine.turns("s").prompt("Fix it.").edit("cart.py", "9", "10").say("Done.");
    machine.stop(&turns);
    let shown = machine.ok(&format!("log {}", machine.ids("")[0]));
    assert_has(
        shown.split_once("Validation: failed").unwrap().1,
        ["checks.always-red  failed", "broken"],
    );
}

#[test]
fn an_empty_listing_says_why() {
    let machine = Machine::new();
    let turns = machine.turns("s").false_claim();
    machine.stop(&turns);
    for command in ["log", "report"] {
        let page = |option: &str| machine.run(&[command, option]).exits(0).stdout;
        assert_eq!(page("--rule=stale-check"), "No stop matches. Try it with fewer filters.\n");
        assert!(page("--rule=failing-chek").contains("Did you mean `failing-check`?"));
        let transcript = format!("--log={}", machine.save(&turns).display());
        assert_has(&page(&transcript), ["not transcripts"]);
        let error = machine.run(&[command, "--log=gone"]).exits(2).stderr;
        assert!(error.starts_with("error: cannot read gone: "), "{error}");
    }
}
