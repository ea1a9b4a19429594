//! TCP.

use std::io::{self, ErrorKind, IoSlice, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use tokio::net::TcpSocket;

/// Winsock may lose bytes when a socket's own timeout expires. So this one never blocks, and waits in `poll`.
pub struct TimedSocket {
    socket: TcpStream,
    limit: Timespec,
}

impl TimedSocket {
    pub fn new(socket: TcpStream, limit: Duration) -> io::Result<TimedSocket> {
        socket.set_nonblocking(true)?;
        Ok(TimedSocket { socket, limit: limit.try_into().map_err(io::Error::other)? })
    }

    pub fn read(&self, buffer: &mut [u8]) -> io::Result<usize> {
        self.when_ready(PollFlags::RDNORM, |mut socket| socket.read(buffer))
    }

    pub fn write(&self, slices: &[IoSlice]) -> io::Result<usize> {
        self.when_ready(PollFlags::WRNORM, |mut socket| socket.write_vectored(slices))
    }

    pub fn shut_down(&self) {
        self.socket.shutdown(Shutdown::Both).ok();
    }

    fn when_ready(
        &self,
        readiness: PollFlags,
        mut transfer: impl FnMut(&TcpStream) -> io::Result<usize>,
    ) -> io::Result<usize> {
        match transfer(&self.socket) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => {
                poll(&mut [PollFd::new(&self.socket, readiness)], Some(&self.limit))?;
                transfer(&self.socket)
            }
            outcome => outcome,
        }
    }
}

/// That is the default. Here `SO_REUSEADDR` would let a second server take the port of one that is running.
pub fn allow_quick_restart(_socket: &TcpSocket) -> io::Result<()> {
    Ok(())
}

/// Writing to a peer that has closed aborts the connection.
pub fn is_hang_up(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::ConnectionReset | ErrorKind::ConnectionAborted | ErrorKind::BrokenPipe)
}
