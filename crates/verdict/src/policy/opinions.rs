//! The second opinions that a policy calls for.

use turnproof_base::host::Credential;

use super::{Advice, Endpoint, Judge, Mode, Policy, Settings, StatusSettings};

impl Policy {
    /// Which second opinions to get, in the mode that is in force.
    pub fn opinions(&self) -> Opinions {
        let Settings { mode, llm, status, judges, .. } = &self.settings;
        let opinions = Opinions {
            status: status.filter(|status| status.enabled && status.action != Advice::Off),
            judges: judges.iter().filter_map(|(name, table)| table.read(name).ok()).collect(),
            endpoint: llm.as_ref().and_then(|table| table.read().ok()?),
            refused: self.consent.refused.llm,
        };
        if *mode == Mode::Shadow { opinions.in_shadow() } else { opinions }
    }
}

/// Which second opinions to get. The default is none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Opinions {
    pub status: Option<StatusSettings>,
    pub judges: Vec<Judge>,
    pub endpoint: Option<Endpoint>,
    /// True when a policy refuses every judge.
    pub refused: bool,
}

impl Opinions {
    /// The endpoint, unless judges are refused.
    pub fn llm(&self) -> Option<&Endpoint> {
        self.endpoint.as_ref().filter(|_| !self.refused)
    }

    /// The judges that are asked.
    pub fn active(&self) -> impl Iterator<Item = &Judge> {
        self.judges.iter().filter(|judge| !self.refused && judge.action != Advice::Off)
    }

    /// Whether there is anything for a judge to do at a stop.
    pub fn asks_a_judge(&self) -> bool {
        self.active().next().is_some() || (self.status.is_some() && self.llm().is_some())
    }

    /// The key that has to be redacted, whether or not it is in use.
    pub fn key(&self) -> Option<&Credential> {
        let credential = self.endpoint.as_ref().map(|endpoint| &endpoint.credential);
        credential.filter(|credential| **credential != Credential::Anonymous)
    }

    /// As shadow mode has them: both models are asked about the status, and nobody is warned.
    pub fn in_shadow(mut self) -> Self {
        let status = self.status.iter_mut().map(|status| {
            status.shadow = true;
            &mut status.action
        });
        let actions = status.chain(self.judges.iter_mut().map(|judge| &mut judge.action));
        actions.filter(|action| **action == Advice::Warn).for_each(|action| *action = Advice::Log);
        self
    }
}
