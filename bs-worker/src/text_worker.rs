//! One body of a chain, with the original program's arguments and its text protocol.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use bs_diagnostic::number_text;
use bs_physics::{Clock, euler_body};
use bs_protocol::DEFAULT_ADDRESS;
use bs_protocol::text::{self, Chain, LONGEST_WORKER_LINE};

const TEST_MODE: i64 = -1;

pub(crate) struct Body {
    id: i64,
    mass: f64,
    /// Position and velocity.
    motion: [f64; 2],
    springs: [Option<f64>; 2],
}

impl Body {
    /// `ID MASS POSITION VELOCITY LEFT RIGHT`. Springs that are left out are absent.
    pub(crate) fn parse(arguments: &[String]) -> Result<Body, String> {
        let [id, mass, position, velocity, springs @ ..] = arguments else {
            return Err("a worker takes ID MASS POSITION VELOCITY LEFT RIGHT".into());
        };
        let spring = |side: usize| springs.get(side).map_or(Ok(None), |word| text::spring(word));
        Ok(Body {
            id: id
                .parse()
                .ok()
                .filter(|&id| id > 0 || id == TEST_MODE)
                .ok_or_else(|| format!("ID counts from 1, or is -1, not {}", text::quoted(id)))?,
            mass: text::positive(mass, "MASS")?,
            motion: [text::finite(position, "POSITION")?, text::finite(velocity, "VELOCITY")?],
            springs: [spring(0)?, spring(1)?],
        })
    }

    fn advance(&mut self, [dt, left, right]: [f64; 3]) {
        let pulls = self
            .springs
            .iter()
            .zip([left, right])
            .filter_map(|(k, neighbour)| Some((*k)? * (neighbour - self.motion[0])));
        self.motion = euler_body(self.motion, pulls.sum(), self.mass, Chain::FRICTION, dt);
    }

    pub(crate) fn serve(self) -> Result<(), String> {
        let address = std::env::var("BS_SERVER").unwrap_or_else(|_| DEFAULT_ADDRESS.into());
        let served = if self.id == TEST_MODE {
            self.run_alone()
        } else {
            TcpStream::connect(&address).and_then(|socket| self.answer(&socket))
        };
        match served {
            Err(error)
                if !matches!(error.kind(), io::ErrorKind::BrokenPipe | io::ErrorKind::ConnectionReset) =>
            {
                Err(format!(
                    "cannot work for the server at {address}: {error}\n  help: BS_SERVER names the server that started this worker"
                ))
            }
            _ => Ok(()),
        }
    }

    /// Ten seconds between two walls. Each row has the time that its position belongs to.
    fn run_alone(mut self) -> io::Result<()> {
        let (clock, mut out) = (Clock::new(0.1), io::stdout().lock());
        (1..=100).try_for_each(|step| {
            self.advance([clock.step(), 0.0, 0.0]);
            writeln!(out, "{} {}", number_text(clock.time(step)), number_text(self.motion[0]))
        })
    }

    fn answer(mut self, mut socket: &TcpStream) -> io::Result<()> {
        socket.set_nodelay(true)?;
        socket.write_all(format!("ID {}\n", self.id).as_bytes())?;
        let (mut reader, keyword) = (BufReader::new(socket), format!("NEWSTATE {}", self.id));
        loop {
            let mut line = String::new();
            reader.by_ref().take(LONGEST_WORKER_LINE as u64).read_line(&mut line)?;
            if !line.ends_with('\n') {
                return Ok(());
            }
            self.advance(text::parse_next(&line).map_err(|unexpected| {
                io::Error::other(line.trim_end().strip_prefix("ERROR ").map_or(unexpected, str::to_owned))
            })?);
            let mut reply = Vec::new();
            text::push_line(&mut reply, &keyword, &self.motion);
            socket.write_all(&reply)?;
        }
    }
}
