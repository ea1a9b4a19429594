//! The stream of events to one browser. A browser that falls behind gets only the latest of each kind.

use std::convert::Infallible;
use std::sync::Arc;

use axum::extract::State;
use axum::response::IntoResponse;
use axum::response::sse::{Event, KeepAlive, Sse};
use futures_util::stream;

use crate::page::board::Board;

/// `frame` only says that there is a new one. The browser fetches it when it is ready to draw it.
pub(super) async fn events(State(board): State<Arc<Board>>) -> impl IntoResponse {
    let (mut state, mut hosts) = (board.state.subscribe(), board.hosts.subscribe());
    state.mark_changed();
    if !hosts.borrow().is_empty() {
        hosts.mark_changed();
    }
    let receivers = (state, hosts, board.frame.subscribe());
    let events = stream::unfold(receivers, |(mut state, mut hosts, mut frame)| async move {
        let (name, data) = tokio::select! {
            biased;
            Ok(()) = state.changed() => ("state", serde_json::to_string(&*state.borrow_and_update()).ok()?),
            Ok(()) = hosts.changed() => ("hosts", hosts.borrow_and_update().clone()),
            Ok(()) = frame.changed() => ("frame", "new".to_owned()),
            else => return None,
        };
        Some((Ok::<_, Infallible>(Event::default().event(name).data(data)), (state, hosts, frame)))
    });
    Sse::new(events).keep_alive(KeepAlive::default())
}
