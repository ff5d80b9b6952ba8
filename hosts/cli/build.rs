//! Puts the plugin package into the program, if `cargo xtask` has built it.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    // The folder is always there, which keeps a build without the package from being redone.
    println!("cargo::rerun-if-changed=plugin");
    let package = fs::read("plugin/package.tgz").unwrap_or_default();
    fs::write(Path::new(&env::var_os("OUT_DIR").unwrap_or_default()).join("plugin.tgz"), package)
}
