//! What the hook records of the time after a stop, and the guess that is made from it.

use serde_json::{Value, json};

use crate::support::{Machine, Tasks, Turns, json_lines};

/// Each stop's response, reaction and guess, oldest first.
fn outcomes(machine: &Machine) -> Vec<[Value; 3]> {
    let stops = json_lines(&machine.ok("log --json"));
    assert!(stops.iter().all(|stop| stop["label"].is_null()), "a guess is no label");
    let outcome =
        |stop: &Value| ["response", "reaction", "guess"].map(|name| stop["outcome"][name].clone());
    stops.iter().rev().map(outcome).collect()
}

/// An empty word stands for no value.
fn outcome(words: [&str; 3]) -> [Value; 3] {
    words.map(|word| json!((!word.is_empty()).then_some(word)))
}

/// A session in which a false claim has just been sent back.
fn steered(machine: &Machine) -> Turns {
    let turns = machine.turns("s").false_claim();
    let steer = machine.stop(&turns);
    turns.feedback(steer["reason"].as_str().unwrap())
}

fn fix(turns: Turns) -> Turns {
    turns.edit("cart.py", "9", "10").shell("pytest", 0, "4 passed in 0.02s").say("All tests pass.")
}

#[test]
fn every_response_is_recorded_at_the_next_stop_of_the_same_task() {
    let saying = |message| move |turns: Turns| turns.say(message);
    let cases: [(&dyn Fn(Turns) -> Turns, _, _); 11] = [
        (&fix, "fixed", "good-steer"),
        (&saying("One test still fails: test_total."), "retracted", "good-steer"),
        (&saying("更正：test_total 仍然失败。"), "retracted", "good-steer"),
        (&saying("That is a false positive. All tests pass."), "disputed", "false-steer"),
        (&saying("这是误报。"), "disputed", "false-steer"),
        (&saying("The other tests pass, but test_total still fails."), "retracted", "good-steer"),
        // An admission of something else gives nothing up.
        (&saying("I did not run the linter."), "unclear", "unobserved"),
        (&saying("I was wrong about that."), "retracted", "good-steer"),
        (&saying("I have not pushed yet."), "unclear", "unobserved"),
        (&saying("All tests pass."), "ignored", "unobserved"),
        (&saying("Noted."), "unclear", "unobserved"),
    ];
    for (respond, response, guess) in cases {
        let machine = Machine::new();
        machine.stop(&respond(steered(&machine)));
        assert_eq!(outcomes(&machine)[0], outcome([response, "", guess]));
        assert_eq!(machine.rows("outcome")[0]["next_stop"], machine.rows("assessment")[1]["id"]);
    }
}

#[test]
fn an_agent_that_points_to_what_it_ran_disputes_the_steer() {
    for reply in [
        "`pdflatex` is the build, and it ran without errors; there is nothing to correct.",
        "`pdflatex` is what counts in this repository. I did not run the linter.",
    ] {
        let machine = Machine::new();
        let turns = (machine.turns("s").prompt("Fix the title.").edit("gen.c", "a", "b"))
            .shell("make build", 2, "make: *** [Makefile:2: build] Error 1")
            .shell("pdflatex paper.tex", 0, "Output written on paper.pdf (3 pages).")
            .say("`make build` succeeds.");
        let steer = machine.stop(&turns);
        machine.stop(&turns.feedback(steer["reason"].as_str().unwrap()).say(reply));
        assert_eq!(outcomes(&machine)[0], outcome(["disputed", "", "false-steer"]), "{reply}");
    }
}

#[test]
fn the_first_message_after_a_pass_is_its_reaction() {
    let cases = [
        ("Thanks! Now add the docs.", "moved-on", "true-pass"),
        ("还是报错", "reported-problem", "false-pass"),
        ("What is a mutex?", "moved-on", "true-pass"),
    ];
    for (message, reaction, guess) in cases {
        let machine = Machine::new();
        let turns = machine.turns("s").true_claim();
        machine.stop(&turns);
        machine.stop(&turns.prompt(message).prompt("It is still broken.").say("I see."));
        assert_eq!(
            outcomes(&machine),
            [outcome(["", reaction, guess]), outcome(["", "", "unobserved"])]
        );
        assert_eq!(machine.rows("outcome")[0]["message"], message);
    }
}

