//! Code that is written into the command line: `python -c`, `node -e`, a heredoc.

use super::{AnyOf, EDIT, Meaning, Role, Words, Write};

const MAX_CODE: usize = 64 * 1024;

/// Names by which code starts a process or a runner.
const RUNS: Words = Words(
    "subprocess system popen Popen popen3 Open3 child_process execSync execFileSync spawn spawnSync \
     execv execvp exec eval shell_exec passthru proc_open pexpect runpy Command pytest unittest \
     doctest jest vitest mocha minitest RSpec mypy py_compile compileall",
);
/// Names by which code tests something itself. In code that edits, they only guard the edit.
const ASSERTS: Words = Words("assert assertEqual expect");
/// Names by which code changes a file.
const WRITES: Words = Words(
    "write_text write_bytes writeFile writeFileSync writeTextFile appendFile appendFileSync \
     createWriteStream renameSync unlink unlinkSync rmSync rmtree copyFileSync cpSync shutil \
     fileinput file_put_contents FileUtils to_csv",
);
const WRITE_CALLS: [&str; 5] =
    ["Bun.write(", "File.write(", "os.remove(", "os.rename(", "os.replace("];
/// The modes with which `open` writes.
const WRITE_MODES: Words = Words("w wb wt w+ a ab a+ r+ x");

pub fn meaning(code: &str) -> Meaning {
    if code.len() > MAX_CODE {
        return Meaning::writing(Role::Opaque, [Write::Unnamed]);
    }
    let words = code.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    // No name in the tables is shorter.
    let names: Vec<&str> = words.filter(|word| word.len() >= 4).collect();
    let uses = |table: Words| names.iter().any(|name| table.has(name));
    let writes = uses(WRITES)
        || code.contains_any(&WRITE_CALLS)
        || code.split("open(").skip(1).any(opens_to_write);
    let role = if uses(RUNS) {
        Role::Opaque
    } else if writes {
        EDIT
    } else if uses(ASSERTS) {
        Role::Opaque
    } else {
        Role::Lookup
    };
    Meaning::writing(role, writes.then_some(Write::Unnamed))
}

/// `call` is the code after an `open(`.
fn opens_to_write(call: &str) -> bool {
    let line = turnproof_base::text::head(call, 200).lines().next().unwrap_or_default();
    // A first argument is a path, except in `path.open("w")`.
    let modes = line.split(['"', '\'']).enumerate().skip(1).step_by(2);
    let is_first = |at| at == 1 && line.starts_with(['"', '\'']);
    modes
        .filter(|&(at, quoted)| !is_first(at) || quoted.starts_with('w'))
        .any(|(_, quoted)| WRITE_MODES.has(quoted))
}
