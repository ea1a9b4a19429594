//! A shared secret, and the TLS identity that both ends derive from it.
//!
//! The secret seeds an Ed25519 key pair. Each end presents that pair's certificate and trusts no other.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::Arc;

use bs_diagnostic::{Diagnostic, Result};
use ring::digest::{SHA256, digest};
use ring::rand::{SecureRandom, SystemRandom};
use rustls::crypto::CryptoProvider;
use rustls::crypto::ring::kx_group;
use rustls::pki_types::{PrivateKeyDer, PrivatePkcs8KeyDer};
use rustls::server::WebPkiClientVerifier;
use rustls::{ClientConfig, RootCertStore, ServerConfig};
use tempfile::NamedTempFile;

pub(crate) const CERTIFICATE_NAME: &str = "bodyspring";
/// A key file is one line: this, a space, and 64 hexadecimal digits.
const LABEL: &str = "bodyspring-key-1";
/// What RFC 8410 puts before the 32 bytes of an Ed25519 private key.
const PKCS8_PREFIX: [u8; 16] = [0x30, 0x2e, 2, 1, 0, 0x30, 5, 6, 3, 0x2b, 0x65, 0x70, 4, 0x22, 4, 0x20];

#[derive(Clone)]
pub struct Key {
    digits: String,
    pub(crate) client: Arc<ClientConfig>,
    pub(crate) server: Arc<ServerConfig>,
}

impl Key {
    pub fn generate() -> Result<Key> {
        let mut secret = [0u8; 32];
        SystemRandom::new()
            .fill(&mut secret)
            .map_err(|_| Diagnostic::failure("the system gave no random numbers for a key", ""))?;
        Key::from_digits(secret.iter().map(|byte| format!("{byte:02x}")).collect())
    }

    /// Forgives what editors add: a byte-order mark, line ends and spaces.
    pub fn parse(text: &str) -> Result<Key> {
        let is_secret = |word: &str| word.len() == 64 && word.bytes().all(|digit| digit.is_ascii_hexdigit());
        match text.trim_start_matches('\u{feff}').split_whitespace().collect::<Vec<_>>()[..] {
            [LABEL, digits] if is_secret(digits) => Key::from_digits(digits.to_ascii_lowercase()),
            _ => Err(Diagnostic::new(format!("it does not hold `{LABEL}` and 64 hexadecimal digits"), "")),
        }
    }

    /// As a key file holds it.
    pub fn line(&self) -> String {
        format!("{LABEL} {}\n", self.digits)
    }

    /// The path `-` means the first line of standard input.
    pub fn read(path: &Path) -> Result<Key> {
        let mut bytes = Vec::new();
        let read = match path.to_str() {
            Some("-") => io::BufRead::read_until(&mut io::stdin().lock().take(4096), b'\n', &mut bytes),
            _ => File::open(path).and_then(|file| file.take(4096).read_to_end(&mut bytes)),
        };
        let unusable = |cause: String| {
            Diagnostic::new(
                format_args!("cannot use the key file {}: {cause}", path.display()),
                "copy the file that `bs-server --key-file NEW` creates",
            )
        };
        read.map_err(|error| unusable(error.to_string()))?;
        Key::parse(&String::from_utf8_lossy(&bytes)).map_err(|error| unusable(error.cause))
    }

    pub fn read_or_create(path: &Path) -> Result<Key> {
        // Of two servers that start together, the second finds the first one's key.
        if path.to_str() != Some("-")
            && !path.exists()
            && let Err(error) = Key::generate()?.write_new(path)
            && error.kind() != io::ErrorKind::AlreadyExists
        {
            let cause = format!("cannot create the key file {}: {error}", path.display());
            return Err(Diagnostic::new(cause, "name a file in a folder of yours"));
        }
        Key::read(path)
    }

    /// The file appears whole, and for its owner alone.
    pub fn write_new(&self, path: &Path) -> io::Result<()> {
        let mut draft = NamedTempFile::new_in(path.parent().unwrap_or(path))?;
        draft.write_all(self.line().as_bytes())?;
        draft.as_file().sync_all()?;
        // Some file systems can only rename in a way that would replace another file.
        draft.persist_noclobber(path).or_else(|refusal| match path.exists() {
            true => Err(refusal),
            false => refusal.file.persist(path),
        })?;
        Ok(())
    }

    fn from_digits(digits: String) -> Result<Key> {
        let (client, server) = configure(&digits)
            .map_err(|error| Diagnostic::failure(format_args!("cannot set up encryption: {error}"), ""))?;
        Ok(Key { digits, client: Arc::new(client), server: Arc::new(server) })
    }
}

fn configure(digits: &str) -> Result<(ClientConfig, ServerConfig), Box<dyn std::error::Error>> {
    let private =
        PrivatePkcs8KeyDer::from([&PKCS8_PREFIX, digest(&SHA256, digits.as_bytes()).as_ref()].concat());
    let pair = rcgen::KeyPair::from_pkcs8_der_and_sign_algo(&private, &rcgen::PKCS_ED25519)?;
    let certificate =
        rcgen::CertificateParams::new([CERTIFICATE_NAME.to_owned()])?.self_signed(&pair)?.der().clone();
    let mut roots = RootCertStore::empty();
    roots.add(certificate.clone())?;
    let roots = Arc::new(roots);
    let private = PrivateKeyDer::from(private);
    #[allow(deprecated, reason = "the post-quantum provider would add a large C library to every build")]
    let provider = rustls::crypto::ring::default_provider();
    // The provider would offer P-384 first, which adds milliseconds to every connection.
    let provider = Arc::new(CryptoProvider { kx_groups: vec![kx_group::X25519], ..provider });
    let client = ClientConfig::builder_with_provider(provider.clone())
        .with_protocol_versions(&[&rustls::version::TLS13])?
        .with_root_certificates(roots.clone())
        .with_client_auth_cert(vec![certificate.clone()], private.clone_key())?;
    let mut server = ServerConfig::builder_with_provider(provider.clone())
        .with_protocol_versions(&[&rustls::version::TLS13])?
        .with_client_cert_verifier(WebPkiClientVerifier::builder_with_provider(roots, provider).build()?)
        .with_single_cert(vec![certificate], private)?;
    server.send_tls13_tickets = 0;
    Ok((client, server))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_file_of_the_first_format_opens_however_it_was_saved() {
        let line = format!("bodyspring-key-1 {}\n", "0123456789abcdef".repeat(4));
        for text in [
            line.clone(),
            format!("\u{feff}{}\r\n\r\n", line.trim()),
            line.trim().replace("abcdef", "ABCDEF"),
        ] {
            assert_eq!(Key::parse(&text).unwrap().line(), line);
        }
        assert!(Key::parse(&line[..70]).is_err() && Key::parse("").is_err());
    }

    #[test]
    fn an_existing_key_file_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("lab.key");
        let first = Key::read_or_create(&path).unwrap().line();
        assert!(Key::generate().unwrap().write_new(&path).is_err());
        assert_eq!(Key::read_or_create(&path).unwrap().line(), first);
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
