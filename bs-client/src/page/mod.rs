//! The live page. Whoever has the run pins what it sees on a `board`, and `web` serves that to browsers.
//!
//! `bs-client view` has a `player`, which takes the page's commands and drives time. `run --view` has an
//! `onlooker`, which only watches. Neither ever waits for a browser.

mod board;
mod command;
mod curves;
mod feed;
mod host_events;
mod hosts;
mod joining;
mod message;
mod modes;
mod onlooker;
mod packet;
mod parameters;
mod player;
mod scene;
mod site;
mod state;
mod table;
mod web;

pub(crate) use onlooker::Onlooker;
pub(crate) use player::{Opening, OwnFile, Player};
pub(crate) use site::{Port, Site};
