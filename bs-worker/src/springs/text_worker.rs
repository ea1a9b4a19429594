//! One body of a chain, with the original program's arguments and its text protocol.

use std::io::{self, Read, Write};
use std::net::TcpStream;

use bs_diagnostic::{Diagnostic, Result, number_text};
use bs_physics::{Clock, euler_body};
use bs_protocol::text::{self, BodyLine, LONGEST_WORKER_LINE, LineCodec};
use bs_protocol::{Chain, DEFAULT_ADDRESS, LinkError};
use tokio_util::bytes::BytesMut;
use tokio_util::codec::{Decoder, Encoder};

/// `arguments` are `ID MASS POSITION VELOCITY LEFT RIGHT`. Springs that are left out are absent.
pub(super) fn run(arguments: &[String]) -> Result<()> {
    let body = Body::parse(arguments)
        .map_err(|cause| Diagnostic::new(cause, "as in bs-worker -1 1.0 1.0 0.0 0.1 \"\""))?;
    let address = std::env::var("BS_SERVER").unwrap_or_else(|_| DEFAULT_ADDRESS.into());
    let ended = match body.id {
        Some(id) => body.serve(id, &address),
        None => body.run_alone().map_err(LinkError::from),
    };
    match ended {
        Ok(()) | Err(LinkError::Closed) => Ok(()),
        Err(error) => Err(error.explain(
            format_args!("cannot work for the server at {address}"),
            "BS_SERVER names the server that started this worker",
        )),
    }
}

struct Body {
    /// None for the ID -1, which needs no server.
    id: Option<usize>,
    mass: f64,
    position: f64,
    velocity: f64,
    springs: [Option<f64>; 2],
}

impl Body {
    fn parse(arguments: &[String]) -> Result<Body, String> {
        let [id, mass, position, velocity, springs @ ..] = arguments else {
            return Err("a worker takes ID MASS POSITION VELOCITY LEFT RIGHT".into());
        };
        let spring = |side: usize| springs.get(side).map_or(Ok(None), |word| text::spring(word));
        Ok(Body {
            id: match id.parse::<isize>() {
                Ok(-1) => None,
                Ok(id @ 1..) => Some(id.unsigned_abs()),
                _ => return Err(format!("ID counts from 1, or is -1, not {}", text::quoted(id))),
            },
            mass: text::positive(mass, "MASS")?,
            position: text::finite(position, "POSITION")?,
            velocity: text::finite(velocity, "VELOCITY")?,
            springs: [spring(0)?, spring(1)?],
        })
    }

    fn advance(&mut self, dt: f64, neighbours: [f64; 2]) {
        let pull = |(k, neighbour): (Option<f64>, f64)| Some(k? * (neighbour - self.position));
        let force = self.springs.into_iter().zip(neighbours).filter_map(pull).sum();
        [self.position, self.velocity] =
            euler_body([self.position, self.velocity], force, self.mass, Chain::FRICTION, dt);
    }

    /// Ten seconds between two walls. Each row has the time that its position belongs to.
    fn run_alone(mut self) -> io::Result<()> {
        let clock = Clock::new(0.1);
        (1..=100).try_for_each(|step| {
            self.advance(clock.step(), [0.0; 2]);
            writeln!(io::stdout(), "{} {}", number_text(clock.time(step)), number_text(self.position))
        })
    }

    fn serve(mut self, id: usize, address: &str) -> Result<(), LinkError> {
        let mut socket = TcpStream::connect(address)?;
        socket.set_nodelay(true)?;
        socket.write_all(format!("ID {id}\n").as_bytes())?;
        let mut codec = LineCodec::new(LONGEST_WORKER_LINE);
        let [mut input, mut output] = [BytesMut::new(), BytesMut::new()];
        let mut buffer = [0; 1024];
        loop {
            match socket.read(&mut buffer)? {
                0 => return Ok(()),
                len => input.extend_from_slice(&buffer[..len]),
            }
            while let Some(line) = codec.decode(&mut input)? {
                let BodyLine::Next { dt, left, right } = line else {
                    return Err(unexpected(&line.to_string()));
                };
                self.advance(dt, [left, right]);
                let Body { position, velocity, .. } = self;
                codec.encode(BodyLine::NewState { id, position, velocity }, &mut output)?;
                socket.write_all(&output.split())?;
            }
        }
    }
}

fn unexpected(line: &str) -> LinkError {
    match line.strip_prefix("ERROR ") {
        Some(reason) => LinkError::Refused(reason.to_owned()),
        None => LinkError::Garbled(format!("{} in place of NEXT dt left right", text::quoted(line))),
    }
}
