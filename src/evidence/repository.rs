//! Which repository a session worked in, so that its clones and worktrees count as one project.

use turnproof_base::host::{Answer, Answers, Need};
use turnproof_base::paths::{RecordedPath, is_anchored};
use turnproof_base::text;

const MAX_DEPTH: usize = 16;
const CONFIG_BYTES: u32 = 1 << 20;

/// The repository at or above `dir`: its remote as `host/owner/name`, or without one, its own path.
pub fn repository(dir: &str, answers: &Answers) -> Result<Option<String>, Vec<Need>> {
    let read = |path: RecordedPath, needs: &mut Vec<Need>| match answers
        .ask(Need::File { path: path.into(), limit: CONFIG_BYTES }, needs)?
    {
        Answer::Bytes(Ok(bytes)) => Some(text::decode(bytes).into_owned()),
        _ => None,
    };
    let mut needs = Vec::new();
    let above =
        |dir: &RecordedPath| Some(dir.join("..")).filter(|folder| !folder.as_str().ends_with(".."));
    // Above a drive there is nothing. A host would look for a relative path in its own folder.
    let dirs = std::iter::successors(Some(RecordedPath::new(dir)), above)
        .take_while(|folder| is_anchored(folder.as_str()));
    let found = dirs.take(MAX_DEPTH).find_map(|dir| {
        // In a worktree or a submodule, `.git` is a file that names the real one.
        let git = match read(dir.join(".git"), &mut needs) {
            Some(link) => {
                let git = dir.join(link.trim_start_matches("gitdir:").trim());
                let is_linked = git.join("..").as_str().ends_with("/worktrees");
                if is_linked { git.join("../..") } else { git }
            }
            None => dir.join(".git"),
        };
        let config = read(git.join("config"), &mut needs)?;
        Some(repository_name(remote(&config).unwrap_or(git.as_str())))
    });
    if needs.is_empty() { Ok(found) } else { Err(needs) }
}

/// A fork's `upstream` is the project, and otherwise `origin` is.
fn remote(config: &str) -> Option<&str> {
    ["[remote \"upstream\"]", "[remote \"origin\"]", "[remote "].iter().find_map(|heading| {
        let section = config.split_once(heading)?.1.split("\n[").next()?;
        let url = section.lines().find_map(|line| line.trim().strip_prefix("url"))?;
        Some(url.trim_start_matches([' ', '=']).trim_matches('"'))
    })
}

/// One name for all spellings of a remote, without its user and password.
pub fn repository_name(url: &str) -> String {
    let path = RecordedPath::new(url.trim_start_matches("file://"));
    let name = if is_anchored(path.as_str()) {
        path.into()
    } else {
        let (has_scheme, rest) =
            url.split_once("://").map_or((false, url), |parts| (true, parts.1));
        let rest = rest.rsplit('@').next().unwrap_or(rest);
        let (host, path) =
            rest.split_once(if has_scheme { '/' } else { ':' }).unwrap_or((rest, ""));
        let host = host.split(':').next().unwrap_or(host);
        format!("{host}/{}", path.trim_start_matches('/')).to_lowercase()
    };
    name.trim_end_matches('/').trim_end_matches(".git").trim_end_matches('/').to_owned()
}

#[test]
fn all_spellings_of_a_remote_have_one_name() {
    for url in [
        "git@example.com:Acme/shop.git",
        "https://example.com/acme/shop",
        "https://me:p4ss@example.com:8443/acme/shop.git/",
        "ssh://git@example.com:22/acme/shop.git",
    ] {
        assert_eq!(repository_name(url), "example.com/acme/shop", "{url}");
    }
    for path in ["/srv/shop/.git", "/srv/shop.git", "file:///srv/shop/", "/srv/shop/."] {
        assert_eq!(repository_name(path), "/srv/shop");
    }
}