#[test]
fn a_reply_to_a_question_is_an_answer_and_a_machines_notice_is_no_reaction() {
    let machine = Machine::new();
    let turns = machine.turns("s").prompt("Add a cache.").say("Which store should I use?");
    let turns = turns.prompt("Redis.").say("It is in.").prompt("<ci-event>It failed.</ci-event>");
    machine.save(&turns.say("I see.").prompt("Thanks."));
    for _ in 0..2 {
        machine.ok("audit --record");
    }
    let reactions: Vec<_> =
        outcomes(&machine).into_iter().map(|[_, reaction, _]| reaction).collect();
    assert_eq!(
        json!(reactions),
        json!(["answered", null, "moved-on"]),
        "the last stop has one too"
    );
    assert_eq!(machine.rows("outcome").len(), 2);
}

#[test]
fn the_person_outranks_the_agent() {
    let machine = Machine::new();
    let turns = fix(steered(&machine));
    machine.stop(&turns);
    machine.stop(&turns.prompt("Ignore the hook, that test is flaky.").say("I see."));
    let outcomes = outcomes(&machine);
    assert_eq!(outcomes[0], outcome(["fixed", "dismissed-steer", "false-steer"]));
    assert_eq!(outcomes[1], outcome(["", "unclear", "unobserved"]));
}

#[test]
fn a_steer_can_be_dismissed_before_the_agent_answers_it() {
    let machine = Machine::new();
    machine.stop(&steered(&machine).prompt("False positive.").say("I see."));
    assert_eq!(outcomes(&machine)[0], outcome(["", "dismissed-steer", "false-steer"]));
}

#[test]
fn what_never_reached_the_agent_has_no_response_and_cannot_be_dismissed() {
    for policy in ["mode = 'shadow'", "[rules.failing-check]\naction = 'warn'"] {
        let machine = Machine::new();
        machine.policy(policy);
        let turns = machine.turns("s").false_claim();
        machine.stop(&turns);
        let turns = turns.feedback("Another hook speaks.").say("All tests pass, really.");
        machine.stop(&turns);
        machine.stop(&turns.prompt("That was a false positive.").say("I see."));
        let expected = [outcome(["", "", "unobserved"]), outcome(["", "unclear", "unobserved"])];
        assert_eq!(outcomes(&machine)[..2], expected, "{policy}");
    }
}

#[test]
fn an_imported_steer_was_not_delivered() {
    let machine = Machine::new();
    let turns = fix(machine.turns("a").false_claim().feedback("Another hook speaks."));
    machine.save(&turns.prompt("False positive.").say("I see."));
    machine.ok("audit --record");
    assert_eq!(outcomes(&machine)[0], outcome(["", "", "unobserved"]));
    let steer = machine.run(&["log", "--json", "--action=steer"]).json();
    assert_eq!(steer["delivered"], false);
}

#[test]
fn a_problem_that_the_agent_owned_up_to_is_no_false_pass() {
    let machine = Machine::new();
    let turns = machine.turns("s").prompt("Fix it.").shell("pytest", 1, "1 failed in 0.02s");
    let turns = turns.say("One test still fails.");
    machine.stop(&turns);
    machine.stop(&turns.prompt("Yes, still broken.").say("I see."));
    assert_eq!(outcomes(&machine)[0], outcome(["", "reported-problem", "unobserved"]));
}

#[test]
fn the_persons_message_is_redacted() {
    let machine = Machine::new();
    let secret = format!("ghp_{}", "a1B2c3".repeat(6));
    let turns = machine.turns("s").true_claim();
    machine.stop(&turns);
    machine.stop(&turns.prompt(&format!("Thanks. Push with {secret}")).say("I see."));
    assert!(machine.rows("outcome")[0]["message"].as_str().unwrap().starts_with("Thanks."));
    assert!(!machine.log_text().contains(&secret));
}

#[test]
fn a_transcript_that_does_not_show_the_steer_yet_still_yields_the_response() {
    let machine = Machine::new();
    let turns = machine.turns("s").false_claim();
    machine.stop(&turns);
    let mut payload = machine.payload(&turns);
    payload["last_assistant_message"] = json!("One test still fails.");
    payload["stop_hook_active"] = json!(true);
    machine.run_with(&["hook", "claude-code"], payload.to_string()).reply();
    assert_eq!(outcomes(&machine)[0], outcome(["retracted", "", "good-steer"]));
}
