//! What a browser can fetch, and what it can ask for.

use std::path::Path;
use std::sync::{Arc, Mutex};

use axum::Json;
use axum::body::{Body, Bytes};
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use bs_diagnostic::Diagnostic;
use bs_protocol::Request;
use futures_util::stream;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::model::ModelFile;
use crate::page::board::Board;
use crate::page::command::Command;
use crate::page::message::Message;
use crate::page::packet::Packet;
use crate::page::scene::{Scene, summary_of};

type Shared = State<Arc<Board>>;
type Answer<T> = Result<T, Refusal>;

/// The page shows its cause and its cure.
pub(super) struct Refusal(Diagnostic);

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (StatusCode::CONFLICT, Json(Message::from(self.0))).into_response()
    }
}

fn refusal(cause: &str, cure: &str) -> Refusal {
    Refusal(Diagnostic::new(cause, cure))
}

/// Off the thread that serves frames.
async fn slowly<T: Send + 'static>(work: impl FnOnce() -> Answer<T> + Send + 'static) -> Answer<T> {
    tokio::task::spawn_blocking(work).await.unwrap_or_else(|error| Err(refusal(&error.to_string(), "")))
}

fn present_scene(board: &Board) -> Answer<Arc<Scene>> {
    board.shelf().scene.clone().ok_or_else(|| refusal("no model is open", "choose one first"))
}

fn plotted_curves(board: &Board) -> Vec<(String, Vec<[f64; 2]>)> {
    let names = board.state.borrow().plotted_names();
    board.shelf().curves.points_of(names)
}

pub(super) async fn examples(State(board): Shared) -> Json<Vec<Value>> {
    let describe = |&(name, text): &(&str, &str)| {
        let title = ModelFile::parse(Path::new(name), text).map_or(name.to_owned(), |file| file.title());
        json!({ "name": name, "title": title, "summary": summary_of(text) })
    };
    Json(board.examples.iter().map(describe).collect())
}

pub(super) async fn scene(State(board): Shared) -> Answer<Bytes> {
    slowly(move || Ok(present_scene(&board)?.packet())).await
}

pub(super) async fn frame(State(board): Shared) -> Bytes {
    board.fetch_frame()
}

/// Each curve's times, and then its values.
pub(super) async fn curves(State(board): Shared) -> Bytes {
    board.note_curves_fetched();
    let curves = plotted_curves(&board);
    let lengths = Vec::from_iter(curves.iter().map(|(name, points)| (name, points.len())));
    let head = json!({ "t": board.shelf().time, "curves": lengths });
    let numbers = curves.iter().flat_map(|(_, points)| {
        [0, 1].into_iter().flat_map(move |part| points.iter().map(move |point| point[part]))
    });
    Packet::new(&head).doubles(numbers).finish()
}

pub(super) async fn modes(State(board): Shared) -> Answer<Bytes> {
    // A moving slider makes many scenes. One solve at a time takes the latest.
    static SOLVING: Mutex<()> = Mutex::new(());
    slowly(move || {
        let _turn = SOLVING.lock();
        crate::page::modes::modes(&*present_scene(&board)?).map_err(Refusal)
    })
    .await
}

pub(super) async fn table(State(board): Shared) -> Answer<Response> {
    let table = board.shelf().table.clone().ok_or_else(|| refusal("this page keeps no table", ""))?;
    let (length, chunks) = table.read();
    let headers =
        [(header::CONTENT_TYPE, "text/csv".to_owned()), (header::CONTENT_LENGTH, length.to_string())];
    Ok((headers, Body::from_stream(stream::iter(chunks))).into_response())
}

pub(super) async fn plot(State(board): Shared) -> Answer<Response> {
    slowly(move || {
        let (scene, mut curves) = (present_scene(&board)?, plotted_curves(&board));
        curves.retain(|(_, points)| points.len() > 1);
        if curves.is_empty() {
            return Err(refusal("there is no curve to save yet", "plot a column, and let the run go on"));
        }
        let unwritable = |error| Refusal(Diagnostic::writing(&std::env::temp_dir(), &error));
        let folder = tempfile::tempdir().map_err(unwritable)?;
        let path = folder.path().join("plot.png");
        bs_plot::curves(&path, curves, &scene.title).map_err(Refusal)?;
        Ok(([(header::CONTENT_TYPE, "image/png")], std::fs::read(path).map_err(unwritable)?).into_response())
    })
    .await
}

pub(super) async fn command(State(board): Shared, Json(command): Json<Command>) -> Answer<()> {
    if command.steers() && !board.state.borrow().can_steer {
        return Err(refusal("the command line drives this run", "use `bs-client view` to steer one"));
    }
    board
        .inbox
        .post(command)
        .then_some(())
        .ok_or_else(|| refusal("too many commands are waiting", "try again"))
}

#[derive(Deserialize)]
pub(super) struct Move {
    worker: u64,
    host: String,
}

#[derive(Deserialize)]
pub(super) struct Drain {
    host: String,
}

pub(super) async fn move_worker(State(board): Shared, Json(Move { worker, host }): Json<Move>) -> Answer<()> {
    manage(board, Request::Move { worker, host }).await
}

pub(super) async fn drain(State(board): Shared, Json(Drain { host }): Json<Drain>) -> Answer<()> {
    manage(board, Request::Drain { host }).await
}

/// Returns when the work has arrived.
async fn manage(board: Arc<Board>, request: Request) -> Answer<()> {
    let server = board.shelf().server.clone().ok_or_else(|| refusal("the run has ended", ""))?;
    slowly(move || server.ask::<bs_diagnostic::Result<()>>(&request).and_then(|done| done).map_err(Refusal))
        .await
}
