//! The program that `cargo xtask fuzz` instruments and runs.

#![no_main]

use std::sync::LazyLock;

use host_tests::fuzz::Target;
use host_tests::host::Native;

static TARGET: LazyLock<Target> = LazyLock::new(Target::from_env);

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    // An error is a fine answer. A panic, a hang and a flood of memory are not.
    let _ = TARGET.judge(input, &mut Native::default());
});
