//! Works out git facts inside the component, so that a host only runs `git` and looks at files.

use turnproof_base::git;
use turnproof_base::host::{Answer, Answers, GitQuery, Need};

/// The answer to `query`, or what the host has to do next for it.
pub(super) fn answer(query: &GitQuery, answers: &Answers) -> Result<Answer, Vec<Need>> {
    git::with_answers(answers, |fetch| Answer::Git(git::facts(query, fetch)))
}
