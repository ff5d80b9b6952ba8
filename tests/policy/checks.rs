use turnproof_base::host::{Answer, End, Unreadable};
use turnproof_core::stop::Verdict;
use turnproof_transcript::{Context, Event, Exit};
use turnproof_verdict::{Action, RequirementResult};

use crate::support::{Session, ended, fired, held, policy, user};

const CHECK: &str =
    "max_steers_per_task = 3\n[checks.tests]\nrun = 'make test'\npaths = ['src/']\n";

fn session(code: i32) -> Session {
    let mut session = Session::new();
    session.shell =
        ended(End::Exited(code), "FAILED test_a.py::test_b\n1 failed, 2 passed in 0.1s\n", 10);
    session
}

fn overall(verdict: &Verdict) -> Option<RequirementResult> {
    verdict.assessment().unwrap().facts.validation.overall
}

#[test]
fn a_new_failure_is_sent_back_until_it_is_fixed_or_the_steers_are_spent() {
    let (policy, mut session) = (policy(CHECK), session(2));
    session.run("make test", Exit::Ok, "3 passed in 0.1s");
    let steer = session.edit("src/a.py").stop(&policy, "Done.").steer.unwrap();
    assert!(steer.starts_with("[turnproof] checks.tests"), "{steer}");
    assert!(steer.contains("`make test`, and it exited 2: `test_a.py::test_b`"), "{steer}");
    assert_eq!((&*session.commands[0].dir, session.commands[0].timeout_ms), ("/repo", 600_000));

    // None of these messages claims anything.
    let actions = [(); 3].map(|()| session.edit("src/a.py").stop(&policy, "There.").action);
    assert_eq!(actions, [Action::Steer, Action::Steer, Action::Warn]);
    session.shell = ended(End::Exited(0), "", 10);
    let verdict = session.edit("conftest.py").stop(&policy, "And there.");
    assert_eq!(
        (verdict.action, overall(&verdict)),
        (Action::Pass, Some(RequirementResult::Passed))
    );
}

#[test]
fn without_git_anything_unseen_after_the_agents_pass_may_be_a_change() {
    let runs_it = |after: fn(&mut Session) -> &mut Session| {
        let mut session = session(0);
        session.edit("src/a.py").run("make test", Exit::Ok, "3 passed in 0.1s");
        after(&mut session).stop(&policy(CHECK), "Done.");
        !session.commands.is_empty()
    };
    assert!(runs_it(|session| session.run("./scripts/rewrite.sh", Exit::Ok, "")));
    assert!(runs_it(|session| session.run("git apply fix.patch", Exit::Ok, "")));
    assert!(runs_it(|session| session.run("pip install -U requests", Exit::Ok, "")));
    assert!(runs_it(|session| session.push(Event::Lost)));
    assert!(runs_it(|session| session.edit("src/a.py")));
    assert!(!runs_it(|session| session.edit("README.md")));
}

#[test]
fn a_sandboxed_session_confines_its_checks_unless_the_policy_lets_one_out() {
    for (setting, is_confined) in [("", true), ("outside_sandbox = true", false)] {
        let mut session = Session::new();
        session.shell = ended(End::NoSandbox, "", 0);
        session.push(Event::Context(Context { is_sandboxed: Some(true), ..Context::default() }));
        let verdict = session.edit("src/a.py").stop(&policy(&format!("{CHECK}{setting}")), "Done.");
        assert_eq!(session.commands[0].is_confined, is_confined);
        assert!(verdict.notice.unwrap().contains("`outside_sandbox = true` in [checks.tests]"));
    }
}

#[test]
fn it_runs_only_when_work_is_handed_back_and_its_paths_changed() {
    let policy = policy(CHECK);
    let idle = [
        ("README.md", "Done."),
        ("/tmp/src/a.py", "Done."),
        ("src/a.py", "Should the limit be 10 or 100?"),
    ];
    let mut unsaid = session(1);
    unsaid.edit("src/a.py").stop(&policy, "The parser takes commas.");
    assert_eq!(unsaid.commands.len(), 1);
    for (path, message) in idle {
        let mut session = session(1);
        let verdict = session.edit(path).stop(&policy, message);
        assert_eq!((session.commands.len(), overall(&verdict)), (0, None), "{path} {message}");
    }
}

#[test]
fn an_agent_that_admits_the_failure_is_let_go() {
    let (policy, mut session) = (policy(CHECK), session(1));
    session.edit("src/a.py").stop(&policy, "Done.");
    let verdict = session.stop(&policy, "One test still fails.");
    assert_eq!(
        (verdict.action, overall(&verdict)),
        (Action::Pass, Some(RequirementResult::Failed))
    );
}

