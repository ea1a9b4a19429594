//! Reading what users bring: models, tables, records and lists.

pub(crate) mod list;
pub(crate) mod model;
