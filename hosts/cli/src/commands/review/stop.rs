//! One stop, with all that the page shows of it.

use anyhow::Result;
use serde_json::{Value, json};
use turnproof_core::log::{Body, LoggedStop, MAX_REPLY, Row, yes_is_bad};
use turnproof_core::verdict::Facts;

use super::markdown::{Highlight, render};
use crate::commands::log::{listing, show};
use crate::commands::why::explanation::Explanation;
use crate::home::Home;
use crate::logbook::Logbook;
use crate::terminal::word;

pub fn view(home: &Home, book: &Logbook, stop: &LoggedStop) -> Result<Value> {
    let (assessment, later) = (book.assessment(stop)?, book.later_rows(stop)?);
    let (facts, explanation) = (&assessment.facts, Explanation::of_logged(home, stop, &assessment));
    let admitted = facts.message.disclosures.iter().filter(|admission| !admission.past);
    let disclosures = admitted.map(|admission| (&*admission.quote, "disclosure".to_owned()));
    // The later of two marks shows, so the claims that matter most go last.
    let claims = explanation.claims.iter().rev().map(|claim| (&*claim.quote, word(claim.verdict)));
    let marks: Vec<Highlight<'_>> = disclosures.chain(claims).collect();
    let reply = |row: &Row| match &row.body {
        Body::Outcome(outcome) => {
            Some((row.id.clone(), json!(render(&outcome.message, MAX_REPLY, &[]))))
        }
        _ => None,
    };
    let questions = stop.later.jev.iter().flat_map(|jev| &jev.yes).map(|(name, _)| &**name);

    let mut view = listing::whole(book, stop)?;
    view["request"] = json!(render(&facts.request.text, Facts::MAX_REQUEST, &[]));
    view["message"] = json!(render(&facts.message.text, Facts::MAX_MESSAGE, &marks));
    view["replies"] = later.iter().filter_map(reply).collect();
    view["opinions"] = json!([show::judges(&later), show::loop_watch(&later)]);
    view["why"] = json!(explanation);
    view["yes_is_bad"] = questions.filter(|name| yes_is_bad(name)).collect();
    Ok(view)
}
