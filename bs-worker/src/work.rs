//! What an application implements.

use serde::Serialize;
use serde::de::DeserializeOwned;

/// A value that can travel between processes. It is encoded with postcard, so serde's `flatten` and
/// `untagged` do not work in it.
pub trait Wire: Serialize + DeserializeOwned {}
impl<T: Serialize + DeserializeOwned> Wire for T {}

/// A share of a computation that lives in a worker from round to round.
///
/// It must be deterministic: after a crash it is loaded again, and given the same rounds again.
pub trait Part: Sized + 'static {
    /// Tells it from the program's other parts and tasks.
    const NAME: &str;
    /// What it starts from.
    type Block: Wire;
    /// What a round asks of it.
    type Next: Wire;
    /// What it answers.
    type Reply: Wire;
    /// Its share of a snapshot.
    type Saved: Wire;

    fn load(block: Self::Block) -> Self;
    fn advance(&mut self, next: Self::Next) -> Self::Reply;
    fn save(&self) -> Self::Saved;
}

/// An independent piece of work. After a crash it is run again.
pub trait Task: Wire + 'static {
    /// Tells it from the program's other parts and tasks.
    const NAME: &str;
    type Output: Wire;

    fn run(self) -> Self::Output;
}
