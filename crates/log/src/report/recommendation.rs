//! What to do about the figures. A report ends with this.

use serde::Serialize;
use turnproof_base::text::count;

use super::answers::Worth;
use crate::stats::Costs;
use crate::stop::{Checked, LoggedStop};

#[derive(Debug, Serialize)]
pub struct Recommendation {
    pub advice: Advice,
    /// The advice and its grounds, in words.
    pub text: String,
    /// Stops that claimed to be done, at which turnproof's own checks found a new failure.
    pub caught: usize,
    /// Those at which the checks passed.
    pub confirmed: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Advice {
    /// Steering has been shown to pay.
    Steer,
    /// Steers have been wrong too often.
    Restrain,
    /// The checks have found nothing false, and no steer needs a label.
    Keep,
    /// Labels would settle it.
    Label,
    /// There is nothing to go by.
    Init,
}

impl Recommendation {
    /// Labels decide once there are enough. Until then the checks do, which need no labelling.
    pub(super) fn new(stops: &[&LoggedStop], worth: &Worth, costs: Costs) -> Self {
        // A person's label comes before a check, which may be flaky.
        let checked = |result, overruling_label| {
            let stops = stops.iter().filter(|stop| stop.checked == Some(result));
            stops.filter(|stop| stop.not_done() != Some(overruling_label)).count()
        };
        let (caught, confirmed) =
            (checked(Checked::Caught, false), checked(Checked::Confirmed, true));
        let (right, wrong) = (worth.precision.count, worth.precision.of - worth.precision.count);
        let unlabelled =
            stops.iter().filter(|stop| stop.would_steer() && stop.later.label.is_none());
        let unlabelled = unlabelled.count();
        let break_even = costs.break_even();

        let advice = match worth.precision.estimate {
            Some(precision) if precision.value >= break_even => Advice::Steer,
            Some(_) => Advice::Restrain,
            None if caught as f64 * costs.wrong_stop > wrong as f64 * costs.wrong_continue => {
                Advice::Steer
            }
            None if unlabelled > 0 => Advice::Label,
            None if (right as f64) < break_even * (right + wrong) as f64 => Advice::Restrain,
            None if confirmed > 0 => Advice::Keep,
            None => Advice::Init,
        };
        let mut text = match advice {
            Advice::Steer => "Let turnproof steer.".to_owned(),
            Advice::Restrain => "Steer less: run `turnproof wrong ID` on each wrong steer.".into(),
            Advice::Keep => "Leave turnproof on.".into(),
            Advice::Label => {
                let steers = count(unlabelled, "steer");
                format!("Label {steers}: run `turnproof review` where the agent ran.")
            }
            Advice::Init => "Run `turnproof init`, so that it runs the project's checks.".into(),
        };
        if right + wrong > 0 {
            let (labelled, percent) = (count(right + wrong, "labelled steer"), 100.0 * break_even);
            text += &format!(
                " {right} of {labelled} proved right. Steering pays if at least {percent:.0}% do."
            );
        }
        if caught + confirmed > 0 {
            let claims = count(caught + confirmed, "claim");
            text += &format!(
                " Its own checks settled {claims} to be done: {caught} had broken something, and \
                 {confirmed} held."
            );
        } else {
            text += " Its own checks have settled no claim yet";
            text += if advice == Advice::Init { "." } else { ": `turnproof init` sets them up." };
        }
        Self { advice, text, caught, confirmed }
    }
}
