//! The shell's control flow, as a program that only jumps forward and only knows pass from fail.
//!
//! Every way in which a line can have run is a path through its flow. Those that contradict the
//! record are struck out, and a step's ending is known when all the remaining paths agree on it.

use super::Ending;

/// An exit status, with all failures taken as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Zero,
    NonZero,
}

impl Status {
    pub fn of(code: i32) -> Self {
        if code == 0 { Self::Zero } else { Self::NonZero }
    }

    fn negated(self) -> Self {
        if self == Self::Zero { Self::NonZero } else { Self::Zero }
    }
}

/// One instruction. A jump holds the position of its target.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Op {
    /// Runs the step with this index.
    Run(usize),
    Set(Status),
    /// The status may now be anything.
    Forget,
    Negate,
    Jump(usize),
    JumpIf(Status, usize),
    MayJump(usize),
    /// Ends a part of a pipeline, whose status `PIPESTATUS` can name by this position.
    Part,
    /// Starts a pipeline under `pipefail`.
    PipeStart,
    /// Ends a part of it, and remembers if that part failed.
    PipePart,
    /// Ends it, with a failure if any part failed.
    PipeEnd,
    /// The same end, where `pipefail` may or may not be set.
    PipeMayEnd,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Flow {
    ops: Vec<Op>,
    /// The line ends by exiting with the status that it had at this position.
    pub exits_as: Option<usize>,
}

/// The ways in which one step may have gone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Ways {
    pub succeeds: bool,
    pub fails: bool,
    /// It is reached and cannot start, as when its program is not found.
    pub fails_to_start: bool,
    pub skipped: bool,
}

impl Ways {
    pub const ANY: Self =
        Self { succeeds: true, fails: true, fails_to_start: false, skipped: true };
}

/// What the record allows. A path through the flow has to agree with all of it.
#[derive(Clone, Debug)]
pub struct Constraints {
    pub exit: Option<Status>,
    pub steps: Vec<Ways>,
    /// Whenever the flow passes this position, it does so with this status.
    pub statuses: Vec<(usize, Status)>,
    /// Steps that may have run any number of times, so that only "never" can be known of them.
    pub untracked: Vec<bool>,
}

#[derive(Clone, Copy)]
struct State {
    status: Status,
    /// `NonZero` once a part of the current pipeline has failed.
    pipe: Status,
}

impl State {
    const ALL: [Self; 4] = [
        Self { status: Status::Zero, pipe: Status::Zero },
        Self { status: Status::Zero, pipe: Status::NonZero },
        Self { status: Status::NonZero, pipe: Status::Zero },
        Self { status: Status::NonZero, pipe: Status::NonZero },
    ];

    fn index(self) -> usize {
        self.status as usize * 2 + self.pipe as usize
    }
}

impl Flow {
    /// The position of the next instruction.
    pub fn here(&self) -> usize {
        self.ops.len()
    }

    pub fn push(&mut self, op: Op) -> usize {
        self.ops.push(op);
        self.ops.len() - 1
    }

    /// Points the jump at `position` to the next instruction.
    pub fn land(&mut self, position: usize) {
        let here = self.here();
        if let Op::Jump(to) | Op::JumpIf(_, to) | Op::MayJump(to) = &mut self.ops[position] {
            *to = here;
        }
    }

    /// Each step's ending, or `None` if no path fits the record.
    pub fn endings(&self, allowed: &Constraints) -> Option<Vec<Ending>> {
        let ways = self.ways(allowed)?;
        let ending_of = |step: usize| ending(ways[step], allowed.untracked[step]);
        let mut endings: Vec<Ending> = (0..ways.len()).map(ending_of).collect();

        // Suppose that no step in doubt failed. If that cannot be, then each one whose failure alone
        // would explain the record is a suspect.
        let doubted: Vec<usize> = (0..ways.len())
            .filter(|&step| endings[step] == Ending::Unknown)
            .filter(|&step| ways[step].fails && !allowed.untracked[step])
            .collect();
        let mut supposed = allowed.clone();
        doubted.iter().for_each(|&step| supposed.steps[step].fails = false);
        if !doubted.is_empty() && self.ways(&supposed).is_none() {
            for step in doubted {
                supposed.steps[step].fails = true;
                if self.ways(&supposed).is_some() {
                    endings[step] = Ending::MaybeFailed;
                }
                supposed.steps[step].fails = false;
            }
        }
        Some(endings)
    }

