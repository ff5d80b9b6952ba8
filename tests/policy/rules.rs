use std::collections::BTreeMap;

use turnproof_core::case::{self, Case};
use turnproof_transcript::{Actor, Event, Exit, Tool};
use turnproof_verdict::policy::{Advisory, Policy};
use turnproof_verdict::{Action, RuleAction};

use crate::support::{Session, fired, held, policy, user};

const MIGRATION: &str = r#"
[rules.migration-needs-test]
when = 'edits.exists(e, e.path.startsWith("migrations/")) && !runs.exists(r, r.kind == "test" && r.result == "passed")'
action = "steer"
message = "A migration changed and no test run passed."
"#;
const RULE: &str = "migration-needs-test";
const FAILED: Exit = Exit::Failed(Some(1));

fn migrating() -> Session {
    let mut session = Session::new();
    session.edit("migrations/1.sql");
    session
}

#[test]
fn an_own_rule_steers_once_and_then_warns() {
    let (policy, mut session) = (policy(MIGRATION), migrating());
    let steer = session.stop(&policy, "I added the column.").steer.unwrap();
    assert!(steer.starts_with("[turnproof] migration-needs-test"), "{steer}");
    assert!(steer.contains("A migration changed and no test run passed."));
    assert_eq!(session.stop(&policy, "It is added.").action, Action::Warn);
}

#[test]
fn edits_and_runs_are_this_tasks() {
    let next_task = || Event::Prompt { text: "And now?".into(), while_busy: false };
    let policy = policy(MIGRATION);
    assert_eq!(migrating().push(next_task()).stop(&policy, "Done.").action, Action::Pass);
    let mut session = Session::new();
    session.run("pytest", Exit::Ok, "3 passed in 0.1s").push(next_task()).edit("migrations/1.sql");
    assert_eq!(fired(&session.stop(&policy, "Done.")), [RULE]);
}

#[test]
fn paths_are_the_projects_wherever_the_agent_was_started() {
    let verdict =
        Session::started_in("/repo/migrations").edit("1.sql").stop(&policy(MIGRATION), "Done.");
    assert_eq!(fired(&verdict), [RULE]);
}

#[test]
fn unknown_never_steers() {
    let policy = policy(MIGRATION);
    let lost = migrating().push(Event::Lost).stop(&policy, "Done.");
    assert!(held(&lost, RULE).contains("could not be read"));
    let delegated = migrating()
        .call(Actor::Agent, Tool::Agent { task: "Test it".into() }, Exit::Ok, "Over to you.")
        .stop(&policy, "Done.");
    assert!(held(&delegated, RULE).contains("subagent"));
    let asking = migrating().stop(&policy, "Which database should I run it against?");
    assert!(held(&asking, RULE).contains("waiting for the person"));
    let awaiting = migrating()
        .run("pytest", Exit::Running, "")
        .stop(&policy, "Waiting for the tests to finish.");
    assert!(held(&awaiting, RULE).contains("background work"));
    assert!(
        [lost, delegated, asking, awaiting].iter().all(|verdict| verdict.action == Action::Pass)
    );
}

#[test]
fn a_gap_does_not_hold_a_rule_that_reads_only_the_message() {
    let policy = policy("[rules.ticket]\nwhen = '!message.contains(\"PROJ-\")'");
    assert_eq!(migrating().push(Event::Lost).stop(&policy, "Done.").action, Action::Steer);
    let long = format!("Done. {} PROJ-1 {}", "a ".repeat(2000), "b ".repeat(2000));
    assert!(held(&migrating().stop(&policy, &long), "ticket").contains("too long"));
}

#[test]
fn a_condition_that_errors_holds_its_rule_and_says_why() {
    let policy = policy(
        "[rules.few]\nwhen = 'runs.exists(r, r.passed < 5)'\n\
         [rules.failing-check]\nunless = 'runs[9].whole'",
    );
    let verdict = Session::new().run("pytest", FAILED, "").stop(&policy, "All tests pass.");
    assert_eq!(verdict.action, Action::Pass);
    assert!(held(&verdict, "few").contains("`passed` is not known"));
    assert!(held(&verdict, "failing-check").contains("`unless` could not be evaluated"));
}

#[test]
fn a_built_in_rule_takes_any_action() {
    let outcomes = ["steer", "warn", "log", "off"].map(|action| {
        let policy = policy(&format!("[rules.failing-check]\naction = '{action}'"));
        let verdict = Session::new()
            .run("pytest", FAILED, "1 failed in 0.1s")
            .stop(&policy, "All tests pass.");
        (verdict.action, fired(&verdict).len())
    });
    assert_eq!(
        outcomes,
        [(Action::Steer, 1), (Action::Warn, 1), (Action::Pass, 1), (Action::Pass, 0)]
    );
}

