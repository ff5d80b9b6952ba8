//! Keeps other work off the core on which a harness is waiting for the hook.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, Builder, JoinHandle};

/// Does `work` on a new thread, and on another core if there is one.
pub fn beside<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> io::Result<JoinHandle<T>> {
    Builder::new().spawn(elsewhere(work)).inspect(|_| thread::yield_now())
}

/// Does `work`, while another core gets through as many of the `chores` as it can.
pub fn helped<T>(chores: impl Iterator<Item = ()> + Send, work: impl FnOnce() -> T) -> T {
    let is_done = AtomicBool::new(false);
    let help = || chores.take_while(|()| !is_done.load(Ordering::Relaxed)).count();
    thread::scope(|scope| {
        let _ = Builder::new().spawn_scoped(scope, elsewhere(help));
        thread::yield_now();
        let result = work();
        is_done.store(true, Ordering::Relaxed);
        result
    })
}

/// Has `work` first leave the caller's core. The caller must yield once, to let it.
///
/// A kernel that packs light loads onto one core, to save power or a virtual machine's wake-ups,
/// would run the two threads in turn: a hook is over before it counts as a load.
fn elsewhere<T>(work: impl FnOnce() -> T + Send) -> impl FnOnce() -> T + Send {
    let leave = leave_this_core();
    move || {
        leave();
        work()
    }
}

#[cfg(target_os = "linux")]
fn leave_this_core() -> impl FnOnce() + Send {
    use rustix::thread::{sched_getaffinity, sched_getcpu, sched_setaffinity};

    let this = sched_getcpu();
    move || {
        if let Ok(mut others) = sched_getaffinity(None) {
            others.unset(this);
            // With no other core it is refused, and nothing changes.
            let _ = sched_setaffinity(None, &others);
        }
    }
}

#[cfg(not(target_os = "linux"))]
fn leave_this_core() -> impl FnOnce() + Send {
    || {}
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_chores_end_with_the_work() {
        assert_eq!(helped(std::iter::repeat(()), || 7), 7);
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn the_caller_keeps_every_core_for_the_commands_that_it_starts() {
        let cores = || rustix::thread::sched_getaffinity(None).unwrap().count();
        let before = cores();
        assert_eq!(beside(cores).unwrap().join().unwrap(), (before - 1).max(1));
        assert_eq!(cores(), before);
    }
}
