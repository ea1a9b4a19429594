//! The kinds of work that an executable can serve, found by name when the server sends one.

use std::marker::PhantomData;

use bs_protocol::{FromWorker, LinkError, Sender, decode};

use crate::work::{Part, Task};

/// The parts and tasks that an executable can serve.
pub struct Program {
    pub(crate) name: &'static str,
    loaders: Vec<(&'static str, Loader)>,
}

/// Takes the whole message and where its payload starts, so that it can be freed before the part is built.
type Loader = fn(Vec<u8>, usize) -> Result<Box<dyn AnyPart>, LinkError>;

impl Program {
    /// `name` is one word, and the same as its cluster's: a server admits only hosts of its own program.
    pub fn new(name: &'static str) -> Self {
        Program { name, loaders: Vec::new() }
    }

    #[must_use]
    pub fn part<P: Part>(mut self) -> Self {
        self.loaders.push((P::NAME, |message, start| {
            let block = decode(&message[start..])?;
            drop(message);
            Ok(Box::new(P::load(block)))
        }));
        self
    }

    #[must_use]
    pub fn task<T: Task>(self) -> Self {
        self.part::<TaskRunner<T>>()
    }

    pub(crate) fn loader(&self, kind: &str) -> Result<Loader, LinkError> {
        let unknown = || format!("work of the kind {kind:?}, which is not registered with this Program");
        let found = self.loaders.iter().find(|(name, _)| *name == kind);
        found.map(|&(_, loader)| loader).ok_or_else(|| LinkError::Garbled(unknown()))
    }
}

/// A part of any type, which takes and sends its messages encoded.
pub(crate) trait AnyPart {
    fn answer_next(&mut self, payload: &[u8], sender: &mut Sender) -> Result<(), LinkError>;
    fn answer_save(&self, sender: &mut Sender) -> Result<(), LinkError>;
}

impl<P: Part> AnyPart for P {
    fn answer_next(&mut self, payload: &[u8], sender: &mut Sender) -> Result<(), LinkError> {
        sender.send(&(FromWorker::NewState, self.advance(decode(payload)?)))
    }

    fn answer_save(&self, sender: &mut Sender) -> Result<(), LinkError> {
        sender.send(&(FromWorker::Saved, self.save()))
    }
}

/// A part that runs one task a round, and so has nothing to load or save.
struct TaskRunner<T>(PhantomData<T>);

impl<T: Task> Part for TaskRunner<T> {
    const NAME: &str = T::NAME;
    type Block = ();
    type Next = T;
    type Reply = T::Output;
    type Saved = ();

    fn load((): ()) -> Self {
        TaskRunner(PhantomData)
    }

    fn advance(&mut self, task: T) -> T::Output {
        task.run()
    }

    fn save(&self) {}
}
