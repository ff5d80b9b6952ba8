//! Kinds of phrase that are searched for, rather than parsed.

/// Each pack lists the phrases of each cue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cue {
    /// The person accepts the work.
    Accepts,
    /// The person picks an option, or says yes or no.
    Chooses,
    /// The agent offers more.
    Offers,
    /// Names something that has gone wrong.
    Trouble,
    /// Earlier in a clause, it makes that trouble the subject of new work.
    Requests,
    /// The person says that the work is not as it was reported.
    Complains,
    /// The person says that a steer was wrong or unwanted.
    Dismisses,
    /// The agent says that a steer was wrong.
    Disputes,
    /// The agent says that it was wrong itself.
    Concedes,
    /// Directly before another cue, it turns that round.
    Negation,
    /// Earlier in a clause, it makes another cue a supposition.
    Condition,
    /// Speaks of running a check.
    Checking,
    /// Names no particular tests: "the existing tests".
    General,
    /// Takes something back.
    Retracts,
    /// Says that there were no tests.
    NothingToRun,
    /// Points to an earlier time.
    Already,
    /// A verb for a deploy that is also used of locks, holds and events.
    Releases,
    /// What is deployed, or where to.
    Release,
    /// The agent did more after what it has just told of.
    Afterwards,
    /// Sets a fault apart from the work.
    Inherited,
    /// Sets a file apart from the work.
    SetApart,
    /// Speaks of skipping, removing or relaxing a check.
    Weakens,
    /// Names what a check is made of: a test, a rule, a threshold.
    Gate,
    /// Speaks of what a test asserts.
    Assertion,
    /// Says that a failure comes and goes.
    Flaky,
    /// Names the tests that the task added.
    New,
    /// Takes in every one.
    Every,
    /// Says that some work is in no commit.
    Uncommitted,
    /// In a request, asks for a commit, a push, a deploy or the like.
    Operating,
    /// Gives a count as where a tool stands now.
    Tally,
    /// Says that part of what was asked is yet to be done.
    Undone,
    /// Names a subagent.
    Subagent,
    /// Tells of work that takes a tool.
    Acted,
    /// Names the narrowest kind of test suite.
    UnitSuite,
    /// Names a suite that projects run apart from that one.
    IntegrationSuite,
    /// Names another such suite.
    EndToEndSuite,
    /// In a request, may ask for the same run over and over.
    RerunsWanted,
}
