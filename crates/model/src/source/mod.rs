//! A model as it was written, with its files inlined and its generators unexpanded.

mod attachment;
mod document;
mod files;
mod fingerprint;
mod likeness;
mod sheet;
mod varying;

pub use attachment::{Attachment, Attachments};
pub use document::Source;
pub use files::{Measure, MeshRequest, RecordRequest, TableRequest};
pub use fingerprint::Part;
pub use likeness::Likeness;
pub use sheet::{Cell, Sheet};
