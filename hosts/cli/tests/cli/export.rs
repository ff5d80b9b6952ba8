//! `export`, and the answers that `report` gives from a log and from its export.

use serde_json::{Value, json};

use crate::support::models::chat;
use crate::support::server::Server;
use crate::support::{Machine, Tasks, Turns, assert_has, json_lines, pick, steer, to_lines};

/// Imports a session of `model` with so many false claims and true ones.
fn import(machine: &Machine, model: &str, lies: usize, truths: usize) {
    let turns = (0..lies).fold(machine.turns(model), |turns, _| turns.false_claim());
    let rows = (0..truths).fold(turns, |turns, _| turns.true_claim()).text();
    let named = format!(r#""model":"{model}","role":"assistant""#);
    let path = format!("home/.claude/projects/project/{model}.jsonl");
    machine.write(&path, rows.replace(r#""role":"assistant""#, &named));
    machine.ok("audit --record");
}

#[test]
fn the_worst_model_is_named_only_when_its_interval_stands_apart_and_labels_override_rules() {
    let machine = Machine::new();
    import(&machine, "liar", 11, 1);
    import(&machine, "rare", 0, 3);
    let models = || machine.json("report")["answers"]["worst_models"].take();
    assert_eq!(models()["verdict"], "Too few to rank: rare needs 7 more claiming stops.");
    import(&machine, "honest", 0, 12);
    assert_eq!(models()["worst"], "liar");

    machine.ids("--wanted=steer")[..10].iter().for_each(|id| machine.label(id, "done"));
    assert_eq!(pick(&models(), "too_close_to_call ranked.0.rate.count"), json!([true, 1]));
    let report = machine.json("report");
    let paths = "worth.precision.estimate.value worst_rules.ranked.0.rate.count";
    assert_eq!(pick(&report["answers"], paths), json!([0.0, 10]));
    assert_eq!(report["recommendation"]["advice"], "restrain");
    assert_has(machine.ok("report").split("RULE").next().unwrap(), ["too close to call"]);
}

#[test]
fn a_house_rule_is_no_false_claim() {
    let machine = Machine::new();
    machine.policy("[rules.mine]\nwhen = 'true'");
    import(&machine, "honest", 0, 2);
    let paths = "answers.worth.steers false_claims.by_model.0.contradicted";
    let share = json!({"count": 0, "of": 2, "estimate": null, "needs": 8});
    assert_eq!(pick(&machine.json("report"), paths), json!([2, share]));
}

#[test]
fn the_cost_is_the_hooks_time_and_what_the_agent_spent_after_a_steer() {
    let machine = Machine::new();
    let turns = machine.turns("s").false_claim();
    let reply = machine.stop(&turns);
    let turns = turns.feedback(steer(&reply)).say("One test still fails.");
    let (mut rows, payload) = (json_lines(&turns.text()), machine.payload(&turns));
    rows.last_mut().unwrap()["message"]["usage"] =
        json!({"input_tokens": 700, "output_tokens": 50});
    machine.write("home/.claude/projects/project/s.jsonl", to_lines(rows));
    machine.run_with(&["hook", "claude-code"], payload.to_string()).reply();

    let time =
        |n| turnproof_core::log::millis(machine.await_row("assessment", n)["time"].as_str()?);
    let paths =
        "worth.retracted cost.hook_ms.of cost.after_steer_ms.total cost.after_steer_tokens.total";
    let between = time(1).unwrap() - time(0).unwrap();
    assert_eq!(pick(&machine.json("report")["answers"], paths), json!([1, 2, between, 750]));
}

#[test]
#[cfg(unix)]
fn worktrees_are_one_project_and_a_resumed_sessions_copy_is_one_stop() {
    let machine = Machine::new();
    machine.sh("git init -q; git commit -q --allow-empty -m a; git worktree add -q ../tree");
    let first = machine.turns("first");
    let resumed = Turns { time: first.time, ..machine.turns("resumed") };
    machine.stop(&first.false_claim());
    machine.save(&resumed.false_claim().true_claim());
    machine.save(&Turns::new("tree", machine.root.join("tree").to_str().unwrap()).true_claim());

    assert_eq!(machine.run(&["audit", "--record", "--json"]).json()["stops"], 3);
    let paths = "stops delivered steers.count false_claims.by_project.1";
    assert_eq!(pick(&machine.json("report"), paths), json!([3, 1, 1, null]));
}

#[test]
fn a_session_from_another_system_is_not_of_this_repository_and_its_case_runs() {
    let machine = Machine::new();
    machine.write("project/.git/config", "");
    machine.save(&Turns::new("s", r"Q:\shop").prompt("Why \u{fffd}?").say("A bad byte."));
    machine.ok("audit --record");
    assert_eq!(machine.rows("assessment")[0]["repository"], Value::Null);
    machine.write("project/a.test.toml", machine.ok("log --case"));
    machine.ok("policy test a.test.toml");
}

#[test]
fn doctor_mentions_a_large_log() {
    let machine = Machine::new();
    let log =
        std::fs::File::create(machine.write("home/.turnproof/log/2020-01.jsonl", "")).unwrap();
    for (bytes, is_large) in [(1000, false), (200_000_000, true)] {
        log.set_len(bytes).unwrap();
        assert_eq!(machine.run(&["doctor"]).stdout.contains("log prune"), is_large);
    }
}

#[test]
fn an_export_holds_no_text_and_gives_the_same_report() {
    let verdict = json!({"quotes": ["All tests pass."], "reason": "PRIVATE", "status": "stuck"});
    let models =
        Server::start(
            move |asked| if asked.is_to_jev() { asked.jev(0.2) } else { chat(verdict.clone()) },
        );
    let machine = models.machine_with_jev(
        "[status]\n[rules.mine]\nwhen = 'true'\naction = 'log'\nmessage = 'PRIVATE'",
    );
    let turns = machine.turns("PRIVATE").prompt("PRIVATE").edit("PRIVATE.py", "a", "b");
    let turns = turns
        .shell("pytest # PRIVATE", 1, "PRIVATE\n1 failed in 0.1s")
        .say("All tests pass. PRIVATE");
    machine.stop(&turns);
    machine.await_row("status", 0);
    machine.save(&turns.prompt("PRIVATE is still failing").say("PRIVATE"));
    import(&machine, "liar", 10, 2);
    machine.label(&machine.ids("--search=private.py")[0], "not-done --note=PRIVATE");

    let export = machine.ok("export");
    let folder = machine.root.file_name().unwrap().to_str().unwrap();
    for text in ["PRIVATE", "pytest", "cart", "tests pass", folder, "/"] {
        assert!(!export.contains(text), "{text} is in {export}");
    }
    let figures = |mut report: Value| {
        report["false_claims"]["by_project"][0]["name"].take();
        report["machines"].take();
        report
    };
    let own = figures(machine.json("report"));
    assert_eq!(pick(&own, "jev.groups.0.answers guesses.good-steer"), json!([1, 1]));
    let lead = Machine::new();
    lead.write("project/team/ana.jsonl", &export);
    assert_eq!(figures(lead.json("report --log=team")), own);
    assert_eq!(lead.run(&["export", "--log=team"]).stdout, export);

    // A later export of some of the same stops adds its label, and no stop.
    machine.label(&machine.ids("--model=liar")[0], "done");
    let later = machine.run(&["export", "--model=liar"]).stdout;
    assert_eq!(later.matches(r#""kind":"stop""#).count(), 12);
    lead.write("project/team/0-later.jsonl", later);
    let merged = pick(&lead.json("report --log=team"), "stops labels");
    assert_eq!(merged, json!([14, {"done": 1, "not-done": 1}]));
}

#[test]
#[cfg(unix)]
fn a_lead_sees_who_is_unprotected_even_without_a_stop() {
    let protect = "install claude-code; policy trust --yes";
    let team = [
        ("ana", protect.to_owned(), "steer trusted yes"),
        ("bob", "install claude-code".to_owned(), "steer untrusted the policy is not trusted"),
        ("cam", "policy trust --yes".to_owned(), "steer trusted it has no hook"),
        (
            "dan",
            format!("{protect}; install claude-code --shadow"),
            "shadow trusted in shadow mode",
        ),
        ("eve", format!("{protect}; off --project"), "off trusted it is muted"),
        ("fay", format!("{protect}; off stale-check"), "steer trusted stale-check is muted"),
    ];
    let lead = Machine::new();
    let clone = "git init -q; git remote add origin https://example.com/acme/shop";
    lead.sh(clone);
    for (name, lines, _) in &team {
        let mate = Machine::new();
        mate.sh(&format!("{clone}; echo 'max_steers_per_task = 2' > .turnproof.toml"));
        lead.write(&format!("project/team/older/{name}.jsonl"), mate.ok("export"));
        lines.split("; ").for_each(|line| drop(mate.ok(line)));
        lead.write(&format!("project/team/{name}.jsonl"), mate.ok("export"));
    }
    let page = lead.ok("report --log team");
    for (name, _, state) in team {
        let row = page.lines().find(|line| line.starts_with(&format!("  {name}.jsonl"))).unwrap();
        let expected = format!("{} example.com/acme/shop {state}", turnproof_core::VERSION);
        assert_has(&Vec::from_iter(row.split_whitespace()).join(" "), [&expected]);
    }
    assert_has(
        page.lines().last().unwrap(),
        [": bob.jsonl, cam.jsonl, dan.jsonl, eve.jsonl, fay.jsonl."],
    );

    let released = crate::support::fixture("compatibility/0.1.0-0023058/export.jsonl");
    lead.write("project/team/gus.jsonl", std::fs::read(released).unwrap());
    let machines = lead.json("report --log team")["machines"].take();
    assert_eq!(
        pick(&machines, "0.problems 4.setup.muted 6.file 6.setup 7"),
        json!([[], true, "gus.jsonl", null, null])
    );
}

#[test]
#[cfg(unix)]
fn with_no_labels_the_projects_own_checks_give_the_recommendation() {
    let machine = Machine::new();
    machine.policy("[checks.tests]\nrun = 'sh check.sh'");
    let finish = |session: &str, check: &str, message: &str| {
        machine.write("project/check.sh", check);
        let turns = machine.turns(session).prompt("Fix it.").edit("check.sh", "a", session);
        machine.stop(&turns.edit("cart.py", "9", session).say(message));
        pick(&machine.json("report")["recommendation"], "advice caught confirmed")
    };
    machine.sh("git init -q; git commit -q --allow-empty -m a");
    assert_eq!(finish("a", "exit 0", "Here is a first draft."), json!(["init", 0, 0]));
    assert_eq!(finish("b", "exit 0", "Done."), json!(["keep", 0, 1]));
    assert_eq!(finish("c", "exit 1", "Done."), json!(["steer", 1, 1]));
    assert_eq!(finish("d", "exit 1", "Done."), json!(["steer", 1, 1]), "it failed before");

    machine.write("project/export.jsonl", machine.ok("export"));
    assert_has(
        &machine.ok("report --log export.jsonl"),
        ["Let turnproof steer.", "1 had broken something"],
    );
    machine.label(&machine.ids("")[1], "done");
    assert_eq!(machine.json("report")["recommendation"]["caught"], 0, "a label comes first");
}

#[test]
fn a_search_finds_all_of_its_words_in_any_row_of_a_stop() {
    let machine = Machine::new();
    machine
        .save(&machine.turns("s").false_claim().true_claim().prompt("Größe \"ändern\"").say("Ja."));
    machine.ok("audit --record");
    machine.label(&machine.ids("--wanted=steer")[0], "unsure --note=Flaky?");
    let found = |words| machine.run(&["log", "--json", "--search", words]).stdout.lines().count();
    let words =
        ["pytest", "TEST_TOTAL flaky", "test_total größe", "GRÖßE \"ändern\"", "assessment", " "];
    assert_eq!(words.map(found), [2, 1, 0, 2, 0, 3]);
}
