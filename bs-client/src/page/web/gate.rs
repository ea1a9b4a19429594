//! Keeps strangers out: other users of this machine by the token, and other sites by `Host` and `Origin`.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::{self, HeaderName, HeaderValue};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use subtle::ConstantTimeEq;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
                      base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

const HEADERS: [(HeaderName, &str); 5] = [
    (header::CONTENT_SECURITY_POLICY, POLICY),
    (header::REFERRER_POLICY, "no-referrer"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::CACHE_CONTROL, "no-store"),
    (HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
];

/// The token is the first part of every path.
pub(super) async fn guard(State(token): State<Arc<str>>, request: Request, next: Next) -> Response {
    let given = request.uri().path().split('/').nth(1).unwrap_or_default();
    let has_token = bool::from(given.as_bytes().ct_eq(token.as_bytes()));
    let mut response = match has_token && is_from_own_page(request.headers()) {
        true => next.run(request).await,
        false => (StatusCode::FORBIDDEN, "Open the whole address that bs-client printed.\n").into_response(),
    };
    response.headers_mut().extend(HEADERS.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

/// A site whose name resolves to this machine still sends that name. Any port will do, as ssh may forward another.
fn is_from_own_page(headers: &HeaderMap) -> bool {
    let Some(host) = headers.get(header::HOST).and_then(|host| host.to_str().ok()) else { return false };
    let is_loopback = |name: Authority| ["127.0.0.1", "localhost", "[::1]"].contains(&name.host());
    let is_own = |origin: &HeaderValue| origin.as_bytes().strip_prefix(b"http://") == Some(host.as_bytes());
    !host.contains('@')
        && host.parse().is_ok_and(is_loopback)
        && headers.get_all(header::ORIGIN).iter().all(is_own)
}
