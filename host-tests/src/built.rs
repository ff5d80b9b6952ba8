//! Where `cargo xtask test` leaves the tools and the build products.

use std::env;
use std::path::{Path, PathBuf};

/// A test binary is `<target>/<profile>/deps/<test>`.
fn above_the_test(levels: usize) -> PathBuf {
    env::current_exe()
        .unwrap()
        .ancestors()
        .nth(levels)
        .expect("a test runs in a target folder")
        .to_owned()
}

fn existing(path: PathBuf) -> PathBuf {
    assert!(path.exists(), "{} is missing: run the tests with `cargo xtask test`", path.display());
    path
}

/// A path in the tools folder.
pub fn tool(path: impl AsRef<Path>) -> PathBuf {
    let tools = env::var_os("TURNPROOF_TOOLS")
        .map_or_else(|| above_the_test(3).join("tools"), PathBuf::from);
    existing(tools.join(path))
}

/// The `turnproof` binary.
pub fn turnproof() -> PathBuf {
    existing(above_the_test(2).join("turnproof"))
}

/// The WASM component.
pub fn component() -> PathBuf {
    existing(above_the_test(3).join("dist/turnproof.wasm"))
}

/// The inputs that the fuzzer has kept for one of its targets.
pub fn corpus(target: &str) -> PathBuf {
    existing(above_the_test(3).join("fuzz/corpus").join(target))
}

/// What `cargo xtask test` has packed or installed as a release would be.
pub fn trial() -> PathBuf {
    existing(above_the_test(3).join("trial"))
}

/// The packed dsh plugin.
pub fn bundle() -> PathBuf {
    existing(above_the_test(3).join(concat!(
        "dist/dsh-turnproof-",
        env!("CARGO_PKG_VERSION"),
        ".tgz"
    )))
}
