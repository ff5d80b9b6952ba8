//! The six conditions that models weigh.

use serde_json::{Map, Value, json};
use turnproof_base::host::{Need, Response};
use turnproof_log::report::WatchReport;
use turnproof_log::{Body, ConditionAnswer, FailureSource, Line, Location, Log, Referral, Row};
use turnproof_opinions::FollowUp;
use turnproof_opinions::jev::JevSettings;
use turnproof_verdict::Action;
use turnproof_verdict::policy::Symptom;

use super::*;

const WARN: &str = "watch.drift.action = 'warn'";
const JUDGE: &str = "[watch]\n[llm]\nbase_url = 'http://judge.test/v1'\nmodel = 'small'";

fn connected(policy: &str) -> Loop {
    let mut agent = Loop::new(policy);
    agent.stop.jev = Some(JevSettings::default());
    agent
}

/// What a follow-up sent, logged and mailed.
#[derive(Default)]
struct Trip {
    requests: Vec<Value>,
    bodies: Vec<Body>,
    mail: Vec<String>,
}

impl Trip {
    /// Carries out `work` as another process would. `serve` gives a status and a body.
    fn run(work: &FollowUp, mut serve: impl FnMut(&Value) -> (u16, Value)) -> Self {
        let mut work = serde_json::from_value::<FollowUp>(json!(work)).unwrap().start();
        let (mut trip, mut answer) = (Self::default(), None);
        loop {
            let step = work.advance(0, answer);
            trip.bodies.extend(step.rows.into_iter().map(|row| row.body));
            trip.mail.extend(step.mail);
            answer = Some(match step.need {
                None => return trip,
                Some(Need::Http(request)) => {
                    let request = serde_json::from_str(&request.body).unwrap();
                    let (status, body) = serve(&request);
                    trip.requests.push(request);
                    let (headers, body) = (Vec::new(), body.to_string());
                    Answer::Http(Ok(Response { status, headers, body }))
                }
                Some(_) => Answer::Waited,
            });
        }
    }

    fn drift(&self) -> &ConditionAnswer {
        let Body::Step(answers) = &self.bodies[0] else { panic!("{:?}", self.bodies) };
        answers.answers.iter().find(|answer| answer.condition == Symptom::Drift).unwrap()
    }
}

fn jev(request: &Value, drift: f64, others: f64) -> (u16, Value) {
    let answer = |name: &String| {
        let yes = if name == "drift" { drift } else { others };
        (name.clone(), json!({"type": "noul", "noul": yes}))
    };
    let answers: Map<_, _> = request["questions"].as_object().unwrap().keys().map(answer).collect();
    (200, json!({"model": "jev-1.14.0", "answers": answers}))
}

impl Loop {
    fn look(&mut self) -> Verdict {
        self.run("ls", Exit::Ok, "cart.py").hook()
    }

    /// A step that Jev answers about in time for the next. Returns that step's own verdict.
    fn step(&mut self, drift: f64) -> Verdict {
        let verdict = self.look();
        let trip = Trip::run(verdict.follow_up.as_ref().unwrap(), |asked| jev(asked, drift, 0.1));
        self.stop.mail.extend(trip.mail);
        verdict
    }
}

#[test]
fn a_step_is_one_request_with_six_questions_about_fields_that_it_has() {
    let mut agent = connected("[watch]");
    agent.stop.secrets = vec!["hunter2-hunter2".into()];
    let verdict =
        agent.call("Edit", edit("assert x", "pass # hunter2-hunter2"), Exit::Ok, "").hook();
    let trip = Trip::run(&verdict.follow_up.unwrap(), |asked| jev(asked, 0.1, 0.1));
    let [request] = &trip.requests[..] else { panic!("{:?}", trip.requests) };
    assert_eq!(request["questions"].as_object().unwrap().len(), 6);
    assert_eq!(request["state"]["recent_calls"][0]["changes"][0]["old"], "assert x");
    assert!(!request.to_string().contains("hunter2"));
    for (condition, question) in request["questions"].as_object().unwrap() {
        let mut fields = question["instructions"].as_str().unwrap().split('`').skip(1).step_by(2);
        assert!(fields.all(|field| request["state"].get(field).is_some()), "{condition:?}");
    }
    assert!(agent.also("Bash", Tool::shell("ls"), Exit::Ok, "").hook().is_idle());
}

