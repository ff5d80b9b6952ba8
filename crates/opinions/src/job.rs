//! Runs `async` code whose only I/O is a [`Need`] that the host answers.
//!
//! Each `await` hands a need to the host and pauses. So a request and its retries read as straight
//! code, although the core itself does no I/O.

use std::cell::RefCell;
use std::future::{Future, poll_fn};
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use turnproof_base::host::{Answer, Need};
use turnproof_base::redact::Redactor;
use turnproof_log::{Body, Row};

use crate::deferred::DeferredMessage;

/// Work that is under way.
pub struct BackgroundJob {
    work: Option<Pin<Box<dyn Future<Output = ()>>>>,
    io: JobIo,
}

/// What a job has produced since it last advanced, and what it needs next.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Advance {
    pub rows: Vec<Row>,
    /// Lines for the host to keep, and hand to the session's next stop.
    pub mail: Vec<String>,
    /// `None` when the work is over.
    pub need: Option<Need>,
}

/// All that a job can do outside itself: ask the host, read the clock, log and leave messages.
#[derive(Clone)]
pub struct JobIo {
    /// A random string, for row ids and jitter.
    pub seed: Rc<str>,
    /// For all that the work sends or logs.
    pub redactor: Redactor,
    shared: Rc<RefCell<Shared>>,
}

#[derive(Default)]
struct Shared {
    now: i64,
    rows: usize,
    answer: Option<Answer>,
    advance: Advance,
}

impl BackgroundJob {
    pub(crate) fn new(
        seed: &str,
        redactor: Redactor,
        work: impl AsyncFnOnce(&JobIo) + 'static,
    ) -> Self {
        let io = JobIo { seed: seed.into(), redactor, shared: Rc::default() };
        let io_of_work = io.clone();
        Self { work: Some(Box::pin(async move { work(&io_of_work).await })), io }
    }

    /// Takes the answer to the last need, or `None` to begin.
    pub fn advance(&mut self, now: i64, answer: Option<Answer>) -> Advance {
        let mut shared = self.io.shared.borrow_mut();
        (shared.now, shared.answer) = (now, Some(answer.unwrap_or(Answer::Declined)));
        drop(shared);
        let mut context = Context::from_waker(Waker::noop());
        self.work.take_if(|work| work.as_mut().poll(&mut context).is_ready());
        std::mem::take(&mut self.io.shared.borrow_mut().advance)
    }
}

impl JobIo {
    pub async fn need(&self, need: Need) -> Answer {
        self.shared.borrow_mut().answer = None;
        self.shared.borrow_mut().advance.need = Some(need);
        poll_fn(|_| self.shared.borrow_mut().answer.take().map_or(Poll::Pending, Poll::Ready)).await
    }

    /// Milliseconds since the Unix epoch.
    pub fn now(&self) -> i64 {
        self.shared.borrow().now
    }

    /// The milliseconds since `then`. Zero when the clock has gone back.
    pub fn since(&self, then: i64) -> u32 {
        u32::try_from(self.now().saturating_sub(then).max(0)).unwrap_or(u32::MAX)
    }

    pub fn log(&self, body: Body) {
        let Shared { now, rows, advance, .. } = &mut *self.shared.borrow_mut();
        advance.rows.push(Row::new(&self.seed, *rows, *now, body, &self.redactor));
        *rows += 1;
    }

    pub fn defer(&self, message: &DeferredMessage) {
        self.shared.borrow_mut().advance.mail.push(message.line());
    }
}
