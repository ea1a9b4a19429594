//! Work in lock-step rounds: every part is asked, and all answers are collected together.

use bs_diagnostic::{Diagnostic, Result};
use bs_protocol::{FromWorker, GARBLED_CURE, LinkError, ToWorker, decode, decode_start, encode, try_encode};
use bs_worker::{Part, Wire};

use crate::coordinator::{Divisible, Effect, Outlook, Work};
use crate::error::Error;

/// The server's side of a computation in rounds. It owns the last snapshot, and routes what the parts exchange.
pub trait Plan {
    type Part: Part;

    /// How many parts there are, and so how many workers. It is asked once, at the start.
    fn parts(&self) -> usize;

    /// What `part` starts from, as of the last snapshot.
    fn block(&self, part: usize) -> <Self::Part as Part>::Block;

    /// What the next round asks of each part, or None when there is nothing more to do.
    fn next(&mut self) -> Option<Vec<<Self::Part as Part>::Next>>;

    /// The answers, in the order of the parts. They come exactly once a round, whatever crashes.
    fn collect(&mut self, replies: Vec<<Self::Part as Part>::Reply>) -> Result<(), Error>;

    /// What the parts saved between two rounds. From now on `block` must start from here.
    fn snapshot(&mut self, saves: Vec<<Self::Part as Part>::Saved>);

    /// Whether the next round undoes the last, so that a snapshot must wait for it.
    #[doc(hidden)]
    fn is_rewinding(&self) -> bool {
        false
    }
}

impl<P: Plan> Plan for &mut P {
    type Part = P::Part;

    fn parts(&self) -> usize {
        P::parts(self)
    }

    fn block(&self, part: usize) -> <P::Part as Part>::Block {
        P::block(self, part)
    }

    fn next(&mut self) -> Option<Vec<<P::Part as Part>::Next>> {
        P::next(self)
    }

    fn collect(&mut self, replies: Vec<<P::Part as Part>::Reply>) -> Result<(), Error> {
        P::collect(self, replies)
    }

    fn snapshot(&mut self, saves: Vec<<P::Part as Part>::Saved>) {
        P::snapshot(self, saves);
    }

    fn is_rewinding(&self) -> bool {
        P::is_rewinding(self)
    }
}

/// A plan whose parts can change. Its methods are those of `Divisible`.
pub(crate) trait DivisiblePlan: Plan {
    fn outlook(&self) -> Option<Outlook>;
    fn sizes(&self) -> Vec<usize>;
    fn split(&mut self, shares: &[f64]);
}

pub(crate) struct Rounds<P> {
    pub(crate) plan: P,
    parts: usize,
    /// In reverse order of the parts.
    unsent: Vec<Vec<u8>>,
    answers: Vec<Vec<u8>>,
    awaited: usize,
    saving: bool,
    wants_snapshot: bool,
    /// Whether a round has passed since the last snapshot.
    is_ahead: bool,
    completed: u64,
}

impl<P: Plan> Rounds<P> {
    pub(crate) fn new(plan: P) -> Self {
        Rounds {
            parts: plan.parts(),
            plan,
            unsent: Vec::new(),
            answers: Vec::new(),
            awaited: 0,
            saving: false,
            wants_snapshot: false,
            is_ahead: false,
            completed: 0,
        }
    }

    fn begin(&mut self) -> Result<()> {
        self.saving = !self.plan.is_rewinding() && std::mem::take(&mut self.wants_snapshot) && self.is_ahead;
        if self.saving {
            self.unsent = vec![encode(&ToWorker::Save); self.parts];
        } else if let Some(requests) = self.plan.next() {
            if requests.len() != self.parts {
                let cause = format!("Plan::next gave {} requests for {} parts", requests.len(), self.parts);
                return Err(Diagnostic::failure(cause, "give one for each part, or None to end the run"));
            }
            self.unsent =
                requests.iter().rev().map(|next| request(ToWorker::Next, next)).collect::<Result<_>>()?;
        }
        self.awaited = self.unsent.len();
        self.answers.resize(self.awaited, Vec::new());
        Ok(())
    }

    fn decode_all<T: Wire>(&mut self, expected: FromWorker) -> Result<Vec<T>> {
        self.answers.drain(..).map(|answer| payload_of(&answer, &expected)).collect()
    }
}

pub(crate) fn request(header: ToWorker, payload: &impl Wire) -> Result<Vec<u8>> {
    Ok(try_encode(&(header, payload))?)
}

pub(crate) fn payload_of<T: Wire>(answer: &[u8], expected: &FromWorker) -> Result<T> {
    let payload = match decode_start::<FromWorker>(answer) {
        Ok((header, payload)) if header == *expected => decode(payload),
        Ok((header, _)) => Err(LinkError::Garbled(format!("{header:?} in place of {expected:?}"))),
        Err(error) => Err(error),
    };
    payload.map_err(|error| error.explain("a worker's answer makes no sense", GARBLED_CURE))
}

impl<P: Plan> Work for Rounds<P> {
    fn parts(&self) -> usize {
        self.parts
    }

    fn load(&self, part: usize) -> Result<Vec<u8>> {
        request(ToWorker::Load { kind: <P::Part as Part>::NAME.into() }, &self.plan.block(part))
    }

    fn next_request(&mut self) -> Result<Option<(usize, Vec<u8>)>> {
        if self.awaited == 0 {
            self.begin()?;
        }
        Ok(self.unsent.pop().map(|request| (self.parts - 1 - self.unsent.len(), request)))
    }

    fn collect(&mut self, part: usize, answer: Vec<u8>) -> Result<Effect> {
        self.answers[part] = answer;
        self.awaited -= 1;
        match (self.saving, self.awaited) {
            (true, 0) => {
                let saves = self.decode_all(FromWorker::Saved)?;
                self.plan.snapshot(saves);
                self.is_ahead = false;
                Ok(Effect::Snapshot)
            }
            (true, _) => Ok(Effect::Unchanged),
            (false, 0) => {
                let replies = self.decode_all(FromWorker::NewState)?;
                self.is_ahead = true;
                self.completed += 1;
                Ok(self.plan.collect(replies).map(|()| Effect::Changed)?)
            }
            (false, _) => Ok(Effect::Changed),
        }
    }

    fn request_snapshot(&mut self) {
        self.wants_snapshot = true;
    }

    fn is_idle(&self) -> bool {
        self.awaited == 0
    }

    fn completed(&self) -> u64 {
        self.completed
    }
}

impl<P: DivisiblePlan> Divisible for Rounds<P> {
    fn outlook(&self) -> Option<Outlook> {
        self.plan.outlook()
    }

    fn sizes(&self) -> Vec<usize> {
        self.plan.sizes()
    }

    fn is_at_snapshot(&self) -> bool {
        !self.is_ahead
    }

    fn split(&mut self, shares: &[f64]) {
        self.plan.split(shares);
        self.parts = self.plan.parts();
    }
}
