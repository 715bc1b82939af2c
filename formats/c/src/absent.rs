//! The values that stand for something absent.

/// Stands for an index that is absent, such as a root's parent.
pub const COOKHOUSE_NO_INDEX: u32 = u32::MAX;

/// Stands for an asset's id that is absent.
pub const COOKHOUSE_NO_ASSET: u64 = 0;
