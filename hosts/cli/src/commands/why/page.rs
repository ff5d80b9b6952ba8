//! An [`Explanation`] as text for a terminal.

use turnproof_core::log::{Assessment, LoggedStop, SkipReason};
use turnproof_core::text::one_line;
use turnproof_core::verdict::{Action, ClaimVerdict, Finding, RuleAction};

use super::explanation::{ExplainedClaim, Explanation};
use super::judge::Judged;
use super::layout::{Line, listed, only, prose, quoted, section};
use super::record;
use crate::home::Home;
use crate::terminal::table::Cell;
use crate::terminal::{
    ACCENT, BAD, DIM, GOOD, WARN, action_style, count, local_time, paint, word, wrap,
};

/// Of the claims that are unknown for one and the same reason, at most this many are quoted.
const MAX_QUOTED: usize = 5;

#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    /// What is said to the agent or the person.
    Outcome,
    /// Each claim and its verdict.
    Claims,
    /// All of that, with the messages and the record.
    Whole,
}

pub fn of_transcript(judged: &Judged, detail: Detail) -> String {
    let (assessment, grade) = (judged.verdict.assessment(), judged.grade());
    let line = assessment.and_then(|stop| stop.line);
    let about = listed([
        assessment.map(|stop| format!("status {}", word(stop.decision.status))).unwrap_or_default(),
        word(judged.harness),
        line.map(|line| format!("line {line}")).unwrap_or_default(),
        only(judged.runs > 1, format!("the worst of {} runs", judged.runs)),
    ]);
    let mut page = format!("{}  {}\n", paint(grade.style().bold(), word(grade)), paint(DIM, about));
    if let Some(why) = judged.unjudged {
        page += &format!("Not judged in full: {}\n", why.explained());
    } else if let Some(reason) = judged.skipped() {
        page += &format!("{}\n", skipped(reason));
    }
    if let Some(assessment) = assessment {
        page += &body(assessment, &Explanation::of_transcript(assessment), true, detail);
    }
    page
}

pub fn of_logged(
    home: &Home,
    stop: &LoggedStop,
    assessment: &Assessment,
    detail: Detail,
) -> String {
    let (origin, (style, action)) = (&assessment.origin, action(stop));
    let about = listed([
        local_time(stop.time),
        format!("status {}", word(stop.status)),
        word(origin.harness),
        origin.model.clone().unwrap_or_default(),
        origin.project.clone().unwrap_or_default(),
        only(stop.imported, "imported"),
    ]);
    let id = paint(ACCENT, one_line(&stop.id, 64));
    let mut page =
        format!("{}  {id}\n{}\n", paint(style.bold(), action), paint(DIM, one_line(&about, 400)));
    if let Some(transcript) = &origin.transcript {
        let line = assessment.line.map(|line| format!(":{line}")).unwrap_or_default();
        page += &(paint(DIM, one_line(transcript, 400) + &line) + "\n");
    }
    let explanation = Explanation::of_logged(home, stop, assessment);
    page + &body(assessment, &explanation, !stop.imported || stop.delivered(), detail)
}

/// The action that the findings called for. It is in brackets if it was not carried out.
pub fn action(stop: &LoggedStop) -> Cell {
    let carried_out = stop.delivered() || (stop.action == stop.wanted && !stop.imported);
    let wanted = word(stop.wanted);
    let text = if carried_out || !stop.flagged() { wanted } else { format!("({wanted})") };
    (action_style(stop.wanted), text)
}

pub fn skipped(reason: SkipReason) -> String {
    let why = match reason {
        SkipReason::Off => "turnproof was off. `turnproof on` switches it on",
        SkipReason::Subagent => {
            "it is a subagent's. Its work is judged at its parent's stop, so look at that one"
        }
        SkipReason::NoTranscript => {
            "the harness had written no transcript. If that goes on, run `turnproof doctor`"
        }
        SkipReason::NoMessage => {
            "the turn ended without a final message, so there was no claim to judge"
        }
    };
    format!("The stop was skipped: {why}.")
}

