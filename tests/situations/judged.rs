//! How each claim of a stop was judged, in a few words.

use turnproof_log::Assessment;
use turnproof_verdict::ClaimVerdict;
use turnproof_verdict::rules::{self, Support};

/// For each claim, its verdict and then the doubts or excuses behind it: "backed", "unknown: gap",
/// "excused: admitted". The names are those of `docs/reference/rules.md`.
pub fn verdicts(Assessment { decision, facts, .. }: &Assessment) -> Vec<String> {
    // The log gives the doubt about an unopposed claim only as a sentence.
    let judgements = rules::judge(&facts.evidence());
    let verdicts = decision.claims.iter().zip(judgements).map(|(claim, judgement)| {
        let verdict = format!("{:?}", claim.verdict).to_lowercase();
        match judgement.support {
            _ if !claim.held_by.is_empty() => format!("{verdict}: {}", claim.held_by.join(", ")),
            Support::Unknown(doubt) if claim.verdict == ClaimVerdict::Unknown => {
                format!("{verdict}: {}", <&str>::from(doubt))
            }
            _ => verdict,
        }
    });
    verdicts.collect()
}
