//! How much one model may hold. Readers check a claim here before they allocate for it.

use crate::error::{ImportError, Result, ensure};

/// The most of something that one model may hold.
#[derive(Clone, Copy)]
pub(crate) struct Limit {
    pub(crate) most: u64,
    what: &'static str,
}

/// Of the model's own file, and again of all its buffers, libraries and embedded images together.
pub(crate) const FILE_BYTES: Limit = Limit {
    most: 16 << 30,
    what: "bytes",
};
/// Over all meshes, each counted once however many nodes use it.
pub(crate) const TRIANGLES: Limit = Limit {
    most: 500_000_000,
    what: "triangles",
};
/// Over all meshes. Indices therefore fit 32 bits.
pub(crate) const VERTICES: Limit = Limit {
    most: 1_500_000_000,
    what: "vertices",
};
/// Instances included.
pub(crate) const NODES: Limit = Limit {
    most: 4_000_000,
    what: "nodes",
};
/// Each node that draws a mesh lists a material for each of the mesh's parts.
pub(crate) const PLACED_PARTS: Limit = Limit {
    most: 64_000_000,
    what: "mesh parts placed at nodes",
};
/// From a root to its deepest descendant.
pub(crate) const NESTING: Limit = Limit {
    most: 10_000,
    what: "levels of nested nodes",
};
/// Triangulating a concave polygon takes more than linear time.
pub(crate) const POLYGON_CORNERS: Limit = Limit {
    most: 100_000,
    what: "corners in one polygon",
};
/// A glTF accessor without a buffer view is all zeros, so the file's size does not bound its length.
pub(crate) const UNBACKED_ELEMENTS: Limit = Limit {
    most: 16_000_000,
    what: "accessor elements without data",
};
/// The numbers in keys, and the joint weights and morph offsets of vertices.
pub(crate) const ANIMATION_VALUES: Limit = Limit {
    most: 1_000_000_000,
    what: "keyed numbers, weights and offsets",
};
/// Further warnings are counted but not listed.
pub(crate) const WARNINGS: usize = 100;

impl Limit {
    pub(crate) fn check(self, count: u64) -> Result<()> {
        ensure!(
            count <= self.most,
            "{count} {} exceed the limit of {}",
            self.what,
            self.most
        );
        Ok(())
    }

    /// Adds `more` to a running total and checks it.
    pub(crate) fn add(self, total: &mut u64, more: usize) -> Result<()> {
        *total = total.saturating_add(more as u64);
        self.check(*total)
    }
}

/// The memory that a parser or decompressor may take for its input. Deflate expands data about a
/// thousand times at most, and so do the mesh codecs on anything but a contrived mesh.
pub(crate) fn parser_memory(file_bytes: usize) -> usize {
    file_bytes.saturating_mul(1024).saturating_add(256 << 20)
}

/// Makes room for `more` items, and reports a lack of memory instead of aborting.
pub(crate) fn reserve<T>(items: &mut Vec<T>, more: usize) -> Result<()> {
    items.try_reserve_exact(more).map_err(|_| {
        ImportError::new(format_args!(
            "there is not enough memory for {} bytes",
            more.saturating_mul(size_of::<T>())
        ))
    })
}
