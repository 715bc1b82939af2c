//! The contacts of one mesh, as they are stored and hashed.

use cookhouse_formats::ContentHash;
use serde::{Deserialize, Serialize};

/// Where a mesh touches other surfaces. Points are given as indices of source vertices, and lengths
/// are in the mesh's units.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Contacts {
    /// The points of overlays, and of the triangles under them.
    pub(in crate::mesh) layers: Vec<Layer>,
    /// The points of triangles that touch a small component, each with that component's length.
    pub(in crate::mesh) supports: Vec<(u32, f32)>,
    /// The points of open edges that another mesh has too.
    pub(in crate::mesh) shared: Vec<u32>,
}

/// One point of an overlay, or of the base under it.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(in crate::mesh) struct Layer {
    pub(in crate::mesh) point: u32,
    /// Whether the other surface lies behind this one, judged by this one's winding.
    pub(in crate::mesh) is_above: bool,
    /// Whether this is the overlay, rather than its base.
    pub(in crate::mesh) is_overlay: bool,
    /// The distance between the two surfaces.
    pub(in crate::mesh) gap: f32,
    /// The square root of the overlay's area.
    pub(in crate::mesh) size: f32,
}

/// Cache keys are made from the `Debug` text, so that text must depend on every field. It is a hash
/// of them all.
impl std::fmt::Debug for Contacts {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self {
            layers,
            supports,
            shared,
        } = self;
        let mut words = vec![layers.len() as u32, supports.len() as u32];
        for &Layer {
            point,
            is_above,
            is_overlay,
            gap,
            size,
        } in layers
        {
            words.extend([
                point,
                is_above.into(),
                is_overlay.into(),
                gap.to_bits(),
                size.to_bits(),
            ]);
        }
        words.extend(
            supports
                .iter()
                .flat_map(|&(point, length)| [point, length.to_bits()]),
        );
        words.extend(shared);
        write!(
            formatter,
            "{}",
            ContentHash::of(bytemuck::cast_slice(&words))
        )
    }
}

impl Contacts {
    /// Sorts the lists, and keeps the strictest of the entries for one point.
    pub(super) fn sort_and_dedup(&mut self) {
        self.layers
            .sort_by_key(|layer| (layer.point, layer.is_above));
        self.layers.dedup_by(|next, kept| {
            let is_repeat = (next.point, next.is_above) == (kept.point, kept.is_above);
            if is_repeat {
                kept.is_overlay |= next.is_overlay;
                kept.gap = kept.gap.min(next.gap);
                kept.size = kept.size.max(next.size);
            }
            is_repeat
        });
        self.supports
            .sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        self.supports.dedup_by_key(|support| support.0);
        self.shared.sort_unstable();
        self.shared.dedup();
    }
}
