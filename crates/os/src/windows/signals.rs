//! Requests from the console to stop. Ctrl-Break takes the place of SIGTERM.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tokio::signal::windows::{ctrl_break, ctrl_c};

pub fn interruption() -> io::Result<impl Future<Output = Option<()>>> {
    ctrl_c().map(|mut signals| async move { signals.recv().await })
}

pub fn termination() -> io::Result<impl Future<Output = Option<()>>> {
    ctrl_break().map(|mut signals| async move { signals.recv().await })
}

/// Only Slurm's hosts ask for this.
pub fn ignore_termination() {}

/// A console that closes ends all its processes, so that cannot be put off.
pub fn watch_interrupts(asked: &Arc<AtomicBool>, at_once: &Arc<AtomicBool>, status: i32) {
    // Without the thread, the keys end the process at once.
    start_watching(asked.clone(), at_once.clone(), status).ok();
}

fn start_watching(asked: Arc<AtomicBool>, at_once: Arc<AtomicBool>, status: i32) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().build()?;
    let (mut interrupts, mut breaks) =
        runtime.block_on(async { io::Result::Ok((ctrl_c()?, ctrl_break()?)) })?;
    let watch = async move {
        loop {
            let insists = tokio::select! {
                _ = interrupts.recv() => asked.load(Ordering::SeqCst),
                _ = breaks.recv() => false,
            };
            if insists || at_once.load(Ordering::SeqCst) {
                exit_at_once(status);
            }
            asked.store(true, Ordering::SeqCst);
        }
    };
    std::thread::Builder::new().spawn(move || runtime.block_on(watch)).map(drop)
}

/// Such a child has a hidden console of its own, where no key is pressed.
pub fn relay_interrupts(
    _on_ctrl_c: impl Fn() + Send + 'static,
    _on_termination: impl Fn() + Send + 'static,
) -> io::Result<()> {
    Ok(())
}

/// It does not wait for an output that another thread holds.
pub fn exit_at_once(status: i32) -> ! {
    std::process::exit(status)
}
