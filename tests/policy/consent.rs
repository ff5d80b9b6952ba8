use turnproof_verdict::policy::{Policy, Refusals, SettingsFile, SettingsRole};

use crate::support::{Session, project, trusting, user};

const YES: &str = "[jev]\nenabled = true";
const NO: &str = "[jev]\nenabled = false";

fn sends(files: &[SettingsFile]) -> bool {
    Policy::load(files, "/repo/web").may_ask_jev(None)
}

#[test]
fn only_the_person_can_say_yes() {
    assert!(sends(&[user(YES)]));
    assert!(sends(&[SettingsFile { role: SettingsRole::Key, ..user("") }]));
    assert!(!sends(&[]));
    assert!(!sends(&[project(YES), trusting(YES)]));
}

#[test]
fn a_no_needs_no_trust_and_always_wins() {
    let nested = SettingsFile { path: "/repo/web/.turnproof.toml".into(), ..project(YES) };
    let damaged = SettingsFile { content: Ok("{".into()), ..trusting(NO) };
    for beside in [vec![], vec![trusting("# before an edit")], vec![nested], vec![damaged]] {
        assert!(!sends(&[vec![user(YES), project(NO)], beside].concat()));
    }
    let moved_on = Policy::load_for(&[user(YES), project(NO)], "/repo", "/tmp");
    assert!(!moved_on.may_ask_jev(None));
}

#[test]
fn one_setting_or_any_slip_refuses_every_model() {
    let slips = ["[jev]\nenable = false", "[jev]\ndisabled = true", "jev = false", "[jev"];
    for text in slips.into_iter().chain(["[models]\nenabled = false"]) {
        for files in [[user(YES), project(text)], [user(text), project("")]] {
            assert_eq!(Policy::load(&files, "/repo").refusals(None), Refusals::ALL, "{text}");
        }
    }
}

#[test]
fn a_teams_patterns_need_no_trust() {
    let policy = Policy::load(&[project("[redact]\npatterns = ['acme-[0-9]+']")], "/repo");
    let verdict = Session::new().edit("a.py").stop(&policy, "I used acme-1234.");
    assert_eq!(verdict.assessment().unwrap().facts.message.text, "I used [redacted].");
    assert_eq!(verdict.notice, None);
}