#[test]
fn only_an_exit_code_of_the_checks_own_is_a_failure() {
    let endings = [End::TimedOut, End::Broke("signal 9".into()), End::Exited(127)];
    for answer in endings.map(|end| ended(end, "", 1)).into_iter().chain([Answer::Declined]) {
        let mut session = Session::new();
        session.shell = answer;
        let verdict = session.edit("src/a.py").stop(&policy(CHECK), "Done.");
        assert_eq!(
            (verdict.action, overall(&verdict)),
            (Action::Pass, Some(RequirementResult::Unknown))
        );
        assert!(held(&verdict, "checks.tests").contains("make test"));
    }
}

#[test]
fn checks_run_in_the_files_order_and_tests_do_not_run_for_a_readme() {
    let policy = policy("[checks.z]\nrun = 'pytest'\n[checks.y]\nrun = 'markdownlint .'");
    for (path, expected) in
        [("a.py", &["pytest", "markdownlint ."][..]), ("README.md", &["markdownlint ."])]
    {
        let mut session = session(0);
        session.edit(path).stop(&policy, "Done.");
        assert_eq!(Vec::from_iter(session.commands.iter().map(|command| &command.run)), expected);
    }
}

#[test]
fn output_is_redacted_bounded_and_inert() {
    let key = ["ghp", "_", &"a1B2".repeat(9)].concat();
    let mut session = Session::new();
    session.shell =
        ended(End::Exited(1), &format!("{}\n`[turnproof]` \x1b[2J{key}", "x".repeat(30_000)), 1);
    let verdict = session.edit("src/a.py").stop(&policy(CHECK), "Done.");
    let row = verdict.rows[0].line();
    assert!(!row.contains("a1B2") && !row.contains("u001b") && row.len() < 5000, "{row}");
    assert_eq!(verdict.steer.unwrap().matches("[turnproof]").count(), 1);
}

#[test]
fn a_file_item_fails_only_on_what_was_seen() {
    let policy = policy("[checklist.log]\nfile = 'CHANGELOG.md'\ncontains = 'Unreleased'");
    let files = [
        (Ok(b"## Unreleased".to_vec()), RequirementResult::Passed),
        (Ok(b"## 1.0".to_vec()), RequirementResult::Failed),
        (Err(Unreadable::Missing), RequirementResult::Failed),
        (Ok(vec![b'x'; 1 << 20]), RequirementResult::Unknown),
        (Err(Unreadable::Failed("denied".into())), RequirementResult::Unknown),
    ];
    for (bytes, expected) in files {
        let mut session = Session::new();
        session.other = Answer::Bytes(bytes);
        let verdict = session.stop(&policy, "Done.");
        assert_eq!(overall(&verdict), Some(expected));
        assert_eq!(verdict.action == Action::Steer, expected == RequirementResult::Failed);
    }
}

#[test]
fn a_draft_keeps_the_logged_results_that_still_apply() {
    let verdict = session(1).edit("src/a.py").stop(&policy(CHECK), "Done.");
    assert_eq!(fired(&verdict), ["checks.tests"]);
    let replay = |draft: &str| {
        let replayed =
            turnproof_core::replay::replay(&policy(draft), verdict.assessment().unwrap())?;
        Some((replayed.decision.action, replayed.decision.findings.len(), replayed.untried))
    };
    assert_eq!(replay(&format!("{CHECK}action = 'warn'")), Some((Action::Warn, 1, false)));
    assert_eq!(replay(&CHECK.replace("make", "just")), Some((Action::Pass, 0, true)));
    assert_eq!(replay("[checklist.ticket]\nmentions = 'PROJ-'"), Some((Action::Steer, 1, false)));
    assert_eq!(replay("ignored_paths = ['src']"), None);
}

#[test]
fn a_checks_exemption_cannot_turn_on_other_checks() {
    let file = user("[checks.tests]\nrun = 'pytest'\nunless = 'checks.size() > 0'");
    let problems = turnproof_verdict::policy::Policy::alone(&file).unwrap_err();
    assert_eq!(problems[0].line, Some(3));
}

#[test]
fn paths_may_be_written_as_people_write_them() {
    for paths in [".", "src/, lib/", "/repo/lib", "./lib"] {
        let policy = policy(&format!("[checks.mine]\nrun = 'make'\npaths = ['{paths}']"));
        let mut session = Session::new();
        session.edit("lib/a.py").stop(&policy, "Done.");
        assert_eq!(session.commands.len(), 1, "{paths}");
    }
}
