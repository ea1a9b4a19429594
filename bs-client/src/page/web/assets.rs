//! The page's own files, which are part of the program.

use axum::extract::Path;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};

macro_rules! embed {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!(concat!("../assets/", $name)))),*] };
}

const FILES: &[(&str, &str)] = embed![
    "dom.js",
    "drawings/building.js",
    "drawings/camera.js",
    "drawings/diagram.js",
    "drawings/net.js",
    "drawings/profile.js",
    "drawings/solid.js",
    "drawings/surface.js",
    "drawings/suspension.js",
    "drawings/symbols.js",
    "drawings/wireframe.js",
    "examples.js",
    "gestures.js",
    "hosts.js",
    "icon.svg",
    "index.html",
    "main.js",
    "messages.js",
    "modes.js",
    "numbers.js",
    "plots.js",
    "server.js",
    "sliders.js",
    "stage.js",
    "style.css",
    "tabs.js",
    "theme.js",
    "transport.js",
    "vendor/uPlot.iife.min.js",
    "vendor/uPlot.min.css",
];

pub(super) async fn index() -> Response {
    named("index.html")
}

pub(super) async fn file(Path((_token, name)): Path<(String, String)>) -> Response {
    named(&name)
}

fn named(name: &str) -> Response {
    let Some((_, text)) = FILES.iter().find(|(known, _)| *known == name) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let kind = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    ([(header::CONTENT_TYPE, kind)], *text).into_response()
}