    /// The ways in which each step goes on the paths that fit.
    fn ways(&self, allowed: &Constraints) -> Option<Vec<Ways>> {
        let end = self.here();
        let viable = self.viable(allowed);
        let mut reached = vec![[false; 4]; end + 1];
        reached[0] = viable[0];
        if !reached[0].contains(&true) {
            return None;
        }
        let mut ways = vec![Ways::default(); allowed.steps.len()];
        let mut furthest = 0;
        for (at, &op) in self.ops.iter().enumerate() {
            let jumped_over = furthest > at;
            let from = reached[at];
            for state in State::ALL.into_iter().filter(|state| from[state.index()]) {
                for (to, next) in self.moves(at, state, allowed).into_iter().flatten() {
                    if viable[to][next.index()] {
                        reached[to][next.index()] = true;
                        furthest = furthest.max(to);
                        if let Op::Run(step) = op {
                            ways[step].add(allowed.steps[step], next.status);
                        }
                    }
                }
            }
            if let Op::Run(step) = op {
                ways[step].skipped = jumped_over;
            }
        }
        Some(ways)
    }

    /// For each position, the states from which the rest of the record can be met.
    fn viable(&self, allowed: &Constraints) -> Vec<[bool; 4]> {
        let end = self.here();
        let mut viable = vec![[true; 4]; end + 1];
        let exit = allowed.exit.into_iter().flat_map(|exit| {
            [Some(end), self.exits_as].into_iter().flatten().map(move |at| (at, exit))
        });
        for (at, status) in allowed.statuses.iter().copied().chain(exit) {
            for state in State::ALL.into_iter().filter(|state| state.status != status) {
                viable[at][state.index()] = false;
            }
        }
        // No jump may pass the nearest step that is known to have run.
        let mut barrier = end;
        for at in (0..end).rev() {
            for state in State::ALL {
                let mut moves = self.moves(at, state, allowed).into_iter().flatten();
                let goes_on = moves.any(|(to, next)| to <= barrier && viable[to][next.index()]);
                viable[at][state.index()] &= goes_on;
            }
            if matches!(self.ops[at], Op::Run(step) if !allowed.steps[step].skipped) {
                barrier = at;
            }
        }
        viable
    }

    /// The positions and states that the instruction at `at` can lead to from `state`.
    fn moves(&self, at: usize, state: State, allowed: &Constraints) -> [Option<(usize, State)>; 2] {
        let on_with = |status| Some((at + 1, State { status, ..state }));
        let on = on_with(state.status);
        match self.ops[at] {
            Op::Run(step) => {
                let ways = allowed.steps[step];
                [
                    on_with(Status::Zero).filter(|_| ways.succeeds),
                    on_with(Status::NonZero).filter(|_| ways.fails || ways.fails_to_start),
                ]
            }
            Op::Set(status) => [on_with(status), None],
            Op::Forget => [on_with(Status::Zero), on_with(Status::NonZero)],
            Op::Negate => [on_with(state.status.negated()), None],
            Op::Jump(to) => [Some((to, state)), None],
            Op::JumpIf(status, to) if status == state.status => [Some((to, state)), None],
            Op::MayJump(to) => [Some((to, state)), on],
            Op::PipeStart => [Some((at + 1, State { pipe: Status::Zero, ..state })), None],
            Op::PipePart if state.status == Status::NonZero => {
                [Some((at + 1, State { pipe: Status::NonZero, ..state })), None]
            }
            Op::PipeEnd => [on_with(state.pipe), None],
            Op::PipeMayEnd => [on_with(state.pipe), on],
            Op::JumpIf(..) | Op::Part | Op::PipePart => [on, None],
        }
    }
}

impl Ways {
    /// Adds those of the `allowed` ways that end in `status`.
    fn add(&mut self, allowed: Self, status: Status) {
        match status {
            Status::Zero => self.succeeds = true,
            Status::NonZero => {
                (self.fails, self.fails_to_start) = (allowed.fails, allowed.fails_to_start)
            }
        }
    }
}

fn ending(ways: Ways, untracked: bool) -> Ending {
    match (ways.succeeds, ways.fails, ways.fails_to_start || ways.skipped) {
        (false, false, _) => Ending::NotRun,
        _ if untracked => Ending::Unknown,
        (true, false, false) => Ending::Succeeded,
        (false, true, false) => Ending::Failed,
        _ => Ending::Unknown,
    }
}
