//! The kinds of work that an executable can serve, found by name when the server sends one.

use std::marker::PhantomData;

use bs_protocol::{FromWorker, LinkError, Sender, decode};

use crate::work::{Part, Task};

pub(crate) struct Catalog {
    pub(crate) program: &'static str,
    loaders: Vec<(&'static str, Loader)>,
}

/// Takes the whole message and where its payload starts, so that it can be freed before the part is built.
type Loader = fn(Vec<u8>, usize) -> Result<Box<dyn AnyPart>, LinkError>;

impl Catalog {
    pub(crate) fn new(program: &'static str) -> Self {
        Catalog { program, loaders: Vec::new() }
    }

    pub(crate) fn add<P: Part>(&mut self) {
        self.loaders.push((P::NAME, |message, start| {
            let block = decode(&message[start..])?;
            drop(message);
            Ok(Box::new(P::load(block)))
        }));
    }

    pub(crate) fn loader(&self, kind: &str) -> Result<Loader, LinkError> {
        self.loaders.iter().find(|(name, _)| *name == kind).map(|&(_, loader)| loader).ok_or_else(|| {
            LinkError::Garbled(format!(
                "work of the kind {kind:?}, which is not registered with this Program"
            ))
        })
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
pub(crate) struct TaskRunner<T>(PhantomData<T>);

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
