//! Where the tests' inputs are: the fixtures, and what `cargo xtask` has installed and built.

use std::env;
use std::path::{Path, PathBuf};

/// A test binary is `<target>/<profile>/deps/<test>`.
fn target() -> PathBuf {
    env::current_exe().unwrap().ancestors().nth(3).expect("a target folder").to_owned()
}

fn existing(path: PathBuf) -> PathBuf {
    assert!(path.exists(), "{} is missing: run the tests with `cargo xtask test`", path.display());
    path
}

/// A path in the target folder.
pub fn product(path: impl AsRef<Path>) -> PathBuf {
    existing(target().join(path))
}

/// A path in the tools folder.
pub fn tool(path: impl AsRef<Path>) -> PathBuf {
    let tools = env::var_os("TURNPROOF_TOOLS").map_or(target().join("tools"), PathBuf::from);
    existing(tools.join(path))
}

/// The `turnproof` binary.
pub fn turnproof() -> PathBuf {
    product("debug/turnproof")
}

/// The WASM component.
pub fn component() -> PathBuf {
    product("dist/turnproof.wasm")
}

/// The packed plugin.
pub fn bundle() -> PathBuf {
    product(concat!("dist/dsh-turnproof-", env!("CARGO_PKG_VERSION"), ".tgz"))
}

/// The paths of the recorded transcripts in `fixtures/transcripts`.
pub fn transcripts() -> Vec<String> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/transcripts");
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter();
    let paths = entries.map(|entry| entry.unwrap().path().to_str().unwrap().to_owned());
    paths.filter(|path| path.ends_with(".jsonl") && !path.contains("payloads")).collect()
}
