//! With a key, strangers are kept out and nothing readable crosses the wire.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::sync::{Arc, Mutex};

use crate::common::{SERVER, Scratch, Server, WORKER, assert_same, until};

const MODEL: &str = r#"time = { step = 0.1, stop = 5 }
    body = [{ name = "confidential", mass = 1234.5678, u0 = 8765.4321 }]
    spring = [{ from = "ground", to = "confidential", k = 1 }]"#;

/// Passes every connection on to `target`. Returns its own address, and all that has crossed it.
fn recording_relay(target: String) -> (String, Arc<Mutex<Vec<u8>>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (address, recording) = (listener.local_addr().unwrap().to_string(), Arc::<Mutex<Vec<u8>>>::default());
    let tape = recording.clone();
    std::thread::spawn(move || {
        for near in listener.incoming().flatten() {
            let far = TcpStream::connect(&target).unwrap();
            for (mut from, mut to) in [(near.try_clone().unwrap(), far.try_clone().unwrap()), (far, near)] {
                let tape = tape.clone();
                to.set_nodelay(true).unwrap();
                std::thread::spawn(move || {
                    let mut buffer = [0; 1 << 16];
                    while let Ok(len @ 1..) = from.read(&mut buffer) {
                        tape.lock().unwrap().extend(&buffer[..len]);
                        to.write_all(&buffer[..len]).ok();
                    }
                    to.shutdown(Shutdown::Write).ok();
                });
            }
        }
    });
    (address, recording)
}

/// Which of these can be read on the wire: a greeting, a host's name, a body's name, a worker's mass, a row.
fn readable(key: &[&str]) -> [bool; 5] {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, &[&["--launch", "none"], key].concat());
    let (relay, recording) = recording_relay(server.address.clone());
    let _host = scratch.start(WORKER, &[&["--join", &relay, "--name", "secret-host"], key].concat());
    until("the host joins", || server.hosts().pop());
    assert_same(&scratch.run(MODEL, &[&["--server", &relay], key].concat()), &scratch.run(MODEL, &[]));
    let (wire, mass, start) =
        (recording.lock().unwrap(), 1234.5678f64.to_le_bytes(), 8765.4321f64.to_le_bytes());
    [&b"ID bodyspring"[..], b"secret-host", b"confidential", &mass, &start]
        .map(|secret| wire.windows(secret.len()).any(|bytes| bytes == secret))
}

#[test]
fn nothing_readable_crosses_the_wire() {
    assert_eq!(readable(&[]), [true; 5]);
    assert_eq!(readable(&["--key-file", "lab.key"]), [false; 5]);
}

#[test]
fn only_the_key_lets_a_caller_in() {
    let scratch = Scratch::new();
    let (open, _other) =
        (Server::start(&scratch, &[]), Server::start(&scratch, &["--key-file", "other.key"]));
    let locked = Server::start(&scratch, &["--key-file", "lab.key"]);
    assert_eq!(scratch.path("lab.key").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    for (server, key) in
        [(&locked, &[][..]), (&locked, &["--key-file", "other.key"]), (&open, &["--key-file", "lab.key"])]
    {
        scratch
            .start(WORKER, &[&["--join", &server.address], key].concat())
            .finish()
            .expect(1)
            .says(&["key"]);
        scratch.client(&[&["status", "--server", &server.address], key].concat()).expect(1).says(&["key"]);
    }
    assert!(locked.dial().ask("ID client\nSYSTEM 1 1 1\nTIMESTEP 0.1\nINIT 1\nTIME\n").starts_with("ERROR"));
    assert_eq!(locked.hosts(), ["local"]);
    assert!(open.process.stderr().contains("trusts every user"));
}

#[test]
fn a_server_does_not_leave_loopback_without_a_key() {
    let scratch = Scratch::new();
    scratch.start(SERVER, &["--listen", "0.0.0.0:0"]).finish().expect(2).says(&["--key-file"]);
    scratch.write("notes.txt", "not a key");
    scratch
        .start(SERVER, &["--listen", "127.0.0.1:0", "--key-file", "notes.txt"])
        .finish()
        .expect(2)
        .says(&["notes.txt"]);
    assert_eq!(scratch.read("notes.txt"), "not a key");
}

#[test]
fn a_watchdog_removes_only_a_launchers_copy_of_the_key() {
    let scratch = Scratch::new();
    let key = format!("bodyspring-key-1 {}\n", "0".repeat(64));
    for (name, content, stays) in [
        ("lab.key", &*key, true),
        (".bodyspring-notes.key", "mine", true),
        (".bodyspring-1-2.key", &key, false),
    ] {
        scratch.write(name, content);
        // With nothing on its standard input, it takes its server for gone.
        scratch.start(WORKER, &["--bodyspring-watchdog", name, "sleep", "100"]).finish();
        assert_eq!(scratch.path(name).exists(), stays, "{name}");
    }
}
