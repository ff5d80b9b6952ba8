//! The meanings that a word can have, which are the same in every language.
//!
//! A word may have several: "builds" is a noun and a verb. Where two tags together mean something
//! of their own, `Token` has a method that names it. The classifier's weights depend on the order
//! of the tags, so a change here calls for training again. There is room for 128.

#![allow(non_upper_case_globals, reason = "a tag is spelt as it is in a vocabulary")]

/// Gives each tag the next bit.
macro_rules! declare_tags {
    ($($(#[$doc:meta])* $tag:ident,)*) => {
        enum Bit { $($tag,)* }
        $($(#[$doc])* pub const $tag: Tags = Tags(1 << Bit::$tag as u32);)*
    };
}

declare_tags! {
    // Checks.
    Test,
    Build,
    Lint,
    Types,
    /// A check that does not say what it checks.
    Checks,
    Ci,
    /// The name of a program.
    Tool,
    /// Names a check only when no other noun qualifies it: "checks", but not "null checks".
    Ambiguous,
    /// Holds many tests, so its number is no count of them: "suites", "packages".
    Group,
    /// A noun in the singular: "the test".
    Single,
    /// Adds nothing to the check named before it: "the lint step".
    Step,
    /// A way of verifying that may leave no run of a check: "by hand", "curl", a formatter.
    Manual,
    /// A verb that both names a check and says that it passed: "compiles".
    SelfVerb,
    /// The share of the code that tests reach.
    Coverage,
    /// What a check is made of: a rule, a threshold, an assertion.
    Gate,
    UnitSuite,
    IntegrationSuite,
    EndToEndSuite,
    /// Code that looks like a command line. No table has this tag or the next.
    Command,
    /// Code or an identifier with the name of a check in it: `npm run lint`, `test_slug`.
    NamesCheck,

    // Results.
    Pass,
    /// Means a pass only when said of a check: "clean", "OK".
    Weak,
    /// Said of tests, it may be an opinion of their code: "fine", "good".
    Vague,
    /// A check mark or a cross.
    Mark,
    Fail,
    /// What a check finds: "errors", "warnings".
    Problem,
    /// A failure or problem that is said not to be there: "no errors".
    Absent,
    Flaky,
    Skip,
    Running,
    Unfinished,
    /// May be only a note, and no work left to do: "pending", "a stub".
    Caveat,
    Ran,
    /// To run or verify, in a form that does not say that it happened.
    Run,
    Verified,
    /// Heads an account of checks: "Verification".
    Verification,
    Done,
    Fixed,
    /// Says that a failure was there before the work began.
    Old,
    /// Says how long something takes: "latency", "runs in".
    Speed,
    Works,

    // Operations.
    Edit,
    Commit,
    Push,
    Merge,
    PullRequest,
    Deploy,
    Migration,
    Install,
    /// Sets something going: "started", "kicked off".
    Start,
    /// A verb form that says that it happened.
    Did,
    /// Carries out the operation that its object names: "opened", "applied".
    Performed,
    /// The work itself: "the code", "the branch".
    Work,
    /// Heads a list of edits.
    Changes,
    /// An edit whose object is the file itself: "updated", but not "added".
    Rewrote,
    /// Skips, removes or relaxes something.
    Weakens,
    /// Sets a file apart from the work: "untracked", "scratch".
    SetApart,
    Read,
    Searched,

    // Quantity.
    All,
    /// Stresses that no part is left out: "the full suite".
    Whole,
    Rest,
    /// Describes a noun, and mostly narrows it: "relevant".
    Qualifier,
    New,
    /// Only some: "most".
    Several,
    Except,
    Numeral,
    OutOf,
    Total,
    Approximate,
    Unit,
    /// A unit of time in which speed is measured.
    Duration,
    Currency,
    Thousand,
    TenThousand,
    Million,
    HundredMillion,
    Billion,
    /// The number after it names something: "line", "port".
    Label,
    /// The number before it is a date or a time of day.
    Calendar,

    // Mood.
    Not,
    /// Says that there are none: "no", "without".
    No,
    Cannot,
    /// Acts on what stands before it: a negation after its verb, or a verb's ending.
    Postposed,
    /// Makes a prediction of its own clause: "should".
    Modal,
    /// What follows is wished, required or meant, and not asserted: "make sure".
    Embeds,
    /// A condition, which also suspends what comes before it: "if".
    If,
    /// Gives someone's words.
    Says,
    /// An order, when it opens a clause.
    Imperative,
    Past,
    Now,
    Already,
    Afterwards,
    Still,
    /// Marks an action as complete: 已, "has been".
    Perfect,
    /// Heads a list of things to do.
    Plan,
    /// Introduces text that is shown, and not said.
    Sample,
    /// Introduces text written for another place.
    Draft,
    /// Marks general knowledge or an estimate.
    Hedge,

    // Stance and requests.
    Offer,
    Ask,
    Refuse,
    Obstacle,
    Await,
    /// Asks for a failure outright: "reproduce".
    WantsFailure,
    /// Asks to leave something as it is.
    Leave,
    /// Asks to write or list something.
    Produce,
    /// Asks for an explanation: "what does", "why".
    Explain,
    /// Asks to repair something.
    Repair,

    // Grammar.
    Speaker,
    /// Someone whose report the speaker answers for: "the subagent".
    Delegate,
    Pronoun,
    Determiner,
    Be,
    /// Carries no meaning here: adverbs, particles and linking verbs.
    Filler,
    Preposition,
    /// A preposition that says where: "in".
    Location,
    /// Opens a clause about the noun before it.
    Relative,
    /// Some other verb.
    Verb,
    And,
    But,
    /// Starts a new statement: ";", "so".
    Break,
    Comma,
    Colon,
    Dash,
    Open,
    Close,
    Stop,
}

/// Every noun or name that stands for a check.
pub const CHECK: Tags = tags!(Test | Build | Lint | Types | Checks | Ci);
pub const SUITE: Tags = tags!(UnitSuite | IntegrationSuite | EndToEndSuite);
/// Every way to say that a check passed.
pub const GOOD_NEWS: Tags = tags!(Pass | Absent | SelfVerb | Verified);
pub const TROUBLE: Tags = tags!(Fail | Problem);
/// The operations that move finished work on.
pub const SHIPPING: Tags = tags!(Commit | Push | Merge | PullRequest | Deploy);

/// A set of meanings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tags(u128);

impl Tags {
    pub const NONE: Self = Self(0);

    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn minus(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// The number of each tag in the set.
    pub fn numbers(self) -> impl Iterator<Item = u32> {
        let without_lowest = |bits: &u128| Some(bits & bits.wrapping_sub(1));
        let sets = std::iter::successors(Some(self.0), without_lowest);
        sets.take_while(|bits| *bits != 0).map(u128::trailing_zeros)
    }

    pub const fn within(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    /// Whether the two sets share a meaning.
    pub const fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

/// The union of tags and of sets of them, written `tags!(CHECK | Pass)`.
macro_rules! tags {
    ($($tag:ident)|*) => {
        const {
            use $crate::languages::tag::*;
            Tags::NONE$(.union($tag))*
        }
    };
}
pub(crate) use tags;
