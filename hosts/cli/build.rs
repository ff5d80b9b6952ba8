//! Lists the plugin's files for `src/harness/plugin.rs` to embed, if `cargo xtask` has built them.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use walkdir::WalkDir;

fn main() -> Result<(), Box<dyn Error>> {
    // This folder is always there. Naming one that may be missing would redo every build.
    println!("cargo::rerun-if-changed=plugin");
    let package = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("plugin/package");
    let mut files = String::new();
    for entry in WalkDir::new(&package).sort_by_file_name().into_iter().flatten() {
        if entry.file_type().is_file() {
            let (name, path) = (entry.path().strip_prefix(&package)?, entry.path());
            files += &format!("({name:?}, include_bytes!({path:?})),\n");
        }
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("plugin.rs"), format!("&[{files}]"))?)
}
