//! The recorded transcripts.

/// The paths of those in `fixtures/transcripts`.
pub fn transcripts() -> Vec<String> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/transcripts");
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter();
    let paths = entries.map(|entry| entry.unwrap().path().to_str().unwrap().to_owned());
    paths.filter(|path| path.ends_with(".jsonl") && !path.contains("payloads")).collect()
}
