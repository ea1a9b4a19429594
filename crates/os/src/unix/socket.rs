//! TCP.

use std::io::{self, ErrorKind, IoSlice, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::time::Duration;

use tokio::net::TcpSocket;

/// A read or write that can do nothing within the limit fails with `WouldBlock`, and may be tried again.
pub struct TimedSocket(TcpStream);

impl TimedSocket {
    pub fn new(socket: TcpStream, limit: Duration) -> io::Result<TimedSocket> {
        socket.set_read_timeout(Some(limit))?;
        socket.set_write_timeout(Some(limit))?;
        Ok(TimedSocket(socket))
    }

    pub fn read(&self, buffer: &mut [u8]) -> io::Result<usize> {
        (&self.0).read(buffer)
    }

    pub fn write(&self, slices: &[IoSlice]) -> io::Result<usize> {
        (&self.0).write_vectored(slices)
    }

    pub fn shut_down(&self) {
        self.0.shutdown(Shutdown::Both).ok();
    }
}

/// Lets a server listen on a port while the connections of the one before it still linger.
pub fn allow_quick_restart(socket: &TcpSocket) -> io::Result<()> {
    socket.set_reuseaddr(true)
}

/// Whether the error only says that the peer has closed its end.
pub fn is_hang_up(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::ConnectionReset | ErrorKind::BrokenPipe)
}