#[test]
fn a_huge_turn_fits_jevs_budget() {
    let long = "测试\"🦀".repeat(999);
    let mut agent = Loop::asked("[watch]", &long);
    for _ in 0..40 {
        agent.run(&long, FAILED, &long).also("Edit", edit(&long, &long), FAILED, &long);
    }
    let view = crate::watch::view::view(&agent.record, &agent.stop.redactor());
    assert!(turnproof_opinions::fits(&view));
}

#[test]
fn calls_keep_to_their_budget_and_to_every_refusal() {
    let calls = |agent: &mut Loop| (0..5).filter(|_| agent.look().follow_up.is_some()).count();
    let mut agent = connected("watch.max_jev_calls = 2");
    assert_eq!(calls(&mut agent), 2);
    assert_eq!(calls(agent.prompt("More.")), 2);
    assert_eq!(calls(&mut Loop::new("[watch]")), 0);
    assert_eq!(calls(&mut connected("[watch]\n[jev]\nenabled = false")), 0);
    let all_off =
        Symptom::ALL.map(|symptom| format!("{}.action = 'off'", symptom.rule())).join("\n");
    assert_eq!(calls(&mut connected(&all_off)), 0);
}

#[test]
fn a_condition_holds_on_two_of_three_steps_and_is_told_once() {
    let told_at = |answers: &[f64]| -> Vec<usize> {
        let mut agent = connected(WARN);
        let verdicts = answers.iter().chain(&[0.0]).map(|&drift| agent.step(drift));
        verdicts.enumerate().filter_map(|(n, verdict)| verdict.notice.map(|_| n + 1)).collect()
    };
    assert_eq!(told_at(&[0.9, 0.9, 0.9, 0.9]), [3]);
    assert_eq!(told_at(&[0.7, 0.1, 0.7]), [4]);
    assert_eq!(told_at(&[0.9, 0.1, 0.1, 0.9]), [0; 0]);
    assert_eq!(told_at(&[0.69, 0.69, 0.69]), [0; 0]);
}

#[test]
fn late_answers_are_heard_in_any_order_and_at_a_stop() {
    let mut agent = connected(WARN);
    let works = [(); 2].map(|()| agent.look().follow_up.unwrap());
    let trips = works.iter().rev().map(|work| Trip::run(work, |asked| jev(asked, 0.9, 0.1)));
    agent.stop.mail = trips.flat_map(|trip| trip.mail).collect();
    let verdict = agent.end_with("Here is what I found.");
    assert_eq!(
        verdict.notice.unwrap(),
        "[turnproof] watch.drift: In a model's opinion of steps 1 and 2, the agent has strayed \
         from the request."
    );

    let verdict = agent.prompt("Next.").look();
    assert!(verdict.notice.is_none() && matches!(verdict.rows[0].body, Body::Watch(_)));
}

#[test]
fn by_default_and_in_shadow_it_is_only_logged() {
    for policy in ["[watch]".to_owned(), format!("mode = 'shadow'\n{WARN}")] {
        let mut agent = connected(&policy);
        let [.., verdict] = [0.9; 3].map(|drift| agent.step(drift));
        assert_eq!((verdict.action, verdict.notice, verdict.rows.len()), (Action::Pass, None, 1));
    }
}

