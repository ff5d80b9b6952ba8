//! Snapshots of real repositories.

use turnproof_core::git::{differing, snapshot};
use turnproof_core::host::{Answers, Need};

use crate::fetch::Fetcher;

const COMMIT: &str =
    "echo a > a; echo b > b; echo '*.log' > .gitignore; git add .; git commit -m A";
const SUBMODULE: &str = "git clone . sub; git add sub; git commit -m Sub";

/// What `change` changes in a new repository that `setup` has prepared.
fn changed_by(setup: &str, change: &str) -> Option<String> {
    let folder = tempfile::tempdir().unwrap();
    let dir = folder.path().to_str().unwrap();
    let mut fetch = |need: &Need| Fetcher::default().fetch(need);
    let mut after = |script: &str| {
        let git = "git() { command git -c user.name=A -c user.email=a@example.com \"$@\"; }";
        let mut shell = std::process::Command::new("sh");
        shell.args(["-ec", &format!("{git}; {script}")]).current_dir(dir);
        let output = shell.env("GIT_CONFIG_GLOBAL", "/dev/null").output().unwrap();
        assert!(output.status.success(), "{script}: {output:?}");
        Answers::settle(&mut fetch, |answers| snapshot(dir, answers))
    };
    let (before, now) = (after(&format!("git init; {setup}"))?, after(change)?);
    let paths = Answers::settle(&mut fetch, |answers| differing(dir, &before, &now, answers))?;
    Some(paths.join(" ").replace(&format!("{dir}/"), ""))
}

#[test]
fn snapshots_differ_by_contents_alone() {
    for (setup, change, expected) in [
        ("true", "touch a x.log; echo b > b", ""),
        ("true", "echo x > a; rm b; mkdir dir; touch 'dir/\"new'", "a b dir/\"new"),
        ("echo x > a; rm b; touch new", "git add .; git commit -m B", ""),
        ("echo x > a", "git commit -am B; echo a > a", "a"),
        ("echo x > a", "echo y > a", "a"),
        ("echo x > a; touch new", "git stash -u", "a new"),
        ("true", "echo x > a; git commit -am B", "a"),
        ("true", "echo x > a; git commit -am B; echo a > a", ""),
        ("true", "echo x > a; git add a; echo a > a", ""),
        ("true", "chmod +x a", "a"),
        ("ln -s a link", "ln -sf .gitignore link", "link"),
        ("git config core.autocrlf true; printf 'x\\r\\n' > a", "git commit -am B", ""),
        (SUBMODULE, "echo x > sub/a", "sub/a"),
        (SUBMODULE, "echo x > sub/a; git -C sub commit -am B; git commit -am B", "sub/a"),
        ("git clone . nested", "echo x > nested/a", "nested/a"),
        ("true", "git init nested", "nested"),
    ] {
        let changed = changed_by(&format!("{COMMIT}; {setup}"), change);
        assert_eq!(changed.as_deref(), Some(expected), "{setup}, then {change}");
    }
    assert_eq!(changed_by("echo a > a", COMMIT).unwrap(), ".gitignore b");
}

#[test]
fn what_git_cannot_tell_is_unknown() {
    for change in ["rm -rf .git", "echo junk > .git/index", "touch $(seq 1001)"] {
        assert_eq!(changed_by(COMMIT, change), None, "{change}");
    }
}
