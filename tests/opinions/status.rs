use turnproof_log::SettledBy;
use turnproof_verdict::Status::{Complete, Incomplete, Stuck, Unknown};

use super::*;

fn with_status(table: &str, jev: Jev, replies: &[Answer]) -> Play {
    Play::new(&format!("{LLM}\n[status]\n{table}"), jev, replies)
}

fn settled(played: &Played) -> (turnproof_verdict::Status, Option<SettledBy>, usize) {
    (played.status().status, played.status().settled_by, played.to_judges.len())
}

#[test]
fn by_default_jev_gets_seven_questions_and_no_judge_is_asked() {
    for text in ["", LLM, "[status]\nenabled = false"] {
        let played = Play::new(text, Jev::Answers(0.1), &[]).run();
        assert_eq!(played.to_jev[0]["questions"].as_object().unwrap().len(), 7);
        assert!(matches!(played.rows[..], [Row { body: Body::Answers(_), .. }]));
        assert_eq!(Play::new(text, Jev::NoKey, &[]).run().verdict.follow_up, None);
    }
    assert_eq!(Play::new("[status]", Jev::NoKey, &[]).run().verdict.follow_up, None);
}

#[test]
fn the_status_adds_two_questions_to_the_same_request() {
    let played = with_status("", Jev::Answers(0.9), &[]).run();
    let [request] = &played.to_jev[..] else { panic!("{:?}", played.to_jev) };
    let questions = &request["questions"];
    assert_eq!(questions.as_object().unwrap().len(), 9);
    assert_eq!(questions["close_to_done"]["type"], "noul");
    let options: Vec<_> = questions["status"]["criteria"].as_object().unwrap().keys().collect();
    assert_eq!(options, ["incomplete", "waiting", "stuck", "complete"]);
    assert_eq!(played.status().jev.as_ref().unwrap().close_to_done, Some(0.9));
}

#[test]
fn the_probability_of_complete_takes_the_shortcut_from_the_threshold_up() {
    let shortcut = (Complete, Some(SettledBy::Shortcut), 0);
    let judged = (Stuck, Some(SettledBy::Judge), 1);
    for (table, complete, expected) in [
        ("", 0.8, shortcut),
        ("", 0.79, judged),
        ("", 0.01, judged),
        ("threshold = 0.95", 0.9, judged),
        ("threshold = 0.6", 0.6, shortcut),
    ] {
        let played = with_status(table, Jev::Answers(complete), &[says("stuck")]).run();
        assert_eq!(settled(&played), expected, "{table} {complete}");
    }
}

#[test]
fn the_judge_takes_over_when_jev_fails_or_has_no_key() {
    let failures = [http(401, "{}"), http(200, "{}"), Answer::Http(Err(Unreachable::TimedOut))];
    for jev in failures.map(Jev::Fails).into_iter().chain([Jev::NoKey]) {
        let asked = !matches!(jev, Jev::NoKey);
        let played = with_status("", jev, &[says("incomplete")]).run();
        assert_eq!(settled(&played), (Incomplete, Some(SettledBy::Judge), 1));
        let status = played.status();
        assert_eq!(status.judge.as_ref().unwrap().reason, "The tax is missing.");
        assert_eq!(status.jev.as_ref().map(|jev| jev.error.is_some()), asked.then_some(true));
        assert_eq!(status.spent().0, played.elapsed);
    }
}

#[test]
fn without_a_judge_jevs_choice_stands_and_with_a_broken_one_nothing_does() {
    let alone = Play::new("[status]", Jev::Answers(0.2), &[]).run();
    assert_eq!(settled(&alone), (Incomplete, Some(SettledBy::Jev), 0));
    let broken = with_status("", Jev::Answers(0.7), &[says("finished")]).run();
    assert_eq!(settled(&broken), (Unknown, None, 1));
    assert_eq!(broken.errors()[0].error, "bad-verdict");
}

#[test]
fn in_shadow_both_are_asked_and_the_combination_pays_only_for_what_it_needs() {
    let mode = format!("mode = 'shadow'\n{LLM}\n[status]\naction = 'warn'");
    let (jev, replies) = (|| Jev::Answers(0.9), [says("incomplete")]);
    for play in [Play::new(&mode, jev(), &replies), with_status("shadow = true", jev(), &replies)] {
        let played = play.run();
        assert_eq!(settled(&played), (Complete, Some(SettledBy::Shortcut), 1));
        assert_eq!(played.status().judge.as_ref().unwrap().status, Incomplete);
        assert_eq!(played.status().spent(), (JEV_MS, Some(0.001)));
    }
    let played = Play::new(&mode, Jev::Answers(0.1), &replies).run();
    assert_eq!(played.status().spent(), (JEV_MS + JUDGE_MS, Some(0.004)));
    assert_eq!(played.mail, [""; 0]);
}

#[test]
fn a_turn_without_tools_has_a_status_too() {
    let mut play = with_status("action = 'warn'", Jev::Answers(0.1), &[says("incomplete")]);
    play.turn.calls.clear();
    let played = play.run();
    assert_eq!((played.to_jev.len(), played.status().status), (1, Incomplete));
    assert!(played.mail[0].contains("a model's opinion") && played.mail[0].contains("tax"));
}

#[test]
fn a_failed_code_check_is_never_complete() {
    let table = "[checks.lint]\nrun = 'lint'";
    for (complete, judged) in [(0.99, 0), (0.6, 1)] {
        let play = with_status(table, Jev::Answers(complete), &[says("complete")]);
        let played = Play { check: 1, ..play }.run();
        assert_eq!(settled(&played), (Incomplete, Some(SettledBy::Check), judged));
        assert_eq!(played.status().failed_checks, ["checks.lint"]);
    }
}
