//! The size limits within which the player can load a pack. The cook rejects larger packs, and the
//! renderer checks its row types against these declarations at compile time.
//!
//! A table is a GPU buffer of equally sized rows. A part is a submesh with one material.

/// The largest storage buffer that every GPU supports, in MiB. It is the default of
/// `limits.buffer_mb`.
pub const BASELINE_BUFFER_MB: u32 = 128;

/// The maximum number of nodes in a linked scene.
pub const MAX_NODES: u64 = 1 << 24;

/// One of the renderer's tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Table {
    /// The plural noun that messages use for the table's rows.
    pub rows: &'static str,
    /// The maximum size of a row in any one buffer, in bytes.
    pub row_bytes: u64,
    /// The limit on rows that applies however large the GPU's buffers are.
    pub max_rows: u64,
}

impl Table {
    const fn new(rows: &'static str, row_bytes: u64) -> Self {
        Self {
            rows,
            row_bytes,
            max_rows: u32::MAX as u64,
        }
    }

    /// Whether a row of the type `T` is within the declared size.
    pub const fn fits<T>(self) -> bool {
        size_of::<T>() as u64 <= self.row_bytes
    }

    /// Fails if `count` rows do not fit on a GPU whose buffers are limited to `buffer_mb` MiB.
    pub fn check(self, count: u64, buffer_mb: u32) -> Result<(), String> {
        let limit = ((u64::from(buffer_mb) << 20) / self.row_bytes).min(self.max_rows);
        if count <= limit {
            return Ok(());
        }
        let excess = format!(
            "the pack would have {} {}, and the player takes {}",
            grouped(count),
            self.rows,
            grouped(limit)
        );
        if count > self.max_rows {
            return Err(excess);
        }
        Err(format!(
            "{excess} on a GPU with buffers of {buffer_mb} MiB; for larger ones, raise `limits.buffer_mb`"
        ))
    }
}

/// A row for each mesh of each placed model, and of each place that a terrain's props can take.
pub const INSTANCES: Table = Table::new("placed meshes", 128);

/// A row for each material of each placed mesh. One dispatch of 65,535 workgroups of 64 covers
/// them.
pub const PARTS: Table = Table {
    max_rows: 65_535 * 64,
    ..Table::new("materials on placed meshes", 16)
};

/// A row for each material, which has two indirect draws.
pub const MATERIALS: Table = Table::new("materials", 40);

/// Lights, interiors and decals, each of which has a bit in each of 3,072 froxels (cells of the
/// view frustum), which makes 384 bytes. One dispatch of 65,535 rows of 32 covers them.
pub const FROXEL_ENTRIES: Table = Table {
    max_rows: 65_535 * 32,
    ..Table::new("lights, interiors and decals", 384)
};

/// The froxel entries that are reserved for the sky's lights, and for padding each kind of entry to
/// a whole word.
pub const SPARE_FROXEL_ENTRIES: u64 = 128;

/// The layers of the scene's array texture, of which desktop adapters have 2,048.
pub const ARRAY_IMAGES: Table = Table {
    max_rows: 2048,
    ..Table::new("images in overlays, decals and graphs", 1)
};

/// The coarsest cluster groups (the roots) of all meshes and every LOD of the deformable meshes,
/// which are always resident.
pub const RESIDENT_GEOMETRY: Table = Table::new("bytes of geometry that cannot stream", 1);

/// The triangles of the resident geometry, and a row for each of its parts.
pub const RESIDENT_TRIANGLES: Table = Table::new("triangles that cannot stream", 8);

/// The nodes of all meshes' hierarchies. Each cluster group and each mesh has at least one node,
/// and its own row is no larger than a node's, so this limit covers their tables too.
pub const HIERARCHY_NODES: Table = Table::new("nodes in its meshes' hierarchies", 64);

/// The vertices of the meshes that deform, with each mesh counted once.
pub const BOUND_VERTICES: Table = Table::new("vertices in meshes that deform", 64);

/// The skin weights of the meshes that deform, with each mesh counted once.
pub const SKIN_WEIGHTS: Table = Table::new("skin weights", 8);

/// The morph deltas of the meshes that deform, with each mesh counted once.
pub const MORPH_OFFSETS: Table = Table::new("vertices in morphs", 32);

/// The vertices of each placed mesh that deforms, at its coarsest level.
pub const POSED_VERTICES: Table = Table::new("vertices to pose at once", 32);

/// The joints of each placed mesh that deforms, at 80 bytes each for this frame and for the
/// previous one.
pub const POSED_JOINTS: Table = Table::new("joints to pose at once", 2 * 80);

/// The triangles of the proxies, which are the coarse meshes that probe volumes trace rays against.
/// Each triangle has two boxes of 32 bytes in a tree.
pub const PROXY_TRIANGLES: Table = Table::new("triangles for probe volumes to trace", 64);

/// The most proxy triangles that the player generates from the terrain for each probe volume.
/// `terrain_proxy.rs` makes two for each cell of a grid that is 96 cells wide, and this allows one
/// more cell on each side.
pub const TERRAIN_PROXY_TRIANGLES: u64 = 2 * 98 * 98;

/// The distance fields of all fonts.
pub const FONT_BYTES: Table = Table::new("bytes of fonts", 1);

/// Formats a number with commas between its thousands.
fn grouped(number: u64) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), number % 1000),
    }
}
