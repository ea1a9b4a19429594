//! Lets long loops learn that nobody wants their result any more, with no parameter through every layer above them.

use std::cell::RefCell;

use crate::diagnostic::{Diagnostic, Result};

type Question = Option<Box<dyn Fn() -> bool>>;

thread_local! {
    static IS_CANCELLED: RefCell<Question> = const { RefCell::new(None) };
}

/// Puts back the earlier question, also after a panic.
struct Restore(Question);

impl Drop for Restore {
    fn drop(&mut self) {
        IS_CANCELLED.set(self.0.take());
    }
}

/// Once `question` is true it must stay so, and the caller must discard the result: `work` may have cut corners.
pub fn cancellable<T>(question: impl Fn() -> bool + 'static, work: impl FnOnce() -> T) -> T {
    let _restore = Restore(IS_CANCELLED.replace(Some(Box::new(question))));
    work()
}

/// Always false outside `cancellable`.
pub fn is_cancelled() -> bool {
    IS_CANCELLED.with_borrow(|question| question.as_ref().is_some_and(|ask| ask()))
}

pub fn check_cancelled() -> Result<()> {
    if is_cancelled() { Err(Diagnostic::interrupted()) } else { Ok(()) }
}
