//! Limits on the size of one model. Importers check a count here before they allocate memory for it.

use crate::error::{ImportError, Result, ensure};

/// An upper bound on a count, with the words that describe the count in an error message.
#[derive(Clone, Copy)]
pub(crate) struct Limit {
    pub(crate) max: u64,
    unit: &'static str,
}

/// Applies to the model's file, and separately to the total of its buffers, libraries and embedded images.
pub(crate) const FILE_BYTES: Limit = Limit {
    max: 16 << 30,
    unit: "bytes",
};
/// Applies to the total over all meshes. A mesh counts once, however many nodes use it.
pub(crate) const TRIANGLES: Limit = Limit {
    max: 500_000_000,
    unit: "triangles",
};
/// Applies to the total over all meshes, so indices always fit in 32 bits.
pub(crate) const VERTICES: Limit = Limit {
    max: 1_500_000_000,
    unit: "vertices",
};
/// Each instance of a mesh counts as a node.
pub(crate) const NODES: Limit = Limit {
    max: 4_000_000,
    unit: "nodes",
};
/// Each node that draws a mesh lists a material for each of its parts (submeshes).
pub(crate) const PLACED_PARTS: Limit = Limit {
    max: 64_000_000,
    unit: "mesh parts placed at nodes",
};
/// Applies to the depth from a root to its deepest descendant.
pub(crate) const NESTING: Limit = Limit {
    max: 10_000,
    unit: "levels of nested nodes",
};
/// Triangulating a concave polygon takes more than linear time.
pub(crate) const POLYGON_CORNERS: Limit = Limit {
    max: 100_000,
    unit: "corners in one polygon",
};
/// A glTF accessor without a buffer view is all zeros, so the file's size does not bound its length.
pub(crate) const UNBACKED_ELEMENTS: Limit = Limit {
    max: 16_000_000,
    unit: "accessor elements without data",
};
/// Applies to the total of keyframe values, joint weights and morph offsets.
pub(crate) const ANIMATION_VALUES: Limit = Limit {
    max: 1_000_000_000,
    unit: "keyed numbers, weights and offsets",
};
/// Applies to the prims of a USD stage, which are read recursively, and to the values in its text.
pub(crate) const USD_NESTING: Limit = Limit {
    max: 256,
    unit: "levels of nesting",
};
/// Applies to a chain of sublayers, or of references and the other arcs of USD's composition.
pub(crate) const USD_ARC_DEPTH: Limit = Limit {
    max: 100,
    unit: "levels of sublayers, references and variants",
};
/// A package can contain itself, if it is compressed.
pub(crate) const USDZ_NESTING: Limit = Limit {
    max: 8,
    unit: "levels of packages in packages",
};
/// Each copy of a prim has its name, so a long name could fill the memory.
pub(crate) const USD_NAME_BYTES: Limit = Limit {
    max: 1024,
    unit: "bytes in a prim's name",
};
/// The most warnings that a model lists. Further ones are only counted.
pub(crate) const WARNINGS: usize = 100;

impl Limit {
    /// The same kind of limit with another maximum.
    pub(crate) fn with_max(self, max: u64) -> Self {
        Self { max, ..self }
    }

    /// Fails if `count` exceeds the limit.
    pub(crate) fn check(self, count: u64) -> Result<()> {
        ensure!(
            count <= self.max,
            "{count} {} exceed the limit of {}",
            self.unit,
            self.max
        );
        Ok(())
    }

    /// Adds `additional` to a running total and checks it.
    pub(crate) fn add(self, total: &mut u64, additional: usize) -> Result<()> {
        *total = total.saturating_add(additional as u64);
        self.check(*total)
    }
}

/// The bytes that a parser or decompressor may allocate for an input of `file_bytes`: 1,024 times
/// its size, plus 256 MiB. Deflate expands data about a thousand times at most, and so do the mesh
/// codecs on anything but a contrived mesh.
pub(crate) fn parser_memory(file_bytes: usize) -> usize {
    file_bytes.saturating_mul(1024).saturating_add(256 << 20)
}

/// The steps that composing a USD stage may take, if its layers hold `prim_count` prims in all.
///
/// Placing one half of the prims under each prim of the other half takes fewer steps than the square
/// of their number. References that multiply level after level take exponentially many.
pub(crate) fn usd_composition_steps(prim_count: u64) -> u64 {
    let squared = prim_count.saturating_mul(prim_count);
    squared.saturating_add(1_000_000).min(100_000_000)
}

/// The limit on all that is unpacked from USDZ packages, given the bytes of the files read so far.
/// A package should not be compressed at all, and real models in one shrink far less than this.
pub(crate) fn usdz_contents(file_bytes: u64) -> Limit {
    Limit {
        max: file_bytes.saturating_mul(100).saturating_add(64 << 20),
        unit: "bytes unpacked from USDZ packages",
    }
}

/// The memory that the decompressed contents of one file may still take.
pub(crate) struct MemoryBudget {
    limit: Limit,
    used: u64,
}

impl MemoryBudget {
    /// The budget that [`parser_memory`] gives a file of `file_bytes`.
    pub(crate) fn for_file(file_bytes: usize) -> Self {
        let limit = Limit {
            max: FILE_BYTES.max.min(parser_memory(file_bytes) as u64),
            unit: "decompressed bytes",
        };
        Self { limit, used: 0 }
    }

    /// Counts `count` items of type `T`. Call this before allocating them.
    pub(crate) fn spend<T>(&mut self, count: usize) -> Result<()> {
        let bytes = count.saturating_mul(size_of::<T>());
        self.limit.add(&mut self.used, bytes)
    }
}

/// Makes room for `additional` items, and reports a lack of memory instead of aborting.
pub(crate) fn reserve<T>(items: &mut Vec<T>, additional: usize) -> Result<()> {
    items.try_reserve_exact(additional).map_err(|_| {
        ImportError::new(format_args!(
            "there is not enough memory for {} bytes",
            additional.saturating_mul(size_of::<T>())
        ))
    })
}
