//! Both hosts give the same git facts: the CLI from libgit2, the dsh plugin from the `git` program.

use host_tests::{Jev, JevReply, Sandbox, built, eventually, succeed};
use serde_json::{Value, json};

/// Prints the packed plugin's facts in the shape that the log has.
const ASK_THE_PLUGIN: &str = "
const { gitFacts } = await import(`${process.env.HOME}/package/build/src/git.js`);
const query = JSON.parse(process.argv[1]);
const history = query.paths && { commits: [], listChanged: false, withVersions: false };
const { tag: state, val } = await gitFacts({ ...query, history }, new AbortController().signal);
const files = val?.files?.map(({ path, status, born }) =>
  ({ path: path.replace(`${query.dir}/`, ''), status, born: born ? Number(born) : null }));
const facts = files ? { branch: val.branch ?? null, head: val.head ?? null, files } : {};
if (val?.history) {
  const { ahead, missing, base, changed } = val.history;
  facts.history = { ahead: ahead ?? null, missing, base: base ?? null, changed };
}
console.log(JSON.stringify({ state, ...facts }));
";

/// The files that the agent says it wrote, in every case. Most of them do not exist.
const NAMED: [&str; 9] =
    ["a", "b", "new", "dir/new", "x.log", "sub/new", "*", "two words é", "../outside"];
const COMMIT: &str =
    "echo a > a; echo b > b; echo '*.log' > .gitignore; git add .; git commit -qm First";

/// The CLI's facts about the named files, which the verdict asks for, and about the whole tree,
/// which the follow-up asks for.
fn from_the_cli(sandbox: &mut Sandbox, dir: &str, paths: &[String]) -> [Value; 2] {
    let jev = Jev::serve(&[JevReply::Answers(0.5)]);
    sandbox.set("TYPESAFE_BASE_URL", jev.url());
    sandbox.write_home(".turnproof/key", "dummy-jev-key");
    let asked = turnproof_core::transcript::Turns::new("s", dir).prompt("Fix it.");
    let written = paths.iter().fold(asked, |turns, path| turns.write(path, "text", true));
    sandbox.write_home("session.jsonl", &written.say("I committed it.").text());
    let payload = json!({"session_id": "s", "transcript_path": sandbox.home.join("session.jsonl"), "cwd": dir});
    sandbox.write_home("payload.json", &payload.to_string());
    let payload = std::fs::File::open(sandbox.home.join("payload.json")).unwrap();
    succeed(sandbox.command(built::turnproof()).args(["hook", "claude-code"]).stdin(payload));
    eventually("the follow-up", || sandbox.log("answers").len() + sandbox.log("error").len() > 0);

    assert_eq!(sandbox.log("error"), [Value::Null; 0]);
    let logged =
        [&sandbox.log("assessment")[0]["facts"]["git"], &sandbox.log("answers")[0]["late_git"]];
    // The two word their errors differently.
    logged
        .map(|git| if git["state"] == "failed" { json!({"state": "failed"}) } else { git.clone() })
}

fn from_the_plugin(sandbox: &Sandbox, dir: &str, paths: &[String]) -> [Value; 2] {
    succeed(sandbox.command("tar").arg("-xzf").arg(built::bundle()).current_dir(&sandbox.home));
    [json!({"dir": dir, "paths": paths}), json!({"dir": dir})].map(|query| {
        let args = ["--input-type=module", "--eval", ASK_THE_PLUGIN, &query.to_string()];
        serde_json::from_str(&succeed(sandbox.command("node").args(args))).unwrap()
    })
}

/// Runs `script` in a new repository, and asks both hosts about the folder that it ends in.
/// Returns, in a few words, what they agree on about the whole tree.
fn agreed(script: &str) -> String {
    let mut sandbox = Sandbox::new();
    let dir = sandbox.sh(&format!("{{ {script}\n}} >&2; printf %s \"$PWD\""));
    let paths = NAMED.map(|name| match name.strip_prefix("../") {
        Some(name) => format!("{}/{name}", dir.rsplit_once('/').unwrap().0),
        None => format!("{dir}/{name}"),
    });
    let [named, tree] = from_the_cli(&mut sandbox, &dir, &paths);
    assert_eq!(from_the_plugin(&sandbox, &dir, &paths), [named, tree.clone()]);

    let Some(files) = tree["files"].as_array() else { return text(&tree["state"]).into() };
    let unborn = if tree["head"].is_null() { " unborn" } else { "" };
    let position = format!("{}{unborn}", tree["branch"].as_str().unwrap_or("detached"));
    let files =
        files.iter().map(|file| format!("{} {}", text(&file["status"]), text(&file["path"])));
    [position].into_iter().chain(files).collect::<Vec<_>>().join(", ")
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

macro_rules! repositories {
    ($($name:ident: $script:literal => $expected:expr;)*) => {
        $(#[test]
        fn $name() {
            assert_eq!(agreed(&$script.replace("COMMIT", COMMIT)), $expected);
        })*
    };
}

repositories! {
    clean: "COMMIT" => "main";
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
    bare: "git init --bare ../bare; cd ../bare" => "failed";
    a_locked_index: "COMMIT; touch new .git/index.lock" => "main, untracked new";
}

#[test]
fn at_most_two_hundred_files() {
    let facts = agreed("touch $(seq 1000 1299)");
    assert!(
        facts.starts_with("main unborn, untracked 1000, ") && facts.ends_with(", untracked 1199")
    );
}
