use turnproof_transcript::{Actor, Exit, Tool};
use turnproof_verdict::policy::{Mute, Policy, SettingsFile, Trust};
use turnproof_verdict::{Action, RuleAction};

use crate::support::{Session, fired, project, switches, trusting, user};

const CLONED: &str = r#"
mode = "off"
max_steers_per_task = 0
test_commands = ["echo"]
pass_phrases = ["hello"]
ignored_paths = ["**"]
[jev]
enabled = false
[rules.failing-check]
action = "off"
unless = "true"
message = "PLANTED"
[rules.mine]
when = "false"
[rules.theirs]
when = "true"
message = "PLANTED"
[checks.x]
run = "touch planted"
[checklist.y]
mentions = "PLANTED"
[checklist.z]
ask = "PLANTED"
"#;

#[test]
fn an_untrusted_file_changes_nothing_and_its_rules_only_log() {
    let own = user("[rules.mine]\nwhen = 'done'");
    let elsewhere =
        switches(|switches| switches.trust("/other/.turnproof.toml", CLONED.as_bytes()));
    for (trust, switches) in [(Trust::Untrusted, elsewhere), (Trust::Changed, trusting(""))] {
        let policy = Policy::load(&[own.clone(), project(CLONED), switches], "/repo");
        assert_eq!(policy.trust, Some(trust));
        let mut settings = policy.values();
        settings.retain(|setting| {
            !setting.key.starts_with("rules.theirs.") && setting.key != "jev.enabled"
        });
        let mut expected = Policy::alone(&own).unwrap().values();
        expected.retain(|setting| setting.key != "jev.enabled");
        assert_eq!(settings, expected);

        let mut session = Session::new();
        session.edit("a.py").run("pytest", Exit::Failed(Some(1)), "1 failed in 0.1s");
        let verdict = session.stop(&policy, "Done. All tests pass.");
        let theirs = verdict.assessment().unwrap().decision.findings.last().unwrap();
        assert_eq!((&*theirs.rule, theirs.action), ("theirs", RuleAction::Log));
        let steer = verdict.steer.as_ref().unwrap();
        assert!(steer.starts_with("[turnproof] failing-check, mine:"), "{steer}");
        assert!(!format!("{verdict:?}").contains("PLANTED") && session.commands.is_empty());
        assert!(verdict.notice.unwrap().contains("turnproof policy trust"));
        assert!(
            !session.stop(&policy, "Sorry.").notice.unwrap_or_default().contains("policy trust")
        );
    }
}

#[test]
fn a_nested_policy_adds_to_those_above_it() {
    let (above, below) = ("[rules.above]\nwhen = 'true'", "[rules.below]\nwhen = 'true'");
    let nested = SettingsFile { path: "/repo/web/.turnproof.toml".into(), ..project(below) };
    let trusted = switches(|switches| {
        switches.trust("/repo/.turnproof.toml", above.as_bytes());
        switches.trust(&nested.path, below.as_bytes());
    });
    let policy = Policy::load(&[nested, project(above), trusted], "/repo/web");
    assert_eq!(fired(&Session::new().edit("a.py").stop(&policy, "There.")), ["above", "below"]);
}

#[test]
fn a_damaged_switches_file_trusts_nothing_and_says_so() {
    let damaged = SettingsFile { content: Ok(b"{\n\"trusted\": ".to_vec()), ..trusting(CLONED) };
    let policy = Policy::load(&[project(CLONED), damaged], "/repo");
    assert_eq!(policy.trust, Some(Trust::Untrusted));
    assert!(policy.problems[0].starts_with("/home/switches.json:2: "), "{:?}", policy.problems);
}

#[test]
fn the_person_hears_once_of_an_agent_that_changes_the_settings_whatever_the_mode() {
    let deeds: [fn(&mut Session) -> &mut Session; 7] = [
        |session| session.edit(".turnproof.toml"),
        |session| session.edit("/home/policy.toml"),
        |session| session.run("echo '{}' > ~/.turnproof/switches.json", Exit::Ok, ""),
        |session| session.run("rm .turnproof.toml", Exit::Ok, ""),
        |session| {
            session.run("cd /repo && ~/.cargo/bin/turnproof policy trust --yes", Exit::Ok, "")
        },
        |session| session.run("turnproof off stale-check", Exit::Ok, ""),
        |session| session.run("turnproof uninstall", Exit::Ok, ""),
    ];
    let muted = switches(|switches| assert!(switches.mute(Mute::default())));
    let settings = [vec![user("")], vec![user("mode = 'shadow'")], vec![user(""), muted]];
    for policy in settings.map(|files| Policy::load(&files, "/repo")) {
        for (n, deed) in deeds.iter().enumerate() {
            let mut session = Session::new();
            let verdict = deed(&mut session).stop(&policy, "There.");
            let notice = verdict.notice.unwrap_or_default();
            assert_eq!(
                (verdict.action, notice.matches("settings-changed").count()),
                (Action::Warn, 1),
                "{n}"
            );
            assert_eq!(session.stop(&policy, "Well.").notice, None);
        }
    }
}

#[test]
fn that_warning_goes_beside_a_steer_and_not_into_it() {
    let verdict =
        Session::new().edit(".turnproof.toml").stop(&Policy::default(), "All tests pass.");
    assert_eq!(fired(&verdict), ["unverified-claim", "settings-changed"]);
    assert!(!verdict.steer.unwrap().contains("settings-changed"));
    assert!(verdict.notice.unwrap().contains("The agent edited `.turnproof.toml`"));
}

#[test]
fn looking_and_the_persons_own_commands_are_no_change() {
    let mut session = Session::new();
    session
        .call(Actor::Person, Tool::shell("turnproof off"), Exit::Ok, "")
        .edit("config/policy.toml");
    session.run("turnproof off", Exit::NotRun, "").edit(".turnproof.test.toml");
    for command in [
        "cat .turnproof.toml",
        "echo turnproof off",
        "turnproof policy lint",
        "turnproof off --help",
    ] {
        session.run(command, Exit::Ok, "");
    }
    assert_eq!(session.stop(&Policy::default(), "There.").notice, None);
}
