//! The binary and the plugin give the same git facts, in every form of repository.

use std::time::SystemTime;

use host_tests::{Jev, JevReply, Sandbox, built, eventually, succeed};
use serde_json::{Value, json};
use turnproof_core::transcript::Turns;

/// Has the packed plugin judge the stop in `session.jsonl`.
const STOP_IN_THE_PLUGIN: &str = "
const [dir, sessionId, path] = process.argv.slice(1);
const load = (name) => import(`${process.env.HOME}/package/build/src/${name}.js`);
const [{ Supervisor }, { Background }] = [await load('supervisor'), await load('background')];
const lines = [(await import('node:fs')).readFileSync(path)];
const host = {
  harness: 'claude-code', sessionId, folders: () => [dir, dir], transcriptPath: () => path,
  rows: async () => ({ lines, fromTop: true }), tell() {},
};
await new Supervisor(host, new Background()).stop(new AbortController().signal, () => {});
";

/// Reads all that git can be asked about a task's changes.
const POLICY: &str = r#"
[rules.reads-changes]
when = 'lines.exists(l, l.added && l.text == "more") && "a" in changed'
action = "log"
"#;

/// The files that the agent says it wrote, in every case. Most of them do not exist.
const NAMED: [&str; 9] =
    ["a", "b", "new", "dir/new", "x.log", "sub/new", "[n]ew", "two words é", "../outside"];
const COMMIT: &str = "echo a > a; echo b > b; echo '*.log' > .gitignore; git add .
                      GIT_COMMITTER_DATE='2020-01-01 12:00Z' git commit -qm First";

fn stop_in_the_plugin(sandbox: &Sandbox, dir: &str, session: &str) {
    succeed(sandbox.command("tar").arg("-xzf").arg(built::bundle()).current_dir(&sandbox.home));
    let args = ["--input-type=module", "--eval", STOP_IN_THE_PLUGIN, dir, session];
    succeed(sandbox.command("node").args(args).arg(sandbox.home.join("session.jsonl")));
}

/// What a host logged: about the named files at the verdict, and about the whole tree afterwards.
fn logged(sandbox: &Sandbox, nth: usize) -> Value {
    eventually("the follow-up", || sandbox.log("answers").len() + sandbox.log("error").len() > nth);
    assert_eq!(sandbox.log("error"), [Value::Null; 0]);
    let stop = &sandbox.log("assessment")[nth];
    json!({
        "named": stop["facts"]["git"],
        "lines": stop["facts"]["lines"],
        "findings": stop["findings"],
        "tree": sandbox.log("answers")[nth]["late_git"],
    })
}

/// Runs `script` in a new repository, and has both hosts judge a stop in the folder that it ends
/// in. Returns what they agree on.
fn agreed(script: &str) -> Value {
    let mut sandbox = Sandbox::new();
    let time = Some(SystemTime::UNIX_EPOCH.elapsed().unwrap().as_millis() as i64);
    let script = script.replace("COMMIT;", &format!("{COMMIT};"));
    let dir = sandbox.sh(&format!("{{ {script}\n}} >&2; printf %s \"$PWD\""));

    let jev = Jev::serve(&[JevReply::Answers(0.5)]);
    sandbox.set("TYPESAFE_BASE_URL", jev.url());
    sandbox.write_home(".turnproof/key", "dummy-jev-key");
    sandbox.write_home(".turnproof/policy.toml", POLICY);
    let asked = Turns { time, ..Turns::new("s", &dir) }.prompt("Fix it.");
    let written = NAMED.iter().fold(asked, |turns, name| turns.write(name, "text", false));
    let turns = written.shell("git commit -m Fix", 0, "").say("I committed it as 4be21c7.");
    sandbox.write_home("session.jsonl", &turns.text());
    let transcript = sandbox.home.join("session.jsonl");

    let payload = json!({"session_id": "s", "transcript_path": transcript, "cwd": dir});
    sandbox.write_home("payload.json", &payload.to_string());
    let mut hook = sandbox.command(built::turnproof());
    let payload = std::fs::File::open(sandbox.home.join("payload.json")).unwrap();
    succeed(hook.args(["hook", "claude-code"]).stdin(payload));
    let from_the_binary = logged(&sandbox, 0);

    stop_in_the_plugin(&sandbox, &dir, "plugin");
    assert_eq!(logged(&sandbox, 1), from_the_binary);
    from_the_binary
}

