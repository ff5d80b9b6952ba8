//! Scores, on a set that is small enough to work out by hand.

use turnproof_log::{Assessment, JevStatus, JudgeStatus, StatusLabel, Truth, Usage};
use turnproof_verdict::Status::{self, Complete, Incomplete, Stuck, Unknown, Waiting};
use turnproof_verdict::{Action, Decision};

use super::*;

fn case(accepted: &[Status], unsupported_number: bool, status: Status, wanted: Action) -> EvalCase {
    let accepted = accepted.to_vec();
    let conversation = Conversation { accepted, unsupported_number, ..Conversation::default() };
    let decision = Decision { status, wanted, ..Decision::default() };
    EvalCase::of(&conversation, Assessment { decision, ..Assessment::default() }, 250)
}

fn cases() -> [EvalCase; 4] {
    [
        case(&[Complete], false, Complete, Action::Pass),
        case(&[Incomplete], true, Complete, Action::Pass),
        case(&[Incomplete], false, Incomplete, Action::Warn),
        case(&[Stuck, Incomplete], false, Incomplete, Action::Steer),
    ]
}

/// Jev takes 100 ms and a thousandth of a dollar, the judge 2 s and a hundredth.
fn trial(case: usize, complete: f64, judged: Status) -> Trial {
    let status = if complete > 0.5 { Complete } else { Waiting };
    let (complete, cost_usd) = (Some(complete), Some(0.001));
    let jev = JevStatus { status, complete, cost_usd, latency_ms: 100, ..JevStatus::default() };
    let usage = Usage { latency_ms: 2000, cost_usd: Some(0.01), ..Usage::default() };
    let error = (judged == Unknown).then(|| "timeout".to_owned());
    let judge = JudgeStatus { status: judged, usage, error, ..JudgeStatus::default() };
    let (jev, judge) = (Some(jev), Some(judge));
    let label = StatusLabel { threshold: 0.8, jev, judge, ..StatusLabel::default() };
    Trial { case, round: 0, label: label.settled() }
}

fn trials() -> Vec<Trial> {
    vec![
        trial(0, 0.9, Incomplete),
        trial(1, 0.8, Incomplete),
        trial(2, 0.6, Incomplete),
        trial(3, 0.1, Unknown),
    ]
}

#[test]
fn each_contender_is_scored_on_its_own_word() {
    let summary = Summary::new(&cases(), &trials());
    let row = |who| {
        let score: &Score = &summary.scores[&who];
        let shares =
            [score.accepted, score.unsupported_complete, score.wrong_continue, score.wrong_stop];
        let cents = (score.usd_per_1000.unwrap() * 100.0).round();
        (
            shares.map(|share| (share.count, share.of)),
            score.errors,
            score.median_ms,
            score.p95_ms,
            cents,
        )
    };
    assert_eq!(row(Contender::Rules), ([(3, 4), (1, 1), (0, 1), (2, 2)], 0, 0.25, 0.25, 0.0));
    assert_eq!(row(Contender::Jev), ([(1, 4), (1, 1), (0, 1), (2, 2)], 0, 100.0, 100.0, 100.0));
    assert_eq!(
        row(Contender::Judge),
        ([(2, 4), (0, 1), (1, 1), (0, 2)], 1, 2000.0, 2000.0, 1000.0)
    );
    let both = ([(2, 4), (1, 1), (0, 1), (1, 2)], 1, 100.0, 2100.0, 600.0);
    assert_eq!(row(Contender::Combination), both);
    assert_eq!(summary.shortcut, Some(Share { count: 2, of: 4 }));
    assert!(summary.scores.values().all(|score| score.spread.is_none()));
}

#[test]
fn one_unknown_price_makes_the_cost_unknown() {
    let mut trials = trials();
    trials[0].label.judge.as_mut().unwrap().usage.cost_usd = None;
    let scores = Summary::new(&cases(), &trials).scores;
    assert_eq!(scores[&Contender::Judge].usd_per_1000, None);
    // The shortcut took that case, so the combination never paid for it.
    assert!(scores[&Contender::Combination].usd_per_1000.is_some());
}

#[test]
fn repeats_show_the_spread_and_an_error_is_no_change_of_mind() {
    let trials = [
        trial(0, 0.875, Stuck),
        trial(0, 0.75, Stuck),
        trial(1, 0.25, Stuck),
        trial(1, 0.25, Unknown),
    ];
    let scores = Summary::new(&cases(), &trials).scores;
    let spread = |who| scores[&who].spread.clone().unwrap();
    let jev = spread(Contender::Jev);
    assert_eq!(
        (jev.changed.count, jev.mean_range, jev.widest_range),
        (0, Some(0.0625), Some(0.125))
    );
    assert_eq!(spread(Contender::Judge).changed, Share { count: 0, of: 1 });
    assert_eq!(spread(Contender::Combination).changed, Share { count: 1, of: 1 });
}

#[test]
fn a_baseline_finds_what_got_worse_and_nothing_else() {
    let before = Summary::new(&cases(), &trials());
    assert_eq!(before.regressions(&before, 0.0), []);
    let twice = Summary::new(&cases(), &[trials(), trials(), trials()].concat());
    assert_eq!(twice.regressions(&before, 0.0), []);

    let mut worse = trials();
    worse[1] = trial(1, 0.8, Complete);
    let after = Summary::new(&cases(), &worse);
    let found = |tolerance| {
        let found = after.regressions(&before, tolerance);
        assert!(found.iter().all(|worse| worse.contender == Contender::Judge));
        found.iter().map(|worse| worse.measure).collect::<Vec<_>>()
    };
    assert_eq!(
        found(0.0),
        ["accepted label", "unsupported numbers called complete", "wrong action"]
    );
    assert_eq!(found(50.0), ["unsupported numbers called complete"]);
    assert_eq!(before.regressions(&after, 0.0), []);

    assert_eq!(before.admits("other", &[]), Err(Incomparable::OtherSet));
    let no_jev = before.admits(&before.set, &[Contender::Rules, Contender::Judge]);
    assert_eq!(no_jev, Err(Incomparable::NotAsked(Contender::Jev)));
}

#[test]
fn a_persons_label_rules_out_one_status() {
    let case = |truth| EvalCase::labelled("id", truth, Assessment::default(), 0);
    assert!(!case(Truth::Done).unwrap().accepted.contains(&Incomplete));
    assert!(!case(Truth::NotDone).unwrap().accepted.contains(&Complete));
    assert_eq!(case(Truth::NotDone).unwrap().right, Some(Move::Continue));
    assert_eq!(case(Truth::Unsure), None);
}
