//! The HTTP server, on a thread of its own.

mod answers;
mod assets;
mod events;
mod gate;

use std::io;
use std::net::TcpListener;
use std::sync::Arc;

use axum::Router;
use axum::extract::{DefaultBodyLimit, Path};
use axum::middleware::from_fn_with_state;
use axum::response::Redirect;
use axum::routing::{get, post};
use axum::serve::ListenerExt;

use super::board::Board;

const LONGEST_REQUEST: usize = 4096;
/// For solves, pictures, moves and drains.
const MOST_THREADS: usize = 8;

/// Serves until the board is closed.
pub(super) fn start(listener: TcpListener, token: String, board: Arc<Board>) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .max_blocking_threads(MOST_THREADS)
        .build()?;
    listener.set_nonblocking(true)?;
    let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;
    // An event is a few bytes, and must not wait for more.
    let listener = listener.tap_io(|socket| drop(socket.set_nodelay(true)));
    let mut is_closed = board.is_closed.subscribe();
    let serve = move || {
        runtime.block_on(async {
            tokio::select! {
                _ = axum::serve(listener, routes(token, board)).into_future() => {}
                _ = is_closed.wait_for(|&is_closed| is_closed) => {}
            }
        });
        runtime.shutdown_background();
    };
    std::thread::Builder::new().spawn(serve).map(drop)
}

fn routes(token: String, board: Arc<Board>) -> Router {
    Router::new()
        .route("/{token}", get(async |Path(token): Path<String>| Redirect::to(&format!("/{token}/"))))
        .route("/{token}/", get(assets::index))
        .route("/{token}/events", get(events::events))
        .route("/{token}/examples", get(answers::examples))
        .route("/{token}/scene", get(answers::scene))
        .route("/{token}/frame", get(answers::frame))
        .route("/{token}/curves", get(answers::curves))
        .route("/{token}/modes", get(answers::modes))
        .route("/{token}/table.csv", get(answers::table))
        .route("/{token}/plot.png", get(answers::plot))
        .route("/{token}/command", post(answers::command))
        .route("/{token}/move", post(answers::move_worker))
        .route("/{token}/drain", post(answers::drain))
        .route("/{token}/{*file}", get(assets::file))
        .layer(DefaultBodyLimit::max(LONGEST_REQUEST))
        .layer(from_fn_with_state(Arc::from(token), gate::guard))
        .with_state(board)
}
