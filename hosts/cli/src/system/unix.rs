//! What Linux and macOS do in their own way.

use std::ffi::OsString;
use std::fs::DirBuilder;
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

pub fn shell(line: &str) -> Command {
    let mut shell = Command::new("/bin/sh");
    shell.arg("-c").arg(line).process_group(0);
    shell
}

/// The same behind `sandbox`, a program and its arguments, which may start it in another folder.
pub fn shell_inside(sandbox: &[OsString], dir: &Path, line: &str) -> Option<Command> {
    let (program, arguments) = sandbox.split_first()?;
    let mut shell = Command::new(program);
    shell.args(arguments).args(["/bin/sh", "-c", r#"cd "$0" && exec /bin/sh -c "$1""#]);
    shell.arg(dir).arg(line).process_group(0);
    Some(shell)
}

/// Lets a child outlive this process, and whatever is done to its group.
pub fn detach(child: &mut Command) {
    child.process_group(0);
}

/// Ends the group, and where `/proc` shows them, the descendants that have left it.
pub fn kill_tree(leader: u32) {
    let mut tree = vec![leader as i32];
    let mut next = 0;
    while let Some(&parent) = tree.get(next) {
        tree.extend(children(parent));
        next += 1;
    }
    for pid in tree.into_iter().filter_map(Pid::from_raw) {
        let _ = kill_process_group(pid, Signal::KILL);
        let _ = kill_process(pid, Signal::KILL);
    }
}

fn children(parent: i32) -> Vec<i32> {
    let threads = std::fs::read_dir(format!("/proc/{parent}/task")).into_iter().flatten().flatten();
    let lists =
        threads.filter_map(|thread| std::fs::read_to_string(thread.path().join("children")).ok());
    lists.collect::<String>().split_whitespace().filter_map(|pid| pid.parse().ok()).collect()
}

pub fn create_private_dir(path: &Path) -> io::Result<()> {
    DirBuilder::new().mode(0o700).create(path)
}
