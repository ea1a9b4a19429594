//! Addresses as users type them.

/// The original program's port.
pub const DEFAULT_ADDRESS: &str = "127.0.0.1:5678";

pub fn parse_address(address: &str) -> Result<String, String> {
    match address.rsplit_once(':') {
        Some((host, _)) if host.ends_with(':') => {
            Err("an IPv6 address goes in brackets before its port, as in [::1]:5678".into())
        }
        Some((host, port)) if !host.is_empty() && port.parse::<u16>().is_ok() => Ok(address.to_owned()),
        _ => Err(format!("an address is HOST:PORT, as in {DEFAULT_ADDRESS}")),
    }
}
