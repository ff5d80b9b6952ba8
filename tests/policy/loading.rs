use proptest::prelude::*;
use serde_json::json;
use turnproof_core::case;
use turnproof_verdict::policy::{self, Mode, Mute, Policy};

use crate::support::{Session, project, switches, trusting, user};

const FULL: &str = r#"mode = "shadow"
max_steers_per_task = 2
test_commands = ["./bin/ci"]
pass_phrases = ["全绿"]
ignored_paths = ["generated/"]
[jev]
enabled = false
[rules.stale-check]
action = "warn"
[rules.mine]
when = '''
  edits.exists(e, e.path.glob("db/**"))
  && done
'''
[checks.tests]
run = "make test"
[checklist.notes]
file = "NOTES.md"
"#;

#[test]
fn each_mistake_has_its_line_and_its_fix() {
    let mistakes = [
        ("\nmdoe = 'off'", ":2: unknown key `mdoe`. Did you mean `mode`?"),
        ("mode = 'shadwo'", ":1: unknown value `shadwo`. Did you mean `shadow`?"),
        ("max_steers_per_task = 4", ":1: `max_steers_per_task` is from 0 to 3"),
        ("[rule.x]", "Did you mean `rules`?"),
        ("[rules.stale-check]\nacton = 'warn'", ":2: unknown key `acton`. Did you mean `action`?"),
        (
            "\n[rules.stale_chek]\naction = 'warn'",
            ":2: unknown rule `stale_chek`. Did you mean `stale-check`?",
        ),
        (
            "[rules.mine]\naction = 'warn'",
            ":1: `mine` is not an existing rule, so it needs a `when`",
        ),
        ("[rules.stale-check]\nwhen = 'done'", ":2: `stale-check` is built in"),
        (
            "[rules.stale-check]\nmode = 'off'",
            ":2: `mode` belongs in the policy, above its first [table]",
        ),
        (
            "[rules.x]\nwhen = '''\ndone &&\nedits.exists(e, e.pth == '')\n'''",
            ":4: unknown field `pth`. Did you mean `path`?",
        ),
        ("[rules.'a b']\nwhen = 'done'", ":1: a name is letters"),
        (
            "[rules.x]\nwhen = 'jev.ready_to_finish < 0.5'\naction = 'steer'",
            ":3: this rule reads a model's answer",
        ),
        (
            "[rules.x]\nwhen = 'done'\nunless = 'jev.ready_to_finish > 0.5'\naction = 'steer'",
            "cannot steer",
        ),
        ("[rules.jev-blocked]\naction = 'steer'", ":2: this rule reads a model's answer"),
        (
            "[rules.stale-check]\nunless = 'jev.ready_to_finish > 0.5'",
            ":2: a model's answer cannot",
        ),
        (
            "[checks.t]\nrun = 'x'\nunless = 'jev.ready_to_finish > 0.5'",
            ":3: a model's answer cannot",
        ),
        ("[checklist.t]\nholds = 'jev.ready_to_finish > 0.5'", ":2: a model's answer cannot"),
        ("[checklist.t]\nask = 'Is it good?'\naction = 'steer'", ":3: an item with `ask`"),
        ("[checklist.t]\nfile = '../secret'", ":2: `file` is the path of one file inside"),
        ("[checklist.t]\nfile = 'a'\nmentions = 'b'", ":1: an item has exactly one of"),
        ("[checks.t]\npaths = ['src']", ":1: missing key `run`"),
        ("[checks.t]\nrun = 'x'\ntimeout = 5", "Did you mean `timeout_seconds`?"),
        (
            "[checks.t]\nrun = 'x'\ntimeout_seconds = 9000",
            ":3: `timeout_seconds` is from 1 to 7200",
        ),
        ("ignored_paths = [\n'a',\n'{b',\n]", ":3: bad path pattern"),
        ("pass_phrases = [' ']", ":1: this text cannot be empty"),
        ("[jev]\nbase_url = 'https://example.com'", ":2: unknown key `base_url`"),
        ("mode = “off”", "straight quotes"),
        ("```toml\nmode = 'off'\n```", "Markdown fence"),
        ("max_steers_per_task = '2'", "expected a whole number, without quotes"),
        ("test_commands = 'make ci'", "expected a list in [brackets]"),
        ("[rules.x]\nwhen = 'done'\nmessage = ''", ":3: this text cannot be empty"),
    ];
    for (text, expected) in mistakes {
        let problem = Policy::alone(&user(text)).expect_err(text)[0].to_string();
        assert!(
            problem.starts_with("/home/policy.toml:") && problem.contains(expected),
            "{text}\n{problem}"
        );
    }
}

