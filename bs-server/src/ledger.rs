//! The memory that has been promised to runs. What is free says too little: a run that has just been admitted has
//! yet to take its share, and needs the most only during a snapshot.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use bs_protocol::Memory;
use bs_worker::os::own_memory;

/// How long memory may still look used after its claim has ended: workers must exit, and their hosts report it.
const RELEASE_TIME: Duration = Duration::from_secs(3);

/// By pool. All clusters of a process draw on the same memory, so they share this.
static ACCOUNTS: Mutex<BTreeMap<u64, Account>> = Mutex::new(BTreeMap::new());

#[derive(Default)]
struct Account {
    /// What was free when nothing was claimed.
    capacity: u64,
    claimed: u64,
    /// The claims that have ended lately.
    released: Vec<(Instant, u64)>,
}

impl Account {
    /// What can still be promised, when `free` bytes are measured.
    fn available(&mut self, free: u64, now: Instant) -> u64 {
        self.released.retain(|&(when, _)| now < when + RELEASE_TIME);
        let released: u64 = self.released.iter().map(|(_, bytes)| bytes).sum();
        self.capacity = if self.claimed + released == 0 { free } else { self.capacity.max(free) };
        self.capacity.saturating_sub(self.claimed).min(free.saturating_add(released))
    }

    fn release(&mut self, bytes: u64, now: Instant) {
        self.claimed -= bytes;
        match self.released.last_mut() {
            // A sweep ends thousands of claims a second.
            Some((when, earlier)) if now < *when + RELEASE_TIME / 10 => *earlier += bytes,
            _ => self.released.push((now, bytes)),
        }
    }
}

/// While this is held, no other thread can claim what has been found available.
pub(crate) struct Ledger(MutexGuard<'static, BTreeMap<u64, Account>>);

impl Ledger {
    pub(crate) fn lock() -> Ledger {
        Ledger(ACCOUNTS.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// `measured`, less what has been promised and not yet taken.
    pub(crate) fn available(&mut self, measured: Memory) -> Memory {
        Memory {
            free: self.0.entry(measured.pool).or_default().available(measured.free, Instant::now()),
            ..measured
        }
    }

    pub(crate) fn add_to(&mut self, claim: &mut Claim, measured: Memory, bytes: u64) {
        self.available(measured);
        self.0.entry(measured.pool).or_default().claimed += bytes;
        claim.0.push((measured.pool, bytes));
    }
}

/// Bytes in each of some pools, until it is dropped.
#[derive(Default)]
pub(crate) struct Claim(Vec<(u64, u64)>);

impl Claim {
    /// Claims more for the server's own process. The error is the limit that leaves too little.
    pub(crate) fn grow(&mut self, bytes: u64) -> Result<(), Memory> {
        let measured = own_memory();
        let mut ledger = Ledger::lock();
        let least = measured.iter().map(|&memory| ledger.available(memory)).min_by_key(|memory| memory.free);
        least.filter(|memory| memory.free < bytes).map_or(Ok(()), Err)?;
        measured.into_iter().for_each(|memory| ledger.add_to(self, memory, bytes));
        Ok(())
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        for (pool, bytes) in self.0.drain(..) {
            Ledger::lock().0.entry(pool).or_default().release(bytes, Instant::now());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_claim_counts_once_whether_or_not_it_has_been_taken() {
        let (mut account, now) = (Account::default(), Instant::now());
        assert_eq!(account.available(100, now), 100);
        account.claimed = 60;
        assert_eq!([100, 70, 40].map(|free| account.available(free, now)), [40; 3]);
        assert_eq!(account.available(10, now), 10, "another program has taken some");
    }

    #[test]
    fn an_ended_claim_is_available_before_it_is_measured() {
        let (mut account, now) =
            (Account { capacity: 100, claimed: 60, ..Account::default() }, Instant::now());
        account.release(60, now);
        assert_eq!(account.available(40, now), 100);
        assert_eq!(account.available(40, now + RELEASE_TIME), 40);
    }
}
