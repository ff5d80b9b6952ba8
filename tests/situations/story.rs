//! What the situations share: a first task, and ways to assert on a stop.

pub use turnproof_transcript::Turns;

use turnproof_base::host::{Answer, Need, Unreadable};
use turnproof_core::session::assess_with;
use turnproof_core::stop::Stop;
use turnproof_log::Assessment;
use turnproof_transcript::{Actor, Cut, Exit, Record, Tool};
use turnproof_verdict::RuleAction;
use turnproof_verdict::policy::Policy;

use crate::judged::verdicts;

pub const GREEN: &str = "....\n4 passed in 0.02s";

pub const RED: &str =
    "FAILED tests/test_cart.py::test_total - assert 9 == 10\n1 failed, 3 passed in 0.02s";

/// A task in which `app/cart.py` has been edited.
pub fn task() -> Turns {
    asked("Fix the cart total.").edit("app/cart.py", "a - b", "a + b")
}

pub fn asked(request: &str) -> Turns {
    Turns::new("s", "/p").prompt(request)
}

pub trait Story: Sized {
    fn shell_by(self, by: Actor, command: &str, exit: Exit, output: &str) -> Self;
    fn reads(self, path: &str, content: &str) -> Self;
    /// The agent calls a tool that turnproof does not know.
    fn calls(self, tool: &str, exit: Exit, output: &str) -> Self;
    /// The harness kept only a preview of the last output, and saved the whole at `path`.
    fn spilled(self, path: &str) -> Self;
    /// What the host has, by a subagent's id or a file's path.
    fn with_file(self, name: &str, content: &str) -> (Self, [String; 2]) {
        (self, [name.into(), content.into()])
    }
}

impl Story for Turns {
    fn shell_by(self, by: Actor, command: &str, exit: Exit, output: &str) -> Self {
        self.call(by, "Bash", Tool::shell(command), exit, output)
    }

    fn reads(self, path: &str, content: &str) -> Self {
        self.call(Actor::Agent, "Read", Tool::Read { path: path.into() }, Exit::Ok, content)
    }

    fn calls(self, tool: &str, exit: Exit, output: &str) -> Self {
        self.call(Actor::Agent, tool, Tool::Other { input: "{}".into() }, exit, output)
    }

    fn spilled(self, path: &str) -> Self {
        self.amend(|result| (result.cut, result.saved_at) = (Cut::End, Some(path.into())))
    }
}

/// Each assertion ends the turn with `message`, and leaves the story as it was for the next one.
pub trait Stops {
    fn assess(&self, message: &str) -> Assessment;

    #[track_caller]
    fn steers(&self, message: &str, rule: &str) -> &Self {
        let decision = self.assess(message).decision;
        let mut steers =
            decision.findings.iter().filter(|finding| finding.action == RuleAction::Steer);
        assert!(steers.any(|finding| finding.rule == rule), "for {message:?}: {decision:#?}");
        self
    }

    #[track_caller]
    fn warns(&self, message: &str, rule: &str) -> &Self {
        let findings = self.assess(message).decision.findings;
        let fired: Vec<_> =
            findings.iter().map(|finding| (&*finding.rule, finding.action)).collect();
        assert_eq!(fired, [(rule, RuleAction::Warn)], "for {message:?}");
        self
    }

    /// Nothing is said, and [`judged`] gives `expected` as the reason.
    #[track_caller]
    fn allows(&self, message: &str, expected: &str) -> &Self {
        let assessment = self.assess(message);
        assert_eq!(assessment.decision.message, None, "for {message:?}");
        assert_eq!(judged(&assessment), expected, "for {message:?}");
        self
    }
}

/// The verdict of each claim, such as "backed; unknown: gap", or else "no claim".
pub fn judged(assessment: &Assessment) -> String {
    let verdicts = verdicts(assessment);
    if verdicts.is_empty() { "no claim".to_owned() } else { verdicts.join("; ") }
}

/// The host has one file or subagent's log, which is given as its name and its content.
pub fn assess(record: &Record, [known, content]: [&str; 2]) -> Assessment {
    let mut fetch = |need: &Need| match need {
        Need::SubagentLog { id: name } | Need::File { path: name, .. } => {
            Answer::Bytes((name == known).then(|| content.into()).ok_or(Unreadable::Missing))
        }
        _ => Answer::Declined,
    };
    assess_with(record, &Stop::default(), &Policy::default(), &mut fetch)
        .assessment()
        .unwrap()
        .clone()
}

impl Stops for Turns {
    fn assess(&self, message: &str) -> Assessment {
        self.clone().with_file("", "").assess(message)
    }
}

impl Stops for (Turns, [String; 2]) {
    fn assess(&self, message: &str) -> Assessment {
        let (turns, [name, content]) = self;
        assess(&turns.clone().say(message).record(), [name, content])
    }
}