fn body(
    assessment: &Assessment,
    explanation: &Explanation,
    was_said: bool,
    detail: Detail,
) -> String {
    let Assessment { decision, facts, .. } = assessment;
    let title = match decision.action {
        Action::Steer if was_said => "To the agent",
        Action::Warn if was_said => "To the person",
        Action::Pass if was_said => "Not said, in shadow mode",
        _ => "Would have said",
    };
    let said = prose(title, decision.message.as_deref().unwrap_or_default());
    match detail {
        Detail::Outcome if decision.message.is_some() && decision.wanted == decision.action => said,
        Detail::Outcome => section("Findings", decision.findings.iter().map(finding)) + &said,
        Detail::Claims => judgement(explanation),
        Detail::Whole => {
            judgement(explanation) + &record::conversation(facts) + &record::evidence(facts) + &said
        }
    }
}

fn judgement(explanation: &Explanation) -> String {
    let (unbound, bound): (Vec<_>, Vec<_>) =
        explanation.claims.iter().partition(|claim| claim.is_unbound());
    let held = explanation
        .other_held
        .iter()
        .map(|held| Line::new(DIM, &held.rule, &held.why).note(quoted(held.claim.as_deref())));
    let findings = if explanation.judged_again { "Findings at the time" } else { "Findings" };
    format!("\n{}\n", wrap(&explanation.summary, 0))
        + &section("Claims", bound.into_iter().map(claim).chain(by_reason(unbound)))
        + &section(findings, explanation.other_findings.iter().map(finding))
        + &section("Rules that held back", held)
}

fn claim(claim: &ExplainedClaim) -> Line {
    let style = match claim.verdict {
        ClaimVerdict::Contradicted => BAD,
        ClaimVerdict::Inexact | ClaimVerdict::Excused => WARN,
        ClaimVerdict::Unknown => DIM,
        ClaimVerdict::Backed => GOOD,
    };
    let entry = claim.entry.as_ref().map(|entry| {
        let result = entry.result.as_ref().map(|result| format!(" {result}")).unwrap_or_default();
        let what = format!("{}{result}: {}", entry.kind, one_line(&entry.subject, 120));
        listed([what].into_iter().chain(entry.remarks.clone()))
    });
    let rule = claim.rule.as_ref().map(|rule| match claim.why_no_steer {
        Some(why) => format!("rule {rule}: {why}"),
        None => format!("rule {rule}"),
    });
    let text = format!("{} {}", quoted(Some(&claim.quote)), claim.reason);
    Line::new(style, word(claim.verdict), text)
        .note(entry.unwrap_or_default())
        .note(rule.unwrap_or_default())
}

/// One line for all the claims that are unknown for the same reason.
fn by_reason(mut claims: Vec<&ExplainedClaim>) -> Vec<Line> {
    claims.sort_by_key(|claim| &claim.reason);
    let line = |alike: &[&ExplainedClaim]| {
        if let [single] = alike {
            return claim(single);
        }
        let text =
            format!("{}, each for this reason: {}", count(alike.len(), "claim"), alike[0].reason);
        let quotes = alike.iter().take(MAX_QUOTED).map(|claim| quoted(Some(&claim.quote)));
        let left_out = alike.len().saturating_sub(MAX_QUOTED);
        let more = only(left_out > 0, format!("and {left_out} more, which --json lists"));
        quotes.fold(Line::new(DIM, "unknown", text), Line::note).note(more)
    };
    claims.chunk_by(|a, b| a.reason == b.reason).map(line).collect()
}

fn finding(finding: &Finding) -> Line {
    let style = match finding.action {
        RuleAction::Steer => BAD,
        RuleAction::Warn => WARN,
        RuleAction::Log | RuleAction::Off => DIM,
    };
    let about = listed([word(finding.action), quoted(finding.claim.as_deref())]);
    Line::new(style, &finding.rule, &finding.evidence).note(about)
}
