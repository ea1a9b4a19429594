//! The files that bodyspring reads and writes. Nothing here prints.
//!
//! Internal to bodyspring: these items may change in any release.
#![doc(hidden)]

mod cases;
pub mod checkpoint;
mod message;
mod npy;
mod obj;
pub mod output;
pub mod records;
mod scene;
mod sheet;
pub mod table;
pub mod text;
mod vtu;
mod xyz;

pub use cases::CaseTable;
pub use obj::read_mesh;
pub use scene::Scene;
pub use sheet::sheet_of;
