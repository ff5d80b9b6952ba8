//! Repositories made by git itself.

use std::process::Command;

use super::*;

struct Fixture(tempfile::TempDir);

impl Fixture {
    /// `r/` has one commit on `main`, and then `script` is run in it.
    fn new(script: &str) -> Self {
        let dir = tempfile::tempdir().unwrap();
        let script = format!(
            "git config --global user.name T; git config --global user.email t@example.com
             git init -q -b main r; cd r; mkdir d; echo 1 | tee clean edited gone d/deep
             echo '*.log' > .gitignore; git add .; git commit -qm One; {script}"
        );
        let mut shell = Command::new("sh");
        shell.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", dir.path());
        let output = shell.args(["-ec", &script]).current_dir(&dir).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        Self(dir)
    }

    fn ask(&self, dir: &str, paths: Option<&[&str]>) -> Git {
        let whole = |path: &&str| format!("{}/{path}", self.0.path().display());
        let paths = paths.map(|paths| paths.iter().map(whole).collect());
        ask(&GitQuery { dir: whole(&dir), paths, history: None }, &Path::to_owned)
    }

    /// Each file as `?path` if it is untracked, and as `~path` if it is changed.
    fn files(&self, dir: &str, paths: Option<&[&str]>) -> Vec<String> {
        let git = self.ask(dir, paths);
        let Git::Known { files, .. } = git else { panic!("{git:?}") };
        let prefix = format!("{}/", self.0.path().display());
        let mark = |file: &GitFile| if file.status == GitStatus::Untracked { '?' } else { '~' };
        files
            .iter()
            .map(|file| format!("{}{}", mark(file), file.path.replace(&prefix, "")))
            .collect()
    }

    fn position(&self, dir: &str) -> (Option<String>, Option<usize>) {
        let Git::Known { branch, head, .. } = self.ask(dir, Some(&[])) else { panic!() };
        (branch, head.map(|id| id.len()))
    }
}

const BUSY: &str = "echo 2 > edited; rm gone; mkdir -p n/m; touch new n/m/new n/other a.log staged
                    git add staged; touch .git/index.lock";

#[test]
fn the_whole_tree_is_listed_despite_a_locked_index() {
    let expected = ["~edited", "~gone", "?n/m/new", "?n/other", "?new", "~staged"];
    assert_eq!(Fixture::new(BUSY).files("r/d", None), expected);
}

#[test]
fn only_the_paths_in_question_are_listed() {
    let fixture = Fixture::new(&format!("{BUSY}; touch ../outside '[n]ew'"));
    let asked = [
        "r/n/m/new",
        "r/n/m/new",
        "r/gone",
        "r/clean",
        "r/a.log",
        "r/never",
        "r/ne*",
        "r/[n]ew",
        "r/n",
        "r",
        "outside",
    ];
    assert_eq!(fixture.files("r", Some(&asked)), ["?r/[n]ew", "~r/gone", "?r/n/m/new"]);
    assert!(fixture.files("r", Some(&["outside"])).is_empty());
}

#[test]
fn no_repository_failure_and_clean_differ() {
    let fixture = Fixture::new(
        "git clone -q --bare . ../bare; cp -R . ../corrupt; echo x > ../corrupt/.git/index
         mkdir ../plain ../orphan; echo 'gitdir: /nonexistent' > ../orphan/.git",
    );
    assert!(fixture.files("r", None).is_empty());
    assert_eq!(fixture.ask("plain", None), Git::NotARepository);
    for dir in ["bare", "corrupt", "orphan", "missing"] {
        assert!(matches!(fixture.ask(dir, None), Git::Failed { .. }), "{dir}");
    }
}

#[test]
fn unborn_detached_and_linked_trees_know_where_they_are() {
    let fixture = Fixture::new(
        "git init -q -b first ../unborn; git worktree add -q -b side ../linked
         git checkout -q --detach; touch ../unborn/new ../linked/new",
    );
    assert_eq!(fixture.position("unborn"), (Some("first".into()), None));
    assert_eq!(fixture.position("linked"), (Some("side".into()), Some(40)));
    assert_eq!(fixture.position("r"), (None, Some(40)));
    assert_eq!(fixture.files("unborn", None), ["?new"]);
    assert_eq!(fixture.files("linked", Some(&["linked/new", "linked/clean"])), ["?linked/new"]);
}

#[test]
fn files_of_another_repository_are_left_out() {
    let fixture = Fixture::new(
        "git clone -q . ../up; git -c protocol.file.allow=always submodule -q add ../up sub
         git commit -qm Two; git clone -q . nested; git init -q fresh; touch sub/new nested/new fresh/new",
    );
    let asked = ["r/sub/new", "r/sub/clean", "r/nested/new", "r/nested/clean", "r/fresh/new"];
    assert_eq!(fixture.files("r", Some(&asked)), [""; 0]);
    assert_eq!(fixture.files("r", None), [""; 0]);
    assert_eq!(fixture.files("r/sub", Some(&asked)), ["?r/sub/new"]);
}

#[test]
fn links_above_a_file_are_followed_and_a_link_itself_is_not() {
    let fixture = Fixture::new("ln -s r ../via; ln -s d dir; ln -s clean link; touch d/new");
    let asked = ["via/dir/new", "via/dir/deep", "via/link"];
    assert_eq!(fixture.files("via", Some(&asked)), ["?via/dir/new", "?via/link"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_name_that_is_not_utf8_hides_nothing() {
    let fixture = Fixture::new("touch \"$(printf 'caf\\351')\" 文件");
    assert_eq!(fixture.files("r", None), ["?caf\u{fffd}", "?文件"]);
    assert_eq!(fixture.files("r", Some(&["r/文件"])), ["?r/文件"]);
}

#[test]
fn the_list_is_bounded() {
    let files = Fixture::new("touch $(seq 1000 1300)").files("r", None);
    assert_eq!((files.len(), files[0].as_str()), (Git::MAX_FILES, "?1000"));
}

#[test]
fn a_form_of_repository_that_libgit2_lacks_is_right_or_failed() {
    let forms = [
        "git update-index --split-index",
        "git update-index --index-version 4",
        "git sparse-checkout set --sparse-index other",
        "git sparse-checkout set other",
    ];
    for form in forms {
        let fixture = Fixture::new(&format!("{form}; touch new"));
        if !matches!(fixture.ask("r", None), Git::Failed { .. }) {
            assert_eq!(fixture.files("r", None), ["?new"], "{form}");
        }
    }
}
