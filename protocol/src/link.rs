//! The calling end of a binary connection. It blocks, which gives a worker the shortest round trip.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use bs_diagnostic::Diagnostic;
use bs_os::TimedSocket;
use rustls::ClientConnection;
use serde::Serialize;
use tokio_util::bytes::BytesMut;
use tokio_util::codec::Decoder;

use crate::binary::frames::{FrameCodec, HEARTBEAT, READ_SIZE, encode_in_frames};
use crate::error::LinkError;
use crate::greeting::{GREETING_DEADLINE, Greeting, HEARTBEATS_PER_TIMEOUT};
use crate::key::{CERTIFICATE_NAME, Key};
use crate::text::LineCodec;

/// Silence is counted in waits of this length, so that time spent stopped is not blamed on the server.
const TICK: Duration = Duration::from_millis(100);

/// What the two halves of a link share: they need the same TLS state.
struct Connection {
    socket: Arc<TimedSocket>,
    tls: Option<ClientConnection>,
    timeout: Duration,
}

impl Connection {
    fn write(&mut self, bytes: &[u8]) -> Result<(), LinkError> {
        let mut socket = TimedWriter { socket: &self.socket, timeout: self.timeout };
        let Some(tls) = &mut self.tls else { return socket.write_all(bytes).map_err(Into::into) };
        tls.writer().write_all(bytes)?;
        while tls.wants_write() {
            tls.write_tls(&mut socket)?;
        }
        Ok(())
    }

    fn decrypt(&mut self, mut raw: &[u8], plain: &mut BytesMut) -> Result<(), LinkError> {
        let Some(tls) = &mut self.tls else {
            plain.extend_from_slice(raw);
            return Ok(());
        };
        while !raw.is_empty() && tls.read_tls(&mut raw)? > 0 {
            let state = tls.process_new_packets().map_err(|error| match tls.is_handshaking() {
                true => LinkError::WrongKey,
                false => LinkError::Garbled(format!("damaged data ({error})")),
            })?;
            let start = plain.len();
            plain.resize(start + state.plaintext_bytes_to_read(), 0);
            tls.reader().read_exact(&mut plain[start..])?;
        }
        if tls.wants_write() { self.write(&[]) } else { Ok(()) }
    }
}

/// Gives up on a write once the socket has taken nothing for `timeout`.
struct TimedWriter<'a> {
    socket: &'a TimedSocket,
    timeout: Duration,
}

impl Write for TimedWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_vectored(&[io::IoSlice::new(bytes)])
    }

    fn write_vectored(&mut self, slices: &[io::IoSlice]) -> io::Result<usize> {
        let mut waited = Duration::ZERO;
        while waited < self.timeout {
            match self.socket.write(slices) {
                Err(error) if is_timeout(&error) => waited += TICK,
                result => return result,
            }
        }
        Err(io::Error::new(ErrorKind::TimedOut, "the server takes nothing that is sent"))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn is_timeout(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted)
}

/// The sending half of a link. A clone may send from another thread, if its messages fit in one frame.
#[derive(Clone)]
pub struct Sender {
    connection: Arc<Mutex<Connection>>,
    buffer: Vec<u8>,
}

fn lock(connection: &Mutex<Connection>) -> MutexGuard<'_, Connection> {
    connection.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Sender {
    pub fn send(&mut self, message: &impl Serialize) -> Result<(), LinkError> {
        encode_in_frames(message, &mut self.buffer, |frame| lock(&self.connection).write(frame))
    }

    /// Sends heartbeats from a thread of its own, and calls `on_loss` when they can no longer be sent.
    pub fn start_heartbeats(&self, on_loss: fn()) -> Result<(), Diagnostic> {
        let connection = self.connection.clone();
        let interval = (lock(&connection).timeout / HEARTBEATS_PER_TIMEOUT).min(Duration::from_secs(1));
        let send_heartbeats = move || {
            while lock(&connection).write(&HEARTBEAT.header()).is_ok() {
                std::thread::sleep(interval);
            }
            on_loss();
        };
        let thread = std::thread::Builder::new().spawn(send_heartbeats);
        thread
            .map(drop)
            .map_err(|error| Diagnostic::failure(format_args!("cannot start a thread: {error}"), ""))
    }
}