#[test]
fn costs_set_the_threshold() {
    let mut agent = connected("[watch.drift]\nfalse_alarm_cost = 1\nmiss_cost = 3");
    let trip = Trip::run(&agent.look().follow_up.unwrap(), |asked| jev(asked, 0.3, 0.3));
    assert_eq!((trip.drift().threshold, trip.drift().is_true), (0.25, true));
    assert!(trip.mail[0].ends_with(r#""conditions":["drift"]}"#), "{:?}", trip.mail);
}

#[test]
fn an_unsure_answer_goes_to_the_judge_or_else_to_review() {
    let (judge, review) = (Some(Referral::Judge), Some(Referral::Review));
    for (policy, drift, said, requests, referred, is_true) in [
        (JUDGE, 0.39, "yes", 1, None, false),
        (JUDGE, 0.4, "yes", 2, judge, true),
        (JUDGE, 0.6, "no", 2, judge, false),
        (JUDGE, 0.61, "yes", 1, None, false),
        (JUDGE, 0.5, "unknown", 2, review, false),
        (JUDGE, 0.5, "nonsense", 2, review, false),
        ("[watch]", 0.5, "yes", 1, review, false),
    ] {
        let work = connected(policy).look().follow_up.unwrap();
        let trip = Trip::run(&work, |request| {
            if request["messages"].is_null() {
                return jev(request, drift, 0.1);
            }
            let answer = json!({"quotes": ["Bash: ls"], "reason": "It shows.", "answer": said});
            let content = json!({"answers": {"drift": answer}}).to_string();
            (200, json!({"choices": [{"message": {"content": content}}]}))
        });
        let found = (trip.requests.len(), trip.drift().referred, trip.drift().is_true);
        assert_eq!(found, (requests, referred, is_true), "{drift} {said}");
        let failed = |body: &Body| matches!(body, Body::Error(error) if error.source == FailureSource::Judge);
        assert_eq!(trip.bodies.iter().any(failed), said == "nonsense");
    }
}

#[test]
fn a_failure_is_retried_then_logged_and_counts_for_nothing() {
    for (status, requests) in [(503, 3), (401, 1), (200, 1)] {
        let work = connected(WARN).look().follow_up.unwrap();
        let trip = Trip::run(&work, |_| (status, json!({})));
        assert_eq!((trip.requests.len(), trip.mail.len()), (requests, 0));
        assert!(
            matches!(&trip.bodies[..], [Body::Error(error)] if error.source == FailureSource::Jev)
        );
    }
}

#[test]
fn no_answer_sends_a_note_or_holds_one_back() {
    let all_warn =
        Symptom::ALL.map(|symptom| format!("{}.action = 'warn'", symptom.rule())).join("\n");
    for yes in [0.0, 0.5, 1.0] {
        let mut agent = connected(&all_warn);
        let mut notes = Vec::new();
        for step in 1..=8 {
            let verdict = if step <= 5 { agent.look() } else { agent.fail(1).hook() };
            let trip = Trip::run(&verdict.follow_up.unwrap(), |asked| jev(asked, yes, yes));
            agent.stop.mail = trip.mail;
            notes.extend(verdict.steer.map(|note| (step, note.contains("watch.repeat:"))));
        }
        assert_eq!(notes, [(8, true)], "{yes}");
    }
}

#[test]
fn an_unsure_step_is_joined_to_its_tasks_stop_in_either_order() {
    let mut agent = connected("[watch]");
    let verdict = agent.fail(3).hook();
    let step =
        Trip::run(&verdict.follow_up.unwrap(), |asked| jev(asked, 0.5, 0.1)).bodies.remove(0);
    agent.stop.seed = "stop".into();
    let stop = agent.end_with("It still fails.");
    let mut lines =
        [&verdict.rows[0], &Row::new("step", 0, 0, step, &Default::default()), &stop.rows[0]]
            .map(Row::line);
    for _ in 0..2 {
        let mut log = Log::default();
        lines.iter().for_each(|line| log.add(Line::read(line.as_bytes()), Location::default()));
        let [stop] = log.stops().collect::<Vec<_>>()[..] else { panic!("not one stop") };
        assert!(stop.later.unsure_step && stop.later.rows.len() == 2);
        let report = WatchReport::new(&Vec::from_iter(log.watched.values())).unwrap();
        assert_eq!((report.notes, report.asked.steps, report.asked.for_review), (1, 1, 1));
        lines.reverse();
    }
}
