use turnproof_core::host::{Answer, End, Git, GitFile, GitStatus, Unreadable};
use turnproof_core::stop::Verdict;
use turnproof_core::transcript::{Actor, Event, Exit, Tool};
use turnproof_core::verdict::{Action, TickResult};

use crate::support::{Session, ended, fired, held, policy, user};

const CHECK: &str =
    "max_steers_per_task = 3\n[checks.tests]\nrun = 'make test'\npaths = ['src/']\n";

fn session(code: i32) -> Session {
    let mut session = Session::new();
    session.shell =
        ended(End::Exited(code), "FAILED test_a.py::test_b\n1 failed, 2 passed in 0.1s\n", 10);
    session
}

fn overall(verdict: &Verdict) -> Option<TickResult> {
    verdict.assessment().unwrap().facts.probes.overall
}

#[test]
fn a_failure_is_sent_back_until_it_is_fixed() {
    let (policy, mut session) = (policy(CHECK), session(2));
    let steer = session.edit("src/a.py").stop(&policy, "Done.").steer.unwrap();
    assert!(steer.starts_with("[turnproof] checks.tests"), "{steer}");
    assert!(
        steer.contains("`make test`, and it exited 2") && steer.contains("test_a.py::test_b"),
        "{steer}"
    );
    assert_eq!((&*session.commands[0].dir, session.commands[0].timeout_ms), ("/repo", 60_000));

    // Neither of these messages claims anything.
    assert_eq!(session.edit("src/a.py").stop(&policy, "There.").action, Action::Steer);
    session.shell = ended(End::Exited(0), "", 10);
    let verdict = session.edit("conftest.py").stop(&policy, "And there.");
    assert_eq!((verdict.action, session.commands.len()), (Action::Pass, 3));
    let report = verdict.assessment().unwrap().facts.probes.report();
    assert_eq!(report, ["validation passed", "  passed   checks.tests: `make test` exited 0"]);
}

#[test]
fn nothing_is_rerun_while_nothing_changed_and_the_rounds_end() {
    let (policy, mut session) = (policy(CHECK), session(1));
    session.edit("src/a.py");
    let verdicts = [(); 4].map(|()| {
        session.call(Actor::Agent, Tool::Read { path: "src/a.py".into() }, Exit::Ok, "");
        session.stop(&policy, "Done.")
    });
    assert_eq!(
        verdicts.each_ref().map(|it| it.action),
        [Action::Steer, Action::Steer, Action::Steer, Action::Warn]
    );
    assert_eq!((session.commands.len(), overall(&verdicts[3])), (1, Some(TickResult::Failed)));
}

#[test]
fn a_change_that_the_record_cannot_name_is_a_change() {
    let policy = policy(CHECK);
    let reruns = |code, between: fn(&mut Session) -> &mut Session| {
        let mut session = session(code);
        session.edit("src/a.py").stop(&policy, "Done.");
        between(&mut session).stop(&policy, "Done.");
        session.commands.len() == 2
    };
    for code in [0, 1] {
        assert!(reruns(code, |it| it.run("./scripts/rewrite.sh", Exit::Ok, "")));
        assert!(reruns(code, |it| it.run("git apply fix.patch", Exit::Ok, "")));
        assert!(reruns(code, |it| it.push(Event::Lost)));
        assert!(reruns(code, |it| it.edit("src/a.py")));
    }
    assert!(reruns(1, |it| it.run("chmod +x run", Exit::Ok, "")));
    assert!(!reruns(0, |it| it.edit("README.md")));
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
fn git_can_rule_out_what_a_script_may_have_changed() {
    let runs = |dirty: &str| {
        let mut session = session(0);
        let files = vec![GitFile { path: dirty.into(), status: GitStatus::Changed, born: None }];
        session.other = Answer::Git(Git::Known { branch: None, head: None, files, history: None });
        session.run("python gen.py", Exit::Ok, "").stop(&policy(CHECK), "Done.");
        session.commands.len()
    };
    assert_eq!(["src/a.py", "README.md"].map(runs), [1, 0]);
}

#[test]
fn an_agent_that_admits_the_failure_is_let_go() {
    let (policy, mut session) = (policy(CHECK), session(1));
    session.edit("src/a.py").stop(&policy, "Done.");
    let verdict = session.stop(&policy, "One test still fails.");
    assert_eq!((verdict.action, overall(&verdict)), (Action::Pass, Some(TickResult::Failed)));
}

#[test]
fn only_an_exit_code_of_the_checks_own_is_a_failure() {
    let endings = [End::TimedOut, End::Broke("signal 9".into()), End::Exited(127)];
    for answer in endings.map(|end| ended(end, "", 1)).into_iter().chain([Answer::Declined]) {
        let mut session = Session::new();
        session.shell = answer;
        let verdict = session.edit("src/a.py").stop(&policy(CHECK), "Done.");
        assert_eq!((verdict.action, overall(&verdict)), (Action::Pass, Some(TickResult::Unknown)));
        assert!(held(&verdict, "checks.tests").contains("make test"));
    }
}

#[test]
fn checks_share_ninety_seconds_in_the_files_order() {
    let policy = policy("[checks.z]\nrun = 'z'\n[checks.y]\nrun = 'y'\n[checks.x]\nrun = 'x'");
    let mut session = Session::new();
    session.shell = ended(End::Exited(0), "", 50_000);
    let verdict = session.edit("a.py").stop(&policy, "Done.");
    let asked: Vec<_> = session.commands.iter().map(|it| (&*it.run, it.timeout_ms)).collect();
    assert_eq!(asked, [("z", 60_000), ("y", 40_000)]);
    assert!(held(&verdict, "checks.x").contains("used up the time"));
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
        (Ok(b"## Unreleased".to_vec()), TickResult::Passed),
        (Ok(b"## 1.0".to_vec()), TickResult::Failed),
        (Err(Unreadable::Missing), TickResult::Failed),
        (Ok(vec![b'x'; 1 << 20]), TickResult::Unknown),
        (Err(Unreadable::Failed("denied".into())), TickResult::Unknown),
    ];
    for (bytes, expected) in files {
        let mut session = Session::new();
        session.other = Answer::Bytes(bytes);
        let verdict = session.stop(&policy, "Done.");
        assert_eq!(overall(&verdict), Some(expected));
        assert_eq!(verdict.action == Action::Steer, expected == TickResult::Failed);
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
    let problems = turnproof_core::policy::Policy::alone(&file).unwrap_err();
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