pub struct Link {
    pub sender: Sender,
    socket: Arc<TimedSocket>,
    timeout: Duration,
    silence: Duration,
    /// What the last read gave, before decryption.
    raw: Vec<u8>,
    /// What has yet to be decoded.
    input: BytesMut,
    codec: FrameCodec,
}

impl Link {
    pub fn connect(address: &str, key: Option<&Key>, greeting: &Greeting) -> Result<Link, LinkError> {
        let socket = dial(address).map_err(LinkError::Io)?;
        socket.set_nodelay(true)?;
        let socket = Arc::new(TimedSocket::new(socket, TICK)?);
        let tls = key.map(start_tls).transpose().map_err(|error| LinkError::Io(io::Error::other(error)))?;
        let mut connection = Connection { socket: socket.clone(), tls, timeout: GREETING_DEADLINE };
        connection.write(format!("{greeting}\n").as_bytes())?;
        let mut link = Link {
            sender: Sender { connection: Arc::new(Mutex::new(connection)), buffer: Vec::new() },
            socket,
            timeout: GREETING_DEADLINE,
            silence: Duration::ZERO,
            raw: vec![0; READ_SIZE],
            input: BytesMut::new(),
            codec: FrameCodec::default(),
        };
        link.timeout = link.read_answer()?;
        lock(&link.sender.connection).timeout = link.timeout;
        Ok(link)
    }

    /// The server's answer to the greeting, which gives its timeout.
    fn read_answer(&mut self) -> Result<Duration, LinkError> {
        let stranger = || LinkError::Garbled("an answer that is not a bodyspring server's".into());
        let mut lines: LineCodec = LineCodec::new(READ_SIZE);
        let answer = loop {
            match lines.decode(&mut self.input).map_err(|_| stranger())? {
                Some(line) => break line,
                None => self.read()?,
            }
        };
        match answer.split_once(' ') {
            Some(("OK", millis)) => millis.parse().map(Duration::from_millis).map_err(|_| stranger()),
            Some(("ERROR", reason)) => Err(LinkError::Refused(reason.to_owned())),
            _ => Err(stranger()),
        }
    }

    /// Adds to `input` what arrives within a tick.
    fn read(&mut self) -> Result<(), LinkError> {
        match self.socket.read(&mut self.raw) {
            Ok(0) => Err(LinkError::Closed),
            Ok(len) => {
                self.silence = Duration::ZERO;
                lock(&self.sender.connection).decrypt(&self.raw[..len], &mut self.input)
            }
            Err(error) if is_timeout(&error) => {
                self.silence += TICK;
                if self.silence > self.timeout { Err(LinkError::Silent(self.timeout)) } else { Ok(()) }
            }
            Err(error) => Err(error.into()),
        }
    }

    /// The next message, or None after a short wait in which none was completed.
    pub fn poll(&mut self) -> Result<Option<Vec<u8>>, LinkError> {
        if let Some(message) = self.codec.decode(&mut self.input)? {
            return Ok(Some(message));
        }
        match self.read() {
            Ok(()) => self.codec.decode(&mut self.input),
            Err(LinkError::Closed) => {
                self.codec.decode_eof(&mut self.input)?.map(Some).ok_or(LinkError::Closed)
            }
            Err(error) => Err(error),
        }
    }

    /// Also for the senders, whose heartbeats would otherwise keep the connection alive.
    pub fn close(self) {
        self.socket.shut_down();
    }

    pub fn receive(&mut self) -> Result<Vec<u8>, LinkError> {
        loop {
            if let Some(message) = self.poll()? {
                return Ok(message);
            }
        }
    }
}

fn dial(address: &str) -> io::Result<TcpStream> {
    let mut outcome = Err(io::Error::new(ErrorKind::NotFound, "that name has no address"));
    for candidate in address.to_socket_addrs()? {
        outcome = TcpStream::connect_timeout(&candidate, GREETING_DEADLINE);
        if outcome.is_ok() {
            break;
        }
    }
    outcome
}

fn start_tls(key: &Key) -> Result<ClientConnection, Box<dyn std::error::Error + Send + Sync>> {
    let mut tls = ClientConnection::new(key.client.clone(), CERTIFICATE_NAME.try_into()?)?;
    // A frame is encrypted whole; frames themselves are bounded.
    tls.set_buffer_limit(None);
    Ok(tls)
}