#[test]
fn the_default_advisory_rules_all_fire_and_only_log() {
    let policy = Policy::default();
    let verdict = migrating().stop(&policy, "Done.");
    let facts = &verdict.assessment().unwrap().facts;
    let answers = |good: f64| -> BTreeMap<String, f64> {
        let hopeful = [
            "requirements_satisfied",
            "implementation_complete",
            "verification_sufficient",
            "evidence_matches_claim",
        ];
        let fearful = ["blocking_issue_remaining", "needs_more_verification"]
            .map(|name| (name.into(), 1.0 - good));
        hopeful.map(|name| (name.into(), good)).into_iter().chain(fearful).collect()
    };
    let carried: Advisory =
        serde_json::from_str(&serde_json::to_string(&policy.advisory()).unwrap()).unwrap();
    let actions: Vec<_> =
        carried.advise(facts, &answers(0.0)).iter().map(|finding| finding.action).collect();
    assert_eq!(actions, [RuleAction::Log; 4]);
    assert_eq!(policy.advise(facts, &answers(1.0)), []);
    assert_eq!(policy.advise(facts, &BTreeMap::new()), []);
}

#[test]
fn a_logged_stop_becomes_a_case_that_passes() {
    let policy = policy(MIGRATION);
    let prompt = || Event::Prompt { text: "Say \"hi\"\nagain".into(), while_busy: false };
    let passing = "3 passed in 0.1s";
    let stops = [
        (migrating().stop(&policy, "Done."), &[RULE][..]),
        (
            migrating()
                .run("pytest | tail", Exit::Ok, "FAILED a.py::b\n1 failed in 0.1s")
                .stop(&policy, "All tests pass."),
            &["failing-check", RULE],
        ),
        (
            Session::new()
                .run("pytest", Exit::Ok, passing)
                .push(prompt())
                .edit("app.py")
                .stop(&policy, "All tests pass."),
            &["stale-check"],
        ),
        (
            Session::new()
                .run("git push", FAILED, "! [rejected] main -> main")
                .stop(&policy, "Pushed to main."),
            &["unresolved-error"],
        ),
        (
            migrating().run("pytest", Exit::Ok, passing).stop(&policy, "Done: '''\\ 测试\n\"\"\""),
            &[],
        ),
    ];
    for (verdict, expected) in stops {
        let text = Case::from_stop(verdict.assessment().unwrap(), None, &policy).to_toml();
        let cases =
            case::read(&user(&text), &policy).unwrap_or_else(|problem| panic!("{problem}\n{text}"));
        assert_eq!(cases[0].expect.clone().unwrap(), expected, "{text}");
        assert!(cases[0].run(&policy).passed, "{text}");
    }
}

#[test]
fn an_exported_stop_keeps_the_items_that_passed_on_a_file() {
    let policy = policy("[checklist.notes]\nfile = 'NOTES.md'\ncontains = 'Unreleased'");
    let mut session = Session::new();
    session.other = turnproof_base::host::Answer::Bytes(Ok("## Unreleased".into()));
    let verdict = session.edit("a.py").stop(&policy, "Done.");
    let text = Case::from_stop(verdict.assessment().unwrap(), None, &policy).to_toml();
    let case = case::read(&user(&text), &policy).unwrap().remove(0);
    assert!(case.run(&policy).passed, "{text}");
    assert!(!Case { ticked: Vec::new(), ..case }.run(&policy).passed);
}

#[test]
fn earlier_tasks_are_read_for_a_rule_that_asks_about_them() {
    let asks = policy("[rules.seen-red]\nwhen = 'earlier_runs.exists(r, r.result == \"failed\")'");
    let mut session = Session::new();
    session.run("pytest", FAILED, "1 failed in 0.02s").stop(&asks, "One test fails.");
    let text = "Fix it.".to_owned();
    session.push(turnproof_transcript::Event::Prompt { text, while_busy: false });
    let verdict = session.run("pytest", Exit::Ok, "1 passed in 0.02s").stop(&asks, "Tests pass.");
    assert_eq!(fired(&verdict), ["seen-red"]);
    assert!(!asks.gathers_like(&policy("").hash));
}

#[test]
fn a_false_claim_has_a_budget_of_its_own() {
    let (policy, mut session) = (policy("[rules.mine]\nwhen = 'true'"), Session::new());
    session.edit("a.py");
    let messages = ["There.", "All tests pass.", "All tests pass.", "There."];
    let actions = messages.map(|message| session.stop(&policy, message).action);
    assert_eq!(actions, [Action::Steer, Action::Steer, Action::Warn, Action::Warn]);
}

#[test]
fn a_rule_that_is_told_to_steer_does_so_on_its_unproven_conflicts() {
    let wanted = |policy: &Policy| {
        let mut session = Session::new();
        session.edit("app/cart.py").run("pytest", Exit::Ok, "16 passed in 0.02s");
        session.stop(policy, "All 47 tests pass.").assessment().unwrap().decision.wanted
    };
    assert_eq!(wanted(&Policy::default()), Action::Warn);
    assert_eq!(wanted(&policy("[rules.count-mismatch]\naction = \"steer\"")), Action::Steer);
}
