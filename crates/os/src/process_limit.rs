//! A limit on the memory of one process, which its children inherit.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Resource {
    /// `ulimit -v`
    AddressSpace,
    /// `ulimit -d`
    DataSegment,
}

/// In bytes.
pub struct ProcessLimit {
    pub resource: Resource,
    pub most: u64,
    pub used: u64,
}
