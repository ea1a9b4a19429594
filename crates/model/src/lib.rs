//! The model file of bodyspring: schema, expansion, validation and set-up solves. No I/O.
//!
//! Internal to bodyspring: these items may change in any release.
#![doc(hidden)]

mod columns;
mod defined;
mod document;
mod expand;
mod expression;
mod geometry;
mod hand;
mod modal;
mod model;
mod names;
mod notes;
mod rayleigh;
mod schema;
mod scope;
mod setup;
mod source;
mod step;
mod waves;
mod words;

pub use columns::Columns;
pub use defined::{Ending, RowLayout};
pub use document::parse_json;
pub use expand::{Need, find_input, memory_needed, memory_to_list_columns, need_of_run};
pub use geometry::{Lattice, Mesh, Periods, PlacedMesh, place_of};
pub use hand::HAND;
pub use model::{Model, Obstacle, Overrides, Setup};
pub use names::{Names, matches};
pub use schema::json_schema;
pub use source::{
    Attachment, Attachments, Cell, Likeness, Measure, MeshRequest, Part, RecordRequest, Sheet, Source,
    TableRequest,
};
pub use step::Schedule;
pub use waves::Corner;
pub use words::{listed, rounded, suggest};