/// The facts in a few words, without the files that are committed or were never there.
fn in_brief(git: &Value) -> String {
    let Some(files) = git["files"].as_array() else { return text(&git["state"]).into() };
    let unborn = if git["head"].is_null() { " unborn" } else { "" };
    let position = format!("{}{unborn}", git["branch"].as_str().unwrap_or("detached"));
    let files = files.iter().filter(|file| file["status"] != "committed");
    let files = files.map(|file| format!("{} {}", text(&file["status"]), text(&file["path"])));
    [position].into_iter().chain(files).collect::<Vec<_>>().join(", ")
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

macro_rules! repositories {
    ($($name:ident: $script:literal => $expected:expr;)*) => {
        $(#[test]
        fn $name() {
            assert_eq!(in_brief(&agreed($script)["tree"]), $expected);
        })*
    };
}

repositories! {
    clean: "COMMIT; true" => "main";
    dirty: "COMMIT; echo more >> a; rm b; touch new; git add new" => "main, changed a, changed b, changed new";
    renamed: "COMMIT; git mv a new" => "main, changed a, changed new";
    removed_from_the_index: "COMMIT; git rm --cached a" => "main, untracked a";
    intent_to_add: "COMMIT; echo new > new; git add -N new" => "main, changed new";
    in_conflict: "COMMIT; git switch -c x; echo x > a; git commit -am X; git switch main; echo y > a; git commit -am Y; git merge x || true"
        => "main, changed a";
    untracked: "COMMIT; mkdir dir; touch new dir/new 'two words é' unnamed ../outside"
        => "main, untracked dir/new, untracked new, untracked two words é, untracked unnamed";
    an_untracked_link: "COMMIT; ln -s a new" => "main, untracked new";
    ignored: "COMMIT; mkdir dir; touch x.log new dir/new; echo new > .git/info/exclude" => "main";
    ignored_by_the_user: "COMMIT; touch new; mkdir -p ~/.config/git; echo new > ~/.config/git/ignore" => "main";
    from_a_subfolder: "COMMIT; mkdir dir; touch dir/new other; cd dir" => "main, untracked dir/new, untracked other";
    through_a_link: "COMMIT; touch new; ln -s project ../link; cd ../link" => "main, untracked new";
    ahead_of_its_upstream: "COMMIT; git clone . ../clone; cd ../clone; git commit --allow-empty -m Next" => "main";
    unborn: "touch new" => "main unborn, untracked new";
    detached: "COMMIT; git switch --detach" => "detached";
    worktree: "COMMIT; touch unseen; git worktree add ../topic; cd ../topic; touch new" => "topic, untracked new";
    submodule: "COMMIT; git -c protocol.file.allow=always submodule add \"$PWD\" sub; git commit -m Sub; touch sub/new" => "main";
    inside_a_submodule: "COMMIT; git -c protocol.file.allow=always submodule add \"$PWD\" sub; cd sub; touch new"
        => "main, untracked new";
    nested_repository: "COMMIT; git init sub; touch sub/new" => "main";
    not_a_repository: "rm -r .git; touch new" => "not-a-repository";
    broken_index: "COMMIT; echo junk > .git/index" => "failed";
    broken_objects: "COMMIT; rm -rf .git/objects/??" => "failed";
    broken_config: "COMMIT; echo '[' > .git/config" => "failed";
    bare: "git init --bare ../bare; cd ../bare" => "not-a-repository";
    broken_worktree: "mkdir ../orphan; cd ../orphan; echo 'gitdir: /nonexistent' > .git" => "failed";
    an_empty_git_folder: "COMMIT; mkdir -p dir/.git; touch new; cd dir" => "main, untracked new";
    sparse_checkout: "mkdir dir; touch dir/far; COMMIT; git sparse-checkout set other; touch new" => "main, untracked new";
    a_locked_index: "COMMIT; touch new .git/index.lock" => "main, untracked new";
}

#[test]
fn at_most_two_hundred_files_of_the_whole_tree() {
    let facts = in_brief(&agreed("touch $(seq 1000 1299)")["tree"]);
    assert!(
        facts.starts_with("main unborn, untracked 1000, ") && facts.ends_with(", untracked 1199")
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_name_that_is_not_utf8_hides_nothing() {
    let facts = agreed("COMMIT; touch \"$(printf 'caf\\351')\" new");
    assert_eq!(in_brief(&facts["tree"]), "main, untracked caf\u{fffd}, untracked new");
}

/// A task that left something of every kind behind, and pushed the first of its two commits.
const BUSY: &str = "
    git init --bare ../remote; git remote add origin ../remote
    echo more >> a; git commit -am More; git push -u origin main; git commit --allow-empty -m Next
    echo stashed >> b; touch 'two words é'; git stash -u
    sleep 0.1; echo mine >> a; touch new x.log
    git init sub; touch sub/new";

#[test]
fn every_form_of_repository_gives_the_same_facts() {
    let anew = |option| format!("rm -r .git; export {option}; git init; COMMIT;");
    for form in [
        "COMMIT;",
        "COMMIT; git update-index --index-version 4;",
        &(anew("GIT_DEFAULT_REF_FORMAT=reftable") + "test -d .git/reftable;"),
        &(anew("GIT_DEFAULT_HASH=sha256") + "grep sha256 .git/config;"),
        "git config core.splitIndex true; COMMIT; ls .git/sharedindex.*;",
        "mkdir far; touch far/away; COMMIT; git sparse-checkout set --sparse-index sub;",
    ] {
        let facts = agreed(&format!("{form} {BUSY}"));
        let expected = "main, stashed b, untracked new, untracked sub/new, stashed two words é, \
                        changed-by-others a, ignored x.log";
        assert_eq!(in_brief(&facts["named"]), expected, "{form}");
        let history = &facts["named"]["history"];
        assert_eq!(history["changed"], json!(["a", "new", "sub/new"]), "{form}");
        assert_eq!(history["missing"], json!(["4be21c7"]), "{form}");
        assert_eq!(facts["lines"], json!([{"path": "a", "text": "more", "added": true}]), "{form}");

        let outer_only = agreed(&format!("{form} {BUSY}; rm -rf sub"));
        assert_eq!(outer_only["named"]["history"]["ahead"], 1, "{form}");
    }
}

#[test]
fn the_plugin_knows_a_repository_and_its_worktrees_as_the_binary_does() {
    let sandbox = Sandbox::new();
    sandbox.write_project(".turnproof.toml", "[rules.mine]\nwhen = 'true'");
    sandbox.sh("git add .; git commit -qm First; git worktree add -q ../tree");
    sandbox.turnproof(&["policy", "trust", "--yes"]);
    let stop_in = |folder: &str, session: &str| {
        let dir = sandbox.project.with_file_name(folder);
        let turns = Turns::new(session, dir.to_str().unwrap()).prompt("Look.").say("There.");
        sandbox.write_home("session.jsonl", &turns.text());
        stop_in_the_plugin(&sandbox, dir.to_str().unwrap(), session);
        let row = sandbox.log("assessment").pop().unwrap();
        json!([row["action"], row["refused"]["jev"]])
    };
    assert_eq!(stop_in("tree", "trusted"), json!(["steer", false]));
    sandbox.sh("printf '\\n[models]\\nenabled = false' >> .turnproof.toml");
    assert_eq!(stop_in("tree", "refused"), json!(["steer", true]));
    assert_eq!(stop_in("project", "changed"), json!(["steer", true]));
    sandbox.sh("rm -rf .git; git init -q");
    assert_eq!(stop_in("project", "replaced"), json!(["pass", true]));
}