#[test]
fn a_file_means_the_same_however_it_was_saved() {
    let utf16 = |unit: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{FULL}").encode_utf16().flat_map(unit).collect()
    };
    let saved: [Vec<u8>; 4] = [
        format!("\u{feff}{FULL}").into(),
        FULL.replace('\n', "\r\n").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    let plain = Policy::alone(&user(FULL)).unwrap();
    for bytes in saved {
        let policy = Policy::alone(&user(bytes)).unwrap();
        assert_eq!((policy.values(), &policy.hash), (plain.values(), &plain.hash));
    }
    let pasted = Policy::alone(&user("test_commands = ['make\u{a0}ci']")).unwrap();
    assert_eq!(pasted.vocabulary.test_commands, ["make ci"]);
    let latin1 = Policy::alone(&user(b"\n# caf\xe9")).unwrap_err();
    assert_eq!((latin1[0].line, latin1[0].message.contains("UTF-8")), (Some(2), true));
}

#[test]
fn later_layers_override_values_and_extend_lists() {
    let team = "mode = 'steer'\ntest_commands = ['just ci']\n[jev]\nenabled = true\n\
                [rules.mine]\naction = 'log'\n[checks.tests]\nrun = 'just test'";
    let policy = Policy::load(&[trusting(team), project(team), user(FULL)], "/repo");
    let settings = policy.values();
    let set = |key: &str| -> Vec<String> {
        let of_key = settings.iter().filter(|setting| setting.key == key);
        let place =
            |origin: &policy::SettingOrigin| format!("{}:{}", origin.path, origin.line.unwrap());
        of_key
            .map(|text| {
                format!("{} {}", text.value, text.origin.as_ref().map_or("default".into(), place))
            })
            .collect()
    };
    assert_eq!(set("mode"), [r#""steer" /repo/.turnproof.toml:1"#]);
    assert_eq!(set("max_steers_per_task"), ["2 /home/policy.toml:2"]);
    assert_eq!(
        set("test_commands"),
        [r#""./bin/ci" /home/policy.toml:3"#, r#""just ci" /repo/.turnproof.toml:2"#]
    );
    assert_eq!(set("jev.enabled"), ["false /home/policy.toml:7"]);
    assert_eq!(set("rules.mine.action"), [r#""log" /repo/.turnproof.toml:6"#]);
    assert_eq!(set("checks.tests.run"), [r#""just test" /repo/.turnproof.toml:8"#]);
    assert_eq!(set("rules.failing-check.action"), [r#""steer" default"#]);
}

#[test]
fn a_broken_file_is_left_out_whole_and_the_person_is_told_once() {
    let broken = "mode = 'shadow'\n[rules.x]\nwhen = 'edit.size() > 0'";
    let policy = Policy::load(
        &[user("max_steers_per_task = 2"), project(broken), trusting(broken)],
        "/repo",
    );
    assert_eq!((policy.settings.mode, policy.settings.max_steers_per_task.0), (Mode::Shadow, 2));
    assert_eq!(policy.refusals(None), turnproof_verdict::policy::Refusals::ALL);
    let mut session = Session::new();
    let notice = session.stop(&policy, "Hello.").notice.unwrap();
    assert!(notice.contains("/repo/.turnproof.toml:3: unknown fact `edit`"), "{notice}");
    assert_eq!(session.stop(&policy, "Hello again.").notice, None);
}

#[test]
fn the_case_of_a_value_does_not_count() {
    assert_eq!(Policy::alone(&user("mode = 'Shadow'")).unwrap().settings.mode, Mode::Shadow);
}

#[test]
fn a_slip_never_starts_steering() {
    for (text, mode) in [
        ("mode = 'shadow'\nmax_steers = 2", Mode::Shadow),
        ("mode = shadow", Mode::Shadow),
        ("mdoe = 'off'", Mode::Off),
        ("mode = \"off\"\n[rules", Mode::Off),
    ] {
        assert_eq!(Policy::load(&[user(text)], "/repo").settings.mode, mode, "{text}");
    }
}

#[test]
fn a_mute_holds_at_and_below_its_project() {
    let mute = |rule: Option<&str>| {
        let mute = Mute { project: Some("/repo".into()), rule: rule.map(String::from) };
        [user(FULL), switches(|switches| assert!(switches.mute(mute)))]
    };
    let modes = ["/repo", "/repo/web", "/repository"]
        .map(|cwd| Policy::load(&mute(None), cwd).settings.mode);
    assert_eq!(modes, [Mode::Off, Mode::Off, Mode::Shadow]);
    for (rule, key) in [("mine", "rules.mine.action"), ("checks.tests", "checks.tests.action")] {
        let settings = Policy::load(&mute(Some(rule)), "/repo").values();
        let action = settings.into_iter().find(|setting| setting.key == key).unwrap();
        assert_eq!(
            (action.value, &*action.origin.unwrap().path),
            (json!("off"), "/home/switches.json")
        );
    }
}

#[test]
fn files_past_the_limits_are_refused_on_a_small_stack() {
    let refused = [
        format!("a = {}", "[".repeat(100_000)),
        format!("a = {}1{}", "{b = ".repeat(79), "}".repeat(79)),
        format!("[{}b]", "a.".repeat(100_000)),
        format!("# {}", "x".repeat(1 << 20)),
        format!("pass_phrases = [{}]", "'a',".repeat(201)),
        (0..101).map(|n| format!("[rules.r{n}]\nwhen = 'done'\n")).collect(),
    ];
    let load = move || refused.iter().all(|text| Policy::alone(&user(text)).is_err());
    assert!(std::thread::Builder::new().stack_size(768 << 10).spawn(load).unwrap().join().unwrap());
}

#[test]
fn the_published_schema_is_current() {
    assert!(
        policy::schema() == include_str!("../../docs/policy.schema.json"),
        "run `cargo run -p turnproof -- policy schema > docs/policy.schema.json`"
    );
}

proptest! {
    #[test]
    fn a_damaged_file_is_in_force_or_reported_and_never_half_applied(
        damage in prop::collection::vec((0..FULL.len(), 0..12_usize, prop_oneof![
            prop::collection::vec(any::<u8>(), 0..3),
            "[\\[\\]{}='\".,\n a-z0-9测]{0,6}".prop_map(String::into_bytes),
        ]), 1..4),
    ) {
        let mut bytes = FULL.as_bytes().to_vec();
        for (at, length, insert) in damage {
            bytes.splice(at.min(bytes.len())..(at + length).min(bytes.len()), insert);
        }
        let file = user(bytes);
        let policy = Policy::load(std::slice::from_ref(&file), "/repo");
        prop_assert_eq!(policy.problems.is_empty(), policy.errors.is_empty());
        if !policy.errors.is_empty() {
            prop_assert_eq!(policy.rule_names(), Policy::default().rule_names());
            prop_assert_eq!(policy.refusals(None), policy::Refusals::ALL);
        }
        prop_assert!(case::read(&file, &policy).is_err());
        Session::new().edit("db/1.sql").stop(&policy, "Done.");
    }
}
