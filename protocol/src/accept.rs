//! The server's end of a new connection, up to its first line.

use std::time::Duration;

use futures_util::SinkExt;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio_util::codec::Framed;

use crate::error::LinkError;
use crate::greeting::LONGEST_GREETING;
use crate::key::Key;
use crate::text::LineCodec;

/// The first byte that a TLS client sends.
const TLS_HANDSHAKE: u8 = 0x16;

/// TCP, with or without TLS.
pub trait Socket: AsyncRead + AsyncWrite + Send + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin> Socket for T {}

/// Every connection starts in lines.
pub type Stream<Codec = LineCodec> = Framed<Box<dyn Socket>, Codec>;

/// With a key, makes the caller prove it. A caller that comes the wrong way is told so in plain text.
pub async fn accept(socket: TcpStream, key: Option<&Key>) -> Result<Stream, LinkError> {
    let in_lines = |socket: Box<dyn Socket>| Framed::new(socket, LineCodec::new(LONGEST_GREETING));
    socket.set_nodelay(true)?;
    let mut first = [0];
    socket.peek(&mut first).await?;
    let reason = match (key, first[0] == TLS_HANDSHAKE) {
        (None, false) => return Ok(in_lines(Box::new(socket))),
        (Some(key), true) => {
            let encrypted = tokio_rustls::TlsAcceptor::from(key.server.clone()).accept(socket).await?;
            return Ok(in_lines(Box::new(encrypted)));
        }
        (Some(_), false) => "this server needs its key: pass --key-file with a copy of it",
        (None, true) => "this server has no key",
    };
    refuse(in_lines(Box::new(socket)), reason).await;
    Err(LinkError::WrongKey)
}

/// Answers `ERROR reason`, and hangs up.
pub async fn refuse(mut stream: Stream, reason: impl std::fmt::Display) {
    let farewell = async {
        stream.send(format!("ERROR {reason}")).await?;
        SinkExt::<String>::close(&mut stream).await?;
        // Closing with bytes unread would reset the connection, and lose the answer.
        Ok::<_, LinkError>(tokio::io::copy(stream.get_mut(), &mut tokio::io::sink()).await?)
    };
    tokio::time::timeout(Duration::from_secs(1), farewell).await.ok();
}
