//! Independent tasks, each given to whichever worker is free.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use bs_diagnostic::Result;
use bs_protocol::{FromWorker, ToWorker};
use bs_worker::Task;

use crate::coordinator::{Effect, Work};
use crate::error::Error;
use crate::rounds::{payload_of, request};

/// Hands out tasks, and may decide on the next ones from the results so far.
pub trait Supervisor {
    type Task: Task;

    /// None means that there is nothing to hand out now. The run ends when no task is out either.
    fn next(&mut self) -> Option<Self::Task>;

    /// Each task's output comes exactly once, in any order; `number` counts the tasks from 0 as they were
    /// handed out. `Break` stops every worker at once and ends the run.
    fn collect(
        &mut self,
        number: usize,
        output: <Self::Task as Task>::Output,
    ) -> Result<ControlFlow<()>, Error>;
}

impl<S: Supervisor> Supervisor for &mut S {
    type Task = S::Task;

    fn next(&mut self) -> Option<S::Task> {
        S::next(self)
    }

    fn collect(
        &mut self,
        number: usize,
        output: <S::Task as Task>::Output,
    ) -> Result<ControlFlow<()>, Error> {
        S::collect(self, number, output)
    }
}

pub(crate) struct Tasks<S> {
    pub(crate) supervisor: S,
    /// The number of the task that each part has, or had.
    numbers: Vec<usize>,
    free: Vec<usize>,
    issued: usize,
    cancelled: bool,
}

impl<S: Supervisor> Tasks<S> {
    pub(crate) fn new(supervisor: S, workers: usize) -> Self {
        let free = (0..workers).rev().collect();
        Tasks { supervisor, numbers: vec![0; workers], free, issued: 0, cancelled: false }
    }
}

impl<S: Supervisor> Work for Tasks<S> {
    fn parts(&self) -> usize {
        self.numbers.len()
    }

    fn load(&self, _: usize) -> Result<Vec<u8>> {
        request(ToWorker::Load { kind: <S::Task as Task>::NAME.into() }, &())
    }

    fn next_request(&mut self) -> Result<Option<(usize, Vec<u8>)>> {
        let Some(&part) = self.free.last().filter(|_| !self.cancelled) else { return Ok(None) };
        let Some(task) = self.supervisor.next() else { return Ok(None) };
        self.free.pop();
        self.numbers[part] = self.issued;
        self.issued += 1;
        Ok(Some((part, request(ToWorker::Next, &task)?)))
    }

    fn collect(&mut self, part: usize, answer: Vec<u8>) -> Result<Effect> {
        self.free.push(part);
        if !self.cancelled {
            let output = payload_of(&answer, &FromWorker::NewState)?;
            self.cancelled = self.supervisor.collect(self.numbers[part], output)?.is_break();
        }
        Ok(Effect::Unchanged)
    }

    fn is_idle(&self) -> bool {
        self.cancelled || self.free.len() == self.numbers.len()
    }

    fn completed(&self) -> u64 {
        (self.issued + self.free.len() - self.numbers.len()) as u64
    }
}

/// Passes the outputs on in the order of the tasks.
pub(crate) struct InOrder<I: Iterator<Item: Task>, F> {
    tasks: std::iter::Fuse<I>,
    each: F,
    early: BTreeMap<usize, <I::Item as Task>::Output>,
    passed: usize,
}

impl<I: Iterator<Item: Task>, F> InOrder<I, F> {
    /// Bounds the outputs that wait for one slow task.
    const MOST_EARLY: usize = 4096;

    pub(crate) fn new(tasks: I, each: F) -> Self {
        InOrder { tasks: tasks.fuse(), each, early: BTreeMap::new(), passed: 0 }
    }
}

impl<I, F> Supervisor for InOrder<I, F>
where
    I: Iterator<Item: Task>,
    F: FnMut(<I::Item as Task>::Output) -> Result<ControlFlow<()>, Error>,
{
    type Task = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        if self.early.len() < Self::MOST_EARLY { self.tasks.next() } else { None }
    }

    fn collect(
        &mut self,
        number: usize,
        output: <I::Item as Task>::Output,
    ) -> Result<ControlFlow<()>, Error> {
        self.early.insert(number, output);
        while let Some(output) = self.early.remove(&self.passed) {
            self.passed += 1;
            if (self.each)(output)?.is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }
}
