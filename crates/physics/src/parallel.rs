//! Filling a long array on every core.

use std::sync::Mutex;

/// Shorter arrays are filled before a thread could start.
const PIECE: usize = 1 << 16;

/// Calls `fill` with pieces of the result, each with the index of its first entry.
pub fn fill_in_parallel(len: usize, fill: impl Fn(usize, &mut [f64]) + Sync) -> Vec<f64> {
    let mut values = vec![0.0; len];
    let pieces = Mutex::new(values.chunks_mut(PIECE).enumerate());
    let next = || pieces.lock().ok()?.next();
    let work = || std::iter::from_fn(next).for_each(|(number, piece)| fill(number * PIECE, piece));
    let cores = if len > PIECE { std::thread::available_parallelism().map_or(1, usize::from) } else { 1 };
    std::thread::scope(|scope| {
        for _ in 1..cores.min(len / PIECE) {
            // A thread that cannot start leaves its share to the others.
            std::thread::Builder::new().spawn_scoped(scope, work).ok();
        }
        work();
    });
    values
}
